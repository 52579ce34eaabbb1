//! What the streams of an input produce together.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;

use super::headless::HeadlessStacks;
use super::tally::Tally;
use crate::model::{Crash, Dump, Position, Warning, WarningKind, size};
use crate::unwrap::StreamId;

#[derive(Debug)]
pub(super) struct Results {
    pub source: Arc<str>,
    pub dumps: Vec<Dump>,
    pub warnings: Vec<Warning>,
    pub strays: Tally,
    pub near_miss: Option<String>,
    has_warned_of_lone: bool,
    pub headless: HeadlessStacks,
    /// The estimated bytes of the dumps and the warnings.
    pub held_size: u64,
    /// Where the repeats are, if they are left out.
    pub skipped: Option<Vec<Position>>,
    /// The place in `dumps` of each logged stack, by its digest.
    logged: HashMap<u64, usize>,
    /// The latest dump of each stream is hashed only once another follows it.
    unhashed: HashMap<StreamId, Option<usize>>,
    /// The place in `dumps` of each that has been hashed.
    seen: HashMap<(StreamId, u64), usize>,
    hasher: RandomState,
}

impl Results {
    pub fn new(source: &str, skips_repeats: bool) -> Self {
        Self {
            source: source.into(),
            dumps: Vec::new(),
            warnings: Vec::new(),
            strays: Tally::default(),
            near_miss: None,
            has_warned_of_lone: false,
            headless: HeadlessStacks::default(),
            held_size: 0,
            skipped: skips_repeats.then(Vec::new),
            logged: HashMap::default(),
            unhashed: HashMap::default(),
            seen: HashMap::default(),
            hasher: RandomState::default(),
        }
    }

    pub fn warn(&mut self, kind: WarningKind, position: Position, message: String) {
        let warning = Warning::at(kind, &self.source, position, message);
        self.held_size += size::of_warning(&warning);
        self.warnings.push(warning);
    }

    pub fn warn_of_lone(&mut self, crash: &Crash, position: Position) {
        let message = format!(
            "\"{}\" is followed by no stack; GOTRACEBACK may be none, or the text cut",
            crash.message
        );
        self.near_miss = Some(message.clone());
        if !std::mem::replace(&mut self.has_warned_of_lone, true) {
            self.warn(WarningKind::Unread, position, message);
        }
    }

    /// Adds a dump. Only its own writer can repeat it: an equal one of another is another process.
    pub fn add(&mut self, mut dump: Dump, writer: StreamId) {
        if dump.aside
            && dump.lock_report.is_none()
            && let [trace] = dump.traces()
        {
            let first = *self.logged.entry(trace.digest()).or_insert(self.dumps.len());
            match self.dumps.get_mut(first) {
                Some(earlier) => earlier.times_logged += 1,
                None => self.push(dump),
            }
            return;
        }
        let mut first = None;
        if let Some(latest) = self.unhashed.insert(writer, None) {
            if let Some(index) = latest {
                let earlier = &self.dumps[index];
                // The second printing may lack the heading.
                for digest in [None, earlier.crash.as_ref()].map(|it| self.digest(earlier, it)) {
                    self.seen.insert((writer, digest), index);
                }
            }
            first = self.seen.get(&(writer, self.digest(&dump, dump.crash.as_ref()))).copied();
        }
        dump.repeat = first.is_some();
        match (first, &mut self.skipped) {
            (None, _) => _ = self.unhashed.insert(writer, Some(self.dumps.len())),
            (Some(first), Some(skipped)) if !dump.aside => {
                self.dumps[first].skipped_repeats += 1;
                return skipped.push(dump.position);
            }
            _ => {}
        }
        self.push(dump);
    }

    /// Adds a dump as it is.
    pub fn push(&mut self, dump: Dump) {
        self.held_size += dump.held_size();
        self.dumps.push(dump);
    }

    /// A hash of all that a dump says, time stamp included.
    fn digest(&self, dump: &Dump, crash: Option<&Crash>) -> u64 {
        let time = dump.time().map(ToString::to_string);
        let mut digest = self.hasher.hash_one(time);
        if let Some(Crash { message, details, .. }) = crash {
            // These two have addresses, which differ from one start to the next.
            let is_told =
                |line: &&String| !line.starts_with("[signal ") && !line.starts_with("PC=");
            for line in details.iter().filter(is_told).chain([message]) {
                digest = self.hasher.hash_one((digest, line));
            }
        }
        dump.goroutines().fold(digest, |digest, goroutine| {
            let who = (goroutine.id(), goroutine.count(), goroutine.wait_minutes());
            self.hasher.hash_one((digest, who, goroutine.trace().digest()))
        })
    }
}
