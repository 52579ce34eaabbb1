//! Lines of styled text. Everything that a dump says passes through here, and is made printable.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style as Ink};
use gdump::{Health, Severity, Verdict};
use textwrap::{Options, WordSplitter};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Style, with_command};
use crate::phrases::printable;

pub(super) const PLAIN: Ink = Ink::new();
pub(super) const BOLD: Ink = Ink::new().bold();
pub(super) const DIM: Ink = Ink::new().dimmed();
pub(super) const ACCENT: Ink = AnsiColor::Cyan.on_default();

/// Nothing can be laid out in less.
const MIN_WIDTH: usize = 40;
/// A message of any length is cut to this many lines.
pub(super) const MAX_WRAPPED_LINES: usize = 5;

pub(super) fn ink_of(severity: Severity) -> Ink {
    match severity {
        Severity::Error => AnsiColor::Red.on_default().bold(),
        Severity::Warning => AnsiColor::Yellow.on_default().bold(),
        Severity::Note => AnsiColor::Blue.on_default().bold(),
    }
}

#[derive(Debug)]
pub(super) struct Page<'a> {
    pub style: &'a Style,
    pub width: usize,
    text: String,
    lines: usize,
    /// A blank line is written only once something follows it.
    has_pending_gap: bool,
}

impl<'a> Page<'a> {
    pub fn new(style: &'a Style) -> Self {
        Self {
            style,
            width: style.width.max(MIN_WIDTH),
            text: String::new(),
            lines: 0,
            has_pending_gap: false,
        }
    }

    pub fn lines(&self) -> usize {
        self.lines + usize::from(self.has_pending_gap)
    }

    fn write_pending_gap(&mut self) {
        if std::mem::take(&mut self.has_pending_gap) {
            self.text.push('\n');
            self.lines += 1;
        }
    }

    /// Adds one line, however long.
    pub fn line(&mut self, pieces: &[(Ink, &str)]) {
        self.write_pending_gap();
        for (ink, text) in pieces.iter().filter(|(_, text)| !text.is_empty()) {
            if self.style.color && *ink != PLAIN {
                self.text.push_str(&format!("{ink}{}{ink:#}", printable(text)));
            } else {
                self.text.push_str(&printable(text));
            }
        }
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
        self.lines += 1;
    }

    /// Ends a section.
    pub fn gap(&mut self) {
        self.has_pending_gap = self.lines > 0;
    }

    /// Suggests `gdump COMMAND INPUTS OPTIONS`, on one line, so that it can be copied.
    pub fn suggest(&mut self, ink: Ink, purpose: &str, command: &str, options: &str) {
        let with = |inputs: &str| {
            format!("{} {command} {inputs} {options}", self.style.command).trim_end().to_owned()
        };
        let whole = with(&self.style.inputs);
        let flags = long_options(&self.style.inputs);
        let command =
            if whole.width() + 2 <= self.width { whole } else { with(&format!("INPUT{flags}")) };
        if purpose.width() + 2 + command.width() <= self.width {
            self.line(&[(ink, &format!("{purpose}: {command}"))]);
        } else {
            self.paragraph(&[], ink, &format!("{purpose}:"));
            // A line break would spoil the options, so only a bare pattern is wrapped.
            if flags.is_empty() && command.width() + 2 > self.width {
                self.paragraph(&[(PLAIN, "  ")], ink, &command);
            } else {
                self.line(&[(PLAIN, "  "), (ink, &command)]);
            }
        }
    }

    /// Adds text that wraps, hanging under the end of its lead.
    pub fn paragraph(&mut self, lead: &[(Ink, &str)], ink: Ink, text: &str) {
        self.long_paragraph(lead, ink, text, MAX_WRAPPED_LINES);
    }

    pub fn long_paragraph(&mut self, lead: &[(Ink, &str)], ink: Ink, text: &str, max_lines: usize) {
        let indent = " ".repeat(lead.iter().map(|(_, text)| text.width()).sum());
        let room = self.width.saturating_sub(indent.len()).max(MIN_WIDTH / 2);
        for (index, line) in
            wrap(&printable(&with_command(text, self.style.command)), room, max_lines)
                .iter()
                .enumerate()
        {
            let hanging = [(PLAIN, indent.as_str())];
            self.line(
                &[if index == 0 { lead } else { &hanging }, &[(ink, line.as_str())]].concat(),
            );
        }
    }

    pub fn verdict(&mut self, verdict: &Verdict) {
        let ink = match verdict.health {
            Health::Faulty => ink_of(Severity::Error),
            Health::Suspect => ink_of(Severity::Warning),
            Health::Healthy => AnsiColor::Green.on_default().bold(),
            _ => BOLD,
        };
        self.paragraph(&[], ink, &verdict.headline);
        verdict.limits.iter().for_each(|limit| self.paragraph(&[], PLAIN, limit));
        self.gap();
    }

    pub fn append(&mut self, other: &Page<'_>) {
        self.write_pending_gap();
        self.text.push_str(&other.text);
        self.lines += other.lines;
    }

    /// Writes what there is so far, for output too long to hold.
    pub fn drain(&mut self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(self.text.as_bytes())?;
        self.text.clear();
        Ok(())
    }

    pub fn finish(mut self, out: &mut dyn Write) -> io::Result<()> {
        self.drain(out)
    }
}

/// The longest start of the text that fits.
fn head(text: &str, width: usize) -> &str {
    let mut used = 0;
    let end = text.char_indices().find(|(_, c)| {
        used += c.width().unwrap_or(0);
        used > width
    });
    &text[..end.map_or(text.len(), |(at, _)| at)]
}

/// The start of a sentence in at most `width` columns, ending with a whole word if that loses little.
pub(super) fn cut(text: &str, width: usize) -> String {
    let text = printable(text);
    if text.width() <= width {
        return text.into_owned();
    }
    let start = head(&text, width.saturating_sub(1));
    let end = start.rfind(' ').filter(|&space| space > start.len() * 2 / 3);
    format!("{}…", start[..end.unwrap_or(start.len())].trim_end_matches([',', ':']))
}

fn wrap(text: &str, width: usize, max_lines: usize) -> Vec<String> {
    let options = Options::new(width.max(1)).word_splitter(WordSplitter::NoHyphenation);
    let mut lines = Vec::from_iter(textwrap::wrap(text, options).into_iter().map(String::from));
    if lines.len() > max_lines {
        let rest = lines.split_off(max_lines - 1).join(" ");
        lines.push(cut(&rest, width));
    }
    lines
}

/// A function's name in at most `width` columns: the pointer marks go first, then the receiver.
pub(super) fn shorten_name(name: &str, width: usize) -> String {
    let bare = name.replace("(*", "").replacen(").", ".", 1);
    let without_receiver = || match (name.split_once(".("), name.split_once(").")) {
        (Some((package, _)), Some((_, method))) => format!("{package}.….{method}"),
        _ => bare.clone(),
    };
    let fitting = [name, &bare].into_iter().find(|text| printable(text).width() <= width);
    shorten(&fitting.map_or_else(without_receiver, str::to_owned), width)
}

/// The text in at most `width` columns. The end of a name or a path says the most, so it stays.
pub(super) fn shorten(text: &str, width: usize) -> String {
    let text = printable(text);
    if text.width() <= width {
        return text.into_owned();
    }
    let reversed: String = text.chars().rev().take(2 * width).collect();
    let end: String = head(&reversed, width.saturating_sub(1)).chars().rev().collect();
    format!("…{}", end.rsplit('…').next().unwrap_or_default().trim_start_matches('.'))
}

/// The arguments from the first `--option` on that is not inside a quoted word.
fn long_options(arguments: &str) -> &str {
    for (at, _) in arguments.match_indices(" --") {
        if shlex::split(&arguments[..at]).is_some() {
            return &arguments[at..];
        }
    }
    ""
}
