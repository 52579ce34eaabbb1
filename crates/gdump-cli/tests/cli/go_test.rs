//! `gdump test` on a real module. `.ci/processes` runs these, with each Go in `GDUMP_GO`.

use std::path::PathBuf;
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::go::line_with;
use crate::processes::eventually;
use crate::support::*;

fn toolchains() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("GDUMP_GO").unwrap_or("go".into())).collect()
}

fn test_command(args: &str) -> Command {
    let mut command = command(&Vec::from_iter(["test"].into_iter().chain(args.split(' '))));
    command.current_dir(testdata().join("programs/suite")).env_remove("GITHUB_ACTIONS");
    command.envs([("GOTOOLCHAIN", "local"), ("GOFLAGS", "-count=1"), ("CGO_ENABLED", "0")]);
    command
}

fn test(args: &str) -> Run {
    run(&mut test_command(args))
}

fn with_each_go(args: &str) -> impl Iterator<Item = Run> {
    let path = |go: PathBuf| {
        format!("{}:{}", go.parent().unwrap().display(), std::env::var("PATH").unwrap())
    };
    toolchains().into_iter().map(move |go| run(test_command(args).env("PATH", path(go))))
}

fn fault(file: &str) -> String {
    line_with(&format!("suite/{file}"), "the fault")
}

#[test]
fn a_missing_go_is_named() {
    run(test_command("./pass").env("PATH", "")).refuses("is Go installed");
}

#[test]
#[ignore = "needs Go"]
fn a_pass_and_a_plain_failure_are_left_as_they_are() {
    assert_eq!(test("./pass").exits(0).prints("ok example.com/suite/pass").err, "");
    assert_eq!(
        test("-v ./pass ./fail").exits(1).prints("--- PASS: TestPasses").prints("2 + 2 = 5").err,
        ""
    );
    test("-count=x ./pass").exits(2).says("invalid value");
}

#[test]
#[ignore = "needs Go and a C compiler"]
fn a_crash_and_a_race_are_explained_after_their_packages() {
    let run = run(test_command("-race ./crash ./race").envs([("CGO_ENABLED", "1"), ("CC", "cc")]))
        .exits(1);
    let run = run.prints("WARNING: DATA RACE").says("1 finding in example.com/suite/crash");
    run.says(&fault("crash/crash_test.go"))
        .says("1 finding in example.com/suite/race")
        .says("data race");
}

#[test]
#[ignore = "needs Go, and the right to read memory"]
fn a_hang_is_ended_and_explained_before_the_timeout() {
    for run in with_each_go("-timeout 2m ./hang ./asleep ./pass") {
        let run =
            run.exits(1).prints("FAIL example.com/suite/hang").prints("ok example.com/suite/pass");
        let run = run.says("Store.Take returns with s.mu locked").says(&fault("hang/store.go"));
        let run = run.says("can never finish").says(&fault("asleep/asleep_test.go"));
        assert!(
            !run.out.contains("timed out") && run.err.matches("gdump has 1 finding").count() == 2,
            "{run:?}"
        );
    }
}

#[test]
#[ignore = "needs Go, and the right to read memory"]
fn a_hang_is_found_under_a_wrapper() {
    let mut command = test_command("-timeout 2m ./hang -exec");
    run(command.arg("timeout 100")).exits(1).says("can never finish");
}

#[test]
#[ignore = "needs Go"]
fn json_stays_valid_and_actions_get_an_annotation() {
    let workspace = testdata().join("programs");
    let mut command = test_command("-json ./hang ./pass");
    let run =
        run(command.env("GITHUB_ACTIONS", "true").env("GITHUB_WORKSPACE", workspace)).exits(1);
    let events =
        Vec::from_iter(run.out.lines().map(|it| serde_json::from_str::<Value>(it).unwrap()));
    assert!(
        events.iter().any(|it| it["Action"] == "fail" && it["Package"] == "example.com/suite/hang")
    );
    let line = fault("hang/store.go").replace(':', ",line=");
    run.says(&format!(
        "::error file=suite/hang/{line},title=gdump%3A test-timeout::Store.Take returns"
    ));
}

#[test]
#[ignore = "needs Go"]
fn a_test_that_waits_for_a_timer_a_child_or_the_network_is_not_cut_short() {
    let [oldest, .., newest] = &[toolchains(), toolchains()].concat()[..] else { unreachable!() };
    std::thread::scope(|scope| {
        for go in [oldest, newest] {
            let path =
                format!("{}:{}", go.parent().unwrap().display(), std::env::var("PATH").unwrap());
            scope.spawn(|| {
                assert_eq!(run(test_command("./slow ./parked").env("PATH", path)).exits(0).err, "")
            });
        }
    });
}

#[test]
#[ignore = "needs Go and strace"]
fn where_memory_cannot_be_paused_the_timeouts_dump_is_explained() {
    // A process can have only one tracer.
    let mut command = test_command("-timeout 6s ./hang -exec");
    let run =
        run(command.arg("strace -D -f -e trace=none -o /dev/null")).exits(1).prints("timed out");
    run.says("Store.Take returns with s.mu locked").says("no hang could be proved");
}

#[test]
#[ignore = "needs Go"]
fn leaks_fail_their_packages_and_name_their_tests() {
    for run in with_each_go("--leaks ./pass ./leak ./setup ./tidy") {
        let run = run.prints("ok example.com/suite/tidy");
        let run =
            run.exits(1).prints("ok example.com/suite/pass").prints("FAIL example.com/suite/leak");
        let run = run.says("during leak.TestServes").says(&fault("leak/leak_test.go"));
        let run = run.says("during setup_test.TestBeats").says(&fault("setup/setup_test.go"));
        assert_eq!(run.err.matches("gdump has 1 finding").count(), 2, "{}", run.err);
    }
    test("./leak").exits(0);
    test("--leaks ./leak").exits(1).says("during leak.TestServes");
    test("./pass --report r.json").exits(1).says("own options come first");
    assert!(!test("./fail -args --config x").exits(1).err.contains("own options"));
    test("-run Fails ./fail --leaks").exits(1).prints("2 + 2 = 5");
}

#[test]
#[ignore = "needs Go"]
fn a_package_that_counts_allocations_changes_nothing_else_of_the_run() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let module = folder.path().join(r"a\tb");
    std::fs::create_dir_all(module.join("env")).unwrap();
    std::fs::write(module.join("go.mod"), "module m\ngo 1.18\n").unwrap();
    let tidy = testdata().join("programs/suite/tidy/tidy_test.go");
    std::fs::copy(tidy, module.join("tidy_test.go")).unwrap();
    let code = r#"package env
import ("os"; "testing")
func TestEnv(t *testing.T) { if os.Getenv("db.url") != "1" { t.Fatal("lost") } }"#;
    std::fs::write(module.join("env/env_test.go"), code).unwrap();
    let mut command = test_command("--leaks ./...");
    run(command.current_dir(&module).env("db.url", "1")).exits(0).prints("ok m/env");

    let emulator = folder.path().join("go_linux_riscv64_exec");
    std::fs::write(&emulator, "#!/bin/sh\necho emulated; exit 1\n").unwrap();
    std::fs::set_permissions(&emulator, PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", folder.path().display(), std::env::var("PATH").unwrap());
    run(command.envs([("PATH", &*path), ("GOOS", "linux"), ("GOARCH", "riscv64")]))
        .prints("emulated");
}

#[test]
#[ignore = "needs Go"]
fn a_baseline_or_an_ignore_accepts_a_leak() {
    let scratch = Scratch::new();
    let known = scratch.path("known.json");
    test(&format!("--leaks --report {known} ./leak")).exits(1);
    assert_eq!(test(&format!("--leaks --baseline {known} ./leak")).exits(0).err, "");
    test(&format!("--leaks --baseline {known} ./leak ./setup"))
        .exits(1)
        .prints("ok example.com/suite/leak");
    let config =
        scratch.write("gdump.toml", "[[ignore]]\nrule = \"leftover\"\nreason = \"known\"\n");
    test(&format!("--leaks --config {config} ./setup")).exits(0);
}

#[test]
#[ignore = "needs Go"]
fn neither_a_logged_panic_nor_a_child_that_stays_is_gdumps_business() {
    assert_eq!(test("-run Panic ./noisy").exits(1).prints("panic: recovered").err, "");
    let scratch = Scratch::new();
    let mut command = test_command("-C noisy -run Child");
    run(command.env("HOLD", scratch.write("hold", ""))).exits(0).prints("ok example.com");
}

#[test]
#[ignore = "needs Go"]
fn the_leak_gate_leaves_the_compilers_messages_and_other_overlays_alone() {
    let scratch = Scratch::new();
    scratch.write("go.mod", "module old\n\ngo 1.12\n");
    let gate = || run(test_command("--leaks").current_dir(scratch.path("")));
    let with = |code: &str| format!("package old\n\nimport \"testing\"\n\n{code}\n");
    scratch.write("a_test.go", with("func TestA(t *testing.T) { unused := 1 }"));
    gate().exits(1).says("a_test.go:5:");
    scratch.write("a_test.go", with("func TestA(t *testing.T) {}"));
    assert_eq!(gate().exits(0).err, "");
    scratch.write("a_test.go", with("func TestMain(t *testing.T) {}"));
    gate().exits(0).says("not checked for leaks");
    run(test_command("--leaks ./pass").env("GOFLAGS", "-overlay=x.json")).refuses("GOFLAGS");
}

#[test]
#[ignore = "needs Go"]
fn an_interrupt_leaves_nothing_running() {
    let gdump = test_command("-run Child -count 100 ./slow").spawn().unwrap();
    let children = |id: &String| {
        let threads = std::fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
        let lists = String::from_iter(
            threads.filter_map(|it| std::fs::read_to_string(it.path().join("children")).ok()),
        );
        Vec::from_iter(lists.split_whitespace().map(String::from))
    };
    let name =
        |id: &String| std::fs::read_to_string(format!("/proc/{id}/cmdline")).unwrap_or_default();
    let mut family = Vec::new();
    eventually(|| {
        family = vec![gdump.id().to_string()];
        for _ in 0..3 {
            family.extend(Vec::from_iter(family.iter().flat_map(children)));
        }
        family.iter().any(|it| name(it).starts_with("sleep"))
    });
    kill_process(Pid::from_child(&gdump), Signal::TERM).unwrap();
    Run::from(gdump.wait_with_output().unwrap()).exits(130);
    assert_eq!(String::from_iter(family.iter().map(name)), "");
}
