//! What is read: a process or a core.

use std::sync::Arc;

use crate::image::Segment;
use crate::memory::Memory;
use crate::processor::Processor;

pub(crate) struct Target {
    pub memory: Box<dyn Memory>,
    pub processor: Processor,
    /// Those of the executable.
    pub segments: Vec<Segment>,
    /// Only if memory stands still.
    pub threads: Option<Vec<Thread>>,
    /// The monotonic clock in nanoseconds, which a core does not have.
    pub now: Option<i64>,
    pub files: Box<dyn Files>,
}

/// A thread that stands still.
#[derive(Debug, Clone)]
pub(crate) struct Thread {
    pub pc: u64,
    pub sp: u64,
    /// The register for the return address, if there is one.
    pub link: u64,
    pub call: Option<SystemCall>,
    /// All its registers, the wide ones too.
    pub registers: Vec<u64>,
}

/// A system call of amd64 that a thread is in.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SystemCall {
    pub number: u64,
    pub arguments: [u64; 2],
    pub sp: u64,
}

/// Names the files of a process. A core has only their numbers.
pub(crate) trait Files: Send + Sync {
    fn describe(&self, descriptor: u64) -> Arc<str> {
        format!("file descriptor {descriptor}").into()
    }

    /// The system calls that its threads are in, ascending by stack pointer.
    fn system_calls(&self) -> &[SystemCall];

    /// The whole path, if this one is of a named pipe.
    fn fifo(&self, _path: &str) -> Option<Arc<str>> {
        None
    }
}

impl Target {
    pub fn is_still(&self) -> bool {
        self.threads.is_some()
    }
}

impl Thread {
    /// `general` is the kernel's `user_regs_struct`.
    pub fn new(processor: Processor, general: &[u64]) -> Option<Self> {
        let (pc, sp, link, call) = match processor {
            Processor::Amd64 => {
                let (sp, number, arguments) =
                    (*general.get(19)?, general[15], [general[14], general[13]]);
                (
                    general[16],
                    sp,
                    0,
                    (number != u64::MAX).then_some(SystemCall { number, arguments, sp }),
                )
            }
            Processor::Arm64 => (*general.get(32)?, general[31], general[30], None),
        };
        Some(Self { pc, sp, link, call, registers: general.to_vec() })
    }
}
