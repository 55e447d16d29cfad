//! The wait between attempts, before any Retry-After. Times here are nanoseconds.

use super::{Failure, RetryState, limit_ms};
use crate::floats::{greater, lesser};
use crate::scenario::{BackoffPolicy, Policy};
use crate::time::Time;

#[derive(Clone)]
pub(super) struct Backoff {
    kind: BackoffPolicy,
    base: f64,
    throttle_base: f64,
    factor: f64,
    /// Powers of `factor`, since `pow` would cost more than the rest of an attempt.
    growth: [f64; 32],
    cap: f64,
    cap_after_jitter: bool,
    scale: (f64, f64),
    add: f64,
    draw_from: f64,
    min_wait: f64,
    first_is_immediate: bool,
    never_waits: bool,
}

/// Far past any cap, and finite so that a base of 0 stays 0.
const LARGEST_GROWTH: f64 = 1e30;

impl Backoff {
    pub fn new(policy: &Policy) -> Self {
        let ns = |ms: Option<f64>| ms.unwrap_or(0.0) * 1e6;
        let share = |percent: Option<f64>| percent.map_or(1.0, |percent| percent / 100.0);
        let kind = policy.backoff.unwrap_or(BackoffPolicy::FullJitter);
        let factor = policy.factor.unwrap_or(1.0);
        let (add, min_wait) = (ns(policy.jitter_add_ms), ns(policy.min_wait_ms));
        Self {
            kind,
            base: ns(policy.base_ms),
            throttle_base: ns(policy.throttle_base_ms.or(policy.base_ms)),
            factor,
            growth: std::array::from_fn(|retry| libm::pow(factor, retry as f64)),
            cap: limit_ms(policy.cap_ms).ns(),
            cap_after_jitter: policy.cap_after_jitter == Some(true),
            scale: (share(policy.jitter_low_percent), share(policy.jitter_high_percent)),
            add,
            draw_from: ns(policy.jitter_from_ms),
            min_wait,
            first_is_immediate: policy.first_retry_immediate == Some(true),
            never_waits: kind == BackoffPolicy::Immediate && add == 0.0 && min_wait == 0.0,
        }
    }

    #[inline]
    pub fn wait(&self, state: &mut RetryState, failure: Failure, draw: &mut impl FnMut() -> f64) -> Time {
        if self.never_waits { Time::ZERO } else { self.drawn_wait(state, failure, draw) }
    }

    fn drawn_wait(&self, state: &mut RetryState, failure: Failure, draw: &mut impl FnMut() -> f64) -> Time {
        let retry = state.attempts.saturating_sub(1);
        if retry == 0 && self.first_is_immediate {
            return Time::ZERO;
        }
        let mut between = |low: f64, high: f64| if low == high { low } else { low + (high - low) * draw() };
        let base = if failure.is_throttle() { self.throttle_base } else { self.base };
        let grown = base * self.growth_after(retry, base);
        let ceiling = if self.cap_after_jitter { grown } else { lesser(grown, self.cap) };
        let wait = match self.kind {
            BackoffPolicy::Immediate => 0.0,
            BackoffPolicy::Fixed => base,
            BackoffPolicy::Exponential => ceiling,
            BackoffPolicy::FullJitter => between(self.draw_from, greater(ceiling, self.draw_from)),
            BackoffPolicy::EqualJitter => between(ceiling / 2.0, ceiling),
            BackoffPolicy::DecorrelatedJitter => {
                let previous = greater(state.previous_draw.into(), base);
                let wait = lesser(between(base, 3.0 * previous), self.cap);
                state.previous_draw = wait as f32;
                wait
            }
            BackoffPolicy::PollyJitter => {
                let step = f64::from(retry) + between(0.0, 1.0);
                let total = libm::pow(2.0, step) * libm::tanh((4.0 * step).sqrt());
                let increase = total - f64::from(state.previous_draw);
                state.previous_draw = lesser(total, LARGEST_GROWTH) as f32;
                // Polly divides by 1.4 so that the median first wait is the base.
                lesser(lesser(increase, LARGEST_GROWTH) * base / 1.4, self.cap)
            }
        };
        let wait = wait * between(self.scale.0, self.scale.1) + between(0.0, self.add);
        Time::from_ns(greater(
            if self.cap_after_jitter { lesser(wait, self.cap) } else { wait },
            self.min_wait,
        ))
    }

    fn growth_after(&self, retry: u32, base: f64) -> f64 {
        let last = self.growth[self.growth.len() - 1];
        match self.growth.get(retry as usize) {
            Some(growth) => *growth,
            None if self.factor == 1.0 || (base * last >= self.cap && !self.cap_after_jitter) => last,
            None => libm::pow(self.factor, retry.into()).min(LARGEST_GROWTH),
        }
    }
}
