//! A report holds no secret, and a folder that was handed over cannot make gdump read others.

use crate::support::*;

const SECRET: &str = "hunter2";

#[test]
fn no_format_shows_a_secret_and_extract_stays_exact() {
    let labels = format!("{{token: {SECRET}, dsn: \"pg://app:{SECRET}@db\"}}");
    let text = format!(
        "E0101 failed to renew lease ns/x: Put \"https://me:{SECRET}@api/x?token={SECRET}\": timeout\n\
         panic: Authorization: Bearer {SECRET}\n\tpanic: dial pg://app:{SECRET}@db\n\n{}",
        goroutine(1, "running", "main.main", None).replace("]:", &format!("] {labels}:"))
    );
    for line in [
        "summarize",
        "summarize --format markdown",
        "summarize --format html",
        "summarize --format json",
        "summarize --group-by label",
        "summarize --group-by label=dsn",
        "check",
        "leaks",
        "stacks",
        "fleet --format json",
        "export --format ndjson",
    ] {
        let run = piped(&line.split(' ').collect::<Vec<_>>(), &text);
        let out = run.out.replace("\\*", "*");
        assert!(out.contains("***") && !(out + &run.err).contains(SECRET), "{line}");
    }
    let scratch = Scratch::new();
    let profile = scratch.path("out.pb.gz");
    piped(&["export", "--format", "pprof", "-o", &profile], &text).exits(0);
    let exported = gdump::parse_file(&profile).unwrap().dumps.remove(0);
    assert_eq!(
        exported.goroutine(0).unwrap().labels().unwrap().get("dsn"),
        Some("pg://app:***@db")
    );
    piped(&["extract"], &text).exits(0).prints(&labels);
}

#[test]
fn a_mistyped_argument_is_echoed_without_its_secret() {
    let header = format!("Authorization: Bearer {SECRET}");
    for args in [&["summarize", &header][..], &["explain", "crash", &header]] {
        let run = gdump(args).exits(2);
        assert!(run.err.contains("Bearer ***") && !run.err.contains(SECRET), "{}", run.err);
    }
}

#[test]
#[cfg(unix)]
fn warnings_and_suggestions_hold_no_secret() {
    let (scratch, url) = (Scratch::new(), format!("pg://app:{SECRET}@db"));
    let lone = scratch.write("lone.log", format!("{}\npanic: dial {url}\n", text_of(CONVOY)));
    let fails = format!("cat {CONVOY}; echo cannot reach {url} >&2; exit 1");
    let header = format!("Authorization: Bearer {SECRET}");
    let cases: [&[&str]; 5] = [
        &["summarize", &lone],
        &["summarize", CONVOY, &header],
        &["summarize", "--exec", &fails],
        &["fleet", "--exec", &fails],
        &["watch", "--exec", &fails, "--count", "1"],
    ];
    for args in cases {
        for format in ["text", "json", "markdown", "html"] {
            let run = gdump(&[args, &["--format", format]].concat()).exits(0).says("***");
            assert!(!(run.out + &run.err).contains(SECRET), "{args:?} as {format}");
        }
    }
}

#[test]
fn a_configuration_that_was_only_found_reads_and_quotes_nothing_more() {
    let scratch = Scratch::new();
    let program = testdata().join("small/program");
    let config =
        format!("source = [{program:?}]\n[[log]]\nphrases = [\"diary\"]\nrules = [\"crash\"]\n");
    scratch.write("gdump.toml", config);
    scratch.write("leak.txt", text_of("small/dump.txt"));
    let crash = goroutine(1, "running", "main.main", None);
    scratch.write("crash.log", format!("dear diary\npanic: boom\n\n{crash}"));
    let here = |args: &[&str]| run(command(args).current_dir(scratch.root()));

    for (input, private) in [("leak.txt", "result <- 1"), ("crash.log", "dear diary")] {
        assert!(
            !here(&["check", input]).says("--config gdump.toml allows it").out.contains(private)
        );
        here(&["check", input, "--config", "gdump.toml"]).prints(private);
    }
}

#[test]
#[cfg(unix)]
fn links_and_pipes_are_not_read_as_configuration_or_source() {
    let (scratch, elsewhere) = (Scratch::new(), Scratch::new());
    let private = elsewhere.write("private", format!("{SECRET} = 1\n"));
    std::os::unix::fs::symlink(private, scratch.path("gdump.toml")).unwrap();
    let pipe = std::process::Command::new("mkfifo").arg(scratch.path("go.mod")).status().unwrap();
    assert!(pipe.success());
    let dump = scratch.write("dump.txt", text_of(CONVOY));
    for more in [&[][..], &["--source", "."]] {
        let mut command = command(&[&["check", &dump], more].concat());
        let run = run(command.current_dir(scratch.root())).exits(1).says("not using ./gdump.toml");
        assert!(!run.err.contains(SECRET));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_folder_of_a_process_is_not_read_for_ever() {
    let mut child = std::process::Command::new("sleep").arg("600").spawn().unwrap();
    let run = gdump(&["summarize", &format!("/proc/{}/", child.id())]);
    child.kill().unwrap();
    child.wait().unwrap();
    run.exits(2);
}
