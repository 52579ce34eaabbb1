//! The pods of a Deployment, a StatefulSet or the like.

use std::sync::Mutex;

use serde::Deserialize;
use serde_json::Value;

use super::kubectl::Kubectl;
use super::manifest::{List, Manifest, Object};
use super::{Pod, is_name};
use crate::args::ReadArgs;
use crate::input::Miss;
use crate::input::process::lock;
use crate::input::taken::Fetched;

/// The kinds that `kubectl logs` takes, each with its short name.
const KINDS: [(&str, &str); 7] = [
    ("deployment", "deploy"),
    ("statefulset", "sts"),
    ("daemonset", "ds"),
    ("replicaset", "rs"),
    ("replicationcontroller", "rc"),
    ("job", "job"),
    ("service", "svc"),
];
/// What may follow a kind, as in the output of `kubectl get -o name`.
const GROUPS: [&str; 4] = ["apps", "v1.apps", "batch", "v1.batch"];

#[derive(Debug)]
pub struct Workload {
    pub kind: &'static str,
    pub name: String,
    /// The pod that gave the last sample.
    followed: Mutex<Option<Pod>>,
}

#[derive(Deserialize)]
struct Spec {
    #[serde(default)]
    selector: Value,
}

impl Workload {
    /// The workload of `deploy/NAME`, in any of kubectl's spellings.
    pub fn named(argument: &str) -> Option<Self> {
        let (word, name) = argument.split_once('/').filter(|(_, name)| is_name(name))?;
        let word = word.to_ascii_lowercase();
        let word = match word.split_once('.') {
            Some((word, group)) if GROUPS.contains(&group) => word,
            _ => &word,
        };
        let is_meant = |&(kind, short): &(&str, &str)| {
            word == short || word.strip_suffix('s').unwrap_or(word) == kind
        };
        let (kind, _) = KINDS.into_iter().find(is_meant)?;
        Some(Self { kind, name: name.to_owned(), followed: Mutex::default() })
    }

    /// Its pods. There is at least one.
    pub fn pods(&self, args: &ReadArgs) -> Result<Vec<Pod>, Miss> {
        let object: Object<Spec> = Kubectl::new(args).named(self.kind, &self.name)?;
        let selector = selector(&object.spec.selector);
        // An empty selector would match every pod.
        if selector.is_empty() {
            return Err(Miss::broken(&self.name, "it has no selector, and so no pods of its own"));
        }
        let kubectl = Kubectl::within(args, &object.metadata.namespace);
        let mut list: List<Manifest> = kubectl.get("pods", &format!("--selector={selector}"))?;
        list.items.retain(|pod| self.may_own(pod));
        if list.items.is_empty() {
            return Err(Miss::broken(&self.name, "it has no pods"));
        }
        Ok(list.items.into_iter().map(Pod::listed).collect())
    }

    /// A dump of one pod, which is the same one for as long as it exists.
    pub fn fetch(&self, args: &ReadArgs) -> Result<Fetched, Miss> {
        let name = format!("{}/{}", self.kind, self.name);
        let mut pods = self.pods(args).map_err(|miss| Miss { name: name.clone(), ..miss })?;
        let count = pods.len();
        let mut followed = lock(&self.followed);
        followed.take_if(|pod| pods.iter().all(|listed| listed.name != pod.name));
        let pod = followed.get_or_insert_with(|| {
            let running = pods.iter().position(|pod| !pod.is_listed_as_stopped(args));
            pods.swap_remove(running.unwrap_or(0))
        });
        let mut fetched = pod.fetch(args)?;
        if count > 1 {
            fetched.notices.push(format!("this is one of the {count} pods of {name}"));
        }
        Ok(fetched)
    }

    /// A selector can also match the pods of another workload, such as a canary or a job.
    fn may_own(&self, pod: &Manifest) -> bool {
        let owner = pod.metadata.owner_references.iter().find(|owner| owner.controller);
        match (self.kind, owner) {
            ("service", _) | (_, None) => true,
            // Its ReplicaSets are named NAME-HASH.
            ("deployment", Some(owner)) => {
                owner.kind == "ReplicaSet"
                    && owner.name.rsplit_once('-').is_some_and(|(name, _)| name == self.name)
            }
            (kind, Some(owner)) => owner.kind.eq_ignore_ascii_case(kind) && owner.name == self.name,
        }
    }
}

/// A selector as `-l` takes it. That of a Service or a ReplicationController is only its labels.
fn selector(selector: &Value) -> String {
    let mut terms = Vec::new();
    for (key, value) in
        selector.get("matchLabels").unwrap_or(selector).as_object().into_iter().flatten()
    {
        terms.extend(value.as_str().map(|value| format!("{key}={value}")));
    }
    for term in selector["matchExpressions"].as_array().into_iter().flatten() {
        let key = term["key"].as_str().unwrap_or_default();
        let values = term["values"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let values = values.collect::<Vec<_>>().join(",");
        terms.push(match term["operator"].as_str() {
            Some("In") => format!("{key} in ({values})"),
            Some("NotIn") => format!("{key} notin ({values})"),
            Some("DoesNotExist") => format!("!{key}"),
            _ => key.to_owned(),
        });
    }
    terms.join(",")
}
