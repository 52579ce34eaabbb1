//! `gdump INPUT`, which is short for `gdump summarize INPUT`.

use std::ffi::OsString;
use std::path::Path;

use clap::CommandFactory;

use super::Cli;

/// The command line, with `summarize` put in if it names an input but no command.
pub fn expanded(mut words: Vec<OsString>) -> Vec<OsString> {
    if lacks_command(words.get(1..).unwrap_or_default()) {
        words.insert(1, "summarize".into());
    }
    words
}

fn lacks_command(words: &[OsString]) -> bool {
    let Some(first) = words.first() else { return false };
    let cli = Cli::command();
    let is_command = |word: &OsString| word == "help" || cli.find_subcommand(word).is_some();
    let text = first.to_string_lossy();
    if is_command(first) || ["-h", "--help", "-V", "--version"].contains(&&*text) {
        return false;
    }
    if text.starts_with('-') {
        // An option before its command is a mistake, not a file named `check`.
        return !words.iter().any(is_command);
    }
    // Any other word is a misspelt command, for which clap has a suggestion.
    text.contains(['.', '/', ':']) || text.parse::<u32>().is_ok() || Path::new(first).exists()
}
