//! Real output of Go 1.27.

use gdump_parse::{Contents, CrashKind, Producer};

use crate::support::*;

fn of_go127(name: &str) -> Contents {
    let contents = recorded(&format!("../go1.27/{name}"));
    assert_eq!(warnings(&contents), [], "{name}");
    contents
}

#[test]
fn every_header_is_a_goroutine() {
    for (name, crash) in [
        ("labels.txt", None),
        ("leak2.txt", None),
        ("labelsq.txt", Some(CrashKind::Quit)),
        ("overflow.txt", Some(CrashKind::Fatal)),
        ("repanic.txt", Some(CrashKind::Panic)),
        ("wgpanic.txt", Some(CrashKind::Panic)),
        ("threads.txt", Some(CrashKind::Fatal)),
    ] {
        let text = recorded_text(&format!("../go1.27/{name}"));
        let is_header =
            |line: &&str| line.starts_with("goroutine ") && !line.starts_with("goroutine 0 ");
        let [dump] = &of_go127(name).dumps[..] else { panic!("{name} is not one dump") };
        assert_eq!(dump.goroutines().len(), text.lines().filter(is_header).count(), "{name}");
        assert_eq!(dump.crash().map(|crash| crash.kind), crash, "{name}");
    }
}

#[test]
fn labels_stand_behind_the_bracket() {
    for name in ["labels.txt", "labelsq.txt"] {
        let dump = of_go127(name).dumps.remove(0);
        let pairs: Vec<_> =
            dump.goroutines().filter_map(|it| it.labels()).flat_map(|it| it.iter()).collect();
        for pair in [
            ("tenant", "acme"),
            ("", ""),
            ("a b", "x]: {\"y\"}"),
            ("k", "\u{e9}\n\0\u{fffd}"),
            ("e", ""),
            ("t", "goroutine 9 [running]:"),
        ] {
            assert!(pairs.contains(&pair), "{name} lacks {pair:?}");
        }
    }
}

#[test]
fn the_leak_profile_has_the_same_leaks_in_every_format() {
    let leaked = |name| {
        let dump = of_go127(name).dumps.remove(0);
        let leaks = dump.goroutines().filter(|it| it.trace().is_leaked());
        (dump.producer(), leaks.map(|it| it.count()).sum::<u64>())
    };
    let count = recorded_text("../go1.27/leak2.txt").matches("(leaked)").count() as u64;
    assert!(count > 0);
    assert_eq!(leaked("leak0.pb.gz"), (Producer::LeakProfile, count));
    assert_eq!(leaked("leak1.txt"), (Producer::LeakProfile, count));
    assert_eq!(leaked("leak2.txt"), (Producer::Runtime, count));
}

#[test]
fn go_test_json_has_a_crash_for_each_heading() {
    let headings = recorded_text("../go1.27/test-all.json").matches("\"Output\":\"panic: ").count();
    let dumps = of_go127("test-all.json").dumps;
    assert!(headings > 0);
    assert_eq!(dumps.iter().filter(|dump| dump.crash().is_some()).count(), headings);
}
