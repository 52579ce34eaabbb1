//! `gdump completions` and `gdump man`.

use std::path::Path;

use clap::CommandFactory;

use crate::Outcome;
use crate::args::{Cli, OutputArgs};
use crate::failure::{Failure, plain};

pub fn completions(shell: clap_complete::Shell) -> Result<Outcome, Failure> {
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "gdump", &mut script);
    OutputArgs::stdout().write(|out| out.write_all(&script)).map(|()| Outcome::Done)
}

pub fn man(folder: Option<&Path>) -> Result<Outcome, Failure> {
    let written = match folder {
        Some(folder) => std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
            .map_err(|error| Failure::about(folder.display(), plain(&error))),
        None => OutputArgs::stdout().write(|out| clap_mangen::Man::new(Cli::command()).render(out)),
    };
    written.map(|()| Outcome::Done)
}
