//! Recorded output of each format, in each form.

use crate::forms::{self, Form, stamp};
use crate::generated::Random;
use crate::support::*;

const TRACEBACKS: [&str; 5] = [
    "go1.26-debug2-labels.txt",
    "go1.10-debug2.txt",
    "go1.21-sigquit.txt",
    "go1.21-deadlock.txt",
    "go1.20-test-timeout.txt",
];
const OTHER_FORMATS: [&str; 3] = ["go1.26-debug1.txt", "go1.26-race.txt", "go1.24-goleak.txt"];

fn check(forms: &[Form], names: &[&str]) {
    let mut failures = Vec::new();
    for name in names {
        let text = recorded_text(name);
        let expected = substance(&read(&text));
        for (form, wrap) in forms {
            match gdump_parse::parse(wrap(&text)) {
                Ok(found) if found.warnings.is_empty() && substance(&found) == expected => {}
                found => {
                    failures.push(format!("{name} as {form}: {:?}", found.map(|c| warnings(&c))))
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

fn check_every_format(forms: &[Form]) {
    check(forms, &[&TRACEBACKS[..], &OTHER_FORMATS].concat());
}

#[test]
fn layers() {
    check_every_format(forms::LAYERS);
    check(forms::LAYERS, &["go1.26-delve.txt"]);
}

#[test]
fn prefixes_and_suffixes() {
    check_every_format(forms::PREFIXES_AND_SUFFIXES);
}

#[test]
fn fields() {
    check_every_format(forms::FIELDS);
}

#[test]
fn reflowed() {
    check_every_format(forms::REFLOWED);
    check(forms::REFLOWED, &["go1.26-delve.txt"]);
}

#[test]
fn intrusions() {
    check_every_format(forms::INTRUSIONS);
}

#[test]
fn folded() {
    check(&forms::FOLDED[..1], &["go1.24-goleak.txt"]);
    check(forms::FOLDED, &[&TRACEBACKS[..], &["go1.26-debug1.txt"]].concat());
}

#[test]
fn documents() {
    check(forms::DOCUMENTS, &[&TRACEBACKS[..], &["go1.26-debug1.txt"]].concat());
}

#[test]
fn indented_lines_with_no_prefix() {
    let form: Form = ("joined events", |t| {
        forms::each_line(t, |n, s| {
            if s.starts_with('\t') { s.into() } else { format!("{} shop {s}", stamp(n)) }
        })
    });
    check(&[form], &TRACEBACKS);
}

#[test]
fn a_logged_panic_in_mid_stack_starts_no_dump() {
    let text =
        block(2, "select").replace("created", "panic: recovered\ncreated") + &block(3, "sleep");
    let dump = intact_dump(text);
    assert_eq!((ids(&dump), dump.crash().is_none()), (vec![2, 3], true));
}

#[test]
fn a_profile_without_its_heading_or_hashes() {
    let forms: [Form; 2] = [
        ("no heading", |t| t.split_once('\n').unwrap().1.into()),
        ("no hashes", |t| t.replace("\n#", "\n")),
    ];
    check(&forms, &["go1.26-debug1.txt", "go1.10-debug1.txt"]);
}

#[test]
fn encodings_around_a_log() {
    let text = recorded_text("go1.26-debug2-labels.txt");
    let log = forms::json_field(&text);
    for bytes in [
        format!("\u{feff}{log}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        log.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [b"\xff\xc3 junk\n", log.as_bytes()].concat(),
        gzip(log.as_bytes()),
    ] {
        assert_eq!(substance(&read(bytes)), substance(&read(&text)));
    }
}

#[test]
fn pods_interleaved_line_by_line() {
    let renderers: [fn(usize, usize, &str) -> String; 4] = [
        |pod, _, s| format!("{s}  pod=shop-{pod}\n"),
        |pod, n, s| format!("{} {} {s}\n", stamp(n), ["web-1", "worker-long-2", "db"][pod]),
        |pod, _, s| format!("Mar 04 10:11:12 node1 shop[{}]: {s}\n", 412 + pod),
        |pod, n, s| serde_json::json!({"at": stamp(n), "log": s, "pod": pod}).to_string() + "\n",
    ];
    let texts = ["go1.21-sigquit.txt", "go1.24-debug2.txt", "go1.26-debug1.txt"].map(recorded_text);
    let mut expected: Vec<_> = texts.iter().flat_map(|text| substance(&read(text))).collect();
    expected.sort();
    for render in renderers {
        let (mut random, mut pods) = (Random::new(1), texts.each_ref().map(|text| text.lines()));
        let log: String = (0..4000)
            .filter_map(|n| {
                let pod = random.below(3);
                Some(render(pod, n, pods[pod].next()?))
            })
            .collect();
        let contents = read(log);
        let mut found = substance(&contents);
        found.sort();
        assert_eq!((warnings(&contents), contents.dumps.len()), (vec![], 3));
        assert_eq!(found, expected);
    }
}
