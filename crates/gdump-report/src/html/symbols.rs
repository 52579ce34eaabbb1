//! Frames, functions and files, each stored once.

use foldhash::fast::RandomState;
use gdump::Frame;
use gdump::display::short_function;
use indexmap::{IndexMap, IndexSet};
use serde::ser::{Serialize, SerializeStruct, Serializer};

/// The tables that stacks refer to by index.
#[derive(Default)]
pub(super) struct Symbols<'a> {
    /// The function's index, the file's index and the line.
    frames: IndexMap<&'a Frame, (usize, Option<usize>, Option<u32>), RandomState>,
    functions: IndexSet<&'a str, RandomState>,
    files: IndexSet<&'a str, RandomState>,
}

impl<'a> Symbols<'a> {
    pub fn frame(&mut self, frame: &'a Frame) -> usize {
        let entry = self.frames.entry(frame);
        let index = entry.index();
        entry.or_insert_with(|| {
            let function = self.functions.insert_full(frame.function()).0;
            (function, frame.file().map(|file| self.files.insert_full(file).0), frame.line())
        });
        index
    }

    pub fn optional(&mut self, frame: &'a Option<Frame>) -> Option<usize> {
        frame.as_ref().map(|frame| self.frame(frame))
    }

    pub fn stack(&mut self, frames: &'a [Frame]) -> Vec<usize> {
        frames.iter().map(|frame| self.frame(frame)).collect()
    }
}

impl Serialize for Symbols<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let functions: Vec<_> =
            self.functions.iter().map(|&full| (full, short_function(full))).collect();
        let mut tables = serializer.serialize_struct("Symbols", 3)?;
        tables.serialize_field("frames", &self.frames.values().collect::<Vec<_>>())?;
        tables.serialize_field("functions", &functions)?;
        tables.serialize_field("files", &self.files)?;
        tables.end()
    }
}
