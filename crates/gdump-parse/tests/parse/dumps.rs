//! Several dumps in one input, and when each was taken.

use std::time::Duration;

use gdump_parse::{Dump, Format};

use crate::support::*;

#[test]
fn a_repeated_id_starts_a_dump_at_the_goroutine_that_took_it() {
    let dump = |taker| block(taker, "running") + &block(2, "select") + &block(3, "sleep");
    let contents = read(dump(50) + &dump(60));
    assert_eq!(contents.dumps.iter().map(ids).collect::<Vec<_>>(), [[50, 2, 3], [60, 2, 3]]);
    let second = contents.dumps[1].position();
    assert_eq!((second.line, second.byte), (19, dump(50).len() as u64));
}

#[test]
fn formats_can_follow_one_another() {
    let names =
        ["go1.21-sigquit.txt", "go1.26-debug1.txt", "go1.26-race.txt", "go1.26-repanic.txt"];
    let contents = read(names.map(recorded_text).concat());
    let dumps: Vec<_> = contents.dumps.iter().map(|d| (d.format(), d.goroutine_count())).collect();
    assert_eq!(dumps, [(Format::Traceback, 32), (Format::ProfileText, 28), (Format::Traceback, 1)]);
    assert_eq!((contents.races.len(), warnings(&contents)), (4, vec![]));
}

#[test]
fn a_dump_printed_again_is_marked() {
    let repeats = |text| read(text).dumps.iter().map(Dump::is_repeat).collect::<Vec<_>>();
    assert_eq!(repeats(recorded_text("go1.21-deadlock.txt").repeat(2)), [false, true]);
    assert_eq!(repeats(recorded_text("go1.26-minutes-two-dumps.txt")), [false, false]);
}

#[test]
fn times_come_from_the_prefix() {
    let stamped = |time: &str| -> String {
        block(2, "select").lines().map(|line| format!("{time} shop: {line}\n")).collect()
    };
    for (first, second) in [
        ("2025-03-04T10:11:12.5Z", "2025-03-04T11:12:42.5+01:00"),
        ("2025/03/04 23:59:00", "2025/03/05 00:00:30"),
        ("Mar  4 10:11:12", "Mar  4 10:12:42"),
        ("2025-10-26 02:59:00 +0200", "2025-10-26 01:00:30 UTC"),
        ("Dec 31 23:59:00", "Jan  1 00:00:30"),
        ("23:59:00", "00:00:30"),
        ("03/04/2025 12:59:00 PM", "03/04/2025 1:00:30 PM"),
    ] {
        let contents = read(stamped(first) + &stamped(second));
        let times: Vec<_> = contents.dumps.iter().map(|dump| dump.time().unwrap()).collect();
        assert_eq!(times[0].to_string(), first);
        assert_eq!(times[1].since(times[0]), Some(Duration::from_secs(90)), "{first}");
    }
}

#[test]
fn a_time_says_no_more_than_was_written() {
    let time = |text: &str| {
        let dump = intact_dump(format!("{text} dumping stacks\n{}", block(2, "select")));
        dump.time().unwrap().clone()
    };
    assert!(time("2025-03-04T10:11:12Z").is_exact());
    for text in ["2025/03/04 10:11:12", "Mar  4 10:11:12", "10:11:12Z", "03/04/2025 10:11:12 UTC"] {
        assert!(!time(text).is_exact(), "{text}");
    }
    // A day later, or a month.
    assert_eq!(time("03/05/2025 10:12:00").since(&time("03/04/2025 10:11:00")), None);
    assert_eq!(time("2025/03/04 10:12:00").since(&time("Mar  4 10:11:00")), None);
    assert_eq!(time("10:11:00").since(&time("10:12:00")), None);
}

#[test]
fn only_a_caption_about_the_dump_gives_its_time() {
    let dump = |caption: &str| intact_dump(format!("{caption}\n{}", block(2, "select")));
    let announced = dump("10:11:12 dumping stacks");
    assert_eq!(announced.caption(), Some("10:11:12 dumping stacks"));
    assert_eq!(announced.time().unwrap().to_string(), "10:11:12");
    assert!(dump("10:11:12 listening").time().is_none());
}

#[test]
fn each_start_up_that_panics_is_a_dump() {
    let start_up = |worker| {
        "ferry: panic while starting\n\ngoroutine 1 [running]:\nmain.report()\n\t/src/a.go:3 +0x1d\n\
         panic({0x1, 0x2})\n\t/go/panic.go:7 +0x1d\nmain.main()\n\t/src/a.go:9 +0x1d\n\n"
            .to_owned()
            + &block(worker, "select")
    };
    let contents = read([7, 8, 19].map(start_up).concat());
    assert_eq!(contents.dumps.iter().map(ids).collect::<Vec<_>>(), [[1, 7], [1, 8], [1, 19]]);
}
