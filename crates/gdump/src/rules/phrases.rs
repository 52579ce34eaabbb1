//! The phrases with which findings speak of goroutines.

use gdump_parse::WaitClass;

use super::Context;
use crate::catalog::Role;
use crate::display::{agree, counted, duration, number, short_frame, short_function, with_article};
use crate::evidence::History;
use crate::group::Origin;
use crate::infer::{Buildup, Cohort, Inference, Wait};
use crate::snapshot::{GroupRef, Members};

/// A finding describes this many groups, tests or differences, so that it fits a screen.
pub(super) const MAX_DESCRIBED: usize = 4;

/// How to tell a stall from a busy moment, or a leak from a fixed cost. `verb` is `moves` or `grows`.
pub(super) fn how_to_settle(context: Context<'_>, verb: &str) -> String {
    let address = context.snapshot.dump.source().split(' ').next().unwrap_or_default();
    let is_live = ["http://", "https://", "pid/"].iter().any(|it| address.starts_with(it));
    if context.history.is_some() {
        format!("Go on watching for some more minutes, to see whether it {verb}.")
    } else if is_live {
        let address = address.split("/debug/pprof/").next().unwrap_or(address);
        format!("See whether it {verb}: `gdump watch {address}`.")
    } else {
        format!("Take a second dump: `gdump diff` of the two shows whether it {verb}.")
    }
}

/// `goroutine 335`, or `143 goroutines`.
pub(super) fn who(members: Members) -> String {
    match members.first_id {
        Some(id) if members.count == 1 => format!("goroutine {id}"),
        _ => counted(members.count, "goroutine"),
    }
}

/// `inventory.(*Stock).Reserve (stock.go:30)`.
pub(super) fn place(group: GroupRef<'_>) -> String {
    group.display_frame().map_or_else(|| "an unknown place".into(), short_frame)
}

/// What the goroutines are doing, as in `waiting for an HTTP reply`.
pub(crate) fn doing(group: GroupRef<'_>, inference: &Inference) -> String {
    let entry = |role| group.entry_for(role);
    let is_stalled = inference.stalled(group).is_some();
    let phrase = match inference.activity(group).wait {
        Wait::Running => "running",
        Wait::Sleep => entry(Role::Retry).and_then(|it| it.doing.as_deref()).unwrap_or("sleeping"),
        Wait::Lock => "waiting for a lock",
        Wait::Send | Wait::GeneratorSend => "sending on a channel",
        Wait::PipeWrite if is_stalled => "writing to a pipe that nobody reads",
        Wait::PipeWrite => "writing to a pipe",
        Wait::Write if standard_stream(group).is_some() => {
            return format!("writing to {}", standard_stream(group).unwrap_or_default());
        }
        Wait::Write if !is_stalled && group.has_role(Role::File) => "writing to a file or a pipe",
        Wait::Write if !is_stalled => "writing to a peer",
        Wait::Throttle => "waiting in a rate limiter",
        Wait::CacheSync => "waiting for a cache to sync",
        Wait::Connect => "waiting for a connection to any peer",
        Wait::ChildProcess => "waiting for a child process",
        Wait::Call => {
            entry(Role::Call).and_then(|it| it.doing.as_deref()).unwrap_or("waiting for a reply")
        }
        Wait::Write if group.has_role(Role::File) && group.class == WaitClass::Io => {
            "writing to a pipe that nobody reads"
        }
        Wait::Write if group.has_role(Role::File) => {
            "writing to a pipe that nobody reads, or to a stalled file"
        }
        Wait::Write => entry(Role::Write)
            .and_then(|it| it.doing.as_deref())
            .unwrap_or("writing to a peer that does not read"),
        Wait::ClientRead if group.has_role(Role::BodyRead) => "reading a request's body",
        Wait::Read if group.has_role(Role::Handshake) => entry(Role::Handshake)
            .and_then(|it| it.doing.as_deref())
            .unwrap_or("waiting for a client's handshake"),
        Wait::Read if group.has_role(Role::File) => "reading from a pipe or a file",
        Wait::Read if group.has_role(Role::BodyRead) => "reading an HTTP body",
        Wait::Read | Wait::ClientRead => "waiting to read from a peer",
        Wait::Pool => {
            let slot = entry(Role::Pool).and_then(|it| it.name.as_deref()).unwrap_or("pool slot");
            return format!("waiting for {}", with_article(slot));
        }
        Wait::Syscall | Wait::CCall => return format!("waiting in {}", foreign_call(group)),
        Wait::Open if group.has_role(Role::PipeRead) => "reading from a pipe",
        Wait::Open if group.is_reading_a_stream() => "waiting for a message on a stream",
        Wait::Open | Wait::Event => match group.class {
            WaitClass::Receive => "waiting to receive from a channel",
            WaitClass::Select => "waiting in a select",
            WaitClass::Channel => "waiting on a channel",
            WaitClass::Cond => "waiting on a Cond",
            WaitClass::WaitGroup => "waiting on a WaitGroup",
            WaitClass::Forever => "waiting on a nil channel or an empty select",
            WaitClass::Io => "waiting for I/O",
            _ => "waiting",
        },
    };
    phrase.to_owned()
}

/// `standard output` or `standard error`, if the dump shows that it writes to one of those.
pub(super) fn standard_stream(group: GroupRef<'_>) -> Option<&'static str> {
    match group.members().next()?.descriptor()? {
        1 => Some("standard output"),
        2 => Some("standard error"),
        _ => None,
    }
}

/// `syscall.Flock`, or `the C function commit_batch`.
fn foreign_call(group: GroupRef<'_>) -> String {
    let inner = &group.frames[..group.frames.len().min(group.facts.site + 1)];
    let in_c = inner.iter().find_map(|frame| frame.function().split_once("func_"));
    match (in_c.filter(|_| group.is_in_c()), group.facts.site.checked_sub(1)) {
        (Some((_, name)), _) => format!("the C function {name}"),
        (None, Some(call)) => short_function(inner[call].function()),
        (None, None) => "a system call".into(),
    }
}

/// `sending on a channel for 12m`.
pub(super) fn waiting(group: GroupRef<'_>, members: Members, inference: &Inference) -> String {
    let (doing, longest) = (doing(group, inference), members.longest_wait);
    let up_to = if members.shortest_wait < longest { "up to " } else { "" };
    if longest == 0 { doing } else { format!("{doing} for {up_to}{}", duration(longest)) }
}

/// Who, where, and in what wait.
pub(super) fn whereabouts(group: GroupRef<'_>, members: Members, inference: &Inference) -> String {
    format!("{} in {}, {}", who(members), place(group), waiting(group, members, inference))
}

/// A sentence that says what goroutines are doing, and no more.
pub(crate) fn describe(group: GroupRef<'_>, members: Members, inference: &Inference) -> String {
    let verb = match members.longest_wait {
        0 => agree(members.count, "is", "are"),
        _ => agree(members.count, "has been", "have been"),
    };
    format!("{} in {} {verb} {}", who(members), group.name, waiting(group, members, inference))
}

/// The outermost method of the waiting function's type, where the lock was probably taken.
pub(super) fn outer_caller(waiter: GroupRef<'_>) -> String {
    let wanting = waiter.wanting_frame();
    let owner = waiter.function(wanting).map(|function| function.owner);
    let outermost = waiter.functions().rposition(|function| Some(function.owner) == owner);
    // The outer `Once.Do` means nothing to a reader, but its caller does.
    let from = outermost.unwrap_or(wanting).max(wanting + 1);
    let own = (from..waiter.frames.len()).find(|&frame| waiter.origins[frame] != Origin::Standard);
    own.map_or_else(|| "its caller".into(), |frame| short_frame(&waiter.frames[frame]))
}

/// A cohort's ids and waits as evidence.
pub(super) fn describe_buildup(buildup: &Buildup, cohort: &Cohort<'_>) -> Vec<String> {
    if buildup.late == 0 {
        return Vec::new();
    }
    let until = if buildup.reaches_present { ", right up to now" } else { "" };
    let basis = match buildup.ids {
        Some((first, last)) => {
            format!("ids {first}-{last} of about {}", number(cohort.snapshot().clock.newest_id))
        }
        None => "by their waits, since few ids have been issued".into(),
    };
    let verb = agree(buildup.late, "was", "were");
    let mut lines =
        vec![format!("{} {verb} started after start-up{until} ({basis})", number(buildup.late))];
    if buildup.never_wake() {
        let longest = duration(cohort.longest_wait());
        lines.push(format!(
            "none seems to have woken since: the older the id, the longer the wait, up to {longest}"
        ));
    } else if buildup.are_even_in_age() {
        lines.push("old ones are as common as new ones, so they do not seem to end".into());
    }
    lines
}

/// `from dump to dump: 58 -> 144 -> 225: 17 a minute over about 10m`.
pub(crate) fn describe_counts(counts: &[u64], history: &History) -> String {
    let listed = counts.iter().map(|&count| number(count)).collect::<Vec<_>>().join(" -> ");
    let growth = counts[counts.len() - 1].saturating_sub(counts[0]);
    let (Some(minutes), Some(time), 1..) = (history.minutes, &history.time_taken, growth) else {
        return format!("from dump to dump: {listed}");
    };
    let rate = growth as f64 / minutes;
    let rate = if rate < 10.0 { format!("{rate:.1}") } else { number(rate.round() as u64) };
    format!("from dump to dump: {listed}: {rate} a minute over {time}")
}
