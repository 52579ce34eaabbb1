//! `--leaks`: builds each package with a `TestMain` that takes a dump before and after its tests.
//!
//! An overlay replaces one test file of each package for that build, and keeps its line numbers.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use foldhash::HashMap;
use serde::Deserialize;
use tempfile::TempDir;

use super::ancestors;
use super::go_args::{GoArgs, no_go};
use crate::args::Test;
use crate::failure::{Failure, plain, say};

const GATE: &str = include_str!("gate.go");
const IMPORTS: [&str; 7] =
    ["os", "os/exec", "reflect", "runtime/pprof", "strings", "testing", "time"];

pub struct LeakGate {
    folder: TempDir,
    /// By import path.
    indexes: HashMap<String, usize>,
    /// The folders of the packages whose tests count allocations, one a line.
    counting: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Listed {
    import_path: String,
    dir: PathBuf,
    test_go_files: Vec<String>,
    x_test_go_files: Vec<String>,
}

impl LeakGate {
    /// Adds to a `go test` what builds the gate into its packages.
    pub fn install(args: &Test, go_args: &GoArgs<'_>, go: &mut Command) -> Result<Self, Failure> {
        let names = ["GOFLAGS", "GOOS", "GOHOSTOS", "GOARCH", "GOHOSTARCH"];
        let settings = Command::new("go").arg("env").args(names).output().map_err(no_go)?;
        let settings = String::from_utf8_lossy(&settings.stdout);
        let setting = |index: usize| settings.lines().nth(index).unwrap_or_default();
        let flags = setting(0);
        if go_args.has_overlay || flags.contains("-overlay=") {
            return Err(Failure::about(
                "--leaks",
                "it needs -overlay for itself, so leave that out of the flags and of GOFLAGS",
            ));
        }
        let mut list = Command::new("go");
        list.arg("list").args(go_args.folder_flag).args(["-e", "-json"]).args(&go_args.for_list);
        // If this fails, so will `go test`, and it says why.
        let listed = list.stderr(Stdio::null()).output().map_err(no_go)?.stdout;
        let packages =
            serde_json::Deserializer::from_slice(&listed).into_iter().map_while(Result::ok);
        let gate = Self::write(args, packages)
            .map_err(|error| Failure::about("--leaks", plain(&error)))?;

        go.env("GDUMP_LEAKS", gate.folder.path());
        // For another platform Go looks for a program of its own to run tests with, unless `-exec` is set.
        let is_native = setting(1) == setting(2) && setting(3) == setting(4);
        ancestors::record(go, &gate.counting, is_native && !flags.contains("-exec="));
        // A result from the cache would not know of a new baseline.
        go.arg("-count=1").arg("-overlay").arg(gate.folder.path().join("overlay.json"));
        Ok(gate)
    }

    fn write(args: &Test, packages: impl Iterator<Item = Listed>) -> io::Result<Self> {
        let (folder, mut indexes, mut replaced) =
            (TempDir::new()?, HashMap::default(), HashMap::default());
        let mut counting = String::new();
        for (index, package) in packages.enumerate() {
            let mut files = Vec::new();
            for name in package.test_go_files.iter().chain(&package.x_test_go_files) {
                let path = package.dir.join(name);
                files.push((String::from_utf8_lossy(&std::fs::read(&path)?).into_owned(), path));
            }
            let Some((text, path)) =
                files.iter().find(|it| test_main_in(&it.0).is_some()).or(files.first())
            else {
                continue;
            };
            let declares_main = |text: &str| gdump_source::declared_at(text, "TestMain").is_some();
            if test_main_in(text).is_none() && files.iter().any(|it| declares_main(&it.0)) {
                let path = package.import_path;
                say(&format!("warning: {path} is not checked for leaks: a test is named TestMain"));
                continue;
            }
            let counts =
                |text: &str| text.contains("AllocsPerRun") || text.contains("ReadMemStats");
            if files.iter().any(|it| counts(&it.0)) {
                counting += &format!("{}\n", package.dir.display());
            }
            let gate = GATE.replace("{{index}}", &index.to_string());
            // With this line, the compiler's messages name the user's file and not the copy.
            let code = with_gate(text.trim_start_matches('\u{feff}'), &gate);
            let copy = folder.path().join(format!("{index}.go"));
            std::fs::write(&copy, format!("//line {}:1:1\n{code}", path.display()))?;
            replaced.insert(path.clone(), copy);
            indexes.insert(package.import_path, index);
        }
        let overlay = serde_json::to_vec(&HashMap::from_iter([("Replace", replaced)]))?;
        std::fs::write(folder.path().join("overlay.json"), overlay)?;

        let mut words = vec![std::env::current_dir()?, std::env::current_exe()?, "leaks".into()];
        for (flag, path) in [("--config", &args.config), ("--baseline", &args.baseline)] {
            words.extend(path.iter().flat_map(|path| [flag.into(), path.clone()]));
        }
        let words = Vec::from_iter(words.iter().map(|it| it.as_os_str().as_encoded_bytes()));
        std::fs::write(folder.path().join("command"), words.join(&0))?;
        Ok(Self { folder, indexes, counting })
    }

    /// The paths of a package's dumps from before and after its tests, if it has the gate.
    pub fn dumps_of(&self, package: &str) -> Option<[PathBuf; 2]> {
        let (folder, index): (&Path, _) = (self.folder.path(), self.indexes.get(package)?);
        Some(["before", "after"].map(|name| folder.join(format!("{index}.{name}"))))
    }
}

/// Where the name of the function is. A test that takes a `T` can be called `TestMain` too.
fn test_main_in(text: &str) -> Option<usize> {
    let is_main = |&at: &usize| text[at..].split(')').next().is_some_and(|it| it.ends_with('M'));
    gdump_source::declared_at(text, "TestMain").filter(is_main)
}

fn with_gate(text: &str, gate: &str) -> String {
    let mut code = text.to_owned();
    let run = match test_main_in(text) {
        Some(at) => {
            code.replace_range(at.., &text[at..].replacen("TestMain", "gdumpTestMain", 1));
            code = gdump_source::with_calls_wrapped(&code, "os.Exit", "gdumpExit");
            "gdumpTestMain"
        }
        None => "func(m *gdumptesting.M) { m.Run() }",
    };
    let alias =
        |path: &str| format!("; import gdump{} {path:?}", path.rsplit('/').next().unwrap_or(path));
    code.insert_str(
        gdump_source::end_of_package_clause(&code).unwrap_or(0),
        &IMPORTS.map(alias).concat(),
    );
    code.push('\n');
    code += gate;
    code + &format!("\nfunc TestMain(m *gdumptesting.M) {{ gdumpRun(m, {run}) }}\n")
}
