//! Colour, pipes and `-o`.

use std::fs;

use crate::support::*;

#[test]
fn colour_needs_a_terminal_or_a_request() {
    let is_coloured = |flags: &[&str], variables: &[&str]| {
        let mut command = command(&["summarize", CONVOY]);
        run(command.args(flags).envs(variables.iter().map(|name| (name, "1"))))
            .out
            .contains("\x1b[")
    };
    assert!(!is_coloured(&[], &[]));
    assert!(is_coloured(&[], &["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&[], &["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(!is_coloured(&["--color", "never"], &["CLICOLOR_FORCE"]));
    assert!(is_coloured(&["--color", "always"], &["NO_COLOR"]));
    assert!(!is_coloured(&["--color", "always", "--format", "json"], &[]));
}

#[test]
fn a_closed_pipe_ends_quietly_and_keeps_the_status() {
    let cases: [(&[&str], i32); 7] = [
        (&["summarize", CONVOY], 0),
        (&["summarize", CONVOY, "--format", "json"], 0),
        (&["check", CONVOY], 1),
        (&["extract", CONVOY], 0),
        (&["export", CONVOY, "--format", "ndjson"], 0),
        (&["completions", "bash"], 0),
        (&["man"], 0),
    ];
    for (args, status) in cases {
        let (_, writer) = std::io::pipe().unwrap();
        assert_eq!(run(command(args).stdout(writer)).exits(status).err, "");
    }
}

#[test]
fn the_name_of_the_output_picks_the_format() {
    let scratch = Scratch::new();
    for (name, start) in
        [("a.html", "<!doctype html"), ("a.md", "## "), ("a.json", "{"), ("a.txt", "cases/")]
    {
        assert_eq!(gdump(&["summarize", CONVOY, "-o", &scratch.path(name)]).exits(0).out, "");
        assert!(
            fs::read_to_string(scratch.path(name)).unwrap().to_lowercase().starts_with(start),
            "{name}"
        );
    }
}

#[test]
fn never_writes_over_an_input() {
    let (scratch, text) = (Scratch::new(), text_of(CONVOY));
    let (dump, link) = (scratch.write("dump.txt", &text), scratch.path("link.txt"));
    fs::hard_link(&dump, &link).unwrap();
    for name in ["summarize", "check", "stacks", "tree", "extract", "diff", "fleet"] {
        gdump(&[name, &dump, "-o", &link]).refuses("this is an input");
    }
    gdump(&["export", scratch.root(), "--format", "dot", "-o", &dump]).refuses("this is an input");
    gdump(&["check", CONVOY, "--baseline", &dump, "-o", &dump]).refuses("this is an input");
    run(command(&["extract", "-o", &dump]).stdin(fs::File::open(&dump).unwrap()))
        .refuses("this is an input");
    assert_eq!(fs::read_to_string(&dump).unwrap(), text);
}

#[test]
fn a_failed_read_leaves_the_output_alone() {
    let scratch = Scratch::new();
    let report = scratch.write("report.md", "earlier");
    gdump(&["summarize", "missing.txt", "-o", &report]).exits(2);
    assert_eq!(fs::read_to_string(report).unwrap(), "earlier");
    gdump(&["summarize", CONVOY, "-o", &scratch.path("no/report.md")])
        .refuses("there is no folder");
}

#[test]
fn text_ends_with_one_newline() {
    for name in ["summarize", "check", "stacks", "tree", "fleet"] {
        let out = gdump(&[name, CONVOY]).out;
        assert!(out.ends_with('\n') && !out.ends_with("\n\n"), "{name}");
    }
}
