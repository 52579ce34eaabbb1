//! The terminal browser. `App` is its state, which keys change and `draw` shows. This file joins
//! those to the terminal and to the threads that do slow work.

mod app;
mod code;
mod draw;
mod dumps;
mod editor;
mod group_list;
mod keys;
mod listing;
mod page;
mod place;
mod prompt;
mod relations;
mod sampler;
mod search;
mod sheet;
mod sheets;
mod table;
mod terminal;
#[cfg(test)]
mod tests;
mod tree_list;
mod words;

use std::io::{self, IsTerminal};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, bounded, select};
use crossterm::event::{self, Event, KeyEventKind};

pub use self::app::App;
use self::app::Effect;
use self::draw::Painter;
pub use self::dumps::Dumps;
use self::listing::Listing;
pub use self::sampler::Sampler;
use self::terminal::Screen;
use crate::failure::{Failure, plain, say};
use crate::input::process;

/// How often signals and finished work are looked for while no key comes.
const POLL: Duration = Duration::from_millis(30);
/// A list that is ready this soon is waited for, so that small dumps never flash "working".
const LISTING_PATIENCE: Duration = Duration::from_millis(10);

/// Shows the browser until the user quits or a signal comes.
pub fn run(app: &mut App, sampler: Option<Sampler>, has_color: bool) -> Result<(), Failure> {
    let interrupted = process::catch_interrupt()?;
    let result = Screen::open().and_then(|screen| {
        let painter = Painter::new(has_color);
        Browser { app, screen, painter, sampler, interrupted, listing: None }.run()
    });
    process::end_all();
    result.map_err(|error| Failure::about("the terminal", plain(&error)))
}

struct Browser<'a> {
    app: &'a mut App,
    screen: Screen,
    painter: Painter,
    sampler: Option<Sampler>,
    interrupted: Receiver<()>,
    /// The list that a thread is making.
    listing: Option<Receiver<Listing>>,
}

impl Browser<'_> {
    fn run(mut self) -> io::Result<()> {
        // The first poll starts to listen for resizes, and one just after the first screen must count.
        event::poll(Duration::ZERO)?;
        let mut has_changed = true;
        // A window that has closed need not send a signal.
        while self.interrupted.is_empty() && io::stdout().is_terminal() {
            has_changed |= self.advance_listing()?;
            if let Some(sample) = self.sampler.as_ref().and_then(|it| it.results.try_recv().ok()) {
                self.app.receive_sample(sample);
                has_changed = true;
                continue;
            }
            if std::mem::take(&mut has_changed) {
                self.screen.draw(|frame| self.painter.draw(frame, self.app))?;
            }
            if !event::poll(POLL)? {
                continue;
            }
            has_changed = true;
            if let Event::Key(key) = event::read()?
                && key.kind != KeyEventKind::Release
            {
                match self.app.press(key) {
                    Some(Effect::Quit) => break,
                    Some(Effect::Redraw) => self.screen.forget()?,
                    Some(Effect::Suspend) => self.screen.lend(terminal::stop_process)?,
                    Some(Effect::Sample) if !self.sample()? => break,
                    Some(Effect::Edit { path, line }) => {
                        self.app.message = self.screen.lend(|| editor::open(&path, line))?.err();
                        self.painter.forget_code();
                    }
                    Some(Effect::Sample) | None => {}
                }
            }
        }
        Ok(())
    }

    /// Starts to make the list that the state lacks, and hands it over when it is ready.
    fn advance_listing(&mut self) -> io::Result<bool> {
        let mut patience = Duration::ZERO;
        if self.listing.is_none()
            && let Some(request) = self.app.wanted_listing()
        {
            let (result, listing) = bounded(1);
            std::thread::spawn(move || result.send(Listing::new(request)).is_ok());
            (self.listing, patience) = (Some(listing), LISTING_PATIENCE);
        }
        let Some(listing) = &self.listing else { return Ok(false) };
        match listing.recv_timeout(patience) {
            Ok(listing) => self.app.receive_listing(listing),
            Err(RecvTimeoutError::Timeout) => return Ok(false),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(io::Error::other("the list of groups could not be made"));
            }
        }
        self.listing = None;
        Ok(true)
    }

    /// Asks for a sample. `false` means that a signal came meanwhile.
    fn sample(&mut self) -> io::Result<bool> {
        let Some(sampler) = &self.sampler else { return Ok(true) };
        if !sampler.may_prompt {
            sampler.request();
            return Ok(true);
        }
        let sample = self.screen.lend(|| {
            say("taking a sample");
            sampler.request();
            select! { recv(sampler.results) -> it => it.ok(), recv(self.interrupted) -> _ => None }
        })?;
        let Some(sample) = sample else { return Ok(false) };
        self.app.receive_sample(sample);
        Ok(true)
    }
}
