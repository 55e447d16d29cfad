use retry_storm_engine::{DEFAULT_VARIANTS, Document};
use serde_json::{Value, json};

use crate::{Steps, pair};

fn with_retry(retry: Value) -> Document {
    pair(json!({"rps": 1, "retry": retry}), json!({}))
}

fn retry_of(document: &Document) -> &Value {
    &document.0["clients"]["app"]["retry"]
}

#[test]
fn a_path_reaches_a_layer_however_it_was_written() {
    for path in ["clients.app.retry.max_attempts", "clients.app.retry.0.max_attempts"] {
        for retry in [json!(null), json!({}), json!([{}]), json!("openai-python"), json!(["openai-python"])] {
            let changed = with_retry(retry).and(path, 7);
            assert_eq!(changed.get(path), Some(&json!(7)));
            assert_eq!(
                changed
                    .and("clients.app.requests", 1)
                    .and("clients.app.rps", Value::Null)
                    .always_failing(100)
                    .run()
                    .attempts,
                7
            );
        }
    }
}

#[test]
fn a_path_that_is_ambiguous_or_mistyped_is_refused() {
    let refusal =
        |path: &str, value: Value| with_retry(json!([{}, {}])).with(path, value).unwrap_err().to_string();
    assert_eq!(
        refusal("clients.app.retry.base_ms", json!(1)),
        "clients.app.retry: has 2 items; put an index from 0 before \"base_ms\""
    );
    assert!(refusal("clients.app.retry.5.base_ms", json!(1)).contains("from 0 to 2, not 5"));
    assert!(refusal("clients.app.rps.high", json!(1)).contains("is a single value"));
    assert!(refusal("services.api.wrokers", Value::Null).contains("did you mean \"workers\""));
}

#[test]
fn a_name_may_be_a_number() {
    let scenario = with_retry(json!({})).and("clients.app.target", "0").and("services.0.workers", 2);
    assert_eq!(scenario.get("services.0.workers"), Some(&json!(2)));
    assert!(scenario.run().services["0"].attempts > 0);
}

#[test]
fn none_sets_one_attempt_everywhere_and_keeps_timeouts() {
    let calls = json!([{"target": "db", "retry": "openai-python"}]);
    let mut scenario = with_retry(json!([{"deadline_ms": 9}, {"timeout_ms": 5}]))
        .and("services.api.calls", calls)
        .and("services.db", json!({}));
    scenario.set_policy("none").unwrap();
    assert_eq!(
        retry_of(&scenario),
        &json!([{"deadline_ms": 9, "max_attempts": 1}, {"timeout_ms": 5, "max_attempts": 1}])
    );
    assert_eq!(
        scenario.get("services.api.calls.retry"),
        Some(&json!({"profile": "openai-python", "max_attempts": 1}))
    );
}

#[test]
fn a_backoff_name_changes_only_the_innermost_retrying_layer() {
    let changed = |retry| {
        let mut scenario = with_retry(retry);
        scenario.set_policy("fixed").unwrap();
        retry_of(&scenario).clone()
    };
    let layers = json!([{"max_attempts": 2}, {"base_ms": 7, "jitter_add_ms": 5}, {"max_attempts": 1}]);
    assert_eq!(
        changed(layers),
        json!([{"max_attempts": 2}, {"base_ms": 7, "backoff": "fixed"}, {"max_attempts": 1}])
    );
    assert_eq!(changed(json!(null)), json!({"backoff": "fixed", "max_attempts": 3}));
    assert_eq!(
        changed(json!({"max_attempts": 1, "timeout_ms": 5})),
        json!({"backoff": "fixed", "max_attempts": 3, "timeout_ms": 5})
    );
}

#[test]
fn variants_default_and_a_bad_one_is_named() {
    let names: Vec<String> =
        with_retry(json!({})).variants().unwrap().into_iter().map(|(name, _)| name).collect();
    assert_eq!(names, DEFAULT_VARIANTS);
    let broken = with_retry(json!({}))
        .and("variants", json!([{"name": "ok"}, {"name": "more", "set": {"services.api.workers": 0}}]));
    assert!(
        broken
            .variants()
            .unwrap_err()
            .to_string()
            .starts_with("variants.1: in \"more\", services.api.workers: must be")
    );
}

#[test]
fn short_keys_work_in_a_short_forms_variants() {
    let short = Document(json!({"baseline_rps": 50, "server_capacity_rps": 60}));
    let varied =
        short.clone().and("variants", json!([{"set": {"outage_failure_percent": 70, "max_attempts": 2}}]));
    assert_eq!(
        varied.variants().unwrap()[0].1.run(),
        short.and("outage_failure_percent", 70).and("max_attempts", 2).run()
    );
}

#[test]
fn pinning_states_the_version_of_the_format_and_of_every_profile() {
    let variants = json!([{"policy": "openai-python"}, {"set": {"clients.app.retry.0": "openai-python"}}]);
    let pinned =
        with_retry(json!(["openai-python", {"profile": "openai-python"}])).and("variants", variants).pinned();
    assert_eq!(
        (pinned.0.to_string().matches("openai-python@3.77.0").count(), &pinned.0["version"]),
        (4, &json!(1))
    );
    assert_eq!(pinned.variants().unwrap().len(), 2);
}
