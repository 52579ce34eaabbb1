//! A network call or a write has had no answer for minutes.

use gdump_parse::WaitClass;

use crate::catalog::Role;
use crate::display::{agree, counted};
use crate::finding::FindingKind;
use crate::infer::Wait;
use crate::rules::phrases::{doing, for_how_long};
use crate::rules::{BuiltIn, Candidate, ChainRef, Context, RuleInfo};

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check).refining(&["long-syscall"]);

const INFO: RuleInfo = RuleInfo {
    name: "call-without-deadline",
    kind: FindingKind::Stuck,
    summary: "A network call or a write has had no answer for minutes.",
    details: "The rule covers HTTP and unary gRPC calls, SQL statements, SMTP commands, dials, any \
        client's `Call` or `RoundTrip`, writes that the peer does not read, and raw reads made for \
        a job. It is a warning from 3 minutes on. It is a note if the calls are not piling up and \
        either the caller's name suggests a watch, or a loop makes them and none has lasted longer \
        than a long poll.",
    example: "\
resp, err := http.Get(url) // the default client has no timeout",
    fix: "Give the call a deadline, and find out why the peer does not answer.",
    wrong_when: "The call is a long poll, or a job that really takes that long.",
};

fn check(context: Context<'_>) -> Vec<Candidate> {
    context.judge_chains(judge)
}

fn judge(chain: ChainRef<'_>) -> Option<Candidate> {
    let end = chain.last();
    let entry = end.entry_for(Role::Write).or(end.entry_for(Role::Call));
    let noun = match chain.activity(end).wait {
        Wait::Call => entry.and_then(|entry| entry.name.as_deref()).unwrap_or("call"),
        Wait::Write if end.has_role(Role::Write) => {
            entry.and_then(|entry| entry.name.as_deref()).unwrap_or("write")
        }
        Wait::Write if end.class == WaitClass::Io => "write",
        Wait::Read if end.class == WaitClass::Io => "read",
        _ => return None,
    };
    // A library's helper may make the call for the program, which is what the reader knows.
    let mut path = chain.path.iter().rev().map(|&group| chain.group(group));
    let caller = path
        .find(|group| group.own_frame().is_some())
        .filter(|_| end.own_frame().is_none())
        .unwrap_or(end);
    let link = chain.link(end.index)?;
    let calls = chain.blocked_on(link);
    let title = format!(
        "{} in {} {} stuck{}, {}",
        counted(calls.count, noun),
        caller.name,
        if calls.longest_wait > 0 {
            agree(calls.count, "has been", "have been")
        } else {
            agree(calls.count, "is", "are")
        },
        for_how_long(calls),
        doing(end, chain.context.inference)
    );
    let mut candidate = chain.claim(&INFO, title);
    chain.count(&mut candidate, &chain.waiters(link));
    Some(match entry.and_then(|entry| entry.fix.as_deref()) {
        Some(fix) if chain.is_alarm() => candidate.advice(fix),
        _ => candidate,
    })
}
