//! The laws of the analysis, as properties of the scenes. The order of the rules is tested in triage.

use gdump::{Analysis, Analyzer, Dump, Finding, Health, Severity, View, compare, fleet};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::builder::{Process, go};
use crate::scenes::{faults, look_alikes};
use crate::support::{alarms, all_text, dump, dump_of, path};

fn any_fault() -> impl Strategy<Value = Process> {
    proptest::sample::select(faults().into_iter().map(|fault| fault.process).collect::<Vec<_>>())
}

fn any_look_alike() -> impl Strategy<Value = Process> {
    proptest::sample::select(
        look_alikes().into_iter().map(|(_, process)| process).collect::<Vec<_>>(),
    )
}

fn any_scene() -> impl Strategy<Value = Process> {
    prop_oneof![any_fault(), any_look_alike()]
}

/// The rule and severity of each alarm.
fn verdict(analysis: &Analysis) -> Vec<(String, Severity)> {
    alarms(analysis.findings()).iter().map(|alarm| (alarm.rule.clone(), alarm.severity)).collect()
}

fn worst(findings: &[Finding]) -> Option<Severity> {
    findings.iter().map(|finding| finding.severity).max()
}

/// The dump with each of the program's methods and functions renamed, but for Go's conventions.
fn renamed(process: &Process, rename: impl Fn(&str) -> String) -> Dump {
    let rename_line = |line: &str| {
        let function = line.trim_start_matches("created by ").split([' ', '\t']).next().unwrap();
        let function = function.rsplit_once("(0x").map_or(function, |(function, _)| function);
        let name = function
            .trim_end_matches(".func1")
            .trim_end_matches("[...]")
            .rsplit('.')
            .next()
            .unwrap();
        if !function.starts_with("app")
            || ["Close", "Stop"].contains(&name)
            || name.starts_with("_Cfunc_")
        {
            return line.to_owned();
        }
        let at = line.rfind(&format!(".{name}")).unwrap() + 1;
        format!("{}{}{}", &line[..at], rename(name), &line[at + name.len()..])
    };
    dump_of(&process.text().lines().map(|line| rename_line(line) + "\n").collect::<String>())
}

/// The dump as SIGQUIT prints it, with the runtime's frames.
fn as_sigquit(process: &Process) -> Dump {
    let text = process.text().replace("]:\n", "]:\nruntime.gopark(0x0?)\n\t/go/proc.go:462 +0x1\n");
    let text = text.replace("created by", "runtime.goexit({})\n\t/go/asm.s:1771 +0x1\ncreated by");
    let thread = "goroutine 0 [idle]:\nruntime.futex()\n\t/go/sys.s:1 +0x1\n";
    dump_of(&format!("SIGQUIT: quit\nPC=0x1 m=0 sigcode=0\n\n{thread}\n{text}"))
}

/// The dump with each wait in the program's named functions moved into a helper of the same type.
fn with_helpers(process: &Process) -> Dump {
    let deepen = |block: &str| {
        let first = block.lines().find(|line| line.starts_with("app"));
        let Some((function, arguments)) = first.and_then(|line| line.rsplit_once("(0x")) else {
            return block.to_owned();
        };
        if function.contains(".func") || function.contains("_Cfunc_") || function.ends_with(']') {
            return block.to_owned();
        }
        let (call, line) =
            (format!("{function}(0x{arguments}"), block.split(first.unwrap()).nth(1).unwrap());
        let line = line.lines().nth(1).unwrap();
        let owner = function.rsplit_once('.').unwrap().0;
        let name = format!("zq{}", function.rsplit('.').next().unwrap().to_lowercase());
        block.replacen(&call, &format!("{owner}.{name}(0x{arguments}\n{line}\n{call}"), 1)
    };
    dump_of(&process.text().split_inclusive("\n\n").map(deepen).collect::<String>())
}

fn without_minutes(process: &Process) -> Dump {
    let strip = |line: &str| match line.split_once(", ") {
        Some((header, _)) if line.ends_with(" minutes]:") => format!("{header}]:\n"),
        _ => format!("{line}\n"),
    };
    dump_of(&process.text().lines().map(strip).collect::<String>())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 512,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_note_never_hides_an_alarm(process in any_fault(), suspects in 3..12_u32) {
        let mut noisy = process.clone();
        for index in 0..suspects {
            noisy = noisy.with(go("select", 16, &format!("other/q{index}.step:20 other/p{index}.tick:9")).by("other.Open"));
        }
        let analysis = noisy.analysis();
        prop_assert_eq!(verdict(&analysis), verdict(&process.analysis()));
        prop_assert!(analysis.findings().len() > suspects as usize, "{}", all_text(analysis.findings()));
        prop_assert!(analysis.findings()[0].severity > Severity::Note);
    }

    #[test]
    fn facts_are_stated_only_on_addresses(minutes in 3..30_u32, behind in 0..3_u32, address in any::<bool>()) {
        let [a, b] = [0xc000_1000_0000_u64, 0xc000_2000_0000];
        let at = |address_of: u64| if address { format!("@{address_of:#x}") } else { String::new() };
        let waiter = |stack: String, lock| go("sync.Mutex.Lock", minutes, &stack).on(lock);
        // Only those that wait at an earlier line show that the others are past a Lock.
        let analysis = Process::aged(30)
            .with(waiter(format!("app.(*Ledger).post:20{} app.(*Book).Pay:30{}", at(a), at(b)), a))
            .with(waiter(format!("app.(*Book).owed:40{} app.(*Ledger).Audit:50{}", at(b), at(a)), b))
            .with(waiter(format!("app.(*Book).Pay:28{}", at(b)), b).times(behind))
            .with(waiter(format!("app.(*Ledger).Audit:48{}", at(a)), a).times(behind))
            .analysis();
        let (finding, is_proved) = (&analysis.findings()[0], address && behind > 0);
        prop_assert_eq!(finding.severity == Severity::Error, is_proved, "{}", finding.title);
        prop_assert_eq!(finding.title.contains("likely deadlock"), !is_proved, "{}", finding.title);
    }

    #[test]
    fn one_more_helper_function_changes_nothing(process in any_scene()) {
        let deeper = gdump::analyze(with_helpers(&process));
        let plain = process.analysis();
        prop_assert_eq!(worst(deeper.findings()).max(Some(Severity::Note)), worst(plain.findings()).max(Some(Severity::Note)), "{}", all_text(deeper.findings()));
        prop_assert_eq!(deeper.verdict().health, plain.verdict().health, "{}", all_text(deeper.findings()));
    }

    #[test]
    fn a_larger_pile_never_weakens_a_right_verdict(process in any_fault(), factor in 2..8_u32) {
        let larger = process.clone().with_crowds_times(factor).analysis();
        prop_assert!(worst(larger.findings()) >= worst(process.analysis().findings()), "{}", process.text());
    }

    #[test]
    fn a_name_never_clears_a_suspect(process in any_fault(), word in "watch|stream|poll|next|wait|run|sleep") {
        let analysis = gdump::analyze(renamed(&process, |name| format!("{word}X{name}")));
        prop_assert_ne!(analysis.verdict().health, Health::Healthy, "{}: {}", word, all_text(process.analysis().findings()));
    }

    #[test]
    fn a_crowd_of_handlers_stays_a_suspect_however_long_and_whatever_its_name(minutes in 0..=30_u32, name in "Submit|Next|FetchUpdates") {
        let crowd = go("select", minutes, &format!("app/jobs.(*Queue).{name}:20 app/api.order:50"));
        let analysis = Process::aged(30).with(crowd.times(500).requests()).analysis();
        prop_assert_eq!(analysis.verdict().health, Health::Unknown);
    }

    #[test]
    fn a_name_never_makes_a_suspect_healthy(minutes in 16..=25_u32, name in "Watch|Poll|Run|Stream") {
        let stack = |name: &str| format!("app/feed.(*Feed).{name}:20 app/api.(*Server).sync:50");
        let health = |name: &str| Process::aged(30).with(go("select", minutes, &stack(name)).times(2)).analysis().verdict().health;
        prop_assert_eq!((health("Fetch"), health(&name)), (Health::Unknown, Health::Unknown));
    }

    #[test]
    fn a_name_makes_a_suspect_of_an_alarm(minutes in 16..=25_u32, name in "Watch|Poll|Stream") {
        let stack = |name: &str| format!("app/feed.(*Feed).{name}:20 app/api.(*Server).sync:50");
        let health = |name: &str| Process::aged(30).with(go("chan receive", minutes, &stack(name)).times(2).requests()).analysis().verdict().health;
        prop_assert_eq!((health("Fetch"), health(&name)), (Health::Suspect, Health::Unknown));
    }

    #[test]
    fn neutral_names_change_nothing(process in any_scene(), prefix in "(up|de|re)(stream|tail|watch)|zq") {
        let analysis = gdump::analyze(renamed(&process, |name| format!("{prefix}{}", name.to_lowercase())));
        prop_assert_eq!(verdict(&analysis), verdict(&process.analysis()), "{}", all_text(process.analysis().findings()));
    }

    #[test]
    fn a_repeated_dump_never_weakens_a_right_verdict(process in any_fault(), dumps in 2..5_usize) {
        let analysis = process.analysis();
        let report = compare::diff(&Analyzer::new(), vec![process.dump(); dumps], &View::default());
        prop_assert!(worst(&report.findings) >= worst(analysis.findings()));
    }

    #[test]
    fn less_evidence_never_strengthens_one(process in any_scene()) {
        let whole = worst(process.analysis().findings()).max(Some(Severity::Note));
        let bare = gdump::analyze(without_minutes(&process));
        prop_assert!(worst(bare.findings()) <= whole, "{}", all_text(bare.findings()));
        prop_assert_ne!(bare.verdict().health, Health::Healthy);
        let excerpt = process.excerpt().analysis();
        prop_assert!(worst(excerpt.findings()) <= whole, "{}", all_text(excerpt.findings()));
        prop_assert_ne!(excerpt.verdict().health, Health::Healthy);
    }

    #[test]
    fn an_ignore_holds_for_the_cause_in_every_command(process in any_fault(), by_rule in any::<bool>()) {
        let finding = process.analysis().findings()[0].clone();
        // What only perhaps has the same cause is not hidden with it.
        prop_assume!(!finding.evidence.iter().any(|line| line.starts_with("perhaps for the same reason")));
        let key = if by_rule { format!("rule = '{}'", finding.rule) } else { format!("fingerprint = '{}'", finding.fingerprint) };
        let analyzer = Analyzer::new().config(format!("[[ignore]]\n{key}").parse().unwrap());
        let analysis = analyzer.analyze(process.dump());
        let mut fleet = fleet::Fleet::new(View::default());
        fleet.add(&analysis);
        let diff = compare::diff(&analyzer, vec![process.dump(); 3], &View::default());
        prop_assert_eq!(all_text(analysis.findings()) + &all_text(&diff.findings), "");
        prop_assert!(fleet.report().findings.is_empty());
    }

    #[test]
    fn idle_goroutines_change_nothing(process in any_scene(), count in 1..400_u32, minutes in 0..=30_u32) {
        let larger = process.clone().with(go("chan receive", minutes, "other/pool.(*Pool).each:10").times(count).by("other/pool.New"));
        prop_assert_eq!(verdict(&larger.analysis()), verdict(&process.analysis()));
    }

    #[test]
    fn ids_dealt_to_many_processors_change_no_verdict(process in any_scene(), seed in any::<u64>()) {
        let (dealt, plain) = (process.clone().on_processors(128, seed).analysis(), process.analysis());
        let severity = |analysis| verdict(analysis).first().map(|alarm| alarm.1);
        prop_assert_eq!(severity(&dealt), severity(&plain), "{}", all_text(plain.findings()));
    }

    #[test]
    fn the_format_changes_nothing(process in any_scene()) {
        prop_assert_eq!(verdict(&gdump::analyze(as_sigquit(&process))), verdict(&process.analysis()));
    }
}

#[test]
fn an_ignored_leak_does_not_come_back_as_growth() {
    let series = || {
        ["04", "09", "14"]
            .map(|time| dump(&format!("faults/ticker-unstopped.{time}m.txt.gz")))
            .to_vec()
    };
    let diff = |config: &str, dumps: &[Dump]| {
        let analyzer = Analyzer::new().config(config.parse().unwrap());
        let mut findings = compare::diff(&analyzer, dumps.to_vec(), &View::default()).findings;
        // Its long polls are a suspect, which is another matter.
        findings.retain(|it| it.rule != "suspect");
        findings
    };
    let growth = diff("", &series()[..2]).remove(0);
    assert_eq!(growth.rule, "growth");
    assert_eq!(all_text(&diff("[[ignore]]\nrule = 'ticker-leak'", &series()[..2])), "");
    assert_eq!(
        all_text(&diff(&format!("[[ignore]]\nfingerprint = '{}'", growth.fingerprint), &series())),
        ""
    );
}

/// Law 5 on recordings. `measure` has the same test for the source.
#[test]
fn earlier_dumps_never_weaken_the_alarm_of_the_last() {
    let mut compared = 0;
    for entry in std::fs::read_dir(path("faults")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let Some(case) = name.strip_suffix(".14m.txt.gz").filter(|it| !it.starts_with("healthy"))
        else {
            continue;
        };
        let dumps = ["04", "09", "14"].map(|time| dump(&format!("faults/{case}.{time}m.txt.gz")));
        let alone = worst(gdump::analyze(dumps[2].clone()).findings());
        let series = compare::diff(&Analyzer::new(), dumps.to_vec(), &View::default());
        assert!(alone > Some(Severity::Note) && worst(&series.findings) >= alone, "{case}");
        compared += 1;
    }
    assert_eq!(compared, 13);
}
