//! A list of groups, sorted and searched.

use std::sync::Arc;

use gdump::{Account, Group, GroupBy};

use super::place::{Place, Subset};
use super::table::Table;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Count,
    Wait,
    /// Those in findings first, then the unexplained, the working and the idle.
    Account,
    Growth,
}

impl Order {
    pub fn name(self) -> &'static str {
        match self {
            Self::Count => "count",
            Self::Wait => "wait",
            Self::Account => "concern",
            Self::Growth => "growth",
        }
    }

    pub fn next(self, has_growth: bool) -> Self {
        match self {
            Self::Count if has_growth => Self::Growth,
            Self::Count | Self::Growth => Self::Wait,
            Self::Wait => Self::Account,
            Self::Account => Self::Count,
        }
    }

    /// Greater comes first.
    fn rank(self, table: &Table, index: usize) -> i64 {
        let group = &table.groups[index];
        match (self, group.account) {
            (Self::Count, _) => 0,
            (Self::Wait, _) => group.longest_wait().into(),
            (Self::Growth, _) => table.growth(index),
            (Self::Account, _) if group.housekeeping => 0,
            (Self::Account, Account::InFinding) => 4,
            (Self::Account, Account::Unexplained) => 3,
            (Self::Account, Account::Working) => 2,
            (Self::Account, _) => 1,
        }
    }
}

pub struct GroupList {
    pub table: Arc<Table>,
    pub group_by: GroupBy,
    /// Indexes into the table, in the order shown.
    sorted: Vec<usize>,
    /// Those of them that match the search.
    pub found: Vec<usize>,
    /// How many goroutines they hold.
    pub goroutines: u64,
}

impl GroupList {
    /// `groups` are indexes into the table. They ascend, which puts the largest first.
    pub fn new(table: Arc<Table>, group_by: GroupBy, mut groups: Vec<usize>, order: Order) -> Self {
        if order != Order::Count {
            groups.sort_by_cached_key(|&group| -order.rank(&table, group));
        }
        Self { table, group_by, sorted: groups, found: Vec::new(), goroutines: 0 }
    }

    pub fn search(&mut self, search: &str) {
        self.found.clone_from(&self.sorted);
        self.table.index.narrow(&self.table.groups, &mut self.found, search);
        self.goroutines = self.found.iter().map(|&group| self.table.groups[group].count).sum();
    }

    pub fn group(&self, row: usize) -> Option<&Group> {
        Some(&self.table.groups[*self.found.get(row)?])
    }

    /// Where a row leads: to its stack, or to a list if it has several.
    pub fn place(&self, row: usize) -> Option<Place> {
        let group = *self.found.get(row)?;
        Some(match self.table.stacks.get(group) {
            None => Place::Stack(self.table.groups[group].id.clone()),
            Some(ids) if ids.len() == 1 => Place::Stack(ids[0].clone()),
            Some(ids) => Place::Subset(Subset::Stacks(ids.clone())),
        })
    }

    pub fn row_of(&self, id: &str) -> Option<usize> {
        let group = self.table.position(id)?;
        self.found.iter().position(|&found| found == group)
    }
}
