//! Joins waiters by the object that they wait on: by address where that is reliable, else by place.

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use gdump_parse::{Address, Frame, WaitClass};
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use super::inference::Inference;
use super::level::Level;
use super::wait::Wait;
use crate::catalog::Role;
use crate::display::{short_function, with_article};
use crate::evidence::Awaited;
use crate::graph::{Node, NodeId, ObjectKind, WaitObject};
use crate::snapshot::{Function, FunctionId, GroupRef, ScopeId, Snapshot};
use crate::tuning::{MAX_FIELD_OFFSET, sample};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Address(Address),
    /// What the waiting function works on, for the readers and writers that show no address.
    Receiver(Address),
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
    awaited: &'a Awaited,
    is_blocked: bool,
}

/// Adds the objects and the waits on them, and returns the objects that hold up a job.
pub(super) fn add(
    snapshot: &Snapshot,
    inference: &mut Inference,
    awaited: &[Awaited],
) -> Vec<NodeId> {
    let waiters: Vec<Waiter<'_>> = snapshot
        .groups()
        .filter_map(|group| Waiter::new(group, inference, &awaited[group.index]))
        .collect();
    let mut blocking = Vec::new();
    for waiters in join(&waiters) {
        let mut addresses: Vec<Address> =
            waiters.iter().flat_map(|waiter| waiter.addresses()).copied().collect();
        addresses.sort_unstable();
        addresses.dedup();
        let (main, label) = (waiters[0], label(&waiters, &addresses));
        let object = WaitObject::new(main.kind, label, addresses, main.group.channels().next());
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
    fn new(group: GroupRef<'a>, inference: &Inference, awaited: &'a Awaited) -> Option<Self> {
        let activity = inference.activity(group);
        let is_blocked = activity.level().max(inference.concern(group).level) > Level::Normal
            // Whoever waits for a WaitGroup waits for others' jobs, wherever it does so.
            || (group.class == WaitClass::WaitGroup && !group.idle && !(group.is_from_startup() && group.waits_since_startup()));
        let kind = match (activity.wait, group.class) {
            (Wait::Lock, _) => lock_kind(group)?,
            (Wait::Pool, _) if is_blocked => ObjectKind::Pool,
            (wait, _) if wait.is_at_work() || wait == Wait::CacheSync => return None,
            (wait, _) if wait.is_outside() && is_blocked => ObjectKind::Outside,
            (_, WaitClass::Unknown) if is_blocked => ObjectKind::Outside,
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
        Some(Self { group, kind, awaited, is_blocked })
    }

    fn addresses(&self) -> &'a [Address] {
        let has_own = !matches!(self.kind, ObjectKind::Outside | ObjectKind::Pool);
        if has_own { &self.awaited.addresses } else { &[] }
    }

    fn wanting_function(&self) -> &'a Function {
        self.group.snapshot.function(self.group.facts.functions[self.group.wanting_frame()])
    }

    /// What joins it to other waiters where no address does.
    fn place(&self) -> Key<'a> {
        let group = self.group;
        let shown = group.facts.functions.get(group.facts.display).copied();
        match self.kind {
            ObjectKind::Mutex | ObjectKind::RwMutex | ObjectKind::Pool => {
                Key::Owner(self.kind, self.wanting_function().owner)
            }
            ObjectKind::Outside => Key::Caller(Wait::of(group), shown),
            _ => Key::Line(group.class, &group.data.frames[group.wanting_frame()], shown),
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
        .filter(|waiter| waiter.kind == ObjectKind::RwMutex && waiter.addresses().is_empty())
        .map(Waiter::place)
        .collect();
    let mut same = UnionFind::<u32>::new(waiters.len());
    let mut first_with: HashMap<Key<'_>, u32> = HashMap::default();
    for (index, waiter) in (0..).zip(waiters) {
        let place = Some(waiter.place())
            .filter(|place| waiter.addresses().is_empty() || without_address.contains(place));
        let receiver = waiter
            .awaited
            .receiver
            .filter(|_| waiter.kind == ObjectKind::RwMutex && place.is_some());
        let addresses = waiter.addresses().iter().copied().map(Key::Address);
        for key in addresses.chain(place).chain(receiver.map(Key::Receiver)) {
            same.union(*first_with.entry(key).or_insert(index), index);
        }
    }
    let mut objects: IndexMap<u32, Vec<&Waiter<'a>>, RandomState> = IndexMap::default();
    for (index, waiter) in (0..).zip(waiters) {
        objects.entry(same.find_mut(index)).or_default().push(waiter);
    }
    objects.into_values()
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
        ObjectKind::Outside if main.group.class == WaitClass::Unknown => {
            return "something unknown".into();
        }
        ObjectKind::Outside => {
            return main.group.waits_on.clone().unwrap_or("something outside the process".into());
        }
        ObjectKind::Pipe => return "a pipe".into(),
        ObjectKind::Mutex => "a mutex",
        ObjectKind::RwMutex => "an RWMutex",
        ObjectKind::WaitGroup => "a WaitGroup",
        ObjectKind::Cond => "a Cond",
        ObjectKind::Channel => "a channel",
    };
    if let Some(name) = &main.awaited.name {
        return name.clone();
    }
    // A method can lock what it was handed, so only an address shows that the lock is its type's.
    let is_owner = |waiter: &&&Waiter<'_>| {
        let function = &waiter.wanting_function().name;
        waiter.awaited.receiver.is_some_and(|receiver| {
            let next = addresses.get(addresses.partition_point(|&address| address < receiver));
            function.is_method()
                && !function.is_closure()
                && next.is_some_and(|field| field.get() - receiver.get() <= MAX_FIELD_OFFSET)
        })
    };
    match waiters
        .iter()
        .take(sample::FOR_VOTES)
        .find(is_owner)
        .filter(|_| main.kind != ObjectKind::Channel)
    {
        Some(owner) => {
            format!("{noun} of {}", short_function(owner.wanting_function().name.owner()))
        }
        None => {
            let frame = &main.group.frames[main.group.wanting_frame()];
            format!("{noun} in {}", short_function(frame.function()))
        }
    }
}
