//! The phrases with which findings speak of goroutines.

use crate::display::{counted, duration, number, short_frame};
use crate::model::{Model, Stack};

/// `goroutine 335`, or `143 goroutines`.
pub(crate) fn who(stack: Stack<'_>) -> String {
    match stack.goroutine_ids[..] {
        [id] => format!("goroutine {id}"),
        _ => counted(stack.count, "goroutine"),
    }
}

/// `inventory.(*Stock).Reserve (stock.go:30)`.
pub(crate) fn place(stack: Stack<'_>) -> String {
    stack.telling_frame().map_or_else(|| "an unknown place".into(), short_frame)
}

/// The method in which a goroutine probably took the lock that it now waits for.
pub(crate) fn earlier_taker(stack: Stack<'_>) -> String {
    stack.outer_method().map_or_else(|| "its caller".into(), short_frame)
}

/// `chan send for 12m`, or `chan send for up to 12m`.
pub(crate) fn waiting(stack: Stack<'_>) -> String {
    let state = stack.state.as_deref().unwrap_or("waiting");
    match stack.wait_minutes {
        Some(range) if range.min == range.max => format!("{state} for {}", duration(range.max)),
        Some(range) => format!("{state} for up to {}", duration(range.max)),
        None => state.to_owned(),
    }
}

/// `ids 228-1,354 of about 84,939`.
pub(crate) fn id_range(model: &Model, first: u64, last: u64) -> String {
    format!("ids {first}-{last} of about {}", number(model.clock.newest_id))
}

/// Who, where, and in what wait.
pub(crate) fn whereabouts(stack: Stack<'_>) -> String {
    format!("{} in {}, {}", who(stack), place(stack), waiting(stack))
}
