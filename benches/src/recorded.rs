//! Goroutines drawn from a real dump, each with a fresh id, parent and addresses.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::fs::File;
use std::io;
use std::path::Path;

use crate::Shape;

const RECORDINGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/servers");
const CONTROLLER_MANAGER: &str = "kube-controller-manager-healthy.2.2026s.txt.gz";
const LEAKING_OPERATOR: &str = "operator-1.3.1020s.txt.gz";
const PARENT: &str = " in goroutine ";
/// A heap address has at least this many digits, of which the last eight are replaced.
const HEAP_DIGITS: usize = 10;

enum Piece {
    Text(String),
    /// The number of the first frame's line.
    Line(u64),
    /// The nth distinct address of the goroutine.
    Address(usize),
    Parent(u64),
}

struct Template {
    id: u64,
    pieces: Vec<Piece>,
    addresses: usize,
}

/// Splits off the digits that the text starts with.
fn digits(text: &str, radix: u32) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_digit(radix)).unwrap_or(text.len()))
}

impl Template {
    fn new(block: &str) -> Option<Self> {
        let (id, mut rest) = digits(block.strip_prefix("goroutine ")?, 10);
        let (mut pieces, mut text, mut addresses) = (Vec::new(), String::new(), Vec::new());
        let mut has_line = false;
        while let Some(c) = rest.chars().next() {
            let (piece, after) = if let Some((parent, after)) =
                rest.strip_prefix(PARENT).map(|rest| digits(rest, 10))
            {
                (Piece::Parent(parent.parse().ok()?), after)
            } else if let Some((line, after)) =
                rest.strip_prefix(".go:").filter(|_| !has_line).map(|rest| digits(rest, 10))
            {
                has_line = true;
                (Piece::Line(line.parse().ok()?), after)
            } else if let Some((hex, after)) = rest
                .strip_prefix("0x")
                .map(|rest| digits(rest, 16))
                .filter(|(hex, _)| (HEAP_DIGITS..=12).contains(&hex.len()))
            {
                text.extend(["0x", &hex[..hex.len() - 8]]);
                addresses.extend((!addresses.contains(&hex)).then_some(hex));
                (Piece::Address(addresses.iter().position(|known| *known == hex)?), after)
            } else {
                text.push(c);
                rest = &rest[c.len_utf8()..];
                continue;
            };
            pieces.extend([Piece::Text(std::mem::take(&mut text)), piece]);
            rest = after;
        }
        pieces.push(Piece::Text(text));
        Some(Self { id: id.parse().ok()?, pieces, addresses: addresses.len() })
    }
}

pub(crate) fn generate(
    shape: Shape,
    count: u64,
    seed: u64,
    write_block: &mut dyn FnMut(&str) -> io::Result<()>,
) -> io::Result<()> {
    let name = if shape == Shape::Parents { LEAKING_OPERATOR } else { CONTROLLER_MANAGER };
    let recording = File::open(Path::new(RECORDINGS).join(name))?;
    let dump = io::read_to_string(flate2::read::GzDecoder::new(recording))?;
    let templates: Vec<Template> =
        dump.trim_end().split("\n\n").filter_map(Template::new).collect();

    let mut random = fastrand::Rng::with_seed(seed);
    let mut newest_copy: HashMap<u64, u64> = HashMap::new();
    let mut block = String::new();
    // Live ids are odd, so an even parent is one that has exited.
    for id in (0..count).map(|index| 2 * index + 1) {
        let shift = if shape == Shape::Distinct { random.u64(..count.div_ceil(10)) } else { 0 };
        let template = &templates[if shape == Shape::Distinct {
            shift as usize % templates.len()
        } else {
            random.usize(..templates.len())
        }];
        let addresses: Vec<u32> = (0..template.addresses).map(|_| random.u32(..) & !0xf).collect();

        block.clear();
        let _ = write!(block, "goroutine {id}");
        for piece in &template.pieces {
            let _ = match piece {
                Piece::Text(text) => block.write_str(text),
                Piece::Line(line) => write!(block, ".go:{}", line + shift),
                Piece::Address(slot) => write!(block, "{:08x}", addresses[*slot]),
                Piece::Parent(parent) if shape == Shape::Parents => {
                    write!(block, "{PARENT}{}", newest_copy.get(parent).unwrap_or(&(id + 1)))
                }
                Piece::Parent(_) => Ok(()),
            };
        }
        newest_copy.insert(template.id, id);
        write_block(&block)?;
    }
    Ok(())
}
