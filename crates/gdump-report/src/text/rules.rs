//! `gdump explain`.

use std::io::{self, Write};

use gdump::RuleInfo;

use super::Style;
use super::page::{ACCENT, BOLD, DIM, PLAIN, Page};

/// Writes one line for each rule.
pub fn rule_list(style: &Style, out: &mut dyn Write) -> io::Result<()> {
    let mut page = Page::new(style);
    let mut rules: Vec<&RuleInfo> = gdump::rules().collect();
    rules.sort_by_key(|rule| rule.kind);
    let width = rules.iter().map(|rule| rule.name.len()).max().unwrap_or(0) + 2;
    for rule in rules {
        page.paragraph(
            &[(BOLD, &format!("{:width$}", rule.name)), (DIM, &format!("{:10}", rule.kind))],
            PLAIN,
            rule.summary,
        );
    }
    page.gap();
    page.paragraph(&[], DIM, "More about one: gdump explain RULE");
    page.finish(out)
}

/// Writes what a rule finds, an example, the fix, and when it is wrong.
pub fn rule(rule: &RuleInfo, style: &Style, out: &mut dyn Write) -> io::Result<()> {
    let mut page = Page::new(style);
    let section = |page: &mut Page<'_>, title: &str, text: &str| {
        page.line(&[(BOLD, title)]);
        page.long_paragraph(&[(PLAIN, "  ")], PLAIN, text, usize::MAX);
        page.gap();
    };
    section(
        &mut page,
        &format!("{} ({})", rule.name, rule.kind),
        &format!("{} {}", rule.summary, rule.details),
    );
    page.line(&[(BOLD, "Example")]);
    rule.example.lines().for_each(|line| page.line(&[(PLAIN, "  "), (ACCENT, line)]));
    page.gap();
    section(&mut page, "Fix", rule.fix);
    section(&mut page, "When it is wrong", rule.wrong_when);
    page.finish(out)
}
