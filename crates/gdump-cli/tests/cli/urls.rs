//! Fetching from a server.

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
    let dump = "/debug/pprof/goroutine?debug=2";
    let cases = [
        ("", dump),
        ("/", dump),
        ("/debug/pprof/", dump),
        ("/debug/pprof/goroutine", "/debug/pprof/goroutine"),
        ("/x?y=1", "/x?y=1"),
    ];
    for (given, requested) in cases {
        gdump(&["summarize", &(server.url() + given)]).exits(0).prints("212 goroutines");
        assert!(server.requests().last().unwrap().starts_with(&format!("GET {requested} HTTP")));
    }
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
