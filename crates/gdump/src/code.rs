//! The seam through which a program's source becomes evidence. The crate `gdump-source` fills it.
//!
//! A [`Source`] reports what the code says, and leaves out what it cannot resolve. The analysis
//! draws the conclusions, and puts them into words. Apart from [`Snippet`], these types follow what
//! the analysis needs, and any release may change them.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use gdump_parse::{Frame, WaitClass};
use serde::{Deserialize, Serialize};

/// A program's source.
pub trait Source: Send + Sync {
    /// What each stack of one dump waits for, in the same order. The answer is `None` if its file
    /// is missing, or does not fit the dump.
    fn waits(&self, stacks: &[Stack<'_>]) -> Vec<Option<Wait>>;

    /// The code at a frame of a dump that [`Self::waits`] was asked about.
    fn place(&self, frame: &Frame) -> Option<Place>;

    /// The program's own calls of functions with one of these bare names whose result it does not
    /// stop on every path, likeliest first.
    fn unstopped(&self, _makers: &[String]) -> Vec<Bug> {
        Vec::new()
    }
}

impl<S: Source + ?Sized> Source for Arc<S> {
    fn waits(&self, stacks: &[Stack<'_>]) -> Vec<Option<Wait>> {
        (**self).waits(stacks)
    }

    fn place(&self, frame: &Frame) -> Option<Place> {
        (**self).place(frame)
    }

    fn unstopped(&self, makers: &[String]) -> Vec<Bug> {
        (**self).unstopped(makers)
    }
}

/// Analyses may cross `catch_unwind`, and a source that has panicked only lacks answers.
#[derive(Clone)]
pub(crate) struct SharedSource(pub Arc<AssertUnwindSafe<Box<dyn Source>>>);

impl fmt::Debug for SharedSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Source")
    }
}

/// Where a group of goroutines stands.
#[derive(Debug, Clone, Copy)]
pub struct Stack<'a> {
    /// Innermost first, from the function that asked to wait.
    pub frames: &'a [Frame],
    /// How many of the first are wrappers of `Lock` or `Wait`.
    pub wrappers: usize,
    /// Their `go` statement.
    pub created_by: Option<&'a Frame>,
    /// How they wait.
    pub class: WaitClass,
    /// Whether it is one goroutine.
    pub is_alone: bool,
    /// Whether their wait is asked about. If not, they count only as what others wait for.
    pub is_asked: bool,
}

/// A few lines of source around one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Snippet {
    /// The file, relative to the checkout.
    pub path: String,
    /// The line that matters, counted from 1.
    pub line: u32,
    /// The number of the first of `lines`.
    pub first_line: u32,
    /// The text.
    pub lines: Vec<String>,
    /// What happens at the line that matters.
    pub label: String,
}

/// A line in a function.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    /// The declared function that it is in: `Stock.Reserve`.
    pub function: String,
    /// The same, as a dump would print it.
    pub frame: Frame,
    /// The line, and those around it.
    pub snippet: Snippet,
}

/// The statement at which a stack waits.
#[derive(Debug, Clone)]
pub struct Wait {
    /// Where it is.
    pub place: Place,
    /// Whether it is in a loop of its own function.
    pub is_in_loop: bool,
    /// What it waits on: one thing, or each case of a select.
    pub operands: Vec<Operand>,
    /// The faults in the code that would explain why it does not end, likeliest first.
    pub bugs: Vec<Bug>,
}

/// Something that a statement waits on.
#[derive(Debug, Clone, Default)]
pub struct Operand {
    /// What is done with it.
    pub operation: Operation,
    /// As the code spells it: `s.events`.
    pub text: String,
    /// Its name in every function, if it has one: `Store.events`.
    pub name: Option<String>,
    /// A channel's capacity, as the code spells it.
    pub capacity: Option<String>,
    /// The first few lines that could end the wait.
    pub ends: Vec<Place>,
    /// How much is known of who else could.
    pub reach: Reach,
    /// Whether it only says that it is time to stop: a context, or a channel that is only closed.
    pub is_quit: bool,
    /// The stacks that hold the lock, or that can still get to one of the ends.
    pub parties: Vec<Party>,
    /// Whose call has made it, if each call of some function makes its own.
    pub maker: Maker,
}

/// Who can end a wait, besides the parties.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Code that was not read may have the object.
    #[default]
    Unknown,
    /// Any goroutine that calls a function with one of the ends.
    Callers,
    /// Only loops that are started once.
    Services,
    /// Nobody.
    Parties,
}

/// Which goroutine has called the function that makes a local object.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Maker {
    /// It could be any.
    #[default]
    Unknown,
    /// The goroutine itself.
    Itself,
    /// Its parent.
    Parent,
    /// One of those two, since both have called it.
    Either,
}

/// The kinds of [`Operand`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Operation {
    /// A receive from a channel.
    #[default]
    Receive,
    /// A send on a channel.
    Send,
    /// A receive from a timer, a ticker or a context with a deadline.
    Timer,
    /// A receive from a timer that `Stop` has found to be expired. Its value may have been taken.
    DrainTimer,
    /// A receive from a context's `Done`.
    Context,
    /// `Lock` or `RLock`.
    Lock,
    /// `Wait` of a WaitGroup or a Cond.
    Wait,
}

/// A stack that holds a lock, or that can end a wait.
#[derive(Debug, Clone)]
pub struct Party {
    /// Its index among the stacks that were asked about.
    pub stack: usize,
    /// Where it has taken the lock, or would end the wait.
    pub place: Place,
    /// How the code there spells the object.
    pub text: String,
    /// The `defer` that will do so only when its function returns.
    pub deferred: Option<Place>,
    /// Whether it would end the wait in a loop, as a worker does that calls `Done` for each job.
    pub is_in_loop: bool,
    /// Whether it holds the lock by whatever path it came.
    pub is_certain: bool,
    /// Whether it was handed the lock by another goroutine, and so is meant to hold it.
    pub was_handed_it: bool,
    /// Whose object it has.
    pub maker: Maker,
}

/// A fault in the code.
#[derive(Debug, Clone)]
pub struct Bug {
    /// What is wrong.
    pub kind: BugKind,
    /// How well it explains the wait.
    pub certainty: Certainty,
    /// What it concerns, as the code there spells it.
    pub object: String,
    /// The line to mend.
    pub place: Place,
    /// The line that shows it to be wrong, which each kind names.
    pub related: Option<Place>,
}

/// How well a [`Bug`] explains a wait.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Correct programs often have the same shape.
    Possible,
    /// They seldom do.
    Likely,
    /// The code is wrong if it is ever run.
    Sure,
}

/// The kinds of [`Bug`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BugKind {
    /// A path leaves without doing what it owes. The related line is where it came to owe it, or
    /// where other paths do it.
    Skips(Duty, Exit),
    /// No code does it at all. The place is the wait.
    Nobody(Duty),
    /// A lock is held during a wait. The place is the `Lock`, or the `defer` that keeps it.
    HeldAcrossWait,
    /// A deferred call would end the wait, but its function waits first.
    PendingDefer,
    /// The function waits for a WaitGroup before the related line, which those counted wait for.
    WaitsTooEarly,
    /// The function has a copy of the WaitGroup.
    CopiedWaitGroup,
    /// The wait lacks a case, for a quit channel or for one that nothing else receives from. The
    /// related line uses that channel.
    LacksQuitCase,
    /// The channel has no room for a reply whose reader has left. The place is its `make`.
    UnbufferedReply,
    /// The channel has no room for a wake-up, which the related line then drops.
    UnbufferedWakeup,
}

/// What some code owes to those that wait.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Duty {
    Unlock,
    RUnlock,
    Done,
    Close,
    Send,
    Receive,
    Signal,
    Cancel,
    Stop,
}

/// How a path comes to skip a [`Duty`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// The function does it nowhere.
    Always,
    /// By a `return`.
    Return,
    /// By the `continue`, `break` or `goto` that this names.
    Jump(&'static str),
    /// By coming to the end of the function, or of a turn of its loop.
    End,
    /// By locking again, at the related line.
    Again,
    /// By a panic that is recovered.
    Panic,
}
