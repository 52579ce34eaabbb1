//! What the built-in catalog makes of the stacks of widely used libraries.

use crate::builder::{CHILD, Go, HTTP_CALL, Process, READ, go};
use crate::support::{alarms, all_text};

const GRPC: &str = "google.golang.org/grpc";
const NATS: &str = "github.com/nats-io/nats%2ego";
const REDIS: &str = "github.com/redis/go-redis/v9";
const PUDDLE: &str = "github.com/jackc/puddle/v2";
const SARAMA: &str = "github.com/IBM/sarama";
const TEMPORAL: &str = "go.temporal.io/sdk/internal";
const GET_CONN: &str = "net/http.(*Transport).getConn:1523 net/http.(*Client).Do:587 app/tax.Get:9";

fn process(kind: Go) -> Process {
    Process::aged(30).with(kind)
}

/// Asserts that there is one alarm, with all these words in its title or its advice.
#[track_caller]
fn assert_alarm(process: Process, words: &[&str]) {
    let analysis = process.analysis();
    let found = alarms(analysis.findings());
    assert_eq!(found.len(), 1, "{words:?}: {}", all_text(analysis.findings()));
    let text = format!("{} {:?}", found[0].title, found[0].advice);
    assert!(words.iter().all(|word| text.contains(word)), "{words:?}: {text}");
}

#[track_caller]
fn assert_quiet(process: Process) {
    let analysis = process.analysis();
    assert!(alarms(analysis.findings()).is_empty(), "{}", all_text(analysis.findings()));
}

#[test]
fn a_grpc_call_is_a_stream_unless_it_is_wrapped_as_unary() {
    let handlers = |wrapper: &str| {
        let stack = format!("app/shop.(*Shop).Get:18 {wrapper} {GRPC}.(*Server).processRPC:1433");
        let creator = format!("{GRPC}.(*Server).serveStreams.func2");
        let connection =
            format!("{READ} {GRPC}/internal/transport.(*http2Server).HandleStreams:640");
        process(go("IO wait", 0, &connection))
            .with(go("chan receive", 25, &stack).times(40).piling().child_of(0).by(&creator))
    };
    assert_quiet(handlers(""));
    for inlined_in in ["", "(*Server).register."] {
        let wrapper = format!("{GRPC}.{inlined_in}(*Server).wrapUnaryHandler.func1:1274");
        assert_alarm(handlers(&wrapper), &["request handlers are stuck in shop.(*Shop).Get"]);
    }
}

#[test]
fn a_request_waits_for_a_pool_only_if_it_has_no_dial_of_its_own() {
    let waiters = process(go("select", 20, GET_CONN).times(6).late());
    assert_alarm(waiters.clone(), &["MaxConnsPerHost"]);

    let dial = format!("{READ} net/http.(*Transport).dialConn:1920");
    let dials = go("IO wait", 20, &dial).by("net/http.(*Transport).startDialConnForLocked");
    let dialling = waiters.with(dials.times(6).late().child_of(0));
    let analysis = dialling.analysis();
    assert!(!format!("{:?}", analysis.findings()).contains("HTTP connection"));
    assert_alarm(dialling, &["6 connection attempts are stuck in tax.Get"]);
}

#[test]
fn a_pool_that_is_built_on_a_semaphore_goes_by_its_own_name() {
    let waiters = |inner: &str| {
        let stack = format!("{inner} {PUDDLE}.(*Pool[...]).Acquire:347 app/db.Load:20");
        process(go("select", 20, &stack).times(6).requests())
    };
    let semaphore = "golang.org/x/sync/semaphore.(*Weighted).Acquire:74";
    assert_alarm(waiters(semaphore), &["a database connection", "Release each connection"]);
    let making = format!("{PUDDLE}.(*Pool[...]).initResourceValue:459");
    assert_alarm(waiters(&making), &["waiting for a new database connection"]);
}

#[test]
fn only_a_blocking_redis_command_may_last() {
    let command = |name: &str| {
        let stack = format!(
            "{READ} {REDIS}.(*baseClient).process:400 {REDIS}.cmdable.{name}:50 app/jobs.next:20"
        );
        process(go("IO wait", 25, &stack).times(3).late())
    };
    assert_quiet(command("BLPop"));
    assert_alarm(command("Get"), &["3 database commands"]);
}

#[test]
fn subscriptions_leak_unless_each_has_a_live_peer() {
    let subscriptions = go("sync.Cond.Wait", 25, &format!("{NATS}.(*Conn).waitForMsgs:3100"))
        .by(&format!("{NATS}.(*Conn).subscribeLocked"))
        .times(60)
        .piling();
    assert_alarm(process(subscriptions.clone()), &["60 NATS subscriptions", "Unsubscribe"]);

    let read =
        format!("{READ} github.com/gorilla/websocket.(*Conn).NextReader:1009 app/hub.read:9");
    let peers = go("IO wait", 25, &read).times(60).piling().by("app/hub.Serve");
    assert_quiet(process(peers).with(subscriptions.child_of(0)));
}

#[test]
fn a_callback_that_does_not_return_is_not_idle() {
    let delivery = |state, minutes, inner: &str, line| {
        go(state, minutes, &format!("{inner} {NATS}.(*Conn).waitForMsgs:{line}"))
            .by(&format!("{NATS}.(*Conn).subscribeLocked"))
    };
    let stuck = delivery("IO wait", 20, &format!("{READ} app/prefs.(*Store).reload:30"), 3150);
    let idle = delivery("sync.Cond.Wait", 0, "", 3100).times(5);
    let analysis = process(idle).with(stuck.late()).analysis();
    let text = all_text(analysis.findings());
    assert!(
        text.contains("prefs.(*Store).reload"),
        "{text} {:?}",
        analysis.groups().iter().map(|it| analysis.why(it)).collect::<Vec<_>>()
    );
}

#[test]
fn objects_that_pile_up_are_named_with_their_fix() {
    let table = [
        ("github.com/jackc/pgx/v5/pgxpool.(*Pool).backgroundHealthCheck", "pgx pools", "Close"),
        (
            "go.mongodb.org/mongo-driver/v2/x/mongo/driver/topology.(*Server).update",
            "MongoDB server monitors",
            "Disconnect",
        ),
        ("github.com/syndtr/goleveldb/leveldb.(*DB).compactionError", "LevelDB databases", "Close"),
        (&format!("{SARAMA}.(*client).backgroundMetadataUpdater"), "Kafka clients", "Close"),
        ("github.com/twmb/franz-go/pkg/kgo.(*Client).updateMetadataLoop", "Kafka clients", "Close"),
        ("github.com/segmentio/kafka-go.(*connPool).discover", "Kafka transports", "CloseIdle"),
        ("github.com/rabbitmq/amqp091-go.(*consumers).buffer", "AMQP consumers", "Cancel"),
        (
            "github.com/nats-io/nats.go/jetstream.(*pullSubscription).pullMessages",
            "JetStream consumers",
            "Stop",
        ),
        ("github.com/hashicorp/raft.(*Raft).runSnapshots", "Raft nodes", "Shutdown"),
        ("github.com/hashicorp/memberlist.(*Memberlist).streamListen", "memberlists", "Shutdown"),
        (&format!("{TEMPORAL}.(*baseWorker).runTaskDispatcher"), "Temporal task", "Stop"),
        ("go.opentelemetry.io/otel/sdk/metric.(*PeriodicReader).run", "metric readers", "Shutdown"),
        ("os/exec.(*Cmd).watchCtx", "started commands", "Wait"),
    ];
    for (function, things, fix) in table {
        let leaked = go("select", 25, &format!("{function}:10")).times(40).piling();
        assert_alarm(process(leaked), &[&format!("40 {things}"), fix]);
    }
}

#[test]
fn commands_that_somebody_waits_for_are_no_leak() {
    let waiters = go("syscall", 25, &format!("{CHILD} app/vm.supervise:20")).times(40).piling();
    let watchers = go("select", 25, "os/exec.(*Cmd).watchCtx:789").times(40).piling();
    let analysis = process(waiters).with(watchers).analysis();
    let text = all_text(analysis.findings());
    assert!(!text.contains("started command"), "{text}");
}

#[test]
fn cached_workflows_are_no_leak() {
    let stack = format!(
        "{TEMPORAL}.(*coroutineState).initialYield:1000 {TEMPORAL}.(*channelImpl).Receive:800 \
         app/flows.Order:30 {TEMPORAL}.(*coroutineState).run:1100"
    );
    assert_quiet(process(go("chan receive", 25, &stack).times(500).piling()));
}

#[test]
fn a_library_without_a_version_in_its_path_is_not_the_place_to_look() {
    let stack = format!(
        "{SARAMA}.handleResponsePromise:1100 {SARAMA}.(*Broker).sendAndReceive:1080 app/feed.Push:9"
    );
    let calls = go("select", 20, &stack).times(4).requests();
    assert_alarm(process(calls), &["4 Kafka requests are stuck in feed.Push"]);
}

#[test]
fn callers_of_singleflight_lead_to_the_one_that_does_the_work() {
    let flight = "golang.org/x/sync/singleflight.(*Group)";
    let followers = format!("{flight}.Do:100 app/tax.Rate:20");
    let leader =
        format!("{HTTP_CALL} app/tax.fetch:40 {flight}.doCall:200 {flight}.Do:113 app/tax.Rate:20");
    let process = process(go("select", 20, &leader).requests())
        .with(go("sync.WaitGroup.Wait", 19, &followers).times(8).requests());
    assert_alarm(process, &["tax.fetch"]);
}
