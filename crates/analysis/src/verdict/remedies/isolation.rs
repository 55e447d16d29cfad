//! Breakers, bulkheads and connection pools: what keeps a slow service from holding its callers.

use retry_storm_engine::scenario::{BreakerMode, WhenFull};
use serde_json::{Value, json};

use super::Ideas;
use super::queues::{Tier, get_generous_concurrency, list_values};
use crate::changes::{Set, plain};
use crate::shape::Caller;
use crate::words::{list, quoted};

const BREAKER_COST: &str = "while it is open, calls fail that might have succeeded";

/// Sets `key` in the caller's main layer. A caller without one gets a single attempt.
fn set_in_main_layer(caller: &Caller, key: &str, value: Value) -> (String, Value) {
    match caller.main_layer() {
        Some(layer) => (layer.key(key), value),
        None => (caller.path.clone(), json!({"max_attempts": 1, key: value})),
    }
}

fn add_breakers<'a>(callers: impl Iterator<Item = &'a Caller>) -> Set {
    let has_breaker = |caller: &&Caller| {
        let mut breakers = caller.layers.iter().filter_map(|layer| layer.policy.breaker.as_ref());
        breakers.any(|breaker| breaker.mode != Some(BreakerMode::Off))
    };
    let breaker = json!({"failure_percent": 50, "open_s": 5, "mode": "all"});
    callers
        .filter(|caller| !has_breaker(caller))
        .map(|caller| set_in_main_layer(caller, "breaker", breaker.clone()))
        .collect()
}

impl Ideas<'_> {
    fn get_instance_count(&self, caller: &Caller) -> f64 {
        let count = match caller.is_client {
            true => self.scenario.clients[&caller.name].instances,
            false => self.scenario.services[&caller.name].replicas,
        };
        count.unwrap_or(1).into()
    }

    /// A breaker and a bulkhead on the calls into the tier.
    pub(super) fn add_isolation(&mut self, tier: &Tier) {
        if self.scenario.has_only_batches() || !crate::shape::has_limits(self.scenario) {
            return;
        }
        let find_backlog = |caller: &Caller| tier.iter().find(|backlog| backlog.service == caller.target);
        let callers = || self.callers.iter().filter(|caller| find_backlog(caller).is_some());
        let names: Vec<String> = tier.iter().map(|backlog| quoted(&backlog.service)).collect();
        let calls = if self.scenario.services.len() > 1 {
            format!(" on calls to {}", list(&names))
        } else {
            String::new()
        };
        let breakers = add_breakers(callers());
        let bulkheads: Set = callers()
            .filter_map(|caller| {
                let pool = caller.layers.iter().find(|layer| layer.policy.concurrency_limit.is_some());
                let max = get_generous_concurrency(
                    find_backlog(caller)?.normal_busy / self.get_instance_count(caller),
                );
                pool.is_none().then(|| {
                    set_in_main_layer(
                        caller,
                        "concurrency_limit",
                        json!({"max": plain(max), "when_full": "reject"}),
                    )
                })
            })
            .collect();
        self.add("add_breaker", format!("a circuit breaker{calls}"), breakers, BREAKER_COST);
        let name = format!("a bulkhead{calls} that refuses calls beyond the normal concurrency");
        self.add("bulkhead", name, bulkheads, "a larger burst is refused");
    }

    pub(super) fn add_breaker_everywhere(&mut self) {
        if !self.scenario.has_only_batches() && self.run.abandoned > 0 {
            let name =
                if self.callers.len() > 1 { "a circuit breaker on every call" } else { "a circuit breaker" };
            self.add("add_breaker", name, add_breakers(self.callers.iter()), BREAKER_COST);
        }
    }

    /// A `concurrency_limit` is a connection pool: it can be too small, or hold callers while it is full.
    pub(super) fn add_larger_pools(&mut self) {
        let pools =
            || self.layers().filter_map(|layer| Some((layer, layer.policy.concurrency_limit.as_ref()?)));
        let larger: Set = pools()
            .filter_map(|(layer, pool)| {
                Some((layer.key("concurrency_limit.max"), plain(3.0 * f64::from(pool.max?))))
            })
            .collect();
        let failing_fast: Set = pools()
            .filter(|(_, pool)| pool.when_full != Some(WhenFull::Reject) && !self.scenario.has_only_batches())
            .map(|(layer, _)| (layer.key("concurrency_limit.when_full"), json!("reject")))
            .collect();
        let name = format!("raising the pool's concurrency limit to {}", list_values(&larger, "max"));
        self.add("larger_pool", name, larger, "the service behind it must accept that many connections");
        self.add(
            "bulkhead",
            "refusing calls while the pool is full",
            failing_fast,
            "a larger burst is refused",
        );
    }
}
