//! The files of one folder. Each is parsed only when something in it is asked for.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::OnceLock;

use gdump::code::{Body, Place};
use tree_sitter::{Node, Parser, Tree};

use crate::folders::{Found, read_file};
use crate::syntax::{declaration, declared_name, first_line, last_line};

const LINES_BEFORE: usize = 2;
const LINES_AFTER: usize = 1;
const MAX_LINE_CHARS: usize = 200;

#[derive(Debug)]
pub(crate) struct File {
    /// As it is shown.
    pub path: String,
    text: String,
    tree: OnceLock<Option<Tree>>,
}

#[derive(Debug)]
pub(crate) struct Package {
    files: Vec<File>,
    /// Whether every Go file of the folder could be read.
    is_whole: bool,
}

/// A file in its package, less the files that do not fit the dump.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub package: &'a Package,
    pub file: &'a File,
    pub misfits: &'a BTreeSet<String>,
}

impl File {
    pub fn read(path: &Path, shown: String) -> Option<Self> {
        Some(Self { path: shown, text: read_file(path)?, tree: OnceLock::new() })
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn has(&self, text: &str) -> bool {
        memchr::memmem::find(self.text.as_bytes(), text.as_bytes()).is_some()
    }

    /// Its syntax, unless it does not parse.
    pub fn root(&self) -> Option<Node<'_>> {
        let parse = || {
            let mut parser = Parser::new();
            parser.set_language(&tree_sitter_go::LANGUAGE.into()).ok()?;
            parser.parse(&self.text, None).filter(|tree| !tree.root_node().has_error())
        };
        self.tree.get_or_init(parse).as_ref().map(Tree::root_node)
    }

    /// The identifiers that are spelled so. Comments and strings have none.
    pub fn identifiers_named(&self, name: &str) -> Vec<Node<'_>> {
        let starts = memchr::memmem::find_iter(self.text.as_bytes(), name.as_bytes());
        let nodes = starts.filter_map(|start| {
            self.root()?.named_descendant_for_byte_range(start, start + name.len())
        });
        nodes
            .filter(|node| node.kind().ends_with("identifier") && self.text_of(*node) == name)
            .collect()
    }

    pub fn text_of(&self, node: Node<'_>) -> &str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// The text of a node's field, or nothing.
    pub fn field(&self, node: Node<'_>, field: &str) -> &str {
        node.child_by_field_name(field).map_or("", |child| self.text_of(child))
    }

    pub fn place(&self, within: Node<'_>, line: u32) -> Place {
        let mut place = Place::default();
        place.function = declaration(within).map(|it| declared_name(self, it)).unwrap_or_default();
        let skipped = (line as usize).saturating_sub(1 + LINES_BEFORE);
        let lines = self.text.lines().take(line as usize + LINES_AFTER).skip(skipped);
        place.snippet.lines =
            lines.map(|it| it.trim_end().chars().take(MAX_LINE_CHARS).collect()).collect();
        place.snippet.path.clone_from(&self.path);
        (place.snippet.line, place.snippet.first_line) = (line, skipped as u32 + 1);
        place
    }

    pub fn body(&self, function: Node<'_>) -> Body {
        let lines = first_line(function)..=last_line(function);
        Body::new(self.name().to_owned(), lines, function.kind() == "func_literal")
    }
}

impl Package {
    pub fn read(found: &Found) -> Self {
        let entries = std::fs::read_dir(&found.folder).into_iter().flatten().flatten();
        let mut names: Vec<String> =
            entries.filter_map(|it| it.file_name().into_string().ok()).collect();
        names.retain(|name| name.ends_with(".go"));
        names.sort_unstable();
        let read =
            |name: &String| File::read(&found.folder.join(name), format!("{}{name}", found.shown));
        let files: Vec<File> = names.iter().filter_map(read).collect();
        Self { is_whole: files.len() == names.len(), files }
    }

    pub fn file(&self, name: &str) -> Option<&File> {
        self.files.iter().find(|file| file.name() == name)
    }
}

impl<'a> Scope<'a> {
    fn candidates(self, word: &str) -> impl Iterator<Item = &'a File> {
        let is_test = |file: &File| file.path.ends_with("_test.go");
        let files =
            self.package.files.iter().filter(move |&file| is_test(self.file) || !is_test(file));
        files.filter(move |file| file.has(word))
    }

    fn is_usable(self, file: &File) -> bool {
        !self.misfits.contains(&file.path) && file.root().is_some()
    }

    /// Every identifier of the package that is spelled so.
    pub fn identifiers<'n>(self, name: &'n str) -> impl Iterator<Item = (Self, Node<'a>)> + 'n
    where
        'a: 'n,
    {
        let files = self.candidates(name).filter(move |file| self.is_usable(file));
        files.flat_map(move |file| {
            file.identifiers_named(name).into_iter().map(move |node| (Self { file, ..self }, node))
        })
    }

    /// Whether [`Self::identifiers`] misses none.
    pub fn sees_every(self, name: &str) -> bool {
        self.package.is_whole && self.candidates(name).all(|file| self.is_usable(file))
    }
}
