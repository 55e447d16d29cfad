//! Figures that must not mislead: amplification, failed work, and what a pause or a pacer holds back.

use serde_json::json;

use crate::{Steps, assert_near, pair, rate};

#[test]
fn a_backlog_released_without_retries_is_no_amplification() {
    let pooled = json!({"target": "db", "retry": {"max_attempts": 1, "concurrency_limit": {"max": 10}}});
    let paced = json!({"target": "db", "retry": {"max_attempts": 1, "pacing": {"rps": 90}}});
    for (call, target) in [(pooled, "db"), (paced, "api"), (json!({"target": "db"}), "api")] {
        let report = pair(json!({"rps": 40}), json!({"calls": [call]}))
            .and("services.db", json!({"work": {"mean_ms": 100}}))
            .fault(20.0, 20.0, json!({"target": target, "pause": true}))
            .run();
        assert_eq!((report.amplification_factor, report.peak_amplification), (1.0, 1.0));
    }
}

#[test]
fn a_fleets_peak_amplification_is_relative_to_its_normal_load() {
    // Normally 500 users send every 10.2 s; in the outage each sends every second.
    let retry = json!({"max_attempts": "unlimited", "backoff": "fixed", "base_ms": 1000});
    let report =
        pair(json!({"users": 500, "think_ms": 10_000, "retry": retry}), json!({"work": {"mean_ms": 200}}))
            .and("duration_s", 300)
            .fault(40.0, 200.0, json!({"fail_percent": 100}))
            .run();
    assert_near(report.peak_amplification, 10.2, 1.5);
}

#[test]
fn retries_that_outlast_a_pause_in_traffic_are_relative_to_the_load_before_it() {
    let retry = json!({"max_attempts": 5, "backoff": "fixed", "base_ms": 2000});
    let report = pair(json!({"rps": 200, "retry": retry}), json!({}))
        .fault(10.0, 40.0, json!({"fail_percent": 100}))
        .fault(30.0, 20.0, json!({"target": "app", "load_factor": 0}))
        .run();
    assert_near(report.peak_amplification, 5.0, 0.6);
}

#[test]
fn work_that_ends_in_a_failure_is_not_useful() {
    let report = pair(json!({"rps": 100, "arrivals": "even"}), json!({"calls": [{"target": "db"}]}))
        .and("services.db", json!({}))
        .fault(20.0, 10.0, json!({"target": "db", "fail_percent": 100}))
        .run();
    let api = &report.timeline.services["api"];
    assert_eq!(
        [rate(&report, &api.useful, 21.0, 29.0), rate(&report, &api.failed, 21.0, 29.0)],
        [0.0, 100.0]
    );
    assert_eq!(report.services["api"].failed, 1000);
}

#[test]
fn a_paused_fleet_or_batch_sends_no_retries() {
    let retry = json!({"max_attempts": "unlimited", "backoff": "fixed", "base_ms": 1000});
    let layers = json!([retry, {"max_attempts": 1, "deadline_ms": 5000}]);
    let clients = [
        json!({"users": 100, "think_ms": 2000, "retry": retry}),
        json!({"requests": 500, "concurrency": 100, "retry": retry}),
        json!({"users": 100, "think_ms": 2000, "retry": layers}),
    ];
    for (client, share) in clients.into_iter().flat_map(|client| [(client.clone(), 0.0), (client, 0.25)]) {
        let report = pair(client, json!({}))
            .and("duration_s", 120)
            .fault(0.0, 100.0, json!({"fail_percent": 100}))
            .fault(30.0, 40.0, json!({"target": "app", "load_factor": share, "remedy": true}))
            .run();
        assert_near(rate(&report, &report.timeline.attempts, 31.0, 69.0), 100.0 * share, 0.5);
        assert_near(rate(&report, &report.timeline.attempts, 75.0, 95.0), 100.0, 1.0);
        assert_eq!(report.success_percent, 100.0);
    }
}

#[test]
fn a_pacer_books_the_tokens_that_the_limit_charges() {
    let client = json!({"requests": 500, "concurrency": 50, "retry": {"pacing": {"tokens_per_min": 190_000}},
        "tokens": {"input": 500, "output": 200, "max_tokens": 2000}});
    let provider = json!({"rate_limit": {"tokens_per_min": 200_000, "reserve_max_tokens": true}});
    let direct = pair(client.clone(), provider.clone());
    let via_gateway = pair(client, json!({"calls": [{"target": "llm"}]})).and("services.llm", provider);
    for scenario in [direct, via_gateway] {
        let report = scenario.and("duration_s", 3000).run();
        assert_eq!((report.succeeded, report.attempts), (500, 500));
        assert_near(report.finish_seconds, 499.0 * 2500.0 / 190_000.0 * 60.0, 1.0);
    }
}
