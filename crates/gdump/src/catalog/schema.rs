//! The tables of a catalog file. `docs/configuration.md` describes them for users.

use std::collections::BTreeMap;

use gdump_parse::WaitClass;
use serde::Deserialize;
use toml::Spanned;

/// A library object that owns goroutines, such as an informer.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Thing {
    pub name: String,
    /// How one is ended. A thing with none is never reported as leaked.
    pub fix: Option<String>,
    /// A thing that normally has one of these.
    pub part_of: Option<Spanned<String>>,
    /// Other processes open and close these, so their number is no fault of this one.
    #[serde(default)]
    pub driven_by_peers: bool,
    /// Healthy ones are replaced every few minutes, so only their number against `part_of` tells.
    #[serde(default)]
    pub renewed: bool,
    /// One wakes only when it is used, so those that wake are no leak.
    #[serde(default)]
    pub pooled: bool,
    /// Many that have been idle since start-up are worth a note.
    #[serde(default)]
    pub note_when_idle: bool,
    /// A healthy one is in a function of the role `watching`.
    #[serde(default)]
    pub watches: bool,
    /// A goroutine in one of these functions is using one of the thing, which is then no leak.
    #[serde(default)]
    pub used_in: Vec<String>,
    /// Earlier things that it ends when it ends. If it is leaked, they are parts of that finding.
    #[serde(default)]
    pub owns: Vec<Spanned<String>>,
    /// How many of some earlier things each healthy one has a use for.
    #[serde(default)]
    pub uses: BTreeMap<String, u64>,
    /// The bare names of the functions with which a program makes one.
    #[serde(default)]
    pub made_by: Vec<String>,
    /// What a summary calls it, if its name sounds like a fault.
    pub listed_as: Option<String>,
}

/// Lines of a program's log that explain some findings.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LogPattern {
    /// Such a line holds one of these.
    pub phrases: Vec<String>,
    /// The names of the rules whose findings quote it.
    pub rules: Vec<String>,
}

/// What it means for one of some functions to be on a stack.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    pub functions: Vec<String>,
    #[serde(default)]
    pub role: Role,
    /// What a wait in this role is called: `HTTP request`.
    pub name: Option<String>,
    /// What a goroutine in this role is doing: `waiting for an HTTP reply`.
    pub doing: Option<String>,
    /// What to do if a wait in this role lasts.
    pub fix: Option<String>,
    pub thing: Option<Spanned<String>>,
    /// Each thing has exactly one such goroutine.
    #[serde(default)]
    pub counts: bool,
    /// The waits that are normal here. None listed means any.
    #[serde(default)]
    pub waits: Vec<Wait>,
    /// It is idle only if it waits in the function itself.
    #[serde(default)]
    pub on_top: bool,
    /// A request in this role has one reply, and is never a stream.
    #[serde(default)]
    pub unary: bool,
    /// It counts only on a stack that a profile has cut short, and that shows no job otherwise.
    #[serde(default)]
    pub when_cut: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Role {
    /// Waiting here is normal.
    #[default]
    Idle,
    /// Serves one request, which ought to end.
    Request,
    /// Serves a stream, which may last.
    Stream,
    /// Watches an HTTP/1 client while its handler runs.
    ClientWatch,
    /// Takes items from a work queue.
    Worker,
    /// Runs an informer's event handler.
    EventHandler,
    /// Waits for a reply.
    Call,
    /// Sends on a channel, although it waits in a select.
    Send,
    /// Waits for a peer to take what is written, as under flow control.
    Write,
    /// Makes calls that are meant to last, and is idle in them.
    LongPoll,
    /// Reads a body, which may be a long stream.
    BodyRead,
    /// Waits for a connection to any peer.
    Connect,
    /// Waits for a slot in a pool.
    Pool,
    /// Holds a slot of a pool.
    PoolSlot,
    /// Waits in a rate limiter that a library imposes.
    Throttle,
    /// Waits in a rate limiter that the program may be using as a ticker.
    Pace,
    /// Waits before it tries again what has failed.
    Retry,
    /// Waits for informers to sync.
    CacheSync,
    /// Is the runtime's own, and idle.
    Runtime,
    /// Receives the process's signals, and is idle.
    Signals,
    /// Takes the dump.
    TakesDump,
    /// Runs a test.
    Test,
    /// Belongs to a test framework, and is idle.
    Harness,
    /// Ends something, and so ought to return.
    Shutdown,
    /// Ends a server, and waits for its handlers.
    ServerShutdown,
    /// Waits for a child process, which may be meant to run for good.
    ChildProcess,
    /// Reads from a pipe within the process.
    PipeRead,
    /// Writes to a pipe within the process.
    PipeWrite,
    /// Reads or writes a file or an OS pipe, and so no connection.
    File,
    /// Reads something to its end, which a stream does not have.
    ReadAll,
    /// Reads whatever a peer sends, for as long as it sends.
    Relay,
    /// Calls a request's handler.
    Dispatch,
    /// Waits for a client to finish a handshake, which no idle client leaves open.
    Handshake,
    /// Serves one HTTP/1 connection, a request at a time.
    Connection,
    /// Makes a system call that exists to wait for an event.
    EventWait,
    /// Shows that a reflector is watching, and so is neither listing nor backing off.
    Watching,
}

impl Role {
    /// Whether waiting in the role is normal.
    pub fn is_idle(self) -> bool {
        matches!(
            self,
            Self::Idle
                | Self::LongPoll
                | Self::Runtime
                | Self::Signals
                | Self::TakesDump
                | Self::Harness
        )
    }

    /// Whether the role shows that an idle loop further out is at work.
    pub fn is_work(self) -> bool {
        matches!(
            self,
            Self::Request
                | Self::Handshake
                | Self::Worker
                | Self::Call
                | Self::Write
                | Self::Connect
                | Self::Pool
                | Self::PoolSlot
                | Self::Throttle
                | Self::Pace
                | Self::CacheSync
        )
    }
}

/// A wait class by name. Unlike in a report, a name that is not known is an error.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Wait(WaitClass);

impl TryFrom<String> for Wait {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let names =
            || WaitClass::ALL.iter().map(|class| class.name()).collect::<Vec<_>>().join(", ");
        let class = WaitClass::ALL.iter().find(|class| class.name() == name);
        class
            .map(|class| Self(*class))
            .ok_or_else(|| format!("unknown wait `{name}`, expected one of {}", names()))
    }
}

impl Entry {
    pub fn allows(&self, class: WaitClass) -> bool {
        let fits = |Wait(listed): &Wait| {
            *listed == class
                || (class == WaitClass::Channel
                    && matches!(listed, WaitClass::Receive | WaitClass::Send))
        };
        self.waits.is_empty() || self.waits.iter().any(fits)
    }
}
