//! `explain` and the simulator resolve events at the same instant in the same way.

use retry_storm_analysis::explain::{Conditions, explain_policy, scenario_around};
use retry_storm_engine::simulate;
use serde_json::{Value, json};

/// The attempt count and the duration in milliseconds of one call in which every attempt gets `failure`.
fn explain_call(policy: &Value, failure: &str) -> (f64, f64) {
    let conditions = Conditions { failure: Some(failure.into()), ..Conditions::default() };
    let explanation = explain_policy(policy, &conditions).unwrap();
    (explanation.most_attempts.unwrap(), (explanation.gives_up_s.unwrap().max * 1e3).round())
}

fn simulate_call(policy: &Value, failure: &str) -> (f64, f64) {
    let (key, value) =
        if failure == "timeout" { ("pause", json!(true)) } else { ("fail_percent", json!(100)) };
    let fault = json!({"target": "api", "at_s": 0, "for_s": 1e5, key: value});
    let report = simulate(scenario_around(policy).unwrap().with("faults.down", fault).unwrap()).unwrap();
    (report.attempts as f64, report.abandon_latency_ms.unwrap().mean.round())
}

#[test]
fn explain_agrees_with_the_simulator_on_ties() {
    // A refusal takes 1 ms, so times of a few milliseconds tie in every combination.
    let mut policies = Vec::new();
    for mode in ["cancel", "skip"] {
        for (timeout_ms, wait_ms, deadline_ms) in (1..=2)
            .flat_map(|timeout| (0..=2).flat_map(move |wait| (1..=6).map(move |end| (timeout, wait, end))))
        {
            let backoff = json!({"max_attempts": 3, "backoff": "fixed", "base_ms": wait_ms});
            let extend = |keys: Value| -> Value {
                backoff.as_object().into_iter().chain(keys.as_object()).flat_map(Clone::clone).collect()
            };
            let limits = json!({"timeout_ms": timeout_ms, "deadline_ms": deadline_ms, "deadline_mode": mode});
            let single = extend(limits);
            let (mut sleeping, mut hedged) = (single.clone(), single.clone());
            sleeping["sleep_after_last"] = true.into();
            hedged["hedge"] = json!({"delay_ms": 1});
            policies.extend([
                json!([extend(json!({"timeout_ms": 4})), single]),
                json!([single, extend(json!({"timeout_ms": 1}))]),
                sleeping,
                hedged,
                single,
            ]);
        }
    }
    let mut mismatches = Vec::new();
    for policy in &policies {
        for failure in ["timeout", "503"] {
            let (explained, simulated) = (explain_call(policy, failure), simulate_call(policy, failure));
            if explained != simulated {
                mismatches
                    .push(format!("{failure} {policy}: explained {explained:?}, simulated {simulated:?}"));
            }
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
fn no_attempt_starts_at_the_instant_of_a_skipping_deadline() {
    for (timeout_ms, wait_ms, expected) in
        [(4000, 0, (1.0, 4000.0)), (2000, 2000, (1.0, 2000.0)), (2000, 0, (2.0, 4000.0))]
    {
        let policy = json!({
            "max_attempts": 3, "backoff": "fixed", "base_ms": wait_ms, "timeout_ms": timeout_ms,
            "deadline_ms": 4000, "deadline_mode": "skip",
        });
        assert_eq!(explain_call(&policy, "timeout"), expected, "{policy}");
        assert_eq!(simulate_call(&policy, "timeout"), expected, "{policy}");
    }
}
