//! What each group is in the middle of.

use foldhash::HashMap;
use gdump_parse::WaitClass;

use super::Wait;
use super::clients::handlers_without_client;
use super::streams::{is_abandoned_stream, is_on_a_stream, needs_stream_for_a_job};
use crate::catalog::Role;
use crate::graph::{Graph, Kinship};
use crate::snapshot::{FunctionId, GroupRef, Snapshot};
use crate::tuning::{CALLS_INTO_A_JOB, HALF, MAX_GENERATORS, MOST, sample};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Activity {
    pub wait: Wait,
    pub job: Option<Job>,
    pub posture: Posture,
}

/// Work that somebody expects to end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Job {
    Shutdown,
    Test,
    Request,
    WorkItem,
    EventHandler,
    /// Others that run the same loop wait for work, and this one has left that place.
    AwayFromLoop,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Posture {
    Running,
    /// It waits for its next job, or for a peer's next message.
    Resting,
    /// It looks like a generator, which rightly waits to send for as long as nobody asks.
    Offering,
    /// It is parked in the middle of something.
    Busy,
}

impl Activity {
    /// Whether it is in no job but the round of its own loop.
    pub fn is_in_the_background(self) -> bool {
        matches!(self.job, None | Some(Job::AwayFromLoop))
    }

    /// Whether it is parked in a way that has to end before its work can go on.
    pub fn is_held_up(self) -> bool {
        self.posture == Posture::Busy
            && !self.wait.is_at_work()
            && (self.wait.is_meant_to_end() || self.job.is_some())
    }
}

/// Where the goroutines of each loop rest: by creator and the loop's function.
type RestingPlaces = HashMap<(Option<FunctionId>, FunctionId), RestingPlace>;

#[derive(Debug, Clone, Copy)]
struct RestingPlace {
    line: Option<u32>,
    depth: usize,
    is_read: bool,
}

pub(super) fn of_all(snapshot: &Snapshot, graph: &Graph) -> Vec<Activity> {
    let waits: Vec<Wait> = snapshot.groups().map(|group| wait_of(group, graph)).collect();
    let mut places = RestingPlaces::default();
    for (group, &wait) in snapshot.groups().zip(&waits) {
        if let Some((function, place)) = resting_place(group, wait) {
            places.entry((group.facts.creator, function)).or_insert(place);
        }
    }
    let activity = |(group, wait): (GroupRef<'_>, Wait)| {
        if group.idle || wait == Wait::Event {
            return Activity { wait, job: None, posture: Posture::Resting };
        }
        if wait == Wait::Open && is_abandoned_stream(group, graph) {
            return Activity { wait, job: Some(Job::Request), posture: Posture::Busy };
        }
        let job = job_by_role(group)
            .or(has_left_its_loop(group, wait, &places).then_some(Job::AwayFromLoop));
        Activity { wait, job, posture: posture(group, wait, job, graph) }
    };
    snapshot.groups().zip(waits).map(activity).collect()
}

/// Some functions wait in one place for a free connection and for a new one. Those that wait for
/// a new one have each started a goroutine that dials.
fn wait_of(group: GroupRef<'_>, graph: &Graph) -> Wait {
    let wait = Wait::of(group);
    let is_on_top = |role| group.facts.role(role).is_some_and(|it| it.frame == group.facts.site);
    if wait != Wait::Pool || !is_on_top(Role::Call) {
        return wait;
    }
    let dials = graph.children(group.index).filter(|kin| {
        let child = group.snapshot.group(kin.group);
        let owners = child.creator().zip(group.site());
        child.has_role(Role::Call) && owners.is_some_and(|(maker, site)| maker.owner == site.owner)
    });
    let dialling = dials.map(|kin| kin.parents.min(kin.children)).sum();
    if MOST.is_reached(dialling, group.count) { Wait::Call } else { wait }
}

fn job_by_role(group: GroupRef<'_>) -> Option<Job> {
    // A goroutine that is itself named `shutdown` is often waiting to be told to.
    let is_stopping = group.has_role(Role::Shutdown)
        && (group.class == WaitClass::WaitGroup
            || (group.facts.depth > 1 && !group.waits_since_startup()));
    if is_stopping || group.has_role(Role::ServerShutdown) {
        Some(Job::Shutdown)
    } else if group.has_role(Role::Test) || group.has_timed_out() {
        Some(Job::Test)
    } else if group.has_role(Role::Worker) {
        Some(Job::WorkItem)
    } else if group.has_role(Role::EventHandler) {
        Some(Job::EventHandler)
    } else if group.has_role(Role::Request) {
        Some(Job::Request)
    } else {
        None
    }
}

/// The loop's function and the place in it, if the group looks like a loop with nothing to do.
fn resting_place(group: GroupRef<'_>, wait: Wait) -> Option<(FunctionId, RestingPlace)> {
    let depth = group.facts.depth;
    let is_resting = match (wait, group.class) {
        (Wait::Read, _) => true,
        (Wait::Open, WaitClass::Cond) => depth <= CALLS_INTO_A_JOB,
        (Wait::Open, WaitClass::Receive | WaitClass::Select | WaitClass::Channel) => depth == 1,
        _ => false,
    };
    // A subscription's loop is idle by the catalog, and leaves that place to run a callback.
    let is_loop_of_a_thing = group.facts.counts_thing && depth == 1;
    if !is_resting || (group.idle && !is_loop_of_a_thing) || job_by_role(group).is_some() {
        return None;
    }
    let main = group.main_function()?;
    let frame = group.functions().rposition(|function| std::ptr::eq(function, main))?;
    let place =
        RestingPlace { line: group.frames[frame].line(), depth, is_read: wait == Wait::Read };
    Some((group.facts.functions[frame], place))
}

fn has_left_its_loop(group: GroupRef<'_>, wait: Wait, places: &RestingPlaces) -> bool {
    let mut frames = group.facts.functions.iter().zip(group.frames.iter()).enumerate();
    frames.any(|(index, (&function, frame))| {
        let Some(place) = places.get(&(group.facts.creator, function)) else { return false };
        let is_in_a_call = index > group.facts.site;
        let has_left = match wait {
            // One connection can be read in several ways, and each of them is a rest.
            Wait::Read => !place.is_read && group.facts.depth > 1,
            Wait::Open if place.is_read => group.facts.depth > 1,
            Wait::Open => is_in_a_call && group.facts.depth.max(2) > place.depth,
            _ => true,
        };
        has_left && frame.line() != place.line
    })
}

fn posture(group: GroupRef<'_>, wait: Wait, job: Option<Job>, graph: &Graph) -> Posture {
    let is_parked_for_good =
        job.is_none() && group.snapshot.clock.is_since_startup(group.shortest_wait());
    let is_resting = match wait {
        Wait::Running => return Posture::Running,
        _ if group.forsaken().is_some() => return Posture::Busy,
        Wait::Send if job.is_none() && looks_like_generator(group) && !is_awaited(group, graph) => {
            return Posture::Offering;
        }
        Wait::Open | Wait::Read if is_on_a_stream(group) => !needs_stream_for_a_job(group, job),
        Wait::Open | Wait::Sleep => {
            is_parked_for_good || (job.is_none() && group.waits_at_top_level())
        }
        Wait::Read => !awaits_reply(group, job, graph),
        Wait::ChildProcess => is_parked_for_good && !group.has_role(Role::ReadAll),
        Wait::CCall => is_parked_for_good && group.is_named_as_event_loop(),
        _ => false,
    };
    if is_resting { Posture::Resting } else { Posture::Busy }
}

fn looks_like_generator(group: GroupRef<'_>) -> bool {
    let has_no_ids = group.goroutine_ids.is_empty();
    let are_asked_at_different_times = group.shortest_wait() == 0 && group.waits_since_startup();
    group.waits_at_top_level()
        && !group.waits_once()
        && (group.is_from_startup() || has_no_ids)
        && (group.count <= MAX_GENERATORS || are_asked_at_different_times)
}

/// Whether a sender's parent waits on a WaitGroup, and has no children left but senders.
pub(super) fn is_awaited(sender: GroupRef<'_>, graph: &Graph) -> bool {
    let class_of = |kin: Kinship| sender.snapshot.group(kin.group).class;
    graph.main_parent(sender.index).is_some_and(|parent| {
        !parent.is_inferred
            && class_of(parent) == WaitClass::WaitGroup
            && graph
                .children(parent.group)
                .take(sample::FAMILY)
                .all(|kin| class_of(kin) == WaitClass::Send)
    })
}

/// Whether a read is for something that was asked for, rather than for whatever comes next.
fn awaits_reply(group: GroupRef<'_>, job: Option<Job>, graph: &Graph) -> bool {
    let is_body = group.has_role(Role::BodyRead);
    if group.has_role(Role::ReadAll) && (is_body || job.is_some()) {
        return true;
    }
    match job {
        Some(Job::Request) if is_body || group.has_role(Role::File) => true,
        Some(Job::Request) if group.has_role(Role::Relay) => false,
        // A handler that has hijacked its connection reads it itself, and nothing watches its client.
        Some(Job::Request) => {
            let is_in_a_client = group.own_functions().next().is_some_and(|f| f.name.is_method());
            !group.has_role(Role::Connection)
                || !HALF.is_reached(handlers_without_client(graph, group), group.count)
                || (is_in_a_client && group.is_in_another_component())
        }
        Some(_) => true,
        None => {
            let is_wrapper = |verb: &str| verb == "Read";
            let wrappers = group.own_functions().take_while(|f| is_wrapper(f.name.verb())).count();
            group.facts.depth > wrappers + 1
                && (group.is_from_startup() || (group.goroutine_ids.is_empty() && group.count == 1))
                && !group.has_role(Role::Relay)
                && !group.waits_since_startup()
        }
    }
}
