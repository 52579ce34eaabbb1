//! Builds the HTTP client and the headers from the options.

use std::path::Path;
use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use rustls::sign::CertifiedKey;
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

/// A client certificate with its key. ureq panics on a pair that rustls rejects, so it is tried here.
fn identity(path: &Path, key_path: &Path, provider: &CryptoProvider) -> Result<ClientCert, String> {
    let (chain, pem) = (certificates(path)?, read(key_path)?);
    let (Ok(key), Ok(der)) = (PrivateKey::from_pem(&pem), PrivateKeyDer::from_pem_slice(&pem))
    else {
        return Err(format!(
            "{}: no unencrypted PEM private key found; name its file with --key",
            key_path.display()
        ));
    };
    let chain_der = chain.iter().map(|certificate| certificate.der().to_vec().into()).collect();
    CertifiedKey::from_der(chain_der, der, provider).map_err(|error| {
        let (path, key_path) = (path.display(), key_path.display());
        format!("{path} cannot be used with the key in {key_path} ({error})")
    })?;
    Ok(ClientCert::new_with_certs(&chain, key))
}

/// A client for one request. The client certificate is a credential, so it is used only if trusted.
pub(super) fn agent(url: &Url, args: &HttpArgs, is_trusted: bool) -> Result<Agent, String> {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but the alternative is a long C build"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let mut tls = TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::clone(&provider));
    if let Some(path) = &args.cacert {
        tls = tls.root_certs(RootCerts::new_with_certs(&certificates(path)?));
    }
    if let Some(path) = args.cert.as_ref().filter(|_| is_trusted) {
        let key_path = args.key.as_ref().unwrap_or(path);
        tls = tls.client_cert(Some(identity(path, key_path, &provider)?));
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
