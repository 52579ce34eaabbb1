//! A panic, a fatal error or a fatal signal.

use super::{Context, RuleInfo};
use crate::display::short_frame;
use crate::evidence::who;
use crate::model::Stack;
use crate::{CrashKind, Finding, FindingKind, Frame, Origin, Severity, WaitClass};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "crash",
    kind: FindingKind::Crash,
    summary: "A panic, a fatal error or a fatal signal.",
    details: "Leads with the message, and blames the innermost line of the program's own code in \
        the goroutine that failed. After a second panic that is the line of the first. A \
        crash is an error. A panic that was recovered and logged with its stack is a \
        warning. SIGQUIT is how people ask for a dump, and is no finding.",
    example: "\
var counts map[string]int
counts[key]++ // panic: assignment to entry in nil map",
    fix: "Fix the cause at the line shown.",
    wrong_when: "The bad value was made elsewhere, or memory ran out in a goroutine that only \
        happened to ask last.",
};

pub(super) fn check(context: &mut Context<'_>) {
    let model = context.model;
    let Some(first) = model.dump.goroutines().next() else { return };
    let stack = model.stack(model.index_of(first));
    let finding = match model.dump.crash() {
        Some(crash)
            if matches!(crash.kind, CrashKind::Panic | CrashKind::Fatal | CrashKind::Signal) =>
        {
            let is_telling = |line: &&String| {
                ["panic: ", "[signal ", "fatal error: ", "signal arrived"]
                    .iter()
                    .any(|start| line.starts_with(start))
            };
            let mut finding = Finding::new(INFO.name, INFO.kind, Severity::Error, &crash.message);
            finding.evidence.extend(crash.details.iter().filter(is_telling).cloned());
            finding
        }
        None if stack.class == WaitClass::Running && stack.has_function("panic") => {
            let message =
                model.dump.caption().filter(|caption| caption.to_lowercase().contains("panic"));
            Finding::new(
                INFO.name,
                INFO.kind,
                Severity::Warning,
                message.unwrap_or("a panic was recovered"),
            )
        }
        _ => return,
    };
    // The failing goroutine is printed first. If that one is parked, a thread of the runtime failed.
    if !matches!(stack.class, WaitClass::Running | WaitClass::Syscall | WaitClass::Runtime) {
        let finding = finding.with_doubt("no goroutine was running on the thread that failed");
        return context.report(
            finding.with_advice("Look at the runtime's own stack, above the goroutines.").about(""),
            &[],
        );
    }
    let mut finding =
        finding.with_groups([stack.group]).with_roots([stack.group]).with_advice(INFO.fix);
    finding.look_at = blamed_frame(stack).cloned();
    let culprit = first.id().map_or_else(|| who(stack), |id| format!("goroutine {id}"));
    finding.evidence.insert(
        0,
        format!(
            "in {culprit}, at {}",
            finding.look_at.as_ref().map_or_else(|| "an unknown place".into(), short_frame)
        ),
    );
    context.report(finding, &[stack]);
}

fn blamed_frame(stack: Stack<'_>) -> Option<&Frame> {
    let is_panic = |name: &str| name == "panic" || name == "runtime.gopanic";
    let below_panics = stack
        .functions()
        .rposition(|function| is_panic(function.name.as_str()))
        .map_or(0, |frame| frame + 1);
    let first = |test: fn(Origin) -> bool| {
        (below_panics..stack.frames.len()).find(|&frame| {
            test(stack.origins[frame]) && !stack.frames[frame].function().contains("._Cfunc_")
        })
    };
    let frame = first(|origin| origin == Origin::Application)
        .or_else(|| first(|origin| origin == Origin::Library));
    stack.group.frames.get(frame.unwrap_or(stack.facts.site.max(below_panics)))
}
