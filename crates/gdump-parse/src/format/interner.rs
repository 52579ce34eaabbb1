//! Stores each function name and path once.

use std::sync::Arc;

use foldhash::HashSet;

use crate::grammar::tokens::lossy;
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
        // That is how a frame with no known place is printed.
        let is_unknown = matches!((file, line), (Some(b"?"), Some(0)));
        let (file, line) = if is_unknown { (None, None) } else { (file, line) };
        let restored = with_star(function);
        let function = restored.as_deref().unwrap_or(function);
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

/// The name with the star of its receiver, if Markdown has eaten that or made an underscore of it.
/// Go puts parentheses only around a pointer.
fn with_star(function: &[u8]) -> Option<Vec<u8>> {
    let is_starless = |&open: &usize| {
        function[..open].ends_with(b".") && function.get(open + 1).is_some_and(|&next| next != b'*')
    };
    let open = memchr::memchr_iter(b'(', function).find(is_starless)?;
    let (before, receiver) = function.split_at(open + 1);
    Some([before, b"*", receiver.strip_prefix(b"_").unwrap_or(receiver)].concat())
}
