//! Retry-After: what the server said, and what a library makes of it.

use super::{Failure, FailureSet};
use crate::floats::greater;
use crate::scenario::{HintResponse, Limit, Policy, RetryAfter};
use crate::time::Time;

/// A reply's Retry-After, if any. It is one word because every call under way holds one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hint(u64);

const COMPUTED: u64 = 1 << 62;
/// Clients that a rate limit sends back to the same instant arrive in no particular order. Served in the
/// order of their refusals, they made 13% more attempts than real ones did.
const SHUFFLE_NS: f64 = 1_000.0;

impl Hint {
    pub const NONE: Self = Self(u64::MAX);

    /// A header with this very value.
    pub fn stated(wait: Time) -> Self {
        Self(wait.0)
    }

    /// A wait that the server worked out. A library that reads only whole seconds gets it rounded up.
    pub fn computed(wait: Time) -> Self {
        Self(wait.0 | COMPUTED)
    }

    #[inline]
    pub fn is_some(self) -> bool {
        self != Self::NONE
    }

    pub fn is_computed(self) -> bool {
        self.is_some() && self.0 & COMPUTED != 0
    }

    pub fn wait(self) -> Option<Time> {
        self.is_some().then_some(Time(self.0 & !COMPUTED))
    }
}

#[derive(Clone)]
pub(super) struct HintRules {
    combine: RetryAfter,
    read_on: FailureSet,
    stretch: f64,
    longest: Time,
    above_longest: HintResponse,
    zero: HintResponse,
    fraction: HintResponse,
}

impl HintRules {
    pub fn new(policy: &Policy, timeout: Time) -> Self {
        let stated = policy.retry_after_max_s.and_then(Limit::usual).map_or(Time::NEVER, Time::from_seconds);
        let is_timeout = policy.retry_after_max_is_timeout == Some(true) && timeout < Time::NEVER;
        Self {
            combine: policy.retry_after.unwrap_or(RetryAfter::Floor),
            read_on: policy.retry_after_on.as_deref().map_or(FailureSet::ANY, FailureSet::of),
            stretch: policy.retry_after_jitter_percent.unwrap_or(0.0) / 100.0,
            longest: if is_timeout { timeout } else { stated },
            above_longest: policy.retry_after_above_max.unwrap_or(HintResponse::Obey),
            zero: policy.retry_after_zero.unwrap_or(HintResponse::Obey),
            fraction: policy.retry_after_fraction.unwrap_or(HintResponse::Obey),
        }
    }

    /// The wait, given the backoff; `None` if the library gives up.
    pub fn wait(
        &self,
        backoff: Time,
        failure: Failure,
        hint: Hint,
        draw: &mut impl FnMut() -> f64,
    ) -> Option<Time> {
        let is_read = self.combine != RetryAfter::Ignore && self.read_on.contains(failure);
        let Some(mut hinted) = hint.wait().filter(|_| is_read) else { return Some(backoff) };
        if hint.0 & COMPUTED != 0 && self.fraction != HintResponse::Obey {
            hinted = Time(hinted.0.next_multiple_of(Time::SECOND.0));
        }
        let response = if hinted > self.longest {
            self.above_longest
        } else if hinted == Time::ZERO {
            self.zero
        } else if !hinted.0.is_multiple_of(Time::SECOND.0) {
            self.fraction
        } else {
            HintResponse::Obey
        };
        let hinted = hinted.min(self.longest);
        let wait = match (response, self.combine) {
            (HintResponse::Stop, _) => return None,
            (HintResponse::Now, _) => return Some(Time::ZERO),
            (HintResponse::Backoff, _) | (_, RetryAfter::Ignore) => return Some(backoff),
            (HintResponse::Obey, RetryAfter::Floor) => hinted.max(backoff),
            (HintResponse::Obey, RetryAfter::Exact) => hinted,
            (HintResponse::Obey, RetryAfter::Ceiling) => hinted.min(backoff),
        };
        let is_shuffled = hint.is_computed() && failure == Failure::THROTTLED;
        let room_ns = greater(wait.ns() * self.stretch, if is_shuffled { SHUFFLE_NS } else { 0.0 });
        Some(if room_ns > 0.0 { wait + Time::from_ns(room_ns * draw()) } else { wait })
    }
}
