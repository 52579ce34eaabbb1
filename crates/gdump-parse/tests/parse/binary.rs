//! Profiles and binary data that are joined to something else.

use std::io::Read;

use gdump_parse::{Contents, Reader, WarningKind};

use crate::generated::Random;
use crate::support::*;

fn packed(name: &str) -> Vec<u8> {
    std::fs::read(recorded_path(name)).unwrap()
}

fn unpacked(name: &str) -> Vec<u8> {
    let mut message = Vec::new();
    flate2::read::GzDecoder::new(&packed(name)[..]).read_to_end(&mut message).unwrap();
    message
}

#[track_caller]
fn only_warning(contents: &Contents) -> &str {
    let [warning] = &contents.warnings[..] else { panic!("{:?}", contents.warnings) };
    assert_eq!(warning.kind, WarningKind::Unreadable);
    &warning.message
}

#[test]
fn of_two_profiles_the_first_is_read_alone() {
    let names = ["go1.26-profile.pb.gz", "go1.16-profile.pb.gz", "go1.26-leak.pb.gz"];
    for first in names {
        for second in names {
            let contents = read([packed(first), packed(second)].concat());
            assert_eq!(substance(&contents), substance(&recorded(first)), "{first}, {second}");
            assert!(only_warning(&contents).contains("another profile"), "{first}, {second}");
        }
    }
}

#[test]
fn text_after_a_profile() {
    let (name, text) = ("go1.26-profile.pb.gz", block(2, "select"));
    for first in [packed(name), unpacked(name)] {
        for rest in [&text, "2025/03/04 10:11:12 done\n", "\nexit status 2\n"] {
            let contents = read([&first, rest.as_bytes()].concat());
            assert_eq!(substance(&contents), substance(&read(&first)));
            only_warning(&contents);
        }
    }
    intact_dump([unpacked(name), b"\n".to_vec()].concat());
}

#[test]
fn binary_data_after_text() {
    let text = block(2, "select") + &block(3, "sleep");
    let mut random = Random::new(1);
    for (data, name) in [
        (packed("go1.26-profile.pb.gz"), "near byte"),
        (unpacked("go1.26-profile.pb.gz"), "near byte"),
        (text.encode_utf16().flat_map(u16::to_le_bytes).collect(), "UTF-16"),
        ((0..2000).map(|_| random.below(256) as u8).collect(), "binary data"),
    ] {
        let input = [text.as_bytes(), &data].concat();
        // As through a pipe, which may part the bytes anywhere.
        let (start, end) = input.split_at(text.len() + 1);
        let contents = Reader::new().read("input", start.chain(end)).unwrap();
        assert_eq!(ids(&contents.dumps[0]), [2, 3]);
        assert!(only_warning(&contents).contains(name), "{:?}", contents.warnings);
    }
}

#[test]
fn a_dump_that_is_only_in_the_binary_part_is_named_in_the_error() {
    let log = "12:00:01 listening\n".repeat(9);
    let dump: Vec<u8> = block(2, "select").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let error = gdump_parse::parse([log.as_bytes(), &dump].concat()).unwrap_err();
    assert!(error.to_string().contains("UTF-16"), "{error}");
}

#[test]
fn plain_and_gzipped_texts_are_read_in_any_order() {
    let [a, b, c] = [2, 3, 4].map(|id| block(id, "select").into_bytes());
    for parts in [[a.clone(), gzip(&b), c.clone()], [gzip(&a), b, gzip(&c)]] {
        assert_eq!(ids(&intact_dump(parts.concat())), [2, 3, 4]);
    }
}

#[test]
fn holes_and_a_terminals_controls_are_no_binary_data() {
    let dump = block(2, "select") + &block(3, "sleep");
    for junk in ["\0".repeat(3), "\0".repeat(1 << 20), "\0\x07\x08\x1b[2K\r\x1f".repeat(40)] {
        let text = format!("{junk}12:00:01 started\n{dump}{junk}12:00:09 rotated\n");
        assert_eq!(ids(&intact_dump(text)), [2, 3]);
    }
}
