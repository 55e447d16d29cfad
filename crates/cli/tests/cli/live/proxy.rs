//! What the proxy does to requests, and what it logs.

use std::io::{ErrorKind, Read};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Proxy, Running, header, read_until, reply, send, words};
use crate::{lab, refusal};

const GET: &str = "GET / HTTP/1.1\r\nHost: test\r\n\r\n";

#[test]
fn the_window_opens_at_the_first_request_and_then_closes() {
    let proxy = Proxy::start("--fail-window 0.3 --status 503 --retry-after 7");
    assert!(proxy.url.starts_with("http://127.0.0.1:"));
    std::thread::sleep(Duration::from_millis(400));
    let refused = proxy.get("/");
    assert_eq!((&refused[9..12], header(&refused, "retry-after")), ("503", Some("7")));
    std::thread::sleep(Duration::from_millis(300));
    assert!(proxy.get("/v1/chat/completions").contains(r#""choices""#));
    let log = proxy.log();
    assert_eq!((&log[0]["at_s"], &log[0]["retry_after_s"]), (&0.0.into(), &7.0.into()));
    assert_eq!((&log[1]["status"], &log[1]["path"]), (&200.into(), &"/v1/chat/completions".into()));
}

#[test]
fn a_fail_rate_refuses_that_share() {
    let proxy = Proxy::start("--fail-window 600 --fail-rate 0.25");
    let refused = (0..400).filter(|_| proxy.status() == 429).count();
    // Three standard deviations either side of 100.
    assert!((74..=126).contains(&refused), "{refused}");
}

#[test]
fn retry_after_can_be_a_date_or_a_countdown() {
    let dated = Proxy::start("--retry-after 90 --retry-after-date").get("/");
    let date = |name| httpdate::parse_http_date(header(&dated, name).unwrap()).unwrap();
    assert_eq!(date("retry-after").duration_since(date("date")).unwrap().as_secs(), 90);
    let counted = Proxy::start("--fail-window 20.5 --retry-after until-end").get("/");
    assert_eq!(
        (header(&counted, "retry-after"), header(&counted, "retry-after-ms")),
        (Some("21"), Some("20500"))
    );
}

#[test]
fn a_reset_is_a_real_one() {
    let proxy = Proxy::start("--reset");
    assert_eq!(proxy.send(GET).read(&mut [0]).unwrap_err().kind(), ErrorKind::ConnectionReset);
    assert!(proxy.log()[0]["status"].is_null());
}

#[test]
fn a_delay_and_a_hang_hold_the_reply() {
    for (options, status) in [("--delay 0.3", 429), ("--hang --fail-window 0.3", 200)] {
        let (proxy, started) = (Proxy::start(options), Instant::now());
        assert_eq!(proxy.status(), status);
        assert!(started.elapsed() >= Duration::from_millis(300));
    }
}

/// A proxy for a service with one fault, which starts at the first request.
fn acting_out(client: Value, service: Value, mut fault: Value) -> Proxy {
    (fault["target"], fault["at_s"]) = ("db".into(), 0.into());
    let file = tempfile::NamedTempFile::new().unwrap();
    let scenario =
        json!({"clients": {"web": client}, "services": {"db": service}, "faults": {"trouble": fault}});
    std::fs::write(&file, scenario.to_string()).unwrap();
    Proxy::start_with(Running::command("proxy").arg(file.path()))
}

fn plain_client() -> Value {
    json!({"target": "db", "rps": 1})
}

#[test]
fn a_slow_factor_stretches_the_work() {
    let proxy = acting_out(
        plain_client(),
        json!({"work": {"mean_ms": 1}}),
        json!({"for_s": 600, "slow_factor": 300}),
    );
    assert_eq!(proxy.status(), 200);
    assert!(proxy.log()[0]["latency_s"].as_f64().unwrap() >= 0.3);
}

#[test]
fn a_restart_resets_arrivals_until_it_ends() {
    let proxy = acting_out(plain_client(), json!({}), json!({"for_s": 0.001, "restart": true}));
    assert_eq!(proxy.send(GET).read(&mut [0]).unwrap_err().kind(), ErrorKind::ConnectionReset);
    std::thread::sleep(Duration::from_millis(5));
    assert_eq!(proxy.status(), 200);
}

#[test]
fn capacity_percent_scales_the_rate_limit() {
    let service = json!({"rate_limit": {"rps": 0.001, "window_ms": 4e6}});
    let proxy = acting_out(plain_client(), service, json!({"for_s": 1e5, "capacity_percent": 50}));
    assert_eq!([proxy.status(), proxy.status(), proxy.status()], [200, 200, 429]);
}

#[test]
fn a_token_limit_charges_the_mean_request() {
    let client = json!({"target": "db", "rps": 1, "tokens": {"input": 300, "output": 100}});
    let service = json!({"rate_limit": {"tokens_per_day": 1000}});
    let proxy = acting_out(client, service, json!({"for_s": 0, "pause": true}));
    assert_eq!([proxy.status(), proxy.status(), proxy.status()], [200, 200, 429]);
    assert_eq!(proxy.log()[2]["result"], "rate_limited");
}

#[test]
fn a_scenario_gives_the_faults_and_the_rate_limit() {
    let service = json!({"workers": 4, "rate_limit": {"rps": 0.001, "burst": 2, "retry_after": true}});
    let proxy =
        acting_out(plain_client(), service, json!({"for_s": 0.001, "fail_percent": 100, "status": 500}));
    assert_eq!(proxy.status(), 500);
    std::thread::sleep(Duration::from_millis(5));
    assert_eq!([proxy.status(), proxy.status(), proxy.status()], [200, 200, 429]);
    assert!((900.0..=1000.0).contains(&proxy.log()[3]["retry_after_s"].as_f64().unwrap()));
}

#[test]
fn no_credential_or_body_reaches_the_log_or_the_summary() {
    let mut proxy = Proxy::start("");
    let request = "POST http://me:hush@test/bot1:hush/sk-hush/send?key=hush HTTP/1.1\r\nHost: test\r\n\
        Authorization: Bearer hush\r\nX-Api-Key: hush\r\nCookie: hush\r\nIdempotency-Key: hush\r\n\
        User-Agent: tool/1 (hush)\r\nContent-Length: 4\r\nConnection: close\r\n\r\n";
    for body in ["hush", "hush", "Hush"] {
        assert!(!reply(proxy.send(&format!("{request}{body}"))).contains("hush"));
    }
    let (log, (_, summary)) = (proxy.log(), proxy.running.interrupt());
    assert!(!format!("{log:?}{summary}").to_lowercase().contains("hush"));
    assert_eq!((&log[0]["path"], &log[0]["agent"]), (&"/*/*/send".into(), &"tool/1".into()));
    assert_eq!(log[0]["request_hash"], log[1]["request_hash"]);
    assert_ne!(log[0]["request_hash"], log[2]["request_hash"]);
    assert_eq!(log[0]["idempotency_key_hash"].as_str().unwrap(), log[2]["idempotency_key_hash"]);
}

#[test]
fn a_malformed_request_or_a_client_that_leaves_harms_nobody_else() {
    let proxy = Proxy::start("--fail-window 0");
    let _silent = proxy.send("GET / HT");
    assert!(reply(proxy.send("\u{1}\u{2} nonsense\r\n\r\n")).starts_with("HTTP/1.1 400"));
    drop(proxy.send("POST / HTTP/1.1\r\nHost: test\r\nContent-Length: 100\r\n\r\nhalf"));
    proxy.wait_for_lines(1);
    assert_eq!(proxy.status(), 200);
    assert_eq!(proxy.log()[0]["result"], "client_left");
}

#[test]
fn ctrl_c_logs_attempts_that_are_still_under_way() {
    let mut proxy = Proxy::start("--hang --fail-window 600");
    // The proxy says 100 Continue once it has taken the request, so the test need not guess.
    let asking = "POST / HTTP/1.1\r\nHost: test\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\n";
    let mut held: Vec<_> = (0..200).map(|_| proxy.send(asking)).collect();
    held.iter_mut().for_each(|stream| assert!(read_until(stream, "\r\n\r\n").contains("100 Continue")));
    let (code, summary) = proxy.running.interrupt();
    assert_eq!(code, Some(0));
    assert!(summary.contains("200 attempts") && summary.contains("200 still in flight"), "{summary}");
    assert_eq!(proxy.log().iter().filter(|line| line["result"] == "interrupted").count(), 200);
}

#[test]
fn a_slow_reader_of_the_log_holds_up_no_reply_and_loses_no_line() {
    let mut running = Running::start(&mut Running::command("proxy"));
    let mut stream = send(&running.line(), "");
    // Far more than a pipe holds.
    for _ in 0..1000 {
        std::io::Write::write_all(&mut stream, GET.as_bytes()).unwrap();
        read_until(&mut stream, "}}");
    }
    let (code, log) = running.interrupt();
    assert_eq!((code, log.lines().count()), (Some(0), 1000));
}

#[test]
fn an_earlier_log_is_kept() {
    let first = Proxy::start("");
    first.status();
    let mut second = Running::start(Running::command("proxy --log").arg(first.log.path()));
    read_until(&mut send(&second.line(), GET), "}}");
    assert_eq!(first.log().len(), 2);
}

#[test]
fn wrong_options_are_refused_without_repeating_a_secret() {
    let cases = [
        ("--fail-rate 50", "from 0 to 1"),
        ("--fail-window NaN", "from 0 to"),
        ("--status 200", "400..600"),
        ("--hang --fail-rate 0.5", "must be 1"),
        ("--upstream http://me:hush@127.0.0.1:1", "Authorization header"),
        ("--upstream 127.0.0.1?key=hush", "starts with http"),
        ("--upstream http://127.0.0.1:99999", "URL"),
        ("--service db", "only api"),
    ];
    for (options, cause) in cases {
        let message = refusal(lab(&["proxy"]).args(words(options)));
        assert!(message.contains(cause) && !message.contains("hush"), "{message}");
    }
}
