//! Reads sources side by side, and hands their contents over in order.

use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use crossbeam_channel::bounded;
use gdump::Contents;

use super::progress::Progress;
use super::{Keep, Miss, MissKind, Source, Unpacker, memory, samples};
use crate::args::ReadArgs;
use crate::failure::say;

/// How many results may wait for their turn, for each thread. This bounds the memory.
const LEAD: usize = 8;
/// A file of this size takes long enough to read that no result need wait to keep the threads busy.
const LARGE_BYTES: u64 = 1 << 20;

/// Says whether every fetch was whole.
pub(super) fn read<T: Send>(
    sources: &[Source],
    args: &ReadArgs,
    keep: &Keep,
    prepare: impl Fn(Contents) -> T + Sync,
    mut take: impl FnMut(Result<T, Miss>),
) -> bool {
    let progress = Progress::new(sources);
    let cores = args.threads();
    if let [source] = sources {
        let mut unpacker = Unpacker::new(args, cores, keep);
        return read_one(source, args, &mut unpacker, &progress, &mut |result| {
            take(result.map(&prepare))
        });
    }

    let workers = cores.min(sources.len());
    let queue = Mutex::new(sources.iter());
    let is_large = |source: &Source| match source {
        Source::File { path, .. } => path.metadata().is_ok_and(|file| file.len() > LARGE_BYTES),
        _ => false,
    };
    let lead = if sources.iter().any(is_large) { 1 } else { LEAD * workers };
    let (turns, in_order) = bounded(lead.max(workers - 1));
    let dumps = &Arc::default();
    let is_whole = &AtomicBool::new(true);
    std::thread::scope(|scope| {
        for _ in 0..workers {
            let (turns, queue, progress, prepare) = (turns.clone(), &queue, &progress, &prepare);
            scope.spawn(move || {
                let mut unpacker = Unpacker::new(args, cores / workers, keep).counting(dumps);
                let next = || {
                    let mut queue = queue.lock().ok()?;
                    let (source, (results, turn)) = (queue.next()?, bounded(2));
                    turns.send(turn).ok().map(|()| (source, results))
                };
                while let Some((source, results)) = next() {
                    let mut is_over = false;
                    let mut emit = |result: Result<Contents, Miss>| {
                        is_over |= result.as_ref().is_err_and(|it| it.kind == MissKind::OverLimit);
                        drop(results.send(result.map(prepare)));
                    };
                    if !read_one(source, args, &mut unpacker, progress, &mut emit) {
                        is_whole.store(false, Ordering::Relaxed);
                    }
                    if is_over {
                        break;
                    }
                }
            });
        }
        drop(turns);
        in_order.iter().flatten().for_each(take);
    });
    is_whole.load(Ordering::Relaxed)
}

/// Gives `false` for a fetch that failed or was cut.
fn read_one(
    source: &Source,
    args: &ReadArgs,
    unpacker: &mut Unpacker,
    progress: &Progress,
    emit: &mut dyn FnMut(Result<Contents, Miss>),
) -> bool {
    match source {
        Source::Stdin => {
            enlarge_pipe();
            unpacker.stream("standard input", &mut progress.watch(io::stdin().lock()), emit);
        }
        Source::Remote(remote) => {
            let taken =
                remote.read(args, |name, body| unpacker.whole(name, &mut progress.watch(body)));
            let is_whole = match &taken {
                Ok(taken) => {
                    progress.pause(|| taken.notices.iter().for_each(|notice| say(notice)));
                    taken.is_whole
                }
                Err(miss) => miss.kind == MissKind::Stopped,
            };
            emit(taken.map(|taken| taken.contents));
            return is_whole;
        }
        Source::File { path, is_named } => {
            let name = path.display().to_string();
            let mut emit = |result: Result<Contents, Miss>| match result {
                Err(miss) if miss.is_other_text() && !is_named => {}
                result => emit(result.map(|contents| samples::with_time_of(path, contents))),
            };
            match File::open(path) {
                Ok(_) if memory::is_core(path) => {
                    emit(memory::read_core(path, &name, args, |name, text| {
                        unpacker.whole(name, text)
                    }));
                }
                Ok(file) => unpacker.file(&name, progress.watch(file), &mut emit),
                Err(error) => emit(Err(Miss::unopened(&name, &error))),
            }
        }
        Source::Unusable { name, cause } => emit(Err(Miss::broken(name, cause))),
    }
    true
}

/// With the default 64 kB, writer and reader spend much of their time waking each other.
fn enlarge_pipe() {
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(io::stdin(), 1 << 20);
}
