//! The witness of the program's source.

use super::{Basis, Progress, Signal, Stacks, Stance, Support, Waiters, Witness};
use crate::code::{Held, Lock};
use crate::snapshot::GroupRef;

pub(crate) struct SourceCode;

impl Witness for SourceCode {
    fn progress(&self, group: GroupRef<'_>) -> Progress {
        let never = |members| Progress::Never(Signal::NoOtherEnd.support(), members);
        group.forsaken().map_or(Progress::Unknown, never)
    }

    fn holds(&self, holder: GroupRef<'_>, waiters: &Waiters<'_>) -> Stance {
        let Some(wanted) = wanted_lock(waiters.main()) else { return Stance::Unknown };
        let by_stacks = Stacks.holds(holder, waiters);
        let is_ring = matches!(by_stacks, Stance::Holds(support, _) if support.signal.is_ring());
        if is_ring || matches!(by_stacks, Stance::CannotHold(_)) {
            return by_stacks;
        }
        if taking(holder, waiters.main()).is_some() {
            let relation = waiters.relation(holder);
            let signal = Signal::LockedInTheSource;
            return match by_stacks {
                // The source knows the lock's name, but only addresses tell its instances apart.
                Stance::Holds(Support { basis: Basis::Address, .. }, members) => {
                    Stance::Holds(Support { basis: Basis::Address, signal }, members)
                }
                _ if relation.is_in_other_object => Stance::Unknown,
                _ => Stance::Holds(signal.support(), holder.all()),
            };
        }
        let is_another = |held: &Held| {
            held.lock.as_ref().is_some_and(|it| it.is_exact && it.name != wanted.name)
        };
        let is_clear = |frame| {
            let held = holder.statement(frame).and_then(|it| it.held.as_ref());
            held.is_some_and(|held| held.iter().all(is_another))
        };
        if wanted.is_exact
            && holder.elided.is_none()
            && frames_in_package(holder, waiters.main()).all(is_clear)
        {
            return Stance::CannotHold(Signal::NotLockedInTheSource.support());
        }
        Stance::Unknown
    }
}

fn wanted_lock(waiter: GroupRef<'_>) -> Option<&Lock> {
    waiter.operands().first()?.lock.as_ref()
}

fn frames_in_package<'a>(
    group: GroupRef<'a>,
    waiter: GroupRef<'_>,
) -> impl Iterator<Item = usize> + use<'a> {
    let package = waiter.site().map(|site| site.package);
    let frames = group.functions().enumerate();
    frames
        .filter(move |(_, it)| Some(it.package) == package && !it.is_wrapper)
        .map(|(frame, _)| frame)
}

/// The frame of `holder` that has taken the lock which `waiter` wants, and how.
pub(crate) fn taking<'a>(holder: GroupRef<'a>, waiter: GroupRef<'_>) -> Option<(usize, &'a Held)> {
    let wanted = wanted_lock(waiter)?;
    let is_it = |held: &&Held| {
        held.is_certain && held.lock.as_ref().is_some_and(|it| it.name == wanted.name)
    };
    frames_in_package(holder, waiter).find_map(|frame| {
        Some((frame, holder.statement(frame)?.held.as_ref()?.iter().find(is_it)?))
    })
}
