//! Gives a finding its fingerprint, its identity and its line to look at.

use crate::baseline::signature;
use crate::finding::{Finding, FindingKind, short_hash};
use crate::rules::{Candidate, Explains, RuleInfo};
use crate::snapshot::{GroupRef, Snapshot};

/// The group that a finding is named after.
fn first_group<'a>(snapshot: &'a Snapshot, finding: &Finding) -> Option<GroupRef<'a>> {
    snapshot.group_by_id(finding.first_group()?)
}

pub(super) fn identify(snapshot: &Snapshot, candidate: &mut Candidate) {
    let first = first_group(snapshot, &candidate.finding);
    fill_in_line(&mut candidate.finding, first);
    if !candidate.finding.fingerprint.is_empty() {
        return;
    }
    // A subject such as `informer` is the same in every program, so the identity needs more.
    let names_own_code =
        candidate.subject.is_none() && first.is_some_and(|group| group.own_frame().is_some());
    let scope = match &candidate.maker {
        _ if names_own_code => "",
        Some(maker) => maker,
        None => snapshot.module(),
    };
    let subject =
        candidate.subject.get_or_insert_with(|| first.map(GroupRef::subject).unwrap_or_default());
    let finding = &mut candidate.finding;
    finding.fingerprint = short_hash(&finding.rule, subject);
    finding.identity = short_hash(&finding.fingerprint, scope);
}

/// The finding of a rule that is not built in, which may have chosen its own fingerprint.
pub(crate) fn own_candidate(snapshot: &Snapshot, mut finding: Finding) -> Candidate {
    if finding.fingerprint.is_empty() {
        let subject = first_group(snapshot, &finding).map(GroupRef::subject);
        finding = finding.with_subject(&subject.unwrap_or_default());
    }
    if finding.identity.is_empty() {
        finding.identity.clone_from(&finding.fingerprint);
    }
    let groups = Vec::from_iter(finding.groups.iter().filter_map(|id| snapshot.group_by_id(id)));
    let info = RuleInfo::new("", finding.kind, "");
    let about = Candidate::new(&info, finding.severity, "").groups(&groups);
    Candidate { finding, explains: Explains::Own, ..about }
}

/// Comes before the source changes the line to look at, so that a baseline holds with and without it.
pub(super) fn sign(snapshot: &Snapshot, finding: &mut Finding) {
    if let Some(first) = first_group(snapshot, finding) {
        finding.signature = signature(finding, &first.name, first.created_by.as_ref());
    }
}

fn fill_in_line(finding: &mut Finding, first: Option<GroupRef<'_>>) {
    if let (None, Some(group)) = (&finding.look_at, first) {
        // A library's line shows where work is stuck, but not who leaked its goroutines.
        let in_library = group.display_frame().filter(|_| finding.kind != FindingKind::Leak);
        finding.look_at = group.own_frame().or(in_library).cloned();
    }
}
