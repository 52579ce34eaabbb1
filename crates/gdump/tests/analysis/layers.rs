//! Each module of the library uses only those before it, and by their real paths.

use std::collections::BTreeMap;
use std::path::Path;

/// The order that `docs/architecture.md` gives.
const LAYERS: [&str; 26] = [
    "names",
    "secrets",
    "display",
    "tuning",
    "code",
    "catalog",
    "config",
    "account",
    "group",
    "finding",
    "verdict",
    "baseline",
    "snapshot",
    "graph",
    "evidence",
    "infer",
    "rules",
    "config_file",
    "triage",
    "analysis",
    "analyzer",
    "view",
    "compare",
    "fleet",
    "gate",
    "report",
];

fn code_of(path: &Path) -> String {
    if path.is_dir() {
        return std::fs::read_dir(path)
            .unwrap()
            .map(|entry| code_of(&entry.unwrap().path()))
            .collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect()
}

#[test]
fn no_module_uses_a_later_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for entry in std::fs::read_dir(source).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "stages"].contains(&module) {
            continue;
        }
        let rank = LAYERS.iter().position(|layer| *layer == module).expect(module);
        for path in code_of(&path).split("crate::").skip(1) {
            let used = path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
            assert!(LAYERS[..=rank].contains(&used), "{module} uses crate::{used}");
        }
    }
}

#[test]
fn the_files_of_a_module_do_not_use_each_other_in_a_circle() {
    for module in ["evidence", "infer", "compare"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module);
        let mut uses = BTreeMap::new();
        for entry in std::fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let code = code_of(&path).split("#[cfg(test)]").next().unwrap().to_owned();
            let mut used = Vec::new();
            for rest in code.split("use super::").skip(1) {
                let path = rest.split(';').next().unwrap();
                let names = path.trim_matches(['{', '}']).split(", ");
                let names = names.take(if path.starts_with('{') { usize::MAX } else { 1 });
                used.extend(names.map(|name| name.split("::").next().unwrap().to_owned()));
            }
            uses.insert(path.file_stem().unwrap().to_str().unwrap().to_owned(), used);
        }
        uses.remove("mod");
        // A name that is no file has come through `mod.rs`, and never leaves the list.
        let mut done = Vec::new();
        while let Some(next) =
            uses.keys().find(|it| uses[*it].iter().all(|it| done.contains(it))).cloned()
        {
            uses.remove(&next);
            done.push(next);
        }
        assert!(uses.is_empty(), "{module}: {uses:?}");
    }
}
