//! Wording that the text and Markdown formats share.

use std::borrow::Cow;

use gdump::code::Snippet;
use gdump::compare::{DiffGroup, DiffReport, Trend};
use gdump::display::{counted, duration, number, short_function};
use gdump::fleet::{FleetFinding, FleetReport};
use gdump::{Account, Controller, CrashKind, DumpReport, Finding, Format, Group, Report, Severity};

/// Whether a character would move the cursor, recolour or reorder text instead of being shown.
pub(crate) fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with its control characters spelled out.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_unsafe) {
        return text.into();
    }
    text.chars()
        .map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect::<String>()
        .into()
}

/// `820 goroutines, 105 stacks, longest wait 4h43m`.
pub(crate) fn size(dump: &DumpReport) -> String {
    let mut parts = vec![counted(dump.goroutines, "goroutine"), counted(dump.stacks, "stack")];
    parts.extend(
        dump.longest_wait_minutes.map(|minutes| format!("longest wait {}", duration(minutes))),
    );
    parts.extend(match (dump.format, dump.crash.as_ref().map(|crash| crash.kind)) {
        (Format::ProfileText, _) => Some("debug=1 profile".into()),
        (Format::ProfileProto, _) => Some("protobuf profile".into()),
        (_, Some(CrashKind::Quit)) => Some("by SIGQUIT".into()),
        _ => None,
    });
    parts.extend(dump.time.as_ref().map(|time| format!("at {time}")));
    parts.join(", ")
}

/// `33 informers, 93 event handlers`.
pub(crate) fn things(dump: &DumpReport) -> String {
    const MAX_NAMED: usize = 9;
    let named = dump.things.iter().take(MAX_NAMED).map(|thing| counted(thing.count, &thing.name));
    named
        .chain((dump.things.len() > MAX_NAMED).then(|| "...".into()))
        .collect::<Vec<_>>()
        .join(", ")
}

/// `shop.CartReconciler (2 busy, 0 free), 2 more (5 free)`, or nothing if there is no controller.
pub(crate) fn controllers(dump: &DumpReport) -> Option<String> {
    const MAX_NAMED: usize = 4;
    let workers = |busy: u64, free: u64| format!("({} busy, {} free)", number(busy), number(free));
    let is_told = |it: &&Controller| it.name.is_some() || it.busy > 0;
    let named = dump.controllers.iter().take_while(is_told).take(MAX_NAMED);
    let mut parts: Vec<String> = named
        .map(|it| {
            format!(
                "{} {}",
                it.name.as_deref().unwrap_or("a controller"),
                workers(it.busy, it.free)
            )
        })
        .collect();
    let rest = &dump.controllers[parts.len()..];
    if !rest.is_empty() {
        let noun = if parts.is_empty() { "controller" } else { "more controller" };
        let (busy, free) =
            (rest.iter().map(|it| it.busy).sum(), rest.iter().map(|it| it.free).sum());
        parts.push(format!("{} {}", counted(rest.len() as u64, noun), workers(busy, free)));
    }
    (!parts.is_empty()).then(|| parts.join(", "))
}

/// `309 of 314 are accounted for: 8 working, 301 idle; 5 unexplained`.
pub(crate) fn accounts(dump: &DumpReport) -> String {
    let accounts = dump.accounts;
    let kinds = [
        (accounts.in_finding, "in findings"),
        (accounts.working, "working"),
        (accounts.idle, "idle"),
    ];
    let present = kinds.into_iter().filter(|(count, _)| *count > 0);
    let parts: Vec<String> =
        present.map(|(count, kind)| format!("{} {kind}", number(count))).collect();
    let (all, parts) = (number(dump.goroutines), parts.join(", "));
    match dump.goroutines.saturating_sub(accounts.unexplained) {
        0 => format!("all {all} are unexplained"),
        _ if accounts.unexplained == 0 => format!("all {all} are accounted for: {parts}"),
        known => format!(
            "{} of {all} are accounted for: {parts}; {} unexplained",
            number(known),
            number(accounts.unexplained)
        ),
    }
}

/// The likeliest suspects that no finding has shown already, each with its line.
pub(crate) fn suspects(dump: &DumpReport) -> Vec<String> {
    const MAX_NAMED: usize = 3;
    let is_shown = |id: &String| dump.findings.iter().any(|finding| finding.groups.contains(id));
    let suspects = dump.suspects.iter().filter(|suspect| !is_shown(&suspect.group));
    let line = |suspect: &gdump::Suspect| {
        let place = suspect
            .look_at
            .as_ref()
            .and_then(|frame| Some((frame.file()?.rsplit('/').next()?, frame.line()?)));
        match place {
            Some((file, line)) => format!("{}, at {file}:{line}", suspect.description),
            None => suspect.description.clone(),
        }
    };
    suspects.take(MAX_NAMED).map(line).collect()
}

/// The groups worth a row: those in the middle of a job first, and none that is housekeeping.
pub(crate) fn groups_by_interest(dump: &DumpReport) -> Vec<&Group> {
    let mut groups: Vec<&Group> = dump.groups.iter().filter(|group| !group.housekeeping).collect();
    groups.sort_by_key(|group| match group.account {
        Account::InFinding => 0,
        Account::Unexplained => 1,
        Account::Working => 2,
        _ => 3,
    });
    groups
}

/// Where a dump is in its input.
pub(crate) fn place(dump: &DumpReport) -> String {
    let mut place = dump.source.clone();
    if dump.position.line > 1 {
        place += &format!(":{}", dump.position.line);
    }
    if let Some(package) = &dump.test_package {
        place += &format!(" (tests of {package})");
    }
    place
}

/// Whether a dump is worth a verdict. A logged stack that shows no fault is not.
pub(crate) fn has_own_verdict(dump: &DumpReport) -> bool {
    let has_alarm = dump.findings.iter().any(|it| it.severity > Severity::Note);
    dump.has_a_say() && (!dump.aside || has_alarm || dump.verdict.ignored > 0)
}

/// Sentences on what a report leaves out and no verdict counts.
pub(crate) fn set_aside(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    if report.ignored_races > 0 {
        let races = counted(report.ignored_races, "data race");
        lines.push(format!("The configuration ignores {races}."));
    }
    if report.repeats > 0 {
        let dumps = counted(report.repeats, "dump");
        lines.push(format!("Skipped {dumps} that only repeated an earlier one."));
    }
    if !report.accepted.is_empty() {
        let findings = counted(report.accepted.len() as u64, "finding");
        lines.push(format!("The baseline accepts {findings}."));
    }
    lines
}

/// The dump that most needs looking at: the one with the worst finding, and of equals the last.
pub(crate) fn worst(dumps: &[DumpReport]) -> Option<(usize, &DumpReport)> {
    dumps.iter().enumerate().max_by_key(|(_, dump)| {
        let severity = dump.findings.first().map(|finding| finding.severity);
        let alarm = severity.filter(|&it| it > Severity::Note);
        (dump.has_a_say(), alarm, !dump.aside, dump.compared, severity, dump.verdict.ignored)
    })
}

pub(crate) fn state(group: &Group) -> &str {
    group.state.as_deref().unwrap_or("unknown")
}

pub(crate) fn wait(group: &Group) -> String {
    group.wait_minutes.map(|range| range.to_string()).unwrap_or_default()
}

pub(crate) fn creator(group: &Group) -> String {
    group.created_by.as_ref().map(|site| short_function(site.function())).unwrap_or_default()
}

/// The labelled lines under a finding's title.
pub(crate) fn details(finding: &Finding) -> Vec<(&'static str, String)> {
    let chain = finding.chain.iter().map(|step| {
        let reason = step
            .inferred
            .as_ref()
            .map(|reason| format!(" [inferred: {reason}]"))
            .unwrap_or_default();
        let arrow =
            if step.relation.is_empty() { String::new() } else { format!("-> {} ", step.relation) };
        ("chain", format!("{arrow}{}{reason}", step.label))
    });
    let look_at = look_at(finding).map(|place| ("look at", place));
    (finding.evidence.iter().map(|line| ("evidence", line.clone())))
        .chain(chain)
        .chain(finding.call_path().map(|calls| ("calls", calls)))
        .chain(finding.against.iter().map(|line| ("but", line.clone())))
        .chain(look_at)
        .chain((!finding.advice.is_empty()).then(|| ("next", finding.advice.clone())))
        .collect()
}

/// The line to look at, relative to the checkout if the source has it.
fn look_at(finding: &Finding) -> Option<String> {
    let in_dump = finding.look_at.as_ref().and_then(|frame| Some((frame.file()?, frame.line()?)));
    let in_source = finding.code.first().map(|code| (code.path.as_str(), code.line));
    let in_source = in_source.filter(|&(_, line)| in_dump.is_none_or(|it| it.1 == line));
    in_source.or(in_dump).map(|(file, line)| format!("{file}:{line}"))
}

/// The lines of a snippet with their numbers, less the indentation that they share. `>` marks the
/// one that matters.
pub(crate) fn code_lines(code: &Snippet) -> Vec<(bool, String)> {
    let lines: Vec<String> = code.lines.iter().map(|line| line.replace('\t', "    ")).collect();
    let indent = |line: &String| line.len() - line.trim_start_matches(' ').len();
    let shared = lines.iter().filter(|line| !line.is_empty()).map(indent).min().unwrap_or(0);
    let width = code.first_line.saturating_add(lines.len() as u32).to_string().len();
    let numbered = |(number, line): (u64, &String)| {
        let is_marked = number == u64::from(code.line);
        let mark = if is_marked { '>' } else { ' ' };
        let text = format!("{mark} {number:width$} | {}", line.get(shared..).unwrap_or_default());
        (is_marked, printable(text.trim_end()).into_owned())
    };
    (u64::from(code.first_line)..).zip(&lines).map(numbered).collect()
}

/// `3 dumps over about 10m: 386 -> 552 goroutines`.
pub(crate) fn series(report: &DiffReport) -> String {
    let over = report.elapsed.map(|elapsed| format!(" over {elapsed}")).unwrap_or_default();
    let totals: Vec<u64> = report.dumps.iter().map(|dump| dump.goroutines).collect();
    format!(
        "{}{over}: {} goroutines",
        counted(totals.len() as u64, "dump"),
        counts(&totals, " -> ")
    )
}

/// The counts, or the first and the last few of many.
pub(crate) fn counts(counts: &[u64], separator: &str) -> String {
    const MAX_LISTED: usize = 6;
    let mut listed: Vec<String> = counts.iter().map(|&count| number(count)).collect();
    if listed.len() > MAX_LISTED {
        listed.splice(1..listed.len() - 3, ["..".to_owned()]);
    }
    listed.join(separator)
}

pub(crate) fn sparkline(counts: &[u64]) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    const MAX_BARS: usize = 10;
    let highest = counts.iter().copied().max().unwrap_or(0).max(1);
    let bars = counts.len().min(MAX_BARS);
    (0..bars)
        .map(|bar| {
            BARS[(7 * counts[bar * (counts.len() - 1) / (bars - 1).max(1)] / highest) as usize]
        })
        .collect()
}

/// The groups that changed: the largest change first, and of equals the gain.
pub(crate) fn changed(report: &DiffReport) -> Vec<&DiffGroup> {
    let mut groups: Vec<&DiffGroup> =
        report.groups.iter().filter(|group| group.trend != Trend::Steady).collect();
    groups.sort_by_key(|group| std::cmp::Reverse((group.change().abs(), group.change())));
    groups
}

pub(crate) fn trend(group: &DiffGroup) -> &'static str {
    match group.trend {
        Trend::Grew => "grew",
        Trend::Appeared => "appeared",
        Trend::Shrank => "shrank",
        Trend::Vanished => "vanished",
        _ => "steady",
    }
}

/// `41 processes of 2 programs, 52,000 goroutines`.
pub(crate) fn fleet_size(report: &FleetReport) -> String {
    let processes = || report.programs.iter().flat_map(|program| &program.processes);
    let goroutines = processes().map(|process| process.goroutines).sum();
    format!(
        "{} of {}, {}",
        counted(processes().count() as u64, "process"),
        counted(report.programs.len() as u64, "program"),
        counted(goroutines, "goroutine")
    )
}

/// A fleet's finding, with the processes that have it as its first evidence.
pub(crate) fn in_fleet(merged: &FleetFinding, report: &FleetReport) -> Finding {
    const MAX_NAMED: usize = 3;
    let mut finding = merged.finding.clone();
    if let Some(program) = report.programs.get(merged.program).filter(|_| finding.rule != "outlier")
    {
        let share = format!(
            "in {} of {}",
            number(merged.processes.len() as u64),
            counted(program.processes.len() as u64, "process")
        );
        let more = if merged.processes.len() > MAX_NAMED { ", ..." } else { "" };
        finding.title = format!("{} ({share})", finding.title);
        finding.evidence.insert(
            0,
            format!(
                "{}: {}{more}",
                program.name,
                merged.processes[..merged.processes.len().min(MAX_NAMED)].join(", ")
            ),
        );
    }
    finding
}
