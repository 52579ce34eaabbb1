//! Cuts the output of `go test`, plain or JSON, into that of each package.

use std::borrow::Cow;

use foldhash::HashMap;
use serde::Deserialize;

/// Of more, the first half is dropped. A crash comes last.
const MAX_KEPT_BYTES: usize = 256 << 20;

/// A package whose tests have ended.
#[derive(Debug, PartialEq, Eq)]
pub struct Package {
    pub path: String,
    pub has_failed: bool,
    pub output: Vec<u8>,
}

impl Package {
    /// Whether the harness printed its own last line, which it does not after a crash.
    pub fn has_finished(&self) -> bool {
        // Coverage, the exit status and the summary can follow it.
        self.output.rsplit(|&byte| byte == b'\n').take(5).any(|line| line == b"FAIL")
    }
}

#[derive(Debug, Default)]
pub struct Packages {
    line: Vec<u8>,
    /// Plain output is of one package after another, and is kept under no name.
    outputs: HashMap<String, Vec<u8>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event<'a> {
    action: &'a str,
    package: &'a str,
    #[serde(borrow)]
    test: Option<Cow<'a, str>>,
    #[serde(borrow)]
    output: Option<Cow<'a, str>>,
}

impl Packages {
    /// Takes a line or a part of one, and gives the package that it ends.
    pub fn add(&mut self, part: &[u8]) -> Option<Package> {
        keep(&mut self.line, part);
        if !part.ends_with(b"\n") {
            return None;
        }
        let line = std::mem::take(&mut self.line);
        let event = line.starts_with(b"{").then(|| serde_json::from_slice::<Event<'_>>(&line).ok());
        let (key, text, end) = match event.as_ref().and_then(Option::as_ref) {
            Some(event) => {
                let is_end =
                    event.test.is_none() && ["pass", "fail", "skip"].contains(&event.action);
                let text = event.output.as_deref().unwrap_or_default().as_bytes();
                (event.package, text, is_end.then_some((event.package, event.action == "fail")))
            }
            None => ("", &line[..], summary(&line)),
        };
        keep(self.outputs.entry(key.to_owned()).or_default(), text);
        let (path, has_failed) = end?;
        Some(Package { path: path.to_owned(), has_failed, output: self.outputs.remove(key)? })
    }
}

fn keep(kept: &mut Vec<u8>, text: &[u8]) {
    if kept.len() > MAX_KEPT_BYTES {
        kept.drain(..MAX_KEPT_BYTES / 2);
    }
    kept.extend(text);
}

/// `FAIL example.com/queue 0.01s`, or the same with `ok`.
fn summary(line: &[u8]) -> Option<(&str, bool)> {
    let has_failed = line.starts_with(b"FAIL\t");
    if !has_failed && !line.starts_with(b"ok  \t") {
        return None;
    }
    Some((str::from_utf8(&line[5..]).ok()?.split_whitespace().next()?, has_failed))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_events_of_two_packages_are_kept_apart() {
        let mut packages = Packages::default();
        let lines = [
            r#"{"Action":"output","Package":"a","Test":"T","Output":"one\n"}"#,
            r#"{"Action":"output","Package":"b","Output":"two\n"}"#,
            r#"{"Action":"fail","Package":"a","Test":"T"}"#,
            r#"{"Action":"fail","Package":"a"}"#,
        ];
        let ended =
            lines.iter().flat_map(|it| [it, "\n"]).filter_map(|it| packages.add(it.as_bytes()));
        let expected = Package { path: "a".into(), has_failed: true, output: b"one\n".into() };
        assert_eq!(Vec::from_iter(ended), [expected]);
    }
}
