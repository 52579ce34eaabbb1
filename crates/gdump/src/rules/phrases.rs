//! The phrases with which findings speak of goroutines.

use gdump_parse::WaitClass;

use crate::catalog::Role;
use crate::display::{agree, counted, duration, number, short_frame, short_function, with_article};
use crate::evidence::History;
use crate::group::Origin;
use crate::infer::{Buildup, Cohort, Inference, Wait};
use crate::snapshot::{GroupRef, Members, Snapshot};

/// A finding describes this many groups, tests or differences, so that it fits a screen.
pub(super) const MAX_DESCRIBED: usize = 4;

/// The command that tells a stall from a busy moment.
pub(super) const SEE_IF_IT_MOVES: &str = "See whether it moves: `gdump watch URL --interval 5s --count 2`, \
    or `gdump diff` with a second dump.";
/// The command that tells a leak from a fixed cost.
pub(super) const SEE_IF_IT_GROWS: &str =
    "Take a second dump: `gdump diff` shows whether they grow.";

/// `goroutine 335`, or `143 goroutines`.
pub(super) fn who(members: Members) -> String {
    match members.first_id {
        Some(id) if members.count == 1 => format!("goroutine {id}"),
        _ => counted(members.count, "goroutine"),
    }
}

/// `inventory.(*Stock).Reserve (stock.go:30)`.
pub(super) fn place(group: GroupRef<'_>) -> String {
    group.telling_frame().map_or_else(|| "an unknown place".into(), short_frame)
}

/// ` for 12m`, ` for up to 12m`, or nothing.
pub(super) fn for_how_long(members: Members) -> String {
    match (members.shortest_wait, members.longest_wait) {
        (_, 0) => String::new(),
        (shortest, longest) if shortest == longest => format!(" for {}", duration(longest)),
        (_, longest) => format!(" for up to {}", duration(longest)),
    }
}

/// What the goroutines are doing, as in `waiting for an HTTP reply`.
pub(super) fn doing(group: GroupRef<'_>, inference: &Inference) -> String {
    let entry = |role| group.entry_for(role);
    let is_stalled = inference.stalled(group).is_some();
    let phrase = match inference.activity(group).wait {
        Wait::Running => "running",
        Wait::Sleep => entry(Role::Retry).and_then(|it| it.doing.as_deref()).unwrap_or("sleeping"),
        Wait::Lock => "waiting for a lock",
        Wait::Send => "sending on a channel",
        Wait::PipeWrite if is_stalled => "writing to a pipe that nobody reads",
        Wait::PipeWrite => "writing to a pipe",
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
        Wait::Read if group.has_role(Role::Handshake) => "waiting for a client's handshake",
        Wait::Read if group.has_role(Role::File) => "reading from a pipe or a file",
        Wait::Read if group.has_role(Role::BodyRead) => "reading an HTTP body",
        Wait::Read => "waiting to read from a peer",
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
            _ => "waiting",
        },
    };
    phrase.to_owned()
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
    doing(group, inference) + &for_how_long(members)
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

/// The doubt that one of an object's waiters is the very goroutine that should end the wait.
pub(super) fn may_block_itself(group: GroupRef<'_>, members: Members) -> String {
    let condition = if group.class == WaitClass::Lock {
        "has the lock"
    } else {
        "is the loop that should serve it"
    };
    format!(
        "{} in {} could be waiting for {}, if its caller {} {condition}",
        who(members),
        group.name,
        agree(members.count, "itself", "themselves"),
        outer_caller(group)
    )
}

/// `ids 228-1,354 of about 84,939`.
pub(super) fn id_range(snapshot: &Snapshot, first: u64, last: u64) -> String {
    format!("ids {first}-{last} of about {}", number(snapshot.clock.newest_id))
}

/// A cohort's ids and waits as evidence.
pub(super) fn describe_buildup(buildup: &Buildup, cohort: &Cohort<'_>) -> Vec<String> {
    if buildup.late == 0 {
        return Vec::new();
    }
    let until = if buildup.reaches_present { ", right up to now" } else { "" };
    let basis = match buildup.ids {
        Some((first, last)) => id_range(cohort.snapshot(), first, last),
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
