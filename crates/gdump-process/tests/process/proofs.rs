//! What is proved has leaked, and nearly all that Go proves is proved.

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use gdump_process::{read_paused_process, read_process};

use crate::support::*;

const PIPE_BYTES: usize = 64 << 10;

#[test]
#[ignore = "needs Go"]
fn a_timer_a_finalizer_a_defer_or_a_busy_goroutine_keeps_a_waiter_alive() {
    for go in toolchains() {
        let program = Program::waits(&go);
        for server in [program.serve(&[]), program.serve(&["busy"])] {
            let read = |_| read_paused_process(server.pid()).unwrap().dump("pid").unwrap();
            assert!((0..20).map(read).map(|dump| proved_leaks(&dump)).max() >= Some(4), "{go:?}");
        }
    }
}

#[test]
#[ignore = "needs etcd"]
fn nothing_is_proved_of_etcd_under_load() {
    let folder = tempfile::tempdir().unwrap();
    let (server, is_over) = (crate::oracle::etcd(folder.path()), AtomicBool::new(false));
    let put = || server.request("POST /v3/kv/put", r#"{"key": "YQ==", "value": "Yg=="}"#);
    eventually(put);
    let proofs = std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                while !is_over.load(Ordering::Relaxed) {
                    put().unwrap();
                }
            });
        }
        let read = |_| {
            read_paused_process(server.pid())
                .map(|it| (it.why_no_proof(), it.proved_leaks().count()))
        };
        let proofs = Vec::from_iter((0..50).map(read).map(Result::ok));
        is_over.store(true, Ordering::Relaxed);
        proofs
    });
    assert_eq!(proofs, [Some((None, 0)); 50]);
    assert!(put().is_some());
}

/// The goroutines that the runtime marks, and those that gdump proves. A full pipe holds the
/// program in the middle of printing its profile.
fn marked_and_proved(program: &Path, name: &str) -> Option<(BTreeSet<u64>, BTreeSet<u64>)> {
    let (mut output, mut input) = std::io::pipe().unwrap();
    input.write_all(&[b'\n'; PIPE_BYTES]).unwrap();
    let mut process = Running(
        Command::new(program).arg(name).stdout(input).stderr(Stdio::null()).spawn().unwrap(),
    );
    let pid = process.0.id();
    let read = || read_process(pid).ok()?.dump(name).ok();
    let is_printing = eventually(|| {
        let is_printing = read().is_some_and(|it| {
            it.goroutines().any(|it| is_in(it, "os.(*File).Write") && is_in(it, "runtime/pprof."))
        });
        (is_printing || process.0.try_wait().unwrap().is_some()).then_some(is_printing)
    });
    let snapshot = read_paused_process(pid).ok().filter(|_| is_printing)?;
    assert_eq!(snapshot.why_no_proof(), None, "{name}");
    let proved: BTreeSet<u64> = snapshot.proved_leaks().map(|it| it.get()).collect();
    std::thread::sleep(Duration::from_millis(100));
    let (then, now) = (parked(&snapshot.dump(name).unwrap()), parked(&read()?));
    for id in &proved {
        assert_eq!(then.get(id), now.get(id), "{name} has woken goroutine {id}");
    }

    let mut text = Vec::new();
    output.read_to_end(&mut text).unwrap();
    let dumps = gdump_parse::parse(text).map(|it| it.dumps).unwrap_or_default();
    let marked = dumps.first()?.goroutines().filter(|it| it.trace().is_leaked());
    Some((marked.map(|it| it.id().unwrap().get()).collect(), proved))
}

#[test]
#[ignore = "needs Go 1.26"]
fn nine_in_ten_of_the_runtimes_own_leaks_are_proved() {
    let root = Command::new(newest()).args(["env", "GOROOT"]).output().unwrap().stdout;
    let leaks = Path::new(str::from_utf8(&root).unwrap().trim())
        .join("src/runtime/testdata/testgoroutineleakprofile");
    let (mut programs, mut marked, mut proved, mut shares) = (0, 0, 0, 0.0);
    for folder in [leaks.clone(), leaks.join("goker")] {
        let files = folder.read_dir().unwrap().map(|it| it.unwrap().path().display().to_string());
        let files = Vec::from_iter(files.filter(|it| it.ends_with(".go")));
        let args = Vec::from_iter([STRIPPED].into_iter().chain(files.iter().map(String::as_str)));
        let program = Program::build(&newest(), &[("GOEXPERIMENT", "goroutineleakprofile")], &args);
        let source = String::from_iter(files.iter().map(|it| std::fs::read_to_string(it).unwrap()));
        for name in source.split("register(\"").skip(1).filter_map(|it| it.split('"').next()) {
            let result = marked_and_proved(&program.path, name);
            let Some((theirs, ours)) = result.filter(|it| !it.0.is_empty()) else { continue };
            let both = theirs.intersection(&ours).count();
            if both < theirs.len() {
                println!("{name}: {both} of {}", theirs.len());
            }
            (programs, marked, proved) = (programs + 1, marked + theirs.len(), proved + both);
            shares += both as f64 / theirs.len() as f64;
        }
    }
    println!(
        "proved {proved} of {marked} goroutines in {programs} programs, {:.1}% of each on average",
        100.0 * shares / f64::from(programs)
    );
    assert!(programs >= 60 && 10 * proved >= 9 * marked && shares >= 0.9 * f64::from(programs));
}
