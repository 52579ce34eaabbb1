//! Each format, read from recorded output.

use std::collections::BTreeMap;

use gdump_parse::{Format, Producer, ReadError, Reader, WaitClass};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn recorded_files_have_the_expected_counts() {
    let expected: BTreeMap<String, Value> =
        serde_json::from_str(&recorded_text("expected.json")).unwrap();
    assert!(expected.len() > 40);
    for (name, expected) in expected {
        let contents = recorded(&name);
        let (mut states, mut goroutines, mut frames) = (BTreeMap::<_, u64>::new(), 0, 0);
        for goroutine in contents.dumps.iter().take(1).flat_map(|dump| dump.goroutines()) {
            *states.entry(goroutine.trace().state().unwrap_or("")).or_default() += 1;
            goroutines += goroutine.count();
            frames += goroutine.trace().frames().len();
        }
        let format = match contents.dumps.first().map(|dump| dump.format()) {
            None => "race",
            Some(Format::ProfileText) => "profile-text",
            Some(Format::ProfileProto) => "profile-proto",
            Some(_) => "traceback",
        };
        let found = json!({
            "format": format, "dumps": contents.dumps.len(), "races": contents.races.len(),
            "goroutines": goroutines, "states": states, "frames": frames,
        });
        for (key, value) in expected.as_object().unwrap() {
            assert!(key == "covers" || found[key] == *value, "{name}: {key} is {}", found[key]);
        }
        assert_eq!(contents.warnings.len(), usize::from(name.contains("truncated")), "{name}");
    }
}

#[test]
fn producers_are_told_apart() {
    for (name, producer) in [
        ("go1.24-debug2.txt", Producer::Runtime),
        ("go1.24-goleak.txt", Producer::Goleak),
        ("go1.18-ginkgo.txt", Producer::Ginkgo),
        ("go1.26-delve.txt", Producer::Delve),
        ("go1.26-leak-debug1.txt", Producer::LeakProfile),
        ("go1.26-leak.pb.gz", Producer::LeakProfile),
    ] {
        assert_eq!(recorded_dump(name).producer(), producer, "{name}");
    }
}

#[test]
fn profiles_get_the_classes_of_the_traceback_from_their_frames() {
    let count = |name, class| -> u64 {
        let dump = recorded_dump(name);
        dump.goroutines().filter(|g| g.trace().class() == class).map(|g| g.count()).sum()
    };
    for class in [WaitClass::Lock, WaitClass::Cond, WaitClass::WaitGroup, WaitClass::Io] {
        let expected = count("go1.26-debug2-labels.txt", class);
        assert!(expected > 0);
        assert_eq!(count("go1.26-debug1.txt", class), expected, "{class:?}");
        assert_eq!(count("go1.26-profile.pb.gz", class), expected, "{class:?}");
    }
}

#[test]
fn a_profile_record_is_a_count_with_no_id() {
    let dump = recorded_dump("go1.26-debug1.txt");
    let first = dump.goroutine(0).unwrap();
    assert_eq!((first.id(), first.count(), first.trace().class()), (None, 5, WaitClass::Channel));
    assert_eq!(
        first.trace().frames()[0].to_string(),
        "main.worker example.com/corpus/zoo/main.go:35"
    );
}

#[test]
fn protobuf_has_a_time_and_plain_generic_names() {
    let dump = recorded_dump("go1.26-names.pb.gz");
    let names: Vec<_> = dump.traces().iter().flat_map(|trace| functions(trace.frames())).collect();
    assert!(names.iter().any(|name| name.contains("[...]")));
    assert!(!names.iter().any(|name| name.contains("go.shape")));
    assert!(dump.time().unwrap().to_string().starts_with("2026-"));
}

#[test]
fn a_cut_protobuf_is_an_error() {
    let mut message = Vec::new();
    let file = std::fs::File::open(recorded_path("go1.26-profile.pb.gz")).unwrap();
    std::io::copy(&mut flate2::read::GzDecoder::new(file), &mut message).unwrap();
    assert_eq!(intact_dump(&message).goroutine_count(), 28);
    let error = gdump_parse::parse(&message[..message.len() / 2]).unwrap_err();
    assert!(matches!(error, ReadError::CorruptProfile { .. }), "{error}");
}

#[test]
fn other_input_is_refused_with_a_reason() {
    let error = |text: &str| gdump_parse::parse(text).unwrap_err().to_string();
    assert_eq!(error(""), "the input is empty");
    assert_eq!(error("a goroutine 5 [sic] leaked\n"), "no goroutine dump found");
    assert_eq!(
        error(&recorded_text("go1.26-debug1.txt").replacen("goroutine", "threadcreate", 1)),
        "no goroutine dump found (this is a threadcreate profile)"
    );
}

#[test]
fn a_race_has_both_accesses_and_their_creation_sites() {
    let contents = recorded("go1.26-race.txt");
    let [write, earlier] = &contents.races[0].accesses[..] else { panic!("not two accesses") };
    assert_eq!(
        (&*write.operation, &*write.address, write.goroutine),
        ("write", "0x0000005cd298", None)
    );
    assert_eq!((earlier.goroutine, functions(&earlier.frames)), (Some(7), vec!["main.bump"]));
    assert_eq!(earlier.created_at[0].to_string(), "main.main example.com/corpus/race/main.go:17");
    assert_eq!(contents.races[0].position.line, 2);
}

#[test]
fn equal_races_collapse() {
    let contents = read(recorded_text("go1.26-race.txt").repeat(3));
    assert_eq!(contents.races.iter().map(|race| race.count).collect::<Vec<_>>(), [3; 4]);
}

#[test]
fn c_frames_keep_their_names() {
    let dump = recorded_dump("go1.26-cgo-symbolized.txt");
    let frames = dump.traces()[0].frames().iter().filter(|frame| frame.is_foreign());
    assert_eq!(
        frames.map(ToString::to_string).collect::<Vec<_>>(),
        [
            "codec::Reader::next(char const*, int) /usr/src/codec/reader.cc:41",
            "codec_run",
            "non-Go function"
        ]
    );
}

#[test]
fn elided_frames_are_placed_and_counted() {
    let gap = |name| {
        let gap = recorded_dump(name).traces().iter().find_map(|trace| trace.elided()).unwrap();
        (gap.after, gap.count)
    };
    assert_eq!(gap("go1.24-debug2.txt"), (50, Some(51)));
    assert_eq!(gap("go1.16-stack-overflow.txt"), (100, None));
}

#[test]
fn ancestors_stay_apart_from_the_stack() {
    let dump = recorded_dump("go1.21-ancestors.txt");
    let child = by_id(&dump, 19);
    assert_eq!(functions(child.trace().frames()), ["main.wait"]);
    assert_eq!(child.parent_id().unwrap().get(), 18);
    let ancestors = child.ancestors().iter().map(|a| (a.id.get(), a.frames[0].function()));
    assert_eq!(
        ancestors.collect::<Vec<_>>(),
        [(18, "main.child"), (17, "main.parent"), (1, "main.main")]
    );
}

#[test]
fn addresses_are_those_that_the_program_printed() {
    let text = recorded_text("go1.26-addresses-system.txt");
    let printed: BTreeMap<_, _> =
        text.lines().next().unwrap().split(' ').filter_map(|pair| pair.split_once('=')).collect();
    let dump = intact_dump(&text);
    for (object, class) in [
        ("mu", WaitClass::Lock),
        ("rw", WaitClass::Lock),
        ("wg", WaitClass::WaitGroup),
        ("cond", WaitClass::Cond),
        ("in", WaitClass::Receive),
        ("out", WaitClass::Send),
    ] {
        let waiters = dump.goroutines().filter(|g| g.trace().class() == class);
        let found: Vec<_> = waiters.filter_map(|g| Some(g.waits_on()?.to_string())).collect();
        assert!(found.iter().any(|address| address == printed[object]), "{object}: {found:?}");
    }
}

#[test]
fn a_stale_argument_is_no_address() {
    let waits_on = |argument: &str| {
        let dump = intact_dump(format!(
            "goroutine 1 [sync.Mutex.Lock]:\nsync.runtime_SemacquireMutex(0x0?)\n\truntime/sema.go:77 +0x25\n\
             sync.(*Mutex).lockSlow({argument})\n\tsync/mutex.go:171 +0x15d\n"
        ));
        by_id(&dump, 1).waits_on().map(|address| address.get())
    };
    assert_eq!(waits_on("0xc000012340"), Some(0xc000012340));
    assert_eq!(waits_on("0xc000012340?"), None);
}

#[test]
fn kept_text_is_what_the_runtime_printed() {
    for name in ["go1.26-debug2-labels.txt", "go1.10-debug2.txt", "go1.26-scan.txt"] {
        let text = recorded_text(name);
        let quoted: String = text.lines().map(|line| format!("> {line}\n")).collect();
        for input in [&text, &quoted] {
            let contents = Reader::new().keep_text(true).read(name, input.as_bytes()).unwrap();
            let blocks: Vec<_> =
                contents.dumps[0].goroutines().map(|g| g.text().unwrap()).collect();
            assert!(text.contains(&blocks.join("\n")), "{name}");
        }
        assert_eq!(intact_dump(text).goroutine(0).unwrap().text(), None);
    }
}
