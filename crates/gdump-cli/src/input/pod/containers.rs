//! Chooses the container of a pod, and says what has become of one that is not running.

use gdump::display::counted;

use super::manifest::{Container, Manifest, Stop};
use super::ports;
use crate::args::PodArgs;
use crate::input::retype;

const DEFAULT_ANNOTATION: &str = "kubectl.kubernetes.io/default-container";

pub struct Choice<'a> {
    pub container: &'a Container,
    /// Whether it was chosen only for being the first.
    pub is_guess: bool,
}

/// That of `-c`, else of `--port`, else as kubectl does: that of the annotation, else the first.
pub fn choose<'a>(pod: &'a Manifest, args: &PodArgs) -> Result<Choice<'a>, String> {
    let chosen = |container| Ok(Choice { container, is_guess: false });
    if let Some(name) = &args.container {
        return match pod.container(name) {
            Some(container) => chosen(container),
            None => Err(format!("there is no container {name}; -c takes {}", names(pod))),
        };
    }
    let annotated = pod.metadata.annotations.get(DEFAULT_ANNOTATION);
    let annotated = annotated.and_then(|name| pod.container(name));
    let default = annotated.or(pod.spec.containers.first()).ok_or("the pod has no container")?;
    let has_the_port = |it| args.port.is_some_and(|number| ports::is_claimed_by(it, number));
    match args.port.and_then(|number| ports::owner(pod, default, number)) {
        Some(owner) => chosen(owner),
        None => Ok(Choice {
            container: default,
            is_guess: annotated.is_none() && !has_the_port(default),
        }),
    }
}

pub fn names(pod: &Manifest) -> String {
    let names: Vec<&str> = pod.containers().map(|container| container.name.as_str()).collect();
    names.join(", ")
}

/// Why a container has no process to ask, and what to do instead.
pub fn why_not_running(pod: &Manifest, container: &Container, args: &PodArgs) -> Option<String> {
    if pod.is_running(container) {
        return None;
    }
    if let Some(crash) = crash(pod, container, args) {
        return Some(crash);
    }
    let state = pod.status_of(container).map(|status| &status.state);
    let ended = state.and_then(|state| state.terminated.as_ref());
    let stop = ended.or(state.and_then(|state| state.waiting.as_ref()));
    let reason = stop.map(|stop| &stop.reason).filter(|reason| !reason.is_empty());
    let reason = reason.unwrap_or(&pod.status.phase);

    let inits = &pod.spec.init_containers;
    let advice = if ended.is_some() {
        format!("its log may have a dump: {}", logs(pod, container, "", args))
    } else if let Some(step) = inits.iter().find(|it| pod.is_init_step(it) && pod.is_running(it)) {
        format!("it waits for the init container {0}, whose dump -c {0} takes", step.name)
    } else if let Some(crash) = inits.iter().find_map(|init| crash(pod, init, args)) {
        crash
    } else {
        format!("`kubectl describe pod {}` says why", pod_words(pod, args))
    };
    Some(format!("the container {} is not running ({reason}); {advice}", container.name))
}

/// That a container is down after a crash, and how to read its last words.
pub fn crash(pod: &Manifest, container: &Container, args: &PodArgs) -> Option<String> {
    let status = pod.status_of(container)?;
    let last = status.last_state.terminated.as_ref();
    let (how, option) = match (&status.state.terminated, &status.state.waiting) {
        (Some(end), _) if end.exit_code != 0 || end.reason == "Error" => (ending(end), ""),
        (None, Some(wait)) if status.restart_count > 0 || last.is_some() => {
            let after = last.map(|end| format!(", after {}", ending(end))).unwrap_or_default();
            (format!("{}{after}", wait.reason), " --previous")
        }
        _ => return None,
    };
    Some(format!(
        "the container {} has crashed ({how}); its log may have the dump: {}",
        container.name,
        logs(pod, container, option, args)
    ))
}

/// That a container which runs now has run before. One that crashes in a loop is often up.
pub fn restarts(pod: &Manifest, container: &Container, args: &PodArgs) -> Option<String> {
    let status = pod.status_of(container).filter(|status| status.restart_count > 0)?;
    let what = match &status.last_state.terminated {
        Some(end) if end.exit_code != 0 => format!("crashed ({})", ending(end)),
        _ => "ended".into(),
    };
    Some(format!(
        "the container {} {what} before this run, and has had {}; its previous log may have a dump: {}",
        container.name,
        counted(status.restart_count, "restart"),
        logs(pod, container, " --previous", args)
    ))
}

fn ending(end: &Stop) -> String {
    match end.reason.as_str() {
        "" => format!("exit status {}", end.exit_code),
        reason => format!("{reason} with exit status {}", end.exit_code),
    }
}

fn logs(pod: &Manifest, container: &Container, option: &str, args: &PodArgs) -> String {
    let (pod, container) = (pod_words(pod, args), retype::option("-c", &container.name));
    format!("kubectl logs{option} {pod} {container} | gdump summarize")
}

/// What names the pod to kubectl, in the cluster that gdump asked.
fn pod_words(pod: &Manifest, args: &PodArgs) -> String {
    let mut words = vec![retype::option("-n", &pod.metadata.namespace), pod.metadata.name.clone()];
    words.extend(retype::cluster(args));
    words.join(" ")
}
