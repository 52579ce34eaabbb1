//! A chain in words, one step at a time.

use super::{ChainRef, Link};
use crate::display::number;
use crate::evidence::{Basis, Signal};
use crate::finding::Step;
use crate::graph::{Blocker, NodeId, ObjectKind};
use crate::infer::Wait;
use crate::rules::phrases::who;

/// A longer chain is followed to its end, but its start is not shown.
const MAX_SHOWN_LINKS: usize = 8;

impl ChainRef<'_> {
    /// The path as steps, with the objects between the groups.
    pub fn steps(self) -> Vec<Step> {
        let shown = &self.path[self.path.len().saturating_sub(MAX_SHOWN_LINKS)..];
        let first = self.group(shown[0]);
        let mut steps =
            vec![Step::new("", self.whereabouts(self.blocked(first)), Some(first.data))];
        for link in shown.iter().map_while(|&group| self.link(group)) {
            let is_last = link.waiter.index == self.chain.end();
            let is_worth_naming = link.holder.is_some()
                || link.object.kind.is_lock()
                || link.object.kind == ObjectKind::Pool;
            if is_worth_naming && link.object.kind != ObjectKind::Outside {
                steps.push(self.object_step(link, is_last));
            }
            if let Some(holder) = link.holder {
                steps.push(self.holder_step(
                    link,
                    holder,
                    is_last,
                    holder.members.group == shown[0],
                ));
            }
        }
        steps
    }

    fn object_step(self, link: Link<'_>, is_last: bool) -> Step {
        let mut label = link.object.label.clone();
        if let Some(address) = link.object.address {
            label += &format!(" ({address})");
        }
        let others = self.blocked_on(link).count.saturating_sub(self.blocked(link.waiter).count);
        if others > 0 && (!is_last || self.cycle().is_empty()) {
            label += &format!(", with {} more", number(others));
        }
        let relation = match self.activity(link.waiter).wait {
            Wait::Send => "sending on",
            Wait::PipeWrite => "writing to",
            _ => "waiting for",
        };
        Step::new(relation, label, None)
    }

    fn holder_step(
        self,
        link: Link<'_>,
        holder: Blocker,
        closes_cycle: bool,
        is_first: bool,
    ) -> Step {
        let certainty = if holder.support.basis >= Basis::Position
            && (self.cycle().len() != 1 || holder.support.signal != Signal::SameObject)
        {
            "probably"
        } else {
            "perhaps"
        };
        let verb = match (link.object.kind, self.activity(link.waiter).wait) {
            (kind, _) if kind.is_lock() || kind == ObjectKind::Pool => "held by",
            (ObjectKind::WaitGroup, _) => "owed by",
            (ObjectKind::Outside, _) => "waiting for",
            _ if holder.support.signal == Signal::PastTheWait => "held by",
            (_, Wait::Send | Wait::PipeWrite) => "read by",
            _ => "served by",
        };
        let label = if closes_cycle {
            format!("{} again, which closes the cycle", who(holder.members))
        } else {
            self.whereabouts(holder.members)
        };
        let is_repeated = closes_cycle && !is_first && self.steps_into_cycle_by(link.node);
        let mut step = Step::new(
            &format!("{certainty} {verb}"),
            label,
            Some(self.group(holder.members.group).data),
        );
        step.inferred =
            Some(if is_repeated { "as above" } else { holder.support.signal.reason() }.into());
        step
    }

    /// Whether the victims wait for this same object, so that its holder has been explained.
    fn steps_into_cycle_by(self, object: NodeId) -> bool {
        let victims = &self.path[..self.path.len() - self.cycle().len()];
        victims.last().is_some_and(|&group| self.graph().blocked_on(group) == Some(object))
    }
}
