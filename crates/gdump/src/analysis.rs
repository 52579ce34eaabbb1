//! One dump, grouped, linked and judged.

use std::sync::OnceLock;

use foldhash::HashMap;

use crate::graph::Graph;
use crate::model::{Census, GroupIndex, Model, Stack, limits};
use crate::{Config, Dump, Finding, Goroutine, GoroutineId, Group, Verdict};

/// A dump with its groups, its graph and its findings.
#[derive(Debug)]
pub struct Analysis {
    pub(crate) model: Model,
    pub(crate) census: Census,
    pub(crate) findings: Vec<Finding>,
    graph: Graph,
    by_id: OnceLock<HashMap<String, GroupIndex>>,
    /// Each parent id with the row of one child, sorted.
    children: OnceLock<Vec<(GoroutineId, u32)>>,
}

impl Analysis {
    /// Everything but the findings.
    pub(crate) fn new(dump: Dump, config: Config) -> Self {
        let model = Model::new(dump, config);
        let (census, graph) = (Census::new(&model), Graph::new(&model));
        Self {
            model,
            census,
            findings: Vec::new(),
            graph,
            by_id: OnceLock::new(),
            children: OnceLock::new(),
        }
    }

    /// The dump that was analysed.
    pub fn dump(&self) -> &Dump {
        &self.model.dump
    }

    /// The groups, largest first.
    pub fn groups(&self) -> &[Group] {
        &self.model.grouping.groups
    }

    /// The group with this id.
    pub fn group(&self, id: &str) -> Option<&Group> {
        self.stack_by_id(id).map(|stack| stack.group)
    }

    /// Who started whom, and who waits for what.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The findings, most important first. A [`Rule`](crate::Rule) sees those made before it.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Whether anything is wrong, and what the dump could not show.
    pub fn verdict(&self) -> Verdict {
        Verdict::new(&self.findings, limits::of(&self.model), Verdict::ALL_CLEAR)
    }

    /// The goroutine with this id.
    pub fn goroutine(&self, id: GoroutineId) -> Option<Goroutine<'_>> {
        self.model.goroutine(id)
    }

    /// The group of one of this dump's goroutines.
    ///
    /// # Panics
    ///
    /// May panic if the goroutine is of another dump.
    pub fn group_of(&self, goroutine: Goroutine<'_>) -> &Group {
        &self.groups()[self.model.index_of(goroutine)]
    }

    /// The goroutines of a group, by ascending id.
    pub fn members<'a>(&'a self, group: &Group) -> impl Iterator<Item = Goroutine<'a>> + use<'a> {
        self.stack_by_id(&group.id).into_iter().flat_map(Stack::members)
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

    pub(crate) fn stack_by_id(&self, id: &str) -> Option<Stack<'_>> {
        let by_id = self.by_id.get_or_init(|| {
            self.model.stacks().map(|stack| (stack.id.clone(), stack.index)).collect()
        });
        by_id.get(id).map(|&index| self.model.stack(index))
    }
}
