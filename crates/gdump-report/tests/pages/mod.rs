//! Pages for the HTML tests, made from recorded and generated dumps.

use std::fmt::{Display, Write};
use std::io;
use std::path::{Path, PathBuf};

use gdump::fleet::Fleet;
use gdump::{Analyzer, Contents, Reader, View};
use gdump_report::html;

/// Would end the data, open a comment, run a script, make a request or fill a slot.
pub const MARKUP: &str =
    "</script><!--<script>window.broken=1</script><img/src=x>{{script}}'\"&amp;`";

pub const LOCK_CYCLE: &str = "faults/lock-order.14m.txt.gz";

pub const INFORMER_LEAK: &str = "servers/operator-1.3.1020s.txt.gz";

pub fn testdata(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata").join(name).canonicalize().unwrap()
}

pub fn recorded(name: &str) -> Contents {
    Reader::new().read(name, std::fs::File::open(testdata(name)).unwrap()).unwrap()
}

pub fn written(write: impl FnOnce(&mut dyn io::Write) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

pub fn summary(contents: Contents) -> String {
    summary_with(contents, View::default())
}

pub fn summary_with(contents: Contents, mut view: View) -> String {
    view.tree = true;
    written(|out| html::summary(&Analyzer::new().report(contents, &view), out))
}

/// The lock cycle, with all of its groups filtered out.
pub fn filtered() -> String {
    let mut view = View::default();
    view.filter.states.push("select".into());
    summary_with(recorded(LOCK_CYCLE), view)
}

/// A stack overflow, a cut dump and data races.
pub fn mixed() -> String {
    let mut contents = recorded("runtime/go1.26-stack-overflow.txt");
    let cut = recorded("runtime/go1.21-truncated.txt");
    contents.dumps.extend(cut.dumps);
    contents.warnings.extend(cut.warnings);
    contents.races = recorded("runtime/go1.26-race.txt").races;
    summary(contents)
}

/// An operator that leaks informers.
pub fn diff() -> String {
    diff_of(
        &["0.0090s", "1.0340s", "2.0640s", "3.1020s"].map(|it| format!("servers/operator-1.{it}")),
    )
}

pub fn diff_of(names: &[impl Display]) -> String {
    diff_with(names, &View::default())
}

pub fn diff_with(names: &[impl Display], view: &View) -> String {
    let dumps = names.iter().flat_map(|name| recorded(&format!("{name}.txt.gz")).dumps);
    let report = gdump::compare::diff(&Analyzer::new(), dumps.collect(), view);
    written(|out| html::diff(&report, out))
}

/// Five operators, of which one leaks, and a proxy.
pub fn fleet() -> String {
    fleet_of(&[
        "operator-0.0.0090s",
        "operator-0.1.0340s",
        "operator-0.2.0640s",
        "operator-0.3.1020s",
        "operator-1.3.1020s",
        "traefik-healthy.2.1886s",
    ])
}

pub fn fleet_of(servers: &[impl Display]) -> String {
    fleet_with(servers, View::default())
}

pub fn fleet_with(servers: &[impl Display], view: View) -> String {
    let mut fleet = Fleet::new(view);
    for name in servers {
        fleet.add(&gdump::analyze(recorded(&format!("servers/{name}.txt.gz")).dumps.remove(0)));
    }
    written(|out| html::fleet(&fleet.report(), out))
}

/// [`MARKUP`] in the input's name, the panic message, a label, a function and a path.
pub fn hostile() -> String {
    let label = MARKUP.replace('"', "\\\"");
    let dump = format!(
        "panic: {MARKUP} \u{202e}\n\n\
         goroutine 1 [running labels:{{\"key\": \"{label}\\x1b[31m\"}}]:\n\
         main.placeholder()\n\t/src/{MARKUP}.go:7 +0x1d\n\
         main.main()\n\t/src/main.go:3 +0x1d\n"
    );
    let mut view = View::default();
    view.tree = true;
    let contents = Reader::new().read(MARKUP, dump.as_bytes()).unwrap();
    let json = serde_json::to_string(&Analyzer::new().report(contents, &view)).unwrap();
    // No traceback can name such a function, but a profile can.
    let report = serde_json::from_str(&json.replace("placeholder", &label)).unwrap();
    written(|out| html::summary(&report, out))
}

/// So many distinct stacks, each with so many goroutines.
pub fn generated(stacks: usize, copies: usize) -> String {
    let mut dump = String::new();
    for index in 0..stacks * copies {
        let (id, stack) = (index + 2, index % stacks);
        writeln!(
            dump,
            "goroutine {id} [chan send, 30 minutes]:\n\
             example.com/app.send()\n\t/src/shared.go:9 +0x1d\n\
             example.com/app.task{stack}x()\n\t/src/tasks.go:{} +0x1d\n\
             created by main.main in goroutine 1\n\t/src/main.go:5 +0x1d\n",
            stack + 1
        )
        .unwrap();
    }
    summary(gdump::parse(dump).unwrap())
}
