//! The groups and the tree that a filter and a grouping give. With very many stacks they take
//! longer to make than a key may, so that happens on another thread.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use gdump::{Analysis, Filter, Group, GroupBy, TreeNode, View};

use super::Dumps;
use super::table::Table;

#[derive(Clone)]
pub struct Request {
    pub dumps: Arc<Dumps>,
    pub subject: usize,
    pub view: View,
}

pub struct Listing {
    pub request: Request,
    pub table: Arc<Table>,
    pub tree: Arc<[TreeNode]>,
}

impl Listing {
    pub fn new(request: Request) -> Self {
        let Request { dumps, subject, view } = &request;
        dumps.prepare(*subject);
        let table = match dumps.whole_table(*subject) {
            Some(whole) if view.filter.is_empty() && view.group_by == GroupBy::Lines => {
                whole.clone()
            }
            _ => Arc::new(table_of_view(dumps, *subject, view)),
        };
        let tree = dumps.analysis(*subject).map(|analysis| analysis.tree(&view.filter));
        Self { table, tree: tree.unwrap_or_default().into(), request }
    }
}

fn table_of_view(dumps: &Dumps, subject: usize, view: &View) -> Table {
    let groups_of = |subject: usize, view: &View| {
        dumps.analysis(subject).map(|analysis| analysis.report(view).groups).unwrap_or_default()
    };
    // A group that is listed now is counted in earlier dumps too, whatever was thought of it then.
    let mut earlier_view = view.clone();
    if view.group_by == GroupBy::Lines {
        earlier_view.filter = filter_of_members(&view.filter);
    }
    let mut sizes: Vec<HashMap<String, u64>> = Vec::new();
    for earlier in dumps.earlier(subject) {
        let groups = groups_of(earlier, &earlier_view);
        sizes.push(groups.into_iter().map(|group| (group.id, group.count)).collect());
    }
    let groups = groups_of(subject, view);
    sizes.push(groups.iter().map(|group| (group.id.clone(), group.count)).collect());
    let mut stacks = Vec::new();
    if let Some(analysis) = dumps.analysis(subject).filter(|_| view.group_by != GroupBy::Lines) {
        stacks = stacks_in(analysis, &groups);
    }
    let counts_of = |id: &str| sizes.iter().map(|of| of.get(id).copied().unwrap_or(0)).collect();
    Table { stacks, ..Table::new(groups, counts_of) }
}

/// A profile has no goroutine ids to find the stacks by, so it gives only the commonest of each.
fn stacks_in(analysis: &Analysis, coarse_groups: &[Group]) -> Vec<Arc<[String]>> {
    let by_frames: HashMap<_, &String> =
        analysis.groups().iter().map(|group| (group.frames.as_ptr(), &group.id)).collect();
    let mut stacks = Vec::new();
    for coarse in coarse_groups {
        let mut ids: HashSet<&String> = HashSet::default();
        for goroutine in coarse.goroutine_ids.iter().filter_map(|&id| analysis.goroutine(id)) {
            ids.insert(&analysis.group_of(goroutine).id);
        }
        if ids.is_empty() {
            ids.extend(by_frames.get(&coarse.frames.as_ptr()));
        }
        stacks.push(ids.into_iter().cloned().collect());
    }
    stacks
}

/// The part of a filter that can tell the goroutines of one group apart.
fn filter_of_members(filter: &Filter) -> Filter {
    let mut of_members = Filter::default();
    of_members.min_wait_minutes = filter.min_wait_minutes;
    of_members.labels.clone_from(&filter.labels);
    of_members.ids.clone_from(&filter.ids);
    of_members
}
