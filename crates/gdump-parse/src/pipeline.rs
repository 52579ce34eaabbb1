//! Scans blocks on several threads and assembles them in input order.
//!
//! The calling thread reads, so an input need not be `Send`. When the workers have enough to do it
//! scans a block itself, which balances the load with no tuning.

use std::collections::BTreeMap;
use std::thread;

use crossbeam_channel::{Receiver, Sender, TrySendError};

use crate::assemble::Assembler;
use crate::blocks::{Block, Blocks, Provenance};
use crate::format::batch::Batch;
use crate::format::{Scanner, Settings};
use crate::unwrap::Unwrapper;
use crate::{Contents, Position, ReadError};

/// Threads cost more than they save on an input of fewer blocks.
const BLOCKS_BEFORE_THREADS: usize = 4;
const QUEUED_BLOCKS_PER_WORKER: usize = 3;

/// A block, scanned.
struct Scanned {
    parts: Result<Vec<(Batch, Provenance)>, ReadError>,
    /// For a raw block, how many lines it had.
    raw_lines: Option<u64>,
    lost_lines: Option<(Position, u64)>,
    buffer: Vec<u8>,
}

fn scan(scanner: &mut Scanner, block: Block, settings: Settings) -> Scanned {
    let Block { buffer, length, provenance } = block;
    let text = &buffer[..length];
    let raw_start = if let Provenance::Raw(start) = provenance { Some(start) } else { None };
    if let Ok(batch) =
        scanner.scan(text, Settings { pristine_only: raw_start.is_some(), ..settings })
    {
        let raw_lines = raw_start.map(|_| batch.lines.into());
        return Scanned {
            parts: Ok(vec![(batch, provenance)]),
            raw_lines,
            lost_lines: None,
            buffer,
        };
    }

    // The block starts and ends at bare headers, so whatever is wrapped in it is wholly in it.
    let start = raw_start.unwrap_or(Position::START);
    let mut unwrapper = Unwrapper::new(settings.limits, usize::MAX);
    let next_line = unwrapper.push(text, start).and_then(|line| unwrapper.flush().map(|()| line));
    let raw_lines = next_line.as_ref().ok().map(|line| line - start.line);
    let scan_clean =
        |block: Block| Some((scanner.scan(&block.buffer, settings).ok()?, block.provenance));
    let parts =
        next_line.map(|_| unwrapper.take_clean().map(Block::from).filter_map(scan_clean).collect());
    Scanned { parts, raw_lines, lost_lines: unwrapper.take_lost_lines(), buffer }
}

/// Puts scanned blocks back in order for the assembler.
struct Collector {
    assembler: Assembler,
    early: BTreeMap<usize, Scanned>,
    next: usize,
}

impl Collector {
    fn add(
        &mut self,
        number: usize,
        mut scanned: Scanned,
        blocks: &mut Blocks<'_>,
    ) -> Result<(), ReadError> {
        blocks.recycle(std::mem::take(&mut scanned.buffer), scanned.raw_lines.is_some());
        self.early.insert(number, scanned);
        while let Some(scanned) = self.early.remove(&self.next) {
            self.next += 1;
            for (batch, provenance) in scanned.parts.map_err(|error| self.locate(error))? {
                self.assembler.add(batch, &provenance)?;
            }
            self.assembler.note_lost_lines(scanned.lost_lines);
            self.assembler.count_bypassed(scanned.raw_lines.unwrap_or(0));
        }
        Ok(())
    }

    fn locate(&self, mut error: ReadError) -> ReadError {
        if let ReadError::OverLimit { position, .. } = &mut error {
            *position = self.assembler.absolute(*position);
        }
        error
    }
}

pub(crate) fn run(
    source: &str,
    mut blocks: Blocks<'_>,
    scanner: &mut Scanner,
    settings: Settings,
    threads: impl FnOnce() -> usize,
) -> Result<Contents, ReadError> {
    let mut collector = Collector {
        assembler: Assembler::new(source, settings.limits),
        early: BTreeMap::new(),
        next: 0,
    };
    while collector.next < BLOCKS_BEFORE_THREADS {
        let Some(block) = blocks.next().map_err(|error| collector.locate(error))? else {
            return collector.assembler.finish(blocks.into_ending());
        };
        collector.add(collector.next, scan(scanner, block, settings), &mut blocks)?;
    }

    let workers = threads().saturating_sub(1);
    thread::scope(|scope| {
        let (jobs, queue) = crossbeam_channel::bounded(workers * QUEUED_BLOCKS_PER_WORKER);
        let (results, finished) = crossbeam_channel::unbounded();
        for _ in 0..workers {
            let (queue, results) = (queue.clone(), results.clone());
            // If the system refuses a thread, this one does its share.
            let _ = thread::Builder::new()
                .spawn_scoped(scope, move || work(&queue, &results, settings));
        }
        drop((queue, results));

        let mut number = collector.next;
        let outcome = loop {
            let block = match blocks.next() {
                Ok(Some(block)) => block,
                end => break end.map(drop),
            };
            if let Err(TrySendError::Full((_, block)) | TrySendError::Disconnected((_, block))) =
                jobs.try_send((number, block))
            {
                collector.add(number, scan(scanner, block, settings), &mut blocks)?;
            }
            number += 1;
            finished
                .try_iter()
                .try_for_each(|(number, scanned)| collector.add(number, scanned, &mut blocks))?;
        };
        drop(jobs);
        finished
            .iter()
            .try_for_each(|(number, scanned)| collector.add(number, scanned, &mut blocks))?;
        outcome.map_err(|error| collector.locate(error))
    })?;
    collector.assembler.finish(blocks.into_ending())
}

fn work(queue: &Receiver<(usize, Block)>, results: &Sender<(usize, Scanned)>, settings: Settings) {
    let mut scanner = Scanner::default();
    for (number, block) in queue {
        if results.send((number, scan(&mut scanner, block, settings))).is_err() {
            break;
        }
    }
}
