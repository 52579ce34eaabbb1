//! What the program's source says about each group.

use foldhash::{HashMap, HashSet};
use gdump_parse::WaitClass;

use super::counterparts::{keep_own_parties, may_park_on_purpose, without_counterpart};
use super::{GroupIndex, GroupRef, Members, Snapshot};
use crate::catalog::Role;
use crate::code::{
    Bug, BugKind, Certainty, Maker, Operand, Operation, Party, Reach, SharedSource, Stack, Wait,
};
use crate::group::Origin;
use crate::tuning::sample;

#[derive(Debug, Default)]
pub(crate) struct Code {
    /// Their parties are groups.
    waits: HashMap<GroupIndex, Wait>,
    /// The groups that were looked up in full.
    is_read: HashSet<GroupIndex>,
    /// The goroutines whose wait no live goroutine can end.
    without_counterpart: HashMap<GroupIndex, Members>,
}

impl Snapshot {
    pub fn read_code(&mut self, shared: &SharedSource) {
        let source = shared.0.0.as_ref();
        let mut groups: Vec<GroupRef<'_>> = self.groups().filter(|it| !it.housekeeping).collect();
        // The source reads only so much, so the waits that are likeliest to matter come first.
        groups
            .sort_by_key(|it| (it.idle, it.class != WaitClass::Lock, it.class != WaitClass::Send));
        let has_all = groups.len() <= sample::GROUPS_WITH_CODE;
        groups.truncate(sample::GROUPS_WITH_CODE);
        let stacks: Vec<Stack<'_>> = groups.iter().map(|&it| stack(it)).collect();

        let mut code = Code::default();
        for (group, wait) in groups.iter().zip(source.waits(&stacks)) {
            let Some(mut wait) = wait else { continue };
            for operand in &mut wait.operands {
                operand.parties.retain(|it| it.stack < groups.len());
                operand.parties.iter_mut().for_each(|it| it.stack = groups[it.stack].index);
                keep_own_parties(*group, operand);
                operand.reach = if has_all { operand.reach } else { Reach::Unknown };
            }
            code.waits.insert(group.index, wait);
        }
        code.is_read = groups.iter().filter(|it| it.elided.is_none()).map(|it| it.index).collect();
        let snippet = |group: &GroupRef<'_>| {
            let is_shown = |&frame: &usize| {
                group.origins[frame] != Origin::Standard
                    || (frame == group.facts.display && !group.idle)
            };
            let mut frames: Vec<usize> =
                (group.facts.site..group.frames.len()).filter(is_shown).collect();
            frames.retain(|&it| group.function(it).is_some_and(|it| !it.is_wrapper));
            frames.sort_by_key(|&it| group.origins[it] != Origin::Application);
            let place = frames.iter().take(2).find_map(|&it| source.place(&group.frames[it]));
            (group.index, place.map(|it| Box::new(it.snippet)))
        };
        let snippets: Vec<_> = groups.iter().map(snippet).collect();
        for (index, snippet) in snippets {
            self.grouping.groups[index].code = snippet;
        }
        (self.code, self.source) = (code, Some(shared.clone()));
        self.code.without_counterpart = without_counterpart(self);
    }
}

fn stack(group: GroupRef<'_>) -> Stack<'_> {
    let site = group.facts.site.min(group.frames.len());
    let is_own = group.origins.get(group.wanting_frame()).is_some_and(|it| *it != Origin::Standard);
    Stack {
        frames: &group.data.frames[site..],
        wrappers: group.wanting_frame().saturating_sub(site),
        created_by: group.data.created_by.as_ref(),
        class: group.class,
        is_alone: group.count == 1,
        is_asked: is_own && !group.idle && !group.has_role(Role::TakesDump),
    }
}

impl<'a> GroupRef<'a> {
    /// The statement at which it waits, by the source.
    pub fn wait_in_source(self) -> Option<&'a Wait> {
        self.snapshot.code.waits.get(&self.index)
    }

    /// What it waits on, by the source.
    pub fn operands(self) -> &'a [Operand] {
        self.wait_in_source().map_or(&[], |wait| &wait.operands)
    }

    /// Those of its operands that it is waiting for. A quit case is only a way out.
    pub fn awaited(self) -> impl Iterator<Item = &'a Operand> + Clone {
        let has_work = self.operands().iter().any(|it| !it.is_quit);
        self.operands().iter().filter(move |it| !it.is_quit || !has_work)
    }

    /// The groups that hold its lock or can end its wait, by the source.
    pub fn parties(self) -> impl Iterator<Item = &'a Party> + Clone {
        self.awaited().flat_map(|operand| &operand.parties)
    }

    pub fn party(self, other: GroupRef<'_>) -> Option<&'a Party> {
        self.parties().filter(|it| it.stack == other.index).max_by_key(|it| it.is_certain)
    }

    /// Whether its lock is a field of the type whose method waits, so that the receiver tells which.
    pub fn locks_own_field(self) -> bool {
        let owner = |name: &str| name.split('.').next().map(str::to_owned);
        let lock = self.operands().first().and_then(|it| it.name.as_deref());
        self.wait_in_source()
            .is_some_and(|wait| lock.and_then(owner) == owner(&wait.place.function))
    }

    /// Whether a test has hung while it waits for a party that was started to end this very wait.
    pub fn is_overdue_for(self, other: GroupRef<'_>) -> bool {
        let is_for_it =
            |it: &Party| self.class == WaitClass::WaitGroup || it.maker != Maker::Unknown;
        self.snapshot.has_hung() && self.party(other).is_some_and(is_for_it)
    }

    /// Whether what would end its wait is a call that it has deferred itself.
    pub fn has_deferred_its_end(self) -> bool {
        self.party(self).is_some_and(|it| it.deferred.is_some())
    }

    /// Whether the source shows that it may rightly wait for long: it offers values in a loop to
    /// whoever calls for one, or it only receives, in a select that a timer or a context can end.
    pub fn may_rest(self) -> bool {
        let Some(wait) = self.wait_in_source() else { return false };
        let is_stalled = |it: &Party| {
            let other = self.snapshot.group(it.stack);
            other != self && other.longest_wait() > 0 && !other.waits_at_top_level()
        };
        let is_way_out = |it: &Operand| {
            it.operation == Operation::Timer
                || (it.operation == Operation::Context
                    && self.is_in_a_request_or_stream()
                    && wait.is_in_loop)
        };
        let may = match &wait.operands[..] {
            [only] => {
                only.operation == Operation::Send
                    && wait.is_in_loop
                    && only.reach <= Reach::Callers
                    && !only.ends.is_empty()
            }
            cases => {
                cases.iter().any(is_way_out)
                    && cases.iter().all(|it| it.operation != Operation::Send)
            }
        };
        may && !self.parties().any(is_stalled) && self.weight_of_bug() == 0
    }

    /// Whether the source shows that a group neither holds its lock nor can end its wait.
    pub fn rules_out(self, other: GroupRef<'_>) -> bool {
        !self.operands().is_empty()
            && self.snapshot.code.is_read.contains(&other.index)
            && self.awaited().all(|it| it.reach >= Reach::Services)
            && self.party(other).is_none()
    }

    /// The faults in the source that would explain its wait, likeliest first.
    pub fn bugs(self) -> impl Iterator<Item = &'a Bug> + Clone {
        let bugs = self.wait_in_source().into_iter().flat_map(|wait| &wait.bugs);
        bugs.filter(move |bug| {
            !(matches!(bug.kind, BugKind::Nobody(_)) && self.is_main() && may_park_on_purpose(self))
        })
    }

    /// How much likelier the source makes it that this wait is the broken one.
    pub fn weight_of_bug(self) -> i32 {
        match self.bugs().next().map(|bug| bug.certainty) {
            Some(Certainty::Sure) => 12,
            Some(Certainty::Likely) => 7,
            Some(Certainty::Possible) | None => 0,
        }
    }

    /// Those of its goroutines whose wait no live goroutine can end, by the source.
    pub fn without_counterpart(self) -> Option<Members> {
        self.snapshot.code.without_counterpart.get(&self.index).copied()
    }

    /// Whether the source shows that it waits at its top level, outside any loop, and for nobody who is
    /// at work and on the way.
    pub fn waits_once(self) -> bool {
        let is_coming = |it: &Party| {
            let class = self.snapshot.group(it.stack).class;
            it.maker != Maker::Unknown
                && matches!(
                    class,
                    WaitClass::Running | WaitClass::Sleep | WaitClass::Io | WaitClass::Syscall
                )
        };
        self.waits_at_top_level()
            && self.wait_in_source().is_some_and(|it| !it.is_in_loop)
            && !self.parties().any(is_coming)
    }

    /// Whether a timer can end its wait, if the source shows every case well enough to tell.
    pub fn is_on_a_timer(self) -> Option<bool> {
        let is_known = |it: &Operand| it.reach > Reach::Unknown;
        match self.operands() {
            cases if cases.iter().any(|it| it.operation == Operation::Timer) => Some(true),
            cases => (!cases.is_empty() && cases.iter().all(is_known)).then_some(false),
        }
    }
}
