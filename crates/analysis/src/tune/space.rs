//! The settings that the tuner tries around a given one.
//!
//! What it tries depends only on that setting and on the system, never on where the search began. A tuned
//! scenario therefore offers nothing that its own search has not already rejected.

use retry_storm_engine::scenario::{Budget, BudgetKind, Limit, Method, Policy};
use retry_storm_engine::{BackoffPolicy, Scenario};

use super::time_budget::{TimeBudget, get_enforced_deadline_ms};
use crate::figures::Figures;
use crate::shape::{self, Caller, Layer};
use crate::support::Target;
use crate::words::round_up;

/// A model's latency is tidier than a real one, so no timeout below this many p99s is offered.
const MIN_TIMEOUT_P99S: f64 = 4.0;
const MIN_TIMEOUT_MS: f64 = 200.0;
/// The same under an upstream caller's timeout, where `MIN_TIMEOUT_MS` could leave no room to retry.
const MIN_BUDGETED_TIMEOUT_MS: f64 = 50.0;
/// Multiples of the shortest timeout. The first, third and fifth are in the grid.
const TIMEOUT_FACTORS: [f64; 5] = [1.0, 2.0, 5.0, 10.0, 20.0];
const BACKOFFS: [(BackoffPolicy, f64); 6] = [
    (BackoffPolicy::Immediate, 0.0),
    (BackoffPolicy::FullJitter, 25.0),
    (BackoffPolicy::FullJitter, 100.0),
    (BackoffPolicy::FullJitter, 500.0),
    (BackoffPolicy::FullJitter, 2000.0),
    (BackoffPolicy::EqualJitter, 2000.0),
];

#[derive(Clone, PartialEq)]
pub(super) struct Settings {
    /// Resolved, and as the library would run it.
    pub policy: Policy,
    /// Every other layer that the same requests pass through makes one attempt.
    pub retries_alone: bool,
    pub server_change: Option<ServerChange>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ServerChange {
    NewestFirst,
    SkipExpired,
    ShortQueue,
}

/// What can be changed in one scenario.
pub(super) struct Space<'a> {
    pub scenario: &'a Scenario,
    pub caller: &'a Caller,
    /// A run without transient faults or policies.
    pub baseline: &'a Figures,
    /// Of the tuned call in that run.
    pub normal_p99_ms: f64,
    pub library: Option<Target>,
    pub allows_server: bool,
    pub time_budget: Option<&'a TimeBudget>,
    /// The other layers that retry the same requests.
    pub other_layers: &'a [Layer],
}

/// The tuned layer. A caller without a policy makes one attempt.
pub(super) fn get_tuned_layer(caller: &Caller) -> Layer {
    let once = Policy { max_attempts: Some(Limit::Usual(1)), ..Policy::default() };
    caller.main_layer().cloned().unwrap_or(Layer { path: caller.path.clone(), policy: once.resolved() })
}

pub(super) fn find_other_layers(scenario: &Scenario, caller: &Caller) -> Vec<Layer> {
    let (callers, own_path) = (shape::callers(scenario), get_tuned_layer(caller).path);
    let reaches = |from: &Caller, to: &Caller| {
        shape::callers_below(&callers, from).iter().any(|below| below.path == to.path)
    };
    let shares_requests =
        |other: &&Caller| other.path == caller.path || reaches(caller, other) || reaches(other, caller);
    let layers = callers.iter().filter(shares_requests).flat_map(|caller| &caller.layers);
    layers.filter(|layer| layer.retries() && layer.path != own_path).cloned().collect()
}

fn set_backoff(policy: &mut Policy, (kind, base_ms): (BackoffPolicy, f64)) {
    policy.backoff = Some(kind);
    if kind != BackoffPolicy::Immediate {
        (policy.base_ms, policy.factor) = (Some(base_ms), Some(2.0));
        policy.cap_ms =
            policy.cap_ms.map(|cap| cap.usual().map_or(cap, |cap| Limit::Usual(cap.max(base_ms))));
    }
    (policy.jitter_low_percent, policy.jitter_high_percent, policy.jitter_add_ms) = (None, None, None);
    (policy.jitter_from_ms, policy.min_wait_ms) = (None, None);
    (policy.cap_after_jitter, policy.first_retry_immediate) = (None, None);
}

/// `None` lifts the budget.
fn set_budget(policy: &mut Policy, percent: Option<f64>) {
    policy.budget = match percent {
        None => policy.budget.take().map(|_| Budget { kind: Some(BudgetKind::None), ..Budget::default() }),
        percent => Some(Budget { kind: Some(BudgetKind::Ratio), percent, ..Budget::default() }),
    };
}

/// What runs once the library's config is pasted in place of `policy`. A pool, an idempotency key and a
/// deadline that the library has no option for live in the user's own code, and stay.
pub(super) fn fit_to_library(library: Target, policy: &Policy, method: Method) -> Policy {
    let mut fitted = library.fit(policy, method);
    // A library that has only a deadline gets the time of all attempts.
    if let Some(timeout_ms) = policy.timeout_ms.and_then(Limit::usual)
        && fitted.timeout_ms.and_then(Limit::usual).is_none()
        && fitted.hedge.is_none()
    {
        let attempts = fitted.max_attempts.and_then(Limit::usual).unwrap_or(1);
        let deadline_ms =
            (timeout_ms * f64::from(attempts)).min(get_enforced_deadline_ms(policy).unwrap_or(f64::MAX));
        fitted =
            library.fit(&Policy { deadline_ms: Some(Limit::Usual(deadline_ms)), ..policy.clone() }, method);
    }
    fitted.concurrency_limit = fitted.concurrency_limit.or(policy.concurrency_limit.clone());
    fitted.idempotency_key = fitted.idempotency_key.or(policy.idempotency_key);
    if fitted.deadline_ms.and_then(Limit::usual).is_none()
        && policy.deadline_ms.and_then(Limit::usual).is_some()
    {
        (fitted.deadline_ms, fitted.deadline_mode) = (policy.deadline_ms, policy.deadline_mode);
    }
    fitted
}

impl Space<'_> {
    pub fn create_settings(&self, policy: Policy, from: Option<&Settings>) -> Settings {
        Settings {
            policy: self
                .library
                .map_or(policy.clone(), |library| fit_to_library(library, &policy, self.caller.method)),
            retries_alone: from.is_some_and(|from| from.retries_alone),
            server_change: from.and_then(|from| from.server_change),
        }
    }

    fn change_policy(&self, from: &Settings, change: impl FnOnce(&mut Policy)) -> Settings {
        let mut policy = from.policy.clone();
        change(&mut policy);
        self.create_settings(policy, Some(from))
    }

    fn get_attempt_counts(&self) -> &'static [u32] {
        if self.scenario.has_only_batches() { &[1, 3, 6, 10, 20] } else { &[1, 2, 3, 5] }
    }

    fn get_min_timeout_ms(&self) -> f64 {
        let floor_ms = if self.time_budget.is_some() { MIN_BUDGETED_TIMEOUT_MS } else { MIN_TIMEOUT_MS };
        round_up((MIN_TIMEOUT_P99S * self.normal_p99_ms).max(floor_ms))
    }

    /// The longest timeout that it offers.
    pub fn get_max_timeout_ms(&self) -> f64 {
        round_up(TIMEOUT_FACTORS[TIMEOUT_FACTORS.len() - 1] * self.get_min_timeout_ms())
    }

    /// Those of `factors` that `policy` has time for, and the longest that it has time for.
    fn list_timeouts(&self, policy: &Policy, factors: impl Iterator<Item = f64>) -> Vec<f64> {
        let budgeted_ms = self.time_budget.and_then(|budget| budget.get_max_timeout_ms(policy));
        let deadline_ms = policy.deadline_ms.and_then(Limit::usual);
        let max_ms = budgeted_ms.into_iter().chain(deadline_ms).fold(f64::MAX, f64::min);
        let ladder = factors.map(|factor| round_up(factor * self.get_min_timeout_ms()));
        // A single attempt may always use all of the time that there is.
        let is_usable = |timeout_ms: &f64| {
            *timeout_ms >= 2.0 * self.normal_p99_ms || policy.max_attempts == Some(Limit::Usual(1))
        };
        let longest_ms = Some(max_ms).filter(|max_ms| *max_ms <= self.get_max_timeout_ms()).filter(is_usable);
        ladder.filter(|timeout_ms| *timeout_ms < max_ms).chain(longest_ms).collect()
    }

    /// Attempts, budgets and timeouts in every combination, since none of them helps without the others.
    pub fn list_grid(&self, from: &Settings) -> Vec<Settings> {
        let is_short = self.time_budget.is_some_and(|budget| budget.limit_ms < 2000.0);
        let base_ms = if self.scenario.has_only_batches() {
            500.0
        } else if is_short {
            25.0
        } else {
            100.0
        };
        let from = &Settings { retries_alone: !self.other_layers.is_empty(), ..from.clone() };
        let mut grid = Vec::new();
        for &attempts in self.get_attempt_counts() {
            let mut policy = Policy { max_attempts: Some(Limit::Usual(attempts)), ..from.policy.clone() };
            if attempts > 1 && policy.hedge.is_none() {
                set_backoff(&mut policy, (BackoffPolicy::FullJitter, base_ms));
            }
            let timeouts = self.list_timeouts(&policy, TIMEOUT_FACTORS.into_iter().step_by(2));
            for timeout_ms in
                timeouts.into_iter().map(|ms| Some(Limit::Usual(ms))).chain([from.policy.timeout_ms])
            {
                for percent in [Some(10.0), None] {
                    let mut policy = Policy { timeout_ms, ..policy.clone() };
                    if attempts > 1 {
                        set_budget(&mut policy, percent);
                    }
                    grid.push(self.create_settings(policy, Some(from)));
                }
            }
        }
        grid
    }

    /// Everything that differs from `from` in one setting.
    pub fn list_neighbors(&self, from: &Settings) -> Vec<Settings> {
        let change = |change: &dyn Fn(&mut Policy)| self.change_policy(from, change);
        let attempts = self.get_attempt_counts().iter();
        let mut all: Vec<Settings> = attempts
            .map(|attempts| change(&|policy| policy.max_attempts = Some(Limit::Usual(*attempts))))
            .collect();
        if from.policy.max_attempts != Some(Limit::Usual(1)) {
            all.extend(
                [Some(10.0), Some(20.0), None].map(|percent| change(&|policy| set_budget(policy, percent))),
            );
            all.extend(BACKOFFS.map(|backoff| change(&|policy| set_backoff(policy, backoff))));
        }
        let timeouts = self.list_timeouts(&from.policy, TIMEOUT_FACTORS.into_iter());
        all.extend(
            timeouts.into_iter().map(|ms| change(&|policy| policy.timeout_ms = Some(Limit::Usual(ms)))),
        );
        if self.caller.is_client && self.scenario.has_only_batches() {
            let pacing = shape::pacing(self.scenario, &self.caller.name, 1.0);
            all.push(change(&|policy| policy.pacing = pacing.clone().or(policy.pacing.take())));
        }
        all.push(change(&|policy| {
            if let Some(breaker) = &mut policy.breaker {
                breaker.failure_percent = breaker.failure_percent.map(|percent| percent.max(50.0));
            }
        }));
        if self.allows_server && from.server_change.is_none() {
            let changes = [ServerChange::NewestFirst, ServerChange::SkipExpired, ServerChange::ShortQueue];
            all.extend(changes.map(|change| Settings { server_change: Some(change), ..from.clone() }));
        }
        all.push(Settings {
            retries_alone: !from.retries_alone && !self.other_layers.is_empty(),
            ..from.clone()
        });
        all
    }
}
