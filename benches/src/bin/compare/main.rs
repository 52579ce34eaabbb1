//! Times the whole `gdump` binary beside other programs, and prints Markdown tables.

mod bench;
mod process;
mod shapes;
mod table;

use std::io;

use clap::Parser;
use gdump_benches::checkout;

use self::bench::Bench;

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
    #[arg(long, value_name = "HOST:PORT", requires = "server")]
    process: Option<String>,
    /// The server's program and its arguments
    #[arg(last = true)]
    server: Vec<String>,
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

fn main() -> io::Result<()> {
    let Args { gdump, count, runs, tenfold, shapes, source: packages, process, server } =
        Args::parse();
    let bench = Bench { gdump, runs, folder: tempfile::tempdir()? };
    if let Some(address) = process {
        return process::print(&bench, &address, &server);
    }
    match packages {
        Some(packages) => source(&bench, packages),
        None if shapes => shapes::print(&bench, count),
        None => table::print(&bench, count, tenfold),
    }
}
