//! The names that a chain can get, each with its documentation.

use crate::finding::FindingKind;
use crate::rules::RuleInfo;

pub(in crate::rules) const ABANDONED_LOCK: RuleInfo = RuleInfo {
    name: "abandoned-lock",
    kind: FindingKind::Stuck,
    summary: "Goroutines wait for a lock that no goroutine is known to hold.",
    details: "It is a warning from 3 minutes on. No signal that is reliable enough points to a \
        holder, so the finding lists any candidates that weaker ones name.",
    example: "\
s.mu.Lock()
if err != nil {
    return err // still locked
}
s.mu.Unlock()",
    fix: "Look for a return or a recovered panic that skips the Unlock, and use defer.",
    wrong_when: "The holder is alive, in code that has nothing in common with the waiters.",
};

pub(in crate::rules) const ABANDONED_REQUEST: RuleInfo = RuleInfo {
    name: "abandoned-request",
    kind: FindingKind::Stuck,
    summary: "Request handlers have waited for minutes on a channel, a select or a Cond.",
    details: "It is a warning if their clients have hung up or their bodies lie unread, or if \
        they have outlived any timeout in a wait that cannot be a long poll. Others are suspects.",
    example: "\
func handle(w http.ResponseWriter, r *http.Request) {
    reply := <-ask(r) // ignores r.Context()
    w.Write(reply)
}",
    fix: "Find out why the awaited thing never comes, and select on the request's context too. A \
        client that hangs up cancels that only once the body has been read.",
    wrong_when: "The handler has hijacked its connection, or is a long poll with no timeout.",
};

pub(in crate::rules) const BLOCKED_HANDLER: RuleInfo = RuleInfo {
    name: "blocked-handler",
    kind: FindingKind::Stuck,
    summary: "An informer's event handler has not returned for minutes.",
    details: "Its other events pile up in memory. It is a warning from 3 minutes on.",
    example: "\
informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
    AddFunc: func(obj any) { results <- obj },
})",
    fix: "Only add a key to a workqueue in a handler, and do the work in a worker.",
    wrong_when: "The handler is meant to hold back later events until something is ready.",
};

pub(in crate::rules) const BLOCKED_SEND: RuleInfo = RuleInfo {
    name: "blocked-send",
    kind: FindingKind::Stuck,
    summary: "Goroutines have been sending on a channel for minutes.",
    details: "It is a warning from 3 minutes on, and leads to the receiver if that is stuck too. \
        A few senders that may be generators, and a backlog that moves, are a note at most.",
    example: "\
result := make(chan int)
go func() { result <- compute() }()
select {
case <-result:
case <-ctx.Done(): // the sender now waits for ever
}",
    fix: "Keep the receiver running, or let the sender give up: select on a context, or buffer \
        the one result.",
    wrong_when: "The channel paces slow work, and the senders do get their turn.",
};

pub(in crate::rules) const CALL_WITHOUT_DEADLINE: RuleInfo = RuleInfo {
    name: "call-without-deadline",
    kind: FindingKind::Stuck,
    summary: "A network call or a write has had no answer for minutes.",
    details: "It covers HTTP, gRPC and SQL calls, dials, writes, and reads for a job. It is a \
        warning from 3 minutes on, or for a loop's call once that outlasts a long poll.",
    example: "\
resp, err := http.Get(url) // the default client has no timeout",
    fix: "Give the call a deadline, and find out why the peer does not answer.",
    wrong_when: "The call is a long poll, or a job that really takes that long.",
};

pub(in crate::rules) const LOCK_CONVOY: RuleInfo = RuleInfo {
    name: "lock-convoy",
    kind: FindingKind::Stuck,
    summary: "Goroutines queue for a lock or a sync.Once whose holder is stuck.",
    details: "It joins the waiters by address, infers the holder and follows it to what it waits \
        on. It is a warning once a waiter has waited 3 minutes, and a note before that.",
    example: "\
s.mu.Lock()
defer s.mu.Unlock()
s.changes <- sku // nobody receives",
    fix: "Free the holder, and do not hold a lock across a send, a call or other I/O.",
    wrong_when: "The queue is real, but the inferred holder has released the lock already.",
};

pub(in crate::rules) const LOCK_CYCLE: RuleInfo = RuleInfo {
    name: "lock-cycle",
    kind: FindingKind::Stuck,
    summary: "Goroutines wait for each other, and at least one of them for a lock.",
    details: "It is an error if addresses show each holder and the waits have lasted. Without \
        long waits it is a warning only if every link is a lock and nobody is at work there.",
    example: "\
go func() { a.Lock(); b.Lock() }()
go func() { b.Lock(); a.Lock() }()",
    fix: "Take the locks in one order everywhere, or release the first before calling out.",
    wrong_when: "One of the goroutines has released its lock already.",
};

pub(in crate::rules) const LONG_SYSCALL: RuleInfo = RuleInfo {
    name: "long-syscall",
    kind: FindingKind::Stuck,
    summary: "A system call or a cgo call has not returned for minutes.",
    details: "It is a warning from 3 minutes on. A read or a C call may be waiting for input, so \
        outside a job it needs more evidence.",
    example: "\
syscall.Flock(fd, syscall.LOCK_EX) // another process has the lock",
    fix: "Look outside the process: at the disk, mount, pipe, file lock or C library.",
    wrong_when: "The call is meant to block, as in an event loop written in C.",
};

pub(in crate::rules) const NO_FREE_WORKER: RuleInfo = RuleInfo {
    name: "no-free-worker",
    kind: FindingKind::Stuck,
    summary: "A controller's workers have been inside one item for minutes.",
    details: "If all have waited 3 minutes inside an item, it is a warning. If only some have, it \
        is a note until they have outlived any timeout.",
    example: "\
func (c *Controller) sync(key string) error {
    <-c.rollout(key) // never done
    return nil
}",
    fix: "Give each reconcile a deadline, and requeue instead of waiting.",
    wrong_when: "Items rightly take many minutes, and the queue is empty.",
};

pub(in crate::rules) const POOL_EXHAUSTED: RuleInfo = RuleInfo {
    name: "pool-exhausted",
    kind: FindingKind::Stuck,
    summary: "Goroutines wait for a connection pool or a semaphore that has no free slot.",
    details: "It knows database/sql, x/sync and common drivers. It is a warning once a waiter, or \
        every holder, has waited 3 minutes. A queue behind holders that are at work is a note.",
    example: "\
rows, _ := db.QueryContext(ctx, query)
rows.Next()
return // without rows.Close()",
    fix: "Release the slot on every path, with a defer right after taking it.",
    wrong_when: "The pool paces long jobs, and the waiters do get their turn.",
};

pub(in crate::rules) const RECURSIVE_READ_LOCK: RuleInfo = RuleInfo {
    name: "recursive-read-lock",
    kind: FindingKind::Stuck,
    summary: "A goroutine takes a read lock twice, with a writer in between.",
    details: "A waiting writer keeps new readers out, so a reader that asks again waits for the \
        writer, which waits for it. It is an error only if the source shows the first lock.",
    example: "\
func (c *Catalog) Related(sku string) string {
    c.mu.RLock()
    defer c.mu.RUnlock()
    return c.Get(sku) // takes RLock again
}",
    fix: "Take the read lock once, and call inner functions that do not lock.",
    wrong_when: "The outer method has already released the lock, and some other reader never did.",
};

pub(in crate::rules) const RELOCK: RuleInfo = RuleInfo {
    name: "relock",
    kind: FindingKind::Stuck,
    summary: "A goroutine waits for a lock that it holds itself.",
    details: "Go's locks are not reentrant. The waiter is past a line at which others wait, or \
        was called back by its own type. It is an error only if the source shows the first \
        lock.",
    example: "\
func (s *Store) Put(key string) {
    s.mu.Lock()
    defer s.mu.Unlock()
    s.Evict() // takes s.mu again
}",
    fix: "Take the lock once, and call inner functions that expect it to be held.",
    wrong_when: "The caller has unlocked already, and the real holder has exited.",
};

pub(in crate::rules) const STALLED_JOB: RuleInfo = RuleInfo {
    name: "stalled-job",
    kind: FindingKind::Stuck,
    summary: "Goroutines have stopped in the middle of a job, in a way that no other rule names.",
    details: "A job is a request, a work item, a test, a shutdown, or a call that a loop has made \
        while its siblings wait for work. It is a warning.",
    example: "\
for batch := range w.batches {
    exec.Command(\"upload\", batch.Path).Run() // never exits
}",
    fix: "Find out why that wait does not end, and give it a deadline.",
    wrong_when: "The job really takes that long, or the call is where the loop waits for its next job.",
};

pub(in crate::rules) const STILL_STUCK: RuleInfo = RuleInfo {
    name: "still-stuck",
    kind: FindingKind::Stuck,
    summary: "The same goroutines are at the same place, in the middle of a job, in every dump.",
    details: "`diff` and `watch` use it for waits that show no minutes. It is a warning if a \
        queue grows behind them or a pool has no free worker, and otherwise a note.",
    example: "\
s.mu.Lock() // in a process that has not collected garbage yet",
    fix: "Free the goroutine at the end of the chain.",
    wrong_when: "The dumps are so close together that a slow job spans both.",
};

pub(in crate::rules) const STUCK_WAITGROUP: RuleInfo = RuleInfo {
    name: "stuck-waitgroup",
    kind: FindingKind::Stuck,
    summary: "A WaitGroup waits for a goroutine that is stuck, or for a Done that never came.",
    details: "A long `Wait` is normal in a supervisor. It is a warning if a child is stuck, if \
        the waiter is shutting down, or if nobody is left who could call `Done`.",
    example: "\
errs := make(chan error)
wg.Go(func() { errs <- work() })
wg.Wait() // errs is read only after this",
    fix: "Call Done with defer so that no path skips it, and let each child end.",
    wrong_when: "The goroutines that owe a Done were started elsewhere and are still at work.",
};

pub(in crate::rules) const SUSPECT: RuleInfo = RuleInfo {
    name: "suspect",
    kind: FindingKind::Stuck,
    summary: "Goroutines are parked in the middle of a job, and nothing explains why.",
    details: "It is always a note. If the wait is suspicious, the process is not called healthy. \
        `gdump stacks --why` says how the group was judged.",
    example: "\
func (r *Replicator) ship(batch Batch) {
    r.out <- batch
    <-r.acked // a quiet peer, or a lost ack?
}",
    fix: "Read the line shown, and see whether the goroutine is meant to wait there.",
    wrong_when: "The goroutine is meant to wait there. A `[[goroutine]]` entry in gdump.toml says so.",
};
