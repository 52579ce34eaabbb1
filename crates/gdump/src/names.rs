//! Takes Go function names apart.

use std::borrow::Cow;

/// The top-level directories of the standard library.
const STANDARD_ROOTS: [&str; 47] = [
    "archive",
    "bufio",
    "bytes",
    "cmp",
    "compress",
    "container",
    "context",
    "crypto",
    "database",
    "debug",
    "embed",
    "encoding",
    "errors",
    "expvar",
    "flag",
    "fmt",
    "go",
    "hash",
    "html",
    "image",
    "index",
    "internal",
    "io",
    "iter",
    "log",
    "maps",
    "math",
    "mime",
    "net",
    "os",
    "path",
    "plugin",
    "reflect",
    "regexp",
    "runtime",
    "slices",
    "sort",
    "strconv",
    "strings",
    "sync",
    "syscall",
    "testing",
    "text",
    "time",
    "unicode",
    "unique",
    "weak",
];

/// A function name without what changes between builds: `net/http.conn.serve.func`.
///
/// Gone are the vendor prefix, major versions, type arguments, the pointer mark of a receiver, and
/// the numbers of closures.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Name {
    text: Box<str>,
    package_end: usize,
    /// The end of `package.Type` for a method, else that of the package.
    owner_end: usize,
}

impl Name {
    pub fn new(function: &str) -> Self {
        let function = without_vendor(function);
        let (package, symbol) = split_package(function);
        let mut text = String::with_capacity(function.len());
        for element in package.split('/').filter(|element| !is_major_version(element)) {
            text.push_str(if text.is_empty() { "" } else { "/" });
            text.push_str(
                element
                    .split_once('%')
                    .filter(|(_, rest)| rest.starts_with("2ev"))
                    .map_or(element, |(name, _)| name),
            );
        }
        let package_end = text.len();

        let (mut owner_end, mut in_closure) = (package_end, false);
        let symbol = if symbol.contains('[') {
            Cow::from(symbol.replace("[...]", ""))
        } else {
            symbol.into()
        };
        for (index, part) in symbol
            .split(['.', '·', '-'])
            .filter(|part| !part.is_empty() && *part != "fm")
            .enumerate()
        {
            let is_closure = is_closure_part(part);
            if index == 1 && !is_closure {
                owner_end = text.len();
            }
            if !(is_closure && in_closure) {
                text.push_str(if text.is_empty() { "" } else { "." });
                text.push_str(if is_closure {
                    "func"
                } else {
                    part.trim_start_matches("(*").trim_end_matches(')')
                });
            }
            in_closure = is_closure;
        }
        Self { text: text.into(), package_end, owner_end }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn package(&self) -> &str {
        &self.text[..self.package_end]
    }

    /// The receiver's type for a method, else the package: what probably owns a lock or a channel.
    pub fn owner(&self) -> &str {
        &self.text[..self.owner_end]
    }

    pub fn is_method(&self) -> bool {
        self.owner_end > self.package_end
    }

    pub fn is_closure(&self) -> bool {
        self.text.ends_with(".func")
    }

    /// The name of the function that a closure is written in, or this one.
    pub fn enclosing(&self) -> &str {
        self.text.strip_suffix(".func").unwrap_or(&self.text)
    }

    /// The bare name of the function or method, closures aside.
    pub fn verb(&self) -> &str {
        self.enclosing().rsplit('.').next().unwrap_or_default()
    }

    pub fn is_standard(&self) -> bool {
        let root = self.package().split('/').next().unwrap_or_default();
        self.package_end == 0 || STANDARD_ROOTS.binary_search(&root).is_ok()
    }

    /// Whether one of these lower-case words is in the name, outside its import path.
    pub fn has_word(&self, wanted: &[&str]) -> bool {
        has_word(self.text.rsplit('/').next().unwrap_or_default(), wanted)
    }
}

/// Whether an identifier has one of these lower-case words, whole or with a plain ending:
/// `startWatcher` has `watch`, but `getDetails` does not have `tail`.
pub(crate) fn has_word(identifier: &str, wanted: &[&str]) -> bool {
    const ENDINGS: [&str; 9] = ["", "s", "es", "r", "rs", "er", "ers", "ed", "ing"];
    words(identifier).any(|word| {
        wanted.iter().any(|stem| {
            word.split_at_checked(stem.len()).is_some_and(|(start, ending)| {
                start.eq_ignore_ascii_case(stem) && ENDINGS.contains(&ending)
            })
        })
    })
}

/// The words of `http.serveSSEStream_v2`: `http`, `serve`, `SSE`, `Stream`, `v`.
fn words(identifier: &str) -> impl Iterator<Item = &str> {
    identifier.split(|c: char| !c.is_ascii_alphabetic()).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let letters = rest.as_bytes();
            let starts_word = |&at: &usize| {
                let precedes_lower = letters.get(at + 1).is_some_and(u8::is_ascii_lowercase);
                letters[at].is_ascii_uppercase()
                    && (letters[at - 1].is_ascii_lowercase() || precedes_lower)
            };
            let end = (1..letters.len()).find(starts_word).unwrap_or(letters.len());
            let word;
            (word, rest) = rest.split_at(end);
            (!word.is_empty()).then_some(word)
        })
    })
}

fn without_vendor(function: &str) -> &str {
    // `contains` is far cheaper than a search from the right, and few names are vendored.
    let inner = function.contains("vendor/").then(|| function.rsplit_once("/vendor/")).flatten();
    inner.map_or_else(|| function.strip_prefix("vendor/").unwrap_or(function), |(_, name)| name)
}

/// The package ends at the first dot after the last slash.
pub(crate) fn split_package(function: &str) -> (&str, &str) {
    let path_end = function.find(['(', '[']).unwrap_or(function.len());
    let last_element = function[..path_end].rfind('/').map_or(0, |slash| slash + 1);
    match function[last_element..].find('.') {
        Some(dot) => (&function[..last_element + dot], &function[last_element + dot + 1..]),
        None => ("", function),
    }
}

pub(crate) fn is_major_version(element: &str) -> bool {
    element
        .strip_prefix('v')
        .is_some_and(|number| number.parse::<u8>().is_ok_and(|major| major >= 2))
}

fn is_closure_part(part: &str) -> bool {
    let stem = part.trim_end_matches(|c: char| c.is_ascii_digit());
    stem == "dwrap"
        || (stem.len() < part.len()
            && matches!(stem, "" | "func" | "gowrap" | "deferwrap" | "range"))
}

/// A short function name as every Go version spells it. Go 1.21 to 1.26 name a closure after the
/// package and the functions that its author was inlined into, so a closure keeps only its author.
pub(crate) fn without_inlining(function: &str) -> String {
    let parts: Vec<&str> = function.split(['.', '·', '-']).filter(|it| !it.is_empty()).collect();
    let author = parts.iter().rposition(|part| !is_closure_part(part));
    match author.filter(|author| author + 1 < parts.len()) {
        Some(author) => {
            let receiver = parts[..author].last().filter(|part| part.starts_with("(*"));
            format!("{}{}.func", receiver.unwrap_or(&""), parts[author])
        }
        None => function.to_owned(),
    }
}

/// Whether `text` matches a pattern in which `*` stands for any run of characters.
pub(crate) fn glob(pattern: &str, text: &str) -> bool {
    let Some((first, later)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = later.rsplit_once('*').unwrap_or(("", later));
    let inner = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner.is_some_and(|inner| occurs(middle, inner))
}

/// Whether a pattern with `*` matches some part of `text`.
pub(crate) fn occurs(pattern: &str, text: &str) -> bool {
    pattern
        .split('*')
        .try_fold(text, |rest, piece| Some(&rest[rest.find(piece)? + piece.len()..]))
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn builds_of_one_function_share_a_name() {
        for (function, normal, owner) in [
            ("net/http.(*conn).serve.func1.2", "net/http.conn.serve.func", "net/http.conn"),
            (
                "a.io/x/vendor/k8s.io/klog/v2.(*d[...]).run·dwrap·3",
                "k8s.io/klog.d.run.func",
                "k8s.io/klog.d",
            ),
            ("gopkg.in/yaml%2ev3.Parse.gowrap2", "gopkg.in/yaml.Parse.func", "gopkg.in/yaml"),
            ("main.T.Get-fm", "main.T.Get", "main.T"),
            ("main.walk-range1", "main.walk.func", "main"),
            ("panic", "panic", ""),
        ] {
            let name = Name::new(function);
            assert_eq!((name.as_str(), name.owner()), (normal, owner));
        }
    }

    #[test]
    fn a_closure_is_known_by_its_author_wherever_that_was_inlined() {
        for (inlined, plain) in [
            ("main.main.(*store).sender.func2", "main.(*store).sender.func1"),
            ("api.(*Server).Start.func1.Every.func3.1", "timers.Every.func1.1"),
            ("main.run.Queue.Drain.gowrap2", "main.Queue.Drain.gowrap1"),
        ] {
            assert_eq!(without_inlining(inlined), without_inlining(plain));
        }
        assert_ne!(without_inlining("a.(*A).Run.func1"), without_inlining("a.(*B).Run.func1"));
        assert_ne!(without_inlining("a.Run"), without_inlining("b.Run"));
    }

    #[test]
    fn standard_roots_are_sorted_for_the_search() {
        assert!(STANDARD_ROOTS.is_sorted());
        assert!(Name::new("net/http.Get").is_standard());
        for function in ["unicode/utf8.Valid", "weak.Make[...]", "plugin.Open"] {
            assert!(Name::new(function).is_standard(), "{function}");
        }
        assert!(!Name::new("shop/internal/cart.Add").is_standard());
    }

    #[test]
    fn words_match_whole() {
        for (name, word, has) in [
            ("a.io/log.(*File).tailLines", "tail", true),
            ("a.io/api.getDetails", "tail", false),
            ("a.io/api.getUpstream", "stream", false),
            ("a.io/api.serveSSEStream", "sse", true),
            ("a.io/api.(*Watcher).get", "watch", true),
            ("a.io/watch/api.get", "watch", false),
        ] {
            assert_eq!(Name::new(name).has_word(&[word]), has, "{name}");
        }
    }

    #[test]
    fn globs_match_whole_names() {
        assert!(glob("a.*.Get*", "a.Queue.GetAll"));
        assert!(!glob("a.*.Get", "a.Queue.GetAll"));
        assert!(!glob("ab*ba", "aba"));
    }
}
