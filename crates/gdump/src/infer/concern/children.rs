//! Waits that are judged by the waiter's children, above all those on a WaitGroup.

use gdump_parse::WaitClass;

use super::{Concern, Doubt, Stall};
use crate::catalog::Role;
use crate::graph::Graph;
use crate::infer::Wait;
use crate::snapshot::{GroupRef, ScopeId};
use crate::tuning::{FEW_LONERS, QUARTER, STAMP_ERROR_MINUTES};

impl<'a> Stall<'a> {
    /// Whether it waits on a WaitGroup, and no goroutine is left that could call `Done`.
    pub(super) fn has_nobody_left_to_wait_for(self) -> bool {
        let (group, snapshot) = (self.group, self.group.snapshot);
        let is_alone = || self.package().is_some_and(|package| !snapshot.is_at_work_in(package));
        group.class == WaitClass::WaitGroup
            && snapshot.is_whole()
            && !has_children_each(&self.inference.graph, group)
            && (self.job.is_some() || (self.began_late() && is_alone()))
    }

    /// Whether a loop waits for the tasks of one round, and none of them is getting anywhere. A
    /// wait for goroutines that are meant to last begins at start-up, or when the process stops.
    pub(super) fn is_in_a_stuck_round(self) -> bool {
        let (group, snapshot) = (self.group, self.group.snapshot);
        let is_in_a_round = group.class == WaitClass::WaitGroup
            && (group.is_from_startup() || group.count <= FEW_LONERS as u64)
            && group.facts.depth > 1
            && !group.is_main()
            && self.began_late()
            && self.has_outlived_timeouts();
        if !is_in_a_round || !snapshot.is_whole() {
            return false;
        }
        if self.children().next().is_none() {
            return self.package().is_some_and(|it| !self.inference.is_busy_in(it, snapshot));
        }
        self.children().all(|child| {
            self.inference.activity(child).wait == Wait::Open
                && !child.idle
                && child.shortest_wait().saturating_add(STAMP_ERROR_MINUTES)
                    >= self.members.longest_wait
        })
    }

    pub(super) fn of_stuck_round(self) -> Concern {
        let may_supervise = self.group.calls_below_loop() == 0
            || self.group.is_named_as_pausing()
            || self.children().any(GroupRef::is_named_as_waiting);
        Concern::ALARM.doubted_if(may_supervise, Doubt::MaySupervise)
    }

    /// Whether the waiting function has started goroutines, and they are not held up.
    pub(super) fn has_helpers(self) -> bool {
        let waiting = self.group.own_functions().next().map(|function| function.name.enclosing());
        self.children().any(|child| {
            child.starter().map(|starter| starter.name.enclosing()) == waiting
                && !self.inference.activity(child).is_held_up()
        })
    }

    fn package(self) -> Option<ScopeId> {
        self.group.own_functions().next().map(|function| function.package)
    }

    fn children(self) -> impl Iterator<Item = GroupRef<'a>> {
        let children = self.inference.graph.children(self.group.index);
        children.map(move |kin| self.group.snapshot.group(kin.group))
    }
}

/// Whether a fair share of a group's goroutines have started one that is still alive.
pub(crate) fn has_children_each(graph: &Graph, group: GroupRef<'_>) -> bool {
    graph.children(group.index).any(|kin| {
        !group.snapshot.group(kin.group).has_role(Role::ClientWatch)
            && QUARTER.is_reached(kin.parents, group.count)
    })
}
