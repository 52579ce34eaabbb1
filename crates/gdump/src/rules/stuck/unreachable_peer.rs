//! gRPC calls wait for a connection that does not come up.

use crate::display::{agree, counted};
use crate::finding::FindingKind;
use crate::infer::{Buildup, Level, Wait};
use crate::rules::phrases::place;
use crate::rules::{Candidate, Context, RuleInfo};
use crate::tuning::BUILT_UP;

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "unreachable-peer",
    kind: FindingKind::Stuck,
    summary: "gRPC calls wait for a connection that does not come up.",
    details: "Each failed reconnect wakes the callers. It is a warning if they show minutes or \
        have built up over the process's life, and otherwise a note from ten on.",
    example: "\
client.Get(context.Background(), request, grpc.WaitForReady(true))",
    fix: "Check the peer's address and health, and give the calls a deadline.",
    wrong_when: "The client is meant to wait until its peer appears.",
};

pub(in crate::rules) fn check(context: Context<'_>) -> Vec<Candidate> {
    let Context { snapshot, inference, .. } = context;
    let Some(callers) = context.in_wait(Wait::Connect) else { return Vec::new() };
    let buildup = Buildup::of(&callers);
    let has_built_up = buildup.is_large(&callers)
        && buildup.never_end(BUILT_UP)
        && snapshot.clock.longest_wait >= snapshot.thresholds().leak_minutes;
    let is_lasting =
        has_built_up || callers.groups.iter().any(|&group| inference.stalled(group).is_some());
    if !is_lasting && callers.count < snapshot.thresholds().leak_count {
        return Vec::new();
    }

    let title = format!(
        "{} {} for a peer that cannot be reached",
        counted(callers.count, "gRPC call"),
        agree(callers.count, "waits", "wait")
    );
    let doubt = (!is_lasting).then_some(
        "nothing shows that they have waited long; the connection may be just coming up",
    );
    let level = if is_lasting { Level::Alarm } else { Level::Suspicious };
    let candidate = Candidate::at(&INFO, level, doubt, title).groups(&callers.groups);
    vec![
        candidate.roots(&[callers.main()]).evidence([format!("made in {}", place(callers.main()))]),
    ]
}
