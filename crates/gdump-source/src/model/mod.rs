//! A model of the program, which grows as questions are asked of it.
//!
//! Files are cut into declarations. One is parsed, and lowered to a graph, only when it mentions a
//! name that a question is about.

pub(crate) mod file;
pub(crate) mod graph;
mod ids;
mod lower;
mod package;
mod resolve;
pub(crate) mod slots;
mod syntax;
pub(crate) mod types;

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use gdump::Frame;
use gdump::code::Place;
use tree_sitter::{Node, Tree};

use self::file::{File, Keyword};
use self::graph::{At, Callee, Func, FuncId, Mode, Step, Use};
pub(crate) use self::ids::{DeclId, FileId, PackageId};
use self::package::Package;
use self::slots::Slots;
use self::types::{Signature, Type};
use crate::folders::Folders;
use crate::parallel;

/// How much is lowered for one dump. What would take more is unknown. Parsing runs at a few
/// megabytes a second.
pub(crate) const MAX_LOWERED_BYTES: usize = 1 << 20;

/// Trees take a hundred times their text, so only so many declarations and bytes are parsed ahead.
pub(crate) const PARSED_AHEAD: usize = 32;
const BYTES_AHEAD: usize = 64 << 10;
/// Less text than this is parsed before a thread has started.
const BYTES_FOR_A_THREAD: usize = 2 << 10;

pub(crate) struct Program {
    folders: Arc<Folders>,
    pub packages: Vec<Package>,
    by_path: HashMap<String, PackageId>,
    by_folder: HashMap<PathBuf, PackageId>,
    pub files: Vec<(PackageId, File)>,
    /// The files that the dumps name, as they are shown. They are in the build, whatever their tags.
    in_dumps: HashSet<String>,
    has_tests: bool,
    /// The packages of the checkouts that are on the stacks. What others export is looked for there.
    on_stacks: BTreeSet<PackageId>,
    /// The files that do not fit a dump.
    pub misfits: HashSet<FileId>,
    /// The declarations that were needed, and have a syntax error.
    unparsed: BTreeSet<DeclId>,
    /// Both of those, as they are shown, from before the model was begun anew.
    unused_before: BTreeSet<String>,
    definitions: HashMap<(PackageId, Arc<str>), Type>,
    signatures: HashMap<DeclId, Arc<Signature>>,
    /// The trees of declarations that are about to be lowered.
    parsed: HashMap<DeclId, Option<Tree>>,
    lowered: HashMap<DeclId, Range<FuncId>>,
    /// The words whose mentions have been lowered, and whether all could be.
    loaded: HashMap<(PackageId, String), bool>,
    pub bytes_left: usize,
    pub funcs: Vec<Func>,
    pub slots: Slots,
    calls: HashMap<Callee, Vec<At>>,
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Program({} files, {} functions)", self.files.len(), self.funcs.len())
    }
}

/// The text of a declaration, which its nodes are read against.
#[derive(Debug)]
pub(crate) struct Text {
    decl: DeclId,
    file: Arc<String>,
    bytes: Range<usize>,
    first_line: u32,
    /// The types that it declares inside a function.
    local_types: Vec<(String, Type)>,
}

impl Text {
    fn all(&self) -> &str {
        &self.file[self.bytes.clone()]
    }

    fn of(&self, node: Node<'_>) -> &str {
        self.all().get(node.byte_range()).unwrap_or_default()
    }

    /// The text of a node's field, or nothing.
    fn field(&self, node: Node<'_>, field: &str) -> &str {
        node.child_by_field_name(field).map_or("", |child| self.of(child))
    }
}

impl Program {
    pub fn new(folders: Arc<Folders>, in_dumps: HashSet<String>) -> Self {
        Self {
            folders,
            packages: Vec::new(),
            by_path: HashMap::default(),
            by_folder: HashMap::default(),
            files: Vec::new(),
            has_tests: in_dumps.iter().any(|path| path.ends_with("_test.go")),
            in_dumps,
            on_stacks: BTreeSet::new(),
            misfits: HashSet::default(),
            unparsed: BTreeSet::new(),
            unused_before: BTreeSet::new(),
            definitions: HashMap::default(),
            signatures: HashMap::default(),
            parsed: HashMap::default(),
            lowered: HashMap::default(),
            loaded: HashMap::default(),
            bytes_left: MAX_LOWERED_BYTES,
            funcs: Vec::new(),
            slots: Slots::default(),
            calls: HashMap::default(),
        }
    }

    /// Readies it for another question, and for a dump that names these files.
    pub fn renew(&mut self, in_dump: HashSet<String>) {
        let is_left_out = |path: &String| {
            (path.ends_with("_test.go") && !self.has_tests)
                || self.packages.iter().any(|it| it.left_out.contains(path))
        };
        let must_restart = in_dump.difference(&self.in_dumps).any(is_left_out);
        self.in_dumps.extend(in_dump);
        self.bytes_left = MAX_LOWERED_BYTES;
        self.parsed.clear();
        if must_restart {
            let (unused_before, in_dumps) = (self.unused(), std::mem::take(&mut self.in_dumps));
            *self = Self { unused_before, ..Self::new(self.folders.clone(), in_dumps) };
        }
    }

    /// The checkouts' files that do not fit, and as `file:line` their declarations that do not parse.
    pub fn unused(&self) -> BTreeSet<String> {
        let is_own = |file: FileId| self.packages[self.files[file].0].is_in_checkout;
        let files =
            self.misfits.iter().filter(|&&it| is_own(it)).map(|&it| self.file(it).path.clone());
        let decls = self.unparsed.iter().filter(|it| is_own(it.file)).map(|decl| {
            let file = self.file(decl.file);
            format!("{}:{}", file.path, file.line_of(file.chunks[decl.chunk].bytes.start))
        });
        files.chain(decls).chain(self.unused_before.iter().cloned()).collect()
    }

    pub fn file(&self, id: FileId) -> &File {
        &self.files[id].1
    }

    pub fn package_of(&self, decl: DeclId) -> PackageId {
        self.files[decl.file].0
    }

    pub fn step(&self, at: At) -> &Step {
        &self.funcs[at.func].steps[at.step]
    }

    /// The use at a step that is known to be one.
    pub fn use_at(&self, at: At) -> &Use {
        self.step(at).as_use().expect("slots list only the steps that use them")
    }

    /// `Store.Take`, or `Open`.
    pub fn name_of(&self, decl: DeclId) -> String {
        self.file(decl.file).names_in(decl.chunk).into_iter().next().unwrap_or_default()
    }

    /// `Take`.
    pub fn bare_name_of(&self, decl: DeclId) -> String {
        self.name_of(decl).rsplit('.').next().unwrap_or_default().to_owned()
    }

    fn text(&self, decl: DeclId) -> Text {
        let file = self.file(decl.file);
        let bytes = file.chunks[decl.chunk].bytes.clone();
        let first_line = file.line_of(bytes.start);
        Text { decl, file: file.text.clone(), bytes, first_line, local_types: Vec::new() }
    }

    /// Parses side by side the first of these declarations that are new, up to some bytes of them.
    pub fn parse_ahead(&mut self, decls: impl Iterator<Item = DeclId>, most_bytes: usize) {
        let (mut new, mut bytes) = (BTreeSet::new(), 0);
        for decl in decls {
            let is_known = self.lowered.contains_key(&decl) || self.parsed.contains_key(&decl);
            if is_known || !self.is_readable(decl) || new.contains(&decl) {
                continue;
            }
            bytes += self.file(decl.file).text_of(decl.chunk).len();
            if bytes > most_bytes.min(BYTES_AHEAD) {
                break;
            }
            new.insert(decl);
        }
        self.read_all(Vec::from_iter(new.iter().map(|&decl| self.package_of(decl))));
        let (new, files) = (Vec::from_iter(new), &self.files);
        let threads = self.folders.threads.min(bytes / BYTES_FOR_A_THREAD);
        let trees =
            parallel::map(&new, threads, |it| syntax::parse(files[it.file].1.text_of(it.chunk)));
        self.parsed.extend(new.into_iter().zip(trees));
    }

    fn is_readable(&self, decl: DeclId) -> bool {
        !self.misfits.contains(&decl.file) && !self.unparsed.contains(&decl)
    }

    /// The function and the closures of a declaration. There are none if it could not be read.
    pub fn lower(&mut self, decl: DeclId) -> Option<Range<FuncId>> {
        if !self.is_readable(decl) {
            return None;
        }
        if let Some(funcs) = self.lowered.get(&decl) {
            return Some(funcs.clone());
        }
        let text = self.text(decl);
        self.bytes_left = self.bytes_left.checked_sub(1)?.saturating_sub(text.bytes.len());
        let Some(tree) = self.parsed.remove(&decl).unwrap_or_else(|| syntax::parse(text.all()))
        else {
            self.unparsed.insert(decl);
            return None;
        };
        self.read(self.package_of(decl));
        let first = self.funcs.len();
        lower::declaration(self, text, &tree);
        self.lowered.insert(decl, first..self.funcs.len());
        Some(first..self.funcs.len())
    }

    /// Lowers what mentions a name of a package, and says whether all of that could be read.
    pub fn load(&mut self, package: PackageId, word: &str) -> bool {
        let mut is_whole = self.load_in(package, word);
        if self.is_exported(package, word) {
            for importer in self.importers(package) {
                is_whole &= self.load_in(importer, word);
            }
        }
        is_whole
    }

    pub fn is_exported(&self, package: PackageId, name: &str) -> bool {
        name.starts_with(char::is_uppercase) && self.packages[package].path != "main"
    }

    /// The same within the package alone.
    pub fn load_in(&mut self, package: PackageId, word: &str) -> bool {
        let key = (package, word.to_owned());
        if let Some(&is_whole) = self.loaded.get(&key) {
            return is_whole;
        }
        self.read(package);
        let mut is_whole = self.packages[package].is_whole;
        let mut decls = Vec::new();
        for &file in &self.packages[package].files {
            for chunk in self.file(file).mentions(word) {
                if matches!(self.file(file).chunks[chunk].keyword, Keyword::Func | Keyword::Var) {
                    decls.push(DeclId { file, chunk });
                }
            }
        }
        for batch in decls.chunks(PARSED_AHEAD) {
            self.parse_ahead(batch.iter().copied(), self.bytes_left);
            for &decl in batch {
                is_whole &= self.lower(decl).is_some();
            }
        }
        if self.bytes_left > 0 {
            self.loaded.insert(key, is_whole);
        }
        is_whole
    }

    /// The steps that call a function, or may, and whether no other code can.
    pub fn callers(&mut self, func: FuncId) -> (Vec<At>, bool) {
        if self.funcs[func].parent.is_some() {
            return (self.calls_of(&Callee::Closure(func)), true);
        }
        let decl = self.funcs[func].decl;
        let (package, name) = (self.package_of(decl), self.bare_name_of(decl));
        // A library can call a method of package main too, through an interface.
        let is_whole = self.load(package, &name) && !name.starts_with(char::is_uppercase);
        let mut callers = self.calls_of(&Callee::Declared(decl));
        if self.name_of(decl) != name {
            let named = self.calls_of(&Callee::Named(name));
            callers.extend(
                named.into_iter().filter(|at| self.package_of(self.funcs[at.func].decl) == package),
            );
        }
        (callers, is_whole)
    }

    /// Whether a `go` statement calls it.
    pub fn is_started(&mut self, func: FuncId) -> bool {
        self.callers(func).0.iter().any(|&it| self.step(it).mode == Mode::Go)
    }

    /// Of those that have been lowered.
    pub fn calls_of(&self, callee: &Callee) -> Vec<At> {
        self.usable(self.calls.get(callee).map_or(&[], Vec::as_slice))
    }

    /// Those of some steps whose files fit the dumps.
    pub fn usable(&self, steps: &[At]) -> Vec<At> {
        let fits = |at: &At| !self.misfits.contains(&self.funcs[at.func].decl.file);
        steps.iter().copied().filter(fits).collect()
    }

    /// The function that a step calls, if it is known.
    pub fn callee(&mut self, callee: &Callee) -> Option<FuncId> {
        match callee {
            Callee::Declared(decl) => self.lower(*decl)?.next(),
            Callee::Closure(func) => Some(*func),
            Callee::Named(_) | Callee::Foreign(_) => None,
        }
    }

    pub fn place(&self, at: At) -> Place {
        self.place_in(at.func, self.step(at).line)
    }

    pub fn place_in(&self, func: FuncId, line: u32) -> Place {
        let (func, name) = (&self.funcs[func], self.name_of(self.funcs[func].decl));
        let (file, package) =
            (self.file(func.decl.file), &self.packages[self.package_of(func.decl)]);
        let receiver = file.text_of(func.decl.chunk).split(')').next().unwrap_or_default();
        let printed = match name.split_once('.') {
            Some((owner, method)) if receiver.contains('*') => format!("(*{owner}).{method}"),
            _ => name.clone(),
        };
        let function = format!("{}.{printed}{}", package.path, func.suffix);
        let frame = Frame::at(&function, &format!("{}/{}", package.built_in, file.name()), line);
        Place { function: name, frame, snippet: file.snippet(line) }
    }
}
