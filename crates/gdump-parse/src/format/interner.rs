//! Stores each function name and path once.

use std::sync::Arc;

use foldhash::HashSet;

use super::tokens::lossy;
use crate::model::{Frame, FrameKind};

#[derive(Debug, Default)]
pub(crate) struct Interner {
    strings: HashSet<Arc<str>>,
    longest: usize,
}

impl Interner {
    fn string(&mut self, bytes: &[u8]) -> Arc<str> {
        self.longest = self.longest.max(bytes.len());
        let text = lossy(bytes);
        self.strings.get(&*text).cloned().unwrap_or_else(|| {
            let shared: Arc<str> = text.into();
            self.strings.insert(shared.clone());
            shared
        })
    }

    pub fn frame(
        &mut self,
        function: &[u8],
        file: Option<&[u8]>,
        line: Option<u32>,
        kind: FrameKind,
    ) -> Frame {
        Frame::new(self.string(function), file.map(|file| self.string(file)), line, kind)
    }

    pub fn len(&self) -> usize {
        self.strings.len()
    }

    /// The length of the longest name since the last call.
    #[inline]
    pub fn take_longest(&mut self) -> usize {
        std::mem::take(&mut self.longest)
    }
}
