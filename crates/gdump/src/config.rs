//! `gdump.toml`: catalog entries, findings to ignore, and thresholds.

use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use serde::Deserialize;
use toml::Spanned;

use crate::catalog::{self, Catalog, Entry, Thing};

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

/// The numbers that the rules go by. `docs/configuration.md` gives the reason for each default.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Thresholds {
    pub stuck_minutes: u32,
    pub leak_count: u64,
    pub leak_minutes: u32,
    pub waking_leak_count: u64,
    pub idle_minutes: u32,
    pub throttled_count: u64,
    pub runnable_count: u64,
    pub recursion_frames: u64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            stuck_minutes: 3,
            leak_count: 10,
            leak_minutes: 5,
            waking_leak_count: 100,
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
struct File {
    version: Option<Spanned<u32>>,
    libraries: Vec<String>,
    plumbing: Vec<String>,
    thing: Vec<Thing>,
    goroutine: Vec<Spanned<Entry>>,
    ignore: Vec<Spanned<Ignore>>,
    thresholds: Thresholds,
}

const FORMAT_VERSION: u32 = 1;

static BUILT_IN: LazyLock<Arc<Catalog>> = LazyLock::new(|| {
    let mut catalog = Catalog::default();
    for text in catalog::FILES {
        let mut file: File = toml::from_str(text).expect("a test reads the built-in catalog");
        file.add_to(&mut catalog, text).expect("a test reads the built-in catalog");
    }
    Arc::new(catalog)
});

fn invalid(text: &str, offset: usize, message: impl Into<String>) -> ConfigError {
    let line = text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
    ConfigError::Invalid { line, message: message.into() }
}

impl File {
    fn add_to(&mut self, catalog: &mut Catalog, text: &str) -> Result<(), ConfigError> {
        catalog.add_libraries(self.libraries.drain(..));
        catalog.add_plumbing(&self.plumbing);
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
        }
    }
}

impl FromStr for Config {
    type Err = ConfigError;

    fn from_str(text: &str) -> Result<Self, ConfigError> {
        let mut file: File = toml::from_str(text).map_err(|error| {
            invalid(text, error.span().map_or(0, |span| span.start), error.message())
        })?;
        if let Some(version) =
            file.version.as_ref().filter(|version| *version.get_ref() != FORMAT_VERSION)
        {
            return Err(invalid(
                text,
                version.span().start,
                format!("this gdump reads version {FORMAT_VERSION} only"),
            ));
        }
        for ignore in &file.ignore {
            let Ignore { rule, function, fingerprint, .. } = ignore.get_ref();
            if rule.is_none() && function.is_none() && fingerprint.is_none() {
                return Err(invalid(
                    text,
                    ignore.span().start,
                    "an ignore needs a rule, a function or a fingerprint",
                ));
            }
            // A rule of one's own has a slash in its name, so a typo in a built-in one is caught.
            let is_known =
                |name: &str| name.contains('/') || crate::rules().any(|rule| rule.name == name);
            if let Some(rule) = rule.as_ref().filter(|rule| !is_known(rule.get_ref())) {
                return Err(invalid(
                    text,
                    rule.span().start,
                    format!("there is no rule `{}`", rule.get_ref()),
                ));
            }
        }
        let mut catalog = Catalog::clone(&BUILT_IN);
        catalog.start_user_entries();
        file.add_to(&mut catalog, text)?;
        let ignores = file.ignore.into_iter().map(Spanned::into_inner).collect();
        let stuck_minutes = file.thresholds.stuck_minutes.max(1);
        Ok(Self {
            catalog: Arc::new(catalog),
            ignores,
            thresholds: Thresholds { stuck_minutes, ..file.thresholds },
        })
    }
}
