//! Runs the `gdump` binary as a user would. `--ignored` adds the tests that need other programs.

mod archives;
#[cfg(unix)]
mod browse;
mod check;
#[cfg(target_os = "linux")]
mod cluster;
mod compare;
#[cfg(target_os = "linux")]
mod delve;
#[cfg(unix)]
mod exec;
mod export;
mod extract;
mod filters;
mod gates;
mod go;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod go_test;
mod hostile;
mod inputs;
#[cfg(unix)]
mod kubectl;
mod manuals;
mod output;
#[cfg(unix)]
mod pager;
#[cfg(unix)]
mod pods;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod processes;
mod proxies;
mod server;
mod settling;
mod sharing;
mod shorthands;
mod stacks;
mod suggestions;
mod summarize;
mod support;
#[cfg(unix)]
mod terminal;
mod tls;
mod urls;
mod watch;
