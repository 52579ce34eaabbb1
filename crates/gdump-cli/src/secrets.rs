//! Keeps the passwords and tokens of the command line out of messages.

use std::ffi::OsStr;
use std::path::Path;

use gdump::secrets::mask;

/// What stands for such an argument.
const HIDDEN: &str = "(hidden)";

/// Whether an argument is no file, and may be a URL with a user, a password or a query.
pub fn is_suspect(argument: &OsStr) -> bool {
    let text = argument.to_string_lossy();
    // pprof's own query is no secret.
    let text = match text.split_once("?debug=") {
        Some((start, level)) if level.parse::<u8>().is_ok() => start,
        _ => &text,
    };
    let has_user =
        text.rsplit_once('@').is_some_and(|(user, _)| user.contains(':') || user.contains("//"));
    let has_bare_user = text.split_once('@').is_some_and(|(_, host)| host.contains(':'));
    let has_query = text
        .split_once(['?', '&', ';', '#'])
        .is_some_and(|(start, query)| start.contains(':') || query.contains('='));
    let is_file = |text: &str| Path::new(text).symlink_metadata().is_ok();
    (has_user || has_bare_user || has_query) && !is_file(text.strip_prefix('@').unwrap_or(text))
}

/// A message about the command line, without the arguments that are suspect or any other secret.
pub fn hide(message: &str) -> String {
    let mut message = message.to_owned();
    for argument in std::env::args_os().skip(1) {
        let argument = argument.to_string_lossy();
        let value = match argument.split_once('=') {
            Some((flag, value)) if flag.starts_with('-') => value,
            _ => &argument,
        };
        if is_suspect(OsStr::new(value)) {
            message = message.replace(value, HIDDEN);
        }
    }
    mask(&message).into_owned()
}
