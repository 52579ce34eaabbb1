//! The forms in which dumps reach people. Each keeps all that the dump says.

use serde_json::{Value, json, to_string_pretty};

pub type Form = (&'static str, fn(&str) -> String);

pub fn each_line(text: &str, render: impl Fn(usize, &str) -> String) -> String {
    text.lines().enumerate().map(|(n, line)| render(n, line) + "\n").collect()
}

/// A time whose fraction varies in length, as Go prints it.
pub fn stamp(n: usize) -> String {
    let fraction = format!("{:09}", n * 7919 + 1);
    format!("2025-03-04T10:11:{:02}.{}Z", 12 + n / 300 % 40, fraction.trim_end_matches('0'))
}

pub fn json_field(text: &str) -> String {
    json!({"level": "warn", "stack": text}).to_string() + "\n"
}

pub fn flattened(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn pieces(text: &str, size: usize) -> Vec<String> {
    let chars: Vec<char> = text.chars().collect();
    (0..chars.len().max(1))
        .step_by(size)
        .map(|at| chars[at..].iter().take(size).collect())
        .collect()
}

fn container_log(text: &str, size: usize) -> String {
    each_line(text, |n, line| {
        let start = format!("{} stderr", stamp(n));
        let mut pieces = pieces(line, size);
        let last = pieces.pop().unwrap();
        pieces.iter().map(|piece| format!("{start} P {piece}\n")).collect::<String>()
            + &format!("{start} F {last}")
    })
}

fn docker_record(n: usize, log: &str) -> String {
    json!({"log": log, "stream": "stderr", "time": stamp(n)}).to_string()
}

fn records(text: &str, record: impl Fn(usize, &str) -> Value) -> Value {
    json!({"events": text.lines().enumerate().map(|(n, line)| record(n, line)).collect::<Value>()})
}

fn html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn cell(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

fn among(text: &str, foreign: &str) -> String {
    each_line(text, |n, line| if n % 7 == 3 { format!("{foreign}\n{line}") } else { line.into() })
}

/// Forms that can go round any other.
pub const LAYERS: &[Form] = &[
    ("container log", |t| container_log(t, 16 << 10)),
    ("docker", |t| each_line(t, |n, s| docker_record(n, &format!("{s}\n")))),
    ("one JSON field", json_field),
    ("journald", |t| each_line(t, |_, s| format!("Mar 04 10:11:12 node1 shop[412]: {s}"))),
    ("compose", |t| each_line(t, |_, s| format!("\x1b[36mshop-1  |\x1b[0m {s}"))),
    ("logfmt", |t| each_line(t, |n, s| format!("ts={} msg={} pod=a", stamp(n), json!(s)))),
    ("CRLF twice", |t| t.replace('\n', "\r\r\n")),
    ("CRLF", |t| t.replace('\n', "\r\n")),
];

pub const PREFIXES_AND_SUFFIXES: &[Form] = &[
    ("introduced by a message", |t| {
        each_line(&format!("stacks follow: {t}"), |n, s| format!("{} shop-1 {s}", stamp(n)))
    }),
    ("zap console", |t| each_line(t, |n, s| format!("{}\tINFO\trun/x.go:12\t{s}", stamp(n)))),
    ("cat -n", |t| each_line(t, |n, s| format!("{:6}\t{s}", n + 1))),
    ("grep -n", |t| each_line(t, |n, s| format!("{}:{s}", n + 95))),
    ("quotation", |t| each_line(t, |_, s| format!("> > {s}").trim_end().into())),
    ("levels", |t| {
        each_line(t, |n, s| format!("{} [{:5}] {s}", stamp(n), ["INFO", "ERROR"][n % 2]))
    }),
    ("request ids", |t| {
        each_line(t, |n, s| format!("req={:08x} {s}", (n as u32).wrapping_mul(2654435761)))
    }),
    ("klog", |t| each_line(t, |n, s| format!("I0304 10:11:12.{n:06}       1 exec.go:88] {s}"))),
    ("test log", |t| each_line(t, |_, s| format!("    run_test.go:31: {s}"))),
    ("words of any number", |t| {
        each_line(t, |n, s| {
            format!("{} {} app: {s}", stamp(n), ["INFO", "WARN is slow"][n % 5 % 2])
        })
    }),
    ("fields after", |t| each_line(t, |_, s| format!("{s}  source=stderr pod=shop-1"))),
    ("logrus", |t| each_line(t, |n, s| format!("INFO[{:04}] {s:44} component=shop n={n}", n / 50))),
    ("visible line ends", |t| each_line(t, |_, s| format!("{s}^M"))),
    ("Markdown breaks", |t| each_line(t, |_, s| format!("{s}\\"))),
    ("Markdown table", |t| each_line(t, |n, s| format!("| {} | {s} | shop |", stamp(n)))),
    ("unquoted TSV", |t| each_line(t, |n, s| format!("EVENTS\t{}\t{s}\t{n}", 1741083072000 + n))),
    ("YAML block", |t| "message: |\n".to_owned() + &each_line(t, |_, s| format!("    {s}"))),
];

pub const FIELDS: &[Form] = &[
    ("partial container lines", |t| container_log(t, 120)),
    ("JSON in partial container lines", |t| container_log(&json_field(t), 500)),
    ("JSON in partial docker records", |t| {
        pieces(&json_field(t), 1600).iter().map(|piece| docker_record(0, piece) + "\n").collect()
    }),
    ("array of records", |t| {
        records(t, |n, s| json!({"at": n, "message": s, "stream": "ecs/shop/1"})).to_string()
    }),
    ("indented records", |t| {
        to_string_pretty(&records(t, |n, s| json!({"at": stamp(n), "message": s}))).unwrap()
    }),
    ("array of pairs", |t| records(t, |n, s| json!([n.to_string(), s])).to_string()),
    ("indented pairs", |t| {
        to_string_pretty(&records(t, |n, s| json!([n.to_string(), s]))).unwrap()
    }),
    ("CSV rows", |t| each_line(t, |n, s| format!("{},{},shop", stamp(n), cell(s)))),
    ("JSON in CSV", |t| {
        each_line(t, |n, s| format!("{n},{}", cell(&json!({"log": s}).to_string())))
    }),
    ("one CSV cell", |t| format!("time,text,pod\n{},{},a\n", stamp(0), cell(t))),
    ("syslog", |t| format!("shop[412]: {}", t.replace('\t', "#011").replace('\n', "#012"))),
    ("HTML table", |t| each_line(t, |n, s| format!("<tr><td>{n}</td><td>{}</td></tr>", html(s)))),
];

pub const REFLOWED: &[Form] = &[
    ("flattened", flattened),
    ("flattened container log", |t| flattened(&container_log(t, 16 << 10))),
    ("flattened quotation", |t| flattened(&each_line(t, |_, s| format!("shop-1 | {s}")))),
    ("no blanks or indents", |t| {
        t.lines().map(str::trim).filter(|s| !s.is_empty()).map(|s| format!("{s}\n")).collect()
    }),
    ("double spaced", |t| t.replace('\n', "\n\n")),
];

pub const INTRUSIONS: &[Form] = &[
    ("visible colour", |t| each_line(t, |_, s| format!("^[[31m{s}^[[0m"))),
    ("colour with no escape", |t| each_line(t, |_, s| format!("[31m{s}[0m"))),
    ("Jira", |t| format!("{{code:go}}{}{{code}}", t.trim_end())),
    ("ellipses", |t| t.replace("...", "…")),
    ("chat links", |t| {
        t.replace("example.com/corpus", "<http://example.com/corpus|example.com/corpus>")
    }),
    ("Markdown links", |t| t.replace("goroutine 1 ", "goroutine [1](https://example.com/1) ")),
    ("klog lines", |t| among(t, "E0304 10:11:12.1 1 watch.go:9] cache/reflector.go:229: Failed")),
    ("JSON lines", |t| among(t, r#"{"caller":"a/b.go:7","msg":"goroutine count 5"}"#)),
    ("lines like locations", |t| among(t, "main.go:31 starting worker")),
    ("lines like calls", |t| among(t, "retry(attempt 3)")),
    ("lines like creators", |t| among(t, "created by admin at noon")),
];

/// Forms with lines broken at a fixed width.
pub const FOLDED: &[Form] = &[
    ("80 columns", |t| each_line(t, |_, s| pieces(s, 80).join("\n"))),
    ("YAML string", |t| {
        let words: Vec<_> = json!(t).to_string().split(' ').map(str::to_owned).collect();
        let lines: Vec<_> = words.chunks(5).map(|words| words.join(" ")).collect();
        format!("status:\n  message: {}\n  reason: Error\n", lines.join("\n    "))
    }),
];

/// Forms that escape or mark up a whole document, headers included.
pub const DOCUMENTS: &[Form] = &[
    ("HTML breaks", |t| format!("<p>{}</p>", html(t).replace(' ', "&nbsp;").replace('\n', "<br>"))),
    ("CDATA", |t| format!("<testsuite><system-err><![CDATA[{t}]]></system-err></testsuite>")),
    ("URL", |t| {
        let encode = |b: u8| {
            if b.is_ascii_alphanumeric() { char::from(b).into() } else { format!("%{b:02X}") }
        };
        "body=".to_owned() + &t.bytes().map(encode).collect::<String>()
    }),
    ("Markdown escapes", |t| {
        t.replace('\\', "\\\\")
            .replace('[', "\\[")
            .replace(']', "\\]")
            .replace('*', "\\*")
            .replace('_', "\\_")
    }),
];
