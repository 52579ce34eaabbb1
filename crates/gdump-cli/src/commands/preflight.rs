//! Checks `-o` before a command does any work.

use std::path::{Path, PathBuf};

use super::setup::config_path;
use crate::args::{Check, Command, OutputArgs, ReadArgs};
use crate::failure::{Failure, plain};
use crate::output::Ending;

const REPORT: &[Ending] = &[Ending::Html, Ending::Markdown, Ending::Json];
const LIST: &[Ending] = &[Ending::Json];
const EXPORT: &[Ending] =
    &[Ending::Pprof, Ending::Folded, Ending::Dot, Ending::Ndjson, Ending::Json];

pub fn check_output(command: &Command) -> Result<(), Failure> {
    match command {
        Command::Summarize(args) => check(&args.verdict.output, &args.input.read, REPORT),
        Command::Check(args) => with_baseline(args),
        Command::Leaks(args) => with_baseline(&args.check),
        Command::Diff(args) | Command::Fleet(args) => {
            check(&args.verdict.output, &args.input.read, REPORT)
        }
        Command::Watch(args) => {
            // The output may be meant to go into this folder.
            if let Some(folder) = &args.save {
                std::fs::create_dir_all(folder)
                    .and_then(|()| tempfile::tempfile_in(folder))
                    .map_err(|error| Failure::about(folder.display(), plain(&error)))?;
            }
            check(&args.verdict.output, &args.read, REPORT)
        }
        Command::Stacks(args) => check(&args.list.output, &args.list.input.read, LIST),
        Command::Tree(args) => check(&args.output, &args.input.read, LIST),
        Command::Extract(args) => check(&args.output, &args.input.read, &[]),
        Command::Export(args) => check(&args.output, &args.input.read, EXPORT),
        Command::Test(args) => {
            let output = OutputArgs { output: args.report.clone(), ..OutputArgs::stdout() };
            output.spare(
                [args.baseline.as_deref(), config_path(args.config.as_deref())]
                    .into_iter()
                    .flatten()
                    .map(Some),
            )?;
            output.check_ending(LIST)?;
            output.check_writable()
        }
        Command::Explain(args) => {
            args.output.check_ending(&[Ending::Markdown])?;
            args.output.check_writable()
        }
        Command::Browse(_) | Command::Completions { .. } | Command::Man { .. } => Ok(()),
    }
}

fn with_baseline(args: &Check) -> Result<(), Failure> {
    args.verdict.output.spare(args.baseline.as_deref().map(Some))?;
    check(&args.verdict.output, &args.input.read, REPORT)
}

/// The inputs themselves are spared when they are listed.
fn check(output: &OutputArgs, read: &ReadArgs, formats: &[Ending]) -> Result<(), Failure> {
    let http = &read.http;
    let system_roots = std::env::var_os("SSL_CERT_FILE").map(PathBuf::from);
    let mut files: Vec<&Path> = config_path(read.config.as_deref()).into_iter().collect();
    for path in
        [&http.cacert, &http.cert, &http.key, &read.pod.kubeconfig, &read.memory.exe, &system_roots]
    {
        files.extend(path.as_deref());
    }
    for header in &http.header {
        files.extend(header.strip_prefix('@').map(Path::new));
    }
    output.spare(files.into_iter().map(Some))?;
    output.check_ending(formats)?;
    output.check_writable()
}
