//! One process has far more of something than its siblings.

use crate::display::{counted, number};
use crate::finding::{Finding, FindingKind, Severity};
use crate::group::Group;
use crate::rules::RuleInfo;
use crate::rules::phrases::MAX_DESCRIBED;

/// Load is seldom balanced so badly that one replica has this many times the median.
const OUTLIER_FACTOR: u64 = 3;
/// Small counts differ by large factors for no reason, so an outlier also needs this many more.
const OUTLIER_MARGIN: u64 = 20;

pub(crate) const INFO: RuleInfo = RuleInfo {
    name: "outlier",
    kind: FindingKind::Leak,
    summary: "One process has far more of something than its siblings.",
    details: "`fleet` uses this rule for programs with three or more processes. A process stands \
        out if it has three times the median of a library object, or of goroutines at one place, \
        and 20 more. It is a note; the process's own findings say whether it is a fault.",
    example: "\
// One replica has 160 informers, and the others 6.",
    fix: "Run `gdump summarize` on that dump.",
    wrong_when: "The process is the leader, or has more tenants or traffic than the others.",
};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Counted<'a> {
    Thing(&'a str),
    Place(&'a Group),
}

impl Counted<'_> {
    pub fn is_thing_of(self, place: &Group) -> bool {
        matches!(self, Self::Thing(name) if place.thing.as_deref() == Some(name))
    }
}

/// How far one process is from its siblings in one respect.
#[derive(Debug)]
pub(crate) struct Difference<'a> {
    pub what: Counted<'a>,
    pub count: u64,
    pub median: u64,
}

pub(crate) fn stands_out(count: u64, median: u64) -> bool {
    count >= OUTLIER_FACTOR * median && count >= median + OUTLIER_MARGIN
}

pub(crate) fn finding(
    process: &str,
    goroutines: u64,
    typical: u64,
    mut differences: Vec<Difference<'_>>,
) -> Finding {
    differences.sort_by_key(|difference| {
        (
            matches!(difference.what, Counted::Place(_)),
            std::cmp::Reverse(difference.count - difference.median),
        )
    });
    let describe = |Difference { what, count, median }: &Difference<'_>| match what {
        Counted::Thing(thing) => {
            format!("{} against a median of {}", counted(*count, thing), number(*median))
        }
        Counted::Place(place) => format!(
            "{} in {} against a median of {}",
            counted(*count, "goroutine"),
            place.name,
            number(*median)
        ),
    };
    let title = format!("{} stands out: {}", process, describe(&differences[0]));
    let mut finding =
        Finding::new(INFO.name, INFO.kind, Severity::Note, title).with_advice(INFO.fix);
    if goroutines > typical {
        let all = counted(goroutines, "goroutine");
        finding.evidence.push(format!("{all} against a median of {}", number(typical)));
    }
    finding.evidence.extend(differences.iter().skip(1).take(MAX_DESCRIBED - 1).map(describe));
    finding.groups.extend(differences.iter().filter_map(|difference| match difference.what {
        Counted::Place(place) => Some(place.id.clone()),
        Counted::Thing(_) => None,
    }));
    // A process of the typical size can still have too many at some places.
    let at_places = differences.iter().filter(|it| matches!(it.what, Counted::Place(_)));
    let excess = at_places.map(|it| it.count - it.median).sum();
    finding.count = goroutines.saturating_sub(typical).max(excess);
    finding.with_subject(match differences[0].what {
        Counted::Thing(thing) => thing,
        Counted::Place(place) => &place.name,
    })
}
