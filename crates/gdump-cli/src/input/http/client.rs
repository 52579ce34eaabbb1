//! Builds the HTTP client and the headers from the options.

use std::path::Path;
use std::sync::Arc;

use ureq::Agent;
use ureq::http::{HeaderName, HeaderValue};
use ureq::tls::{Certificate, ClientCert, PemItem, PrivateKey, RootCerts, TlsConfig, parse_pem};

use super::Url;
use crate::args::HttpArgs;
use crate::failure::plain;

fn read(path: &Path) -> Result<Vec<u8>, String> {
    std::fs::read(path).map_err(|error| format!("{}: {}", path.display(), plain(&error)))
}

fn certificates(path: &Path) -> Result<Vec<Certificate<'static>>, String> {
    let certificate = |item| {
        if let Ok(PemItem::Certificate(certificate)) = item { Some(certificate) } else { None }
    };
    let found: Vec<_> = parse_pem(&read(path)?).filter_map(certificate).collect();
    if found.is_empty() {
        Err(format!("{}: no PEM certificate found", path.display()))
    } else {
        Ok(found)
    }
}

/// A client for one request. The client certificate is a credential, so it is used only if trusted.
pub(super) fn agent(url: &Url, args: &HttpArgs, is_trusted: bool) -> Result<Agent, String> {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but the alternative is a long C build"
    )]
    let provider = rustls::crypto::ring::default_provider();
    let mut tls = TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(provider));
    if let Some(path) = &args.cacert {
        tls = tls.root_certs(RootCerts::new_with_certs(&certificates(path)?));
    }
    if let Some(path) = args.cert.as_ref().filter(|_| is_trusted) {
        let key_path = args.key.as_ref().unwrap_or(path);
        let key = PrivateKey::from_pem(&read(key_path)?)
            .map_err(|_| format!("{}: no PEM private key found", key_path.display()))?;
        tls = tls.client_cert(Some(ClientCert::new_with_certs(&certificates(path)?, key)));
    }
    let mut config = Agent::config_builder()
        .tls_config(tls.build())
        .timeout_global(Some(args.timeout))
        .http_status_as_error(false)
        .max_redirects(0)
        .user_agent(concat!("gdump/", env!("CARGO_PKG_VERSION")));
    if url.is_loopback() {
        config = config.proxy(None);
    }
    Ok(config.build().into())
}

/// The headers asked for. An error never repeats one, since it may hold a secret.
pub(super) fn headers(args: &HttpArgs) -> Result<Vec<(HeaderName, HeaderValue)>, String> {
    let mut lines = Vec::new();
    for header in &args.header {
        match header.strip_prefix('@') {
            Some(path) => lines.extend(
                String::from_utf8_lossy(&read(Path::new(path))?).lines().map(str::to_owned),
            ),
            None => lines.push(header.clone()),
        }
    }
    let parse = |line: &String| {
        let (name, value) = line.split_once(':')?;
        Some((name.trim().parse().ok()?, value.trim().parse().ok()?))
    };
    lines
        .iter()
        .filter(|line| !line.trim().is_empty())
        .map(|line| {
            parse(line).ok_or_else(|| "a --header is not of the form 'Name: value'".to_owned())
        })
        .collect()
}
