//! Ends a child together with the processes that it started.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

/// How long they get to tidy up.
const GRACE: Duration = Duration::from_secs(2);

struct Running {
    id: u32,
    parent: u32,
}

/// `signal` asks them first.
pub fn end(root: u32, signal: Signal) {
    let mut members = vec![root];
    let everyone = running();
    let mut next = 0;
    while let Some(&parent) = members.get(next) {
        for process in &everyone {
            if process.parent == parent && !members.contains(&process.id) {
                members.push(process.id);
            }
        }
        next += 1;
    }

    send(signal, &members);
    let asked = Instant::now();
    while !members.is_empty() && asked.elapsed() < GRACE {
        std::thread::sleep(super::POLL);
        let everyone = running();
        members.retain(|&id| everyone.iter().any(|process| process.id == id));
    }
    send(Signal::KILL, &members);
}

fn send(signal: Signal, ids: &[u32]) {
    for &id in ids {
        if let Some(pid) = id.try_into().ok().and_then(Pid::from_raw) {
            let _ = kill_process(pid, signal);
        }
    }
}

fn running() -> Vec<Running> {
    // A container image often has no ps.
    let rows = if cfg!(target_os = "linux") { rows_from_proc() } else { rows_from_ps() };
    let parse = |row: &String| {
        let mut fields = row.split_whitespace();
        let (id, state, parent) = (fields.next()?, fields.next()?, fields.next()?);
        let is_zombie = state.starts_with('Z');
        (!is_zombie).then_some(Running { id: id.parse().ok()?, parent: parent.parse().ok()? })
    };
    rows.iter().filter_map(parse).collect()
}

/// `ID STATE PARENT ...` for each process.
fn rows_from_proc() -> Vec<String> {
    let mut rows = Vec::new();
    for entry in std::fs::read_dir("/proc").into_iter().flatten().flatten() {
        if let Ok(id) = entry.file_name().to_string_lossy().parse::<u32>()
            && let Ok(stat) = std::fs::read(entry.path().join("stat"))
            && let Some((_, after_name)) = String::from_utf8_lossy(&stat).rsplit_once(')')
        {
            rows.push(format!("{id}{after_name}"));
        }
    }
    rows
}

fn rows_from_ps() -> Vec<String> {
    let columns = ["-A", "-o", "pid=", "-o", "state=", "-o", "ppid="];
    match Command::new("ps").args(columns).stdin(Stdio::null()).output() {
        Ok(output) => String::from_utf8_lossy(&output.stdout).lines().map(Into::into).collect(),
        Err(_) => Vec::new(),
    }
}
