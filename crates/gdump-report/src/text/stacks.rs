//! `gdump stacks`: each group once, with its whole stack.

use std::io::{self, Write};

use gdump::display::{counted, number, short_function};
use gdump::{Frame, Group, Origin, Race, Report};

use super::Style;
use super::page::{ACCENT, BOLD, DIM, PLAIN, Page};
use crate::phrases;

const MAX_IDS: usize = 12;
/// Mutual recursion through more functions than this is left unfolded.
const MAX_PERIOD: usize = 12;
const MIN_REPEATS: usize = 3;

/// Writes every group and every race with its full stacks.
pub fn stacks(report: &Report, style: &Style, out: &mut dyn Write) -> io::Result<()> {
    let mut page = Page::new(style);
    for race in &report.races {
        write_race(&mut page, race);
        page.drain(out)?;
    }
    for (index, dump) in report.dumps.iter().enumerate() {
        let name = if dump.aside {
            format!("A logged stack, {}", phrases::place(dump))
        } else if report.dumps.len() > 1 {
            format!("Dump {}, {}", dump.number.unwrap_or(index + 1), phrases::place(dump))
        } else {
            dump.source.clone()
        };
        let hidden = if dump.hidden > 0 {
            format!("; the filter hid {}", number(dump.hidden))
        } else {
            String::new()
        };
        page.line(&[(PLAIN, &format!("{name}: {}{hidden}", phrases::size(dump)))]);
        for group in &dump.groups {
            page.line(&[]);
            write_group(&mut page, group);
            page.drain(out)?;
        }
        if index + 1 < report.dumps.len() {
            page.line(&[]);
        }
    }
    page.finish(out)
}

fn write_group(page: &mut Page<'_>, group: &Group) {
    let mut facts = vec![phrases::state(group).to_owned()];
    facts.extend(group.wait_minutes.map(|range| range.to_string()));
    facts.extend((group.leaked > 0).then(|| format!("{} leaked", number(group.leaked))));
    facts.extend(group.thing.clone());
    facts.extend((group.idle && !facts[0].contains("idle")).then(|| "idle".to_owned()));
    let title = format!("  {} in {}", counted(group.count, "goroutine"), group.name);
    page.line(&[(ACCENT, &group.id), (BOLD, &title), (PLAIN, &format!(" [{}]", facts.join(", ")))]);

    let ids = &group.goroutine_ids;
    if let Some(last) = ids.last() {
        let listed: Vec<String> = ids.iter().take(MAX_IDS).map(ToString::to_string).collect();
        let more = if ids.len() > MAX_IDS {
            format!(" and {} more, up to {last}", number((ids.len() - MAX_IDS) as u64))
        } else {
            String::new()
        };
        page.line(&[(DIM, &format!("  ids: {}{more}", listed.join(", ")))]);
    }
    if let Some(object) = &group.waits_on {
        page.line(&[(PLAIN, &format!("  waits on: {object}"))]);
    }
    if !group.labels.is_empty() {
        let labels: Vec<String> =
            group.labels.iter().map(|(label, count)| format!("{label} ({count})")).collect();
        page.line(&[(DIM, &format!("  labels: {}", labels.join(", ")))]);
    }

    for line in &group.why {
        page.paragraph(&[(PLAIN, "  ")], PLAIN, line);
    }
    if let Some(code) = &group.code
        && let Some(line) = code.lines.get(code.line.saturating_sub(code.first_line) as usize)
    {
        page.line(&[
            (ACCENT, &format!("  {}:{}", code.path, code.line)),
            (BOLD, &format!("  {}", line.trim())),
        ]);
    }

    let gap = group.elided.map_or(group.frames.len(), |gap| gap.after.min(group.frames.len()));
    write_frames(page, group, 0..gap);
    if let Some(elided) = group.elided {
        let amount =
            elided.count.map_or_else(|| "more frames".to_owned(), |count| counted(count, "frame"));
        page.line(&[(DIM, &format!("    ... {amount} not in the dump"))]);
        write_frames(page, group, gap..group.frames.len());
    }
    if let Some(site) = &group.created_by {
        write_frame(page, "created by ", site, Origin::Library);
    }
}

fn write_frames(page: &mut Page<'_>, group: &Group, range: std::ops::Range<usize>) {
    let mut at = range.start;
    while at < range.end {
        let folded =
            if page.style.fold_library_frames { foldable(group, at..range.end) } else { 0 };
        if folded > 1 {
            write_fold(page, &group.frames[at..at + folded]);
            at += folded;
            continue;
        }
        let (period, repeats) = recursion(&group.frames[at..range.end]).unwrap_or((1, 1));
        for index in at..at + period {
            write_frame(
                page,
                "",
                &group.frames[index],
                group.origins.get(index).copied().unwrap_or(Origin::Library),
            );
        }
        if repeats > 1 {
            let what = if period == 1 {
                "the frame above repeats".to_owned()
            } else {
                format!("the {period} frames above repeat")
            };
            page.line(&[(DIM, &format!("    ... {what} {} more times", repeats - 1))]);
        }
        at += period * repeats;
    }
}

/// How many frames from the start of the range are neither the program's nor the group's name.
fn foldable(group: &Group, range: std::ops::Range<usize>) -> usize {
    let is_foldable = |&index: &usize| {
        group.origins.get(index) != Some(&Origin::Application)
            && short_function(group.frames[index].function()) != group.name
    };
    range.take_while(is_foldable).count()
}

fn write_fold(page: &mut Page<'_>, frames: &[Frame]) {
    let [innermost, .., outermost] = frames else { return };
    let (from, to) = (short_function(innermost.function()), short_function(outermost.function()));
    page.line(&[(DIM, &format!("    ... {} library frames, from {from} to {to}", frames.len()))]);
}

/// The length of the run of frames that the stack starts by repeating, and how often it comes.
fn recursion(frames: &[Frame]) -> Option<(usize, usize)> {
    let repeats = |period: usize| {
        frames.chunks_exact(period).take_while(|chunk| **chunk == frames[..period]).count()
    };
    (1..=MAX_PERIOD)
        .map(|period| (period, repeats(period)))
        .find(|&(_, repeats)| repeats >= MIN_REPEATS)
}

fn write_frame(page: &mut Page<'_>, lead: &str, frame: &Frame, origin: Origin) {
    let (mark, ink, place_ink) = match origin {
        Origin::Application => ("  > ", BOLD, ACCENT),
        Origin::Standard => ("    ", DIM, DIM),
        _ => ("    ", PLAIN, DIM),
    };
    page.line(&[(ink, mark), (DIM, lead), (ink, frame.function())]);
    if let Some(file) = frame.file() {
        let line = frame.line().map(|line| format!(":{line}")).unwrap_or_default();
        page.line(&[(PLAIN, "        "), (place_ink, &format!("{file}{line}"))]);
    }
}

fn write_race(page: &mut Page<'_>, race: &Race) {
    page.line(&[
        (BOLD, "Data race"),
        (
            PLAIN,
            &format!(" in {}, {}: {}", race.source, race.position, counted(race.count, "report")),
        ),
    ]);
    for (index, access) in race.accesses.iter().enumerate() {
        let who = access
            .goroutine
            .map_or_else(|| "the main goroutine".to_owned(), |id| format!("goroutine {id}"));
        page.line(&[(
            BOLD,
            &format!(
                "  {}{} at {} by {who}",
                if index > 0 { "earlier " } else { "" },
                access.operation,
                access.address
            ),
        )]);
        access.frames.iter().for_each(|frame| write_frame(page, "", frame, Origin::Library));
        if !access.created_at.is_empty() {
            page.line(&[(DIM, "  which was started at")]);
            access
                .created_at
                .iter()
                .for_each(|frame| write_frame(page, "", frame, Origin::Library));
        }
    }
    page.gap();
}
