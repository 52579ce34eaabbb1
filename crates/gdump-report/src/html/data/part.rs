//! A dump, the races of an input, a series or a program: whatever has its own list of groups.

use foldhash::HashSet;
use gdump::compare::{DiffReport, Sample};
use gdump::display::{counted, duration};
use gdump::fleet::{Process, ProgramReport};
use gdump::{Accounts, Controller, DumpReport, Format, Health, Report, ThingCount, WaitBucket};
use serde::Serialize;

use super::answer::{Answer, FindingData, figure};
use super::group::{GroupData, NodeData, SuspectData};
use super::ids::IdLimit;
use super::race::RaceData;
use crate::html::symbols::Symbols;
use crate::phrases;

#[derive(Default, Serialize)]
pub(super) struct Part<'a> {
    name: String,
    detail: String,
    answer: Option<Answer<'a>>,
    groups: Vec<GroupData<'a>>,
    /// How many goroutines are in none of the groups.
    hidden: u64,
    regrouped: bool,
    aside: bool,
    accounts: Option<Accounts>,
    suspects: Vec<SuspectData<'a>>,
    controllers: &'a [Controller],
    /// Of the whole dump. Where it is empty, the script counts the groups.
    states: Vec<(&'a str, u64)>,
    waits: &'a [WaitBucket],
    things: Vec<ThingData<'a>>,
    tree: Vec<NodeData<'a>>,
    races: Vec<RaceData<'a>>,
    samples: Vec<SampleData<'a>>,
    processes: &'a [Process],
}

#[derive(Serialize)]
struct ThingData<'a> {
    name: &'a str,
    /// `33 informers`.
    label: String,
    goroutines: u64,
    parts: &'a [String],
}

#[derive(Serialize)]
struct SampleData<'a> {
    source: &'a str,
    number: Option<usize>,
    time: Option<String>,
    /// Since the first dump, if time stamps tell.
    seconds: Option<f64>,
    goroutines: u64,
    restarted: bool,
}

impl<'a> Part<'a> {
    pub fn of_dump(
        dump: &'a DumpReport,
        index: usize,
        limit: IdLimit,
        symbols: &mut Symbols<'a>,
    ) -> Self {
        let mut answer = Answer::of(&dump.verdict);
        if dump.aside && !phrases::has_own_verdict(dump) {
            answer = Answer::new(Health::Unknown, "The program logged this stack.");
        }
        answer.crash = dump.crash.as_ref();
        answer.findings = FindingData::list(&dump.findings, index, symbols);
        answer.figures = vec![figure(dump.goroutines, "goroutine"), figure(dump.stacks, "stack")];
        answer
            .figures
            .extend(dump.longest_wait_minutes.map(|wait| (duration(wait), "longest wait".into())));
        if dump.cut {
            answer.notices.push("The dump is cut short, so some goroutines are missing.".into());
        }
        if dump.repeat {
            answer.notices.push("The same dump was printed earlier in the input.".into());
        }
        if dump.aside {
            answer
                .notices
                .push("This is no dump of the process, but was logged beside one.".into());
        }
        if dump.compared {
            answer
                .notices
                .push("This is the latest dump, judged with the others as evidence.".into());
        }

        let mut detail = vec![match dump.format {
            _ if dump.aside => "logged stack".to_owned(),
            Format::Traceback => "traceback".to_owned(),
            Format::Counted => "counted stacks".to_owned(),
            _ => "profile".to_owned(),
        }];
        if let Some(number) = dump.number.filter(|_| !dump.aside) {
            detail.insert(0, format!("dump {number}"));
        }
        detail.extend(dump.test_package.as_ref().map(|package| format!("tests of {package}")));
        detail.extend((dump.position.line > 1).then(|| format!("line {}", dump.position.line)));
        detail.extend(dump.time.as_ref().map(ToString::to_string));
        // `check` leaves out more than its filter does.
        let listed: u64 = dump.groups.iter().map(|group| group.count).sum();
        Self {
            name: dump.source.clone(),
            detail: detail.join(" · "),
            answer: Some(answer),
            groups: dump.groups.iter().map(|group| GroupData::new(group, limit, symbols)).collect(),
            hidden: dump.goroutines.saturating_sub(listed),
            regrouped: is_regrouped(dump),
            aside: dump.aside,
            accounts: (dump.goroutines > 1).then_some(dump.accounts),
            suspects: dump.suspects.iter().map(|it| SuspectData::new(it, symbols)).collect(),
            controllers: &dump.controllers,
            states: dump.states.iter().map(|(state, &count)| (state.as_str(), count)).collect(),
            waits: &dump.waits,
            things: dump.things.iter().map(ThingData::new).collect(),
            tree: dump.tree.iter().map(|node| NodeData::new(node, symbols)).collect(),
            ..Self::default()
        }
    }

    pub fn of_races(report: &'a Report, index: usize, symbols: &mut Symbols<'a>) -> Self {
        let mut answer = match report.findings.len() {
            0 => Answer::new(Health::Unknown, "Every data race here is ignored or accepted."),
            1 => Answer::new(Health::Faulty, "The program has a data race."),
            _ => Answer::new(Health::Faulty, "The program has data races."),
        };
        answer.findings = FindingData::list(&report.findings, index, symbols);
        answer.figures = vec![
            figure(report.races.len() as u64, "distinct race"),
            figure(report.races.iter().map(|race| race.count).sum(), "report"),
        ];
        Self {
            name: "Data races".to_owned(),
            detail: "race detector".to_owned(),
            answer: Some(answer),
            races: report.races.iter().map(|race| RaceData::new(race, symbols)).collect(),
            ..Self::default()
        }
    }

    pub fn of_series(report: &'a DiffReport, symbols: &mut Symbols<'a>) -> Self {
        let (Some(first), Some(last)) = (report.dumps.first(), report.dumps.last()) else {
            return Self::default();
        };
        let limit = IdLimit::fitting(report.groups.iter().map(|followed| &followed.group));
        Self {
            name: last.source.clone(),
            detail: format!("the last of {}", counted(report.dumps.len() as u64, "dump")),
            groups: report.groups.iter().map(|it| GroupData::of_diff(it, limit, symbols)).collect(),
            hidden: report.hidden,
            samples: report.dumps.iter().map(|dump| SampleData::new(dump, first)).collect(),
            ..Self::default()
        }
    }

    pub fn of_program(program: &'a ProgramReport, symbols: &mut Symbols<'a>) -> Self {
        let groups = program.groups.iter().map(|shared| GroupData::of_fleet(shared, symbols));
        Self {
            name: program.name.clone(),
            detail: counted(program.processes.len() as u64, "process"),
            groups: groups.collect(),
            hidden: program.hidden,
            processes: &program.processes,
            ..Self::default()
        }
    }
}

/// Whether the groups are others than those that the findings and the tree name.
fn is_regrouped(dump: &DumpReport) -> bool {
    let listed: HashSet<&String> = dump.groups.iter().map(|group| &group.id).collect();
    let mut in_tree = dump.tree.iter().filter(|node| node.count > 0).flat_map(|node| &node.group);
    let mut in_findings = dump.findings.iter().flat_map(|finding| &finding.groups);
    in_tree.any(|id| !listed.contains(id))
        || (dump.hidden == 0 && in_findings.any(|id| !listed.contains(id)))
}

impl<'a> ThingData<'a> {
    fn new(thing: &'a ThingCount) -> Self {
        let label = counted(thing.count, &thing.name);
        Self { name: &thing.name, label, goroutines: thing.goroutines, parts: &thing.parts }
    }
}

impl<'a> SampleData<'a> {
    fn new(sample: &'a Sample, first: &Sample) -> Self {
        let times = sample.time.as_ref().zip(first.time.as_ref());
        Self {
            source: &sample.source,
            number: sample.number,
            time: sample.time.as_ref().map(ToString::to_string),
            seconds: times.and_then(|(time, start)| time.since(start)).map(|t| t.as_secs_f64()),
            goroutines: sample.goroutines,
            restarted: sample.restarted,
        }
    }
}
