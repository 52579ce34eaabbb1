//! As little of a Pod object as gdump needs.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Debug, Deserialize)]
pub struct List<T> {
    pub items: Vec<T>,
}

#[derive(Debug, Deserialize)]
pub struct Object<S> {
    pub metadata: Metadata,
    pub spec: S,
    #[serde(default)]
    pub status: Status,
}

pub type Manifest = Object<Spec>;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub namespace: String,
    #[serde(default)]
    pub annotations: BTreeMap<String, String>,
    #[serde(default)]
    pub owner_references: Vec<Owner>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Owner {
    pub kind: String,
    pub name: String,
    pub controller: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    pub containers: Vec<Container>,
    /// Native sidecars are among these.
    pub init_containers: Vec<Container>,
    ephemeral_containers: Vec<Container>,
    pub host_network: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Container {
    pub name: String,
    pub command: Vec<String>,
    pub args: Vec<String>,
    pub env: Vec<Variable>,
    pub ports: Vec<DeclaredPort>,
    /// `Always` makes an init container a native sidecar.
    pub restart_policy: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Variable {
    pub name: String,
    pub value: String,
    pub value_from: serde_json::Value,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DeclaredPort {
    pub name: String,
    pub container_port: u16,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub phase: String,
    container_statuses: Vec<ContainerStatus>,
    init_container_statuses: Vec<ContainerStatus>,
    ephemeral_container_statuses: Vec<ContainerStatus>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerStatus {
    name: String,
    pub restart_count: u64,
    pub state: State,
    pub last_state: State,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct State {
    pub waiting: Option<Stop>,
    pub terminated: Option<Stop>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Stop {
    pub reason: String,
    pub exit_code: i64,
}

impl Manifest {
    /// Every container, with the ordinary ones first.
    pub fn containers(&self) -> impl Iterator<Item = &Container> {
        let spec = &self.spec;
        spec.containers.iter().chain(&spec.init_containers).chain(&spec.ephemeral_containers)
    }

    pub fn container(&self, name: &str) -> Option<&Container> {
        self.containers().find(|container| container.name == name)
    }

    pub fn others<'a>(&'a self, one: &'a Container) -> impl Iterator<Item = &'a Container> {
        self.containers().filter(|other| other.name != one.name)
    }

    pub fn status_of(&self, container: &Container) -> Option<&ContainerStatus> {
        let status = &self.status;
        let all = status.container_statuses.iter().chain(&status.init_container_statuses);
        all.chain(&status.ephemeral_container_statuses).find(|it| it.name == container.name)
    }

    /// The phase does not tell: a pod whose container crashes in a loop stays Running, and one
    /// whose init container runs is Pending.
    pub fn is_running(&self, container: &Container) -> bool {
        match (self.status.phase.as_str(), self.status_of(container)) {
            ("Failed" | "Succeeded", _) => false,
            (_, Some(it)) => it.state.waiting.is_none() && it.state.terminated.is_none(),
            (phase, None) => phase == "Running",
        }
    }

    /// Whether this is an init container that must end before the next one starts.
    pub fn is_init_step(&self, container: &Container) -> bool {
        container.restart_policy != "Always"
            && self.spec.init_containers.iter().any(|init| init.name == container.name)
    }
}
