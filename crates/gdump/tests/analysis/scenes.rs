//! Small faults that only their structure gives away, and healthy processes that come close.

use crate::builder::{CHILD, HTTP_CALL, Process, READ, WRITE, go};

const STREAM_READ: &str = "google.golang.org/grpc/internal/transport.(*recvBufferReader).read:150 \
    google.golang.org/grpc.(*clientStream).RecvMsg:950";

pub struct Fault {
    pub name: &'static str,
    pub process: Process,
    /// The function to look at.
    pub culprit: &'static str,
    /// A part of the title.
    pub says: &'static str,
}

fn process() -> Process {
    Process::aged(30)
}

pub fn faults() -> Vec<Fault> {
    let fault = |name, culprit, says, process| Fault { name, process, culprit, says };
    let handler = |inner: &str| format!("{inner} app/api.(*Server).order:50");
    vec![
        fault("child process", "app/pdf.Render", "waiting for a child process",
            process().with(go("syscall", 25, &handler(&format!("{CHILD} app/pdf.Render:20"))).times(40).piling().requests())),
        fault("client never reads", "app/api.(*Server).order", "a peer that does not read",
            process().with(go("IO wait", 25, &handler(WRITE)).times(4).requests())),
        fault("cond whose clients have hung up", "app/quota.(*Gate).Enter", "waiting on a Cond",
            process().with(go("sync.Cond.Wait", 25, &handler("app/quota.(*Gate).Enter:20")).times(30).piling().abandoned())),
        fault("client has hung up", "app/api.(*Server).order", "request handlers",
            process().with(go("chan receive", 25, &handler("")).times(30).piling().abandoned())),
        fault("any client's reply", "app/api.(*Server).order", "waiting for a reply",
            process().with(go("select", 25, &handler("k8s.io/utils/bus.(*Conn).Call:30")).times(2).requests())),
        fault("C call", "app/kv.(*DB).Commit", "the C function commit",
            process().with(go("syscall", 25, "app/kv._Cfunc_commit:9 app/kv.(*DB).Commit:20 app/kv.(*DB).tidy:40"))),
        fault("one worker has left its loop", "app/jobs.(*Pool).handle", "waiting in a select",
            process()
                .with(go("chan receive", 0, "app/jobs.(*Pool).each:10").times(7).by("app/jobs.New"))
                .with(go("select", 25, "app/jobs.(*Pool).handle:30 app/jobs.(*Pool).each:12").by("app/jobs.New"))),
        fault("shutdown", "app/feed.(*Feed).tick", "cannot finish",
            process()
                .with(go("sync.WaitGroup.Wait", 25, "app/feed.(*Feed).Close:20 app/cli.quit:9"))
                .with(go("sleep", 0, "app/feed.(*Feed).tick:40").by("app/feed.(*Feed).Open"))),
        fault("loops send to each other", "app/raft.(*Log).Append", "wait for each other",
            process()
                .with(go("chan send", 25, "app/raft.(*Log).Append:20 app/raft.(*Node).step:30").by("app/raft.NewNode"))
                .with(go("chan send", 25, "app/raft.(*Node).Notify:40 app/raft.(*Log).apply:50").by("app/raft.NewLog"))),
        fault("a handful", "app/sync.Fetch.func1", "pile up",
            process().with(go("select", 25, "app/sync.Fetch.func1:20").times(6).piling().by("app/sync.Fetch"))),
        fault("one burst long ago", "app/sync.Fetch.func1", "one burst",
            process().with(go("chan receive", 25, "app/sync.Fetch.func1:20").times(30).late().by("app/sync.Fetch"))),
        fault("steady leak", "app/sync.relay", "pile up",
            process().with(go("select", 28, "app/sync.relay:20").times(300).piling().by("app/sync.Fetch"))),
        fault("tickers", "app/lease.renew", "never end",
            process().with(go("select", 29, "app/lease.renew:20").times(300).piling().waking().by("app/lease.Open"))),
        fault("opposite order", "app/bank.(*Ledger).post", "wait for each other",
            process()
                .with(go("sync.Mutex.Lock", 25, "app/bank.(*Ledger).post:20@0xc00010000000 app/bank.(*Book).Pay:30@0xc00020000000").on(0xc000_1000_0000))
                .with(go("sync.Mutex.Lock", 25, "app/bank.(*Book).owed:40@0xc00020000000 app/bank.(*Ledger).Audit:50@0xc00010000000").on(0xc000_2000_0000))),
        fault("pipe", "app/export.rows", "a pipe that nobody reads",
            process().with(go("select", 25, "io.(*pipe).write:86 app/export.rows:20 app/export.Open.func1:9").times(2).late().by("app/export.Open"))),
        fault("singleflight", "app/rates.load", "waiting for an HTTP reply",
            process()
                .with(go("sync.WaitGroup.Wait", 25, &handler("golang.org/x/sync/singleflight.(*Group).Do:106 app/rates.Get:20")).times(30).piling().requests())
                .with(go("select", 25, &handler(&format!("{HTTP_CALL} app/rates.load:40 golang.org/x/sync/singleflight.(*Group).Do:113 app/rates.Get:20"))).requests())),
        fault("errgroup", "app/sync.copy", "a peer that does not read",
            process()
                .with(go("sync.WaitGroup.Wait", 25, "golang.org/x/sync/errgroup.(*Group).Wait:56 app/sync.All:20 app/sync.tick:9"))
                .with(go("IO wait", 25, &format!("{WRITE} app/sync.copy:40 golang.org/x/sync/errgroup.(*Group).Go.func1:78")).late().child_of(0).by("golang.org/x/sync/errgroup.(*Group).Go"))),
        fault("pool behind a call", "app/img.fetch", "wait for a semaphore slot",
            process()
                .with(go("select", 25, &handler("golang.org/x/sync/semaphore.(*Weighted).Acquire:74 app/img.Resize:20")).times(30).piling().requests())
                .with(go("select", 25, &handler(&format!("{HTTP_CALL} app/img.fetch:40 app/img.Resize:24"))).times(4).requests())),
        fault("raw read under a name that holds `tail`", "app/kv.(*Client).getDetails", "waiting to read",
            process().with(go("IO wait", 25, &handler(&format!("{READ} app/kv.(*Client).getDetails:20"))).times(3).requests())),
        fault("tickers that show a minute", "app/lease.renew", "never end",
            process().with(go("select", 29, "app/lease.renew:20").times(300).piling().waking_every(2).by("app/lease.Open"))),
        fault("streams that nobody closes", "app/feed.lines", "pile up",
            process().with(go("IO wait", 28, &format!("{READ} net/http.(*bodyEOFSignal).Read:2990 app/feed.lines:20")).times(20).piling().by("app/feed.First"))),
        fault("shutdown behind idle connections", "app/line.(*Server).handle", "cannot finish",
            process()
                .with(go("sync.WaitGroup.Wait", 25, "app/line.(*Server).Close:20 app/cli.run:9"))
                .with(go("chan receive", 30, "app/cli.hangups:30").child_of(0).by("app/cli.run"))
                .with(go("IO wait", 30, &format!("{READ} app/line.(*Server).handle:40")).times(7).by("app/line.(*Server).Serve"))),
        fault("a shared call that never returns", "app/auth.(*Client).exchange", "40 goroutines are stuck behind",
            process()
                .with(go("sync.WaitGroup.Wait", 25, "app/auth.(*Client).token:20 app/auth.(*Client).Post:9").times(40).piling().by("app/jobs.done"))
                .with(go("IO wait", 25, &format!("{READ} app/auth.(*Client).exchange:40 app/auth.(*Client).token:24 app/auth.(*Client).Post:9")).late().by("app/jobs.done"))),
        fault("transactions that want a second connection", "app/bill.rate", "probably has one already",
            process()
                .with(go("select", 25, &handler("database/sql.(*DB).conn:1369 app/bill.Charge:20")).times(30).piling().requests())
                .with(go("select", 25, &handler("database/sql.(*DB).conn:1369 app/bill.rate:40 app/bill.Charge:24")).times(4).requests())
                .with(go("chan receive", 25, "database/sql.(*Tx).awaitDone:2212").times(4).late().child_of(1).by("database/sql.(*DB).beginDC"))),
        fault("a loop that posts to itself", "app/room.(*Room).post", "waits for that same loop",
            process()
                .with(go("select", 25, "app/room.(*Room).post:40 app/room.(*Room).kick:60 app/room.(*Room).turns:20").late().by("app/room.Open"))
                .with(go("select", 0, "app/room.(*Room).turns:15").times(9).by("app/room.Open"))
                .with(go("select", 25, &handler("app/room.(*Room).post:40 app/room.(*Room).Join:80")).times(6).requests())),
        fault("a mail server that does not answer", "app/mail.(*Queue).deliver", "to answer a command",
            process().with(go("IO wait", 25, &format!("{READ} net/textproto.(*Reader).ReadResponse:290 app/mail.(*Queue).deliver:50 app/mail.(*Queue).each:20")).times(4))),
        fault("a stream that nobody reads", "app/feed.(*Feed).Watch", "the peer does not read",
            process().with(go("select", 25, "google.golang.org/grpc/internal/transport.(*writeQuota).get:59 google.golang.org/grpc.(*serverStream).SendMsg:1700 app/feed.(*Feed).Watch:30"))),
        fault("sessions that wait for a stage", "app/pipe.(*Pipe).Submit", "have been waiting in a select",
            process()
                .with(go("select", 25, "app/pipe.(*Pipe).Submit:30 app/smtp.(*session).data:50 app/smtp.(*session).talk:9").times(60).piling().by("app/smtp.open"))
                .with(go("IO wait", 1, &format!("{READ} app/smtp.(*session).line:30 app/smtp.(*session).talk:7")).times(10).piling().by("app/smtp.open"))),
        fault("a reader that is not told to stop", "app/logs.(*Reader).lines", "cannot finish",
            process()
                .with(go("chan receive", 25, "app/logs.(*Reader).Stop:30 app/jobs.remove:40 app/jobs.tick:9"))
                .with(go("IO wait", 30, &format!("{READ} app/logs.(*Reader).lines:60")).by("app/logs.New"))),
        fault("shutdown beside another pool", "app/feed.(*Feed).survey", "cannot finish",
            process()
                .with(go("sync.WaitGroup.Wait", 25, "app/feed.(*Feed).Close:20 app/cli.run:9"))
                .with(go("chan receive", 30, "app/mail.New.func1:67 sync.(*WaitGroup).Go.func1:258").times(8).child_of(0).by("sync.(*WaitGroup).Go"))
                .with(go("chan send", 25, "app/feed.(*Feed).survey:63 app/feed.Open.func1:32 sync.(*WaitGroup).Go.func1:258").times(3).child_of(0).by("sync.(*WaitGroup).Go"))),
        fault("a bus whose subscriber is in another package", "app/hook.(*Sender).post", "an HTTP reply",
            process()
                .with(go("chan send", 24, &handler("app/bus.(*Bus).Publish:43")).times(20).piling().requests())
                .with(go("select", 25, &format!("{HTTP_CALL} app/hook.(*Sender).post:60 app/hook.(*Sender).each:40")))),
        fault("an errgroup whose tasks take every slot", "app/wire.(*Link).Publish", "errgroup slot",
            process()
                .with(go("chan send", 25, "golang.org/x/sync/errgroup.(*Group).Go:68 app/box.(*Relay).flush:46 app/box.(*Relay).tick:31"))
                .with(go("select", 25, "app/wire.(*Link).Publish:91 app/box.(*Relay).flush.func1:46 golang.org/x/sync/errgroup.(*Group).Go.func1:75").times(4).late().child_of(0).by("golang.org/x/sync/errgroup.(*Group).Go"))),
        fault("a pipe's writer, and its generator", "app/export.render", "a pipe that nobody reads",
            process()
                .with(go("select", 25, "io.(*pipe).write:86 app/export.render:47").times(30).piling().by("app/export.Open"))
                .with(go("select", 25, "app/export.pages.func1:64").times(30).piling().child_of(0).by("app/export.pages"))),
        fault("a shared call that joins itself", "app/auth.token", "itself a part of",
            process()
                .with(go("sync.WaitGroup.Wait", 25, &handler("golang.org/x/sync/singleflight.(*Group).Do:90 app/auth.token:67")).times(30).piling().requests())
                .with(go("sync.WaitGroup.Wait", 25, &handler("golang.org/x/sync/singleflight.(*Group).Do:90 app/auth.token:67 app/auth.renew:76 golang.org/x/sync/singleflight.(*Group).Do:104 app/auth.token:67")).requests())),
        fault("holders of a slot that want another", "app/rank.name", "probably has one already",
            process()
                .with(go("select", 25, &handler("golang.org/x/sync/semaphore.(*Weighted).Acquire:74 app/rank.Around:46")).times(30).piling().requests())
                .with(go("select", 25, &handler("golang.org/x/sync/semaphore.(*Weighted).Acquire:74 app/rank.name:15 app/rank.Around:57")).times(10).requests())),
        fault("tasks that start tasks of their own limited group", "app/tree.visit", "probably has one already",
            process()
                .with(go("chan send", 25, "golang.org/x/sync/errgroup.(*Group).Go:68 app/tree.visit:28 app/tree.All.func1:18").late().by("golang.org/x/sync/errgroup.(*Group).Go"))
                .with(go("chan send", 25, "golang.org/x/sync/errgroup.(*Group).Go:68 app/tree.visit:28 app/tree.visit.func1:28").late().child_of(0).by("golang.org/x/sync/errgroup.(*Group).Go"))),
        fault("a loop whose wait is dated to start-up", "app/room.(*Room).Roster", "behind one cause",
            process()
                .with(go("chan send", 29, &handler("app/match.(*Maker).Add:38")).times(30).piling().requests())
                .with(go("select", 30, "app/room.(*Room).Roster:61 app/match.(*Maker).pick:82 app/match.(*Maker).tick:59"))),
        fault("tickers that show two minutes", "app/lease.renew", "never end",
            process().with(go("select", 29, "app/lease.renew:20").times(60).piling().waking_every(3).by("app/lease.Open"))),
        fault("clients that never finish a handshake", "app/smtp.(*session).secure", "a client's handshake",
            process()
                .with(go("IO wait", 30, "internal/poll.(*FD).Accept:613 app/smtp.open:40"))
                .with(go("IO wait", 28, &format!("{READ} crypto/tls.(*Conn).serverHandshake:43 app/smtp.(*session).secure:77")).times(40).piling().child_of(0).by("app/smtp.open"))),
        fault("a handful of handlers behind a key", "app/keys.(*Table).hold", "request handlers",
            process()
                .with(go("chan receive", 25, &handler("app/keys.(*Table).hold:40")).times(6).piling().requests())
                .with(go("chan receive", 0, &handler("app/keys.(*Table).hold:40")).requests())),
        fault("streams whose connections have closed", "app/api.(*Server).feed", "waiting to receive",
            process().with(go("chan receive", 25, "app/api.(*Server).feed:60 google.golang.org/grpc.(*Server).processStreamingRPC:1").times(20).piling().by("google.golang.org/grpc.(*Server).serveStreams.func1"))),
        fault("sessions that close themselves", "app/link.(*Peer).Close", "waits for that same loop",
            process()
                .with(go("sync.WaitGroup.Wait", 25, "app/link.(*Peer).Close:30 app/link.(*Peer).write:40").times(20).piling().by("app/link.Open"))
                .with(go("select", 0, "app/link.(*Peer).write:35").times(50).by("app/link.Open"))),
        fault("handlers behind a loop of another package", "app/hook.(*Sender).post", "an HTTP reply",
            process()
                .with(go("select", 24, &handler("app/bus.(*Bus).Publish:43")).times(20).piling().requests())
                .with(go("select", 25, &format!("{HTTP_CALL} app/hook.(*Sender).post:60 app/hook.(*Sender).each:40")))),
        fault("a hub behind a subscriber that does not read", "app/api.(*Server).order", "a peer that does not read",
            process()
                .with(go("chan send", 25, "app/hub.(*Hub).deliver:70 app/hub.(*Hub).fan:60 app/hub.(*Hub).each:40"))
                .with(go("IO wait", 25, &handler(WRITE)).requests())),
        fault("a hub that offers to a stalled subscriber", "app/api.(*Server).replay", "a peer that does not read",
            process()
                .with(go("chan send", 25, &handler("app/hub.(*Hub).Publish:33")).times(9).requests())
                .with(go("select", 25, "app/hub.(*Sub).deliver:76 app/hub.(*Hub).each:63"))
                .with(go("IO wait", 25, &handler(&format!("{WRITE} app/api.(*Server).replay:60"))).requests())),
        fault("a gRPC server that waits for a stream, beside HTTP long polls", "app/api.(*Server).basket", "cannot finish",
            process()
                .with(go("sync.Cond.Wait", 25, "google.golang.org/grpc.(*Server).GracefulStop:1900 app/cli.quit:9"))
                .with(go("select", 26, "app/api.(*Server).basket:91 google.golang.org/grpc.(*Server).processStreamingRPC:1457").late().by("google.golang.org/grpc.(*Server).serveStreams.func1"))
                .with(go("select", 0, &handler("")).times(5).requests())),
        fault("lock held across a send", "app/stock.(*Stock).Put", "probably held by",
            process()
                .with(go("sync.Mutex.Lock", 25, &handler("app/stock.(*Stock).Put:14@0xc00090000000")).times(20).piling().requests())
                .with(go("chan send", 25, &handler("app/stock.(*Stock).Put:17@0xc00090000000")).requests())),
    ]
}

/// Faults that one dump cannot tell from a healthy wait, each with the function to look at.
#[rustfmt::skip]
pub fn suspects() -> Vec<(&'static str, &'static str, Process)> {
    let handler = |inner: &str| format!("{inner} app/api.(*Server).order:50");
    vec![
        ("select with the client connected", "app/jobs.(*Queue).Submit",
            process().with(go("select", 25, &handler("app/jobs.(*Queue).Submit:20")).times(8).requests())),
        ("lone loop in a job", "app/index.(*Store).swap",
            process().with(go("chan receive", 25, "app/index.(*Store).swap:20 app/index.(*Indexer).rebuild:30 app/index.(*Indexer).tick:40"))),
        ("callers that time out behind a stopped loop", "app/hub.(*Hub).fan",
            process()
                .with(go("chan send", 25, "app/hub.(*Hub).fan:40"))
                .with(go("select", 0, &handler("app/hub.(*Hub).Publish:80")).times(6).requests())),
        ("workers in a call, and their feeder", "app/jobs.(*Pool).handle",
            process()
                .with(go("chan receive", 25, "app/jobs.(*Pool).handle:50 app/jobs.(*Pool).each:20").times(4).by("app/jobs.New"))
                .with(go("select", 25, "app/jobs.(*Pool).Submit:90 app/feed.(*Feed).tick:9"))),
        ("a unary call that reads a stream", "app/scan.(*Client).Verdict",
            process().with(go("select", 25, &format!("{STREAM_READ} app/scan.(*Client).Verdict:50 app/api.(*Server).Put:30 google.golang.org/grpc.(*Server).processUnaryRPC:1400")).times(20).piling())),
        ("a round that misses a Done", "app/probe.(*Prober).round",
            process()
                .with(go("sync.WaitGroup.Wait", 25, "app/probe.(*Prober).round:40 app/probe.(*Prober).tick:20"))
                .with(go("select", 0, "app/probe.(*Cache).expire:9"))),
        ("a round whose last task is parked", "app/probe.(*Prober).round",
            process()
                .with(go("sync.WaitGroup.Wait", 25, "app/probe.(*Prober).round:40 app/probe.(*Prober).tick:20"))
                .with(go("select", 25, "app/probe.(*Prober).check:70 app/probe.(*Prober).round.func1:35").late().child_of(0).by("app/probe.(*Prober).round"))),
    ]
}

pub fn look_alikes() -> Vec<(&'static str, Process)> {
    let handler = |inner: &str| format!("{inner} app/api.(*Server).inbox:50");
    vec![
        (
            "generators",
            process()
                .with(go("chan send", 30, "app/ids.(*Source).fill:15").times(2).by("app/ids.New"))
                .with(go("chan send", 0, "app/ids.(*Source).fill:15").by("app/ids.New")),
        ),
        (
            "a generator that was asked once",
            process().with(go("chan send", 20, "app/ids.Serials.func1:15").by("app/ids.Serials")),
        ),
        (
            "long polls in the handler",
            process().with(go("select", 25, &handler("")).times(60).piling().requests()),
        ),
        (
            "long polls since start-up",
            process().with(
                go("select", 30, &handler("app/mail.(*Box).First:20"))
                    .times(60)
                    .piling()
                    .requests(),
            ),
        ),
        (
            "long polls with a timeout",
            process().with(
                go("select", 5, &handler("app/mail.(*Box).First:20")).times(60).piling().requests(),
            ),
        ),
        (
            "a loop that long-polls",
            process().with(go(
                "select",
                4,
                &format!("{HTTP_CALL} app/conf.(*Client).get:20 app/conf.refresh:9"),
            )),
        ),
        (
            "a backlog that moves",
            process()
                .with(
                    go("chan send", 4, &handler("app/img.Resize:20")).times(80).piling().requests(),
                )
                .with(
                    go("sleep", 0, &handler("app/img.scale:40 app/img.Resize:24"))
                        .times(2)
                        .requests(),
                ),
        ),
        (
            "a supervised child",
            process().with(go("syscall", 30, &format!("{CHILD} app/plug.once:20 app/plug.keep:9"))),
        ),
        (
            "a pool that waits in a helper",
            process().with(
                go("sync.Cond.Wait", 20, "app/mail.(*Spool).get:36 app/mail.(*Spool).sender:46")
                    .times(6),
            ),
        ),
        (
            "a supervisor",
            process()
                .with(go("sync.WaitGroup.Wait", 30, "app/jobs.(*Pool).Join:20 main.main.func1:9"))
                .with(
                    go("chan receive", 12, "app/jobs.(*Pool).each:10").times(8).by("app/jobs.New"),
                ),
        ),
        (
            "idle connections",
            process()
                .with(
                    go(
                        "IO wait",
                        28,
                        &format!("{READ} app/wire.(*conn).line:20 app/wire.(*conn).talk:9"),
                    )
                    .times(90)
                    .piling()
                    .by("app/wire.open"),
                )
                .with(
                    go("select", 28, "app/wire.(*conn).reply:40")
                        .times(90)
                        .piling()
                        .child_of(0)
                        .by("app/wire.(*conn).talk"),
                ),
        ),
        (
            "a client that reads a quiet stream",
            process().with(go("select", 20, &format!("{STREAM_READ} app/conf.(*Client).once:50 app/conf.(*Client).keep:30 app/conf.refresh:9"))),
        ),
        (
            "a session that began late",
            process()
                .with(go("sync.WaitGroup.Wait", 20, "app/link.(*Link).session:40 app/link.(*Link).keep:20"))
                .with(go("select", 0, "app/link.(*Link).ping:60").late().child_of(0).by("app/link.(*Link).session")),
        ),
        (
            "more and more child processes",
            process().with(go("syscall", 28, &format!("{CHILD} app/pod.(*Pod).finish:66")).times(20).piling().by("app/pod.Launch")),
        ),
        (
            "a reader that a closure of main has started",
            process().with(go("IO wait", 20, &format!("{READ} app/wire.(*Link).acks:57 app/wire.(*Link).keep:35 main.main.func4:123"))),
        ),
        (
            "an errgroup whose tasks are long",
            process()
                .with(go("chan send", 5, "golang.org/x/sync/errgroup.(*Group).Go:68 app/box.(*Relay).flush:46 app/box.(*Relay).tick:31"))
                .with(go("select", 5, "app/box.(*Relay).flush.func1:46 golang.org/x/sync/errgroup.(*Group).Go.func1:75").times(4).late().waking().child_of(0).by("golang.org/x/sync/errgroup.(*Group).Go")),
        ),
        (
            "accepted clients that are silent",
            process()
                .with(go("IO wait", 30, "internal/poll.(*FD).Accept:613 app/smtp.open:40"))
                .with(go("IO wait", 28, &format!("{READ} app/smtp.(*session).line:43")).times(40).piling().child_of(0).by("app/smtp.open")),
        ),
        (
            "long polls in a young process",
            Process::aged(15).with(go("select", 8, &handler("app/mail.(*Box).First:20")).times(9).requests()),
        ),
        (
            "streams whose connection is open",
            process()
                .with(go("IO wait", 0, &format!("{READ} google.golang.org/grpc/internal/transport.(*http2Server).HandleStreams:640")))
                .with(go("chan receive", 25, "app/api.(*Server).feed:60 google.golang.org/grpc.(*Server).processStreamingRPC:1").times(20).piling().child_of(0).by("google.golang.org/grpc.(*Server).serveStreams.func1")),
        ),
        (
            "unary calls that queue in their handler, below an interceptor",
            process()
                .with(go("IO wait", 0, &format!("{READ} google.golang.org/grpc/internal/transport.(*http2Server).HandleStreams:640")))
                .with(go("select", 25, "app/api.(*Turns).Mine:89 app/api.unary.func1:39 app/api.(*Server).audit:60 google.golang.org/grpc.(*Server).processUnaryRPC:1210").times(5).late().child_of(0).by("google.golang.org/grpc.(*Server).serveStreams.func1")),
        ),
        (
            "standbys beside callers that get their turn",
            process()
                .with(go("select", 25, &handler("app/turn.(*Table).Mine:20")).times(9).requests())
                .with(go("select", 0, &handler("app/turn.(*Table).Mine:20")).times(3).requests()),
        ),
        (
            "a link that has reconnected, and waits for its first error",
            process()
                .with(go("chan receive", 20, "app/link.(*Link).session:40 app/link.(*Link).keep:20"))
                .with(go("IO wait", 1, &format!("{READ} app/link.(*Link).lines:60")).late().child_of(0).by("app/link.(*Link).session")),
        ),
        (
            "more and more pooled connections, all in use",
            process().with(go("IO wait", 28, &format!("{READ} net/http.(*persistConn).readLoop:2330")).times(60).piling().waking_every(7).by("net/http.(*Transport).dialConn")),
        ),
        (
            "two loops that fell idle together",
            process()
                .with(go("select", 20, "app/tidy.due:28 app/tidy.each:9"))
                .with(go("IO wait", 20, &format!("{READ} app/mq.frame:63 app/mq.each:58"))),
        ),
        (
            "a chore that waits for its turn behind a long one",
            process()
                .with(go("sync.Mutex.Lock", 16, "app/gc.(*Sweeper).Retire:32@0xc00090000000 app/jobs.each:9"))
                .with(go("select", 0, &format!("{HTTP_CALL} app/gc.(*Sweeper).Collect:53@0xc00090000000 app/jobs.each:9"))),
        ),
        (
            "a pool of closures that was made on first use",
            process()
                .with(go("chan receive", 0, "app/img.Open:9"))
                .with(go("chan receive", 25, "app/img.Open.func1:20").times(16).late().child_of(0).by("app/img.Open")),
        ),
        (
            "a hot lock",
            process().with(go("sync.Mutex.Lock", 0, "app/stats.(*Book).Add:14").times(5)).with(go(
                "sleep",
                0,
                "app/stats.(*Book).Add:17",
            )),
        ),
    ]
}
