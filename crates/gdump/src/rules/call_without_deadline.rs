//! A network call or a write has had no answer for minutes.

use indexmap::IndexMap;

use super::{Context, RuleInfo};
use crate::display::{agree, counted, duration};
use crate::evidence::{Buildup, Chain, Cohort};
use crate::graph::Trouble;
use crate::{FindingKind, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "call-without-deadline",
    kind: FindingKind::Stuck,
    summary: "A network call or a write has had no answer for minutes.",
    details: "Covers HTTP and unary gRPC calls, SQL statements, dials, writes that the peer does \
        not read, and raw reads made for a request. A warning from 3 minutes on. It is a \
        note if the caller's name suggests a watch or a long poll and the calls are not \
        piling up.",
    example: "\
resp, err := http.Get(url) // the default client has no timeout",
    fix: "Give the call a deadline, and find out why the peer does not answer.",
    wrong_when: "The call is a long poll, or a job that really takes that long.",
};

pub(super) fn check(context: &mut Context<'_>) {
    let model = context.model;
    // Calls from one function are one cause, by whatever route they reached it.
    let mut causes: IndexMap<(&str, &str), Chain<'_>> = IndexMap::new();
    for chain in context.open_chains().iter().filter(|chain| chain.is_stuck) {
        let end = chain.end();
        let noun = match chain.end_trouble() {
            Some(Trouble::Call(entry)) => {
                model.catalog().entry(entry).name.as_deref().unwrap_or("call")
            }
            Some(Trouble::Write) => "write",
            Some(Trouble::Read) => "network read",
            _ => continue,
        };
        let merged = causes
            .entry((noun, &end.group.name))
            .and_modify(|merged| merged.members.extend(&chain.members));
        merged.or_insert_with(|| Chain::clone(chain));
    }

    for ((noun, caller), chain) in causes {
        let Some(calls) = Cohort::new(
            chain.members.iter().copied().filter(|stack| stack.name == caller).collect(),
        ) else {
            continue;
        };
        let lasting = calls.waiting_since(model.thresholds().stuck_minutes).max(1);
        let outcome = if noun.ends_with("write") { "not been read" } else { "had no answer" };
        let title = format!(
            "{} in {caller} {} {outcome} for up to {}",
            counted(calls.count, noun),
            agree(calls.count, "has", "have"),
            duration(calls.longest_wait())
        );

        let is_piling_up =
            || Buildup::of(&calls).is_large(&calls) && lasting >= model.thresholds().leak_count;
        let may_be_long_poll = chain.members.len() == calls.stacks.len()
            && !noun.ends_with("write")
            && calls.main().looks_long_lived()
            && !is_piling_up();
        let severity = if may_be_long_poll { Severity::Note } else { Severity::Warning };
        let mut finding = chain.finding(INFO.name, severity, title).with_advice(INFO.fix);
        finding.against.extend(
            may_be_long_poll.then(|| "the caller's name suggests a watch or a long poll".into()),
        );
        context.report(finding, &chain.members);
    }
}
