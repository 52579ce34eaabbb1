//! Names the test and the call behind a leak, from the stacks that `GODEBUG=tracebackancestors` keeps.

use gdump_parse::Frame;

use crate::display::short_function;
use crate::finding::{Finding, FindingKind};
use crate::names::Name;
use crate::snapshot::{GroupIndex, Snapshot};

pub(super) fn explain(snapshot: &Snapshot, main: Option<GroupIndex>, finding: &mut Finding) {
    let Some(group) =
        main.filter(|_| finding.kind == FindingKind::Leak).map(|it| snapshot.group(it))
    else {
        return;
    };
    let Some(first) = group.members().next() else { return };
    for ancestor in first.ancestors() {
        let Some(runner) = ancestor.frames.iter().position(|it| it.function() == "testing.tRunner")
        else {
            continue;
        };
        let Some((test, inner)) = ancestor.frames[..runner].split_last() else { return };
        let name = Name::new(test.function());
        let mut line = format!("it was started during {}", short_function(name.enclosing()));
        let package = name.package().trim_end_matches("_test");
        let is_own =
            |it: &Frame| Name::new(it.function()).package().trim_end_matches("_test") == package;
        let own = inner.iter().position(is_own).unwrap_or(inner.len());
        if let Some(callee) = own.checked_sub(1).filter(|_| group.own_creation_site().is_none()) {
            let (callee, caller) = (&ancestor.frames[callee], &ancestor.frames[own]);
            line += &format!(", by a call of {}", short_function(callee.function()));
            finding.look_at = call_of(snapshot, callee, caller).or(finding.look_at.take());
        }
        return finding.evidence.insert(0, line);
    }
}

/// Go prints the line of the instruction after an ancestor's call, so only the source has the call's own.
fn call_of(snapshot: &Snapshot, callee: &Frame, caller: &Frame) -> Option<Frame> {
    let code = snapshot.source.as_ref()?.0.place(caller)?.snippet;
    let call = format!("{}(", callee.function().rsplit('.').next()?);
    let mut lines = code.lines.iter().take(code.line.saturating_sub(code.first_line) as usize + 1);
    let line = code.first_line + lines.rposition(|it| it.contains(&call))? as u32;
    Some(Frame::at(caller.function(), caller.file()?, line))
}
