//! The sources that give a new dump each time that they are asked.

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::sync::Mutex;

use gdump::{Contents, Warning, WarningKind};

use super::exec::ShellCommand;
use super::http::{self, Url};
use super::pod::{self, Pod, Workload};
use super::pprof::{Answer, Chooser, Reason};
use super::process::lock;
use super::taken::{Fetched, Taken};
use super::{Miss, memory};
use crate::args::{ReadArgs, TakeArgs};
use crate::failure::Failure;

/// Held while a dump is taken. That stops a process, and its replicas must serve in the meantime.
static TURN: Mutex<()> = Mutex::new(());

#[derive(Debug)]
pub enum Remote {
    /// A pprof server, whose format is for gdump to choose.
    Server(Url, Chooser),
    /// Any other URL, which is requested as it is.
    Url(Url),
    /// A process of this machine, whose memory is read.
    Process(u32),
    Pod(Box<Pod>),
    Workload(Box<Workload>),
    Command(ShellCommand),
}

impl Remote {
    /// What an argument names, unless that is a file.
    pub fn named(input: &Path, args: &ReadArgs) -> Result<Option<Self>, Failure> {
        let Some(text) = input.to_str() else { return Ok(None) };
        if Url::is_one(text) {
            return Ok(Some(Self::of_url(Url::parse(text)?)));
        }
        if input.symlink_metadata().is_ok() {
            return Ok(None);
        }
        if let Ok(pid) = text.strip_prefix("pid/").unwrap_or(text).parse() {
            return Ok(Some(Self::Process(pid)));
        }
        if let Some(pod) = Pod::named(text) {
            return Ok(Some(Self::of_pod(pod)));
        }
        if let Some(workload) = Workload::named(text) {
            return Ok(Some(Self::Workload(Box::new(workload))));
        }
        if !is_address(text) {
            return Ok(None);
        }
        let has_tls = args.http.insecure || args.http.cacert.is_some() || args.http.cert.is_some();
        let scheme = if has_tls { "https" } else { "http" };
        let host = if text.starts_with(':') { "127.0.0.1" } else { "" };
        Ok(Some(Self::of_url(Url::parse(&format!("{scheme}://{host}{text}"))?)))
    }

    fn of_url(url: Url) -> Self {
        if url.is_server() { Self::Server(url, Chooser::default()) } else { Self::Url(url) }
    }

    fn of_pod(pod: Pod) -> Self {
        Self::Pod(Box::new(pod))
    }

    /// Each pod of a workload, or else the remote itself.
    pub fn into_processes(self, args: &ReadArgs) -> Result<Vec<Self>, Failure> {
        let Self::Workload(workload) = &self else { return Ok(vec![self]) };
        let pods = workload.pods(args).map_err(|miss| Failure::about(&self, miss.cause))?;
        Ok(pods.into_iter().map(Self::of_pod).collect())
    }

    /// What `--selector` and `--exec` name.
    pub fn from_options(take: &TakeArgs, args: &ReadArgs) -> Result<Vec<Self>, Failure> {
        let mut remotes = Vec::new();
        if let Some(selector) = &take.selector {
            remotes.extend(pod::matching(selector, args)?.into_iter().map(Self::of_pod));
        }
        remotes.extend(ShellCommand::all(&take.exec).into_iter().map(Self::Command));
        Ok(remotes)
    }

    /// Takes a dump, and gives its bytes to `parse`.
    pub fn read(
        &self,
        args: &ReadArgs,
        parse: impl FnOnce(&str, &mut dyn Read) -> Result<Contents, Miss>,
    ) -> Result<Taken, Miss> {
        let turn = lock(&TURN);
        let fetched = match self {
            Self::Url(url) => return http::read(url, &args.http, parse).map(Taken::new),
            Self::Command(command) => {
                return command.read(args.http.timeout, parse).map(Taken::new);
            }
            Self::Process(pid) => {
                return memory::read_process(*pid, &self.to_string(), args, parse);
            }
            Self::Server(url, chooser) => http::fetch(url, &args.http, chooser)?,
            Self::Pod(pod) => pod.fetch(args)?,
            Self::Workload(workload) => workload.fetch(args)?,
        };
        drop(turn);
        let contents = parse(&fetched.name, &mut &fetched.answer.bytes[..])?;
        Ok(fetched.into_taken(contents))
    }
}

impl Fetched {
    pub fn new(name: String, answer: Answer) -> Self {
        Self { name, answer, notices: Vec::new() }
    }

    fn into_taken(self, contents: Contents) -> Taken {
        let Self { name, answer, mut notices } = self;
        let mut taken = Taken::new(contents);
        let choice =
            "took the profile, which counts every goroutine but has no ids or waiting times";
        match answer.reason {
            Some(Reason::Cost(cost)) => notices.push(format!("{choice}: {cost}")),
            Some(Reason::Failure(cause)) => {
                let message = format!("{choice}, because debug=2 failed: {cause}");
                taken.contents.warnings.push(Warning::unreadable(&name, message));
                taken.is_whole = false;
            }
            None => {}
        }
        taken.notices.extend(notices.iter().map(|notice| format!("{name}: {notice}")));
        taken
    }
}

impl Taken {
    pub(super) fn new(contents: Contents) -> Self {
        let is_loss = |it: &Warning| matches!(it.kind, WarningKind::Cut | WarningKind::Unreadable);
        Self { is_whole: !contents.warnings.iter().any(is_loss), contents, notices: Vec::new() }
    }
}

/// Whether this is a URL without its scheme: `[USER@]HOST:PORT[/PATH]`.
fn is_address(text: &str) -> bool {
    let authority = text.split(['/', '?']).next().unwrap_or_default();
    authority.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok())
}

/// The name in reports, which holds no secret.
impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Server(url, _) | Self::Url(url) => url.fmt(f),
            Self::Workload(workload) => write!(f, "{}/{}", workload.kind, workload.name),
            Self::Process(pid) => write!(f, "pid/{pid}"),
            Self::Pod(pod) => write!(f, "pod/{}", pod.name),
            Self::Command(command) => f.write_str(&command.name),
        }
    }
}
