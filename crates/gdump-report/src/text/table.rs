//! Tables that fit the page.

use anstyle::Style as Ink;
use unicode_width::UnicodeWidthStr;

use super::page::{DIM, Page, cut, shorten_name};
use crate::phrases::printable;

const GUTTER: &str = "  ";
/// A name cut shorter than this cannot be recognised.
const MIN_NAME_WIDTH: usize = 22;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fit {
    Number,
    /// Kept whole, within reason.
    Word,
    /// Shortened to make room.
    Name,
    /// Shortened, or left out if the page is narrow.
    Extra,
    /// Kept whole, or left out if the page is narrow.
    Detail,
    /// A sentence, cut at its end to make room.
    Prose,
}

pub(super) fn table(page: &mut Page<'_>, columns: &[(&str, Fit)], rows: &[(Ink, Vec<String>)]) {
    let natural = |column: usize| {
        rows.iter().map(|(_, row)| printable(&row[column]).width()).max().unwrap_or(0)
    };
    let mut shown: Vec<(usize, usize)> = (0..columns.len())
        .map(|column| (column, natural(column)))
        .filter(|&(_, width)| width > 0)
        .collect();
    for (column, width) in &mut shown {
        let (title, fit) = columns[*column];
        *width = (*width).min(if fit == Fit::Word { 24 } else { page.width }).max(title.len());
    }
    make_room(&mut shown, columns, page.width);

    let titles = (DIM, columns.iter().map(|(title, _)| (*title).to_owned()).collect());
    for (ink, row) in [&titles].into_iter().chain(rows) {
        let cells: Vec<String> = shown
            .iter()
            .map(|&(column, width)| {
                let fit = if columns[column].1 == Fit::Prose { cut } else { shorten_name };
                let text = fit(&row[column], width);
                let padding = " ".repeat(width.saturating_sub(text.width()));
                if columns[column].1 == Fit::Number { padding + &text } else { text + &padding }
            })
            .collect();
        page.line(&[(*ink, cells.join(GUTTER).trim_end())]);
    }
}

fn make_room(shown: &mut Vec<(usize, usize)>, columns: &[(&str, Fit)], page_width: usize) {
    let total = |shown: &[(usize, usize)], cap: usize| -> usize {
        let width = |&(column, width): &(usize, usize)| {
            if matches!(columns[column].1, Fit::Name | Fit::Extra | Fit::Prose) {
                width.min(cap)
            } else {
                width
            }
        };
        shown
            .iter()
            .map(|cell| width(cell) + GUTTER.len())
            .sum::<usize>()
            .saturating_sub(GUTTER.len())
    };
    while total(shown, MIN_NAME_WIDTH) > page_width
        && let Some(extra) = shown
            .iter()
            .rposition(|&(column, _)| matches!(columns[column].1, Fit::Extra | Fit::Detail))
    {
        shown.remove(extra);
    }
    while total(shown, usize::MAX) > page_width {
        let need = |&(column, width): &(usize, usize)| match columns[column].1 {
            Fit::Name | Fit::Prose => 3 * width,
            Fit::Extra => 4 * width,
            Fit::Word | Fit::Detail => 2 * width,
            Fit::Number => width / 2,
        };
        match shown.iter_mut().max_by_key(|cell| need(cell)) {
            Some((_, width)) if *width > 1 => *width -= 1,
            _ => break,
        }
    }
}
