//! `gdump fleet`.

use std::io::{self, Write};

use gdump::display::{counted, number};
use gdump::fleet::{FleetGroup, FleetReport};

use super::page::{BOLD, DIM, PLAIN, Page};
use super::table::{Fit, table};
use super::{Style, findings};
use crate::phrases;

const FINDING_LINES: usize = 26;
const MAX_PROGRAMS: usize = 6;
/// For all programs together.
const MAX_ROWS: usize = 12;
const MAX_OUTLIERS: usize = 4;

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
        let outliers =
            program.processes.iter().filter(|process| process.outlier).take(MAX_OUTLIERS);
        let outliers: Vec<String> = outliers
            .map(|process| {
                format!("{} ({})", process.name, counted(process.goroutines, "goroutine"))
            })
            .collect();
        if !outliers.is_empty() {
            page.paragraph(&[(DIM, "Outliers  ")], PLAIN, &outliers.join(", "));
        }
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
