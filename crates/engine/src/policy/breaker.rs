//! Circuit breakers: closed, open, then half-open until the probes have answered.

use std::collections::VecDeque;

use super::window::{Ticker, Window};
use crate::scenario::{self, BreakerMode};
use crate::time::Time;

#[derive(Clone)]
pub struct Breaker {
    failure_percent: f64,
    min_calls: u32,
    ticker: Ticker,
    window_calls: Option<u32>,
    open_for: Time,
    probes: u32,
    stops_first_attempts: bool,
    circuits: Vec<Circuit>,
    /// One for each circuit with `window_calls`, and none without.
    recent_calls: Vec<RecentCalls>,
}

/// Half a cache line, since with many instances each use of one is a read from memory.
#[derive(Clone, Default)]
#[repr(align(32))]
struct Circuit {
    phase: Phase,
    /// Attempts sent before the phase began say nothing about it.
    since: Time,
}

const _: () = assert!(size_of::<Circuit>() == 32);

#[derive(Clone)]
enum Phase {
    Closed(Window),
    Open,
    HalfOpen { sent: u32, answered: u32, failures: u32 },
}

impl Default for Phase {
    fn default() -> Self {
        Self::Closed(Window::default())
    }
}

#[derive(Clone, Default)]
struct RecentCalls {
    /// Whether each failed.
    calls: VecDeque<bool>,
    failures: u32,
}

impl RecentCalls {
    /// Gives the calls and the failures among the last `most`.
    fn add(&mut self, failed: bool, most: u32) -> [u32; 2] {
        if self.calls.len() == most as usize {
            self.failures -= u32::from(self.calls.pop_front() == Some(true));
        }
        self.calls.push_back(failed);
        self.failures += u32::from(failed);
        [self.calls.len() as u32, self.failures]
    }
}

impl Breaker {
    pub fn new(breaker: &scenario::Breaker, instances: usize) -> Option<Self> {
        let breaker = Some(breaker.resolved()).filter(|breaker| breaker.mode != Some(BreakerMode::Off))?;
        Some(Self {
            failure_percent: breaker.failure_percent?,
            min_calls: breaker.min_calls?.min(breaker.window_calls.unwrap_or(u32::MAX)),
            ticker: Ticker::new(breaker.window_s.map_or(Time::NEVER, Time::from_seconds)),
            window_calls: breaker.window_calls,
            open_for: Time::from_seconds(breaker.open_s?),
            probes: breaker.probes?,
            stops_first_attempts: breaker.mode != Some(BreakerMode::RetriesOnly),
            circuits: vec![Circuit::default(); instances],
            recent_calls: breaker
                .window_calls
                .map_or(Vec::new(), |_| vec![RecentCalls::default(); instances]),
        })
    }

    #[inline]
    pub fn admit(&mut self, instance: usize, now: Time, is_retry: bool) -> bool {
        let circuit = &mut self.circuits[instance];
        if matches!(circuit.phase, Phase::Open) && now >= circuit.since + self.open_for {
            *circuit = Circuit { phase: Phase::HalfOpen { sent: 0, answered: 0, failures: 0 }, since: now };
        }
        match &mut circuit.phase {
            Phase::Closed(_) => true,
            Phase::HalfOpen { sent, .. } if *sent < self.probes => {
                *sent += 1;
                true
            }
            _ => !is_retry && !self.stops_first_attempts,
        }
    }

    #[inline(always)]
    pub fn record(&mut self, instance: usize, now: Time, sent_at: Time, failed: bool) {
        let circuit = &mut self.circuits[instance];
        if sent_at < circuit.since {
            return;
        }
        let trips = |failures: u32, calls: u32| {
            f64::from(failures) * 100.0 >= self.failure_percent * f64::from(calls)
        };
        match &mut circuit.phase {
            Phase::Open => {}
            Phase::HalfOpen { answered, failures, .. } => {
                *answered += 1;
                *failures += u32::from(failed);
                if trips(*failures, self.probes) {
                    *circuit = Circuit { phase: Phase::Open, since: now };
                } else if *answered >= self.probes {
                    *circuit = Circuit { phase: Phase::default(), since: now };
                }
            }
            Phase::Closed(by_time) => {
                let [calls, failures] = match self.window_calls {
                    None => by_time.add(self.ticker.at(now), [true, failed]),
                    Some(most) => self.recent_calls[instance].add(failed, most),
                };
                if (calls >= self.min_calls) & trips(failures, calls) {
                    if let Some(recent) = self.recent_calls.get_mut(instance) {
                        *recent = RecentCalls::default();
                    }
                    *circuit = Circuit { phase: Phase::Open, since: now };
                }
            }
        }
    }

    /// An attempt was cancelled unanswered. Were it a probe, the breaker would wait for it for ever.
    pub fn forget(&mut self, instance: usize, sent_at: Time) {
        let circuit = &mut self.circuits[instance];
        if let (Phase::HalfOpen { sent, .. }, true) = (&mut circuit.phase, sent_at >= circuit.since) {
            *sent = sent.saturating_sub(1);
        }
    }

    /// As `Budget::fetch`.
    pub(crate) fn fetch(&self, instance: usize) -> u64 {
        self.circuits[instance].since.0
    }

    pub fn is_closed(&self, instance: usize) -> bool {
        matches!(self.circuits[instance].phase, Phase::Closed(_))
    }
}
