//! The goroutine profile as protobuf (`debug=0`).

use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use prost::Message;
use prost::encoding::{DecodeContext, WireType, decode_key, skip_field};

use super::batch::DELTA_PROFILE;
use crate::grammar::tokens::{is_count, lossy};
use crate::model::{Frame, FrameKind, Labels, Trace, size, state_from_whole_stack};
use crate::pprof::{EXPORT_COMMENT, Profile, STATE_LABEL, STATE_LABEL_COMMENT, Sample};
use crate::{Limit, Limits, Position, ReadError, Timestamp};

const SAMPLE_TYPE: u32 = 1;
const SAMPLE: u32 = 2;
const STRING: u32 = 6;

/// What an entry of a table is taken to cost, besides its text and frames. It is generous, since a
/// table that grows needs room for a copy of itself.
const ENTRY_BYTES: u64 = 512;
/// An entry decodes to many times its length. The longest that Go writes has a few kilobytes.
const MAX_FIELD_BYTES: u64 = 1 << 20;

/// A decoded goroutine profile.
pub(crate) struct Decoded {
    pub is_leak_profile: bool,
    pub time: Option<Timestamp>,
    pub records: Vec<(u64, Trace, Option<Labels>)>,
}

/// Whether the bytes start as a pprof profile does: with a sample type among the first fields.
pub(crate) fn is_profile(head: &[u8]) -> bool {
    let head = &head[..head.len().min(32)];
    head.windows(6).any(|field| matches!(field, [0x0a | 0x5a, 4, 0x08, _, 0x10, _]))
}

/// How many of the bytes can belong to one profile.
///
/// A protobuf message has no end mark, and decoding two as one would add up unrelated stacks.
pub(crate) fn length(bytes: &[u8]) -> usize {
    const SINGLE_FIELDS: std::ops::RangeInclusive<u32> = 7..=12;

    let mut seen = [false; *SINGLE_FIELDS.end() as usize + 1];
    let (mut rest, mut length) = (bytes, 0);
    while let Ok((field, kind @ (WireType::Varint | WireType::LengthDelimited))) =
        decode_key(&mut rest)
    {
        let comes_once =
            SINGLE_FIELDS.contains(&field) || (field == SAMPLE_TYPE && seen[STRING as usize]);
        if let Some(seen) = seen.get_mut(field as usize)
            && std::mem::replace(seen, true)
            && comes_once
        {
            break;
        }
        if skip_field(kind, field, &mut rest, DecodeContext::default()).is_err() {
            break;
        }
        length = bytes.len() - rest.len();
    }
    length
}

pub(crate) fn decode(bytes: &[u8], limits: &Limits) -> Result<Decoded, ReadError> {
    let position = Position::START.advanced(bytes.len());
    let mut decoder = Decoder { limits, position, held_size: 0, strings: Vec::new() };
    let (mut profile, samples) = decoder.tables(bytes)?;
    decoder.strings = profile.strings.drain(..).map(|bytes| lossy(&bytes).into()).collect();

    let kind = profile.sample_types.first().ok_or_else(|| decoder.corrupt("it has no type"))?;
    let kind = decoder.string(kind.name)?.clone();
    if !matches!(&*kind, "goroutine" | "goroutines" | "goroutineleak") {
        return Err(decoder.no_dump(format!("this is a profile of {kind}")));
    }
    let is_leak_profile = &*kind == "goroutineleak";

    let locations = decoder.locations(&profile)?;
    let state_label = state_label(&profile, &decoder.strings).map(str::to_owned);
    let mut records = Vec::new();
    for (field, times) in samples {
        let sample = decoder.field(field)?.samples.pop().unwrap_or_default();
        let count = sample.values.first().copied().unwrap_or(0).saturating_mul(times);
        if !is_count(count) {
            return Err(decoder.no_dump(DELTA_PROFILE.into()));
        }
        let frames = decoder.frames(&sample, &locations)?;
        let mut labels = decoder.labels(&sample)?;
        // gdump's own export keeps the state of a traceback as a label.
        let stated = labels.iter().position(|(key, _)| Some(key) == state_label.as_ref());
        let stated = stated.map(|index| labels.remove(index).1);
        let state = stated.as_deref().or(state_from_whole_stack(&frames));
        records.push((count, Trace::inferred(frames, state, is_leak_profile), Labels::new(labels)));
    }
    let time = (profile.time_nanos > 0).then_some(profile.time_nanos / 1_000_000);
    Ok(Decoded { is_leak_profile, time: time.and_then(Timestamp::from_unix_millis), records })
}

/// Each distinct sample, still encoded, and how often the profile has it.
type Samples<'a> = IndexMap<&'a [u8], u64, RandomState>;

/// Decodes one field at a time, and counts the memory for each before it reads on.
struct Decoder<'l> {
    limits: &'l Limits,
    position: Position,
    held_size: u64,
    strings: Vec<Arc<str>>,
}

impl Decoder<'_> {
    fn corrupt(&self, reason: &str) -> ReadError {
        ReadError::CorruptProfile { reason: reason.to_owned(), position: self.position }
    }

    fn no_dump(&self, near_miss: String) -> ReadError {
        ReadError::NoDump { near_miss: Some(near_miss), position: self.position }
    }

    fn check(&self, limit: Limit, value: u64, most: u64) -> Result<(), ReadError> {
        if value > most { Err(self.limits.exceeded(limit, self.position)) } else { Ok(()) }
    }

    fn hold(&mut self, bytes: u64) -> Result<(), ReadError> {
        self.held_size += bytes;
        self.check(Limit::HeldSize, self.held_size, self.limits.held_size)
    }

    fn string(&self, index: u64) -> Result<&Arc<str>, ReadError> {
        self.strings.get(index as usize).ok_or_else(|| self.corrupt("names are missing"))
    }

    /// A profile that has only this field.
    fn field(&self, bytes: &[u8]) -> Result<Profile, ReadError> {
        let most = MAX_FIELD_BYTES.max(self.limits.stack_frames.saturating_mul(32));
        if bytes.len() as u64 > most.saturating_add(self.limits.token_length) {
            return Err(self.corrupt("one of its entries is far too long"));
        }
        Profile::decode(bytes).map_err(|_| self.corrupt("it does not decode"))
    }

    /// All but the samples, and those apart.
    fn tables<'a>(&mut self, mut rest: &'a [u8]) -> Result<(Profile, Samples<'a>), ReadError> {
        let (mut profile, mut samples) = (Profile::default(), Samples::default());
        while !rest.is_empty() {
            let start = rest;
            let number = decode_key(&mut rest).and_then(|(number, kind)| {
                skip_field(kind, number, &mut rest, DecodeContext::default()).map(|()| number)
            });
            let number = number.map_err(|_| self.corrupt("it does not decode"))?;
            let bytes = &start[..start.len() - rest.len()];
            if number == SAMPLE {
                let times = samples.entry(bytes).or_default();
                *times += 1;
                self.hold(if *times == 1 { ENTRY_BYTES } else { 0 })?;
                continue;
            }
            if number == STRING {
                let key_and_length = 1 + prost::length_delimiter_len(bytes.len());
                let least = bytes.len().saturating_sub(key_and_length) as u64;
                self.check(Limit::TokenLength, least, self.limits.token_length)?;
            }
            let mut field = self.field(bytes)?;
            let lines = field.locations.first().map_or(0, |location| location.lines.len());
            let entries = (1 + lines + field.comments.len()) as u64;
            self.hold(entries * ENTRY_BYTES + 4 * bytes.len() as u64)?;
            profile.sample_types.append(&mut field.sample_types);
            profile.locations.append(&mut field.locations);
            profile.functions.append(&mut field.functions);
            profile.strings.append(&mut field.strings);
            profile.comments.append(&mut field.comments);
            profile.time_nanos = profile.time_nanos.max(field.time_nanos);
        }
        Ok((profile, samples))
    }

    fn locations(&mut self, profile: &Profile) -> Result<HashMap<u64, Vec<Frame>>, ReadError> {
        let mut functions = HashMap::default();
        for function in &profile.functions {
            let file = Some(self.string(function.file)?.clone()).filter(|file| !file.is_empty());
            let name = without_type_arguments(self.string(function.name)?);
            self.hold(name.len() as u64)?;
            functions.insert(function.id, (name, file));
        }
        let mut locations = HashMap::default();
        for location in &profile.locations {
            let mut frames = Vec::new();
            for (index, line) in location.lines.iter().enumerate() {
                let function = functions.get(&line.function_id);
                let (name, file) = function.ok_or_else(|| self.corrupt("a function is missing"))?;
                let is_inlined = index + 1 < location.lines.len();
                let kind = if is_inlined { FrameKind::Inlined } else { FrameKind::Go };
                let line = file.as_ref().map(|_| line.line);
                frames.push(Frame::new(name.clone(), file.clone(), line, kind));
            }
            if frames.is_empty() {
                let address = format!("{:#x}", location.address);
                frames.push(Frame::new(address.into(), None, None, FrameKind::Go));
            }
            self.hold(size::of_stack(&frames))?;
            locations.insert(location.id, frames);
        }
        Ok(locations)
    }

    fn frames(
        &mut self,
        sample: &Sample,
        locations: &HashMap<u64, Vec<Frame>>,
    ) -> Result<Vec<Frame>, ReadError> {
        let mut frames = Vec::new();
        for id in &sample.location_ids {
            let own = locations.get(id).ok_or_else(|| self.corrupt("a location is missing"))?;
            frames.extend_from_slice(own);
            self.check(Limit::StackFrames, frames.len() as u64, self.limits.stack_frames)?;
        }
        self.hold(size::of_stack(&frames))?;
        Ok(frames)
    }

    fn labels(&mut self, sample: &Sample) -> Result<Vec<(String, String)>, ReadError> {
        let mut labels = Vec::new();
        for label in &sample.labels {
            let key = self.string(label.key)?.to_string();
            let value = match label.number {
                0 => self.string(label.text)?.to_string(),
                number => number.to_string(),
            };
            self.hold(size::of_text(&key) + size::of_text(&value))?;
            labels.push((key, value));
        }
        Ok(labels)
    }
}

/// The label that holds the state, if gdump wrote the profile.
fn state_label<'a>(profile: &Profile, strings: &'a [Arc<str>]) -> Option<&'a str> {
    if **strings.get(1)? != *EXPORT_COMMENT {
        return None;
    }
    let mut comments = profile.comments.iter().filter_map(|&index| strings.get(index as usize));
    comments.find_map(|comment| comment.strip_prefix(STATE_LABEL_COMMENT)).or(Some(STATE_LABEL))
}

/// `main.Map[go.shape.int]` as the text formats print it: `main.Map[...]`.
pub(super) fn without_type_arguments(name: &Arc<str>) -> Arc<str> {
    if !name.contains('[') {
        return name.clone();
    }
    let mut plain = String::new();
    let mut depth = 0usize;
    for c in name.chars() {
        match c {
            '[' => {
                plain.push_str(if depth == 0 { "[...]" } else { "" });
                depth += 1;
            }
            ']' => depth = depth.saturating_sub(1),
            _ if depth == 0 => plain.push(c),
            _ => {}
        }
    }
    plain.into()
}
