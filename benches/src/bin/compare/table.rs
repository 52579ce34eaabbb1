//! The main table: `summarize` beside `wc -l`, ripgrep, `gzip` and panicparse.

use std::io::{self, Write};
use std::path::Path;

use gdump_benches::{Form, Log, Shape};

use crate::bench::{Bench, Cost, time};

/// This makes a log of 1 GB at the default count.
const LOG_BYTES_PER_GOROUTINE: u64 = 1000;
/// What someone without gdump would run to learn whether a log holds a dump.
const RIPGREP: [&str; 4] = ["rg", "--no-config", "--count", r"goroutine \d+ \["];

pub fn print(bench: &Bench, count: u64, tenfold: bool) -> io::Result<()> {
    let Bench { runs, ref gdump, .. } = *bench;
    println!(
        "| Input | Size | `summarize` | Against | Its time | Ratio | Peak memory |\n|---|---|---|---|---|---|---|"
    );
    let against_wc = |title: &str, file: &Path| {
        let ours = bench.summarize(file)?;
        row(title, file, ours, "`wc -l`", bench.on_file(&["wc", "-l"], file)?.seconds)
            .map(|()| ours)
    };

    let plain = bench.dump(Shape::Operator, Form::Plain, count)?;
    let base = against_wc(&format!("{count} goroutines"), &plain)?;
    against_wc(
        "the same in a tenth as many distinct stacks",
        &bench.dump(Shape::Distinct, Form::Plain, count)?,
    )?;
    against_wc("as many with parent ids", &bench.dump(Shape::Parents, Form::Plain, count)?)?;
    let piped = |words: &[&str]| time(runs, words, &[], Some(&plain));
    row(
        "the first row from a pipe",
        &plain,
        piped(&[gdump, "summarize"])?,
        "`cat \\| wc -l`",
        piped(&["wc", "-l"])?.seconds,
    )?;
    let against_plain = |title: &str, file: &Path| {
        let share = file.metadata()?.len() as f64 / plain.metadata()?.len() as f64;
        row(title, file, bench.summarize(file)?, "plain text of that size", base.seconds * share)?;
        std::fs::remove_file(file)
    };
    for (title, form) in [
        ("flattened", Form::Flattened),
        ("under container-log prefixes", Form::ContainerLog),
        ("in Docker's JSON", Form::DockerJson),
        ("in `go test -json`", Form::TestJson),
    ] {
        against_plain(title, &bench.dump(Shape::Operator, form, count)?)?;
    }
    let crashes = bench.file("crashes", |out| crash_loop(count / 10, out))?;
    against_plain(&format!("a log of {} crashes", count / 10), &crashes)?;
    let extract = bench.gdump(&["extract"], &[&plain])?;
    row("`extract` of the first row", &plain, extract, "`summarize`", base.seconds)?;
    time(1, &["gzip", "--keep"], &[&plain], None)?;
    let zipped = plain.with_extension("gz");
    row(
        "gzip",
        &zipped,
        bench.summarize(&zipped)?,
        "`gzip -dc`",
        bench.on_file(&["gzip", "-dc"], &zipped)?.seconds,
    )?;

    log_rows(bench, count * LOG_BYTES_PER_GOROUTINE)?;

    let tenth = bench.dump(Shape::Operator, Form::Plain, count / 10)?;
    match time(1, &["panicparse", "-aggressive"], &[&tenth], None) {
        Ok(theirs) => row(
            &format!("{} goroutines", count / 10),
            &tenth,
            bench.summarize(&tenth)?,
            "`panicparse -aggressive`",
            theirs.seconds,
        )?,
        Err(error) => skip_if_missing("panicparse", error)?,
    }
    against_wc("820 goroutines", &bench.dump(Shape::Operator, Form::Plain, 820)?)?;
    if tenfold {
        let file = bench.dump(Shape::Operator, Form::Plain, 10 * count)?;
        row(
            &format!("{} goroutines", 10 * count),
            &file,
            bench.summarize(&file)?,
            "the first row",
            base.seconds,
        )?;
    }
    Ok(())
}

/// One program that panics at every start.
fn crash_loop(count: u64, out: &mut dyn Write) -> io::Result<()> {
    for start in 0..count {
        writeln!(out, "starting\npanic: the database refused the connection\n")?;
        writeln!(out, "goroutine 1 [running]:\nmain.connect({:#x})", 0xc0_0000_0000 + 16 * start)?;
        writeln!(out, "\t/app/x.go:31 +0x1d\nmain.main()\n\t/app/x.go:10 +0x1d\n")?;
    }
    Ok(())
}

fn log_rows(bench: &Bench, bytes: u64) -> io::Result<()> {
    for (title, log) in
        [("a JSON log with one dump", Log::Json), ("a container log with one dump", Log::Container)]
    {
        let file = bench.file(&format!("{log:?}.log"), |out| log.write(bytes, out))?;
        let ours = bench.summarize(&file)?;
        row(title, &file, ours, "`wc -l`", bench.on_file(&["wc", "-l"], &file)?.seconds)?;
        match bench.on_file(&RIPGREP, &file) {
            Ok(theirs) => row("the same", &file, ours, "`rg --count`", theirs.seconds)?,
            Err(error) => skip_if_missing("rg", error)?,
        }
        std::fs::remove_file(file)?;
    }
    Ok(())
}

/// A program may be absent. One that fails is an error.
fn skip_if_missing(program: &str, error: io::Error) -> io::Result<()> {
    if error.kind() != io::ErrorKind::NotFound {
        return Err(error);
    }
    eprintln!("skipped a row: {program} is not installed");
    Ok(())
}

fn row(title: &str, file: &Path, ours: Cost, against: &str, theirs: f64) -> io::Result<()> {
    let size = file.metadata()?.len() as f64 / 1e6;
    let ratio = match ours.seconds / theirs {
        ratio if ratio < 0.1 => format!("1/{:.0}", 1.0 / ratio),
        ratio => format!("{ratio:.1}"),
    };
    println!(
        "| {title} | {size:.1} MB | {:.3} s | {against} | {theirs:.3} s | {ratio} | {} MB |",
        ours.seconds, ours.megabytes
    );
    io::stdout().flush()
}
