//! Logs as viewers list them.

use gdump_parse::{Dump, WarningKind};
use serde_json::{Value, json};

use crate::forms::{self, each_line, stamp};
use crate::generated::Random;
use crate::support::*;

const RECORDINGS: [&str; 9] = [
    "go1.26-debug2-labels.txt",
    "go1.10-debug2.txt",
    "go1.21-sigquit.txt",
    "go1.21-deadlock.txt",
    "go1.26-repanic.txt",
    "go1.26-minutes-two-dumps.txt",
    "go1.26-debug1.txt",
    "go1.26-race.txt",
    "go1.24-goleak.txt",
];

fn reversed(text: &str) -> String {
    text.lines().rev().map(|line| format!("{line}\n")).collect()
}

fn check(form: &str, names: &[&str], list: impl Fn(&str) -> String) {
    for name in names {
        let text = recorded_text(name);
        let found =
            gdump_parse::parse(list(&text)).unwrap_or_else(|e| panic!("{name}, {form}: {e}"));
        assert_eq!(found.warnings, [], "{name}, {form}");
        assert!(substance(&found) == substance(&read(&text)), "{name}, {form}");
    }
}

#[test]
fn every_format_under_any_wrapping_of_lines() {
    check("bare", &RECORDINGS, reversed);
    check("bare", &["go1.26-delve.txt"], reversed);
    let no_blanks = |text: &str| reversed(&text.replace("\n\n", "\n"));
    check("no blank lines", &RECORDINGS, no_blanks);
    let all = [forms::LAYERS, forms::PREFIXES_AND_SUFFIXES, forms::FIELDS, forms::INTRUSIONS];
    for (form, wrap) in all.concat() {
        // These are no lists of the dump's lines.
        if !["JSON in partial", "indented", "one CSV cell", "Jira"]
            .iter()
            .any(|it| form.starts_with(it))
        {
            check(form, &RECORDINGS, |text| reversed(&wrap(text)));
        }
    }
}

#[test]
fn writers_interleaved_line_by_line() {
    let texts = ["go1.21-sigquit.txt", "go1.24-debug2.txt"].map(recorded_text);
    for seed in 0..20 {
        let (mut random, mut pods) = (Random::new(seed), texts.each_ref().map(|text| text.lines()));
        let mut log = String::new();
        for n in 0..3000 {
            let pod = random.below(2);
            log.extend(pods[pod].next().map(|line| format!("{} web-{pod} {line}\n", stamp(n))));
        }
        assert!(substance(&read(reversed(&log))) == substance(&read(&log)), "seed {seed}");
    }
}

#[test]
fn arrays_of_records() {
    let records: [fn(usize, &str) -> Value; 2] = [
        |n, line| json!({"at": stamp(n), "message": line}),
        |n, line| json!([n.to_string(), line]),
    ];
    for record in records {
        let array = |text: &str| {
            let mut all: Vec<_> = text.lines().enumerate().map(|(n, s)| record(n, s)).collect();
            all.reverse();
            json!({"status": "success", "values": all})
        };
        check("one line", &RECORDINGS, |text| array(text).to_string());
        check("indented", &RECORDINGS, |text| format!("{:#}", array(text)));
    }
}

#[test]
fn entries_to_which_the_indented_lines_are_joined() {
    check("joined", &RECORDINGS[..4], |text| {
        let joined =
            each_line(&text.replace("\n\t", "\0"), |n, s| format!("{} shop {s}", stamp(n)));
        reversed(&joined).replace('\0', "\n\t")
    });
}

#[test]
fn entries_that_hold_whole_dumps_are_left_as_they_are() {
    let entry = |minute: u64| {
        let dump = block(50 + minute, "running") + &block(2, "select") + &block(3, "sleep");
        format!("2025-03-04T10:0{minute}:00Z called dump()\n2025-03-04T10:0{minute}:00Z {dump}")
    };
    let contents = read(entry(2) + &entry(1));
    assert_eq!(contents.dumps.iter().map(ids).collect::<Vec<_>>(), [[52, 2, 3], [51, 2, 3]]);
    assert_eq!(contents.warnings, []);
}

#[test]
fn a_long_log_gives_its_dumps_oldest_first_at_their_own_lines() {
    let chatter = "GET /healthz 200\n".repeat(30_000);
    let goroutines: String = (2..6000).map(|id| block(id, "select")).collect();
    let first = block(7000, "running") + &goroutines;
    let last = "panic: boom\n\n".to_owned() + &block(8000, "running") + &goroutines;
    let text = [&*chatter, &first, &chatter, &last, &chatter].concat();
    let log = reversed(&each_line(&text, |_, line| format!("web | {line}")));

    let contents = read(&log);
    assert_eq!(contents.warnings, []);
    assert!(substance(&contents) == substance(&read(&text)));
    let starts = ["web | goroutine 7000 [running]:", "web | panic: boom"];
    for (position, start) in contents.dumps.iter().map(Dump::position).zip(starts) {
        assert_eq!(log.lines().nth(position.line as usize - 1), Some(start));
        assert!(log[position.byte as usize..].starts_with(start));
    }
}

#[test]
fn a_warning_names_the_line_of_the_input() {
    let text = block(2, "select") + &block(3, "sleep").replace("\t/src/work.go:12 +0x1d\n", "");
    let log = reversed(&(text + &block(4, "select")));
    let line = log.lines().position(|line| line.starts_with("goroutine 3")).unwrap() as u64 + 1;
    assert_eq!(warnings(&read(log)), [(WarningKind::Damaged, line)]);
}

#[test]
fn a_log_that_turns_round_midway_gets_a_warning() {
    let text = recorded_text("go1.24-debug2.txt");
    let contents = read(format!("{text}\n{}", reversed(&text)));
    assert!(contents.warnings.iter().any(|warning| warning.message.contains("newest first")));
}

#[test]
fn a_profile_as_journalctl_lists_it() {
    let text = recorded_text("go1.26-debug1.txt");
    let lines = text.lines().rev().filter(|line| !line.is_empty());
    let log: String = lines
        .map(|line| format!("Mar 04 10:11:12 box zoo[771]: {}\n", line.replace('\t', "        ")))
        .collect();
    let contents = read(log);
    assert_eq!((substance(&contents), warnings(&contents)), (substance(&read(text)), vec![]));
}
