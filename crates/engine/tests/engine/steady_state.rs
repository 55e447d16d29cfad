//! An outcome must not depend on `duration_s`. Each expected value is the steady state's, by arithmetic.

use retry_storm_engine::Outcome::{self, *};
use retry_storm_engine::{Document, presets};
use serde_json::{Value, json};

use crate::{Steps, assert_near, pair};

#[track_caller]
fn assert_outcome_at_any_duration(scenario: &Document, expected: Outcome) {
    for duration_s in [40, 60, 300, 1500] {
        let outcome = scenario.clone().and("duration_s", duration_s).run().outcome;
        assert_eq!(outcome, expected, "duration_s={duration_s}: {}", scenario.0);
    }
}

fn create_limited(client: Value, rate_limit: &Value) -> Document {
    pair(client, json!({"work": {"mean_ms": 50}, "rate_limit": rate_limit}))
        .and("clients.app.tokens", json!({"input": 100}))
}

#[test]
fn an_initial_allowance_does_not_hide_demand_above_a_limit() {
    // Each sustains 60 requests a second.
    let limits = [
        json!({"requests_per_min": 3600}),
        json!({"tokens_per_min": 360_000}),
        json!({"rps": 60, "burst": 100_000}),
        json!({"requests_per_day": 60 * 86_400}),
        json!({"rps": 500, "tokens_per_day": 6000 * 86_400}),
    ];
    for limit in &limits {
        for (rps, expected) in [(100, Overloaded), (50, Healthy)] {
            assert_outcome_at_any_duration(&create_limited(json!({"rps": rps}), limit), expected);
            let fleet = json!({"users": rps, "think_ms": 950});
            assert_outcome_at_any_duration(&create_limited(fleet, limit), expected);
        }
        let demand = create_limited(json!({"rps": 100}), limit).run().services["api"].limit_demand.unwrap();
        assert_near(demand.demand_rps, 100.0, 1e-6);
        assert_near(demand.sustained_rps, 60.0, 1e-6);
    }
}

#[test]
fn a_limit_in_a_deeper_tier_is_overloaded_with_or_without_a_fault() {
    let scenario = pair(json!({"rps": 40}), json!({"calls": [{"target": "db"}, {"target": "db"}]}))
        .and("services.db", json!({"rate_limit": {"requests_per_min": 3600}}));
    assert_outcome_at_any_duration(&scenario, Overloaded);
    assert_outcome_at_any_duration(&scenario.fault(10.0, 2.0, json!({"pause": true})), Overloaded);
}

#[test]
fn a_retry_budget_that_starts_full_does_not_hide_permanent_failures() {
    // 20% of attempts fail. Retries spend 25 tokens a second, so the budget lasts 200 s.
    let retry = json!({"max_attempts": 5, "budget": {"kind": "tokens", "capacity": 5000}});
    assert_outcome_at_any_duration(
        &pair(json!({"rps": 100, "retry": retry}), json!({})).always_failing(20),
        Overloaded,
    );
}

#[test]
fn a_cache_that_starts_warm_does_not_hide_its_steady_miss_rate() {
    // An entry is requested 0.27 times per TTL, so 81% of requests miss: 81/s against a capacity of 50.
    let cache = json!({"hit_percent": 90, "entries": 100_000, "ttl_s": 300});
    let service = json!({"workers": 1, "work": {"mean_ms": 20}, "queue_size": 20, "cache": cache});
    assert_outcome_at_any_duration(&pair(json!({"rps": 100}), service), Overloaded);
}

#[test]
fn a_slow_drain_reports_its_recovery_time_at_any_duration() {
    // A 10 s pause at 90% load leaves 90 s of backlog.
    let scenario = pair(
        json!({"rps": 90, "arrivals": "even"}),
        json!({"workers": 1, "work": {"mean_ms": 10}}),
    )
    .fault(20.0, 10.0, json!({"pause": true}));
    for (duration_s, expected) in [(31, Draining), (60, Draining), (300, Recovered)] {
        let report = scenario.clone().and("duration_s", duration_s).run();
        assert_eq!((report.outcome, report.extended_duration_s.is_some()), (expected, expected == Draining));
        assert_near(report.recovery_seconds.unwrap(), 90.0, 1.5);
    }
}

#[test]
fn a_warming_cache_is_not_stuck() {
    let scenario = presets::find("Cold cache").unwrap().and("services.db.queue_size", 50);
    let scenario = scenario.and("services.db.cache.entries", 50_000);
    let (short, long) = (scenario.run(), scenario.and("duration_s", 600).run());
    assert_eq!((short.outcome, long.outcome), (Draining, Recovered));
    assert_near(short.recovery_seconds.unwrap(), long.recovery_seconds.unwrap(), 10.0);
}

#[test]
fn a_drain_that_outlasts_the_extension_is_undecided() {
    // The backlog of 60 s drains at 0.1% of the load, which takes 60,000 s.
    let scenario =
        pair(json!({"rps": 999, "arrivals": "even"}), json!({"workers": 1, "work": {"mean_ms": 1}}));
    let report = scenario.and("duration_s", 100).fault(20.0, 60.0, json!({"pause": true})).run();
    assert_eq!((report.outcome, report.recovery_seconds), (Undecided, None));
}

#[test]
fn an_unfinished_batch_beside_steady_traffic_is_no_overload() {
    let batch = json!({"target": "api", "requests": 1000, "concurrency": 1});
    let scenario = pair(json!({"rps": 10}), json!({"workers": 100, "work": {"mean_ms": 500}}));
    let report = scenario.and("clients.job", batch).run();
    assert_eq!((report.outcome, report.clients["job"].outcome), (Healthy, Partial));
    assert_eq!(report.amplification_factor, 1.0);
}

#[test]
fn a_batch_that_empties_a_shared_bucket_after_the_run_is_an_overload() {
    // 50/s and 40/s against 60/s empty the bucket after 120 s.
    let batch =
        json!({"target": "api", "requests": 1_000_000, "concurrency": 2, "retry": {"backoff": "fixed"}});
    let scenario = create_limited(json!({"rps": 50}), &json!({"requests_per_min": 3600}));
    assert_eq!(scenario.and("clients.job", batch).and("drain_s", 0).run().outcome, Overloaded);
}

#[test]
fn a_window_with_a_fractional_allowance_admits_its_rate_and_no_more() {
    for (baseline_rps, capacity_rps) in [(4.0, 5.0), (0.9, 1.0), (14.0, 15.0), (23.0, 23.0), (30.0, 12.5)] {
        let short_form = json!({"baseline_rps": baseline_rps, "server_capacity_rps": capacity_rps,
            "outage_failure_percent": 0, "max_attempts": 1});
        let expected = 60.0 * f64::min(baseline_rps, capacity_rps);
        assert_near(Document(short_form).run().succeeded as f64, expected, 1.0);
    }
}
