//! Inputs and options as they would be typed again, for the commands that gdump suggests.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use gdump_report::text::printable;

use crate::args::{PodArgs, ReadArgs, TakeArgs};
use crate::secrets;

/// The inputs, or `INPUT` if one is unsafe to show, and the options that change what they give.
pub fn inputs(named: &[PathBuf], take: Option<&TakeArgs>, read: &ReadArgs) -> String {
    let mut words = vec![sources(named, take).unwrap_or("INPUT".into())];
    let ReadArgs { pod, http, .. } = read;
    words.extend(pod.namespace.iter().map(|name| option("-n", name)));
    if pod.all_namespaces {
        words.push("--all-namespaces".into());
    }
    words.extend(pod.container.iter().map(|name| option("--container", name)));
    words.extend(cluster(pod));
    words.extend(pod.port.iter().map(|port| format!("--port {port}")));
    words.extend(read.memory.pause.then(|| "--pause".to_owned()));
    words.extend(read.memory.exe.iter().map(|path| option("--exe", path)));
    words.extend(read.config.iter().map(|path| option("--config", path)));
    words.extend(read.source.iter().map(|path| option("--source", path)));
    // A header that is spelt out may be a secret.
    let header_files = http.header.iter().filter(|header| header.starts_with('@'));
    words.extend(header_files.map(|header| option("--header", header)));
    words.extend(http.cacert.iter().map(|path| option("--cacert", path)));
    words.extend(http.cert.iter().map(|path| option("--cert", path)));
    words.extend(http.key.iter().map(|path| option("--key", path)));
    if http.insecure {
        words.push("--insecure".into());
    }
    words.join(" ")
}

/// The options that choose the cluster, which gdump and kubectl spell alike.
pub fn cluster(pod: &PodArgs) -> impl Iterator<Item = String> {
    let context = pod.context.iter().map(|name| option("--context", name));
    context.chain(pod.kubeconfig.iter().map(|path| option("--kubeconfig", path)))
}

fn sources(named: &[PathBuf], take: Option<&TakeArgs>) -> Option<String> {
    if take.is_some_and(|take| !take.exec.is_empty()) {
        return None;
    }
    let mut words = Vec::new();
    for input in named {
        if input == Path::new("-") || secrets::is_suspect(input.as_os_str()) {
            return None;
        }
        words.push(file(input)?);
    }
    if let Some(selector) = take.and_then(|take| take.selector.as_ref()) {
        words.push(option("-l", selector));
    }
    (!words.is_empty()).then(|| words.join(" "))
}

/// A file's name as one word that is not taken for an option.
pub fn file(path: &Path) -> Option<String> {
    let text = path.to_str()?;
    if text.starts_with('-') { quoted(&format!("./{text}")) } else { quoted(text) }
}

/// A flag and its value, or `VALUE` if that cannot be shown.
pub fn option(flag: &str, value: impl AsRef<OsStr>) -> String {
    let word = value.as_ref().to_str().and_then(quoted).unwrap_or("VALUE".into());
    let separator = if word.trim_start_matches(['\'', '"']).starts_with('-') { '=' } else { ' ' };
    format!("{flag}{separator}{word}")
}

/// One word for a shell, unless printing would alter it or show a secret.
fn quoted(text: &str) -> Option<String> {
    if printable(text) != text || gdump::secrets::mask(text) != text {
        return None;
    }
    Some(shlex::try_quote(text).ok()?.into_owned())
}
