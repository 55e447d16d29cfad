//! What must hold for every scenario. `RANDOM_SCENARIOS=20000` tries more than the quick default.

use retry_storm_engine::report::SpanKind;
use retry_storm_engine::{Document, Report, Run, simulate};
use retry_storm_tests::random_scenario;
use serde_json::{Value, json};

fn for_each_scenario(check: impl Fn(&Document, &Report)) {
    let count = std::env::var("RANDOM_SCENARIOS").map_or(400, |count| count.parse().unwrap());
    for seed in 0..count {
        let document = random_scenario(seed);
        let checked = std::panic::AssertUnwindSafe(|| check(&document, &simulate(&document).unwrap()));
        assert!(std::panic::catch_unwind(checked).is_ok(), "scenario {seed}: {}", document.0);
    }
}

#[test]
fn requests_and_attempts_are_conserved() {
    for_each_scenario(|document, report| {
        let scenario = document.scenario().unwrap();
        assert_eq!(report.requests, report.succeeded + report.abandoned + report.unfinished);
        for (name, client) in &report.clients {
            assert_eq!(client.abandon_reasons.values().sum::<u64>(), client.abandoned);
            if scenario.clients[name].requests.is_none() {
                assert_eq!(report.timeline.clients[name].requests.iter().sum::<u64>(), client.requests);
            }
        }
        for (name, service) in &report.services {
            assert!(
                service.rejected + service.completed + service.dropped + service.cache_hits
                    <= service.attempts
            );
            assert!(service.wasted <= service.completed && service.wasted_cost_usd <= service.cost_usd);
            let series = &report.timeline.services[name];
            let sum = |counts: &[&Vec<u64>]| counts.iter().copied().flatten().sum::<u64>();
            let held = series.queue.last().unwrap() + series.busy.last().unwrap();
            let gone =
                sum(&[&series.rejected, &series.useful, &series.failed, &series.wasted, &series.dropped]);
            assert_eq!(sum(&[&series.first_attempts, &series.retries]), gone + held, "at {name}");
        }
        assert!(report.services.values().map(|service| service.attempts).sum::<u64>() >= report.attempts);
    });
}

#[test]
fn every_request_ends_once_the_faults_do() {
    for_each_scenario(|document, _| {
        let mut patient = document.with("drain_s", 1e6).unwrap();
        let scenario = document.scenario().unwrap();
        for (name, client) in &scenario.clients {
            // Traffic that goes on during the drain could starve a request in a last-in-first-out queue.
            if client.users.is_some() {
                // A pause would hold a fleet's retries too.
                for service in scenario.services.keys() {
                    patient.set(&format!("services.{service}.queue_order"), json!("fifo")).unwrap();
                }
            } else if client.requests.is_none() {
                let pause =
                    json!({"target": name, "at_s": scenario.duration_s, "for_s": 1e8, "load_factor": 0});
                patient.set(&format!("faults.end of {name}"), pause).unwrap();
            }
        }
        // With only remedies, the judge needs no run without faults, whose traffic would last the whole drain.
        for name in scenario.faults.keys() {
            patient.set(&format!("faults.{name}.remedy"), json!(true)).unwrap();
        }
        for name in scenario.services.keys() {
            patient.set(&format!("services.{name}.autoscale"), Value::Null).unwrap();
        }
        let report = simulate(&patient).unwrap();
        assert_eq!(report.unfinished, 0);
        for service in report.services.values() {
            assert_eq!(
                service.rejected + service.completed + service.dropped + service.cache_hits,
                service.attempts
            );
        }
    });
}

#[test]
fn a_change_of_policy_leaves_open_arrivals_alone() {
    for_each_scenario(|document, report| {
        let mut changed = document.clone();
        changed.set_policy("decorrelated_jitter").unwrap();
        let other = simulate(&changed).unwrap();
        for (name, client) in &document.scenario().unwrap().clients {
            if client.users.or(client.requests).is_none() {
                assert_eq!(other.timeline.clients[name].requests, report.timeline.clients[name].requests);
                assert_eq!(other.clients[name].output_tokens, report.clients[name].output_tokens);
            }
        }
    });
}

fn reverse_keys(value: &Value) -> Value {
    match value {
        Value::Object(entries) => {
            entries.iter().rev().map(|(key, value)| (key.clone(), reverse_keys(value))).collect()
        }
        Value::Array(items) => items.iter().map(reverse_keys).collect(),
        other => other.clone(),
    }
}

#[test]
fn key_order_small_steps_and_tracing_change_no_figure() {
    for_each_scenario(|document, report| {
        let traced = Document(reverse_keys(&document.0)).with("trace.requests", 20).unwrap();
        let (mut run, mut progress) = (Run::start(traced).unwrap(), 0.0);
        while !run.advance(1).unwrap() {
            assert!((progress..=1.0).contains(&run.progress()));
            progress = run.progress();
        }
        let mut stepped = run.finish().unwrap();
        for spans in std::mem::take(&mut stepped.trace).iter().map(|request| &request.spans) {
            assert_eq!((spans[0].kind, spans[0].parent), (SpanKind::Call, None));
            for (index, span) in spans.iter().enumerate().skip(1) {
                let parent = span.parent.unwrap() as usize;
                assert!(parent < index && spans[parent].start_ms <= span.start_ms);
                assert!(span.end_ms.is_none_or(|end| end >= span.start_ms));
            }
        }
        assert_eq!(&stepped, report);
    });
}

/// Every place in a document at which there is a value.
fn paths(value: &Value, path: &str, found: &mut Vec<String>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(entries) => entries.iter().map(|(key, value)| (key.clone(), value)).collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
        }
        _ => Vec::new(),
    };
    for (key, child) in children {
        found.push(format!("{path}{key}"));
        paths(child, &format!("{path}{key}."), found);
    }
}

#[test]
fn a_damaged_scenario_runs_or_is_refused_and_never_panics() {
    let damage = json!([0, -1, 1e-300, 1e-7, 0.5, 1e8, 1e9, 1e11, 1e308, "", "unlimited", "s0", true, null, [], [[]], {}, {"a": 1}]);
    let damage = damage.as_array().unwrap();
    for_each_scenario(|document, report| {
        let mut places = Vec::new();
        paths(&document.0, "", &mut places);
        for turn in 0..8 {
            let choice = report.seed as usize * 31 + turn * 7;
            let outcome =
                document.with(&places[choice % places.len()], damage[choice % damage.len()].clone());
            // A few slices are enough to meet the damage; a huge valid run need not be finished.
            let ran = outcome
                .and_then(Run::start)
                .and_then(|mut run| run.advance(50_000)?.then(|| run.finish()).transpose());
            match ran {
                Ok(Some(report)) => {
                    assert!(report.success_percent.is_finite() && report.peak_amplification.is_finite())
                }
                Ok(None) => {}
                Err(problems) => assert!(!problems.0.is_empty()),
            }
        }
    });
}
