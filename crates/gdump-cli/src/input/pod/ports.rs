//! Finds where a container serves pprof. The containers of a pod share their ports, so only the
//! spec can tell whose a port is.

use super::manifest::{Container, Manifest};
use super::settings::listeners;

/// The port in the documentation of net/http/pprof, which most programs copy.
const USUAL_PORT: u16 = 6060;
/// Ports that speak HTTP, and often carry pprof beside their other paths.
const HTTP_WORDS: [&str; 2] = ["metrics", "http"];
/// The annotation by which Grafana's profile collectors find the port.
const PORT_ANNOTATION: &str = "profiles.grafana.com/goroutine.port";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Port {
    pub number: u16,
    /// Whether the spec says that it listens on the pod's loopback only.
    pub is_loopback: bool,
}

/// The port that was asked for, else those that the spec names, else the likely ones. None of them
/// is another container's.
pub fn to_try(pod: &Manifest, container: &Container, asked: Option<u16>) -> Vec<Port> {
    let is_own = |number: &u16| owner(pod, container, *number).is_none();
    let mut numbers = named_in(container);
    let annotated = pod.metadata.annotations.get(PORT_ANNOTATION);
    numbers.extend(annotated.and_then(|number| number.parse::<u16>().ok()));
    numbers.retain(is_own);
    if let Some(number) = asked {
        numbers = vec![number];
    } else if numbers.is_empty() {
        // On the node's network, a port that the pod does not declare may be another program's.
        if !pod.spec.host_network || declares(container, USUAL_PORT) {
            numbers.push(USUAL_PORT);
        }
        for port in &container.ports {
            let has = |word: &&str| port.name.contains(word);
            if HTTP_WORDS.iter().any(has) && !has(&"https") {
                numbers.push(port.container_port);
            }
        }
        numbers.retain(is_own);
    }

    let (listeners, mut ports) = (listeners(container), Vec::new());
    for number in numbers {
        let is_loopback = listeners.iter().any(|it| it.number == number && it.is_loopback);
        if !ports.contains(&Port { number, is_loopback }) {
            ports.push(Port { number, is_loopback });
        }
    }
    ports
}

/// The ports that a container names as those of pprof.
pub fn named_in(container: &Container) -> Vec<u16> {
    listeners(container).iter().filter(|it| it.is_pprof).map(|it| it.number).collect()
}

/// The other container that has a better claim to a port than this one.
pub fn owner<'a>(pod: &'a Manifest, one: &'a Container, number: u16) -> Option<&'a Container> {
    // An init container that has ended has given its ports up, and while it runs few others do.
    let is_beside = |other: &&Container| {
        pod.is_running(other) || !(pod.is_init_step(other) || pod.is_init_step(one))
    };
    let best = pod.others(one).filter(is_beside).max_by_key(|other| claim(other, number))?;
    (claim(best, number) > claim(one, number)).then_some(best)
}

/// Whether what listens on the port can only be this container.
pub fn is_surely_of(pod: &Manifest, container: &Container, number: u16) -> bool {
    is_claimed_by(container, number) || !pod.others(container).any(|it| pod.is_running(it))
}

/// Whether the spec gives the port to this container.
pub fn is_claimed_by(container: &Container, number: u16) -> bool {
    claim(container, number) > Claim::None
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    None,
    Setting,
    Declaration,
}

fn claim(container: &Container, number: u16) -> Claim {
    if declares(container, number) {
        Claim::Declaration
    } else if listeners(container).iter().any(|listener| listener.number == number) {
        Claim::Setting
    } else {
        Claim::None
    }
}

fn declares(container: &Container, number: u16) -> bool {
    container.ports.iter().any(|port| port.container_port == number)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Those of the first container.
    fn ports(spec: Value, annotations: Value) -> Vec<(u16, bool)> {
        let metadata = json!({"name": "a", "namespace": "b", "annotations": annotations});
        let pod: Manifest =
            serde_json::from_value(json!({"metadata": metadata, "spec": spec})).unwrap();
        let ports = to_try(&pod, &pod.spec.containers[0], None);
        ports.iter().map(|port| (port.number, port.is_loopback)).collect()
    }

    fn variables(line: &str) -> Value {
        let pairs = line.split(' ').map(|pair| pair.split_once('=').unwrap());
        json!({"env": Value::from_iter(pairs.map(|(name, value)| json!({"name": name, "value": value})))})
    }

    #[test]
    fn a_port_is_found_wherever_the_spec_names_it() {
        let own_ip =
            json!({"name": "IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}});
        let cases = [
            (json!({"ports": [{"name": "http-pprof", "containerPort": 81}]}), (81, false)),
            (json!({"args": ["--pprof-bind-address=:82"]}), (82, false)),
            (json!({"args": ["--profiler-address", "localhost:83"]}), (83, true)),
            (json!({"command": ["sh", "-c", "app -pprof '[::1]:84'"]}), (84, true)),
            (variables("PPROF_PORT=85"), (85, false)),
            (variables("P=86 PPROF_ADDR=:$(P)"), (86, false)),
            (json!({"args": ["--pprof=$(IP):87"], "env": [own_ip]}), (87, false)),
            (json!({"args": ["--pprof.addr=127.0.0.1", "--pprof.port=88"]}), (88, true)),
            (json!({"args": ["--pprofport", "89"]}), (89, false)),
            (json!({"args": ["--profilingListenPort=90"]}), (90, false)),
        ];
        for (container, expected) in cases {
            assert_eq!(ports(json!({"containers": [container]}), json!({})), [expected]);
        }
        let annotation = json!({PORT_ANNOTATION: "91"});
        assert_eq!(ports(json!({"containers": [{}]}), annotation), [(91, false)]);
    }

    #[test]
    fn other_numbers_and_the_addresses_of_other_programs_are_no_ports() {
        let lines = [
            "PPROF_BIND_ADDRESS=0 PPROF_RATE=5",
            "PROFILING_EXPORT_INTERVAL=60 PROFILER_REPORT_SECONDS=15 PPROF_SUPPORTED=1",
            "PROFILING_URL=http://collector:4040 PPROF_URL=http://localhost:4040",
            "PROFILER_ADDRESS=pyroscope.monitoring:4040 PROFILING_SERVER=10.0.0.7:4040",
            "PROFILER_HOST=pyroscope PROFILER_PORT=4040",
            "PROFILING_AGENT_PORT=8126 PROFILING_COLLECTOR=localhost:4317",
            "PROFILER_ADDR=$(NODE_IP):4040",
        ];
        for line in lines {
            let spec = json!({"containers": [variables(line)]});
            assert_eq!(ports(spec, json!({})), [(6060, false)], "{line}");
        }
    }

    #[test]
    fn the_port_of_another_container_is_not_tried() {
        let declared = json!({"ports": [{"containerPort": 6060}]});
        for mut other in [declared, variables("PPROF_PORT=6060"), variables("DEBUG_ADDR=:6060")] {
            other["name"] = "other".into();
            let annotation = json!({PORT_ANNOTATION: "6060"});
            assert_eq!(ports(json!({"containers": [{}, other]}), annotation), []);
            let with_init = |other: &Value| json!({"containers": [{}], "initContainers": [other]});
            assert_eq!(ports(with_init(&other), json!({})), [(6060, false)]);
            other["restartPolicy"] = "Always".into();
            assert_eq!(ports(with_init(&other), json!({})), []);
        }
    }

    #[test]
    fn only_ports_that_speak_http_are_guessed() {
        let declared = [("debug", 2345), ("metrics", 8080), ("https", 8443), ("redis", 6379)]
            .map(|(name, number)| json!({"name": name, "containerPort": number}));
        let mut spec = json!({"containers": [{"ports": declared}]});
        assert_eq!(ports(spec.clone(), json!({})), [(6060, false), (8080, false)]);
        spec["hostNetwork"] = true.into();
        assert_eq!(ports(spec, json!({})), [(8080, false)]);
    }
}
