//! The analyzer that the options and `gdump.toml` ask for.

use std::io::{self, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gdump::display::counted;
use gdump::{Analyzer, Config, Finding, Frame, Report};
use gdump_source::{GoSource, module_in};

use super::read_text;
use crate::args::ReadArgs;
use crate::failure::{Failure, say};

const DEFAULT_CONFIG: &str = "gdump.toml";
const MAX_FOUND_CONFIG_BYTES: u64 = 1 << 20;
const MAX_MISFITS_NAMED: usize = 3;

/// An analyzer that, when its work is done, warns of source that it could not use.
pub struct Setup {
    analyzer: Analyzer,
    source: Option<Arc<GoSource>>,
    warns: bool,
}

pub fn config_path(named: Option<&Path>) -> Option<&Path> {
    named.or(Some(Path::new(DEFAULT_CONFIG)).filter(|path| path.is_file()))
}

pub fn analyzer(args: &ReadArgs) -> Result<Setup, Failure> {
    set_up(args.config.as_deref(), &args.source, Some(args.threads()))
}

pub fn analyzer_with(named: Option<&Path>, checkouts: &[PathBuf]) -> Result<Setup, Failure> {
    set_up(named, checkouts, None)
}

fn set_up(
    named: Option<&Path>,
    checkouts: &[PathBuf],
    threads: Option<usize>,
) -> Result<Setup, Failure> {
    let (config, more_folders) = match config_path(named) {
        Some(path) if named.is_some() => named_config(path)?,
        Some(path) => found_config(path)?,
        None => (Config::default(), Vec::new()),
    };
    let mut analyzer = Analyzer::new().config(config);
    let folders = [checkouts, &more_folders].concat();
    if let Some(missing) = folders.iter().find(|folder| !folder.is_dir()) {
        return Err(Failure::about(missing.display(), "there is no such folder of source"));
    }
    if folders.is_empty() {
        return Ok(Setup { analyzer, source: None, warns: true });
    }
    let mut source = GoSource::new(folders);
    if checkouts.is_empty() && named.is_none() {
        source = source.confined();
    }
    if let Some(threads) = threads {
        source = source.threads(threads);
    }
    let source = Arc::new(source);
    analyzer = analyzer.source(source.clone());
    Ok(Setup { analyzer, source: Some(source), warns: true })
}

/// A configuration, and its folders of source.
fn named_config(path: &Path) -> Result<(Config, Vec<PathBuf>), Failure> {
    let config: Config =
        read_text(path)?.parse().map_err(|error| Failure::about(path.display(), error))?;
    let folders =
        config.source_folders().iter().map(|it| path.with_file_name("").join(it)).collect();
    Ok((config, folders))
}

/// The same for a file that may have come with a stranger's bundle or checkout. It must not bring
/// other files, or more of the log, into a report that is then shared.
fn found_config(path: &Path) -> Result<(Config, Vec<PathBuf>), Failure> {
    let advice = format!("--config {DEFAULT_CONFIG} allows it");
    if !is_in_this_folder(path) {
        say(&format!("warning: not using ./{DEFAULT_CONFIG}, a link out of this folder; {advice}"));
        return Ok((Config::default(), Vec::new()));
    }
    if path.metadata().is_ok_and(|file| file.len() > MAX_FOUND_CONFIG_BYTES) {
        return Err(Failure::about(DEFAULT_CONFIG, format!("it is over 1 MiB; {advice}")));
    }
    let (mut config, mut folders) = named_config(path)?;
    // It can silence findings, so nobody should be left unaware of it.
    say(&format!("using ./{DEFAULT_CONFIG}"));
    if config.drop_log_entries() {
        say(&format!("warning: not quoting the lines that its [[log]] asks for; {advice}"));
    }
    for folder in folders.extract_if(.., |folder| folder.exists() && !is_in_this_folder(folder)) {
        let folder = folder.display();
        say(&format!("warning: not reading its source {folder}, outside this folder; {advice}"));
    }
    Ok((config, folders))
}

/// Whether a path stays in the current folder after its links are followed.
fn is_in_this_folder(path: &Path) -> bool {
    match (path.canonicalize(), Path::new(".").canonicalize()) {
        (Ok(path), Ok(here)) => path.starts_with(here),
        _ => false,
    }
}

impl Setup {
    /// For source that the user has not named, and so needs no word about.
    pub fn without_warnings(mut self) -> Self {
        self.warns = false;
        self
    }

    pub fn go_source(&self) -> Option<Arc<GoSource>> {
        self.source.clone()
    }

    /// Why some or all of the source has not been used so far.
    pub fn source_warning(&self) -> Option<String> {
        let source = self.source.as_ref()?;
        let misfits = source.misfits();
        if !misfits.is_empty() {
            let more = if misfits.len() > MAX_MISFITS_NAMED { ", ..." } else { "" };
            return Some(format!(
                "left out {} of the source, for not parsing or not fitting the dump: {}{more}. Is it the revision that was built?",
                counted(misfits.len() as u64, "part"),
                misfits[..misfits.len().min(MAX_MISFITS_NAMED)].join(", ")
            ));
        }
        if source.is_cut_short() {
            return Some("the dump leads to more source than gdump reads, so some waits were judged without it. Locks and sends came first".into());
        }
        (source.was_asked() && !source.has_fitted())
            .then(|| "the source has none of the dump's files, so it was not used".into())
    }

    /// Writes findings as annotations, each on its file if the repository has that.
    pub fn annotate<'a>(
        &self,
        findings: impl IntoIterator<Item = &'a Finding>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let root = std::env::var_os("GITHUB_WORKSPACE")
            .map_or(".".into(), PathBuf::from)
            .canonicalize()?;
        let source =
            self.source.clone().unwrap_or_else(|| Arc::new(GoSource::new([&root]).confined()));
        let locate = |frame: &Frame| {
            let path = source.path_of(frame)?.canonicalize().ok()?;
            Some(path.strip_prefix(&root).ok()?.to_str()?.replace('\\', "/"))
        };
        gdump_report::github::annotations(findings, locate, out)
    }

    /// Points to `--source` if the current folder is the module of a dump.
    pub fn hint_at_source(&self, report: &Report) {
        if self.source.is_some() {
            return;
        }
        let Some(module) = module_in(Path::new(".")) else { return };
        let is_in_module = |name: &str| {
            name.strip_prefix(&module).is_some_and(|rest| rest.starts_with(['/', '.']))
        };
        let mut frames =
            report.dumps.iter().flat_map(|dump| &dump.groups).flat_map(|group| group.frames.iter());
        if frames
            .any(|frame| is_in_module(frame.function()) || frame.file().is_some_and(is_in_module))
        {
            say("this folder is the dump's module; add `--source .` to use its code as evidence");
        }
    }
}

impl Deref for Setup {
    type Target = Analyzer;

    fn deref(&self) -> &Analyzer {
        &self.analyzer
    }
}

impl Drop for Setup {
    fn drop(&mut self) {
        if let Some(warning) = self.source_warning().filter(|_| self.warns) {
            say(&format!("warning: {warning}"));
        }
    }
}
