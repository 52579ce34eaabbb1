//! Everything that there is to browse, as the library has judged it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use gdump::compare::{self, Series};
use gdump::{Analysis, Analyzer, Contents, Finding, Race, Severity};

use super::table::Table;
use crate::secrets;

pub struct Dumps {
    /// The dumps, with those of one process together and in time order, and then the logged stacks.
    pub(super) subjects: Vec<Subject>,

    /// Each with its finding.
    pub(super) races: Vec<(Race, Finding)>,
    /// What was cut, damaged or unreadable.
    pub warnings: Vec<String>,
    /// What else a reader must know of every dump.
    pub notices: Vec<String>,
}

/// A dump, or a stack that was logged beside one.
pub(super) struct Subject {
    pub analysis: Analysis,
    pub is_aside: bool,
    /// What a reader must know of its comparison with earlier dumps, such as a restart.
    pub notices: Vec<String>,
    /// The subjects that are dumps of the same process, itself included.
    process: Range<usize>,
    whole_table: OnceLock<Arc<Table>>,
}

impl Subject {
    fn new(analysis: Analysis, process: Range<usize>) -> Self {
        Self {
            analysis,
            is_aside: false,
            notices: Vec::new(),
            process,
            whole_table: OnceLock::new(),
        }
    }

    /// The severity of its worst finding, if that is more than a note.
    pub fn alarm(&self) -> Option<Severity> {
        let worst = self.analysis.findings().first()?.severity;
        (worst > Severity::Note && !self.analysis.dump().is_repeat()).then_some(worst)
    }
}

impl Dumps {
    pub fn new(analyzer: &Analyzer, contents: Contents) -> Self {
        Self::judged(analyzer, contents, compare::by_process)
    }

    /// For dumps that were taken from one target, in this order.
    pub fn of_samples(analyzer: &Analyzer, contents: Contents) -> Self {
        Self::judged(analyzer, contents, |analyses| vec![analyses])
    }

    fn judged(
        analyzer: &Analyzer,
        contents: Contents,
        arrange: fn(Vec<Analysis>) -> Vec<Vec<Analysis>>,
    ) -> Self {
        let mut analyses = Vec::new();
        for (mut dump, number) in contents.dumps.into_iter().zip(1..) {
            // Sorting must not change the number that `--dump` knows it by.
            if dump.number().is_none() && !dump.is_repeat() {
                dump.pick(number);
            }
            analyses.push(analyzer.analyze(dump));
        }
        let mut subjects = Vec::new();
        for run in arrange(analyses) {
            let mut series = Series::new(gdump::View::default()).keep_analyses();
            series.extend(run);
            let (notices, analyses) = (series.notices(), series.into_analyses());
            let process = subjects.len()..subjects.len() + analyses.len();
            subjects.extend(analyses.into_iter().map(|it| Subject::new(it, process.clone())));
            if let Some(latest) = subjects.last_mut() {
                latest.notices = notices;
            }
        }
        for aside in contents.asides {
            let alone = subjects.len()..subjects.len() + 1;
            subjects
                .push(Subject { is_aside: true, ..Subject::new(analyzer.analyze(aside), alone) });
        }
        let mut races = Vec::new();
        for race in contents.races {
            if let Some(finding) = analyzer.race_findings(std::slice::from_ref(&race)).pop() {
                races.push((race, finding));
            }
        }
        let warnings =
            contents.warnings.iter().map(|it| secrets::hide(&it.to_string()).to_string()).collect();
        let dumps = Self { subjects, races, warnings, notices: Vec::new() };
        dumps.prepare(dumps.opening());
        dumps
    }

    /// The subject that most needs looking at. The latest of a series speaks for the earlier ones.
    pub(super) fn opening(&self) -> usize {
        let urgency = |&index: &usize| {
            let subject = &self.subjects[index];
            let is_current = !self.is_superseded(index) && !subject.analysis.dump().is_repeat();
            (!subject.is_aside, is_current, subject.alarm(), subject.process.len())
        };
        (0..self.subjects.len()).max_by_key(urgency).unwrap_or(0)
    }

    /// Whether there is a later dump of the same process.
    pub(super) fn is_superseded(&self, subject: usize) -> bool {
        subject + 1 < self.subjects[subject].process.end
    }

    /// The subjects that are earlier dumps of the same process.
    pub(super) fn earlier(&self, subject: usize) -> Range<usize> {
        self.subjects.get(subject).map_or(0..0, |it| it.process.start..subject)
    }

    /// `None` for an input that holds only race reports.
    pub(super) fn analysis(&self, subject: usize) -> Option<&Analysis> {
        Some(&self.subjects.get(subject)?.analysis)
    }

    /// The size of a group in each earlier dump, and then in this one.
    pub(super) fn counts(&self, subject: usize, id: &str) -> Vec<u64> {
        let count = |index: usize| self.subjects[index].analysis.group(id).map_or(0, |it| it.count);
        self.earlier(subject).chain([subject]).map(count).collect()
    }

    /// Every group of a subject, in the order of its analysis.
    pub(super) fn whole_table(&self, subject: usize) -> Option<&Arc<Table>> {
        let Subject { analysis, whole_table, .. } = self.subjects.get(subject)?;
        Some(whole_table.get_or_init(|| {
            Arc::new(Table::new(analysis.groups().to_vec(), |id| self.counts(subject, id)))
        }))
    }

    /// Builds the indexes that a key would otherwise have to wait for.
    pub(super) fn prepare(&self, subject: usize) {
        self.whole_table(subject);
        if let Some(analysis) = self.analysis(subject)
            && let Some(&id) = analysis.groups().first().and_then(|it| it.goroutine_ids.first())
        {
            analysis.goroutine(id);
        }
    }
}
