//! Why a process or a core could not be read, and what to do about it.

use std::io;
use std::path::PathBuf;

/// Why a process or a core could not be read. Each message is one line that says what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no process with this id.
    #[error(
        "there is no such process; in a container, use the id that `ps` shows where gdump runs"
    )]
    NoSuchProcess,
    /// The kernel does not allow its memory to be read.
    #[error(
        "no permission to read its memory; run gdump as root, or with the capability SYS_PTRACE in \
        a container, or as the same user with Yama's kernel.yama.ptrace_scope set to 0"
    )]
    NoPermission,
    /// It ended while it was read, or has ended and was not yet waited for.
    #[error("the process has exited; if it crashed, its standard error has the stacks")]
    Exited,
    /// It could not be stopped.
    #[error("the process could not be paused, because {0}; read it without a pause")]
    NoPause(&'static str),
    /// The executable has no Go runtime.
    #[error("this is not a Go program; if it has started one, give the id of that process")]
    NotGo,
    /// The runtime is not laid out as that of any version which gdump knows.
    #[error(
        "its Go runtime is not understood ({0}); gdump reads Go 1.18 to 1.26, so take a dump \
        through pprof or with SIGQUIT"
    )]
    NotUnderstood(&'static str),
    /// It is for another processor.
    #[error(
        "only programs for amd64, and cores from arm64, can be read; take a dump through pprof or Delve"
    )]
    OtherProcessor,
    /// gdump does not run on a system whose processes it can read.
    #[error("processes can be read only on Linux for amd64; take a dump through pprof or Delve")]
    OtherSystem,
    /// The file is no ELF core.
    #[error("this is not a core of a Linux process; `gcore PID` writes one")]
    NotACore,
    /// The end of the core is missing.
    #[error(
        "the core is cut short; look at `ulimit -c` and at the space on its disk, and take it again"
    )]
    CutCore,
    /// The core's executable is not where the core says.
    #[error("the core's program, {}, is not there or beside the core; name it with --exe", .0.display())]
    NoExecutable(PathBuf),
    /// The executable is not the one that the core is from.
    #[error("{} is not the program that the core is from; name that very build with --exe", .0.display())]
    WrongExecutable(PathBuf),
    /// A file could not be read.
    #[error("{}: {}", .0.display(), .1)]
    Io(PathBuf, #[source] io::Error),
}
