//! Go's own traceback text.

use std::io::{self, Write};

use gdump::{Analysis, Crash, CrashKind, Filter, Frame, Goroutine, Producer};
use gdump_parse::mark::Quoted;

use crate::phrases::printable;

/// A piece this large passes by the buffers of the spool and of the output.
const RUN_BYTES: u64 = 128 << 10;

/// Writes goroutines as the runtime prints them, and says how many.
///
/// The heading of a crash, of goleak or of go-deadlock comes first, unless the filter hides the
/// first goroutine, which it is about. Arguments and go-deadlock's report appear if the dump was
/// read with [`Reader::keep_text`](gdump::Reader::keep_text). A record of a profile has no id, and
/// gets a header such as `3 goroutines [select]:`.
pub fn traceback(analysis: &Analysis, filter: &Filter, out: &mut dyn Write) -> io::Result<u64> {
    spooled_traceback(analysis, filter, &mut |_, _| Ok(()), out)
}

/// The same for a dump whose text is in a spool. `read` fills a buffer from the byte that it is given.
#[doc(hidden)]
pub fn spooled_traceback(
    analysis: &Analysis,
    filter: &Filter,
    read: &mut dyn FnMut(u64, &mut [u8]) -> io::Result<()>,
    out: &mut dyn Write,
) -> io::Result<u64> {
    let dump = analysis.dump();
    let mut goroutines = analysis.select(filter).peekable();
    let Some(first) = goroutines.peek() else { return Ok(0) };
    let has_first = first.index() == 0;
    match dump.producer() {
        Producer::Goleak => writeln!(out, "found unexpected goroutines:")?,
        Producer::Ginkgo => writeln!(out, "Spec Goroutine")?,
        _ => {}
    }
    if let Some(crash) = dump.crash().filter(|crash| has_first && crash.has_heading()) {
        heading(crash, out)?;
    }
    // The report itself has the stacks of those that want the lock.
    let report = dump.lock_report().filter(|report| has_first && !report.text().is_empty());
    let in_report = report.map_or(0, |report| report.wanted.len());
    report.map_or(Ok(()), |report| clean_text(report.text(), out))?;

    let (mut written, mut buffer) = (0, Vec::new());
    while let Some(goroutine) = goroutines.next() {
        if goroutine.index() >= in_report {
            if written > 0 {
                writeln!(out)?;
            }
            if let Some(mut range) = goroutine.spooled_text() {
                // Those that follow it in the spool, after their empty lines, are copied with it.
                while range.end - range.start < RUN_BYTES
                    && let Some(next) = goroutines.peek().and_then(|it| it.spooled_text())
                    && next.start == range.end + 1
                {
                    range.end = next.end;
                    written += goroutines.next().map_or(0, Goroutine::count);
                }
                buffer.resize((range.end - range.start) as usize, 0);
                read(range.start, &mut buffer)?;
                clean_text(&buffer, out)?;
            } else if let Some(text) = goroutine.text() {
                clean_text(text, out)?;
            } else {
                from_frames(goroutine, out)?;
            }
        }
        written += goroutine.count();
    }
    Ok(written)
}

fn heading(crash: &Crash, out: &mut dyn Write) -> io::Result<()> {
    clean_text(&format!("{}\n", crash.message), out)?;
    for line in &crash.details {
        let indent = match crash.kind {
            CrashKind::TestTimeout if line == "running tests:" => "\t",
            CrashKind::TestTimeout => "\t\t",
            CrashKind::Panic if !line.starts_with("[signal ") => "\t",
            _ => "",
        };
        clean_text(&format!("{indent}{line}\n"), out)?;
    }
    writeln!(out)
}

fn clean_text(text: &(impl AsRef<[u8]> + ?Sized), out: &mut dyn Write) -> io::Result<()> {
    let text = text.as_ref();
    // With no early exit, the compiler can check many bytes at once.
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~' | b'\t' | b'\n');
    if text.iter().fold(true, |all, &byte| all & is_plain(byte)) {
        return out.write_all(text);
    }
    String::from_utf8_lossy(text).lines().try_for_each(|line| {
        writeln!(out, "{}", line.split('\t').map(printable).collect::<Vec<_>>().join("\t"))
    })
}

fn from_frames(goroutine: Goroutine<'_>, out: &mut dyn Write) -> io::Result<()> {
    header(goroutine, out)?;
    let trace = goroutine.trace();
    let (inner, outer) = trace.frames().split_at(trace.elided().map_or(0, |gap| gap.after));
    inner.iter().try_for_each(|frame| call(frame, out))?;
    match trace.elided().map(|gap| gap.count) {
        Some(Some(count)) => writeln!(out, "...{count} frames elided...")?,
        Some(None) => writeln!(out, "...additional frames elided...")?,
        None => {}
    }
    outer.iter().try_for_each(|frame| call(frame, out))?;

    let Some(site) = trace.created_by() else { return Ok(()) };
    let parent = goroutine.parent_id().map(|id| format!(" in goroutine {id}")).unwrap_or_default();
    writeln!(out, "created by {}{parent}", printable(site.function()))?;
    place(site, out)
}

fn header(goroutine: Goroutine<'_>, out: &mut dyn Write) -> io::Result<()> {
    let trace = goroutine.trace();
    match (goroutine.id(), goroutine.count()) {
        (Some(id), _) => write!(out, "goroutine {id} ")?,
        (None, 1) => write!(out, "1 goroutine ")?,
        (None, count) => write!(out, "{count} goroutines ")?,
    }
    let leaked = if trace.is_leaked() { " (leaked)" } else { "" };
    write!(out, "[{}{leaked}", printable(trace.state().unwrap_or("unknown")))?;
    if let Some(minutes) = goroutine.wait_minutes() {
        write!(out, ", {minutes} minutes")?;
    }
    trace.attributes().try_for_each(|attribute| write!(out, ", {}", printable(attribute)))?;
    let Some(labels) = goroutine.labels() else { return writeln!(out, "]:") };
    let pairs: Vec<String> =
        labels.iter().map(|(key, value)| format!("{}: {}", Quoted(key), Quoted(value))).collect();
    writeln!(out, "] {{{}}}:", pairs.join(", "))
}

fn call(frame: &Frame, out: &mut dyn Write) -> io::Result<()> {
    let arguments = if frame.is_inlined() { "..." } else { "" };
    writeln!(out, "{}({arguments})", printable(frame.function()))?;
    place(frame, out)
}

fn place(frame: &Frame, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\t{}:{}", printable(frame.file().unwrap_or("?")), frame.line().unwrap_or(0))
}
