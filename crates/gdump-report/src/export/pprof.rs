//! A pprof profile, so that a text dump reaches any profile viewer.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use gdump::secrets::mask_label;
use gdump::{Analysis, Filter, Frame, Labels};
use gdump_parse::pprof::{
    EXPORT_COMMENT, Function, Label, Line, Location, Profile, STATE_LABEL, STATE_LABEL_COMMENT,
    Sample, ValueType,
};
use indexmap::{IndexMap, IndexSet};
use prost::Message;

/// Writes a gzipped profile of goroutine counts, with each one's state as the label `state`, or
/// `goroutine_state` if the program has a label of that name.
pub fn pprof(analysis: &Analysis, filter: &Filter, out: &mut dyn Write) -> io::Result<()> {
    let mut samples: IndexMap<(usize, Option<&Labels>), u64> = IndexMap::new();
    for goroutine in analysis.select(filter) {
        *samples.entry((goroutine.trace_index(), goroutine.labels())).or_default() +=
            goroutine.count();
    }
    let state_label = unused_label(samples.keys().filter_map(|&(_, labels)| labels));
    let state_comment = format!("{STATE_LABEL_COMMENT}{state_label}");

    let mut strings: IndexSet<String> = ["", EXPORT_COMMENT].map(str::to_owned).into();
    let mut string = |text: &str| {
        strings.get_index_of(text).unwrap_or_else(|| strings.insert_full(text.to_owned()).0) as u64
    };
    let mut locations: IndexSet<&Frame> = IndexSet::new();
    let mut functions: IndexSet<(&str, &str)> = IndexSet::new();

    let unit = ValueType { name: string("goroutine"), unit: string("count") };
    let mut profile = Profile {
        sample_types: vec![unit],
        period_type: Some(unit),
        period: 1,
        comments: vec![string(EXPORT_COMMENT)],
        ..Profile::default()
    };
    if state_label != STATE_LABEL {
        profile.comments.push(string(&state_comment));
    }

    for (&(trace, labels), &count) in &samples {
        let trace = &analysis.dump().traces()[trace];
        let location_ids =
            trace.frames().iter().map(|frame| locations.insert_full(frame).0 as u64 + 1).collect();
        let state = trace.state().map(|state| (state_label.as_str(), state));
        let labels = state
            .into_iter()
            .chain(labels.into_iter().flat_map(Labels::iter))
            .map(|(key, value)| Label {
                key: string(key),
                text: string(&mask_label(key, value)),
                number: 0,
            })
            .collect();
        profile.samples.push(Sample { location_ids, values: vec![count], labels });
    }
    for (id, frame) in (1..).zip(&locations) {
        let function_id =
            functions.insert_full((frame.function(), frame.file().unwrap_or(""))).0 as u64 + 1;
        let lines = vec![Line { function_id, line: frame.line().unwrap_or(0) }];
        profile.locations.push(Location { id, address: 0, lines });
    }
    for (id, &(name, file)) in (1..).zip(&functions) {
        profile.functions.push(Function { id, name: string(name), file: string(file) });
    }
    profile.strings = strings.iter().map(|text| text.as_bytes().to_vec()).collect();

    let mut gzip = GzEncoder::new(out, Compression::default());
    gzip.write_all(&profile.encode_to_vec())?;
    gzip.finish().map(drop)
}

/// A name for the state's label that none of the program's own has.
fn unused_label<'a>(labels: impl Iterator<Item = &'a Labels>) -> String {
    let used: IndexSet<&str> = labels.flat_map(Labels::iter).map(|(key, _)| key).collect();
    let mut name = STATE_LABEL.to_owned();
    while used.contains(name.as_str()) {
        name.insert_str(0, "goroutine_");
    }
    name
}
