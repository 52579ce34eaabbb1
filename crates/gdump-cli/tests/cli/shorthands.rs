//! Inputs without a command or a scheme, and files that only lead to a dump.

use crate::server::{Server, plain};
use crate::support::*;

#[test]
fn an_input_alone_is_summarized() {
    assert_eq!(gdump(&[CONVOY]).exits(0).out, gdump(&["summarize", CONVOY]).out);
    gdump(&["--fail-on", "warning", CONVOY]).exits(1);
    piped(&["-"], text_of(CONVOY)).exits(0).prints("212 goroutines");
    gdump(&["sumarize", CONVOY]).exits(2).says("similar subcommand");
    gdump(&["--strict", "check", CONVOY]).exits(2).says("unexpected argument");
}

#[test]
fn an_address_needs_no_scheme() {
    let server = Server::start(|_| plain(200, &text_of(CONVOY)));
    let run = gdump(&[&format!("me:hunter2@{}", server.address)]).exits(0).prints("212 goroutines");
    assert!(!run.out.contains("hunter2"));
    gdump(&["watch", server.address.trim_start_matches("127.0.0.1"), "--count", "1"]).exits(0);
    assert_eq!(server.requests().len(), 2);
}

#[test]
#[cfg(unix)]
fn a_file_wins_over_an_address() {
    let (server, scratch) = (Server::start(|_| plain(404, "")), Scratch::new());
    scratch.write(&server.address, text_of(HEALTHY));
    run(command(&[&server.address]).current_dir(scratch.root())).exits(0).prints("73 goroutines");
}

#[test]
fn a_program_or_a_core_that_cannot_be_read_gets_its_advice() {
    let scratch = Scratch::new();
    let elf = |kind: u8, rest: &[u8]| [b"\x7fELF", &[0; 12][..], &[kind, 0], rest].concat();
    scratch.write("core", elf(4, b""));
    scratch.write("app", elf(2, b"\xff Go buildinf:"));
    scratch.write("other", elf(3, b""));
    let read = |name| run(command(&[name]).current_dir(scratch.root()));
    read("core").refuses("this is not a core of a Linux process");
    piped(&["summarize"], elf(4, b"")).refuses("save it as a file of its own");
    piped(&["summarize"], b"MDMP\x93\xa7").refuses("| dlv core PROGRAM CORE");
    read("app").refuses("give gdump pid/PID");
    read("other").refuses("not written in Go");

    scratch.write("dump.txt", text_of(HEALTHY));
    let run = gdump(&[scratch.root()]).exits(0).prints("73 goroutines").says("core: this is not");
    assert_eq!(run.err.lines().count(), 1);
}
