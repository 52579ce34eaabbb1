//! `gdump fleet`.

use std::io::{self, Write};

use gdump::display::{counted, number};
use gdump::fleet::{FleetGroup, FleetReport, ProgramReport};

use super::page::{BOLD, DIM, PLAIN, Page, shorten};
use super::table::{Fit, table};
use super::{Style, findings};
use crate::phrases;

const FINDING_LINES: usize = 26;
const MAX_PROGRAMS: usize = 6;
/// For all programs together.
const MAX_ROWS: usize = 12;
const MAX_OUTLIERS: usize = 6;

/// Writes the verdict, the merged findings and where each program's goroutines wait.
pub fn fleet(report: &FleetReport, style: &Style, out: &mut dyn Write) -> io::Result<()> {
    let mut page = Page::new(style);
    page.paragraph(&[], PLAIN, &phrases::fleet_size(report));
    page.gap();
    page.verdict(&report.verdict);
    let merged: Vec<_> =
        report.findings.iter().map(|finding| phrases::in_fleet(finding, report)).collect();
    findings::list(&mut page, &merged, FINDING_LINES);

    let programs = &report.programs[..report.programs.len().min(MAX_PROGRAMS)];
    for program in programs {
        let hidden = if program.hidden > 0 {
            format!("; the filter hid {}", counted(program.hidden, "goroutine"))
        } else {
            String::new()
        };
        page.paragraph(
            &[],
            BOLD,
            &format!(
                "{}: {}{hidden}",
                program.name,
                counted(program.processes.len() as u64, "process")
            ),
        );
        outliers(&mut page, program, MAX_OUTLIERS.div_ceil(programs.len()));
        let row = |place: &FleetGroup| {
            let FleetGroup { group, processes, median, max, .. } = place;
            (
                PLAIN,
                vec![
                    number(group.count),
                    number(*processes),
                    number(*median),
                    number(*max),
                    group.name.clone(),
                    phrases::state(group).into(),
                ],
            )
        };
        let rows: Vec<_> = program.groups.iter().take(MAX_ROWS / programs.len()).map(row).collect();
        let numbers = ["Total", "Processes", "Median", "Max"].map(|title| (title, Fit::Number));
        table(
            &mut page,
            &[&numbers[..], &[("Where", Fit::Name), ("State", Fit::Extra)]].concat(),
            &rows,
        );
        page.gap();
    }
    let more = report.programs.len() - programs.len();
    let more = if more > 0 {
        format!("Not shown: {}. ", counted(more as u64, "more program"))
    } else {
        String::new()
    };
    page.paragraph(
        &[],
        DIM,
        &format!("{more}--format html or json lists every place and process."),
    );
    page.finish(out)
}

/// The largest outliers, one a line.
fn outliers(page: &mut Page<'_>, program: &ProgramReport, limit: usize) {
    const LEAD: &str = "Outliers  ";
    let mut outliers: Vec<_> = program.processes.iter().filter(|process| process.outlier).collect();
    outliers.sort_by_key(|process| std::cmp::Reverse(process.goroutines));
    for (index, process) in outliers.iter().take(limit).enumerate() {
        let mut tail = format!(" ({})", counted(process.goroutines, "goroutine"));
        if index + 1 == limit && outliers.len() > limit {
            tail += &format!(" and {} more", number((outliers.len() - limit) as u64));
        }
        let lead = format!("{:1$}", if index == 0 { LEAD } else { "" }, LEAD.len());
        let name = shorten(&process.name, page.width.saturating_sub(LEAD.len() + tail.len()));
        page.line(&[(DIM, &lead), (PLAIN, &name), (PLAIN, &tail)]);
    }
}
