//! Finds and reads packages, and chooses the files that were built.
//!
//! The files that a dump names are read first. The rest of a package is kept only once its code is
//! needed, and before that at most searched for imports.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use gdump::Frame;
use memchr::memmem;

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
    /// Its folder and how that is shown, until all of it has been read.
    unread: Option<(PathBuf, String)>,
    pub files: Vec<FileId>,
    /// The files that seem to be of another build.
    pub left_out: Vec<String>,
    /// Whether it has source, all of which could be read.
    pub is_whole: bool,
    names: HashMap<String, DeclId>,
    /// What any of its files imports, once that has been asked.
    imports: Option<HashSet<String>>,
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

    /// The packages on the stacks that import this one.
    pub(super) fn importers(&mut self, package: PackageId) -> Vec<PackageId> {
        let unasked = self.on_stacks.iter().filter(|&&id| self.packages[id].imports.is_none());
        let unasked: Vec<PackageId> = unasked.copied().collect();
        let (packages, files, in_dumps) =
            (&self.packages, &self.files, (&self.in_dumps, self.has_tests));
        let imports = parallel::map(&unasked, self.folders.threads, |&id| {
            let heads = packages[id].list_unread(files, in_dumps, with_imports).files;
            let all = heads.iter().chain(packages[id].files.iter().map(|&it| &files[it].1));
            all.flat_map(|file| &file.imports).map(|(_, path)| path.clone()).collect()
        });
        for (id, imports) in unasked.into_iter().zip(imports) {
            self.packages[id].imports = Some(imports);
        }
        let path = &self.packages[package].path;
        let is_importer = |&id: &PackageId| {
            id != package && self.packages[id].imports.as_ref().is_some_and(|it| it.contains(path))
        };
        self.on_stacks.iter().copied().filter(is_importer).collect()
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
        self.packages[package].file_named(name, &self.files).or_else(|| {
            self.read(package);
            self.packages[package].file_named(name, &self.files)
        })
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
        methods.sort_by_cached_key(|&it| self.rank_of(it));
        methods
    }

    /// Sorts first those in the files that are likeliest to be in the build, whenever each was read.
    pub fn rank_of(&self, decl: DeclId) -> (PackageId, Option<usize>, usize) {
        let package = self.package_of(decl);
        (package, self.packages[package].files.iter().position(|&it| it == decl.file), decl.chunk)
    }

    pub(super) fn read(&mut self, package: PackageId) {
        if self.packages[package].unread.is_some() {
            self.read_all([package]);
        }
    }

    /// Reads the files that a dump names side by side, but not the rest of their packages.
    pub fn read_named(&mut self, mut named: Vec<(PackageId, String)>) {
        named.sort_unstable();
        named.dedup();
        let (packages, files) = (&self.packages, &self.files);
        named.retain(|(id, name)| {
            is_go_file(name) && packages[*id].file_named(name, files).is_none()
        });
        let read = parallel::map(&named, self.folders.threads, |(id, name)| {
            let (folder, shown) = packages[*id].unread.as_ref()?;
            Some((*id, File::new(format!("{shown}{name}"), read_file(&folder.join(name))?)))
        });
        for (id, file) in read.into_iter().flatten() {
            self.add_file(id, file);
        }
    }

    /// Reads the rest of packages side by side, and adds them in the order given.
    pub(super) fn read_all(&mut self, packages: impl IntoIterator<Item = PackageId>) {
        let mut is_seen = HashSet::default();
        let is_new = |&id: &PackageId| self.packages[id].unread.is_some() && is_seen.insert(id);
        let unread: Vec<PackageId> = packages.into_iter().filter(is_new).collect();
        let (packages, files, in_dumps) =
            (&self.packages, &self.files, (&self.in_dumps, self.has_tests));
        let listings = parallel::map(&unread, self.folders.threads, |&id| {
            packages[id].list_unread(files, in_dumps, |text| text)
        });
        for (id, listing) in unread.into_iter().zip(listings) {
            let package = &mut self.packages[id];
            (package.left_out, package.is_whole) = (listing.left_out, listing.is_whole);
            package.unread = None;
            for file in listing.files {
                self.add_file(id, file);
            }
            self.choose_files(id);
        }
    }

    fn add_file(&mut self, id: PackageId, file: File) {
        self.packages[id].imports = None;
        self.packages[id].files.push(self.files.len());
        self.files.push((id, file));
    }

    /// Notes a package's names. A file that declares again what a likelier one has is of another build.
    fn choose_files(&mut self, id: PackageId) {
        let package = &mut self.packages[id];
        let mut all = std::mem::take(&mut package.files);
        all.sort_by_cached_key(|&it| {
            let file = &self.files[it].1;
            let is_in_dump = self.in_dumps.contains(&file.path);
            (!is_in_dump, file.is_conditional(), !file.is_for_linux(), &file.path)
        });
        for file_id in all {
            let (file, mut names) = (&self.files[file_id].1, Vec::new());
            for chunk in 0..file.chunks.len() {
                let mut own = file.names_in(chunk);
                own.retain(|it| !["", "_", "init"].contains(&it.as_str()));
                names.extend(own.into_iter().map(|name| (name, DeclId { file: file_id, chunk })));
            }
            if !self.in_dumps.contains(&file.path)
                && file.is_conditional()
                && names.iter().any(|(it, _)| package.names.contains_key(it))
            {
                package.left_out.push(file.path.clone());
                continue;
            }
            for (name, decl) in names {
                package.names.entry(name).or_insert(decl);
            }
            package.files.push(file_id);
        }
    }
}

/// The files of one folder.
#[derive(Default)]
struct Listing {
    files: Vec<File>,
    left_out: Vec<String>,
    is_whole: bool,
}

impl Package {
    fn file_named(&self, name: &str, files: &[(PackageId, File)]) -> Option<FileId> {
        self.files.iter().copied().find(|&it| files[it].1.name() == name)
    }

    /// Reads some part of each file that it does not have yet.
    fn list_unread(
        &self,
        files: &[(PackageId, File)],
        (in_dumps, has_tests): (&HashSet<String>, bool),
        part: fn(String) -> String,
    ) -> Listing {
        let Some((folder, shown)) = &self.unread else { return Listing::default() };
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let mut names: Vec<String> =
            entries.filter_map(|it| it.file_name().into_string().ok()).collect();
        names.retain(|name| is_go_file(name));
        names.sort_unstable();
        // Only the package under test has its tests built.
        let is_test = |name: &String| name.ends_with("_test.go");
        let is_in_dump = |name: &String| in_dumps.contains(&format!("{shown}{name}"));
        let is_tested = has_tests && names.iter().any(is_in_dump);
        let mut listing = Listing { is_whole: true, ..Listing::default() };
        for name in names.iter().filter(|name| self.file_named(name, files).is_none()) {
            let path = format!("{shown}{name}");
            if is_test(name) && !is_tested {
                listing.left_out.push(path);
                continue;
            }
            match read_file(&folder.join(name)) {
                Some(text) if is_bulk(&text) && !is_in_dump(name) => listing.left_out.push(path),
                Some(text) => listing.files.push(File::new(path, part(text))),
                None => listing.is_whole = false,
            }
        }
        listing
    }
}

fn is_go_file(name: &str) -> bool {
    name.ends_with(".go") && !name.starts_with(['.', '_'])
}

/// The text up to the end of its imports, or further.
fn with_imports(text: String) -> String {
    let find = |from: usize, word| memmem::find(&text.as_bytes()[from..], word).map(|at| from + at);
    let last_import = memmem::find_iter(text.as_bytes(), "\nimport ").last().unwrap_or(0);
    text[..find(last_import, b"\nfunc ").unwrap_or(text.len())].to_owned()
}

/// Whether it is large, generated, and shows no sign of a part in any wait.
fn is_bulk(text: &str) -> bool {
    const LARGE_BYTES: usize = 64 << 10;
    let mut head = text.lines().take_while(|line| !line.starts_with("package "));
    let signs = ["<-", "chan ", "close(", "ock()", ".Done", ".Signal", ".Broadcast"];
    text.len() > LARGE_BYTES
        && head.any(|line| line.starts_with("// Code generated") && line.contains("DO NOT EDIT"))
        && !signs.iter().any(|it| memmem::find(text.as_bytes(), it.as_bytes()).is_some())
}
