//! The line that `gdump extract` writes above a dump, for what Go's own text cannot say:
//! `# gdump: {stacks: 212, cut: true}`.
//!
//! It is public only for the other crates of gdump, and no part of the stable API. The line itself
//! is in saved files, so later releases must read it. Unknown keys are passed over.

use std::fmt::{self, Write};

use nom::Parser;
use nom::bytes::complete::tag;
use nom::combinator::map_opt;
use nom::sequence::preceded;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

use crate::grammar::tokens::{Parsed, braced_labels};
use crate::model::{Dump, Format, Frame, Labels, Producer};

pub(crate) const START: &str = "# gdump: ";

/// What a reader must know of the next dump.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mark {
    /// How many stacks follow.
    pub(crate) stacks: usize,
    pub(crate) format: Format,
    pub(crate) producer: Producer,
    pub(crate) time: Option<String>,
    /// The message of a panic that was recovered.
    pub(crate) caption: Option<String>,
    pub(crate) times_logged: u64,
    pub(crate) cut: bool,
    pub(crate) filtered: bool,
    pub(crate) aside: bool,
    pub(crate) repeat: bool,
    /// Whether the process crashed, though no heading says so.
    pub(crate) crashed: bool,
}

impl Mark {
    /// The mark for those goroutines of a dump that have these indexes, in order.
    pub fn new(dump: &Dump, is_aside: bool, shown: impl Iterator<Item = usize>) -> Self {
        let mut shown = shown.peekable();
        let first = dump.goroutine(0).filter(|_| shown.peek() == Some(&0));
        let has_recovered = dump.crash.is_none()
            && first.is_some_and(|first| first.trace().frames().iter().any(Frame::is_panic));
        let stacks = shown.count();
        Self {
            stacks,
            format: dump.format,
            producer: dump.producer,
            time: dump.time.as_ref().map(ToString::to_string),
            caption: dump.caption.clone().filter(|_| has_recovered),
            times_logged: dump.times_logged,
            cut: dump.cut,
            // One goroutine alone is never taken for a whole dump.
            filtered: dump.filtered || (1 < stacks && stacks < dump.goroutines().len()),
            aside: is_aside,
            repeat: dump.repeat,
            crashed: first.is_some() && dump.crash.as_ref().is_some_and(|it| !it.has_heading()),
        }
    }

    /// The mark for a whole traceback of this many goroutines.
    pub fn of_traceback(stacks: usize, producer: Producer) -> Self {
        Self {
            stacks,
            format: Format::Traceback,
            producer,
            time: None,
            caption: None,
            times_logged: 1,
            cut: false,
            filtered: false,
            aside: false,
            repeat: false,
            crashed: false,
        }
    }

    /// How many stacks it announces.
    pub fn stacks(&self) -> usize {
        self.stacks
    }

    /// Whether the dump, if it is alone in its text, is judged the same without the mark.
    pub fn is_needless(&self) -> bool {
        let (format, producer) = (self.format, self.producer);
        (format, producer, self.times_logged) == (Format::Traceback, Producer::Runtime, 1)
            && self.caption.is_none()
            && self.flags().iter().all(|(_, is_set)| !is_set)
    }

    fn flags(&self) -> [(&'static str, bool); 5] {
        [
            ("cut", self.cut),
            ("filtered", self.filtered),
            ("aside", self.aside),
            ("repeat", self.repeat),
            ("crashed", self.crashed),
        ]
    }

    pub(crate) fn parse(input: &[u8]) -> Parsed<'_, Self> {
        map_opt(preceded(tag(START), braced_labels), |pairs| Self::from_pairs(&pairs?)).parse(input)
    }

    fn from_pairs(pairs: &Labels) -> Option<Self> {
        fn named<T: DeserializeOwned>(name: Option<&str>) -> Option<T> {
            T::deserialize(StrDeserializer::<Error>::new(name?)).ok()
        }
        let is_set = |key| pairs.get(key) == Some("true");
        Some(Self {
            stacks: pairs.get("stacks")?.parse().ok()?,
            format: named(pairs.get("format")).unwrap_or(Format::Traceback),
            producer: named(pairs.get("producer")).unwrap_or(Producer::Runtime),
            time: pairs.get("time").map(str::to_owned),
            caption: pairs.get("message").map(str::to_owned),
            times_logged: pairs
                .get("logged")
                .and_then(|it| it.parse::<u32>().ok())
                .unwrap_or(1)
                .into(),
            cut: is_set("cut"),
            filtered: is_set("filtered"),
            aside: is_set("aside"),
            repeat: is_set("repeat"),
            crashed: is_set("crashed"),
        })
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{START}{{stacks: {}", self.stacks)?;
        for (key, _) in self.flags().iter().filter(|(_, is_set)| *is_set) {
            write!(f, ", {key}: true")?;
        }
        if self.times_logged > 1 {
            write!(f, ", logged: {}", self.times_logged)?;
        }
        if (self.format, self.producer) != (Format::Traceback, Producer::Runtime) {
            f.write_str(", format: \"")?;
            self.format.serialize(&mut *f)?;
            f.write_str("\", producer: \"")?;
            self.producer.serialize(&mut *f)?;
            f.write_char('"')?;
        }
        for (key, text) in [("time", &self.time), ("message", &self.caption)] {
            if let Some(text) = text {
                write!(f, ", {key}: {}", Quoted(text))?;
            }
        }
        f.write_char('}')
    }
}

/// Shows a text as Go shows a label: in quotes, and with nothing but printable ASCII.
#[derive(Debug)]
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for c in self.0.chars() {
            match c {
                '"' | '\\' => write!(f, "\\{c}")?,
                ' '..='~' => f.write_char(c)?,
                '\0'..='\x7f' => write!(f, "\\x{:02x}", u32::from(c))?,
                '\u{80}'..='\u{ffff}' => write!(f, "\\u{:04x}", u32::from(c))?,
                _ => write!(f, "\\U{:08x}", u32::from(c))?,
            }
        }
        f.write_char('"')
    }
}
