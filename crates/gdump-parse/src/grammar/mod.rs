//! The grammars of single lines, one module a format. Both the unwrapper and the readers use them.

pub(crate) mod crash;
pub(crate) mod delve;
pub(crate) mod go_deadlock;
pub(crate) mod header;
pub(crate) mod headless;
pub(crate) mod leak_check;
pub(crate) mod line;
pub(crate) mod location;
pub(crate) mod opening;
pub(crate) mod panicparse;
pub(crate) mod pprof_traces;
pub(crate) mod profile_text;
pub(crate) mod race;
pub(crate) mod tokens;
