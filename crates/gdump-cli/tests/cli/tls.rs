//! Whom gdump trusts, against a stand-in server with a self-signed certificate.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;

use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};

use crate::server::plain;
use crate::support::*;

type Pair = rcgen::CertifiedKey<rcgen::KeyPair>;

fn self_signed(name: &str) -> Pair {
    rcgen::generate_simple_self_signed([name.to_owned()]).unwrap()
}

/// Serves a dump, if need be only to `client`, and gives the address.
fn serve(own: &Pair, client: Option<&Pair>) -> String {
    #[allow(deprecated, reason = "it is the provider that gdump uses")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let verifier = client.map_or(WebPkiClientVerifier::no_client_auth(), |client| {
        let mut roots = RootCertStore::empty();
        roots.add(client.cert.der().clone()).unwrap();
        WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build().unwrap()
    });
    let key = own.signing_key.serialize_der().try_into().unwrap();
    let builder =
        ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let builder = builder.unwrap().with_client_cert_verifier(verifier);
    let config = Arc::new(builder.with_single_cert(vec![own.cert.der().clone()], key).unwrap());

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        let mut open = Vec::new();
        for socket in listener.incoming().flatten() {
            let mut stream =
                StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            if BufReader::new(&mut stream).lines().map_while(Result::ok).any(|line| line.is_empty())
            {
                stream.write_all(plain(200, &text_of(CONVOY)).as_bytes()).ok();
                stream.flush().ok();
            }
            open.push(stream);
        }
    });
    address
}

#[test]
fn cacert_and_insecure_accept_a_self_signed_certificate() {
    let (own, scratch) = (self_signed("127.0.0.1"), Scratch::new());
    let (address, authority) = (serve(&own, None), scratch.write("ca.pem", own.cert.pem()));
    gdump(&["summarize", &address, "--cacert", &authority]).exits(0).prints("212 goroutines");
    gdump(&["summarize", &address, "-k"]).exits(0).prints("--insecure");
}

/// What `openssl req -x509 -subj /CN=NAME` makes: an authority with no alternative name.
fn authority(name: &str, change: fn(&mut rcgen::CertificateParams)) -> Pair {
    let mut params = rcgen::CertificateParams::default();
    params.distinguished_name.push(rcgen::DnType::CommonName, name);
    params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    change(&mut params);
    let signing_key = rcgen::KeyPair::generate().unwrap();
    Pair { cert: params.self_signed(&signing_key).unwrap(), signing_key }
}

#[test]
fn cacert_accepts_an_authority_that_serves_under_its_common_name() {
    let (own, scratch) = (authority("127.0.0.1", |_| {}), Scratch::new());
    let (address, named) = (serve(&own, None), scratch.write("ca.pem", own.cert.pem()));
    gdump(&["summarize", &address, "--cacert", &named]).exits(0).prints("212 goroutines");
    let lookalike = scratch.write("other.pem", authority("127.0.0.1", |_| {}).cert.pem());
    gdump(&["summarize", &address, "--cacert", &lookalike]).refuses("name that very certificate");
}

#[test]
fn a_named_certificate_that_does_not_fit_is_refused_for_its_true_cause() {
    let expire = |params: &mut rcgen::CertificateParams| {
        params.not_after = rcgen::date_time_ymd(2001, 1, 1);
    };
    let rename = |params: &mut rcgen::CertificateParams| {
        params.subject_alt_names = vec![rcgen::SanType::DnsName("other.test".try_into().unwrap())];
    };
    for (own, cause) in [
        (self_signed("other.test"), "other.test"),
        (authority("127.0.0.1", rename), "other.test"),
        (authority("other.test", |_| {}), "no subjectAltName for 127.0.0.1"),
        (authority("127.0.0.1", expire), "has expired"),
    ] {
        let scratch = Scratch::new();
        let (address, named) = (serve(&own, None), scratch.write("ca.pem", own.cert.pem()));
        for name in ["summarize", "watch"] {
            let run = gdump(&[name, &address, "--cacert", &named]).exits(2).says(cause);
            assert!(!run.err.contains("--insecure"), "{}", run.err);
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_authorities_of_the_system_are_trusted_and_plain_http_needs_none() {
    let (own, scratch) = (self_signed("127.0.0.1"), Scratch::new());
    let url = format!("https://{}", serve(&own, None));
    let with_store = |url: &str, pem: &str| {
        let mut command = command(&["summarize", url]);
        run(command.env("SSL_CERT_FILE", scratch.write("store", pem)).env_remove("SSL_CERT_DIR"))
    };
    with_store(&url, &own.cert.pem()).exits(0).prints("212 goroutines");
    with_store(&url, &self_signed("other.test").cert.pem()).refuses("--insecure");
    with_store(&url, "").refuses("--cacert");
    with_store(&crate::server::Server::start(|_| plain(200, &text_of(CONVOY))).url(), "").exits(0);
}

#[test]
fn a_client_certificate_is_asked_for_and_presented() {
    let (client, scratch) = (self_signed("me"), Scratch::new());
    let address = serve(&self_signed("127.0.0.1"), Some(&client));
    gdump(&["summarize", &address, "-k"]).refuses("pass one with --cert and --key");
    let certificate = scratch.write("cert.pem", client.cert.pem());
    let key = scratch.write("key.pem", client.signing_key.serialize_pem());
    gdump(&["summarize", &address, "-k", "--cert", &certificate, "--key", &key]).exits(0);
    let other = scratch.write("other.pem", self_signed("me").signing_key.serialize_pem());
    gdump(&["summarize", &address, "-k", "--cert", &certificate, "--key", &other])
        .refuses("it is not for the key in");
}

#[test]
#[ignore = "needs openssl"]
fn what_openssl_makes_by_default_works_as_in_curl() {
    let scratch = Scratch::new();
    let openssl = |line: &str| {
        let mut command = std::process::Command::new("openssl");
        command.args(line.split(' ')).current_dir(scratch.root());
        command
    };
    for line in [
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout ca.key -out ca.pem",
        "req -newkey rsa:2048 -nodes -subj /CN=me -keyout me.key -out me.csr",
        "x509 -req -in me.csr -CA ca.pem -CAkey ca.key -set_serial 2 -out me.pem",
    ] {
        assert!(openssl(line).output().unwrap().status.success(), "{line}");
    }
    scratch.write("dump.txt", text_of(CONVOY));
    let line =
        "s_server -accept 127.0.0.1:0 -cert ca.pem -key ca.key -CAfile ca.pem -Verify 1 -WWW";
    let mut server = openssl(line).stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines().map_while(Result::ok);
    let address = lines.find_map(|line| Some(line.strip_prefix("ACCEPT ")?.to_owned())).unwrap();
    let url = format!("https://{address}/dump.txt");
    let args = ["summarize", &url, "--cacert", "ca.pem", "--cert", "me.pem", "--key", "me.key"];
    let run = run(command(&args).current_dir(scratch.root()));
    server.kill().unwrap();
    server.wait().unwrap();
    run.exits(0).prints("212 goroutines");
}
