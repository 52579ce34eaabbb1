//! The table of signals: what points to the goroutine that others wait for, and how reliably.

use crate::finding::Basis;
use crate::graph::ObjectKind;
use crate::snapshot::Members;

/// A signal that is right at least this often, in percent, makes a link. A weaker one only names a
/// candidate.
const MIN_LINKING_HIT_RATE: u8 = 90;

/// One observation about a group and the waiters of an object, strongest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Signal {
    NotInTheSource,
    ReleasedByCond,
    OppositeOrder,
    LockedInTheSource,
    StillHandlesRequest,
    KeepsSlot,
    PastTheWait,
    SameObject,
    NestedLocks,
    HandedLocks,
    PastItsOwnWait,
    EndsInTheSource,
    Child,
    ServesTheType,
    ServesItself,
    SameType,
    ReadsTwice,
    CalledBack,
    StartedByTheType,
    InTheType,
    SameMoment,
}

/// What must also be true of the group for a signal to count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Needs {
    Nothing,
    /// It can have been where it is since before the first waiter came.
    ToBeInTime,
    /// It is stuck in the middle of something, and has been since then.
    ToBeStuck,
    /// The signal says that it is not the one, and overrules those with a weaker basis.
    Refutes,
}

#[derive(Debug)]
pub(crate) struct Row {
    pub signal: Signal,
    pub name: &'static str,
    pub kinds: &'static [ObjectKind],
    pub basis: Basis,
    /// In percent. `measure` fails if it is right less often on the labelled dumps. For the first
    /// four rows and `HandedLocks` no label can tell, so theirs is assumed.
    pub hit_rate: u8,
    pub needs: Needs,
    pub reason: &'static str,
}

#[rustfmt::skip]
pub(crate) const SIGNALS: [Row; 21] = {
    use Basis::*;
    use Needs::*;
    use ObjectKind::*;
    use Signal::*;
    const LOCKS: &[ObjectKind] = &[Mutex, RwMutex, Once, Descriptor];
    const GATES: &[ObjectKind] = &[Mutex, RwMutex, Once, Descriptor, Pool, Channel, Cond, WaitGroup];
    const CHANNELS: &[ObjectKind] = &[Channel, Cond, Pipe];
    const NO_LOCKS: &[ObjectKind] = &[Channel, Cond, Pipe, WaitGroup, Pool, Outside];
    const fn row(signal: Signal, name: &'static str, kinds: &'static [ObjectKind], basis: Basis,
                 hit_rate: u8, needs: Needs, reason: &'static str) -> Row {
        Row { signal, name, kinds, basis, hit_rate, needs, reason }
    }
    [
        row(NotInTheSource, "not-in-the-source", GATES, Address, 100, Refutes,
            "the source shows that it has no part in this wait"),
        row(ReleasedByCond, "released-by-cond", LOCKS, Runtime, 100, Refutes,
            "Cond.Wait gives up the lock of its own type"),
        row(OppositeOrder, "opposite-order", LOCKS, Address, 100, Nothing,
            "they run the same code, and each was handed the lock that another wants"),
        row(LockedInTheSource, "locked-in-the-source", LOCKS, Source, 100, ToBeInTime,
            "the source shows that it has taken this lock"),
        row(StillHandlesRequest, "still-handles-request", NO_LOCKS, Position, 100, Nothing,
            "it is still handling a request"),
        row(KeepsSlot, "keeps-slot", &[Pool], Position, 100, ToBeInTime,
            "each keeps a slot until it ends"),
        row(PastTheWait, "past-the-wait", GATES, Position, 90, ToBeInTime,
            "it is further down the function in which the others wait"),
        row(SameObject, "same-object", LOCKS, Address, 90, ToBeInTime,
            "it is at work on the same object as those that wait"),
        row(NestedLocks, "nested-locks", LOCKS, Position, 90, Nothing,
            "each is past a line at which others wait for a lock, and wants a second lock"),
        row(HandedLocks, "handed-locks", LOCKS, Position, 90, ToBeInTime,
            "each waits for the lock of an object it was handed"),
        row(PastItsOwnWait, "past-its-own-wait", GATES, Position, 90, ToBeInTime,
            "it was called from further down a function in which others wait for the same thing"),
        row(EndsInTheSource, "ends-in-the-source", NO_LOCKS, Source, 90, ToBeStuck,
            "the source shows that it can end this wait, and it is stuck"),
        row(Child, "child", NO_LOCKS, Position, 90, ToBeStuck,
            "the waiter started it, and it has not ended"),
        row(ServesTheType, "serves-the-type", CHANNELS, Name, 90, ToBeStuck,
            "it is a goroutine of the type that they call, and is stuck"),
        row(ServesItself, "serves-itself", &[Channel, WaitGroup], Name, 90, ToBeStuck,
            "it is itself a goroutine of the type in which it waits"),
        row(SameType, "same-type", LOCKS, Name, 90, ToBeInTime,
            "it has waited in a method of the same type since the first of them came"),
        row(ReadsTwice, "reads-twice", &[RwMutex], Name, 90, ToBeInTime,
            "it asks for a read lock inside another method of the type, behind a writer"),
        row(CalledBack, "called-back", LOCKS, Name, 90, ToBeInTime,
            "a method of the type has called out, and the callee has called back into the type"),
        row(StartedByTheType, "started-by-the-type", &[Channel, Cond, Pipe, WaitGroup], Name, 90, ToBeStuck,
            "the same type started it, and it has not ended"),
        row(InTheType, "in-the-type", LOCKS, Name, 70, ToBeInTime,
            "it is in a method of the same type, which may have the lock"),
        row(SameMoment, "same-moment", GATES, Timing, 50, ToBeStuck,
            "its wait began when that of the first waiter did"),
    ]
};

impl Signal {
    pub fn row(self) -> &'static Row {
        &SIGNALS[self as usize]
    }

    /// Whether it is right often enough to make a link.
    pub fn links(self) -> bool {
        self.row().hit_rate >= MIN_LINKING_HIT_RATE
    }

    /// Whether it shows that the lock was taken, and not merely that it could have been.
    pub fn is_past_the_lock(self) -> bool {
        matches!(self, Self::PastTheWait | Self::PastItsOwnWait | Self::LockedInTheSource)
    }

    /// Whether it says that goroutines with one stack hold each other's locks.
    pub fn is_ring(self) -> bool {
        matches!(self, Self::OppositeOrder | Self::NestedLocks)
    }

    pub fn about(self, members: Members) -> Sign {
        Sign { signal: self, basis: self.row().basis, members }
    }
}

/// A signal that was seen, and in which goroutines.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Sign {
    pub signal: Signal,
    /// That of the signal, unless addresses confirm it.
    pub basis: Basis,
    pub members: Members,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_signal_has_its_own_row() {
        for (index, row) in SIGNALS.iter().enumerate() {
            assert_eq!(row.signal as usize, index, "{}", row.name);
        }
    }

    #[test]
    fn a_type_or_a_moment_alone_makes_no_link() {
        assert!(!Signal::InTheType.links() && !Signal::SameMoment.links());
    }
}
