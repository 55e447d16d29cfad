//! Answers that a user would act on, for the scenarios in `tests/inputs`. Each is held to arithmetic or to direct runs.

use retry_storm_engine::{Document, Outcome, Report, presets, simulate};
use retry_storm_tests::claim_audit::{apply_changes, audit_claims, run_study};
use serde_json::{Value, json};

fn read_input(name: &str) -> Document {
    let bytes = std::fs::read(format!("{}/inputs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    retry_storm_formats::scenario_file::read(&bytes).unwrap()
}

fn get_preset(name: &str, set: Value) -> Document {
    apply_changes(&presets::find(name).unwrap(), &set)
}

fn run_changed(document: &Document, set: &Value) -> Report {
    simulate(apply_changes(document, set)).unwrap()
}

fn find_remedy<'a>(verdict: &'a Value, id: &str) -> &'a Value {
    let remedies = verdict["remedies"].as_array().unwrap();
    remedies.iter().find(|remedy| remedy["id"] == id).unwrap_or_else(|| panic!("no remedy {id}"))
}

#[track_caller]
fn assert_between(value: &Value, low: f64, high: f64) {
    assert!(
        value.as_f64().is_some_and(|value| (low..=high).contains(&value)),
        "{value} is not from {low} to {high}"
    );
}

#[track_caller]
fn assert_contains(text: &Value, expected: &str) {
    assert!(text.as_str().unwrap().contains(expected), "{text} does not contain {expected:?}");
}

#[test]
fn the_claims_for_one_scenario_of_each_family_hold_in_longer_runs() {
    let result = audit_claims(9..18);
    assert!(result.has_passed() && result.get_total().claim_count >= 80, "{result}");
}

#[test]
fn a_map_stops_at_the_rate_that_a_limit_sustains() {
    for (name, limit_rps) in [("over-limit-60s.json", 60.0), ("map-over-limit.json", 110.0)] {
        let map = run_study("map", &read_input(name), json!({"y": {"steps": 3}}));
        assert_between(&map["limits"]["x_for_every_y"]["to"], 0.9 * limit_rps, limit_rps);
    }
}

#[test]
fn a_map_says_how_soon_service_is_back() {
    // At 140/s with one retry, a 32 s stall leaves about 8,700 attempts, which drain at 20 a second.
    let request =
        json!({"x": {"low": 100, "high": 160, "steps": 7}, "y": {"low": 16, "high": 32, "steps": 2}});
    let limits =
        run_study("map", &get_preset("Never recovers", json!({"duration_s": 150})), request)["limits"].take();
    assert_eq!(limits["x_for_every_y"]["to"], 140.0);
    assert_between(&limits["x_for_every_y"]["within_seconds"], 435.0, 900.0);
    assert_contains(&limits["sentence"], "recovers within");
}

#[test]
fn a_map_does_not_call_a_lucky_seed_or_an_endless_drain_safe() {
    for name in ["map-own-seed.json", "draining-forever.json"] {
        let map = run_study("map", &read_input(name), json!({"x": {"steps": 8}, "y": {"steps": 3}}));
        assert_eq!(map["limits"]["y_here"], Value::Null, "{name}");
    }
}

#[test]
fn a_storm_that_returns_after_shedding_is_stuck() {
    assert_eq!(simulate(read_input("checkout-draining.json")).unwrap().outcome, Outcome::Stuck);
}

#[test]
fn a_batchs_map_finds_the_narrow_band_that_finishes() {
    let map = run_study(
        "map",
        &get_preset("LLM batch against a token limit", json!({})),
        json!({"y": {"steps": 4}}),
    );
    assert_between(&map["limits"]["x_for_every_y"]["to"], 7.0, 13.0);
}

#[test]
fn safe_users_are_what_the_tightest_limit_sustains() {
    // A user sends every 23 s. 200,000 tokens a minute allow 2.56 requests a second, and 10,000 a day 0.116.
    for (name, low, high) in [("llm-users-rps.json", 55.0, 59.0), ("llm-users-daily.json", 2.0, 2.0)] {
        assert_between(
            &run_study("llm", &read_input(name), json!({}))["safe_concurrency"]["value"],
            low,
            high,
        );
    }
}

#[test]
fn a_batch_beside_a_chat_gets_the_rest_of_the_limit() {
    let document = read_input("chat-and-batch.yaml");
    assert_between(&run_study("llm", &document, json!({}))["safe_concurrency"]["value"], 22.0, 25.0);
    let verdict = run_study("verdict", &document, json!({"seeds": 2}));
    for id in ["pacing", "concurrency"] {
        assert_eq!(find_remedy(&verdict, id)["effect"], "cures");
        let report = run_changed(&document, &find_remedy(&verdict, id)["set"]);
        assert_eq!((report.services["provider"].binding_limit, report.unfinished), (None, 0));
    }
}

#[test]
fn tenacity_is_tuned_with_the_timeout_of_the_client_that_it_wraps() {
    let document = get_preset("Never recovers", json!({}));
    let tuning = run_study("tune", &document, json!({"options": {"library": "tenacity"}}));
    let tuned = apply_changes(&document, &tuning["candidates"][0]["set"]);
    assert!(tuned.get("clients.app.retry.timeout_ms").unwrap().is_number());
    assert_contains(&tuning["sentence"], "a timeout of");
    for seed in 101..106 {
        assert_eq!(
            run_changed(&tuned, &json!({"seed": seed, "duration_s": 600})).outcome,
            Outcome::Recovered
        );
    }
}

#[test]
fn a_tuned_hop_fits_the_timeout_of_its_caller() {
    let document = apply_changes(&read_input("platform.json"), &json!({"clients.edge.rps": 12}));
    for library in [json!("istio"), json!("grpc")] {
        let tuning =
            run_study("tune", &document, json!({"options": {"caller": "inventory", "library": library}}));
        assert_eq!((&tuning["recommended"], &tuning["current"]["safe"]), (&json!(true), &json!(false)));
        // Every attempt at the hung database times out, and "cart" waits 600 ms for "inventory".
        let alone = json!({"clients.edge": {"target": "inventory", "rps": 10},
            "faults.hang": {"target": "stockdb", "at_s": 0, "for_s": 1000, "pause": true}});
        let report = run_changed(&apply_changes(&document, &tuning["candidates"][0]["set"]), &alone);
        assert!(report.abandon_latency_ms.unwrap().p50 <= 600.0 + 10.0, "{library}");
    }
}

#[test]
fn the_tuner_keeps_its_own_recommendation() {
    let (document, request) =
        (get_preset("Retry budget", json!({})), json!({"options": {"library": "envoy"}}));
    let tuned =
        apply_changes(&document, &run_study("tune", &document, request.clone())["candidates"][0]["set"]);
    let again = run_study("tune", &tuned, request);
    assert_eq!((&again["recommended"], &again["candidates"][0]["set"]), (&json!(true), &json!({})));
}

#[test]
fn the_tuner_combines_a_budget_with_a_longer_timeout() {
    let document =
        get_preset("Never recovers", json!({"clients.app.rps": 200, "clients.app.retry.max_attempts": 3}));
    let best = run_study("tune", &document, json!({}))["candidates"][0].take();
    assert_contains(&best["description"], "retry budget");
    assert_between(&best["results"][6]["success_percent"], 99.0, 100.0);
}

#[test]
fn one_seed_decides_no_claim() {
    let verdict = run_study("verdict", &read_input("one-seed-verdict.json"), json!({"seeds": 1}));
    assert_contains(&verdict["text"], "One seed cannot show what retries do");
    let tipping = get_preset("Never recovers", json!({"faults.stall.for_s": 1.1}));
    assert_eq!(simulate(&tipping).unwrap().outcome, Outcome::Recovered);
    assert_contains(&run_study("verdict", &tipping, json!({"seeds": 1}))["happened"], "near a tipping point");
    assert_contains(
        &run_study("compare", &tipping, json!({"seeds": 5}))["sentence"],
        "\"one retry\" depends on the seed",
    );
}

#[test]
fn duplicates_in_a_deeper_tier_are_counted_and_cured() {
    let verdict = run_study("verdict", &read_input("downstream-duplicates.yaml"), json!({}));
    assert_contains(&verdict["happened"], "again 1,007 times, most at \"payments\"");
    assert_eq!(find_remedy(&verdict, "idempotency_key")["effect"], "helps");
}

#[test]
fn the_end_of_a_run_does_not_count_against_a_slower_batch() {
    let verdict = run_study("verdict", &read_input("run-length-remedy.json"), json!({}));
    let remedy = find_remedy(&verdict, "concurrency");
    assert_eq!((&remedy["effect"], &remedy["figures"]["unfinished"]), (&json!("no_help"), &json!(0)));
}

#[test]
fn the_best_remedy_is_the_one_that_addresses_the_cause() {
    let cases = [
        (read_input("pool-remedy.json"), "larger_pool"),
        (read_input("reserve-remedy.json"), "max_tokens"),
        (get_preset("Double charge", json!({})), "idempotency_key"),
    ];
    for (document, expected_id) in cases {
        let verdict = run_study("verdict", &document, json!({}));
        assert_eq!(verdict["remedies"][0]["id"], expected_id);
        assert_between(&verdict["best_count"], 1.0, 3.0);
        assert_contains(&verdict["other_remedies"], "Also tried");
    }
}

#[test]
fn remedies_go_to_the_tier_that_holds_the_backlog() {
    // The checkout system at a quarter of its size.
    let mut set = json!({"duration_s": 160, "clients.browse.rps": 105, "clients.checkout.rps": 30, "services.postgres.workers": 4});
    for service in ["web_browse", "web_checkout", "orders_read", "orders_write"] {
        set[format!("services.{service}.replicas")] = json!(3);
        set[format!("services.{service}.autoscale")] = Value::Null;
    }
    let verdict =
        run_study("verdict", &apply_changes(&read_input("checkout.yaml"), &set), json!({"seeds": 2}));
    for id in ["add_breaker", "fewer_workers", "bulkhead"] {
        assert_eq!(find_remedy(&verdict, id)["effect"], "cures", "{id}");
        assert_between(&find_remedy(&verdict, id)["figures"]["recovery_seconds"], 0.0, 8.0);
    }
}

#[test]
fn the_headline_leads_with_the_harm_that_the_outcome_hides() {
    for (name, start) in [
        ("Double charge", "Retries made a POST take effect again"),
        ("Noisy neighbour", "During the surge only"),
    ] {
        let comparison = run_study("compare", &get_preset(name, json!({})), json!({}));
        assert!(comparison["rows"][0]["sentence"].as_str().unwrap().starts_with(start), "{name}");
    }
}

#[test]
fn the_latency_of_survivors_never_looks_best() {
    let table = run_study("compare", &get_preset("Never recovers", json!({})), json!({}))["table"].take();
    let columns = table["columns"].as_array().unwrap();
    let index = columns.iter().position(|column| column["label"] == "p99 of successes").unwrap();
    assert_contains(&table["rows"][0]["cells"][index]["text"], "% fail");
    assert_contains(&table["rows"][3]["cells"][index]["text"], "s");
}
