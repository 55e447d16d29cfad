//! A layer's budget, breaker and pacing, which outlive any one call. Each instance has its own.

use super::Failure;
use super::breaker::Breaker;
use super::budget::{Budget, Charge};
use super::pacer::Pacer;
use crate::scenario::Policy;
use crate::time::Time;

#[derive(Clone)]
pub struct Guards {
    pub budget: Option<Budget>,
    pub breaker: Option<Breaker>,
    pub pacer: Option<Pacer>,
}

/// How an attempt ended.
#[derive(Clone, Copy)]
pub struct Answer {
    pub sent: Time,
    pub failure: Option<Failure>,
    /// The policy retries such a failure, whether or not attempts are left.
    pub is_retryable: bool,
}

impl Guards {
    /// `settings` is a resolved policy.
    pub fn new(settings: &Policy, instances: usize) -> Self {
        Self {
            budget: settings.budget.as_ref().and_then(|budget| Budget::new(budget, instances)),
            breaker: settings.breaker.as_ref().and_then(|breaker| Breaker::new(breaker, instances)),
            pacer: settings.pacing.as_ref().map(|pacing| Pacer::new(pacing, instances)),
        }
    }

    /// Tells the budget and the breaker. `charge` is what the call last paid.
    #[inline(always)]
    pub fn record(&mut self, instance: usize, now: Time, answer: Answer, charge: Charge) {
        let Answer { sent, failure, is_retryable } = answer;
        match &mut self.budget {
            Some(budget) if failure.is_none() => budget.attempt_succeeded(instance, charge),
            Some(budget) if is_retryable => budget.attempt_failed(instance),
            _ => {}
        }
        if let Some(breaker) = &mut self.breaker {
            breaker.record(instance, now, sent, is_retryable || failure.is_some_and(Failure::is_server_side));
        }
    }
}
