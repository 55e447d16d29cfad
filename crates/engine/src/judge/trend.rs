//! Where the backlog is heading, for a client that is not back to normal.

use super::history::Course;
use super::normal::{Baseline, Strictness};
use crate::Outcome;
use crate::time::Time;

/// Less time than this since the last fault cannot show that a storm feeds itself.
const SECONDS_TO_BE_STUCK: f64 = 10.0;

/// A straight line through the backlog.
struct Trend {
    level: f64,
    change: f64,
    /// How far random arrivals alone would move an unbounded queue in that time.
    noise: f64,
}

impl Trend {
    fn over(course: Course, from: usize, to: usize) -> Self {
        let points = || {
            (from..=to)
                .map(|index| ((course.time(index) - course.time(from)).seconds(), course.backlog(index)))
        };
        let count = (to - from + 1) as f64;
        let (mean_time, level) = points()
            .fold((0.0, 0.0), |sums, (time, backlog)| (sums.0 + time / count, sums.1 + backlog / count));
        let (covariance, variance) = points().fold((0.0, 0.0), |sums, (time, backlog)| {
            (
                sums.0 + (time - mean_time) * (backlog - level),
                sums.1 + (time - mean_time) * (time - mean_time),
            )
        });
        let stretch = course.stretch(from, to);
        let requests = stretch.requests.max(1.0);
        let change = if variance > 0.0 { covariance / variance * stretch.seconds } else { 0.0 };
        Self { level, change, noise: requests.sqrt() * (1.0 + stretch.retries / requests).min(3.0) }
    }
}

/// Whether the backlog grew by `deviations` times the noise, and faster than the traffic, up to `end`.
pub(super) fn keeps_growing(course: Course, end: usize, deviations: f64) -> bool {
    let grows_from = |share: f64, deviations: f64| {
        let from = course.index_between(0, end, share);
        let (trend, middle) = (Trend::over(course, from, end), course.index_between(from, end, 0.5));
        let (earlier, later) = (course.stretch(from, middle), course.stretch(middle, end));
        let busier = (later.requests / later.seconds) / (earlier.requests.max(1.0) / earlier.seconds);
        let is_still_growing = Trend::over(course, middle, end).change > 0.0;
        trend.change > deviations * trend.noise
            && trend.change > trend.level * (0.25 + 2.0 * (busier - 1.0).clamp(0.0, 0.3))
            && is_still_growing
    };
    grows_from(0.5, deviations) || grows_from(0.875, 5.0)
}

/// Whether over `max_share` of requests failed in the second half of the run, beyond noise. A bucket or a
/// retry budget that starts full keeps the whole run's share lower.
pub(super) fn fails_too_often_lately(course: Course, max_share: f64) -> bool {
    let late = course.stretch(course.index_between(0, course.last(), 0.5), course.last());
    let tolerated = max_share * late.ended;
    late.abandoned > tolerated + 4.0 * tolerated.sqrt() + 1.0
}

/// Whether most requests fail at the end of the run, though too late to move its total much.
pub(super) fn has_collapsed(course: Course) -> bool {
    let end = course.stretch(course.index_between(0, course.last(), 0.97), course.last());
    let is_hung = course.backlog(course.last()) > 0.0
        && course.stretch(0, course.last()).ended == 0.0
        && course.is_congested();
    is_hung || (end.ended >= 20.0 && end.abandoned > end.ended / 2.0)
}

pub(super) fn outlook(baseline: &Baseline, faults_end: Time, relapses: u32) -> Outcome {
    let course = baseline.course;
    let (start, end) = (course.index_at(faults_end), course.last());
    if course.window_end(start).is_none() {
        return Outcome::Undecided;
    }
    let (middle, late) = (course.index_between(start, end, 0.5), course.index_between(start, end, 0.75));
    let (whole, half, quarter) =
        (Trend::over(course, start, end), Trend::over(course, middle, end), Trend::over(course, late, end));
    let (lately, normal) = (course.stretch(late, end), baseline.normal(late, end));
    let extra_shed = lately.shed / lately.attempts.max(1.0) - normal.shed / normal.attempts.max(1.0);
    let is_shedding = extra_shed > 0.02;
    let is_retrying = baseline.symptoms(late, end, Strictness::Normal).retries;
    // A bounded storm can settle towards its level from above, so there a fall must be large and still going.
    let least_fall = (1.5 * half.noise).max(if is_shedding { 0.05 * half.level } else { 0.0 });
    if -half.change > least_fall
        && quarter.change < if is_shedding { 0.2 * half.change } else { quarter.noise }
        && relapses < 2
    {
        return Outcome::Draining;
    }
    let since = course.stretch(start, end);
    if since.seconds < SECONDS_TO_BE_STUCK || since.requests < 50.0 {
        return Outcome::Undecided;
    }
    let is_rising = half.change > 2.0 * half.noise && quarter.change > 0.0;
    let is_pinned = is_shedding && (is_retrying || extra_shed > 0.2) && quarter.change > -least_fall;
    if is_rising || is_pinned || relapses >= 2 {
        return Outcome::Stuck;
    }
    // Without retries nothing feeds a queue that normal load lets drain, so any fall can be believed.
    let is_queued = course.system[end].queued > 0.0;
    let has_fallen = -whole.change > if is_retrying { 1.5 * whole.noise } else { 0.0 };
    if is_queued && has_fallen { Outcome::Draining } else { Outcome::Undecided }
}
