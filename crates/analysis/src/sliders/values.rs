//! The number at a path, where the document leaves it to a default or a profile.

use retry_storm_engine::{Document, Scenario, SimulationConfig};
use serde_json::{Value, json};

use super::{is_among, last_key};
use crate::shape;

/// Keys whose default is not zero, unlimited or a policy's.
const DEFAULTS: [(&str, f64); 12] = [
    ("duration_s", Scenario::DEFAULT_DURATION_S),
    ("seed", 1.0),
    ("instances", 1.0),
    ("rtt_ms", 1.0),
    ("scale", 1.0),
    ("lifo_after_ms", 100.0),
    ("hit_percent", 90.0),
    ("entries", 10_000.0),
    ("target_percent", 70.0),
    ("failure_percent", 50.0),
    ("open_s", 5.0),
    ("percent", 20.0),
];
const ZERO_BY_DEFAULT: &str = "think_ms start_s start_spread_s jitter_add_ms retry_after_jitter_percent mean_ms \
    per_output_token_ms tokens_used requests_used min_per_s success_credit request_credit input output";

/// The number at a path, or its default.
pub fn value_at(document: &Document, scenario: &Scenario, path: &str) -> Option<f64> {
    if let Some(value) = document.get(path) {
        return value.as_f64();
    }
    let (key, short) = (last_key(path), SimulationConfig::default());
    let short_defaults = [
        ("server_capacity_rps", short.server_capacity_rps),
        ("outage_failure_percent", short.outage_failure_percent),
        ("outage_start_s", short.outage_start_s),
        ("outage_duration_s", short.outage_duration_s),
        ("max_attempts", short.max_attempts.into()),
        ("base_ms", short.base_ms),
        ("cap_ms", short.cap_ms),
    ];
    let find =
        |table: &[(&str, f64)], key: &str| table.iter().find(|entry| entry.0 == key).map(|entry| entry.1);
    // With its layers spelt out, the scenario answers for profiles and for a policy's defaults.
    let mut resolved = Document::from(scenario);
    for layer in shape::callers(scenario).iter().flat_map(|caller| &caller.layers) {
        resolved.set(&layer.path, json!(layer.policy)).ok()?;
    }
    let owner = path.split('.').nth(1).unwrap_or_default();
    resolved.get(path).and_then(Value::as_f64).or(find(&short_defaults, path)).or(match key {
        "max_attempts" => resolved.get(path).is_none().then_some(1.0),
        "replicas" => path.starts_with("services.").then_some(1.0),
        "drain_s" => Some(scenario.length_s()),
        "concurrency" => scenario.clients.get(owner).and_then(|client| client.requests).map(f64::from),
        _ => find(&DEFAULTS, key).or(is_among(ZERO_BY_DEFAULT, key).then_some(0.0)),
    })
}
