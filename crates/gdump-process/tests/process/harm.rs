//! A busy process is read without harm, and one that cannot be read gets a clear error.

use std::process::Command;

use gdump_process::{Error, read_paused_process, read_process};

use crate::support::*;

#[test]
#[ignore = "needs Go"]
fn no_stack_is_torn_while_goroutines_move() {
    let server = Program::waits(&newest()).serve(&["busy"]);
    let mut deep = 0;
    for _ in 0..200 {
        for goroutine in server.memory().goroutines().filter(|&it| is_in(it, "main.descend")) {
            let trace = goroutine.trace();
            let names = Vec::from_iter(trace.frames().iter().map(|it| it.function()));
            let (outermost, inner) = names.split_last().unwrap();
            assert_eq!(*outermost, "main.churn.func1");
            let from_descend = inner.iter().skip_while(|&&it| it != "main.descend");
            assert!(from_descend.clone().all(|&it| it == "main.descend"), "{names:?}");
            let elided = trace.elided().and_then(|it| it.count).unwrap_or(0);
            assert!(from_descend.count() as u64 + elided <= 201);
            deep += 1;
        }
    }
    assert!(deep > 0);
}

#[test]
#[ignore = "needs Go"]
fn a_process_that_exits_meanwhile_gives_an_error_or_all_its_goroutines() {
    let program = Program::waits(&newest());
    for read in [read_process, read_paused_process] {
        let mut server = program.serve(&[]);
        let pid = server.pid();
        let reader = std::thread::spawn(move || {
            loop {
                match read(pid) {
                    Ok(snapshot) => assert!(snapshot.dump("pid").unwrap().goroutine_count() >= 47),
                    Err(error) => break error,
                }
            }
        });
        server.debug_2();
        server.process.0.kill().unwrap();
        let error = reader.join().unwrap();
        assert!(matches!(error, Error::Exited | Error::NoSuchProcess), "{error}");
    }
}

#[test]
fn a_process_that_is_not_go_or_has_ended_is_refused() {
    let mut process = Running(Command::new("sleep").arg("60").spawn().unwrap());
    let pid = process.0.id();
    // Where reading memory is forbidden altogether, that is the answer.
    assert!(matches!(read_process(pid), Err(Error::NotGo | Error::NoPermission)));
    process.0.kill().unwrap();
    eventually(|| matches!(read_process(pid), Err(Error::Exited)).then_some(()));
    assert!(matches!(read_process(u32::MAX), Err(Error::NoSuchProcess)));
}

#[test]
#[ignore = "needs Go"]
fn a_pause_loses_no_signal() {
    let server = Program::waits(&newest()).serve(&["signals"]);
    for _ in 0..150 {
        read_paused_process(server.pid()).unwrap();
    }
    let count = || server.request("GET /signals", "").unwrap();
    let before = count();
    eventually(|| (count() != before).then_some(()));
}
