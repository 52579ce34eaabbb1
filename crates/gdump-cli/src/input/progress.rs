//! A progress bar on a terminal, for reads that take long enough to wonder about.

use std::io::{self, IsTerminal, Read, Seek};
use std::sync::Once;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::Source;

const PATIENCE: Duration = Duration::from_millis(300);

pub(super) struct Progress {
    bar: Option<ProgressBar>,
    shown: Once,
}

impl Progress {
    pub fn new(sources: &[Source]) -> Self {
        let size = |source: &Source| {
            Some(source.local_file()??.metadata().ok().filter(|file| file.is_file())?.len())
        };
        let bar = io::stderr().is_terminal().then(|| {
            ProgressBar::with_draw_target(
                sources.iter().map(size).sum(),
                ProgressDrawTarget::hidden(),
            )
        });
        Self { bar, shown: Once::new() }
    }

    pub fn watch<R>(&self, inner: R) -> Watched<'_, R> {
        Watched { inner, progress: self }
    }

    /// Takes the bar off the screen while `write` runs.
    pub fn pause(&self, write: impl FnOnce()) {
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    fn advance(&self, bytes: usize) {
        let Some(bar) = &self.bar else { return };
        bar.inc(bytes as u64);
        if !self.shown.is_completed() && bar.elapsed() > PATIENCE {
            self.shown.call_once(|| {
                let template = if bar.length().is_some() {
                    "reading [{bar:30}] {bytes} of {total_bytes}"
                } else {
                    "reading {bytes}"
                };
                ProgressStyle::with_template(template)
                    .into_iter()
                    .for_each(|style| bar.set_style(style.progress_chars("=> ")));
                bar.set_draw_target(ProgressDrawTarget::stderr());
            });
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

pub(super) struct Watched<'a, R> {
    inner: R,
    progress: &'a Progress,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&count| self.progress.advance(count))
    }
}

impl<R: Seek> Seek for Watched<'_, R> {
    fn seek(&mut self, position: io::SeekFrom) -> io::Result<u64> {
        self.inner.seek(position)
    }
}
