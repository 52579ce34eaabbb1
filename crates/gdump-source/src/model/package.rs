//! Finds and reads packages, and chooses the files that were built.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use gdump::Frame;

use super::file::{File, Keyword};
use super::{DeclId, FileId, PackageId, Program};
use crate::folders::{Found, import_path, read_file};
use crate::parallel;

#[derive(Debug, Default)]
pub(crate) struct Package {
    /// Its import path, or `main`.
    pub path: String,
    /// Its folder as a dump prints it.
    pub built_in: String,
    pub is_in_checkout: bool,
    /// Its folder and how that is shown, until it has been read.
    unread: Option<(PathBuf, String)>,
    pub files: Vec<FileId>,
    /// The files that seem to be of another build.
    pub left_out: Vec<String>,
    /// Whether it has source, all of which could be read.
    pub is_whole: bool,
    names: HashMap<String, DeclId>,
    imports: HashSet<String>,
}

impl Program {
    fn add_package(&mut self, path: &str, folder: Option<(PathBuf, String)>) -> PackageId {
        let known = folder.as_ref().and_then(|(folder, _)| self.by_folder.get(folder).copied());
        let id = known.unwrap_or(self.packages.len());
        if known.is_none() {
            self.by_folder.extend(folder.as_ref().map(|(folder, _)| (folder.clone(), id)));
            let (path, built_in, is_in_checkout) =
                (path.to_owned(), path.to_owned(), folder.is_some());
            self.packages.push(Package {
                path,
                built_in,
                is_in_checkout,
                unread: folder,
                ..Package::default()
            });
        }
        self.by_path.entry(path.to_owned()).or_insert(id);
        id
    }

    /// The package that a declaration's file imports under this name.
    pub fn import(&mut self, decl: DeclId, name: &str) -> Option<PackageId> {
        let (_, path) = self.file(decl.file).imports.iter().find(|(it, _)| it == name)?;
        if let Some(&known) = self.by_path.get(path) {
            return Some(known);
        }
        let path = path.clone();
        Some(self.add_package(&path, self.folders.package(&path)))
    }

    pub(super) fn imports(&mut self, package: PackageId, other: PackageId) -> bool {
        self.read(package);
        package != other && self.packages[package].imports.contains(&self.packages[other].path)
    }

    /// Notes the package of a frame, which is not read yet.
    pub fn meet(&mut self, frame: &Frame, found: &Found) -> PackageId {
        let folder = Some((found.folder.clone(), found.shown.clone()));
        let id = self.add_package(&import_path(frame.function()), folder);
        let package = &mut self.packages[id];
        package.is_in_checkout = found.is_in_checkout;
        if let Some((folder, _)) = frame.file().and_then(|it| it.rsplit_once('/')) {
            folder.clone_into(&mut package.built_in);
        }
        if found.is_in_checkout && !found.shown.starts_with("vendor/") {
            self.on_stacks.insert(id);
        }
        id
    }

    /// The package of a file that no stack may lead to.
    pub fn package_at(&mut self, found: &Found) -> PackageId {
        let path = self.folders.import_path_of(&found.folder).unwrap_or_else(|| "main".into());
        self.add_package(&path, Some((found.folder.clone(), found.shown.clone())))
    }

    pub fn file_in(&mut self, package: PackageId, name: &str) -> Option<FileId> {
        self.read(package);
        self.packages[package].files.iter().copied().find(|&it| self.file(it).name() == name)
    }

    /// The declaration of a name, or of `Type.Method`.
    pub fn declared(&mut self, package: PackageId, name: &str, keyword: Keyword) -> Option<DeclId> {
        self.read(package);
        let decl = *self.packages[package].names.get(name)?;
        (self.file(decl.file).chunks[decl.chunk].keyword == keyword).then_some(decl)
    }

    /// The methods that have this name, whatever their types.
    pub fn methods_named(&self, package: PackageId, name: &str) -> Vec<DeclId> {
        let names = self.packages[package].names.iter();
        let mut methods: Vec<DeclId> = names
            .filter(|(it, _)| it.split_once('.').is_some_and(|it| it.1 == name))
            .map(|(_, &decl)| decl)
            .collect();
        methods.sort_unstable();
        methods
    }

    pub(super) fn read(&mut self, package: PackageId) {
        if self.packages[package].unread.is_some() {
            self.read_all([package]);
        }
    }

    /// Reads packages side by side, and adds them in the order given.
    pub fn read_all(&mut self, packages: impl IntoIterator<Item = PackageId>) {
        let take = |id: PackageId| Some((id, self.packages[id].unread.take()?));
        let unread: Vec<_> = packages.into_iter().filter_map(take).collect();
        let (in_dumps, has_tests) = (&self.in_dumps, self.has_tests);
        let listings = parallel::map(&unread, self.folders.threads, |(_, (folder, shown))| {
            Listing::read(folder, shown, in_dumps, has_tests)
        });
        for ((id, _), listing) in unread.into_iter().zip(listings) {
            let package = &mut self.packages[id];
            (package.left_out, package.is_whole) = (listing.left_out, listing.is_whole);
            for (is_in_dump, file) in listing.files {
                self.add_file(id, file, is_in_dump);
            }
        }
    }

    /// A file that declares again what a likelier one has declared is of another build.
    fn add_file(&mut self, id: PackageId, file: File, is_in_dump: bool) {
        let (package, mut names) = (&mut self.packages[id], Vec::new());
        for chunk in 0..file.chunks.len() {
            let decl = DeclId { file: self.files.len(), chunk };
            let own = file
                .names_in(chunk)
                .into_iter()
                .filter(|it| !["", "_", "init"].contains(&it.as_str()));
            names.extend(own.map(|name| (name, decl)));
        }
        if !is_in_dump
            && file.is_conditional()
            && names.iter().any(|(it, _)| package.names.contains_key(it))
        {
            package.left_out.push(file.path);
            return;
        }
        for (name, decl) in names {
            package.names.entry(name).or_insert(decl);
        }
        package.imports.extend(file.imports.iter().map(|(_, path)| path.clone()));
        package.files.push(self.files.len());
        self.files.push((id, file));
    }
}

/// The files of one folder.
struct Listing {
    /// Likeliest to be in the build first, each with whether a dump names it.
    files: Vec<(bool, File)>,
    left_out: Vec<String>,
    is_whole: bool,
}

impl Listing {
    fn read(folder: &Path, shown: &str, in_dumps: &HashSet<String>, has_tests: bool) -> Self {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let mut names: Vec<String> =
            entries.filter_map(|it| it.file_name().into_string().ok()).collect();
        names.retain(|name| name.ends_with(".go") && !name.starts_with(['.', '_']));
        // Only the package under test has its tests built.
        let is_test = |name: &String| name.ends_with("_test.go");
        let is_in_dump = |name: &String| in_dumps.contains(&format!("{shown}{name}"));
        let is_tested = has_tests && names.iter().any(is_in_dump);
        let (mut files, mut left_out, mut is_whole) = (Vec::new(), Vec::new(), true);
        for name in &names {
            let path = format!("{shown}{name}");
            if is_test(name) && !is_tested {
                left_out.push(path);
                continue;
            }
            match read_file(&folder.join(name)) {
                Some(text) if is_bulk(&text) && !is_in_dump(name) => left_out.push(path),
                Some(text) => files.push((is_in_dump(name), File::new(path, &text))),
                None => is_whole = false,
            }
        }
        files.sort_by_cached_key(|(is_in_dump, it)| {
            (!is_in_dump, it.is_conditional(), !it.is_for_linux(), it.path.clone())
        });
        Self { files, left_out, is_whole }
    }
}

/// Whether it is large, generated, and shows no sign of a part in any wait.
fn is_bulk(text: &str) -> bool {
    const LARGE_BYTES: usize = 64 << 10;
    let mut head = text.lines().take_while(|line| !line.starts_with("package "));
    let signs = ["<-", "chan ", "close(", "ock()", ".Done", ".Signal", ".Broadcast"];
    text.len() > LARGE_BYTES
        && head.any(|line| line.starts_with("// Code generated") && line.contains("DO NOT EDIT"))
        && !signs.iter().any(|it| memchr::memmem::find(text.as_bytes(), it.as_bytes()).is_some())
}
