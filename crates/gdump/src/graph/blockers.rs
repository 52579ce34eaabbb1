//! Infers whom each object's waiters are waiting for.

use std::cmp::Reverse;

use super::candidates::{Candidates, Scene, Ties};
use super::{Blocker, EdgeKind, Graph, Object, ObjectKind, Trouble, holders};
use crate::WaitClass;
use crate::catalog::Role;
use crate::model::{GroupIndex, Model, STAMP_ERROR_MINUTES, Stack};

const MAX_BLOCKERS: usize = 3;
/// How many of an object's groups are asked for their children.
const MAX_SAMPLED: usize = 8;

impl Graph {
    pub(super) fn add_blockers(&mut self, model: &Model) {
        let needs_one = |object: &Object| {
            let is_troubled = self.trouble(object.waiters[0]).is_some();
            is_troubled
                || (object.kind == ObjectKind::WaitGroup && !model.stack(object.waiters[0]).idle)
        };
        let mut wanting: Vec<usize> =
            (0..self.objects.len()).filter(|&index| needs_one(&self.objects[index])).collect();
        if wanting.is_empty() {
            return;
        }
        // Holders come first, because it matters to the rest who holds a lock.
        wanting.sort_by_key(|&index| !self.objects[index].kind.is_lock());
        let candidates = Candidates::new(model, self, wanting.len());
        let mut holds_lock = vec![false; model.stacks().len()];

        for index in wanting {
            let object = &self.objects[index];
            let scene = Scene::new(model, object);
            let near = || candidates.for_scene(&scene).into_iter();
            let mut found: Vec<Blocker> = match object.kind {
                kind if kind.is_lock() => near()
                    .filter_map(|other| holders::weigh(self, &scene, &candidates, other))
                    .collect(),
                ObjectKind::WaitGroup => self.debtors(model, &scene, near(), &holds_lock),
                ObjectKind::Pool => self.slot_holders(model, &scene, near()),
                _ => near().filter_map(|other| self.weigh_receiver(model, &scene, other)).collect(),
            };
            found.sort_by_key(|blocker| {
                (
                    Reverse(blocker.score),
                    Reverse(model.stack(blocker.group).longest_wait()),
                    blocker.group,
                )
            });
            let best = found.first().map_or(0, |blocker| blocker.score);
            found.retain(|blocker| blocker.score + 1 >= best);
            found.dedup_by_key(|blocker| blocker.group);
            found.truncate(MAX_BLOCKERS);

            if let Some(&Blocker { group, reason, .. }) = found.first() {
                holds_lock[group] |=
                    object.kind.is_lock() && model.stack(object.waiters[0]).has_waited_long();
                self.connect(
                    object.node,
                    group,
                    EdgeKind::HeldBy,
                    model.stack(group).count,
                    Some(reason),
                );
            }
            self.objects[index].blockers = found;
        }
    }

    /// Weighs a candidate for being the one who should receive what the scene's waiters send.
    fn weigh_receiver(
        &self,
        model: &Model,
        scene: &Scene<'_>,
        candidate: Stack<'_>,
    ) -> Option<Blocker> {
        let sender = model.stack(scene.object.waiters[0]);
        // A channel backs up only when all its receivers have stopped.
        if scene.has_waiter(candidate)
            || !scene.predates(candidate.shortest_wait())
            || !sender.has_waited_long()
        {
            return None;
        }
        let waits_for_sender = match self.blocker(candidate.index) {
            Some(blocker) => scene.has_waiter(model.stack(blocker.group)),
            None => candidate.class == WaitClass::WaitGroup && is_awaited_by(sender, candidate),
        };
        // In a pipeline the later stage stops first. The order also keeps guesses from making a ring.
        let stage = |stack: Stack<'_>| {
            (
                stack.longest_wait(),
                stack.is_from_startup(),
                stack.shortest_wait(),
                stack.goroutine_ids.first().copied(),
            )
        };
        if waits_for_sender
            || (candidate.class == WaitClass::Send && stage(candidate) <= stage(sender))
        {
            return None;
        }

        // A generator that nobody has asked since start-up has not stopped receiving: it never did.
        let never_ran = |stack: Stack<'_>| model.clock.is_since_startup(stack.longest_wait());
        if candidate.looks_like_generator() && never_ran(candidate) && !never_ran(sender) {
            return None;
        }
        let is_stuck = self.is_stuck(candidate);
        let coincides = scene.coincides(candidate.longest_wait());
        let is_one_per_job = sender.waits_at_top_level() && !sender.is_from_startup();
        let is_in_callback = coincides
            && !candidate.waits_at_top_level()
            && !candidate.has_role(Role::Request)
            && !is_one_per_job;
        let (score, reason) = match scene.ties(candidate) {
            Ties { same_type: true, .. } if is_stuck => {
                (5, "it belongs to the same type, and has been stuck for as long")
            }
            Ties { past_the_wait: true, .. } | Ties { past_the_call: true, .. }
                if (is_stuck || coincides) && !candidate.looks_long_lived() =>
            {
                (
                    if is_stuck { 4 } else { 2 },
                    "it got past the same send, so the channel may be a semaphore that it holds",
                )
            }
            Ties { called_from_type: true, .. } if is_in_callback => {
                (3, "a loop of the same type called it, and it has not returned for as long")
            }
            Ties { same_package: true, .. } if is_stuck && coincides => {
                (2, "it is in the same package, and got stuck at the same time")
            }
            Ties { same_package: true, .. }
                if is_in_callback && self.has_left_its_loop(candidate) =>
            {
                (1, "it has left its loop, and has not returned for as long")
            }
            _ => return None,
        };
        Some(Blocker { group: candidate.index, reason, score, is_firm: false, is_ring: false })
    }

    /// The goroutines that have the slots of the scene's pool.
    fn slot_holders<'a>(
        &self,
        model: &'a Model,
        scene: &Scene<'_>,
        near: impl Iterator<Item = Stack<'a>>,
    ) -> Vec<Blocker> {
        let is_database = model.stack(scene.object.waiters[0]).has_function("database/sql.DB.conn");
        let blocker = |stack: Stack<'_>, score, reason| Blocker {
            group: stack.index,
            reason,
            score,
            is_firm: true,
            is_ring: false,
        };
        if is_database {
            let in_statement = |stack: &Stack<'_>| {
                matches!(self.trouble(stack.index), Some(Trouble::Call(_)))
                    && stack.has_function("database/sql.withLock")
            };
            let holders = model
                .stacks()
                .filter(|stack| stack.has_role(Role::PoolSlot) || in_statement(stack));
            let old = holders.filter(|stack| scene.predates(stack.longest_wait()));
            return old
                .map(|stack| blocker(stack, 1, "each keeps a connection until it ends"))
                .collect();
        }
        let holds_slot = |stack: &Stack<'_>| {
            let ties = scene.ties(*stack);
            !scene.has_waiter(*stack)
                && (ties.past_the_wait || ties.past_the_call)
                && scene.predates(stack.longest_wait())
        };
        near.filter(holds_slot)
            .map(|stack| blocker(stack, 1, "it is further down the function that takes a slot"))
            .collect()
    }

    /// The goroutines that owe the scene's WaitGroup a `Done`, where that wait is not by design.
    fn debtors<'a>(
        &self,
        model: &'a Model,
        scene: &Scene<'_>,
        near: impl Iterator<Item = Stack<'a>>,
        holds_lock: &[bool],
    ) -> Vec<Blocker> {
        let waiters =
            || scene.object.waiters.iter().take(MAX_SAMPLED).map(|&index| model.stack(index));
        let must_end = waiters().any(|waiter| is_shutdown(waiter) || holds_lock[waiter.index]);
        let may_owe = |other: Stack<'_>| {
            // A supervisor waits from the start, so a child that gets stuck later is not its trouble.
            let is_cause = self.is_stuck(other)
                && !other.looks_like_generator()
                && scene.object.oldest <= other.longest_wait().saturating_add(STAMP_ERROR_MINUTES);
            !scene.has_waiter(other)
                && (is_cause || (must_end && !other.has_role(Role::ClientWatch)))
        };
        let blocker = |other: Stack<'_>, score: i32, reason| {
            // A select probably includes the signal to stop, and a fellow waiter owes nothing.
            let ignores_stop = !matches!(other.class, WaitClass::Select | WaitClass::WaitGroup);
            let score = score + 2 * i32::from(self.is_stuck(other)) + i32::from(ignores_stop)
                - 2 * i32::from(other.idle);
            Blocker { group: other.index, reason, score, is_firm: false, is_ring: false }
        };

        let mut found = Vec::new();
        for waiter in waiters() {
            let children = self.children(waiter.index).map(|kin| model.stack(kin.group));
            let awaited = children.filter(|&child| may_owe(child) && is_awaited_by(child, waiter));
            found.extend(
                awaited
                    .map(|child| blocker(child, 4, "the waiter started it, and it has not ended")),
            );
        }
        let of_same_type = |other: Stack<'_>| {
            scene.ties(other).same_type
                || other.creator().is_some_and(|creator| scene.is_owner(creator.name.owner()))
        };
        let colleagues = near
            .filter(|&other| may_owe(other) && !other.has_work_in_hand() && of_same_type(other));
        found.extend(
            colleagues
                .map(|other| blocker(other, 1, "it belongs to the same type, and has not ended")),
        );
        found.sort_by_key(|blocker| (blocker.group, Reverse(blocker.score)));
        found.dedup_by_key(|blocker: &mut Blocker| -> GroupIndex { blocker.group });
        found
    }
}

/// Whether a child was started by a function that its parent is still in, or through a helper.
fn is_awaited_by(child: Stack<'_>, parent: Stack<'_>) -> bool {
    child.creator().is_some_and(|creator| {
        creator.is_plumbing
            || parent
                .functions()
                .any(|function| function.name.enclosing() == creator.name.enclosing())
    })
}

/// Whether a goroutine waits inside a function that is meant to end something, and so to return.
pub(crate) fn is_shutdown(stack: Stack<'_>) -> bool {
    const VERBS: [&str; 8] =
        ["close", "stop", "shutdown", "gracefulstop", "drain", "flush", "terminate", "teardown"];
    let callers = stack
        .functions()
        .skip(stack.facts.site)
        .filter(|function| !function.is_plumbing && !function.name.is_closure());
    callers
        .take(2)
        .any(|function| VERBS.iter().any(|verb| function.name.verb().eq_ignore_ascii_case(verb)))
}
