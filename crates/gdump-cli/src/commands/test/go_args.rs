//! What gdump needs to know of the arguments of `go test`.

use std::path::{Path, PathBuf};

use crate::failure::{Failure, plain};

/// The flags of `go test` that take no value.
const SWITCHES: [&str; 21] = [
    "a",
    "artifacts",
    "asan",
    "benchmem",
    "buildvcs",
    "c",
    "cover",
    "failfast",
    "fullpath",
    "i",
    "json",
    "linkshared",
    "modcacherw",
    "msan",
    "n",
    "race",
    "short",
    "trimpath",
    "v",
    "work",
    "x",
];
/// The flags that decide which files a package has.
const SELECTING: [&str; 6] = ["asan", "mod", "modfile", "msan", "race", "tags"];

#[derive(Debug)]
pub struct GoArgs<'a> {
    /// `-C DIR`, which has to come first.
    pub folder_flag: &'a [String],
    pub rest: &'a [String],
    /// The flags and packages for a `go list` of the same files.
    pub for_list: Vec<&'a String>,
    pub has_overlay: bool,
    folder: &'a str,
}

impl<'a> GoArgs<'a> {
    pub fn new(words: &'a [String]) -> Self {
        let (length, folder) = match words {
            [flag, folder, ..] if name_of(flag) == Some("C") && !flag.contains('=') => {
                (2, folder.as_str())
            }
            [flag, ..] if name_of(flag) == Some("C") => {
                (1, flag.split_once('=').map_or(".", |it| it.1))
            }
            _ => (0, "."),
        };
        let (folder_flag, rest) = words.split_at(length);
        let (mut flags, mut packages, mut has_overlay) = (Vec::new(), Vec::new(), false);
        let mut words = rest.iter().take_while(|it| !is_last_for_go(it)).peekable();
        while let Some(word) = words.next() {
            let Some(name) = name_of(word) else {
                packages.push(word);
                continue;
            };
            // A flag of the test's own may take no value either.
            let takes_value = !word.contains('=') && !SWITCHES.contains(&name);
            let value = words.next_if(|it| takes_value && !it.starts_with('-'));
            if SELECTING.contains(&name) {
                flags.extend([word].into_iter().chain(value));
            }
            has_overlay |= name == "overlay";
        }
        Self { folder_flag, rest, for_list: [flags, packages].concat(), has_overlay, folder }
    }

    /// The workspace or the module that `go` runs in, or else its folder.
    pub fn checkout(&self) -> PathBuf {
        let folder = Path::new(self.folder).canonicalize().unwrap_or(".".into());
        let with = |file: &str| folder.ancestors().find(|it| it.join(file).is_file());
        with("go.work").or(with("go.mod")).unwrap_or(&folder).to_owned()
    }
}

fn name_of(word: &str) -> Option<&str> {
    let name = word.strip_prefix('-')?.trim_start_matches('-').trim_start_matches("test.");
    name.split('=').next()
}

/// What follows is for the test binary.
fn is_last_for_go(word: &str) -> bool {
    matches!(word, "-args" | "--args" | "--")
}

/// Takes out one of gdump's flags that was typed among those of `go test`.
pub fn take_flag(words: &mut Vec<String>, flag: &str) -> bool {
    let at = words.iter().take_while(|it| !is_last_for_go(it)).position(|it| it == flag);
    at.map(|at| words.remove(at)).is_some()
}

pub fn no_go(error: std::io::Error) -> Failure {
    Failure::about("go", format!("{}; is Go installed, and on the PATH?", plain(&error)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packages_are_told_from_the_values_of_flags() {
        let line = "-C sub -v ./a -run TestA -update -tags slow -race ./b -count=1 -args ./c";
        let words = Vec::from_iter(line.split(' ').map(String::from));
        let args = GoArgs::new(&words);
        assert_eq!((args.folder, args.rest.len()), ("sub", 12));
        assert_eq!(args.for_list, ["-tags", "slow", "-race", "./a", "./b"]);
    }
}
