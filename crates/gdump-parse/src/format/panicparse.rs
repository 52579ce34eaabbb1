//! The output of panicparse: buckets of goroutines, with short names and no ids.

use super::batch::Counted;
use super::cursor::Cursor;
use super::interner::Interner;
use super::section::SectionLines;
use crate::grammar::location::Location;
use crate::grammar::panicparse::{Bucket, call};
use crate::model::{Elision, Format, Frame, FrameKind, Producer, Status, Trace, TraceParts};

/// The standard packages that goroutines wait in and that lose a part of their path, each with the
/// files that tell it from a program's package of the same name.
const NESTED_PACKAGES: [(&str, &[&str]); 10] = [
    ("crypto/tls", &["conn.go", "handshake_client.go", "handshake_server.go", "tls.go"]),
    ("database/sql", &["sql.go", "ctxutil.go"]),
    ("encoding/json", &["stream.go", "encode.go", "decode.go"]),
    ("internal/poll", &["fd_poll_runtime.go", "fd_unix.go", "fd_windows.go", "fd_mutex.go"]),
    ("net/http", &["server.go", "transport.go", "client.go", "h2_bundle.go", "transfer.go"]),
    ("net/textproto", &["reader.go"]),
    ("os/exec", &["exec.go"]),
    ("os/signal", &["signal.go", "signal_unix.go", "sigqueue.go"]),
    ("runtime/debug", &["stack.go"]),
    ("runtime/pprof", &["pprof.go"]),
];

/// Reads the frames under a bucket's header.
pub(super) fn read(
    bucket: Bucket<'_>,
    cursor: &mut Cursor<'_>,
    interner: &mut Interner,
) -> Option<Counted> {
    let (mut frames, mut elided, mut damaged) = (Vec::new(), None, false);
    let mut lines = SectionLines::new(cursor);
    let mut has_gap = false;
    while let Some(line) = lines.next_line() {
        if let Some(call) = call(line) {
            frames.push(frame(call.package, call.name, call.place, interner));
            damaged |= std::mem::take(&mut has_gap);
            lines.note_frame();
        } else if line == b"(...)" {
            elided = Some(Elision { after: frames.len(), count: None });
        } else {
            has_gap |= !line.is_empty();
        }
    }
    if frames.is_empty() && bucket.creator.is_none() {
        return None;
    }

    damaged |= frames.is_empty();
    let created_by = bucket.creator.map(|(function, place)| {
        let dot = memchr::memchr(b'.', function).unwrap_or(0);
        frame(&function[..dot], function.get(dot + 1..).unwrap_or_default(), place, interner)
    });
    let attributes = bucket.is_locked.then(|| "locked to thread".into()).into_iter().collect();
    let status = Status { state: Some(bucket.state.into()), leaked: false, attributes };
    let trace = Trace::new(TraceParts { status, frames: frames.into(), elided, created_by });
    let counted = Counted::new(Producer::Panicparse, Format::Counted, bucket.count, trace);
    Some(Counted { minutes: bucket.minutes, damaged, ..counted })
}

fn frame(package: &[u8], name: &[u8], place: Location<'_>, interner: &mut Interner) -> Frame {
    let file = place.file.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    let is_this = |(path, files): &&(&str, &[&str])| {
        let is_linked_in = name.starts_with(b"runtime_") && *path == "internal/poll";
        path.rsplit('/').next().is_some_and(|last| last.as_bytes() == package)
            && (is_linked_in || files.iter().any(|known| known.as_bytes() == file))
    };
    let path = NESTED_PACKAGES.iter().find(is_this).map_or(package, |(path, _)| path.as_bytes());
    let function = if path.is_empty() { name.to_vec() } else { [path, b".", name].concat() };
    interner.frame(&function, Some(place.file), Some(place.line), FrameKind::Go)
}
