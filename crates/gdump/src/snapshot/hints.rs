//! What the names on a stack suggest. A hint lowers a level by one step, and ranks a guess lower.

use super::GroupRef;
use crate::names::has_word;

/// Words that suggest a wait is meant.
pub(crate) struct Hint {
    pub name: &'static str,
    /// How many of the innermost functions it is looked for in. Those further out say only who
    /// needs the wait.
    calls: usize,
    words: &'static [&'static str],
}

#[rustfmt::skip]
pub(crate) const HINTS: [Hint; 2] = [
    Hint { name: "named-as-lasting", calls: 3, words: &[
        "stream", "watch", "subscribe", "subscription", "listen", "poll", "longpoll", "tail",
        "follow", "pump", "tunnel", "websocket", "ws", "sse", "events", "changes", "updates",
        "hijack", "upgrade", "supervise", "supervisor", "monitor",
    ] },
    Hint { name: "named-as-loop", calls: 1, words: &[
        "run", "loop", "serve", "work", "main", "daemon",
    ] },
];

impl GroupRef<'_> {
    /// Whether the name of the function that started it suggests a connection or a stream.
    pub fn is_started_as_lasting(self) -> bool {
        self.snapshot.uses(HINTS[0].name)
            && self.creator().is_some_and(|it| it.name.has_word(HINTS[0].words))
    }

    /// The first hint that the innermost functions' names give.
    pub fn hint(self) -> Option<&'static str> {
        let is_given = |hint: &&Hint| {
            let mut innermost = self.callers().take(hint.calls);
            self.snapshot.uses(hint.name)
                && innermost.any(|function| match hint.calls {
                    1 => has_word(function.name.verb(), hint.words),
                    _ => function.name.has_word(hint.words),
                })
        };
        HINTS.iter().find(is_given).map(|hint| hint.name)
    }
}
