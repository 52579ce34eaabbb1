//! Turns one block of a traceback into a row.

use std::hash::{BuildHasher, Hasher};

use foldhash::HashMap;

use super::body::Body;
use super::draft::{Draft, Outline};
use super::frame_cache::{Form, FrameCache};
use super::header_cache::{Header, HeaderCache};
use super::skim::Skim;
use crate::Limit;
use crate::format::batch::{Batch, Event};
use crate::format::cursor::{Cursor, Spot};
use crate::format::interner::Interner;
use crate::format::settings::{NotPristine, Settings};
use crate::format::stacks::{Known, Stack, Stacks};
use crate::grammar::header::Ending;
use crate::model::{
    Ancestor, Frame, GoroutineId, Labels, Pointer, Row, Trace, TraceParts, WaitClass, Who,
};

/// A header line, taken apart.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Head<'a> {
    pub id: u64,
    /// The text before the bracket.
    pub start: &'a [u8],
    pub bracket: &'a [u8],
    pub spot: Spot,
}

#[derive(Debug, Default)]
pub(crate) struct TracebackReader {
    headers: HeaderCache,
    frames: FrameCache,
    /// What this thread has seen, by the hash of a text or of an outline. It needs no lock.
    seen: HashMap<u64, Known>,
    skim: Skim,
    batch_labels: HashMap<Labels, u32>,
    draft: Draft,
}

impl TracebackReader {
    pub fn start_batch(&mut self) {
        self.batch_labels.clear();
    }

    pub fn remembered_frames(&self) -> usize {
        self.frames.len()
    }

    /// Reads the goroutine whose header has just been passed.
    #[inline]
    pub fn read(
        &mut self,
        head: Head<'_>,
        cursor: &mut Cursor<'_>,
        batch: &mut Batch,
        interner: &mut Interner,
        settings: Settings,
    ) -> Result<(), NotPristine> {
        let header = match self.headers.find(head.bracket) {
            Some(header) => header,
            None => {
                settings.check(head.bracket)?;
                self.headers.insert(head.bracket, &batch.store.hasher)
            }
        };
        if header.length < head.bracket.len() || header.ending != Ending::Colon {
            settings.foreign_line()?;
        }

        let draft = &mut self.draft;
        draft.reset(settings.keep_text);
        // Labels that the grammar could not read, or other text with a bracket of its own.
        let unread = &head.bracket[header.length..];
        draft.damaged = !unread.is_empty()
            && header.ending == Ending::Bracket
            && (unread.starts_with(b" {") || header.class == WaitClass::Unknown);
        draft.waits_on_lock = header.class == WaitClass::Lock;
        let closing: &[u8] = match header.ending {
            Ending::Colon => b"",
            Ending::Bracket => b":",
            Ending::Cut => b"]:",
        };
        draft.write(&[head.start, &head.bracket[..header.length], closing]);

        let (text, mut hasher) = (cursor.rest(), batch.store.hasher.build_hasher());
        hasher.write_u64(header.status_hash);
        // A crash prints one running goroutine, often with no creator at which a skim would stop.
        let is_plain = header.ending == Ending::Colon && header.class != WaitClass::Running;
        // A name that is over the limit must be refused wherever it stands.
        let hash = (is_plain.then(|| self.skim.read(text, hasher)).flatten())
            .filter(|_| self.skim.length as u64 <= settings.limits.token_length);
        if let Some(known) = hash.and_then(|hash| self.find(hash, &batch.store))
            && let Some(id) = GoroutineId::new(head.id)
        {
            self.take_skimmed(known, cursor);
            self.add_row(id, known.stack, header, head.spot, batch);
            return Ok(());
        }

        let is_ginkgo = header.ending == Ending::Bracket;
        Body::new(&mut self.draft, &mut self.frames, interner, settings, is_ginkgo).read(cursor)?;
        // Prose can look like a header, but then no stack follows and the state is no state.
        let is_prose = self.draft.is_empty()
            && header.ending != Ending::Colon
            && header.class == WaitClass::Unknown;
        if self.draft.outline.frames.len() as u64 > settings.limits.stack_frames {
            batch.notice(head.spot, Event::OverLimit(Limit::StackFrames));
        } else if is_prose && header.ending == Ending::Cut {
            batch.notice(head.spot, Event::HeaderStub);
        } else if !is_prose && let Some(id) = GoroutineId::new(head.id) {
            let length = text.len() - cursor.rest().len();
            let hash = hash.filter(|_| length == self.skim.length && self.skim.is_tidy(text));
            let stack = self.learn(hash, &header, &batch.store);
            let is_cut = header.ending == Ending::Cut;
            self.add_ancestors(batch);
            self.add_row(id, stack, header, head.spot, batch);
            if self.draft.unfinished || self.draft.is_empty() {
                batch.notice(head.spot, Event::Unfinished);
            } else if self.draft.damaged || is_cut {
                batch.notice(head.spot, Event::Damaged { upside_down: self.draft.upside_down });
            }
        }
        Ok(())
    }

    #[inline]
    fn find(&mut self, hash: u64, store: &Stacks) -> Option<Known> {
        let own = self.seen.get(&hash).copied();
        own.or_else(|| store.find(hash).inspect(|&known| _ = self.seen.insert(hash, known)))
    }

    /// Does for a known stack what reading its body would do.
    #[inline]
    fn take_skimmed(&mut self, known: Known, cursor: &mut Cursor<'_>) {
        let Self { skim, draft, .. } = self;
        let (body, rest) = cursor.rest().split_at(skim.length);
        for (first, mut left) in [0, u64::BITS].into_iter().zip(known.with_pointers) {
            while left != 0 {
                let frame = first + left.trailing_zeros();
                let (start, end) = skim.arguments[frame as usize];
                let is_system_call = known.system_calls.unbounded_shr(frame) & 1 == 1;
                draft.add_pointers(frame, &body[start..end], is_system_call);
                left &= left - 1;
            }
        }
        draft.parent = skim.parent;
        draft.text.iter_mut().for_each(|text| text.extend_from_slice(body));
        cursor.skip_to(rest, 2 * skim.arguments.len() as u32 + 2);
    }

    /// The stack of the draft. If the grammar has found just the frames that were skimmed, later
    /// texts with this hash need not be parsed.
    fn learn(&mut self, hash: Option<u64>, header: &Header, store: &Stacks) -> Stack {
        let Self { draft, frames, skim, seen, headers, .. } = self;
        let entries = draft.outline.frames.iter().map(|&id| frames.entry(id));
        let is_regular = !(draft.damaged || draft.unfinished || draft.unavailable)
            && draft.outline.elided.is_none()
            && draft.outline.creator.is_some_and(|id| frames.entry(id).form == Form::Creator)
            && entries.len() == skim.arguments.len()
            && entries.clone().all(|entry| entry.form != Form::Irregular)
            && entries.clone().skip(u32::BITS as usize).all(|entry| !entry.is_system_call);
        let hash = hash.filter(|_| is_regular);
        let key =
            hash.unwrap_or_else(|| store.hasher.hash_one((header.status_hash, &draft.outline)));
        let known = seen.entry(key).or_insert_with(|| {
            let (frames, created_by) = resolve(&draft.outline, frames);
            let (status, elided) = (headers.status(header).clone(), draft.outline.elided);
            let trace = Trace::new(TraceParts { status, frames, elided, created_by });
            Known { stack: store.add(trace), with_pointers: [0; 2], system_calls: 0 }
        });
        if let Some(hash) = hash {
            for (frame, entry) in entries.enumerate() {
                let has_pointers = u64::from(draft.reads_arguments(entry));
                known.with_pointers[frame / 64] |= has_pointers << (frame % 64);
                known.system_calls |= u32::from(entry.is_system_call).unbounded_shl(frame as u32);
            }
            store.remember(hash, *known);
        }
        known.stack
    }

    fn add_ancestors(&self, batch: &mut Batch) {
        if !self.draft.ancestors.is_empty() {
            let ancestors = self.draft.ancestors.iter().filter_map(|(id, outline)| {
                let (frames, created_by) = resolve(outline, &self.frames);
                Some(Ancestor { id: GoroutineId::new(*id)?, frames, created_by })
            });
            batch.table.ancestors.push((batch.table.rows.len() as u32, ancestors.collect()));
        }
    }

    #[inline]
    fn add_row(
        &mut self,
        id: GoroutineId,
        stack: Stack,
        header: Header,
        spot: Spot,
        batch: &mut Batch,
    ) {
        let (draft, table) = (&mut self.draft, &mut batch.table);
        let row = table.rows.len() as u32;
        table.pointers.extend(draft.pointers.iter().map(|pointer| Pointer { row, ..*pointer }));
        let who = Who::One { id, parent: draft.parent.and_then(GoroutineId::new) };
        draft.text.iter().for_each(|text| batch.add_text(text));
        let labels = self.label_number(header.labels, batch);
        batch.add_row(Row { who, trace: 0, minutes: header.minutes, labels }, stack, spot);
    }

    /// The value of [`Row::labels`] for these labels.
    #[inline]
    pub fn label_number(&mut self, labels: Option<Labels>, batch: &mut Batch) -> u32 {
        labels.map_or(0, |labels| {
            *self.batch_labels.entry(labels).or_insert_with_key(|labels| {
                batch.table.labels.push(labels.clone());
                batch.table.labels.len() as u32
            })
        })
    }
}

fn resolve<T: FromIterator<Frame>>(outline: &Outline, frames: &FrameCache) -> (T, Option<Frame>) {
    let frame = |&id| frames.entry(id).frame.clone();
    (outline.frames.iter().map(frame).collect(), outline.creator.as_ref().map(frame))
}
