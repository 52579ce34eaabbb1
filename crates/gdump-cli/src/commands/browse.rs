//! `gdump browse`.

use std::io::{IsTerminal, stdout};
use std::sync::Arc;
use std::time::SystemTime;

use gdump::Contents;

use super::setup::{Setup, config_path};
use super::watch::sampler::{self, Sample};
use super::{analyzer, outcome, view};
use crate::Outcome;
use crate::args::{Browse, OutputArgs, ReadArgs};
use crate::browse::{self, App, Dumps, Sampler};
use crate::failure::Failure;
use crate::input::samples::stamp;
use crate::input::{Inputs, Keep, Remote, Taken, Unpacker};
use crate::secrets;

/// Past this many, a new sample replaces the second, so that growth still counts from the first.
const MAX_SAMPLES_KEPT: usize = 20;

pub fn run(args: &Browse) -> Result<Outcome, Failure> {
    if !stdout().is_terminal() || std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
        return Err(Failure::Message(
            "browse needs a terminal; use `gdump summarize` for text, or `ssh -t` for a terminal"
                .into(),
        ));
    }
    let read = &args.input.read;
    let setup = Arc::new(analyzer(read)?);
    let mut output = OutputArgs::stdout();
    output.color = args.color;

    let inputs = Inputs::new(&args.input, &output)?.keeping_lines(&setup);
    let started = SystemTime::now();
    let mut contents = inputs.read()?;
    let outcome = outcome(read, &contents.warnings);
    let mut sampler = None;
    if let Some(target) = inputs.into_remote()
        && contents.dumps.len() == 1
        && args.input.dump.is_empty()
    {
        stamp(&mut contents, started);
        sampler = Some(sampler_of(target, contents.clone(), setup.clone(), read.clone()));
    }

    let dumps = with_setup_notices(Dumps::new(&setup, contents), &setup, read);
    let mut app = App::new(dumps, view(&args.input.filter, Some(&args.grouping)));
    app.source = setup.go_source();
    app.can_sample = sampler.is_some();
    browse::run(&mut app, sampler, output.style().color)?;
    // The process is about to end, and freeing large analyses takes noticeable time.
    std::mem::forget(app);
    Ok(outcome)
}

fn sampler_of(target: Remote, mut all: Contents, setup: Arc<Setup>, read: ReadArgs) -> Sampler {
    let may_prompt = !matches!(target, Remote::Server(..) | Remote::Url(_) | Remote::Process(_));
    let mut taken = 1;
    all.dumps[0].pick(taken);
    Sampler::start(may_prompt, move || {
        let mut unpacker = Unpacker::new(&read, read.threads(), &Keep::default());
        let Sample { time, taken: Taken { mut contents, notices, .. }, .. } =
            sampler::take(&target, &read, None, &mut unpacker).map_err(|miss| {
                secrets::hide(&format!("{}: {}", miss.name, miss.cause)).to_string()
            })?;
        stamp(&mut contents, time);
        for dump in &mut contents.dumps {
            taken += 1;
            dump.pick(taken);
        }
        all.append(contents);
        while all.dumps.len() > MAX_SAMPLES_KEPT {
            all.dumps.remove(1);
        }
        let mut dumps = Dumps::of_samples(&setup, all.clone());
        dumps.notices.extend(notices);
        Ok(with_setup_notices(dumps, &setup, &read))
    })
}

/// The browser covers standard error, where other commands say these things.
fn with_setup_notices(mut dumps: Dumps, setup: &Setup, read: &ReadArgs) -> Dumps {
    dumps.warnings.extend(setup.source_warning());
    if let Some(path) = config_path(read.config.as_deref()).filter(|_| read.config.is_none()) {
        dumps.notices.push(format!("The configuration in ./{} applies.", path.display()));
    }
    dumps
}
