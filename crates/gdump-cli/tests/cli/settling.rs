//! A live target is sampled again if a few seconds can settle a suspect.

use crate::server::{Server, plain};
use crate::support::*;

/// A young process with a queue at a lock, whose first waiter has this id.
fn queue(first: u64, count: u64) -> String {
    let waiter = |id| {
        format!(
            "goroutine {id} [sync.Mutex.Lock]:\nsync.(*Mutex).Lock(...)\n\t/go/src/sync/mutex.go:46\n\
            main.(*Store).Get(0xc000010000)\n\t/app/main.go:20 +0x1\n\
            created by main.serve in goroutine 1\n\t/app/main.go:5 +0x1d\n\n"
        )
    };
    goroutine(first + 900, "running", "runtime/pprof.writeGoroutineStacks", Some(1))
        + &goroutine(1, "select", "main.main", None)
        + &String::from_iter((first..first + count).map(waiter))
}

fn full_dump(server: &Server) -> String {
    format!("{}/debug/pprof/goroutine?debug=2", server.url())
}

#[test]
fn a_queue_that_stands_still_becomes_one_warning() {
    let server = Server::start(|number| plain(200, &queue(5000, 30 + 10 * number as u64)));
    let run =
        gdump(&["check", &full_dump(&server), "--format", "json"]).exits(1).says("sample 3 of 3");
    let dumps = &run.json()["dumps"];
    assert_eq!(
        (each(dumps, "goroutines"), each(dumps, "compared")),
        (vec![52.into()], vec![true.into()])
    );
    assert_eq!(server.requests().len(), 3);

    gdump(&["check", &full_dump(&server), "--once"]).exits(0).prints("Some work may be stuck");
    assert_eq!(server.requests().len(), 4);
}

#[test]
fn a_queue_that_clears_is_no_finding() {
    let server = Server::start(|number| {
        plain(200, &queue(5000 + 1000 * number as u64, if number == 0 { 30 } else { 0 }))
    });
    assert_eq!(
        json(&["summarize", &full_dump(&server)])["dumps"][0]["findings"],
        serde_json::json!([])
    );
}

#[test]
fn a_sample_that_fails_leaves_the_first_verdict() {
    let server =
        Server::start(
            |number| if number == 0 { plain(200, &queue(5000, 30)) } else { plain(503, "") },
        );
    gdump(&["summarize", &full_dump(&server)])
        .exits(0)
        .prints("Some work may be stuck")
        .says("warning: sample 2");
}

#[test]
fn a_healthy_or_a_plainly_stuck_target_gets_one_sample() {
    for dump in [HEALTHY, LEAKING[0], CONVOY] {
        let server = Server::start(move |_| plain(200, &text_of(dump)));
        assert_eq!(gdump(&["summarize", &full_dump(&server)]).exits(0).err, "");
        assert_eq!(server.requests().len(), 1);
    }
}
