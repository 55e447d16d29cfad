//! One call through a stack of layers, with every attempt failing.
//!
//! The simulator cannot be made to draw the shortest or longest jitter, so this asks the same
//! `RetryPolicy` directly. It leaves out budgets and breakers, which depend on other calls.

use std::collections::VecDeque;

use retry_storm_engine::policy::{Decision, Failure, Hint, RetryPolicy, RetryState};
use retry_storm_engine::report::AbandonReason;
use retry_storm_engine::scenario::{Method, Policy};
use retry_storm_engine::time::Time;

/// A refusal takes a service's default `rtt_ms`.
pub(super) const REFUSAL: Time = Time(1_000_000);

pub(super) struct Layer {
    pub settings: Policy,
    pub rules: RetryPolicy,
}

impl Layer {
    pub fn new(policy: &Policy, method: Method) -> Self {
        Self { settings: policy.resolved(), rules: RetryPolicy::new(policy, method) }
    }

    pub fn retries(&self, failure: Failure, hint: Hint) -> bool {
        self.rules.max_attempts != Some(1) && self.rules.retries(failure, hint)
    }
}

/// How the server answers every attempt.
#[derive(Clone, Copy)]
pub(super) struct Server {
    pub failure: Failure,
    pub hint: Hint,
    /// Answers at the last moment before the caller would leave.
    pub is_slow: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Attempt {
    pub at: Time,
    /// Since the previous attempt ended.
    pub wait: Time,
    /// The layer that decided on it.
    pub layer: usize,
}

#[derive(Default)]
pub(super) struct Walk {
    pub attempts: Vec<Attempt>,
    pub end: Time,
    /// It was stopped at the most attempts that it may record.
    pub is_cut: bool,
}

pub(super) fn walk(layers: &[Layer], server: Server, most: usize, draw: &mut dyn FnMut() -> f64) -> Walk {
    let mut walker =
        Walker { layers, server, most, draw, walk: Walk::default(), answered: Time::ZERO, decider: 0 };
    walker.walk.end = walker.call(0, Time::ZERO, Time::NEVER).0;
    walker.walk
}

/// The draws that give the shortest and longest waits. Polly's wait is the step from one draw to
/// the next, so its extremes need them to alternate.
pub(super) fn extreme_walks(layers: &[Layer], server: Server, most: usize) -> [Walk; 4] {
    [[0.0, 0.0], [1.0, 1.0], [0.0, 1.0], [1.0, 0.0]].map(|pattern| {
        let mut draws = pattern.into_iter().cycle();
        walk(layers, server, most, &mut || draws.next().unwrap_or(0.0))
    })
}

struct Walker<'a> {
    layers: &'a [Layer],
    server: Server,
    most: usize,
    draw: &'a mut dyn FnMut() -> f64,
    walk: Walk,
    answered: Time,
    decider: usize,
}

type Ending = (Time, Failure, Hint);

impl Walker<'_> {
    fn call(&mut self, depth: usize, started: Time, expires: Time) -> Ending {
        let Some(Layer { settings, rules }) = self.layers.get(depth) else {
            return self.send(started, expires);
        };
        let expires = expires.min(started + rules.deadline);
        let hedge =
            settings.hedge.as_ref().and_then(|hedge| hedge.delay_ms).map_or(Time::NEVER, Time::from_ms);
        let mut state = RetryState::default();
        // Only a hedge puts several attempts in flight. They are sorted by end time.
        let mut in_flight: VecDeque<Ending> = VecDeque::new();
        // A call has one timer, as in the simulator: a retry's backoff replaces a pending hedge.
        let (mut next_start, mut is_immediate) = (started, true);
        let mut last_ending = (started, Failure::TIMEOUT, Hint::NONE);
        loop {
            // An attempt's end wins a tie with the timer, but a retry with no wait needs no timer.
            let Some(ending) = in_flight.pop_front_if(|ending| !is_immediate && ending.0 <= next_start)
            else {
                if state.attempts > 0 {
                    if next_start >= expires {
                        return (expires, Failure::TIMEOUT, Hint::NONE);
                    }
                    if self.walk.attempts.len() >= self.most {
                        self.walk.is_cut = true;
                        return in_flight.pop_back().unwrap_or(last_ending);
                    }
                    self.decider = depth;
                }
                state.attempts += 1;
                let ending = self.call(depth + 1, next_start, expires.min(next_start + rules.timeout));
                in_flight.insert(in_flight.partition_point(|other| other.0 <= ending.0), ending);
                next_start = if rules.has_attempts_left(&state) { next_start + hedge } else { Time::NEVER };
                is_immediate = false;
                continue;
            };
            last_ending = ending;
            let (ended, failure, hint) = ending;
            match rules.decide(&mut state, failure, hint, ended - started, &mut *self.draw) {
                Decision::RetryAfter(wait) => (next_start, is_immediate) = (ended + wait, wait == Time::ZERO),
                Decision::GiveUp(AbandonReason::NotRetryable) => return ending,
                _ if !in_flight.is_empty() => {}
                Decision::GiveUpAfter(wait) if ended + wait < expires => {
                    return (ended + wait, failure, hint);
                }
                Decision::GiveUpAfter(_) => return (expires, Failure::TIMEOUT, Hint::NONE),
                Decision::GiveUp(_) => return ending,
            }
        }
    }

    fn send(&mut self, at: Time, expires: Time) -> Ending {
        self.walk.attempts.push(Attempt { at, wait: at - self.answered, layer: self.decider });
        let Server { failure, hint, is_slow } = self.server;
        let answer = if is_slow || failure == Failure::TIMEOUT { expires } else { at + REFUSAL };
        self.answered = answer.min(expires);
        if answer > expires { (expires, Failure::TIMEOUT, Hint::NONE) } else { (answer, failure, hint) }
    }
}
