//! A service's busiest second and its worst window of amplification, whatever the timeline's buckets.

use std::collections::VecDeque;

use crate::time::Time;

const MIN_WINDOW: Time = Time(3 * Time::SECOND.0);
/// With fewer requests than this, a window's ratio would be mostly noise.
const MIN_WINDOW_REQUESTS: u64 = 30;
/// The time constants of open traffic's moving average: normally, and after a sudden drop in traffic.
const AVERAGING_TIME_S: f64 = 10.0;
const AVERAGING_TIME_AFTER_DROP_S: f64 = 60.0;

/// Running totals at the end of a second.
#[derive(Clone, Copy, Default)]
struct Mark {
    time: Time,
    attempts: u64,
    /// Those that arrived here.
    first_attempts: u64,
    /// Those that the requests so far would make if nothing failed or waited.
    expected_first_attempts: u64,
}

#[derive(Clone)]
pub(crate) struct Peaks {
    pub rps: u64,
    amplification: Option<f64>,
    /// Whether a fleet or batch reaches the service. It makes fewer requests while it retries.
    is_closed_loop: bool,
    /// The rate of first attempts before any drop.
    normal_rps: f64,
    /// Whether the last second had under a third of that rate.
    has_traffic_dropped: bool,
    /// The start of the second in which the first request was made.
    traffic_start: Time,
    /// The ends of recent seconds, back to where a window could start.
    marks: VecDeque<Mark>,
}

impl Peaks {
    pub fn new(is_closed_loop: bool) -> Self {
        Self {
            rps: 0,
            amplification: None,
            is_closed_loop,
            normal_rps: 0.0,
            has_traffic_dropped: false,
            traffic_start: Time::ZERO,
            marks: [Mark::default()].into(),
        }
    }

    /// `run_amplification` is attempts per request over the whole run. A closed loop in a storm makes few
    /// requests, so there it says nothing about load.
    pub fn get_amplification(&self, run_amplification: f64) -> f64 {
        match self.amplification {
            Some(peak) if self.is_closed_loop => peak.max(run_amplification.min(1.0)),
            peak => peak.unwrap_or(0.0).max(run_amplification),
        }
    }

    /// Takes running totals.
    pub fn close_second(
        &mut self,
        time: Time,
        attempts: u64,
        first_attempts: u64,
        expected_first_attempts: u64,
    ) {
        let now = Mark { time, attempts, first_attempts, expected_first_attempts };
        let previous = self.marks.back().copied().unwrap_or_default();
        self.rps = self.rps.max(attempts - previous.attempts);
        self.update_normal_rate(&previous, &now);
        let can_start = |mark: &Mark| {
            mark.time + MIN_WINDOW <= time
                && self.get_baseline_attempts(mark, &now) >= MIN_WINDOW_REQUESTS as f64
        };
        let expired_count = self.marks.iter().skip(1).take_while(|mark| can_start(mark)).count();
        if let Some(start) = self.marks.get(expired_count).filter(|mark| can_start(mark)) {
            let ratio = (attempts - start.attempts) as f64 / self.get_baseline_attempts(start, &now);
            self.amplification = Some(self.amplification.unwrap_or(0.0).max(ratio));
        }
        self.marks.drain(..expired_count);

        // Of a long run of seconds with no new request, only the last few can ever start a window.
        let is_idle = |index: &usize| self.marks[*index].expected_first_attempts == expected_first_attempts;
        if let Some(index) = self.marks.len().checked_sub(5).filter(|index| *index > 0).filter(is_idle) {
            self.marks.remove(index);
        }
        self.marks.push_back(now);
    }

    /// The attempts that a window would hold without retries. A backlog of first attempts that a pool or
    /// an outer tier releases is no amplification, and neither is a fall in new requests.
    fn get_baseline_attempts(&self, start: &Mark, end: &Mark) -> f64 {
        let expected = end.expected_first_attempts - start.expected_first_attempts;
        let observed = expected.max(end.first_attempts - start.first_attempts) as f64;
        let normal = self.normal_rps * (end.time - start.time).seconds();
        if self.is_closed_loop || self.has_traffic_dropped { observed.max(normal) } else { observed }
    }

    fn update_normal_rate(&mut self, previous: &Mark, now: &Mark) {
        if previous.expected_first_attempts == 0 {
            self.traffic_start = now.time - Time::SECOND;
        }
        let elapsed = now.time - self.traffic_start;
        let step_s = (now.time - previous.time).seconds().max(1e-9);
        if !self.is_closed_loop {
            let rps = (now.expected_first_attempts - previous.expected_first_attempts) as f64 / step_s;
            self.has_traffic_dropped = rps < self.normal_rps / 3.0;
            // Thin traffic has empty seconds by chance, and weighting those less would bias the average.
            let is_clear_drop = self.has_traffic_dropped && self.normal_rps * step_s >= 10.0;
            let averaging_s = if is_clear_drop { AVERAGING_TIME_AFTER_DROP_S } else { AVERAGING_TIME_S };
            let weight = (step_s / elapsed.seconds().clamp(1e-9, averaging_s)).min(1.0);
            self.normal_rps += weight * (rps - self.normal_rps);
        } else if elapsed >= MIN_WINDOW && now.expected_first_attempts >= MIN_WINDOW_REQUESTS {
            self.normal_rps = self.normal_rps.max(now.expected_first_attempts as f64 / elapsed.seconds());
        }
    }
}
