//! Joins waiters by the object that they wait on: by address where that is reliable, else by call site.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use super::{EdgeKind, Graph, Node, ObjectKind, Trouble, WaitObject};
use crate::display::short_function;
use crate::model::{GroupIndex, Model, Stack};
use crate::{Address, Frame, Origin, WaitClass};

/// Enough of a group's goroutines to learn which objects the group waits on.
const MAX_SAMPLED: usize = 1024;

#[derive(Debug)]
pub(crate) struct Object {
    pub node: usize,
    pub kind: ObjectKind,
    pub label: String,
    /// Largest first.
    pub waiters: Vec<GroupIndex>,
    /// Sorted. Empty if the dump does not show them.
    pub addresses: Vec<Address>,
    /// The longest that any waiter has waited.
    pub oldest: u32,
    /// Likeliest first.
    pub blockers: Vec<Blocker>,
}

/// A group that probably keeps an object's waiters waiting.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Blocker {
    pub group: GroupIndex,
    pub reason: &'static str,
    pub score: i32,
    /// Whether lines or addresses show it, rather than names alone.
    pub is_firm: bool,
    /// Whether the group's goroutines hold what each other want.
    pub is_ring: bool,
}

impl<'a> Stack<'a> {
    /// The frame that wants the object, below any wrappers of `Lock` itself.
    pub fn wanting_frame(self) -> usize {
        let is_wrapper = |frame: &usize| {
            self.function(*frame).is_some_and(|function| {
                matches!(function.name.verb(), "Lock" | "RLock" | "lock" | "rlock")
            })
        };
        (self.facts.site..self.frames.len())
            .find(|frame| !is_wrapper(frame))
            .unwrap_or(self.facts.site)
    }

    /// The outermost method of the same type that the wanting frame was called from.
    pub fn outer_method(self) -> Option<&'a Frame> {
        let wanting = self.wanting_frame();
        let owner = self.function(wanting)?.name.owner();
        let outermost = self.functions().rposition(|function| function.name.owner() == owner)?;
        // The outer `Once.Do` means nothing to a reader, but its caller does.
        let own = (outermost..self.frames.len())
            .find(|&frame| self.origins[frame] != Origin::Standard)?;
        self.group.frames.get(own).filter(|_| outermost > wanting)
    }
}

fn kind_of(stack: Stack<'_>, trouble: Option<Trouble>) -> Option<ObjectKind> {
    let primitives = || stack.functions().take(stack.facts.site);
    Some(match (trouble, stack.class) {
        (Some(Trouble::Lock), _) => match stack.site()?.name.owner() {
            "sync.Once" => ObjectKind::Once,
            "internal/poll.FD" => ObjectKind::Descriptor,
            _ if primitives().any(|function| function.name.owner() == "sync.RWMutex") => {
                ObjectKind::RwMutex
            }
            _ => ObjectKind::Mutex,
        },
        (Some(Trouble::Pool(_)), _) => ObjectKind::Pool,
        (_, WaitClass::Send | WaitClass::Receive) => ObjectKind::Channel,
        (_, WaitClass::WaitGroup) => ObjectKind::WaitGroup,
        (_, WaitClass::Cond) => ObjectKind::Cond,
        _ => return None,
    })
}

#[derive(Debug, PartialEq, Eq, Hash)]
enum Key<'a> {
    Address(Address),
    /// The type or package that has the object.
    Owner(ObjectKind, &'a str),
    Site(WaitClass, &'a Frame),
}

impl Graph {
    pub(super) fn add_objects(&mut self, model: &Model) {
        let mut same = UnionFind::<u32>::new(model.stacks().len());
        let mut first_with: HashMap<Key<'_>, u32> = HashMap::default();
        let mut waiting = Vec::new();

        for stack in model.stacks() {
            let Some(kind) = kind_of(stack, self.trouble(stack.index)) else { continue };
            let frame = stack.wanting_frame();
            let (Some(function), Some(site)) =
                (stack.function(frame), stack.group.frames.get(frame))
            else {
                continue;
            };
            // An idle wait blocks nobody, so its addresses are not worth looking up.
            let sampled = if stack.idle { 0 } else { MAX_SAMPLED };
            let addresses: Vec<Address> =
                stack.members().take(sampled).map_while(|member| member.waits_on()).collect();

            // Readers and the first writer of an RWMutex show no address, so their type must join them.
            let by_name = match kind {
                ObjectKind::RwMutex | ObjectKind::Pool => {
                    Some(Key::Owner(kind, function.name.owner()))
                }
                _ if !addresses.is_empty() => None,
                ObjectKind::Mutex => Some(Key::Owner(kind, function.name.owner())),
                _ => Some(Key::Site(stack.class, site)),
            };
            for key in addresses.iter().map(|&address| Key::Address(address)).chain(by_name) {
                same.union(
                    *first_with.entry(key).or_insert(stack.index as u32),
                    stack.index as u32,
                );
            }
            waiting.push((stack, kind, addresses));
        }

        let mut objects: IndexMap<u32, Object, RandomState> = IndexMap::default();
        for (stack, kind, addresses) in waiting {
            let entry = objects.entry(same.find_mut(stack.index as u32));
            self.object_of_group[stack.index] = Some(entry.index() as u32);
            let object = entry.or_insert_with(|| Object {
                node: 0,
                kind,
                label: label(kind, stack, self.trouble(stack.index)),
                waiters: Vec::new(),
                addresses: Vec::new(),
                oldest: 0,
                blockers: Vec::new(),
            });
            object.waiters.push(stack.index);
            object.addresses.extend(addresses);
            object.oldest = object.oldest.max(stack.longest_wait());
        }

        for mut object in objects.into_values() {
            object.addresses.sort_unstable();
            object.addresses.dedup();
            let address = object.addresses.first().copied().filter(|_| object.addresses.len() == 1);
            let node = Node::Object(WaitObject {
                kind: object.kind,
                address,
                label: object.label.clone(),
            });
            object.node = self.inner.add_node(node).index();
            let inferred = object.addresses.is_empty().then_some("they wait at the same place");
            for &waiter in &object.waiters {
                self.connect(
                    waiter,
                    object.node,
                    EdgeKind::WaitsOn,
                    model.stack(waiter).count,
                    inferred,
                );
            }
            self.objects.push(object);
        }
    }
}

fn label(kind: ObjectKind, stack: Stack<'_>, trouble: Option<Trouble>) -> String {
    let noun = match (kind, trouble) {
        (_, Some(Trouble::Pool(Some(entry)))) => {
            return format!(
                "a {}",
                stack.model.catalog().entry(entry).name.as_deref().unwrap_or("pool slot")
            );
        }
        (ObjectKind::Once, _) => return "a sync.Once".into(),
        (ObjectKind::Descriptor, _) => return "a file or socket".into(),
        (ObjectKind::Mutex, _) => "a mutex",
        (ObjectKind::RwMutex, _) => "an RWMutex",
        (ObjectKind::WaitGroup, _) => "a WaitGroup",
        (ObjectKind::Cond, _) => "a Cond",
        (ObjectKind::Channel, _) => "a channel",
        (ObjectKind::Pool, _) => "a semaphore",
    };
    match stack.function(stack.wanting_frame()).map(|function| &function.name) {
        Some(name) if name.is_method() => format!("{noun} of {}", short_function(name.owner())),
        Some(name) => format!("{noun} in {}", short_function(name.enclosing())),
        None => noun.into(),
    }
}
