//! Takes a dump from a pod, through the user's own kubectl.

mod containers;
mod kubectl;
mod manifest;
mod ports;
mod routes;
mod settings;
mod workload;

use std::iter::once;
use std::sync::{Mutex, OnceLock};

use gdump::display::counted;

use self::containers::Choice;
use self::kubectl::Kubectl;
use self::manifest::{Container, List, Manifest};
use self::ports::Port;
use self::routes::{Route, Trouble};
pub use self::workload::Workload;
use super::pprof::{Answer, Chooser};
use super::process::lock;
use super::taken::Fetched;
use super::{Miss, MissKind};
use crate::args::{PodArgs, ReadArgs};
use crate::failure::Failure;

#[derive(Debug)]
pub struct Pod {
    pub name: String,
    /// Known once kubectl has found the pod.
    namespace: OnceLock<String>,
    /// What a listing said of it. It is used once, since a pod changes under `watch`.
    listed: Mutex<Option<Manifest>>,
    /// The port and the route that gave the last dump.
    last_way: Mutex<Option<(Port, Route)>>,
    chooser: Chooser,
}

/// The pods that a label selector matches. There is at least one.
pub fn matching(selector: &str, args: &ReadArgs) -> Result<Vec<Pod>, Failure> {
    let fail = |cause| Failure::about(format!("-l {selector}"), cause);
    let kubectl = Kubectl::new(args);
    let list: List<Manifest> =
        kubectl.get("pods", &format!("--selector={selector}")).map_err(|miss| fail(miss.cause))?;
    if list.items.is_empty() {
        return Err(fail(format!("no pod matches{}", kubectl.where_to_look())));
    }
    Ok(list.items.into_iter().map(Pod::listed).collect())
}

/// Whether Kubernetes allows this name.
fn is_name(name: &str) -> bool {
    let is_alphanumeric = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    name.starts_with(is_alphanumeric)
        && name.chars().all(|c| is_alphanumeric(c) || c == '-' || c == '.')
}

impl Pod {
    fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            namespace: OnceLock::new(),
            listed: Mutex::default(),
            last_way: Mutex::default(),
            chooser: Chooser::default(),
        }
    }

    fn listed(manifest: Manifest) -> Self {
        let pod = Self::new(&manifest.metadata.name);
        let namespace = manifest.metadata.namespace.clone().into();
        Self { namespace, listed: Mutex::new(Some(manifest)), ..pod }
    }

    /// The pod of `pod/NAME`, in any of kubectl's spellings.
    pub fn named(argument: &str) -> Option<Self> {
        let (kind, name) = argument.split_once('/')?;
        let is_pod = ["pod", "pods", "po"].iter().any(|word| kind.eq_ignore_ascii_case(word));
        (is_pod && is_name(name)).then(|| Self::new(name))
    }

    /// Whether a listing showed that it has no process to ask.
    pub fn is_listed_as_stopped(&self, args: &ReadArgs) -> bool {
        lock(&self.listed).as_ref().is_some_and(|pod| {
            !containers::choose(pod, &args.pod).is_ok_and(|it| pod.is_running(it.container))
        })
    }

    /// A dump, or one line on why there is none and what to do.
    pub fn fetch(&self, args: &ReadArgs) -> Result<Fetched, Miss> {
        let pod = self.manifest(args);
        let name = match self.namespace.get().filter(|_| args.pod.all_namespaces) {
            Some(namespace) => format!("pod/{} in {namespace}", self.name),
            None => format!("pod/{}", self.name),
        };
        let pod = pod.map_err(|miss| Miss { name: name.clone(), ..miss })?;
        let choice = containers::choose(&pod, &args.pod)
            .map_err(|cause| Miss::new(MissKind::Refused, &name, cause))?;
        let container = choice.container;
        if let Some(cause) = containers::why_not_running(&pod, container, &args.pod) {
            return Err(Miss::new(MissKind::Stopped, &name, cause));
        }
        // If the first container is a sidecar, one of these is the application.
        let rivals = || pod.spec.containers.iter().skip(1).filter(|_| choice.is_guess);
        if let Some(crash) = rivals().find_map(|it| containers::crash(&pod, it, &args.pod)) {
            let cause = format!("{crash}; or -c {} takes the one that runs", container.name);
            return Err(Miss::new(MissKind::Stopped, &name, cause));
        }

        let kubectl = Kubectl::within(args, &pod.metadata.namespace);
        let restarts = |it| containers::restarts(&pod, it, &args.pod);
        let mut remarks: Vec<_> = once(container).chain(rivals()).filter_map(restarts).collect();
        let crashes = pod.others(container).filter_map(|it| containers::crash(&pod, it, &args.pod));
        let (port, answer) = match self.ask_ports(&kubectl, &pod, container) {
            Ok(found) => found,
            Err(cause) => {
                remarks.insert(0, cause);
                remarks.extend(crashes);
                return Err(Miss::broken(&name, remarks.join("; ")));
            }
        };
        let mut name = format!("{name} ({}, {}", place(&pod, container, port), answer.level);
        // A report that finds no fault must not pass for one on the whole pod.
        for other in pod.others(container) {
            if containers::crash(&pod, other, &args.pod).is_some() {
                name += &format!("; {} has crashed", other.name);
            }
        }
        name.push(')');
        let mut fetched = Fetched { notices: remarks, ..Fetched::new(name, answer) };
        fetched.notices.extend(doubt(&pod, &choice, port));
        fetched.notices.extend(crashes);
        Ok(fetched)
    }

    fn manifest(&self, args: &ReadArgs) -> Result<Manifest, Miss> {
        if let Some(manifest) = lock(&self.listed).take() {
            return Ok(manifest);
        }
        let kubectl = match self.namespace.get() {
            Some(namespace) => Kubectl::within(args, namespace),
            None => Kubectl::new(args),
        };
        let manifest: Manifest = kubectl.named("pod", &self.name)?;
        self.namespace.get_or_init(|| manifest.metadata.namespace.clone());
        Ok(manifest)
    }

    /// Looks for the way with the cheap profile, so that a full dump is asked for at most once.
    fn ask_ports(
        &self,
        kubectl: &Kubectl<'_>,
        pod: &Manifest,
        container: &Container,
    ) -> Result<(Port, Answer), String> {
        let args = &kubectl.args.pod;
        if let Some(number) = args.port
            && let Some(owner) = ports::owner(pod, container, number)
        {
            let (owner, chosen) = (&owner.name, &container.name);
            return Err(format!(
                "the spec gives port {number} to the container {owner}, not {chosen}"
            ));
        }
        let (ports, mut route) = match lock(&self.last_way).take() {
            Some((port, route)) => (vec![port], route),
            None => (ports::to_try(pod, container, args.port), Route::Proxy),
        };
        let mut failures = Vec::new();
        for port in ports {
            match routes::fetch(kubectl, pod, port, &mut route, &self.chooser) {
                Ok(answer) => {
                    *lock(&self.last_way) = Some((port, route));
                    return Ok((port, answer));
                }
                Err(Trouble::NoPprof(cause)) => {
                    failures.push(format!("port {}: {cause}", port.number))
                }
                Err(Trouble::Other(cause)) => return Err(cause),
            }
        }
        Err(no_pprof(pod, container, &failures, args))
    }
}

/// Where in its pod a dump is from.
fn place(pod: &Manifest, container: &Container, port: Port) -> String {
    let doubt = if ports::is_surely_of(pod, container, port.number) { "" } else { "probably " };
    let restarts = match pod.status_of(container).map_or(0, |status| status.restart_count) {
        0 => String::new(),
        count => format!(" after {}", counted(count, "restart")),
    };
    format!("{doubt}container {}{restarts}, port {}", container.name, port.number)
}

/// Why the dump may not be the application's.
fn doubt(pod: &Manifest, choice: &Choice<'_>, port: Port) -> Option<String> {
    let names = containers::names(pod);
    if !ports::is_surely_of(pod, choice.container, port.number) {
        return Some(format!(
            "no container names this port, so it could be that of any of {names}"
        ));
    }
    let has_rivals = choice.is_guess && pod.spec.containers.len() > 1;
    has_rivals.then(|| format!("this is the first container of {names}; -c chooses another"))
}

fn no_pprof(pod: &Manifest, container: &Container, failures: &[String], args: &PodArgs) -> String {
    let why = match failures {
        [] if pod.spec.host_network => "it names no port, and is on its node's network".into(),
        [] => "it names no port, and 6060 is another container's".into(),
        _ => failures.join("; "),
    };
    let mut message = format!(
        "no pprof server found in the container {} ({why}); name its port with --port, or turn it \
         on: import net/http/pprof, or set controller-runtime's PprofBindAddress",
        container.name
    );
    if args.container.is_none() && pod.others(container).any(|other| pod.is_running(other)) {
        message += &format!("; -c chooses among {}", containers::names(pod));
    }
    message
}
