//! Writes small dumps from a few lines, without the parser's own types.
//!
//! A stack is its frames, innermost first, as `function:line` or `function:line@0xRECEIVER`. The
//! frames of the runtime and of package sync are added to fit the state.

use std::fmt::Write;

use gdump::{Analysis, Dump};

use crate::support::dump_of;

pub const SERVE: &str = "net/http.HandlerFunc.ServeHTTP:2286 \
    net/http.serverHandler.ServeHTTP:3311 net/http.(*conn).serve:2073";
pub const READ: &str = "internal/poll.(*FD).Read:165 net.(*conn).Read:196";
pub const WRITE: &str = "internal/poll.(*FD).Write:388 net.(*conn).Write:208";
pub const HTTP_CALL: &str = "net/http.(*persistConn).roundTrip:2911 net/http.(*Client).Do:587";
pub const CHILD: &str = "syscall.Syscall6:96 internal/syscall/unix.Waitid:18 \
    os.(*Process).Wait:340 os/exec.(*Cmd).Wait:930";

/// How many short-lived goroutines the process starts in a minute.
const CHURN: u32 = 240;

/// Some goroutines with one stack. By default there is one, started by main at start-up.
#[derive(Debug, Clone)]
pub struct Go {
    state: String,
    stack: String,
    creator: String,
    count: u32,
    minutes: u32,
    /// They were started over this many minutes, the first of them `minutes` ago.
    spread: Option<u32>,
    /// Every so many minutes.
    wakes: Option<u32>,
    object: u64,
    parent: Option<usize>,
    has_client: bool,
}

pub fn go(state: &str, minutes: u32, stack: &str) -> Go {
    Go {
        state: state.into(),
        stack: stack.into(),
        creator: "main.main".into(),
        count: 1,
        minutes,
        spread: None,
        wakes: None,
        object: 0xc000_9000_0000,
        parent: None,
        has_client: false,
    }
}

impl Go {
    pub fn times(self, count: u32) -> Self {
        Self { count, ..self }
    }

    pub fn by(self, creator: &str) -> Self {
        Self { creator: creator.into(), ..self }
    }

    /// The address of the lock.
    pub fn on(self, object: u64) -> Self {
        Self { object, ..self }
    }

    /// Each was started when its wait began, by a goroutine that has exited.
    pub fn late(self) -> Self {
        Self { spread: Some(0), ..self }
    }

    /// The same, but one after another up to now.
    pub fn piling(self) -> Self {
        Self { spread: Some(self.minutes), ..self }
    }

    /// However old they are, they show no minutes.
    pub fn waking(self) -> Self {
        self.waking_every(1)
    }

    pub fn waking_every(self, minutes: u32) -> Self {
        Self { wakes: Some(minutes), ..self }
    }

    /// Their parents are the goroutines that this call of [`Process::with`] added, counted from 0.
    pub fn child_of(self, parent: usize) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// They handle HTTP requests whose clients have hung up.
    pub fn abandoned(self) -> Self {
        let stack = format!("{} {SERVE}", self.stack);
        Self { stack, spread: self.spread.or(Some(0)), ..self.by("net/http.(*Server).Serve") }
    }

    /// They handle HTTP requests whose clients still wait.
    pub fn requests(self) -> Self {
        Self { has_client: true, ..self.abandoned() }
    }

    fn primitives(&self) -> String {
        let object = self.object;
        let mutex = format!(
            "sync.runtime_SemacquireMutex:77 sync.(*Mutex).lockSlow:171@{object:#x} sync.(*Mutex).Lock:90"
        );
        match self.state.as_str() {
            "sync.Mutex.Lock" => mutex,
            "sync.RWMutex.RLock" => {
                "sync.runtime_SemacquireRWMutexR:82 sync.(*RWMutex).RLock:70".into()
            }
            "sync.RWMutex.Lock" => {
                "sync.runtime_SemacquireRWMutex:87 sync.(*RWMutex).Lock:151".into()
            }
            "sync.WaitGroup.Wait" => "sync.runtime_Semacquire:62 sync.(*WaitGroup).Wait:116".into(),
            "sync.Cond.Wait" => "sync.runtime_notifyListWait:569 sync.(*Cond).Wait:70".into(),
            "IO wait" => "internal/poll.runtime_pollWait:351".into(),
            "sleep" => "time.Sleep:363".into(),
            _ => String::new(),
        }
    }
}

/// A process that has run for some minutes.
#[derive(Debug, Clone)]
pub struct Process {
    age: u32,
    kinds: Vec<Go>,
    procs: u64,
    seed: u64,
    is_excerpt: bool,
}

/// One goroutine to be written.
struct Row {
    kind: Go,
    /// In seconds since start-up.
    born: u32,
    minutes: u32,
    parent: Option<usize>,
}

impl Process {
    pub fn aged(age: u32) -> Self {
        Self { age, kinds: Vec::new(), procs: 1, seed: 1, is_excerpt: false }
    }

    pub fn with(mut self, kind: Go) -> Self {
        self.kinds.push(kind);
        self
    }

    /// Deals the ids in batches of 16 to this many processors, chosen at random.
    pub fn on_processors(self, procs: u64, seed: u64) -> Self {
        Self { procs, seed, ..self }
    }

    /// Multiplies the goroutines of every kind that has at least ten.
    pub fn with_crowds_times(mut self, factor: u32) -> Self {
        self.kinds.iter_mut().filter(|kind| kind.count >= 10).for_each(|kind| kind.count *= factor);
        self
    }

    /// Leaves out goroutine 1 and the one that takes the dump.
    pub fn excerpt(self) -> Self {
        Self { is_excerpt: true, ..self }
    }

    fn rows(&self) -> Vec<Row> {
        let (mut rows, mut firsts) = (Vec::<Row>::new(), Vec::new());
        for kind in &self.kinds {
            firsts.push(rows.len());
            for index in 0..kind.count {
                let ago =
                    kind.minutes * 60 + 30 - kind.spread.unwrap_or(0) * 60 * index / kind.count;
                let born = kind.spread.map_or(0, |_| (self.age * 60 + 30).saturating_sub(ago));
                let parent = kind.parent.map(|parent| {
                    firsts[parent] + (index * self.kinds[parent].count / kind.count) as usize
                });
                let minutes = kind.wakes.map_or(ago / 60, |period| index % period);
                rows.push(Row { kind: kind.clone(), born, minutes, parent });
            }
        }
        for handler in 0..rows.len() {
            if rows[handler].kind.has_client {
                let stack = format!("{READ} net/http.(*connReader).backgroundRead:702");
                let kind =
                    go("IO wait", 0, &stack).by("net/http.(*connReader).startBackgroundRead");
                rows.push(Row { kind, parent: Some(handler), ..rows[handler] });
            }
        }
        rows
    }

    /// An id for each row and for its exited parent, and last the id of the dump's taker.
    fn deal_ids(&self, rows: &[Row]) -> (Vec<(u64, u64)>, u64) {
        let mut random = self.seed;
        let mut batches = vec![2..17; 1];
        batches.resize(self.procs as usize, 0..0);
        let mut next_batch = 17;
        let mut next_id = |is_main: bool| {
            random = random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let batch =
                &mut batches[if is_main { 0 } else { ((random >> 33) % self.procs) as usize }];
            if batch.start == batch.end {
                *batch = next_batch..next_batch + 16;
                next_batch += 16;
            }
            batch.next().unwrap()
        };
        let mut ids = vec![(0, 0); rows.len()];
        for second in 0..=self.age * 60 + 30 {
            for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.born == second) {
                let is_from_main = row.kind.spread.is_none() && row.parent.is_none();
                let parent = if is_from_main { 1 } else { next_id(false) };
                ids[index] = (next_id(is_from_main), parent);
            }
            for _ in 0..CHURN / 60 {
                next_id(false);
            }
        }
        (ids, next_id(false))
    }

    pub fn text(&self) -> String {
        let rows = self.rows();
        let (ids, taker) = self.deal_ids(&rows);
        let mut text = String::new();
        if !self.is_excerpt {
            write_block(
                &mut text,
                taker,
                "running",
                0,
                "runtime/pprof.writeGoroutineStacks:819",
                None,
            );
            write_block(&mut text, 1, "chan receive", self.age, "main.main:40", None);
        }
        for (row, &(id, exited_parent)) in rows.iter().zip(&ids) {
            let parent = row.parent.map_or(exited_parent, |parent| ids[parent].0);
            let stack = format!("{} {}", row.kind.primitives(), row.kind.stack);
            write_block(
                &mut text,
                id,
                &row.kind.state,
                row.minutes,
                &stack,
                Some((&row.kind.creator, parent)),
            );
        }
        text
    }

    pub fn dump(&self) -> Dump {
        dump_of(&self.text())
    }

    pub fn analysis(&self) -> Analysis {
        gdump::analyze(self.dump())
    }
}

fn write_block(
    text: &mut String,
    id: u64,
    state: &str,
    minutes: u32,
    stack: &str,
    creator: Option<(&str, u64)>,
) {
    let wait = if minutes > 0 { format!(", {minutes} minutes") } else { String::new() };
    writeln!(text, "goroutine {id} [{state}{wait}]:").unwrap();
    for frame in stack.split_whitespace() {
        let (frame, arguments) = frame.split_once('@').unwrap_or((frame, "0x0?"));
        let (function, line) = frame.rsplit_once(':').unwrap();
        writeln!(text, "{function}({})\n\t/src/code.go:{line} +0x1d", arguments.replace(',', ", "))
            .unwrap();
    }
    if let Some((creator, parent)) = creator {
        writeln!(text, "created by {creator} in goroutine {parent}\n\t/src/start.go:9 +0x1d")
            .unwrap();
    }
    text.push('\n');
}
