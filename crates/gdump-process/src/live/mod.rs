//! A running process, through `/proc` and `process_vm_readv`.

mod files;
#[cfg(test)]
mod fuzz;
mod pause;

use std::io::{self, IoSliceMut};
use std::path::{Path, PathBuf};
use std::time::Instant;

use nix::errno::Errno;
use nix::sys::uio::{RemoteIoVec, process_vm_readv};
use nix::time::{ClockId, clock_gettime};
use nix::unistd::Pid;

use self::files::ProcFiles;
use self::pause::Pause;
use crate::memory::Memory;
use crate::processor::Processor;
use crate::runtime::Runtime;
use crate::target::Target;
use crate::{Copied, Error, Snapshot, image};

/// The kernel's limit for one call.
const MAX_RANGES: usize = 1024;

struct Process(Pid);

pub(crate) fn read(pid: u32, pauses: bool) -> Result<Snapshot, Error> {
    let folder = PathBuf::from(format!("/proc/{pid}"));
    let pid = Pid::from_raw(i32::try_from(pid).map_err(|_| Error::NoSuchProcess)?);
    if !folder.exists() {
        return Err(Error::NoSuchProcess);
    }
    let result = attach(pid, &folder).and_then(|mut target| {
        let runtime = Runtime::find(&target)?;
        if !pauses {
            return Ok((Copied::of(&target, &runtime)?, None));
        }
        // When the thread that traces ends, the kernel lets go of whatever it could not.
        let paused = || {
            let start = Instant::now();
            let pause = Pause::begin(&folder)?;
            target.threads = Some(pause.threads()?);
            let copied = Copied::of(&target, &runtime)?;
            drop(pause);
            Ok((copied, Some(start.elapsed())))
        };
        std::thread::scope(|scope| scope.spawn(paused).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    // Whatever was read of a process that has gone may lack any part.
    if pause::has_exited(&folder) {
        return Err(Error::Exited);
    }
    let (copied, pause) = result?;
    Ok(Snapshot { pause, ..copied.into_snapshot() })
}

fn attach(pid: Pid, folder: &Path) -> Result<Target, Error> {
    let refusal = |error: io::Error| match error.kind() {
        io::ErrorKind::PermissionDenied => Error::NoPermission,
        // The kernel's own threads have no executable.
        _ => Error::NotGo,
    };
    // The link opens the file that the process runs, though that was replaced or is in a container.
    let executable = std::fs::File::open(folder.join("exe")).map_err(refusal)?;
    let entry = image::entry_in(&std::fs::read(folder.join("auxv")).map_err(refusal)?);
    let (segments, _) = image::of_executable(executable, entry.unwrap_or(0))?;
    let probe = [RemoteIoVec { base: entry.unwrap_or(0) as usize, len: 1 }];
    if matches!(
        process_vm_readv(pid, &mut [IoSliceMut::new(&mut [0])], &probe),
        Err(Errno::EPERM | Errno::ENOSYS)
    ) {
        return Err(Error::NoPermission);
    }
    let now = clock_gettime(ClockId::CLOCK_MONOTONIC).ok().map(|it| {
        (it.tv_sec() + clock_offset(folder) - clock_offset(Path::new("/proc/self"))) * 1_000_000_000
            + it.tv_nsec()
    });
    let (memory, files) = (Box::new(Process(pid)), Box::new(ProcFiles::new(folder)));
    Ok(Target { memory, processor: Processor::Amd64, segments, threads: None, now, files })
}

/// The seconds by which a process's time namespace is ahead.
fn clock_offset(folder: &Path) -> i64 {
    let offsets = std::fs::read_to_string(folder.join("timens_offsets")).unwrap_or_default();
    offsets
        .strip_prefix("monotonic")
        .and_then(|it| it.split_whitespace().next()?.parse::<i32>().ok())
        .map_or(0, i64::from)
}

impl Memory for Process {
    fn read(&self, address: u64, into: &mut [u8]) -> bool {
        self.read_each(&[(address, into.len())], into)[0]
    }

    fn read_each(&self, ranges: &[(u64, usize)], into: &mut [u8]) -> Vec<bool> {
        let (mut is_read, mut start) = (Vec::with_capacity(ranges.len()), 0);
        while is_read.len() < ranges.len() {
            let rest = &ranges[is_read.len()..];
            let remote: Vec<RemoteIoVec> = rest
                .iter()
                .take(MAX_RANGES)
                .map(|&(base, len)| RemoteIoVec { base: base as usize, len })
                .collect();
            // It stops at the first range that cannot be read, and after about 2 GB.
            let mut count =
                process_vm_readv(self.0, &mut [IoSliceMut::new(&mut into[start..])], &remote)
                    .unwrap_or(0);
            for (index, range) in remote.iter().enumerate() {
                let is_whole = count >= range.len;
                if is_whole || index == 0 {
                    is_read.push(is_whole);
                    start += range.len;
                }
                if !is_whole {
                    break;
                }
                count -= range.len;
            }
        }
        is_read
    }
}
