//! What `watch` shows while it samples.

use std::io::{self, IsTerminal, Write};

use gdump::compare::DiffReport;
use gdump_report::text::{self, Style};

use crate::args::Watch;
use crate::failure::say;

/// Progress on standard error: a table that is redrawn on a terminal, else a line a sample.
pub struct Screen {
    style: Option<Style>,
    status: String,
    lines_drawn: usize,
}

impl Screen {
    pub fn new(args: &Watch, target: &str) -> Self {
        let style = io::stderr().is_terminal().then(|| {
            let mut style = args.verdict.output.style();
            style.width = terminal_size::terminal_size_of(io::stderr())
                .map_or(style.width, |(width, _)| usize::from(width.0).min(style.width));
            style
        });
        Self {
            style,
            status: format!(
                "Ctrl-C gives the report. Sampling every {:?}: {target}",
                args.interval
            ),
            lines_drawn: 0,
        }
    }

    pub fn show(&mut self, report: &DiffReport) {
        self.clear();
        let mut out = io::stderr().lock();
        // Progress that cannot be shown is no reason to stop.
        match &self.style {
            Some(style) => {
                self.lines_drawn = text::live(report, &self.status, style, &mut out).unwrap_or(0)
            }
            None => text::sample_line(report, &mut out).unwrap_or(()),
        }
    }

    pub fn say(&mut self, message: &str) {
        self.clear();
        say(message);
    }

    pub fn clear(&mut self) {
        if self.lines_drawn > 0 {
            let _ = write!(io::stderr(), "\r\x1b[{}A\x1b[J", std::mem::take(&mut self.lines_drawn));
        }
    }
}
