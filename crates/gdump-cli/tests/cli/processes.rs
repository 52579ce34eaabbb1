//! Reads the memory of processes that the tests start. `.ci/processes` runs those that are ignored.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::go::{Server, build};
use crate::support::*;

fn deadlocked(scratch: &Scratch) -> (Server, String) {
    let mut server = Server::start(&build(scratch, "crowded"), "");
    server.order("deadlock");
    let pid = format!("pid/{}", server.child.id());
    (server, pid)
}

pub fn eventually(mut is_so: impl FnMut() -> bool) {
    let pause = || std::thread::sleep(Duration::from_millis(5));
    assert!((0..6000).any(|_| is_so() || (pause(), false).1));
}

#[test]
fn what_cannot_be_read_gets_one_line() {
    gdump(&["4000000000"]).refuses("pid/4000000000: there is no such process");
    gdump(&["watch", "pid/4000000000"]).refuses("there is no such process");
    gdump(&["summarize", CONVOY, "--pause"]).refuses("only an input such as pid/1234");
    let scratch = Scratch::new();
    scratch.write("1234", text_of(CONVOY));
    run(command(&["1234"]).current_dir(scratch.root())).exits(0).prints("212 goroutines");
}

#[test]
#[ignore = "needs Go, and the right to read memory"]
fn only_a_pause_or_a_core_proves_a_deadlock() {
    let scratch = Scratch::new();
    let (mut server, pid) = deadlocked(&scratch);
    gdump(&["check", &pid]).exits(1).prints("likely deadlock").prints("this is no proof");
    let proof = "memory proves that nothing can wake 202 goroutines";
    gdump(&["check", &pid, "--pause"])
        .exits(1)
        .says("paused it for")
        .prints("error deadlock")
        .prints(proof);

    let saved = gdump(&["extract", &pid, "--pause"]).exits(0).out;
    piped(&["check"], &saved).exits(1).prints(proof);
    feed(Command::new("panicparse").stderr(Stdio::piped()), saved.as_bytes())
        .exits(0)
        .prints("(*stock).reserve");
    gdump(&["watch", &pid, "--count", "2", "--interval", "10ms"]).exits(0).prints("deadlock");
    server.order("3");
    gdump(&["stacks", &pid])
        .exits(0)
        .prints("waits on: 3 different channels, such as chan int (unbuffered)");

    let id = server.child.id().to_string();
    run(Command::new("gcore").args(["-o", &scratch.path("core"), &id])).exits(0);
    let core = scratch.path(&format!("core.{id}"));
    gdump(&["check", &core]).exits(1).prints(proof);
    gdump(&["check", &core, "--exe", "/bin/sh"])
        .refuses("is not the program that the core is from");
}

#[test]
#[ignore = "needs Go, and the right to read memory"]
fn a_process_runs_on_if_gdump_is_killed_during_the_pause() {
    let scratch = Scratch::new();
    let (mut server, pid) = deadlocked(&scratch);
    let count = server.order("50000");
    let status = format!("/proc/{}/status", server.child.id());
    let is_stopped = || std::fs::read_to_string(&status).unwrap().contains("tracing stop");
    let mut reader = command(&["check", &pid, "--pause"]).spawn().unwrap();
    eventually(is_stopped);
    reader.kill().and_then(|()| reader.wait()).unwrap();
    assert_eq!(server.order("1"), count + 1);
}

#[test]
#[ignore = "needs three of Debian's Go programs, and the right to read memory"]
fn a_stripped_program_that_hangs_on_a_fifo_gets_its_name() {
    let scratch = Scratch::new();
    let fifo = scratch.path("input");
    run(Command::new("mkfifo").arg(&fifo)).exits(0);
    for words in [&["shfmt"][..], &["age", "-d"], &["promtool", "check", "config"]] {
        let mut hung = Command::new(words[0]);
        hung.args(&words[1..]).arg("input").current_dir(scratch.root()).stdout(Stdio::null());
        let mut hung = hung.spawn().unwrap();
        let pid = hung.id().to_string();
        eventually(|| gdump(&["summarize", &pid, "--once"]).out.contains(&fifo));
        hung.kill().and_then(|()| hung.wait()).unwrap();
    }
}

fn documented(phrase: &str) -> String {
    text_of("../docs/processes.md").lines().find(|line| line.contains(phrase)).unwrap().to_owned()
}

#[test]
#[ignore = "needs Go, and the right to make namespaces"]
fn the_recipes_reach_a_process_in_other_namespaces() {
    let scratch = Scratch::new();
    let program = Path::new(&build(&scratch, "crowded")).to_owned();
    // Its executable is in no file system that is seen from outside.
    let start = format!(
        "ip link set lo up; mount -t tmpfs none /mnt; cp {} /mnt/app; exec /mnt/app",
        program.display()
    );
    let mut container = Command::new("unshare");
    container.args([
        "--pid",
        "--net",
        "--fork",
        "--kill-child",
        "--mount-proc",
        "sh",
        "-c",
        &start,
    ]);
    let mut container = container.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let address = BufReader::new(container.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let pid =
        std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", container.id())).unwrap();
    let shell = |stand_in: &str, recipe: String| {
        let folder = Path::new(env!("CARGO_BIN_EXE_gdump")).parent().unwrap().display();
        run(Command::new("sh").args(["-c", &format!("PATH={folder}:$PATH; {stand_in}; {recipe}")]))
    };
    let inspect = format!(r#"sudo() {{ "$@"; }}; docker() {{ echo {}; }}"#, pid.trim());
    shell(&inspect, documented("docker inspect"))
        .exits(0)
        .prints(&format!("the socket on {address}"));

    // An ephemeral container has the process's ids, files of its own, and just this capability.
    let exec = |capabilities: &str| {
        format!(
            r#"kubectl() {{ shift 6; nsenter --target {} --pid unshare --mount-proc sh -c 'mount -t tmpfs none /tmp; exec "$@"' - setpriv {capabilities} "$@"; }}"#,
            pid.trim()
        )
    };
    let recipe = || documented("kubectl exec");
    shell(&exec("--bounding-set=-all,+sys_ptrace"), recipe())
        .exits(0)
        .prints("pid/1:")
        .prints("main.main");
    shell(&exec("--bounding-set=-all"), recipe()).refuses("SYS_PTRACE").says("Yama");
    container.wait().unwrap();
}
