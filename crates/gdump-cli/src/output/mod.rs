//! Where results go, and how they are laid out there.

mod endings;
mod file;
mod pager;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use gdump_report::text::Style;
use same_file::Handle;

pub use self::endings::Ending;
pub use self::file::{PARTIAL_PREFIX, is_partial};
use self::pager::Paged;
use crate::args::{ColorChoice, OutputArgs};
use crate::failure::{Failure, plain};

/// Longer lines are hard to read, however wide the window.
const MAX_WIDTH: usize = 140;

impl OutputArgs {
    /// The file to write, or `None` for standard output.
    fn path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| path.as_os_str() != "-")
    }

    pub fn is_terminal(&self) -> bool {
        self.path().is_none() && io::stdout().is_terminal()
    }

    pub fn style(&self) -> Style {
        let mut style = Style::default();
        style.command = *crate::name::COMMAND;
        let columns = std::env::var("COLUMNS")
            .ok()
            .and_then(|columns| columns.parse().ok())
            .filter(|&columns| columns > 0);
        // Output that is piped to a pager ends up in the same window.
        let window = || {
            terminal_size::terminal_size()
                .filter(|_| self.path().is_none())
                .map(|(width, _)| usize::from(width.0))
        };
        style.width = columns.or_else(window).map_or(style.width, |width| width.min(MAX_WIDTH));
        style.color = match self.color {
            ColorChoice::Auto => {
                self.path().is_none()
                    && anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
            }
            choice => choice == ColorChoice::Always,
        };
        style
    }

    /// Fails if the output cannot be written, which is better learnt before a long read.
    pub fn check_writable(&self) -> Result<(), Failure> {
        let Some(path) = self.path() else { return Ok(()) };
        file::check(path).map_err(|error| Failure::about(path.display(), plain(&error)))
    }

    /// Fails if the output is one of the files that are read, under whatever name. `None` is
    /// standard input.
    pub fn spare<'a>(
        &self,
        inputs: impl IntoIterator<Item = Option<&'a Path>>,
    ) -> Result<(), Failure> {
        let Some(path) = self.path().filter(|path| path.is_file()) else { return Ok(()) };
        let Ok(output) = Handle::from_path(path) else { return Ok(()) };
        let open = |input: Option<&Path>| match input {
            Some(path) => path.is_file().then(|| Handle::from_path(path).ok()).flatten(),
            None => Handle::stdin().ok(),
        };
        if inputs.into_iter().filter_map(open).any(|input| input == output) {
            return Err(Failure::about(
                path.display(),
                "this is an input, and gdump never writes over one",
            ));
        }
        Ok(())
    }

    /// Fails if the output would replace a file that holds something. For a result that rests on
    /// a fetch that failed or was cut.
    pub fn keep_earlier(&self) -> Result<(), Failure> {
        match self.path().filter(|path| !file::is_stream(path)) {
            Some(path) if path.metadata().is_ok_and(|file| file.len() > 0) => Err(Failure::about(
                path.display(),
                "a fetch failed or was cut, so this file is left as it was; a new name with -o gets the partial result",
            )),
            _ => Ok(()),
        }
    }

    /// Runs `render` on the output. A reader that has gone away is no error.
    pub fn write(
        &self,
        render: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let run = |sink: &mut dyn Write| {
            let mut out = BufWriter::with_capacity(64 << 10, sink);
            render(&mut out).and_then(|()| out.flush())
        };
        let (name, result) = match self.path() {
            Some(path) => (path.display().to_string(), file::write(path, run)),
            None => {
                let result = match self.height_to_page_at() {
                    Some(height) => {
                        let mut paged = Paged::new(height);
                        let written = run(&mut paged);
                        paged.finish().and(written)
                    }
                    None => run(&mut io::stdout().lock()),
                };
                ("standard output".to_owned(), result)
            }
        };
        match result {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::about(name, plain(&error)))
            }
            _ => Ok(()),
        }
    }

    fn height_to_page_at(&self) -> Option<usize> {
        let (_, height) =
            terminal_size::terminal_size_of(io::stdout()).filter(|_| !self.no_pager)?;
        Some(height.0.into())
    }

    pub fn stdout() -> Self {
        Self { output: None, color: ColorChoice::Never, no_pager: true }
    }
}
