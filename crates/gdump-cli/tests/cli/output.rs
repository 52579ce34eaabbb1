//! Colour, pipes and `-o`.

use std::fs;

use crate::server::{Server, plain};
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
fn a_failed_or_cut_fetch_leaves_an_earlier_file_alone() {
    let (scratch, text) = (Scratch::new(), text_of(CONVOY));
    let (earlier, half) = (scratch.write("earlier", "earlier"), &text[..text.len() / 2]);
    let serve = |answer: String| Server::start(move |_| answer.clone()).url();
    let stalls = serve(plain(200, &text)[..half.len()].to_owned()) + "/dump";
    let (cut, whole, down) =
        (serve(plain(200, half)), serve(plain(200, &text)), serve(plain(503, "")));
    let cases: [&[&str]; 5] = [
        &["extract", &stalls, "--timeout", "2s"],
        &["extract", &cut],
        &["fleet", &whole, &down],
        &["watch", &cut, "--count", "1"],
        &["summarize", "--exec", &format!("cat {CONVOY} && exit 1")],
    ];
    for args in cases {
        run(command(args).args(["-o", &earlier])).exits(2).says("left as it was");
        assert_eq!(fs::read_to_string(&earlier).unwrap(), "earlier");
    }
    gdump(&["extract", &cut, "-o", &scratch.path("new")]).exits(0).says("warning");
    gdump(&["extract", &whole, "-o", &earlier]).exits(0);
    assert_eq!(fs::read_to_string(&earlier).unwrap().trim(), text.trim());
}

#[test]
#[cfg(unix)]
fn a_signal_leaves_no_partial_file() {
    use rustix::process::{Pid, Signal, kill_process};

    let (inputs, scratch) = (Scratch::new(), Scratch::new());
    // Each goroutine's line of the export repeats these frames, so writing takes a while.
    let function = format!("{}main.f", "main.f()\n\t/app/main.go:9 +0x1d\n".repeat(40));
    let text: String = (1..30_000).map(|id| goroutine(id, "select", &function, None)).collect();
    let (dump, output) = (inputs.write("dump", text), scratch.write("out", "earlier"));
    let files = || fs::read_dir(scratch.root()).unwrap().count();
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let mut child =
            command(&["export", &dump, "--format", "ndjson", "-o", &output]).spawn().unwrap();
        while files() == 1 {
            assert_eq!(child.try_wait().unwrap(), None, "it ended before the signal");
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        Run::from(child.wait_with_output().unwrap()).exits(130);
        assert_eq!((files(), fs::read_to_string(&output).unwrap()), (1, "earlier".into()));
    }
}

#[test]
fn text_ends_with_one_newline() {
    for name in ["summarize", "check", "stacks", "tree", "fleet"] {
        let out = gdump(&[name, CONVOY]).out;
        assert!(out.ends_with('\n') && !out.ends_with("\n\n"), "{name}");
    }
}

#[test]
fn never_writes_over_a_file_that_an_option_names() {
    let scratch = Scratch::new();
    let file = scratch.write("secret", "");
    let header = format!("@{file}");
    let options: [&[&str]; 6] = [
        &["--config", &file],
        &["--cacert", &file],
        &["--cert", &file],
        &["--cert", "other", "--key", &file],
        &["-H", &header],
        &["--since", &file],
    ];
    for option in options {
        run(command(&["leaks", CONVOY, "-o", &file]).args(option)).refuses("this is an input");
    }
    scratch.write("gdump.toml", "");
    let in_scratch = |name| {
        let mut command = command(&["summarize", "--source", ".", "-o", name]);
        feed(command.current_dir(scratch.root()), text_of(CONVOY).as_bytes())
    };
    in_scratch("gdump.toml").refuses("this is an input");
    in_scratch("main.go").refuses("never writes it");
}

#[test]
fn the_output_is_checked_before_any_request() {
    let (server, scratch) = (Server::start(|_| plain(200, &text_of(CONVOY))), Scratch::new());
    for (output, message) in [
        (scratch.root().to_owned(), "this is a folder"),
        (scratch.path("no/a.txt"), "there is no folder"),
        (scratch.path("a.pdf"), "no format for .pdf"),
    ] {
        gdump(&["watch", &server.url(), "--count", "1", "-o", &output]).refuses(message);
        gdump(&["summarize", &server.url(), "-o", &output]).refuses(message);
    }
    assert!(server.requests().is_empty());
}

#[test]
fn an_ending_that_the_command_has_no_format_for_is_refused() {
    let scratch = Scratch::new();
    let cases: [(&[&str], &str); 6] = [
        (&["stacks", CONVOY], "a.html"),
        (&["tree", CONVOY], "a.MD"),
        (&["extract", CONVOY], "a.json"),
        (&["extract", CONVOY], "a.txt.gz"),
        (&["export", CONVOY, "--format", "dot"], "a.svg"),
        (&["explain"], "a.html"),
    ];
    for (args, name) in cases {
        run(command(args).args(["-o", &scratch.path(name)])).refuses("has no format for");
    }
    assert_eq!(fs::read_dir(scratch.root()).unwrap().count(), 0);
    gdump(&["stacks", CONVOY, "-o", &scratch.path("a.2026-01-01")]).exits(0);
    gdump(&["explain", "-o", &scratch.path("a.md")]).exits(0);
    assert!(fs::read_to_string(scratch.path("a.md")).unwrap().starts_with("# Rules"));
}

#[test]
fn a_dash_is_standard_output() {
    let scratch = Scratch::new();
    let mut command = command(&["summarize", "-o", "-"]);
    feed(command.current_dir(scratch.root()), text_of(CONVOY).as_bytes()).prints("212 goroutines");
    assert_eq!(fs::read_dir(scratch.root()).unwrap().count(), 0);
}

#[test]
#[cfg(unix)]
fn the_output_is_replaced_whole_and_keeps_its_link_and_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let scratch = Scratch::new();
    let (report, link) = (scratch.write("report.txt", "earlier"), scratch.path("link.txt"));
    fs::set_permissions(&report, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("report.txt", &link).unwrap();
    let reader = fs::File::open(&report).unwrap();
    gdump(&["summarize", CONVOY, "-o", &link]).exits(0);

    assert_eq!(std::io::read_to_string(reader).unwrap(), "earlier");
    assert!(fs::read_to_string(&report).unwrap().contains("212 goroutines"));
    assert_eq!(fs::metadata(&report).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(scratch.root()).unwrap().count(), 2);
    gdump(&["summarize", CONVOY, "-o", "/dev/stdout"]).exits(0).prints("212 goroutines");
}
