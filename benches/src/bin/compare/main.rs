//! Times the whole `gdump` binary beside other programs, and prints Markdown tables.

mod bench;
mod process;
mod shapes;
mod table;

use std::io;

use clap::Parser;
use gdump_benches::checkout;

use self::bench::{Bench, time};

/// Times the gdump binary beside wc -l, ripgrep, gzip and panicparse.
#[derive(Parser)]
struct Args {
    /// The binary to time
    #[arg(long, default_value = "target/release/gdump")]
    gdump: String,
    /// Goroutines in the main rows. The other inputs grow with it: by default a log has 1 GB
    #[arg(long, default_value = "1000000")]
    count: u64,
    /// Runs of each command. The fastest counts
    #[arg(long, default_value = "5")]
    runs: u32,
    /// Also time ten times the count, which takes about 8 GB of disk and page cache
    #[arg(long)]
    tenfold: bool,
    /// Instead, time the shapes that would show a quadratic pass, at a tenth of the count and at all of it
    #[arg(long)]
    shapes: bool,
    /// Instead, time `--source` with a checkout of this many packages. Kubernetes has about 2,500
    #[arg(long, value_name = "PACKAGES")]
    source: Option<u64>,
    /// Instead, start the server that follows `--`, which serves pprof here, and time reading its memory
    #[arg(long, value_name = "HOST:PORT", requires = "words")]
    process: Option<String>,
    /// Instead, time `gdump test` beside `go test`, with the arguments that follow `--`
    #[arg(long, requires = "words")]
    tests: bool,
    /// The server's program and its arguments, or the arguments of `go test`
    #[arg(last = true)]
    words: Vec<String>,
}

fn source(bench: &Bench, packages: u64) -> io::Result<()> {
    let (folder, dump) = (bench.folder.path(), bench.folder.path().join("dump.txt"));
    std::fs::write(&dump, checkout(folder, packages)?)?;
    let words = ["summarize", "--source", &folder.to_string_lossy()];
    for (name, words) in [("without source", &words[..1]), ("with source", &words[..])] {
        let cost = bench.gdump(words, &[&dump])?;
        println!("{name}: {:.3} s, {} MB", cost.seconds, cost.megabytes);
    }
    Ok(())
}

/// The two take turns, so that a change in the machine's load falls on both.
fn go_test(bench: &Bench, arguments: &[String]) -> io::Result<()> {
    let mut fastest = [f64::MAX; 2];
    for _ in 0..bench.runs {
        for (program, fastest) in ["go", &bench.gdump].into_iter().zip(&mut fastest) {
            let mut words = vec![program, "test", "-count=1"];
            words.extend(arguments.iter().map(String::as_str));
            *fastest = fastest.min(time(1, &words, &[], None)?.seconds);
        }
    }
    let [go, gdump] = fastest;
    println!("go test: {go:.3} s, gdump test: {gdump:.3} s, {:+.1}%", (gdump / go - 1.0) * 100.0);
    Ok(())
}

fn main() -> io::Result<()> {
    let Args { gdump, count, runs, tenfold, shapes, source: packages, process, tests, words } =
        Args::parse();
    let bench = Bench { gdump, runs, folder: tempfile::tempdir()? };
    if let Some(address) = process {
        return process::print(&bench, &address, &words);
    }
    if tests {
        return go_test(&bench, &words);
    }
    match packages {
        Some(packages) => source(&bench, packages),
        None if shapes => shapes::print(&bench, count),
        None => table::print(&bench, count, tenfold),
    }
}
