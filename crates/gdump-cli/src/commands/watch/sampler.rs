//! Takes the samples of `watch`.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::{Instant, SystemTime};

use crossbeam_channel::{Receiver, bounded};
use gdump::Dump;

use crate::args::{ReadArgs, Watch};
use crate::failure::plain;
use crate::input::{Keep, Miss, Remote, Taken, Unpacker};

pub struct Sample {
    pub time: SystemTime,
    /// With `--save`, the response as it came. The file has no name, so Ctrl-C leaves nothing.
    pub copy: Option<io::Result<File>>,
    /// It holds at most one dump.
    pub taken: Taken,
}

/// Samples on a thread of its own, so that Ctrl-C need not wait for a slow server.
pub fn start(target: Remote, args: &Watch) -> Receiver<Result<Sample, Miss>> {
    let (results, samples) = bounded(0);
    let (read, save) = (args.read.clone(), args.save.clone());
    let (interval, count) = (args.interval, args.count.unwrap_or(u64::MAX));
    let mut unpacker = Unpacker::new(&read, read.threads(), &Keep::default());
    std::thread::spawn(move || {
        for taken in 1..=count {
            let started = Instant::now();
            let sample = take(&target, &read, save.as_deref(), &mut unpacker);
            // A slow target rests for at least as long as the sample took.
            let rest =
                interval.saturating_sub(started.elapsed()).max(started.elapsed().min(interval));
            if results.send(sample).is_err() || taken == count {
                break;
            }
            std::thread::sleep(rest);
        }
    });
    samples
}

pub fn take(
    target: &Remote,
    args: &ReadArgs,
    save: Option<&Path>,
    unpacker: &mut Unpacker,
) -> Result<Sample, Miss> {
    let time = SystemTime::now();
    let limit = args.limits.limits().expanded_size;
    let mut copy = save.map(tempfile::tempfile_in);
    let mut taken = target.read(args, |name, body| {
        let body = body.take(limit.saturating_add(1));
        let mut reply = Reply { body, copy: &mut copy, failure: None };
        let contents = unpacker.whole(name, &mut reply);
        // The counts of part of a dump would look like goroutines that have ended.
        if let Some(failure) = reply.failure {
            return Err(Miss::broken(name, failure));
        }
        if reply.body.limit() == 0 {
            return Err(Miss::over(name, gdump::Limit::ExpandedSize, limit));
        }
        contents
    })?;
    if let Some(Ok(file)) = &mut copy
        && let Err(error) = file.rewind()
    {
        copy = Some(Err(error));
    }
    let dumps = &mut taken.contents.dumps;
    *dumps = dumps.drain(..).reduce(newer).into_iter().collect();
    Ok(Sample { time, copy, taken })
}

/// A log holds old dumps too. The later in it is the newer, unless exact times say otherwise.
fn newer(earlier: Dump, later: Dump) -> Dump {
    let is_reversed = earlier.time().zip(later.time()).is_some_and(|(first, second)| {
        let lead = first.since(second).filter(|_| first.is_exact() && second.is_exact());
        lead.is_some_and(|lead| !lead.is_zero())
    });
    if is_reversed { earlier } else { later }
}

/// Copies a reply to a file as it is read, and remembers if it broke off.
struct Reply<'a, R> {
    body: R,
    copy: &'a mut Option<io::Result<File>>,
    failure: Option<String>,
}

impl<R: Read> Read for Reply<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.body.read(buffer).inspect_err(|error| {
            self.failure.get_or_insert_with(|| plain(error));
        })?;
        if let Some(Ok(file)) = self.copy
            && let Err(error) = file.write_all(&buffer[..count])
        {
            *self.copy = Some(Err(error));
        }
        Ok(count)
    }
}
