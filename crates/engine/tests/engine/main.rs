//! The engine through its public face. Expected values come from arithmetic or queueing theory.

mod documents;
mod faults;
mod figures;
mod guards;
mod limits;
mod llm;
mod outcomes;
mod overrides;
mod presets;
mod retries;
mod services;
mod steady_state;
mod trace;
mod traffic;
mod validation;

use retry_storm_engine::{Document, Report, simulate};
use serde_json::{Value, json};

/// One client `app` of one service `api`, for 60 s. Replies take no time unless the service says so.
fn pair(mut client: Value, mut service: Value) -> Document {
    client["target"] = json!("api");
    service["rtt_ms"] = service.get("rtt_ms").cloned().unwrap_or(json!(0));
    Document(json!({"duration_s": 60, "clients": {"app": client}, "services": {"api": service}}))
}

trait Steps {
    fn and(self, path: &str, value: impl Into<Value>) -> Self;
    /// Adds a fault, on `api` unless the effect names a target.
    fn fault(self, at_s: f64, for_s: f64, effect: Value) -> Self;
    fn always_failing(self, percent: u32) -> Self;
    fn run(&self) -> Report;
}

impl Steps for Document {
    fn and(self, path: &str, value: impl Into<Value>) -> Self {
        self.with(path, value).unwrap()
    }

    fn fault(self, at_s: f64, for_s: f64, mut effect: Value) -> Self {
        effect["target"] = effect.get("target").cloned().unwrap_or(json!("api"));
        (effect["at_s"], effect["for_s"]) = (json!(at_s), json!(for_s));
        let count = self.get("faults").and_then(Value::as_object).map_or(0, |faults| faults.len());
        self.and(&format!("faults.f{count}"), effect)
    }

    fn always_failing(self, percent: u32) -> Self {
        self.fault(0.0, 1e8, json!({"fail_percent": percent}))
    }

    fn run(&self) -> Report {
        simulate(self).unwrap()
    }
}

#[track_caller]
fn assert_near(got: f64, expected: f64, tolerance: f64) {
    assert!((got - expected).abs() <= tolerance, "{got} is not within {tolerance} of {expected}");
}

/// A timeline series' rate a second between two times.
fn rate(report: &Report, series: &[u64], from_s: f64, to_s: f64) -> f64 {
    let bucket = |seconds: f64| (seconds * 1e3 / report.timeline.bucket_ms as f64).round() as usize;
    series[bucket(from_s)..bucket(to_s)].iter().sum::<u64>() as f64 / (to_s - from_s)
}
