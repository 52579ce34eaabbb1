//! Runs the `gdump` binary as a user would. `--ignored` adds the tests that need Go or Graphviz.

mod archives;
mod check;
mod compare;
mod export;
mod extract;
mod filters;
mod go;
mod hostile;
mod inputs;
mod manuals;
mod output;
mod server;
mod stacks;
mod summarize;
mod support;
mod urls;
mod watch;
