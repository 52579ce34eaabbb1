//! Goroutines that are still there when a test suite has ended.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use crate::catalog::ThingId;
use crate::display::{agree, counted, number, short_frame};
use crate::finding::{FindingKind, Severity};
use crate::group::Origin;
use crate::rules::phrases::{MAX_DESCRIBED, whereabouts};
use crate::rules::{Candidate, Context, RuleInfo};
use crate::snapshot::{GroupRef, Members};

pub(crate) const INFO: RuleInfo = RuleInfo {
    name: "leftover",
    kind: FindingKind::Leak,
    summary: "Goroutines that are still there when a test suite has ended.",
    details: "`gdump leaks` warns of every goroutine but the runtime's, the harness's and those of \
        `--since`. Those of one object or one starting function are one finding.",
    example: "\
func TestBeat(t *testing.T) {
    go heartbeat() // nothing stops it
}",
    fix: "End each before its test does: cancel its context or call Close, in t.Cleanup.",
    wrong_when: "The goroutine was about to end, or a library keeps it for good.",
};

pub(super) const VERBS: [&str; 2] = ["is left over", "are left over"];

/// What makes goroutines parts of one object.
#[derive(PartialEq, Eq, Hash)]
enum Object<'a> {
    Thing(ThingId),
    StartedIn(&'a str),
}

pub(crate) fn candidates(context: Context<'_>, leftovers: &[Members]) -> Vec<Candidate> {
    by_object(context, leftovers).map(|parts| judge(context, parts, &INFO, VERBS)).collect()
}

/// Sorts goroutines by the object that they belong to, so that one cause is told once.
pub(super) fn by_object(
    context: Context<'_>,
    leftovers: &[Members],
) -> impl Iterator<Item = Vec<Members>> + use<> {
    let group_of = |part: &Members| context.snapshot.group(part.group);
    let position: HashMap<usize, usize> =
        leftovers.iter().enumerate().map(|(at, part)| (part.group, at)).collect();
    let mut same = UnionFind::<usize>::new(leftovers.len());
    let mut first_of: HashMap<Object<'_>, usize> = HashMap::default();
    for (at, part) in leftovers.iter().enumerate() {
        let parent = context.inference.graph.main_parent(part.group).filter(|kin| !kin.is_inferred);
        if let Some(&blocker) =
            context.inference.graph.blocker(part.group).and_then(|it| position.get(&it))
        {
            same.union(blocker, at);
        }
        match parent.and_then(|kin| position.get(&kin.group)) {
            Some(&parent) => same.union(parent, at),
            None => same.union(*first_of.entry(object_of(group_of(part))).or_insert(at), at),
        };
    }
    let mut objects: IndexMap<usize, Vec<Members>, RandomState> = IndexMap::default();
    for (at, &part) in leftovers.iter().enumerate() {
        objects.entry(same.find_mut(at)).or_default().push(part);
    }
    objects.into_values()
}

fn object_of(group: GroupRef<'_>) -> Object<'_> {
    if let Some(thing) = outermost_thing(group) {
        return Object::Thing(thing);
    }
    // Helpers such as `WaitGroup.Go` start all sorts, and so do `main` and `init`.
    let starter = group
        .creator()
        .filter(|it| it.is_own() && !["main", "init", "TestMain"].contains(&it.name.verb()));
    let function =
        starter.or(group.own_functions().next_back()).or(group.function(group.facts.entry));
    // The goroutines of one type are parts of one object, whichever of its functions starts them.
    match group.main_function().filter(|it| it.name.is_method() && !it.name.is_closure()) {
        Some(method) => Object::StartedIn(method.name.owner()),
        None => Object::StartedIn(function.map_or("", |function| function.name.enclosing())),
    }
}

/// The outermost of the things in the dump that a group belongs to.
fn outermost_thing(group: GroupRef<'_>) -> Option<ThingId> {
    let snapshot = group.snapshot;
    let wholes = std::iter::successors(group.facts.thing, |&it| snapshot.catalog().whole_of(it));
    wholes.filter(|&thing| snapshot.census.of(thing).goroutines > 0).last()
}

pub(super) fn judge(
    context: Context<'_>,
    mut parts: Vec<Members>,
    rule: &RuleInfo,
    [one, many]: [&str; 2],
) -> Candidate {
    let snapshot = context.snapshot;
    // The oldest is the one that the others were started for.
    parts.sort_by_key(|part| {
        let group = snapshot.group(part.group);
        (
            group.own_creation_site().is_none(),
            group.facts.thing != outermost_thing(group),
            part.first_id,
        )
    });
    let groups: Vec<GroupRef<'_>> = parts.iter().map(|part| snapshot.group(part.group)).collect();
    let (first, count) = (groups[0], parts.iter().map(|part| part.count).sum::<u64>());
    let thing = groups
        .iter()
        .find_map(|&group| outermost_thing(group))
        .filter(|_| first.facts.thing.is_some() || first.data.application_frame().is_none());
    let is_counted = |part: &&Members| {
        let facts = snapshot.group(part.group).facts;
        facts.counts_thing && facts.thing == thing
    };
    let objects: u64 = parts.iter().filter(is_counted).map(|part| part.count).sum();
    let thing = thing.map(|id| snapshot.catalog().thing(id));

    let (subject, counted_ones) = match thing.filter(|_| objects > 0) {
        Some(thing) => (counted(objects, &thing.name), objects),
        None => {
            (format!("{} in {}", counted(parts[0].count, "goroutine"), first.name), parts[0].count)
        }
    };
    let mut title = format!("{subject} {}", agree(counted_ones, one, many));
    if count > counted_ones {
        title += &format!(", with {} goroutines in all", number(count));
    }
    let site = first.created_by.as_ref().map(short_frame);
    let described = groups.iter().zip(&parts).take(MAX_DESCRIBED);
    let mut candidate = Candidate::new(rule, Severity::Warning, title)
        .evidence(site.map(|site| format!("the go statement is in {site}")))
        .evidence(described.map(|(&group, &part)| whereabouts(group, part, context.inference)))
        .groups(&groups);
    candidate.finding.count = count;
    // The user can change no line of a library or of Go, but the goroutine's parent may have one.
    let parent =
        context.inference.graph.main_parent(first.index).map(|kin| snapshot.group(kin.group));
    let elsewhere = groups
        .iter()
        .copied()
        .chain(parent.filter(|it| !it.is_test_main()))
        .find_map(GroupRef::own_frame);
    let in_library = first
        .created_by
        .as_ref()
        .filter(|_| first.creator().is_some_and(|it| it.origin == Origin::Library));
    candidate.finding.look_at = first.own_creation_site().or(elsewhere).or(in_library).cloned();
    let maker = first.creator().filter(|creator| creator.origin == Origin::Application);
    candidate.maker = maker.map(|creator| creator.name.as_str().to_owned());
    candidate.subject = thing.filter(|_| objects > 0).map(|it| it.name.clone());
    candidate.advice(thing.and_then(|it| it.fix.as_deref()).unwrap_or(rule.fix))
}
