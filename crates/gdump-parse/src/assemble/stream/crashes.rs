//! Decides whether a heading starts a crash, goes on with one, or was only logged.

use super::{At, Stream, is_traceback};
use crate::assemble::boundary::Held;
use crate::assemble::preface::Preface;
use crate::assemble::results::Results;
use crate::assemble::{ending, headless};
use crate::format::batch::CrashHeading;
use crate::model::{Crash, CrashKind, Format, GoroutineId, Position, Trace};

impl Stream {
    pub(super) fn crash(&mut self, heading: CrashHeading, at: At<'_>, results: &mut Results) {
        let crash = &heading.crash;
        // GOTRACEBACK=crash aborts after a panic, and then has every thread print again.
        let is_signal = |crash: &Crash| matches!(crash.kind, CrashKind::Signal | CrashKind::Quit);
        if let Some(earlier) = self.open.as_ref().map(|open| open.dump().crash.as_ref()) {
            let aborts =
                crash.message.starts_with("SIGABRT") && earlier.is_some_and(|it| !is_signal(it));
            let is_other_thread = is_signal(crash)
                && self.after_thread_rule
                && (earlier.is_some() || self.after_registers);
            if aborts || is_other_thread {
                self.release(None, results);
                self.open.iter_mut().for_each(|open| open.merging = true);
                self.after_thread_rule = false;
                return;
            }
        }
        if !heading.is_doubtful {
            self.accept_panic(results);
        }
        let mut preface = Preface::default();
        preface.start_at(at.position, at.context);
        if crash.kind == CrashKind::Panic || heading.is_doubtful {
            self.panic = Some((heading, preface));
        } else {
            self.announce(heading.crash, preface, results);
        }
    }

    pub(super) fn weigh_panic(&mut self, id: GoroutineId, next: &Trace, results: &mut Results) {
        let Some((heading, preface)) = self.panic.take() else { return };
        let goes_on = self.held.is_some()
            || self.open.as_ref().is_some_and(|open| is_traceback(open) && !open.builder.has(id));
        if ending::was_logged(&heading, next, goes_on) {
            let Crash { message, mut details, .. } = heading.crash;
            let nearest = details.pop().filter(|line| line.to_lowercase().contains("panic"));
            // One in mid-line has left its whole line as the caption.
            if !heading.is_doubtful {
                self.preface.caption = Some(nearest.unwrap_or(message));
            }
        } else {
            self.announce(heading.crash, preface, results);
        }
    }

    /// Takes a `panic: ` line for a crash's heading, since nothing speaks against it.
    pub(super) fn accept_panic(&mut self, results: &mut Results) {
        if let Some((heading, preface)) = self.panic.take() {
            self.announce(heading.crash, preface, results);
        }
    }

    fn announce(&mut self, crash: Crash, preface: Preface, results: &mut Results) {
        self.close(results);
        self.preface = Preface { crash: Some(crash), ..preface };
    }

    /// The go command says that it killed a test only after the dump that its signal caused.
    pub(super) fn explains_quit(&self, crash: &Crash) -> bool {
        let earlier = self.open.as_ref().and_then(|open| open.dump().crash.as_ref());
        crash.message.starts_with("*** Test killed")
            && earlier.is_some_and(|earlier| earlier.kind == CrashKind::Quit)
    }

    /// `go run` reports a panic's exit status right under the stack, which may be all that was pasted.
    pub(super) fn exited(&mut self) {
        if let Some(Held { row, preface, .. }) = &mut self.held
            && row.trace().is_running()
            && !ending::logs_own_stack(&row.trace())
        {
            preface.crash = ending::shown_by(&row.trace()).or(Some(ending::untold_panic()));
        }
    }

    /// Ends a `panic: ` line that no goroutine has followed.
    pub(super) fn close_panic(&mut self, results: &mut Results) {
        let Some((heading, preface)) = self.panic.take().filter(|(it, _)| !it.is_doubtful) else {
            return;
        };
        let CrashHeading { mut crash, headless: Some(stack), .. } = heading else {
            return results
                .warn_of_lone(&heading.crash, preface.position.unwrap_or(Position::START));
        };
        let mut dump =
            headless::dump_of(preface.into_dump(Format::Counted, &results.source), [&stack]);
        if ending::logs_own_stack(&stack) || ending::is_recovering(&crash, &stack) {
            (dump.caption, dump.aside) = (Some(crash.message), true);
        } else {
            crash.details.retain(|line| line.starts_with("[signal "));
            dump.crash = Some(crash);
        }
        results.add(dump, self.id);
    }
}
