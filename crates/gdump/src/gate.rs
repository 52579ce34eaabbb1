//! The leak gate: which goroutines are left when a test suite has ended.

use foldhash::HashMap;
use gdump_parse::{Dump, Goroutine, Producer, WaitClass};

use crate::analysis::Analysis;
use crate::analyzer::Analyzer;
use crate::catalog::Role;
use crate::compare;
use crate::snapshot::{Coverage, GroupRef, Likeness, Members, Snapshot};
use crate::triage;
use crate::verdict::{Ignored, Verdict};

/// Finds the goroutines that are left over in a dump taken after a test suite.
///
/// See [`Analyzer::leaks`].
///
/// ```
/// # let text = "goroutine 1 [running]:\nmain.main()\n\t/m.go:9 +0x1\n\n\
/// # goroutine 7 [sleep]:\nmain.tick()\n\t/m.go:20 +0x1\ncreated by main.TestTick in goroutine 6\n\t/m.go:8 +0x1\n";
/// let after = gdump::parse(text)?.dumps.remove(0);
/// let analysis = gdump::leaks(after, None);
/// assert_eq!(analysis.findings()[0].title, "1 goroutine in main.tick is left over");
/// # Ok::<(), gdump::ReadError>(())
/// ```
pub fn leaks(dump: Dump, since: Option<&Dump>) -> Analysis {
    Analyzer::new().leaks(dump, since)
}

impl Analyzer {
    /// Finds the goroutines that are left over in a dump taken after a test suite: all but the
    /// runtime's, the test harness's, the dump's own taker, and those that were there in `since`.
    ///
    /// Each finding is one object or one starting function. The verdict is healthy only if nothing
    /// is left and the dump is whole. Rules of your own are not run.
    pub fn leaks(&self, dump: Dump, since: Option<&Dump>) -> Analysis {
        let mut analysis = Analysis::unjudged(self.snapshot(dump), None);
        let earlier = since.map(|dump| Snapshot::new(dump.clone(), self.config.clone()));
        let leftovers = leftovers(&analysis.snapshot, earlier.as_ref());
        analysis.adopt(triage::gate(analysis.context(), &leftovers));

        let limit = match analysis.snapshot.coverage {
            Coverage::Whole => None,
            Coverage::Cut => Some("The dump is cut, so more goroutines may be left over."),
            Coverage::Excerpt if is_only_its_taker(&analysis.snapshot) => None,
            Coverage::Excerpt => Some("This is an excerpt, so more goroutines may be left over."),
        };
        let limits = limit.into_iter().map(str::to_owned).collect();
        // To ignore a leftover is how a suite accepts it, so the gate passes and says so.
        let ignored = Ignored { is_of_weight: false, ..Ignored::of(&analysis.ignored) };
        let all_clear = match ignored.count {
            0 => "No goroutine is left over.",
            _ => "No goroutine is left over but what is ignored.",
        };
        analysis.verdict = Some(Verdict::new(analysis.findings(), ignored, limits, all_clear));
        analysis
    }
}

/// After a clean suite the main goroutine is alone, which elsewhere suggests an excerpt.
fn is_only_its_taker(snapshot: &Snapshot) -> bool {
    snapshot.total == 1
        && snapshot.groups().all(|it| it.has_role(Role::TakesDump) || it.is_test_main())
}

fn leftovers(snapshot: &Snapshot, earlier: Option<&Snapshot>) -> Vec<Members> {
    let taker = snapshot.dump.goroutines().next().filter(|first| {
        snapshot.dump.producer() == Producer::Runtime
            && first.id().is_some()
            && first.trace().class() == WaitClass::Running
    });
    let taker = taker.and_then(Goroutine::id);
    let same_process = earlier.filter(|earlier| compare::share_ids(earlier, snapshot));
    // Without ids to go by, as many of each kind are allowed as there were.
    let mut allowed: HashMap<u64, u64> = HashMap::default();
    for group in earlier.filter(|_| same_process.is_none()).into_iter().flat_map(Snapshot::groups) {
        *allowed.entry(Likeness::of(group).purpose).or_default() += group.count;
    }

    let mut leftovers = Vec::new();
    for group in snapshot.groups().filter(|&group| !is_harness(group)) {
        let is_new = |goroutine: Goroutine<'_>| {
            let Some(id) = goroutine.id() else { return true };
            let serves_taker = group.has_role(Role::ClientWatch) && goroutine.parent_id() == taker;
            Some(id) != taker
                && !serves_taker
                && same_process.is_none_or(|it| it.goroutine(id).is_none())
        };
        let Some(mut part) = group.part(is_new) else { continue };
        if let Some(allowed) = allowed.get_mut(&Likeness::of(group).purpose) {
            let used = part.count.min(*allowed);
            *allowed -= used;
            part.count -= used;
        }
        if part.count > 0 {
            leftovers.push(part);
        }
    }
    leftovers
}

fn is_harness(group: GroupRef<'_>) -> bool {
    group.housekeeping
        || group.is_test_main()
        || group.goroutine_ids.first().is_some_and(|id| id.is_main())
        || group.is_main()
        || group.has_role(Role::Test)
        || group.has_role(Role::Harness)
}
