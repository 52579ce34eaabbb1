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

#[test]
fn a_crash_is_a_repeat_only_with_the_same_message() {
    let crash = |message| {
        format!("panic: {message}\n\ngoroutine 1 [running]:\nmain.main()\n\t/m.go:9 +0x1\n")
    };
    let log = ["a", "a", "a\n\tb", "a", "a\n\tb"].map(crash).concat();
    let dumps = gdump_parse::parse(&log).unwrap().dumps;
    assert_eq!(
        Vec::from_iter(dumps.iter().map(|it| it.is_repeat())),
        [false, true, false, true, true]
    );
    let kept =
        gdump_parse::Reader::new().skip_repeats(true).read("log", log.as_bytes()).unwrap().dumps;
    assert_eq!(Vec::from_iter(kept.iter().map(|it| it.skipped_after())), [1, 2]);
}

#[test]
fn a_deep_stack_that_was_seen_before_keeps_all_its_pointers() {
    for (depth, system_call) in [(64, 0), (65, 31), (100, 0), (100, 32), (128, 0), (129, 0)] {
        let frame = |at: u64| match at {
            _ if at == system_call => "syscall.Syscall(0x1, 0x2, 0x3)\n\t/s.go:6 +0x2\n".to_owned(),
            _ if at == system_call + 1 => "syscall.write(0x2)\n\t/s.go:7 +0x2\n".to_owned(),
            _ => format!("main.(*T).f{at}({:#x})\n\t/m.go:{at} +0x1\n", 0xc000010000 + 8 * at),
        };
        let frames: String = (0..depth).map(frame).collect();
        let creator = "created by main.main\n\t/m.go:9 +0x3\n";
        let goroutine = |id| format!("goroutine {id} [syscall]:\n{frames}{creator}\n");
        let dump =
            gdump_parse::parse((2..6).map(goroutine).collect::<String>()).unwrap().dumps.remove(0);
        let (first, second) = (dump.goroutine(0).unwrap(), dump.goroutine(1).unwrap());
        assert_eq!(second.pointers().count() as u64, depth - 2);
        assert!(first.pointers().eq(second.pointers()), "{depth}");
        assert_eq!([first.descriptor(), second.descriptor()], [Some(2); 2], "{depth}");
    }
}

#[test]
fn a_stack_that_was_seen_before_is_read_as_if_it_were_new() {
    let goroutine = |id: u64, state: &str, arguments: &str, registers: &str, parent: &str| {
        format!(
            "goroutine {id} [{state}]:\nmain.(*T).wait({arguments})\n\t/m.go:5 +0x1{registers}\n\
             syscall.Syscall(0x1, {id:#x}, 0x3)\n\t/s.go:6 +0x2\nsyscall.write(0x1)\n\t/s.go:7 +0x2\n\
             created by main.main{parent}\n\t/m.go:9 +0x3{registers}\n\n"
        )
    };
    let mut blocks = Vec::new();
    for state in ["select", "select, 3 minutes", "sync.Mutex.Lock", "select (leaked)"] {
        for arguments in ["0xc000010000", "0xc000020000?, 0xc000030000", "...", ""] {
            for registers in ["", " fp=0xc1 sp=0xc2 pc=0x3", " fp=0xd1 sp=0xd2 pc=0x3"] {
                for parent in ["", " in goroutine 1", " in goroutine 23"] {
                    blocks.push(goroutine(
                        blocks.len() as u64 + 2,
                        state,
                        arguments,
                        registers,
                        parent,
                    ));
                }
            }
        }
    }
    let read =
        |text: &str| gdump_parse::Reader::new().keep_text(true).read("", text.as_bytes()).unwrap();
    let all = |it: gdump_parse::Goroutine<'_>| {
        format!(
            "{:?}",
            (
                it.id(),
                it.parent_id(),
                it.wait_minutes(),
                it.trace().digest(),
                it.trace().is_leaked(),
                it.text()
            )
        )
    };
    let together = read(&blocks.concat()).dumps.remove(0);
    assert_eq!(together.goroutines().len(), blocks.len());
    for (goroutine, block) in together.goroutines().zip(&blocks) {
        let alone = read(block).dumps.remove(0);
        let alone = alone.goroutine(0).unwrap();
        assert_eq!(all(goroutine), all(alone));
        if goroutine.trace().state() == Some("sync.Mutex.Lock") {
            assert!(goroutine.pointers().eq(alone.pointers()), "{block}");
        }
    }
}
