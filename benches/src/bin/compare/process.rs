//! Times reading a server's memory, beside the dump that it prints itself.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::bench::Bench;

/// Starts the server, which must serve pprof at the address once it has started its goroutines.
pub fn print(bench: &Bench, address: &str, command: &[String]) -> io::Result<()> {
    let mut server = Command::new(&command[0]).args(&command[1..]).spawn()?;
    while TcpStream::connect(address).is_err() && server.try_wait()?.is_none() {
        std::thread::sleep(Duration::from_millis(100));
    }
    let result = measure(bench, address, &format!("pid/{}", server.id()));
    server.kill()?;
    server.wait().and(result)
}

fn measure(bench: &Bench, address: &str, pid: &str) -> io::Result<()> {
    for (name, words) in
        [("running", &["summarize", "--once"][..]), ("paused", &["summarize", "--once", "--pause"])]
    {
        let cost = bench.gdump(words, &[Path::new(pid)])?;
        println!("{name}: {:.3} s, {} MB", cost.seconds, cost.megabytes);
    }
    let output = Command::new(&bench.gdump).args(["check", "--once", "--pause", pid]).output()?;
    print!("{}", String::from_utf8_lossy(&output.stderr));

    let mut fastest = Duration::MAX;
    for _ in 0..bench.runs {
        let (start, mut stream) = (Instant::now(), TcpStream::connect(address)?);
        stream.write_all(b"GET /debug/pprof/goroutine?debug=2 HTTP/1.0\r\n\r\n")?;
        stream.read_to_end(&mut Vec::new())?;
        fastest = fastest.min(start.elapsed());
    }
    println!("debug=2: {:.3} s", fastest.as_secs_f64());
    Ok(())
}
