//! Builds the HTTP client and the headers from the options.

use std::path::Path;

use reqwest::blocking::Client;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::redirect;

use super::error::root_cause;
use super::files::read;
use super::proxy::Proxy;
use super::{HttpError, Url, tls};
use crate::args::HttpArgs;

/// A client for one request. The client certificate is a credential, so it is used only if trusted.
pub(super) fn new(
    url: &Url,
    args: &HttpArgs,
    proxy: Option<&Proxy>,
    is_trusted: bool,
) -> Result<Client, HttpError> {
    let has_tls =
        url.whole().scheme() == "https" || proxy.is_some_and(|it| it.url.scheme() == "https");
    let mut builder = Client::builder()
        .user_agent(concat!("gdump/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .tls_backend_preconfigured(tls::config(args, has_tls, is_trusted)?)
        .no_proxy();
    if let Some(proxy) = proxy {
        let all = reqwest::Proxy::all(proxy.url.clone()).map_err(|error| {
            HttpError::Setup(format!("the proxy {proxy} is not valid: {}", root_cause(&error)))
        })?;
        builder = builder.proxy(all);
    }
    builder.build().map_err(|error| HttpError::Setup(root_cause(&error)))
}

/// The headers asked for. An error never repeats one, since it may hold a secret.
pub(super) fn headers(args: &HttpArgs) -> Result<HeaderMap, HttpError> {
    let mut lines = Vec::new();
    for header in &args.header {
        match header.strip_prefix('@') {
            Some(path) => lines.extend(
                String::from_utf8_lossy(&read(Path::new(path))?).lines().map(str::to_owned),
            ),
            None => lines.push(header.clone()),
        }
    }
    let mut headers = HeaderMap::new();
    for line in lines.iter().filter(|line| !line.trim().is_empty()) {
        let Some((name, value)) = header(line) else {
            return Err(HttpError::Setup("a --header is not of the form 'Name: value'".into()));
        };
        if headers.try_append(name, value).is_err() {
            return Err(HttpError::Setup("--header names too many headers".into()));
        }
    }
    Ok(headers)
}

fn header(line: &str) -> Option<(HeaderName, HeaderValue)> {
    let (name, value) = line.split_once(':')?;
    Some((name.trim().parse().ok()?, value.trim().parse().ok()?))
}
