//! Help, completions and man pages.

use crate::support::*;

fn commands() -> Vec<String> {
    let help = gdump(&["--help"]).exits(0).out;
    let list = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names: Vec<String> = list
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .map(Into::into)
        .collect();
    for expected in ["summarize", "browse", "man"] {
        assert!(names.contains(&expected.into()), "{help}");
    }
    names
}

#[test]
fn prints_its_version() {
    assert_eq!(
        gdump(&["--version"]).exits(0).out,
        concat!("gdump ", env!("CARGO_PKG_VERSION"), "\n")
    );
}

#[test]
fn every_command_has_examples_and_a_man_page() {
    let scratch = Scratch::new();
    gdump(&["man"]).exits(0).prints(".TH gdump 1");
    gdump(&["man", "--dir", scratch.root()]).exits(0);
    for name in commands() {
        let help = gdump(&[&name, "--help"]).exits(0).out;
        assert!(
            help.split_once("Examples:").unwrap().1.contains(&format!("gdump {name}")),
            "{name}"
        );
        assert!(
            std::fs::read_to_string(scratch.path(&format!("gdump-{name}.1")))
                .unwrap()
                .contains("Examples:")
        );
    }
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        gdump(&["completions", shell]).exits(0).prints("summarize").prints("hide-idle");
    }
}

#[test]
#[cfg(unix)]
fn as_a_kubectl_plugin_it_says_kubectl_gdump() {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_gdump"), scratch.path("kubectl-gdump")).unwrap();
    let plugin = |args: &[&str]| {
        run(std::process::Command::new(scratch.path("kubectl-gdump"))
            .args(args)
            .current_dir(testdata()))
    };
    plugin(&["--help"])
        .prints("Usage: kubectl gdump <COMMAND>")
        .prints("kubectl gdump summarize pod/NAME");
    plugin(&["diff", "--help"])
        .prints("Usage: kubectl gdump diff")
        .prints("kubectl gdump diff samples/");
    plugin(&["nothing.txt"]).says("kubectl gdump summarize http://");
    let summary = plugin(&[CONVOY]).prints("kubectl gdump stacks").out;
    assert_eq!(summary.matches("gdump").count(), summary.matches("kubectl gdump").count());
}
