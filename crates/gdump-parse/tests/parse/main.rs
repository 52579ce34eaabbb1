//! Tests of the public API, on recorded and generated dumps.

mod binary;
mod crashes;
mod damage;
mod dumps;
mod formats;
mod forms;
mod generated;
mod go127;
mod headers;
mod headless;
mod limits;
mod newest_first;
mod pastes;
mod properties;
mod runtime;
mod scale;
mod sharing;
mod support;
mod tools;
mod wrapping;
