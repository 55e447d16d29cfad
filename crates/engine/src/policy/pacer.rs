//! Client-side pacing: each attempt books the next free moment.

use crate::scenario::Pacing;
use crate::time::Time;

#[derive(Clone)]
pub struct Pacer {
    gap: Time,
    /// How far ahead of an even pace a burst may run.
    lead: Time,
    ns_per_token: f64,
    bookings: Vec<Booked>,
}

#[derive(Clone, Copy, Default)]
struct Booked {
    requests_until: Time,
    tokens_until: Time,
}

impl Pacer {
    pub fn new(pacing: &Pacing, instances: usize) -> Self {
        // Rounded up, so that a client paced at a server's limit stays within it.
        let gap = pacing.rps.map_or(0.0, |rps| (1e9 / rps).ceil());
        Self {
            gap: Time::from_ns(gap),
            lead: Time::from_ns(gap * (pacing.burst.unwrap_or(1.0) - 1.0)),
            ns_per_token: pacing.tokens_per_min.map_or(0.0, |tokens| 60e9 / tokens),
            bookings: vec![Booked::default(); instances],
        }
    }

    /// When the attempt may go. It books nothing if that is not before `expires`.
    pub fn book(&mut self, instance: usize, now: Time, tokens: f64, expires: Time) -> Option<Time> {
        let booked = &mut self.bookings[instance];
        let turn = now.max(booked.requests_until - self.lead).max(booked.tokens_until);
        (turn < expires).then(|| {
            booked.requests_until = booked.requests_until.max(turn) + self.gap;
            booked.tokens_until = turn + Time::from_ns((tokens * self.ns_per_token).ceil());
            turn
        })
    }
}
