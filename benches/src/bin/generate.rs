//! Writes a large dump to standard output.

use std::io::{self, BufWriter, Write};

use clap::Parser;
use gdump_benches::{Form, Shape, generate};

/// Writes a large dump to standard output.
#[derive(Parser)]
struct Args {
    /// How many goroutines
    count: u64,
    #[arg(long, value_enum, default_value = "operator")]
    shape: Shape,
    #[arg(long, value_enum, default_value = "plain")]
    form: Form,
    #[arg(long, default_value = "1")]
    seed: u64,
}

fn main() -> io::Result<()> {
    let args = Args::parse();
    let mut out = BufWriter::new(io::stdout().lock());
    generate(args.shape, args.form, args.count, args.seed, &mut out)?;
    out.flush()
}
