//! `pod/NAME` and `-l`, against a stand-in for kubectl.

use std::process::Command;

use serde_json::{Value, json};

use crate::kubectl::*;
use crate::server::{Server, plain};
use crate::support::*;

const SERVES: &str = "case $3 in *debug=1) cat $here/profile;; *) cat $here/dump;; esac";
const REFUSES: &str =
    "echo 'Error from server (ServiceUnavailable): connection refused' >&2; exit 1";
const DENIES: &str = "echo 'Error from server (Forbidden): pods \"web\" is forbidden: User \"me\" cannot' >&2; exit 1";

fn cluster(object: &Value, proxy: &str, forward: &str) -> StandIn {
    let kubectl = StandIn::new(&format!(
        "case \"$*\" in\n'get --raw'*) {proxy};;\n'get pod'*) cat $here/object;;\nget*) cat $here/workload;;\nport-forward*) {forward};;\nesac"
    ));
    kubectl.scratch.write("object", object.to_string());
    kubectl.scratch.write("profile", profile(212));
    kubectl.scratch.write("dump", text_of(CONVOY));
    kubectl
}

/// Like a wrapper around kubectl, it leaves the lasting work to a child.
fn forwards_to(server: &Server) -> String {
    let address = &server.address;
    format!("sleep 600 & echo $! >>$here/forwards; echo 'Forwarding from {address} -> 1'; wait")
}

fn web() -> Value {
    pod("web", with_port("pprof", 8082))
}

#[test]
fn reads_a_pod_through_the_proxy_and_repeats_its_options() {
    let kubectl = cluster(&web(), SERVES, "exit 1");
    kubectl
        .gdump(&["pod/web", "-n", "shop", "--context", "prod"])
        .exits(0)
        .prints("pod/web (container app, port 8082, debug=2): 212 goroutines")
        .prints("gdump stacks pod/web -n shop --context prod");
    let path = "/api/v1/namespaces/shop/pods/web:8082/proxy/debug/pprof/goroutine?debug=";
    let calls = [
        "get pod web --output=json".into(),
        format!("get --raw {path}1"),
        format!("get --raw {path}2"),
    ];
    assert_eq!(kubectl.lines("calls"), calls.map(|call| call + " --context=prod --namespace=shop"));

    kubectl.gdump(&["leaks", CONVOY, "--since", "pod/web", "--port", "99"]).exits(0);
    assert!(kubectl.lines("calls")[4].contains("web:99/proxy"));
}

#[test]
fn a_file_wins_over_a_pod() {
    let kubectl = cluster(&web(), SERVES, "exit 1");
    kubectl.scratch.write("pod/web", text_of(HEALTHY));
    run(kubectl.command(&["pod/web"]).current_dir(kubectl.scratch.root())).prints("73 goroutines");
    assert!(kubectl.lines("calls").is_empty());
}

#[test]
fn falls_back_to_a_forward_that_gets_no_headers_and_is_ended() {
    let server = Server::start(|_| plain(200, &text_of(CONVOY)));
    for proxy in [REFUSES, DENIES, "exec sleep 600"] {
        let kubectl = cluster(&web(), proxy, &forwards_to(&server));
        kubectl
            .gdump(&["pod/web", "-H", "X-Key: hunter2", "--timeout", "12s"])
            .exits(0)
            .prints("212 goroutines");
        assert_eq!(
            kubectl.lines("calls").last().unwrap(),
            "port-forward --address=127.0.0.1 pod/web :8082 --namespace=shop"
        );
        kubectl.assert_forwards_ended(1);
    }
    assert!(!server.requests().concat().contains("hunter2"));
}

#[test]
fn watch_keeps_to_the_route_that_worked() {
    let server = Server::start(|number| plain(200, &text_of(LEAKING[number])));
    let kubectl = cluster(&web(), REFUSES, &forwards_to(&server));
    kubectl
        .gdump(&["watch", "pod/web", "--count", "3", "--interval", "10ms"])
        .exits(0)
        .prints("73 -> 385 -> 809 goroutines");
    assert_eq!(kubectl.lines("calls").iter().filter(|call| call.contains("--raw")).count(), 1);
    kubectl.assert_forwards_ended(3);
}

#[test]
fn a_signal_ends_the_forward() {
    for (name, signal, status) in
        [("summarize", "INT", 130), ("check", "TERM", 130), ("watch", "INT", 2)]
    {
        let (asked, is_asked) = std::sync::mpsc::channel();
        let server = Server::start(move |_| asked.send(()).map(|()| String::new()).unwrap());
        let kubectl = cluster(&web(), REFUSES, &forwards_to(&server));
        let child = kubectl.command(&[name, "pod/web"]).spawn().unwrap();
        is_asked.recv_timeout(std::time::Duration::from_secs(120)).unwrap();
        run(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())])).exits(0);
        Run::from(child.wait_with_output().unwrap()).exits(status);
        kubectl.assert_forwards_ended(1);
    }
}

#[test]
fn a_selector_reads_every_pod_and_warns_of_a_stopped_one() {
    let pods = [web(), crash_looping("sick"), pod("other", json!({}))];
    let kubectl = cluster(&json!({"items": pods}), SERVES, "exit 1");
    let run = kubectl.gdump(&["summarize", "-l", "app=web", "--format", "json"]).exits(0);
    assert_eq!(pods_of(&run.json()), ["pod/web", "pod/other"]);
    run.says("pod/sick: the container app has crashed (CrashLoopBackOff)");
    assert_eq!(kubectl.lines("calls")[0], "get pods --selector=app=web --output=json");
    kubectl.gdump(&["watch", "-l", "app=web"]).refuses("one process, not 2");
}

/// The ends of the paths that were asked of pods, such as `web:8082 1` for `debug=1`.
fn asked(kubectl: &StandIn) -> Vec<String> {
    let brief = |call: &String| {
        let (pod, rest) = call.split_once("/pods/")?.1.split_once("/proxy")?;
        Some(format!("{pod} {}", &rest.split_once("debug=")?.1[..1]))
    };
    kubectl.lines("calls").iter().filter_map(brief).collect()
}

#[test]
fn a_big_pod_gets_only_the_profile() {
    let kubectl = cluster(&web(), SERVES, "exit 1");
    kubectl.scratch.write("profile", profile(300_000));
    kubectl.gdump(&["pod/web"]).exits(0).prints("debug=1): 300,000").says("took the profile");
    assert_eq!(asked(&kubectl), ["web:8082 1"]);
}

#[test]
fn a_slow_pod_is_asked_once() {
    let slow = format!("case $3 in *debug=?) sleep 3;; esac; {SERVES}");
    let kubectl = cluster(&web(), &slow, "exit 1");
    kubectl.gdump(&["pod/web", "--timeout", "16s"]).exits(0).prints("debug=2): 212");
    assert_eq!(asked(&kubectl), ["web:8082 1", "web:8082 2"]);

    let fails = format!("case $3 in *debug=2) exit 1;; esac; {SERVES}");
    let kubectl = cluster(&web(), &fails, "echo $$ >>$here/forwards");
    kubectl.gdump(&["pod/web"]).exits(0).prints("debug=1): 212").says("debug=2 failed");
    kubectl.assert_forwards_ended(0);
}

#[test]
fn the_container_is_chosen_as_by_kubectl() {
    let (plain, annotated) = (with_sidecar("web", 81), defaulting_to_app(with_sidecar("web", 81)));
    let mut native = web();
    native["spec"]["initContainers"] = json!([plain["spec"]["containers"][0]]);
    native["spec"]["initContainers"][0]["restartPolicy"] = "Always".into();
    let mut undeclared = pod("web", json!({}));
    undeclared["spec"]["containers"] = json!([{"name": "app"}, {"name": "mesh"}]);
    let cases: [(&Value, &[&str], &str); 7] = [
        (&plain, &[], "(container mesh, port 6060"),
        (&plain, &["-c", "app"], "(container app, port 81"),
        (&annotated, &[], "(container app, port 81"),
        (&annotated, &["--port", "6060"], "(container mesh, port 6060"),
        (&native, &[], "(container app, port 8082"),
        (&native, &["-c", "mesh"], "(container mesh, port 6060"),
        (&undeclared, &[], "(probably container app, port 6060"),
    ];
    for (pod, options, place) in cases {
        run(cluster(pod, SERVES, "exit 1").command(&["po/web"]).args(options))
            .exits(0)
            .prints(place);
    }
    let kubectl = cluster(&plain, SERVES, "exit 1");
    kubectl.gdump(&["pods/web"]).says("the first container of mesh, app; -c chooses");
    kubectl.gdump(&["pod/web", "-c", "db"]).refuses("no container db; -c takes mesh, app");
    kubectl.gdump(&["pod/web", "-c", "app", "--port", "6060"]).refuses("container mesh, not app");
}

#[test]
fn a_sidecar_does_not_hide_a_crash() {
    let mut pod = with_sidecar("web", 81);
    let running = || json!({"running": {}});
    pod["status"]["containerStatuses"] =
        json!([status("mesh", 0, running()), status("app", 3, backing_off())]);
    let logs = "kubectl logs --previous -n shop web --context prod --kubeconfig k -c app | gdump";
    let args = ["pod/web", "--context", "prod", "--kubeconfig", "k", "--strict"];
    let kubectl = cluster(&pod, SERVES, "exit 1");
    kubectl.gdump(&args[..5]).refuses(logs).says("-c mesh takes");
    assert!(asked(&kubectl).is_empty());
    for choice in [["-c", "mesh"], ["--port", "6060"]] {
        let sidecar = run(kubectl.command(&args).args(choice)).exits(0);
        sidecar.prints("(container mesh, port 6060, debug=2; app has crashed)").says(logs);
    }

    let mut pod = defaulting_to_app(pod);
    let kubectl = cluster(&pod, SERVES, "exit 1");
    kubectl.gdump(&args).refuses(logs);
    assert!(asked(&kubectl).is_empty());

    // Between two crashes it runs.
    pod["status"]["containerStatuses"][1] = status("app", 3, running());
    pod["status"]["containerStatuses"][1]["lastState"] = json!({"terminated": {"exitCode": 2}});
    let run = cluster(&pod, SERVES, "exit 1").gdump(&args).exits(0);
    run.prints("container app after 3 restarts").says("crashed (exit status 2)").says(logs);
    pod["metadata"]["annotations"] = json!({});
    cluster(&pod, SERVES, "exit 1").gdump(&args).exits(0).prints("container mesh").says(logs);
}

#[test]
fn an_init_container_can_be_read_and_its_crash_is_named() {
    let mut pod = web();
    pod["spec"]["initContainers"] = json!([{"name": "migrate"}]);
    pod["status"] = json!({
        "phase": "Pending",
        "containerStatuses": [status("app", 0, json!({"waiting": {"reason": "PodInitializing"}}))],
        "initContainerStatuses": [status("migrate", 0, json!({"running": {}}))],
    });
    let kubectl = cluster(&pod, SERVES, "exit 1");
    kubectl.gdump(&["pod/web"]).refuses("waits for the init container migrate");
    kubectl.gdump(&["pod/web", "-c", "migrate"]).exits(0).prints("(container migrate, port 6060");
    pod["status"]["initContainerStatuses"][0] = status("migrate", 1, backing_off());
    cluster(&pod, SERVES, "exit 1")
        .gdump(&["pod/web"])
        .refuses("--previous -n shop web -c migrate");
}

#[test]
fn a_workload_gives_its_own_pods() {
    let owned = |name, owner| {
        let mut pod = pod(name, json!({}));
        pod["metadata"]["ownerReferences"] =
            json!([{"kind": "ReplicaSet", "name": owner, "controller": true}]);
        pod
    };
    let pods = [owned("a", "web-5d8"), owned("b", "web-canary-5d8"), owned("c", "web-77f")];
    let kubectl = cluster(&json!({"items": pods}), SERVES, "exit 1");
    let terms = json!([{"key": "tier", "operator": "NotIn", "values": ["x", "y"]}]);
    let spec = json!({"selector": {"matchLabels": {"app": "web"}, "matchExpressions": terms}});
    let workload = json!({"metadata": {"name": "web", "namespace": "shop"}, "spec": spec});
    kubectl.scratch.write("workload", workload.to_string());
    for name in ["deploy/web", "deployments/web", "Deployment.apps/web"] {
        let report = kubectl.gdump(&[name, "--format", "json"]).exits(0).json();
        assert_eq!(pods_of(&report), ["pod/a", "pod/c"]);
    }
    let listing = "get pods --selector=app=web,tier notin (x,y) --output=json --namespace=shop";
    assert_eq!(kubectl.lines("calls")[..2], ["get deployment web --output=json", listing]);
    kubectl.gdump(&["watch", "deploy/web", "--count", "1"]).exits(0).says("one of the 2 pods");
    kubectl.gdump(&["sts/web"]).refuses("statefulset/web: it has no pods");
}

#[test]
fn the_options_reach_kubectl_and_the_suggestions() {
    let kubectl = cluster(&json!({"items": [web()]}), SERVES, "exit 1");
    kubectl
        .gdump(&["pod/web", "-A", "-c", "app", "--kubeconfig", "k"])
        .exits(0)
        .prints("pod/web in shop (container app")
        .prints("gdump stacks pod/web --all-namespaces --container app --kubeconfig k");
    let calls = kubectl.lines("calls");
    assert!(calls[0].ends_with("metadata.name=web --output=json --kubeconfig=k --all-namespaces"));
    assert!(calls[2].ends_with("debug=2 --kubeconfig=k --namespace=shop"), "{calls:?}");
}

#[test]
fn each_obstacle_gets_one_line() {
    let read = |kubectl: StandIn| kubectl.gdump(&["pod/web"]);
    run(command(&["pod/web"]).env("PATH", Scratch::new().root()))
        .refuses("kubectl is not on the PATH");
    read(StandIn::new(DENIES)).refuses("permission refused: User \"me\" cannot; ask for a role");
    read(StandIn::new("echo '{}'")).refuses("not a pod's JSON");
    read(cluster(&web(), DENIES, DENIES)).refuses("get pods/proxy or create pods/portforward");
    read(cluster(&crash_looping("web"), SERVES, "exit 1"))
        .refuses("kubectl logs --previous -n shop web -c app | gdump summarize");
    read(cluster(&web(), "echo go_goroutines 5", "exit 1")).refuses("its answer is not a dump");
    cluster(&json!({"items": []}), SERVES, "exit 1")
        .gdump(&["fleet", "-l", "a=b"])
        .refuses("no pod matches");

    let server = Server::start(|_| plain(404, ""));
    let kubectl = cluster(&web(), REFUSES, &forwards_to(&server));
    kubectl
        .gdump(&["pod/web"])
        .refuses("no pprof server found in the container app (port 8082")
        .says("--port");
    kubectl.assert_forwards_ended(1);
}
