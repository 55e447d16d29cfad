//! What a client does about a failure. Policies return decisions and never schedule, so the
//! simulator and the live drill can both be driven by them.

mod backoff;
pub(crate) mod breaker;
pub(crate) mod budget;
mod failure;
mod guards;
mod hint;
pub(crate) mod pacer;
mod window;

use backoff::Backoff;
pub use budget::Charge;
pub use failure::{Failure, FailureSet};
pub use guards::{Answer, Guards};
pub use hint::Hint;
use hint::HintRules;

use crate::report::AbandonReason;
use crate::scenario::{DeadlineMode, Limit, Method, Policy};
use crate::time::Time;

/// One layer's schedule and retry rules, for one request method.
#[derive(Clone)]
pub struct RetryPolicy {
    /// `None` when unlimited.
    pub max_attempts: Option<u32>,
    /// For one attempt; `Time::NEVER` when there is none.
    pub timeout: Time,
    /// Ends the call, whatever it is doing; `Time::NEVER` when there is none.
    pub deadline: Time,
    /// No retry may start later than this into the call; `Time::NEVER` when there is no such limit.
    pub last_start: Time,
    retry_on: FailureSet,
    retry_if_hinted: FailureSet,
    sleep_after_last: bool,
    backoff: Backoff,
    hints: HintRules,
}

/// What one call remembers between its attempts.
#[derive(Clone, Copy, Debug, Default)]
pub struct RetryState {
    /// Attempts made so far. The caller counts them.
    pub attempts: u32,
    previous_draw: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    RetryAfter(Time),
    GiveUp(AbandonReason),
    /// The attempts have run out, and the loop sleeps once more before it says so.
    GiveUpAfter(Time),
}

fn limit_ms(limit: Option<Limit<f64>>) -> Time {
    limit.and_then(Limit::usual).map_or(Time::NEVER, Time::from_ms)
}

impl RetryPolicy {
    /// `policy` may name a profile and leave keys to their defaults.
    pub fn new(policy: &Policy, method: Method) -> Self {
        let policy = policy.resolved();
        let for_post = policy.retry_on_post.as_deref().filter(|_| method == Method::Post);
        let never = FailureSet::of(policy.never_retry_on.as_deref().unwrap_or_default());
        let is_resent = for_post.is_none_or(|triggers| FailureSet::of(triggers).has_status());
        let hinted_post = policy.retry_if_hinted_post.as_deref().filter(|_| method == Method::Post);
        let if_hinted = hinted_post.or(policy.retry_if_hinted.as_deref().filter(|_| is_resent));
        let (timeout, deadline) = (limit_ms(policy.timeout_ms), limit_ms(policy.deadline_ms));
        let (deadline, last_start) = match policy.deadline_mode {
            Some(DeadlineMode::Skip) => (Time::NEVER, deadline),
            _ => (deadline, Time::NEVER),
        };
        Self {
            max_attempts: policy.max_attempts.and_then(Limit::usual),
            timeout,
            deadline: if policy.timeout_is_shared == Some(true) { deadline.min(timeout) } else { deadline },
            last_start,
            retry_on: FailureSet::of(for_post.or(policy.retry_on.as_deref()).unwrap_or_default())
                .without(never),
            retry_if_hinted: FailureSet::of(if_hinted.unwrap_or_default()).without(never),
            sleep_after_last: policy.sleep_after_last == Some(true),
            backoff: Backoff::new(&policy),
            hints: HintRules::new(&policy, timeout),
        }
    }

    #[inline]
    pub fn retries(&self, failure: Failure, hint: Hint) -> bool {
        self.retry_on.contains(failure) || (hint.is_some() && self.retry_if_hinted.contains(failure))
    }

    #[inline]
    pub fn has_attempts_left(&self, state: &RetryState) -> bool {
        self.max_attempts.is_none_or(|most| state.attempts < most)
    }

    /// What to do now that attempt number `state.attempts` has failed, `elapsed` into the call.
    /// `draw` gives uniform numbers from 0 to 1; constant 0 and 1 give the shortest and longest waits.
    /// Budgets and breakers are asked separately.
    #[inline]
    pub fn decide(
        &self,
        state: &mut RetryState,
        failure: Failure,
        hint: Hint,
        elapsed: Time,
        mut draw: impl FnMut() -> f64,
    ) -> Decision {
        if !self.retries(failure, hint) {
            return Decision::GiveUp(AbandonReason::NotRetryable);
        }
        let is_last = !self.has_attempts_left(state);
        if is_last && !self.sleep_after_last {
            return Decision::GiveUp(AbandonReason::Exhausted);
        }
        let mut wait = self.backoff.wait(state, failure, &mut draw);
        if hint.is_some() {
            let Some(hinted) = self.hints.wait(wait, failure, hint, &mut draw) else {
                return Decision::GiveUp(AbandonReason::RetryAfter);
            };
            wait = hinted;
        }
        match (is_last, elapsed + wait >= self.last_start) {
            (true, _) => Decision::GiveUpAfter(wait),
            (false, true) => Decision::GiveUp(AbandonReason::Deadline),
            (false, false) => Decision::RetryAfter(wait),
        }
    }
}
