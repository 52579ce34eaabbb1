//! WaitGroups, channels, Conds, contexts and libraries' objects.

use gdump::Health;

use crate::program::Program;

const GROUP: &str = "sync.WaitGroup.Wait";

#[test]
fn a_worker_that_skips_done_is_named() {
    for (worker, title) in [
        ("{\nif bad() {\nreturn //bug\n}\nwg.Done()\n}", "work returns without calling wg.Done"),
        ("{ //bug\nbad()\n}", "work never calls wg.Done"),
    ] {
        let code = format!(
            "func work(wg *sync.WaitGroup) {worker}\nfunc run() {{\nvar wg sync.WaitGroup\nwg.Add(1)\ngo work(&wg)\nwg.Wait() //wait\n}}"
        );
        Program::new(&code).with(GROUP, "run#wait").is_named(title);
    }
}

#[test]
fn a_chain_goes_through_a_wait_group_and_a_channel_to_the_bug() {
    let code = "func run() {\nvar wg sync.WaitGroup\nitems := make(chan int)\nwg.Add(1)\ngo drain(items, &wg) //go\ngo fill(items)\nwg.Wait() //wait\n}\n\
        func drain(in <-chan int, wg *sync.WaitGroup) {\ndefer wg.Done()\nfor range in { //range\n}\n}\n\
        func fill(out chan<- int) {\nif bad() {\nreturn //bug\n}\nclose(out)\n}";
    let program = Program::new(code)
        .with(GROUP, "run#wait")
        .with("chan receive", "drain#range < run#go 5000");
    assert_eq!(program.is_named("fill returns without closing out").groups.len(), 2);
}

#[test]
fn a_handler_that_skips_its_reply_is_named() {
    let code = "type request struct{ key string; reply chan int }\ntype Server struct{ requests chan request }\n\
        func (s *Server) Ask() int {\nreply := make(chan int, 1)\ns.requests <- request{\"a\", reply}\nreturn <-reply //wait\n}\n\
        func (s *Server) serve() {\nfor r := range s.requests { //serve\nif r.key == \"\" {\ncontinue //bug\n}\nr.reply <- 1\n}\n}";
    let mut program = Program::new(code).with("chan receive", "(*Server).serve#serve");
    for _ in 0..3 {
        let handler = "(*Server).Ask#wait net/http.HandlerFunc.ServeHTTP net/http.serverHandler.ServeHTTP net/http.(*conn).serve";
        program = program.with("chan receive", handler);
    }
    program.is_named("Server.serve takes a continue without sending on r.reply");
}

#[test]
fn a_channel_that_nothing_closes_is_named_with_its_siblings() {
    let code = "type Feed struct{ items chan int; errs chan error }\nfunc (f *Feed) Close() { close(f.errs) } //sibling\n\
        func (f *Feed) each() {\nfor range f.items { //bug\n}\n}";
    let program = Program::new(code)
        .with("chan receive", "(*Feed).each#bug")
        .with("chan receive", "(*Feed).each#bug");
    let finding = program.is_named("nothing ever closes f.items, which Feed.each waits on");
    assert_eq!(finding.code[1].line, program.line("sibling"));
}

#[test]
fn a_reply_whose_reader_can_leave_needs_a_buffer() {
    let code = "func ask(ctx context.Context) {\nreply := make(chan int) //bug\ngo answer(reply) //go\nselect {\ncase <-reply:\ncase <-ctx.Done():\n}\n}\n\
        func answer(to chan int) {\nto <- 1 //send\n}";
    let program = Program::new(code).with("chan send", "answer#send < ask#go 77");
    let finding =
        program.is_named("to is unbuffered, so its sender blocks when no reader is there");
    assert!(finding.advice.contains("room for every value"));
}

const HUB: &str = "type Hub struct{ in chan int; quit chan struct{} }\nfunc (h *Hub) Start() { go h.loop() }\nfunc (h *Hub) Close() { close(h.quit) }\n\
    func (h *Hub) loop() {\nfor {\nselect { //loop\ncase <-h.in:\ncase <-h.quit:\nreturn\n}\n}\n}\n\
    func (h *Hub) Post() {\nh.in <- 1 //bug\n}";

#[test]
fn a_send_that_lacks_the_quit_case_is_named_once_the_loop_has_gone() {
    let program = Program::new(HUB).with("chan send", "(*Hub).Post#bug example.org/web.Handle");
    program.is_named("Hub.Post waits without a case for h.quit");
    program.with("select", "(*Hub).loop#loop").accuses_nothing();
}

#[test]
fn a_loop_that_has_no_case_for_a_channel_is_named() {
    let code = "type Hub struct{ in, stop chan int }\nfunc (h *Hub) loop() {\nfor {\nselect { //bug\ncase <-h.in:\ncase <-time.After(1):\n}\n}\n}\n\
        func (h *Hub) Stop() {\nh.stop <- 1 //send\n}";
    Program::new(code)
        .with("chan send", "(*Hub).Stop#send")
        .is_named("Hub.loop waits without a case for h.stop");
}

#[test]
fn a_defer_that_is_pending_behind_the_wait_is_named() {
    let code = "func run() {\nvar wg sync.WaitGroup\nstop := make(chan int)\ndefer close(stop) //bug\ndefer wg.Wait()\nwg.Add(1)\n\
        go func() { //go\ndefer wg.Done()\n<-stop //wait\n}()\n} //end";
    let program = Program::new(code)
        .with(GROUP, "run#end")
        .with("chan receive", "run.func1#wait < run#go 5000");
    program
        .is_named("run has deferred what would end the wait on stop, and waits before that runs");
}

#[test]
fn a_change_without_a_signal_is_named() {
    let code = "type Queue struct{ c *sync.Cond; n int }\nfunc (q *Queue) Put() {\nq.c.L.Lock()\nq.n++ //bug\nq.c.L.Unlock()\n}\n\
        func (q *Queue) Take() {\nq.c.L.Lock()\nfor q.n == 0 {\nq.c.Wait() //wait\n}\nq.n--\nq.c.L.Unlock()\n}";
    Program::new(code)
        .with("sync.Cond.Wait", "(*Queue).Take#wait")
        .is_named("Queue.Put changes what is waited for, without signalling q.c");
}

#[test]
fn a_path_that_skips_cancel_is_named() {
    let code = "func query() {\nctx, cancel := context.WithCancel(context.Background())\ngo watch(ctx) //go\nif bad() {\nreturn //bug\n}\ncancel()\n}\n\
        func watch(ctx context.Context) {\n<-ctx.Done() //wait\n}";
    let program = Program::new(code).with("chan receive", "watch#wait < query#go 77");
    program.is_named("query returns without cancelling the context that it has made");
}

#[test]
fn an_informer_that_is_made_in_reconcile_is_named() {
    let code = "func Setup(c any) {\ninformers.NewSharedInformerFactory(c, 0).Start(nil)\n}\n\
        func Once(c any) {\nf := informers.NewSharedInformerFactory(c, 0)\ndefer f.Shutdown()\n}\n\
        type R struct{ ctx context.Context; c chan int }\nfunc (r *R) Reconcile(c any) {\nf := informers.NewSharedInformerFactory(c, 0) //bug\nf.Start(r.ctx.Done())\n<-r.c //wait\n}";
    let program = Program::new(code).with("chan receive", "(*R).Reconcile#wait");
    let (_folder, source) = program.checkout();
    program.judged_with(&source);
    let bugs = gdump::code::Source::unstopped(&source, &["NewSharedInformerFactory".into()]);
    let found: Vec<_> = bugs.iter().map(|it| (it.place.function.as_str(), it.certainty)).collect();
    use gdump::code::Certainty::{Likely, Possible};
    assert_eq!(found, [("R.Reconcile", Likely), ("Setup", Possible)]);
}

#[test]
fn a_select_on_a_timer_is_cleared_and_never_said_to_have_none() {
    let code = "type Clock struct{ t *time.Timer; wake chan int }\nfunc (c *Clock) Until() {\ntick := c.t.C\nselect { //wait\ncase <-tick:\ncase <-c.wake:\n}\n}\n\
        func (c *Clock) Wake() { c.wake <- 1 }\ntype Job struct{ c *Clock }\nfunc (j *Job) each() {\nj.c.Until() //call\n}";
    let program = Program::new(code).with("select", "(*Clock).Until#wait (*Job).each#call");
    assert_eq!(program.without_source().suspects().len(), 1);
    let (analysis, _) = program.judged();
    assert_eq!((analysis.verdict().health, analysis.suspects().len()), (Health::Healthy, 0));
}

#[test]
fn a_generator_in_a_loop_is_cleared() {
    let code = "type Ids struct{ next chan int }\nfunc (g *Ids) Next() int { return <-g.next }\nfunc (g *Ids) count() {\nfor i := 0; ; i++ {\ng.next <- i //send\n}\n}";
    let program = Program::new(code).with("chan send", "(*Ids).count#send");
    assert_eq!(program.judged().0.findings(), []);
}

#[test]
fn a_channel_that_other_code_can_reach_is_never_called_dead() {
    for (field, leak) in [("c", "signal.Notify(s.c)"), ("C", ""), ("c", "unknown().c <- 1")] {
        let code = format!(
            "type S struct{{ {field} chan int }}\nfunc (s *S) Open() {{ {leak} }}\nfunc (s *S) wait() {{\n<-s.{field} //wait\n}}"
        );
        let program = Program::new(&code)
            .with("chan receive", "(*S).wait#wait")
            .with("chan receive", "(*S).wait#wait");
        assert_eq!(
            program.judged().0.verdict().health,
            program.without_source().verdict().health,
            "{code}"
        );
    }
}

#[test]
fn a_wait_before_the_close_is_named_and_the_workers_defer_is_not() {
    let code = "func run() {\nvar wg sync.WaitGroup\njobs := make(chan int)\nwg.Add(1)\ngo func() { //go\ndefer wg.Done()\nfor range jobs { //range\n}\n}()\nwg.Wait() //bug\nclose(jobs)\n}";
    let program = Program::new(code)
        .with(GROUP, "run#bug")
        .with("chan receive", "run.func1#range < run#go 5000");
    program.is_named(
        "run waits for its WaitGroup before it gets to jobs, on which those that it counts wait",
    );
}

#[test]
fn a_count_that_no_goroutine_gets_is_named() {
    let run = "func run(items []int) {\nvar wg sync.WaitGroup\nwg.Add(len(items))\nfor _, it := range items {\n";
    let skips = format!(
        "{run}if it == 0 {{\ncontinue //bug\n}}\ngo func() {{ defer wg.Done() }}()\n}}\nwg.Wait() //wait\n}}"
    );
    Program::new(&skips)
        .with(GROUP, "run#wait")
        .is_named("run takes a continue without calling wg.Done");
    let copies = format!(
        "{run}go work(wg)\n}}\nwg.Wait() //wait\n}}\nfunc work(wg sync.WaitGroup) {{ //bug\ndefer wg.Done()\n}}"
    );
    Program::new(&copies)
        .with(GROUP, "run#wait")
        .is_named("work calls Done on a copy of the WaitGroup");
}

#[test]
fn a_recursive_fan_out_is_not_called_dead() {
    let code = "func walk() {\nvar wg sync.WaitGroup\nwg.Add(1)\ngo func() { //go\ndefer wg.Done()\nwalk() //call\n}()\ntime.Sleep(1) //sleep\nwg.Wait() //wait\n}";
    let program = Program::new(code)
        .with(GROUP, "walk#wait")
        .with("sleep", "walk#sleep walk.func1#call < walk#go 5000");
    assert!(program.judged().0.findings().iter().all(|it| it.severity == gdump::Severity::Note));
}

#[test]
fn the_other_end_can_be_in_a_method_or_a_struct_of_the_same_shape() {
    for code in [
        "type latch chan int\nfunc (l latch) open() { close(l) }\nfunc run() {\nl := make(latch)\ntime.AfterFunc(1, func() { l.open() })\n<-l //wait\n}",
        "type a struct{ c chan int }\ntype b struct{ c chan int }\nfunc Open(x a) { close(b(x).c) }\nfunc run() {\nx := a{make(chan int)}\n<-x.c //wait\n}",
    ] {
        let program =
            Program::new(code).with("chan receive", "run#wait").with("chan receive", "run#wait");
        assert!(
            program.judged().0.findings().iter().all(|it| it.severity == gdump::Severity::Note),
            "{code}"
        );
    }
}

#[test]
fn a_hang_that_began_at_start_up_stays_one_however_old() {
    let code = "func run() {\nvar wg sync.WaitGroup\nwg.Add(1)\ngo func() { //bug\n}()\nwg.Wait() //wait\n}";
    Program::new(code)
        .with(GROUP, "run#wait")
        .since_start_up()
        .is_named("a closure in run never calls wg.Done");
}

#[test]
fn a_wait_for_jobs_may_come_before_the_close() {
    let code = "func run() {\nvar wg sync.WaitGroup\njobs := make(chan int)\ngo func() { //go\nfor job := range jobs { //range\nif job == 2 {\ncontinue //bug\n}\nwg.Done()\n}\n}()\n\
        wg.Add(1)\njobs <- 2\nwg.Wait() //wait\nclose(jobs)\n}";
    let program = Program::new(code).with(GROUP, "run#wait");
    program
        .with("chan receive", "run.func1#range < run#go 5000")
        .is_named("a closure in run takes a continue without calling wg.Done");
}

#[test]
fn only_the_code_says_what_a_wait_group_counts() {
    let run = |body: &str| {
        let code = format!(
            "func run(items []int) {{\nvar wg sync.WaitGroup\n{body}\nwg.Wait() //wait\n}}\n\
            // work is a func that marks the wg sync.WaitGroup.\nfunc work(wg *sync.WaitGroup) {{\ndefer wg.Done()\n}}"
        );
        Program::new(&code).with(GROUP, "run#wait")
    };
    run("wg.Add(1)\nfor _, it := range items {\nif it == 0 {\ncontinue\n}\ngo work(&wg)\n}")
        .accuses_nothing();
    run("wg.Add(2)\ngo func() { //bug\n}()\ngo work(&wg)")
        .is_named("a closure in run never calls wg.Done");
}

#[test]
fn a_receive_with_ok_outside_a_loop_awaits_one_reply() {
    Program::new(
        "func ask(n int) bool {\nreply := make(chan int, 1)\ngo func() {\nif n > 0 {\nreturn //bug\n}\n\
        reply <- n\n}()\n_, ok := <-reply //wait\nreturn ok\n}",
    )
    .with("chan receive", "ask#wait")
    .is_named("a closure in ask returns without sending on reply");
}

#[test]
fn a_reply_with_ok_is_judged_as_one_without() {
    for receive in ["<-", "_, ok = <-"] {
        let with_two_sends = format!(
            "func ask(n int) (ok bool) {{\nreply := make(chan int)\ngo func() {{\nif n < 0 {{\nreturn //bug\n}}\n\
            if n == 0 {{\nreply <- 0\nreturn\n}}\nreply <- n\n}}()\n{receive}reply //wait\nreturn\n}}"
        );
        Program::new(&with_two_sends)
            .with("chan receive", "ask#wait")
            .is_named("a closure in ask returns without sending on reply");
        let in_a_field = format!(
            "type Call struct{{ reply chan int }}\nfunc (c *Call) run(n int) {{\nif n < 0 {{\nreturn //bug\n}}\n\
            c.reply <- n\n}}\nfunc ask(n int) (ok bool) {{\nc := &Call{{reply: make(chan int)}}\ngo c.run(n)\n\
            {receive}c.reply //wait\nreturn\n}}"
        );
        Program::new(&in_a_field)
            .all_asleep()
            .with("chan receive", "ask#wait")
            .is_named("Call.run returns without sending on c.reply");
        let left_early = format!(
            "func ask(n int) (ok bool) {{\nreply := make(chan int) //bug\ngo func() {{\nreply <- n //wait\n}}()\n\
            if n < 0 {{\nreturn\n}}\n{receive}reply\nreturn\n}}"
        );
        Program::new(&left_early)
            .with("chan send", "ask.func1#wait")
            .is_named("reply is unbuffered, so its sender blocks when no reader is there");
    }
}

#[test]
fn a_receive_with_ok_in_a_helper_awaits_the_close_of_a_stream() {
    for senders in [
        "go func() {\nfor _, n := range all {\nch <- n\n}\n}()",
        "for _, n := range all {\ngo func() {\nif n < 0 {\nreturn\n}\nch <- n\n}()\n}",
    ] {
        let code = format!(
            "func sum(all []int) {{\nch := make(chan int)\n{senders}\n\
            next := func() bool {{\n_, ok := <-ch //wait\nreturn ok\n}}\nfor next() {{ //call\n}}\n}}"
        );
        let finding = Program::new(&code).with("chan receive", "sum.func2#wait sum#call").finding();
        assert!(finding.title.starts_with("nothing ever closes ch"), "{}", finding.title);
    }
}

#[test]
fn a_range_awaits_a_close_also_if_a_loop_makes_its_channel() {
    let code = "func emit(ch chan int, n int) {\nif n < 0 {\nreturn\n}\nch <- n\n}\nfunc sum(all []int) {\n\
        for _, n := range all {\nch := make(chan int)\ngo emit(ch, n)\nfor range ch { //wait\n}\n}\n}";
    let finding = Program::new(code).with("chan receive", "sum#wait").finding();
    assert!(finding.evidence.iter().any(|it| it.contains("closes ch")), "{:?}", finding.evidence);
    assert!(!finding.title.contains("without sending"), "{}", finding.title);
}

#[test]
fn a_loop_that_makes_a_channel_in_each_turn_awaits_one_reply_with_ok() {
    let code = "func look(n int, reply chan int) {\nif n < 0 {\nreturn //bug\n}\nreply <- n\n}\n\
        func sum(all []int) {\nfor _, n := range all {\nreply := make(chan int)\ngo look(n, reply)\n\
        _, ok := <-reply //wait\nuse(ok)\n}\n}";
    Program::new(code)
        .with("chan receive", "sum#wait")
        .is_named("look returns without sending on reply");
}

#[test]
fn one_of_several_runs_of_a_sender_owes_nothing_to_a_receive_with_ok() {
    let emit = "func emit(n int, ch chan int) {\nif n < 0 {\nreturn\n}\nch <- n\n}\n";
    let walk = "func walk(t *T, ch chan int) {\nif t == nil {\nreturn\n}\nwalk(t.left, ch)\nch <- t.n\n}\n";
    for (sender, start) in [
        (emit, "for _, n := range all {\ngo emit(n, ch)\n}"),
        (emit, "go func() {\nfor _, n := range all {\nemit(n, ch)\n}\n}()"),
        (emit, "go emit(all[0], ch)\ngo emit(all[1], ch)"),
        (emit, "go emit(all[0], ch)\ngo func() {\nif !has(all) {\nreturn\n}\nch <- 1\n}()"),
        (walk, "go walk(root, ch)"),
        ("", "go each(all, func(n int) {\nif n < 0 {\nreturn\n}\nch <- n\n})"),
    ] {
        let code = format!(
            "{sender}func first(all []int) bool {{\nch := make(chan int)\n{start}\n_, ok := <-ch //wait\nreturn ok\n}}"
        );
        let finding = Program::new(&code).all_asleep().with("chan receive", "first#wait").finding();
        let said = format!("{} {:?}", finding.title, finding.evidence);
        assert!(said.contains("closes ch") && !said.contains("without sending"), "{start}: {said}");
    }
}

#[test]
fn a_channel_is_blamed_for_having_no_room_only_if_its_reader_takes_one_value() {
    let with_reader = |reader: &str| {
        let code = format!(
            "func emit(n int, ch chan int) {{\nch <- n //wait\n}}\nfunc first(all []int) any {{\n\
            ch := make(chan int) //bug\nfor _, n := range all {{\ngo emit(n, ch)\n}}\n{reader}\n}}"
        );
        Program::new(&code).with("chan send", "emit#wait")
    };
    with_reader("_, ok := <-ch\nreturn ok")
        .is_named("ch is unbuffered, so its sender blocks when no reader is there");
    with_reader("return func() bool {\n_, ok := <-ch\nreturn ok\n}").accuses_nothing();
}

#[test]
fn a_path_that_sends_owes_no_close_to_a_single_receive_with_ok() {
    let code = "func look(n int, ch chan int) {\nif n > 0 {\nch <- n\nreturn\n}\nif n < 0 {\nreturn //bug\n}\nclose(ch)\n}\n\
        func await(ch chan int) bool {\n_, ok := <-ch //wait\nreturn ok\n}\n\
        func ask(n int) {\nch := make(chan int)\ngo look(n, ch)\nawait(ch) //call\n}";
    Program::new(code)
        .all_asleep()
        .with("chan receive", "await#wait ask#call")
        .is_named("look returns without closing ch");
}

#[test]
fn a_send_does_not_stand_in_for_the_close_if_the_receive_runs_again() {
    let code = "func gen(n int, ch chan int) {\nch <- n\nif n < 0 {\nreturn //bug\n}\nclose(ch)\n}\n\
        func next(ch chan int) bool {\n_, ok := <-ch //wait\nreturn ok\n}\n";
    for calls in ["for next(ch) { //call\n}", "next(ch)\nnext(ch) //call"] {
        Program::new(&format!(
            "{code}func ask(n int) {{\nch := make(chan int)\ngo gen(n, ch)\n{calls}\n}}"
        ))
        .all_asleep()
        .with("chan receive", "next#wait ask#call")
        .is_named("gen returns without closing ch");
    }
}

#[test]
fn a_reply_is_owed_if_only_one_of_its_senders_can_run() {
    let code = "func fail(ch chan int) {\nch <- 0\n}\n\
        func check(n int, ch chan int) bool {\nif n > 9 {\nch <- 0\n}\nreturn n <= 9\n}\n\
        func look(n int, ch chan int) {\nif n < 0 {\nreturn //bug\n}\nSEND\n}\n\
        func ask(n int, other chan int) {\nch := make(chan int)\nSTART\n_, ok := <-ch //wait\nuse(ok)\n}";
    for (send, start) in [
        ("ch <- n", "if n > 9 {\ngo look(9, ch)\n} else {\ngo look(n, ch)\n}"),
        ("ch <- n", "go look(1, other)\ngo look(n, ch)"),
        ("if n == 0 {\nfail(ch)\nreturn\n}\nch <- n", "go look(n, ch)"),
        ("ch <- n", "go func() {\nif check(n, ch) {\nlook(n, ch)\n}\n}()"),
    ] {
        let code = code.replace("SEND", send).replace("START", start);
        let finding = Program::new(&code).all_asleep().with("chan receive", "ask#wait").finding();
        let said = format!("{} {:?}", finding.title, finding.evidence);
        let names_look = ["look returns without sending on ch", "others are in look"];
        assert!(names_look.iter().any(|it| said.contains(it)), "{start}: {said}");
        assert!(!said.contains("closes ch"), "{start}: {said}");
    }
}

#[test]
fn a_receive_in_a_callback_can_run_again() {
    let code = "func gen(n int, ch chan int) {\nch <- n\nif n < 0 {\nreturn //bug\n}\nclose(ch)\n}\n\
        func ask(n int) {\nch := make(chan int)\ngo gen(n, ch)\n\
        until(func() bool { //call\n_, ok := <-ch //wait\nreturn ok\n})\n}";
    Program::new(code)
        .all_asleep()
        .with("chan receive", "ask.func1#wait ask#call")
        .is_named("gen returns without closing ch");
}
