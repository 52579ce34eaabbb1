//! A chain as the rules see it, and the finding that any rule about one starts from.

mod steps;

use super::phrases::{SEE_IF_IT_MOVES, describe, may_block_itself, whereabouts};
use super::{Candidate, Context, RuleInfo};
use crate::catalog::Role;
use crate::display::{agree, counted, duration, number};
use crate::evidence::Signal;
use crate::finding::{FindingKind, Severity};
use crate::graph::{Blocker, Graph, NodeId, ObjectKind, WaitObject};
use crate::infer::{Activity, Chain, Concern, Doubt, Level, Posture, Wait, controller_name};
use crate::snapshot::{GroupIndex, GroupRef, Members};
use crate::tuning::HALF;

const MAX_ROOTS: usize = 3;

#[derive(Debug, Clone, Copy)]
pub(crate) struct ChainRef<'a> {
    pub context: Context<'a>,
    pub chain: &'a Chain,
    /// The concern that a finding about it goes by.
    pub concern: Option<Concern>,
}

impl std::ops::Deref for ChainRef<'_> {
    type Target = Chain;

    fn deref(&self) -> &Chain {
        self.chain
    }
}

/// One link of a chain: a group, the object that holds it up, and who is thought to have that.
#[derive(Debug, Clone, Copy)]
pub(super) struct Link<'a> {
    pub waiter: GroupRef<'a>,
    pub node: NodeId,
    pub object: &'a WaitObject,
    pub holder: Option<Blocker>,
}

impl<'a> ChainRef<'a> {
    pub fn new(context: Context<'a>, chain: &'a Chain) -> Self {
        Self { context, chain, concern: chain.concern }
    }

    pub fn level(self) -> Option<Level> {
        self.concern.map(|concern| concern.level)
    }

    fn graph(self) -> &'a Graph {
        &self.context.inference.graph
    }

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
        self.level() == Some(Level::Alarm)
    }

    pub(super) fn link(self, group: GroupIndex) -> Option<Link<'a>> {
        let (graph, node) = (self.graph(), self.graph().blocked_on(group)?);
        Some(Link {
            waiter: self.group(group),
            node,
            object: graph.object(node),
            holder: graph.holder(node),
        })
    }

    /// The link with this kind of object that is nearest to the cause.
    pub(super) fn last_link_on(self, test: impl Fn(ObjectKind) -> bool) -> Option<Link<'a>> {
        self.path
            .iter()
            .rev()
            .filter_map(|&group| self.link(group))
            .find(|link| test(link.object.kind))
    }

    pub(super) fn waiters(self, link: Link<'_>) -> Vec<GroupRef<'a>> {
        self.graph().waiters(link.node).into_iter().map(|index| self.group(index)).collect()
    }

    /// Those of a group that are blocked. In a queue that is everyone, however young.
    pub fn blocked(self, group: GroupRef<'_>) -> Members {
        let is_queue = matches!(self.activity(group).wait, Wait::Lock | Wait::Pool)
            || self.graph().blocker(group.index).is_some();
        self.context.inference.stalled(group).filter(|_| !is_queue).unwrap_or(group.all())
    }

    /// All that are blocked on a link's object, as if they were of its largest group.
    pub(super) fn blocked_on(self, link: Link<'_>) -> Members {
        let parts = self.waiters(link).into_iter().map(|group| self.blocked(group));
        let add = |sum: Members, part: Members| Members {
            count: sum.count + part.count,
            shortest_wait: sum.shortest_wait.min(part.shortest_wait),
            longest_wait: sum.longest_wait.max(part.longest_wait),
            ..sum
        };
        parts.reduce(add).unwrap_or(link.waiter.all())
    }

    /// `12 goroutines wait for a mutex of store.Cache`.
    pub(super) fn queue_for(self, link: Link<'_>) -> String {
        let count = self.blocked_on(link).count;
        format!(
            "{} {} for {}",
            counted(count, "goroutine"),
            agree(count, "waits", "wait"),
            link.object.label
        )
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
        // If only their timing ties the first waiters to the rest, they may be a fault of their own.
        let is_guess = |link: Link<'_>| {
            !link.object.kind.is_lock()
                && link.holder.is_some_and(|it| it.support.signal == Signal::SameMoment)
        };
        if self.link(self.path[0]).is_some_and(is_guess) && !roots.contains(&self.path[0]) {
            roots.push(self.path[0]);
        }
        let links = self.path.iter().rev().filter_map(|&group| self.link(group));
        let last_held = links.clone().find(|link| link.holder.is_some()).or(links.clone().next());
        for rival in last_held.into_iter().flat_map(|link| self.graph().rivals(link.node)) {
            if !roots.contains(&rival.members.group) {
                roots.push(rival.members.group);
            }
        }
        // A library's goroutine that keeps a slot does so for the one that started it.
        let keeper =
            roots.first().map(|&root| self.group(root)).filter(|it| it.has_role(Role::PoolSlot));
        if let Some(keeper) = keeper.filter(|it| it.own_frame().is_none())
            && let Some(kin) = self.graph().main_parent(keeper.index).filter(|kin| !kin.is_inferred)
            && HALF.is_reached(kin.children, keeper.count)
            && self.activity(self.group(kin.group)).is_held_up()
        {
            roots.retain(|&root| root != kin.group);
            roots.insert(0, kin.group);
        }
        roots.into_iter().map(|index| self.group(index)).collect()
    }

    /// A candidate whose title claims a fault. If the chain is no alarm, the title says only what
    /// the goroutines at its end are doing.
    pub(super) fn claim(self, rule: &RuleInfo, title: String) -> Candidate {
        self.candidate(rule, if self.is_alarm() { title } else { self.description() })
    }

    /// What the end of the chain is doing, and how many wait behind it.
    pub(super) fn description(self) -> String {
        let end = self.last();
        let held = self.path.iter().rev().nth(1).and_then(|&group| self.graph().blocker(group));
        let members = held.map_or(self.blocked(end), |holder| holder.members);
        let description = describe(end, members, self.context.inference);
        let is_behind =
            |group: &GroupRef<'_>| *group != end && self.graph().blocker(group.index).is_some();
        match self.groups().filter(is_behind).map(|group| group.count).sum() {
            0 => description,
            behind => format!(
                "{description}, and {} more {} behind {}",
                number(behind),
                agree(behind, "waits", "wait"),
                agree(members.count, "it", "them")
            ),
        }
    }

    /// `likely deadlock: a.Run and b.Run wait for each other`.
    pub(super) fn describe_cycle(self) -> String {
        let mut names: Vec<&str> = self
            .cycle()
            .iter()
            .take(MAX_ROOTS)
            .map(|&group| self.group(group).data.name.as_str())
            .collect();
        names.dedup();
        let opening = match self.level() {
            _ if self.is_proved_cycle() => "deadlock",
            Some(Level::Alarm) => "likely deadlock",
            _ => "possible deadlock",
        };
        let signal = self.graph().blocker(self.chain.end()).map(|blocker| blocker.support.signal);
        match names[..] {
            [name] if signal == Some(Signal::ServesItself) => {
                format!("{opening}: a loop has called {name}, which waits for that same loop")
            }
            [name] if signal == Some(Signal::EntersAgain) => {
                format!("{opening}: {name} waits for a call that it is itself a part of")
            }
            [name] if !signal.is_some_and(Signal::is_ring) && !self.is_proved_cycle() => {
                format!("{opening}: goroutines in {name} wait for each other")
            }
            [name] => {
                format!("{opening}: goroutines in {name} took the same locks in opposite order")
            }
            _ => format!("{opening}: {} wait for each other", names.join(" and ")),
        }
    }

    /// Whether addresses show every link of a cycle that has lasted.
    pub(super) fn is_proved_cycle(self) -> bool {
        let is_proved = |&group: &GroupIndex| {
            self.link(group)
                .and_then(|link| link.holder)
                .is_some_and(|holder| holder.support.is_proof())
        };
        let inference = self.context.inference;
        self.is_alarm()
            && self.cycle().iter().all(is_proved)
            && self.groups().any(|group| inference.stalled(group).is_some())
            && !self.context.snapshot.clock.may_overstate_waits()
    }

    /// A candidate about the whole chain, as severe as the chain is worrying.
    pub(super) fn candidate(self, rule: &RuleInfo, title: String) -> Candidate {
        let doubt = self.concern.and_then(|concern| concern.doubt);
        let groups: Vec<GroupRef<'_>> = self.groups().collect();
        let evidence = self.evidence(&title);
        let mut candidate = Candidate::unless(rule, doubt.map(Doubt::sentence), title)
            .groups(&groups)
            .roots(&self.roots())
            .evidence(evidence);
        candidate.main = Some(self.chain.end());
        self.count(&mut candidate, &groups);
        if self.path.len() > 1 || groups.len() > 1 {
            candidate.counted_as = Some("the whole chain");
        }
        if doubt == Some(Doubt::Young) {
            candidate = candidate.advice(SEE_IF_IT_MOVES);
        }

        let finding = &mut candidate.finding;
        finding.unsettled = self.level() == Some(Level::Weighty);
        if doubt == Some(Doubt::Backlog) {
            finding.kind = FindingKind::Pressure;
        }
        if groups.iter().any(|group| group.leaked > 0) {
            finding.severity = Severity::Error;
        }
        if self.path.len() > 1 || !self.cycle().is_empty() {
            finding.chain = self.steps();
        }
        finding.against.extend(self.rivals());
        let own_frames = self.path.iter().rev().map(|&group| self.group(group).own_frame());
        let first_root = self.roots().first().and_then(|root| root.own_frame());
        finding.look_at = first_root.or(own_frames.flatten().next()).cloned();
        candidate
    }

    /// Records that the title counts the blocked goroutines of these groups.
    pub(super) fn count(self, candidate: &mut Candidate, groups: &[GroupRef<'_>]) {
        let has_younger = groups.iter().any(|&group| self.blocked(group).count < group.count);
        candidate.counted = groups.iter().map(|group| group.index).collect();
        candidate.counted_as = has_younger.then_some("with the younger ones");
    }

    fn evidence(self, title: &str) -> Vec<String> {
        let mut lines = Vec::new();
        let leaked: u64 = self.groups().map(|group| group.leaked).sum();
        if leaked > 0 {
            lines.push(format!(
                "the runtime has proved that nothing can wake {}",
                counted(leaked, "goroutine")
            ));
        }
        let workers = self.groups().filter(|group| group.has_role(Role::Worker));
        if let Some(name) =
            workers.take(1).find_map(controller_name).filter(|name| !title.contains(name))
        {
            lines.push(format!("it holds up the controller {name}"));
        }
        // Calls from the same function as the last group's join its chain, though they may be quick.
        let is_bystander = |group: &GroupRef<'_>| {
            self.activity(*group).wait.is_outside()
                && !self.path.contains(&group.index)
                && self.context.inference.stalled(self.last()).is_none()
                && self.path.len() > 1
        };
        let involved = self.groups().filter(|group| !is_bystander(group));
        let all: u64 = involved.clone().map(|group| group.count).sum();
        let blocked: u64 = involved.map(|group| self.blocked(group).count).sum();
        // An idle goroutine that fails to stop has waited since long before the trouble began.
        let is_busy = |group: &GroupRef<'_>| self.activity(*group).posture != Posture::Resting;
        let longest = |group: GroupRef<'_>| group.longest_wait();
        let of_all = self.groups().map(longest).max().unwrap_or(0);
        let oldest = self.groups().filter(is_busy).map(longest).max().unwrap_or(of_all);
        if self.is_alarm() && oldest > 0 {
            let verb = agree(blocked, "is", "are");
            lines.push(format!(
                "{} {verb} blocked; it began about {} ago",
                counted(blocked, "goroutine"),
                duration(oldest)
            ));
        }
        if all > blocked && self.last().forsaken().is_none() {
            let least = duration(self.context.snapshot.thresholds().stuck_minutes);
            let verb = agree(all - blocked, "has", "have");
            lines.push(format!(
                "{} more at the same place {verb} waited under {least}",
                number(all - blocked)
            ));
        }
        if self.if_unmoved.is_some() && self.chain.concern.is_none_or(|it| it.level != Level::Alarm)
        {
            lines.push(Signal::Unmoved.reason().to_owned());
        }
        lines
    }

    /// A guess names those that it could as well have been.
    fn rivals(self) -> Vec<String> {
        let links = self.path.iter().filter_map(|&group| self.link(group));
        let mut sentences = Vec::new();
        for link in links.filter(|link| link.holder.is_none_or(|it| !it.support.is_proof())) {
            for rival in self.graph().rivals(link.node) {
                let group = self.group(rival.members.group);
                if link.holder.is_none() {
                    sentences.push(may_block_itself(group, rival.members));
                } else if self.chain.members.binary_search(&group.index).is_err() {
                    let whereabouts = self.whereabouts(rival.members);
                    sentences.push(format!("the cause could also be {whereabouts}"));
                }
            }
        }
        sentences.truncate(MAX_ROOTS);
        sentences
    }

    pub(super) fn whereabouts(self, members: Members) -> String {
        whereabouts(self.group(members.group), members, self.context.inference)
    }
}
