//! The forms of a goroutine's header, and labels in every format.

use gdump_parse::WaitClass;

use crate::support::*;

#[test]
fn states_minutes_and_attributes() {
    for (bracket, state, minutes, attributes) in [
        ("select (no cases)", "select (no cases)", None, &[][..]),
        ("chan send, 12 minutes", "chan send", Some(12), &[]),
        ("syscall, 1 minutes, locked to thread", "syscall", Some(1), &["locked to thread"]),
        ("sleep (scan)", "sleep", None, &[]),
        ("select (durable), synctest bubble 3", "select", None, &["durable", "synctest bubble 3"]),
        ("a state of the future", "a state of the future", None, &[]),
    ] {
        let dump = intact_dump(block(7, bracket));
        let goroutine = by_id(&dump, 7);
        assert_eq!((goroutine.trace().state(), goroutine.wait_minutes()), (Some(state), minutes));
        assert_eq!(goroutine.trace().attributes().collect::<Vec<_>>(), attributes);
    }
}

#[test]
fn thread_fields_and_the_largest_id() {
    for fields in ["gp=0xc000002380 m=nil [", "gp=0xc000002380 m=4 mp=0xc000100008 ["] {
        assert_eq!(ids(&intact_dump(block(u64::MAX, "select").replace('[', fields))), [u64::MAX]);
    }
}

#[test]
fn the_leak_mark_is_no_part_of_the_state() {
    let dump = intact_dump(block(7, "chan send (leaked)"));
    let trace = &dump.traces()[0];
    assert_eq!((trace.is_leaked(), trace.class()), (true, WaitClass::Send));
}

#[test]
fn labels_are_the_same_in_every_syntax() {
    for name in [
        "go1.26-debug2-labels.txt",
        "go1.27-labels-rewritten.txt",
        "go1.26-debug1.txt",
        "go1.26-profile.pb.gz",
        "go1.26-delve.txt",
    ] {
        let dump = recorded_dump(name);
        let mut labels: Vec<Vec<_>> =
            dump.goroutines().filter_map(|g| Some(g.labels()?.iter().collect())).collect();
        labels.sort();
        let odd = ("odd]: key", "a \"b\", 5 minutes}\n\t\\ \u{1}é😀");
        assert_eq!(
            labels,
            [[("empty", ""), odd], [("route", "/v1/items"), ("tenant", "acme")]],
            "{name}"
        );
        assert!(dump.goroutines().all(|g| g.wait_minutes().is_none()), "{name}");
    }
}
