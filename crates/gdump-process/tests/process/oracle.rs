//! What is read from memory equals what the runtime prints.

use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use gdump_parse::Awaited;

use crate::support::*;

/// Compares the goroutines that the runtime shows alike before and after, and says how many that were.
#[track_caller]
fn compare(server: &Server) -> usize {
    let mut attempts = 0;
    loop {
        let before = parked(&server.debug_2());
        let (read, after) = (parked(&server.memory()), parked(&server.debug_2()));
        let still = Vec::from_iter(before.iter().filter(|(id, it)| after.get(id) == Some(it)));
        let Some((id, printed)) = still.iter().find(|(id, it)| read.get(id) != Some(it)) else {
            return still.len();
        };
        // A loop can have been away, and be back at the same place.
        attempts += 1;
        assert!(attempts < 5, "goroutine {id} is {printed}\nbut was read as {:?}", read.get(id));
    }
}

#[test]
#[ignore = "needs Go"]
fn every_version_is_read_stripped_or_not() {
    for go in toolchains() {
        for flags in ["-ldflags=", STRIPPED] {
            let server = Program::build(&go, &[], &[flags, "waits.go"]).serve(&[]);
            // The executable is gone by now, as after an upgrade.
            assert!(compare(&server) >= 47, "{go:?}");
        }
    }
}

#[test]
#[ignore = "needs Go and a C compiler"]
fn a_pie_with_cgo_is_read() {
    for go in [&toolchains()[0], &newest()] {
        let args = [STRIPPED, "-buildmode=pie", "waits.go", "callback.go"];
        let server = Program::build(go, &[("CGO_ENABLED", "1")], &args).serve(&[]);
        assert!(compare(&server) >= 49, "{go:?}");
        assert!(server.memory().goroutines().any(|it| is_in(it, "main.calledFromC")));
    }
}

fn free_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

#[test]
#[ignore = "needs Go, and Debian's source of the NATS server"]
fn a_real_server_is_read_as_each_version_builds_it() {
    for go in toolchains() {
        let environment = [("GO111MODULE", "off"), ("GOPATH", "/usr/share/gocode")];
        let nats = Program::build(&go, &environment, &[STRIPPED, "github.com/nats-io/nats-server"]);
        let (clients, address) = (free_address(), free_address());
        let port = |address: &str| address.rsplit(':').next().unwrap().to_owned();
        let mut command = Command::new(&nats.path);
        command.args([
            "--addr",
            "127.0.0.1",
            "--port",
            &port(&clients),
            "--profile",
            &port(&address),
        ]);
        command.args(["--jetstream", "--store_dir"]).arg(nats.folder.path()).stderr(Stdio::null());
        let server = Server { process: Running(command.spawn().unwrap()), address };
        let _idle =
            Vec::from_iter((0..5).map(|_| eventually(|| TcpStream::connect(&clients).ok())));
        eventually(|| (compare(&server) >= 15).then_some(()));
    }
}

pub fn etcd(folder: &std::path::Path) -> Server {
    let (address, peers) = (free_address(), format!("http://{}", free_address()));
    let url = format!("http://{address}");
    let mut command = Command::new("etcd");
    command.args(["--enable-pprof", "--listen-client-urls", &url, "--advertise-client-urls", &url]);
    command.args(["--listen-peer-urls", &peers, "--unsafe-no-fsync", "--data-dir"]).arg(folder);
    let server =
        Server { process: Running(command.stderr(Stdio::null()).spawn().unwrap()), address };
    server.debug_2();
    server
}

#[test]
#[ignore = "needs etcd"]
fn etcd_is_read() {
    let folder = tempfile::tempdir().unwrap();
    assert!(compare(&etcd(folder.path())) >= 30);
}

#[test]
#[ignore = "needs Go"]
fn channels_locks_files_and_labels_are_read_but_nothing_else_of_the_heap() {
    for go in toolchains() {
        let server = Program::waits(&go).serve(&[]);
        let snapshot = gdump_process::read_process(server.pid()).unwrap();
        let dump = snapshot.dump("pid").unwrap();
        let awaited = |function: &str| {
            let waiters = dump.goroutines().filter(|&it| is_in(it, function));
            let mut all = Vec::from_iter(waiters.map(|it| Vec::from_iter(it.awaited().cloned())));
            all.dedup();
            all.concat()
        };
        let [Awaited::Channel(jobs)] = &awaited("main.send")[..] else { panic!("{go:?}") };
        assert_eq!(jobs.to_string(), "chan *main.job (2 of 2)");
        assert!(awaited("main.selectOn").contains(&awaited("main.inlined")[0]));
        assert!(matches!(awaited("main.lockTo")[..], [Awaited::Sync(_)]), "{go:?}");
        let files = format!("{:?} {:?}", awaited("main.read"), awaited("main.inSystemCall"));
        assert!(files.contains(&format!("the peer {}", server.address)), "{files}");
        assert_eq!(files.matches("pipe ").count(), 2, "{files}");

        let text = std::io::read_to_string(snapshot.traceback()).unwrap();
        assert!(text.contains(r#"labels:{"job": "sync", "tenant": "acme \"1\""}"#), "{go:?}");
        assert!(!text.contains("secret") && !text.contains("(leaked)"));
    }
}
