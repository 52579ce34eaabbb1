//! The part of a goroutine that its duplicates share.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Frame;
use super::wait::{self, WaitClass};

/// A state, a stack and a creation site, shared by all the goroutines that have them.
#[derive(Debug, Clone)]
pub struct Trace(Arc<TraceData>);

#[derive(Debug)]
struct TraceData {
    parts: TraceParts,
    class: WaitClass,
    object: Option<(u32, u64)>,
    digest: u64,
    identity: u64,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct TraceParts {
    pub status: Status,
    pub frames: Arc<[Frame]>,
    pub elided: Option<Elision>,
    pub created_by: Option<Frame>,
}

/// What a header says besides the id, the minutes and the labels.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Status {
    pub state: Option<Arc<str>>,
    pub leaked: bool,
    pub attributes: Arc<[Box<str>]>,
}

/// Frames that the runtime left out of a deep stack.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Elision {
    /// How many printed frames come before the gap.
    pub after: usize,
    /// How many frames are missing. Go says so from 1.21.
    pub count: Option<u64>,
}

impl Trace {
    pub(crate) fn new(parts: TraceParts) -> Self {
        let TraceParts { status, frames, elided, created_by } = &parts;
        let mix = |seed: u64, value: u64| xxh3_64_with_seed(&value.to_le_bytes(), seed);

        let mut digest = xxh3_64(status.state.as_deref().unwrap_or("").as_bytes());
        digest = frames.iter().fold(digest, |seed, frame| mix(seed, frame.digest()));
        digest = mix(digest, created_by.as_ref().map_or(0, Frame::digest));

        let mut identity = mix(digest, status.leaked.into());
        for attribute in status.attributes.iter() {
            identity = xxh3_64_with_seed(attribute.as_bytes(), identity);
        }
        if let Some(gap) = elided {
            identity = mix(mix(identity, gap.after as u64), gap.count.unwrap_or(0));
        }

        let class = WaitClass::of(status.state.as_deref(), frames);
        let object = wait::object_frame(class, frames);
        Self(Arc::new(TraceData { parts, class, object, digest, identity }))
    }

    /// A trace of a format that prints no state, which is then told from the frames.
    pub(crate) fn inferred(frames: Vec<Frame>, state: Option<&str>, leaked: bool) -> Self {
        let status = Status { state: state.map(Arc::from), leaked, ..Status::default() };
        Self::new(TraceParts { status, frames: frames.into(), ..TraceParts::default() })
    }

    /// The bare wait reason, such as `chan receive`. Reasons unknown to gdump are kept.
    pub fn state(&self) -> Option<&str> {
        self.0.parts.status.state.as_deref()
    }

    /// What kind of wait this is, whatever the Go version calls it.
    pub fn class(&self) -> WaitClass {
        self.0.class
    }

    /// Whether the runtime, or gdump from memory, has proved that nothing can wake the goroutine.
    pub fn is_leaked(&self) -> bool {
        self.0.parts.status.leaked
    }

    /// The header's other attributes, such as `locked to thread` and `durable`.
    pub fn attributes(&self) -> impl Iterator<Item = &str> {
        self.0.parts.status.attributes.iter().map(|attribute| &**attribute)
    }

    /// Every printed frame, innermost first.
    pub fn frames(&self) -> &[Frame] {
        &self.0.parts.frames
    }

    /// The same frames as a handle that is cheap to keep.
    pub fn shared_frames(&self) -> Arc<[Frame]> {
        self.0.parts.frames.clone()
    }

    /// The gap in the frames, if the stack was too deep to print.
    pub fn elided(&self) -> Option<Elision> {
        self.0.parts.elided
    }

    /// The `go` statement that started the goroutine.
    pub fn created_by(&self) -> Option<&Frame> {
        self.0.parts.created_by.as_ref()
    }

    /// A hash of the state, frames and creation site that is the same in every run and release.
    pub fn digest(&self) -> u64 {
        self.0.digest
    }

    pub(crate) fn is_running(&self) -> bool {
        self.state() == Some("running")
    }

    /// A hash of all that the trace holds.
    pub(crate) fn identity(&self) -> u64 {
        self.0.identity
    }

    /// The frame whose first argument points into the object waited on, and how far into it.
    pub(crate) fn object(&self) -> Option<(u32, u64)> {
        self.0.object
    }
}
