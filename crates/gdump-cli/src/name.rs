//! What the user types to run this program.

use std::borrow::Cow;
use std::path::Path;
use std::sync::LazyLock;

/// kubectl runs a program of this name as its plugin.
pub static COMMAND: LazyLock<&str> = LazyLock::new(|| {
    let program = std::env::args_os().next().unwrap_or_default();
    let is_plugin = Path::new(&program).file_stem().is_some_and(|it| it == "kubectl-gdump");
    if is_plugin { "kubectl gdump" } else { "gdump" }
});

/// A text whose suggested commands begin as the user's own did.
pub fn as_typed(text: &str) -> Cow<'_, str> {
    gdump_report::text::with_command(text, &COMMAND)
}
