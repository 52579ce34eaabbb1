//! Has Go record the ancestors of goroutines, which lead from a leak back to its test.
//!
//! The record allocates, so it is left out of a package whose tests count allocations.

use std::env;
use std::process::Command;

const SETTING: &str = "tracebackancestors=8";
/// With this first argument, gdump is the program of `go test -exec`.
const WRAPPER_FLAG: &str = "--exec-test-binary";
const COUNTING: &str = "GDUMP_COUNTING";

/// `counting` has the folders of the packages that count allocations, one a line.
pub fn record(go: &mut Command, counting: &str, may_wrap: bool) {
    if counting.is_empty() {
        switch_on(go);
    } else if cfg!(unix)
        && may_wrap
        && let Ok(gdump) = env::current_exe()
        && let Some(gdump) = gdump.to_str()
        // Go's quotes have no escapes.
        && let Some(quote) = ['\'', '"'].into_iter().find(|&it| !gdump.contains(it))
    {
        // An `-exec` of the user's comes later, and wins.
        go.env(COUNTING, counting).arg(format!("-exec={quote}{gdump}{quote} {WRAPPER_FLAG}"));
    }
}

fn switch_on(command: &mut Command) {
    let own = env::var("GODEBUG");
    command.env("GODEBUG", own.map_or(SETTING.into(), |it| format!("{SETTING},{it}")));
}

/// Becomes the test binary, if Go has started gdump for that. A shell would drop variables like `db.url`.
#[cfg(unix)]
pub fn exec_test_binary() -> Result<(), crate::failure::Failure> {
    use std::os::unix::process::CommandExt;

    use crate::failure::{Failure, plain};

    let mut words = env::args_os().skip(1);
    let is_asked = words.next().is_some_and(|it| it == WRAPPER_FLAG);
    let Some(binary) = words.next().filter(|_| is_asked) else { return Ok(()) };
    let mut test = Command::new(binary);
    // Go starts each binary in its package's folder.
    let here = std::fs::canonicalize(".").ok();
    let counting = env::var(COUNTING).unwrap_or_default();
    if !counting.lines().any(|it| std::fs::canonicalize(it).ok() == here) {
        switch_on(&mut test);
    }
    let error = test.args(words).env_remove(COUNTING).exec();
    Err(Failure::about("the test binary", plain(&error)))
}
