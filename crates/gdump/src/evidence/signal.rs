//! The vocabulary of evidence.

use crate::tuning::weight;

/// How something is known, weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Basis {
    /// Types or packages have the same name.
    Name,
    /// Waits are long, or began together.
    Timing,
    /// Where goroutines stand in a function, or who started whom.
    Position,
    /// The program's source says so, of some instance of the type.
    Source,
    /// Pointers are the same.
    Address,
    /// The runtime says so.
    Runtime,
}

/// One observation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Signal {
    // About progress.
    Waited,
    Unmoved,
    MarkedLeaked,
    AllAsleep,
    TestTimedOut,
    NoOtherEnd,

    // About who holds a lock or a slot.
    OppositeOrder,
    NestedLocks,
    PastTheWait,
    SameObject,
    SameType,
    PastTheCall,
    SamePackage,
    SameMoment,
    KeepsSlot,
    ReleasedByCond,
    WriterHasIt,
    LockedInTheSource,
    NotLockedInTheSource,

    // About who is to end any other wait.
    HasTheOtherEnd,
    ServesTheType,
    ServesItself,
    EntersAgain,
    SleepsThrough,
    NeverComesBack,
    Child,
    Parent,
    StartedTogether,
    OtherSideOfCond,
    StillHandlesRequest,
}

/// An observation, and how it is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Support {
    pub basis: Basis,
    pub signal: Signal,
}

impl Support {
    /// Whether it may be stated as a fact.
    pub fn is_proof(self) -> bool {
        self.basis >= Basis::Address
    }
}

impl Signal {
    /// The signal with the basis that it has unless addresses confirm it.
    pub fn support(self) -> Support {
        let basis = match self {
            Self::SameType
            | Self::SamePackage
            | Self::ServesTheType
            | Self::ServesItself
            | Self::OtherSideOfCond => Basis::Name,
            Self::Waited
            | Self::Unmoved
            | Self::SleepsThrough
            | Self::NeverComesBack
            | Self::SameMoment
            | Self::StartedTogether => Basis::Timing,
            Self::PastTheWait
            | Self::NestedLocks
            | Self::PastTheCall
            | Self::KeepsSlot
            | Self::EntersAgain
            | Self::ReleasedByCond
            | Self::WriterHasIt
            | Self::Child
            | Self::Parent
            | Self::StillHandlesRequest => Basis::Position,
            Self::NoOtherEnd
            | Self::LockedInTheSource
            | Self::NotLockedInTheSource
            | Self::HasTheOtherEnd => Basis::Source,
            Self::SameObject | Self::OppositeOrder => Basis::Address,
            Self::MarkedLeaked | Self::AllAsleep | Self::TestTimedOut => Basis::Runtime,
        };
        Support { basis, signal: self }
    }

    /// Whether it shows that the lock was taken, and not merely that it could have been.
    pub fn is_past_the_lock(self) -> bool {
        matches!(self, Self::PastTheWait | Self::LockedInTheSource)
    }

    /// Whether it says that goroutines with one stack hold each other's locks.
    pub fn is_ring(self) -> bool {
        matches!(self, Self::OppositeOrder | Self::NestedLocks)
    }

    /// How much it counts for being the group that others wait for.
    pub fn weight(self) -> i32 {
        match self {
            Self::OppositeOrder => weight::OPPOSITE_ORDER,
            Self::NestedLocks => weight::NESTED_LOCKS,
            Self::LockedInTheSource | Self::HasTheOtherEnd => weight::SHOWN_BY_THE_SOURCE,
            Self::ServesTheType => weight::SERVES_THE_TYPE,
            Self::PastTheWait | Self::KeepsSlot => weight::PAST_THE_WAIT,
            Self::Child | Self::StillHandlesRequest => weight::CHILD,
            Self::SameObject => weight::SAME_OBJECT,
            Self::SameType | Self::ServesItself | Self::EntersAgain | Self::OtherSideOfCond => {
                weight::SAME_TYPE
            }
            Self::Parent | Self::StartedTogether => weight::RELATIVE,
            Self::PastTheCall | Self::SleepsThrough => weight::PAST_THE_CALL,
            Self::SamePackage => weight::SAME_PACKAGE,
            _ => weight::SAME_MOMENT,
        }
    }

    /// The observation in words.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Waited => "it has waited for minutes",
            Self::Unmoved => "the same ids are at the same place as in the earlier dump",
            Self::MarkedLeaked => "the runtime has proved that nothing can wake it",
            Self::AllAsleep => "the runtime found every goroutine asleep",
            Self::TestTimedOut => "the test ran out of time",
            Self::OppositeOrder => {
                "they run the same code, and each has taken the lock that another wants"
            }
            Self::NestedLocks => {
                "each is past a line at which others wait for a lock, and wants a second lock"
            }
            Self::PastTheWait => "it is further down the function in which the others wait",
            Self::SameObject => "it is in a method of the very object that has the lock",
            Self::SameType => "it is in a method of the same type",
            Self::PastTheCall => "it is further down a function that the waiters are in",
            Self::SamePackage => "it is held up in the same package",
            Self::SameMoment => "it got stuck when the first waiter did",
            Self::NoOtherEnd => "no goroutine is in the code that could end its wait",
            Self::LockedInTheSource => "the source shows that it has taken this lock",
            Self::NotLockedInTheSource => "the source shows that it has not taken this lock",
            Self::HasTheOtherEnd => {
                "the source shows that it is in the function that has the other end"
            }
            Self::KeepsSlot => "each keeps a slot until it ends",
            Self::ReleasedByCond => "Cond.Wait gives up the lock of its own type",
            Self::WriterHasIt => "no writer waits for readers, so a writer has the lock",
            Self::ServesTheType => "it is a goroutine of the type that they call, and is held up",
            Self::ServesItself => "it is itself a goroutine of the type in which it waits",
            Self::EntersAgain => "it has been let in once, and now waits to be let in again",
            Self::NeverComesBack => "it is at work for them, and yet their wait has not ended",
            Self::SleepsThrough => {
                "it is the loop of the code that they call, and has not woken since they came"
            }
            Self::Child => "the waiter started it, and it has not ended",
            Self::Parent => "it started the waiter, and is held up",
            Self::StartedTogether => "one function started both, and they stopped together",
            Self::OtherSideOfCond => "it waits on a Cond of the same type, for something else",
            Self::StillHandlesRequest => "it is still handling a request",
        }
    }
}
