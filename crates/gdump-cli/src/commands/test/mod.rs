//! `gdump test`: runs `go test`, passes its output through, and explains what went wrong.

mod diagnosis;
mod go_args;
mod hangs;
mod leaks;
mod packages;

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};

use crossbeam_channel::{bounded, select};

use self::diagnosis::Diagnosis;
use self::go_args::GoArgs;
use self::leaks::LeakGate;
use self::packages::Packages;
use crate::Outcome;
use crate::args::Test;
use crate::failure::{Failure, plain};
use crate::input::process::{INTERRUPTED_STATUS, catch_interrupt};

const CHUNK_BYTES: usize = 64 << 10;

pub fn run(mut args: Test) -> Result<Outcome, Failure> {
    args.leaks |= go_args::take_flag(&mut args.arguments, "--leaks");
    let go_args = GoArgs::new(&args.arguments);
    let (hung, hangs) = crossbeam_channel::unbounded();
    let mut diagnosis = Diagnosis::new(&args, &go_args, hangs)?;
    let interrupted = catch_interrupt()?;

    let mut command = Command::new("go");
    command.arg("test").args(go_args.folder_flag);
    let gate = args.leaks.then(|| LeakGate::install(&args, &go_args, &mut command)).transpose()?;
    let mut go = command.args(go_args.rest).stdout(Stdio::piped()).spawn().map_err(no_go)?;

    let (id, (alive, ended)) = (go.id(), bounded::<()>(0));
    let (copied, was_interrupted) = std::thread::scope(|scope| {
        scope.spawn(|| hangs::watch(id, &ended, hung));
        let interrupter = scope.spawn(|| {
            select! {
                recv(interrupted) -> _ => {
                    interrupt(id);
                    true
                }
                recv(ended) -> _ => false,
            }
        });
        let copied = copy_output(&mut go, |package| diagnosis.explain(&package, gate.as_ref()));
        if copied.is_err() {
            interrupt(id);
        }
        drop(alive);
        (copied, interrupter.join().unwrap_or(false))
    });
    let status = go.wait().map_err(no_go)?;
    diagnosis.finish()?;
    match (copied, status.code()) {
        (Err(error), _) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::about("standard output", plain(&error)))
        }
        (_, Some(code)) if !was_interrupted => Ok(Outcome::Status(code as u8)),
        _ => Ok(Outcome::Status(INTERRUPTED_STATUS)),
    }
}

fn no_go(error: io::Error) -> Failure {
    Failure::about("go", format!("{}; is Go installed, and on the PATH?", plain(&error)))
}

/// Passes the output on as it comes, and stops after each package's last line for its diagnosis.
fn copy_output(go: &mut Child, mut ended: impl FnMut(packages::Package)) -> io::Result<()> {
    let Some(mut output) = go.stdout.take() else { return Ok(()) };
    let (mut packages, mut chunk) = (Packages::default(), vec![0; CHUNK_BYTES]);
    let mut out = io::BufWriter::new(io::stdout().lock());
    loop {
        let count = match output.read(&mut chunk) {
            Ok(0) => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            count => count?,
        };
        for part in chunk[..count].split_inclusive(|&byte| byte == b'\n') {
            out.write_all(part)?;
            if let Some(package) = packages.add(part) {
                out.flush()?;
                ended(package);
            }
        }
        out.flush()?;
    }
}

/// On Windows, Ctrl-C reaches every process of the console.
fn interrupt(_go: u32) {
    #[cfg(unix)]
    crate::input::process::tree::end(_go, rustix::process::Signal::INT);
}
