//! What `gdump summarize --format json` prints, as types.

use foldhash::HashSet;
use gdump_parse::{
    Contents, Crash, Dump, Format, Position, Producer, Race, Timestamp, WaitClass, Warning,
};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::account::{Accounts, Suspect};
use crate::analysis::Analysis;
use crate::analyzer::Analyzer;
use crate::baseline::Baseline;
use crate::compare;
use crate::display::number;
use crate::finding::{Finding, FindingKind};
use crate::group::{Controller, Group, ThingCount};
use crate::infer::{BACKLOG, YOUNG};
use crate::secrets::{mask, mask_warning};
use crate::snapshot::Snapshot;
use crate::verdict::{Health, Ignored, SCHEMA_VERSION, Verdict};
use crate::view::{TreeNode, View};

/// The lower edges of the histogram of waits, in minutes.
const WAIT_EDGES: [u32; 6] = [0, 1, 3, 10, 60, 24 * 60];

/// Everything found in some inputs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Report {
    /// See [`SCHEMA_VERSION`].
    pub schema_version: u32,
    /// The dumps in input order, and then what was logged beside them.
    pub dumps: Vec<DumpReport>,
    /// The distinct data races.
    pub races: Vec<Race>,
    /// The findings that belong to no dump: one for each race.
    pub findings: Vec<Finding>,
    /// What was cut, damaged or unreadable.
    pub warnings: Vec<Warning>,
    /// If there are several dumps, the comparison that fits them.
    pub comparison: Option<Comparison>,
    /// The findings that a baseline has accepted. They let this report serve as a baseline too.
    #[serde(default)]
    pub accepted: Vec<Finding>,
    /// How many of the races the configuration ignores. Each verdict counts its own ignored findings.
    #[serde(default)]
    pub ignored_races: u64,
    /// How many repeats the reader has left out.
    #[doc(hidden)]
    #[serde(skip)]
    pub repeats: u64,
}

/// The ways to compare dumps.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Comparison {
    /// They are of one process, or can be, for [`compare`].
    Diff,
    /// They are of different processes, for [`fleet`](crate::fleet).
    Fleet,
    /// A value from a later release, in a report that was read.
    #[serde(other)]
    Other,
}

/// What was found in one dump.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DumpReport {
    /// The name of the input.
    pub source: String,
    /// Its number in the input, if it was picked by that, as with `--dump`.
    #[serde(default)]
    pub number: Option<usize>,
    /// Where in it the dump starts.
    pub position: Position,
    /// When the dump was taken, if that is known.
    pub time: Option<Timestamp>,
    /// How it was written.
    pub format: Format,
    /// What wrote it.
    pub producer: Producer,
    /// The panic, fatal error or signal that led to it.
    pub crash: Option<Crash>,
    /// Whether goroutines are known to be missing.
    pub cut: bool,
    /// Whether the same dump was printed earlier in the input, and this one was not picked.
    pub repeat: bool,
    /// Whether it is no dump of the process, but was logged beside one: the stack of `debug.Stack`,
    /// a recovered panic or a report of go-deadlock.
    #[serde(default)]
    pub aside: bool,
    /// Whether it is the latest of several dumps of one process, and was judged with the others.
    #[serde(default)]
    pub compared: bool,
    /// Whether it is an earlier one of those dumps, so that the verdict of the latest replaces its own.
    #[serde(default)]
    pub superseded: bool,
    /// The package whose tests the process runs, if it is a test binary.
    #[serde(default)]
    pub test_package: Option<String>,
    /// How many goroutines the dump has, hidden ones included.
    pub goroutines: u64,
    /// How many of them the filter hid from `groups` and `tree`.
    pub hidden: u64,
    /// How many groups the dump has, before any filter or regrouping.
    pub stacks: u64,
    /// The longest wait in minutes, if any is shown.
    pub longest_wait_minutes: Option<u32>,
    /// How many goroutines are in each state, commonest first.
    pub states: IndexMap<String, u64>,
    /// How many have waited how long. Empty if no wait is shown.
    pub waits: Vec<WaitBucket>,
    /// The library objects that the goroutines belong to.
    pub things: Vec<ThingCount>,
    /// The controllers whose workers the dump shows, those with the most busy workers first.
    #[serde(default)]
    pub controllers: Vec<Controller>,
    /// Whether anything is wrong.
    pub verdict: Verdict,
    /// How the goroutines are accounted for.
    #[serde(default)]
    pub accounts: Accounts,
    /// The first twenty of the groups with unexplained goroutines, likeliest first.
    #[serde(default)]
    pub suspects: Vec<Suspect>,
    /// The findings, most important first. No filter changes them.
    pub findings: Vec<Finding>,
    /// The groups that pass the filter, largest first unless sorted otherwise.
    pub groups: Vec<Group>,
    /// Who started whom, if the view asked for it.
    pub tree: Vec<TreeNode>,
}

/// One bar of the histogram of waits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct WaitBucket {
    /// The shortest wait in it. It ends where the next begins.
    pub from_minutes: u32,
    /// How many goroutines it holds.
    pub count: u64,
}

impl Report {
    /// Every finding that stands: those of the races, then those of each dump that
    /// [has a say](DumpReport::has_a_say).
    pub fn all_findings(&self) -> impl Iterator<Item = &Finding> {
        let dumps = self.dumps.iter().filter(|dump| dump.has_a_say());
        self.findings.iter().chain(dumps.flat_map(|dump| &dump.findings))
    }

    /// Moves the findings that a baseline accepts to `accepted`, and gives each verdict anew.
    pub fn apply_baseline(&mut self, baseline: &Baseline) {
        self.accepted.extend(take_accepted(&mut self.findings, baseline));
        for dump in &mut self.dumps {
            let accepted = take_accepted(&mut dump.findings, baseline);
            if accepted.is_empty() {
                continue;
            }
            let Verdict { health, limits, ignored: count, .. } = dump.verdict.clone();
            let ignored = Ignored { count, is_of_weight: count > 0 && health != Health::Healthy };
            dump.verdict = Verdict::new(&dump.findings, ignored, limits, "");
            if !dump.findings.iter().any(Finding::is_of_weight) {
                dump.verdict.headline =
                    Verdict::headline("No new findings.", &dump.findings, count);
            }
            if dump.has_a_say() {
                self.accepted.extend(accepted);
            }
        }
    }
}

/// Takes out the findings that a baseline accepts, and tells those that have only outgrown it so.
fn take_accepted(findings: &mut Vec<Finding>, baseline: &Baseline) -> Vec<Finding> {
    let accepted = findings.extract_if(.., |finding| baseline.accepts(finding)).collect();
    for finding in findings {
        if let Some(known) = baseline.known_count(finding) {
            let (known, now) = (number(known), number(finding.count));
            finding
                .evidence
                .push(format!("it has grown since the baseline, from {known} to {now}"));
        }
    }
    accepted
}

impl DumpReport {
    /// Whether its findings stand: it is no repeat, and no later dump of its process speaks for it.
    pub fn has_a_say(&self) -> bool {
        !self.repeat && !self.superseded
    }

    /// Whether it has no alarm, but a suspect that dumps which are some seconds later could settle.
    #[doc(hidden)]
    pub fn needs_time(&self) -> bool {
        // Goroutines rest in most waits, but not in these.
        let is_odd = |group: &&Group| matches!(group.class, WaitClass::Lock | WaitClass::Send);
        let odd: HashSet<&String> = self.groups.iter().filter(is_odd).map(|it| &it.id).collect();
        let is_young = |finding: &Finding| {
            finding.against.iter().any(|it| it == YOUNG || it == BACKLOG)
                && (finding.unsettled || finding.groups.iter().any(|it| odd.contains(it)))
        };
        !self.findings.iter().any(Finding::is_alarm) && self.findings.iter().any(is_young)
    }
}

impl Analyzer {
    /// Analyses every dump and race report of an input.
    ///
    /// If the dumps are of one process, the latest is judged as [`compare::diff`] judges it.
    pub fn report(&self, mut contents: Contents, view: &View) -> Report {
        let mut report = self.report_of_races(contents.races, contents.warnings);
        if contents.dumps.iter().any(|dump| dump.skipped_after() > 0) {
            for (index, dump) in contents.dumps.iter_mut().enumerate() {
                if !dump.is_repeat() {
                    dump.pick(index + 1 + report.repeats as usize);
                }
                report.repeats += dump.skipped_after();
            }
        }
        let is_alone = contents.dumps.len() == 1;
        let (mut pairs, mut of_one_process, mut undecided) = (0, 0, 0);
        let mut is_one_program = true;
        // The dumps that are of one process so far, each with its place in the report.
        let (mut of_series, mut places) = (Vec::new(), Vec::new());
        let mut analyses = contents.dumps.into_iter().map(|dump| self.analyze(dump)).peekable();
        while let Some(analysis) = analyses.next() {
            if let Some(next) = analyses.peek().filter(|next| !next.dump().is_repeat()) {
                pairs += 1;
                if !compare::can_be_of_one_process(&analysis, next) {
                    is_one_program &= compare::are_of_one_program(&analysis, next);
                } else if compare::are_of_one_age(&analysis, next) {
                    undecided += 1;
                } else {
                    of_one_process += 1;
                }
            }
            // Profiles of two replicas look like two of one process, so only ids make a series.
            let has_ids = analysis.snapshot.clock.newest_id > 0;
            let is_series = is_one_program && 2 * of_one_process > pairs;
            if is_alone || !has_ids || !is_series || analysis.dump().is_repeat() {
                report.dumps.push(analysis.into_report(view));
            } else {
                places.push(report.dumps.len());
                report.dumps.push(analysis.report(view));
                of_series.push(analysis);
            }
        }
        let is_series = is_one_program && 2 * of_one_process > pairs;
        let fitting = if is_one_program && 2 * (of_one_process + undecided) > pairs {
            Comparison::Diff
        } else {
            Comparison::Fleet
        };
        report.comparison = (pairs > 0).then_some(fitting);
        let order = compare::put_in_order(&mut of_series);
        let mut series = compare::Series::new(View::default());
        series.extend(of_series.into_iter().filter(|_| is_series));
        if let Some((&at, earlier)) = order[series.before_restart()..].split_last()
            && let Some(latest) = series.into_analyses().pop()
        {
            for &at in earlier {
                let dump = &mut report.dumps[places[at]];
                dump.superseded = dump.findings.iter().all(|it| it.kind != FindingKind::Crash);
            }
            let is_compared = latest.verdict.is_some();
            report.dumps[places[at]] =
                DumpReport { compared: is_compared, ..latest.into_report(view) };
        }
        report.dumps.extend(self.aside_reports(contents.asides, view));
        report
    }

    /// The report of only the last of some samples of one process, which is judged with the others.
    #[doc(hidden)]
    pub fn report_of_samples(&self, samples: Contents, view: &View) -> Report {
        let mut report = self.report_of_races(samples.races, samples.warnings);
        let mut series = compare::Series::new(View::default());
        series.extend(samples.dumps.into_iter().map(|dump| self.analyze(dump)));
        if let Some(latest) = series.into_analyses().pop() {
            let compared = latest.verdict.is_some();
            report.dumps.push(DumpReport { compared, ..latest.into_report(view) });
        }
        report
    }

    fn aside_reports(&self, asides: Vec<Dump>, view: &View) -> Vec<DumpReport> {
        let report = |aside| DumpReport { aside: true, ..self.analyze(aside).into_report(view) };
        asides.into_iter().map(report).collect()
    }

    /// Runs [`Analyzer::leaks`] on every dump of an input. Each is compared with the last of
    /// `since` that is of the same package's tests, or else with the last of all.
    pub fn leak_report(&self, contents: Contents, since: &[Dump], view: &View) -> Report {
        let package = |dump: &Dump| {
            let snapshot = Snapshot::new(dump.clone(), self.config.clone());
            snapshot.test_package().map(str::to_owned)
        };
        let packages: Vec<_> = since.iter().map(package).collect();
        let mut report = self.report_of_races(contents.races, contents.warnings);
        for dump in contents.dumps {
            let own = (since.len() > 1).then(|| package(&dump));
            let earlier = packages.iter().rposition(|it| Some(it) == own.as_ref());
            let earlier = earlier.map(|at| &since[at]).or(since.last());
            report.dumps.push(self.leaks(dump, earlier).into_report(view));
        }
        report
    }

    fn report_of_races(&self, races: Vec<Race>, mut warnings: Vec<Warning>) -> Report {
        warnings.iter_mut().for_each(mask_warning);
        let findings = self.race_findings(&races);
        Report {
            schema_version: SCHEMA_VERSION,
            dumps: Vec::new(),
            ignored_races: (races.len() - findings.len()) as u64,
            findings,
            races,
            warnings,
            comparison: None,
            accepted: Vec::new(),
            repeats: 0,
        }
    }
}

impl Analysis {
    /// The analysis as plain data, with its groups as the view shows them.
    pub fn report(&self, view: &View) -> DumpReport {
        let mut groups = self.view_groups(view);
        for group in groups.iter_mut().filter(|_| view.why) {
            group.why = self.why(group);
        }
        let shown: u64 = groups.iter().map(|group| group.count).sum();
        DumpReport {
            hidden: self.snapshot.total - shown,
            groups,
            ..self.report_without_groups(view)
        }
    }

    /// The same, without copying the groups if the view leaves them as they are.
    fn into_report(self, view: &View) -> DumpReport {
        if *view != (View { tree: view.tree, ..View::default() }) {
            return self.report(view);
        }
        let report = self.report_without_groups(view);
        DumpReport { groups: self.snapshot.grouping.groups, ..report }
    }

    fn report_without_groups(&self, view: &View) -> DumpReport {
        let (snapshot, dump) = (&self.snapshot, self.dump());
        let mut states: IndexMap<&str, u64, foldhash::fast::RandomState> = IndexMap::default();
        for group in self.groups() {
            *states.entry(group.state.as_deref().unwrap_or("unknown")).or_default() += group.count;
        }
        states.sort_by(|_, a, _, b| b.cmp(a));

        let longest_wait = snapshot.clock.longest_wait;
        let edges = WAIT_EDGES.iter().filter(|&&edge| edge <= longest_wait && longest_wait > 0);
        let mut waits: Vec<WaitBucket> =
            edges.map(|&from_minutes| WaitBucket { from_minutes, count: 0 }).collect();
        for (&minutes, &count) in &snapshot.grouping.waits {
            if let Some(bucket) = waits.iter_mut().rfind(|bucket| bucket.from_minutes <= minutes) {
                bucket.count += count;
            }
        }

        let mut findings = self.findings.clone();
        if let Some(crash) = findings.iter_mut().find(|it| it.kind == FindingKind::Crash)
            && dump.skipped_repeats() > 0
        {
            let times = number(dump.skipped_repeats() + 1);
            crash
                .evidence
                .push(format!("the input has this crash, with the same stacks, {times} times"));
        }

        DumpReport {
            source: dump.source().to_owned(),
            number: dump.number(),
            position: dump.position(),
            time: dump.time().cloned(),
            format: dump.format(),
            producer: dump.producer(),
            crash: dump.crash().map(masked),
            cut: dump.is_cut(),
            repeat: dump.is_repeat(),
            aside: false,
            compared: false,
            superseded: false,
            test_package: snapshot.test_package().map(str::to_owned),
            goroutines: snapshot.total,
            hidden: 0,
            stacks: self.groups().len() as u64,
            longest_wait_minutes: (longest_wait > 0).then_some(longest_wait),
            states: states.into_iter().map(|(state, count)| (state.to_owned(), count)).collect(),
            waits,
            things: snapshot.census.summary(snapshot),
            controllers: self.controllers(),
            verdict: self.verdict(),
            accounts: self.accounts(),
            suspects: self.suspects().to_vec(),
            findings,
            groups: Vec::new(),
            tree: if view.tree { self.tree(&view.filter) } else { Vec::new() },
        }
    }
}

fn masked(crash: &Crash) -> Crash {
    let mut crash = crash.clone();
    for line in crash.details.iter_mut().chain([&mut crash.message]) {
        *line = mask(line).into_owned();
    }
    crash
}
