//! Bar charts of a dump's states and waits.

use gdump::DumpReport;
use gdump::display::{duration, number};

use super::page::{ACCENT, DIM, PLAIN, Page, shorten};

const MAX_BARS: usize = 6;

/// States and waits as bars, side by side if they fit.
pub(super) fn charts(page: &mut Page<'_>, dump: &DumpReport) {
    let mut states: Vec<(String, u64)> =
        dump.states.iter().map(|(state, &count)| (state.clone(), count)).collect();
    if states.len() > MAX_BARS {
        let others = states.split_off(MAX_BARS - 1);
        states.push((
            format!("{} others", others.len()),
            others.iter().map(|(_, count)| count).sum(),
        ));
    }
    let edge = |minutes: u32| {
        if minutes.is_multiple_of(60) { format!("{}h", minutes / 60) } else { duration(minutes) }
    };
    let label = |index: usize| match (dump.waits[index].from_minutes, dump.waits.get(index + 1)) {
        (0, _) => "under 1m".to_owned(),
        (from, Some(next)) => format!("{}-{}", edge(from), edge(next.from_minutes)),
        (from, None) => format!("{}+", edge(from)),
    };
    let waits: Vec<(String, u64)> =
        dump.waits.iter().enumerate().map(|(index, bucket)| (label(index), bucket.count)).collect();

    let is_wide = page.width >= 76 && !waits.is_empty();
    let room = page.width.min(100) - "States   ".len();
    let (left, right) = (
        bars(&states, if is_wide { room / 2 } else { room.min(50) }),
        bars(&waits, if is_wide { room - room / 2 - 9 } else { room.min(50) }),
    );
    let empty = (" ".repeat(room / 2), String::new());
    let first = |index: usize, title: &'static str| {
        if index == 0 { title } else { &"         "[..title.len()] }
    };
    for index in 0..if is_wide { left.len().max(right.len()) } else { left.len() } {
        let (text, bar) = left.get(index).unwrap_or(&empty);
        let mut line =
            vec![(DIM, first(index, "States   ")), (PLAIN, text.as_str()), (ACCENT, bar.as_str())];
        if let Some((text, bar)) = right.get(index).filter(|_| is_wide) {
            line.extend([
                (DIM, first(index, "  Waits  ")),
                (PLAIN, text.as_str()),
                (ACCENT, bar.trim_end()),
            ]);
        }
        page.line(&line);
    }
    for (index, (text, bar)) in right.iter().enumerate().filter(|_| !is_wide) {
        page.line(&[(DIM, first(index, "Waits    ")), (PLAIN, text), (ACCENT, bar.trim_end())]);
    }
}

/// For each value its label and count, and its bar, together `width` columns wide.
fn bars(values: &[(String, u64)], width: usize) -> Vec<(String, String)> {
    let highest = values.iter().map(|(_, count)| *count).max().unwrap_or(0).max(1);
    let digits = number(highest).len();
    let labels = values
        .iter()
        .map(|(label, _)| label.chars().count())
        .max()
        .unwrap_or(0)
        .min(width.saturating_sub(digits + 6));
    let room = width.saturating_sub(labels + digits + 2);
    let bar = |(label, count): &(String, u64)| {
        let length = (u128::from(*count) * room as u128).div_ceil(highest.into()) as usize;
        (
            format!("{:labels$} {:>digits$} ", shorten(label, labels), number(*count)),
            format!("{:room$}", "■".repeat(length)),
        )
    };
    values.iter().map(bar).collect()
}
