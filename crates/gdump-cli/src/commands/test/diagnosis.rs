//! What `gdump test` says after a package.

use std::io::{self, IsTerminal, Write};

use crossbeam_channel::Receiver;
use gdump::{Baseline, Contents, CrashKind, Dump, FindingKind, Reader, Report, Severity, View};
use gdump_report::{json, text};

use super::go_args::GoArgs;
use super::hangs;
use super::leaks::LeakGate;
use super::packages::Package;
use crate::args::{ColorChoice, OutputArgs, Test};
use crate::commands::check::read_baseline;
use crate::commands::setup::{Setup, analyzer_with};
use crate::failure::{Failure, say};

pub struct Diagnosis<'a> {
    args: &'a Test,
    analyzer: Setup,
    baseline: Baseline,
    sightings: Receiver<hangs::Sighting>,
    /// The hangs whose packages `go test` has not yet printed.
    hung: Vec<Report>,
    /// Why memory could not be read.
    unreadable: Option<String>,
    /// Of all packages.
    all: Report,
}

impl<'a> Diagnosis<'a> {
    pub fn new(
        args: &'a Test,
        go_args: &GoArgs<'_>,
        sightings: Receiver<hangs::Sighting>,
    ) -> Result<Self, Failure> {
        let analyzer =
            analyzer_with(args.config.as_deref(), &[go_args.checkout()])?.without_warnings();
        let baseline = args.baseline.as_deref().map(read_baseline).transpose()?.unwrap_or_default();
        let all = analyzer.report(Contents::default(), &View::default());
        Ok(Self { args, analyzer, baseline, sightings, hung: Vec::new(), unreadable: None, all })
    }

    pub fn explain(&mut self, package: &Package, gate: Option<&LeakGate>) {
        if package.has_failed {
            self.explain_failure(package);
        }
        let Some(paths) = gate.and_then(|it| it.dumps_of(&package.path)) else { return };
        match paths.map(gdump::parse_file) {
            [Ok(before), Ok(after)] => {
                let mut report = self.analyzer.leak_report(after, &before.dumps, &View::default());
                report.apply_baseline(&self.baseline);
                self.show(report, &package.path);
            }
            _ if package.has_failed => {}
            _ => say(&format!(
                "warning: {} was not checked for leaks, because its TestMain neither returned nor called os.Exit in its own file",
                package.path
            )),
        }
    }

    fn explain_failure(&mut self, package: &Package) {
        self.receive();
        let mut reader = Reader::new().keep_lines(self.analyzer.log_phrases());
        let mut contents = reader.read(&package.path, &package.output[..]).unwrap_or_default();
        let crashed_with = |dump: &Dump, kind| dump.crash().is_some_and(|it| it.kind == kind);
        let is_its_own = |report: &Report| {
            report.dumps[0].test_package.as_ref().is_none_or(|it| *it == package.path)
        };
        let was_ended = contents.dumps.iter().any(|it| crashed_with(it, CrashKind::Quit));
        if let Some(at) = self.hung.iter().position(is_its_own).filter(|_| was_ended) {
            let report = self.hung.remove(at);
            self.show(report, &package.path);
            contents.dumps.clear();
        }
        // A stack that a test has logged is no reason for its failure.
        contents.asides.retain(|it| it.lock_report().is_some());
        let has_timed_out =
            contents.dumps.iter().any(|it| crashed_with(it, CrashKind::TestTimeout));
        let mut report = self.analyzer.report(contents, &View::default());
        for dump in report.dumps.iter_mut().filter(|_| package.has_finished()) {
            dump.findings.retain(|it| it.kind != FindingKind::Crash);
        }
        self.show(report, &package.path);
        if let Some(cause) = self.unreadable.as_ref().filter(|_| has_timed_out) {
            say(&format!("no hang could be proved or ended before the timeout: {cause}"));
        }
    }

    fn receive(&mut self) {
        for sighting in self.sightings.try_iter() {
            match sighting {
                hangs::Sighting::Unreadable(error) => self.unreadable = Some(error.to_string()),
                hangs::Sighting::Hung(dump) => {
                    let mut contents = Contents::default();
                    contents.dumps.push(*dump);
                    let mut report = self.analyzer.report(contents, &View::default());
                    // What earlier tests have left behind is for --leaks to tell.
                    let findings = &mut report.dumps[0].findings;
                    findings.retain(|it| it.kind != FindingKind::Leak);
                    self.hung.push(report);
                }
            }
        }
    }

    /// Writes the alarms to standard error, which leaves the output of `go test` as it is.
    fn show(&mut self, mut report: Report, package: &str) {
        for dump in &mut report.dumps {
            (dump.source, dump.test_package) = (package.to_owned(), Some(package.to_owned()));
            dump.findings.retain(|it| it.severity > Severity::Note);
        }
        if report.all_findings().next().is_some() {
            let is_terminal = io::stderr().is_terminal() && io::stdout().is_terminal();
            let color = if is_terminal { ColorChoice::Auto } else { ColorChoice::Never };
            let style = OutputArgs { color, ..OutputArgs::stdout() }.style();
            let mut out = b"\n".to_vec();
            let _ = text::after_tests(&report, package, &style, &mut out);
            if std::env::var_os("GITHUB_ACTIONS").is_some_and(|it| it == "true") {
                let _ = self.analyzer.annotate(report.all_findings(), &mut out);
            }
            // If standard error is closed, there is nobody to tell.
            let _ = io::stderr().write_all(&out);
        }
        if self.args.report.is_some() {
            self.all.dumps.extend(report.dumps);
            self.all.races.extend(report.races);
            self.all.findings.extend(report.findings);
            self.all.accepted.extend(report.accepted);
        }
    }

    pub fn finish(mut self) -> Result<(), Failure> {
        self.receive();
        for report in std::mem::take(&mut self.hung) {
            let package = report.dumps[0].test_package.clone().unwrap_or("a package".into());
            self.show(report, &package);
        }
        let Some(path) = self.args.report.clone() else { return Ok(()) };
        OutputArgs { output: Some(path), ..OutputArgs::stdout() }
            .write(|out| json::write(&self.all, out))
    }
}
