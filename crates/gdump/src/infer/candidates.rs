//! Finds the groups that are worth weighing as the blocker of some waiters.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::inference::Inference;
use super::level::Level;
use super::wait::Wait;
use crate::catalog::Role;
use crate::evidence::Waiters;
use crate::snapshot::{GroupIndex, GroupRef, ScopeId, Snapshot};
use crate::tuning::sample;

/// The groups that the catalog does not know as idle, by what is on their stacks.
pub(super) struct Candidates<'a> {
    snapshot: &'a Snapshot,
    /// By the packages on their stacks.
    by_package: HashMap<ScopeId, Vec<GroupIndex>>,
    /// Those that are stuck by themselves, and not on a lock.
    stuck: Vec<GroupIndex>,
    /// Those that keep a pool's slot, or handle a request or a stream.
    by_role: Vec<GroupIndex>,
    limit: usize,
}

impl<'a> Candidates<'a> {
    pub fn new(snapshot: &'a Snapshot, inference: &Inference, objects: usize) -> Self {
        let (least, most) = sample::CANDIDATES_EACH;
        let limit = (sample::CANDIDATES / objects.max(1)).clamp(least, most);
        let mut groups: Vec<GroupRef<'a>> =
            snapshot.groups().filter(|group| !group.idle && !group.housekeeping).collect();
        // The lists are cut short, so the likeliest blockers come first.
        groups.sort_by_cached_key(|&group| {
            let activity = inference.activity(group);
            let is_likely = activity.is_held_up() && activity.wait != Wait::Lock;
            (!is_likely, group.count, Reverse(group.longest_wait()))
        });

        let mut index = Self {
            snapshot,
            by_package: HashMap::default(),
            stuck: Vec::new(),
            by_role: Vec::new(),
            limit,
        };
        for group in groups {
            let add = |list: &mut Vec<GroupIndex>| {
                if list.len() < limit && list.last() != Some(&group.index) {
                    list.push(group.index);
                }
            };
            let activity = inference.activity(group);
            for function in group.functions().skip(group.facts.site).chain(group.creator()) {
                add(index.by_package.entry(function.package).or_default());
            }
            if inference.concern(group).level == Level::Alarm && activity.wait != Wait::Lock {
                add(&mut index.stuck);
            }
            if group.has_role(Role::PoolSlot) || group.is_in_a_request_or_stream() {
                add(&mut index.by_role);
            }
        }
        index
    }

    /// The groups that have something to do with the waiters, each once.
    pub fn near(&self, waiters: &Waiters<'a>, inference: &Inference) -> Vec<GroupRef<'a>> {
        let main = waiters.main();
        let mut groups: Vec<GroupIndex> = Vec::new();
        for waiter in waiters.iter().take(sample::GROUPS) {
            groups.extend(waiter.parties().map(|party| party.stack));
            let kin = inference.graph.children(waiter.index).take(self.limit);
            groups
                .extend(kin.chain(inference.graph.main_parent(waiter.index)).map(|kin| kin.group));
        }

        let packages =
            waiters.lines.iter().map(|line| self.snapshot.function(line.function).package);
        let goes_by_role = main.has_role(Role::Pool) || main.has_role(Role::ServerShutdown);
        let lists = (goes_by_role.then_some(&self.by_role).into_iter())
            .chain(packages.filter_map(|package| self.by_package.get(&package)))
            .chain([&self.stuck]);
        for list in lists {
            groups.extend(list);
            groups.sort_unstable();
            groups.dedup();
            if groups.len() > self.limit {
                break;
            }
        }
        groups.into_iter().map(|index| self.snapshot.group(index)).collect()
    }
}
