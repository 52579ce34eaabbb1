//! Reads the goroutines of a Go process or a core from its memory.
//!
//! The program needs no pprof server, symbols or DWARF. The result is the [`Dump`] that its own
//! traceback would give, together with the channels, locks and files that the goroutines wait on.
//!
//! ```no_run
//! let dump = gdump_process::read_process(1234)?.dump("pid/1234")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! It reads programs of Go 1.18 to 1.26 for Linux on amd64, and their cores from arm64 too. It never writes to a process, and
//! trusts nothing in its memory.

mod core;
mod error;
mod goroutines;
mod heap;
mod image;
mod labels;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod live;
mod memory;
mod processor;
mod proof;
mod runtime;
mod stack;
mod status;
mod target;
mod traceback;
mod waits;

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use gdump_parse::{Dump, GoroutineId, Producer, ReadError, Reader};

#[doc(hidden)]
pub use crate::core::is_core;
pub use crate::error::Error;
use crate::goroutines::Goroutines;
use crate::heap::Heap;
use crate::runtime::Runtime;
use crate::target::Target;

/// The goroutines of a process at one moment.
#[derive(Debug)]
pub struct Snapshot {
    goroutines: Goroutines,
    producer: Producer,
    pause: Option<Duration>,
    no_proof: Option<&'static str>,
}

/// Reads a running process, and does not stop it. A goroutine that keeps moving while it is read is
/// shown as running.
pub fn read_process(pid: u32) -> Result<Snapshot, Error> {
    live::read(pid, false)
}

/// Stops a process while its goroutines and its heap are copied, and proves which goroutines can
/// never wake. The process runs on afterwards, even if this one is killed.
pub fn read_paused_process(pid: u32) -> Result<Snapshot, Error> {
    live::read(pid, true)
}

/// Reads a core, and proves which goroutines can never wake. Without `executable`, that is looked
/// for where the core says that it was, and beside the core.
pub fn read_core(core: &Path, executable: Option<&Path>) -> Result<Snapshot, Error> {
    let target = core::open(core, executable)?;
    Ok(Copied::of(&target, &Runtime::find(&target)?)?.into_snapshot())
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
mod live {
    pub(crate) fn read(_pid: u32, _pauses: bool) -> Result<crate::Snapshot, crate::Error> {
        Err(crate::Error::OtherSystem)
    }
}

/// All that has to be read while memory stands still.
struct Copied {
    goroutines: Goroutines,
    /// Only of still memory. The error says why it allows no proof.
    heap: Option<Result<Heap, &'static str>>,
}

impl Copied {
    fn of(target: &Target, runtime: &Runtime) -> Result<Self, Error> {
        let goroutines = Goroutines::read(target, runtime)?;
        let heap = target.is_still().then(|| Heap::copy(target, runtime, &goroutines));
        Ok(Self { goroutines, heap })
    }

    fn into_snapshot(self) -> Snapshot {
        let Self { mut goroutines, heap } = self;
        let (producer, no_proof) = match heap {
            None => (Producer::Memory, None),
            Some(Err(reason)) => (Producer::Memory, Some(reason)),
            Some(Ok(heap)) => {
                proof::mark_leaks(&heap, &mut goroutines);
                (Producer::StillMemory, None)
            }
        };
        Snapshot { goroutines, producer, pause: None, no_proof }
    }
}

impl Snapshot {
    /// The text that pprof's `debug=2` would give, with Go's mark `(leaked)` on what was proved.
    pub fn traceback(&self) -> impl Read + '_ {
        traceback::Text::new(&self.goroutines, self.producer)
    }

    /// Adds to a dump that was read from [`Self::traceback`] what each goroutine waits on.
    #[doc(hidden)]
    pub fn add_awaited(&self, dump: &mut Dump) {
        dump.set_awaited(|id| self.goroutines.awaited_by(id.get()).iter().cloned());
    }

    /// The dump of that text, with this name, and with what each goroutine waits on.
    pub fn dump(&self, name: &str) -> Result<Dump, ReadError> {
        let mut dump =
            Reader::new().read(name, self.traceback())?.dumps.pop().ok_or(ReadError::Empty)?;
        self.add_awaited(&mut dump);
        Ok(dump)
    }

    /// The goroutines that nothing can wake, by gdump's own proof.
    pub fn proved_leaks(&self) -> impl Iterator<Item = GoroutineId> {
        self.goroutines
            .all
            .iter()
            .filter(|it| it.is_proved)
            .filter_map(|it| GoroutineId::new(it.id))
    }

    /// How long the process was stopped.
    pub fn pause(&self) -> Option<Duration> {
        self.pause
    }

    /// Why nothing could be proved, although memory stood still.
    pub fn why_no_proof(&self) -> Option<&'static str> {
        self.no_proof
    }
}
