use retry_storm_engine::Document;
use serde_json::{Value, json};

use crate::{ask, items, number, preset, text};

fn large() -> Document {
    let document = preset("Never recovers").with("clients.app.rps", 12_000).unwrap();
    let document = document.with("services.api.workers", 160).unwrap().with("duration_s", 90).unwrap();
    document.with("variants", json!([{"name": "as is"}, {"name": "no retries", "policy": "none"}])).unwrap()
}

fn as_is() -> Document {
    large().with("variants.1", Value::Null).unwrap()
}

fn cell<'a>(comparison: &'a Value, label: &str) -> &'a str {
    let table = &comparison["table"];
    let column = items(&table["columns"]).iter().position(|column| column["label"] == label).unwrap();
    text(&table["rows"][0]["cells"][column]["text"])
}

#[test]
fn an_estimate_is_labelled_and_near_the_exact_result() {
    let [estimate, exact] =
        ["estimate", "compare"].map(|study| ask(study, &large(), json!({"charts": ["load", "queue"]})));
    assert!(text(&estimate["label"]).starts_with("Estimate from a run about 5 times smaller"));
    let rows = items(&estimate["comparison"]["rows"]);
    assert_eq!(rows.len(), 2);
    for (guess, truth) in rows.iter().zip(items(&exact["rows"])) {
        assert_eq!(guess["figures"]["outcome"], truth["figures"]["outcome"]);
        assert_eq!(items(&guess["charts"]).len(), 1);
        for (figure, tolerance) in [
            ("/figures/requests", 0.02),
            ("/figures/success_percent", 0.05),
            ("/figures/amplification_factor", 0.02),
            ("/figures/peak_rps", 0.1),
            ("/figures/ending/capacity_rps", 0.003),
            ("/charts/0/peak/value", 0.1),
        ] {
            let ratio = number(guess.pointer(figure).unwrap()) / number(truth.pointer(figure).unwrap());
            assert!((ratio - 1.0).abs() < tolerance, "{figure}: {ratio}");
        }
    }
}

#[test]
fn a_p99_is_withheld_where_a_small_pool_would_queue_more() {
    // 160 workers at 75% hardly ever queue, so the p99 is one call's 10 ms and the round trip.
    let calm = as_is().with("faults", Value::Null).unwrap();
    let comparison = &ask("estimate", &calm, json!({}))["comparison"];
    assert_eq!(comparison["rows"][0]["figures"]["p99_ms"], Value::Null);
    assert_eq!([cell(comparison, "p99 of successes"), cell(comparison, "Failed")], ["…", "…"]);
    // Without a pool it is the same at any size.
    let unlimited = calm.with("services.api.workers", Value::Null).unwrap();
    assert_eq!(cell(&ask("estimate", &unlimited, json!({}))["comparison"], "p99 of successes"), "11 ms");
}

#[test]
fn a_variant_that_does_not_scale_is_left_out_and_named() {
    let locking = json!({"name": "locking", "set": {"services.api.contention": true}});
    let estimate = ask("estimate", &as_is().with("variants.1", locking).unwrap(), json!({}));
    assert_eq!(items(&estimate["comparison"]["rows"]).len(), 1);
    assert!(text(&estimate["label"]).contains("Left out: \"locking\""));
}

#[test]
fn there_is_none_where_size_matters() {
    let changes = [
        ("services.api.contention", json!(true)),
        ("services.api.workers", json!(3)),
        ("clients.app.retry.budget", json!({"kind": "tokens", "capacity": 500})),
        // Half of capacity is where one retry tips it.
        ("clients.app.rps", json!(8000)),
        // Harm this slight is lost in a copy's noise.
        ("faults.stall", json!({"target": "api", "at_s": 20, "for_s": 10, "fail_percent": 1})),
        ("clients.backfill", json!({"target": "api", "requests": 100_000, "concurrency": 10})),
    ];
    for (path, value) in changes {
        let document = as_is().with("duration_s", 140).unwrap().with(path, value).unwrap();
        let estimate = ask("estimate", &document, json!({}));
        assert_eq!(estimate["comparison"], Value::Null, "{path}");
        assert!(text(&estimate["label"]).starts_with("No estimate: \"as is\""), "{path}");
    }
}

#[test]
fn there_is_none_for_a_weak_storm_that_only_a_small_copy_escapes() {
    let document = Document(json!({
        "seed": 29, "duration_s": 26, "drain_s": 2, "variants": [{}],
        "clients": {"app": {"target": "api", "rps": 74_984,
            "retry": {"max_attempts": 3, "backoff": "immediate", "timeout_ms": 60}}},
        "services": {"api": {"workers": 960, "queue_size": 4710,
            "work": {"dist": "lognormal", "median_ms": 7, "p99_ms": 50}}},
        "faults": {"slowdown": {"target": "api", "at_s": 6, "for_s": 2, "slow_factor": 2.58}}
    }));
    assert_eq!(ask("compare", &document, json!({}))["rows"][0]["figures"]["outcome"], "stuck");
    assert_eq!(ask("estimate", &document, json!({}))["comparison"], Value::Null);
}
