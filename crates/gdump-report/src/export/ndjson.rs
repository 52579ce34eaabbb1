//! One JSON row for each goroutine.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use gdump::secrets::mask_label;
use gdump::{Analysis, Filter, Frame, GoroutineId, WaitClass};
use indexmap::IndexMap;
use serde::Serialize;

use crate::json::write_line;

#[derive(Serialize)]
struct Row<'a> {
    source: &'a str,
    dump: usize,
    id: Option<GoroutineId>,
    count: u64,
    state: Option<&'a str>,
    class: WaitClass,
    wait_minutes: Option<u32>,
    parent_id: Option<GoroutineId>,
    group: &'a str,
    name: &'a str,
    thing: Option<&'a str>,
    idle: bool,
    leaked: bool,
    attributes: Vec<&'a str>,
    waits_on: Option<String>,
    labels: IndexMap<&'a str, Cow<'a, str>>,
    frames: &'a [Frame],
    created_by: Option<&'a Frame>,
}

/// Writes a row for each goroutine, or for each record of a profile. `dump` numbers the dump.
pub fn ndjson(
    analysis: &Analysis,
    dump: usize,
    filter: &Filter,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, out);
    for goroutine in analysis.select(filter) {
        let (trace, group) = (goroutine.trace(), analysis.group_of(goroutine));
        let labels = goroutine.labels().into_iter().flat_map(|labels| labels.iter());
        let row = Row {
            source: analysis.dump().source(),
            dump,
            id: goroutine.id(),
            count: goroutine.count(),
            state: trace.state(),
            class: trace.class(),
            wait_minutes: goroutine.wait_minutes(),
            parent_id: goroutine.parent_id(),
            group: &group.id,
            name: &group.name,
            thing: group.thing.as_deref(),
            idle: group.idle,
            leaked: trace.is_leaked(),
            attributes: trace.attributes().collect(),
            waits_on: goroutine.waits_on().map(|address| address.to_string()),
            labels: labels.map(|(key, value)| (key, mask_label(key, value))).collect(),
            frames: trace.frames(),
            created_by: trace.created_by(),
        };
        write_line(&row, &mut out)?;
    }
    out.flush()
}
