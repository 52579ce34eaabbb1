//! What is known about each distinct function of a dump, worked out once.

use foldhash::HashMap;
use gdump_parse::{Dump, Frame, Producer};

use crate::catalog::{Catalog, EntryId, Role};
use crate::display::short_function;
use crate::group::Origin;
use crate::names::Name;

pub(crate) type FunctionId = u32;
/// Numbers a type or a package. There are at most twice as many as there are functions.
pub(crate) type ScopeId = u32;

#[derive(Debug)]
pub(crate) struct Function {
    pub name: Name,
    pub short_name: String,
    /// A hash of the name.
    pub digest: u64,
    /// The receiver's type for a method, else the package.
    pub owner: ScopeId,
    pub package: ScopeId,
    pub origin: Origin,
    pub entries: Vec<EntryId>,
    pub is_plumbing: bool,
    /// Whether it is part of the machinery of blocking, which differs by format and version.
    pub is_primitive: bool,
    /// Whether the compiler made it, for a `go` or `defer` statement or a method value.
    pub is_wrapper: bool,
    /// Whether it is a generic function and no method, and so serves callers that share nothing else.
    pub is_generic_helper: bool,
}

impl Function {
    /// Whether it is the program's or a dependency's, and does more than run other functions.
    pub fn is_own(&self) -> bool {
        self.origin != Origin::Standard && !self.is_plumbing && !self.is_primitive
    }
}

pub(super) struct FunctionTable<'a> {
    catalog: &'a Catalog,
    /// The path of the main module, if that was built from the module cache like a dependency.
    main_module: Option<&'a str>,
    /// Its import path, which the file of `main.main` shows in a build with `-trimpath`.
    main_path: Option<&'a str>,
    /// The package whose tests the process runs, which is the program whatever the catalog knows.
    tested: Option<String>,
    /// Whether the names of packages lack their import paths.
    has_short_names: bool,
    ids: HashMap<&'a str, FunctionId>,
    by_address: HashMap<*const u8, FunctionId>,
    scopes: HashMap<u64, ScopeId>,
    pub functions: Vec<Function>,
}

impl<'a> FunctionTable<'a> {
    pub fn new(dump: &'a Dump, catalog: &'a Catalog) -> Self {
        let outermost = dump.traces().iter().flat_map(|trace| trace.frames().iter().rev().take(3));
        let main_file =
            outermost.filter(|frame| frame.function() == "main.main").find_map(Frame::file);
        let main_module = main_file.and_then(|file| Some(&file[..file.find("@v")? + 2]));
        let is_test = |frame: &&Frame| frame.file().is_some_and(|file| file.ends_with("_test.go"));
        let outermost = dump.traces().iter().flat_map(|trace| trace.frames().iter().rev().take(3));
        let tested = outermost.filter(is_test).map(|frame| Name::new(frame.function())).next();
        Self {
            tested: tested.map(|name| name.package().trim_end_matches("_test").to_owned()),
            catalog,
            main_module,
            main_path: main_file.map(module_of),
            has_short_names: dump.producer() == Producer::Panicparse,
            ids: HashMap::default(),
            by_address: HashMap::default(),
            scopes: HashMap::default(),
            functions: Vec::new(),
        }
    }

    pub fn id(&mut self, frame: &'a Frame) -> FunctionId {
        // Frames share their names, so the address mostly spares the hashing of a long one.
        let address = frame.function().as_ptr();
        let known = self.by_address.get(&address).copied();
        known.unwrap_or_else(|| {
            let id = self.id_by_name(frame);
            self.by_address.insert(address, id);
            id
        })
    }

    fn id_by_name(&mut self, frame: &'a Frame) -> FunctionId {
        if let Some(&id) = self.ids.get(frame.function()) {
            return id;
        }
        let mut name = Name::new(frame.function());
        let is_wrapper = is_wrapper(frame);
        let mut origin = if is_wrapper { Origin::Standard } else { self.origin(&name, frame) };
        if self.has_short_names
            && origin == Origin::Application
            && let Some(known) = self.catalog.with_import_path(&name)
        {
            (name, origin) = (known, Origin::Library);
        }
        let mut entries = self.catalog.entries_for(&name);
        if self.is_tested(&name) {
            let is_about_a_library =
                |id| self.catalog.entry(id).role == Role::Idle && !self.catalog.is_users(id);
            entries.retain(|&id| !is_about_a_library(id));
        }
        let function = Function {
            owner: self.scope(name.owner()),
            package: self.scope(name.package()),
            digest: xxhash_rust::xxh3::xxh3_64(name.as_str().as_bytes()),
            short_name: short_function(frame.function()),
            origin,
            entries,
            is_plumbing: is_wrapper || self.catalog.is_plumbing(&name),
            is_primitive: is_primitive(&name),
            is_wrapper,
            is_generic_helper: frame.function().ends_with("[...]") && !name.is_method(),
            name,
        };
        self.ids.insert(frame.function(), self.functions.len() as FunctionId);
        self.functions.push(function);
        self.functions.len() as FunctionId - 1
    }

    fn scope(&mut self, name: &str) -> ScopeId {
        let next = self.scopes.len() as ScopeId;
        *self.scopes.entry(xxhash_rust::xxh3::xxh3_64(name.as_bytes())).or_insert(next)
    }

    fn is_tested(&self, name: &Name) -> bool {
        let package = name.package().trim_end_matches("_test");
        self.tested.as_deref() == Some(package) && package != "testing" && !is_primitive(name)
    }

    fn origin(&self, name: &Name, frame: &Frame) -> Origin {
        let file = frame.file().unwrap_or_default();
        let is_versioned =
            file.contains("@v") && !self.main_module.is_some_and(|module| file.starts_with(module));
        let is_of_main = self.main_path.is_some_and(|module| module_of(name.package()) == module);
        // Bazel keeps dependencies under `external/`.
        let is_copied = file.contains("/vendor/")
            || file.starts_with("vendor/")
            || file.starts_with("external/");
        if frame.is_foreign() {
            Origin::Library
        } else if self.is_tested(name) {
            Origin::Application
        } else if name.is_standard() {
            Origin::Standard
        } else if is_versioned || is_copied || (self.catalog.is_library(name) && !is_of_main) {
            Origin::Library
        } else {
            Origin::Application
        }
    }
}

fn is_wrapper(frame: &Frame) -> bool {
    let stem = frame.function().trim_end_matches(|c: char| c.is_ascii_digit());
    frame.file() == Some("<autogenerated>")
        || [".gowrap", ".deferwrap", "·dwrap·", "-fm"].iter().any(|end| stem.ends_with(end))
}

fn is_primitive(name: &Name) -> bool {
    match name.package() {
        "runtime" | "internal/sync" | "syscall" | "golang.org/x/sys/unix" => true,
        // Once and a descriptor take their own lock, so their frames are where that is held.
        "sync" => name.owner() != "sync.Once",
        "internal/poll" => name.owner() != "internal/poll.FD" || name.verb().ends_with("Lock"),
        package => {
            package.starts_with("internal/runtime")
                || package.starts_with("runtime/internal")
                || name.as_str() == "time.Sleep"
        }
    }
}

/// `shop`, `example.com/shop` or `github.com/acme/shop`.
pub(super) fn module_of(package: &str) -> &str {
    let elements = match package.split('/').next() {
        Some("github.com" | "gitlab.com" | "bitbucket.org") => 3,
        Some(host) if host.contains('.') => 2,
        _ => 1,
    };
    package.match_indices('/').nth(elements - 1).map_or(package, |(end, _)| &package[..end])
}
