//! What all the layers write to.

use super::sink::Sink;
use crate::Position;

#[derive(Debug)]
pub(super) struct Output {
    pub sink: Sink,
    pub max_depth: u64,
    /// How often a layer has weighed a wrapping or opened a stream.
    pub wrapping_generation: u64,
    /// Whether some line has gone to no stream.
    pub has_kept_lines_back: bool,
    pub too_deep: Option<Position>,
    pub lost_lines: Option<(Position, u64)>,
}
