//! A bug in words: what is wrong, the caption of its line, and its fix.

use super::at;
use crate::code::{Bug, BugKind, Certainty, Duty, Exit, Operand, Operation, Place};
use crate::finding::{Basis, Finding};
use crate::rules::{Context, doing};
use crate::snapshot::GroupRef;

/// Without the source, says so where only the source could give the line to mend.
pub(super) fn suggest_source(finding: &mut Finding) {
    let has_no_line = finding.rule == "object-leak" && finding.look_at.is_none();
    let hint = match () {
        () if !finding.is_alarm() || finding.advice.contains("--source") => return,
        () if has_no_line => "No stack shows the call that makes them, which --source can find.",
        () if finding.evidence.iter().any(|it| it.ends_with("is left to call Done")) => {
            "No stack shows the path that skips Done, which --source can find."
        }
        () if finding.title.contains("no goroutine appears to hold it")
            || finding.chain.is_empty() && finding.title.contains("waiting for a lock") =>
        {
            "No stack shows a path that skips an Unlock, which --source can find."
        }
        () => return,
    };
    finding.advice = format!("{} {hint}", finding.advice);
}

/// Who does it: the function, or one of its closures.
pub(super) fn who(place: &Place) -> String {
    let name = place.function.rsplit('.').next().unwrap_or_default();
    let is_closure = !place.frame.function().ends_with(name);
    format!("{}{}", if is_closure { "a closure in " } else { "" }, place.function)
}

/// What is not done, after `without`.
fn undone(duty: Duty, object: &str, waiter: GroupRef<'_>) -> String {
    match duty {
        Duty::Unlock | Duty::RUnlock => format!("unlocking {object}"),
        Duty::Done => format!("calling {object}.Done"),
        Duty::Close => format!("closing {object}"),
        Duty::Send => format!("sending on {object}"),
        Duty::Receive => format!("receiving from {object}"),
        Duty::Signal => format!("signalling {object}"),
        Duty::Cancel => "cancelling the context that it has made".into(),
        Duty::Stop => format!("stopping the {} that it has made", thing(waiter)),
    }
}

fn thing(waiter: GroupRef<'_>) -> &str {
    waiter.known_thing().map_or("object", |thing| &thing.name)
}

/// What the code does, whether or not that is the cause.
pub(super) fn fact(bug: &Bug, waiter: GroupRef<'_>) -> String {
    let (who, object) = (who(&bug.place), &bug.object);
    let BugKind::Skips(duty, exit) = bug.kind else {
        return match bug.kind {
            BugKind::Nobody(duty) if bug.certainty == Certainty::Possible => {
                format!("no code that was read {} {object}", verb_of(duty))
            }
            BugKind::Nobody(duty) => {
                format!("nothing ever {} {object}, which {who} waits on", verb_of(duty))
            }
            BugKind::HeldAcrossWait => format!("{who} holds {object}"),
            BugKind::PendingDefer => format!(
                "{who} has deferred what would end the wait on {object}, and waits before that runs"
            ),
            BugKind::WaitsTooEarly => format!(
                "{who} waits for its WaitGroup before it gets to {object}, on which those that it counts wait"
            ),
            BugKind::CopiedWaitGroup => format!("{who} calls Done on a copy of the WaitGroup"),
            BugKind::LacksQuitCase => format!("{who} waits without a case for {object}"),
            BugKind::UnbufferedReply => {
                format!("{object} is unbuffered, so its sender blocks when no reader is there")
            }
            _ => format!("{object} is unbuffered, so a wake-up is lost when no reader is there"),
        };
    };
    let locked = if duty == Duty::RUnlock { "read-locked" } else { "locked" };
    let how = match duty {
        Duty::Unlock | Duty::RUnlock => format!("with {object} {locked}"),
        _ => format!("without {}", undone(duty, object, waiter)),
    };
    match (exit, duty) {
        (Exit::Always, Duty::Unlock | Duty::RUnlock) => {
            format!("{who} locks {object} and does not unlock it")
        }
        (Exit::Always, Duty::Done) => format!("{who} never calls {object}.Done"),
        (Exit::Always, Duty::Signal) => format!("{who} changes what is waited for, {how}"),
        (Exit::Always, Duty::Cancel) => format!("{who} makes a context that is never cancelled"),
        (Exit::Always, _) => {
            format!("{who} calls {object}, and does not stop the {} that this makes", thing(waiter))
        }
        (Exit::Return, Duty::Receive) => {
            format!("{who} can return from its loop, and then nothing receives from {object}")
        }
        (Exit::Return, _) => format!("{who} returns {how}"),
        (Exit::Jump(keyword), _) => format!("{who} takes a {keyword} {how}"),
        (Exit::End, _) => format!("{who} can finish {how}"),
        (Exit::Again, _) => format!("{who} can still hold {object} when it locks it again"),
        (Exit::Panic, _) => format!("a recovered panic leaves {who} {how}"),
    }
}

fn verb_of(duty: Duty) -> &'static str {
    match duty {
        Duty::Done => "calls Done on",
        Duty::Close => "closes",
        Duty::Receive => "receives from",
        Duty::Signal => "signals",
        _ => "sends on or closes",
    }
}

pub(super) fn title(bug: &Bug, waiter: GroupRef<'_>, context: Context<'_>) -> String {
    let fact = fact(bug, waiter);
    if bug.kind != BugKind::HeldAcrossWait {
        return fact;
    }
    let [lock @ Operand { operation: Operation::Lock, .. }] = waiter.operands() else {
        return format!("{fact} while it is {}", doing(waiter, context.inference));
    };
    let wanted = lock.name.as_ref().unwrap_or(&lock.text);
    // One name is of many locks, so only a lone goroutine that waits for itself has locked twice.
    let is_own = context
        .inference
        .link(waiter.index)
        .is_some_and(|it| it.members.group == waiter.index && it.members.count == 1);
    let is_same = context.inference.link(waiter.index).is_some_and(|it| it.basis >= Basis::Address)
        || waiter.party(waiter).is_some_and(|it| it.text == lock.text);
    match *wanted == bug.object {
        true if is_own && is_same => format!("{fact} while it locks it again in {}", waiter.name),
        true => {
            format!(
                "{} holds one {wanted} while it waits for one in {}",
                who(&bug.place),
                waiter.name
            )
        }
        false => format!("{fact} while it waits for {wanted}"),
    }
}

pub(super) fn caption(bug: &Bug) -> String {
    let is_lock = matches!(bug.kind, BugKind::Skips(Duty::Unlock | Duty::RUnlock, _));
    let text = match bug.kind {
        BugKind::Skips(_, Exit::Always) if is_lock => "no unlock follows this lock",
        BugKind::Skips(Duty::Done, Exit::Always) => "this function never calls Done",
        BugKind::Skips(Duty::Signal, Exit::Always) => "no signal follows this change",
        BugKind::Skips(_, Exit::Always) => "it is made here",
        BugKind::Skips(_, Exit::Again) => "the lock is still held after this line",
        BugKind::Skips(_, Exit::Panic) => "a panic skips this line",
        BugKind::Skips(Duty::Receive, _) => "the loop ends here",
        BugKind::Skips(_, Exit::Return) if is_lock => "it returns here without unlocking",
        BugKind::Skips(_, Exit::Return) => "it returns here without doing so",
        BugKind::Skips(_, Exit::Jump(keyword)) => return format!("this {keyword} skips it"),
        BugKind::Skips(_, Exit::End) => "a path ends here without doing so",
        BugKind::Nobody(_) | BugKind::LacksQuitCase => "it waits here",
        BugKind::WaitsTooEarly => "this wait comes first",
        BugKind::CopiedWaitGroup => "it is passed by value here",
        BugKind::HeldAcrossWait if bug.related.is_some() => {
            "this defer keeps the lock until the function returns"
        }
        BugKind::HeldAcrossWait => "it is locked here",
        BugKind::PendingDefer => "this deferred call has not run yet",
        BugKind::UnbufferedReply | BugKind::UnbufferedWakeup => "it is made here, with no buffer",
    };
    text.to_owned()
}

pub(super) fn related_caption(bug: &Bug) -> &'static str {
    match bug.kind {
        BugKind::Skips(_, Exit::Again) => "it is locked again here",
        BugKind::Skips(Duty::Unlock | Duty::RUnlock, _) | BugKind::HeldAcrossWait => {
            "it is locked here"
        }
        BugKind::Skips(Duty::Done, _) => "the WaitGroup is counted here",
        BugKind::Skips(..) => "another path does so here",
        BugKind::WaitsTooEarly => "this comes only after the wait",
        BugKind::Nobody(_) => "another channel of that struct is closed here",
        BugKind::LacksQuitCase => "that channel is used here",
        BugKind::UnbufferedReply => "it is received from here",
        _ => "the send here does not wait",
    }
}

pub(super) fn advice(bug: &Bug, waiter: GroupRef<'_>) -> String {
    let (object, line) = (&bug.object, at(&bug.place));
    match bug.kind {
        BugKind::Skips(_, Exit::Again) => format!(
            "Unlock {object} before it is locked again. A deferred Unlock runs only when its function returns."
        ),
        BugKind::Skips(duty @ (Duty::Unlock | Duty::RUnlock), _) => {
            let call = if duty == Duty::Unlock { "Unlock" } else { "RUnlock" };
            // A helper's lock is named by its type, which is no code that could be pasted.
            let locking = &bug.related.as_ref().unwrap_or(&bug.place).snippet.lines;
            let is_spelled = locking.iter().any(|line| line.contains(&format!("{object}.")));
            let code =
                if is_spelled { format!("`defer {object}.{call}()`") } else { "defer".into() };
            format!("Unlock on every path, best with {code} right after locking.")
        }
        BugKind::Skips(Duty::Done, Exit::Always) | BugKind::Nobody(Duty::Done) => {
            format!("Begin the goroutine that was counted with `defer {object}.Done()`.")
        }
        BugKind::Skips(Duty::Done, Exit::Jump(_)) => {
            format!("Call {object}.Add(1) right before each go statement, and Done on every path.")
        }
        BugKind::Skips(Duty::Done, _) => {
            format!("Call {object}.Done on every path, best with defer.")
        }
        BugKind::Skips(Duty::Close, _) => {
            format!("Close it on every path, best with `defer close({object})`.")
        }
        BugKind::Skips(Duty::Send, _) => {
            format!("Send on {object} on every path, with an error if there is no result.")
        }
        BugKind::Skips(Duty::Receive, _) => format!(
            "Keep the loop running at {line}, or let the senders on {object} know that it has ended."
        ),
        BugKind::Skips(Duty::Cancel, _) => {
            "Call the context's cancel function on every path, best with defer.".into()
        }
        BugKind::Skips(Duty::Signal, _) | BugKind::Nobody(Duty::Signal) => {
            format!("Call {object}.Broadcast after each change to what is waited for.")
        }
        BugKind::Skips(duty, _) => {
            format!("Do not leave {line} without {}.", undone(duty, object, waiter))
        }
        BugKind::Nobody(Duty::Receive) => {
            format!("Receive from {object} in the code that is meant to serve it.")
        }
        BugKind::Nobody(Duty::Close) => {
            format!("Close {object} when its last value has been sent.")
        }
        BugKind::Nobody(_) => {
            format!("Send on {object}, or close it, when what it stands for has happened.")
        }
        BugKind::HeldAcrossWait => {
            format!("Unlock {object} before that wait, or see to it that the wait ends.")
        }
        BugKind::PendingDefer => {
            format!("Make the call at {line} before waiting. Deferred calls run last to first.")
        }
        BugKind::LacksQuitCase => format!("Add `case <-{object}:` to a select at {line}."),
        BugKind::UnbufferedReply => format!(
            "Give the channel that is made at {line} room for every value that can be sent on it."
        ),
        BugKind::UnbufferedWakeup => {
            format!("Give the channel that is made at {line} a buffer of 1.")
        }
        BugKind::WaitsTooEarly => {
            let cure = match waiter.awaited().next().map(|it| it.operation) {
                Some(Operation::Context) => "Cancel the context".to_owned(),
                Some(Operation::Send) => format!("Receive from {object}"),
                _ => format!("Close {object}"),
            };
            format!("{cure} before the Wait at {line}, or wait in a goroutine of its own.")
        }
        BugKind::CopiedWaitGroup => {
            format!("Make {object} a *sync.WaitGroup, and pass its address.")
        }
    }
}

/// See [`Finding::bug`].
pub(super) fn kind(kind: BugKind) -> String {
    let name = |duty: Duty| format!("{duty:?}").to_lowercase();
    match kind {
        BugKind::Skips(duty, _) => format!("skipped-{}", name(duty)),
        BugKind::Nobody(duty) => format!("no-{}", name(duty)),
        BugKind::HeldAcrossWait => "held-across-wait".into(),
        BugKind::WaitsTooEarly => "early-wait".into(),
        BugKind::CopiedWaitGroup => "copied-waitgroup".into(),
        BugKind::PendingDefer => "pending-defer".into(),
        BugKind::LacksQuitCase => "no-quit-case".into(),
        BugKind::UnbufferedReply | BugKind::UnbufferedWakeup => "unbuffered".into(),
    }
}
