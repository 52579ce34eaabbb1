//! The witness of the program's source.

use super::signal::{Sign, Signal};
use super::waiters::Pair;
use super::witness::{Awaited, Progress, Witness};
use crate::finding::Basis;
use crate::snapshot::GroupRef;

pub(crate) struct SourceCode;

impl Witness for SourceCode {
    fn progress(&self, group: GroupRef<'_>) -> Progress {
        group.without_counterpart().map_or(Progress::Unknown, Progress::Never)
    }

    fn waits_on(&self, group: GroupRef<'_>, awaited: &mut Awaited) {
        awaited.name = if let [only] = group.operands() { only.name.clone() } else { None };
        (awaited.is_awaited_once, awaited.may_rest) = (group.waits_once(), group.may_rest());
    }

    fn holds(&self, pair: &Pair<'_>) -> Vec<Sign> {
        let (holder, waiter) = (pair.other, pair.waiters.main());
        let sign = match (waiter.party(holder), pair.in_same_object) {
            (None, _) if waiter.rules_out(holder) => Signal::NotInTheSource.about(holder.all()),
            (party, _) if party.is_none_or(|it| !it.is_certain) => return Vec::new(),
            // The source knows the lock's name, but only addresses tell its instances apart.
            (_, Some(them)) => {
                Sign { basis: Basis::Address, ..Signal::LockedInTheSource.about(them) }
            }
            (_, None) if pair.is_in_other_object && waiter.locks_own_field() => return Vec::new(),
            (_, None) => Signal::LockedInTheSource.about(holder.all()),
        };
        vec![sign]
    }

    fn can_end(&self, pair: &Pair<'_>) -> Vec<Sign> {
        let (other, waiter) = (pair.other, pair.waiters.main());
        let signal = match waiter.party(other) {
            None => waiter.rules_out(other).then_some(Signal::NotInTheSource),
            Some(_) => (!pair.is_in_other_object).then_some(Signal::EndsInTheSource),
        };
        Vec::from_iter(signal.map(|it| it.about(other.all())))
    }
}
