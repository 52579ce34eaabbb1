//! A chain in words, one step at a time.

use super::chain::{ChainRef, Link};
use super::phrases::{whereabouts, who};
use crate::display::number;
use crate::evidence::{Sign, Signal};
use crate::finding::Step;
use crate::graph::ObjectKind;
use crate::infer::Wait;
use crate::snapshot::Members;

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
            let kind = link.object.kind;
            if kind != ObjectKind::Outside
                && (link.holder.is_some() || kind.is_lock() || kind == ObjectKind::Pool)
            {
                steps.push(self.object_step(link));
            }
            steps.extend(link.holder.map(|sign| self.holder_step(link, sign)));
        }
        steps
    }

    fn whereabouts(self, members: Members) -> String {
        whereabouts(self.group(members.group), members, self.context.inference)
    }

    fn object_step(self, link: Link<'_>) -> Step {
        let mut label = link.object.label.clone();
        if let Some(address) = link.object.address {
            label += &format!(" ({address})");
        }
        let others = self.total(self.waiters(link).into_iter().filter(|&it| it != link.waiter));
        if let Some(others) = others.filter(|_| !self.cycle().contains(&link.waiter.index)) {
            label += &format!(", with {} more", number(others.count));
        }
        let relation = match self.activity(link.waiter).wait {
            Wait::Send | Wait::GeneratorSend => "sending on",
            Wait::PipeWrite => "writing to",
            _ => "waiting for",
        };
        Step::new(relation, label, None)
    }

    fn holder_step(self, link: Link<'_>, sign: Sign) -> Step {
        let relation = match (link.object.kind, self.activity(link.waiter).wait) {
            (kind, _) if kind.is_lock() || kind == ObjectKind::Pool => "probably held by",
            (ObjectKind::WaitGroup, _) => "probably for a Done from",
            _ if sign.signal == Signal::PastTheWait => "probably held by",
            (_, Wait::Send | Wait::GeneratorSend | Wait::PipeWrite) => "probably to be read by",
            _ => "probably to be woken by",
        };
        let label = if link.waiter.index == self.end() {
            format!("{} again, which closes the cycle", who(sign.members))
        } else {
            self.whereabouts(self.holders(link, sign))
        };
        let mut step = Step::new(relation, label, Some(self.group(sign.members.group).data));
        (step.inferred, step.basis) = (Some(sign.signal.row().reason.into()), Some(sign.basis));
        step
    }
}
