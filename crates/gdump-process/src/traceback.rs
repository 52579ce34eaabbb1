//! Writes goroutines as the runtime's traceback does.

use std::fmt::{self, Write};
use std::io::{self, Read};

use gdump_parse::Producer;
use gdump_parse::mark::Mark;

use crate::goroutines::{Goroutine, Goroutines};
use crate::runtime::{Call, Piece, Site};
use crate::status::Status;

/// Go prints this many frames from each end of a deep stack.
const FRAMES_AT_EACH_END: usize = 50;
const NANOSECONDS_IN_A_MINUTE: i64 = 60_000_000_000;

/// The text, made as it is read.
pub(crate) struct Text<'a> {
    goroutines: &'a Goroutines,
    rest: std::slice::Iter<'a, Goroutine>,
    text: String,
    position: usize,
}

/// A call that is printed. Only one that was not inlined has arguments and an offset.
struct Line<'a> {
    call: &'a Call,
    own: Option<(&'a Site, &'a [u64])>,
}

impl<'a> Text<'a> {
    pub fn new(goroutines: &'a Goroutines, producer: Producer) -> Self {
        let count = goroutines.all.iter().filter(|it| !it.is_system).count();
        // The reader then says how many are missing.
        let text = format!("{}\n", Mark::of_traceback(count + goroutines.unread, producer));
        Self { goroutines, rest: goroutines.all.iter(), text, position: 0 }
    }

    fn goroutine(&mut self, goroutine: &Goroutine) -> fmt::Result {
        let (out, sites) = (&mut self.text, &self.goroutines.sites);
        header(out, goroutine, self.goroutines.now)?;
        let mut lines = lines(self.goroutines, goroutine, false);
        if lines.is_empty() {
            lines = self::lines(self.goroutines, goroutine, true);
        }
        if lines.is_empty() {
            out.push_str("\tgoroutine running on other thread; stack unavailable\n");
        }
        let elided = if goroutine.has_all_frames {
            lines.len().saturating_sub(2 * FRAMES_AT_EACH_END)
        } else {
            0
        };
        for (index, line) in lines.iter().enumerate().take(2 * FRAMES_AT_EACH_END + elided) {
            if index == FRAMES_AT_EACH_END && elided > 0 {
                writeln!(out, "...{elided} frames elided...")?;
            }
            if !(FRAMES_AT_EACH_END..FRAMES_AT_EACH_END + elided).contains(&index) {
                frame(out, line)?;
            }
        }
        if !goroutine.has_all_frames {
            out.push_str("...additional frames elided...\n");
        }
        let creator = goroutine.created_by.map(|it| &sites[it]).filter(|_| goroutine.id != 1);
        if let Some((site, [innermost, ..], Some(own))) =
            creator.map(|it| (it, &it.calls[..], it.calls.last()))
            && is_shown(own, None, false)
        {
            out.push_str("created by ");
            name(out, &own.name);
            if goroutine.parent != 0 {
                write!(out, " in goroutine {}", goroutine.parent)?;
            }
            writeln!(out, "\n\t{}:{} +{:#x}", innermost.file, innermost.line, site.offset)?;
        }
        out.write_char('\n')
    }
}

impl Read for Text<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position == self.text.len() {
            (self.position, _) = (0, self.text.clear());
            while self.text.len() < buffer.len().min(1 << 16)
                && let Some(goroutine) = self.rest.find(|it| !it.is_system)
            {
                self.goroutine(goroutine).map_err(io::Error::other)?;
            }
        }
        let count = (&self.text.as_bytes()[self.position..]).read(buffer)?;
        self.position += count;
        Ok(count)
    }
}

fn header(out: &mut String, goroutine: &Goroutine, now: i64) -> fmt::Result {
    write!(out, "goroutine {} [{}", goroutine.id, goroutine.state)?;
    if goroutine.is_proved || goroutine.status == Status::Leaked {
        out.push_str(" (leaked)");
    }
    if goroutine.bubble.is_some()
        && ["sleep", "sync.Cond.Wait", "select (no cases)"].contains(&&*goroutine.state)
    {
        out.push_str(" (durable)");
    }
    let minutes = now.saturating_sub(goroutine.wait_since) / NANOSECONDS_IN_A_MINUTE;
    if goroutine.wait_since > 0 && minutes > 0 {
        write!(out, ", {minutes} minutes")?;
    }
    if goroutine.is_locked {
        out.push_str(", locked to thread");
    }
    if let Some(bubble) = goroutine.bubble {
        write!(out, ", synctest bubble {bubble}")?;
    }
    if let Some(labels) = &goroutine.labels {
        write!(out, " labels:{labels}")?;
    }
    out.write_str("]:\n")
}

fn lines<'a>(all: &'a Goroutines, goroutine: &Goroutine, shows_runtime: bool) -> Vec<Line<'a>> {
    let (mut lines, mut callee, mut arguments) =
        (Vec::new(), None, &all.arguments[goroutine.first_argument..]);
    for site in all.frames[goroutine.frames.clone()].iter().map(|&it| &all.sites[it]) {
        let count = site.arguments.iter().filter(|it| matches!(it, Piece::Value { .. })).count();
        let values = arguments.split_off(..count).unwrap_or_default();
        for (index, call) in site.calls.iter().enumerate() {
            if shows_runtime || is_shown(call, callee, lines.is_empty()) {
                lines.push(Line {
                    call,
                    own: (index + 1 == site.calls.len()).then_some((site, values)),
                });
            }
            callee = Some(call);
        }
    }
    lines
}

/// Go leaves out wrappers, unless they have panicked, and what the runtime does not export.
fn is_shown(call: &Call, callee: Option<&Call>, is_first: bool) -> bool {
    let has_panicked = || {
        callee.is_some_and(|it| {
            ["runtime.gopanic", "runtime.sigpanic", "runtime.panicwrap"].contains(&&*it.name)
        })
    };
    let is_exported =
        |part: &str| part.trim_start_matches("(*").starts_with(|it: char| it.is_ascii_uppercase());
    match call.name.strip_prefix("runtime.") {
        _ if call.is_wrapper && !has_panicked() => false,
        Some("runFinalizers" | "runCleanups") => true,
        Some("gopanic") => !is_first,
        Some(rest) => rest.split('.').all(is_exported),
        None => call.name.contains('.'),
    }
}

fn name(out: &mut String, name: &str) {
    match (name.find('['), name.rfind(']')) {
        _ if name == "runtime.gopanic" => out.push_str("panic"),
        (Some(open), Some(close)) if open < close => {
            out.extend([&name[..open], "[...]", &name[close + 1..]])
        }
        _ => out.push_str(name),
    }
}

fn frame(out: &mut String, Line { call, own }: &Line<'_>) -> fmt::Result {
    name(out, &call.name);
    let Some((site, values)) = own else {
        return writeln!(out, "(...)\n\t{}:{}", call.file, call.line);
    };
    out.push('(');
    let mut values = values.iter();
    for piece in &site.arguments {
        if !matches!(piece, Piece::Close) && !out.ends_with(['(', '{']) {
            out.push_str(", ");
        }
        match piece {
            Piece::Value { is_stale, .. } => write!(
                out,
                "{:#x}{}",
                values.next().unwrap_or(&0),
                if *is_stale { "?" } else { "" }
            )?,
            Piece::Open => out.push('{'),
            Piece::Close => out.push('}'),
            Piece::Text(text) => out.push_str(text),
        }
    }
    write!(out, ")\n\t{}:{}", call.file, call.line)?;
    if site.offset > 0 {
        write!(out, " +{:#x}", site.offset)?;
    }
    out.write_char('\n')
}
