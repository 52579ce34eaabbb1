//! What several rules need to know: blocking chains, and how goroutines have built up.

mod buildup;
mod chain;
mod cohort;
mod family;
mod http;
mod neighbours;
mod phrases;

pub(crate) use buildup::Buildup;
pub(crate) use chain::Chain;
pub(crate) use cohort::Cohort;
pub(crate) use family::{Family, Keeper};
pub(crate) use http::handlers_without_client;
pub(crate) use neighbours::widowed;
pub(crate) use phrases::{earlier_taker, id_range, place, waiting, whereabouts, who};
