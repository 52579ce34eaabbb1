//! Pods, through the real kubectl and the API server that `.ci/cluster` starts.

use std::process::Command;

use serde_json::{Value, json};

use crate::kubectl::*;
use crate::support::*;

fn create(namespace: &str, objects: &[Value]) {
    // Otherwise kubectl would act on the cluster of whoever runs the tests.
    assert!(std::env::var_os("GDUMP_POD_NETWORK").is_some(), "run this test through .ci/cluster");
    let kubectl = |args: &[&str], input: String| {
        feed(Command::new("kubectl").args(["-n", namespace]).args(args), input.as_bytes()).exits(0);
    };
    kubectl(&["create", "namespace", namespace], String::new());
    for mut object in objects.iter().cloned() {
        object["metadata"]["namespace"] = namespace.into();
        kubectl(&["create", "-f", "-"], object.to_string());
        if object["kind"] != "Pod" {
            continue;
        }
        let name = object["metadata"]["name"].as_str().unwrap();
        let status = json!({"status": object["status"]}).to_string();
        let patch = ["patch", "pod", name, "--subresource=status", "--type=merge", "-p", &status];
        kubectl(&patch, String::new());
    }
}

#[test]
#[ignore = "needs the cluster of .ci/cluster"]
fn reads_pods_through_the_proxy() {
    let by_flag = pod("b", json!({"args": ["--pprof-bind-address=:6060"]}));
    create("proxy", &[pod("a", with_port("pprof", 6060)), by_flag, pod("c", json!({}))]);
    gdump(&["stacks", "pod/a", "-n", "proxy"]).exits(0).prints("etcdserver");
    let report = json(&["summarize", "-l", "app=web", "-n", "proxy", "--strict"]);
    assert_eq!(pods_of(&report), ["pod/a", "pod/b", "pod/c"]);
    gdump(&["fleet", "-l", "app=web", "-n", "proxy", "--strict"]).exits(0).prints("3 processes");
    let report = json(&["watch", "pod/a", "-n", "proxy", "--count", "2", "--interval", "10ms"]);
    assert_eq!(pods_of(&report), ["pod/a", "pod/a"]);
}

#[test]
#[ignore = "needs the cluster of .ci/cluster"]
fn reaches_a_port_on_the_loopback() {
    let by_flag = pod("b", json!({"args": ["--pprof-bind-address", "127.0.0.1:6061"]}));
    create("loopback", &[pod("a", with_port("pprof", 6061)), by_flag]);
    let forward = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/forward.py");
    let kubectl = StandIn::new(&format!(
        "[ $1 = port-forward ] || {{ PATH=${{PATH#*:}}; exec kubectl \"$@\"; }}\n\
         echo $$ >>$here/forwards; exec python3 '{forward}' $4"
    ));
    for name in ["pod/a", "pod/b"] {
        kubectl.gdump(&["stacks", name, "-n", "loopback"]).exits(0).prints("etcdserver");
    }
    assert_eq!(kubectl.lines("calls").iter().filter(|call| call.contains("--raw")).count(), 1);
    kubectl.gdump(&["pod/a", "-n", "loopback", "--port", "9"]).refuses("port 9: nothing listens");
    kubectl.assert_forwards_ended(3);
}

#[test]
#[ignore = "needs the cluster of .ci/cluster"]
fn takes_the_spellings_of_kubectl() {
    let labels = json!({"app": "spelt"});
    let replica = |name| {
        let mut pod = pod(name, with_port("pprof", 6060));
        pod["metadata"]["labels"] = labels.clone();
        pod
    };
    let mut objects = vec![replica("one"), replica("two"), pod("stranger", json!({}))];
    let template = json!({"metadata": {"labels": labels}, "spec": objects[0]["spec"]});
    let terms = json!([{"key": "app", "operator": "In", "values": ["spelt", "x"]}]);
    let by_terms = json!({"selector": {"matchExpressions": terms}, "template": template});
    let by_labels = json!({"selector": {"matchLabels": labels}, "template": template});
    let mut job = by_labels.clone();
    job["manualSelector"] = true.into();
    job["template"]["spec"]["restartPolicy"] = "Never".into();
    for (version, kind, spec) in [
        ("apps/v1", "Deployment", by_labels.clone()),
        ("apps/v1", "StatefulSet", by_terms),
        ("apps/v1", "DaemonSet", by_labels.clone()),
        ("apps/v1", "ReplicaSet", by_labels),
        ("batch/v1", "Job", job),
        ("v1", "ReplicationController", json!({"selector": labels, "template": template})),
        ("v1", "Service", json!({"selector": labels, "clusterIP": "None"})),
    ] {
        objects.push(
            json!({"apiVersion": version, "kind": kind, "metadata": {"name": "web"}, "spec": spec}),
        );
    }
    create("spelt", &objects);
    create("twin", &[replica("two")]);

    for kind in ["deploy", "statefulset.apps", "ds", "replicasets", "job", "rc", "svc"] {
        let report = json(&[&format!("{kind}/web"), "-n", "spelt", "--strict"]);
        assert_eq!(pods_of(&report), ["pod/one", "pod/two"], "{kind}");
    }
    let watch = ["watch", "deploy/web", "-A", "--count", "2", "--interval", "10ms"];
    assert_eq!(pods_of(&json(&watch)), ["pod/one in spelt"; 2]);
    let everywhere = ["pod/one in spelt", "pod/two in spelt", "pod/two in twin"];
    assert_eq!(pods_of(&json(&["-l", "app=spelt", "-A"])), everywhere);
    gdump(&["po/two", "-A"]).refuses("the namespaces spelt, twin each have one");
    gdump(&["deploy/gone", "-n", "spelt"]).refuses("no such deployment in the namespace spelt");
    let config = std::env::var("KUBECONFIG").unwrap();
    run(command(&["pods/one", "-A", "--kubeconfig", &config]).env("KUBECONFIG", "/dev/null"))
        .exits(0)
        .prints("pod/one in spelt (container app, port 6060, debug=2)");
}

#[test]
#[ignore = "needs the cluster of .ci/cluster"]
fn a_sidecar_does_not_answer_for_the_application() {
    let mut sick = defaulting_to_app(with_sidecar("sick", 8081));
    sick["status"]["containerStatuses"] =
        json!([status("app", 3, backing_off()), status("mesh", 0, json!({"running": {}}))]);
    create("sidecar", &[defaulting_to_app(with_sidecar("a", 8081)), sick]);
    gdump(&["pod/a", "-n", "sidecar"]).refuses("no pprof server found in the container app");
    gdump(&["pod/sick", "-n", "sidecar"]).refuses("kubectl logs --previous -n sidecar sick -c app");
    gdump(&["pod/sick", "-n", "sidecar", "-c", "mesh"])
        .exits(0)
        .prints("(container mesh, port 6060")
        .says("the container app has crashed");
}

#[test]
#[ignore = "needs the cluster of .ci/cluster"]
fn each_refusal_of_the_cluster_gets_one_line() {
    let mut pending = pod("pending", json!({}));
    pending["status"] = json!({"phase": "Pending"});
    create("bad", &[pod("a", with_port("pprof", 8081)), pending, crash_looping("sick")]);
    let read = |name, context| gdump(&[name, "-n", "bad", "--context", context]);
    read("pod/a", "admin")
        .refuses("no pprof server found in the container app (port 8081: it does not serve");
    read("pod/gone", "admin").refuses("no such pod in the namespace bad");
    read("pod/pending", "admin").refuses("not running (Pending); `kubectl describe pod");
    read("pod/sick", "admin").refuses("(CrashLoopBackOff)").says("kubectl logs --previous");
    read("-lapp=none", "admin").refuses("no pod matches");
    read("pod/a", "viewer").refuses("get pods/proxy or create pods/portforward");
    read("pod/a", "stranger").refuses("permission refused: User \"stranger\" cannot get");
    read("pod/a", "expired").refuses("log in again");
    read("pod/a", "unknown").refuses("context \"unknown\" does not exist");
}
