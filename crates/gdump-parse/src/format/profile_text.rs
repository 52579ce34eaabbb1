//! The goroutine profile as text (`debug=1`).

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::cursor::Cursor;
use super::empty_select::{self, ParkCall};
use super::interner::Interner;
use super::section::SectionLines;
use crate::grammar::location::location;
use crate::grammar::profile_text::{frame_start, labels_line, record_line};
use crate::model::{Frame, FrameKind, Labels, Trace, state_from_frames};

/// Goroutines with the same stack and labels.
#[derive(Debug)]
pub(crate) struct Record {
    pub count: u64,
    pub frames: Vec<Frame>,
    pub labels: Option<Labels>,
    pub damaged: bool,
    innermost_pc: u64,
    park_call: ParkCall,
    /// How many runtime frames were dropped from the top.
    hidden: Option<usize>,
    /// Stands for the addresses, the frames and the labels. Go prints each such record once.
    pub digest: u64,
}

/// Reads the record at the cursor.
pub(super) fn read(cursor: &mut Cursor<'_>, interner: &mut Interner) -> Option<Record> {
    let (_, (count, pcs)) = record_line(cursor.next_line()?).ok()?;
    let innermost_pc = *pcs.first()?;
    let mut record = Record {
        count,
        frames: Vec::new(),
        labels: None,
        damaged: false,
        innermost_pc,
        park_call: ParkCall::default(),
        hidden: None,
        digest: 0,
    };
    let mut outermost_pc = None;

    let mut lines = SectionLines::new(cursor);
    while let Some(line) = lines.next_line() {
        if let Ok((_, labels)) = labels_line(line) {
            record.labels = labels;
        } else if line.starts_with(b"# labels:") {
            record.damaged = true;
        } else if let Ok((rest, (pc, symbol))) = frame_start(line) {
            let place = location(rest.trim_ascii()).map(|(place, _)| place);
            if place.is_none() && !line.starts_with(b"#") {
                continue;
            }
            if record.frames.is_empty() {
                record.hidden = pcs.iter().position(|&listed| listed == pc.wrapping_add(1));
                record.park_call = ParkCall::new(&pcs, symbol);
            }
            let unnamed = format!("{pc:#x}");
            let name = symbol.map_or(unnamed.as_bytes(), without_offset);
            record.damaged |= symbol.is_some() && place.is_none();
            let (file, line) = (place.map(|p| p.file), place.map(|p| p.line));
            record.frames.push(interner.frame(name, file, line, FrameKind::Go));
            outermost_pc = Some(pc.wrapping_add(1));
            lines.note_frame();
        }
    }
    // Of the outer addresses only the last, in `runtime.goexit`, has no line of its own.
    let unprinted = match outermost_pc {
        Some(pc) => pcs.iter().rev().position(|&listed| listed == pc).unwrap_or(0),
        None => pcs.len(),
    };
    record.damaged |= unprinted > 1;
    record.digest = FixedState::default().hash_one((pcs, &record.frames, &record.labels));
    Some(record)
}

fn without_offset(symbol: &[u8]) -> &[u8] {
    memchr::memmem::rfind(symbol, b"+0x").map_or(symbol, |plus| &symbol[..plus])
}

/// Gives each record of one profile its trace.
///
/// The text drops the runtime's channel frames, so a channel wait looks like running code. But all
/// parked goroutines start at the same address, and the number of dropped frames tells `select`
/// from a send or a receive.
pub(crate) fn traces(records: &[Record], leaked: bool) -> impl Iterator<Item = Trace> {
    let parking_pc = parking_pc(records);
    let selects =
        records.iter().filter(|it| it.hidden == Some(2) && state_from_frames(&it.frames).is_none());
    let empty_select = empty_select::address(selects.map(|record| record.park_call), leaked);
    records.iter().map(move |record| {
        let state = state_from_frames(&record.frames).or(match record.hidden {
            _ if record.frames.is_empty() => Some("runnable"),
            _ if parking_pc.is_some_and(|pc| pc != record.innermost_pc) => Some("running"),
            Some(2) if empty_select == Some(record.park_call.address) => Some("select (no cases)"),
            Some(2) => Some("select"),
            Some(3) => Some("chan send or receive"),
            _ => None,
        });
        Trace::inferred(record.frames.clone(), state, leaked)
    })
}

fn parking_pc(records: &[Record]) -> Option<u64> {
    let is_parked = |record: &&Record| {
        state_from_frames(&record.frames)
            .is_some_and(|state| state != "running" && state != "syscall")
    };
    records.iter().find(is_parked).map(|record| record.innermost_pc).or_else(|| {
        let mut votes: HashMap<u64, usize> = HashMap::default();
        for record in records.iter().filter(|record| matches!(record.hidden, Some(2 | 3))) {
            *votes.entry(record.innermost_pc).or_default() += 1;
        }
        votes.into_iter().max_by_key(|&(pc, votes)| (votes, pc)).map(|(pc, _)| pc)
    })
}
