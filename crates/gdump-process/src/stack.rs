//! Unwinds a copy of a stack by the sizes of its frames, as the runtime does.

use foldhash::HashMap;

use crate::memory::{Memory, WORD, word, words};
use crate::processor::Processor;
use crate::runtime::{Piece, Runtime, Site};

/// A made-up stack can name any number of addresses, and each has to be looked up.
const MAX_SITES: usize = 1 << 20;

pub(crate) type SiteId = u32;

/// The return addresses that have been looked up.
#[derive(Debug, Default)]
pub(crate) struct Sites {
    all: Vec<Site>,
    by_pc: HashMap<(u64, bool), Option<SiteId>>,
}

impl std::ops::Index<SiteId> for Sites {
    type Output = Site;

    fn index(&self, id: SiteId) -> &Site {
        &self.all[id as usize]
    }
}

impl Sites {
    pub fn at(
        &mut self,
        memory: &dyn Memory,
        runtime: &Runtime,
        pc: u64,
        is_interrupted: bool,
    ) -> Option<SiteId> {
        *self.by_pc.entry((pc, is_interrupted)).or_insert_with(|| {
            (self.all.len() < MAX_SITES).then_some(())?;
            self.all.push(Site::at(
                memory,
                &runtime.symbols,
                runtime.module.has_start_lines,
                pc,
                is_interrupted,
            )?);
            Some(self.all.len() as SiteId - 1)
        })
    }
}

/// Where a goroutine would go on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Start {
    pub pc: u64,
    pub sp: u64,
    /// On arm64, where a function that has no frame returns to.
    pub link: u64,
    pub is_interrupted: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Frame {
    pub site: SiteId,
    /// Where it ends in the copy, and where its arguments begin.
    pub end: usize,
    arguments: usize,
}

/// A stack from its stack pointer on.
#[derive(Debug)]
pub(crate) struct Stack<'a> {
    pub sp: u64,
    pub bytes: &'a [u8],
    /// Innermost first.
    pub frames: Vec<Frame>,
    /// Whether they lead to the function that every goroutine returns to.
    pub is_whole: bool,
}

impl<'a> Stack<'a> {
    pub fn unwind(
        memory: &dyn Memory,
        runtime: &Runtime,
        sites: &mut Sites,
        start: Start,
        bytes: &'a [u8],
    ) -> Self {
        let mut stack =
            Self { sp: start.sp, bytes, frames: Vec::with_capacity(16), is_whole: false };
        let (mut pc, mut end, mut is_interrupted) = (start.pc, 0_usize, start.is_interrupted);
        let mut link = Some(start.link);
        while let Some(id) = sites.at(memory, runtime, pc, is_interrupted) {
            let (site, sp) = (&sites[id], end);
            end = end.saturating_add(site.frame_bytes as usize);
            let arguments = end.saturating_add(site.arguments_start as usize);
            stack.frames.push(Frame { site: id, end, arguments });
            stack.is_whole = site.is_outermost;
            // A call from C back into Go has a frame that was made for unwinding.
            let is_elsewhere = site.switches_stacks
                && stack.frames.len() > 1
                && site.name() != "runtime.cgocallback";
            if stack.is_whole || is_elsewhere || end > bytes.len() {
                break;
            }
            is_interrupted = site.interrupts();
            pc = match (runtime.symbols.processor, link.take()) {
                (Processor::Amd64, _) => word(bytes, end - WORD as usize),
                (Processor::Arm64, link) if end == sp => link.unwrap_or(0),
                (Processor::Arm64, _) => word(bytes, sp),
            };
            if is_interrupted && runtime.symbols.processor == Processor::Arm64 {
                // The signal's handler has pushed the register, in two words.
                (link, end) = (Some(word(bytes, end)), end + 2 * WORD as usize);
            }
        }
        stack
    }

    /// The word at an offset among a frame's arguments.
    pub fn argument(&self, frame: Frame, offset: usize) -> u64 {
        word(self.bytes, frame.arguments.saturating_add(offset))
    }

    /// The values that Go prints of a frame's arguments.
    pub fn arguments(&self, frame: Frame, site: &Site) -> impl Iterator<Item = u64> {
        site.arguments.iter().filter_map(move |piece| match *piece {
            Piece::Value { offset, size, .. } => Some(
                self.argument(frame, offset.into())
                    & u64::MAX >> (64 - 8 * u32::from(size.clamp(1, 8))),
            ),
            _ => None,
        })
    }

    /// The words of the frames up to the first that is not the runtime's.
    pub fn innermost_words(&self, sites: &Sites) -> impl Iterator<Item = u64> {
        let outer = self.frames.iter().find(|it| !sites[it.site].name().starts_with("runtime."));
        words(self.bytes).take(outer.map_or(0, |it| it.end / 8).min(256))
    }

    /// Adds what may be a live pointer. If the tables do not say of every frame, that is every word.
    pub fn add_pointers(&self, sites: &Sites, pointers: &mut Vec<u64>) {
        let is_known =
            |it: &Frame| sites[it.site].is_outermost || sites[it.site].pointers.is_some();
        if !self.is_whole || !self.frames.iter().all(is_known) {
            return pointers.extend(words(self.bytes).filter(|&it| it != 0));
        }
        self.add_pointers_of(sites, 0..self.frames.len(), pointers);
    }

    /// Adds the pointers that the tables give for some frames.
    pub fn add_pointers_of(
        &self,
        sites: &Sites,
        frames: std::ops::Range<usize>,
        pointers: &mut Vec<u64>,
    ) {
        for frame in self.frames.iter().take(frames.end).skip(frames.start) {
            let offsets = sites[frame.site].pointers.iter().flatten();
            let offsets = offsets.filter_map(|&it| frame.end.checked_add_signed(it as isize));
            pointers.extend(offsets.map(|it| word(self.bytes, it)).filter(|&it| it != 0));
        }
    }
}
