//! Moves rows from batches into a dump, storing each trace and label set once.

use foldhash::HashMap;

use crate::format::batch::Batch;
use crate::format::cursor::Spot;
use crate::format::stacks::{Stack, Stacks};
use crate::model::{
    Dump, GoroutineId, Labels, Pointer, Row, Table, Text, Trace, WaitClass, Who, size,
};

/// Past this many goroutines of one trace, only the address waited on is kept. The rest serves to
/// find a lock's holder, and a holder is never one of such a crowd.
const MAX_ROWS_WITH_POINTERS: u32 = 1024;

/// The same for waits in which crowds are normal.
const MAX_IDLE_ROWS_WITH_POINTERS: u32 = 4;

/// Sharing labels only saves memory. Past this many they are ids, and a table of them all would no
/// longer fit the processor's cache.
const MAX_REMEMBERED_LABELS: usize = 1 << 14;

/// Rows on their way into a dump.
#[derive(Debug)]
pub(super) struct Rows {
    table: Table,
    stacks: Vec<(Stack, Spot)>,
    store: Stacks,
    next: usize,
    next_pointer: usize,
}

impl Rows {
    pub fn new(Batch { table, stacks, store, .. }: Batch) -> Self {
        Self { table, stacks, store, next: 0, next_pointer: 0 }
    }

    pub fn len(&self) -> usize {
        self.table.rows.len()
    }

    /// The id of the next row, if it is among the first `end`.
    #[inline]
    pub fn peek(&self, end: usize) -> Option<GoroutineId> {
        match self.table.rows[..end].get(self.next)?.who {
            Who::One { id, .. } => Some(id),
            Who::Many { .. } => None,
        }
    }

    pub fn spot(&self) -> Spot {
        self.stacks[self.next].1
    }

    pub fn stack(&self) -> Stack {
        self.stacks[self.next].0
    }

    pub fn trace(&self) -> Trace {
        self.store.trace(self.stack())
    }

    /// Takes the next row out, to be added to some dump later.
    pub fn split_off_next(&mut self) -> Self {
        let index = self.next;
        let pointers = self.advance();
        let from = &mut self.table;
        let row = from.rows[index];
        let labels = row.labels.checked_sub(1).map(|at| from.labels[at as usize].clone());
        let ancestors = from.ancestors.binary_search_by_key(&(index as u32), |(row, _)| *row).ok();
        let table = Table {
            rows: vec![Row { labels: row.labels.min(1), ..row }],
            traces: Vec::new(),
            labels: Vec::from_iter(labels),
            pointers: from.pointers[pointers].iter().map(|it| Pointer { row: 0, ..*it }).collect(),
            ancestors: Vec::from_iter(
                ancestors.map(|at| (0, std::mem::take(&mut from.ancestors[at].1))),
            ),
            awaited: Box::default(),
            texts: Vec::from_iter(from.texts.get_mut(index).map(std::mem::take)),
            other_size: 0,
        };
        let (stacks, store) = (vec![self.stacks[index]], self.store.clone());
        Self { table, stacks, store, next: 0, next_pointer: 0 }
    }

    /// Passes the next row, and gives the range of its pointers.
    #[inline]
    pub fn advance(&mut self) -> std::ops::Range<usize> {
        let start = self.next_pointer;
        let own = self.table.pointers[start..].iter().take_while(|p| p.row as usize == self.next);
        self.next_pointer += own.count();
        self.next += 1;
        start..self.next_pointer
    }
}

#[derive(Debug)]
pub(super) struct Builder {
    pub dump: Dump,
    /// A bit for each id seen, in words of 64.
    ids: HashMap<u64, u64>,
    traces: HashMap<u64, u32>,
    /// By the number of a stack, the index of its trace and how many rows it has.
    placed: HashMap<u32, (u32, u32)>,
    /// The number of each recent set of labels.
    labels: HashMap<Labels, u32>,
    /// The rows with no frames among the first `rows_searched`, for [`Self::merge`].
    stackless: HashMap<GoroutineId, usize>,
    rows_searched: usize,
}

impl Builder {
    pub fn new(dump: Dump) -> Self {
        Self {
            dump,
            ids: HashMap::default(),
            traces: HashMap::default(),
            placed: HashMap::default(),
            labels: HashMap::default(),
            stackless: HashMap::default(),
            rows_searched: 0,
        }
    }

    /// Records an id, and says whether it is new.
    #[inline]
    pub fn claim(&mut self, id: GoroutineId) -> bool {
        let (word, bit) = (self.ids.entry(id.get() / 64).or_default(), 1 << (id.get() % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }

    pub fn has(&self, id: GoroutineId) -> bool {
        self.ids.get(&(id.get() / 64)).is_some_and(|word| word & 1 << (id.get() % 64) != 0)
    }

    fn trace_index(&mut self, trace: &Trace) -> u32 {
        *self.traces.entry(trace.identity()).or_insert_with(|| {
            self.dump.table.traces.push(trace.clone());
            self.dump.table.other_size += size::of_trace(trace);
            self.dump.table.traces.len() as u32 - 1
        })
    }

    fn label_number(&mut self, labels: &Labels) -> u32 {
        if self.labels.len() == MAX_REMEMBERED_LABELS {
            self.labels.clear();
        }
        *self.labels.entry(labels.clone()).or_insert_with(|| {
            self.dump.table.labels.push(labels.clone());
            self.dump.table.other_size += size::of_labels(labels);
            self.dump.table.labels.len() as u32
        })
    }

    pub fn add_record(&mut self, count: u64, trace: &Trace, minutes: u32, labels: Option<Labels>) {
        if count > 0 {
            let (trace, labels) =
                (self.trace_index(trace), labels.map_or(0, |labels| self.label_number(&labels)));
            self.dump.table.rows.push(Row { who: Who::Many { count }, trace, minutes, labels });
        }
    }

    /// Adds a goroutine that no traceback has printed.
    pub fn add_one(&mut self, id: Option<GoroutineId>, trace: &Trace) {
        let who = match id {
            Some(id) if self.claim(id) => Who::One { id, parent: None },
            _ => Who::Many { count: 1 },
        };
        let trace = self.trace_index(trace);
        self.dump.table.rows.push(Row { who, trace, minutes: 0, labels: 0 });
    }

    /// Takes the next of `rows`.
    #[inline]
    pub fn take(&mut self, rows: &mut Rows) {
        let (index, stack) = (rows.next, rows.stack());
        let (trace, count) = match self.placed.get_mut(&stack.number) {
            Some(placed) => {
                placed.1 = placed.1.saturating_add(1);
                *placed
            }
            None => {
                let placed = (self.trace_index(&rows.trace()), 1);
                self.placed.insert(stack.number, placed);
                placed
            }
        };
        let pointers = rows.advance();
        let from = &mut rows.table;
        let mut row = Row { trace, ..from.rows[index] };
        if row.labels > 0 {
            row.labels = self.label_number(&from.labels[row.labels as usize - 1]);
        }

        let table = &mut self.dump.table;
        let number = table.rows.len() as u32;
        if table.rows.len() == table.rows.capacity() && table.rows.len() >= 1 << 14 {
            // Pages that are never touched cost nothing, and each move leaves a copy behind.
            let _ = table.rows.try_reserve(3 * table.rows.len());
        }
        table.rows.push(row);
        let keep_all = match stack.class {
            WaitClass::Receive | WaitClass::Select | WaitClass::Cond => {
                count <= MAX_IDLE_ROWS_WITH_POINTERS
            }
            _ => count <= MAX_ROWS_WITH_POINTERS,
        };
        let object = stack.object.map(u32::from);
        if keep_all || object.is_some() {
            let kept =
                from.pointers[pointers].iter().filter(|p| keep_all || Some(p.frame) == object);
            table.pointers.extend(kept.map(|pointer| Pointer { row: number, ..*pointer }));
        }
        if let Some(text) = from.texts.get_mut(index) {
            table.texts.resize(number as usize, Text::default());
            table.other_size += if let Text::Held(text) = text { size::of_text(text) } else { 0 };
            table.texts.push(std::mem::take(text));
        }
        if let Ok(found) = from.ancestors.binary_search_by_key(&(index as u32), |(row, _)| *row) {
            table.other_size += size::of_ancestors(&from.ancestors[found].1);
            table.ancestors.push((number, std::mem::take(&mut from.ancestors[found].1)));
        }
    }

    /// Lets the next of `rows` stand in for the goroutine with its id, if that had no stack.
    pub fn merge(&mut self, id: GoroutineId, rows: &mut Rows) {
        let trace = rows.trace();
        let text = rows.table.texts.get_mut(rows.next).map(std::mem::take);
        rows.advance();
        let unsearched = (self.rows_searched..).map_while(|index| self.dump.goroutine(index));
        let stackless = unsearched.filter(|goroutine| goroutine.trace().frames().is_empty());
        self.stackless.extend(stackless.filter_map(|g| Some((g.id()?, g.index()))));
        self.rows_searched = self.dump.table.rows.len();
        if !trace.frames().is_empty()
            && let Some(index) = self.stackless.remove(&id)
        {
            self.dump.table.rows[index].trace = self.trace_index(&trace);
            if let Some(text) = text {
                let table = &mut self.dump.table;
                table.texts.resize(table.rows.len(), Text::default());
                table.texts[index] = text;
            }
        }
    }
}
