//! The groups of one list.

use std::sync::Arc;

use foldhash::HashMap;
use gdump::Group;

use super::search::Index;

/// Groups, ready to be searched and sorted.
pub struct Table {
    pub groups: Vec<Group>,
    /// For each group, its size in the earlier dumps and then in this one.
    pub counts: Vec<Vec<u64>>,
    pub index: Index,
    /// If the groups are coarser than by lines, the ids of the stacks in each.
    pub stacks: Vec<Arc<[String]>>,
    pub position_of_id: HashMap<String, usize>,
}

impl Table {
    pub fn new(groups: Vec<Group>, counts_of: impl Fn(&str) -> Vec<u64>) -> Self {
        Self {
            counts: groups.iter().map(|group| counts_of(&group.id)).collect(),
            index: Index::new(&groups),
            stacks: Vec::new(),
            position_of_id: groups.iter().map(|group| group.id.clone()).zip(0..).collect(),
            groups,
        }
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.position_of_id.get(id).copied()
    }

    pub fn has_growth(&self) -> bool {
        self.counts.first().is_some_and(|counts| counts.len() > 1)
    }

    /// A group's size now, less its size in the first dump.
    pub fn growth(&self, group: usize) -> i64 {
        self.groups[group].count as i64 - self.counts[group][0] as i64
    }
}
