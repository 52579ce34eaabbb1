//! What the program's source says about each group.

use foldhash::{HashMap, HashSet};
use gdump_parse::{Frame, Goroutine, GoroutineId, WaitClass};
use indexmap::IndexSet;

use super::{GroupIndex, GroupRef, Members, Snapshot};
use crate::code::{Body, End, Operand, Operation, SharedSource, Source, Statement};
use crate::group::Origin;
use crate::tuning::sample;

#[derive(Debug, Default)]
pub(crate) struct Code {
    statements: Vec<Option<Statement>>,
    /// For each group, its frames that were looked up, each with its index in `statements`.
    frames: HashMap<GroupIndex, Vec<(usize, usize)>>,
    /// The goroutines whose wait no live goroutine can end.
    without_counterpart: HashMap<GroupIndex, Members>,
}

impl Snapshot {
    pub fn read_code(&mut self, source: &SharedSource) {
        self.code = look_up(self, source.0.0.as_ref());
        self.source = Some(source.clone());
        let without_counterpart = self
            .code
            .frames
            .keys()
            .filter_map(|&index| Some((index, without_counterpart(self.group(index))?)));
        self.code.without_counterpart = without_counterpart.collect();
        for (&index, frames) in &self.code.frames {
            let group = &mut self.grouping.groups[index];
            let mut found = frames
                .iter()
                .filter_map(|&(frame, at)| Some((frame, self.code.statements[at].as_ref()?)));
            let own = found.clone().find(|&(frame, _)| group.origins[frame] == Origin::Application);
            group.code = own.or(found.next()).map(|(_, it)| Box::new(it.place.snippet.clone()));
        }
    }
}

fn look_up(snapshot: &Snapshot, source: &dyn Source) -> Code {
    let mut asked: IndexSet<(&Frame, Option<WaitClass>)> = IndexSet::new();
    let mut code = Code::default();
    let mut groups: Vec<GroupRef<'_>> = snapshot.groups().filter(|it| !it.housekeeping).collect();
    groups.sort_by_key(|group| group.idle);
    for group in groups.into_iter().take(sample::GROUPS_WITH_CODE) {
        // An idle group holds nothing, so only the line to show is wanted.
        let is_wanted = |frame: &usize| match group.origins[*frame] {
            Origin::Application => true,
            Origin::Standard => *frame == group.facts.display && !group.idle,
            _ => !group.idle,
        };
        let frames = (group.facts.site..group.frames.len()).filter(is_wanted);
        let frames = frames.filter(|&frame| group.function(frame).is_some_and(|it| !it.is_wrapper));
        for frame in frames.take(if group.idle { 1 } else { sample::FRAMES_WITH_CODE }) {
            let wait = (frame == group.facts.site && !group.idle).then_some(group.class);
            let (at, _) = asked.insert_full((&group.data.frames[frame], wait));
            code.frames.entry(group.index).or_default().push((frame, at));
        }
    }
    let asked: Vec<_> = asked.into_iter().collect();
    code.statements = source.statements(&asked);
    code.statements.resize(asked.len(), None);
    code
}

impl<'a> GroupRef<'a> {
    /// What the source says at a frame, if it has that frame.
    pub fn statement(self, frame: usize) -> Option<&'a Statement> {
        let code = &self.snapshot.code;
        let &(_, at) = code.frames.get(&self.index)?.iter().find(|(known, _)| *known == frame)?;
        code.statements[at].as_ref()
    }

    /// What it waits on, by the source.
    pub fn operands(self) -> &'a [Operand] {
        self.statement(self.facts.site).map_or(&[], |statement| &statement.waits)
    }

    /// Those of its goroutines whose wait no live goroutine can end, by the source.
    pub fn without_counterpart(self) -> Option<Members> {
        self.snapshot.code.without_counterpart.get(&self.index).copied()
    }

    /// Whether the source shows that it waits at its top level, and outside any loop.
    pub fn waits_once(self) -> bool {
        self.waits_at_top_level()
            && self.statement(self.facts.site).is_some_and(|it| !it.is_in_loop)
    }

    /// Whether it is in a function of the same package as `waiter`'s wait.
    pub fn is_in(self, body: &Body, waiter: GroupRef<'_>) -> bool {
        // Not by package, since a closure is named after the function that it was inlined into.
        let waiting = waiter.frames.get(waiter.facts.site).and_then(Frame::file);
        let folder = waiting.and_then(|file| file.rsplit_once('/')).map(|(folder, _)| folder);
        self.functions().zip(self.frames.iter()).any(|(function, frame)| {
            (function.name.is_closure() == body.is_closure || function.is_wrapper)
                && frame.line().is_some_and(|line| body.lines.contains(&line))
                && frame.file().is_some_and(|file| match file.rsplit_once('/') {
                    Some((its, name)) => Some(its) == folder && name == body.file,
                    None => file == body.file,
                })
        })
    }
}

fn without_counterpart(group: GroupRef<'_>) -> Option<Members> {
    let operands = group.operands();
    let is_old = group.longest_wait() >= group.snapshot.thresholds().stuck_minutes;
    if let [Operand { operation: Operation::DrainTimer, .. }] = operands {
        // That value is there at once, or never.
        return group.waiting_since(1);
    }
    let is_sending = operands.iter().any(|it| it.operation == Operation::Send);
    // A loop from start-up may be parked for good on purpose.
    let may_be_meant = !is_sending && group.is_from_startup() && group.waits_since_startup();
    if operands.is_empty()
        || may_be_meant
        || !group.snapshot.is_whole()
        || !operands.iter().all(|it| it.has_all_ends)
    {
        return None;
    }
    let mut served: HashSet<GoroutineId> = HashSet::default();
    let mut locals = Vec::new();
    for operand in operands {
        let others = group.snapshot.groups().filter(|&other| other != group);
        let mut at_ends =
            others.filter(|other| operand.ends.iter().any(|end| other.is_in(&end.body, group)));
        let Some(declarer) = &operand.local_to else {
            // A service may be about to start, so only time shows that it is gone.
            let is_gone = is_old && operand.ends.iter().all(|end: &End| end.is_service);
            let has_own_end = operand.ends.iter().any(|end| group.is_in(&end.body, group));
            if !is_gone || has_own_end || at_ends.next().is_some() {
                return None;
            }
            continue;
        };
        // The function itself can still start the closures that have an end.
        let declarers = group.snapshot.groups().filter(|&other| {
            other != group && !operand.ends.is_empty() && other.is_in(declarer, group)
        });
        for other in at_ends.chain(declarers) {
            for member in other.members() {
                served.extend(calls_of(other, member, declarer, group)?);
            }
        }
        locals.push(declarer);
    }
    if served.is_empty() {
        return (!may_park_on_purpose(group)).then(|| group.all());
    }
    group.part(|member| {
        locals.iter().all(|declarer| {
            calls_of(group, member, declarer, group)
                .is_some_and(|calls| calls.iter().all(|it| !served.contains(it)))
        })
    })
}

/// Whether it waits on a channel that nothing ever uses, which is how a program blocks for ever.
fn may_park_on_purpose(group: GroupRef<'_>) -> bool {
    let is_unused = |it: &Operand| it.operation == Operation::Receive && it.ends.is_empty();
    group.count == 1 && group.operands().iter().all(is_unused)
}

/// The goroutines whose call of `declarer` may have made the local variable that `member` uses.
fn calls_of(
    group: GroupRef<'_>,
    member: Goroutine<'_>,
    declarer: &Body,
    waiter: GroupRef<'_>,
) -> Option<[GoroutineId; 2]> {
    if group.is_in(declarer, waiter) {
        // A closure's lines include those of the closures in it, which its children run.
        let parent = if declarer.is_closure { member.parent_id() } else { member.id() };
        return Some([member.id()?, parent?]);
    }
    let is_child = group
        .creator()
        .is_some_and(|it| it.is_plumbing || it.name.is_closure() == declarer.is_closure);
    member.parent_id().filter(|_| is_child).map(|parent| [parent; 2])
}
