//! Compares many processes: what they share, and which one differs.
//!
//! ```
//! # let texts = ["goroutine 1 [select]:\nmain.serve()\n\t/m.go:9 +0x1\n"; 3];
//! let mut fleet = gdump::fleet::Fleet::new(gdump::View::default());
//! for text in texts {
//!     for dump in gdump::parse(text)?.dumps {
//!         fleet.add(&gdump::analyze(dump));
//!     }
//! }
//! assert_eq!(fleet.report().programs[0].processes.len(), 3);
//! # Ok::<(), gdump::ReadError>(())
//! ```

mod program;
mod report;

use std::cmp::Reverse;

use gdump_parse::Format;

use self::program::Siblings;
pub use self::report::{FleetFinding, FleetGroup, FleetReport, Process, ProgramReport};
use crate::analysis::Analysis;
use crate::finding::Finding;
use crate::rules::outlier;
use crate::snapshot::Program;
use crate::triage;
use crate::verdict::{Ignored, SCHEMA_VERSION, Verdict};
use crate::view::View;

/// A comparison of processes. Each is reduced to its counts as it is added.
#[derive(Debug)]
pub struct Fleet {
    view: View,
    programs: Vec<Siblings>,
    /// How many dumps could not have shown a fault.
    inconclusive: usize,
    profiles: usize,
}

impl Fleet {
    /// An empty fleet. Of the view, the filter and the order apply.
    pub fn new(view: View) -> Self {
        Self { view, programs: Vec::new(), inconclusive: 0, profiles: 0 }
    }

    /// Adds one process. A repeated dump is skipped.
    pub fn add(&mut self, analysis: &Analysis) {
        if analysis.dump().is_repeat() {
            return;
        }
        let program = Program::of(&analysis.snapshot);
        let index = self
            .programs
            .iter()
            .position(|known| known.program.resembles(&program))
            .unwrap_or_else(|| {
                self.programs.push(Siblings::new(program, analysis));
                self.programs.len() - 1
            });
        self.programs[index].add(analysis, &self.view.filter);
        self.inconclusive += usize::from(!analysis.snapshot.limits().is_empty());
        self.profiles += usize::from(analysis.dump().format() != Format::Traceback);
    }

    /// Compares the processes so far.
    pub fn report(&self) -> FleetReport {
        let mut siblings: Vec<&Siblings> = self.programs.iter().collect();
        siblings.sort_by_key(|program| Reverse(program.len()));
        let mut ignored = Vec::new();
        let mut findings: Vec<FleetFinding> = siblings
            .iter()
            .enumerate()
            .flat_map(|(index, program)| program.findings(index, &mut ignored))
            .collect();
        findings.sort_by_key(|FleetFinding { finding, processes, .. }| {
            (
                triage::importance(finding),
                finding.rule != outlier::INFO.name,
                Reverse(processes.len()),
            )
        });

        let plain: Vec<Finding> = findings.iter().map(|merged| merged.finding.clone()).collect();
        let programs = siblings.iter().map(|program| program.report(&self.view, &plain)).collect();
        let advice = if self.profiles > 0 { " Profiles have no waiting times." } else { "" };
        let limit = format!(
            "{} too young or incomplete to show every fault.{advice}",
            match self.inconclusive {
                1 => "1 dump is".to_owned(),
                count => format!("{count} dumps are"),
            }
        );
        let limits = (self.inconclusive > 0).then_some(limit).into_iter().collect();
        let verdict = Verdict::new(
            &plain,
            Ignored::of(&ignored),
            limits,
            "No process shows a sign of a hang or a growing leak.",
        );
        FleetReport {
            schema_version: SCHEMA_VERSION,
            verdict,
            programs,
            findings,
            warnings: Vec::new(),
        }
    }
}
