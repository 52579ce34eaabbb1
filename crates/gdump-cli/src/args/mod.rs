//! The command line. Help, completions and the man page are all made from these definitions.

mod browse;
mod shared;
mod shorthand;
mod values;

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};

pub use self::browse::{Browse, filter_as_text, parse_filter};
pub use self::shared::{
    ColorChoice, FilterArgs, GroupingArgs, HttpArgs, InputArgs, Level, OutputArgs, PodArgs,
    ReadArgs, TakeArgs,
};
pub use self::values::group_by_name;
use crate::{name, secrets};

/// Reads Go goroutine dumps and says what is wrong.
#[derive(Debug, Parser)]
#[command(
    name = "gdump",
    bin_name = "gdump",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  gdump dump.txt    # short for gdump summarize dump.txt
  gdump test ./...
  gdump summarize pid/1234    # a Go process, with no pprof port
  gdump summarize pod/NAME -n NAMESPACE
  kubectl logs --previous POD | gdump summarize
  gdump summarize http://127.0.0.1:6060

Exit status: 0 done; 1 a finding met --fail-on; 2 bad usage or unreadable input."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

impl Cli {
    /// The definitions, with usage lines and examples that begin as the user's command did.
    pub fn as_typed() -> clap::Command {
        let with_examples = |command: clap::Command| {
            let text =
                command.get_after_help().map(|it| name::as_typed(&it.to_string()).into_owned());
            if let Some(text) = text { command.after_help(text) } else { command }
        };
        with_examples(Self::command()).bin_name(*name::COMMAND).mut_subcommands(with_examples)
    }

    /// Parses the arguments, or exits.
    pub fn from_command_line() -> Self {
        let words = shorthand::expanded(std::env::args_os().collect());
        let parsed = Self::as_typed().try_get_matches_from(words);
        parsed.and_then(|it| Self::from_arg_matches(&it)).unwrap_or_else(|error| {
            let message = error.to_string();
            let hidden = secrets::hide(&message);
            if hidden == message || !error.use_stderr() {
                error.exit();
            }
            let _ = write!(std::io::stderr(), "{hidden}");
            std::process::exit(error.exit_code())
        })
    }
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Say what a process is doing, and what is wrong
    #[command(after_help = "\
Examples:
  gdump summarize dump.txt
  gdump summarize http://127.0.0.1:6060
  gdump summarize pod/NAME -n NAMESPACE
  gdump summarize pid/1234 --pause
  gdump summarize --exec 'ssh HOST cat dump.txt'
  gdump summarize bundle.tar.gz --dump 3 -o report.html")]
    Summarize(Summarize),

    /// Explore the findings, stacks and creation tree in the terminal
    #[command(after_help = browse::EXAMPLES)]
    Browse(Browse),

    /// List the findings alone, with an exit status for CI
    #[command(after_help = "\
Examples:
  gdump check 127.0.0.1:6060 --format github
  gdump check old.txt --format json > baseline.json
  gdump check new.txt --baseline baseline.json")]
    Check(Check),

    /// Fail if goroutines are left over in a dump taken after a test suite
    #[command(after_help = "\
Examples:
  gdump leaks after.txt
  gdump leaks after.txt --since before.txt
  gdump leaks 127.0.0.1:6060 --since before.txt --baseline known.json

`gdump test --leaks` takes the dumps for you.")]
    Leaks(Leaks),

    /// Run go test, and explain each package that hangs, crashes, races or leaks
    #[command(after_help = "\
A test is ended within seconds if its memory proves that it can never finish (Linux on amd64).
The output and the exit status are those of go test. gdump writes to standard error.

Examples:
  gdump test ./...
  gdump test -race -run TestDrain ./queue
  gdump test --leaks --report known.json ./...    # then pass --baseline known.json")]
    Test(Test),

    /// Say what a rule finds, how to fix that, and when it is wrong
    #[command(after_help = "Examples:\n  gdump explain\n  gdump explain lock-convoy")]
    Explain(Explain),

    /// Show each group of goroutines with its whole stack
    #[command(after_help = "\
Examples:
  gdump stacks dump.txt --finding 1
  gdump stacks dump.txt --state lock --min-wait 10m
  gdump stacks dump.txt --hide-idle --group-by functions")]
    Stacks(Stacks),

    /// Show which goroutines started which, as a tree
    #[command(after_help = "\
Examples:
  gdump tree dump.txt
  gdump tree dump.txt --id 4711    # the ancestry of one goroutine")]
    Tree(Tree),

    /// Take a dump out of its log, and write it as plain Go traceback text
    #[command(after_help = "\
Examples:
  gdump extract pod.log > dump.txt
  gdump extract dump.txt --id 4711    # one goroutine, with its arguments")]
    Extract(Extract),

    /// Compare dumps of one process: what grew, and what stayed stuck
    #[command(after_help = "\
Examples:
  gdump diff 10h00.txt 10h05.txt 10h10.txt
  gdump diff samples/ -o growth.html")]
    Diff(Compare),

    /// Sample a live process, and compare the samples
    #[command(after_help = "\
Each sample is a full dump (debug=2) if that stops the target only briefly, and
otherwise the cheap profile (debug=1). A URL that names a format is taken as it is.

Examples:
  gdump watch http://127.0.0.1:6060
  gdump watch pod/NAME -n NAMESPACE
  gdump watch http://127.0.0.1:6060 --interval 1m --count 10 --save samples/")]
    Watch(Watch),

    /// Compare many processes: what they share, and which one differs
    #[command(after_help = "\
Examples:
  gdump fleet dumps/
  gdump fleet deploy/NAME -n NAMESPACE
  gdump fleet -l app=NAME -A
  gdump fleet must-gather.tar.gz -o fleet.html")]
    Fleet(Compare),

    /// Write a dump as pprof, folded stacks, DOT or NDJSON
    #[command(after_help = "\
Examples:
  gdump export dump.txt --format pprof -o dump.pb.gz
  gdump export dump.txt --format dot --finding 1 | dot -Tsvg > cause.svg
  gdump export dump.txt --format ndjson | jq -r .state")]
    Export(Export),

    /// Write a completion script for a shell
    #[command(after_help = "Examples:\n  source <(gdump completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },

    /// Write the man page
    #[command(after_help = "\
Examples:
  gdump man | man -l -
  gdump man --dir ~/.local/share/man/man1")]
    Man {
        /// Write a page for each command into this folder
        #[arg(long, value_name = "DIR")]
        dir: Option<PathBuf>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    Markdown,
    Html,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ListFormat {
    Text,
    Json,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ExplainFormat {
    Text,
    Markdown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ExportFormat {
    /// A gzipped profile for `go tool pprof`
    Pprof,
    /// Folded stacks, for flame graph tools
    Folded,
    /// The graph of groups and what they wait for, for Graphviz
    Dot,
    /// One line of JSON for each goroutine, or for each record of a profile
    Ndjson,
}

/// The options of the commands that give a verdict.
#[derive(Debug, Args)]
pub struct VerdictArgs {
    /// The output format [default: from the ending of the --output file, or text]
    #[arg(long, value_enum)]
    pub format: Option<ReportFormat>,
    /// Exit with status 1 if a finding is at least this severe
    #[arg(long, value_enum, value_name = "SEVERITY")]
    pub fail_on: Option<Level>,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Debug, Args)]
pub struct Summarize {
    #[command(flatten)]
    pub verdict: VerdictArgs,
    /// List this many groups in the text [default: as many as fit in 60 lines]
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    /// Take one sample of a pid, URL or pod, even if a few more seconds could settle a suspect
    #[arg(long)]
    pub once: bool,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub grouping: GroupingArgs,
}

#[derive(Debug, Args)]
#[command(mut_arg("fail_on", |arg| arg.default_value("warning")))]
pub struct Check {
    /// Accept the findings of this earlier JSON report, unless they have become more severe
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Take one sample of a pid, URL or pod, even if a few more seconds could settle a suspect
    #[arg(long)]
    pub once: bool,
    #[command(flatten)]
    pub verdict: VerdictArgs,
    #[command(flatten)]
    pub input: InputArgs,
}

#[derive(Debug, Args)]
#[command(mut_arg("once", |arg| arg.hide(true)))]
pub struct Leaks {
    /// A dump from before the suite. Its goroutines do not count as left over
    #[arg(long, value_name = "EARLIER")]
    pub since: Option<PathBuf>,
    #[command(flatten)]
    pub check: Check,
}

#[derive(Debug, Args)]
pub struct Test {
    /// Fail each package whose tests leave goroutines behind
    #[arg(long)]
    pub leaks: bool,
    /// With --leaks, accept the leaks in this earlier JSON report, unless they have grown
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write the findings of all packages to this file as JSON, which can serve as a baseline
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Read catalog entries, ignores and thresholds from this file [default: ./gdump.toml, if it exists]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The flags and packages for go test. They come after gdump's own options
    #[arg(value_name = "ARGUMENT", trailing_var_arg = true, allow_hyphen_values = true)]
    pub arguments: Vec<String>,
}

#[derive(Debug, Args)]
pub struct Explain {
    /// The name of a rule. Without one, all rules are listed
    pub rule: Option<String>,
    /// The output format [default: from the ending of the --output file, or text]
    #[arg(long, value_enum)]
    pub format: Option<ExplainFormat>,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Debug, Args)]
pub struct Tree {
    /// The output format [default: from the ending of the --output file, or text]
    #[arg(long, value_enum)]
    pub format: Option<ListFormat>,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub input: InputArgs,
}

#[derive(Debug, Args)]
pub struct Stacks {
    /// Show each run of library frames as one line
    #[arg(long)]
    pub fold: bool,
    /// Say why each group got its verdict: what it is for, whether it is stuck, and behind whom
    #[arg(long, conflicts_with = "group_by")]
    pub why: bool,
    #[command(flatten)]
    pub list: Tree,
    #[command(flatten)]
    pub grouping: GroupingArgs,
}

#[derive(Debug, Args)]
pub struct Extract {
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub input: InputArgs,
}

#[derive(Debug, Args)]
pub struct Export {
    /// The output format
    #[arg(long, value_enum)]
    pub format: ExportFormat,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub input: InputArgs,
}

#[derive(Debug, Args)]
pub struct Compare {
    #[command(flatten)]
    pub verdict: VerdictArgs,
    /// The order of the groups in JSON and HTML
    #[arg(long, value_enum, default_value = "count")]
    pub sort: shared::Order,
    #[command(flatten)]
    pub input: InputArgs,
}

#[derive(Debug, Args)]
pub struct Watch {
    /// The process: its pprof server's URL, HOST:PORT, pid/PID, pod/NAME, or a workload such as deploy/NAME
    #[arg(value_name = "TARGET", required_unless_present_any = ["selector", "exec"])]
    pub target: Option<PathBuf>,
    #[command(flatten)]
    pub take: TakeArgs,
    /// The time between samples
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = values::duration)]
    pub interval: Duration,
    /// Stop after this many samples, failed ones included [default: at Ctrl-C]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub count: Option<u64>,
    /// Keep each sample in this folder, for `gdump diff DIR`
    #[arg(long, value_name = "DIR")]
    pub save: Option<PathBuf>,
    #[command(flatten)]
    pub verdict: VerdictArgs,
    #[command(flatten)]
    pub read: ReadArgs,
    #[command(flatten)]
    pub filter: FilterArgs,
}
