//! Fetches a dump from a pprof server.

mod client;
mod error;
mod files;
mod proxy;
mod tls;
mod url;

use std::io::{self, Read};
use std::time::Duration;

use reqwest::blocking::Response;
use reqwest::header::{self, HeaderMap};

pub use self::error::HttpError;
pub use self::url::Url;
use super::pprof::{self, Chooser, Level};
use super::taken::Fetched;
use super::{Miss, MissKind};
use crate::args::HttpArgs;
use crate::failure::plain;

const MAX_REDIRECTS: usize = 5;

/// Takes a dump from a pprof server, in the format that suits the process.
pub fn fetch(server: &Url, args: &HttpArgs, chooser: &Chooser) -> Result<Fetched, Miss> {
    let ask = |level| {
        read(&server.at(level), args, |name, body| {
            let mut answer = Vec::new();
            pprof::read_answer(body, &mut answer).map_err(|it| Miss::broken(name, plain(&it)))?;
            if answer.trim_ascii_start().starts_with(b"<") {
                return Err(Miss::new(MissKind::OtherText, name, "the answer is not a dump"));
            }
            Ok(answer)
        })
    };
    let answer = chooser.choose(ask(Level::Profile)?, || ask(Level::Full).map_err(|it| it.cause));
    Ok(Fetched::new(server.at(answer.level).to_string(), answer))
}

/// Requests the URL, and gives its body to `parse`.
pub fn read<T>(
    url: &Url,
    args: &HttpArgs,
    parse: impl FnOnce(&str, &mut dyn Read) -> Result<T, Miss>,
) -> Result<T, Miss> {
    let name = url.to_string();
    let mut body =
        get(url, args).map_err(|error| Miss::new(error.kind(), &name, error.with_advice()))?;
    match parse(&name, &mut body) {
        Err(miss) if miss.is_other_text() && body.is_page() => Err(Miss::broken(
            &name,
            "the server sent an HTML page instead of a dump, perhaps a login page; check the path, or pass credentials with --header",
        )),
        outcome => outcome,
    }
}

/// Follows redirects itself, because no header may follow one to another origin.
pub fn get(first: &Url, args: &HttpArgs) -> Result<Body, HttpError> {
    let headers = client::headers(args)?;
    let mut url = first.clone();
    for _ in 0..=MAX_REDIRECTS {
        let is_trusted = url.origin() == first.origin();
        let response = if is_trusted {
            send(&url.with_credentials_of(first), args, Some(&headers))?
        } else {
            send(&url, args, None)?
        };
        let status = response.status();
        if status.is_success() {
            return Ok(Body { response, timeout: args.timeout });
        }
        let location =
            response.headers().get(header::LOCATION).and_then(|value| value.to_str().ok());
        match location.filter(|_| status.is_redirection()).and_then(|location| url.join(location)) {
            Some(next) => url = next,
            None if is_trusted => return Err(HttpError::Status(status)),
            None => return Err(HttpError::Elsewhere { origin: url.origin(), status }),
        }
    }
    Err(HttpError::TooManyRedirects(MAX_REDIRECTS))
}

/// One request. Only an origin that is trusted gets `headers`, and the client certificate with them.
fn send(url: &Url, args: &HttpArgs, headers: Option<&HeaderMap>) -> Result<Response, HttpError> {
    let proxy = proxy::for_url(url, |name| std::env::var(name).ok())?;
    let client = client::new(url, args, proxy.as_ref(), headers.is_some())?;
    let mut request = client.get(url.whole().clone()).timeout(args.timeout);
    if let Some(headers) = headers {
        request = request.headers(headers.clone());
    }
    request
        .send()
        .map_err(|error| HttpError::of(&error, args.timeout, proxy.map(|it| it.to_string())))
}

/// The answer of a server. Its errors never name the URL, as those of the client do.
pub struct Body {
    response: Response,
    timeout: Duration,
}

impl Body {
    fn is_page(&self) -> bool {
        let kind = self.response.headers().get(header::CONTENT_TYPE);
        kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"))
    }
}

impl Read for Body {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.response.read(buffer).map_err(|error| error::of_body(&error, self.timeout))
    }
}
