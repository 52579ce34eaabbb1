//! Reads and checks a user's `gdump.toml`.

use std::str::FromStr;
use std::sync::Arc;

use toml::Spanned;

use crate::catalog::Catalog;
use crate::config::{Config, ConfigError, File, Ignore, Thresholds, invalid};
use crate::rules::rules;

const FORMAT_VERSION: u32 = 1;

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
            let is_known = |name: &str| name.contains('/') || rules().any(|rule| rule.name == name);
            if let Some(rule) = rule.as_ref().filter(|rule| !is_known(rule.get_ref())) {
                return Err(invalid(
                    text,
                    rule.span().start,
                    format!("there is no rule `{}`", rule.get_ref()),
                ));
            }
        }
        let mut catalog = Catalog::clone(&Self::default().catalog);
        catalog.start_user_entries();
        file.add_to(&mut catalog, text)?;
        let ignores = file.ignore.into_iter().map(Spanned::into_inner).collect();
        let stuck_minutes = file.thresholds.stuck_minutes.max(1);
        Ok(Self {
            catalog: Arc::new(catalog),
            ignores,
            source_folders: file.source,
            switched_off: None,
            thresholds: Thresholds { stuck_minutes, ..file.thresholds },
        })
    }
}
