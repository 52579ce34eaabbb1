//! The readers, one module a format. They strip no prefixes, but allow for a log's lines among their own.

pub(crate) mod batch;
mod crash;
pub(crate) mod cursor;
mod delve;
mod empty_select;
mod go_deadlock;
mod headless;
mod interner;
mod leak_check;
mod mid_line;
mod panicparse;
mod pprof_traces;
pub(crate) mod profile_proto;
pub(crate) mod profile_text;
mod race;
mod scanner;
mod section;
mod settings;
pub(crate) mod stacks;
mod traceback;

pub(crate) use scanner::Scanner;
pub(crate) use settings::Settings;

const MAX_CAPTION_BYTES: usize = 512;
