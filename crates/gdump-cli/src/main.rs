//! The `gdump` command.

mod args;
mod browse;
mod commands;
mod failure;
mod input;
mod name;
mod output;
mod secrets;
mod shell;

use std::process::ExitCode;

/// With 100,000 distinct stacks, the system's allocator makes a run about 40% longer.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How a command that ran to its end came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Done,
    /// A finding met `--fail-on`.
    Found,
    /// An input had a warning, under `--strict`.
    Flawed,
    /// The program that it ran has ended with this status.
    Status(u8),
}

fn run() -> Result<Outcome, failure::Failure> {
    #[cfg(unix)]
    commands::exec_test_binary()?;
    commands::run(args::Cli::from_command_line().command)
}

fn main() -> ExitCode {
    match run() {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Found) => ExitCode::from(1),
        Ok(Outcome::Flawed) => ExitCode::from(2),
        Ok(Outcome::Status(status)) => ExitCode::from(status),
        Err(failure) => {
            failure.report();
            ExitCode::from(2)
        }
    }
}
