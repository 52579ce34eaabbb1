//! A pprof profile, so that a text dump reaches any profile viewer.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use gdump::{Analysis, Filter, Frame, Labels};
use indexmap::{IndexMap, IndexSet};
use prost::encoding::{bytes, uint64};

/// By this gdump knows its own profiles, and reads the `state` label back as the state.
const COMMENT: &str = "exported by gdump";

/// A protobuf message being written. The field numbers are those of pprof's `profile.proto`.
#[derive(Default)]
struct Message(Vec<u8>);

impl Message {
    fn of(numbers: &[(u32, u64)]) -> Self {
        let mut message = Self::default();
        numbers.iter().for_each(|(field, value)| uint64::encode(*field, value, &mut message.0));
        message
    }

    fn add(&mut self, field: u32, inner: &Self) {
        bytes::encode(field, &inner.0, &mut self.0);
    }
}

/// Writes a gzipped profile of goroutine counts, with each one's state as the label `state`.
pub fn pprof(analysis: &Analysis, filter: &Filter, out: &mut dyn Write) -> io::Result<()> {
    let mut samples: IndexMap<(usize, Option<&Labels>), u64> = IndexMap::new();
    for goroutine in analysis.select(filter) {
        *samples.entry((goroutine.trace_index(), goroutine.labels())).or_default() +=
            goroutine.count();
    }
    let mut strings: IndexSet<&str> = IndexSet::from(["", COMMENT]);
    let mut string = |text| strings.insert_full(text).0 as u64;
    let mut locations: IndexSet<&Frame> = IndexSet::new();
    let mut functions: IndexSet<(&str, &str)> = IndexSet::new();

    let mut profile = Message::of(&[]);
    let unit = Message::of(&[(1, string("goroutine")), (2, string("count"))]);
    profile.add(1, &unit);
    profile.add(11, &unit);
    profile.0.extend(Message::of(&[(12, 1), (13, 1)]).0);

    for (&(trace, labels), &count) in &samples {
        let trace = &analysis.dump().traces()[trace];
        let ids: Vec<u64> =
            trace.frames().iter().map(|frame| locations.insert_full(frame).0 as u64 + 1).collect();
        let mut sample = Message::of(&[(2, count)]);
        uint64::encode_packed(1, &ids, &mut sample.0);
        for (key, value) in trace
            .state()
            .map(|state| ("state", state))
            .into_iter()
            .chain(labels.into_iter().flat_map(Labels::iter))
        {
            sample.add(3, &Message::of(&[(1, string(key)), (2, string(value))]));
        }
        profile.add(2, &sample);
    }
    for (id, frame) in (1..).zip(&locations) {
        let function =
            functions.insert_full((frame.function(), frame.file().unwrap_or(""))).0 as u64 + 1;
        let mut location = Message::of(&[(1, id)]);
        location.add(4, &Message::of(&[(1, function), (2, frame.line().unwrap_or(0).into())]));
        profile.add(4, &location);
    }
    for (id, &(name, file)) in (1..).zip(&functions) {
        profile.add(5, &Message::of(&[(1, id), (2, string(name)), (4, string(file))]));
    }
    strings.iter().for_each(|text| profile.add(6, &Message(text.as_bytes().to_vec())));

    let mut gzip = GzEncoder::new(out, Compression::default());
    gzip.write_all(&profile.0)?;
    gzip.finish().map(drop)
}
