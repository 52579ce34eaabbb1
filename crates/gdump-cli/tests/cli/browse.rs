//! `gdump browse`, in a pseudo-terminal.

use std::io::Write;

use insta::assert_snapshot;
use rustix::process::Signal;

use crate::server::{Server, plain};
use crate::support::*;
use crate::terminal::{Terminal, browse};

const DEADLOCK: &str = "faults/lock-order.14m.txt.gz";
const ENTER: &str = "\r";
const ESC: &str = "\x1b";
const DOWN: &str = "\x1b[B";

#[test]
fn goes_from_a_deadlock_to_both_stacks_and_out_again() {
    let mut terminal = Terminal::start(browse(&[DEADLOCK]));
    let overview = terminal.shows("Work is probably stuck.");
    assert_snapshot!("overview", overview);
    assert_snapshot!("finding", terminal.press(ENTER).shows("Overview > Finding 1"));
    let finding = terminal.press(DOWN).shows("loyalty.go:43\n");
    let first = terminal.press(ENTER).shows("Finding 1 > loyalty.go:43");
    assert_snapshot!("first_stack", first);
    assert_snapshot!("second_stack", terminal.press(ENTER).shows("loyalty.go:43 > loyalty.go:37"));

    assert_eq!(terminal.press(ESC).shows("Finding 1 > loyalty.go:43\n"), first);
    assert_eq!(terminal.press(ESC).shows("Finding 1\n"), finding);
    assert_eq!(terminal.press(ESC).shows("Overview\n"), overview);
    terminal.press("q").ends_restored(0);

    let manual = std::fs::read_to_string(testdata().join("../docs/browse.md")).unwrap();
    assert!(manual.contains(&first), "docs/browse.md should show:\n{first}");
}

#[test]
fn shows_the_groups_the_tree_and_the_keys() {
    let mut terminal = Terminal::start(browse(&LEAKING));
    terminal.shows("Growth");
    assert_snapshot!("groups", terminal.press("2").shows("sorted by count"));
    assert_snapshot!("tree", terminal.press("3").shows("Total"));
    assert_snapshot!("keys", terminal.press("?").shows("Go back"));
}

#[test]
fn reads_a_pipe_and_shows_what_was_wrong_with_it() {
    let (reader, mut writer) = std::io::pipe().unwrap();
    let mut terminal = Terminal::start(browse(&["--strict"]).stdin(reader));
    let text = text_of(DEADLOCK);
    writer.write_all(&text.as_bytes()[..text.rfind(".go:").unwrap()]).unwrap();
    drop(writer);
    assert!(terminal.shows("w: 1 input warning").contains("Input      standard input"));
    terminal.press("/Redeem\r").shows("; /Redeem");
    terminal.press("q").ends_restored(2);
}

#[test]
fn follows_a_resize_and_needs_no_colour() {
    let mut terminal = Terminal::start(browse(&[DEADLOCK]).env("NO_COLOR", "1"));
    let before = terminal.shows("Work is probably stuck.");
    for (row, column) in (0..24).flat_map(|row| (0..80).map(move |column| (row, column))) {
        assert_eq!(terminal.screen().cell(row, column).unwrap().fgcolor(), vt100::Color::Default);
    }
    assert!(terminal.screen().cell(3, 0).unwrap().inverse());
    terminal.resize(20, 4).shows("Too small.");
    terminal.resize(140, 30).shows("post and loyalty.(*Accounts).outstanding wait for each other");
    assert_eq!(terminal.resize(80, 24).shows("post and\n"), before);
}

#[test]
fn restores_the_terminal_after_a_signal_or_ctrl_c() {
    for signal in [Some(Signal::TERM), Some(Signal::HUP), None] {
        let mut terminal = Terminal::start(browse(&[DEADLOCK]));
        terminal.shows("Work is probably stuck.");
        match signal {
            Some(signal) => terminal.signal(signal).ends_restored(0),
            None => terminal.press("\x03").ends_restored(0),
        }
    }
}

#[test]
fn samples_a_url_again_and_survives_a_failure() {
    let server = Server::start(|number| match number {
        0 => plain(200, &text_of(LEAKING[1])),
        1 => plain(503, "busy"),
        _ => plain(200, &text_of(LEAKING[2])),
    });
    let mut terminal = Terminal::start(browse(&[&server.url()]));
    terminal.shows("385 goroutines");
    terminal.press("r").shows("No sample:");
    terminal.press("r").shows("385 -> 809 goroutines");
    terminal.press("q").ends_restored(0);
}

#[test]
fn samples_a_command_again() {
    let mut terminal = Terminal::start(browse(&["--exec", &format!("cat {CONVOY}")]));
    terminal.shows("212 goroutines");
    terminal.press("r").shows("212 -> 212 goroutines");
    terminal.press("q").ends_restored(0);
}

#[test]
fn shows_the_code_and_gives_the_editor_its_path_as_one_word() {
    let scratch = Scratch::new();
    let file = scratch.write(
        "src/$(exit 1); a.go",
        "package main\n\nfunc main() {\n\tselect {} // \x1b]0;title\x07\n}\n",
    );
    let dump = scratch.write(
        "dump.txt",
        "goroutine 1 [select (no cases)]:\nmain.main()\n\t/app/$(exit 1); a.go:4 +0x1d\n",
    );
    let record = scratch.path("arguments");
    let editor = scratch.write("editor", format!("printf '%s\\n' \"$@\" > '{record}'; exit 3"));
    let command = browse(&[&dump, "--source", &scratch.path("src")]);
    let mut terminal = Terminal::start(command.env("EDITOR", format!("sh '{editor}'")));
    terminal.shows("Overview");
    terminal.press("2").shows("sorted by");
    terminal.press(ENTER).shows("func main() {");
    assert!(terminal.press("e").shows("sh failed").contains("select {} // \\u{1b}]0;title"));
    let file = std::fs::canonicalize(file).unwrap();
    assert_eq!(std::fs::read_to_string(record).unwrap(), format!("+4\n{}\n", file.display()));
    terminal.press("q").ends_restored(0);
}

#[test]
fn text_from_a_dump_stays_text() {
    let scratch = Scratch::new();
    let text =
        format!("panic: a\u{9b}2J\u{202e}b\x07c\n\n{}", goroutine(1, "running", "main.f", None));
    let mut terminal = Terminal::start(browse(&[&scratch.write("\x1b]0;x\x07.txt", text)]));
    terminal.shows("\\u{1b}]0;x");
    terminal.press(ENTER).shows("Finding 1");
    terminal.press("q").ends_restored(0);
    let written = String::from_utf8_lossy(&terminal.bytes);
    assert!(!written.contains(['\u{9b}', '\u{202e}', '\x07']) && !written.contains("\x1b]"));
}

#[test]
fn without_a_terminal_it_points_to_summarize() {
    gdump(&["browse", DEADLOCK]).refuses("use `gdump summarize`");
}
