//! What several rules need to know: blocking chains, and how goroutines have built up.

mod buildup;
mod chain;
mod cohort;
mod family;
mod phrases;

pub(crate) use buildup::Buildup;
pub(crate) use chain::Chain;
pub(crate) use cohort::Cohort;
pub(crate) use family::{Family, Keeper, connections_in_use, handlers_without_client};
pub(crate) use phrases::{id_range, place, waiting, who};
