//! The witness of the program's source.

use super::signal::{Sign, Signal};
use super::waiters::Pair;
use super::witness::{Awaited, Progress, Witness};
use crate::code::{Held, Lock};
use crate::finding::Basis;
use crate::snapshot::GroupRef;

pub(crate) struct SourceCode;

impl Witness for SourceCode {
    fn progress(&self, group: GroupRef<'_>) -> Progress {
        let never = |members| Progress::Never(Basis::Source, members);
        group.without_counterpart().map_or(Progress::Unknown, never)
    }

    fn waits_on(&self, group: GroupRef<'_>, awaited: &mut Awaited) {
        awaited.name = wanted_lock(group).map(|lock| lock.name.clone());
        awaited.is_awaited_once = group.waits_once();
    }

    fn holds(&self, pair: &Pair<'_>) -> Vec<Sign> {
        let (holder, waiter) = (pair.other, pair.waiters.main());
        let Some(wanted) = wanted_lock(waiter) else { return Vec::new() };
        if taking(holder, waiter).is_some() {
            // The source knows the lock's name, but only addresses tell its instances apart.
            return match pair.in_same_object {
                Some(members) => {
                    vec![Sign { basis: Basis::Address, ..Signal::LockedInTheSource.about(members) }]
                }
                None if pair.is_in_other_object => Vec::new(),
                None => vec![Signal::LockedInTheSource.about(holder.all())],
            };
        }
        let is_another = |held: &Held| {
            held.lock.as_ref().is_some_and(|it| it.is_exact && it.name != wanted.name)
        };
        let is_clear = |frame| {
            let held = holder.statement(frame).and_then(|it| it.held.as_ref());
            held.is_some_and(|held| held.iter().all(is_another))
        };
        let is_refuted = wanted.is_exact
            && holder.elided.is_none()
            && frames_in_package(holder, waiter).all(is_clear);
        Vec::from_iter(is_refuted.then(|| Signal::NotLockedInTheSource.about(holder.all())))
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
