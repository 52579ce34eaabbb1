//! The two ways to a port of a pod: the API server's proxy, and a port-forward.

use std::io::{self, BufRead, BufReader};
use std::time::Duration;

use reqwest::StatusCode;

use super::kubectl::{Kubectl, is_denial};
use super::manifest::Manifest;
use super::ports::Port;
use crate::args::HttpArgs;
use crate::failure::plain;
use crate::input::http::{self, HttpError, Url};
use crate::input::pprof::{self, Answer, Chooser, Level, read_answer};
use crate::input::process::Process;

/// Firewalls often drop the proxy's packets, so it is doubted after this part of `--timeout`.
const PROXY_PATIENCE_DIVISOR: u32 = 8;
/// A page that costs the process nothing.
const PROBE_PATH: &str = "/debug/pprof/symbol";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Proxy,
    Forward,
}

pub enum Trouble {
    /// This port does not serve pprof, but another may.
    NoPprof(String),
    Other(String),
}

/// Why the proxy gave nothing.
enum ProxyFailure {
    Denied,
    /// Nothing listens on the pod's own address.
    Refused,
    Unusable,
    /// A port-forward would fare no better.
    Final(Trouble),
}

impl Trouble {
    fn into_cause(self) -> String {
        let (Self::NoPprof(cause) | Self::Other(cause)) = self;
        cause
    }
}

/// Takes a dump. `route` is the first to try, and becomes the one that is worth trying next time.
pub fn fetch(
    kubectl: &Kubectl<'_>,
    pod: &Manifest,
    port: Port,
    route: &mut Route,
    chooser: &Chooser,
) -> Result<Answer, Trouble> {
    let mut proxy_failure = None;
    if *route == Route::Proxy && !port.is_loopback {
        let proxy = Proxy { kubectl, pod, port: port.number };
        match proxy.profile() {
            Ok(profile) => return Ok(chooser.choose(checked(profile)?, || proxy.full_dump())),
            Err(ProxyFailure::Final(trouble)) => return Err(trouble),
            Err(failure) => proxy_failure = Some(failure),
        }
    }
    let is_refused = matches!(proxy_failure, Some(ProxyFailure::Refused));
    let (forward, local_port) = match start_forward(kubectl, pod, port.number) {
        Ok(started) => started,
        Err(complaint) => {
            let namespace = &pod.metadata.namespace;
            let cause = match proxy_failure {
                _ if !is_denial(&complaint) => format!("kubectl port-forward failed: {complaint}"),
                Some(ProxyFailure::Denied) => format!(
                    "permission refused; ask for a role that may get pods/proxy or create pods/portforward in the namespace {namespace}"
                ),
                _ => format!(
                    "permission refused; to reach the pod's loopback, ask for a role that may create pods/portforward in the namespace {namespace}"
                ),
            };
            if is_refused {
                return Err(Trouble::NoPprof(format!("closed on the pod's address, and {cause}")));
            }
            return Err(Trouble::Other(cause));
        }
    };
    let ask = |level| through_forward(kubectl, &forward, local_port, level);
    let profile = ask(Level::Profile).and_then(checked);
    if profile.is_ok() || !is_refused {
        *route = Route::Forward;
    }
    Ok(chooser.choose(profile?, || ask(Level::Full).map_err(Trouble::into_cause)))
}

struct Proxy<'a> {
    kubectl: &'a Kubectl<'a>,
    pod: &'a Manifest,
    port: u16,
}

impl Proxy<'_> {
    fn start(&self, path: &str) -> Result<Process, String> {
        let (namespace, name) = (&self.pod.metadata.namespace, &self.pod.metadata.name);
        let path = format!("/api/v1/namespaces/{namespace}/pods/{name}:{}/proxy{path}", self.port);
        self.kubectl.start(&["get", "--raw", &path]).map_err(|miss| miss.cause)
    }

    fn profile(&self) -> Result<Vec<u8>, ProxyFailure> {
        let give_up = |cause| ProxyFailure::Final(Trouble::Other(cause));
        let patience = self.kubectl.args.http.timeout / PROXY_PATIENCE_DIVISOR;
        let mut process =
            self.start(&format!("{}?{}", pprof::PATH, Level::Profile)).map_err(give_up)?;
        // Silence may mean a firewall or a slow pod, and a slow pod must not be asked again.
        if !process.answers_within(patience)
            && !self.start(PROBE_PATH).is_ok_and(|mut probe| probe.answers_within(patience))
            && !process.answers_within(Duration::ZERO)
        {
            return Err(ProxyFailure::Unusable);
        }
        if let Some(answer) = output(&mut process).map_err(give_up)? {
            return Ok(answer);
        }

        let complaint = process.complaint();
        Err(if is_denial(&complaint) {
            ProxyFailure::Denied
        } else if complaint.contains("(NotFound)") {
            ProxyFailure::Final(Trouble::NoPprof("it does not serve /debug/pprof".into()))
        } else if complaint.contains("connection refused") {
            ProxyFailure::Refused
        } else {
            ProxyFailure::Unusable
        })
    }

    fn full_dump(&self) -> Result<Vec<u8>, String> {
        let mut process = self.start(&format!("{}?{}", pprof::PATH, Level::Full))?;
        output(&mut process)?.ok_or_else(|| format!("kubectl failed: {}", process.complaint()))
    }
}

/// What kubectl printed, unless it failed.
fn output(process: &mut Process) -> Result<Option<Vec<u8>>, String> {
    let mut answer = Vec::new();
    let status = read_answer(process, &mut answer).and_then(|()| process.finish());
    Ok(status.map_err(|error| plain(&error))?.success().then_some(answer))
}

/// Gives the running forward and its port on 127.0.0.1, or kubectl's complaint.
fn start_forward(
    kubectl: &Kubectl<'_>,
    pod: &Manifest,
    port: u16,
) -> Result<(Process, u16), String> {
    let (pod, ports) = (format!("pod/{}", pod.metadata.name), format!(":{port}"));
    let mut process = kubectl
        .start(&["port-forward", "--address=127.0.0.1", &pod, &ports])
        .map_err(|miss| miss.cause)?;
    let mut local_port = None;
    for line in BufReader::new(&mut process).lines() {
        let line = line.map_err(|error| plain(&error))?;
        if let Some(rest) = line.strip_prefix("Forwarding from 127.0.0.1:") {
            local_port = rest.split(' ').next().and_then(|number| number.parse().ok());
            break;
        }
    }
    match local_port {
        Some(local_port) => Ok((process, local_port)),
        None => Err(process.complaint()),
    }
}

fn through_forward(
    kubectl: &Kubectl<'_>,
    forward: &Process,
    local_port: u16,
    level: Level,
) -> Result<Vec<u8>, Trouble> {
    let url = Url::parse(&format!("http://127.0.0.1:{local_port}{}?{level}", pprof::PATH))
        .map_err(|failure| Trouble::Other(failure.to_string()))?;
    // Headers and certificates are meant for the URLs that the user named.
    let args = HttpArgs { timeout: kubectl.args.http.timeout, ..HttpArgs::default() };
    let no_pprof = |cause: String| {
        if !forward.complaint().is_empty() && forward.has_said("connection refused") {
            return Trouble::NoPprof("nothing listens".into());
        }
        Trouble::NoPprof(cause)
    };
    let mut body = http::get(&url, &args).map_err(|error| match error {
        HttpError::TimedOut(_) => Trouble::Other(error.with_advice()),
        HttpError::Status(StatusCode::NOT_FOUND) => {
            Trouble::NoPprof("it does not serve /debug/pprof".into())
        }
        _ => no_pprof(error.to_string()),
    })?;
    let mut answer = Vec::new();
    match read_answer(&mut body, &mut answer) {
        Ok(()) => Ok(answer),
        Err(error) if error.kind() == io::ErrorKind::TimedOut => Err(Trouble::Other(plain(&error))),
        Err(error) => Err(no_pprof(plain(&error))),
    }
}

fn checked(answer: Vec<u8>) -> Result<Vec<u8>, Trouble> {
    if pprof::is_dump(&answer) {
        return Ok(answer);
    }
    Err(Trouble::NoPprof("its answer is not a dump".into()))
}
