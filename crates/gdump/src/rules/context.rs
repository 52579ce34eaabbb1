//! What the built-in rules share while they run.

use std::rc::Rc;

use crate::evidence::{Chain, Cohort};
use crate::graph::Graph;
use crate::model::{Model, Stack};
use crate::{Analysis, Finding};

pub(crate) struct Context<'a> {
    pub analysis: &'a Analysis,
    pub model: &'a Model,
    pub graph: &'a Graph,
    chains: Vec<Rc<Chain<'a>>>,
    explained: Vec<bool>,
    findings: Vec<Finding>,
}

impl<'a> Context<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        let chains = Chain::all(analysis).into_iter().map(Rc::new).collect();
        let explained = vec![false; analysis.groups().len()];
        Self {
            analysis,
            model: &analysis.model,
            graph: analysis.graph(),
            chains,
            explained,
            findings: Vec::new(),
        }
    }

    pub fn is_explained(&self, stack: Stack<'_>) -> bool {
        self.explained[stack.index]
    }

    /// The groups that no finding is about yet, and that pass a test.
    pub fn open_stacks(&self, test: impl Fn(Stack<'a>) -> bool) -> Vec<Stack<'a>> {
        self.model.stacks().filter(|&stack| !self.is_explained(stack) && test(stack)).collect()
    }

    /// Those groups in cohorts, as far as the cohorts are large enough to be a leak.
    pub fn open_cohorts(&self, test: impl Fn(Stack<'a>) -> bool) -> Vec<Cohort<'a>> {
        let mut cohorts = Cohort::gather(self.open_stacks(test).into_iter());
        cohorts.retain(|cohort| cohort.count >= self.model.thresholds().leak_count);
        cohorts
    }

    /// The chains whose cause no finding is about yet.
    pub fn open_chains(&self) -> Vec<Rc<Chain<'a>>> {
        self.chains.iter().filter(|chain| !self.is_explained(chain.end())).cloned().collect()
    }

    /// Reports what `judge` makes of each open chain.
    pub fn judge_chains(&mut self, judge: impl Fn(&Chain<'a>) -> Option<Finding>) {
        for chain in self.open_chains() {
            if let Some(finding) = judge(&chain) {
                self.report(finding, &chain.members);
            }
        }
    }

    /// Records a finding, and that it explains these groups.
    pub fn report(&mut self, finding: Finding, explains: &[Stack<'_>]) {
        self.explain(explains);
        self.findings.push(finding);
    }

    pub fn explain(&mut self, stacks: &[Stack<'_>]) {
        stacks.iter().for_each(|stack| self.explained[stack.index] = true);
    }

    /// Whether most of a group was started by goroutines that a finding is about, one each, and so
    /// piles up only because they do.
    pub fn follows_from_explained(&self, stack: Stack<'_>) -> bool {
        let from_explained =
            self.graph.parents(stack.index).filter(|kin| self.explained[kin.group]);
        let (children, parents) = from_explained.fold((0, 0), |(children, parents), kin| {
            (children + kin.children, parents + kin.parents)
        });
        2 * children >= stack.count && 4 * parents >= children
    }

    pub fn into_findings(self) -> Vec<Finding> {
        self.findings
    }
}
