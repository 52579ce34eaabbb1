//! Compares dumps of one process over time. One dump gives a suspicion; two settle it.
//!
//! ```
//! # let dump = |last: u64| (2..last).map(|id| format!("goroutine {id} [select]:\nmain.watch()\n\t/m.go:9 +0x1\n\
//! # created by main.serve\n\t/m.go:5 +0x1\n\n")).collect::<String>();
//! # let texts = [dump(20), dump(60), dump(100)];
//! let mut dumps = Vec::new();
//! for text in texts {
//!     dumps.extend(gdump::parse(text)?.dumps);
//! }
//! let report = gdump::compare::diff(&gdump::Analyzer::new(), dumps, &gdump::View::default());
//! assert_eq!(report.groups[0].counts, [18, 58, 98]);
//! assert_eq!(report.findings[0].rule, "growth");
//! # Ok::<(), gdump::ReadError>(())
//! ```

mod as_given;
mod identity;
mod judge;
mod order;
mod report;
mod series;
mod span;
mod timeline;
mod tracks;

use gdump_parse::Dump;

pub use self::as_given::AsGiven;
pub(crate) use self::identity::{are_of_one_process, are_of_one_program, share_ids};
pub use self::report::{DiffGroup, DiffReport, Elapsed, Sample, Trend};
pub use self::series::Series;
pub use self::timeline::Timeline;
use crate::analysis::Analysis;
use crate::analyzer::Analyzer;
use crate::view::View;

/// Compares dumps that are meant to be of one process, in time order.
///
/// Dumps that are clearly out of order are put in order, and repeats are skipped; the report's
/// `notices` say so. Of the view, the filter applies; groups are those that the comparison follows.
pub fn diff(analyzer: &Analyzer, dumps: Vec<Dump>, view: &View) -> DiffReport {
    let (repeats, dumps): (Vec<Dump>, Vec<Dump>) = dumps.into_iter().partition(Dump::is_repeat);
    let mut analyses: Vec<Analysis> =
        dumps.into_iter().map(|dump| analyzer.analyze(dump)).collect();
    let was_disordered = !order::put_in_order(&mut analyses).is_sorted();

    let mut series = Series::new(view.clone());
    for analysis in analyses {
        series.push(analysis);
    }
    let mut report = as_given::report(&series, repeats.len());
    if was_disordered {
        report
            .notices
            .insert(0, "The dumps were out of order, and have been put in time order.".into());
    }
    report
}

/// The latest of some dumps of one process, judged as [`diff`] judges it, and the positions of the
/// dumps since the last restart, in time order.
pub(crate) fn judge_latest(mut analyses: Vec<Analysis>) -> Option<(Analysis, Vec<usize>)> {
    let mut positions = order::put_in_order(&mut analyses);
    let mut series = Series::new(View::default());
    for analysis in analyses {
        series.push(analysis);
    }
    let restart = series.samples.iter().rposition(|(.., sample)| sample.restarted);
    positions.drain(..restart.unwrap_or(0));
    Some((judge::into_last(series)?, positions))
}
