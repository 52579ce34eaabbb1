//! Runs the Delve commands that the docs give. `.ci/cluster` installs Delve.

use std::path::Path;
use std::process::Command;

use crate::go::{Server, build};
use crate::support::*;

fn shell(scratch: &Scratch, line: &str) -> Run {
    let programs = Path::new(env!("CARGO_BIN_EXE_gdump")).parent().unwrap().display();
    let path = format!("{programs}:{}", std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-c", line]).current_dir(scratch.root());
    run(shell.env("PATH", path).env("XDG_CONFIG_HOME", scratch.root()))
}

fn documented(phrase: &str) -> String {
    text_of("../docs/processes.md").lines().find(|line| line.contains(phrase)).unwrap().to_owned()
}

/// The recipe gives one dump, with as many goroutines as Delve counts.
#[track_caller]
fn assert_is_whole(scratch: &Scratch, recipe: &str) {
    let recipe = recipe.replace("| gdump", "| tee delve.txt | gdump") + " --format json";
    let counts = each(&shell(scratch, &recipe).exits(0).json()["dumps"], "goroutines");
    let output = std::fs::read_to_string(scratch.path("delve.txt")).unwrap();
    assert_eq!(counts.len(), 1);
    assert!(output.contains(&format!("[{} goroutines]", counts[0])), "{output}");
}

#[test]
#[ignore = "needs Go and Delve"]
fn the_recipe_for_a_process_leaves_it_running() {
    let scratch = Scratch::new();
    let leaky = Server::start(&build(&scratch, "leaky"), "127.0.0.1:0");
    let recipe = documented("| dlv attach PID");
    let recipe = recipe.replace("PID", &leaky.child.id().to_string());
    assert_is_whole(&scratch, &recipe);
    let dump = recipe.strip_suffix(" | gdump summarize").unwrap();
    shell(&scratch, &format!("gdump stacks --exec \"{dump}\"")).exits(0).prints("main.main");
    gdump(&["stacks", &leaky.address]).exits(0).prints("main.main");
}

#[test]
#[ignore = "needs Go and Delve"]
fn the_recipe_for_a_core_gives_its_goroutines() {
    let scratch = Scratch::new();
    let leaky = Server::start(&build(&scratch, "leaky"), "127.0.0.1:0");
    let attach = format!("dlv attach {} --allow-non-terminal-interactive", leaky.child.id());
    shell(&scratch, &format!("printf 'dump CORE\\nexit\\nn\\n' | {attach}")).exits(0);
    let recipe = documented("| dlv core PROGRAM");
    assert_is_whole(&scratch, &recipe.replace("PROGRAM", "leaky"));
}
