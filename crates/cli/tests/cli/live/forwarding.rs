//! The proxy in front of an upstream.

use std::io::Write;
use std::process::Command;
use std::sync::{Arc, mpsc};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::{Proxy, Running, answer_once, dead_port, header, read_until, reply, serve_once, words};

#[test]
fn any_method_path_and_header_reaches_the_upstream() {
    let (url, upstream) = answer_once("418 Teapot\nX-Kept: yes\nRetry-After: 3");
    let proxy = Proxy::start(&format!("--fail-window 0 --upstream {url}/base/?key=hush"));
    let answer = reply(proxy.send(
        "PURGE /a%20b//c?x=1 HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer dummy\r\nConnection: close, x-hop\r\nX-Hop: 1\r\n\r\n",
    ));
    assert_eq!((&answer[9..12], header(&answer, "x-kept")), ("418", Some("yes")));
    let request = upstream.join().unwrap();
    assert!(request.starts_with("PURGE /base/a%20b//c?key=hush&x=1 HTTP/1.1"), "{request}");
    assert_eq!((header(&request, "authorization"), header(&request, "x-hop")), (Some("Bearer dummy"), None));
    assert_eq!(header(&request, "host"), url.strip_prefix("http://"));
    assert_eq!(
        (&proxy.log()[0]["result"], &proxy.log()[0]["retry_after_s"]),
        (&"forwarded".into(), &3.0.into())
    );
}

#[test]
fn both_bodies_stream() {
    // Each side sends its second part only when the other has its first, so any buffering would stall.
    let (url, upstream) = serve_once(|mut stream| {
        read_until(&mut stream, "ask-1");
        stream.write_all(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nsay-1\r\n").unwrap();
        read_until(&mut stream, "ask-2\r\n0\r\n\r\n");
        stream.write_all(b"5\r\nsay-2\r\n0\r\n\r\n").unwrap();
    });
    let proxy = Proxy::start(&format!("--fail-window 0 --upstream {url}"));
    let mut stream =
        proxy.send("POST / HTTP/1.1\r\nHost: test\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nask-1\r\n");
    read_until(&mut stream, "say-1");
    stream.write_all(b"5\r\nask-2\r\n0\r\n\r\n").unwrap();
    assert!(read_until(&mut stream, "0\r\n\r\n").contains("say-2"));
    upstream.join().unwrap();
}

#[test]
fn a_client_that_leaves_frees_the_upstream() {
    let (arrived, has_arrived) = mpsc::channel();
    let (url, upstream) = serve_once(move |mut stream| {
        arrived.send(read_until(&mut stream, "\r\n\r\n")).unwrap();
        reply(stream)
    });
    let proxy = Proxy::start(&format!("--fail-window 0 --upstream {url}"));
    let stream = proxy.send("GET / HTTP/1.1\r\nHost: test\r\n\r\n");
    has_arrived.recv().unwrap();
    drop(stream);
    assert_eq!(upstream.join().unwrap(), "");
}

#[test]
fn a_failure_after_forwarding_has_reached_the_upstream() {
    let upstream = Proxy::start("--fail-window 0");
    for (options, reached) in [("", 0), ("--fail-after-forwarding", 1)] {
        let proxy = Proxy::start(&format!("--status 504 --upstream {} {options}", upstream.url));
        assert_eq!((proxy.status(), upstream.log().len()), (504, reached));
    }
}

#[test]
fn a_dead_upstream_gives_502_even_to_a_large_upload() {
    let (url, _port) = dead_port();
    let proxy = Proxy::start(&format!("--fail-window 0 --upstream {url}/?key=hush"));
    let body = "x".repeat(4_000_000);
    let answer = reply(proxy.send(&format!(
        "POST / HTTP/1.1\r\nHost: test\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )));
    assert!(answer.starts_with("HTTP/1.1 502") && !answer.contains("hush"), "{answer}");
    assert_eq!(proxy.status(), 502);
}

#[test]
fn an_https_upstream_is_reached_only_if_its_certificate_is_trusted() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["server", "stranger"] {
        let options = format!(
            "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN={name} -keyout {name}.key -out {name}.pem \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
        );
        assert!(
            Command::new("openssl")
                .args(words(&options))
                .current_dir(&folder)
                .output()
                .unwrap()
                .status
                .success()
        );
    }
    let certificate = CertificateDer::from_pem_file(folder.path().join("server.pem")).unwrap();
    let key = PrivateKeyDer::from_pem_file(folder.path().join("server.key")).unwrap();
    #[allow(deprecated, reason = "the provider that the program uses")]
    let config = rustls::ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let config = config
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate], key);
    let config = Arc::new(config.unwrap());
    for (trusted, expected) in [("server.pem", "over TLS"), ("stranger.pem", "502 Bad Gateway")] {
        let mut tls = rustls::ServerConnection::new(config.clone()).unwrap();
        let (url, upstream) = serve_once(move |mut tcp| {
            if tls.complete_io(&mut tcp).is_ok() {
                let mut stream = rustls::Stream::new(&mut tls, &mut tcp);
                read_until(&mut stream, "\r\n\r\n");
                stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\nover TLS").unwrap();
            }
        });
        let mut command =
            Running::command(&format!("proxy --fail-window 0 --upstream {}", url.replace("http", "https")));
        command.env("SSL_CERT_FILE", folder.path().join(trusted)).env_remove("SSL_CERT_DIR");
        let answer = Proxy::start_with(&mut command).get("/");
        assert!(answer.contains(expected), "{answer}");
        upstream.join().unwrap();
    }
}

#[test]
fn options_keeps_its_asterisk_and_te_is_not_forwarded() {
    let (url, upstream) = answer_once("200 OK");
    let proxy = Proxy::start(&format!("--fail-window 0 --upstream {url}/base?key=dummy"));
    reply(proxy.send("OPTIONS * HTTP/1.1\r\nHost: test\r\nTE: gzip, trailers\r\nConnection: close\r\n\r\n"));
    let request = upstream.join().unwrap();
    assert!(request.starts_with("OPTIONS * HTTP/1.1\r\n"), "{request}");
    assert_eq!(header(&request, "te"), None);
}

#[test]
fn a_transfer_coding_that_is_not_decoded_stays_declared_in_a_request() {
    let (url, upstream) = serve_once(|mut stream| read_until(&mut stream, "data\r\n0\r\n\r\n"));
    let proxy = Proxy::start(&format!("--fail-window 0 --upstream {url}"));
    let _stream = proxy.send(
        "POST / HTTP/1.1\r\nHost: test\r\nConnection: transfer-encoding\r\n\
         Transfer-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n4\r\ndata\r\n0\r\n\r\n",
    );
    assert_eq!(header(&upstream.join().unwrap(), "transfer-encoding"), Some("gzip, chunked"));
}

#[test]
fn a_transfer_coding_that_is_not_decoded_stays_declared_in_a_reply() {
    const CHUNKED_BODY: &str = "4\r\ndata\r\n0\r\n\r\n";
    for (version, codings, body, expected_status, expected_codings) in [
        ("1.1", "gzip, chunked", CHUNKED_BODY, "200", Some("gzip, chunked")),
        ("1.1", "gzip", "data", "200", Some("gzip, chunked")),
        ("1.1", "chunked, gzip", "data", "502", None),
        ("1.0", "chunked", CHUNKED_BODY, "200", None),
        ("1.0", "gzip, chunked", CHUNKED_BODY, "502", None),
    ] {
        let (url, upstream) = serve_once(move |mut stream| {
            read_until(&mut stream, "\r\n\r\n");
            let response = format!("HTTP/1.1 200 OK\r\nTransfer-Encoding: {codings}\r\n\r\n{body}");
            stream.write_all(response.as_bytes()).unwrap();
        });
        let proxy = Proxy::start(&format!("--fail-window 0 --upstream {url}"));
        let answer =
            reply(proxy.send(&format!("GET / HTTP/{version}\r\nHost: test\r\nConnection: close\r\n\r\n")));
        upstream.join().unwrap();
        assert_eq!(
            (&answer[9..12], header(&answer, "transfer-encoding")),
            (expected_status, expected_codings)
        );
        assert_eq!(answer.contains("data"), expected_status == "200", "{answer}");
    }
}
