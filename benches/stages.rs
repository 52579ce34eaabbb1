//! The throughput of each stage, on one thread, in bytes of plain dump text.

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput};
use gdump::{Analyzer, Contents, Reader, View, stages};
use gdump_benches::{Form, Shape, generate};
use gdump_report::text::Style;

const GOROUTINES: u64 = 20_000;

fn dump_text(shape: Shape, form: Form) -> Vec<u8> {
    let mut text = Vec::new();
    generate(shape, form, GOROUTINES, 1, &mut text).expect("writing to memory cannot fail");
    text
}

fn read(text: &[u8]) -> Contents {
    let contents =
        Reader::new().threads(1).read("bench", text).expect("the generator writes a dump");
    assert_eq!(contents.dumps[0].goroutine_count(), GOROUTINES);
    contents
}

/// Unwrapping feeds the parser line by line, so it is timed together with it.
fn unwrap(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("unwrap-and-parse");
    for form in [Form::Flattened, Form::ContainerLog] {
        let text = dump_text(Shape::Operator, form);
        group.throughput(Throughput::Bytes(text.len() as u64));
        group
            .bench_function(format!("{form:?}"), |bencher| bencher.iter(|| read(black_box(&text))));
    }
}

fn later_stages(criterion: &mut Criterion, shape: Shape) {
    let text = dump_text(shape, Form::Plain);
    let contents = read(&text);
    let dump = &contents.dumps[0];
    let analysis = gdump::analyze(dump.clone());
    let report = Analyzer::new().report(contents.clone(), &View::default());
    let mut out = Vec::new();

    let mut group = criterion.benchmark_group(format!("{shape:?}"));
    group.throughput(Throughput::Bytes(text.len() as u64));
    group.bench_function("parse", |bencher| bencher.iter(|| read(black_box(&text))));
    group.bench_function("group", |bencher| {
        bencher.iter_batched(|| dump.clone(), stages::group, BatchSize::LargeInput)
    });
    group.bench_function("graph", |bencher| bencher.iter(|| stages::graph(&analysis)));
    group.bench_function("rules", |bencher| bencher.iter(|| stages::rules(&analysis)));
    let mut render = |name: &str, write: &dyn Fn(&mut Vec<u8>) -> std::io::Result<()>| {
        group.bench_function(format!("render-{name}"), |bencher| {
            bencher.iter(|| {
                out.clear();
                write(&mut out)
            });
        });
    };
    render("text", &|out| gdump_report::text::summary(&report, &Style::default(), out));
    render("json", &|out| gdump_report::json::write(&report, out));
    render("html", &|out| gdump_report::html::summary(&report, out));
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    unwrap(&mut criterion);
    for shape in [Shape::Operator, Shape::Distinct, Shape::Parents] {
        later_stages(&mut criterion, shape);
    }
    criterion.final_summary();
}
