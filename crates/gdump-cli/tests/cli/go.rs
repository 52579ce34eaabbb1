//! Against a real Go program, and Go's own tools.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::support::*;

fn go_in(program: &str, args: &[&str]) -> Run {
    let folder = testdata().join("programs").join(program);
    run(Command::new("go").args(args).current_dir(folder).env("GOTOOLCHAIN", "local")).exits(0)
}

fn go(args: &[&str]) -> Run {
    go_in("leaky", args)
}

pub fn build(scratch: &Scratch, name: &str) -> String {
    let program = scratch.path(name);
    go_in(name, &["build", "-buildvcs=false", "-o", &program, "."]);
    program
}

/// `file.go:LINE` for the line of a program that has this comment.
pub fn line_with(file: &str, comment: &str) -> String {
    let index = text_of(&format!("programs/{file}")).lines().position(|it| it.contains(comment));
    format!("{}:{}", file.rsplit('/').next().unwrap(), index.unwrap() + 1)
}

/// A running server from `testdata/programs`.
pub struct Server {
    pub child: Child,
    pub address: String,
    output: BufReader<ChildStdout>,
}

impl Server {
    pub fn start(program: &str, address: &str) -> Self {
        let mut child = Command::new(program)
            .arg(address)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        let address = (&mut output).lines().next().unwrap().unwrap();
        Self { child, address, output }
    }

    /// Gives `crowded` an order, and returns its number of goroutines.
    pub fn order(&mut self, line: &str) -> u64 {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
        (&mut self.output).lines().next().unwrap().unwrap().parse().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes its standard input, which ends it.
        self.child.wait().ok();
    }
}

#[test]
#[ignore = "needs Go"]
fn fetches_every_debug_level() {
    let scratch = Scratch::new();
    let leaky = Server::start(&build(&scratch, "leaky"), "127.0.0.1:0");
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
    let program = build(&scratch, "leaky");
    let leaky = Server::start(&program, "127.0.0.1:0");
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
    let _restarted = Server::start(&program, &address);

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
fn a_server_over_the_cut_gets_the_whole_count_and_the_deadlock() {
    let scratch = Scratch::new();
    let mut server = Server::start(&build(&scratch, "crowded"), "127.0.0.1:0");
    server.order("80000");
    let count = server.order("deadlock");

    let run = gdump(&["check", &server.address, "--strict", "--format", "json"]).exits(1);
    let dump = &run.says("took the profile").json()["dumps"][0];
    // The request itself adds a goroutine or two.
    assert!((count..count + 4).contains(&dump["goroutines"].as_u64().unwrap()), "{count}: {dump}");
    let finding = &dump["findings"][0];
    assert!(finding["title"].as_str().unwrap().contains("deadlock"), "{finding}");
    gdump(&[&server.address]).prints(&line_with("crowded/main.go", "// the fault"));

    let url = format!("{}/debug/pprof/goroutine?debug=2", server.address);
    let cut = json(&["check", &url, "--fail-on", "error", "--timeout", "10m"]);
    assert!(cut["dumps"][0]["goroutines"].as_u64().unwrap() < 80_000);
}

#[test]
#[ignore = "needs Go"]
fn watch_follows_a_server_that_outgrows_the_full_dump() {
    let scratch = Scratch::new();
    let mut server = Server::start(&build(&scratch, "crowded"), "127.0.0.1:0");
    server.order("1000");
    let folder = scratch.path("samples");
    let args = ["--interval", "4s", "--count", "3", "--save", &folder, "--format", "json"];
    let mut watch = command(&["watch", &server.address]).args(args).spawn().unwrap();
    let progress = BufReader::new(watch.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut notices = 0;
    for line in progress {
        if line.contains("took the profile") {
            notices += 1;
        } else {
            server.order("20000");
        }
    }
    assert_eq!(notices, 1);

    let watched = Run::from(watch.wait_with_output().unwrap()).exits(0).json();
    for report in [watched, json(&["diff", &folder, "--strict"])] {
        assert_eq!(each(&report["dumps"], "format"), ["traceback", "profile-text", "profile-text"]);
        assert_eq!(report["groups"][0]["counts"], serde_json::json!([1000, 21_000, 41_000]));
        assert_eq!(report["findings"][0]["kind"], "leak");
    }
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

#[test]
#[ignore = "needs Go"]
fn a_server_that_has_just_deadlocked_gives_the_right_line() {
    let scratch = Scratch::new();
    let server = Server::start(&build(&scratch, "stuck"), "127.0.0.1:0");
    let url = format!("http://{}", server.address);
    let line = line_with("stuck/main.go", "// the fault");
    gdump(&["watch", &url, "--interval", "4s", "--count", "3", "--fail-on", "warning"])
        .exits(1)
        .prints(&line);
    gdump(&["summarize", &url]).exits(0).prints("probably held by").prints(&line);
}

#[test]
#[ignore = "needs Go"]
fn the_gate_and_a_timeout_of_a_real_test_suite() {
    let scratch = Scratch::new();
    let suite = scratch.path("suite");
    go_in("gate", &["test", "-c", "-buildvcs=false", "-o", &suite, "."]);
    let run_test = |name: &str| {
        let args = ["-test.run", name, "-test.timeout", "3s"];
        run(Command::new(&suite).args(args).current_dir(scratch.root()))
    };
    let gate = |args: &[&str]| run(command(args).current_dir(scratch.root()));
    let since = ["leaks", "after.txt", "--since", "before.txt"];

    run_test("TestClean").exits(0);
    gate(&since).exits(0);
    gate(&since[..2]).exits(1).prints("1 goroutine in gate.heartbeat is left over");
    run_test("TestLeaks").exits(0);
    gate(&since).exits(1).prints(&line_with("gate/gate_test.go", "// the leak"));

    let line = line_with("gate/gate_test.go", "// the hang");
    piped(&["check"], run_test("TestHangs").err)
        .exits(1)
        .prints("(tests of example.com/gate)")
        .prints(&format!("{line} next"));
}
