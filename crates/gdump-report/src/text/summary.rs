//! `gdump summarize`: one screen, verdict first.

use std::io::{self, Write};

use gdump::display::{counted, duration, number};
use gdump::{Comparison, DumpReport, Report, Severity};

use super::page::{ACCENT, BOLD, DIM, PLAIN, Page, ink_of, shorten};
use super::table::{Fit, table};
use super::{Style, findings};
use crate::phrases;

const SCREEN_LINES: usize = 58;
const FINDING_LINES: usize = 27;
const MIN_ROWS: usize = 4;
const MAX_ROWS: usize = 15;
const MAX_BARS: usize = 6;
const MAX_DUMPS_LISTED: usize = 12;

/// Writes the verdict, the findings and an overview.
pub fn summary(report: &Report, style: &Style, out: &mut dyn Write) -> io::Result<()> {
    let mut page = Page::new(style);
    if !report.findings.is_empty() {
        let reports: u64 = report.races.iter().map(|race| race.count).sum();
        let repeats = if reports > report.races.len() as u64 {
            format!(", in {reports} reports")
        } else {
            String::new()
        };
        page.paragraph(
            &[],
            ink_of(Severity::Error),
            &format!(
                "The race detector found {}{repeats}.",
                counted(report.races.len() as u64, "data race")
            ),
        );
        page.gap();
        findings::list(
            &mut page,
            &report.findings,
            if report.dumps.is_empty() { SCREEN_LINES - 8 } else { FINDING_LINES / 2 },
        );
        page.paragraph(
            &[],
            DIM,
            &format!("The full stacks of each race: gdump stacks {}", style.inputs),
        );
        page.gap();
    }
    match &report.dumps[..] {
        [] => {}
        [dump] => one_dump(&mut page, dump),
        _ => many_dumps(&mut page, report),
    }
    page.finish(out)
}

fn heading(page: &mut Page<'_>, name: &str, dump: &DumpReport) {
    page.paragraph(&[], PLAIN, &format!("{}: {}", shorten(name, page.width), phrases::size(dump)));
    page.gap();
    page.verdict(&dump.verdict);
}

fn one_dump(page: &mut Page<'_>, dump: &DumpReport) {
    heading(page, &dump.source, dump);
    findings::list(page, &dump.findings, FINDING_LINES);
    if dump.goroutines > 1 {
        if !dump.things.is_empty() {
            page.long_paragraph(&[(DIM, "Running  ")], PLAIN, &phrases::things(dump), 3);
        }
        charts(page, dump);
        page.gap();
    }

    let rows = SCREEN_LINES
        .saturating_sub(page.lines() + 5)
        .clamp(MIN_ROWS, MAX_ROWS)
        .min(dump.groups.len());
    let is_flagged = |id: &String| {
        dump.findings
            .iter()
            .take(8)
            .find(|finding| finding.severity > Severity::Note && finding.groups.contains(id))
    };
    let row = |group: &gdump::Group| {
        let ink = is_flagged(&group.id).map_or(PLAIN, |finding| ink_of(finding.severity));
        (
            ink,
            vec![
                group.id.clone(),
                number(group.count),
                phrases::state(group).into(),
                phrases::wait(group),
                group.name.clone(),
                phrases::creator(group),
            ],
        )
    };
    let columns = [
        ("Group", Fit::Number),
        ("Count", Fit::Number),
        ("State", Fit::Word),
        ("Waiting", Fit::Word),
        ("Where", Fit::Name),
        ("Started by", Fit::Extra),
    ];
    if rows > 0 {
        table(page, &columns, &dump.groups[..rows].iter().map(row).collect::<Vec<_>>());
    }
    page.gap();

    let rest = &dump.groups[rows..];
    let mut left_out = Vec::new();
    left_out.extend((!rest.is_empty()).then(|| {
        format!(
            "Not shown: {} in {}.",
            counted(rest.iter().map(|group| group.count).sum(), "goroutine"),
            counted(rest.len() as u64, "group")
        )
    }));
    left_out.extend(
        (dump.hidden > 0).then(|| format!("The filter hid {}.", counted(dump.hidden, "goroutine"))),
    );
    left_out.extend(
        (dump.findings.len() > 1).then(|| "`gdump check` gives every finding in full.".to_owned()),
    );
    if !left_out.is_empty() {
        page.paragraph(&[], DIM, &left_out.join(" "));
    }
    let by_finding = if dump.findings.is_empty() { "" } else { " | --finding N" };
    page.paragraph(
        &[],
        DIM,
        &format!("Full stacks: gdump stacks {} [--group ID{by_finding}]", page.style.inputs),
    );
}

/// States and waits as bars, side by side if they fit.
fn charts(page: &mut Page<'_>, dump: &DumpReport) {
    let mut states: Vec<(String, u64)> =
        dump.states.iter().map(|(state, &count)| (state.clone(), count)).collect();
    if states.len() > MAX_BARS {
        let others = states.split_off(MAX_BARS - 1);
        states.push((
            format!("{} others", others.len()),
            others.iter().map(|(_, count)| count).sum(),
        ));
    }
    let edge = |minutes: u32| if minutes.is_multiple_of(60) { format!("{}h", minutes / 60) } else { duration(minutes) };
    let label = |index: usize| match (dump.waits[index].from_minutes, dump.waits.get(index + 1)) {
        (0, _) => "under 1m".to_owned(),
        (from, Some(next)) => format!("{}-{}", edge(from), edge(next.from_minutes)),
        (from, None) => format!("{}+", edge(from)),
    };
    let waits: Vec<(String, u64)> = dump.waits.iter().enumerate().map(|(index, bucket)| (label(index), bucket.count)).collect();

    let is_wide = page.width >= 76 && !waits.is_empty();
    let room = page.width.min(100) - "States   ".len();
    let (left, right) = (
        bars(&states, if is_wide { room / 2 } else { room.min(50) }),
        bars(&waits, if is_wide { room - room / 2 - 9 } else { room.min(50) }),
    );
    let empty = (" ".repeat(room / 2), String::new());
    let first = |index: usize, title: &'static str| {
        if index == 0 { title } else { &"         "[..title.len()] }
    };
    for index in 0..if is_wide { left.len().max(right.len()) } else { left.len() } {
        let (text, bar) = left.get(index).unwrap_or(&empty);
        let mut line =
            vec![(DIM, first(index, "States   ")), (PLAIN, text.as_str()), (ACCENT, bar.as_str())];
        if let Some((text, bar)) = right.get(index).filter(|_| is_wide) {
            line.extend([
                (DIM, first(index, "  Waits  ")),
                (PLAIN, text.as_str()),
                (ACCENT, bar.trim_end()),
            ]);
        }
        page.line(&line);
    }
    for (index, (text, bar)) in right.iter().enumerate().filter(|_| !is_wide) {
        page.line(&[(DIM, first(index, "Waits    ")), (PLAIN, text), (ACCENT, bar.trim_end())]);
    }
}

/// For each value its label and count, and its bar, together `width` columns wide.
fn bars(values: &[(String, u64)], width: usize) -> Vec<(String, String)> {
    let highest = values.iter().map(|(_, count)| *count).max().unwrap_or(0).max(1);
    let digits = number(highest).len();
    let labels = values
        .iter()
        .map(|(label, _)| label.chars().count())
        .max()
        .unwrap_or(0)
        .min(width.saturating_sub(digits + 6));
    let room = width.saturating_sub(labels + digits + 2);
    let bar = |(label, count): &(String, u64)| {
        let length = (count * room as u64).div_ceil(highest) as usize;
        (
            format!("{:labels$} {:>digits$} ", shorten(label, labels), number(*count)),
            format!("{:room$}", "■".repeat(length)),
        )
    };
    values.iter().map(bar).collect()
}

fn many_dumps(page: &mut Page<'_>, report: &Report) {
    let dumps = &report.dumps;
    let Some((worst_index, worst)) = phrases::worst(dumps) else { return };
    let severity = |dump: &DumpReport| {
        dump.findings
            .first()
            .map(|finding| finding.severity)
            .filter(|&severity| severity > Severity::Note && !dump.repeat)
    };
    let alarming = dumps.iter().filter(|dump| severity(dump).is_some()).count();
    let answer = if alarming == 0 {
        "none shows a fault".to_owned()
    } else {
        format!("{alarming} with a warning or an error")
    };
    page.paragraph(
        &[],
        severity(worst).map_or(BOLD, ink_of),
        &format!("{} dumps, {answer}.", dumps.len()),
    );
    page.gap();

    let mut listed: Vec<usize> = (0..dumps.len()).collect();
    listed.sort_by_key(|&index| std::cmp::Reverse((index == worst_index, severity(&dumps[index]))));
    listed.truncate(MAX_DUMPS_LISTED);
    listed.sort_unstable();
    let row = |&index: &usize| {
        let dump = &dumps[index];
        let result = match dump.findings.first().filter(|_| severity(dump).is_some()) {
            Some(finding) => finding.title.chars().take(page.width / 2).collect(),
            None if dump.repeat => "a repeat of an earlier dump".to_owned(),
            None => "no fault found".to_owned(),
        };
        let time = dump.time.as_ref().map(ToString::to_string).unwrap_or_default();
        (
            severity(dump).map_or(PLAIN, ink_of),
            vec![
                (index + 1).to_string(),
                phrases::place(dump),
                time,
                number(dump.goroutines),
                result,
            ],
        )
    };
    let rows: Vec<_> = listed.iter().map(row).collect();
    table(
        page,
        &[
            ("Dump", Fit::Number),
            ("Source", Fit::Name),
            ("Time", Fit::Word),
            ("Goroutines", Fit::Number),
            ("Result", Fit::Name),
        ],
        &rows,
    );
    if dumps.len() > rows.len() {
        page.line(&[(
            DIM,
            &format!("and {} more; --format json lists all", dumps.len() - rows.len()),
        )]);
    }
    page.gap();

    heading(page, &format!("Dump {}", worst_index + 1), worst);
    findings::list(page, &worst.findings, FINDING_LINES - 7);
    let inputs = &page.style.inputs;
    let hint = match report.comparison {
        Some(Comparison::Diff) => Some(format!(
            "These are of one process. To see what grew or stayed stuck: gdump diff {inputs}"
        )),
        Some(_) => Some(format!(
            "These are of different processes. To see what they share and which differs: gdump fleet {inputs}"
        )),
        None => None,
    };
    hint.into_iter().for_each(|hint| page.paragraph(&[], PLAIN, &hint));
    let hidden: u64 = dumps.iter().map(|dump| dump.hidden).sum();
    let hidden = if hidden > 0 {
        format!("The filter hid {}. ", counted(hidden, "goroutine"))
    } else {
        String::new()
    };
    page.paragraph(&[], DIM, &format!("{hidden}Add --dump N for the full summary of one dump, or to use it with another command."));
}
