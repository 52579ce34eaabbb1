//! Weighs the evidence for a prefix or a suffix on every line.

use super::Evidence;
use crate::grammar::line::{self, Line};
use crate::grammar::location::location;
use crate::grammar::pprof_traces;
use crate::unwrap::anchor;
use crate::unwrap::parts::Parts;
use crate::unwrap::prefix::{self, Prefix};
use crate::unwrap::wrapper::Shape;

impl Evidence<'_> {
    pub(super) fn next_lines_are_bare(&self) -> bool {
        let second = self.ahead.texts().nth(1);
        second.is_some_and(|text| {
            text.starts_with(b"\t") && is_bare_location(text) && !self.line.text.starts_with(b"\t")
        })
    }

    /// The text after a bare anchor, if most locations are followed by its like.
    pub(super) fn recurring_suffix(&self, after: &[u8]) -> Option<Shape> {
        let shape = Shape::Prefix(Some(Prefix::new(b"", after)).filter(Prefix::has_suffix)?);
        let is_followed =
            |text: &[u8]| anchor::after_location(text).map(|rest| !rest.trim_ascii().is_empty());
        let mut parts = Parts::default();
        let (mut with, mut without) = (0, 0);
        for text in self.ahead.texts() {
            let payload = shape.split(text, &mut parts).map(|()| &text[parts.payload.clone()]);
            match is_followed(text) {
                Some(true) if payload.and_then(is_followed) == Some(false) => with += 1,
                Some(false) => without += 1,
                _ => {}
            }
        }
        (with > without).then_some(shape)
    }

    /// The shape that uncovers the most frames: all of `before`, its first words (a message
    /// can introduce the dump), or any number of words up to a mark.
    fn best_prefix(&self, before: &[u8], after: &[u8]) -> Prefix {
        const SAMPLE_LINES: usize = 32;

        let mut parts = Parts::default();
        let mut uncovered = |prefix: &Prefix| {
            let uncovers = |text: &&[u8]| {
                parts.fields.clear();
                let payload = prefix.split(text, &mut parts).map(|()| &text[parts.payload.clone()]);
                payload.is_some_and(|text| {
                    is_only_location(text) || is_call(text) || text.starts_with(b"#\t")
                })
            };
            self.ahead.texts().take(SAMPLE_LINES).filter(uncovers).count()
        };
        let whole = Prefix::new(before, after);
        let mut best = (uncovered(&whole), whole.clone());
        let shorter = prefix::shorter(before).map(|start| Prefix::new(start, after));
        for prefix in shorter.chain(whole.of_varying_length(before)) {
            let count = uncovered(&prefix);
            if count > best.0 {
                best = (count, prefix);
            }
        }
        best.1
    }

    /// The prefix of a log that takes an indented line for more of the line above it.
    pub(super) fn prefix_of_unindented_lines(&self, before: &[u8]) -> Option<Shape> {
        let shape = Shape::Prefix(Prefix::new(before, b"").sparing_indented_lines());
        let mut parts = Parts::default();
        let mut calls = self
            .ahead
            .texts()
            .zip(self.ahead.texts().skip(1))
            .filter(|(_, next)| next.starts_with(b"\t") && is_bare_location(next))
            .map(|(call, _)| call)
            .peekable();
        let is_prefixed = |text: &[u8]| {
            !is_call(text)
                && shape.split(text, &mut parts).is_some()
                && is_call(&text[parts.payload.clone()])
        };
        (calls.peek().is_some() && calls.take(3).all(is_prefixed)).then_some(shape)
    }

    /// The prefix of a rule of `pprof -traces`, whose frames have no locations to go by.
    pub(super) fn prefix_of_rules(&self, before: &[u8]) -> Option<Shape> {
        let is_rule = |text: &[u8]| text.starts_with(pprof_traces::RULE.as_bytes());
        let shape = Shape::Prefix(Prefix::new(before, b""));
        let mut parts = Parts::default();
        let has_rule = |text: &[u8]| {
            shape.split(text, &mut parts).is_some() && is_rule(&text[parts.payload.clone()])
        };
        (is_rule(&self.line.text[before.len()..]) && self.ahead.texts().any(has_rule))
            .then_some(shape)
    }

    /// The prefix of the anchor's line, if more of the stack's lines have it than lack it.
    pub(super) fn recurring_prefix(&self, before: &[u8], after: &[u8]) -> Option<Shape> {
        let shape = Shape::Prefix(self.best_prefix(before, after));
        let mut parts = Parts::default();
        let (mut with, mut without) = (0, 0);
        for text in self.ahead.texts() {
            let payload = shape.split(text, &mut parts).map(|()| &text[parts.payload.clone()]);
            if payload.is_some_and(|payload| anchor::location_hint(payload).is_some())
                && !text.starts_with(b"#\t")
            {
                with += 1;
            } else if is_bare_location(text) || text.starts_with(b"#\t") {
                without += 1;
            }
        }
        let is_cut_short = with + without == 0
            && !self.ahead.is_full()
            && self.ahead.texts().next().is_some_and(|text| {
                shape.split(text, &mut parts).is_some() && anchor::call_hint(text)
            });
        (with > without || is_cut_short).then_some(shape)
    }
}

fn is_bare_location(text: &[u8]) -> bool {
    location(text.trim_ascii())
        .is_some_and(|(place, _)| !place.file.contains(&b' ') || place.has_offset)
}

/// Stricter, since a prefix can itself end in the `file.go:12` of a logger.
fn is_only_location(text: &[u8]) -> bool {
    location(text.trim_ascii()).is_some_and(|(place, rest)| place.has_offset && rest.is_empty())
}

fn is_call(text: &[u8]) -> bool {
    matches!(line::classify(text.trim_ascii()), Line::Call { .. } | Line::Creator { .. })
}
