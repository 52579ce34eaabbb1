//! Works out, from an anchor and the lines near it, what the outermost wrapping is.

mod affix;

use std::ops::Range;

use memchr::memmem;

use super::backlog::Backlog;
use super::cell::Cell;
use super::dense::{self, Dense};
use super::escapes::{self, Escape};
use super::field::{self, Field, Place};
use super::line::Line;
use super::parts::Parts;
use super::prefix::{self, Prefix};
use super::unfold::Fold;
use super::wrapper::{Shape, Wrapper};
use super::{anchor, naming};

/// What to do with an anchor's line and those that follow.
#[derive(Debug)]
pub(super) enum Plan {
    /// The lines are bare. Text before this first one is not repeated.
    Plain,
    Dense(Dense),
    Folded(Fold),
    Wrapped(Wrapper),
    /// The anchor is a quotation in some message, and no dump follows.
    Ignore,
}

pub(super) struct Evidence<'a> {
    pub line: Line<'a>,
    pub anchor: Range<usize>,
    pub behind: &'a Backlog,
    pub ahead: &'a Backlog,
    pub may_be_folded: bool,
}

impl Evidence<'_> {
    pub fn plan(&self) -> Plan {
        let text = self.line.text;
        let (before, after) = (&text[..self.anchor.start], &text[self.anchor.end..]);

        if let Some(prefix) = container_prefix(before, after) {
            return self.wrapped(Shape::Prefix(Prefix::new(prefix, b"")));
        }
        let field = self.labelled_field();
        if let Some(escape) = self.whole_line_escape(field.map(|(label, _)| label)) {
            return self.wrapped(Shape::Escaped(escape));
        }
        if let Some(records) = field.and_then(|(label, rest)| dense::between_records(rest, label)) {
            return prefix_of_record(before)
                .map_or(Plan::Dense(records), |shape| self.wrapped(shape));
        }
        if let Some(fold) = self.folded(|lines| Fold::of_string(after, lines)) {
            return fold;
        }
        if let Some(shape) = self.record().filter(|_| self.line.complete) {
            return self.wrapped(shape);
        }
        if let Some(fold) = self.folded(Fold::of_paragraph) {
            return fold;
        }
        if let Some(dense) = dense::detect(after) {
            return Plan::Dense(dense);
        }
        if before.trim_ascii().is_empty() {
            return match self.recurring_suffix(after) {
                Some(shape) => self.wrapped(shape),
                None => self.folded(Fold::detect).unwrap_or(Plan::Plain),
            };
        }
        if let Some(shape) =
            self.prefix_of_unindented_lines(before).or_else(|| self.prefix_of_rules(before))
        {
            return self.wrapped(shape);
        }
        if !self.next_lines_are_bare()
            && let Some(shape) = self.recurring_prefix(before, after)
        {
            return self.wrapped(shape);
        }
        let stack_follows =
            self.ahead.texts().take(8).any(|text| anchor::location_hint(text).is_some());
        if stack_follows || (self.ahead.is_empty() && text.ends_with(b"]:")) {
            Plan::Plain
        } else {
            Plan::Ignore
        }
    }

    fn folded(&self, detect: impl FnOnce(&[&[u8]]) -> Option<Fold>) -> Option<Plan> {
        let lines = self.may_be_folded.then(|| self.lines().collect::<Vec<_>>())?;
        detect(&lines).map(Plan::Folded)
    }

    /// The label of the quoted field that holds the anchor, and the text after the field.
    fn labelled_field(&self) -> Option<(&[u8], &[u8])> {
        let text = self.line.text;
        let string = field::strings(text).find(|string| string.end > self.anchor.start);
        let string = string.filter(|string| string.start <= self.anchor.start)?;
        Some((field::label_before(&text[..string.start - 1])?, &text[string.end..]))
    }

    /// The escape of the whole line. One inside a field is left to the layer that gets the field.
    fn whole_line_escape(&self, label: Option<&[u8]>) -> Option<Escape> {
        let text = self.line.text;
        let (before, after) = (&text[..self.anchor.start], &text[self.anchor.end..]);
        let escape = anchor::escape_at(&text[self.anchor.start..])
            .or_else(|| self.is_markup(before, after).then_some(Escape::Markup))
            .or_else(|| {
                self.ahead.texts().any(escapes::has_markdown).then_some(Escape::Markdown)
            })?;
        let is_in_tag = before.iter().take_while(|&&byte| byte != b'"').any(|&byte| byte == b'<');
        let is_attribute = |label: &[u8]| is_in_tag && label.ends_with(b"=");
        label.is_none_or(is_attribute).then_some(escape)
    }

    fn is_markup(&self, before: &[u8], after: &[u8]) -> bool {
        const OPENERS: [&[u8]; 5] = [b"<pre", b"<html", b"<testsuite", b"<system-", b"<code"];
        let has = |text: &[u8], needle: &[u8]| memmem::find(text, needle).is_some();
        let opens_document = |text: &[u8]| {
            OPENERS.iter().any(|opener| text.trim_ascii_start().starts_with(opener))
                && escapes::has_markup(text)
        };
        (before.trim_ascii_end().ends_with(b">") && escapes::has_markup(before))
            || before.ends_with(b"&quot;")
            || before.ends_with(b"&#34;")
            || escapes::markup_item(after).is_some()
            || self.behind.texts().any(opens_document)
            || self
                .ahead
                .texts()
                .any(|text| has(text, b"&lt;autogenerated") || has(text, b"{&quot;"))
    }

    /// The shape of a record that has the anchor in one of its fields.
    fn record(&self) -> Option<Shape> {
        let text = self.line.text;
        let cell = || Cell::detect(text, &self.anchor, self.ahead.texts()).map(Shape::Cell);
        let has_doubled_quotes = memmem::find(&text[..self.anchor.start], b"\"\":").is_some();
        if has_doubled_quotes && let Some(cell) = cell() {
            return Some(cell);
        }
        let Some((index, string)) = field::strings(text)
            .enumerate()
            .find(|(_, string)| string.contains(&self.anchor.start))
        else {
            return cell().filter(|_| !anchor::has_frames(&text[self.anchor.end..]));
        };
        let goes_on_in_other_strings =
            !anchor::has_frames(&text[self.anchor.end.min(string.end)..string.end])
                && anchor::has_frames(&text[string.end..]);
        if string.end == text.len()
            || goes_on_in_other_strings
            || anchor::find(&text[string.end..]).is_some()
        {
            return None;
        }

        let has_escapes = |text: &[u8]| {
            memmem::find(text, b"\\t").is_some() || memmem::find(text, b"\\n").is_some()
        };
        let place = match field::label_before(&text[..string.start - 1]) {
            Some(label) => Place::Label(label.to_vec()),
            None if has_escapes(text) || self.ahead.texts().take(32).any(has_escapes) => {
                Place::Nth(index)
            }
            None => return cell(),
        };
        if let Some(prefix) = prefix_of_record(&text[..string.start]) {
            return Some(prefix);
        }
        let mut field = Field::new(place, text, &string);
        field.has_line_breaks = self.values_end_their_lines(&field);
        Some(Shape::Field(field))
    }

    /// Whether the field's values carry their own line breaks.
    fn values_end_their_lines(&self, field: &Field) -> bool {
        /// A log that splits long lines does so at a size well above this.
        const MIN_PIECE_BYTES: usize = 1000;
        let mut parts = Parts::default();
        let mut values = self.lines().filter_map(|text| {
            field.split(text, &mut parts)?;
            let mut value = Vec::new();
            parts.escape.undo(&text[parts.payload.clone()], &mut value);
            Some(value)
        });
        let Some(first) = values.next() else { return false };
        let later: Vec<_> = values.collect();
        let with_break =
            later.iter().chain([&first]).filter(|value| value.ends_with(b"\n")).count();
        let stops_in_string = || field::strings(&first).any(|string| string.end == first.len());
        let is_piece = first.len() >= MIN_PIECE_BYTES
            && !first.ends_with(b"\n")
            && (with_break > 0
                || stops_in_string()
                || later.first().is_some_and(|next| next.len() == first.len()));
        is_piece || (with_break > 1 && 4 * with_break > later.len() + 1)
    }

    fn lines(&self) -> impl Iterator<Item = &[u8]> {
        [self.line.text].into_iter().chain(self.ahead.texts())
    }

    fn wrapped(&self, shape: Shape) -> Plan {
        let naming_fields = naming::fields(&shape, self.lines());
        Plan::Wrapped(Wrapper::new(shape, naming_fields, self.line.text))
    }
}

/// A container runtime's prefix, unless it is inside a string or the log was flattened since.
fn container_prefix<'a>(before: &'a [u8], after: &[u8]) -> Option<&'a [u8]> {
    let prefix = &before[..prefix::container_prefix_length(before)?];
    let is_in_string = field::strings(prefix).any(|string| string.end == prefix.len());
    (!is_in_string && prefix::container_prefix_length(after).is_none()).then_some(prefix)
}

/// The words before the brace that opens a record.
fn prefix_of_record(text: &[u8]) -> Option<Shape> {
    let outside = &text[..memchr::memchr(b'{', text)?];
    (outside.ends_with(b" ") && !outside.trim_ascii().is_empty() && !outside.contains(&b'"'))
        .then(|| Shape::Prefix(Prefix::new(outside, b"")))
}
