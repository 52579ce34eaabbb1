//! The library on recorded dumps and on small written ones.

mod api;
mod builder;
mod catalog;
mod comparisons;
mod configuration;
mod exceptions;
mod gate;
mod hide_idle;
mod hung_tests;
mod laws;
mod layers;
mod operators;
mod order;
mod profiles;
mod rings;
mod rules;
mod scenes;
mod shared_logs;
mod snapshots;
mod structure;
mod support;
