//! Scenarios such as users write, with loads on both sides of their tipping points. The same for a given index.

use retry_storm_engine::Document;
use retry_storm_engine::random::Random;
use serde_json::{Value, json};

use crate::dice::Dice;

const FAMILIES: [fn(&mut Dice) -> Value; 9] = [
    generate_single_service,
    generate_tiers,
    generate_fleet,
    generate_llm_batch,
    generate_cache,
    generate_rate_limited,
    generate_ramp,
    generate_llm_users,
    generate_herd,
];

/// Consecutive indices take the families in turn.
pub fn generate_realistic_scenario(index: u32) -> Document {
    let mut dice = Dice(Random::new(index, "realistic scenario", ""));
    Document(FAMILIES[index as usize % FAMILIES.len()](&mut dice))
}

fn generate_policy(dice: &mut Dice, work_ms: f64) -> Value {
    let mut policy = dice.object(
        json!({"max_attempts": [1, 2, 3, 3, 5], "backoff": ["immediate", "exponential", "full_jitter", "equal_jitter"],
            "base_ms": [25, 100, 200, 1000]}),
        0.15,
        json!({"budget": [{"kind": "ratio", "percent": 20}, {"kind": "grpc"}, {"kind": "tokens", "capacity": 500, "success_credit": 0.1}],
            "breaker": [{"open_s": 5}, {"open_s": 30}]}),
    );
    policy["timeout_ms"] = json!((work_ms * dice.pick_number(&[10.0, 20.0, 50.0])).round());
    policy
}

/// A service that `rps` keeps 30% to 90% busy, and its mean work time.
fn generate_service(dice: &mut Dice, rps: f64) -> (Value, f64) {
    let workers = dice.pick_number(&[2.0, 4.0, 8.0, 16.0]);
    let work_ms = (1e3 * dice.draw_between(0.3, 0.9) * workers / rps).round().max(1.0);
    let mut service = dice.object(
        json!({}),
        0.3,
        json!({"queue_size": [20, 100, 1000], "drop_expired": [true, false], "queue_order": ["fifo", "fifo", "adaptive_lifo"]}),
    );
    service["workers"] = json!(workers);
    service["work"] = dice.pick(json!([
        {"mean_ms": work_ms},
        {"dist": "exponential", "mean_ms": work_ms},
        {"dist": "lognormal", "median_ms": 0.8 * work_ms, "p99_ms": 3.8 * work_ms},
    ]));
    (service, work_ms)
}

fn generate_fault(dice: &mut Dice, target: &str) -> Value {
    let mut fault =
        dice.pick(json!([{"pause": true}, {"slow_factor": 3}, {"fail_percent": 100}, {"fail_percent": 30}]));
    (fault["target"], fault["at_s"]) = (json!(target), dice.pick(json!([10, 20])));
    fault["for_s"] = dice.pick(json!([1, 3, 10, 20]));
    fault
}

fn generate_single_service(dice: &mut Dice) -> Value {
    let rps = dice.pick_number(&[30.0, 100.0, 300.0]);
    let (service, work_ms) = generate_service(dice, rps);
    let mut scenario = json!({
        "duration_s": dice.pick(json!([60, 120, 180])),
        "clients": {"app": {"target": "api", "rps": rps, "retry": generate_policy(dice, work_ms)}},
        "services": {"api": service},
        "faults": {"incident": generate_fault(dice, "api")},
    });
    if dice.chance(0.25) {
        scenario["faults"]["flaky"] = json!({"target": "api", "at_s": 0, "for_s": 1e6, "fail_percent": 2});
    }
    scenario
}

fn generate_tiers(dice: &mut Dice) -> Value {
    let rps = dice.pick_number(&[30.0, 100.0]);
    let (database, work_ms) = generate_service(dice, rps);
    let mut inner_policy = generate_policy(dice, work_ms);
    if dice.chance(0.3) {
        inner_policy["concurrency_limit"] =
            json!({"max": 2 * database["workers"].as_f64().unwrap_or(1.0) as u32});
    }
    let mut scenario = json!({
        "duration_s": dice.pick(json!([60, 120])),
        "clients": {"app": {"target": "api", "rps": rps, "retry": generate_policy(dice, 3.0 * work_ms)}},
        "services": {
            "api": {"workers": dice.pick(json!([50, 500])), "work": {"mean_ms": 2}, "calls": [{"target": "db", "retry": inner_policy}]},
            "db": database,
        },
        "faults": {"incident": generate_fault(dice, "db")},
    });
    if dice.chance(0.4) {
        let call = json!({"target": "api", "retry": generate_policy(dice, 2.0 * work_ms)});
        scenario["services"]["edge"] = json!({"workers": 200, "queue_size": 200, "calls": [call]});
        scenario["clients"]["app"]["target"] = json!("edge");
    }
    scenario
}

fn generate_fleet(dice: &mut Dice) -> Value {
    let mut scenario = generate_single_service(dice);
    let client = &mut scenario["clients"]["app"];
    let think_s = dice.pick_number(&[2.0, 10.0]);
    (client["users"], client["think_ms"]) =
        (json!(client["rps"].take().as_f64().map(|rps| rps * think_s)), json!(1e3 * think_s));
    scenario
}

fn generate_cache(dice: &mut Dice) -> Value {
    let (rps, hit_percent) = (dice.pick_number(&[30.0, 300.0]), dice.pick_number(&[50.0, 80.0, 90.0]));
    let (mut service, work_ms) = generate_service(dice, rps * (1.0 - hit_percent / 100.0));
    service["cache"] = json!({"hit_percent": hit_percent, "entries": rps * dice.pick_number(&[5.0, 30.0])});
    json!({
        "duration_s": dice.pick(json!([60, 120])),
        "clients": {"app": {"target": "db", "rps": rps, "retry": generate_policy(dice, work_ms)}},
        "services": {"db": service},
        "faults": {"flush": {"target": "db", "at_s": 10, "for_s": dice.pick(json!([1, 10])), "flush_cache": true}},
    })
}

fn generate_rate_limited(dice: &mut Dice) -> Value {
    let rps = dice.pick_number(&[20.0, 100.0]);
    let limit_rps = (rps * dice.draw_between(0.7, 2.0)).round();
    let limit = dice.pick(json!([
        {"requests_per_min": 60.0 * limit_rps},
        {"rps": limit_rps, "burst": 30.0 * limit_rps, "retry_after": true},
        {"rps": limit_rps, "count_refused": true},
        {"rps": 3.0 * limit_rps, "requests_per_day": 86_400.0 * limit_rps},
    ]));
    json!({
        "clients": {"app": {"target": "api", "rps": rps, "retry": generate_policy(dice, 50.0)}},
        "services": {"api": {"work": {"mean_ms": 50}, "rate_limit": limit}},
        "faults": {"surge": {"target": "app", "at_s": 10, "for_s": dice.pick(json!([1, 10])), "load_factor": 3}},
    })
}

fn generate_ramp(dice: &mut Dice) -> Value {
    let mut scenario = generate_single_service(dice);
    let (end_s, rps) = (scenario["duration_s"].clone(), scenario["clients"]["app"]["rps"].take());
    let points = json!([{"at_s": 0, "rps": rps.as_f64().map(|rps| rps / 3.0)}, {"at_s": end_s, "rps": rps}]);
    scenario["clients"]["app"]["traffic"] = json!({"points": points, "shape": "ramps"});
    if dice.chance(0.4) {
        scenario["services"]["api"]["autoscale"] =
            json!({"max_replicas": 4, "delay_s": dice.pick(json!([10, 60]))});
    }
    scenario
}

fn generate_provider(dice: &mut Dice) -> Value {
    let limit = dice.object(
        json!({"tokens_per_min": [30_000, 200_000, 450_000], "requests_per_min": [60, 500, 5000], "retry_after": [true, false]}),
        0.25,
        json!({"reserve_max_tokens": [true], "rps": [50], "requests_per_day": [100_000]}),
    );
    json!({"work": {"mean_ms": dice.pick(json!([300, 2000])), "per_output_token_ms": 10}, "rate_limit": limit})
}

fn generate_tokens(dice: &mut Dice) -> Value {
    dice.object(
        json!({"input": [300, 1000, 2500], "max_tokens": [1500, 4000],
            "output": [200, {"dist": "lognormal", "median": 250, "p99": 1000}, {"dist": "exponential", "mean": 400}]}),
        0.0,
        json!({}),
    )
}

fn generate_llm_batch(dice: &mut Dice) -> Value {
    let batch = json!({"target": "llm", "requests": dice.pick(json!([200, 1000])), "concurrency": dice.pick(json!([4, 16, 64])),
        "tokens": generate_tokens(dice), "retry": "openai-python"});
    json!({"duration_s": dice.pick(json!([300, 1800])), "clients": {"job": batch}, "services": {"llm": generate_provider(dice)}})
}

fn generate_llm_users(dice: &mut Dice) -> Value {
    let users = json!({"target": "llm", "users": dice.pick(json!([10, 50, 200])), "think_ms": 20_000,
        "tokens": generate_tokens(dice), "retry": "openai-python"});
    json!({"duration_s": dice.pick(json!([60, 300])), "clients": {"chat": users}, "services": {"llm": generate_provider(dice)}})
}

fn generate_herd(dice: &mut Dice) -> Value {
    let retry = dice.object(
        json!({"max_attempts": [4, 6, 8], "backoff": ["exponential", "full_jitter", "decorrelated_jitter"], "base_ms": [200, 1000]}),
        0.0,
        json!({}),
    );
    let service = json!({"workers": 20, "work": {"dist": "exponential", "mean_ms": 100}, "queue_size": dice.pick(json!([20, 100]))});
    json!({"clients": {"app": {"target": "api", "requests": dice.pick(json!([300, 1000])), "retry": retry}}, "services": {"api": service}})
}
