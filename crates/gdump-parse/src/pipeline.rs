//! Spreads the blocks of an input over threads, and puts what comes of them back in order.
//!
//! The calling thread reads, so an input need not be `Send`. When the workers have enough to do it
//! does a job itself, which balances the load with no tuning.

use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::thread::{self, Scope};

use crossbeam_channel::{Receiver, Sender};

use crate::assemble::Assembler;
use crate::blocks::{Block, Blocks};
use crate::format::{Scanner, Settings};
use crate::route::{Routed, Router};
use crate::survey::{self, Part, Signs, Survey};
use crate::unwrap::{CleanText, Learnt};
use crate::{Contents, ReadError};

/// Threads cost more than they save on an input of fewer blocks.
const BLOCKS_BEFORE_THREADS: usize = 4;
const QUEUED_JOBS_PER_WORKER: usize = 3;
/// A block is unwrapped as was learnt this many blocks earlier. The distance is fixed, so that the
/// result does not depend on how far the threads have got.
const MAX_BLOCKS_AHEAD: usize = 16;

/// Each has its place in its order: that of the blocks, or that of the parts.
enum Job {
    Survey(usize, Block, Option<Arc<Learnt>>),
    Scan(usize, CleanText),
}

enum Done {
    Surveyed(usize, Survey),
    Scanned(usize, Part),
}

#[derive(Clone, Copy)]
pub(crate) struct Tools<'a> {
    pub signs: &'a Signs,
    pub settings: Settings,
}

impl Tools<'_> {
    fn work(self, job: Job, scanner: &mut Scanner) -> Done {
        match job {
            Job::Survey(number, block, learnt) => Done::Surveyed(
                number,
                survey::survey(block, learnt, self.signs, scanner, self.settings),
            ),
            Job::Scan(number, clean) => {
                Done::Scanned(number, survey::scan(clean, scanner, self.settings))
            }
        }
    }
}

struct Workers {
    jobs: Sender<Job>,
    queue: Receiver<Job>,
    finished: Receiver<thread::Result<Done>>,
}

impl Workers {
    fn start<'s>(scope: &'s Scope<'s, '_>, count: usize, tools: Tools<'s>, like: &Scanner) -> Self {
        let (jobs, queue) = crossbeam_channel::bounded(count * QUEUED_JOBS_PER_WORKER);
        let (results, finished) = crossbeam_channel::unbounded();
        for _ in 0..count {
            let (queue, results, mut scanner) = (queue.clone(), results.clone(), like.fork());
            // If the system refuses a thread, the calling one does its share.
            let _ = thread::Builder::new().spawn_scoped(scope, move || {
                for job in queue {
                    let done = catch_unwind(AssertUnwindSafe(|| tools.work(job, &mut scanner)));
                    if results.send(done).is_err() {
                        break;
                    }
                }
            });
        }
        Self { jobs, queue, finished }
    }
}

/// Items that arrive in any order, and leave in theirs.
struct InOrder<T> {
    early: BTreeMap<usize, T>,
    numbered: usize,
    taken: usize,
}

impl<T> InOrder<T> {
    fn new() -> Self {
        Self { early: BTreeMap::new(), numbered: 0, taken: 0 }
    }

    fn next_number(&mut self) -> usize {
        self.numbered += 1;
        self.numbered - 1
    }

    fn push(&mut self, item: T) {
        let number = self.next_number();
        self.early.insert(number, item);
    }

    fn take(&mut self) -> Option<T> {
        self.early.remove(&self.taken).inspect(|_| self.taken += 1)
    }

    fn waiting(&self) -> usize {
        self.numbered - self.taken
    }
}

pub(crate) struct Pipeline<'a> {
    blocks: Blocks<'a>,
    router: Router,
    assembler: Assembler,
    tools: Tools<'a>,
    scanner: &'a mut Scanner,
    workers: Option<Workers>,
    /// What each of the next blocks is to be unwrapped as.
    learnt: VecDeque<Option<Arc<Learnt>>>,
    /// Errors wait their turn too, so that the first in the input is the one reported.
    surveys: InOrder<Result<Survey, ReadError>>,
    parts: InOrder<Result<Part, ReadError>>,
}

impl<'a> Pipeline<'a> {
    pub fn new(
        blocks: Blocks<'a>,
        router: Router,
        assembler: Assembler,
        tools: Tools<'a>,
        scanner: &'a mut Scanner,
    ) -> Self {
        Self {
            blocks,
            router,
            assembler,
            tools,
            scanner,
            workers: None,
            learnt: VecDeque::from(vec![None; MAX_BLOCKS_AHEAD]),
            surveys: InOrder::new(),
            parts: InOrder::new(),
        }
    }

    pub fn run(mut self, threads: impl Fn() -> usize) -> Result<Contents, ReadError> {
        thread::scope(|scope| {
            let outcome =
                self.read_all(|tools, like| Workers::start(scope, threads() - 1, tools, like));
            self.workers = None;
            outcome
        })?;
        let (log_lines, lost_lines) = self.router.into_leftovers();
        self.assembler.finish(self.blocks.into_ending(), &log_lines, lost_lines)
    }

    fn read_all(
        &mut self,
        start: impl Fn(Tools<'a>, &Scanner) -> Workers,
    ) -> Result<(), ReadError> {
        loop {
            while self.learnt.is_empty() || self.parts.waiting() > MAX_BLOCKS_AHEAD {
                self.wait()?;
            }
            let block = match self.blocks.next() {
                Ok(Some(block)) => block,
                Ok(None) => break,
                Err(error) => {
                    self.surveys.push(Err(error));
                    break;
                }
            };
            let number = self.surveys.next_number();
            if number == BLOCKS_BEFORE_THREADS {
                self.workers = Some(start(self.tools, self.scanner));
            }
            let learnt = self.learnt.pop_front().flatten();
            self.submit(Job::Survey(number, block, learnt));
            self.advance()?;
        }

        self.advance()?;
        while self.surveys.waiting() > 0 {
            self.wait()?;
        }
        let flushed = self.router.flush(&mut self.blocks);
        self.pass_on(flushed);
        self.advance()?;
        while self.parts.waiting() > 0 {
            self.wait()?;
        }
        Ok(())
    }

    fn submit(&mut self, job: Job) {
        let refused = match &self.workers {
            Some(workers) => workers.jobs.try_send(job).err().map(|error| error.into_inner()),
            None => Some(job),
        };
        if let Some(job) = refused {
            let done = self.tools.work(job, self.scanner);
            self.collect(done);
        }
    }

    fn collect(&mut self, done: Done) {
        match done {
            Done::Surveyed(number, survey) => drop(self.surveys.early.insert(number, Ok(survey))),
            Done::Scanned(number, part) => drop(self.parts.early.insert(number, Ok(part))),
        }
    }

    /// Does a job that is queued, or else waits for one that a worker has.
    fn wait(&mut self) -> Result<(), ReadError> {
        let done = self.workers.as_ref().and_then(|workers| match workers.queue.try_recv() {
            Ok(job) => Some(Ok(self.tools.work(job, self.scanner))),
            Err(_) => workers.finished.recv().ok(),
        });
        if let Some(done) = done {
            self.collect(done.unwrap_or_else(|panic| resume_unwind(panic)));
        }
        self.advance()
    }

    /// Routes and assembles all that is next in order.
    fn advance(&mut self) -> Result<(), ReadError> {
        while let Some(done) = self.workers.as_ref().and_then(|it| it.finished.try_recv().ok()) {
            self.collect(done.unwrap_or_else(|panic| resume_unwind(panic)));
        }
        while let Some(survey) = self.surveys.take() {
            let routed = survey.and_then(|survey| self.router.route(survey, &mut self.blocks));
            self.learnt.push_back(self.router.learnt());
            self.pass_on(routed);
        }
        while let Some(part) = self.parts.take() {
            let (batch, provenance) = part?;
            self.assembler.add(*batch, &provenance)?;
        }
        Ok(())
    }

    fn pass_on(&mut self, outcome: Result<(), ReadError>) {
        for routed in std::mem::take(&mut self.router.ready) {
            match routed {
                Routed::Scanned(part) => self.parts.push(Ok(part)),
                Routed::Clean(clean) => {
                    let number = self.parts.next_number();
                    self.submit(Job::Scan(number, clean));
                }
            }
        }
        if let Err(error) = outcome {
            self.parts.push(Err(error));
        }
    }
}
