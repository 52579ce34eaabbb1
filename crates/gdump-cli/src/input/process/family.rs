//! Keeps track of the programs that gdump started, so that none outlives it.
//!
//! They stay in gdump's process group, since ssh and login plugins must be able to use the
//! terminal. So what a shell or a wrapper script started has to be found by its parent.

use std::io;
use std::process::{Child, ChildStderr, ChildStdout, Command, ExitStatus};
use std::sync::Mutex;

use super::lock;

/// `None` once gdump is ending, when nothing more may start.
static CHILDREN: Mutex<Option<Vec<Child>>> = Mutex::new(Some(Vec::new()));

/// A child, which is ended when this is dropped.
pub(super) struct Member {
    id: u32,
}

pub(super) fn spawn(command: &mut Command) -> io::Result<(Member, ChildStdout, ChildStderr)> {
    let mut children = lock(&CHILDREN);
    let children = children.as_mut().ok_or_else(|| io::Error::other("gdump is ending"))?;
    let mut child = command.spawn()?;
    let (id, pipes) = (child.id(), child.stdout.take().zip(child.stderr.take()));
    children.push(child);
    let (stdout, stderr) = pipes.ok_or_else(|| io::Error::other("its output is not piped"))?;
    Ok((Member { id }, stdout, stderr))
}

/// Ends every child, also those of other threads.
pub fn end_all() {
    let mut children = lock(&CHILDREN);
    for child in children.take().unwrap_or_default() {
        end(child);
    }
}

pub(super) fn end_all_and_exit(status: i32) {
    // The lock is kept, so that no other thread gets to report these ends as failures.
    let mut children = lock(&CHILDREN);
    for child in children.take().unwrap_or_default() {
        end(child);
    }
    std::process::exit(status);
}

impl Member {
    /// How it ended, if it has.
    pub fn status(&self) -> io::Result<Option<ExitStatus>> {
        match lock(&CHILDREN).iter_mut().flatten().find(|child| child.id() == self.id) {
            Some(child) => child.try_wait(),
            None => Err(io::Error::other("gdump is ending")),
        }
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        if let Some(children) = lock(&CHILDREN).as_mut()
            && let Some(index) = children.iter().position(|child| child.id() == self.id)
        {
            end(children.swap_remove(index));
        }
    }
}

fn end(mut child: Child) {
    // Once a child has been waited for, its id may be another process's.
    if matches!(child.try_wait(), Ok(None)) {
        #[cfg(unix)]
        super::tree::end(child.id(), rustix::process::Signal::TERM);
        let _ = child.kill();
        let _ = child.wait();
    }
}
