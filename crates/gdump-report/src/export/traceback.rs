//! Go's own traceback text.

use std::io::{self, Write};

use gdump::{Analysis, Filter, Goroutine};

use crate::phrases::{is_unsafe, printable};

/// Writes goroutines as the runtime prints them, and says how many.
///
/// Arguments appear if the dump was read with [`Reader::keep_text`](gdump::Reader::keep_text). The
/// records of a profile are no goroutines, and are left out.
pub fn traceback(analysis: &Analysis, filter: &Filter, out: &mut dyn Write) -> io::Result<u64> {
    let mut written = 0;
    for goroutine in analysis.select(filter).filter(|goroutine| goroutine.id().is_some()) {
        if written > 0 {
            writeln!(out)?;
        }
        match goroutine.text() {
            Some(text) if !text.chars().any(|c| is_unsafe(c) && c != '\n' && c != '\t') => {
                out.write_all(text.as_bytes())?
            }
            Some(text) => text.lines().try_for_each(|line| match line.strip_prefix('\t') {
                Some(location) => writeln!(out, "\t{}", printable(location)),
                None => writeln!(out, "{}", printable(line)),
            })?,
            None => from_frames(goroutine, out)?,
        }
        written += 1;
    }
    Ok(written)
}

fn from_frames(goroutine: Goroutine<'_>, out: &mut dyn Write) -> io::Result<()> {
    let trace = goroutine.trace();
    let minutes =
        goroutine.wait_minutes().map(|minutes| format!(", {minutes} minutes")).unwrap_or_default();
    let id = goroutine.id().map_or(0, |id| id.get());
    writeln!(out, "goroutine {id} [{}{minutes}]:", printable(trace.state().unwrap_or("waiting")))?;

    let parent = goroutine.parent_id().map(|id| format!(" in goroutine {id}")).unwrap_or_default();
    let calls = trace.frames().iter().map(|frame| ("", frame, "(...)"));
    for (before, frame, after) in
        calls.chain(trace.created_by().map(|site| ("created by ", site, parent.as_str())))
    {
        writeln!(out, "{before}{}{after}", printable(frame.function()))?;
        writeln!(
            out,
            "\t{}:{}",
            printable(frame.file().unwrap_or("?")),
            frame.line().unwrap_or(0)
        )?;
    }
    Ok(())
}
