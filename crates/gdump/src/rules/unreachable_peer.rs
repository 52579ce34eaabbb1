//! gRPC calls wait for a connection that does not come up.

use super::{Context, RuleInfo};
use crate::display::{agree, counted};
use crate::evidence::{Buildup, Chain, Cohort, place};
use crate::graph::Trouble;
use crate::{FindingKind, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "unreachable-peer",
    kind: FindingKind::Stuck,
    summary: "gRPC calls wait for a connection that does not come up.",
    details: "Each failed reconnect wakes the callers, so they rarely show minutes. It is a \
        warning if they do, if a goroutine that each started has waited 3 minutes, or if \
        they have built up over much of the process's life. Ten or more with no such sign \
        are a note.",
    example: "\
client.Get(context.Background(), request, grpc.WaitForReady(true))",
    fix: "Check the peer's address and health, and give the calls a deadline.",
    wrong_when: "The client is meant to wait until its peer appears.",
};

pub(super) fn check(context: &mut Context<'_>) {
    let (model, graph) = (context.model, context.graph);
    let Some(callers) = Cohort::new(
        context.open_stacks(|stack| graph.trouble(stack.index) == Some(Trouble::Connect)),
    ) else {
        return;
    };
    let children = callers
        .stacks
        .iter()
        .flat_map(|stack| graph.children(stack.index))
        .filter(|kin| !kin.is_inferred);
    let has_old_children = children.into_iter().any(|kin| {
        let child = model.stack(kin.group);
        2 * kin.children >= child.count
            && child.has_role(crate::catalog::Role::ClientWatch)
            && child.has_waited_long()
    });
    let buildup = Buildup::of(&callers);
    let has_built_up = buildup.is_large(&callers)
        && buildup.never_end(0.5)
        && model.clock.uptime >= model.thresholds().leak_minutes;
    let is_lasting = callers.stacks.iter().any(|stack| stack.has_waited_long())
        || has_old_children
        || has_built_up;
    if !is_lasting && callers.count < model.thresholds().leak_count {
        return;
    }

    let mut chain = Chain::from_group(graph, callers.main());
    chain.members.clone_from(&callers.stacks);
    let title = format!(
        "{} {} for a peer that cannot be reached",
        counted(callers.count, "gRPC call"),
        agree(callers.count, "waits", "wait")
    );
    let finding = chain.finding(
        INFO.name,
        if is_lasting { Severity::Warning } else { Severity::Note },
        title,
    );
    let mut finding =
        finding.with_evidence(format!("made in {}", place(callers.main()))).with_advice(INFO.fix);
    finding.against.extend((!is_lasting).then(|| {
        "nothing shows that they have waited long; the connection may be just coming up".into()
    }));
    context.report(finding, &callers.stacks);
}
