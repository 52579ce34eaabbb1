//! Reads the lines under a header, through whatever damage they have taken.

use nom::Parser;
use nom::combinator::all_consuming;

use super::draft::Draft;
use super::frame_cache::{Form, FrameCache, FrameId, Key, without_registers};
use super::tears::{is_end_of_location, starts_with_name};
use crate::format::cursor::Cursor;
use crate::format::headless;
use crate::format::interner::Interner;
use crate::format::section::ends_section;
use crate::format::settings::{NotPristine, Settings};
use crate::grammar::line::{self, Line, Marker};
use crate::grammar::location::{Location, ends_in_offset};
use crate::model::FrameKind;

/// How many lines of other text can stand between two lines of one goroutine.
const MAX_FOREIGN_LINES: usize = 200;

/// The first line of a frame, waiting for its location.
#[derive(Debug, Clone, Copy)]
enum Pending<'a> {
    Call { function: &'a [u8], arguments: &'a [u8] },
    Creator { function: &'a [u8], parent: Option<u64> },
    Name(&'a [u8]),
}

enum Step {
    Taken,
    Foreign,
    End,
}

pub(super) struct Body<'a, 'r> {
    draft: &'r mut Draft,
    frames: &'r mut FrameCache,
    interner: &'r mut Interner,
    settings: Settings,
    /// Ginkgo marks lines with `>`, quotes source, and drops the words `created by`.
    ginkgo: bool,
    pending: Option<(Pending<'a>, &'a [u8])>,
    /// What may be the pending frame's location, cut short.
    location_stub: Option<&'a [u8]>,
    last_line: &'a [u8],
    /// Whether the other text since the last frame may hold the start of the next.
    is_torn: bool,
}

impl<'a, 'r> Body<'a, 'r> {
    #[inline]
    pub fn new(
        draft: &'r mut Draft,
        frames: &'r mut FrameCache,
        interner: &'r mut Interner,
        settings: Settings,
        ginkgo: bool,
    ) -> Self {
        Self {
            draft,
            frames,
            interner,
            settings,
            ginkgo,
            pending: None,
            location_stub: None,
            last_line: b"",
            is_torn: false,
        }
    }

    /// Reads to the end of the goroutine, and leaves the cursor after its last line.
    #[inline]
    pub fn read(mut self, cursor: &mut Cursor<'a>) -> Result<(), NotPristine> {
        self.known_frames(cursor);
        let next = cursor.rest().strip_prefix(b"\n").unwrap_or(cursor.rest());
        if self.draft.outline.creator.is_some() && next.starts_with(b"goroutine ") {
            return Ok(());
        }
        self.read_by_grammar(cursor)
    }

    /// Takes frames for as long as they have been seen before.
    #[inline]
    fn known_frames(&mut self, cursor: &mut Cursor<'a>) {
        while self.draft.stack().creator.is_none()
            && let Some(hit) = self.frames.next_frame(cursor.rest())
        {
            if self.draft.text.is_some() {
                let mut lines = *cursor;
                self.draft.write(&[lines.next_line().unwrap_or_default()]);
                self.draft.write(&[b"\t", lines.next_line().unwrap_or_default()]);
            }
            match self.frames.entry(hit.id) {
                entry if entry.form == Form::Creator => {
                    let parent = line::parent(hit.tail).ok().and_then(|(_, parent)| parent);
                    self.draft.add_creator(hit.id, parent);
                }
                entry => self.draft.add_call(hit.id, entry, hit.tail),
            }
            cursor.skip_to(hit.rest, 2);
        }
    }

    fn read_by_grammar(&mut self, cursor: &mut Cursor<'a>) -> Result<(), NotPristine> {
        let mut ahead = *cursor;
        let mut skipped = 0;
        while skipped < MAX_FOREIGN_LINES
            && let Some(untrimmed) = ahead.next_untrimmed()
        {
            let text = untrimmed.trim_ascii();
            if text.is_empty() {
                skipped += 1;
                continue;
            }
            if ends_section(untrimmed, ahead) {
                break;
            }
            if skipped > 0 && self.is_logged_stack(text, ahead) {
                self.pending = None;
                break;
            }
            self.settings.check(text)?;
            let text = text.strip_prefix(b"> ").filter(|_| self.ginkgo).unwrap_or(text);
            let is_indented = untrimmed[0].is_ascii_whitespace();
            let is_last = ahead.rest().is_empty() && !cursor.rest().ends_with(b"\n");
            let step = match line::split_joined(text).filter(|_| !self.awaits_location()) {
                Some((function, place)) => self.take_joined(function, place, skipped > 0),
                None => self.take(text, is_indented, skipped > 0, is_last),
            };
            self.last_line = text;
            match step {
                Step::End => break,
                Step::Foreign => {
                    self.settings.foreign_line()?;
                    self.is_torn |=
                        self.pending.is_none() && !self.ginkgo && starts_with_name(text);
                    skipped += 1;
                }
                Step::Taken => {
                    self.draft.damaged |= std::mem::take(&mut self.is_torn);
                    if self.pending.is_none() {
                        self.last_line = b"";
                        self.known_frames(&mut ahead);
                    }
                    (*cursor, skipped) = (ahead, 0);
                }
            }
        }
        self.draft.unfinished |= self.give_up_pending();
        Ok(())
    }

    fn take_joined(&mut self, function: &'a [u8], place: &'a [u8], after_gap: bool) -> Step {
        let step = match line::classify(function) {
            Line::Name(name) if self.draft.stack().creator.is_none() => {
                self.expect(Pending::Call { function: name, arguments: b"" }, function)
            }
            _ => self.take(function, false, after_gap, false),
        };
        match step {
            Step::Taken => self.take(place, true, false, false),
            other => other,
        }
    }

    fn take(&mut self, text: &'a [u8], is_indented: bool, after_gap: bool, is_last: bool) -> Step {
        let kind = line::classify(text);
        if let Line::Marker(Marker::Ancestor(id)) = kind {
            self.draft.damaged |= self.give_up_pending();
            self.draft.ancestors.push((id, Default::default()));
            self.draft.write(&[text]);
            return Step::Taken;
        }
        // What is left of a location that other text has cut in two.
        self.draft.damaged |= !after_gap && self.pending.is_none() && is_end_of_location(text);
        if self.draft.stack().creator.is_some() {
            return if matches!(kind, Line::Other | Line::Name(_)) {
                Step::Foreign
            } else {
                Step::End
            };
        }
        match kind {
            Line::Call { function, .. } if after_gap && self.is_bottom_reached(function) => {
                Step::End
            }
            Line::Call { arguments, .. } if self.awaits_location() && !is_arguments(arguments) => {
                Step::Foreign
            }
            // A logger's `main.go:31 starting`.
            Line::Location(place, length)
                if !place.has_offset
                    && !is_indented
                    && text[length..].iter().any(u8::is_ascii_alphabetic) =>
            {
                Step::Foreign
            }
            // The end of a long location that was folded, since no name stands above it.
            Line::ForeignLocation(None) if self.last_line.is_empty() => Step::Foreign,
            Line::Call { function, arguments } => {
                self.draft.damaged |= !self.last_line.is_empty() && !line::is_qualified(function);
                self.expect(Pending::Call { function, arguments }, text)
            }
            Line::Creator { function, parent } => {
                // Upside down, a header is followed by the end of the goroutine before it.
                self.draft.upside_down = self.draft.damaged
                    && self.draft.outline.frames.len() == 1
                    && self.pending.is_none();
                self.expect(Pending::Creator { function, parent }, text)
            }
            Line::Location(place, length) => {
                let is_inlined =
                    matches!(self.pending, Some((Pending::Call { arguments: b"...", .. }, _)));
                self.draft.unfinished |=
                    is_last && !place.has_offset && !is_inlined && !self.ginkgo;
                self.draft.damaged |= after_gap && self.has_creator_with_other_text();
                // A record of the log, where more digits of the line number may have stood.
                self.draft.damaged |= !place.has_offset && text[length..].starts_with(b"{");
                let is_whole_line = length == text.len();
                // An inlined call has no offset, so only its place in the stack vouches for the line.
                let is_frame = if place.has_offset {
                    is_whole_line || is_indented
                } else {
                    is_whole_line && is_indented && (!after_gap || self.is_torn) && !self.ginkgo
                };
                self.locate(place, &text[..length], is_frame)
            }
            Line::ForeignLocation(place) => self.foreign_frame(place, text),
            Line::Marker(marker) => self.mark(marker, text),
            Line::Name(_) | Line::Other if self.may_be_cut_location(text) => {
                self.location_stub = Some(text);
                self.draft.unfinished |= is_last;
                if is_indented { self.expect_nothing() } else { Step::Foreign }
            }
            Line::Name(name)
                if self.ginkgo || matches!(self.pending, None | Some((Pending::Name(_), _))) =>
            {
                self.pending = Some((Pending::Name(name), text));
                self.draft.unfinished |= is_last;
                Step::Foreign
            }
            Line::Name(_) | Line::Other => Step::Foreign,
        }
    }

    fn awaits_location(&self) -> bool {
        matches!(self.pending, Some((Pending::Call { .. } | Pending::Creator { .. }, _)))
    }

    fn has_creator_with_other_text(&self) -> bool {
        self.pending.is_some_and(|(_, text)| {
            line::creator(text)
                .is_ok_and(|(rest, (name, _))| !rest.is_empty() || !line::is_name(name))
        })
    }

    /// Whether the stack has already ended, so that a call after a gap belongs to something else.
    fn is_bottom_reached(&mut self, next: &[u8]) -> bool {
        let last =
            self.draft.stack().frames.last().map(|&id| self.frames.entry(id).frame.function());
        self.pending.is_none()
            && (last == Some("runtime.goexit")
                || (last == Some("main.main") && !next.starts_with(b"runtime.")))
    }

    /// Whether a stack that a logger wrote starts here. It has neither arguments nor offsets.
    fn is_logged_stack(&self, text: &[u8], mut after: Cursor<'_>) -> bool {
        !self.ginkgo
            && !self.awaits_location()
            && !text.ends_with(b")")
            && headless::starts(text, after)
            && !after.next_line().is_some_and(ends_in_offset)
    }

    fn may_be_cut_location(&self, text: &[u8]) -> bool {
        let first_word = text.split(|&byte| byte == b' ').next().unwrap_or(text);
        let is_path = first_word.contains(&b'/')
            && !first_word.contains(&b'(')
            && !first_word[0].is_ascii_digit();
        self.pending.is_some() && !self.ginkgo && is_path
    }

    fn expect(&mut self, pending: Pending<'a>, text: &'a [u8]) -> Step {
        self.draft.damaged |= self.give_up_pending();
        self.pending = Some((pending, text));
        Step::Taken
    }

    fn expect_nothing(&mut self) -> Step {
        self.draft.damaged |= self.give_up_pending();
        Step::Taken
    }

    fn mark(&mut self, marker: Marker, text: &[u8]) -> Step {
        self.expect_nothing();
        match marker {
            Marker::Elided(count) => self.draft.add_gap(count),
            Marker::Unavailable => self.draft.unavailable = true,
            Marker::UnnamedForeign => {
                self.add_irregular(line::UNNAMED_FOREIGN.as_bytes(), b"", None, FrameKind::Foreign)
            }
            Marker::Ancestor(_) => {}
        }
        self.draft.write(&[if matches!(marker, Marker::Unavailable) { b"\t" } else { b"" }, text]);
        Step::Taken
    }

    /// A C function's name is free text, so only the line under it gives it away.
    fn foreign_frame(&mut self, place: Option<Location<'_>>, text: &[u8]) -> Step {
        let name = self.last_line;
        self.is_torn = false;
        self.pending = None;
        self.add_irregular(name, text, place.map(|p| (p.file, Some(p.line))), FrameKind::Foreign);
        self.draft.write(&[name, b"\n\t", text]);
        Step::Taken
    }

    fn locate(&mut self, place: Location<'_>, text: &[u8], is_frame: bool) -> Step {
        let location = without_registers(text);
        let source = Some((place.file, Some(place.line)));
        self.location_stub = None;
        match self.pending.take() {
            Some((Pending::Call { function, arguments }, call)) => {
                let form = Form::of_call(arguments);
                let kind =
                    if form == Form::InlinedCall { FrameKind::Inlined } else { FrameKind::Go };
                let id = self.intern(Key { function, location, form }, source, kind);
                self.draft.add_call(id, self.frames.entry(id), arguments);
                self.draft.write(&[call]);
            }
            Some((Pending::Creator { function, parent }, creator)) => {
                let id = self.intern(
                    Key { function, location, form: Form::Creator },
                    source,
                    FrameKind::Go,
                );
                self.draft.add_creator(id, parent);
                self.draft.write(&[creator]);
            }
            Some((Pending::Name(function), _)) if self.ginkgo => {
                let id = self.intern(
                    Key { function, location, form: Form::Creator },
                    source,
                    FrameKind::Go,
                );
                self.draft.add_creator(id, None);
                self.draft.write(&[b"created by ", function]);
            }
            pending if pending.is_some() || is_frame => {
                let function = match pending {
                    Some((Pending::Name(name), _)) => name,
                    _ => b"unknown",
                };
                self.add_irregular(function, location, source, FrameKind::Go);
                self.draft.write(&[function, b"(...)"]);
                self.draft.damaged = true;
            }
            _ => return Step::Foreign,
        }
        self.draft.write(&[b"\t", text]);
        Step::Taken
    }

    /// Keeps what there is of a frame whose location never came. Says whether there was one.
    fn give_up_pending(&mut self) -> bool {
        let stub = self.location_stub.take();
        let Some((pending, text)) = self.pending.take().filter(|_| !self.ginkgo) else {
            return false;
        };
        let (location, source) = (stub.unwrap_or_default(), stub.map(|file| (file, None)));
        match pending {
            Pending::Call { arguments, .. } if !is_arguments(arguments) => {
                return false;
            }
            Pending::Name(_) if stub.is_none() => return false,
            Pending::Call { function, .. } | Pending::Name(function) => {
                self.add_irregular(function, location, source, FrameKind::Go);
            }
            Pending::Creator { function, parent } => {
                let id = self.intern(
                    Key { function, location, form: Form::Irregular },
                    source,
                    FrameKind::Go,
                );
                self.draft.add_creator(id, parent);
            }
        }
        self.draft.write(&[text]);
        if let Some(stub) = stub {
            self.draft.write(&[b"\t", stub]);
        }
        true
    }

    fn add_irregular(
        &mut self,
        function: &[u8],
        location: &[u8],
        source: Source<'_>,
        kind: FrameKind,
    ) {
        let id = self.intern(Key { function, location, form: Form::Irregular }, source, kind);
        self.draft.stack().frames.push(id);
    }

    fn intern(&mut self, key: Key<'_>, source: Source<'_>, kind: FrameKind) -> FrameId {
        self.frames.find(key).unwrap_or_else(|| {
            let (file, line) = source.unzip();
            self.frames.insert(key, self.interner.frame(key.function, file, line.flatten(), kind))
        })
    }
}

/// A file and a line, as far as they are known.
type Source<'a> = Option<(&'a [u8], Option<u32>)>;

fn is_arguments(text: &[u8]) -> bool {
    all_consuming(line::argument_text).parse(text).is_ok()
}
