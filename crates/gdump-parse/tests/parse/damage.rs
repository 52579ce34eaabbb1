//! What is missing is said, and where.

use gdump_parse::WarningKind::{Cut, Damaged, Unread, Unreadable};

use crate::support::*;

fn three_goroutines() -> String {
    block(2, "select") + &block(3, "sleep") + &block(4, "chan send")
}

fn without_line(text: &str, number: usize) -> String {
    let kept = text.split_inclusive('\n').enumerate().filter(|(index, _)| index + 1 != number);
    kept.map(|(_, line)| line).collect()
}

#[test]
fn a_cut_end() {
    let text = three_goroutines();
    let contents = read(&text[..text.rfind("/src/work").unwrap() + 6]);
    assert_eq!((warnings(&contents), contents.dumps[0].is_cut()), (vec![(Cut, 13)], true));
    assert_eq!(
        contents.warnings[0].to_string(),
        "input, line 13: the dump is cut in or after goroutine 4; any later goroutines are missing"
    );
}

#[test]
fn a_cut_start() {
    let contents = read(without_line(&three_goroutines(), 1));
    assert_eq!((ids(&contents.dumps[0]), warnings(&contents)), (vec![3, 4], vec![(Unread, 2)]));
}

#[test]
fn a_lost_location() {
    let contents = read(without_line(&three_goroutines(), 9));
    assert_eq!(warnings(&contents), [(Damaged, 7)]);
    assert_eq!(by_id(&contents.dumps[0], 3).trace().frames()[0].to_string(), "main.work");
}

#[test]
fn a_profile_that_does_not_add_up() {
    let text = recorded_text("go1.26-debug1.txt");
    let contents = read(&text[..text.find("\n\n").unwrap() + 1]);
    assert_eq!(
        contents.warnings[0].message,
        "the profile's heading says 28 goroutines, but 5 were read"
    );
}

#[test]
fn a_line_lost_from_any_format() {
    let profile = recorded_text("go1.26-debug1.txt");
    assert_eq!(warnings(&read(without_line(&profile, 3))), [(Damaged, 2)]);
    let last_frame = profile.trim_end().lines().count();
    assert_eq!(read(without_line(&profile, last_frame)).warnings[0].kind, Damaged);
    assert_eq!(
        warnings(&read(without_line(&recorded_text("go1.26-delve.txt"), 7))),
        [(Damaged, 5)]
    );
    assert_eq!(warnings(&read(without_line(&recorded_text("go1.26-race.txt"), 5))), [(Cut, 2)]);
}

#[test]
fn a_cut_gzip_keeps_what_came_before() {
    let text: String = (2..2000).map(|id| block(id, "select")).collect();
    let packed = gzip(text.as_bytes());
    let contents = read(&packed[..packed.len() / 2]);
    assert!(contents.dumps[0].is_cut() && contents.dumps[0].goroutine_count() > 500);
    assert!(contents.warnings.iter().any(|warning| warning.kind == Unreadable));
}

#[test]
fn lines_cut_at_the_right_edge_keep_their_goroutines() {
    let text = recorded_text("go1.24-debug2.txt");
    let contents = read(text.lines().map(|line| format!("{line:.40}\n")).collect::<String>());
    assert_eq!(ids(&contents.dumps[0]), ids(&intact_dump(text)));
    assert_eq!(contents.warnings[0].kind, Damaged);
}

#[test]
fn unreadable_labels_of_a_profile() {
    let text = recorded_text("go1.26-debug1.txt").replace("\"acme\"}", "\"ac");
    assert_eq!(read(text).warnings[0].kind, Damaged);
}

#[test]
fn a_holder_s_stack_can_follow_a_cut_report_of_go_deadlock() {
    let text = "POTENTIAL DEADLOCK: Recursive locking:\n\
        current goroutine 7 lock 0xc000012345\n\
        Previous place where the lock was grabbed (same goroutine)\n\
        goroutine 7 lock 0xc000012345\n\
        main.go:10 main.f { mu.Lock() } <<<<<\n\
        Other goroutines holding locks:\n\
        gs     0x0\n\
        -----\n\n\
        SIGQUIT: quit\n\
        PC=0x46 m=1 sigcode=0\n\n\
        goroutine 7 [select]:\n\
        main.f()\n\
        \t/a/main.go:11 +0x1d\n\
        created by main.main in goroutine 1\n\
        \t/a/main.go:5 +0x1d\n";
    let contents = gdump_parse::Reader::new().keep_text(true).read("log", text.as_bytes()).unwrap();
    let all = contents.dumps.iter().chain(&contents.asides).flat_map(|it| it.goroutines());
    assert_eq!(all.filter(|it| it.text().is_some_and(|it| it.contains("[select]"))).count(), 1);
}

#[test]
fn a_panic_with_no_stack_is_told_of_after_another_kind_of_profile() {
    let text = "threadcreate profile: total 1\n1 @ 0x0\n#\t0x0\n\n\
        goroutine 1 [select]:\nmain.main()\n\t/a/m.go:3 +0x1d\n\npanic: boom\n";
    assert_eq!(gdump_parse::parse(text).unwrap().warnings.len(), 1);
}

#[test]
fn too_many_stacks_for_a_paste_are_not_cut_to_size() {
    let read =
        |count| gdump_parse::parse("main.f\n\t/a/m.go:7\nmain.main\n\t/a/m.go:3\n\n".repeat(count));
    assert_eq!(read(900).unwrap().dumps[0].goroutine_count(), 900);
    assert!(read(1500).is_err());
}

#[test]
fn a_stamp_with_no_year_gains_no_leap_day() {
    let dump = |stamp: &str| {
        let lines = ["goroutine 1 [select]:", "main.main()", "\t/a/m.go:3 +0x1d", ""];
        lines.map(|line| format!("{stamp} host app[1]: {line}\n")).concat()
    };
    let seconds = |first, second| {
        let dumps = gdump_parse::parse(dump(first) + &dump(second)).unwrap().dumps;
        dumps[1].time().unwrap().since(dumps[0].time().unwrap()).unwrap().as_secs()
    };
    assert_eq!(seconds("Feb 28 23:59:00", "Mar  1 00:01:00"), 120);
    assert_eq!(seconds("Feb 29 23:59:00", "Mar  1 00:01:00"), 120);
}
