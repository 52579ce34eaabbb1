//! `gdump watch`, against a stand-in server.

use std::fs;

use crate::server::{Server, binary, plain};
use crate::support::*;

fn watch(server: &Server, args: &[&str]) -> std::process::Command {
    command(&[&["watch", &server.url(), "--interval", "10ms"], args].concat())
}

fn leaking() -> Server {
    Server::start(|number| plain(200, &text_of(LEAKING[number.min(3)])))
}

#[test]
fn takes_count_samples_and_reports_the_growth() {
    let server = leaking();
    let run = run(&mut watch(&server, &["--count", "3", "--fail-on", "warning"]));
    let run = run
        .exits(1)
        .prints("73 -> 385 -> 809 goroutines")
        .prints("98 informers")
        .says("385 goroutines");
    assert_eq!((server.requests().len(), run.err.lines().count()), (3, 3));
    assert!(!run.err.contains('\x1b'));
}

#[test]
fn survives_a_failed_sample() {
    let server = Server::start(|number| {
        plain(if number == 1 { 503 } else { 200 }, &text_of(LEAKING[number]))
    });
    let report = run(&mut watch(&server, &["--count", "3", "--format", "json"]))
        .exits(0)
        .says("a sample failed")
        .json();
    assert_eq!(each(&report["dumps"], "goroutines"), [73, 809]);
    assert_eq!(each(&report["warnings"], "source").len(), 1);
}

#[test]
fn fails_without_a_sample_or_a_url() {
    run(&mut watch(&Server::start(|_| plain(404, "")), &["--count", "2"]))
        .exits(2)
        .says("no sample succeeded");
    run(&mut watch(&leaking(), &["--count", "1", "--max-expanded-size", "1K"]))
        .exits(2)
        .says("--max-expanded-size");
    gdump(&["watch", CONVOY]).refuses("watch needs a URL");
}

#[test]
fn saved_samples_are_whole_and_keep_their_times() {
    let (server, scratch) = (leaking(), Scratch::new());
    let folder = scratch.path("samples");
    for _ in 0..2 {
        run(&mut watch(&server, &["--count", "2", "--save", &folder])).exits(0);
    }
    let mut paths: Vec<_> =
        fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(paths.iter().map(|path| fs::read_to_string(path).unwrap()).eq(LEAKING.map(text_of)));
    assert!(each(&json(&["diff", &folder])["dumps"], "time").iter().all(|time| !time.is_null()));
}

#[test]
fn saving_nothing_is_a_failure() {
    let scratch = Scratch::new();
    let (folder, moved) = (scratch.path("samples"), scratch.path("moved"));
    let server = Server::start({
        let folder = folder.clone();
        move |_| fs::rename(&folder, &moved).map(|()| plain(200, &text_of(CONVOY))).unwrap()
    });
    run(&mut watch(&server, &["--count", "1", "--save", &folder]))
        .exits(2)
        .prints("212 goroutines")
        .says("no sample was saved");
}

#[test]
fn the_names_of_saved_samples_give_diff_a_rate() {
    let scratch = Scratch::new();
    scratch.write("goroutines-20260101T100000.000Z.txt", text_of(LEAKING[0]));
    scratch.write("goroutines-20260101T101400.000Z.txt", text_of(LEAKING[3]));
    let report = json(&["diff", scratch.root()]);
    assert_eq!(report["elapsed"], serde_json::json!({"seconds": 840.0, "estimated": false}));
    assert_eq!(report["groups"][0]["per_minute"], 11.0);
}

#[test]
#[cfg(unix)]
fn ctrl_c_gives_the_report_even_while_a_request_hangs() {
    use std::io::{BufRead, BufReader};

    let server = Server::start(|number| {
        if number < 2 { plain(200, &text_of(LEAKING[number])) } else { String::new() }
    });
    let mut child = watch(&server, &[]).spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    progress.nth(1).unwrap().unwrap();
    let signal = format!("kill -INT {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &signal]).status().unwrap().success());
    Run::from(child.wait_with_output().unwrap()).exits(0).prints("73 -> 385 goroutines");
}

#[test]
fn stops_at_an_error_that_cannot_pass() {
    run(&mut watch(&leaking(), &["--cacert", "missing.pem"])).refuses("missing.pem: No such file");
    run(&mut watch(&leaking(), &["-H", "no header"])).refuses("Name: value");
    run(&mut watch(&Server::start(|_| plain(401, "")), &[])).refuses("401 Unauthorized");
}

#[test]
fn reports_what_it_has_when_it_must_stop() {
    let scratch = Scratch::new();
    let headers = scratch.write("headers", "X-Token: 1");
    let option = format!("@{headers}");
    let server = Server::start(move |number| {
        if number == 2 {
            fs::remove_file(&headers).unwrap();
        }
        plain(if number == 1 { 401 } else { 200 }, &text_of(LEAKING[number]))
    });
    run(&mut watch(&server, &["-H", &option]))
        .exits(0)
        .prints("73 -> 809")
        .says("sampling stopped");
}

#[test]
fn half_a_reply_is_no_sample() {
    let whole = plain(200, &text_of(CONVOY));
    let server = Server::start(move |_| whole[..whole.len() / 2].to_owned());
    run(&mut watch(&server, &["--count", "1", "--timeout", "500ms"]))
        .exits(2)
        .says("--timeout allows longer");
}

#[test]
fn a_compressed_reply_is_saved_as_it_came() {
    let (bytes, scratch) = (fs::read(testdata().join(CONVOY)).unwrap(), Scratch::new());
    let answer = binary(&bytes);
    let server = Server::start(move |_| answer.clone());
    run(&mut watch(&server, &["--count", "1", "--save", scratch.root()])).exits(0);
    let saved = fs::read_dir(scratch.root()).unwrap().next().unwrap().unwrap().path();
    assert_eq!((saved.extension().unwrap(), fs::read(&saved).unwrap()), ("gz".as_ref(), bytes));
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_reply_is_not_held_in_memory() {
    let scratch = Scratch::new();
    let dump = scratch.write("dump.txt", text_of(HEALTHY));
    let status = scratch.path("status");
    let line = format!(
        "yes 'a line of a log, and of no dump' | head -c 400000000; echo; cat {dump}; cat /proc/$PPID/status > {status}"
    );
    gdump(&["watch", "--exec", &line, "--count", "1", "--threads", "1", "--timeout", "10m"])
        .exits(0);
    let status = fs::read_to_string(status).unwrap();
    let peak = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
    assert!(peak.parse::<u64>().unwrap() < 200_000, "{peak} kB");
}
