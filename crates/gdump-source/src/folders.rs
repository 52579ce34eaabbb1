//! Finds a frame's file. A path from a dump never leads out of the folders, or to anything but Go.

use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use gdump::Frame;
use walkdir::{DirEntry, WalkDir};

use crate::parallel;

/// How deep below a folder modules are looked for. Kubernetes has its own at this depth.
const MAX_MODULE_DEPTH: usize = 4;
/// Nobody writes a larger file by hand, and generated code does not wait.
const MAX_FILE_BYTES: u64 = 2 << 20;

/// In a search of the whole checkout, larger files are taken to be generated.
const MAX_SEARCHED_BYTES: u64 = 256 << 10;

#[derive(Debug, Clone)]
pub(crate) struct Folders {
    checkouts: Vec<PathBuf>,
    /// The checkouts that are not there.
    pub missing: Vec<PathBuf>,
    /// How many may read and parse.
    pub threads: usize,
    module_cache: Option<PathBuf>,
    standard_library: Option<PathBuf>,
    /// Each module's import path and folder, and the index of its checkout.
    modules: OnceLock<Vec<(String, PathBuf, usize)>>,
}

#[derive(Debug, Clone)]
pub(crate) struct Found {
    pub folder: PathBuf,
    /// The folder as it is shown: relative to its checkout, and empty or with a final slash.
    pub shown: String,
    pub name: String,
    pub is_in_checkout: bool,
}

impl Found {
    /// As it is shown.
    pub fn path(&self) -> String {
        format!("{}{}", self.shown, self.name)
    }
}

impl Folders {
    pub fn new(folders: impl Iterator<Item = PathBuf>) -> Self {
        let variable = |name| std::env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        // Go keeps the module cache in the first of several.
        let go_path = variable("GOPATH").and_then(|list| std::env::split_paths(&list).next());
        let go_path = go_path.or_else(|| Some(std::env::home_dir()?.join("go")));
        let module_cache = variable("GOMODCACHE").or_else(|| Some(go_path?.join("pkg/mod")));
        let (found, missing): (Vec<_>, _) = folders.partition(|it| it.is_dir());
        Self {
            checkouts: found.iter().filter_map(|folder| folder.canonicalize().ok()).collect(),
            missing,
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            module_cache: module_cache.and_then(|folder| folder.canonicalize().ok()),
            standard_library: variable("GOROOT")
                .and_then(|root| root.join("src").canonicalize().ok()),
            modules: OnceLock::new(),
        }
    }

    pub fn confined(&self) -> Self {
        Self { module_cache: None, standard_library: None, ..self.clone() }
    }

    pub fn find(&self, frame: &Frame) -> Option<Found> {
        let parts: Vec<&str> =
            frame.file()?.split(['/', '\\']).filter(|it| !it.is_empty()).collect();
        let name = parts.last().filter(|name| name.ends_with(".go"))?;
        if parts.contains(&"..") {
            return None;
        }
        if frame.function().is_empty() {
            return self
                .checkouts
                .iter()
                .find_map(|it| within(it, &it.join(parts.join("/")), true));
        }
        let package = import_path(frame.function());
        let in_package = |folder: &Path, path: &str| folder.join(path).join(name);

        for (module, folder, checkout) in self.modules() {
            let rest = package
                .strip_prefix(module.as_str())
                .filter(|it| it.is_empty() || it.starts_with('/'));
            if let Some(rest) = rest
                && let Some(found) = within(
                    &self.checkouts[*checkout],
                    &in_package(folder, rest.trim_start_matches('/')),
                    true,
                )
            {
                return Some(found);
            }
        }
        for checkout in &self.checkouts {
            let mut trees = ["vendor", "src", ""].into_iter().map(|tree| checkout.join(tree));
            let found = trees.find_map(|tree| within(checkout, &in_package(&tree, &package), true));
            if found.is_some() && package != "main" {
                return found;
            }
        }
        if let Some(version) = parts.iter().position(|part| part.contains('@')) {
            // The module cache has each upper-case letter escaped, as dumps from it do.
            let cache = self.module_cache.as_ref()?;
            return (0..=version)
                .find_map(|from| within(cache, &cache.join(parts[from..].join("/")), false));
        }
        let standard = self.standard_library.as_ref();
        standard
            .and_then(|root| within(root, &in_package(root, &package), false))
            .or_else(|| self.by_suffix(&package, &parts))
    }

    /// The folder of a package of the checkouts' own modules, and how it is shown.
    pub fn package(&self, import_path: &str) -> Option<(PathBuf, String)> {
        self.modules().iter().find_map(|(module, folder, checkout)| {
            let rest = import_path.strip_prefix(module.as_str())?;
            let rest = if rest.is_empty() { rest } else { rest.strip_prefix('/')? };
            let folder = folder.join(rest).canonicalize().ok()?;
            let shown = shown(&self.checkouts[*checkout], &folder)?;
            Some((folder, if shown.is_empty() { shown } else { shown + "/" }))
        })
    }

    /// The file with the longest end of the path. A package other than `main` keeps its folder's name.
    fn by_suffix(&self, package: &str, parts: &[&str]) -> Option<Found> {
        // Where there are modules, they have said where each other package is.
        if package != "main" && !self.modules().is_empty() {
            return None;
        }
        let least = if package == "main" { 1 } else { 2 };
        let modules =
            self.modules().iter().map(|(_, folder, checkout)| (folder, &self.checkouts[*checkout]));
        let bases: Vec<_> = self.checkouts.iter().map(|it| (it, it)).chain(modules).collect();
        (0..=parts.len().checked_sub(least)?).find_map(|from| {
            let suffix = parts[from..].join("/");
            let mut found = bases
                .iter()
                .filter_map(|(base, checkout)| within(checkout, &base.join(&suffix), true));
            found.find(|it| package != "main" || is_of_main(it))
        })
    }

    /// Longest first, so that a module within another wins.
    fn modules(&self) -> &[(String, PathBuf, usize)] {
        self.modules.get_or_init(|| {
            let mut modules = Vec::new();
            for (index, checkout) in self.checkouts.iter().enumerate() {
                let walk =
                    WalkDir::new(checkout).max_depth(MAX_MODULE_DEPTH + 1).sort_by_file_name();
                for entry in walk.into_iter().filter_entry(is_own).flatten() {
                    if entry.file_name() != "go.mod" {
                        continue;
                    }
                    let folder = entry.path().with_file_name("");
                    if let Some(module) = module_in(&folder) {
                        modules.push((module, folder, index));
                    }
                }
            }
            modules.sort_by_key(|(module, ..)| std::cmp::Reverse(module.len()));
            modules
        })
    }

    /// The Go files of the checkouts that have one of these texts, less tests and vendored ones.
    pub fn own_files_with(&self, texts: &[String]) -> Vec<Found> {
        let mut files = Vec::new();
        for checkout in &self.checkouts {
            let walk = WalkDir::new(checkout).sort_by_file_name().into_iter().filter_entry(is_own);
            let is_wanted = |name: &str| name.ends_with(".go") && !name.ends_with("_test.go");
            let own = walk.flatten().filter(|it| it.file_name().to_str().is_some_and(is_wanted));
            files.extend(own.map(|it| (checkout, it.into_path())));
        }
        let Ok(searcher) = AhoCorasick::new(texts) else { return Vec::new() };
        let is_small = |path: &Path| path.metadata().is_ok_and(|it| it.len() <= MAX_SEARCHED_BYTES);
        let has_text = |path: &Path| {
            is_small(path) && read_file(path).is_some_and(|it| searcher.is_match(&it))
        };
        let search = |(root, path): &(&PathBuf, PathBuf)| {
            has_text(path).then(|| within(root, path, true))?
        };
        parallel::map(&files, self.threads, search).into_iter().flatten().collect()
    }

    /// The import path of a folder, if it is in a module.
    pub fn import_path_of(&self, folder: &Path) -> Option<String> {
        let modules = self.modules().iter().filter(|(_, root, _)| folder.starts_with(root));
        let (module, root, _) = modules.max_by_key(|(_, root, _)| root.components().count())?;
        Some(format!("{module}/{}", shown(root, folder)?).trim_end_matches('/').to_owned())
    }
}

/// The import path that the `go.mod` in a folder declares.
#[doc(hidden)]
pub fn module_in(folder: &Path) -> Option<String> {
    let go_mod = read_file(&folder.join("go.mod"))?;
    let line = go_mod.lines().find_map(|line| line.trim().strip_prefix("module"))?;
    Some(line.split_whitespace().next()?.trim_matches('"').to_owned())
}

/// Whether a path names a regular file of a size that source has, and no link, pipe or device.
fn is_readable(path: &Path) -> bool {
    // The files of `/proc` claim to be empty, and some never end.
    let sizes = 1..=MAX_FILE_BYTES;
    path.symlink_metadata().is_ok_and(|file| file.is_file() && sizes.contains(&file.len()))
}

pub(crate) fn read_file(path: &Path) -> Option<String> {
    is_readable(path).then(|| std::fs::read_to_string(path).ok())?
}

fn is_of_main(found: &Found) -> bool {
    let text = read_file(&found.folder.join(&found.name)).unwrap_or_default();
    text.lines().any(|line| line.starts_with("package main"))
}

fn is_own(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() == 0
        || !(name.starts_with(['.', '_'])
            || ["vendor", "testdata", "node_modules"].contains(&&*name))
}

pub(crate) fn import_path(function: &str) -> String {
    let plain = function.split('[').next().unwrap_or_default();
    let last = plain.rfind('/').map_or(0, |slash| slash + 1);
    let end = plain[last..].find('.').map_or(plain.len(), |dot| last + dot);
    plain[..end].trim_end_matches("_test").replace("%2e", ".")
}

fn shown(root: &Path, path: &Path) -> Option<String> {
    let parts =
        path.strip_prefix(root).ok()?.components().map(|part| part.as_os_str().to_string_lossy());
    Some(parts.collect::<Vec<_>>().join("/"))
}

/// The file, if it is a Go file under `root` even after its links are followed.
fn within(root: &Path, path: &Path, is_in_checkout: bool) -> Option<Found> {
    if path.components().any(|part| part == Component::ParentDir) {
        return None;
    }
    let path = path.canonicalize().ok().filter(|path| is_readable(path))?;
    let shown = shown(root, &path).filter(|it| it.ends_with(".go"))?;
    let name = path.file_name()?.to_str()?.to_owned();
    let shown = shown.strip_suffix(&name)?.to_owned();
    Some(Found { folder: path.parent()?.to_owned(), shown, name, is_in_checkout })
}
