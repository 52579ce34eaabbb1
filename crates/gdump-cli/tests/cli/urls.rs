//! Fetching from a server.

use std::sync::{Arc, Mutex};

use crate::server::{Server, plain, response};
use crate::support::*;

/// `me:hunter2` in Base64.
const BASIC: &str = "Basic bWU6aHVudGVyMg==";

fn pprof() -> Server {
    Server::start(|_| plain(200, &text_of(CONVOY)))
}

#[test]
fn a_bare_host_gets_the_dump_path_and_any_other_url_is_kept() {
    let server = pprof();
    let dump = "/debug/pprof/goroutine?debug=1";
    let cases = [
        ("", dump),
        ("/", dump),
        ("/debug/pprof/", dump),
        ("/app/debug/pprof", "/app/debug/pprof/goroutine?debug=1"),
        ("/debug/pprof/goroutine?debug=2", "/debug/pprof/goroutine?debug=2"),
        ("/debug/pprof/goroutine", "/debug/pprof/goroutine"),
        ("/x?y=1", "/x?y=1"),
    ];
    for (given, requested) in cases {
        gdump(&["summarize", &(server.url() + given)]).exits(0).prints("212 goroutines");
        assert!(server.requests().last().unwrap().starts_with(&format!("GET {requested} HTTP")));
    }
}

/// The value of `debug` in each request so far.
fn levels(server: &Server) -> String {
    server.requests().iter().map(|it| &it.split_once("?debug=").unwrap().1[..1]).collect()
}

#[test]
fn only_a_small_process_is_asked_for_the_full_dump() {
    let sized = |count| Server::start(move |n| plain(200, &[profile(count), text_of(CONVOY)][n]));
    let (small, big) = (sized(212), sized(300_000));
    assert_eq!(gdump(&[&small.url()]).exits(0).prints("?debug=2: 212 goroutines").err, "");
    gdump(&[&big.url(), "--strict"])
        .exits(0)
        .prints("?debug=1: 300,000 goroutines")
        .says("debug=2 would stop the process for too long");
    assert_eq!([levels(&small), levels(&big)], ["12", "1"]);
}

#[test]
fn extract_keeps_the_profile_of_a_big_process() {
    let big = Server::start(|_| plain(200, &profile(300_000)));
    let text = gdump(&["extract", &big.url()]).exits(0).says("took the profile").out;
    assert_eq!(levels(&big), "1");
    piped(&["summarize", "--strict"], text).exits(0).prints("300,000 goroutines");
}

#[test]
fn a_full_dump_that_stalls_is_not_asked_for_again() {
    let server =
        Server::start(|number| if number == 1 { String::new() } else { plain(200, &profile(9)) });
    gdump(&["watch", &server.url(), "--count", "3", "--interval", "10ms", "--timeout", "3s"])
        .exits(0)
        .prints("9 -> 9 -> 9 goroutines")
        .says("debug=2 failed: no answer within");
    assert_eq!(levels(&server), "1211");
}

#[test]
fn replicas_are_asked_one_at_a_time() {
    let busy = Arc::new(Mutex::new(()));
    let replica = |_| {
        let busy = Arc::clone(&busy);
        Server::start(move |number| {
            let Ok(_alone) = busy.try_lock() else { return plain(503, "") };
            std::thread::sleep(std::time::Duration::from_millis(100));
            plain(200, &[profile(212), text_of(CONVOY)][number])
        })
    };
    let urls: Vec<String> = (0..4).map(replica).map(|server| server.url()).collect();
    run(command(&["fleet", "--strict"]).args(urls)).exits(0).prints("4 processes");
}

#[test]
fn headers_come_from_flags_and_files() {
    let (server, scratch) = (pprof(), Scratch::new());
    let file = format!("@{}", scratch.write("headers", "X-Two: 2\n"));
    gdump(&["summarize", &server.url(), "-H", "X-One: 1", "-H", &file]).exits(0);
    let request = &server.requests()[0];
    assert!(request.contains("x-one: 1") && request.contains("x-two: 2"), "{request}");
    let run = gdump(&["summarize", &server.url(), "-H", "Bearer hunter2"]).refuses("Name: value");
    assert!(!run.err.contains("hunter2"));
}

#[test]
fn credentials_are_sent_but_never_printed() {
    for server in [pprof(), Server::start(|_| plain(403, ""))] {
        let url = format!("http://me:hunter2@{}/dump?token=hunter2", server.address);
        let commands: [&[&str]; 4] = [
            &["summarize", &url],
            &["diff", &url, &url],
            &["fleet", &url],
            &["watch", &url, "--count", "1"],
        ];
        for args in commands {
            for format in ["text", "json", "markdown", "html"] {
                let run = run(command(args).args(["--format", format]));
                assert!(!(run.out + &run.err).contains("hunter2"), "{args:?} {format}");
            }
        }
        assert!(server.requests().iter().all(|request| request.contains(BASIC)));
    }
}

#[test]
fn credentials_follow_a_redirect_only_within_the_origin() {
    let other = pprof();
    let away = format!("Location: {}/dump", other.url());
    let first = Server::start(move |number| {
        response(302, if number == 0 { "Location: /moved" } else { &away }, "")
    });
    let url = format!("http://me:hunter2@{}", first.address);
    gdump(&["summarize", &url, "-H", "X-Token: secret"]).exits(0).prints("212 goroutines");
    let (same, foreign) = (&first.requests()[1], &other.requests()[0]);
    assert!(same.starts_with("GET /moved") && same.contains(BASIC) && same.contains("secret"));
    assert!(!foreign.contains("Basic") && !foreign.contains("secret"), "{foreign}");
}

#[test]
fn a_refusal_says_what_to_do() {
    let cases = [
        (plain(401, ""), "401 Unauthorized; pass credentials"),
        (plain(403, ""), "403 Forbidden"),
        (plain(404, ""), "404 Not Found; the program may not import net/http/pprof"),
        (
            response(200, "Content-Type: text/html; charset=utf-8", "<form>Sign in</form>"),
            "login page",
        ),
        (response(302, "Location: /again", ""), "more than 5 redirects"),
    ];
    for (answer, message) in cases {
        gdump(&["summarize", &Server::start(move |_| answer.clone()).url()]).refuses(message);
    }
}

#[test]
fn a_stalled_server_times_out() {
    for answer in ["", "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\ngorou"] {
        let server = Server::start(move |_| answer);
        gdump(&["summarize", &server.url(), "--timeout", "200ms"])
            .refuses("--timeout allows longer");
    }
}

#[test]
fn an_unusable_certificate_or_key_is_refused() {
    let (url, scratch) = (pprof().url().replace("http", "https"), Scratch::new());
    let pem = |label: &str| {
        scratch.write(label, format!("-----BEGIN {label}-----\nAAAA\n-----END {label}-----\n"))
    };
    let (certificate, key) = (pem("CERTIFICATE"), pem("PRIVATE KEY"));
    gdump(&["summarize", &url, "--cacert", &key]).refuses("no PEM certificate found");
    gdump(&["summarize", &url, "--cert", &certificate]).refuses("name its file with --key");
    gdump(&["summarize", &url, "--cert", &certificate, "--key", &key])
        .refuses("the key is not RSA");
}

#[test]
fn a_mistyped_url_is_not_echoed() {
    let server = Server::start(|_| plain(404, ""));
    let mistakes = [
        "htp://me:hunter2@HOST",
        "http:/me:hunter2@HOST/dump",
        "http//hunter2@HOST",
        "http://me:hunter2@HOST0000",
        "http://me:hun/hunter2@HOST",
        "http://HOST/hunter2@HOST",
        "http://HOST#hunter2@HOST",
        "http://HOST/dump&token=hunter2",
        "http://HOST/dump?debug=2?token=hunter2",
        "HOST?token=hunter2",
        "me:hunter2@app/dump",
        "app/dump?token=hunter2",
    ];
    for mistake in mistakes {
        let url = mistake.replace("HOST", &server.address);
        let commands: [&[&str]; 5] = [
            &[&url],
            &["summarize", &url, HEALTHY, "--format", "json"],
            &["summarize", &url, HEALTHY],
            &["watch", "-", &url],
            &["check", HEALTHY, "--baseline", &url],
        ];
        for args in commands {
            let run = gdump(args);
            assert!(!run.err.is_empty() && !(run.out + &run.err).contains("hunter2"), "{args:?}");
        }
    }
}

#[test]
fn a_header_wins_over_the_credentials_in_the_url() {
    let server = pprof();
    let url = format!("http://me:hunter2@{}", server.address);
    gdump(&["summarize", &url, "-H", "Authorization: Bearer x"]).exits(0);
    let request = &server.requests()[0];
    assert!(request.contains("Bearer x") && !request.contains(BASIC), "{request}");
}
