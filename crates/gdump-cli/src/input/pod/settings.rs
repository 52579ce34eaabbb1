//! Finds the ports that a container's flags, variables and declarations say that it listens on.

use std::net::IpAddr;

use super::manifest::Container;

/// Words in the name of a port, flag or variable. `debug` is not one: that is often a debugger,
/// which may end its process when a client leaves.
const PPROF_WORDS: [&str; 3] = ["pprof", "profiling", "profiler"];
/// With one of these a number is a port. Any other number is a rate or a switch.
const PORT_WORDS: [&str; 3] = ["port", "addr", "address"];
const HOST_WORDS: [&str; 4] = ["host", "hostname", "addr", "address"];
/// With one of these an address is that of another program, such as a collector of profiles.
const PEER_WORDS: [&str; 11] = [
    "agent",
    "backend",
    "collector",
    "export",
    "exporter",
    "push",
    "remote",
    "scrape",
    "target",
    "upload",
    "upstream",
];

pub struct Listener {
    pub number: u16,
    pub is_loopback: bool,
    pub is_pprof: bool,
}

struct Setting {
    /// The words of its name, in lower case.
    words: Vec<String>,
    value: String,
}

pub fn listeners(container: &Container) -> Vec<Listener> {
    let settings = settings(container);
    settings.iter().filter_map(|setting| listener(setting, &settings)).collect()
}

fn settings(container: &Container) -> Vec<Setting> {
    let mut settings = Vec::new();
    let mut add = |name: &str, value: &str| {
        settings.push(Setting { words: words(name), value: expanded(value, container) });
    };
    // Split, since a whole command line may be one argument of a shell.
    let lines = container.command.iter().chain(&container.args);
    let arguments: Vec<&str> = lines.flat_map(|line| line.split_whitespace()).collect();
    for (index, argument) in arguments.iter().enumerate() {
        if argument.starts_with('-') {
            let next = arguments.get(index + 1).unwrap_or(&"");
            let (flag, value) = argument.split_once('=').unwrap_or((argument, next));
            add(flag, value);
        }
    }
    for variable in &container.env {
        add(&variable.name, &format!("$({})", variable.name));
    }
    for port in &container.ports {
        add(&port.name, &format!(":{}", port.container_port));
    }
    settings
}

/// The words of `--pprof-port`, `PPROF_PORT`, `pprofListenPort` and `pprofport`.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut follows_lower) = (String::new(), false);
    for c in name.chars() {
        if follows_lower && c.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        follows_lower = c.is_ascii_lowercase();
    }
    for word in PPROF_WORDS {
        spaced = spaced.replace(word, &format!(" {word} "));
    }
    spaced.split_whitespace().map(Into::into).collect()
}

/// A value with the container's variables filled in. Those from elsewhere stay as they are.
fn expanded(value: &str, container: &Container) -> String {
    let mut value = value.trim_matches(['"', '\'']).to_owned();
    // A variable can refer only to earlier ones.
    for variable in container.env.iter().rev() {
        let text = match &variable.value_from {
            source if source.is_null() => &variable.value,
            source if source["fieldRef"]["fieldPath"] == "status.podIP" => "0.0.0.0",
            _ => continue,
        };
        for form in [format!("$({})", variable.name), format!("${{{}}}", variable.name)] {
            // The bound stops variables that each double the one before.
            if value.len() + text.len() < 256 {
                value = value.replace(&form, text);
            }
        }
    }
    value
}

/// The port in `--pprof-bind-address=:8082`, `PPROF_PORT=6060` and the like.
fn listener(setting: &Setting, all: &[Setting]) -> Option<Listener> {
    let (host, number) = match setting.value.rsplit_once(':') {
        Some((host, number)) => (Some(host), number),
        None if setting.has_any(&PORT_WORDS) => (setting.host_among(all), setting.value.as_str()),
        None => return None,
    };
    let address = host.and_then(|host| host.trim_matches(['[', ']']).parse::<IpAddr>().ok());
    let is_loopback = host == Some("localhost") || address.is_some_and(|it| it.is_loopback());
    // Only a server is given the address that means every interface.
    let is_wildcard = host == Some("") || address.is_some_and(|it| it.is_unspecified());
    let may_be_own = (host.is_none() || is_loopback) && !setting.has_any(&PEER_WORDS);
    let number = number.parse().ok().filter(|&number| number != 0)?;
    let is_pprof = setting.has_any(&PPROF_WORDS);
    (is_wildcard || may_be_own).then_some(Listener { number, is_loopback, is_pprof })
}

impl Setting {
    fn has_any(&self, words: &[&str]) -> bool {
        self.words.iter().any(|word| words.contains(&word.as_str()))
    }

    /// For `PROFILER_PORT`, the value of `PROFILER_HOST`.
    fn host_among<'a>(&self, all: &'a [Setting]) -> Option<&'a str> {
        let (_, stem) = self.words.split_last().filter(|(last, _)| *last == "port")?;
        let is_host = |other: &&Setting| {
            let parts = other.words.split_last();
            parts.is_some_and(|(last, rest)| rest == stem && HOST_WORDS.contains(&last.as_str()))
        };
        all.iter().find(is_host).map(|host| host.value.as_str())
    }
}
