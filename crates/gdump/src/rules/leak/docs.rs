//! The names that a leak can get, each with its documentation.

use crate::finding::FindingKind;
use crate::rules::RuleInfo;

pub(in crate::rules) const ACCUMULATION: RuleInfo = RuleInfo {
    name: "accumulation",
    kind: FindingKind::Leak,
    summary: "Goroutines from one go statement pile up, and none of them wakes.",
    details: "It is a warning if ten or more were started after start-up, the older the id the \
        longer the wait, and the oldest has outlived any timeout. For helpers, five are enough.",
    example: "\
func (ix *Index) Query(q string) {
    ctx, _ := context.WithCancel(ix.ctx)
    go func() { <-ctx.Done() }()
}",
    fix: "Make sure that what they wait for happens when their job ends: cancel the context, \
        or close the channel.",
    wrong_when: "Each waits for a timer or a session that outlasts the age of the process so far.",
};

pub(in crate::rules) const GROWTH: RuleInfo = RuleInfo {
    name: "growth",
    kind: FindingKind::Leak,
    summary: "Between dumps, the same goroutines stay while more keep coming.",
    details: "`diff` and `watch` use it. It is a warning if a count has risen by ten and still \
        rises, and a note if each has a live owner. Goroutines that come and go are load.",
    example: "\
func login(w http.ResponseWriter, r *http.Request) {
    go lease.renewForever()
}",
    fix: "End each goroutine when its job is done.",
    wrong_when: "The process is still ramping up, and will need them all.",
};

pub(in crate::rules) const IDLE_SINCE_STARTUP: RuleInfo = RuleInfo {
    name: "idle-since-startup",
    kind: FindingKind::Leak,
    summary: "Informers and the like that have had nothing to do since start-up.",
    details: "It reports five or more. They are a fixed cost, so it is always a note.",
    example: "\
for _, name := range controllers {
    record.NewBroadcaster().StartLogging(klog.Infof)
}",
    fix: "Nothing, unless a second dump shows more of them.",
    wrong_when: "They watch things that rarely change, which is the usual case.",
};

pub(in crate::rules) const NIL_CHANNEL: RuleInfo = RuleInfo {
    name: "nil-channel",
    kind: FindingKind::Leak,
    summary: "Goroutines are blocked for ever on a nil channel or an empty select.",
    details: "A send is always a warning. A receive is often meant, as on a background context, \
        so it is a warning only if such goroutines keep being started, or are in a job.",
    example: "\
var done chan struct{} // never made
go func() { <-done }()",
    fix: "Make the channel before use, or pass a context that ends.",
    wrong_when: "Each goroutine is meant to stay for the life of the process.",
};

pub(in crate::rules) const OBJECT_LEAK: RuleInfo = RuleInfo {
    name: "object-leak",
    kind: FindingKind::Leak,
    summary: "Library objects keep being made and are never stopped.",
    details: "It covers each thing in the catalog that has a fix. It is a warning if ten or more \
        were started gradually and do not thin out with age, and a note if each has a live \
        owner.",
    example: "\
func (r *Reconciler) Reconcile(ctx context.Context, req Request) {
    factory := informers.NewSharedInformerFactory(r.client, 0)
    factory.Start(r.ctx.Done()) // once for each reconcile
}",
    fix: "Share one object, or stop each when done. The finding names the call.",
    wrong_when: "The program rightly keeps one for each tenant, and tenants are being added.",
};

pub(in crate::rules) const OUT_OF_RATIO: RuleInfo = RuleInfo {
    name: "out-of-ratio",
    kind: FindingKind::Leak,
    summary: "Goroutines that come in pairs, with far more of one kind than of the other.",
    details: "A healthy process has one API watch for each informer. Twice that and ten more is a \
        warning if some are blocked delivering an event, or if they have built up unread.",
    example: "\
w, _ := client.CoreV1().Pods(ns).Watch(ctx, opts)
event := <-w.ResultChan()
return event // without w.Stop()",
    fix: "Stop each one when done with it.",
    wrong_when: "The program opens many watches directly, and reads them all.",
};

pub(in crate::rules) const PILE: RuleInfo = RuleInfo {
    name: "pile",
    kind: FindingKind::Leak,
    summary: "Far more goroutines of one kind than anything in the dump has a use for.",
    details: "It is for dumps with no waiting times. It is a warning if 1,000 or more are ten \
        times the connections and nine tenths of the dump, and a note from 50. A round size \
        suggests a pool.",
    example: "\
func (g *Gauge) Begin() {
    go func() { <-g.ended }() // for each request
}",
    fix: "Find what was to end each of them, and why it has not.",
    wrong_when: "The program rightly keeps one for each of many tenants, shards or timers.",
};

pub(in crate::rules) const TICKER_LEAK: RuleInfo = RuleInfo {
    name: "ticker-leak",
    kind: FindingKind::Leak,
    summary: "Ticker or retry loops keep being started, and never end.",
    details: "They wake, so only their ids tell. It is a warning if 50 or more are spread evenly \
        over 10 minutes or longer, and no live connection or parent accounts for each.",
    example: "\
go func() {
    for range time.Tick(10 * time.Second) {
        lease.renew()
    }
}()",
    fix: "Give the loop a way to end, and use it when its owner is done.",
    wrong_when: "Each loop serves something that the dump does not show, such as a tenant.",
};
