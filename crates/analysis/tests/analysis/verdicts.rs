use retry_storm_engine::{Document, presets};
use serde_json::{Value, json};

use crate::{ask, items, number, preset, rerun, text};

fn verdict(document: &Document) -> Value {
    ask("verdict", document, json!({"seeds": 2}))
}

fn remedy<'a>(verdict: &'a Value, id: &str) -> &'a Value {
    items(&verdict["remedies"]).iter().find(|remedy| remedy["id"] == id).unwrap()
}

#[test]
fn a_metastable_failure_is_explained() {
    let case: Value =
        serde_json::from_str(include_str!("../../../../tests/cases/core/metastable-stuck.json")).unwrap();
    let verdict = verdict(&Document(case["scenario"].clone()));
    assert!(text(&verdict["happened"]).starts_with("The 10 s stall ended and the service stayed stuck"));
    let cause = text(&verdict["sustained_by"]);
    assert!(
        cause.ends_with("against a capacity of 300/s, and every answer arrives after its caller left."),
        "{cause}"
    );
    // Twice 280.
    let load: f64 = cause.strip_prefix("Retries hold the load at ").unwrap()[..3].parse().unwrap();
    assert!((load - 560.0).abs() < 15.0);
    assert_eq!(remedy(&verdict, "jitter")["effect"], "no_help");
    assert_eq!(remedy(&verdict, "newest_first")["effect"], "cures");
    assert!(text(&verdict["text"]).contains("jitter does not help"));
}

#[test]
fn retries_and_jitter_get_credit_where_it_is_due() {
    assert!(text(&verdict(&preset("Brief blip"))["text"]).contains("Retries help here"));
    let mut herd = preset("Thundering herd");
    herd.set_policy("exponential").unwrap();
    assert_eq!(remedy(&verdict(&herd), "jitter")["effect"], "cures");
}

#[test]
fn nothing_is_called_safe_against_a_service_without_limits() {
    let document = preset("Brief blip").with("services.api.workers", Value::Null).unwrap();
    assert!(text(&verdict(&document)["text"]).contains("cannot show that a policy is safe"));
}

#[test]
fn duplicate_payments_lead_to_an_idempotency_key() {
    let verdict = verdict(&preset("Double charge"));
    assert!(text(&verdict["text"]).contains("take effect again"));
    assert_eq!(
        rerun(&preset("Double charge"), &remedy(&verdict, "idempotency_key")["set"]).services["payments"]
            .duplicates,
        0
    );
}

#[test]
fn every_remedy_for_every_preset_does_what_it_says_when_applied() {
    for document in presets::all() {
        let verdict = ask("verdict", &document, json!({"seeds": 1}));
        for remedy in items(&verdict["remedies"]).iter().filter(|remedy| remedy["price"] != "") {
            let report = rerun(&document, &remedy["set"]);
            assert_eq!(json!(report.outcome), remedy["figures"]["outcome"]);
            assert_eq!(report.success_percent, number(&remedy["figures"]["success_percent"]));
            if remedy["effect"] == "cures" {
                assert!(retry_storm_analysis::figures::survives(report.outcome));
            }
            // Success may fall only if the price says so.
            let fall = number(&verdict["figures"]["success_percent"]) - report.success_percent;
            assert!(fall < 1.0 || text(&remedy["price"]).contains("uccess falls"), "{remedy}");
        }
    }
}

#[test]
fn a_limit_of_zero_is_raised_to_carry_the_load() {
    let closed = verdict(&Document(json!({"baseline_rps": 100, "server_capacity_rps": 0})));
    let set = remedy(&closed, "capacity")["set"].as_object().unwrap();
    assert!(set.values().all(|rps| number(rps) >= 100.0), "{set:?}");
}

#[test]
fn a_remedy_states_the_figures_that_applying_it_gives() {
    use retry_storm_analysis::words::{percent, seconds};

    let document = preset("Never recovers");
    let verdict = ask("verdict", &document, json!({"seeds": 3}));
    let cures: Vec<&Value> =
        items(&verdict["remedies"]).iter().filter(|remedy| remedy["effect"] == "cures").collect();
    assert!(cures.len() >= 3);
    for cure in cures {
        let (report, sentence) = (rerun(&document, &cure["set"]), text(&cure["sentence"]));
        let [from, to] =
            [number(&verdict["figures"]["success_percent"]), report.success_percent].map(percent);
        let statement = format!("{sentence} {}", text(&cure["price"]));
        assert!(
            !statement.contains("uccess ") || statement.contains(&format!("from {from} to {to}")),
            "{statement}"
        );
        let recovery_s = report.recovery_seconds.unwrap();
        let expected =
            if recovery_s > 0.0 { format!("in {}", seconds(recovery_s)) } else { "at once".into() };
        assert!(sentence.contains(&format!("recovers {expected}")), "{sentence}");
    }
}
