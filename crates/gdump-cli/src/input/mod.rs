//! Turns what the user named into dumps: files, folders, archives, URLs, processes, pods, commands and
//! standard input.

mod container;
mod exec;
mod executable;
mod http;
mod memory;
mod miss;
mod parallel;
mod pod;
mod pprof;
pub mod process;
mod progress;
mod remote;
pub mod retype;
pub mod samples;
mod source;
mod spool;
mod states;
mod taken;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use gdump::{Analyzer, Contents, Dump, Warning};

pub use self::container::Unpacker;
pub use self::miss::{Miss, MissKind};
pub use self::remote::Remote;
pub use self::source::Source;
pub use self::spool::Spool;
use self::states::States;
pub use self::taken::Taken;
use crate::args::{InputArgs, OutputArgs, ReadArgs, ReportFormat, TakeArgs};
use crate::failure::{Failure, say};

const MAX_WARNINGS_SHOWN: usize = 10;

/// The inputs of one command.
#[derive(Debug)]
pub struct Inputs<'a> {
    /// As they were typed.
    named: &'a [PathBuf],
    /// `None` for an input that an option names.
    take: Option<&'a TakeArgs>,
    /// The numbers of the dumps to use, or none for all.
    wanted: &'a [NonZeroUsize],
    /// The values of `--state`.
    states: &'a [String],
    read: &'a ReadArgs,
    output: OutputArgs,
    sources: Vec<Source>,
    keep: Keep,
}

/// What a reader keeps besides the goroutines.
#[derive(Debug, Default)]
pub struct Keep {
    text: Option<Arc<dyn gdump_parse::Spool>>,
    log_phrases: Vec<String>,
    skips_repeats: bool,
}

impl<'a> Inputs<'a> {
    /// Finds the files, and makes sure that the output is none of them.
    pub fn new(args: &'a InputArgs, output: &OutputArgs) -> Result<Self, Failure> {
        Ok(Self {
            wanted: &args.dump,
            states: &args.filter.state,
            ..Self::of(&args.inputs, Some(&args.take), &args.read, output)?
        })
    }

    /// The same for an input that an option names.
    pub fn other(
        input: &'a PathBuf,
        read: &'a ReadArgs,
        output: &OutputArgs,
    ) -> Result<Self, Failure> {
        Self::of(std::slice::from_ref(input), None, read, output)
    }

    fn of(
        named: &'a [PathBuf],
        take: Option<&'a TakeArgs>,
        read: &'a ReadArgs,
        output: &OutputArgs,
    ) -> Result<Self, Failure> {
        let more = match take {
            Some(take) => Remote::from_options(take, read)?,
            None => Vec::new(),
        };
        let mut sources = Vec::new();
        for source in Source::all(named, more, read)? {
            match source {
                Source::Remote(remote) => {
                    let remotes = remote.into_processes(read)?;
                    sources.extend(remotes.into_iter().map(Box::new).map(Source::Remote));
                }
                source => sources.push(source),
            }
        }
        let is_process =
            |it: &Source| matches!(it, Source::Remote(it) if matches!(**it, Remote::Process(_)));
        if read.memory.pause && take.is_some() && !sources.iter().any(is_process) {
            return Err(Failure::about("--pause", "only an input such as pid/1234 can be paused"));
        }
        output.spare(sources.iter().filter_map(Source::local_file))?;
        let (output, keep) = (output.clone(), Keep::default());
        Ok(Self { named, take, wanted: &[], states: &[], read, output, sources, keep })
    }

    pub fn keeping_text(self, spool: Arc<Spool>) -> Self {
        Self { keep: Keep { text: Some(spool), ..self.keep }, ..self }
    }

    /// Keeps the lines of a log that the analyzer's findings can quote.
    pub fn keeping_lines(mut self, analyzer: &Analyzer) -> Self {
        self.keep.log_phrases = analyzer.log_phrases().map(str::to_owned).collect();
        self
    }

    /// Leaves out the repeats of a dump, unless the format lists every dump or one is picked.
    pub fn for_report(mut self, format: ReportFormat) -> Self {
        let lists_all = matches!(format, ReportFormat::Json | ReportFormat::Html);
        self.keep.skips_repeats = !lists_all && self.wanted.is_empty();
        self
    }

    /// Reads everything into memory.
    pub fn read(&self) -> Result<Contents, Failure> {
        let mut dumps = Vec::new();
        let mut contents = self.stream(|dump| dump, |dump| dumps.push(dump))?;
        contents.dumps = dumps;
        Ok(contents)
    }

    /// Passes each dump through `prepare` on some thread, and then to `take` in input order. Gives
    /// the races and the warnings.
    pub fn stream<T: Send>(
        &self,
        prepare: impl Fn(Dump) -> T + Sync,
        take: impl FnMut(T),
    ) -> Result<Contents, Failure> {
        let states = States::new(self.states);
        let prepare = |dump| {
            states.add(&dump);
            prepare(dump)
        };
        let (rest, are_fetches_whole) = self.stream_quietly(prepare, take)?;
        show_warnings(&rest.warnings);
        if !are_fetches_whole {
            self.output.keep_earlier()?;
        }
        states.mention_unknown();
        Ok(rest)
    }

    /// Whether these are several plain files. One alone is held whole in any case.
    pub fn can_be_read_again(&self) -> bool {
        let is_file =
            |source: &Source| matches!(source, Source::File { path, .. } if path.is_file());
        self.sources.len() > 1 && self.sources.iter().all(is_file)
    }

    /// Reads the dumps once more, and does not repeat the warnings.
    pub fn read_again(&self) -> Result<Vec<Dump>, Failure> {
        let mut dumps = Vec::new();
        self.stream_quietly(|dump| dump, |dump| dumps.push(dump)).map(|_| dumps)
    }

    /// Also says whether every fetch was whole.
    fn stream_quietly<T: Send>(
        &self,
        prepare: impl Fn(Dump) -> T + Sync,
        mut take: impl FnMut(T),
    ) -> Result<(Contents, bool), Failure> {
        let wanted = self.wanted;
        let (mut rest, mut misses, mut found) = (Contents::default(), Vec::new(), 0);
        // A dump's number is known only in input order, so picked dumps are prepared there.
        let split = |mut contents: Contents| {
            let mut prepared = Vec::new();
            if wanted.is_empty() {
                prepared.extend(contents.dumps.drain(..).map(&prepare));
            }
            (prepared, contents)
        };
        let receive = |result: Result<(Vec<T>, Contents), Miss>| match result {
            Ok((prepared, mut contents)) => {
                found += prepared.len();
                prepared.into_iter().for_each(&mut take);
                for mut dump in contents.dumps.drain(..) {
                    found += 1;
                    if wanted.iter().any(|number| number.get() == found) {
                        dump.pick(found);
                        take(prepare(dump));
                    }
                }
                rest.append(contents);
            }
            Err(miss) => misses.push(miss),
        };
        let is_whole = parallel::read(&self.sources, self.read, &self.keep, split, receive);

        if let Some(over) = misses.iter().position(|miss| miss.kind == MissKind::OverLimit) {
            return Err(misses.swap_remove(over).into_failure());
        }
        if found == 0 && rest.races.is_empty() {
            let last = misses.pop().unwrap_or_else(|| {
                Miss::new(MissKind::OtherText, &self.names(), "no goroutine dump found there")
            });
            misses
                .iter()
                .take(MAX_WARNINGS_SHOWN)
                .for_each(|miss| say(&format!("{}: {}", miss.name, miss.cause)));
            if misses.len() > MAX_WARNINGS_SHOWN {
                say(&format!(
                    "{} more inputs could not be read",
                    misses.len() - MAX_WARNINGS_SHOWN
                ));
            }
            return Err(last.into_failure());
        }
        if let Some(number) = wanted.iter().find(|number| number.get() > found) {
            return Err(Failure::about(
                format!("--dump {number}"),
                format!("the input has {}", gdump::display::counted(found as u64, "dump")),
            ));
        }
        rest.warnings
            .extend(misses.into_iter().map(|miss| Warning::unreadable(miss.name, miss.cause)));
        rest.warnings.iter_mut().for_each(gdump::secrets::mask_warning);
        Ok((rest, is_whole))
    }

    /// The process, URL, pod or command, if one is all that there is to read.
    pub fn into_remote(mut self) -> Option<Remote> {
        match self.sources.pop()? {
            Source::Remote(remote) if self.sources.is_empty() => Some(*remote),
            _ => None,
        }
    }

    /// Whether all that there is to read is one process, which gdump can ask again at little cost.
    pub fn is_live(&self) -> bool {
        let is_live = |remote: &Remote| !matches!(remote, Remote::Command(_));
        self.wanted.is_empty() && matches!(&self.sources[..], [Source::Remote(it)] if is_live(it))
    }

    fn names(&self) -> String {
        self.named
            .iter()
            .map(|input| Source::display_name(input, self.read))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// The inputs and their options, as they would be typed again.
    pub fn as_arguments(&self) -> String {
        let inputs = retype::inputs(self.named, self.take, self.read);
        let picked: Vec<String> = self.wanted.iter().map(ToString::to_string).collect();
        if picked.is_empty() { inputs } else { format!("{inputs} --dump {}", picked.join(",")) }
    }

    /// The same for the source of one dump, if it is a file of its own.
    pub fn argument_for(&self, source: Option<&str>) -> String {
        let is_read = |path: &PathBuf| {
            self.sources.iter().any(|source| source.local_file() == Some(Some(path)))
        };
        retype::inputs(source.map(PathBuf::from).filter(is_read).as_slice(), None, self.read)
    }
}

fn show_warnings(warnings: &[Warning]) {
    warnings
        .iter()
        .take(MAX_WARNINGS_SHOWN)
        .for_each(|warning| say(&format!("warning: {warning}")));
    if warnings.len() > MAX_WARNINGS_SHOWN {
        say(&format!(
            "{} more warnings; --format json lists all",
            warnings.len() - MAX_WARNINGS_SHOWN
        ));
    }
}
