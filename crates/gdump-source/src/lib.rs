//! Reads the Go source beside a goroutine dump, as evidence for [`gdump`]'s analysis.
//!
//! ```
//! let source = gdump_source::GoSource::new(["."]);
//! let analyzer = gdump::Analyzer::new().source(source);
//! ```
//!
//! It goes by syntax and declarations, and needs no Go toolchain. Only the files that a dump leads
//! to are parsed, and a file that does not fit the dump is not used.

mod ends;
mod folders;
mod locks;
mod names;
mod package;
mod statement;
mod syntax;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gdump::code::{Place, Source, Statement};
use gdump::{Frame, WaitClass};

pub use crate::folders::module_in;
use crate::folders::{Folders, Found};
use crate::package::{File, Package, Scope};

/// The source of a Go program, in one or more folders.
#[derive(Debug)]
pub struct GoSource {
    folders: Folders,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    packages: HashMap<PathBuf, Arc<Package>>,
    misfits: BTreeSet<String>,
    was_asked: bool,
    has_fitted: bool,
}

impl GoSource {
    /// The source in these checkouts. Libraries are also looked for in the module cache and in
    /// `GOROOT`, where the environment names those. No other file is ever read.
    pub fn new(folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { folders: Folders::new(folders.into_iter().map(Into::into)), state: Mutex::default() }
    }

    /// Reads nothing outside the checkouts, not even the module cache or `GOROOT`.
    #[must_use]
    pub fn confined(mut self) -> Self {
        self.folders.confine();
        self
    }

    /// The files of the checkouts that were not used, because they do not parse or do not fit a dump.
    pub fn misfits(&self) -> Vec<String> {
        self.state().misfits.iter().cloned().collect()
    }

    /// Whether any file of the checkouts has fitted a dump.
    pub fn has_fitted(&self) -> bool {
        self.state().has_fitted
    }

    /// Whether any dump has been looked up in it.
    pub fn was_asked(&self) -> bool {
        self.state().was_asked
    }

    /// The absolute path of a frame's file, unless it is missing or one of the [misfits](Self::misfits).
    pub fn path_of(&self, frame: &Frame) -> Option<PathBuf> {
        let found = self.folders.find(frame)?;
        let is_misfit = self.state().misfits.contains(&format!("{}{}", found.shown, found.name));
        (!is_misfit).then(|| found.folder.join(found.name))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn package(&self, found: &Found) -> Arc<Package> {
        let mut state = self.state();
        let package = state.packages.entry(found.folder.clone());
        package.or_insert_with(|| Arc::new(Package::read(found))).clone()
    }
}

impl Source for GoSource {
    fn statements(&self, frames: &[(&Frame, Option<WaitClass>)]) -> Vec<Option<Statement>> {
        self.state().was_asked = true;
        let located: Vec<Option<(Found, Arc<Package>)>> = frames
            .iter()
            .map(|(frame, _)| {
                let found = self.folders.find(frame)?;
                let package = self.package(&found);
                Some((found, package))
            })
            .collect();
        let file_of = |index: usize| -> Option<(&Found, &Package, &File)> {
            let (found, package) = located[index].as_ref()?;
            Some((found, package, package.file(&found.name)?))
        };

        let fits = |index: usize| {
            file_of(index)
                .is_none_or(|(_, _, file)| statement::fits(file, frames[index].0, frames[index].1))
        };
        let mut misfits = BTreeSet::new();
        for (index, fits) in on_all_cores(frames.len(), fits).into_iter().enumerate() {
            if let (Some((found, _, file)), false) = (file_of(index), fits) {
                misfits.insert(file.path.clone());
                self.state().misfits.extend(found.is_in_checkout.then(|| file.path.clone()));
            }
        }
        let read = |index: usize| {
            let (frame, wait) = frames[index];
            let (found, package, file) =
                file_of(index).filter(|it| !misfits.contains(&it.2.path))?;
            self.state().has_fitted |= found.is_in_checkout;
            statement::read(Scope { package, file, misfits: &misfits }, frame, wait)
        };
        on_all_cores(frames.len(), read)
    }

    fn calls(&self, names: &[String]) -> Vec<Place> {
        const MAX_FILES: usize = 32;
        if !self.has_fitted() {
            return Vec::new();
        }
        let misfits = self.state().misfits.clone();
        let files = self.folders.own_files().filter_map(|(path, shown)| File::read(&path, shown));
        let files = files.filter(|file| {
            !misfits.contains(&file.path) && names.iter().any(|name| file.has(&format!("{name}(")))
        });
        files.take(MAX_FILES).flat_map(|file| statement::calls(&file, names)).collect()
    }
}

/// The result of `work` for each index below `count`, in order. Parsing is what takes the time.
fn on_all_cores<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let (share, work) = (count.div_ceil(cores).max(1), &work);
    std::thread::scope(|scope| {
        let start = |from: usize| {
            scope.spawn(move || (from..count.min(from + share)).map(work).collect::<Vec<T>>())
        };
        let threads: Vec<_> = (0..count).step_by(share).map(start).collect();
        threads
            .into_iter()
            .flat_map(|thread| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    })
}
