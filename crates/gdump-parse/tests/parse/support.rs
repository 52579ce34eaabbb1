//! Recorded dumps, and ways to compare what was read.

use std::io::Write;
use std::path::PathBuf;

use gdump_parse::{Contents, Dump, Frame, Goroutine, WarningKind};

pub fn recorded_path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../testdata/runtime", name].iter().collect()
}

pub fn recorded_text(name: &str) -> String {
    std::fs::read_to_string(recorded_path(name)).unwrap()
}

pub fn recorded(name: &str) -> Contents {
    gdump_parse::parse_file(recorded_path(name)).unwrap()
}

pub fn recorded_dump(name: &str) -> Dump {
    recorded(name).dumps.remove(0)
}

#[track_caller]
pub fn read(input: impl AsRef<[u8]>) -> Contents {
    gdump_parse::parse(input).unwrap()
}

/// The only dump of an input that gives no warning.
#[track_caller]
pub fn intact_dump(input: impl AsRef<[u8]>) -> Dump {
    let mut contents = read(input);
    assert_eq!(warnings(&contents), []);
    assert_eq!(contents.dumps.len(), 1);
    contents.dumps.remove(0)
}

/// A goroutine of six lines, the empty one included.
pub fn block(id: u64, state: &str) -> String {
    format!("goroutine {id} [{state}]:\nmain.work(0x1)\n\t/src/work.go:12 +0x1d\n")
        + "created by main.main in goroutine 1\n\t/src/main.go:30 +0x25\n\n"
}

#[track_caller]
pub fn by_id(dump: &Dump, id: u64) -> Goroutine<'_> {
    dump.goroutines().find(|goroutine| goroutine.id().unwrap().get() == id).unwrap()
}

pub fn ids(dump: &Dump) -> Vec<u64> {
    dump.goroutines().map(|goroutine| goroutine.id().unwrap().get()).collect()
}

pub fn functions(frames: &[Frame]) -> Vec<&str> {
    frames.iter().map(Frame::function).collect()
}

/// The kind and the line of each warning.
pub fn warnings(contents: &Contents) -> Vec<(WarningKind, u64)> {
    contents.warnings.iter().map(|warning| (warning.kind, warning.position.unwrap().line)).collect()
}

/// All that wrapping must leave as it is, one item for each heading, goroutine and race.
pub fn substance(contents: &Contents) -> Vec<String> {
    let mut items = Vec::new();
    for dump in &contents.dumps {
        items.push(format!("{:?} {:?}", dump.format(), dump.crash().map(|crash| crash.kind)));
        items.extend(dump.goroutines().map(|g| {
            let trace = g.trace();
            let who = (g.id(), g.parent_id(), g.count(), g.wait_minutes(), g.labels());
            format!(
                "{:?}",
                (who, trace.state(), trace.frames(), trace.elided(), trace.created_by())
            )
        }));
    }
    items.extend(contents.races.iter().map(|race| format!("{:?}", race.accesses)));
    items
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
