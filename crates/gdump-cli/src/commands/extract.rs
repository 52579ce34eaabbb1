//! `gdump extract`.

use std::io::{self, Write};
use std::sync::Arc;

use gdump::Race;
use gdump::display::counted;
use gdump_parse::mark::Mark;
use gdump_report::export;
use gdump_report::text::printable;

use super::filters::mention_if_none_shown;
use super::{analyzer, outcome};
use crate::Outcome;
use crate::args::Extract;
use crate::failure::{Failure, say};
use crate::input::{Inputs, Spool};

pub fn run(args: &Extract) -> Result<Outcome, Failure> {
    let (analyzer, filter) = (analyzer(&args.input.read)?, args.input.filter.filter());
    let spool = Arc::new(Spool::new());
    let contents = Inputs::new(&args.input, &args.output)?.keeping_text(spool.clone()).read()?;
    let mut read_text = spool.reader()?;
    let several = contents.dumps.len() + contents.asides.len() > 1;
    let dumps = contents.dumps.into_iter().map(|dump| (dump, false));
    let asides = contents.asides.into_iter().map(|dump| (dump, true));
    // A race report has no goroutine that a filter could pick.
    let races = if filter.is_empty() { &contents.races[..] } else { &[] };

    let (mut shown, mut hidden) = (0, 0);
    args.output.write(|out| {
        for (dump, is_aside) in dumps.chain(asides) {
            let analysis = analyzer.analyze(dump);
            let indexes = analysis.select(&filter).map(|goroutine| goroutine.index());
            let mark = Mark::new(analysis.dump(), is_aside, indexes);
            let is_written = mark.stacks() > 0 || filter.is_empty();
            if is_written && (several || !mark.is_needless()) {
                writeln!(out, "{mark}")?;
            }
            let written = export::spooled_traceback(&analysis, &filter, &mut read_text, out)?;
            shown += written;
            hidden += analysis.dump().goroutine_count() - written;
            if is_written && (several || !races.is_empty()) {
                writeln!(out)?;
            }
        }
        races.iter().try_for_each(|race| write_race(race, out))
    })?;
    mention_if_none_shown(shown > 0, &filter);
    for (count, what) in
        [(hidden, "goroutine"), ((contents.races.len() - races.len()) as u64, "race report")]
    {
        if count > 0 {
            say(&format!("the filter hid {}", counted(count, what)));
        }
    }
    Ok(outcome(&args.input.read, &contents.warnings))
}

/// Writes the report as often as the input had it.
fn write_race(race: &Race, out: &mut dyn Write) -> io::Result<()> {
    let mut lines = (0..race.count).flat_map(|_| race.text().lines());
    lines.try_for_each(|line| writeln!(out, "{}", printable(line)))
}
