//! Runs the command, and makes its inputs.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// 212 goroutines, of which 104 wait for a mutex that goroutine 38 holds.
pub const CONVOY: &str = "cases/lock-convoy.txt.gz";
/// 73 goroutines of a healthy operator.
pub const HEALTHY: &str = "servers/operator-0.3.1020s.txt.gz";
/// An operator that leaks informers: 73, 385, 809 and 1,306 goroutines.
pub const LEAKING: [&str; 4] = [
    "servers/operator-1.0.0090s.txt.gz",
    "servers/operator-1.1.0340s.txt.gz",
    "servers/operator-1.2.0640s.txt.gz",
    "servers/operator-1.3.1020s.txt.gz",
];

pub fn testdata() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata")
}

/// The text of a file in `testdata/`, decompressed.
pub fn text_of(name: &str) -> String {
    let bytes = std::fs::read(testdata().join(name)).unwrap();
    if !name.ends_with(".gz") {
        return String::from_utf8(bytes).unwrap();
    }
    let mut text = String::new();
    flate2::read::GzDecoder::new(&bytes[..]).read_to_string(&mut text).unwrap();
    text
}

/// One goroutine of a made-up dump.
pub fn goroutine(id: u64, state: &str, function: &str, parent: Option<u64>) -> String {
    let creator = parent.map(|parent| {
        format!("created by main.start in goroutine {parent}\n\t/app/main.go:5 +0x1d\n")
    });
    format!(
        "goroutine {id} [{state}]:\n{function}()\n\t/app/main.go:9 +0x1d\n{}\n",
        creator.unwrap_or_default()
    )
}

/// A `debug=1` profile of goroutines that wait in one place.
pub fn profile(count: u64) -> String {
    format!(
        "goroutine profile: total {count}\n{count} @ 0x11\n#\t0x10\tmain.wait+0x1\t/app/main.go:9\n\n"
    )
}

/// The command, run in `testdata/` and unaffected by the caller's terminal.
pub fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gdump"));
    command.args(args).current_dir(testdata());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    for name in ["COLUMNS", "NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"] {
        command.env_remove(name);
    }
    for name in ["http_proxy", "https_proxy", "all_proxy", "no_proxy"] {
        command.env_remove(name).env_remove(name.to_uppercase());
    }
    command
}

pub fn gdump(args: &[&str]) -> Run {
    run(&mut command(args))
}

pub fn run(command: &mut Command) -> Run {
    command.output().unwrap().into()
}

pub fn piped(args: &[&str], input: impl AsRef<[u8]>) -> Run {
    feed(&mut command(args), input.as_ref())
}

pub fn feed(command: &mut Command, input: &[u8]) -> Run {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        // A refusal may come before the input's end.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap().into()
    })
}

/// The JSON report of a command that succeeds.
#[track_caller]
pub fn json(args: &[&str]) -> Value {
    gdump(&[args, &["--format", "json"]].concat()).exits(0).json()
}

/// One field of each item of a JSON array.
#[track_caller]
pub fn each(list: &Value, field: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

pub fn total(groups: &Value) -> u64 {
    each(groups, "count").iter().filter_map(Value::as_u64).sum()
}

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
    }
}

#[track_caller]
fn assert_has(text: &str, phrase: &str) {
    let unwrapped = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(unwrapped.contains(phrase), "no {phrase:?} in:\n{text:.4000}");
}

impl Run {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{:.4000}", self.err, self.out);
        self
    }

    /// Standard output has the phrase, wherever its lines break.
    #[track_caller]
    pub fn prints(self, phrase: &str) -> Self {
        assert_has(&self.out, phrase);
        self
    }

    /// The same for standard error.
    #[track_caller]
    pub fn says(self, phrase: &str) -> Self {
        assert_has(&self.err, phrase);
        self
    }

    /// Exit status 2, no output, and one line with the phrase.
    #[track_caller]
    pub fn refuses(self, phrase: &str) -> Self {
        assert_eq!((self.out.as_str(), self.err.lines().count()), ("", 1), "{}", self.err);
        self.exits(2).says(phrase)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {}", self.err))
    }
}

/// A temporary folder.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn root(&self) -> &str {
        self.0.path().to_str().unwrap()
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        std::fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }
}
