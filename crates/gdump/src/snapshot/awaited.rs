//! Says in a few words what a group waits on.

use foldhash::HashSet;
use gdump_parse::{Awaited, Goroutine, WaitClass};
use indexmap::IndexSet;

use crate::display::number;
use crate::tuning::sample;

const MAX_NAMED: usize = 3;
const MAX_LOCKS_LISTED: usize = 64;

/// The addresses of the locks that the first of these goroutines wait for.
pub(crate) fn list_locks<'a>(members: impl Iterator<Item = Goroutine<'a>>) -> Vec<String> {
    let waiters =
        members.take(sample::FOR_ADDRESSES).filter(|it| it.trace().class() == WaitClass::Lock);
    let locks: IndexSet<_> = waiters.filter_map(Goroutine::waits_on).collect();
    locks.iter().take(MAX_LOCKS_LISTED).map(ToString::to_string).collect()
}

/// `chan int (8 of 8)`, `5 different channels, such as chan error (unbuffered)`, or a file. The
/// cases of a select are joined by `or`.
pub(crate) fn describe_awaited<'a>(
    members: impl Iterator<Item = Goroutine<'a>> + Clone,
) -> Option<String> {
    let first = members.clone().find(|it| it.awaited().next().is_some())?;
    let (mut channels, mut locks, mut files) =
        (HashSet::default(), HashSet::default(), HashSet::default());
    for awaited in members.flat_map(Goroutine::awaited) {
        match awaited {
            Awaited::Channel(channel) => channels.insert(channel.address),
            Awaited::Sync(address) => locks.insert(address),
            Awaited::File(name) => files.insert(name),
            _ => false,
        };
    }
    if locks.len() > 1 && first.trace().class() == WaitClass::Lock {
        return Some(format!("{} different locks", number(locks.len() as u64)));
    }
    let name = |awaited: &Awaited| match awaited {
        Awaited::Channel(channel) => Some(channel.to_string()),
        Awaited::File(name) => Some(name.to_string()),
        _ => None,
    };
    let names: Vec<String> = first.awaited().filter_map(name).collect();
    let mut text = names[..names.len().min(MAX_NAMED)].join(" or ");
    if names.len() > MAX_NAMED {
        text += &format!(" or {} more", names.len() - MAX_NAMED);
    }
    let count = channels.len() + files.len();
    if count > names.len() {
        let what = if files.is_empty() { "channels" } else { "files or peers" };
        text = format!("{} different {what}, such as {text}", number(count as u64));
    }
    (!names.is_empty()).then_some(text)
}
