//! What the errors of the HTTP and TLS libraries mean to a user.

use std::error::Error;
use std::io;
use std::time::Duration;

use reqwest::StatusCode;
use rustls::{AlertDescription, CertificateError};

use crate::failure::plain;
use crate::input::MissKind;

/// Why a request gave no body.
#[derive(Debug, thiserror::Error)]
pub enum HttpError {
    /// A file, a header or a proxy variable cannot be used.
    #[error("{0}")]
    Setup(String),
    #[error("no answer within {0:?}")]
    TimedOut(Duration),
    #[error("the server closed the connection")]
    HungUp,
    #[error("the server does not speak TLS")]
    NoTls,
    #[error("the server's certificate is from an unknown authority")]
    UnknownAuthority,
    #[error("the server's certificate is self-signed, or is an authority's")]
    SelfSigned,
    #[error("the server's certificate is not accepted: {0}")]
    BadCertificate(String),
    #[error("the server wants a client certificate that it trusts")]
    NeedsCertificate,
    #[error("the server answered {0}")]
    Status(StatusCode),
    #[error("redirected to {origin}, which gets no credentials and answered {status}")]
    Elsewhere { origin: String, status: StatusCode },
    #[error("more than {0} redirects")]
    TooManyRedirects(usize),
    #[error("no connection through the proxy {proxy}: {cause}")]
    Proxy { proxy: String, cause: String },
    #[error("{0}")]
    Other(String),
}

impl HttpError {
    pub(super) fn of(error: &reqwest::Error, timeout: Duration, proxy: Option<String>) -> Self {
        if error.is_timeout() {
            return Self::TimedOut(timeout);
        }
        match find::<rustls::Error>(error) {
            Some(rustls::Error::InvalidCertificate(why)) => return Self::of_certificate(why),
            Some(rustls::Error::AlertReceived(
                AlertDescription::CertificateRequired
                | AlertDescription::BadCertificate
                | AlertDescription::UnknownCA,
            )) => return Self::NeedsCertificate,
            Some(rustls::Error::InvalidMessage(_)) => return Self::NoTls,
            _ => {}
        }
        match proxy {
            Some(proxy) if error.is_connect() => Self::Proxy { proxy, cause: root_cause(error) },
            _ if has_hung_up(error) => Self::HungUp,
            _ => Self::Other(root_cause(error)),
        }
    }

    fn of_certificate(why: &CertificateError) -> Self {
        let cause = match why {
            // The second is what another authority of the same name gives.
            CertificateError::UnknownIssuer | CertificateError::BadSignature => {
                return Self::UnknownAuthority;
            }
            CertificateError::Expired => "it has expired".into(),
            CertificateError::NotValidYet => "it is not valid yet".into(),

            CertificateError::NotValidForNameContext { expected, presented }
                if presented.is_empty() =>
            {
                format!("it has no subjectAltName for {}", expected.to_str())
            }
            CertificateError::Other(other) => match other.0.downcast_ref() {
                Some(webpki::Error::CaUsedAsEndEntity) => return Self::SelfSigned,
                Some(webpki::Error::UnsupportedCertVersion) => {
                    "it is of X.509 version 1, which gdump's TLS library cannot verify; issue it \
                     again with a subjectAltName"
                        .into()
                }
                _ => other.to_string(),
            },
            why => why.to_string(),
        };
        Self::BadCertificate(cause)
    }

    pub(super) fn kind(&self) -> MissKind {
        match self {
            Self::Setup(_) => MissKind::Lasting,
            Self::NoTls
            | Self::UnknownAuthority
            | Self::BadCertificate(_)
            | Self::SelfSigned
            | Self::NeedsCertificate
            | Self::Status(
                StatusCode::UNAUTHORIZED
                | StatusCode::FORBIDDEN
                | StatusCode::PROXY_AUTHENTICATION_REQUIRED,
            ) => MissKind::Refused,
            _ => MissKind::Broken,
        }
    }

    /// The error, and what someone who named the URL can do about it.
    pub fn with_advice(&self) -> String {
        let advice = match self {
            Self::TimedOut(_) => "--timeout allows longer",
            Self::HungUp => "check the port, and whether it speaks http or https",
            Self::NoTls => "try http://",
            Self::UnknownAuthority => "name that with --cacert, or skip the check with --insecure",
            Self::SelfSigned => "name that very certificate with --cacert",
            Self::NeedsCertificate => "pass one with --cert and --key",
            Self::Proxy { .. } => "NO_PROXY names the hosts to reach directly",
            Self::Status(status) => match status.as_u16() {
                400 => "if it speaks TLS, start the URL with https://",
                401 => "pass credentials with --header 'Authorization: Bearer ...' or --cert",
                403 => "these credentials, or none, may not read /debug/pprof",
                404 => {
                    "the program may not import net/http/pprof, or may serve it on another port or path"
                }
                407 => "put the user and the password in the proxy's URL",
                _ => return self.to_string(),
            },
            _ => return self.to_string(),
        };
        format!("{self}; {advice}")
    }
}

/// An error that came after the head of the answer.
pub(super) fn of_body(error: &io::Error, timeout: Duration) -> io::Error {
    if find::<reqwest::Error>(error).is_some_and(reqwest::Error::is_timeout) {
        let cause =
            format!("the answer was not complete within {timeout:?}; --timeout allows longer");
        return io::Error::new(io::ErrorKind::TimedOut, cause);
    }
    io::Error::other(format!("the answer broke off ({})", root_cause(error)))
}

fn has_hung_up(error: &reqwest::Error) -> bool {
    let is_closed = |error: &io::Error| {
        matches!(error.kind(), io::ErrorKind::UnexpectedEof | io::ErrorKind::ConnectionReset)
    };
    find::<hyper::Error>(error).is_some_and(hyper::Error::is_incomplete_message)
        || causes(error).filter_map(|cause| cause.downcast_ref()).any(is_closed)
}

/// The innermost cause, which unlike the outermost does not repeat the URL.
pub(super) fn root_cause(error: &(dyn Error + 'static)) -> String {
    let root = causes(error).last().unwrap_or(error);
    if root.is::<reqwest::Error>() {
        return "the request failed".into();
    }
    root.downcast_ref().map_or_else(|| root.to_string(), plain)
}

fn find<'a, T: Error + 'static>(error: &'a (dyn Error + 'static)) -> Option<&'a T> {
    causes(error).find_map(|cause| cause.downcast_ref())
}

/// An error and its causes. The `source` of an `io::Error` would skip the error that it wraps.
fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| match error.downcast_ref::<io::Error>() {
        Some(error) => Some(error.get_ref()?),
        None => error.source(),
    })
}
