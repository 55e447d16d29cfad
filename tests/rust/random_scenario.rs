//! Small valid scenarios that mix every mechanism, the same for a given seed.

use retry_storm_engine::random::Random;
use retry_storm_engine::{BackoffPolicy, Document, profiles};
use serde_json::{Value, json};

use crate::dice::Dice;

impl Dice {
    fn policy(&mut self) -> Value {
        if self.chance(0.15) {
            let profile = &profiles::all()[self.below(profiles::all().len())];
            return json!({"profile": profile.name, "max_attempts": 3});
        }
        let kinds = json!(BackoffPolicy::ALL);
        self.object(json!({"max_attempts": [1, 2, 2, 3], "backoff": kinds, "base_ms": [0, 10, 100, 1000]}), 0.2, json!({
            "timeout_ms": [1, 10, 100, 500, 600000], "deadline_ms": [10, 100, 1000, 5000], "deadline_mode": ["skip"],
            "cap_ms": [0, 200, "unlimited"], "factor": [1, 3], "jitter_add_ms": [50], "jitter_low_percent": [50],
            "sleep_after_last": [true], "first_retry_immediate": [true], "idempotency_key": [true, "per_call"],
            "retry_on": [["any"], ["timeout"], ["5xx", "409", 429]], "never_retry_on": [["quota"]],
            "retry_after": ["exact", "ceiling", "ignore"], "retry_after_jitter_percent": [20],
            "hedge": [{"delay_ms": 0}, {"delay_ms": 10}, {"delay_ms": 100}],
            "pacing": [{"rps": 20}, {"rps": 100, "burst": 10}, {"tokens_per_min": 600000}],
            "concurrency_limit": [{"max": 1}, {"max": 5}, {"max": 3, "when_full": "reject"}],
            "breaker": [
                {"min_calls": 5, "open_s": 0.5, "probes": 2}, {"window_calls": 10, "open_s": 1},
                {"mode": "retries_only", "failure_percent": 10},
            ],
            "budget": [
                {"kind": "tokens", "capacity": 5, "success_credit": 0.1, "refund_on_success": true},
                {"kind": "ratio", "percent": 10, "window_s": 1}, {"kind": "grpc"}, {"kind": "concurrent", "min": 1},
            ],
        }))
    }

    fn retry(&mut self) -> Value {
        let layers = [0, 1, 1, 1, 2, 3][self.below(6)];
        (0..layers).map(|_| self.policy()).collect()
    }

    fn client(&mut self, target: String) -> Value {
        let mut client = match self.below(5) {
            0 => self.object(
                json!({"users": [1, 20], "think_ms": [50, 500]}),
                0.3,
                json!({"start_spread_s": [2]}),
            ),
            1 => self.object(
                json!({"requests": [1, 40, 200]}),
                0.5,
                json!({"concurrency": [1, 7], "start_spread_s": [1]}),
            ),
            2 => {
                let points = json!([{"at_s": 1, "rps": 0}, {"at_s": 3, "rps": 80}, {"at_s": 3, "rps": 40}, {"at_s": 6, "rps": 5}]);
                json!({"traffic": {"points": points, "shape": self.pick(json!(["steps", "ramps"]))}})
            }
            _ => self.object(
                json!({"rps": [0, 0.5, 5, 50, 100], "arrivals": ["poisson", "even"]}),
                0.0,
                json!({}),
            ),
        };
        let spread = json!({"input": {"dist": "exponential", "mean": 300}, "output": {"dist": "lognormal", "median": 50, "p99": 400}, "max_tokens": 200});
        let more = self.object(json!({}), 0.3, json!({
            "instances": [2, 50], "start_s": [0.5, 4], "method": ["post"], "tokens": [{"input": 100, "output": 20}, spread],
        }));
        merge(&mut client, more);
        merge(&mut client, json!({"target": target, "retry": self.retry()}));
        client
    }

    fn service(&mut self, callees: &[String]) -> Value {
        let work = json!([
            {}, {"mean_ms": 10}, {"mean_ms": 100}, {"dist": "exponential", "mean_ms": 20},
            {"dist": "lognormal", "median_ms": 10, "p99_ms": 300, "per_output_token_ms": 0.5},
        ]);
        let mut service = self.object(json!({"work": work, "rtt_ms": [0, 0, 1, 10]}), 0.25, json!({
            "queue_size": [0, 5, 100], "queue_order": ["lifo", "adaptive_lifo"], "drop_expired": [true],
            "min_time_left_ms": [20], "cancel_abandoned": [true], "contention": [true], "replicas": [2, 3],
            "balance": ["random", "least_loaded"], "parallel_calls": [true], "propagate_deadline": [true],
            "slowdown": [{"above_concurrency": 2, "percent_each": 10}], "price": [{"input_per_mtok": 3, "output_per_mtok": 15}],
            "cache": [{"entries": 20}, {"entries": 50, "hit_percent": 100, "ttl_s": 1}],
            "rate_limit": [
                {"rps": 40, "retry_after": true}, {"rps": 3, "window_ms": 100, "retry_after": true}, {"rps": 50, "window_ms": 1000},
                {"requests_per_min": 600, "tokens_per_min": 50000, "count_refused": true, "reserve_max_tokens": true, "retry_after": true},
                {"requests_per_day": 100},
            ],
        }));
        if self.chance(0.7) {
            let autoscale = json!([{"max_replicas": 6, "every_s": 0.5, "delay_s": 1, "min_replicas": 1}]);
            let more = self.object(
                json!({"workers": [1, 2, 10]}),
                0.2,
                json!({"shed_retries_at_queue": [0, 3], "autoscale": autoscale}),
            );
            merge(&mut service, more);
        }
        let calls = if callees.is_empty() { 0 } else { self.below(3) };
        service["calls"] = (0..calls)
            .map(|_| json!({"target": callees[self.below(callees.len())], "retry": self.policy()}))
            .collect();
        service
    }

    fn fault(&mut self, client: &str, name: &str, service: &Value) -> Value {
        let mut fault = match self.below(8) {
            0 => json!({"target": client, "load_factor": self.pick(json!([0, 0.5]))}),
            1 => json!({"target": name, "pause": true}),
            2 => json!({"target": name, "restart": true, "replicas": 1}),
            3 => json!({"target": name, "slow_factor": self.pick(json!([0, 3, 20]))}),
            4 if service.get("workers").is_some() => {
                json!({"target": name, "capacity_percent": self.pick(json!([0, 35, 200]))})
            }
            5 if service.get("cache").is_some() => json!({"target": name, "flush_cache": true}),
            _ => self.object(
                json!({"target": [name], "fail_percent": [30, 100]}),
                0.3,
                json!({
                    "status": [400, 429], "retry_after_s": [0, 1.5, "until_end"], "after_work": [true],
                }),
            ),
        };
        let timing = self.object(
            json!({"at_s": [0, 1, 2.05, 6, 100], "for_s": [0, 0.5, 2, 1000]}),
            0.1,
            json!({"remedy": [true]}),
        );
        merge(&mut fault, timing);
        fault
    }
}

fn merge(object: &mut Value, more: Value) {
    more.as_object().into_iter().flatten().for_each(|(key, value)| object[key] = value.clone());
}

pub fn random_scenario(seed: u32) -> Document {
    let mut dice = Dice(Random::new(seed, "scenario", ""));
    let mut scenario = dice.object(
        json!({"seed": [seed], "duration_s": [0.05, 3, 8, 12.34]}),
        0.5,
        json!({"drain_s": [0, 1, 30]}),
    );
    let names: Vec<String> = (0..1 + dice.below(3)).map(|index| format!("s{index}")).collect();
    for (index, name) in names.iter().enumerate() {
        scenario["services"][name] = dice.service(&names[index + 1..]);
    }
    for index in 0..1 + dice.below(2) {
        let target = names[dice.below(names.len()) * index].clone();
        scenario["clients"][format!("c{index}")] = dice.client(target);
    }
    for index in 0..dice.below(4) {
        let name = &names[dice.below(names.len())];
        scenario["faults"][format!("f{index}")] = dice.fault("c0", name, &scenario["services"][name]);
    }
    Document(scenario)
}
