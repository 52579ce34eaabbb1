//! Dumps that gdump makes itself, from the memory of a process or a core.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use gdump::{Contents, Warning};
use gdump_process::{Error, Snapshot};

use super::{Miss, MissKind, Taken};
use crate::args::ReadArgs;

/// Enough to reach the type of an ELF file.
const HEAD_BYTES: usize = 18;

pub(super) fn read_process(
    pid: u32,
    name: &str,
    args: &ReadArgs,
    parse: impl FnOnce(&str, &mut dyn Read) -> Result<Contents, Miss>,
) -> Result<Taken, Miss> {
    let read = if args.memory.pause {
        gdump_process::read_paused_process
    } else {
        gdump_process::read_process
    };
    let snapshot = read(pid).map_err(|error| Miss::new(MissKind::Lasting, name, error))?;
    let mut taken = Taken::new(contents_of(&snapshot, name, parse)?);
    if let Some(pause) = snapshot.pause() {
        taken.notices.push(format!("{name}: paused it for {} ms", pause.as_millis().max(1)));
    }
    Ok(taken)
}

/// Only a plain file is looked at, since a pipe cannot be read twice.
pub(super) fn is_core(path: &Path) -> bool {
    let mut head = [0; HEAD_BYTES];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok()
        && gdump_process::is_core(&head)
}

pub(super) fn read_core(
    path: &Path,
    name: &str,
    args: &ReadArgs,
    parse: impl FnOnce(&str, &mut dyn Read) -> Result<Contents, Miss>,
) -> Result<Contents, Miss> {
    match gdump_process::read_core(path, args.memory.exe.as_deref()) {
        Ok(snapshot) => contents_of(&snapshot, name, parse),
        Err(Error::NotGo) => {
            let cause = "this is a core of a program that was not written in Go";
            Err(Miss { has_advice: true, ..Miss::new(MissKind::OtherText, name, cause) })
        }
        Err(error) => Err(Miss::broken(name, error)),
    }
}

fn contents_of(
    snapshot: &Snapshot,
    name: &str,
    parse: impl FnOnce(&str, &mut dyn Read) -> Result<Contents, Miss>,
) -> Result<Contents, Miss> {
    let mut contents = parse(name, &mut snapshot.traceback())?;
    contents.dumps.iter_mut().for_each(|dump| snapshot.add_awaited(dump));
    if let Some(reason) = snapshot.why_no_proof() {
        let message = format!("no leak could be proved, because {reason}");
        contents.warnings.push(Warning::unreadable(name, message));
    }
    Ok(contents)
}
