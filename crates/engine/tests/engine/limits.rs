use retry_storm_engine::{Document, simulate};
use serde_json::{Value, json};

use crate::{Steps, pair};

#[track_caller]
fn assert_refused(scenario: Document, path: &str, cause: &str) {
    let problem = &simulate(scenario).unwrap_err().0[0];
    assert!(problem.path == path && problem.message.contains(cause), "{problem}");
}

fn endless() -> Value {
    json!({"max_attempts": "unlimited", "backoff": "immediate"})
}

#[test]
fn retries_or_requests_that_take_no_time_are_stopped() {
    assert_refused(
        pair(json!({"rps": 1, "retry": endless()}), json!({})).always_failing(100),
        "clients.app.retry",
        "time stands still",
    );
    assert_refused(pair(json!({"users": 3}), json!({})), "clients.app.retry", "time stands still");
    let open_breaker = json!({"max_attempts": 1, "breaker": {"min_calls": 1}});
    let spinning = pair(json!({"requests": 1, "retry": [endless(), open_breaker]}), json!({}))
        .and("clients.app.retry.0.retry_on", json!(["any"]));
    assert_refused(spinning.always_failing(100), "clients.app.retry.0", "time stands still");
}

#[test]
fn endless_instant_retries_that_do_end_are_run() {
    assert_eq!(
        pair(json!({"rps": 100, "retry": endless()}), json!({})).always_failing(99).run().success_percent,
        100.0
    );
}

#[test]
fn layers_that_multiply_are_stopped_and_named() {
    let layers = vec![json!({"max_attempts": 100, "backoff": "immediate"}); 5];
    let scenario =
        pair(json!({"requests": 10, "retry": layers}), json!({"rtt_ms": 0.001})).always_failing(100);
    let problem = &simulate(scenario).unwrap_err().0[0];
    assert!(
        problem.path.starts_with("clients.app.retry.") && problem.message.contains("multiplied"),
        "{problem}"
    );
}

#[test]
fn too_much_work_is_refused_before_it_starts() {
    assert_refused(pair(json!({"rps": 1e8}), json!({})), "duration_s", "about 6000000000 requests");
    assert_refused(
        pair(json!({"rps": 1, "retry": vec![json!({}); 9]}), json!({})),
        "clients.app.retry",
        "the limit is 8",
    );
    let mut doubling =
        pair(json!({"rps": 1}), json!({"calls": [{"target": "t0"}]})).and("services.t20", json!({}));
    for tier in 0..20 {
        doubling = doubling
            .and(&format!("services.t{tier}.calls"), vec![json!({"target": format!("t{}", tier + 1)}); 2]);
    }
    assert_refused(doubling, "services.t7.calls", "fan out to 16383 calls");
}

#[test]
fn totals_that_would_not_fit_in_memory_are_refused() {
    let mut fleets = pair(json!({"rps": 1}), json!({}));
    for fleet in 0..5 {
        let client = json!({"target": "api", "users": 2_000_000, "think_ms": 1e7});
        fleets = fleets.and(&format!("clients.fleet{fleet}"), client);
    }
    assert_refused(fleets, "clients", "10000000 users");
    let calls = vec![json!({"target": "db", "retry": {"breaker": {}}}); 1_001];
    let guarded = pair(json!({"rps": 1}), json!({"calls": calls})).and("services.db", json!({}));
    assert_refused(guarded, "clients", "1001 layers");
    let mut cached = pair(json!({"rps": 1}), json!({}));
    for cache in 0..21 {
        cached = cached.and(&format!("services.cache{cache}"), json!({"cache": {"entries": 1_000_000}}));
    }
    assert_refused(cached, "services", "21000000 entries");
}

#[test]
fn long_lists_are_refused_with_their_path() {
    let plain = || pair(json!({"rps": 1}), json!({}));
    assert_refused(plain().and("expect", vec!["requests>0"; 1_001]), "expect", "the limit is 1000");
    assert_refused(plain().and("controls", vec![json!({}); 1_001]), "controls", "the limit is 1000");
    let set: Value = (0..1_001).map(|fault| (format!("faults.{fault}"), Value::Null)).collect();
    assert_refused(plain().and("variants", json!([{"set": set}])), "variants.0.set", "the limit is 1000");
    let layers = plain().and("clients.app.retry", vec![json!({}); 200_000]).scenario().unwrap_err();
    assert_eq!(layers.to_string(), "clients.app.retry: has far more entries than a scenario may hold");
}

#[test]
fn a_huge_name_is_not_copied_into_every_problem() {
    let service = json!({"calls": vec![json!({"target": "nowhere"}); 50]});
    let problems = pair(json!({"rps": 1}), json!({}))
        .and(&format!("services.{}", "é".repeat(100_000)), service)
        .scenario()
        .unwrap_err();
    assert!(problems.0[0].message.contains("1 to 60 characters") && problems.to_string().len() < 20_000);
}

#[test]
fn a_huge_variant_name_is_cut() {
    let named = pair(json!({"rps": 1}), json!({})).and("variants", json!([{"name": "€".repeat(100_000)}]));
    assert_eq!(named.variants().unwrap()[0].0, "€".repeat(85));
}

#[test]
fn a_large_scenario_takes_a_few_variants_but_not_all() {
    let points: Vec<Value> = (0..60_000).map(|second| json!({"at_s": second, "rps": 1})).collect();
    let day = pair(json!({"traffic": {"points": points}}), json!({}));
    let compared = |count| day.with("variants", vec![json!({}); count]).unwrap().variants();
    assert_eq!(compared(2).unwrap().len(), 2);
    assert!(compared(32).unwrap_err().to_string().starts_with("variants: are too many"));
}
