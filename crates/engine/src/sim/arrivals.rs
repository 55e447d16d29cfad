//! Open traffic's arrival times.
//!
//! Gaps are drawn in units of expected requests and then turned into time through the rate, so a
//! changing rate needs no rejected draws and even traffic gathers no rounding error.

use crate::ahead::{Ahead, Batch};
use crate::floats::greater;
use crate::plan::Segment;
use crate::random::Random;
use crate::time::Time;

#[derive(Clone)]
pub(super) struct Arrivals {
    ahead: Ahead<Time>,
    traffic: Traffic,
}

#[derive(Clone)]
struct Traffic {
    /// Those still to come, last first.
    later: Vec<Segment>,
    segment: Segment,
    segment_requests: f64,
    gap_ns: f64,
    /// Expected requests from the start of the segment to the next arrival.
    position: f64,
    is_even: bool,
    random: Random,
}

impl Arrivals {
    pub fn new(mut segments: Vec<Segment>, is_even: bool, random: Random) -> Self {
        segments.reverse();
        let segment = Segment { start: Time::ZERO, end: Time::ZERO, start_rps: 0.0, slope: 0.0 };
        // Even traffic's first request is at its start.
        let position = if is_even { -1.0 } else { 0.0 };
        let traffic = Traffic {
            later: segments,
            segment,
            segment_requests: 0.0,
            gap_ns: 0.0,
            position,
            is_even,
            random,
        };
        Self { ahead: Ahead::new(), traffic }
    }

    #[inline(always)]
    pub fn next(&mut self) -> Time {
        self.ahead.next(|times| self.traffic.fill(times))
    }
}

impl Traffic {
    #[inline(never)]
    fn fill(&mut self, times: &mut Batch<Time>) {
        times.fill_with(|| self.next());
    }

    #[inline(always)]
    fn next(&mut self) -> Time {
        self.position += if self.is_even { 1.0 } else { self.random.exponential() };
        while self.position >= self.segment_requests {
            let Some(segment) = self.later.pop() else { return Time::NEVER };
            self.position -= self.segment_requests;
            (self.segment, self.gap_ns) = (segment, 1e9 / segment.start_rps);
            self.segment_requests = segment.requests_before(Time::NEVER);
        }
        let Segment { start, end, start_rps, slope } = self.segment;
        if slope == 0.0 {
            return start + Time::from_ns(self.position * self.gap_ns);
        }
        // The root of rate·t + slope·t²/2 = position, in the form that stays exact for a small slope.
        let rate_then = greater(start_rps * start_rps + 2.0 * slope * self.position, 0.0).sqrt();
        (start + Time::from_seconds(2.0 * self.position / greater(start_rps + rate_then, f64::MIN_POSITIVE)))
            .min(end)
    }
}
