//! `gdump summarize`: one screen, verdict first.

use std::io::{self, Write};

use gdump::display::{counted, number};
use gdump::{Comparison, DumpReport, Finding, Report, Severity};

use super::page::{BOLD, DIM, PLAIN, Page, ink_of, shorten};
use super::table::{Fit, table};
use super::{Style, findings};
use crate::phrases;

const SCREEN_LINES: usize = 60;
/// The lines that findings may take, in ever tighter layouts.
const BUDGETS: [usize; 5] = [30, 20, 15, 10, 4];
/// What the closing hints may take.
const FOOTER_LINES: usize = 7;
const MIN_ROWS: usize = 4;
const MAX_ROWS: usize = 15;

/// Writes the verdict, the findings and an overview, in at most 60 lines unless the style sets `top`.
pub fn summary(report: &Report, style: &Style, out: &mut dyn Write) -> io::Result<()> {
    let mut page = Page::new(style);
    for budget in BUDGETS {
        page = Page::new(style);
        if !report.findings.is_empty() {
            races(&mut page, report, if report.dumps.is_empty() { 2 * budget } else { budget / 2 });
        }
        for line in phrases::set_aside(report) {
            page.paragraph(&[], DIM, &line);
            page.gap();
        }
        let (dumps, logged) = report.dumps.split_at(report.dumps.partition_point(|it| !it.aside));
        if !logged.is_empty() {
            asides(&mut page, logged, budget / 2);
        }
        match dumps {
            [] => {}
            [dump] => one_dump(&mut page, dump, budget),
            _ => many_dumps(&mut page, dumps, report, budget),
        }
        // A longer table that was asked for must not crowd out the findings.
        if page.lines() <= SCREEN_LINES || style.top.is_some() {
            break;
        }
    }
    page.finish(out)
}

fn races(page: &mut Page<'_>, report: &Report, budget: usize) {
    let (races, reports) =
        (report.races.len() as u64, report.races.iter().map(|race| race.count).sum());
    let repeats = if reports > races {
        format!(", in {}", counted(reports, "report"))
    } else {
        String::new()
    };
    let headline = format!("The race detector found {}{repeats}.", counted(races, "data race"));
    page.paragraph(&[], ink_of(Severity::Error), &headline);
    page.gap();
    findings::list(page, &report.findings, budget);
    page.suggest(DIM, "The full stacks of each race", "stacks", "");
    page.gap();
}

/// What the program logged beside its dumps.
fn asides(page: &mut Page<'_>, logged: &[DumpReport], budget: usize) {
    let mut found: Vec<Finding> = logged
        .iter()
        .flat_map(|it| &it.findings)
        .filter(|it| it.severity > Severity::Note)
        .cloned()
        .collect();
    found.sort_by_key(|finding| std::cmp::Reverse((finding.severity, finding.count)));
    let what = counted(logged.len() as u64, "logged stack");
    let worst = phrases::worst(logged).filter(|_| !found.is_empty());
    let answer = worst.and_then(|(_, it)| it.verdict.headline.split_inclusive(". ").next());
    let mut text = format!(
        "{}Beside the dump, the input has {what}, which `gdump stacks` shows.",
        answer.unwrap_or_default()
    );
    let ignored: u64 = logged.iter().map(|it| it.verdict.ignored).sum();
    if ignored > 0 {
        text += &format!(" The configuration ignores {}.", counted(ignored, "finding"));
    }
    page.paragraph(&[], found.first().map_or(DIM, |worst| ink_of(worst.severity)), &text);
    page.gap();
    if !found.is_empty() {
        findings::list(page, &found, budget);
    }
}

fn heading(page: &mut Page<'_>, name: &str, dump: &DumpReport) {
    page.paragraph(&[], PLAIN, &format!("{}: {}", shorten(name, page.width), phrases::size(dump)));
    page.gap();
    page.verdict(&dump.verdict);
}

fn one_dump(page: &mut Page<'_>, dump: &DumpReport, budget: usize) {
    heading(page, &dump.source, dump);
    findings::list(page, &dump.findings, budget);
    if dump.goroutines > 1 {
        page.long_paragraph(&[(DIM, "Goroutines  ")], PLAIN, &phrases::accounts(dump), 2);
        for (index, suspect) in phrases::suspects(dump).iter().take(budget / MIN_ROWS).enumerate() {
            let label = if index == 0 { "Suspect     " } else { "            " };
            page.long_paragraph(&[(DIM, label)], PLAIN, suspect, 2);
        }
        if !dump.things.is_empty() {
            page.long_paragraph(&[(DIM, "Running     ")], PLAIN, &phrases::things(dump), 3);
        }
        if let Some(controllers) = phrases::controllers(dump) {
            page.long_paragraph(&[(DIM, "Workers     ")], PLAIN, &controllers, 2);
        }
        page.gap();
    }

    let groups = if page.style.keep_order {
        dump.groups.iter().collect()
    } else {
        phrases::groups_by_interest(dump)
    };
    let fitting =
        SCREEN_LINES.saturating_sub(page.lines() + FOOTER_LINES).clamp(MIN_ROWS, MAX_ROWS);
    let rows = page.style.top.unwrap_or(fitting).min(groups.len());

    let row = |group: &gdump::Group| {
        (
            findings::ink_of_group(&dump.findings, &group.id),
            vec![
                group.id.clone(),
                number(group.count),
                phrases::state(group).into(),
                phrases::wait(group),
                group.name.clone(),
                phrases::creator(group),
                group.waits_on.clone().unwrap_or_default(),
            ],
        )
    };
    let columns = [
        ("Group", Fit::Number),
        ("Count", Fit::Number),
        ("State", Fit::Word),
        ("Waiting", Fit::Detail),
        ("Where", Fit::Name),
        ("Started by", Fit::Extra),
        ("Waits on", Fit::Extra),
    ];
    if rows > 0 {
        table(page, &columns, &groups[..rows].iter().copied().map(row).collect::<Vec<_>>());
    }
    page.gap();

    let shown: u64 = groups[..rows].iter().map(|group| group.count).sum();
    let rest = (dump.groups.len() - rows) as u64;
    let mut left_out = Vec::new();
    left_out.extend((rest > 0).then(|| {
        format!(
            "Not shown: {} in {}.",
            counted(dump.goroutines - dump.hidden - shown, "goroutine"),
            counted(rest, "group")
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
    page.suggest(DIM, "Full stacks", "stacks", &format!("[--group ID{by_finding}]"));
}

fn many_dumps(page: &mut Page<'_>, dumps: &[DumpReport], report: &Report, budget: usize) {
    let (comparison, which) =
        (report.comparison, if report.repeats > 0 { "different " } else { "" });
    let Some((worst_index, worst)) = phrases::worst(dumps) else { return };
    let severity = |dump: &DumpReport| {
        dump.findings
            .first()
            .map(|finding| finding.severity)
            .filter(|&severity| severity > Severity::Note && !dump.repeat)
    };
    let alarming = dumps.iter().filter(|dump| severity(dump).is_some()).count();
    let is_open = |dump: &&DumpReport| dump.findings.first().is_some_and(|first| first.unsettled);
    let answer = match (alarming, dumps.iter().filter(is_open).count()) {
        _ if worst.compared => "the latest judged with the others as evidence".to_owned(),
        (0, 0) if dumps.iter().any(|it| it.verdict.ignored > 0) => {
            "none shows a fault but what is ignored".to_owned()
        }
        (0, 0) => "none shows a fault".to_owned(),
        (0, open) => format!("{open} with something suspect"),
        _ => format!("{alarming} with a warning or an error"),
    };
    page.paragraph(
        &[],
        severity(worst).map_or(BOLD, ink_of),
        &format!("{} {which}dumps, {answer}.", dumps.len()),
    );
    page.gap();

    let mut listed: Vec<usize> = (0..dumps.len()).collect();
    listed.sort_by_key(|&index| std::cmp::Reverse((index == worst_index, severity(&dumps[index]))));
    listed.truncate((budget / 2).max(MIN_ROWS));
    listed.sort_unstable();
    let row = |&index: &usize| {
        let dump = &dumps[index];
        let result = match dump.findings.first() {
            _ if dump.repeat => "a repeat of an earlier dump".to_owned(),
            Some(finding) if finding.severity > Severity::Note => finding.title.clone(),
            Some(finding) if finding.unsettled => format!("suspect: {}", finding.title),
            _ if dump.verdict.ignored > 0 => counted(dump.verdict.ignored, "ignored finding"),
            _ => "no fault found".to_owned(),
        };
        let time = dump.time.as_ref().map(ToString::to_string).unwrap_or_default();
        (
            severity(dump).map_or(PLAIN, ink_of),
            vec![
                dump.number.unwrap_or(index + 1).to_string(),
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
            ("Time", Fit::Detail),
            ("Goroutines", Fit::Number),
            ("Result", Fit::Prose),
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

    let is_failed_test =
        |dump: &DumpReport| dump.test_package.is_some() && severity(dump).is_some();
    let failed: Vec<_> =
        dumps.iter().enumerate().filter(|(_, dump)| is_failed_test(dump)).collect();
    // Each package of a `go test` run has a cause of its own.
    let shown = if failed.len() > 1 && is_failed_test(worst) {
        &failed[..]
    } else {
        &[(worst_index, worst)]
    };
    for (index, dump) in shown.iter().take(budget / MIN_ROWS) {
        let package = dump.test_package.as_ref().map(|it| format!(", tests of {it}"));
        let number = dump.number.unwrap_or(index + 1);
        heading(page, &format!("Dump {number}{}", package.unwrap_or_default()), dump);
        findings::list(page, &dump.findings, budget / shown.len().min(MIN_ROWS));
    }
    match comparison.filter(|_| shown.len() == 1) {
        Some(Comparison::Diff) if !worst.compared => page.suggest(
            PLAIN,
            "If these are of one process, see how each count changed",
            "diff",
            "",
        ),
        Some(Comparison::Diff) => page.suggest(
            PLAIN,
            "These are of one process. To see how each count changed",
            "diff",
            "",
        ),
        Some(_) => page.suggest(
            PLAIN,
            "These are of different processes. To see what they share and which differs",
            "fleet",
            "",
        ),
        None => {}
    }
    let hidden: u64 = dumps.iter().map(|dump| dump.hidden).sum();
    let hidden = if hidden > 0 {
        format!("The filter hid {}. ", counted(hidden, "goroutine"))
    } else {
        String::new()
    };
    page.paragraph(&[], DIM, &format!("{hidden}Add --dump N for the full summary of one dump, or to use it with another command."));
}
