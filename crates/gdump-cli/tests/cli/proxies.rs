//! The proxy variables, with a stand-in for the proxy.

use crate::server::{Server, plain};
use crate::support::*;

fn with(variable: &str, proxy: &str, url: &str) -> Run {
    run(command(&["summarize", url]).env(variable, proxy))
}

#[test]
fn plain_http_is_forwarded_with_the_credentials_of_the_proxy() {
    let proxy = Server::start(|_| plain(200, &text_of(CONVOY)));
    let address = format!("me:hunter2@{}", proxy.address);
    with("http_proxy", &address, "http://app.invalid:6060").exits(0).prints("212 goroutines");
    let request = &proxy.requests()[0];
    assert!(request.starts_with("GET http://app.invalid:6060/debug/pprof/goroutine?debug=1 "));
    assert!(request.contains("proxy-authorization: Basic bWU6aHVudGVyMg=="), "{request}");
}

#[test]
fn https_is_tunnelled_and_a_refusal_names_the_variable() {
    let proxy = Server::start(|_| plain(403, ""));
    let mut command = command(&["summarize", "https://app.invalid", "--insecure"]);
    let run = run(command.env("HTTPS_PROXY", format!("http://me:hunter2@{}", proxy.address)));
    assert!(!run.refuses("the proxy in HTTPS_PROXY").err.contains("hunter2"));
    assert!(proxy.requests()[0].starts_with("CONNECT app.invalid:443 "));
}

#[test]
fn a_proxy_that_cannot_be_used_is_an_error() {
    let url = "http://app.invalid";
    with("ALL_PROXY", "ftp://127.0.0.1", url).refuses("of the kind ftp, which is not supported");
    with("http_proxy", "http://127.0.0.1:x", url).refuses("http_proxy is not the URL of a proxy");
}

#[test]
fn loopback_is_reached_directly() {
    let server = Server::start(|_| plain(200, &text_of(CONVOY)));
    let proxy = Server::start(|_| plain(502, ""));
    with("http_proxy", &proxy.url(), &server.url()).exits(0);
    assert!(proxy.requests().is_empty());
}
