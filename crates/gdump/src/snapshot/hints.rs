//! What the names on a stack suggest. A hint may lower a suspect's rank, but never clears it.

use super::{Function, GroupRef};
use crate::catalog::Role;
use crate::names::has_word;

/// Things that are meant to last.
const LASTING: &[&str] = &[
    "stream",
    "watch",
    "subscribe",
    "subscription",
    "listen",
    "poll",
    "longpoll",
    "tail",
    "follow",
    "pump",
    "tunnel",
    "websocket",
    "ws",
    "sse",
    "events",
    "changes",
    "updates",
    "hijack",
    "upgrade",
];
/// Functions in which a loop waits for its next job, or for a peer's next message.
const AWAITING_WORK: &[&str] =
    &["next", "pop", "take", "dequeue", "recv", "receive", "accept", "consume", "idle", "park"];
/// Functions that are a loop, or that start one.
const LOOPING: &[&str] = &[
    "run",
    "loop",
    "serve",
    "work",
    "start",
    "main",
    "supervise",
    "supervisor",
    "monitor",
    "daemon",
];
/// Waits that the author meant to make, though not for ever.
const PAUSING: &[&str] = &[
    "wait",
    "await",
    "block",
    "sleep",
    "pause",
    "backoff",
    "delay",
    "retry",
    "until",
    "lock",
    "campaign",
    "elect",
    "leadership",
];

/// The innermost functions say what a wait is for. Those further out say only who needs it.
const TELLING_CALLS: usize = 3;

impl<'a> GroupRef<'a> {
    /// Its own functions, less those inside a call that the catalog knows.
    fn callers(self) -> impl Iterator<Item = &'a Function> {
        let call = self.facts.matches.iter().rfind(|found| found.role == Role::Call);
        let outside = self.functions().skip(call.map_or(0, |found| found.frame + 1));
        outside.filter(|function| function.is_own())
    }

    /// Whether the names suggest a stream, a watch or a long poll.
    pub fn is_named_as_lasting(self) -> bool {
        self.callers().take(TELLING_CALLS).any(|function| function.name.has_word(LASTING))
    }

    /// The same, of the waiting function alone.
    pub fn waits_in_what_is_named_as_lasting(self) -> bool {
        self.callers().next().is_some_and(|function| function.name.has_word(LASTING))
    }

    /// Whether the waiting function is named as one that may range over a channel, or wrap it.
    pub fn is_named_as_consumer(self) -> bool {
        const WORDS: &[&str] =
            &["get", "read", "drain", "process", "handle", "dispatch", "forward"];
        self.own_functions().next().is_some_and(|function| has_word(function.name.verb(), WORDS))
    }

    /// Whether the waiting function is named as a loop, or as one that gets a loop its next job.
    pub fn is_named_as_resting(self) -> bool {
        self.own_functions().next().is_some_and(|function| {
            let verb = function.name.verb();
            let is_get_of_a_queue = has_word(verb, &["get"]) && function.name.has_word(&["queue"]);
            has_word(verb, AWAITING_WORK) || has_word(verb, LOOPING) || is_get_of_a_queue
        })
    }

    /// Whether the program's names say that it reads a library's stream for as long as that lasts.
    pub fn is_named_as_stream_reader(self) -> bool {
        self.stream_readers().take(TELLING_CALLS).any(|function| {
            function.name.has_word(LASTING) || has_word(function.name.verb(), AWAITING_WORK)
        })
    }

    /// Whether the names suggest in any way that the wait is meant.
    pub fn is_named_as_waiting(self) -> bool {
        self.is_named_as_lasting() || self.is_named_as_resting() || self.is_named_as_pausing()
    }

    /// Whether the names suggest the workers of a pool.
    pub fn is_named_as_worker(self) -> bool {
        self.own_functions().any(|function| function.name.has_word(&["work", "pool"]))
    }

    /// Whether the names say that the goroutine reads whatever comes.
    pub fn is_named_as_reader(self) -> bool {
        let callers = self.own_functions().skip(self.facts.depth.saturating_sub(1));
        self.is_named_as_resting()
            || callers.map(|function| function.name.verb()).any(|verb| {
                has_word(verb, AWAITING_WORK) || has_word(verb, &["read", "scan", "input"])
            })
    }

    /// Whether the names say that the goroutine keeps a child process running.
    pub fn is_named_as_supervisor(self) -> bool {
        const WORDS: &[&str] = &[
            "supervise",
            "supervisor",
            "monitor",
            "daemon",
            "reap",
            "watch",
            "sidecar",
            "restart",
            "respawn",
        ];
        self.callers().take(TELLING_CALLS).any(|function| function.name.has_word(WORDS))
    }

    /// Whether the names suggest a deliberate pause.
    pub fn is_named_as_pausing(self) -> bool {
        let mut innermost = self.callers().take(TELLING_CALLS - 1);
        innermost.any(|function| has_word(function.name.verb(), PAUSING))
    }

    /// Whether a C function is named as one that waits for events.
    pub fn is_named_as_event_loop(self) -> bool {
        let mut innermost = self.callers().take(TELLING_CALLS - 1);
        innermost.any(|function| {
            [LASTING, AWAITING_WORK, PAUSING, &["loop", "main", "message", "signal", "select"]]
                .iter()
                .any(|words| has_word(function.name.verb(), words))
        })
    }

    /// Whether the function that the goroutine was started to run is named as a loop.
    pub fn is_started_as_loop(self) -> bool {
        self.main_function().is_some_and(|function| has_word(function.name.verb(), LOOPING))
    }

    /// Whether the function that started it is named as one that connects to a server.
    pub fn was_started_by_dialling(self) -> bool {
        self.creator().is_some_and(|creator| {
            let verb = creator.name.verb();
            has_word(verb, &["dial", "connect"])
                || (has_word(verb, &["new"]) && has_word(verb, &["client"]))
        })
    }

    /// Whether it is a closure of a function that is named as one which makes a lasting object.
    pub fn was_started_by_a_constructor(self) -> bool {
        self.own_functions().next().is_some_and(|it| has_word(it.name.verb(), &["new", "init"]))
    }

    /// How many calls lie between the wait and the loop that the goroutine runs.
    pub fn calls_below_loop(self) -> usize {
        let below_entry = self.facts.depth.saturating_sub(1);
        let named = self.own_functions().position(|f| has_word(f.name.verb(), LOOPING));
        named.unwrap_or(below_entry).min(below_entry)
    }
}
