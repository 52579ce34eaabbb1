//! Reads a real process through memory that lies, since random bytes would never get past the start.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};

use super::*;

/// Changes about one read in `one_in`, at one word.
struct Lying {
    truth: Box<dyn Memory>,
    one_in: u64,
    state: AtomicU64,
}

impl Lying {
    fn random(&self) -> u64 {
        let state = self.state.fetch_add(0x9e37_79b9_7f4a_7c15, Ordering::Relaxed);
        let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed ^ mixed >> 27
    }
}

impl Memory for Lying {
    fn read(&self, address: u64, into: &mut [u8]) -> bool {
        let is_read = self.truth.read(address, into);
        // A large read gets more lies, or the tables would hardly ever be wrong where they are used.
        for _ in 0..=into.len().min(1 << 20) / 256 {
            if into.is_empty() || !self.random().is_multiple_of(self.one_in) {
                continue;
            }
            let at = (self.random() as usize % into.len()) & !3;
            let was = crate::memory::word(into, at);
            let lies = [
                0,
                1,
                u64::MAX,
                u64::MAX >> 1,
                1 << 63,
                u32::MAX.into(),
                address,
                was ^ 8,
                was << 8,
                self.random(),
            ];
            let lie = lies[self.random() as usize % lies.len()].to_le_bytes();
            into[at..].iter_mut().zip(lie).for_each(|(byte, lie)| *byte = lie);
        }
        is_read
    }
}

#[test]
#[ignore = "needs Go"]
fn memory_that_lies_causes_no_panic() {
    let runs: u64 = std::env::var("GDUMP_FUZZ_RUNS").map_or(60, |it| it.parse().unwrap());
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("waits");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/waits.go");
    let toolchains = std::env::var_os("GDUMP_GO").unwrap_or("go".into());
    for go in std::env::split_paths(&toolchains) {
        assert!(
            Command::new(go)
                .args(["build", "-o"])
                .arg(&program)
                .arg(source)
                .env("CGO_ENABLED", "0")
                .status()
                .unwrap()
                .success()
        );
        let mut child = Command::new(&program).stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).lines().next();
        let id = child.id();
        let read = move |seed: u64| {
            let mut target =
                attach(Pid::from_raw(id as i32), Path::new(&format!("/proc/{id}"))).unwrap();
            let (one_in, state) = ([2, 10, 50, 400][seed as usize % 4], AtomicU64::new(seed << 32));
            let honest = Runtime::find(&target).unwrap();
            target.memory = Box::new(Lying { truth: target.memory, one_in, state });
            target.threads = seed.is_multiple_of(3).then(Vec::new);
            let runtime = Runtime::find(&target).unwrap_or(honest);
            Copied::of(&target, &runtime).is_ok_and(|it| it.into_snapshot().dump("pid").is_ok())
        };
        let dumps = std::thread::spawn(move || (0..runs).filter(|&seed| read(seed)).count()).join();
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(dumps.unwrap() as u64 > runs / 2);
    }
}
