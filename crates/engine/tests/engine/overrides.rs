use retry_storm_engine::{Document, Problems, suggest_name};
use serde_json::{Value, json};

use crate::{Steps, pair};

fn build_document() -> Document {
    let stall = json!({"target": "api", "at_s": 5, "for_s": 1, "pause": true});
    pair(json!({"rps": 1}), json!({})).and("faults.stall", stall)
}

fn apply_in_order(mut document: Document, changes: &Value) -> Result<Document, Problems> {
    document
        .set_all(changes.as_object().unwrap().iter().map(|(path, value)| (path.as_str(), value.clone())))?;
    Ok(document)
}

fn apply_as_variant(document: Document, changes: &Value) -> Result<Document, Problems> {
    Ok(document.and("variants", json!([{"set": changes}])).variants()?.remove(0).1)
}

fn build_caller(call_count: usize) -> Document {
    let calls: Vec<Value> = (0..call_count).map(|index| json!({"target": format!("s{index}")})).collect();
    let document = pair(json!({"rps": 1}), json!({"calls": calls}));
    (0..12).fold(document, |document, index| document.and(&format!("services.s{index}"), json!({})))
}

fn get_call_targets(document: &Document) -> String {
    let calls = document.get("services.api.calls").unwrap().as_array().unwrap();
    calls.iter().map(|call| call["target"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_path_through_an_unknown_name_or_index_is_an_error() {
    for (changes, expected) in [
        (json!({"faults.stal": null}), r#"unknown fault "stal"; did you mean "stall"?"#),
        (json!({"faults.stal.for_s": 2}), r#"unknown fault "stal"; did you mean "stall"?"#),
        (json!({"faults.stal.target": "api"}), r#"unknown fault "stal""#),
        (json!({"services.apii.workers": 2}), r#"unknown service "apii"; did you mean "api"?"#),
        (json!({"services.apii.workers": null}), r#"unknown service "apii""#),
        (
            json!({"services.db.workers": 2, "services.db.queue_size": 2}),
            r#"unknown service "db"; expected "api""#,
        ),
        (json!({"clients.web.rps": 2}), r#"unknown client "web"; expected "app""#),
        (json!({"clients.web": null}), r#"unknown client "web""#),
        (json!({"services.api.calls.0": null}), "has no item at index 0"),
        (json!({"clients.app.retry.1.timeout_ms": null}), "has no item at index 1"),
    ] {
        for apply in [apply_in_order, apply_as_variant] {
            let message = apply(build_document(), &changes).unwrap_err().to_string();
            assert!(message.contains(expected), "{changes}: {message}");
        }
    }
}

#[test]
fn changes_can_build_a_new_entry_whole_or_key_by_key() {
    for (changes, created) in [
        (json!({"services.db": {"workers": 2}}), "services.db"),
        (json!({"services.db": {}, "services.db.workers": 2}), "services.db.workers"),
        (json!({"services.db.workers": 2, "services.api.calls.0.target": "db"}), "services.db"),
        (json!({"clients.app.target": "db", "services.db.workers": 2}), "services.db"),
        (json!({"clients.web.rps": 2, "clients.web.target": "api"}), "clients.web"),
        (
            json!({"faults.f.at_s": 1, "faults.f.for_s": 1, "faults.f.pause": true, "faults.f.target": "api"}),
            "faults.f",
        ),
    ] {
        for apply in [apply_in_order, apply_as_variant] {
            let document = apply(build_document(), &changes).unwrap();
            assert!(document.scenario().is_ok() && document.get(created).is_some(), "{changes}");
        }
    }
}

#[test]
fn a_single_removal_is_idempotent() {
    for path in [
        "faults.absent",
        "services.api.workers",
        "clients.app.retry.timeout_ms",
        "clients.app.retry.0.budget",
    ] {
        assert_eq!(build_document().and(path, Value::Null), build_document());
    }
}

#[test]
fn a_scenario_with_an_invalid_variant_still_runs() {
    let document = build_document().and("variants", json!([{"set": {"services.apii.workers": 2}}]));
    assert_eq!(document.run().requests, build_document().run().requests);
    assert_eq!(document.variants().unwrap_err().0[0].path, "variants.0");
}

#[test]
fn the_indices_of_a_variant_refer_to_the_original_list() {
    for (call_count, changes, expected) in [
        (3, json!({"0": null, "1": null}), "s2"),
        (3, json!({"0": null, "2.target": "s9"}), "s1 s9"),
        (3, json!({"0": null, "3": {"target": "s9"}}), "s1 s2 s9"),
        (12, json!({"10": null, "2": null, "9": null}), "s0 s1 s3 s4 s5 s6 s7 s8 s11"),
        (9, json!({"10.target": "s0", "9.target": "s1"}), "s0 s1 s2 s3 s4 s5 s6 s7 s8 s1 s0"),
    ] {
        let entries = changes.as_object().unwrap().iter();
        let changes =
            entries.map(|(path, value)| (format!("services.api.calls.{path}"), value.clone())).collect();
        assert_eq!(
            get_call_targets(&apply_as_variant(build_caller(call_count), &changes).unwrap()),
            expected
        );
    }
}

#[test]
fn each_ordered_change_refers_to_the_result_of_the_previous_one() {
    let changes = json!({"services.api.calls.0": null, "services.api.calls.1": null});
    assert_eq!(get_call_targets(&apply_in_order(build_caller(3), &changes).unwrap()), "s1");
}

#[test]
fn only_a_similar_name_is_suggested() {
    let known =
        ["target", "method", "retry", "rps", "replicas", "timeout_ms", "fail_percent", "queue_size", "a"];
    for (typed, expected) in [
        ("traget", Some("target")),
        ("timeoutMs", Some("timeout_ms")),
        ("timeout_seconds", Some("timeout_ms")),
        ("failure_percent", Some("fail_percent")),
        ("max_queue_size", Some("queue_size")),
        ("optional", None),
        ("repeat", None),
        ("route", None),
        ("shed_percent", None),
        ("b", None),
        ("", None),
    ] {
        assert_eq!(suggest_name(typed, known), expected, "{typed}");
    }
    let document = pair(json!({"rps": 1}), json!({"calls": [{"target": "db", "optional": true}]}));
    let message = document.and("services.db", json!({})).scenario().unwrap_err().to_string();
    assert_eq!(message, "services.api.calls.0.optional: unknown key");
}
