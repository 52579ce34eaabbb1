//! URLs that are shown without the credentials in them.

use std::fmt;

use url::{Host, Position};

use crate::failure::Failure;
use crate::input::pprof::{self, Level};

/// An http or https URL. It is shown without its user, its password and the values of its query.
#[derive(Clone)]
pub struct Url(url::Url);

impl Url {
    pub fn is_one(text: &str) -> bool {
        text.split_once("://").is_some_and(|(scheme, _)| {
            ["http", "https"].iter().any(|known| scheme.eq_ignore_ascii_case(known))
        })
    }

    pub fn parse(text: &str) -> Result<Self, Failure> {
        let invalid = |error| {
            Failure::Message(format!(
                "a URL is not valid ({error}); expected http(s)://HOST:PORT[/PATH]"
            ))
        };
        url::Url::parse(text).map(Self).map_err(invalid)
    }

    /// Whether it names only a pprof server, and leaves the format to gdump.
    pub fn is_server(&self) -> bool {
        let path = self.0.path().trim_end_matches('/');
        self.0.query().is_none() && (path.is_empty() || path.ends_with("/debug/pprof"))
    }

    /// The URL of that server's goroutines.
    pub fn at(&self, level: Level) -> Self {
        let path = self.0.path().trim_end_matches('/');
        let mut url = self.0.clone();
        url.set_path(&format!(
            "{}{}",
            path.strip_suffix("/debug/pprof").unwrap_or(path),
            pprof::PATH
        ));
        url.set_query(Some(&level.to_string()));
        Self(url)
    }

    /// With its credentials, so it must not be shown.
    pub(super) fn whole(&self) -> &url::Url {
        &self.0
    }

    /// `http://host:port`.
    pub(super) fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    /// Where a redirect's `Location` leads, without credentials.
    pub(super) fn join(&self, location: &str) -> Option<Self> {
        let mut url = self.0.join(location).ok().filter(|url| Self::is_one(url.as_str()))?;
        url.set_username("").ok()?;
        url.set_password(None).ok()?;
        Some(Self(url))
    }

    pub(super) fn with_credentials_of(&self, other: &Self) -> Self {
        let mut url = self.0.clone();
        // These fail only for a URL that has no host.
        let _ = url.set_username(other.0.username());
        let _ = url.set_password(other.0.password());
        Self(url)
    }

    pub(super) fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        }
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // An unescaped `/`, `?` or `#` in a password makes its parts a host, a port and a path.
        if self.0[Position::BeforePath..].contains('@') {
            return write!(f, "{}://(hidden)", self.0.scheme());
        }
        // A query that lacks its `?` is part of the path.
        let path = self.0.path().split(['&', ';']).next().unwrap_or_default();
        write!(f, "{}{}", self.origin(), if path == "/" { "" } else { path })?;
        for (key, value) in self.0.query_pairs() {
            if key == "debug" && value.parse::<u8>().is_ok() {
                return write!(f, "?debug={value}");
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
