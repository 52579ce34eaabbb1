//! The analysis with a program's source.

#![allow(missing_docs)]

mod bugs;
mod checkouts;
mod laws;
mod locks;
mod program;
mod recorded;
