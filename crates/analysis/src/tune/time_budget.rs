//! How long the tuned call may take before whoever waits for it has left.

use retry_storm_engine::Scenario;
use retry_storm_engine::policy::{Decision, Failure, Hint, RetryPolicy, RetryState};
use retry_storm_engine::scenario::{DeadlineMode, Limit, Method, Policy};
use retry_storm_engine::time::Time;

use crate::shape::{self, Caller};
use crate::words::{milliseconds, quoted};

/// Past this many attempts, the waits are not added up and the call counts as unbounded.
const MAX_SUMMED_ATTEMPTS: u32 = 1_000;

#[derive(Clone)]
pub(super) struct TimeBudget {
    pub limit_ms: f64,
    /// The client or service whose timeout or deadline it is.
    pub owner: String,
    /// Whether it cancels the tuned call. A caller in another tier only leaves, and the retries go on.
    pub is_enforced: bool,
}

impl TimeBudget {
    /// The tightest of the caller's outer layers and of every caller upstream of it.
    pub fn find(scenario: &Scenario, caller: &Caller) -> Option<Self> {
        let callers = shape::callers(scenario);
        let tuned_path = caller.main_layer().map(|layer| &layer.path);
        let outer = caller.layers.iter().take_while(|layer| Some(&layer.path) != tuned_path);
        let is_upstream = |other: &&Caller| {
            shape::callers_below(&callers, other).iter().any(|below| below.path == caller.path)
        };
        let upstream = callers
            .iter()
            .filter(is_upstream)
            .flat_map(|other| other.layers.iter().map(move |layer| (other, layer, false)));
        let budgets = upstream.chain(outer.map(|layer| (caller, layer, true))).filter_map(
            |(owner, layer, is_enforced)| {
                Some(Self {
                    limit_ms: shape::patience_ms(&layer.policy)?,
                    owner: owner.name.clone(),
                    is_enforced,
                })
            },
        );
        budgets.min_by(|left, right| left.limit_ms.total_cmp(&right.limit_ms))
    }

    /// `inner_timeout_ms` is what the caller's inner layers allow one attempt.
    pub fn admits(&self, policy: &Policy, inner_timeout_ms: Option<f64>) -> bool {
        let timeout_ms =
            policy.timeout_ms.and_then(Limit::usual).into_iter().chain(inner_timeout_ms).reduce(f64::min);
        if self.is_enforced {
            return timeout_ms.is_none_or(|timeout_ms| timeout_ms <= self.limit_ms);
        }
        let attempts = policy.max_attempts.and_then(Limit::usual).map_or(f64::INFINITY, f64::from);
        let total_ms = attempts * timeout_ms.unwrap_or(f64::INFINITY) + get_max_total_wait_ms(policy);
        total_ms.min(get_enforced_deadline_ms(policy).unwrap_or(f64::INFINITY)) <= self.limit_ms
    }

    /// The longest timeout with which every attempt and wait of `policy` fits.
    pub fn get_max_timeout_ms(&self, policy: &Policy) -> Option<f64> {
        let attempts = if self.is_enforced { 1 } else { policy.max_attempts?.usual()? };
        let wait_ms = if self.is_enforced { 0.0 } else { get_max_total_wait_ms(policy) };
        let exact_ms = (self.limit_ms - wait_ms) / f64::from(attempts);
        let step_ms = crate::words::round_up(exact_ms / 25.0).max(1.0);
        Some((exact_ms / step_ms).floor() * step_ms).filter(|timeout_ms| *timeout_ms > 0.0)
    }

    /// `the 600 ms that "cart" waits`
    pub fn describe(&self) -> String {
        format!("the {} that {} waits", milliseconds(self.limit_ms), quoted(&self.owner))
    }
}

pub(super) fn get_enforced_deadline_ms(policy: &Policy) -> Option<f64> {
    policy.deadline_ms.filter(|_| policy.deadline_mode != Some(DeadlineMode::Skip))?.usual()
}

/// The sum of its longest backoffs, or of its hedge delays.
fn get_max_total_wait_ms(policy: &Policy) -> f64 {
    let Some(attempts) =
        policy.max_attempts.and_then(Limit::usual).filter(|attempts| *attempts <= MAX_SUMMED_ATTEMPTS)
    else {
        return f64::INFINITY;
    };
    let any_failure = Policy { retry_on: Some(crate::support::codes::triggers(["any"])), ..policy.clone() };
    let (rules, mut state, mut total) =
        (RetryPolicy::new(&any_failure, Method::Get), RetryState::default(), Time::ZERO);
    for attempt in 1..=attempts {
        state.attempts = attempt;
        if let Decision::RetryAfter(wait) | Decision::GiveUpAfter(wait) =
            rules.decide(&mut state, Failure::UNAVAILABLE, Hint::NONE, Time::ZERO, || 1.0)
        {
            total = total + wait;
        }
    }
    total.ms()
}
