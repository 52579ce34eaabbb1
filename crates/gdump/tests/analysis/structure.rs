//! Faults that no rule knows by name, and how far the words go.

use gdump::{Account, Health, Severity};

use crate::builder::{Process, READ, go};
use crate::scenes::{faults, look_alikes, suspects};
use crate::support::{alarms, all_text};

const MUTEX: &str = "sync.Mutex.Lock";

#[test]
fn each_fault_is_one_alarm_that_says_what_its_root_is_doing() {
    let mut wrong = Vec::new();
    for fault in faults() {
        let analysis = fault.process.analysis();
        let alarms = alarms(analysis.findings());
        let is_right = matches!(alarms[..], [alarm]
            if alarm.title.contains(fault.says) && alarm.look_at.as_ref().is_some_and(|frame| frame.function() == fault.culprit));
        if !is_right {
            wrong.push(format!("{}: {}", fault.name, all_text(analysis.findings())));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn what_one_dump_cannot_decide_leads_the_headline_and_names_its_line() {
    for (name, culprit, process) in suspects() {
        let analysis = process.analysis();
        let (verdict, first) = (analysis.verdict(), analysis.findings().first().expect(name));
        assert_ne!(verdict.health, Health::Healthy, "{name}");
        assert!(
            first.severity > Severity::Note || verdict.headline.contains(&first.title),
            "{name}"
        );
        assert_eq!(first.look_at.as_ref().unwrap().function(), culprit, "{name}");
    }
}

#[test]
fn look_alikes_get_a_note_at_most() {
    for (name, process) in look_alikes() {
        let analysis = process.analysis();
        assert!(
            alarms(analysis.findings()).is_empty(),
            "{name}: {}",
            all_text(analysis.findings())
        );
    }
}

#[test]
fn every_goroutine_has_one_account() {
    for process in faults()
        .into_iter()
        .map(|fault| fault.process)
        .chain(look_alikes().into_iter().map(|it| it.1))
    {
        let analysis = process.analysis();
        let accounts = analysis.accounts();
        let sum = accounts.working + accounts.idle + accounts.in_finding + accounts.unexplained;
        assert_eq!(sum, analysis.dump().goroutine_count());
        assert!(analysis.groups().iter().all(|group| group.account != Account::Other));
    }
}

#[test]
fn an_unexplained_goroutine_is_a_suspect_with_its_line_and_bars_an_all_clear() {
    let stack = "k8s.io/utils/odd.(*Thing).Settle:20 app/feed.(*Feed).tick:40";
    let analysis = Process::aged(30).with(go("select", 25, stack)).analysis();
    let suspect = &analysis.suspects()[0];
    assert_eq!(suspect.look_at.as_ref().unwrap().line(), Some(40));
    assert!(suspect.description.ends_with("has been waiting in a select for 25m"));
    assert_eq!((analysis.accounts().unexplained, analysis.verdict().health), (1, Health::Unknown));

    let since_startup = Process::aged(30).with(go("select", 30, stack)).analysis();
    assert_eq!(
        (since_startup.accounts().unexplained, since_startup.verdict().health),
        (0, Health::Healthy)
    );
}

fn relocking() -> Process {
    Process::aged(30).with(go(
        MUTEX,
        20,
        "app.(*Shop).size:31@0xc00090000000 app.(*Shop).add:25@0xc00090000000 app.restock:9",
    ))
}

#[test]
fn a_self_deadlock_is_a_link_only_if_others_wait_at_an_earlier_line() {
    let guess = relocking().analysis();
    let finding = &guess.findings()[0];
    assert!(finding.title.ends_with("the holder is not known"));
    assert_eq!((finding.root_groups.len(), &finding.candidate_groups), (0, &finding.groups));

    let linked =
        relocking().with(go(MUTEX, 19, "app.(*Shop).add:20@0xc00090000000").times(5)).analysis();
    let finding = &linked.findings()[0];
    assert!(finding.title.contains("which app.(*Shop).add (code.go:25) probably holds"));
    assert_eq!(finding.chain.last().unwrap().basis, Some(gdump::Basis::Address));
}

#[test]
fn a_stale_receiver_is_not_replaced_by_the_next_argument() {
    let process = Process::aged(30).with(go(MUTEX, 20, "app.(*Till).Pay:8@0x0?,0xc00090000000"));
    assert!(process.analysis().findings()[0].title.contains("a mutex in app.(*Till).Pay"));
}

#[test]
fn a_loop_that_pauses_is_not_blamed_for_its_type_s_lock() {
    let analysis = Process::aged(30)
        .with(go(MUTEX, 20, "app.(*Shop).get:10@0xc00090000000").times(5))
        .with(go("select", 0, "app/clock.Pause:9 app.(*Shop).tick:60@0xc00090000000"))
        .analysis();
    assert_eq!(analysis.findings()[0].root_groups, [""; 0]);
}

#[test]
fn a_cond_wait_is_not_blamed_for_its_type_s_lock() {
    let said_of = |state| {
        let analysis = Process::aged(30)
            .with(go(MUTEX, 20, "app.(*Shop).get:10@0xc00090000000").times(5))
            .with(go(state, 20, "app.(*Shop).get:14@0xc00090000000"))
            .analysis();
        all_text(analysis.findings())
    };
    let (sending, waiting) = (said_of("chan send"), said_of("sync.Cond.Wait"));
    assert!(sending.contains("probably held by"), "{sending}");
    assert!(waiting.contains("mutex") && !waiting.contains("probably held by"), "{waiting}");
}

#[test]
fn a_goroutine_that_has_come_to_a_nil_channel_bars_an_all_clear() {
    let health = |minutes| {
        let parked = go("chan receive (nil chan)", minutes, "app.(*Shop).tick:9");
        Process::aged(30).with(parked).analysis().verdict().health
    };
    assert_eq!((health(20), health(30)), (Health::Unknown, Health::Healthy));
}

#[test]
fn a_first_round_that_waits_for_a_sender_is_stuck_though_it_began_at_start_up() {
    let round = Process::aged(30)
        .with(go("sync.WaitGroup.Wait", 30, "app.(*Till).settle:20 app.(*Till).tick:9"))
        .with(go("chan send", 30, "app.(*Till).region:40").child_of(0).by("app.(*Till).settle"));
    assert_eq!(round.analysis().verdict().health, Health::Suspect);
    let supervisor = round.with(go("select", 0, "app.(*Till).each:60").child_of(0));
    assert_eq!(supervisor.analysis().verdict().health, Health::Healthy);
}

#[test]
fn waits_for_two_locks_of_one_object_prove_no_cycle() {
    let at = |line| format!("app.(*Base).begin:{line}@0xc00090000000 app.put{line}:9");
    let analysis = Process::aged(30)
        .with(go(MUTEX, 20, &at(10).replace("begin", "write")).on(0xc000_9000_0010))
        .with(go(MUTEX, 20, &at(20)).on(0xc000_9000_0020))
        .analysis();
    assert_eq!(analysis.findings()[0].severity, Severity::Warning);
}

#[test]
fn a_generic_helper_s_line_does_not_make_a_busy_goroutine_the_holder() {
    let analysis = Process::aged(30)
        .with(go(MUTEX, 20, "app/fn.Locked[...]:16 app/jobs.page:80").times(9))
        .with(go("sleep", 0, "app/rank.score.func1:48 app/fn.Locked[...]:17 app/rank.score:45"))
        .analysis();
    assert_eq!(analysis.findings()[0].rule, "abandoned-lock");
}

#[test]
fn clients_that_never_get_past_their_greeting_bar_an_all_clear() {
    let health = |stack: &str| {
        let readers =
            |stack: &str| go("IO wait", 28, &format!("{READ} {stack}")).child_of(0).by("app.open");
        let process = Process::aged(30)
            .with(go("IO wait", 30, "internal/poll.(*FD).Accept:613 app.open:40"))
            .with(readers("app.talk:40").times(5).waking())
            .with(readers(stack).times(40).piling());
        process.analysis().verdict().health
    };
    assert_eq!(health("app.greet:51 app.talk:34"), Health::Unknown);
    assert_eq!(health("app.line:51 app.talk:44"), Health::Healthy);
}

#[test]
fn generated_code_is_no_place_to_look() {
    let text =
        Process::aged(30).with(go(MUTEX, 20, "app/pb.(*feed).Send:1117 app.replay:60")).text();
    let text = text.replace("code.go:1117", "feed.pb.go:1117");
    let analysis = gdump::analyze(crate::support::dump_of(&text));
    assert_eq!(analysis.findings()[0].look_at.as_ref().unwrap().function(), "app.replay");
}

#[test]
fn handlers_that_once_called_a_getter_do_not_hold_its_read_lock() {
    const READ_LOCK: &str = "sync.RWMutex.RLock";
    let analysis = Process::aged(30)
        .with(go(READ_LOCK, 25, "app.(*Conf).Current:51 app/api.guard:59").times(30).requests())
        .with(go("sync.RWMutex.Lock", 25, "app.(*Conf).Reload:43"))
        .with(go(READ_LOCK, 25, "app.(*Conf).Image:65 app.(*Conf).View:60").requests())
        .with(go("select", 25, "app/api.feed:21 app/api.guard:64").times(7).requests())
        .analysis();
    assert_eq!(analysis.findings()[0].rule, "recursive-read-lock");
}

#[test]
fn a_visible_holder_beats_a_self_deadlock_and_is_no_cycle() {
    let analysis = relocking()
        .with(go("select", 20, "app.(*Shop).announce:60@0xc00090000000 app.ingest:9"))
        .analysis();
    let finding = &analysis.findings()[0];
    assert_eq!(
        (finding.rule.as_str(), finding.look_at.as_ref().unwrap().line()),
        ("lock-convoy", Some(60))
    );
}

#[test]
fn a_lock_is_named_by_its_address() {
    let analysis = Process::aged(30)
        .with(go(MUTEX, 20, "app.(*Guard).Admit:66@0xc00050000000").times(3))
        .with(go(MUTEX, 20, "app.(*Txn).Save:90@0xc00090000000"))
        .analysis();
    assert!(analysis.findings()[0].title.starts_with("4 goroutines wait for a mutex of app.Txn"));

    let handed =
        "app.(*Yard).show:90@0xc00050000000,0xc00090000000 app.(*Yard).list:61@0xc00050000000";
    let analysis = Process::aged(30).with(go(MUTEX, 20, handed)).analysis();
    assert_eq!(analysis.findings()[0].rule, "abandoned-lock");
    assert!(!analysis.findings()[0].title.contains("of app.Yard"));
}

#[test]
fn nothing_is_drawn_from_who_is_absent_from_an_excerpt() {
    let process = Process::aged(30).with(go(MUTEX, 20, "app.(*Desk).IsOpen:47"));
    assert!(process.analysis().findings()[0].title.ends_with("no goroutine appears to hold it"));
    let excerpt = process.excerpt().analysis();
    assert!(excerpt.findings()[0].title.ends_with("the holder is not shown"));
    assert!(excerpt.verdict().limits[0].starts_with("This is an excerpt"));
}

#[test]
fn one_old_sender_does_not_make_young_ones_stuck() {
    let stack = "app.(*Poller).emit:140 app.(*Poller).check:90 app.(*Poller).tick:71";
    let analysis = Process::aged(30)
        .with(go("chan send", 20, stack))
        .with(go("chan send", 0, stack).times(500))
        .analysis();
    assert!(analysis.findings()[0].title.starts_with("goroutine 2 in app.(*Poller).emit has"));
}

#[test]
fn a_wrapper_is_neither_a_name_nor_a_place_to_look() {
    let text = Process::aged(30).with(go(MUTEX, 20, "app.(*Desk).Lock-fm:1 app.serve:47")).text();
    let analysis = gdump::analyze(crate::support::dump_of(
        &text.replace("/src/code.go:1 ", "<autogenerated>:1 "),
    ));
    assert_eq!(analysis.findings()[0].look_at.as_ref().unwrap().function(), "app.serve");
    assert!(analysis.groups().iter().any(|group| group.name == "app.serve"));
}

#[test]
fn minutes_that_even_the_newest_goroutines_show_prove_nothing() {
    let process = relocking().with(go(MUTEX, 20, "app.(*Shop).add:20@0xc00090000000").times(5));
    let newest = "goroutine 900000 [select, 30 minutes]:\napp.idle()\n\t/src/code.go:3 +0x1\ncreated by app.Open\n\t/src/code.go:2 +0x1\n";
    let analysis = gdump::analyze(crate::support::dump_of(&(process.text() + newest)));
    assert_eq!(analysis.findings()[0].severity, Severity::Warning);
    assert!(analysis.verdict().limits[0].contains("GOGC=off"));
}

#[test]
fn what_piles_up_with_no_client_to_own_it_bars_an_all_clear() {
    let reader = go("IO wait", 28, &format!("{READ} k8s.io/utils/bus.(*Conn).listen:20"));
    let helper = go("chan receive", 28, "gopkg.in/natefinch/lumberjack%2ev2.(*Logger).millRun:379");
    let health = |kind: crate::builder::Go, creator| {
        Process::aged(30).with(kind.times(40).piling().by(creator)).analysis().verdict().health
    };
    assert_eq!(health(reader.clone(), "k8s.io/utils/bus.Dial"), Health::Suspect);
    assert_eq!(health(reader, "k8s.io/utils/bus.Upgrade"), Health::Unknown);
    assert_eq!(
        health(helper, "gopkg.in/natefinch/lumberjack%2ev2.(*Logger).mill"),
        Health::Unknown
    );
}

#[test]
fn greetings_that_never_finish_pile_up_under_a_server_too() {
    for inner in
        ["crypto/tls.(*Conn).serverHandshake:43", "net/textproto.(*Reader).ReadMIMEHeader:9"]
    {
        let readers = go("IO wait", 28, &format!("{READ} {inner} net/http.(*conn).serve:1900"));
        let process =
            Process::aged(30).with(readers.times(300).piling().by("net/http.(*Server).Serve"));
        assert_eq!(process.analysis().verdict().health, Health::Suspect, "{inner}");
    }
}

#[test]
fn a_sent_abort_comes_after_the_hang_and_is_never_healthy() {
    let under = |details: &str, process: Process| {
        let thread = "goroutine 0 [idle]:\nruntime.futex()\n\t/go/sys.s:1 +0x1\n";
        let text = format!(
            "SIGABRT: abort\nPC=0x1 m=0 sigcode=0\n{details}\n{thread}\n{}",
            process.text()
        );
        gdump::analyze(crate::support::dump_of(&text.replace("runtime/pprof.writeG", "app.g")))
    };
    assert_eq!(under("", relocking()).findings()[0].rule, "abandoned-lock");
    assert_eq!(under("", Process::aged(30)).verdict().health, Health::Suspect);
    let in_c = under("signal arrived during cgo execution\n", Process::aged(30));
    assert_eq!(in_c.verdict().health, Health::Faulty);
}

#[test]
fn a_write_to_descriptor_1_is_to_standard_output() {
    let title = |descriptor: &str| {
        let stack = format!(
            "syscall.Syscall:74@0x1,{descriptor},0xc00090000000 syscall.write:9 os.(*File).Write:5 app.log:3"
        );
        Process::aged(30).with(go("syscall", 20, &stack)).analysis().findings()[0].title.clone()
    };
    assert!(title("0x1").contains("standard output"), "{}", title("0x1"));
    assert!(
        !title("0x1?").contains("standard output") && !title("0x7").contains("standard output")
    );
}

#[test]
fn handlers_on_a_cond_whose_clients_still_wait_are_a_suspect() {
    let polls = go("sync.Cond.Wait", 25, "app/kv.(*Store).WaitIndex:20 app/api.(*Server).get:50");
    let analysis = Process::aged(30).with(polls.times(30).piling().requests()).analysis();
    assert_eq!(analysis.verdict().health, gdump::Health::Unknown);
}

#[test]
fn a_headline_that_finds_nothing_leads_with_what_is_unexplained() {
    let wait = go("select", 4, "app/feed.(*Feed).Fetch:20 app/api.(*Server).sync:50");
    let verdict = Process::aged(30).with(wait).analysis().verdict();
    assert_eq!(verdict.health, gdump::Health::Healthy);
    assert!(verdict.headline.starts_with("Unexplained, but perhaps by design: goroutine"));
}

#[test]
fn a_lone_loop_that_fell_silent_in_a_receive_is_a_suspect() {
    let health = |state: &str, minutes, count, stack: &str| {
        let loops = go(state, minutes, stack).times(count).by("app/cron.New");
        Process::aged(30).with(loops).analysis().verdict().health
    };
    for stack in ["app/cron.(*Cron).Run:36", "app/cron.(*Cron).rearm:58 app/cron.(*Cron).Run:36"] {
        assert_eq!(health("chan receive", 24, 1, stack), gdump::Health::Unknown);
        // It never had work, had some lately, is one of a pool, or has other ways to wake.
        for (state, minutes, count) in [
            ("chan receive", 29, 1),
            ("chan receive", 8, 1),
            ("chan receive", 24, 4),
            ("select", 24, 1),
        ] {
            assert_eq!(health(state, minutes, count, stack), gdump::Health::Healthy, "{minutes}");
        }
    }
}

#[test]
fn loops_that_wake_beside_a_live_parent_each_are_a_suspect() {
    let loops = go("select", 28, "app/crm.(*Tenant).sync:20").times(200).piling().waking();
    let parents = go("chan receive", 28, "app/crm.(*Tenant).host:10").times(200).piling();
    let tenants = Process::aged(30)
        .with(parents.by("app/crm.Admit"))
        .with(loops.clone().child_of(0).by("app/crm.(*Tenant).host"));
    let first = tenants.analysis().findings()[0].clone();
    assert!(first.against[0].ends_with("as a tenant does"), "{first:#?}");
    let orphans = Process::aged(30).with(loops.by("app/crm.(*Tenant).host"));
    assert_eq!(alarms(orphans.analysis().findings()).len(), 1);
}
