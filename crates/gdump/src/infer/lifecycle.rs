//! The first question: what is this goroutine for?

use foldhash::HashMap;
use gdump_parse::WaitClass;

use super::clients::{are_without_clients, handlers_without_client};
use super::wait::Wait;
use crate::catalog::Role;
use crate::code::Operation;
use crate::evidence::Awaited;
use crate::graph::Graph;
use crate::group::Origin;
use crate::snapshot::{FunctionId, GroupRef, Snapshot};
use crate::tuning::{
    A_COMPANION_EACH, A_PARENT_EACH, MAX_PER_OWNER, MIN_PATTERN, SPEAKS_FOR_GROUP,
    STAMP_ERROR_MINUTES, Share, sample,
};

/// A program has at most this many generators of one kind, but a pool of workers has more.
const MAX_GENERATORS: u64 = 3;
/// In an old process, hours without work are common. Silence for this share of its life is not.
const MOST_OF_A_LIFE: Share = Share(0.5);

/// When a goroutine is expected to end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lifecycle {
    /// Never.
    Service,
    /// With its owner: a connection, a session or a library's object.
    Owned,
    Unknown,
    /// Soon.
    Job,
}

/// Work that somebody has asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Job {
    Finalizer,
    Shutdown,
    Test,
    WorkItem,
    EventHandler,
    Request,
    /// Others that run the same loop wait for work, and this one has left that place.
    AwayFromLoop,
}

/// What a group waits for, which job it is in, and its lifecycle.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Activity {
    pub wait: Wait,
    pub job: Option<Job>,
    pub lifecycle: Lifecycle,
    /// Why that is its lifecycle.
    pub grounds: &'static str,
}

pub(super) fn of_all(snapshot: &Snapshot, graph: &Graph, awaited: &[Awaited]) -> Vec<Activity> {
    let waits: Vec<Wait> = snapshot.groups().map(Wait::of).collect();
    let rests = Rests::new(snapshot, &waits);
    let activity = |group: GroupRef<'_>| {
        let wait = waits[group.index];
        let job = match wait {
            Wait::Event => group.has_timed_out().then_some(Job::Test),
            _ => job_of(group).or(rests.has_left(group, wait).then_some(Job::AwayFromLoop)),
        };
        let wait = in_context(group, wait, job, graph, &awaited[group.index]);
        let (lifecycle, grounds) = lifecycle(group, wait, job, graph, &waits);
        Activity { wait, job, lifecycle, grounds }
    };
    snapshot.groups().map(activity).collect()
}

/// The first row that fits decides.
fn lifecycle(
    group: GroupRef<'_>,
    wait: Wait,
    job: Option<Job>,
    graph: &Graph,
    waits: &[Wait],
) -> (Lifecycle, &'static str) {
    use Lifecycle::{Owned, Service, Unknown};
    let is_open = wait == Wait::Open;
    let is_reading = matches!(wait, Wait::Read | Wait::ClientRead);
    let in_background = matches!(job, None | Some(Job::AwayFromLoop));
    let is_lasting = group.may_be_from_startup();
    let resting = if is_lasting && !group.is_driven_by_peers() { Service } else { Owned };
    match job {
        Some(Job::Test) => (Lifecycle::Job, "it runs a test"),
        _ if wait == Wait::Event => {
            (resting, "it waits for an event, or where the catalog says it may")
        }
        Some(Job::Finalizer) => (Lifecycle::Job, "it runs a finalizer or a cleanup"),
        Some(Job::Shutdown) => (Lifecycle::Job, "it is shutting something down"),
        Some(Job::WorkItem) => (Lifecycle::Job, "it has taken an item from a work queue"),
        Some(Job::EventHandler) => (Lifecycle::Job, "it runs an informer's event handler"),
        _ if is_open && group.is_in_a_request_or_stream() && is_abandoned(group, graph) => {
            (Lifecycle::Job, "its client has hung up, or its request's body lies unread")
        }
        _ if (is_open || is_reading) && is_on_a_stream(group) => {
            (Owned, "it serves or reads a stream")
        }
        _ if is_open && has_helpers_at_rest(group, graph, waits) => {
            (Owned, "it waits for goroutines of its own that are not stuck")
        }
        Some(Job::Request) if is_reading && has_hijacked(group, graph) => {
            (Owned, "it has taken over its client's connection")
        }
        Some(Job::Request) if is_open && may_be_long_poll(group, graph) => {
            (Unknown, "its client still waits, as that of a long poll does")
        }
        Some(Job::Request) => (Lifecycle::Job, "it handles a request"),
        _ if is_reading && group.has_role(Role::ReadAll) && !group.is_helper_closure() => {
            (Lifecycle::Job, "it reads something to its end")
        }
        _ if in_background
            && group.snapshot.is_whole()
            && group.snapshot.clock.is_since_startup(group.shortest_wait()) =>
        {
            (Service, "it has waited there since start-up")
        }
        Some(Job::AwayFromLoop) => {
            (Lifecycle::Job, "it has left the place where its siblings wait for work")
        }
        None if is_reading && !is_lasting => (Owned, "it reads a connection of its own"),
        None if is_reading && group.count >= MIN_PATTERN && group.is_from_startup() => {
            (Unknown, "it is one of a pool, and all of them read")
        }
        None if group.class == WaitClass::Receive
            && group.snapshot.has_hung()
            && group.is_in_another_component() =>
        {
            (Lifecycle::Job, "it awaits another type's reply, and a test has hung")
        }
        None if group.is_in_another_component() => {
            (Unknown, "its loop has called another type or package")
        }
        None if group.class == WaitClass::WaitGroup => (Unknown, "it waits for others to end"),
        None if group.class == WaitClass::Forever => (Unknown, "it has come to a wait with no end"),
        None if is_lasting && is_open && has_fallen_silent(group) => {
            (Unknown, "it ran after start-up, and has waited on one channel ever since")
        }
        None if is_lasting => (Service, "it runs a loop that the process started with"),
        None => (Owned, "it was started later, and waits in its own code"),
    }
}

/// Whether a lone loop has been in one receive for most of the process's life. A ticker that has
/// fired once cannot have, and no sibling shows that the loop is meant to rest there.
fn has_fallen_silent(group: GroupRef<'_>) -> bool {
    let (clock, minutes) = (group.snapshot.clock, group.longest_wait());
    group.class == WaitClass::Receive
        && group.count == 1
        && group.snapshot.is_whole()
        && group.snapshot.has_outlived_timeouts(minutes)
        && MOST_OF_A_LIFE.is_reached(minutes.into(), clock.longest_wait.into())
        && !clock.is_since_startup(minutes.saturating_add(STAMP_ERROR_MINUTES))
        && !group.operands().iter().any(|it| it.is_quit || it.operation == Operation::Timer)
        && group.snapshot.uses("fallen-silent")
}

/// A client has a few long polls open at most, whereas calls that hang pile up on its connection.
fn may_be_long_poll(group: GroupRef<'_>, graph: &Graph) -> bool {
    let connections: u64 = graph.parents(group.index).map(|kin| kin.parents).sum();
    match group.class {
        WaitClass::WaitGroup => false,
        WaitClass::Receive if group.is_unary_request() => {
            group.count <= MAX_PER_OWNER * connections
        }
        WaitClass::Receive => !group.is_in_another_component(),
        _ => true,
    }
}

fn job_of(group: GroupRef<'_>) -> Option<Job> {
    const FINALIZERS: [&str; 3] =
        ["runtime.createfing", "runtime.runFinalizers", "runtime.runCleanups"];
    // One that is itself named `shutdown` often waits to be told to, and others stop just one thing.
    let is_stopping = group.has_role(Role::Shutdown)
        && match group.class {
            WaitClass::WaitGroup => true,
            WaitClass::Lock | WaitClass::Syscall | WaitClass::Send => group.is_main(),
            _ => group.facts.depth > 1 && !group.waits_since_startup(),
        };
    let mut outermost = group.functions().rev().take(2).chain(group.creator());
    if outermost.any(|it| FINALIZERS.contains(&it.name.as_str())) {
        Some(Job::Finalizer)
    } else if is_stopping || group.has_role(Role::ServerShutdown) {
        Some(Job::Shutdown)
    } else if group.has_role(Role::Test) || group.has_timed_out() {
        Some(Job::Test)
    } else if group.has_role(Role::Worker) {
        Some(Job::WorkItem)
    } else if group.has_role(Role::EventHandler) {
        Some(Job::EventHandler)
    } else {
        group.has_role(Role::Request).then_some(Job::Request)
    }
}

/// The waits that only their surroundings tell apart.
fn in_context(
    group: GroupRef<'_>,
    wait: Wait,
    job: Option<Job>,
    graph: &Graph,
    awaited: &Awaited,
) -> Wait {
    let is_on_top = |role| group.facts.role(role).is_some_and(|it| it.frame == group.facts.site);
    let is_own = group.origins.get(group.facts.site) == Some(&Origin::Application);
    match wait {
        Wait::Send if job.is_none() && !awaited.is_awaited_once && is_generator(group, graph) => {
            if awaited.may_rest {
                Wait::Event
            } else {
                Wait::GeneratorSend
            }
        }
        Wait::Open
            if awaited.may_rest
                && matches!(job, None | Some(Job::Request))
                && !is_abandoned(group, graph) =>
        {
            Wait::Event
        }
        // The program's own `acquire` is as often where its workers wait for their next job.
        Wait::Pool if job.is_none() && is_own && group.class != WaitClass::Send => Wait::Open,
        // Those that wait for a new connection, and not a free one, have each started a dialler.
        Wait::Pool if is_on_top(Role::Call) => {
            let dials = graph
                .children(group.index)
                .filter(|kin| group.snapshot.group(kin.group).has_role(Role::Call));
            let dialling = dials.map(|kin| kin.parents.min(kin.children)).sum();
            if A_COMPANION_EACH.is_reached(dialling, group.count) { Wait::Call } else { wait }
        }
        Wait::ChildProcess if group.has_role(Role::ReadAll) && job.is_none() => Wait::Call,
        _ => wait,
    }
}

/// Whether senders are the few of their kind, or each has a parent that is free to ask for more.
fn is_generator(group: GroupRef<'_>, graph: &Graph) -> bool {
    let snapshot = group.snapshot;
    // Once a test has hung, nobody will ask.
    if snapshot.has_hung() || group.is_in_another_component() || group.facts.thing.is_some() {
        return false;
    }
    let is_free = |parent: GroupRef<'_>| {
        !parent.idle && parent.class != WaitClass::WaitGroup && !Wait::of(parent).is_meant_to_end()
    };
    let parents = graph
        .parents(group.index)
        .filter(|kin| !kin.is_inferred && is_free(snapshot.group(kin.group)));
    let is_lasting = group.may_be_from_startup() || !group.is_helper_closure();
    let is_awaited = graph.main_parent(group.index).is_some_and(|parent| {
        let mut children = graph.children(parent.group).map(|kin| snapshot.group(kin.group));
        snapshot.group(parent.group).class == WaitClass::WaitGroup
            && children.all(|it| it.idle || it.class == WaitClass::Send)
    });
    (group.count <= MAX_GENERATORS && is_lasting && !is_awaited)
        || A_COMPANION_EACH.is_reached(parents.map(|kin| kin.parents).sum(), group.count)
}

/// A handler of a stream over HTTP/1 has no goroutine that watches its client.
fn is_abandoned(group: GroupRef<'_>, graph: &Graph) -> bool {
    !(group.has_role(Role::Stream) && group.has_role(Role::Connection))
        && are_without_clients(graph, group)
}

/// Whether it waits in a library's stream, or in the very handler of one. A call with one reply
/// needs its stream to go on.
fn is_on_a_stream(group: GroupRef<'_>) -> bool {
    let Some(stream) = group.facts.role(Role::Stream) else { return false };
    let is_in_the_library = group.own_functions().next().is_none_or(|innermost| {
        group.function(stream.frame).is_some_and(|it| it.package == innermost.package)
    });
    !group.is_unary_request()
        && (is_in_the_library
            || group.data.application_frame().is_none()
            || group.class == WaitClass::Io
            || group.facts.display > stream.frame
            || !group.is_in_another_component())
}

/// Whether a handler reads its own connection, which nothing then watches, or relays another.
fn has_hijacked(group: GroupRef<'_>, graph: &Graph) -> bool {
    if group.has_role(Role::BodyRead) || group.has_role(Role::File) || group.has_role(Role::ReadAll)
    {
        return false;
    }
    let is_in_a_client = group.own_functions().next().is_some_and(|it| it.name.is_method())
        && group.is_in_another_component();
    group.has_role(Role::Relay)
        || (group.has_role(Role::Connection)
            && !is_in_a_client
            && SPEAKS_FOR_GROUP.is_reached(handlers_without_client(graph, group), group.count))
}

/// Whether the waiting function has started goroutines, all of which work, read or rest.
fn has_helpers_at_rest(group: GroupRef<'_>, graph: &Graph, waits: &[Wait]) -> bool {
    let kin = graph.children(group.index).take(sample::FAMILY);
    let kin: Vec<_> =
        kin.filter(|kin| group.snapshot.group(kin.group).was_started_where_waits(group)).collect();
    let is_at_rest = |child: GroupRef<'_>| {
        let has_woken = child.shortest_wait() < group.shortest_wait() || group.longest_wait() == 0;
        match waits[child.index] {
            Wait::Open => has_woken,
            wait => {
                wait.is_at_work() || matches!(wait, Wait::Event | Wait::Read | Wait::ClientRead)
            }
        }
    };
    A_PARENT_EACH.is_reached(kin.iter().map(|it| it.parents).sum(), group.count)
        && kin.iter().all(|it| is_at_rest(group.snapshot.group(it.group)))
}

/// Where the goroutines of each loop rest: the shallowest open wait or read, by creator and function.
struct Rests(HashMap<(Option<FunctionId>, FunctionId), Rest>);

#[derive(Debug, Clone, Copy)]
struct Rest {
    line: Option<u32>,
    depth: usize,
    wait: Wait,
}

impl Rests {
    fn new(snapshot: &Snapshot, waits: &[Wait]) -> Self {
        let mut rests = HashMap::<_, Rest>::default();
        for group in snapshot.groups().filter(|&group| job_of(group).is_none()) {
            let wait = match waits[group.index] {
                // A subscription's loop is idle by the catalog, and leaves to run a callback.
                Wait::Event if group.facts.counts_thing && group.facts.depth == 1 => Wait::Event,
                Wait::Open if group.class == WaitClass::Cond => Wait::Open,
                Wait::Open
                    if group.class != WaitClass::WaitGroup && !group.is_in_another_component() =>
                {
                    Wait::Open
                }
                Wait::Read => Wait::Read,
                _ => continue,
            };
            let Some(main) = group.main_function() else { continue };
            let Some(frame) = group.functions().rposition(|it| std::ptr::eq(it, main)) else {
                continue;
            };
            let rest = Rest { line: group.frames[frame].line(), depth: group.facts.depth, wait };
            let known =
                rests.entry((group.facts.creator, group.facts.functions[frame])).or_insert(rest);
            let is_better = wait == Wait::Read || rest.depth < known.depth;
            if wait == Wait::Event || (known.wait == Wait::Open && is_better) {
                *known = rest;
            }
        }
        Self(rests)
    }

    fn has_left(&self, group: GroupRef<'_>, wait: Wait) -> bool {
        let mut frames = group.facts.functions.iter().zip(group.frames.iter());
        frames.any(|(&function, frame)| {
            let Some(rest) = self.0.get(&(group.facts.creator, function)) else { return false };
            frame.line() != rest.line
                && match (wait, rest.wait) {
                    // One connection can be read in several ways, and each of them is a rest.
                    (Wait::Read, Wait::Read) => false,
                    (Wait::Open, Wait::Read) => group.facts.depth > 1,
                    (Wait::Open, _) => group.facts.depth > rest.depth,
                    _ => true,
                }
        })
    }
}
