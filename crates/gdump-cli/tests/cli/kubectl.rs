//! Pod objects, and a shell script in the place of kubectl.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

/// A running pod with one container. Its address is the one that `.ci/cluster` serves.
pub fn pod(name: &str, mut container: Value) -> Value {
    container["name"] = "app".into();
    container["image"] = "app".into();
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "namespace": "shop", "labels": {"app": "web"}},
        "spec": {"containers": [container]},
        "status": {"phase": "Running", "podIP": "192.0.2.2", "podIPs": [{"ip": "192.0.2.2"}]},
    })
}

pub fn with_port(name: &str, number: u16) -> Value {
    json!({"ports": [{"name": name, "containerPort": number}]})
}

pub fn crash_looping(name: &str) -> Value {
    let mut pod = pod(name, with_port("pprof", 6060));
    pod["status"]["containerStatuses"] = json!([status("app", 3, backing_off())]);
    pod
}

/// A pod whose first container is a sidecar, with pprof on 6060. That of `app` is on `port`.
pub fn with_sidecar(name: &str, port: u16) -> Value {
    let mut pod = pod(name, with_port("pprof", port));
    let mut sidecar = with_port("mesh-pprof", 6060);
    (sidecar["name"], sidecar["image"]) = ("mesh".into(), "mesh".into());
    pod["spec"]["containers"].as_array_mut().unwrap().insert(0, sidecar);
    pod
}

pub fn defaulting_to_app(mut pod: Value) -> Value {
    pod["metadata"]["annotations"] = json!({"kubectl.kubernetes.io/default-container": "app"});
    pod
}

pub fn status(container: &str, restarts: u64, state: Value) -> Value {
    json!({"name": container, "image": "app", "imageID": "", "ready": false, "restartCount": restarts, "state": state})
}

pub fn backing_off() -> Value {
    json!({"waiting": {"reason": "CrashLoopBackOff"}})
}

/// The pod of each dump in a report.
pub fn pods_of(report: &Value) -> Vec<String> {
    let pod = |source: &Value| source.as_str().unwrap().split(" (").next().unwrap().to_owned();
    each(&report["dumps"], "source").iter().map(pod).collect()
}

pub struct StandIn {
    pub scratch: Scratch,
}

impl StandIn {
    /// The script finds the folder of its files in `$here`.
    pub fn new(script: &str) -> Self {
        let scratch = Scratch::new();
        let head = format!("#!/bin/sh\nhere='{}'\necho \"$*\" >>$here/calls\n", scratch.root());
        // A file that this process wrote could still be open in a child, and so not be executable.
        let source = scratch.write("script", head + script);
        run(Command::new("cp").args([&source, &scratch.path("kubectl")])).exits(0);
        std::fs::set_permissions(scratch.path("kubectl"), PermissionsExt::from_mode(0o755))
            .unwrap();
        Self { scratch }
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = command(args);
        command.env("PATH", format!("{}:{}", self.scratch.root(), std::env::var("PATH").unwrap()));
        command
    }

    pub fn gdump(&self, args: &[&str]) -> Run {
        run(&mut self.command(args))
    }

    /// The lines that the script wrote to a file. `calls` has its arguments.
    pub fn lines(&self, name: &str) -> Vec<String> {
        let text = std::fs::read_to_string(self.scratch.path(name)).unwrap_or_default();
        text.lines().map(Into::into).collect()
    }

    /// The script wrote `count` process ids to `forwards`, and all of those have ended.
    #[track_caller]
    pub fn assert_forwards_ended(&self, count: usize) {
        let ids = self.lines("forwards");
        assert_eq!(ids.len(), count);
        assert!(!ids.iter().any(|id| is_running(id)));
    }
}

pub fn is_running(id: &str) -> bool {
    let state = match std::fs::read_to_string(format!("/proc/{id}/stat")) {
        Ok(stat) => stat.rsplit(") ").next().unwrap().to_owned(),
        Err(_) if cfg!(target_os = "linux") => return false,
        Err(_) => run(Command::new("ps").args(["-o", "state=", "-p", id])).out,
    };
    !state.is_empty() && !state.starts_with('Z')
}
