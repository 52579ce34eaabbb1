//! `gdump.toml`: catalog entries, findings to ignore, and thresholds.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use serde::Deserialize;
use toml::Spanned;

use crate::catalog::{self, Catalog, Entry, LogPattern, Thing};

/// What a user can teach the [`Analyzer`](crate::Analyzer), read from the text of a `gdump.toml`.
///
/// ```
/// let config: gdump::Config = r#"
///     [thresholds]
///     stuck_minutes = 10
///
///     [[goroutine]]
///     functions = ["shop/jobs.Pool.worker"]
///     waits = ["receive"]
/// "#.parse()?;
/// let analyzer = gdump::Analyzer::new().config(config);
/// # Ok::<(), gdump::ConfigError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Config {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) ignores: Arc<[Ignore]>,
    pub(crate) thresholds: Thresholds,
    pub(crate) source_folders: Vec<PathBuf>,
    /// The signal, modifier or hint that is switched off, to measure what it is worth.
    pub(crate) switched_off: Option<&'static str>,
}

impl Config {
    /// The folders that the key `source` names, as it spells them. The library does not read them.
    #[doc(hidden)]
    pub fn source_folders(&self) -> &[PathBuf] {
        &self.source_folders
    }

    /// Drops its own `[[log]]` entries, and says whether it had any. They choose lines of the
    /// input to quote, which a file that the user has not vouched for must not do.
    #[doc(hidden)]
    pub fn drop_log_entries(&mut self) -> bool {
        let built_in = BUILT_IN.log_patterns.len();
        let has_own = self.catalog.log_patterns.len() > built_in;
        if has_own {
            Arc::make_mut(&mut self.catalog).log_patterns.truncate(built_in);
        }
        has_own
    }
}

/// Why a configuration was rejected.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// The text is not TOML, or a key or value is not one that gdump knows.
    #[error("line {line}: {message}")]
    #[non_exhaustive]
    Invalid {
        /// The line, counted from 1.
        line: usize,
        /// What is wrong there.
        message: String,
    },
}

/// The numbers that the rules go by. Each comment gives the reason for the default.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Thresholds {
    /// Printed minutes can be 2 too high.
    pub stuck_minutes: u32,
    /// Older goroutines must have waited longer, and fewer than ten give too few pairs to tell.
    pub leak_count: u64,
    /// Waits move in steps of 2 minutes, and a trend takes three steps.
    pub leak_minutes: u32,
    /// Their waits say nothing, and a program may rightly keep a few dozen loops for its tenants.
    pub waking_leak_count: u64,
    /// Longer than a watch lives before it is renewed.
    pub idle_minutes: u32,
    /// At client-go's default of 5 requests a second, that is a wait of 20 seconds.
    pub throttled_count: u64,
    /// What one scheduler queue holds.
    pub runnable_count: u64,
    /// The depth at which `encoding/json` gives up.
    pub recursion_frames: u64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            stuck_minutes: 3,
            leak_count: 10,
            leak_minutes: 5,
            waking_leak_count: 50,
            idle_minutes: 10,
            throttled_count: 100,
            runnable_count: 256,
            recursion_frames: 10_000,
        }
    }
}

/// Findings to drop. Every key that is given must match.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ignore {
    pub rule: Option<Spanned<String>>,
    pub function: Option<String>,
    pub fingerprint: Option<String>,
    /// For the file's readers.
    #[serde(rename = "reason")]
    _reason: Option<String>,
}

/// A `gdump.toml`, or a file of the built-in catalog.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct File {
    pub version: Option<Spanned<u32>>,
    pub source: Vec<PathBuf>,
    libraries: Vec<String>,
    plumbing: Vec<String>,
    thing: Vec<Thing>,
    goroutine: Vec<Spanned<Entry>>,
    log: Vec<LogPattern>,
    pub ignore: Vec<Spanned<Ignore>>,
    pub thresholds: Thresholds,
}

static BUILT_IN: LazyLock<Arc<Catalog>> = LazyLock::new(|| {
    let mut catalog = Catalog::default();
    for text in catalog::FILES {
        let mut file: File = toml::from_str(text).expect("a test reads the built-in catalog");
        file.add_to(&mut catalog, text).expect("a test reads the built-in catalog");
    }
    Arc::new(catalog)
});

pub(crate) fn invalid(text: &str, offset: usize, message: impl Into<String>) -> ConfigError {
    let line = text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
    ConfigError::Invalid { line, message: message.into() }
}

impl File {
    pub fn add_to(&mut self, catalog: &mut Catalog, text: &str) -> Result<(), ConfigError> {
        catalog.add_libraries(self.libraries.drain(..));
        catalog.add_plumbing(&self.plumbing);
        catalog.log_patterns.append(&mut self.log);
        let located =
            |(span, message): (std::ops::Range<usize>, String)| invalid(text, span.start, message);
        self.thing.drain(..).try_for_each(|thing| catalog.add_thing(thing)).map_err(located)?;
        self.goroutine.drain(..).try_for_each(|entry| catalog.add_entry(entry)).map_err(located)
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            catalog: BUILT_IN.clone(),
            ignores: Arc::default(),
            thresholds: Thresholds::default(),
            source_folders: Vec::new(),
            switched_off: None,
        }
    }
}
