//! Reads real Go processes and cores, with the runtime as the oracle. The tests need Go, so
//! `.ci/processes` runs them. They read only processes that they have started.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod cores;
mod harm;
mod oracle;
mod proofs;
mod support;
