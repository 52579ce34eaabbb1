//! Stops every thread of a process with `PTRACE_SEIZE`. Unlike a SIGSTOP, that ends with the tracer.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::sys::ptrace::{self, regset};
use nix::sys::wait::{Id, WaitPidFlag, WaitStatus, waitid};
use nix::unistd::Pid;

use crate::Error;
use crate::processor::Processor;
use crate::target::Thread;

/// A thread that waits for a disk cannot stop, and the others must not stand still for it.
const PATIENCE: Duration = Duration::from_millis(500);

pub(super) struct Pause {
    stopped: Vec<(Pid, Stop)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Stop {
    Interrupted,
    /// A signal of its own came first. The kernel delivers that when the thread that traces ends.
    AtSignal,
}

impl Pause {
    pub fn begin(folder: &Path) -> Result<Self, Error> {
        let (mut pause, mut seen) = (Self { stopped: Vec::new() }, BTreeSet::new());
        let deadline = Instant::now() + PATIENCE;
        // A thread that still runs can start another.
        loop {
            let tasks =
                std::fs::read_dir(folder.join("task")).map_err(|_| Error::Exited)?.flatten();
            let ids = tasks.filter_map(|it| it.file_name().to_str()?.parse().ok());
            let new: Vec<Pid> = ids.filter(|&it| seen.insert(it)).map(Pid::from_raw).collect();
            if new.is_empty() {
                return Ok(pause);
            }
            let mut seized = Vec::new();
            for thread in new {
                let seize = || ptrace::seize(thread, ptrace::Options::empty());
                // The kernel may not yet have let go after the pause before.
                let again = |_| {
                    std::thread::sleep(Duration::from_millis(10));
                    seize()
                };
                match seize().or_else(again).and_then(|()| ptrace::interrupt(thread)) {
                    Ok(()) => seized.push(thread),
                    Err(_) if is_ending(folder, thread) => {}
                    Err(_) => {
                        return Err(Error::NoPause(
                            "a debugger traces it, or ptrace is not allowed here",
                        ));
                    }
                }
            }
            for thread in seized {
                pause.stopped.extend(wait_for(thread, deadline)?.map(|stop| (thread, stop)));
            }
        }
    }

    /// A proof that lacked one thread's registers could be wrong.
    pub fn threads(&self) -> Result<Vec<Thread>, Error> {
        const UNREAD: Error = Error::NoPause("the registers of one of its threads cannot be read");
        // A stopped thread that is killed is gone for ptrace before /proc shows that.
        let error = |errno| if errno == Errno::ESRCH { Error::Exited } else { UNREAD };
        let thread = |&(id, _): &(Pid, Stop)| {
            let it = ptrace::getregs(id).map_err(error)?;
            #[rustfmt::skip]
            let general = [
                it.r15, it.r14, it.r13, it.r12, it.rbp, it.rbx, it.r11, it.r10, it.r9, it.r8,
                it.rax, it.rcx, it.rdx, it.rsi, it.rdi, it.orig_rax, it.rip, it.cs, it.eflags, it.rsp,
            ];
            let mut thread = Thread::new(Processor::Amd64, &general).ok_or(UNREAD)?;
            let wide = ptrace::getregset::<regset::NT_PRFPREG>(id).map_err(error)?.xmm_space;
            thread.registers.extend(
                wide.as_chunks()
                    .0
                    .iter()
                    .map(|&[low, high]| u64::from(high) << 32 | u64::from(low)),
            );
            Ok(thread)
        };
        self.stopped.iter().map(thread).collect()
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        for &(thread, _) in self.stopped.iter().filter(|it| it.1 == Stop::Interrupted) {
            // One that has been killed meanwhile needs no letting go.
            let _ = ptrace::detach(thread, None);
        }
    }
}

fn is_ending(folder: &Path, thread: Pid) -> bool {
    has_exited(&folder.join(format!("task/{thread}")))
}

/// `None` if the thread has ended. It only peeks, since to take the news of a signal would drop that.
fn wait_for(thread: Pid, deadline: Instant) -> Result<Option<Stop>, Error> {
    let flags = WaitPidFlag::__WALL | WaitPidFlag::WSTOPPED | WaitPidFlag::WEXITED;
    loop {
        match waitid(Id::Pid(thread), flags | WaitPidFlag::WNOHANG | WaitPidFlag::WNOWAIT) {
            Ok(WaitStatus::PtraceEvent(_, _, 1..)) => return Ok(Some(Stop::Interrupted)),
            // nix has no name for a real-time signal.
            Ok(WaitStatus::PtraceEvent(..) | WaitStatus::Stopped(..)) | Err(Errno::EINVAL) => {
                return Ok(Some(Stop::AtSignal));
            }
            Ok(WaitStatus::StillAlive) | Err(Errno::EINTR) if Instant::now() < deadline => {
                std::thread::sleep(Duration::from_micros(50));
            }
            Ok(WaitStatus::Exited(..) | WaitStatus::Signaled(..)) | Err(Errno::ECHILD) => {
                return Ok(None);
            }
            _ => {
                return Err(Error::NoPause(
                    "one of its threads does not stop, as when it waits for a disk",
                ));
            }
        }
    }
}

pub(super) fn has_exited(folder: &Path) -> bool {
    let stat = std::fs::read_to_string(folder.join("stat")).unwrap_or_default();
    let fields: Vec<&str> =
        stat.rsplit(')').next().unwrap_or_default().split_whitespace().collect();
    const EXITING: u64 = 4;
    let flags = fields.get(6).and_then(|it| it.parse::<u64>().ok());
    flags.is_none_or(|flags| flags & EXITING != 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs ptrace"]
    fn a_process_that_is_killed_in_its_pause_has_exited() {
        let mut child = std::process::Command::new("sleep").arg("60").spawn().unwrap();
        let pause = Pause::begin(Path::new(&format!("/proc/{}", child.id()))).unwrap();
        assert_eq!(pause.threads().unwrap().len(), 1);
        child.kill().unwrap();
        assert!(matches!(pause.threads(), Err(Error::Exited)));
        child.wait().unwrap();
    }
}
