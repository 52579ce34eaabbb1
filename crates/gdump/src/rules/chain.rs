//! A chain as the rules see it, and the finding that any rule about one starts from.

use super::phrases::{describe, how_to_settle, outer_caller, place, whereabouts};
use super::{Candidate, Context, RuleInfo};
use crate::display::{agree, counted, duration, number};
use crate::evidence::{Sign, Signal};
use crate::finding::{Basis, FindingKind, Severity};
use crate::graph::{NodeId, ObjectKind, WaitObject};
use crate::infer::{Activity, BACKLOG, Chain, Cohort, Level, SLOW_JOB, Wait, YOUNG, modifiers_of};
use crate::snapshot::{GroupIndex, GroupRef, Members};

const MAX_ROOTS: usize = 3;

#[derive(Debug, Clone, Copy)]
pub(crate) struct ChainRef<'a> {
    pub context: Context<'a>,
    pub chain: &'a Chain,
}

impl std::ops::Deref for ChainRef<'_> {
    type Target = Chain;

    fn deref(&self) -> &Chain {
        self.chain
    }
}

/// One link of a chain: a group, the object that holds it up, and who probably has that.
#[derive(Debug, Clone, Copy)]
pub(super) struct Link<'a> {
    pub waiter: GroupRef<'a>,
    pub node: NodeId,
    pub object: &'a WaitObject,
    pub holder: Option<Sign>,
}

impl<'a> Context<'a> {
    /// The goroutines with work to do that are in one kind of wait.
    pub(super) fn in_wait(self, wait: Wait) -> Option<Cohort<'a>> {
        let is_in = |&it: &GroupRef<'_>| !it.idle && self.inference.activity(it).wait == wait;
        Cohort::new(self.snapshot.groups().filter(is_in).collect())
    }

    pub fn chains(self) -> impl Iterator<Item = ChainRef<'a>> {
        self.inference.chains.iter().map(move |chain| ChainRef { context: self, chain })
    }
}

impl<'a> ChainRef<'a> {
    pub fn group(self, index: GroupIndex) -> GroupRef<'a> {
        self.context.snapshot.group(index)
    }

    /// Largest first.
    pub fn groups(self) -> impl Iterator<Item = GroupRef<'a>> + Clone {
        self.chain.members.iter().map(move |&index| self.group(index))
    }

    /// The last group on the path.
    pub(super) fn last(self) -> GroupRef<'a> {
        self.group(self.chain.end())
    }

    pub(super) fn activity(self, group: GroupRef<'_>) -> Activity {
        self.context.inference.activity(group)
    }

    pub(super) fn is_alarm(self) -> bool {
        self.concern.level == Level::Alarm
    }

    pub(super) fn link(self, group: GroupIndex) -> Option<Link<'a>> {
        let inference = self.context.inference;
        let node = inference.graph.blocked_on(group)?;
        let (object, holder) = (inference.graph.object(node), inference.link(group));
        Some(Link { waiter: self.group(group), node, object, holder })
    }

    /// The link with this kind of object that is nearest to the cause.
    pub(super) fn last_link_on(self, test: impl Fn(ObjectKind) -> bool) -> Option<Link<'a>> {
        let mut links = self.path.iter().rev().filter_map(|&group| self.link(group));
        links.find(|link| test(link.object.kind))
    }

    pub(super) fn waiters(self, link: Link<'_>) -> Vec<GroupRef<'a>> {
        let waiters = self.context.inference.graph.waiters(link.node);
        waiters.into_iter().map(|index| self.group(index)).collect()
    }

    /// Those of a group that are blocked. In a queue that is everyone, however young.
    pub(super) fn blocked(self, group: GroupRef<'_>) -> Members {
        let inference = self.context.inference;
        let is_queue = matches!(self.activity(group).wait, Wait::Lock | Wait::Pool)
            || inference.link(group.index).is_some();
        inference.stalled(group).filter(|_| !is_queue).unwrap_or(group.all())
    }

    /// All that are blocked in these groups, as if they were of the first.
    pub(super) fn total(self, groups: impl IntoIterator<Item = GroupRef<'a>>) -> Option<Members> {
        groups.into_iter().map(|group| self.blocked(group)).reduce(|sum, part| Members {
            count: sum.count + part.count,
            shortest_wait: sum.shortest_wait.min(part.shortest_wait),
            longest_wait: sum.longest_wait.max(part.longest_wait),
            ..sum
        })
    }

    /// Those blocked in a group, and in others that came to the same wait by other calls.
    pub(super) fn with_fellows(self, group: GroupRef<'a>) -> Members {
        let waiters = self.link(group.index).map(|link| self.waiters(link)).unwrap_or_default();
        let fellows = waiters.into_iter().filter(|&it| it != group && it.name == group.name);
        self.total([group].into_iter().chain(fellows)).unwrap_or(group.all())
    }

    /// The goroutines that a sign names. A lock has one holder, but any other wait may have many.
    pub(super) fn holders(self, link: Link<'_>, sign: Sign) -> Members {
        let group = self.group(sign.members.group);
        if link.object.kind.is_lock() { sign.members } else { self.with_fellows(group) }
    }

    /// The groups to blame, likeliest first. Waiting for a lock that nobody holds is not to blame.
    pub fn roots(self) -> Vec<GroupRef<'a>> {
        let mut roots: Vec<GroupIndex> = self.cycle().to_vec();
        if roots.is_empty() {
            roots.extend(self.path.iter().skip(1).rev().take(MAX_ROOTS));
        }
        if roots.is_empty() && !matches!(self.activity(self.last()).wait, Wait::Lock | Wait::Pool) {
            roots.push(self.chain.end());
        }
        roots.into_iter().map(|index| self.group(index)).collect()
    }

    /// How many goroutines wait, directly or not, for those at its end.
    pub(super) fn behind(self) -> u64 {
        let is_behind = |group: &GroupRef<'_>| {
            self.context.inference.link(group.index).is_some()
                && !self.cycle().contains(&group.index)
        };
        self.groups().filter(is_behind).map(|group| group.count).sum()
    }

    /// What the end of the chain is doing, or who waits for whom in its cycle.
    pub(super) fn cause(self) -> String {
        if !self.cycle().is_empty() {
            return self.describe_cycle();
        }
        let before = self.path.iter().rev().nth(1).and_then(|&group| self.link(group));
        let held = before.and_then(|link| Some(self.holders(link, link.holder?)));
        describe(
            self.last(),
            held.unwrap_or(self.with_fellows(self.last())),
            self.context.inference,
        )
    }

    fn describe_cycle(self) -> String {
        let opening = match self.concern.level {
            _ if self.is_proved_cycle() || self.last().leaked > 0 => "deadlock",
            Level::Alarm => "likely deadlock",
            _ => "possible deadlock",
        };
        let groups = self.cycle().iter().take(MAX_ROOTS).map(|&group| self.group(group));
        let mut names: Vec<&str> = groups.map(|group| group.data.name.as_str()).collect();
        names.dedup();
        let (end, link) = (self.last(), self.link(self.chain.end()));
        let Some((link, sign)) = link.and_then(|link| Some((link, link.holder?))) else {
            return opening.into();
        };
        let has = if self.is_proved_cycle() { "already holds" } else { "probably holds" };
        let (waiter, caller, object) = (place(end), outer_caller(end), &link.object.label);
        let story = match (&names[..], link.object.kind) {
            ([name], _) if self.cycle().len() > 1 || sign.signal.is_ring() => {
                format!("goroutines in {name} wait for each other")
            }
            ([_], kind) if kind.is_lock() => {
                format!("{waiter} waits for {object}, which {caller} {has}")
            }
            ([name], ObjectKind::Pool) => {
                format!("{name} waits for {object}, and probably has one already")
            }
            ([name], _) if sign.signal == Signal::ServesItself => {
                format!("a loop has called {name}, which waits for that same loop")
            }
            ([name], _) => format!("{name} waits for a call that it is itself a part of"),
            _ => format!("{} wait for each other", names.join(" and ")),
        };
        format!("{opening}: {story}")
    }

    /// Whether each link of a cycle that has lasted shows both the holding and the waiting. That a
    /// goroutine waits for its own caller's lock does not show that the caller still has it.
    pub(super) fn is_proved_cycle(self) -> bool {
        let (inference, snapshot) = (self.context.inference, self.context.snapshot);
        let is_proved = |&group: &GroupIndex| {
            inference.link(group).is_some_and(|sign| {
                sign.basis >= Basis::Address
                    && sign.signal != Signal::SameObject
                    && (self.cycle().len() > 1 || sign.signal == Signal::LockedInTheSource)
            })
        };
        self.is_alarm()
            && !self.cycle().is_empty()
            && self.cycle().iter().all(is_proved)
            && self.groups().any(|group| inference.stalled(group).is_some())
            && !snapshot.clock.may_overstate_waits()
    }

    /// A candidate about the whole chain, as severe as the chain is worrying.
    pub(super) fn candidate(self, rule: &RuleInfo, title: String) -> Candidate {
        let (groups, roots, doubt): (Vec<_>, _, _) =
            (self.groups().collect(), self.roots(), self.concern.doubt);
        let mut candidate = Candidate::at(rule, self.concern.level, doubt, title)
            .groups(&groups)
            .roots(&roots)
            .evidence(self.evidence());
        candidate.main = Some(self.chain.end());
        candidate.counted_as = (groups.len() > 1
            || self.blocked(groups[0]).count < groups[0].count)
            .then_some("all that wait there");
        if matches!(doubt, Some(YOUNG | SLOW_JOB | BACKLOG)) {
            candidate = candidate.advice(how_to_settle(self.context, "moves"));
        }
        if doubt == Some(BACKLOG) {
            candidate.finding.kind = FindingKind::Pressure;
        }
        if self.is_proved_cycle() || groups.iter().any(|group| group.leaked > 0) {
            candidate.finding.severity = Severity::Error;
        }
        self.show(&mut candidate);
        candidate
    }

    /// Adds the steps, the line to look at, and whom the end might be waiting for.
    pub(super) fn show(self, candidate: &mut Candidate) {
        let cause = self.roots().first().copied().unwrap_or(self.last());
        let finding = &mut candidate.finding;
        if self.has_links() {
            finding.chain = self.steps();
        }
        let on_path = self.path.iter().rev().find_map(|&group| self.group(group).own_frame());
        finding.look_at = cause.own_frame().or(on_path).cloned();
        finding.calls = cause.key_calls();
        // Its own victims stopped when it did, which says nothing against them.
        let is_news = |it: &&Sign| {
            it.signal != Signal::SameMoment || !self.members.contains(&it.members.group)
        };
        for sign in self.context.inference.candidates(self.chain.end()).iter().filter(is_news) {
            let group = self.group(sign.members.group);
            let (who, reason) = (
                whereabouts(group, sign.members, self.context.inference),
                sign.signal.row().reason,
            );
            finding.evidence.push(format!("a candidate for the cause is {who}: {reason}"));
            finding.candidate_groups.push(group.id.clone());
            candidate.may_follow.push(group.index);
        }
    }

    fn evidence(self) -> Vec<String> {
        let mut lines = Vec::new();
        let leaked: u64 = self.groups().map(|group| group.leaked).sum();
        if leaked > 0 {
            let prover = self.context.snapshot.prover();
            lines.push(format!("{prover} that nothing can wake {}", counted(leaked, "goroutine")));
        }
        // Whoever they wait for may have been where it is since long before the trouble began.
        let waiters = self.groups().filter(|it| self.context.inference.link(it.index).is_some());
        let oldest = waiters.map(|group| group.longest_wait()).max().filter(|&it| it > 0);
        lines.extend(oldest.map(|it| format!("it began about {} ago", duration(it))));
        let younger: u64 = self.groups().map(|group| group.count - self.blocked(group).count).sum();
        if younger > 0 && !self.context.inference.progress(self.last()).is_never() {
            let least = duration(self.context.snapshot.thresholds().stuck_minutes);
            let verb = agree(younger, "has", "have");
            lines.push(format!(
                "{} more at the same place {verb} waited under {least}",
                number(younger)
            ));
        }
        let modifiers = modifiers_of(self.last(), self.context.inference);
        lines.extend(
            modifiers
                .iter()
                .filter(|it| it.is_decisive() && leaked == 0)
                .map(|it| it.reason.to_owned()),
        );
        if self.is_shown_by_series {
            lines.push("the same goroutines are at the same place as in the earlier dump".into());
        }
        lines
    }
}
