//! The third question: why? Finds whom each object's waiters are waiting for.
//!
//! The witnesses give signs. One that fits the times and is reliable enough makes a link, and the
//! others only name candidates.

use gdump_parse::WaitClass;

use super::candidates::Candidates;
use super::inference::Inference;
use super::level::Level;
use super::lifecycle::Job;
use super::wait::Wait;
use crate::catalog::Role;
use crate::evidence::{Needs, Pair, Sign, Signal, Waiters, Witness};
use crate::finding::Basis;
use crate::graph::{EdgeKind, NodeId, ObjectKind};
use crate::snapshot::{GroupRef, Snapshot};
use crate::tuning::STAMP_ERROR_MINUTES;

const MAX_CANDIDATES: usize = 3;

pub(super) fn add(
    snapshot: &Snapshot,
    inference: &mut Inference,
    objects: &[NodeId],
    witnesses: &[&dyn Witness],
) {
    if objects.is_empty() {
        return;
    }
    let candidates = Candidates::new(snapshot, inference, objects.len());
    for &object in objects {
        let waiters = Waiters::new(snapshot, &inference.graph, object);
        let must_end = waiters.iter().any(|it| inference.activity(it).job == Some(Job::Shutdown));
        let search = Search { waiters: &waiters, inference, must_end };
        let (mut signs, mut is_served) = (Vec::new(), false);
        for other in candidates.near(&waiters, inference) {
            let pair = waiters.with(other);
            let seen = search.signs(&pair, witnesses);
            is_served |= seen.iter().any(|sign| search.is_at_work_for_them(*sign, &pair));
            signs.extend(
                seen.into_iter()
                    .filter(|sign| search.fits(*sign, &pair))
                    .min_by_key(|it| it.signal),
            );
        }
        signs.sort_by_key(|sign| search.rank(*sign));
        let link = signs.first().copied().filter(|&first| search.is_link(first, &signs[1..]));

        if is_served {
            inference.served.insert(object);
        }
        if let Some(link) = link {
            inference.links.insert(object, link);
        } else if !signs.is_empty() {
            signs.truncate(MAX_CANDIDATES);
            inference.candidates.insert(object, signs);
        }
    }
    // These come last, since each edge makes the search among a group's edges slower.
    for object in objects {
        let link = inference.links.get(object).map(|sign| (sign, EdgeKind::HeldBy));
        let others = inference.candidates.get(object).into_iter().flatten();
        for (sign, kind) in others.map(|sign| (sign, EdgeKind::PerhapsHeldBy)).chain(link) {
            let reason = (sign.basis, sign.signal.row().reason);
            inference.graph.add_holder(*object, sign.members, kind, reason);
        }
    }
}

struct Search<'a> {
    waiters: &'a Waiters<'a>,
    inference: &'a Inference,
    /// Whether the waiters need others to end, so that even one that rests or works is in their way.
    must_end: bool,
}

impl Search<'_> {
    /// The signs of all witnesses, less those that a refutation with as firm a basis overrules.
    fn signs(&self, pair: &Pair<'_>, witnesses: &[&dyn Witness]) -> Vec<Sign> {
        let is_lock = self.waiters.kind.is_lock();
        let waiter = self.waiters.main();
        if waiter.class == WaitClass::Forever
            || pair.other.housekeeping
            || pair.other.has_role(Role::ClientWatch)
        {
            return Vec::new();
        }
        let ask = |witness: &&dyn Witness| {
            if is_lock { witness.holds(pair) } else { witness.can_end(pair) }
        };
        let mut signs: Vec<Sign> = witnesses.iter().flat_map(ask).collect();
        signs.retain(|sign| pair.other.snapshot.uses(sign.signal.row().name));
        let refutations = signs.iter().filter(|sign| sign.signal.row().needs == Needs::Refutes);
        let refuted = refutations.map(|sign| sign.basis).max();
        signs.retain(|sign| Some(sign.basis) > refuted);
        signs
    }

    fn fits(&self, sign: Sign, pair: &Pair<'_>) -> bool {
        match sign.signal.row().needs {
            Needs::Nothing | Needs::Refutes => true,
            Needs::ToBeInTime if self.waiters.kind.is_lock() => self.can_hold_lock(sign, pair),
            Needs::ToBeInTime if sign.signal == Signal::KeepsSlot => self.is_in_time(sign),
            Needs::ToBeInTime | Needs::ToBeStuck => self.is_stuck(sign, pair),
        }
    }

    fn is_in_time(&self, sign: Sign) -> bool {
        self.waiters.are_no_older_than(sign.members.longest_wait)
    }

    fn coincides(&self, sign: Sign) -> bool {
        let oldest = self.waiters.oldest;
        oldest > 0 && sign.members.longest_wait.abs_diff(oldest) <= STAMP_ERROR_MINUTES
    }

    /// Whether the goroutines can have had the lock since before the first waiter came.
    fn can_hold_lock(&self, sign: Sign, pair: &Pair<'_>) -> bool {
        let (other, members) = (pair.other, sign.members);
        let activity = self.inference.activity(other);
        let is_past_the_lock = sign.signal.is_past_the_lock();
        // One lock has one holder, or any number of readers who all came before the first waiter.
        // Many that are past the line may be in as many instances.
        let is_crowd = members.count > self.waiters.addresses.len().max(1) as u64;
        let is_reader =
            sign.signal == Signal::LockedInTheSource && other.has_function("sync.RWMutex.RLock");
        let may_be_many = (!pair.is_waiter || is_reader)
            && (activity.is_held_up() || self.inference.progress(other).is_never())
            && ((self.waiters.kind == ObjectKind::RwMutex && other.class != WaitClass::Lock)
                || (is_past_the_lock
                    && (pair.in_same_object.is_none() || other.class == WaitClass::Lock)));
        // A goroutine that blocks itself does so before others queue. Only a reader needs a writer first.
        let came_later = pair.is_waiter
            && members.longest_wait < self.waiters.oldest
            && matches!(sign.signal, Signal::CalledBack | Signal::InTheType);
        if (is_crowd && !may_be_many) || came_later {
            return false;
        }
        let is_in_a_call = !other.waits_at_top_level();
        if !self.is_in_time(sign) {
            let is_firm = sign.basis > Basis::Name && activity.wait != Wait::Open;
            // A holder that spins, polls or retries never shows minutes.
            return members.longest_wait == 0
                && members.count == 1
                && !matches!(activity.wait, Wait::Lock | Wait::Read)
                && (is_past_the_lock || (is_in_a_call && (is_firm || !sign.signal.links())));
        }
        // Loops come by the same functions, and go quiet when the lock jams.
        activity.is_held_up()
            || activity.wait == Wait::GeneratorSend
            || (is_past_the_lock && (activity.wait != Wait::Read || self.coincides(sign)))
            || (is_in_a_call
                && activity.wait != Wait::Read
                && (self.coincides(sign) || activity.wait.is_at_work()))
    }

    /// Whether the group is parked in the middle of something, and was when the waiters came.
    fn is_stuck(&self, sign: Sign, pair: &Pair<'_>) -> bool {
        let (other, waiter) = (pair.other, self.waiters.main());
        let activity = self.inference.activity(other);
        let has_stopped_with_them = self.coincides(sign)
            && !activity.wait.is_at_work()
            && (activity.level() > Level::Normal
                || other.class == WaitClass::WaitGroup
                || (sign.signal == Signal::Child && waiter.class == WaitClass::Send)
                || !other.waits_at_top_level() && activity.wait == Wait::Open)
            && (waiter.waits_since_startup() || !other.waits_since_startup());
        let is_stuck = self.is_in_time(sign) && (activity.is_held_up() || has_stopped_with_them);
        // Of two stages that send, the later one stops first.
        let is_upstream = waiter.class == WaitClass::Send
            && other.class == WaitClass::Send
            && other.longest_wait() <= waiter.longest_wait();
        let must_end = self.must_end && waiter.class != WaitClass::Send;
        // A test that has hung has waited long enough for what the waiting function has started.
        let is_overdue = waiter.has_timed_out() && waiter.class != WaitClass::Receive;
        match sign.signal {
            Signal::Child | Signal::StartedByTheType if must_end => true,
            Signal::Child if is_overdue && other.was_started_where_waits(waiter) => true,
            Signal::Child | Signal::ServesItself => is_stuck && (pair.is_waiter || !is_upstream),
            // A WaitGroup needs them all, whereas any one can end another wait.
            Signal::EndsInTheSource => {
                let is_parked = |it: GroupRef<'_>| {
                    let its = self.inference.activity(it);
                    its.is_held_up()
                        || self.inference.progress(it).is_never()
                        || (its.wait == Wait::Open && waiter.is_overdue_for(it))
                };
                let mut others = waiter.parties().map(|it| other.snapshot.group(it.stack));
                match waiter.class {
                    _ if pair.is_waiter => waiter.count == 1 && waiter.has_deferred_its_end(),
                    WaitClass::WaitGroup => is_stuck || must_end || is_parked(other),
                    _ => {
                        self.is_in_time(sign)
                            && others.all(|it| {
                                it == waiter || is_parked(it) || (it == other && is_stuck)
                            })
                    }
                }
            }
            // A channel backs up only when all its receivers have stopped.
            Signal::ServesTheType => {
                is_stuck
                    && (activity.job == Some(Job::AwayFromLoop)
                        || self.waiters.are_no_older_than(other.shortest_wait()))
            }
            Signal::PastTheWait if self.waiters.kind == ObjectKind::WaitGroup => {
                is_stuck || self.coincides(sign)
            }
            // A goroutine that wants a lock is more likely behind the waiters than ahead of them.
            Signal::StartedByTheType => {
                is_stuck
                    && !is_upstream
                    && activity.is_held_up()
                    && activity.wait != Wait::Lock
                    && !matches!(activity.job, Some(Job::Request | Job::Test))
            }
            Signal::SameMoment => {
                activity.is_held_up()
                    && !is_upstream
                    && (self.coincides(sign) || self.waiters.oldest == 0)
            }
            _ => is_stuck && activity.is_held_up(),
        }
    }

    /// Whether the group has a slot, or is a receiver, and is getting on with its work.
    fn is_at_work_for_them(&self, sign: Sign, pair: &Pair<'_>) -> bool {
        let activity = self.inference.activity(pair.other);
        let is_younger = pair.other.longest_wait() == 0 && self.waiters.oldest > 0;
        let is_for_them = match sign.signal {
            Signal::PastTheWait | Signal::KeepsSlot | Signal::Child => true,
            Signal::ServesTheType | Signal::StartedByTheType => !pair.other.waits_at_top_level(),
            _ => false,
        };
        is_for_them
            && !self.must_end
            && !self.waiters.kind.is_lock()
            && (activity.wait.is_at_work() || is_younger)
            && (!activity.is_resting()
                || activity.wait == Wait::Sleep
                || sign.signal == Signal::Child)
    }

    /// Sorts the likeliest first: by what counts, and then by what only breaks a tie.
    fn rank(&self, sign: Sign) -> (impl Ord + use<>, impl Ord + use<>) {
        let other = self.waiters.main().snapshot.group(sign.members.group);
        let activity = self.inference.activity(other);
        let is_free = !activity.is_held_up();
        let is_passing = !self.is_in_time(sign) || (is_free && !self.waiters.kind.is_lock());
        let by_signal = (!sign.signal.links(), is_passing, sign.signal);
        let by_wait = (is_free, !self.coincides(sign), activity.wait == Wait::Lock);
        let waits_for_any = matches!(other.class, WaitClass::Select | WaitClass::WaitGroup);
        ((by_signal, by_wait), (!activity.wait.is_outside(), waits_for_any))
    }

    /// A name alone makes a link only if no other function's goroutines fit as well, or if the
    /// waiters need them all.
    fn is_link(&self, first: Sign, others: &[Sign]) -> bool {
        let name = |sign: Sign| &self.waiters.main().snapshot.group(sign.members.group).data.name;
        let is_as_likely =
            |&it: &Sign| self.rank(it).0 == self.rank(first).0 && name(it) != name(first);
        first.signal.links()
            && (first.basis > Basis::Name
                || self.waiters.kind == ObjectKind::WaitGroup
                || !others.iter().any(is_as_likely))
    }
}
