//! Says in a few words what a process's memory shows a group to be waiting on.

use foldhash::HashSet;
use gdump_parse::{Awaited, Goroutine, WaitClass};

use crate::display::number;

const MAX_NAMED: usize = 3;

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
