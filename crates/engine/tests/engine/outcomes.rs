//! Each system is built so that theory says how it ends, and is judged from 5 to 50,000 requests a second.

use retry_storm_engine::Document;
use retry_storm_engine::Outcome::{self, *};
use serde_json::{Value, json};

use crate::{Steps, assert_near, pair};

/// A service that the load keeps `busy`, and callers who wait 20 work times, or a second if that is longer.
fn system(rps: f64, busy: f64, attempts: u32) -> Document {
    let workers = (rps / 100.0).ceil();
    let work_ms = 1e3 * busy * workers / rps;
    let retry = json!({"max_attempts": attempts, "backoff": "immediate", "timeout_ms": f64::max(1e3, 20.0 * work_ms)});
    pair(
        json!({"rps": rps, "retry": retry}),
        json!({"workers": workers, "work": {"dist": "exponential", "mean_ms": work_ms}, "rtt_ms": 1}),
    )
}

/// The outcome must hold for nine seeds in ten at every rate.
#[track_caller]
fn assert_outcome(expected: Outcome, build: impl Fn(f64) -> Document) {
    for (rps, seeds) in [(5.0, 60), (100.0, 20), (2000.0, 2), (50_000.0, 1)] {
        let scenario = build(rps).and("drain_s", 0);
        let outcomes: Vec<Outcome> =
            (1..=seeds).map(|seed| scenario.clone().and("seed", seed).run().outcome).collect();
        let wrong: Vec<&Outcome> = outcomes.iter().filter(|outcome| **outcome != expected).collect();
        assert!(
            10 * wrong.len() <= seeds,
            "at {rps}/s, {} of {seeds} were not {expected:?}: {wrong:?}",
            wrong.len()
        );
    }
}

fn pause() -> Value {
    json!({"pause": true})
}

#[test]
fn noise_is_not_harm() {
    assert_outcome(Healthy, |rps| system(rps, 0.75, 3));
    assert_outcome(Healthy, |rps| system(rps, 0.75, 3).fault(20.0, 20.0, json!({"slow_factor": 1.01})));
    assert_outcome(Healthy, |rps| {
        system(rps, 0.4, 4).always_failing(30).fault(20.0, 20.0, json!({"slow_factor": 1.01}))
    });
}

#[test]
fn a_short_outage_with_room_to_spare_is_recovered_from() {
    assert_outcome(Recovered, |rps| system(rps, 0.3, 2).fault(20.0, 5.0, pause()));
    assert_outcome(Recovered, |rps| system(rps, 0.5, 3).fault(1.0, 3.0, json!({"fail_percent": 100})));
}

#[test]
fn a_backlog_that_falls_is_draining_with_or_without_retries() {
    // 40 s of arrivals drain at a quarter of the arrival rate, which takes 160 s.
    assert_outcome(Draining, |rps| system(rps, 0.8, 1).and("duration_s", 130).fault(15.0, 40.0, pause()));
    // Doubled, this load is still only 70% of capacity.
    assert_outcome(Draining, |rps| system(rps, 0.35, 2).and("duration_s", 110).fault(15.0, 40.0, pause()));
}

#[test]
fn retries_that_hold_load_above_capacity_are_stuck_whether_or_not_the_queue_is_bounded() {
    let stormy = |rps| system(rps, 0.7, 3).and("duration_s", 80).fault(15.0, 15.0, pause());
    assert_outcome(Stuck, stormy);
    assert_outcome(Stuck, |rps| stormy(rps).and("services.api.queue_size", rps * 10.0));
}

#[test]
fn trouble_that_needs_no_fault_is_an_overload() {
    let patient = |rps| system(rps, 1.15, 1).and("clients.app.retry", Value::Null);
    assert_outcome(Overloaded, patient);
    assert_outcome(Overloaded, |rps| patient(rps).fault(20.0, 2.0, pause()));
    assert_outcome(Overloaded, |rps| system(rps, 0.3, 1).always_failing(15));
}

#[test]
fn slow_work_and_rising_traffic_are_no_overload() {
    let long_work = json!({"work": {"mean_ms": 45_000}});
    assert_eq!(pair(json!({"rps": 500}), long_work).run().outcome, Healthy);
    let ramp = json!({"points": [{"at_s": 0, "rps": 10}, {"at_s": 60, "rps": 3000}], "shape": "ramps"});
    let rising =
        pair(json!({"traffic": ramp, "retry": {}}), json!({"work": {"mean_ms": 2000}})).always_failing(10);
    assert_eq!(rising.run().outcome, Healthy);
    assert_eq!(rising.fault(15.0, 3.0, json!({"fail_percent": 100})).run().outcome, Recovered);
}

#[test]
fn a_run_that_ends_inside_a_fault_says_so_and_one_that_ends_just_after_is_extended() {
    assert_outcome(FaultActive, |rps| system(rps, 0.5, 2).and("duration_s", 30).fault(20.0, 20.0, pause()));
    assert_outcome(Stuck, |rps| system(rps, 0.7, 3).and("duration_s", 33).fault(15.0, 15.0, pause()));
    // Callers return 600 s after they were refused, which is at most 600 s after the fault.
    let long_hint = json!({"fail_percent": 100, "retry_after_s": 600});
    let report = system(100.0, 0.4, 2).fault(20.0, 10.0, long_hint).run();
    assert_eq!(report.outcome, Draining);
    assert_near(report.recovery_seconds.unwrap(), 600.0, 3.0);
}

#[test]
fn recovery_is_the_time_that_the_backlog_takes_to_drain_even_in_a_long_run() {
    // A 10 s pause at half load leaves 10 s of catching up.
    for duration_s in [60, 20_000] {
        let scenario =
            system(100.0, 0.5, 1).and("clients.app.arrivals", "even").and("services.api.work.dist", "fixed");
        assert_near(
            scenario.and("duration_s", duration_s).fault(20.0, 10.0, pause()).run().recovery_seconds.unwrap(),
            10.0,
            0.25,
        );
    }
}

#[test]
fn a_remedy_ends_a_storm_without_restarting_the_clock() {
    let stormy = system(200.0, 0.7, 3).and("duration_s", 120).fault(15.0, 15.0, pause());
    let report = stormy.fault(60.0, 1.0, json!({"restart": true, "remedy": true})).run();
    assert_eq!(report.outcome, Recovered);
    assert_near(report.recovery_seconds.unwrap(), 31.0, 1.0);
}

#[test]
fn a_storm_that_returns_when_load_shedding_stops_is_not_a_recovery() {
    // Nobody waits during the pause, but the queue is still there after it.
    let stormy = system(200.0, 0.7, 3).and("duration_s", 150).fault(15.0, 15.0, pause());
    assert_eq!(
        stormy.fault(60.0, 10.0, json!({"target": "app", "load_factor": 0, "remedy": true})).run().outcome,
        Stuck
    );
}

#[test]
fn each_client_has_its_own_outcome_and_the_worst_counts() {
    let calm = json!({"target": "other", "rps": 50});
    let scenario = system(200.0, 0.7, 3).and("clients.calm", calm).and("services.other", json!({}));
    let report = scenario.fault(15.0, 15.0, pause()).run();
    assert_eq!(
        (report.outcome, report.clients["calm"].outcome, report.recovery_seconds),
        (Stuck, Healthy, None)
    );
}

#[test]
fn a_fleet_that_times_out_and_retries_can_be_stuck_too() {
    let retry = json!({"max_attempts": "unlimited", "backoff": "fixed", "timeout_ms": 1000});
    let fleet = pair(
        json!({"users": 1000, "think_ms": 10000, "retry": retry}),
        json!({"workers": 2, "work": {"mean_ms": 10}}),
    );
    assert_eq!(fleet.run().outcome, Healthy);
    assert_eq!(fleet.clone().and("duration_s", 120).fault(20.0, 10.0, pause()).run().outcome, Stuck);
    assert_eq!(
        fleet.and("clients.app.retry", Value::Null).fault(20.0, 10.0, pause()).run().outcome,
        Recovered
    );
}

#[test]
fn a_busy_systems_own_bad_moments_long_after_do_not_undo_a_recovery() {
    // At 93% load this short queue overflows now and then, and each time clears by itself.
    let retry = json!({"max_attempts": 5, "backoff": "immediate"});
    let busy = pair(
        json!({"rps": 20, "retry": retry}),
        json!({"workers": 1, "work": {"mean_ms": 46.5}, "queue_size": 11, "rtt_ms": 1}),
    );
    let scenario = busy.and("duration_s", 1500).fault(20.0, 5.0, pause());
    for seed in 1..=20 {
        let report = scenario.clone().and("seed", seed).run();
        assert!(
            report.recovery_seconds.is_some_and(|seconds| seconds < 60.0),
            "seed {seed}: {:?}",
            report.outcome
        );
    }
}
