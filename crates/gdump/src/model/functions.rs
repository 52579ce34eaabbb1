//! What is known about each distinct function of a dump, worked out once.

use foldhash::HashMap;

use crate::catalog::{Catalog, EntryId};
use crate::names::Name;
use crate::{Dump, Frame, Origin};

pub(crate) type FunctionId = u32;

#[derive(Debug)]
pub(crate) struct Function {
    pub name: Name,
    /// A hash of the name.
    pub digest: u64,
    pub origin: Origin,
    pub entries: Vec<EntryId>,
    pub is_plumbing: bool,
    /// Whether it is part of the machinery of blocking, which differs by format and version.
    pub is_primitive: bool,
    pub is_go_wrapper: bool,
}

pub(super) struct FunctionTable<'a> {
    catalog: &'a Catalog,
    /// The path of the main module, if that was built from the module cache like a dependency.
    main_module: Option<&'a str>,
    ids: HashMap<&'a str, FunctionId>,
    pub functions: Vec<Function>,
}

impl<'a> FunctionTable<'a> {
    pub fn new(dump: &'a Dump, catalog: &'a Catalog) -> Self {
        let outermost = dump.traces().iter().flat_map(|trace| trace.frames().iter().rev().take(3));
        let main_file =
            outermost.filter(|frame| frame.function() == "main.main").find_map(Frame::file);
        let main_module = main_file.and_then(|file| Some(&file[..file.find("@v")? + 2]));
        Self { catalog, main_module, ids: HashMap::default(), functions: Vec::new() }
    }

    pub fn id(&mut self, frame: &'a Frame) -> FunctionId {
        if let Some(&id) = self.ids.get(frame.function()) {
            return id;
        }
        let name = Name::new(frame.function());
        let function = Function {
            digest: xxhash_rust::xxh3::xxh3_64(name.as_str().as_bytes()),
            origin: self.origin(&name, frame),
            entries: self.catalog.entries_for(&name),
            is_plumbing: self.catalog.is_plumbing(&name),
            is_primitive: is_primitive(&name),
            is_go_wrapper: frame.function().contains(".gowrap")
                || frame.function().contains("·dwrap"),
            name,
        };
        self.ids.insert(frame.function(), self.functions.len() as FunctionId);
        self.functions.push(function);
        self.functions.len() as FunctionId - 1
    }

    fn origin(&self, name: &Name, frame: &Frame) -> Origin {
        let file = frame.file().unwrap_or_default();
        let is_versioned =
            file.contains("@v") && !self.main_module.is_some_and(|module| file.starts_with(module));
        // Bazel keeps dependencies under `external/`.
        let is_copied = file.contains("/vendor/")
            || file.starts_with("vendor/")
            || file.starts_with("external/");
        if frame.is_foreign() {
            Origin::Library
        } else if name.is_standard() {
            Origin::Standard
        } else if is_versioned || is_copied || self.catalog.is_library(name) {
            Origin::Library
        } else {
            Origin::Application
        }
    }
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
