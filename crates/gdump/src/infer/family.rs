//! The goroutines that come and go with a cohort, who keeps them alive, and who made them.

use foldhash::HashSet;
use foldhash::fast::RandomState;
use gdump_parse::{GoroutineId, WaitClass};
use indexmap::IndexSet;

use super::buildup::Buildup;
use super::clients::handlers_without_client;
use super::cohort::Cohort;
use super::inference::Inference;
use super::neighbours;
use crate::catalog::{Role, ThingId};
use crate::graph::{Graph, Kinship};
use crate::snapshot::{GroupIndex, GroupRef};
use crate::tuning::{
    A_COMPANION_EACH, A_PARENT_EACH, MAX_PER_OWNER, MIN_PATTERN, SPEAKS_FOR_GROUP,
    STAMP_ERROR_MINUTES, sample,
};

/// A manager has a few dozen informers at most. More of a thing than this for each are another leak.
const MAX_OWNED: u64 = 32;

/// A cohort and its companions: the groups with about one goroutine for each of its own.
#[derive(Debug)]
pub(crate) struct Family<'a> {
    graph: &'a Graph,
    /// The cohort's groups first.
    pub groups: Vec<GroupRef<'a>>,
    /// How many of them are the cohort's.
    own_groups: usize,
    count: u64,
    /// How many of the cohort need accounting for.
    late: u64,
    was_born_with_connections: bool,
}

/// What may still need each goroutine of a cohort.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    /// A peer that keeps its connection open.
    Peer,
    /// A companion that reads from the network.
    Connection,
    /// A child process that is still running.
    Process,
    /// Its own parent, which is alive and at work.
    Parent,
}

impl Owner {
    pub fn doubt(self) -> &'static str {
        match self {
            Self::Peer => "each serves a peer that is still connected",
            Self::Connection => "each seems to belong to a connection that is still open",
            Self::Process => "each belongs to a child process that is still running",
            Self::Parent => "each was started by a goroutine of its own, which is still at work",
        }
    }
}

impl<'a> Family<'a> {
    pub fn of(inference: &'a Inference, cohort: &Cohort<'a>, buildup: &Buildup) -> Self {
        let (snapshot, graph) = (cohort.snapshot(), &inference.graph);
        let size = buildup.late.max(1);
        let mut groups: IndexSet<GroupIndex, RandomState> =
            cohort.groups.iter().map(|group| group.index).collect();
        let own_groups = groups.len();
        groups.extend(neighbours::siblings(cohort, buildup));

        let mut next = 0;
        while next < groups.len() && groups.len() < own_groups + sample::FAMILY {
            let group = snapshot.group(groups[next]);
            let is_child_each = |kin: &Kinship| {
                SPEAKS_FOR_GROUP.is_reached(kin.children, snapshot.group(kin.group).count)
                    && A_PARENT_EACH.is_reached(kin.children, size)
            };
            let is_parent_each = |kin: &Kinship| {
                SPEAKS_FOR_GROUP.is_reached(kin.children, group.count)
                    && A_PARENT_EACH.is_reached(kin.parents, size)
                    && kin.parents > 1
                    && !snapshot.group(kin.group).is_idle_connection()
            };
            let relatives = graph
                .children(group.index)
                .filter(is_child_each)
                .chain(graph.parents(group.index).filter(is_parent_each));
            groups.extend(relatives.map(|kin| kin.group).take(sample::FAMILY));
            next += 1;
        }
        Self {
            graph,
            groups: groups.into_iter().map(|group| snapshot.group(group)).collect(),
            own_groups,
            count: cohort.count,
            late: buildup.late,
            was_born_with_connections: neighbours::were_born_with_connections(cohort, buildup),
        }
    }

    /// Adds the goroutines of a thing, of its parts, and of what it owns.
    pub fn add_parts(&mut self, whole: ThingId) {
        let snapshot = self.groups[0].snapshot;
        let mut known: HashSet<GroupIndex> = self.groups.iter().map(|group| group.index).collect();
        let is_in_proportion = |&owned: &ThingId| {
            snapshot.census.of(owned).objects <= MAX_OWNED * snapshot.census.of(whole).objects
        };
        let wholes = snapshot.catalog().owned_by(whole).filter(is_in_proportion).chain([whole]);
        for (_, tally) in wholes.flat_map(|whole| snapshot.census.parts_of(whole, snapshot)) {
            let new = tally.groups.iter().filter(|&&group| known.insert(group));
            self.groups.extend(new.map(|&group| snapshot.group(group)));
        }
    }

    pub fn companions(&self) -> &[GroupRef<'a>] {
        &self.groups[self.own_groups..]
    }

    pub fn goroutines(&self) -> u64 {
        self.groups.iter().map(|group| group.count).sum()
    }

    /// What may be keeping the cohort's goroutines rightly alive.
    pub fn owner(&self) -> Option<Owner> {
        let main = self.groups[0];
        // A client that never finishes its greeting is no idle client.
        if main.has_role(Role::Handshake) || self.is_short_of_siblings(main) {
            return None;
        }
        if self.groups.iter().any(|&group| self.serves_peer(group)) {
            return Some(Owner::Peer);
        }
        if self.groups.iter().any(|&group| group.is_reaper() && self.is_enough(group)) {
            return Some(Owner::Process);
        }
        let is_reader = |group: &GroupRef<'_>| {
            group.is_network_read() && group.facts.thing.is_none() && self.is_enough(*group)
        };
        // No client keeps a response open that the process has asked for itself.
        let is_response = main.has_role(Role::BodyRead) && !main.has_role(Role::Request);
        if is_response && !self.was_born_with_connections && !self.is_held_by_parent() {
            return None;
        }
        let is_own_connection = is_reader(&main) && !self.companions().is_empty();
        if self.was_born_with_connections
            || is_own_connection
            || self.companions().iter().any(is_reader)
        {
            return Some(Owner::Connection);
        }
        self.is_held_by_parent().then_some(Owner::Parent)
    }

    /// Whether readers are in a call, such as for a greeting, that several of their kind have passed.
    fn is_short_of_siblings(&self, readers: GroupRef<'_>) -> bool {
        let line_in_entry = |group: GroupRef<'_>| {
            let entry = group.frames.get(group.facts.entry)?;
            Some((group.facts.functions[group.facts.entry], entry.line()?))
        };
        let Some((function, line)) = line_in_entry(readers) else { return false };
        let mut siblings = self.graph.created_with(readers.index).take(sample::GROUPS);
        readers.is_network_read()
            && !readers.idle
            && (!readers.has_role(Role::Request) || readers.has_role(Role::BodyRead))
            && !readers.waits_at_top_level()
            && siblings.any(|sibling| {
                let sibling = readers.snapshot.group(sibling);
                sibling.is_network_read()
                    && sibling.count >= MIN_PATTERN
                    && line_in_entry(sibling)
                        .is_some_and(|(its, later)| its == function && later > line)
            })
    }

    /// Whether each has a parent of its own that wakes, or that belongs to a connection.
    fn is_held_by_parent(&self) -> bool {
        let is_at_work = |&group: &GroupRef<'_>| {
            let parents = Cohort { groups: vec![group], count: group.count };
            self.is_ancestor(group) && self.is_enough(group) && !group.idle && {
                let buildup = Buildup::of(&parents);
                !buildup.never_wake() || neighbours::were_born_with_connections(&parents, &buildup)
            }
        };
        self.companions().iter().any(is_at_work)
    }

    /// Whether the family is loops that still wake, a few for each live goroutine that started them.
    pub fn are_tenants(&self) -> bool {
        let has_parent_each = |loops: &GroupRef<'_>| {
            self.graph.main_parent(loops.index).is_some_and(|kin| {
                let parents = loops.snapshot.group(kin.group);
                self.groups.contains(&parents)
                    && !matches!(parents.class, WaitClass::Send | WaitClass::Lock)
                    && A_COMPANION_EACH.is_reached(kin.parents, parents.count)
            })
        };
        let mut named = self.groups.iter().filter(|it| !it.idle && !it.is_helper_closure());
        named.any(|loops| loops.longest_wait() <= STAMP_ERROR_MINUTES && has_parent_each(loops))
    }

    fn serves_peer(&self, group: GroupRef<'_>) -> bool {
        if group.has_role(Role::Request) {
            group.is_network_read()
                || !SPEAKS_FOR_GROUP
                    .is_reached(handlers_without_client(self.graph, group), group.count)
        } else {
            group.is_driven_by_peers() || self.is_accepted(group)
        }
    }

    /// Whether a group is large enough to have a goroutine, or a few, for most of the cohort's.
    fn is_enough(&self, group: GroupRef<'_>) -> bool {
        let has_a_few_each = |kin: Kinship| {
            !kin.is_inferred
                && A_COMPANION_EACH.is_reached(kin.children, self.late)
                && kin.children <= MAX_PER_OWNER * kin.parents
        };
        A_COMPANION_EACH.is_reached(group.count, self.late)
            || self.graph.children(group.index).any(has_a_few_each)
    }

    /// Whether the group was started by an accept loop, and its connections are still read.
    fn is_accepted(&self, group: GroupRef<'_>) -> bool {
        let is_from_listener = self.graph.main_parent(group.index).is_some_and(|kin| {
            SPEAKS_FOR_GROUP.is_reached(kin.children, group.count)
                && group.snapshot.group(kin.group).is_accept()
        });
        let is_open = |&member: &GroupRef<'_>| {
            (member.is_network_read() || member.has_role(Role::Stream)) && self.is_enough(member)
        };
        is_from_listener && group.class != WaitClass::Send && self.groups.iter().any(is_open)
    }

    fn is_ancestor(&self, group: GroupRef<'_>) -> bool {
        let is_member = |index: GroupIndex| {
            self.groups
                .iter()
                .take(self.own_groups + sample::FAMILY)
                .any(|member| member.index == index)
        };
        let has_parent_among_them =
            self.graph.main_parent(group.index).is_some_and(|kin| is_member(kin.group));
        let mut children = self.graph.children(group.index);
        !has_parent_among_them
            && children.any(|kin| {
                is_member(kin.group) && A_PARENT_EACH.is_reached(kin.parents, self.count)
            })
    }

    /// The nearest ancestor that runs jobs or the program's own code, unless that is `main`, which
    /// has started everything.
    pub fn ancestor(&self) -> Option<GroupRef<'a>> {
        let parent_of = |group: &GroupRef<'a>| {
            Some(group.snapshot.group(self.graph.main_parent(group.index)?.group))
        };
        let mut ancestors =
            std::iter::successors(parent_of(&self.groups[0]), parent_of).take(sample::GENERATIONS);
        let nearest =
            ancestors.find(|it| it.has_role(Role::Worker) || it.data.application_frame().is_some());
        nearest.filter(|group| !group.is_main())
    }

    /// The id of a goroutine of `ancestor` from which the newest of the cohort descends.
    pub fn line_to(&self, ancestor: GroupRef<'a>) -> Option<GoroutineId> {
        let snapshot = ancestor.snapshot;
        let newest = snapshot.goroutine(*self.groups[0].goroutine_ids.last()?);
        let line = std::iter::successors(newest, |child| snapshot.goroutine(child.parent_id()?));
        line.take(sample::GENERATIONS).find(|&it| snapshot.index_of(it) == ancestor.index)?.id()
    }
}
