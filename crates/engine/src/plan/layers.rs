//! Lays out each hop's retry layers, outermost first, and checks their policies.

use super::Planner;
use crate::policy::{FailureSet, RetryPolicy};
use crate::scenario::{Budget, BudgetKind, Either, Limit, Method, Policy, Retry, Trigger};
use crate::suggestion::describe_unknown;
use crate::time::Time;
use crate::{limits, profiles};

/// Who starts a call of a layer, and hears how it ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Caller {
    Client,
    OuterLayer,
    Service,
}

/// Which repeats an idempotency key covers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keying {
    None,
    PerCall,
    PerRequest,
}

#[derive(Clone)]
pub(crate) struct LayerPlan {
    pub path: String,
    /// The name of the client or service that it belongs to.
    pub owner: String,
    /// Its place in its hop, from 0.
    pub depth: u32,
    pub caller: Caller,
    pub target: usize,
    /// Whether it sends attempts to the target; otherwise it calls the next layer.
    pub is_innermost: bool,
    /// The client whose hop it is part of; none between services.
    pub client: Option<usize>,
    /// Names its random stream, the same whether or not a single layer is written as a list.
    pub stream_name: String,
    pub policy: RetryPolicy,
    /// Its own deadline or the outer layer's timeout, which for this layer are the same thing.
    pub cutoff: Time,
    pub hedge_delay: Option<Time>,
    pub keying: Keying,
    /// The resolved policy, from which each run builds fresh budgets, breakers and limits.
    pub settings: Policy,
    pub has_guards: bool,
    pub instances: u32,
}

impl LayerPlan {
    /// Whether its retry budget is a stock that starts full.
    pub fn has_token_budget(&self) -> bool {
        let kind = self.settings.budget.as_ref().and_then(|budget| budget.kind);
        matches!(kind, Some(BudgetKind::Tokens | BudgetKind::Grpc))
    }
}

impl Planner<'_> {
    /// Adds the layers from an owner to a target, and gives the outermost one's index.
    pub(super) fn hop(
        &mut self,
        hop_path: &str,
        retry: Option<&Retry>,
        caller: Caller,
        (owner, target): (&str, usize),
        instances: u32,
        method: Method,
    ) -> u16 {
        let path = format!("{hop_path}.retry");
        let mut layers = retry.map_or(Vec::new(), |retry| retry.layers_at(&path));
        if !self.reader.count_fits(&path, layers.len(), limits::LAYERS) {
            layers.clear();
        }
        // An innermost call has one attempt out at a time, so a hedge's copies need a layer to run in.
        if layers.last().is_none_or(|(_, policy)| policy.hedge.is_some()) {
            layers.push((path, Policy { max_attempts: Some(Limit::Usual(1)), ..Policy::default() }));
        }
        let (outermost, count) = (self.layers.len(), layers.len());
        let mut outer_timeout = Time::NEVER;
        for (depth, (path, written)) in layers.into_iter().enumerate() {
            let settings = written.resolved();
            self.check_policy(&path, &settings);
            let policy = RetryPolicy::new(&written, method);
            let cutoff = policy.deadline.min(std::mem::replace(&mut outer_timeout, policy.timeout));
            self.layers.push(LayerPlan {
                path,
                owner: owner.into(),
                depth: depth as u32,
                caller: if depth == 0 { caller } else { Caller::OuterLayer },
                target,
                is_innermost: depth + 1 == count,
                client: self
                    .scenario
                    .clients
                    .keys()
                    .position(|name| name == owner)
                    .filter(|_| caller == Caller::Client),
                stream_name: format!("{hop_path}.{depth}"),
                policy,
                cutoff,
                hedge_delay: settings
                    .hedge
                    .as_ref()
                    .map(|hedge| Time::from_ms(hedge.delay_ms.unwrap_or(0.0))),
                keying: match settings.idempotency_key {
                    Some(Either::Usual(true)) => Keying::PerRequest,
                    Some(Either::Other(_)) => Keying::PerCall,
                    _ => Keying::None,
                },
                has_guards: settings.budget.is_some()
                    || settings.breaker.is_some()
                    || settings.pacing.is_some()
                    || settings.concurrency_limit.is_some(),
                settings,
                instances,
            });
        }
        outermost as u16
    }

    fn check_policy(&mut self, path: &str, policy: &Policy) {
        if let Some(name) = policy.profile.as_deref().filter(|name| profiles::find(name).is_none()) {
            let message = profiles::describe_unknown_version(name)
                .unwrap_or_else(|| describe_unknown("profile", name, profiles::names()));
            return self.refuse(path, "profile", &message);
        }
        let lists = [
            ("retry_on", &policy.retry_on),
            ("retry_on_post", &policy.retry_on_post),
            ("retry_if_hinted", &policy.retry_if_hinted),
            ("retry_if_hinted_post", &policy.retry_if_hinted_post),
            ("never_retry_on", &policy.never_retry_on),
            ("retry_after_on", &policy.retry_after_on),
        ];
        for (key, triggers) in lists {
            self.check_triggers(path, key, triggers.as_deref().unwrap_or_default());
        }
        let is_reversed =
            policy.jitter_low_percent.unwrap_or(100.0) > policy.jitter_high_percent.unwrap_or(100.0);
        self.refuse_set(
            path,
            &[("jitter_high_percent", is_reversed)],
            "must be at least `jitter_low_percent`; each defaults to 100",
        );
        if let Some(budget) = &policy.budget {
            self.check_budget(&format!("{path}.budget"), budget);
        }
        if let Some(breaker) = &policy.breaker {
            let has_both = breaker.window_s.is_some() && breaker.window_calls.is_some();
            self.refuse_set(
                path,
                &[("breaker.window_calls", has_both)],
                "does not go with `window_s`; a breaker has one window",
            );
        }
        if let Some(hedge) = &policy.hedge {
            self.require(path, "hedge.delay_ms", hedge.delay_ms, "the time between copies");
            let is_endless = hedge.delay_ms.is_some_and(|delay| delay < 0.001)
                && policy.max_attempts.and_then(Limit::usual).is_none();
            self.refuse_set(
                path,
                &[("hedge.delay_ms", is_endless)],
                "must be above 0 when `max_attempts` is unlimited",
            );
        }
        if policy.pacing.as_ref().is_some_and(|pacing| pacing.rps.or(pacing.tokens_per_min).is_none()) {
            self.refuse_lack(
                &format!("{path}.pacing"),
                &["rps", "tokens_per_min"],
                "needs `rps` or `tokens_per_min`",
            );
        }
        if let Some(limit) = &policy.concurrency_limit {
            self.require(path, "concurrency_limit.max", limit.max, "the most calls at once");
        }
    }

    fn check_triggers(&mut self, path: &str, key: &str, triggers: &[Trigger]) {
        for (index, _) in
            triggers.iter().enumerate().filter(|(_, trigger)| FailureSet::parse(trigger).is_none())
        {
            let expected = r#"must be a status from 400 to 599, or one of "5xx", "4xx", "timeout", "reset", "quota", "any""#;
            self.refuse(path, &format!("{key}.{index}"), expected);
        }
    }

    fn check_budget(&mut self, path: &str, budget: &Budget) {
        use BudgetKind::{Concurrent, Grpc, Ratio, Tokens};
        let Some(kind) = budget.kind else {
            return self.refuse(
                path,
                "kind",
                r#"is missing; give "tokens", "ratio", "grpc" or "concurrent""#,
            );
        };
        let strays = [
            ("capacity", budget.capacity.is_some() && kind != Tokens),
            ("retry_cost", budget.retry_cost.is_some() && kind != Tokens),
            ("throttle_cost", budget.throttle_cost.is_some() && kind != Tokens),
            ("success_credit", budget.success_credit.is_some() && kind != Tokens),
            ("request_credit", budget.request_credit.is_some() && kind != Tokens),
            ("refund_on_success", budget.refund_on_success.is_some() && kind != Tokens),
            ("percent", budget.percent.is_some() && kind != Ratio && kind != Concurrent),
            ("min_per_s", budget.min_per_s.is_some() && kind != Ratio),
            ("window_s", budget.window_s.is_some() && kind != Ratio),
            ("max_tokens", budget.max_tokens.is_some() && kind != Grpc),
            ("token_ratio", budget.token_ratio.is_some() && kind != Grpc),
            ("min", budget.min.is_some() && kind != Concurrent),
        ];
        if kind != BudgetKind::None {
            self.refuse_set(
                path,
                &strays,
                &format!("has no meaning for a budget of kind \"{}\"", kind.word()),
            );
        }
        if kind == Tokens {
            self.require(path, "capacity", budget.capacity, "the size of the bucket");
        }
    }
}
