//! Builds and runs Go programs, and compares their goroutines.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use gdump_parse::{Dump, Goroutine, WaitClass};
use tempfile::TempDir;

/// The `go` commands in `GDUMP_GO`, oldest first, or the one on the path.
pub fn toolchains() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("GDUMP_GO").unwrap_or("go".into())).collect()
}

pub fn newest() -> PathBuf {
    toolchains().pop().unwrap()
}

pub struct Program {
    pub folder: TempDir,
    pub path: PathBuf,
}

impl Program {
    pub fn build(go: &Path, environment: &[(&str, &str)], args: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("program");
        let mut build = Command::new(go);
        build.args(["build", "-o"]).arg(&path).args(args);
        build.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs"));
        build.envs([("GOTOOLCHAIN", "local"), ("CGO_ENABLED", "0"), ("CC", "cc")]);
        let output = build.envs(environment.iter().copied()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Self { folder, path }
    }

    pub fn waits(go: &Path) -> Self {
        Self::build(go, &[], &[STRIPPED, "waits.go"])
    }

    pub fn serve(&self, args: &[&str]) -> Server {
        Server::start(Command::new(&self.path).args(args))
    }
}

pub const STRIPPED: &str = "-ldflags=-s -w";

/// A process that ends with the test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub struct Server {
    pub process: Running,
    pub address: String,
}

impl Server {
    /// For a program that prints its address.
    pub fn start(command: &mut Command) -> Self {
        let mut process = Running(command.stdout(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(process.0.stdout.take().unwrap()).lines();
        Self { address: lines.next().unwrap().unwrap(), process }
    }

    pub fn pid(&self) -> u32 {
        self.process.0.id()
    }

    pub fn request(&self, line: &str, body: &str) -> Option<Vec<u8>> {
        let (mut stream, mut reply) = (TcpStream::connect(&self.address).ok()?, Vec::new());
        write!(stream, "{line} HTTP/1.0\r\nContent-Length: {}\r\n\r\n{body}", body.len()).ok()?;
        stream.read_to_end(&mut reply).ok()?;
        let start = reply.windows(4).position(|it| it == b"\r\n\r\n")?;
        reply.starts_with(b"HTTP/1.0 200").then(|| reply.split_off(start + 4))
    }

    pub fn debug_2(&self) -> Dump {
        let text = eventually(|| self.request("GET /debug/pprof/goroutine?debug=2", ""));
        gdump_parse::parse(text).unwrap().dumps.remove(0)
    }

    pub fn memory(&self) -> Dump {
        gdump_process::read_process(self.pid()).unwrap().dump("pid").unwrap()
    }
}

/// Tries again until the process has got that far.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    for _ in 0..3000 {
        if let Some(result) = attempt() {
            return result;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    panic!("it never happened");
}

/// Each parked goroutine's state, frames, creator and parent, by its id.
pub fn parked(dump: &Dump) -> BTreeMap<u64, String> {
    let describe = |it: Goroutine<'_>| {
        let trace = it.trace();
        // Before Go 1.21, the runtime prints other frames of a very deep stack.
        let shown = if trace.frames().len() >= 90 { 40 } else { trace.frames().len() };
        let frames = &trace.frames()[..shown];
        let text = format!(
            "{:?} {frames:#?} {:?} {:?}",
            trace.state(),
            trace.created_by(),
            it.parent_id()
        );
        (it.id().unwrap().get(), text)
    };
    dump.goroutines().filter(|it| it.trace().class() != WaitClass::Running).map(describe).collect()
}

pub fn is_in(goroutine: Goroutine<'_>, start: &str) -> bool {
    goroutine.trace().frames().iter().any(|it| it.function().starts_with(start))
}

/// How many of the eight leaks of `waits.go` are marked, after asserting that nothing else is. A stale
/// word can hide some.
#[track_caller]
pub fn proved_leaks(dump: &Dump) -> usize {
    let marked = Vec::from_iter(dump.goroutines().filter(|it| it.trace().is_leaked()));
    assert!(marked.iter().all(|&it| is_in(it, "main.leak")), "{marked:?}");
    marked.len()
}
