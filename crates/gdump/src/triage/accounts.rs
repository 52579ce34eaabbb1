//! Gives every goroutine an account, and ranks those that are unexplained.

use crate::account::{Account, Accounts, Suspect};
use crate::catalog::Role;
use crate::evidence::Progress;
use crate::infer::{Level, Wait};
use crate::rules::{Candidate, Context, describe, suspect_rank};
use crate::snapshot::{GroupRef, Members};

/// Only the first suspects are described. Every unexplained group still says so itself.
const MAX_SUSPECTS: usize = 20;

/// The accounts of one dump.
#[derive(Debug)]
pub(crate) struct Ledger {
    /// By group.
    pub groups: Vec<Account>,
    pub totals: Accounts,
    /// Likeliest first.
    pub suspects: Vec<Suspect>,
}

impl Ledger {
    pub(super) fn new<'a>(
        context: Context<'_>,
        candidates: impl Iterator<Item = &'a Candidate>,
    ) -> Self {
        let snapshot = context.snapshot;
        let mut is_in_finding = vec![false; snapshot.groups().len()];
        for candidate in candidates {
            // A note about a fixed cost leaves goroutines idle, and one about suspects explains nothing.
            let is_fixed_cost = candidate.expects_growth && !candidate.finding.unsettled;
            let explains = candidate.finding.is_alarm()
                || (!is_fixed_cost && candidate.finding.rule != "suspect");
            for &group in &candidate.covers {
                is_in_finding[group] |= explains;
            }
        }

        let mut ledger =
            Self { groups: Vec::new(), totals: Accounts::default(), suspects: Vec::new() };
        let mut unexplained: Vec<Members> = Vec::new();
        for group in snapshot.groups() {
            let parked = unexplained_part(group, context).filter(|_| !is_in_finding[group.index]);
            let rest = group.count - parked.map_or(0, |part| part.count);
            let (account, total) = if is_in_finding[group.index] {
                (Account::InFinding, &mut ledger.totals.in_finding)
            } else if is_idle(group, context) {
                (Account::Idle, &mut ledger.totals.idle)
            } else {
                (Account::Working, &mut ledger.totals.working)
            };
            *total += rest;
            ledger.totals.unexplained += group.count - rest;
            ledger.groups.push(if parked.is_some() { Account::Unexplained } else { account });
            unexplained.extend(parked);
        }

        unexplained
            .sort_by_cached_key(|part| suspect_rank(snapshot.group(part.group), context.inference));
        for &part in unexplained.iter().take(MAX_SUSPECTS) {
            let group = snapshot.group(part.group);
            ledger.suspects.push(Suspect {
                group: group.id.clone(),
                count: part.count,
                description: describe(group, part, context.inference),
                look_at: group.own_frame().or(group.display_frame()).cloned(),
            });
        }
        ledger
    }
}

/// Whether it waits for work: where that is normal, or where it may be and it has run lately.
fn is_idle(group: GroupRef<'_>, context: Context<'_>) -> bool {
    let activity = context.inference.activity(group);
    let may_be_idle = activity.level() == Level::Unexplained
        && !activity.is_held_up()
        && group.shortest_wait() == 0;
    !group.has_role(Role::TakesDump)
        && (activity.is_resting() || activity.wait == Wait::GeneratorSend || may_be_idle)
}

/// Those of a group that are parked in the middle of something, with no sign of having run lately.
fn unexplained_part(group: GroupRef<'_>, context: Context<'_>) -> Option<Members> {
    let inference = context.inference;
    let activity = inference.activity(group);
    let in_chain =
        inference.chain_of(group.index).map_or(Level::Normal, |chain| chain.concern.level);
    let parked = match inference.progress(group) {
        Progress::Stalled(members) | Progress::Never(members) | Progress::Unmoved(members) => {
            Some(members)
        }
        Progress::Moving | Progress::Unknown => None,
    };
    if activity.wait.is_at_work() {
        None
    } else if in_chain >= Level::Suspicious {
        parked.or(Some(group.all()))
    } else if is_idle(group, context) || activity.level() == Level::Normal {
        None
    } else {
        // Where waits are stamped, one with no minutes began a moment ago.
        let is_unstamped =
            !group.snapshot.clock.shows_minutes() && inference.progress(group) == Progress::Unknown;
        parked.or(is_unstamped.then(|| group.all()))
    }
}
