//! Each limit refuses just past its value.

use gdump_parse::{Limit, Limits, ReadError, Reader};

use crate::forms::json_field;
use crate::support::*;

/// Checks that `input` needs `limit` to be exactly `needed`, and gives the line of the refusal.
#[track_caller]
fn refused_at(input: &[u8], limit: Limit, needed: u64) -> u64 {
    let read_with = |value| {
        let mut limits = Limits::default();
        *match limit {
            Limit::ExpandedSize => &mut limits.expanded_size,
            Limit::EscapeNesting => &mut limits.escape_nesting,
            Limit::TokenLength => &mut limits.token_length,
            Limit::Dumps => &mut limits.dumps,
            Limit::HeldSize => &mut limits.held_size,
            _ => &mut limits.stack_frames,
        } = value;
        Reader::new().limits(limits).read("input", input)
    };
    read_with(needed).unwrap();
    match read_with(needed - 1) {
        Err(ReadError::OverLimit { limit: passed, value, position, .. }) => {
            assert_eq!((passed, value), (limit, needed - 1));
            position.line
        }
        other => panic!("not refused: {other:?}"),
    }
}

#[test]
fn expanded_size() {
    let text = block(2, "select");
    refused_at(&gzip(text.as_bytes()), Limit::ExpandedSize, text.len() as u64);
}

#[test]
fn escape_nesting() {
    let text = block(2, "select");
    refused_at(json_field(&json_field(&json_field(&text))).as_bytes(), Limit::EscapeNesting, 3);
    refused_at(&gzip(&gzip(text.as_bytes())), Limit::EscapeNesting, 2);
}

#[test]
fn token_length() {
    let text = block(2, "select") + &block(3, "select").replace("main.work", &"x".repeat(500));
    assert_eq!(refused_at(text.as_bytes(), Limit::TokenLength, 500), 7);
}

#[test]
fn stack_frames_in_every_format() {
    for name in [
        "go1.26-debug2-labels.txt",
        "go1.26-debug1.txt",
        "go1.26-profile.pb.gz",
        "go1.26-delve.txt",
    ] {
        let deepest = recorded_dump(name).traces().iter().map(|trace| trace.frames().len()).max();
        let input = std::fs::read(recorded_path(name)).unwrap();
        refused_at(&input, Limit::StackFrames, deepest.unwrap() as u64);
    }
}

#[test]
fn dumps() {
    refused_at(block(2, "select").repeat(7).as_bytes(), Limit::Dumps, 7);
}

#[test]
fn held_size_counts_what_is_kept_and_not_what_is_merged() {
    let mut limits = Limits::default();
    limits.held_size = 200_000;
    let read = |text: &str| Reader::new().limits(limits).read("input", text.as_bytes());
    let record = "1 @ 0x401001 0x402001\n#\t0x401000\tmain.f+0x1\t/src/main.go:9\n\n";
    assert_eq!(read(&record.repeat(5000)).unwrap().dumps[0].goroutine_count(), 5000);
    assert_eq!(read(&recorded_text("go1.26-race.txt").repeat(500)).unwrap().races.len(), 4);

    let long_name = "x".repeat(30_000);
    for text in [
        (2..10_000).map(|id| block(id, "select")).collect::<String>(),
        (2..20)
            .map(|id| block(id, "select").replace("work(", &format!("{long_name}{id}(")))
            .collect(),
        (0..5000).map(|pc| record.replace("0x402001", &format!("0x5{pc:05}"))).collect(),
        "WARNING: DATA RACE\n".repeat(5000),
        block(2, "select").repeat(500),
    ] {
        let is_refused =
            matches!(read(&text), Err(ReadError::OverLimit { limit: Limit::HeldSize, .. }));
        assert!(is_refused, "{text:.200}");
    }
}
