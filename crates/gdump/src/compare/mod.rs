//! Compares dumps of one process over time. One dump gives a suspicion; two settle it.
//!
//! ```
//! # let dump = |last: u64| format!("goroutine 1 [running]:\nmain.main()\n\t/m.go:3 +0x1\n\n") + &(2..last).map(|id| format!("goroutine {id} [select]:\nmain.watch()\n\t/m.go:9 +0x1\n\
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

mod identity;
mod judge;
mod listing;
mod order;
mod record;
mod report;
mod series;
mod span;
mod tracks;

use gdump_parse::Dump;

use self::identity::are_of_one_process;
pub(crate) use self::identity::{
    are_of_one_age, are_of_one_program, can_be_of_one_process, share_ids,
};
pub(crate) use self::order::put_in_order;
pub use self::report::{DiffGroup, DiffReport, Elapsed, Sample, Trend};
pub use self::series::Series;
use crate::analysis::Analysis;
use crate::analyzer::Analyzer;
use crate::view::View;

/// Compares dumps that are meant to be of one process, in time order.
///
/// Dumps that are clearly out of order are put in order, and repeats are skipped; the report's
/// `notices` say so. Of the view, the filter and the order apply; groups are those that the comparison follows.
pub fn diff(analyzer: &Analyzer, dumps: Vec<Dump>, view: &View) -> DiffReport {
    let analyses = dumps.into_iter().map(|dump| analyzer.analyze(dump));
    let (repeats, mut analyses): (Vec<_>, Vec<_>) = analyses.partition(|it| it.dump().is_repeat());
    let was_disordered = !put_in_order(&mut analyses).is_sorted();

    let mut series = Series::new(view.clone());
    series.extend(analyses.into_iter().chain(repeats));
    let mut report = series.report();
    if was_disordered {
        report
            .notices
            .insert(0, "The dumps were out of order, and have been put in time order.".into());
    }
    report
}

/// Splits dumps into runs that show themselves to be of one process, each in time order and ready
/// for a [`Series`]. A profile or a repeat is a run by itself.
pub fn by_process(analyses: Vec<Analysis>) -> Vec<Vec<Analysis>> {
    let mut runs: Vec<Vec<Analysis>> = Vec::new();
    let mut open: Option<usize> = None;
    for analysis in analyses {
        // Profiles of two replicas look like two of one process, so only ids make a series.
        let can_join = analysis.snapshot.clock.newest_id > 0 && !analysis.dump().is_repeat();
        let is_continued =
            |&run: &usize| runs[run].last().is_some_and(|it| are_of_one_process(it, &analysis));
        if can_join && let Some(run) = open.filter(is_continued) {
            runs[run].push(analysis);
            continue;
        }
        if can_join {
            open = Some(runs.len());
        }
        runs.push(vec![analysis]);
    }
    for run in &mut runs {
        put_in_order(run);
    }
    runs
}
