//! The one way to compare dumps: they are pushed in time order, and the last is judged.

use super::identity::{Relation, relation};
use super::record::Record;
use super::report::DiffReport;
use super::{judge, order};
use crate::analysis::Analysis;
use crate::display::counted;
use crate::view::View;

/// A comparison that grows by one dump at a time. It keeps only the counts of the earlier ones.
#[derive(Debug)]
pub struct Series {
    record: Record,
    repeats: u64,
    is_in_order: bool,
    /// The earlier dumps, if they are wanted.
    earlier: Option<Vec<Analysis>>,
}

impl Series {
    /// An empty series. Of the view, the filter and the order apply.
    pub fn new(view: View) -> Self {
        let record = Record { view, ..Record::default() };
        Self { record, repeats: 0, is_in_order: true, earlier: None }
    }

    /// Keeps at most this many samples, at least 4, by thinning them out. Memory then stays level
    /// however many are pushed.
    #[must_use]
    pub fn max_samples(mut self, most: usize) -> Self {
        self.record.max_samples = Some(most.max(4));
        self
    }

    /// Keeps every dump whole, for [`into_analyses`](Self::into_analyses).
    #[must_use]
    pub fn keep_analyses(mut self) -> Self {
        self.earlier = Some(Vec::new());
        self
    }

    /// Adds the next dump, unless it is the one before, printed twice.
    pub fn push(&mut self, analysis: Analysis) {
        let mut to_last = Relation::Later;
        if let Some(last) = &self.record.last {
            if analysis.dump().is_repeat() {
                self.repeats += 1;
                return;
            }
            to_last = relation(&last.snapshot, &analysis.snapshot);
            self.is_in_order &= to_last != Relation::Younger
                && order::stamps_agree(last.dump(), analysis.dump()) != Some(false);
        }
        // The alarms of one program say nothing about another.
        if matches!(to_last, Relation::Younger | Relation::OtherProcess)
            && !self.record.has_other_program
        {
            let alarms = judge::alarms(&self.record);
            if !alarms.is_empty() {
                self.record.before_restart = alarms;
            }
        }
        let before = self.record.add(analysis, to_last);
        if let Some(earlier) = &mut self.earlier {
            earlier.extend(before);
        }
    }

    /// Whether no dump has seemed older than the one before it. If one has, the process restarted
    /// or the order is wrong, and [`diff`](super::diff) can tell which.
    pub fn is_in_order(&self) -> bool {
        self.is_in_order
    }

    /// What a reader must know about the dumps, such as a restart.
    pub fn notices(&self) -> Vec<String> {
        let skipped = format!("Skipped {}, printed twice.", counted(self.repeats, "dump"));
        self.record.notices.iter().cloned().chain((self.repeats > 0).then_some(skipped)).collect()
    }

    /// How many of the dumps came before the last restart.
    pub(crate) fn before_restart(&self) -> usize {
        self.record.samples.iter().rposition(|kept| kept.sample.restarted).unwrap_or(0)
    }

    /// Compares the dumps so far.
    pub fn report(&self) -> DiffReport {
        judge::report(&self.record, self.notices())
    }

    /// The dumps that were kept, and then the last, judged with the others as evidence.
    pub fn into_analyses(self) -> Vec<Analysis> {
        let mut analyses = self.earlier.unwrap_or_default();
        analyses.extend(judge::into_last(self.record));
        analyses
    }
}

impl Extend<Analysis> for Series {
    fn extend<T: IntoIterator<Item = Analysis>>(&mut self, analyses: T) {
        analyses.into_iter().for_each(|analysis| self.push(analysis));
    }
}
