//! Changes to retry policies: attempts, waits, timeouts, budgets and keys.

use retry_storm_engine::BackoffPolicy;
use retry_storm_engine::scenario::{BudgetKind, Limit, RetryAfter};
use serde_json::json;

use super::{Ideas, JITTER, NO_RETRIES};
use crate::changes::{Set, plain};
use crate::shape::{self, Caller, Layer};
use crate::words::milliseconds;

impl Ideas<'_> {
    pub(super) fn fewer_retries(&mut self) {
        let none = self.where_retrying("max_attempts", |_| Some(json!(1)));
        self.add(NO_RETRIES, "turning retries off", none, "every transient error reaches a caller");
        let two = self.where_retrying("max_attempts", |layer| (layer.attempts() > 2.0).then_some(json!(2)));
        self.add("two_attempts", "stopping at two attempts", two, "");
        let retries_below = |caller: &Caller| {
            shape::callers_below(&self.callers, caller)
                .iter()
                .any(|below| below.layers.iter().any(Layer::retries))
        };
        let mut outer = Set::new();
        for caller in &self.callers {
            let retrying = caller.layers.iter().rev().filter(|layer| layer.retries());
            outer.extend(
                retrying
                    .skip(usize::from(!retries_below(caller)))
                    .map(|layer| (layer.key("max_attempts"), json!(1))),
            );
        }
        self.add("one_layer", "retrying only in the innermost layer", outer, "");
    }

    pub(super) fn longer_waits(&mut self) {
        let jitter = self.each_retrying(|layer| match layer.policy.backoff {
            _ if layer.has_jitter() || layer.policy.hedge.is_some() => Vec::new(),
            Some(BackoffPolicy::Immediate) => vec![("backoff", json!("full_jitter"))],
            // Full jitter halves the mean wait, and the test is of jitter alone.
            _ => vec![("jitter_low_percent", json!(0)), ("jitter_high_percent", json!(200))],
        });
        let waits_now = jitter.keys().all(|path| !path.ends_with(".backoff"));
        self.add(JITTER, if waits_now { "adding jitter" } else { "backoff with jitter" }, jitter, "");
        let longer = self.each_retrying(|layer| {
            let base_ms = 4.0 * layer.policy.base_ms.unwrap_or(0.0);
            let cap_ms = layer.policy.cap_ms.and_then(Limit::usual).map(|cap| ("cap_ms", plain(4.0 * cap)));
            let waits = layer.policy.backoff != Some(BackoffPolicy::Immediate) && base_ms > 0.0;
            [("base_ms", plain(base_ms))].into_iter().chain(cap_ms).filter(|_| waits).collect()
        });
        self.add("longer_waits", "a backoff four times as long", longer, "");
        let timed = self
            .layers()
            .filter_map(|layer| Some((layer.key("timeout_ms"), plain(4.0 * layer.timeout_ms()?))));
        let timeouts: Set = timed.filter(|_| self.run.wasted > 0).collect();
        let name = match timeouts.values().collect::<Vec<_>>()[..] {
            [only] => format!("a timeout of {}", milliseconds(only.as_f64().unwrap_or(0.0))),
            _ => "making timeouts four times as long".into(),
        };
        self.add("longer_timeout", name, timeouts, "callers are held longer when the service hangs");
        if self.run.abandoned > 0
            && self.run.abandon_reason == Some(retry_storm_engine::report::AbandonReason::Exhausted)
        {
            self.more_attempts();
        }
        self.hints();
    }

    fn more_attempts(&mut self) {
        let (mut doubled, mut added) = (Set::new(), Set::new());
        for caller in self.callers.iter().filter(|caller| caller.is_client) {
            match caller.layers.iter().find(|layer| layer.retries()).or(caller.main_layer()) {
                Some(layer) if layer.attempts().is_infinite() => {}
                Some(layer) if layer.retries() => {
                    drop(doubled.insert(layer.key("max_attempts"), plain(2.0 * layer.attempts())))
                }
                layer => drop(added.insert(
                    format!("{}.max_attempts", layer.map_or(&caller.path, |layer| &layer.path)),
                    json!(3),
                )),
            }
        }
        self.add("more_attempts", "doubling the attempts", doubled, "");
        self.add("add_retries", "allowing the client three attempts", added, "");
    }

    fn hints(&mut self) {
        let limits = self.scenario.services.values().filter_map(|service| service.rate_limit.as_ref());
        let sends_hints = self.scenario.faults.values().any(|fault| fault.retry_after_s.is_some())
            || (self.run.rate_limited > 0 && limits.into_iter().any(|limit| limit.retry_after == Some(true)));
        let obeyed = self.each_retrying(|layer| {
            let obeys = matches!(layer.policy.retry_after, Some(RetryAfter::Floor | RetryAfter::Exact));
            let spreads = layer.policy.retry_after_jitter_percent.is_some_and(|percent| percent > 0.0);
            let both = [("retry_after", json!("floor")), ("retry_after_jitter_percent", json!(50))];
            both.into_iter().filter(|_| sends_hints && !(obeys && spreads)).collect()
        });
        self.add("retry_after", "waiting out Retry-After plus up to half again", obeyed, "");
    }

    pub(super) fn guards(&mut self) {
        let lacks_budget = |layer: &Layer| {
            layer.policy.budget.as_ref().is_none_or(|budget| budget.kind != Some(BudgetKind::Ratio))
        };
        if !self.scenario.has_only_batches() {
            let budget = self.where_retrying("budget", |layer| {
                lacks_budget(layer).then(|| json!({"kind": "ratio", "percent": 10}))
            });
            self.add(
                "budget",
                "a retry budget of 10%",
                budget,
                "retries stop when more than about a tenth of requests need one",
            );
        }
        let tamed = self.where_retrying("breaker.failure_percent", |layer| {
            layer
                .policy
                .breaker
                .as_ref()?
                .failure_percent
                .filter(|percent| *percent < 50.0)
                .map(|_| json!(50))
        });
        self.add("breaker", "opening the breaker only at 50% failures", tamed, "");
        let keys =
            self.where_retrying("idempotency_key", |_| (self.run.duplicates > 0).then_some(json!(true)));
        if self.scenario.services.keys().any(|name| shape::receives_writes(self.scenario, name)) {
            self.add(
                "idempotency_key",
                "an idempotency key",
                keys,
                "the service must store each key and its answer",
            );
        }
    }
}
