//! Runs kubectl, and puts its errors into lines that say what to do.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::process::{Command, Stdio};

use serde::de::DeserializeOwned;

use super::manifest::{List, Object};
use crate::args::ReadArgs;
use crate::failure::plain;
use crate::input::process::Process;
use crate::input::{Miss, MissKind};

const NAME: &str = "kubectl";

pub struct Kubectl<'a> {
    pub args: &'a ReadArgs,
    scope: Scope<'a>,
}

#[derive(Clone, Copy)]
enum Scope<'a> {
    Current,
    Namespace(&'a str),
    All,
}

impl<'a> Kubectl<'a> {
    pub fn new(args: &'a ReadArgs) -> Self {
        let scope = match &args.pod.namespace {
            _ if args.pod.all_namespaces => Scope::All,
            Some(namespace) => Scope::Namespace(namespace),
            None => Scope::Current,
        };
        Self { args, scope }
    }

    pub fn within(args: &'a ReadArgs, namespace: &'a str) -> Self {
        Self { args, scope: Scope::Namespace(namespace) }
    }

    pub fn start(&self, words: &[&str]) -> Result<Process, Miss> {
        let mut command = Command::new(NAME);
        command.args(words);
        if let Some(context) = &self.args.pod.context {
            command.arg(format!("--context={context}"));
        }
        if let Some(path) = &self.args.pod.kubeconfig {
            let mut option = OsString::from("--kubeconfig=");
            option.push(path);
            command.arg(option);
        }
        match self.scope {
            Scope::Current => &mut command,
            Scope::Namespace(namespace) => command.arg(format!("--namespace={namespace}")),
            Scope::All => command.arg("--all-namespaces"),
        };
        // A login plugin may ask on the terminal, but a piped input is gdump's own.
        if !io::stdin().is_terminal() {
            command.stdin(Stdio::null());
        }
        Process::start(&mut command, self.args.http.timeout).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Miss::new(
                MissKind::Lasting,
                NAME,
                "kubectl is not on the PATH; install it, or name the pprof server's URL",
            ),
            _ => Miss::broken(NAME, format!("kubectl could not be started: {}", plain(&error))),
        })
    }

    /// The one object of this kind and name.
    pub fn named<S: DeserializeOwned>(&self, kind: &str, name: &str) -> Result<Object<S>, Miss> {
        if !matches!(self.scope, Scope::All) {
            return self.get(kind, name);
        }
        // kubectl takes no name together with --all-namespaces.
        let mut list: List<Object<S>> =
            self.get(kind, &format!("--field-selector=metadata.name={name}"))?;
        if list.items.len() > 1 {
            let places: Vec<&str> = list.items.iter().map(|it| &*it.metadata.namespace).collect();
            let cause = format!(
                "the namespaces {} each have one; choose with -n instead of -A",
                places.join(", ")
            );
            return Err(Miss::new(MissKind::Refused, NAME, cause));
        }
        list.items.pop().ok_or_else(|| self.not_found(kind))
    }

    /// The object or the list that `kubectl get` gives.
    pub fn get<T: DeserializeOwned>(&self, kind: &str, which: &str) -> Result<T, Miss> {
        let mut process = self.start(&["get", kind, which, "--output=json"])?.showing_prompts();
        let mut json = Vec::new();
        let status = process
            .read_to_end(&mut json)
            .and_then(|_| process.finish())
            .map_err(|error| Miss::broken(NAME, format!("kubectl get: {}", plain(&error))))?;
        if !status.success() {
            return Err(self.explain(kind, &process.complaint()));
        }
        serde_json::from_slice(&json).map_err(|error| {
            let kind = kind.trim_end_matches('s');
            let cause = format!(
                "kubectl's answer is not a {kind}'s JSON ({error}); check `kubectl get {kind}s`"
            );
            Miss::broken(NAME, cause)
        })
    }

    /// The end of a sentence about objects that were not found.
    pub fn where_to_look(&self) -> String {
        let place = match self.scope {
            Scope::All => return " in any namespace; check --context".into(),
            Scope::Namespace(namespace) => format!("the namespace {namespace}"),
            Scope::Current => "kubectl's current namespace".into(),
        };
        format!(" in {place}; pass -n, -A or --context")
    }

    fn not_found(&self, kind: &str) -> Miss {
        let place = self.where_to_look();
        Miss::broken(NAME, format!("there is no such file, and no such {kind}{place}"))
    }

    fn explain(&self, kind: &str, complaint: &str) -> Miss {
        if complaint.contains("(NotFound)") {
            self.not_found(kind)
        } else if is_denial(complaint) {
            let denial = complaint.rsplit("is forbidden: ").next().unwrap_or(complaint);
            let cause = format!("permission refused: {denial}; ask for a role that allows it");
            Miss::new(MissKind::Refused, NAME, cause)
        } else if complaint.contains("must be logged in") {
            let cause =
                "the cluster refused kubectl's login; log in again, or pick another --context";
            Miss::new(MissKind::Refused, NAME, cause)
        } else {
            let cause = format!("kubectl failed: {complaint}; check that `kubectl get pods` works");
            Miss::broken(NAME, cause)
        }
    }
}

/// Whether the API server refused the user. A pod's own 403 comes through with other words.
pub fn is_denial(complaint: &str) -> bool {
    complaint.contains(" is forbidden")
}
