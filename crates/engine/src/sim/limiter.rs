//! A service's rate limit: buckets, a fixed window and daily quotas. An attempt must fit them all.

use crate::floats::{greater, lesser};
use crate::plan::Demand;
use crate::policy::{Failure, Hint};
use crate::report::{LimitDemand, LimitKind};
use crate::scenario::RateLimit;
use crate::time::Time;

const DAY: Time = Time(86_400 * Time::SECOND.0);

/// A window passes on unused allowance up to just under one request. A whole allowance then admits no
/// more than before, and a fractional one admits its rate wherever requests fall in the windows.
const MAX_CARRIED: f64 = 1.0 - 1e-6;

/// It takes the time as an argument, so the fault proxy can use it against a real clock.
#[derive(Clone)]
pub struct RateLimiter {
    parts: Vec<Part>,
    scale: f64,
    counts_refused: bool,
    sends_hint: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Refusal {
    pub failure: Failure,
    /// None if the limit sends none, or the attempt can never fit.
    pub hint: Hint,
    pub limit: LimitKind,
}

#[derive(Clone)]
struct Part {
    kind: LimitKind,
    meter: Meter,
}

#[derive(Clone)]
enum Meter {
    Bucket { per_ns: f64, size: f64, level: f64, updated: Time },
    Window { length: Time, allowance: f64, used: f64, carried: f64, ends: Time },
}

/// An attempt that comes back at the hinted nanosecond must fit, whatever the rounding.
fn covers(available: f64, cost: f64) -> bool {
    available >= cost * (1.0 - 1e-9)
}

fn is_quota(kind: LimitKind) -> bool {
    matches!(kind, LimitKind::RequestsPerDay | LimitKind::TokensPerDay)
}

impl Meter {
    fn bucket(per_second: f64, size: f64, used: Option<f64>) -> Self {
        Self::Bucket {
            per_ns: per_second / 1e9,
            size,
            level: size - used.unwrap_or(0.0),
            updated: Time::ZERO,
        }
    }

    fn window(length: Time, allowance: f64) -> Self {
        Self::Window {
            length,
            allowance,
            used: 0.0,
            carried: if allowance > 0.0 { MAX_CARRIED } else { 0.0 },
            ends: length,
        }
    }

    #[inline]
    fn catch_up(&mut self, now: Time, scale: f64, cost: f64) {
        match self {
            Self::Bucket { per_ns, size, level, updated } => {
                // A cut bucket still holds one attempt, so that a cut slows traffic and does not stop it.
                let room = if scale > 0.0 { greater(*size * scale, lesser(cost, *size)) } else { 0.0 };
                *level = lesser(*level + (now - *updated).ns() * *per_ns * scale, room);
                *updated = now;
            }
            Self::Window { length, allowance, used, carried, ends } if now >= *ends => {
                let next_end = now.next_multiple_of(*length);
                let granted = *carried + ((next_end - *ends).0 / length.0) as f64 * *allowance * scale;
                (*carried, *used, *ends) = ((granted - *used).clamp(0.0, MAX_CARRIED), 0.0, next_end);
            }
            Self::Window { .. } => {}
        }
    }

    /// How long until `cost` fits: zero if it does now, `NEVER` if it never will.
    #[inline]
    fn wait(&self, now: Time, scale: f64, cost: f64) -> Time {
        match *self {
            Self::Bucket { level, .. } if covers(level, cost) => Time::ZERO,
            Self::Bucket { size, .. } if !covers(size * greater(scale, 1.0), cost) => Time::NEVER,
            Self::Bucket { per_ns, level, .. } => Time::from_ns(((cost - level) / (per_ns * scale)).ceil()),
            Self::Window { length, allowance, used, carried, ends } => {
                let each = allowance * scale;
                if covers(carried + each - used, cost) {
                    Time::ZERO
                } else if covers(each, cost) {
                    ends - now
                } else if cost > 1.0 {
                    Time::NEVER
                } else {
                    let left = greater(carried + each - used, 0.0);
                    let windows = ((cost - left) / each - 1e-9).ceil().max(1.0);
                    ends - now + Time::from_ns((windows - 1.0) * length.ns())
                }
            }
        }
    }

    #[inline]
    fn take(&mut self, cost: f64) {
        match self {
            Self::Bucket { level, .. } => *level = greater(*level - cost, 0.0),
            Self::Window { used, .. } => *used += cost,
        }
    }
}

impl LimitDemand {
    /// Above 1, the limit refuses first attempts in the long run.
    pub fn get_ratio(&self) -> f64 {
        self.demand_rps / self.sustained_rps
    }
}

impl Part {
    fn get_sustained_rps(&self, scale: f64, tokens: f64) -> f64 {
        let per_second = match self.meter {
            Meter::Bucket { per_ns, .. } => per_ns * 1e9,
            Meter::Window { length, allowance, .. } => allowance / length.seconds(),
        };
        let (scale, cost) = self.terms(scale, tokens);
        per_second * scale / cost
    }
    fn counts_tokens(&self) -> bool {
        matches!(self.kind, LimitKind::TokensPerMin | LimitKind::TokensPerDay)
    }

    /// Its scale and the attempt's cost. A cut in capacity leaves a daily quota alone.
    #[inline]
    fn terms(&self, scale: f64, tokens: f64) -> (f64, f64) {
        (if is_quota(self.kind) { 1.0 } else { scale }, if self.counts_tokens() { tokens } else { 1.0 })
    }
}

impl RateLimiter {
    pub fn new(limit: &RateLimit) -> Self {
        let per_second = limit.rps.map(|rps| match limit.window_ms {
            Some(window_ms) => Meter::window(Time::from_ms(window_ms), rps * window_ms / 1e3),
            None => {
                Meter::bucket(rps, limit.burst.unwrap_or(if rps > 0.0 { rps.max(1.0) } else { 0.0 }), None)
            }
        });
        let per_minute = |size: Option<f64>, used| size.map(|size| Meter::bucket(size / 60.0, size, used));
        let per_day = |quota: Option<f64>| quota.map(|quota| Meter::window(DAY, quota));
        let meters = [
            (LimitKind::Rps, per_second),
            (LimitKind::RequestsPerMin, per_minute(limit.requests_per_min, limit.requests_used)),
            (LimitKind::TokensPerMin, per_minute(limit.tokens_per_min, limit.tokens_used)),
            (LimitKind::RequestsPerDay, per_day(limit.requests_per_day)),
            (LimitKind::TokensPerDay, per_day(limit.tokens_per_day)),
        ];
        Self {
            parts: meters
                .into_iter()
                .filter_map(|(kind, meter)| Some(Part { kind, meter: meter? }))
                .collect(),
            scale: 1.0,
            counts_refused: limit.count_refused == Some(true),
            sends_hint: limit.retry_after == Some(true),
        }
    }

    /// Multiplies the limits from `now` on, as `capacity_percent` does.
    pub fn set_scale(&mut self, now: Time, scale: f64) {
        for part in &mut self.parts {
            let (old_scale, cost) = part.terms(self.scale, 0.0);
            part.meter.catch_up(now, old_scale, cost);
        }
        self.scale = scale;
    }

    /// Charges for an attempt of this many tokens, or refuses it. `now` must never go back.
    #[inline(always)]
    pub fn admit(&mut self, now: Time, tokens: f64) -> Result<(), Refusal> {
        for part in &mut self.parts {
            let (scale, cost) = part.terms(self.scale, tokens);
            part.meter.catch_up(now, scale, cost);
        }
        if let Some((wait, limit)) = self.longest_wait(now, tokens) {
            return Err(self.refuse(now, tokens, wait, limit));
        }
        for part in &mut self.parts {
            part.meter.take(part.terms(1.0, tokens).1);
        }
        Ok(())
    }

    #[inline(always)]
    fn refuse(&mut self, now: Time, tokens: f64, wait: Time, limit: LimitKind) -> Refusal {
        let wait = if self.counts_refused { self.charge_refusal(now, tokens) } else { wait };
        Refusal {
            failure: if is_quota(limit) { Failure::QUOTA } else { Failure::THROTTLED },
            hint: if self.sends_hint && wait < Time::NEVER { Hint::computed(wait) } else { Hint::NONE },
            limit,
        }
    }

    /// Gives the wait after the charge.
    #[inline(never)]
    fn charge_refusal(&mut self, now: Time, tokens: f64) -> Time {
        self.parts.iter_mut().filter(|part| !part.counts_tokens()).for_each(|part| part.meter.take(1.0));
        self.longest_wait(now, tokens).map_or(Time::ZERO, |(wait, _)| wait)
    }

    /// `None` if the attempt fits now.
    #[inline(always)]
    fn longest_wait(&self, now: Time, tokens: f64) -> Option<(Time, LimitKind)> {
        let mut longest = (Time::ZERO, LimitKind::Rps);
        for part in &self.parts {
            let (scale, cost) = part.terms(self.scale, tokens);
            let wait = part.meter.wait(now, scale, cost);
            if wait > longest.0 {
                longest = (wait, part.kind);
            }
        }
        (longest.0 > Time::ZERO).then_some(longest)
    }

    /// The rate that it sustains for attempts of this size; infinite if it has only quotas.
    pub(crate) fn sustained_rps(&self, tokens: f64) -> f64 {
        let parts = self.parts.iter().filter(|part| !is_quota(part.kind));
        parts.map(|part| part.get_sustained_rps(self.scale, tokens)).fold(f64::INFINITY, f64::min)
    }

    /// The bucket or window that `demand` uses most of.
    pub(crate) fn get_rate_demand(&self, demand: Demand) -> Option<LimitDemand> {
        self.find_tightest_part(demand, false)
    }

    /// The daily quota that `demand` uses most of.
    pub(crate) fn get_quota_demand(&self, demand: Demand) -> Option<LimitDemand> {
        self.find_tightest_part(demand, true)
    }

    fn find_tightest_part(&self, demand: Demand, is_daily: bool) -> Option<LimitDemand> {
        let parts = self.parts.iter().filter(|part| is_quota(part.kind) == is_daily && demand.rps > 0.0);
        parts
            .map(|part| LimitDemand {
                limit: part.kind,
                demand_rps: demand.rps,
                sustained_rps: part.get_sustained_rps(self.scale, demand.tokens_per_s / demand.rps),
            })
            .filter(|limit| limit.sustained_rps.is_finite())
            .min_by(|left, right| left.sustained_rps.total_cmp(&right.sustained_rps))
    }

    /// When the first bucket runs out, at the rate of `demand` or at the rate at which it fell until `now`.
    pub(crate) fn get_exhaustion_time(&self, demand: Demand, now: Time) -> Option<Time> {
        let times = self.parts.iter().filter_map(|part| {
            let Meter::Bucket { per_ns, size, level, .. } = part.meter else { return None };
            let demand_per_s = if part.counts_tokens() { demand.tokens_per_s } else { demand.rps };
            let (size, refill_per_s) = (size * self.scale, per_ns * 1e9 * self.scale);
            // A bucket in balance hovers a little below full.
            let observed_per_s = if level < 0.8 * size { (size - level) / now.seconds() } else { 0.0 };
            let fall_per_s = greater(demand_per_s - refill_per_s, observed_per_s);
            (fall_per_s > 0.0 && level > 0.05 * size).then(|| now + Time::from_seconds(level / fall_per_s))
        });
        times.min()
    }
}
