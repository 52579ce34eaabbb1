//! Whom a request trusts, and the certificate that it presents.

use std::path::Path;
use std::sync::Arc;

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};
use x509_cert::Certificate;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::SubjectAltName;

use super::HttpError;
use super::files::{read, unusable};
use crate::args::HttpArgs;

/// The TLS settings of one request. `has_tls` says whether the server or the proxy speaks it.
/// The client certificate is a credential, so it is presented only if the server `is_trusted`.
pub(super) fn config(
    args: &HttpArgs,
    has_tls: bool,
    is_trusted: bool,
) -> Result<ClientConfig, HttpError> {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but the alternative is a long C build"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let trust = match &args.cacert {
        _ if args.insecure => Trust::Anyone,
        Some(path) => named_authorities(path, &provider)?,
        // Plain HTTP must work on a system that has no certificates.
        None if !has_tls => Trust::Nobody,
        None => match rustls_platform_verifier::Verifier::new(provider.clone()) {
            Ok(system) => Trust::Authorities(Arc::new(system), Vec::new()),
            Err(_) => {
                let cause = "the system trusts no certificate authority; name one with --cacert";
                return Err(HttpError::Setup(cause.into()));
            }
        },
    };
    let builder = ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .map_err(|error| HttpError::Setup(format!("TLS cannot be set up: {error}")))?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Verifier { trust, provider: provider.clone() }));
    let Some(path) = args.cert.as_deref().filter(|_| is_trusted) else {
        return Ok(builder.with_no_client_auth());
    };
    let identity = identity(path, args.key.as_deref().unwrap_or(path), &provider)?;
    Ok(builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))))
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, HttpError> {
    match CertificateDer::pem_slice_iter(&read(path)?).collect::<Result<Vec<_>, _>>() {
        Ok(found) if !found.is_empty() => Ok(found),
        _ => Err(unusable(path, "no PEM certificate found")),
    }
}

fn named_authorities(path: &Path, provider: &Arc<CryptoProvider>) -> Result<Trust, HttpError> {
    let named = certificates(path)?;
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(named.iter().cloned());
    match WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone()).build() {
        Ok(verifier) => Ok(Trust::Authorities(verifier, named)),
        Err(_) => Err(unusable(path, "the certificate is broken")),
    }
}

/// A client certificate with its key. The TLS library's own check that they belong together
/// cannot read version 1, which `openssl x509 -req` writes and servers accept.
fn identity(
    path: &Path,
    key_path: &Path,
    provider: &CryptoProvider,
) -> Result<CertifiedKey, HttpError> {
    let chain = certificates(path)?;
    let key = PrivateKeyDer::from_pem_slice(&read(key_path)?).map_err(|_| {
        unusable(key_path, "no unencrypted PEM private key found; name its file with --key")
    })?;
    let key = provider.key_provider.load_private_key(key).map_err(|_| {
        unusable(key_path, "the key is not RSA of 2048 to 4096 bits, P-256, P-384 or Ed25519")
    })?;
    let public_key = Certificate::from_der(&chain[0])
        .and_then(|it| it.tbs_certificate().subject_public_key_info().to_der())
        .map_err(|_| unusable(path, "the certificate is broken"))?;
    if key.public_key().is_some_and(|own| *own != *public_key) {
        return Err(unusable(path, &format!("it is not for the key in {}", key_path.display())));
    }
    Ok(CertifiedKey::new(chain, key))
}

#[derive(Debug)]
enum Trust {
    Anyone,
    Nobody,
    /// With the certificates that `--cacert` names, any of which may be the server's own.
    Authorities(Arc<dyn ServerCertVerifier>, Vec<CertificateDer<'static>>),
}

/// Accepts what curl does beyond the rules of the web: a named certificate that is its own
/// authority, and a common name in a certificate that has no other. `openssl req -x509` makes both.
#[derive(Debug)]
struct Verifier {
    trust: Trust,
    provider: Arc<CryptoProvider>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let (authorities, named) = match &self.trust {
            Trust::Anyone => return Ok(ServerCertVerified::assertion()),
            Trust::Nobody => return Err(CertificateError::UnknownIssuer.into()),
            Trust::Authorities(authorities, named) => (authorities, named),
        };
        let checked = if named.contains(own) {
            verify_named(own, name, now)
        } else {
            authorities.verify_server_cert(own, intermediates, name, ocsp, now)
        };
        // The name is checked last, so all else holds.
        match checked {
            Err(Error::InvalidCertificate(CertificateError::NotValidForNameContext { .. }))
                if !named.is_empty() && only_name(own).is_some_and(|it| is_name(&it, name)) =>
            {
                Ok(ServerCertVerified::assertion())
            }
            checked => checked,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if matches!(self.trust, Trust::Anyone) {
            return Ok(HandshakeSignatureValid::assertion());
        }
        verify_tls12_signature(
            message,
            own,
            signed,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if matches!(self.trust, Trust::Anyone) {
            return Ok(HandshakeSignatureValid::assertion());
        }
        verify_tls13_signature(
            message,
            own,
            signed,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}

/// Checks the dates and the name of a certificate that the user has named, and so vouches for.
fn verify_named(
    own: &CertificateDer<'_>,
    name: &ServerName<'_>,
    now: UnixTime,
) -> Result<ServerCertVerified, Error> {
    let certificate = Certificate::from_der(own).map_err(|_| CertificateError::BadEncoding)?;
    let validity = certificate.tbs_certificate().validity();
    if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
        return Err(CertificateError::NotValidYet.into());
    }
    if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
        return Err(CertificateError::Expired.into());
    }
    rustls::client::verify_server_name(&ParsedCertificate::try_from(own)?, name)?;
    Ok(ServerCertVerified::assertion())
}

/// The common name of a certificate that has no alternative names.
fn only_name(own: &CertificateDer<'_>) -> Option<String> {
    let certificate = Certificate::from_der(own).ok()?;
    let content = certificate.tbs_certificate();
    if content.get_extension::<SubjectAltName>().ok()?.is_some() {
        return None;
    }
    Some(content.subject().common_name().ok()??.value().into_owned())
}

fn is_name(common_name: &str, name: &ServerName<'_>) -> bool {
    let name = name.to_str();
    match (common_name.strip_prefix("*."), name.split_once('.')) {
        (Some(domain), Some((_, rest))) if domain.contains(|c: char| c.is_alphabetic()) => {
            domain.eq_ignore_ascii_case(rest)
        }
        _ => common_name.eq_ignore_ascii_case(&name),
    }
}
