//! A Go file, cut into its top-level declarations without being parsed.

use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};

use gdump::code::Snippet;

const LINES_BEFORE: usize = 2;
const LINES_AFTER: usize = 1;
const MAX_LINE_CHARS: usize = 200;

#[derive(Debug)]
pub(crate) struct File {
    /// As it is shown.
    pub path: String,
    pub text: Arc<String>,
    pub chunks: Box<[Chunk]>,
    /// The name and the path of each import.
    pub imports: Vec<(String, String)>,
    line_starts: OnceLock<Box<[u32]>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keyword {
    Func,
    Type,
    Var,
    Const,
    Import,
}

/// One `func`, or one `type` or `var` with its parentheses.
#[derive(Debug, Clone)]
pub(crate) struct Chunk {
    pub keyword: Keyword,
    pub bytes: Range<usize>,
}

impl File {
    pub fn new(path: String, text: String) -> Self {
        let chunks = chunks(&text).into_boxed_slice();
        let imports = chunks.iter().filter(|it| it.keyword == Keyword::Import);
        let imports =
            imports.flat_map(|it| text[it.bytes.clone()].split(['\n', ';'])).filter_map(import);
        let imports = imports.collect();
        Self { path, imports, chunks, text: text.into(), line_starts: OnceLock::new() }
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            [0].into_iter().chain(breaks.map(|at| at as u32 + 1)).collect()
        })
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn text_of(&self, chunk: usize) -> &str {
        &self.text[self.chunks[chunk].bytes.clone()]
    }

    pub fn line_of(&self, byte: usize) -> u32 {
        self.line_starts().partition_point(|&start| start as usize <= byte) as u32
    }

    fn chunk_at_byte(&self, byte: usize) -> Option<usize> {
        let at = self.chunks.partition_point(|it| it.bytes.end <= byte);
        self.chunks.get(at).filter(|it| it.bytes.contains(&byte)).map(|_| at)
    }

    pub fn chunk_at_line(&self, line: u32) -> Option<usize> {
        self.chunk_at_byte(*self.line_starts().get(line.checked_sub(1)? as usize)? as usize)
    }

    /// The chunks that have this as a whole word, or this text if it ends in a mark.
    pub fn mentions(&self, word: &str) -> Vec<usize> {
        let bytes = self.text.as_bytes();
        let is_in_word = |at: usize| bytes.get(at).is_some_and(|&it| is_letter(it as char));
        let starts = memchr::memmem::find_iter(bytes, word).filter(|&at| {
            let end = at + word.len();
            let runs_on = is_in_word(end - 1) && is_in_word(end);
            !runs_on && !is_in_word(at.wrapping_sub(1))
        });
        let mut chunks: Vec<usize> = starts.filter_map(|at| self.chunk_at_byte(at)).collect();
        chunks.dedup();
        chunks
    }

    /// The names that a chunk declares. That of a method is `Type.Method`.
    pub fn names_in(&self, chunk: usize) -> Vec<String> {
        let rest = self.text_of(chunk).trim_start_matches(is_letter).trim_start();
        match (self.chunks[chunk].keyword, rest.strip_prefix('(')) {
            (Keyword::Const | Keyword::Import, _) => Vec::new(),
            (Keyword::Func, Some(rest)) => {
                let (receiver, rest) = rest.split_once(')').unwrap_or_default();
                let receiver = receiver.split('[').next().unwrap_or_default().trim_end();
                let owner = receiver.rsplit([' ', '*']).next().unwrap_or_default();
                vec![format!("{owner}.{}", first_word(rest.trim_start()))]
            }
            (Keyword::Func, None) => vec![first_word(rest).to_owned()],
            (_, None) => leading_names(rest),
            (_, Some(group)) => {
                let specs = group.lines().filter_map(|line| line.strip_prefix('\t'));
                specs.flat_map(leading_names).filter(|it| !it.is_empty()).collect()
            }
        }
    }

    /// Whether it may be built only for some systems, or with some tag.
    pub fn is_conditional(&self) -> bool {
        let head = &self.text[..self.chunks.first().map_or(0, |it| it.bytes.start)];
        head.contains("//go:build")
            || head.contains("+build")
            || self.name().trim_end_matches("_test.go").contains('_')
    }

    /// Whether its name or its constraint speaks for the systems that servers run on.
    pub fn is_for_linux(&self) -> bool {
        let constraint = self.text.lines().take_while(|it| !it.starts_with("package "));
        let constraint = constraint.filter(|it| it.starts_with("//go:build"));
        let mut words = constraint.chain([self.name()]).flat_map(|it| it.split([' ', '_', '.']));
        words.any(|word| matches!(word, "linux" | "unix" | "!windows"))
    }

    pub fn snippet(&self, line: u32) -> Snippet {
        let skipped = (line as usize).saturating_sub(1 + LINES_BEFORE);
        let start = self.line_starts().get(skipped).map_or(self.text.len(), |&it| it as usize);
        let lines = self.text[start..].lines().take(line as usize + LINES_AFTER - skipped);
        let mut snippet = Snippet::default();
        snippet.lines =
            lines.map(|it| it.trim_end().chars().take(MAX_LINE_CHARS).collect()).collect();
        snippet.path.clone_from(&self.path);
        (snippet.line, snippet.first_line) = (line, skipped as u32 + 1);
        snippet
    }
}

pub(crate) fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn first_word(text: &str) -> &str {
    text.split(|it| !is_letter(it)).next().unwrap_or_default()
}

/// `a` and `b` for `a, b int`.
fn leading_names(spec: &str) -> Vec<String> {
    let mut names = Vec::new();
    for part in spec.split(", ") {
        names.push(first_word(part).to_owned());
        if first_word(part) != part {
            break;
        }
    }
    names
}

fn import(line: &str) -> Option<(String, String)> {
    let mut parts = line.trim_start_matches("import").split('"');
    let (alias, path) = (parts.next()?.trim_matches([' ', '\t', '(']), parts.next()?);
    let is_version =
        |part: &&str| part.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|part| !is_version(part))?;
    let name = if alias.is_empty() { first_word(last.trim_start_matches("go-")) } else { alias };
    Some((name.to_owned(), path.to_owned()))
}

/// A declaration begins with its keyword at the start of a line. A `func` does so even after a
/// bracket that was never closed, so that such a slip costs one declaration.
fn chunks(text: &str) -> Vec<Chunk> {
    let bytes = text.as_bytes();
    let past = |from: usize, end: &str| {
        let found = match end.as_bytes() {
            &[byte] => memchr::memchr(byte, &bytes[from..]),
            several => memchr::memmem::find(&bytes[from..], several),
        };
        found.map_or(bytes.len(), |at| from + at + end.len())
    };
    let (mut chunks, mut at, mut depth) = (Vec::<Chunk>::new(), 0, 0_u32);
    while at < bytes.len() {
        if (at == 0 || bytes[at - 1] == b'\n')
            && let Some(keyword) = keyword(&bytes[at..])
            && (depth == 0 || keyword == Keyword::Func)
        {
            chunks.push(Chunk { keyword, bytes: at..at });
            depth = 0;
        }
        let (start, end) = (at, next_mark(bytes, at));
        let words = bytes[start..end].trim_ascii_end().len();
        if let Some(chunk) = chunks.last_mut().filter(|_| words > 0) {
            chunk.bytes.end = start + words;
        }
        let Some(&byte) = bytes.get(end) else { break };
        at = end + 1;
        match (byte, bytes.get(at)) {
            (b'/', Some(b'/' | b'*')) => {
                at = past(at + 1, if bytes[at] == b'/' { "\n" } else { "*/" });
                continue;
            }
            (b'\n', _) => continue,
            (b'`', _) => at = past(at, "`"),
            (b'"' | b'\'', _) => {
                while at < bytes.len() && bytes[at] != byte && bytes[at] != b'\n' {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
                at = (at + 1).min(bytes.len());
            }
            (b'{' | b'(', _) => depth += 1,
            (b'}' | b')', _) => depth = depth.saturating_sub(1),
            _ => {}
        }
        if let Some(chunk) = chunks.last_mut().filter(|_| text.is_char_boundary(at)) {
            chunk.bytes.end = at;
        }
    }
    chunks
}

/// The next byte that ends a line, or may open or close a bracket, a string or a comment.
fn next_mark(bytes: &[u8], from: usize) -> usize {
    static IS_MARK: LazyLock<[bool; 256]> =
        LazyLock::new(|| std::array::from_fn(|byte| b"\n/`\"'{(})".contains(&(byte as u8))));
    let is_mark = &*IS_MARK;
    bytes[from..]
        .iter()
        .position(|&it| is_mark[usize::from(it)])
        .map_or(bytes.len(), |it| from + it)
}

fn keyword(line: &[u8]) -> Option<Keyword> {
    use Keyword::{Const, Func, Import, Type, Var};
    let all =
        [("func ", Func), ("type ", Type), ("var ", Var), ("const ", Const), ("import ", Import)];
    all.into_iter().find(|(word, _)| line.starts_with(word.as_bytes())).map(|(_, it)| it)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> Vec<String> {
        let file = File::new("a.go".into(), text.into());
        (0..file.chunks.len()).flat_map(|chunk| file.names_in(chunk)).collect()
    }

    #[test]
    fn declarations_are_named_without_parsing() {
        let text = "package a\nvar a, b int\ntype (\n\tT struct {\n\t\tx int\n\t}\n)\nfunc (t *T[K, V]) M() {}\nfunc F() {}";
        assert_eq!(names(text), ["a", "b", "T", "T.M", "F"]);
    }

    #[test]
    fn strings_and_comments_begin_no_declaration() {
        assert_eq!(
            names("var s = `\nfunc A() {`\n/*\nfunc B()\n*/\nfunc C() { _ = '{' }\nvar t int"),
            ["s", "C", "t"]
        );
    }

    #[test]
    fn an_open_brace_ends_at_the_next_function() {
        assert_eq!(names("func A() {\n\tif x {\n}\nfunc B() {}\nvar c int"), ["A", "B", "c"]);
    }

    #[test]
    fn only_whole_words_are_mentions() {
        let file = File::new(
            "a.go".into(),
            "func A() { mu.Lock() }\n// mu\nfunc B() { emu.Lock() }".into(),
        );
        assert_eq!(file.mentions("mu"), [0]);
    }
}
