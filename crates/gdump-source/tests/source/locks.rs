//! Locks that are never unlocked, or are held across a wait.

use crate::program::Program;

const LOCK: &str = "sync.Mutex.Lock";

/// A store whose `Get` waits for its lock, and whose `Put` has this body.
fn store(fields: &str, lock: &str, put: &str) -> Program {
    let code = format!(
        "type Store struct {{ {fields} }}\nfunc (s *Store) Get() {{\n\t{lock}.Lock() //wait\n\t{lock}.Unlock()\n}}\n\
        func (s *Store) Put(bad bool) error {{\n{put}\n}}"
    );
    Program::new(&code).with(LOCK, "(*Store).Get#wait")
}

fn plain(put: &str) -> Program {
    store("mu sync.Mutex; out chan int", "s.mu", put)
}

#[test]
fn a_lock_is_resolved_however_it_is_kept() {
    for (fields, lock) in [
        ("mu sync.Mutex", "s.mu"),
        ("sync.Mutex", "s"),
        ("mu *sync.RWMutex", "s.mu"),
        ("mu sync.Locker", "s.mu"),
        ("state struct{ sync.Mutex; n int }", "s.state"),
        ("ready *sync.Cond", "s.ready.L"),
        ("*sync.Cond", "s.L"),
        ("mu lk.Mutex", "s.mu"),
        ("shared *lk.Shared", "s.shared.Mu"),
        ("shards []lk.Shared", "s.shards[0].Mu"),
    ] {
        let put =
            format!("{lock}.Lock()\nif bad {{\nreturn nil //bug\n}}\n{lock}.Unlock()\nreturn nil");
        store(fields, lock, &put).is_named(&format!("Store.Put returns with {lock} locked"));
    }
}

#[test]
fn an_alias_an_argument_and_a_conds_lock_are_the_same_lock() {
    plain("m := &s.mu\nm.Lock() //bug\nreturn nil")
        .is_named("Store.Put locks m and does not unlock it");
    plain("return try(&s.mu, bad)\n}\nfunc try(m *sync.Mutex, bad bool) error {\nm.Lock()\nif bad {\nreturn nil //bug\n}\nm.Unlock()\nreturn nil")
        .is_named("try returns with m locked");
    store(
        "mu sync.Mutex; c *sync.Cond",
        "s.mu",
        "s.c = sync.NewCond(&s.mu)\ns.c.L.Lock() //bug\nreturn nil",
    )
    .is_named("Store.Put locks s.c.L and does not unlock it");
}

#[test]
fn each_way_to_skip_an_unlock_is_named() {
    for (put, title) in [
        (
            "for range 3 {\ns.mu.Lock()\nif bad {\ncontinue //bug\n}\ns.mu.Unlock()\n}\nreturn nil",
            "Store.Put takes a continue with s.mu locked",
        ),
        (
            "s.mu.Lock() //bug\nif bad {\ns.mu.Unlock()\n}\ns.mu.Lock()\ns.mu.Unlock()\nreturn nil",
            "Store.Put can still hold s.mu when it locks it again",
        ),
        (
            "defer func() { recover() }()\ns.mu.Lock()\nwork()\ns.mu.Unlock() //bug\nreturn nil",
            "a recovered panic leaves Store.Put with s.mu locked",
        ),
        (
            "s.lock()\nif bad {\nreturn nil //bug\n}\ns.unlock()\nreturn nil\n}\nfunc (s *Store) lock() { s.mu.Lock() }\nfunc (s *Store) unlock() { s.mu.Unlock()",
            "Store.Put returns with Store.mu locked",
        ),
    ] {
        plain(put).is_named(title);
    }
}

#[test]
fn a_lock_from_try_lock_or_a_guard_is_owed_too() {
    let rest = "if bad {\nreturn nil //bug\n}\n";
    plain(&format!("if !s.mu.TryLock() {{\nreturn nil\n}}\n{rest}s.mu.Unlock()\nreturn nil"))
        .is_named("Store.Put returns with Store.mu locked");
    plain(&format!("unlock := s.guard()\n{rest}unlock()\nreturn nil\n}}\nfunc (s *Store) guard() func() {{\ns.mu.Lock()\nreturn s.mu.Unlock"))
        .is_named("Store.Put returns with Store.mu locked");
}

#[test]
fn a_function_that_begins_something_owes_the_unlock_only_when_it_fails() {
    let code = "return nil\n}\ntype Tx struct{ s *Store }\nfunc (t *Tx) Commit() { t.s.mu.Unlock() }\n\
        func (s *Store) Open(bad bool) (*Tx, error) {\ns.mu.Lock()\nif bad {\nreturn nil, errClosed //bug\n}\nreturn &Tx{s}, nil";
    let finding = plain(code).is_named("Store.Open returns with s.mu locked");
    assert!(!finding.evidence.join("\n").contains("could also"));
}

#[test]
fn code_that_does_unlock_is_not_accused() {
    for put in [
        "s.mu.Lock()\ndefer s.mu.Unlock()\nif bad {\nreturn nil\n}\nreturn nil",
        "s.mu.Lock()\ndefer func() { s.mu.Unlock() }()\nreturn nil",
        "s.mu.Lock()\nif bad {\ns.flush()\nreturn nil\n}\ns.mu.Unlock()\nreturn nil\n}\nfunc (s *Store) flush() { s.mu.Unlock()",
        "if bad {\ns.mu.Lock()\n}\nwork()\nif bad {\ns.mu.Unlock()\n}\nreturn nil",
        "s.mu.Lock()\nlocked := true\nif bad {\ns.mu.Unlock()\nlocked = false\n}\nif locked {\ns.mu.Unlock()\n}\nreturn nil",
        "s.mu.Lock()\ngo func() { defer s.mu.Unlock(); work() }()\nreturn nil",
        "s.mu.Lock()\nif bad {\npanic(1)\n}\ns.mu.Unlock()\nreturn nil",
        "s.mu.Lock()\nlater(s.mu.Unlock)\nreturn nil",
        "all := []*Store{s}\nfor _, it := range all {\nit.mu.Lock()\n}\nfor _, it := range all {\nit.mu.Unlock()\n}\nreturn nil",
        "defer s.guard()()\nreturn nil\n}\nfunc (s *Store) guard() func() {\ns.mu.Lock()\nreturn s.mu.Unlock",
        "s.mu.Lock()\nlater(func() { s.mu.Unlock() })\ns.mu.Lock()\nreturn nil",
        "locked := false\ndefer func() {\nif !locked {\ns.mu.Lock()\n}\ns.mu.Unlock()\n}()\ns.mu.Lock()\nlocked = true\nreturn nil",
        "s.mu.Lock()\ns.pause()\ns.mu.Unlock()\nreturn nil\n}\nfunc (s *Store) pause() {\ns.mu.Unlock()\nwork()\ns.mu.Lock()",
        "s.mu.Lock()\nfor {\nselect {\ncase <-s.out:\ncontinue\ndefault:\ns.mu.Unlock()\nreturn nil\n}\n}",
        "s.mu.Lock()\nswitch {\ncase bad:\nfallthrough\ncase !bad:\ngoto end\n}\nend:\ns.mu.Unlock()\nreturn nil",
        "for _, it := range all(s) {\nit.mu.Lock()\ndefer it.mu.Unlock()\n}\nreturn nil\n}\nfunc all(s *Store) []*Store { return nil",
    ] {
        plain(put).accuses_nothing();
    }
}

#[test]
fn of_several_paths_the_others_are_listed() {
    let put = "s.mu.Lock()\nif bad {\nreturn nil //bug\n}\nif work() {\nreturn nil //other\n}\ns.mu.Unlock()\nreturn nil";
    let program = plain(put);
    let other = format!("the cause could also be in Store.Put (app.go:{})", program.line("other"));
    assert!(program.is_named("Store.Put returns with s.mu locked").evidence.contains(&other));
}

#[test]
fn a_lock_held_across_a_wait_shows_the_bug_the_wait_and_the_other_end() {
    let put = "s.mu.Lock() //lock\ndefer s.mu.Unlock() //bug\ns.out <- 1 //send\nreturn nil\n}\nfunc (s *Store) Next() { <-s.out //next\n";
    let program = plain(put).with("chan send", "(*Store).Put#send");
    let finding = program.is_named("Store.Put holds Store.mu while it is sending on a channel");
    let shown: Vec<(u32, &str)> =
        finding.code.iter().map(|it| (it.line, it.label.as_str())).collect();
    assert_eq!(
        shown,
        [
            (program.line("bug"), "this defer keeps the lock until the function returns"),
            (program.line("send"), "it waits here"),
            (program.line("next"), "it is received from here"),
            (program.line("lock"), "it is locked here"),
        ]
    );
}

#[test]
fn a_goroutine_that_was_handed_the_lock_holds_it() {
    let put = "s.mu.Lock()\ngo func() { //go\ndefer s.mu.Unlock() //bug\ns.out <- 1 //send\n}()\nreturn nil\n}\nfunc (s *Store) Next() { <-s.out";
    let program = plain(put).with("chan send", "(*Store).Put.func1#send < (*Store).Put#go 77");
    let finding = program.finding();
    assert_eq!(finding.look_at.unwrap().line(), Some(program.line("send")));
    assert_eq!(finding.chain.last().unwrap().basis, Some(gdump::Basis::Source));
}

#[test]
fn a_callee_that_has_unlocked_clears_its_caller() {
    let put = "s.mu.Lock()\ndefer s.mu.Unlock()\ns.pause() //call\nreturn nil\n}\n\
        func (s *Store) pause() {\ns.mu.Unlock()\ns.out <- 1 //send\ns.mu.Lock()\n}\nfunc (s *Store) Next() { <-s.out";
    let (analysis, _) =
        plain(put).with("chan send", "(*Store).pause#send (*Store).Put#call").judged();
    assert!(analysis.findings().iter().all(|it| it.rule != "lock-convoy"));
}

#[test]
fn two_instances_are_not_called_one() {
    let put = "s.mu.Lock()\ndefer s.mu.Unlock()\nother := &Store{}\nother.mu.Lock() //other\nother.mu.Unlock()\nreturn nil";
    assert!(!plain(put).with(LOCK, "(*Store).Put#other").finding().title.contains("again"));
}

#[test]
fn crossed_arguments_are_no_ring_if_the_first_lock_was_given_up() {
    let transfer = |unlock: &str| {
        let (a, b) = ("0xc000100000", "0xc000200000");
        Program::new(&format!(
            "type Account struct{{ mu sync.Mutex }}\nfunc transfer(from, to *Account) {{\n\
            from.mu.Lock()\n{unlock}\nto.mu.Lock() //wait\nto.mu.Unlock()\n}}"
        ))
        .with(LOCK, "transfer#wait")
        .wanting(b, &format!("{a}, {b}"))
        .with(LOCK, "transfer#wait")
        .wanting(a, &format!("{b}, {a}"))
    };
    let (held, given_up) = (transfer("defer from.mu.Unlock()"), transfer("from.mu.Unlock()"));
    assert_eq!(held.finding().rule, "lock-cycle");
    assert_eq!(given_up.without_source().findings()[0].rule, "lock-cycle");
    assert_eq!(given_up.finding().rule, "abandoned-lock");
}

#[test]
fn a_syntax_error_costs_one_declaration() {
    let program = plain(
        "s.mu.Lock() //bug\nreturn nil\n}\nfunc (s *Store) Broken() { //broken\ns.mu.Lock(\nif {",
    );
    let (analysis, source) = program.judged();
    assert_eq!(analysis.findings()[0].look_at.as_ref().unwrap().line(), Some(program.line("bug")));
    assert_eq!(source.misfits(), [format!("app.go:{}", program.line("broken"))]);
}

#[test]
fn the_newest_syntax_is_read() {
    let put = "return nil\n}\nfunc (s *Store) Map[T any](x T) {\n_ = new(\"x\")\ns.mu.Lock() //bug";
    plain(put).is_named("Store.Map locks s.mu and does not unlock it");
}

#[test]
fn nesting_too_deep_to_walk_is_left_out() {
    let put = format!("s.mu.Lock()\n_ = 1{}\nreturn nil", " + 1".repeat(50_000));
    assert_eq!(plain(&put).judged().1.misfits().len(), 1);
}

#[test]
fn without_the_source_the_finding_says_that_the_source_has_the_line() {
    assert!(plain("return nil").without_source().findings()[0].advice.contains("--source"));
}

#[test]
fn loops_that_lock_and_unlock_each_shard_hold_nothing_afterwards() {
    let sum = |between: &str, after: &str| {
        let code = format!(
            "type shard struct {{ mu sync.Mutex }}\nvar all [4]shard\nvar out chan int\n\
            func get(i int) {{\nall[i].mu.Lock() //wait\nall[i].mu.Unlock()\n}}\n\
            func sum(bad bool) {{\nfor i := range all {{\nall[i].mu.Lock()\n}}\n{between}\n\
            for i := range all {{\nall[i].mu.Unlock()\n}}\n{after}\n}}"
        );
        Program::new(&code).with(LOCK, "get#wait")
    };
    sum("", "out <- 1 //send").with("chan send", "sum#send").accuses_nothing();
    sum("if bad {\nreturn //bug\n}", "").is_named("sum returns with all[i].mu locked");
}

#[test]
fn a_helper_that_can_fail_to_lock_leaves_the_debt_to_its_successes() {
    let job = |helper: &str, body: &str| {
        let code = format!(
            "type S struct {{ mu sync.Mutex }}\nfunc (s *S) Get() {{\ns.mu.Lock() //wait\ns.mu.Unlock()\n}}\n\
            {helper}\nfunc (s *S) Job(bad bool) error {{\n{body}\nreturn nil\n}}"
        );
        Program::new(&code).with(LOCK, "(*S).Get#wait")
    };
    let guard = "func (s *S) guard(err error) (func(), error) {\nif err != nil {\nreturn nil, err\n}\ns.mu.Lock()\nreturn s.mu.Unlock, nil\n}";
    job(guard, "unlock, err := s.guard(nil)\nif err != nil {\nreturn err\n}\ndefer unlock()")
        .accuses_nothing();
    let tries = "func (s *S) Start() bool {\nif !s.mu.TryLock() {\nreturn false\n}\nreturn true\n}\nfunc (s *S) Finish() { s.mu.Unlock() }";
    job(tries, "if !s.Start() {\nreturn nil\n}\ns.Finish()").accuses_nothing();
    job(tries, "if !s.Start() {\nreturn nil\n}\nif bad {\nreturn nil //bug\n}\ns.Finish()")
        .is_named("S.Job returns with S.mu locked");
}

#[test]
fn advice_quotes_only_code_that_would_compile() {
    let advice = |lock: &str, unlock: &str| {
        let put = format!("{lock}\nif bad {{\nreturn nil //bug\n}}\n{unlock}\nreturn nil\n}}\n");
        let helpers =
            "func (s *Store) unlock() { s.mu.Unlock() }\nfunc (s *Store) lock() { s.mu.Lock()";
        plain(&(put + helpers)).finding().advice
    };
    assert!(advice("s.mu.Lock()", "s.mu.Unlock()").contains("`defer s.mu.Unlock()`"));
    assert!(advice("s.lock()", "s.unlock()").contains("best with defer right after"));
}

#[test]
fn many_readers_can_each_hold_the_lock_that_they_ask_for_again() {
    let mut program = Program::new(
        "type S struct{ mu sync.RWMutex }\nfunc (s *S) Set() {\ns.mu.Lock() //write\ns.mu.Unlock()\n}\n\
        func (s *S) Len() {\ns.mu.RLock() //again\ns.mu.RUnlock()\n}\n\
        func (s *S) List() {\ns.mu.RLock() //bug\ns.Len() //call\ns.mu.RUnlock()\n}",
    )
    .with("sync.RWMutex.Lock", "(*S).Set#write");
    for _ in 0..3 {
        program = program.with("sync.RWMutex.RLock", "(*S).Len#again (*S).List#call");
    }
    let finding = program.finding();
    let line = finding.look_at.and_then(|it| it.line());
    assert_eq!((finding.rule.as_str(), line), ("recursive-read-lock", Some(program.line("bug"))));
}

#[test]
fn only_a_logger_s_own_names_never_return() {
    let put = |call: &str| {
        plain(&format!(
            "s.mu.Lock()\nif bad {{\nlog.{call}()\nreturn nil //bug\n}}\ns.mu.Unlock()\nreturn nil"
        ))
    };
    put("PanicCount").is_named("Store.Put returns with s.mu locked");
    put("Panicf").accuses_nothing();
}
