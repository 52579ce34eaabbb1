//! One dump, grouped, linked and judged.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

use gdump_parse::{Dump, Goroutine, GoroutineId};

use crate::account::{Accounts, Suspect};
use crate::catalog::FunctionPattern;
use crate::evidence::History;
use crate::finding::{Finding, Step};
use crate::graph::Graph;
use crate::group::{Controller, Group};
use crate::infer::{self, Inference};
use crate::rules::{self, Candidate, Context, RuleInfo};
use crate::snapshot::{GroupRef, Snapshot};
use crate::triage;
use crate::verdict::{Ignored, Verdict};

/// A dump with its groups, its graph and its findings.
#[derive(Debug)]
pub struct Analysis {
    pub(crate) snapshot: Snapshot,
    pub(crate) inference: Inference,
    pub(crate) findings: Vec<Finding>,
    own_rules: AssertUnwindSafe<OwnRules>,
    /// What the earlier dumps of a series add.
    history: Option<History>,
    /// The findings that the configuration ignores.
    pub(crate) ignored: Vec<Finding>,
    /// The verdict, if it is that of a series or of a leak gate.
    pub(crate) verdict: Option<Verdict>,
    accounts: Accounts,
    suspects: Vec<Suspect>,
    /// Each parent id with the row of one child, sorted.
    children: OnceLock<Vec<(GoroutineId, u32)>>,
}

/// Groups that wait, directly or not, for one cause.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Chain<'a> {
    /// All of them, largest first.
    pub groups: Vec<&'a Group>,
    /// The groups thought to be the cause, likeliest first.
    pub roots: Vec<&'a Group>,
    /// Who waits for whom, from the main victims to the cause.
    pub steps: Vec<Step>,
    /// Whether the groups at its end wait for each other.
    pub is_cycle: bool,
}

/// A rule of your own. Give it a name with a slash in it, such as `acme/idle-shards`.
///
/// Any `Fn(&Analysis) -> Vec<Finding>` is one.
pub trait Rule: Send + Sync {
    /// Looks at a dump that the built-in rules have already seen. In a series it is called again
    /// for the last dump, with what the earlier ones add.
    ///
    /// Its findings are weighed like the built-in ones. Of two about the same goroutines the more
    /// severe stands, or else yours, and its evidence names the other. A crash always stands.
    fn check(&self, analysis: &Analysis) -> Vec<Finding>;

    /// The rule's name and documentation, for [`Analyzer::rules`](crate::Analyzer::rules).
    fn info(&self) -> Option<RuleInfo> {
        None
    }
}

impl<F: Fn(&Analysis) -> Vec<Finding> + Send + Sync> Rule for F {
    fn check(&self, analysis: &Analysis) -> Vec<Finding> {
        self(analysis)
    }
}

#[derive(Clone, Default)]
pub(crate) struct OwnRules(pub Vec<Arc<dyn Rule>>);

impl fmt::Debug for OwnRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|rule| Some(rule.info()?.name))).finish()
    }
}

impl Analysis {
    /// Judges a snapshot by the built-in rules and these.
    pub(crate) fn new(snapshot: Snapshot, own_rules: OwnRules, history: Option<History>) -> Self {
        let own_rules = AssertUnwindSafe(own_rules);
        let mut analysis = Self { own_rules, ..Self::unjudged(snapshot, history) };
        analysis.judge();
        analysis
    }

    pub(crate) fn unjudged(snapshot: Snapshot, history: Option<History>) -> Self {
        Self {
            inference: infer::infer(&snapshot, history.as_ref()),
            snapshot,
            findings: Vec::new(),
            own_rules: AssertUnwindSafe(OwnRules::default()),
            history,
            ignored: Vec::new(),
            verdict: None,
            accounts: Accounts::default(),
            suspects: Vec::new(),
            children: OnceLock::new(),
        }
    }

    /// Replaces the findings and the accounts.
    pub(crate) fn adopt(&mut self, outcome: triage::Outcome) {
        for (group, account) in self.snapshot.grouping.groups.iter_mut().zip(outcome.ledger.groups)
        {
            group.account = account;
        }
        (self.accounts, self.suspects) = (outcome.ledger.totals, outcome.ledger.suspects);
        (self.findings, self.ignored) = (outcome.findings, outcome.ignored);
    }

    fn judge(&mut self) {
        self.adopt(triage::run(self.context(), Vec::new()));
        let own = self.own_candidates();
        if !own.is_empty() {
            self.adopt(triage::run(self.context(), own));
        }
    }

    fn own_candidates(&self) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for rule in &self.own_rules.0.0 {
            for mut finding in rule.check(self) {
                if let Some(info) = rule.info().filter(|_| finding.advice.is_empty()) {
                    info.fix.clone_into(&mut finding.advice);
                }
                candidates.push(triage::own_candidate(&self.snapshot, finding));
            }
        }
        candidates
    }

    /// Judges it again, as the last dump of a series.
    pub(crate) fn add_history(&mut self, history: History) {
        self.inference = infer::infer(&self.snapshot, Some(&history));
        self.history = Some(history);
        self.judge();
    }

    /// What [`Self::add_history`] would give.
    pub(crate) fn outcome_with(&self, history: History) -> triage::Outcome {
        if self.own_rules.0.0.is_empty() {
            let (snapshot, history) = (&self.snapshot, Some(&history));
            let inference = &infer::infer(snapshot, history);
            return triage::run(Context { snapshot, inference, history }, Vec::new());
        }
        // They look at a whole analysis, so they need a copy.
        let Snapshot { dump, config, source, .. } = &self.snapshot;
        let mut snapshot = Snapshot::new(dump.clone(), config.clone());
        source.iter().for_each(|source| snapshot.read_code(source));
        let mut copy = Self::new(snapshot, OwnRules::default(), Some(history));
        copy.own_rules.0 = self.own_rules.0.clone();
        triage::run(copy.context(), copy.own_candidates())
    }

    /// The verdict that its findings give, with these limits.
    pub(crate) fn verdict_with(&self, limits: Vec<String>, all_clear: &str) -> Verdict {
        let verdict = Verdict::new(&self.findings, Ignored::of(&self.ignored), limits, all_clear);
        match self.suspects.first() {
            Some(suspect) if verdict.ignored == 0 => verdict.leading_with(&suspect.description),
            _ => verdict,
        }
    }

    pub(crate) fn context(&self) -> Context<'_> {
        Context {
            snapshot: &self.snapshot,
            inference: &self.inference,
            history: self.history.as_ref(),
        }
    }

    /// The dump that was analysed.
    pub fn dump(&self) -> &Dump {
        &self.snapshot.dump
    }

    /// The groups, largest first.
    pub fn groups(&self) -> &[Group] {
        &self.snapshot.grouping.groups
    }

    /// The group with this id.
    pub fn group(&self, id: &str) -> Option<&Group> {
        self.snapshot.group_by_id(id).map(|group| group.data)
    }

    /// The groups with a function on their stack that the pattern matches, largest first.
    pub fn groups_matching<'a>(
        &'a self,
        pattern: &FunctionPattern,
    ) -> impl Iterator<Item = &'a Group> + use<'a> {
        self.snapshot.groups_matching(std::slice::from_ref(pattern)).map(|group| group.data)
    }

    /// A group's size in each dump of the series that this one ends, oldest first. It is `None` for
    /// a dump that was judged alone.
    pub fn counts(&self, group: &Group) -> Option<Vec<u64>> {
        let group = self.snapshot.group_by_id(&group.id)?;
        self.history.as_ref()?.counts_of(&[group.index], group.count)
    }

    /// Who started whom, and who waits for what.
    pub fn graph(&self) -> &Graph {
        &self.inference.graph
    }

    /// Every chain of goroutines that are parked in the middle of a job, whether or not it is a
    /// finding. A group that is not known to wait for another is a chain by itself.
    pub fn chains(&self) -> impl Iterator<Item = Chain<'_>> {
        self.context().chains().map(|chain| Chain {
            groups: chain.groups().map(|group| group.data).collect(),
            roots: chain.roots().into_iter().map(|group| group.data).collect(),
            steps: chain.steps(),
            is_cycle: !chain.cycle().is_empty(),
        })
    }

    /// How many goroutines are working, idle, in a finding, and unexplained.
    /// Each group has its own [`account`](Group::account).
    pub fn accounts(&self) -> Accounts {
        self.accounts
    }

    /// The first twenty of the groups with unexplained goroutines, likeliest first.
    pub fn suspects(&self) -> &[Suspect] {
        &self.suspects
    }

    /// The controllers whose workers the dump shows, those with the most busy workers first.
    pub fn controllers(&self) -> Vec<Controller> {
        infer::controllers(&self.snapshot)
    }

    /// The findings, most important first. A [`Rule`](crate::Rule) sees only the built-in ones.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Whether anything is wrong, and what the dump could not show.
    pub fn verdict(&self) -> Verdict {
        let of_one_dump = || self.verdict_with(self.snapshot.limits(), Verdict::ALL_CLEAR);
        self.verdict.clone().unwrap_or_else(of_one_dump)
    }

    /// Why a group got its verdict: what it is for, whether it is stuck, and whom it waits for.
    pub fn why(&self, group: &Group) -> Vec<String> {
        let Some(group) = self.snapshot.group_by_id(&group.id) else { return Vec::new() };
        let mut lines = rules::why(self.context(), group);
        for finding in &self.findings {
            if finding.groups.iter().chain(&finding.symptom_groups).any(|id| *id == group.id) {
                lines.push(format!(
                    "finding: {}, under the rule {}",
                    finding.severity, finding.rule
                ));
            }
        }
        lines
    }

    /// The goroutine with this id.
    pub fn goroutine(&self, id: GoroutineId) -> Option<Goroutine<'_>> {
        self.snapshot.goroutine(id)
    }

    /// The group of one of this dump's goroutines.
    ///
    /// # Panics
    ///
    /// May panic if the goroutine is of another dump.
    pub fn group_of(&self, goroutine: Goroutine<'_>) -> &Group {
        &self.groups()[self.snapshot.index_of(goroutine)]
    }

    /// The goroutines of a group, by ascending id.
    pub fn members<'a>(&'a self, group: &Group) -> impl Iterator<Item = Goroutine<'a>> + use<'a> {
        self.snapshot.group_by_id(&group.id).into_iter().flat_map(GroupRef::members)
    }

    /// The goroutine that started this one, if the dump names it and it is still alive.
    pub fn parent_of(&self, goroutine: Goroutine<'_>) -> Option<Goroutine<'_>> {
        self.goroutine(goroutine.parent_id()?)
    }

    /// The goroutines that name this one as their parent.
    pub fn children_of<'a>(
        &'a self,
        goroutine: Goroutine<'_>,
    ) -> impl Iterator<Item = Goroutine<'a>> + use<'a> {
        let all = self.children.get_or_init(|| {
            let pair = |child: Goroutine<'_>| Some((child.parent_id()?, child.index() as u32));
            let mut all: Vec<_> = self.dump().goroutines().filter_map(pair).collect();
            all.sort_unstable();
            all
        });
        let id = goroutine.id();
        let later = &all[all.partition_point(|(parent, _)| Some(*parent) < id)..];
        later
            .iter()
            .take_while(move |(parent, _)| Some(*parent) == id)
            .filter_map(|(_, row)| self.dump().goroutine(*row as usize))
    }
}
