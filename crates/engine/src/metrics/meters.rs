//! Running totals for each client and service.

use super::Histogram;
use super::timeline::ClientFrame;
use crate::judge::ClientSample;
use crate::report::{AbandonReason, LimitKind};
use crate::time::Time;

/// A level, and the area under it over time.
#[derive(Clone, Default)]
pub(crate) struct Gauge {
    pub level: u64,
    /// The times of falls less those of rises. It wraps, but its change between two readings is exact.
    moments: u64,
    area_seconds: f64,
}

impl Gauge {
    #[inline(always)]
    pub fn raise(&mut self, now: Time) {
        (self.level, self.moments) = (self.level + 1, self.moments.wrapping_sub(now.0));
    }

    #[inline(always)]
    pub fn lower(&mut self, now: Time) {
        (self.level, self.moments) = (self.level - 1, self.moments.wrapping_add(now.0));
    }

    /// Level × seconds since the start.
    pub fn area_until(&mut self, now: Time) -> f64 {
        let open = self.level.wrapping_mul(now.0);
        self.area_seconds +=
            std::mem::replace(&mut self.moments, open.wrapping_neg()).wrapping_add(open) as f64 / 1e9;
        self.area_seconds
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct TokenSum {
    pub input: u64,
    pub output: u64,
}

impl TokenSum {
    #[inline(always)]
    pub fn add(&mut self, input: u32, output: u32) {
        self.input += u64::from(input);
        self.output += u64::from(output);
    }
}

fn sum_pairs(one: [u64; 2], other: [u64; 2]) -> [u64; 2] {
    [one[0] + other[0], one[1] + other[1]]
}

#[derive(Clone, Copy, Default)]
pub(crate) struct ClientTally {
    pub requests: u64,
    pub succeeded: u64,
    pub abandoned: u64,
    /// First attempts and retries.
    pub sent: [u64; 2],
}

impl ClientTally {
    pub fn attempts(&self) -> u64 {
        self.sent[0] + self.sent[1]
    }

    pub fn ended(&self) -> u64 {
        self.succeeded + self.abandoned
    }
}

#[derive(Clone, Default)]
pub(crate) struct ClientMeter {
    /// For uncounted and counted requests.
    tallies: [ClientTally; 2],
    pub under_way: Gauge,
    pub success_latency: Histogram,
    pub abandon_latency: Histogram,
    pub abandon_reasons: [u64; AbandonReason::ALL.len()],
    pub tokens: TokenSum,
    pub last_end: Time,
    /// Of successes since the last frame.
    recent_latency_ns: f64,
    recent_longest: Time,
}

impl ClientMeter {
    #[inline(always)]
    pub fn request_began(&mut self, now: Time, is_counted: bool, input_tokens: u32, output_tokens: u32) {
        self.tallies[usize::from(is_counted)].requests += 1;
        self.under_way.raise(now);
        if is_counted {
            self.tokens.add(input_tokens, output_tokens);
        }
    }

    #[inline(always)]
    pub fn attempted(&mut self, is_counted: bool, is_retry: bool) {
        self.tallies[usize::from(is_counted)].sent[usize::from(is_retry)] += 1;
    }

    #[inline(always)]
    pub fn request_ended(
        &mut self,
        now: Time,
        latency: Time,
        is_counted: bool,
        abandoned: Option<AbandonReason>,
    ) {
        self.under_way.lower(now);
        let tally = &mut self.tallies[usize::from(is_counted)];
        let histogram = if let Some(reason) = abandoned {
            tally.abandoned += 1;
            self.abandon_reasons[reason as usize] += u64::from(is_counted);
            &mut self.abandon_latency
        } else {
            tally.succeeded += 1;
            self.recent_latency_ns += latency.ns();
            self.recent_longest = self.recent_longest.max(latency);
            &mut self.success_latency
        };
        if is_counted {
            histogram.record(latency);
            self.last_end = self.last_end.max(now);
        }
    }

    pub fn counted(&self) -> ClientTally {
        self.tallies[1]
    }

    pub fn total(&self) -> ClientTally {
        let [late, counted] = self.tallies;
        ClientTally {
            requests: late.requests + counted.requests,
            succeeded: late.succeeded + counted.succeeded,
            abandoned: late.abandoned + counted.abandoned,
            sent: sum_pairs(late.sent, counted.sent),
        }
    }

    pub fn frame(&mut self) -> ClientFrame {
        let (latency_ns, longest) =
            (std::mem::take(&mut self.recent_latency_ns), std::mem::take(&mut self.recent_longest));
        ClientFrame { tally: self.total(), latency_ns, longest }
    }

    pub fn sample(&mut self, now: Time) -> ClientSample {
        let total = self.total();
        ClientSample {
            requests: total.requests as f64,
            ended: total.ended() as f64,
            abandoned: total.abandoned as f64,
            retries: total.sent[1] as f64,
            under_way_area: self.under_way.area_until(now),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct ServiceTally {
    /// First attempts and retries, as are `cache_hits`.
    pub arrived: [u64; 2],
    pub cache_hits: [u64; 2],
    /// After the caller left, and while it waited.
    pub completed: [u64; 2],
    /// Completed while the caller waited, and answered with a failure.
    pub failed: u64,
    pub rejected: u64,
    pub dropped: u64,
}

impl ServiceTally {
    pub fn attempts(&self) -> u64 {
        self.arrived[0] + self.arrived[1]
    }
}

#[derive(Clone, Default)]
pub(crate) struct ServiceMeter {
    /// For attempts of uncounted and counted requests.
    tallies: [ServiceTally; 2],
    pub queued: u64,
    pub peak_queue: u64,
    /// Since the last frame.
    pub longest_wait: Time,
    pub duplicates: u64,
    pub conflicts: u64,
    pub rate_limited: [u64; LimitKind::ALL.len()],
    pub billed: TokenSum,
    pub used: TokenSum,
}

impl ServiceMeter {
    #[inline(always)]
    pub fn tally(&mut self, is_counted: bool) -> &mut ServiceTally {
        &mut self.tallies[usize::from(is_counted)]
    }

    pub fn counted(&self) -> ServiceTally {
        self.tallies[1]
    }

    pub fn total(&self) -> ServiceTally {
        let [late, counted] = self.tallies;
        ServiceTally {
            arrived: sum_pairs(late.arrived, counted.arrived),
            cache_hits: sum_pairs(late.cache_hits, counted.cache_hits),
            completed: sum_pairs(late.completed, counted.completed),
            failed: late.failed + counted.failed,
            rejected: late.rejected + counted.rejected,
            dropped: late.dropped + counted.dropped,
        }
    }
}
