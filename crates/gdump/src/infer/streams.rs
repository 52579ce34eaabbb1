//! Waits on streams, which are rests unless a job needs the stream or its client has gone.

use gdump_parse::WaitClass;

use super::Job;
use super::clients::are_without_clients;
use crate::catalog::Role;
use crate::graph::Graph;
use crate::snapshot::GroupRef;
use crate::tuning::CALLS_INTO_A_JOB;

/// Whether it waits in a library's stream, or in the very handler of one.
pub(super) fn is_on_a_stream(group: GroupRef<'_>) -> bool {
    group.facts.role(Role::Stream).is_some_and(|stream| {
        let is_inside_the_library = group.own_functions().next().is_none_or(|innermost| {
            group.function(stream.frame).is_some_and(|it| it.package == innermost.package)
        });
        is_inside_the_library
            || group.data.application_frame().is_none()
            || group.class == WaitClass::Io
            || !group.is_in_another_component()
            || group.facts.telling > stream.frame
    })
}

/// Whether handlers of streams wait on, although their connections have closed.
pub(super) fn is_abandoned_stream(group: GroupRef<'_>, graph: &Graph) -> bool {
    group.has_role(Role::Stream)
        && !group.has_role(Role::Connection)
        && are_without_clients(graph, group)
}

/// Whether a stream is read for a job that has to end, rather than for whatever comes next.
pub(super) fn needs_stream_for_a_job(group: GroupRef<'_>, job: Option<Job>) -> bool {
    let readers = group.stream_readers().filter(|function| !function.name.is_closure()).count();
    match job {
        Some(Job::WorkItem | Job::EventHandler) => readers > 0,
        Some(Job::Request) => readers > 0 && group.is_unary_request(),
        None | Some(Job::AwayFromLoop) => {
            readers > CALLS_INTO_A_JOB
                && group.is_from_startup()
                && !group.waits_since_startup()
                && !group.is_named_as_stream_reader()
        }
        Some(Job::Shutdown | Job::Test) => false,
    }
}
