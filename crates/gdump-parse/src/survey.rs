//! Finds out, on any thread, what can be known of a block without those before it.

use std::sync::{Arc, LazyLock};

use aho_corasick::AhoCorasick;

use crate::blocks::{Block, Edge};
use crate::format::batch::Batch;
use crate::format::{Scanner, Settings};
use crate::provenance::Provenance;
use crate::search::searcher;
use crate::unwrap::{self, CleanText, Learnt, Unwrapper};

/// Scanned text.
pub(crate) type Part = (Box<Batch>, Provenance);

pub(crate) struct Survey {
    pub block: Block,
    pub content: Content,
    /// Whether a line may have one of the phrases that the caller wants kept.
    pub may_have_phrase: bool,
}

pub(crate) enum Content {
    /// No sign of a stack or a crash.
    Nothing,
    /// Goroutines as the runtime prints them, and no other text.
    Pristine(Box<Batch>),
    /// Text in a wrapping that was learnt earlier. It counts if the unwrapper is still as it was.
    Unwrapped {
        from: Arc<Learnt>,
        parts: Vec<Part>,
        unwrapper: Box<Unwrapper>,
    },
    Unknown,
}

/// One search for the signs of a dump and for the caller's phrases.
#[derive(Debug, Clone)]
pub(crate) struct Signs {
    search: Option<AhoCorasick>,
    first_phrase: usize,
}

impl Default for Signs {
    fn default() -> Self {
        static OF_DUMPS: LazyLock<Signs> = LazyLock::new(|| Signs::new(&[]));
        OF_DUMPS.clone()
    }
}

impl Signs {
    pub fn new(phrases: &[&str]) -> Self {
        let of_dumps: Vec<&str> = unwrap::signs().collect();
        Self { search: searcher([&of_dumps, phrases].concat()), first_phrase: of_dumps.len() }
    }

    /// Whether the text may hold part of a dump, and if not, whether it holds a phrase.
    fn find(&self, text: &[u8]) -> (bool, bool) {
        let Some(search) = &self.search else { return (true, false) };
        let mut has_phrase = false;
        for found in search.find_iter(text) {
            if found.pattern().as_usize() >= self.first_phrase {
                has_phrase = true;
            } else if !unwrap::is_mere_mention(&text[found.start()..]) {
                return (true, has_phrase);
            }
        }
        (false, has_phrase)
    }
}

pub(crate) fn survey(
    block: Block,
    learnt: Option<Arc<Learnt>>,
    signs: &Signs,
    scanner: &mut Scanner,
    settings: Settings,
) -> Survey {
    if (block.start, block.end) == (Edge::BareHeader, Edge::BareHeader)
        && let Ok(batch) = scanner.scan(block.text(), Settings { pristine_only: true, ..settings })
    {
        return Survey { block, content: Content::Pristine(batch), may_have_phrase: false };
    }
    if let (false, has_phrase) = signs.find(block.text()) {
        return Survey { block, content: Content::Nothing, may_have_phrase: has_phrase };
    }
    let starts_at_header = matches!(block.start, Edge::BareHeader | Edge::WrappedHeader);
    let learnt = learnt.filter(|_| starts_at_header);
    let unwrapped = learnt.and_then(|learnt| unwrap_as(learnt, &block, scanner, settings));
    let (content, may_have_phrase) = unwrapped.unwrap_or((Content::Unknown, true));
    Survey { block, content, may_have_phrase }
}

/// Also says whether the block has any text but goroutines.
fn unwrap_as(
    from: Arc<Learnt>,
    block: &Block,
    scanner: &mut Scanner,
    settings: Settings,
) -> Option<(Content, bool)> {
    let mut unwrapper = Box::new(from.resume(block.text().len()));
    unwrapper.push(block.text(), block.position).ok()?;
    if !unwrapper.has_only_learnt(&from) {
        return None;
    }
    unwrapper.pass_on_whole_goroutines();
    let mut has_other_text = !unwrapper.has_passed_every_line();
    let mut parts = Vec::new();
    for clean in unwrapper.take_clean() {
        if let Ok(batch) = scanner.scan(&clean.text, Settings { pristine_only: true, ..settings }) {
            parts.push((batch, Provenance::Unwrapped(clean.stream, clean.origins)));
        } else {
            has_other_text = true;
            parts.push(scan(clean, scanner, settings));
        }
    }
    Some((Content::Unwrapped { from, parts, unwrapper }, has_other_text))
}

pub(crate) fn scan(clean: CleanText, scanner: &mut Scanner, settings: Settings) -> Part {
    // Only a scan that demands pristine text can fail.
    let batch = scanner.scan(&clean.text, settings).unwrap_or_default();
    (batch, Provenance::Unwrapped(clean.stream, clean.origins))
}
