use gdump::{
    Account, Analysis, Analyzer, Baseline, Config, Finding, FindingKind, FunctionPattern, Rule,
    RuleInfo, Severity,
};

use crate::support::{alarms, analysis, dump, dump_of, text_of};

const LEAK: &str = "faults/context-uncancelled.14m.txt.gz";

fn alarms_with(config: &str, file: &str) -> Vec<String> {
    let analysis = Analyzer::new().config(config.parse().unwrap()).analyze(dump(file));
    alarms(analysis.findings()).iter().map(|alarm| alarm.rule.clone()).collect()
}

#[test]
fn entries_ignores_and_thresholds_each_silence_a_finding() {
    assert_eq!(alarms_with("", LEAK), ["accumulation"]);
    for config in [
        "[[goroutine]]\nfunctions = ['internal/search.(*cursor).watch']\nwaits = ['select']",
        "[[ignore]]\nrule = 'accumulation'\nreason = 'known'",
        "[[ignore]]\nfunction = 'search.cursor.*'",
        "[thresholds]\nleak_count = 100",
    ] {
        assert_eq!(alarms_with(config, LEAK), [""; 0], "{config}");
    }
    assert_eq!(
        alarms_with("[[ignore]]\nrule = 'accumulation'\nfunction = 'other.Thing'", LEAK),
        ["accumulation"]
    );
}

#[test]
fn a_thing_of_ones_own_names_the_leak() {
    let config = "[[thing]]\nname = 'cursor'\nfix = 'Close it.'\n[[goroutine]]\nfunctions = ['search.cursor.watch']\nthing = 'cursor'\ncounts = true";
    let analysis = Analyzer::new().config(config.parse().unwrap()).analyze(dump(LEAK));
    let finding = &analysis.findings()[0];
    assert_eq!(
        (finding.title.as_str(), finding.advice.as_str()),
        ("59 cursors pile up and are never stopped", "Close it.")
    );
}

#[test]
fn a_typo_is_an_error_with_its_line() {
    for (config, expected) in [
        ("[thresholds]\n\nstuck_minuts = 3", "line 3: unknown field `stuck_minuts`"),
        ("[[ignore]]\nrule = 'lock-convoi'", "line 2: there is no rule `lock-convoi`"),
        ("\n[[ignore]]\nreason = 'x'", "line 2: an ignore needs"),
        (
            "[[goroutine]]\nfunctions = ['a.B']\nwaits = ['recieve']",
            "line 3: unknown wait `recieve`",
        ),
        (
            "[[goroutine]]\nfunctions = ['a.B']\nthing = 'informr'",
            "line 3: no [[thing]] named `informr`",
        ),
        ("version = 2", "line 1: this gdump reads version 1 only"),
    ] {
        let message = config.parse::<Config>().unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn a_rule_of_ones_own_is_completed_and_ranked() {
    let largest = |analysis: &Analysis| {
        vec![
            Finding::new("acme/largest", FindingKind::Stuck, Severity::Error, "big")
                .with_groups(analysis.groups().first()),
        ]
    };
    let analysis = Analyzer::new().rule(largest).analyze(dump(LEAK));
    let finding = &analysis.findings()[0];
    assert_eq!(
        (finding.rule.as_str(), finding.count, finding.fingerprint.len()),
        ("acme/largest", 218, 12)
    );
}

struct HeldStock;

const HELD_STOCK: RuleInfo =
    RuleInfo::new("shop/held-stock", FindingKind::Stuck, "The stock is held.").with_fix("Free it.");

impl Rule for HeldStock {
    fn check(&self, analysis: &Analysis) -> Vec<Finding> {
        let stock: Vec<_> =
            analysis.groups_matching(&FunctionPattern::new("inventory.Stock.*")).collect();
        let held = analysis.chains().filter(|chain| {
            chain
                .roots
                .iter()
                .any(|root| root.account == Account::InFinding && stock.contains(root))
        });
        let finding = |chain: gdump::Chain<'_>| {
            let finding = Finding::new(HELD_STOCK.name, HELD_STOCK.kind, Severity::Error, "held");
            finding.with_groups(chain.groups).with_chain(chain.steps).with_subject("stock")
        };
        held.map(finding).collect()
    }

    fn info(&self) -> Option<RuleInfo> {
        Some(HELD_STOCK)
    }
}

#[test]
fn a_rule_of_ones_own_has_docs_and_sees_chains_accounts_and_patterns() {
    let analyzer = Analyzer::new().rule(HeldStock);
    assert_eq!(analyzer.rules().last(), Some(HELD_STOCK));
    let text = text_of("faults/mutex-across-send.14m.txt.gz");
    let first = |text: &str| analyzer.analyze(dump_of(text)).findings()[0].clone();
    let finding = first(&text);
    assert_eq!((finding.count, finding.chain.len(), finding.advice.as_str()), (277, 3, "Free it."));
    assert_eq!(first(&text.replace("(*Stock).", "(*Stock).New")).fingerprint, finding.fingerprint);
}

#[test]
fn a_rule_of_ones_own_is_weighed_against_the_others_and_sees_a_series() {
    let rule = |severity| {
        move |analysis: &Analysis| {
            let leaked = analysis.findings().first().and_then(|it| analysis.group(&it.groups[0]));
            let title = format!("{:?}", leaked.and_then(|it| analysis.counts(it)));
            vec![Finding::new("acme/x", FindingKind::Leak, severity, title).with_groups(leaked)]
        }
    };
    let has = |finding: &Finding, words: &str| finding.evidence.iter().any(|it| it.contains(words));
    let built_in = analysis(LEAK).findings().to_vec();
    let weaker = Analyzer::new().rule(rule(Severity::Note)).analyze(dump(LEAK));
    assert_eq!(weaker.findings().len(), built_in.len());
    assert!(has(&weaker.findings()[0], "by the rule acme/x, None"));

    let analyzer = Analyzer::new().rule(rule(Severity::Error));
    assert!(has(&analyzer.analyze(dump(LEAK)).findings()[0], &built_in[0].title));
    let dumps = vec![dump(&LEAK.replace("14m", "04m")), dump(LEAK)];
    let report = gdump::compare::diff(&analyzer, dumps, &gdump::View::default());
    assert!(report.findings[0].title.starts_with("Some(["), "{}", report.findings[0].title);
}

#[test]
fn a_rule_of_ones_own_hides_no_crash_and_nothing_at_all_once_it_is_ignored() {
    let on_all = |analysis: &Analysis| {
        let finding = Finding::new("acme/x", FindingKind::Stuck, Severity::Error, "x");
        vec![finding.with_groups(analysis.groups())]
    };
    let rules = |it: Analysis| Vec::from_iter(it.findings().iter().map(|it| it.rule.clone()));
    let crash = dump_of("panic: boom\n\ngoroutine 1 [running]:\nmain.main()\n\t/m.go:9 +0x1\n");
    assert_eq!(rules(Analyzer::new().rule(on_all).analyze(crash)), ["crash", "acme/x"]);
    let config = "[[ignore]]\nrule = \"acme/x\"\nreason = \"known\"\n".parse().unwrap();
    let ignoring = Analyzer::new().config(config).rule(on_all);
    assert_eq!(rules(ignoring.analyze(dump(LEAK))), rules(analysis(LEAK)));
}

#[test]
fn a_baseline_of_one_informer_leak_accepts_no_other() {
    const FILE: &str = "servers/operator-1.3.1020s.txt.gz";
    let known = analysis(FILE).findings()[0].clone();
    let earlier = analysis("servers/operator-1.2.0640s.txt.gz").findings()[0].clone();
    let elsewhere = gdump::analyze(dump_of(&text_of(FILE).replace("tenant.", "billing.")))
        .findings()[0]
        .clone();
    assert_eq!(elsewhere.fingerprint, known.fingerprint);

    let baseline = Baseline::from_findings([&known]);
    assert!(baseline.accepts(&earlier) && !baseline.accepts(&elsewhere));
}
