//! Each module of the library uses only those before it, and by their real paths.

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
    "evidence",
    "graph",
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
