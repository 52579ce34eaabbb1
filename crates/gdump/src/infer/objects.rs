//! Joins waiters by the object that they wait on: by address where that is reliable, else by place.

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use gdump_parse::{Address, Frame, WaitClass};
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use super::{Activity, Inference, Posture, Wait};
use crate::catalog::Role;
use crate::display::{short_function, with_article};
use crate::graph::{Node, NodeId, ObjectKind, WaitObject};
use crate::snapshot::{Function, FunctionId, GroupRef, ScopeId, Snapshot};
use crate::tuning::{MAX_FIELD_OFFSET, sample};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Address(Address),
    /// The type or package that has the object.
    Owner(ObjectKind, ScopeId),
    /// The line that waits, and the function that tells its callers apart if it is a library's.
    Line(WaitClass, &'a Frame, Option<FunctionId>),
    /// Calls from one function are one cause, by whatever route they reached it.
    Caller(Wait, Option<FunctionId>),
}

struct Waiter<'a> {
    group: GroupRef<'a>,
    kind: ObjectKind,
    addresses: Vec<Address>,
    is_blocked: bool,
}

/// Adds the objects and the waits on them, and returns the objects that hold up a job.
pub(super) fn add(snapshot: &Snapshot, inference: &mut Inference) -> Vec<NodeId> {
    let waiters: Vec<Waiter<'_>> = snapshot
        .groups()
        .filter_map(|group| Waiter::new(group, inference.activity(group)))
        .collect();
    let mut blocking = Vec::new();
    for waiters in join(&waiters) {
        let mut addresses: Vec<Address> =
            waiters.iter().flat_map(|waiter| &waiter.addresses).copied().collect();
        addresses.sort_unstable();
        addresses.dedup();
        let object = WaitObject {
            kind: waiters[0].kind,
            address: addresses.first().copied().filter(|_| addresses.len() == 1),
            label: label(&waiters, &addresses),
            addresses,
        };
        let node = inference.graph.add_node(Node::Object(object));
        for waiter in &waiters {
            inference.graph.add_wait(waiter.group.all(), node, waiter.is_blocked);
        }
        if waiters.iter().any(|waiter| waiter.is_blocked) {
            blocking.push(node);
        }
    }
    blocking
}

impl<'a> Waiter<'a> {
    fn new(group: GroupRef<'a>, activity: Activity) -> Option<Self> {
        let is_blocked = matches!(activity.posture, Posture::Busy | Posture::Offering)
            // Whoever waits for a WaitGroup waits for others' jobs, wherever it does so.
            || (group.class == WaitClass::WaitGroup && !group.idle && !group.waits_since_startup());
        let kind = match (activity.wait, group.class) {
            (Wait::Lock, _) => lock_kind(group)?,
            (Wait::Pool, _) if is_blocked => ObjectKind::Pool,
            (wait, _) if wait.is_at_work() || wait == Wait::CacheSync => return None,
            (wait, _) if wait.is_outside() && is_blocked => ObjectKind::Outside,
            (_, WaitClass::WaitGroup) => ObjectKind::WaitGroup,
            (_, WaitClass::Cond) => ObjectKind::Cond,
            (_, WaitClass::Send | WaitClass::Receive) => ObjectKind::Channel,
            _ if !is_blocked => return None,
            _ if group.has_role(Role::PipeRead) || group.has_role(Role::PipeWrite) => {
                ObjectKind::Pipe
            }
            _ => ObjectKind::Channel,
        };
        group.function(group.wanting_frame())?;
        // An idle wait blocks nobody, so its addresses are not worth looking up.
        let has_addresses = !group.idle && !matches!(kind, ObjectKind::Outside | ObjectKind::Pool);
        let sampled = group.members().take(if has_addresses { sample::FOR_ADDRESSES } else { 0 });
        let addresses = sampled.map_while(|member| member.waits_on()).collect();
        Some(Self { group, kind, addresses, is_blocked })
    }

    fn wanting_function(&self) -> &'a Function {
        self.group.snapshot.function(self.group.facts.functions[self.group.wanting_frame()])
    }

    /// Whether it is a reader with no address or type to go by, that has come after this writer.
    fn is_typeless_reader_behind(&self, writer: &Self) -> bool {
        let function = self.wanting_function();
        self.kind == ObjectKind::RwMutex
            && self.addresses.is_empty()
            && self.group.has_function("sync.RWMutex.RLock")
            && (!function.name.is_method() || function.name.is_closure())
            && !writer.wanting_function().name.is_method()
            && self.group.longest_wait() <= writer.group.longest_wait()
    }

    /// What joins it to other waiters where no address does.
    fn place(&self) -> Key<'a> {
        let group = self.group;
        let telling = group.facts.functions.get(group.facts.telling).copied();
        match self.kind {
            ObjectKind::Mutex | ObjectKind::RwMutex | ObjectKind::Pool => {
                Key::Owner(self.kind, self.wanting_function().owner)
            }
            ObjectKind::Outside => Key::Caller(Wait::of(group), telling),
            _ => Key::Line(group.class, &group.data.frames[group.wanting_frame()], telling),
        }
    }
}

fn lock_kind(group: GroupRef<'_>) -> Option<ObjectKind> {
    let mut primitives = group.functions().take(group.facts.site);
    Some(match group.site()?.name.owner() {
        "sync.Once" => ObjectKind::Once,
        "internal/poll.FD" => ObjectKind::Descriptor,
        _ if primitives.any(|function| function.name.owner() == "sync.RWMutex") => {
            ObjectKind::RwMutex
        }
        _ => ObjectKind::Mutex,
    })
}

/// The waiters of each object, largest group first.
fn join<'w, 'a>(waiters: &'w [Waiter<'a>]) -> impl Iterator<Item = Vec<&'w Waiter<'a>>> {
    // Readers and the first writer of an RWMutex often show no address, while later writers do.
    let without_address: HashSet<Key<'_>> = waiters
        .iter()
        .filter(|waiter| waiter.kind == ObjectKind::RwMutex && waiter.addresses.is_empty())
        .map(Waiter::place)
        .collect();
    let mut same = UnionFind::<u32>::new(waiters.len());
    let mut first_with: HashMap<Key<'_>, u32> = HashMap::default();
    for (index, waiter) in (0..).zip(waiters) {
        let place = Some(waiter.place())
            .filter(|place| waiter.addresses.is_empty() || without_address.contains(place));
        for key in waiter.addresses.iter().copied().map(Key::Address).chain(place) {
            same.union(*first_with.entry(key).or_insert(index), index);
        }
    }
    if let Some(writer) = only_pending_writer(waiters) {
        for (index, reader) in (0..).zip(waiters) {
            if reader.is_typeless_reader_behind(&waiters[writer]) {
                same.union(writer as u32, index);
            }
        }
    }
    let mut objects: IndexMap<u32, Vec<&Waiter<'a>>, RandomState> = IndexMap::default();
    for (index, waiter) in (0..).zip(waiters) {
        objects.entry(same.find_mut(index)).or_default().push(waiter);
    }
    objects.into_values()
}

/// The writer that waits for readers to leave, if there is just one.
fn only_pending_writer(waiters: &[Waiter<'_>]) -> Option<usize> {
    let mut writers = (0..waiters.len()).filter(|&at| {
        waiters[at].kind == ObjectKind::RwMutex && waiters[at].group.awaits_readers()
    });
    let first = writers.next()?;
    (writers.next().is_none() && waiters[first].group.count == 1).then_some(first)
}

fn label(waiters: &[&Waiter<'_>], addresses: &[Address]) -> String {
    let main = waiters[0];
    let noun = match main.kind {
        ObjectKind::Pool => {
            let name = main.group.entry_for(Role::Pool).and_then(|entry| entry.name.as_deref());
            return with_article(name.unwrap_or("pool slot"));
        }
        ObjectKind::Once => return "a sync.Once".into(),
        ObjectKind::Descriptor => return "a file or socket".into(),
        ObjectKind::Outside => return "something outside the process".into(),
        ObjectKind::Pipe => return "a pipe".into(),
        ObjectKind::Mutex => "a mutex",
        ObjectKind::RwMutex => "an RWMutex",
        ObjectKind::WaitGroup => "a WaitGroup",
        ObjectKind::Cond => "a Cond",
        ObjectKind::Channel => "a channel",
    };
    // A method often uses channels that belong to others.
    match owning_type(waiters, addresses).filter(|_| main.kind != ObjectKind::Channel) {
        Some(function) => format!("{noun} of {}", short_function(function.name.owner())),
        None => {
            let frame = &main.group.frames[main.group.wanting_frame()];
            format!("{noun} in {}", short_function(frame.function()))
        }
    }
}

/// A method of the type that has the object. An address that says so beats the waiters' names.
fn owning_type<'a>(waiters: &[&Waiter<'a>], addresses: &[Address]) -> Option<&'a Function> {
    let mut by_name = None;
    for waiter in waiters.iter().take(sample::FOR_VOTES) {
        let function = waiter.wanting_function();
        if !function.name.is_method() {
            continue;
        }
        let first = waiter.group.members().next()?;
        let wanting = waiter.group.wanting_frame();
        let receiver = first.pointers().find(|(frame, _)| *frame == wanting);
        let Some((_, receiver)) = receiver.filter(|_| !addresses.is_empty()) else {
            by_name = by_name.or(Some(function));
            continue;
        };
        let next = addresses.get(addresses.partition_point(|&address| address < receiver));
        if next.is_some_and(|field| field.get() - receiver.get() <= MAX_FIELD_OFFSET) {
            return Some(function);
        }
    }
    by_name
}
