//! Where results go, and how they are laid out there.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use gdump_report::text::Style;
use same_file::Handle;

use crate::args::{ColorChoice, ListFormat, OutputArgs, ReportFormat};
use crate::failure::{Failure, plain};

/// Longer lines are hard to read, however wide the window.
const MAX_WIDTH: usize = 140;

impl OutputArgs {
    pub fn is_terminal(&self) -> bool {
        self.output.is_none() && io::stdout().is_terminal()
    }

    pub fn style(&self) -> Style {
        let mut style = Style::default();
        let columns = std::env::var("COLUMNS")
            .ok()
            .and_then(|columns| columns.parse().ok())
            .filter(|&columns| columns > 0);
        // Output that is piped to a pager ends up in the same window.
        let window = || {
            terminal_size::terminal_size()
                .filter(|_| self.output.is_none())
                .map(|(width, _)| usize::from(width.0))
        };
        style.width = columns.or_else(window).map_or(style.width, |width| width.min(MAX_WIDTH));
        style.color = match self.color {
            ColorChoice::Auto => {
                self.output.is_none()
                    && anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
            }
            choice => choice == ColorChoice::Always,
        };
        style
    }

    /// The format asked for, else the one that the output's name suggests.
    pub fn report_format(&self, asked: Option<ReportFormat>) -> ReportFormat {
        asked.unwrap_or(
            match self
                .output
                .as_deref()
                .and_then(Path::extension)
                .and_then(|extension| extension.to_str())
            {
                Some("html" | "htm") => ReportFormat::Html,
                Some("md") => ReportFormat::Markdown,
                Some("json") => ReportFormat::Json,
                _ => ReportFormat::Text,
            },
        )
    }

    pub fn list_format(&self, asked: Option<ListFormat>) -> ListFormat {
        asked.unwrap_or(if self.report_format(None) == ReportFormat::Json {
            ListFormat::Json
        } else {
            ListFormat::Text
        })
    }

    /// Fails if the output is one of the files that are read, under whatever name. `None` is
    /// standard input. It also fails if the output has no folder, which is better learnt before a long read.
    pub fn spare<'a>(
        &self,
        inputs: impl IntoIterator<Item = Option<&'a Path>>,
    ) -> Result<(), Failure> {
        if let Some(path) = &self.output
            && let Some(folder) =
                path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir())
        {
            return Err(Failure::about(
                path.display(),
                format!("there is no folder {}", folder.display()),
            ));
        }
        let Some(path) = self.output.as_deref().filter(|path| path.is_file()) else {
            return Ok(());
        };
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

    /// Runs `render` on the output. A reader that has gone away is no error.
    pub fn write(
        &self,
        render: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let run = |sink: &mut dyn Write| {
            let mut out = BufWriter::with_capacity(64 << 10, sink);
            render(&mut out).and_then(|()| out.flush())
        };
        let (name, result) = match &self.output {
            Some(path) => {
                (path.display().to_string(), File::create(path).and_then(|mut file| run(&mut file)))
            }
            None => ("standard output".to_owned(), run(&mut io::stdout().lock())),
        };
        match result {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::about(name, plain(&error)))
            }
            _ => Ok(()),
        }
    }

    pub fn stdout() -> Self {
        Self { output: None, color: ColorChoice::Never }
    }
}
