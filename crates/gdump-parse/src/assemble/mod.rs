//! Sorts the batches of an input into dumps, in input order, and says what is missing.

mod boundary;
mod builder;
mod ending;
mod headless;
mod open;
mod preface;
mod results;
mod stream;
mod tally;
mod timestamp;

use indexmap::IndexMap;

use self::results::Results;
use self::stream::Stream;
use crate::blocks::Ending;
use crate::format::batch::{Batch, Event};
use crate::format::cursor::Spot;
use crate::format::profile_proto::Decoded;
use crate::log_lines::LogLines;
use crate::model::{
    Contents, DistinctRaces, Dump, Format, Position, Producer, Race, WarningKind, size,
};
use crate::provenance::Provenance;
use crate::unwrap::StreamId;
use crate::{Limit, Limits, ReadError};

/// pprof stops a `debug=2` dump at exactly this size, with no marker.
const PPROF_BUFFER_BYTES: u64 = 64 << 20;

#[derive(Debug)]
pub(crate) struct Assembler {
    limits: Limits,
    streams: IndexMap<StreamId, Stream>,
    races: DistinctRaces,
    /// The estimated bytes of the races, and of what the streams are still reading.
    held_size: u64,
    results: Results,
}

impl Assembler {
    pub fn new(source: &str, limits: Limits, skips_repeats: bool) -> Self {
        let results = Results::new(source, skips_repeats);
        Self {
            limits,
            streams: IndexMap::new(),
            races: DistinctRaces::default(),
            held_size: 0,
            results,
        }
    }

    pub fn add(&mut self, mut batch: Batch, provenance: &Provenance) -> Result<(), ReadError> {
        let locate = |spot| provenance.locate(spot);
        let stream =
            self.streams.entry(provenance.stream()).or_insert_with_key(|&id| Stream::new(id));
        self.held_size -= stream.held_size;
        let notices = std::mem::take(&mut batch.notices);
        let mut rows = builder::Rows::new(batch);

        for notice in notices {
            stream.add_rows(&mut rows, notice.rows_before, &locate, &mut self.results);
            let (position, context) = locate(notice.spot);
            match notice.event {
                Event::OverLimit(limit) => return Err(self.limits.exceeded(limit, position)),
                Event::Race { accesses, complete, text } => {
                    stream.count_race();
                    if !complete {
                        self.results.warn(
                            WarningKind::Cut,
                            position,
                            "a race report is incomplete".into(),
                        );
                    }
                    let source = self.results.source.to_string();
                    let race = Race { source, position, count: 1, accesses, text };
                    let size = size::of_race(&race);
                    if !race.accesses.is_empty() && self.races.add(race) {
                        self.held_size += size;
                    }
                }
                event => stream.note(event, position, context, &mut self.results),
            }
        }
        let all = rows.len();
        stream.add_rows(&mut rows, all, &locate, &mut self.results);
        self.held_size += stream.measure();
        self.check_limits(locate(Spot::default()).0)
    }

    fn check_limits(&self, position: Position) -> Result<(), ReadError> {
        let Results { dumps, held_size, headless, skipped, .. } = &self.results;
        let skipped = skipped.as_ref().map_or(0, Vec::len);
        if (dumps.len() + skipped + headless.panics() + self.races.len()) as u64 > self.limits.dumps
        {
            Err(self.limits.exceeded(Limit::Dumps, position))
        } else if self.held_size + held_size + headless.held_size > self.limits.held_size {
            Err(self.limits.exceeded(Limit::HeldSize, position))
        } else {
            Ok(())
        }
    }

    /// `lost_lines` says where and how many lines of stacks the unwrapper could give to no stream.
    pub fn finish(
        mut self,
        ending: Ending,
        log_lines: &LogLines,
        lost_lines: Option<(Position, u64)>,
    ) -> Result<Contents, ReadError> {
        let position = ending.position;
        if let Some((first, count)) = lost_lines {
            self.results.strays.add(first, count);
        }
        for stream in self.streams.values_mut() {
            stream.close(&mut self.results);
            self.held_size -= stream.held_size;
        }
        self.check_limits(position)?;
        let results = &mut self.results;
        let headless = std::mem::take(&mut results.headless);
        let strays = headless.finish(&mut results.dumps, &results.source, position.line - 1);
        if let Some(first) = strays.first() {
            results.strays.add(first, strays.count());
        }
        results.dumps.sort_by_cached_key(Dump::position);
        log_lines.deal(&mut results.dumps);
        let mut races = self.races.into_vec();
        races.sort_by_key(|race| race.position);

        if results.dumps.is_empty() && races.is_empty() {
            let headless = results
                .strays
                .first()
                .map(|_| "there are stack frames, but no goroutine header".into());
            return Err(match ending.failure {
                Some(source) => ReadError::Io { source, position },
                None if position.byte == 0 => ReadError::Empty,
                None => {
                    ReadError::NoDump { near_miss: results.near_miss.take().or(headless), position }
                }
            });
        }

        if let Some(first) = results.strays.first() {
            let message = match results.strays.count() {
                1 => "a line that looks like part of a stack belongs to no goroutine".into(),
                count => {
                    format!("{count} lines that look like parts of stacks belong to no goroutine")
                }
            };
            results.warn(
                WarningKind::Unread,
                first,
                message + "; the start of a dump may be cut off",
            );
        }
        let cut = match &ending.failure {
            Some(error) => {
                Some((WarningKind::Unreadable, format!("reading stopped early: {error}")))
            }
            None if position.byte == PPROF_BUFFER_BYTES => Some((
                WarningKind::Cut,
                "the dump is exactly 64 MiB, where pprof cuts debug=2; debug=1 has no such limit"
                    .into(),
            )),
            None => None,
        };
        if let Some((kind, message)) = cut {
            results.warn(kind, position, message);
            let last_skipped = results.skipped.iter().flatten().max().copied();
            if let Some(last) = results.dumps.last_mut() {
                last.cut |= Some(last.position) > last_skipped;
            }
        }
        results.warnings.sort_by_key(|warning| warning.position);
        let Results { mut dumps, warnings, skipped, .. } = self.results;
        let has_dump = dumps.iter().any(|dump| !dump.aside);
        let asides = dumps.extract_if(.., |dump| has_dump && dump.aside).collect();
        for position in skipped.unwrap_or_default() {
            let later = dumps.partition_point(|dump| dump.position < position);
            dumps[later.saturating_sub(1)].skipped_after += 1;
        }
        Ok(Contents { dumps, asides, races, warnings })
    }
}

/// The contents of a protobuf profile.
pub(crate) fn profile(source: &str, decoded: Decoded) -> Contents {
    let mut builder =
        builder::Builder::new(Dump::new(source.into(), Position::START, Format::ProfileProto));
    for (count, trace, labels) in decoded.records {
        builder.add_record(count, &trace, 0, labels);
    }
    let mut dump = builder.dump;
    dump.time = decoded.time;
    if decoded.is_leak_profile {
        dump.producer = Producer::LeakProfile;
    }
    Contents { dumps: vec![dump], ..Contents::default() }
}
