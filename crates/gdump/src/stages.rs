//! The stages of an analysis one by one, so that each can be timed. Each gives the size of its result.

use crate::graph::Graph;
use crate::model::Model;
use crate::rules::{Context, check_all};
use crate::{Analysis, Config, Dump};

pub fn group(dump: Dump) -> usize {
    Model::new(dump, Config::default()).stacks().len()
}

pub fn graph(analysis: &Analysis) -> usize {
    Graph::new(&analysis.model).nodes().count()
}

pub fn rules(analysis: &Analysis) -> usize {
    check_all(Context::new(analysis)).len()
}
