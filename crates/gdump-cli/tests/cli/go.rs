//! Against a real Go program, and Go's own tools.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::support::*;

fn go(args: &[&str]) -> Run {
    let folder = testdata().join("programs/leaky");
    run(Command::new("go").args(args).current_dir(folder).env("GOTOOLCHAIN", "local")).exits(0)
}

fn build(scratch: &Scratch) -> String {
    let program = scratch.path("leaky");
    go(&["build", "-buildvcs=false", "-o", &program, "."]);
    program
}

/// A running `testdata/programs/leaky`.
struct Leaky {
    child: Child,
    address: String,
}

impl Leaky {
    fn start(program: &str, address: &str) -> Self {
        let mut child = Command::new(program)
            .arg(address)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, address }
    }
}

impl Drop for Leaky {
    fn drop(&mut self) {
        // Waiting closes its standard input, which ends it.
        self.child.wait().ok();
    }
}

#[test]
#[ignore = "needs Go"]
fn fetches_every_debug_level() {
    let scratch = Scratch::new();
    let leaky = Leaky::start(&build(&scratch), "127.0.0.1:0");
    for (level, format) in ["profile-proto", "profile-text", "traceback"].iter().enumerate() {
        let url = format!("http://{}/debug/pprof/goroutine?debug={level}", leaky.address);
        let dump = &json(&["summarize", &url, "--strict"])["dumps"][0];
        assert_eq!(dump["format"], *format);
        assert!(each(&dump["groups"], "name").contains(&"main.main".into()), "{dump}");
    }
}

#[test]
#[ignore = "needs Go"]
fn watch_sees_a_leak_and_a_restart() {
    let scratch = Scratch::new();
    let program = build(&scratch);
    let leaky = Leaky::start(&program, "127.0.0.1:0");
    let address = leaky.address.clone();
    let args = [
        "watch",
        &format!("http://{address}"),
        "--interval",
        "700ms",
        "--count",
        "12",
        "--format",
        "json",
    ];
    let mut watch = command(&args).spawn().unwrap();
    let mut progress = BufReader::new(watch.stderr.take().unwrap()).lines().map(Result::unwrap);
    progress.nth(3).unwrap();
    drop(leaky);
    let _restarted = Leaky::start(&program, &address);

    let report = Run::from(watch.wait_with_output().unwrap()).exits(0).json();
    assert!(progress.any(|line| line.contains("the process restarted")));
    assert_eq!(each(&report["dumps"], "restarted").iter().filter(|flag| **flag == true).count(), 1);
    let finding = &report["findings"][0];
    assert_eq!(
        (&finding["kind"], &finding["severity"]),
        (&"leak".into(), &"warning".into()),
        "{finding}"
    );
    assert!(finding["title"].as_str().unwrap().contains("main.awaitReply"), "{finding}");
}

#[test]
#[ignore = "needs Go"]
fn pprof_reads_the_export() {
    let scratch = Scratch::new();
    let profile = scratch.path("dump.pb.gz");
    gdump(&["export", CONVOY, "--format", "pprof", "-o", &profile]).exits(0);
    go(&["tool", "pprof", "-top", &profile])
        .prints("of 212 total")
        .prints("locks.(*tokenSource).token");
    go(&["tool", "pprof", "-top", "-tagfocus=state=sync.Mutex.Lock", &profile])
        .prints("accounting for 104,");
}
