//! `gdump tree`: who started whom.

use std::io::{self, Write};

use gdump::display::{number, short_frame};
use gdump::{Report, TreeNode};

use super::Style;
use super::page::{ACCENT, BOLD, DIM, PLAIN, Page};
use crate::phrases;

/// Deeper nodes are not indented further, or a long chain would print a triangle of spaces.
const MAX_INDENT: usize = 24;
const INFERRED: &str =
    "~ marks a parent that is inferred from the stacks: before Go 1.21 a dump names none.";

/// Writes the creation tree of each dump. The report must have been made with `View::tree` set.
pub fn tree(report: &Report, style: &Style, out: &mut dyn Write) -> io::Result<()> {
    let mut page = Page::new(style);
    for dump in &report.dumps {
        let hidden = if dump.hidden > 0 {
            format!("; the filter hid {}", number(dump.hidden))
        } else {
            String::new()
        };
        page.line(&[(
            PLAIN,
            &format!("{}: {}{hidden}", phrases::place(dump), phrases::size(dump)),
        )]);
        page.line(&[]);
        let has_creators = dump.tree.iter().any(|node| node.created_by.is_some());
        if !has_creators && dump.hidden == 0 && dump.goroutines > 1 {
            page.paragraph(&[], PLAIN, "This format does not say who started a goroutine.");
            page.gap();
        }
        let digits = number(dump.goroutines).len().max("Total".len());
        page.line(&[(DIM, &format!("{:>digits$}  Group", "Total"))]);
        for (node, branch) in dump.tree.iter().zip(branches(&dump.tree)) {
            let lead = format!(
                "{:>digits$}  {:8}  {branch}",
                number(node.total),
                node.group.as_deref().unwrap_or("")
            );
            write_node(&mut page, &lead, node, "");
            page.drain(out)?;
        }
        if dump.tree.iter().any(|node| node.inferred) {
            page.gap();
            page.paragraph(&[], DIM, INFERRED);
        }
        page.gap();
    }
    page.finish(out)
}

/// Writes one goroutine's ancestors, the oldest first.
pub fn ancestry(line: &[TreeNode], style: &Style, out: &mut dyn Write) -> io::Result<()> {
    let mut page = Page::new(style);
    for node in line {
        let branch = if node.depth == 0 {
            String::new()
        } else {
            format!("{}└─ ", "   ".repeat(node.depth.min(MAX_INDENT) - 1))
        };
        let site = node
            .created_by
            .as_ref()
            .map(|site| format!(", started at {}", short_frame(site)))
            .unwrap_or_default();
        write_node(
            &mut page,
            &format!("{:8}  {branch}", node.group.as_deref().unwrap_or("")),
            node,
            &site,
        );
        page.drain(out)?;
    }
    if line.iter().any(|node| node.inferred) {
        page.paragraph(&[], DIM, INFERRED);
    }
    page.finish(out)
}

fn write_node(page: &mut Page<'_>, lead: &str, node: &TreeNode, tail: &str) {
    let mark = if node.inferred { "~ " } else { "" };
    let who = match (node.goroutine, node.count) {
        (Some(id), _) => format!("#{id} "),
        (None, 0) => String::new(),
        (None, count) => format!("{} x ", number(count)),
    };
    let facts = match (&node.group, &node.state, node.wait_minutes) {
        (None, ..) => " (the parent has exited or left it)".to_owned(),
        (_, Some(state), Some(range)) => format!(" [{state}, {range}]"),
        (_, Some(state), None) => format!(" [{state}]"),
        _ => String::new(),
    };
    page.line(&[
        (DIM, lead),
        (ACCENT, mark),
        (BOLD, &who),
        (if node.group.is_some() { PLAIN } else { DIM }, &node.name),
        (DIM, &facts),
        (DIM, tail),
    ]);
}

/// The lines that join each node to its parent.
fn branches(nodes: &[TreeNode]) -> Vec<String> {
    let mut more_below = [false; MAX_INDENT + 1];
    let mut branches: Vec<String> = nodes
        .iter()
        .rev()
        .map(|node| {
            let depth = node.depth.min(MAX_INDENT);
            let pieces = (1..=depth).map(|level| match (level == depth, more_below[level]) {
                (true, true) => "├─ ",
                (true, false) => "└─ ",
                (false, true) => "│  ",
                (false, false) => "   ",
            });
            let branch = pieces.collect();
            more_below[depth] = true;
            more_below[depth + 1..].fill(false);
            branch
        })
        .collect();
    branches.reverse();
    branches
}
