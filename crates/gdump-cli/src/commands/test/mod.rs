//! `gdump test`: runs `go test`, passes its output through, and explains what went wrong.

mod ancestors;
mod diagnosis;
mod go_args;
mod hangs;
mod leaks;
mod packages;

use std::io::{self, Write};
use std::iter::from_fn;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use crossbeam_channel::{Receiver, bounded, select};

#[cfg(unix)]
pub use self::ancestors::exec_test_binary;
use self::diagnosis::Diagnosis;
use self::go_args::{GoArgs, no_go};
use self::leaks::LeakGate;
use self::packages::Packages;
use crate::Outcome;
use crate::args::Test;
use crate::failure::{Failure, plain, say};
use crate::input::process::{INTERRUPTED_STATUS, catch_interrupt, pump};

/// After `go` has ended, these bound the wait for what is still in the pipe.
const LAST_WAIT: Duration = Duration::from_millis(500);
const MAX_LAST_CHUNKS: usize = 20;

pub fn run(mut args: Test) -> Result<Outcome, Failure> {
    // The options that name a file stay where they are, since a test can have the same ones.
    args.leaks |= go_args::take_flag(&mut args.arguments, "--leaks");
    if args.baseline.is_some() && !args.leaks {
        return Err(Failure::about("--baseline", "it accepts known leaks, so it needs --leaks"));
    }
    let go_args = GoArgs::new(&args.arguments);
    let (hung, hangs) = crossbeam_channel::unbounded();
    let mut diagnosis = Diagnosis::new(&args, &go_args, hangs)?;
    let interrupted = catch_interrupt()?;

    let mut command = Command::new("go");
    command.arg("test").args(go_args.folder_flag);
    let gate = args.leaks.then(|| LeakGate::install(&args, &go_args, &mut command)).transpose()?;
    let mut go = command.args(go_args.rest).stdout(Stdio::piped()).spawn().map_err(no_go)?;

    let (id, output) = (go.id(), read_output(&mut go));
    let (alive, ended) = bounded::<()>(0);
    let (copied, was_interrupted, status) = std::thread::scope(|scope| {
        let waiter = scope.spawn(move || {
            let _alive = alive;
            go.wait()
        });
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
        let copied = copy_output(output, &ended, |it| diagnosis.explain(&it, gate.as_ref()));
        if copied.is_err() && !waiter.is_finished() {
            interrupt(id);
        }
        let status = waiter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        (copied, interrupter.join().unwrap_or(false), status)
    });
    let status = status.map_err(no_go)?;
    diagnosis.finish()?;
    if !status.success() {
        let for_go = go_args.rest.iter().take_while(|it| !matches!(&***it, "-args" | "--args"));
        let names = for_go.filter_map(|it| it.split('=').next());
        for name in names.filter(|it| ["--baseline", "--config", "--report"].contains(it)) {
            say(&format!("{name} was passed on to go test; gdump's own options come first"));
        }
    }
    match copied {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::about("standard output", plain(&error)))
        }
        _ if was_interrupted => Ok(Outcome::Status(INTERRUPTED_STATUS)),
        _ => Ok(Outcome::Status(as_a_shell_has_it(status))),
    }
}

fn as_a_shell_has_it(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().unwrap_or(1) as u8
}

/// Nobody waits for its thread, since a process that a test has left behind can hold the pipe open.
fn read_output(go: &mut Child) -> Receiver<Vec<u8>> {
    let (chunks, output) = bounded(1);
    if let Some(pipe) = go.stdout.take() {
        std::thread::spawn(move || pump(pipe, |bytes| chunks.send(bytes.to_vec()).is_ok()));
    }
    output
}

/// Passes the output on as it comes, and stops after each package's last line for its diagnosis.
fn copy_output(
    output: Receiver<Vec<u8>>,
    ended: &Receiver<()>,
    mut explain: impl FnMut(packages::Package),
) -> io::Result<()> {
    let live = from_fn(|| select! { recv(output) -> it => it.ok(), recv(ended) -> _ => None });
    let rest = from_fn(|| output.recv_timeout(LAST_WAIT).ok()).take(MAX_LAST_CHUNKS);
    let (mut packages, mut out) = (Packages::default(), io::BufWriter::new(io::stdout().lock()));
    for chunk in live.chain(rest) {
        for part in chunk.split_inclusive(|&byte| byte == b'\n') {
            out.write_all(part)?;
            if let Some(package) = packages.add(part) {
                out.flush()?;
                explain(package);
            }
        }
        out.flush()?;
    }
    Ok(())
}

/// On Windows, Ctrl-C reaches every process of the console.
fn interrupt(_go: u32) {
    #[cfg(unix)]
    crate::input::process::tree::end(_go, rustix::process::Signal::INT);
}
