use retry_storm_engine::{Document, presets};
use serde_json::{Value, json};

use super::super::markdown::Markdown;
use super::assumptions;

fn render_assumptions(document: &Document) -> String {
    let mut note = Markdown::default();
    note.bullets(assumptions(&document.scenario().unwrap()));
    note.0
}

/// `key=value` for each scalar below `value`, with only the last key of its path.
fn collect_settings(key: &str, value: &Value, settings: &mut Vec<String>) {
    match value {
        Value::Object(entries) => {
            entries.iter().for_each(|(key, value)| collect_settings(key, value, settings))
        }
        Value::Array(items) => {
            items
                .iter()
                .filter(|item| item.is_object())
                .for_each(|item| collect_settings(key, item, settings));
        }
        Value::Null => {}
        _ => settings.push(format!("{key}={}", value.as_str().map_or(value.to_string(), String::from))),
    }
}

#[test]
fn every_setting_appears_with_its_value() {
    let document = Document(json!({
        "duration_s": 40, "drain_s": 7, "seed": 9,
        "clients": {"web": {"target": "api", "rps": 100, "arrivals": "even", "start_s": 2,
            "retry": [{"retry_after_zero": "stop"}, {"timeout_ms": 500, "idempotency_key": "per_call"}]}},
        "services": {"db": {"rtt_ms": 3}, "api": {"workers": 4, "work": {"mean_ms": 20}, "drop_expired": true,
            "cancel_abandoned": true, "propagate_deadline": true, "shed_retries_at_queue": 5, "contention": true,
            "slowdown": {"above_concurrency": 3, "percent_each": 5},
            "calls": [{"target": "db", "method": "post", "retry": {"base_ms": 12}}]}},
        "faults": {"f": {"target": "api", "at_s": 10, "for_s": 5, "fail_percent": 50, "after_work": true,
            "status": 429, "retry_after_s": 3}},
    }));
    for mut document in presets::all().into_iter().chain([document]) {
        let text = render_assumptions(&document).replace('\\', "");
        document = Document::from(&document.scenario().unwrap());
        document.set_all(["name", "about", "controls", "variants"].map(|key| (key, Value::Null))).unwrap();
        let mut settings = Vec::new();
        collect_settings("", &document.0, &mut settings);
        assert!(settings.len() > 3);
        settings.retain(|setting| !text.contains(setting));
        assert!(settings.is_empty(), "{settings:?} missing from:\n{text}");
    }
}

#[test]
fn no_sentence_contradicts_the_scenario() {
    let text = render_assumptions(&Document(json!({
        "clients": {"job": {"target": "api", "requests": 10}},
        "services": {"api": {"queue_size": 3, "workers": 1}},
        "faults": {
            "off": {"target": "api", "at_s": 1, "for_s": 0, "pause": true},
            "half": {"target": "job", "at_s": 1, "for_s": 2, "load_factor": 0.5},
        },
    })));
    for expected in ["\"off\" has no effect", "reduction in traffic", "Every item of a batch", "queue_size=3"]
    {
        assert!(text.contains(expected), "{expected} missing from:\n{text}");
    }
}

#[test]
fn long_traffic_is_summarised() {
    let points: Vec<Value> = (0..100).map(|index| json!({"at_s": index, "rps": index + 1})).collect();
    let client = json!({"target": "api", "traffic": {"points": points}});
    let text = render_assumptions(&Document(json!({"clients": {"web": client}, "services": {"api": {}}})));
    assert!(text.contains("100 points with at_s from 0 to 99 and rps from 1 to 100"), "{text}");
}
