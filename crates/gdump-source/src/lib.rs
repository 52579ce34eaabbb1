//! Reads the Go source beside a goroutine dump, as evidence for [`gdump`]'s analysis.
//!
//! ```
//! let source = gdump_source::GoSource::new(["."]);
//! let analyzer = gdump::Analyzer::new().source(source);
//! ```
//!
//! It goes by syntax and declarations, and needs no Go toolchain. Only the declarations that a dump
//! leads to are parsed, and a file that does not fit the dump is not used.

mod bugs;
mod edits;
mod ends;
mod folders;
mod locks;
mod model;
mod object;
mod parallel;
mod paths;
mod reader;
mod stacks;
mod waits;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use gdump::Frame;
use gdump::code::{Bug, Place, Source, Stack, Wait};

#[doc(hidden)]
pub use crate::edits::{declared_at, end_of_package_clause, with_calls_wrapped};
#[doc(hidden)]
pub use crate::folders::module_in;
use crate::folders::{Folders, Found, import_path};
use crate::model::{DeclId, MAX_LOWERED_BYTES, PARSED_AHEAD, PackageId, Program};
use crate::reader::Reader;
use crate::stacks::{Stacks, has_name, is_on_a_channel};

/// The files that are searched for the calls which make a leaked object.
const MAX_FILES_WITH_MAKERS: usize = 32;

/// The source of a Go program, in one or more folders.
#[derive(Debug)]
pub struct GoSource {
    folders: Arc<Folders>,
    state: Mutex<State>,
}

#[derive(Debug)]
struct State {
    program: Program,
    /// By a frame's package and file.
    found: HashMap<(String, String), Option<Found>>,
    was_asked: bool,
    has_fitted: bool,
    is_cut_short: bool,
}

impl GoSource {
    /// The source in these checkouts. Libraries are also looked for in the module cache and in
    /// `GOROOT`, where the environment names those. No other file is ever read.
    pub fn new(folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self::in_folders(Folders::new(folders.into_iter().map(Into::into)))
    }

    fn in_folders(folders: Folders) -> Self {
        let folders = Arc::new(folders);
        let program = Program::new(folders.clone(), Default::default());
        let state = State {
            program,
            found: HashMap::default(),
            was_asked: false,
            has_fitted: false,
            is_cut_short: false,
        };
        Self { folders, state: Mutex::new(state) }
    }

    /// Reads nothing outside the checkouts, not even the module cache or `GOROOT`.
    #[must_use]
    pub fn confined(self) -> Self {
        Self::in_folders(self.folders.confined())
    }

    /// Uses at most this many threads, the caller's included. The default is one a core.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        let mut folders = Folders::clone(&self.folders);
        folders.threads = threads;
        Self::in_folders(folders)
    }

    /// What was not used of the checkouts: each that is not there, each file that does not fit a
    /// dump, and as `file:line` each declaration that was needed and does not parse.
    pub fn misfits(&self) -> Vec<String> {
        let missing = self.folders.missing.iter().map(|it| it.display().to_string());
        missing.chain(self.state().program.unused()).collect()
    }

    /// Whether any file of the checkouts has fitted a dump.
    #[doc(hidden)]
    pub fn has_fitted(&self) -> bool {
        self.state().has_fitted
    }

    /// Whether some dump has led to more code than is read for one, so that its last waits were
    /// judged without the source.
    pub fn is_cut_short(&self) -> bool {
        self.state().is_cut_short
    }

    /// Whether any dump has been looked up in it.
    #[doc(hidden)]
    pub fn was_asked(&self) -> bool {
        self.state().was_asked
    }

    /// The absolute path of a frame's file, unless it is missing or does not fit. A frame with no
    /// function has a snippet's path.
    #[doc(hidden)]
    pub fn path_of(&self, frame: &Frame) -> Option<PathBuf> {
        let found = self.folders.find(frame)?;
        (!self.misfits().contains(&found.path())).then(|| found.folder.join(found.name))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn find(&mut self, folders: &Folders, frame: &Frame) -> Option<&Found> {
        let key = (import_path(frame.function()), frame.file()?.to_owned());
        self.found.entry(key).or_insert_with(|| folders.find(frame)).as_ref()
    }

    /// A frame's package, and the name of its file.
    fn meet(&mut self, folders: &Folders, frame: &Frame) -> Option<(PackageId, String)> {
        let found = self.find(folders, frame)?.clone();
        Some((self.program.meet(frame, &found), found.name))
    }

    /// The declaration that a frame is in. A file that has another one there does not fit.
    fn locate(&mut self, folders: &Folders, frame: &Frame) -> Option<DeclId> {
        let (package, name) = self.meet(folders, frame)?;
        let program = &mut self.program;
        let file = program.file_in(package, &name)?;
        let decl =
            program.file(file).chunk_at_line(frame.line()?).map(|chunk| DeclId { file, chunk });
        let decl = decl.filter(|&it| has_name(program, it, frame));
        program.misfits.extend(decl.is_none().then_some(file));
        decl
    }

    fn stacks<'a>(&mut self, folders: &Folders, stacks: &'a [Stack<'a>]) -> Stacks<'a> {
        let frames_of = |stack: &Stack<'a>| stack.frames.iter().chain(stack.created_by);
        let mut decls: HashMap<&Frame, Option<DeclId>> =
            stacks.iter().flat_map(frames_of).map(|it| (it, None)).collect();
        let files =
            decls.keys().filter_map(|frame| Some(self.find(folders, frame)?.path())).collect();
        self.program.renew(files);
        let mut is_seen = foldhash::HashSet::default();
        let frames: Vec<&Frame> =
            stacks.iter().flat_map(frames_of).filter(|&it| is_seen.insert(it)).collect();
        let named = frames.iter().filter_map(|it| self.meet(folders, it)).collect();
        self.program.read_named(named);
        for frame in frames {
            decls.insert(frame, self.locate(folders, frame));
        }
        Stacks::new(
            stacks,
            stacks.iter().map(|it| frames_of(it).map(|frame| decls[frame]).collect()).collect(),
        )
    }
}

impl Source for GoSource {
    fn waits(&self, all: &[Stack<'_>]) -> Vec<Option<Wait>> {
        let state = &mut *self.state();
        state.was_asked = true;
        let (stacks, program) = (state.stacks(&self.folders, all), &mut state.program);
        let mut steps = Vec::new();
        for (index, stack) in all.iter().enumerate() {
            // Most of what may be parsed is kept for the other ends of the first waits.
            let spare_bytes = program.bytes_left.saturating_sub(MAX_LOWERED_BYTES / 4 * 3);
            if index.is_multiple_of(PARSED_AHEAD) {
                let asked = (index..all.len()).take(PARSED_AHEAD).filter(|&it| all[it].is_asked);
                program.parse_ahead(asked.filter_map(|it| stacks.decl(it, 0)), spare_bytes);
            }
            let is_asked = stack.is_asked && spare_bytes > 0;
            state.is_cut_short |= stack.is_asked && !is_asked;
            let at = is_asked.then(|| stacks.wait(program, index)).flatten();
            // A line that cannot wait as the dump says is of another revision.
            let must_wait = is_asked && is_on_a_channel(stack.class);
            if let Some(decl) = stacks
                .decl(index, 0)
                .filter(|&it| must_wait && at.is_none() && program.lower(it).is_some())
            {
                program.misfits.insert(decl.file);
            }
            steps.push(at);
        }
        let has_fitted = |(file, (package, _)): (usize, &(usize, _))| {
            program.packages[*package].is_in_checkout && !program.misfits.contains(&file)
        };
        let on_stacks =
            (0..all.len()).flat_map(|it| (0..all[it].frames.len()).map(move |frame| (it, frame)));
        state.has_fitted |= on_stacks
            .filter_map(|(stack, frame)| stacks.decl(stack, frame))
            .any(|it| has_fitted((it.file, &program.files[it.file])));

        let mut reader = Reader::new(program, stacks);
        let read = |(stack, at): (usize, Option<_>)| {
            let at = reader.program.usable(at.as_slice()).pop()?;
            // What was read only in part could accuse a function whose Unlock was not seen.
            let wait = (reader.program.bytes_left > 0).then(|| reader.wait(stack, at));
            state.is_cut_short |= reader.program.bytes_left == 0;
            wait.filter(|_| reader.program.bytes_left > 0)
        };
        steps.into_iter().enumerate().map(read).collect()
    }

    fn place(&self, frame: &Frame) -> Option<Place> {
        let state = &mut *self.state();
        // A test's file is read only once a dump has named it, as an ancestor's stack can.
        let path = state.find(&self.folders, frame)?.path();
        state.program.renew([path].into_iter().collect());
        let decl = state
            .locate(&self.folders, frame)
            .filter(|it| !state.program.misfits.contains(&it.file))?;
        let snippet = state.program.file(decl.file).snippet(frame.line()?);
        Some(Place { function: state.program.name_of(decl), frame: frame.clone(), snippet })
    }

    fn unstopped(&self, makers: &[String]) -> Vec<Bug> {
        if !self.has_fitted() {
            return Vec::new();
        }
        let calls: Vec<String> = makers.iter().map(|name| format!(".{name}(")).collect();
        let found = self.folders.own_files_with(&calls);
        let state = &mut *self.state();
        state.is_cut_short |= found.len() > MAX_FILES_WITH_MAKERS;
        let program = &mut state.program;
        program.renew(Default::default());
        let mut packages: Vec<usize> =
            found.iter().take(MAX_FILES_WITH_MAKERS).map(|it| program.package_at(it)).collect();
        packages.dedup();
        bugs::stops::unstopped(program, &packages, makers)
    }
}
