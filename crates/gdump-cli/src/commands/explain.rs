//! `gdump explain`.

use gdump_report::{markdown, text};

use crate::Outcome;
use crate::args::{Explain, ExplainFormat};
use crate::failure::Failure;

pub fn run(args: &Explain) -> Result<Outcome, Failure> {
    let find = |name: &String| {
        let rule = gdump::rules().find(|rule| rule.name == name);
        rule.ok_or_else(|| {
            Failure::about(name, "there is no such rule; `gdump explain` lists them")
        })
    };
    let rule = args.rule.as_ref().map(find).transpose()?;
    args.output.write(|out| match (args.format, rule) {
        (ExplainFormat::Text, Some(rule)) => text::rule(rule, &args.output.style(), out),
        (ExplainFormat::Text, None) => text::rule_list(&args.output.style(), out),
        (ExplainFormat::Markdown, Some(rule)) => markdown::rule(rule, out),
        (ExplainFormat::Markdown, None) => markdown::rules(out),
    })?;
    Ok(Outcome::Done)
}
