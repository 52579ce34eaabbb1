//! What is known to be wrong in a recorded run, and whether findings agree with that.

use gdump::{Finding, FindingKind, Group};
use serde::Deserialize;

/// One entry of a `labels.json`. Those of test suites with a planted bug have a `test_package`.
#[derive(Debug, Deserialize, Default)]
#[serde(default)]
pub struct Label {
    pub case: String,
    pub program: Option<String>,
    pub files: Vec<String>,
    pub also: Vec<String>,
    pub truth: String,
    pub needs_series: bool,
    pub long_polls: bool,
    pub test_package: Option<String>,
    culprits: Vec<String>,
    collateral: Vec<String>,
    root: Option<String>,
    also_root: Vec<String>,
    faulty: u64,
    no_holder: bool,
    operator: String,
    function: String,
    pub waiters: Vec<String>,
    waiters_in_project: Vec<String>,
}

fn has_any<'a>(group: &Group, mut wanted: impl Iterator<Item = &'a String>) -> bool {
    wanted
        .any(|it| group.frames.iter().chain(&group.created_by).any(|frame| frame.function() == it))
}

impl Label {
    pub fn is_healthy(&self) -> bool {
        self.truth == "healthy"
    }

    fn roots(&self) -> impl Iterator<Item = &String> {
        self.root.iter().chain(&self.also_root)
    }

    fn is_culprit(&self, group: &Group) -> bool {
        has_any(group, self.culprits.iter().chain(self.roots()))
    }

    fn is_related(&self, group: &Group) -> bool {
        self.is_culprit(group) || has_any(group, self.collateral.iter())
    }

    /// What is wrong with the alarms, if anything.
    pub fn flaw(&self, findings: &[Finding], groups: &[&Group]) -> Option<String> {
        let alarms: Vec<&Finding> =
            findings.iter().filter(|it| it.severity > gdump::Severity::Note).collect();
        if self.is_healthy() {
            return alarms.first().map(|alarm| format!("false alarm: {}", alarm.title));
        }
        let Some(first) = alarms.first() else { return Some("missed".into()) };
        let named = |ids: &[String]| -> Vec<&Group> {
            groups.iter().copied().filter(|group| ids.contains(&group.id)).collect()
        };
        let all =
            |finding: &Finding| [named(&finding.groups), named(&finding.root_groups)].concat();
        let roots = named(&first.root_groups[..first.root_groups.len().min(3)]);
        let flaws = if self.test_package.is_some() {
            vec![
                (
                    (first.kind == FindingKind::Pressure) != (self.truth == "slow"),
                    "a slow suite and a hang are mixed up",
                ),
                (
                    self.truth == "stuck" && !self.leads_to_the_wait(first, &roots),
                    "it does not lead to the broken object",
                ),
            ]
        } else {
            let swept_in = named(&first.groups).iter().map(|group| group.count).sum::<u64>();
            vec![
                (
                    !all(first).iter().any(|it| self.is_culprit(it)),
                    "the first finding is not the fault",
                ),
                (
                    self.roots().next().is_some()
                        && !roots.iter().any(|it| has_any(it, self.roots())),
                    "the root is not named",
                ),
                (swept_in > 8 * self.faulty + 20, "innocents are swept in"),
                (
                    self.no_holder && roots.iter().any(|it| !self.is_culprit(it)),
                    "an innocent is blamed",
                ),
                (
                    alarms.iter().any(|alarm| !all(alarm).iter().any(|it| self.is_related(it))),
                    "an alarm is unrelated",
                ),
                (alarms.len() > 3, "one cause has many alarms"),
            ]
        };
        flaws.iter().find(|(is_so, _)| *is_so).map(|(_, flaw)| (*flaw).to_owned())
    }

    /// What is wrong with the findings about a dump that cannot settle the case.
    pub fn flaw_of_suspects(&self, findings: &[Finding], groups: &[&Group]) -> Option<String> {
        if self.is_healthy() {
            return self.flaw(findings, groups);
        }
        let mut ids =
            findings.iter().take(3).flat_map(|it| it.groups.iter().chain(&it.root_groups));
        let is_named = ids.any(|id| groups.iter().any(|it| it.id == *id && self.is_culprit(it)));
        (!is_named).then(|| "the fault is not among the first three findings".into())
    }

    fn leads_to_the_wait(&self, finding: &Finding, roots: &[&Group]) -> bool {
        let mut places =
            self.waiters.iter().chain(&self.waiters_in_project).chain([&self.function]);
        finding.look_at.as_ref().is_some_and(|frame| places.any(|it| it == frame.function()))
            || (self.breaks_a_lock()
                && roots.first().is_some_and(|it| has_any(it, [&self.function].into_iter())))
    }

    fn breaks_a_lock(&self) -> bool {
        matches!(self.operator.as_str(), "hold-lock" | "drop-unlock")
    }

    /// Whether a signal that leads from a waiter along a path is right, if the label can tell.
    pub fn is_hit(&self, waiter: &Group, path: &[&Group], is_open: bool) -> Option<bool> {
        if self.test_package.is_some() {
            let is_known = self.breaks_a_lock()
                && waiter.class == gdump::WaitClass::Lock
                && has_any(waiter, self.waiters.iter());
            return is_known.then(|| has_any(path[0], [&self.function].into_iter()));
        }
        if self.is_healthy() || !self.is_related(waiter) {
            return None;
        }
        let is_root = |group: &Group| has_any(group, self.roots());
        if self.no_holder {
            return Some(self.is_culprit(path[0]));
        }
        // The label says nothing of a root that waits for somebody else, nor of a victim whose own
        // blocker is not known. A later link that strays is a miss of its own signal.
        let is_lost_later = is_open || path.iter().any(|it| !self.is_related(it));
        if !path.iter().any(|it| is_root(it)) && self.is_related(path[0]) && is_lost_later {
            return None;
        }
        (self.roots().next().is_some() && (!is_root(waiter) || is_root(path[0])))
            .then(|| path.iter().any(|it| is_root(it)))
    }
}
