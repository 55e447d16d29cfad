//! Whether a client was harmed, and when it was back to normal for good.

use super::normal::{Baseline, Strictness};
use crate::plan::Disturbance;
use crate::time::Time;

/// Trouble that is shorter than both of these is a flicker.
const RELAPSE: Time = Time(5 * Time::SECOND.0);
const RELAPSE_WINDOWS: u32 = 3;
/// After this long at normal, or as long as the faults lasted, a recovery stands.
pub(super) const LULL: Time = Time(20 * Time::SECOND.0);
/// Slowness alone must last this long to be a collapse.
const COLLAPSE_WINDOWS: u32 = 30;

pub(super) struct Search {
    pub back_at: Option<Time>,
    pub relapses: u32,
}

pub(super) fn shows_harm(baseline: &Baseline, disturbance: Disturbance, strictness: Strictness) -> bool {
    let course = baseline.course;
    let (start, end) = (course.index_at(disturbance.start), course.index_at(disturbance.end));
    (start..=end).any(|from| {
        let to = course.window_end(from).unwrap_or(course.last());
        from < to && baseline.symptoms(from, to, strictness).any()
    })
}

pub(super) fn search(baseline: &Baseline, disturbance: Disturbance) -> Search {
    let course = baseline.course;
    let (first, end) = (course.index_at(disturbance.end), course.time(course.last()));
    let (mut from, mut relapses, mut longest_lull) = (first, 0, Time::ZERO);
    loop {
        // With few requests there may be no whole window; then all the time that is left must do.
        let is_sparse = from == first && end - disturbance.end >= RELAPSE;
        let Some(to) = course.window_end(from).or(is_sparse.then_some(course.last())) else {
            return Search { back_at: None, relapses };
        };
        if baseline.symptoms(from, to, Strictness::Normal).any() {
            from += 1;
            continue;
        }
        let lull = LULL.max(disturbance.end - disturbance.start).max(longest_lull + longest_lull);
        let Some(relapse) =
            first_relapse(baseline, to, course.time(from).max(disturbance.remedies_end) + lull)
        else {
            // After a relapse, a lull no longer than the earlier ones proves nothing.
            let has_held = end - course.time(from) > longest_lull;
            return Search { back_at: has_held.then(|| course.time(from)), relapses };
        };
        longest_lull = longest_lull.max(course.time(relapse) - course.time(from)).min(LULL);
        (from, relapses) = (relapse, relapses + 1);
    }
}

/// Where sustained trouble next begins. After `settled` it is no longer the faults' doing, and a
/// busy system has bad moments of its own, so only a collapse that lasts to the end counts.
fn first_relapse(baseline: &Baseline, from: usize, settled: Time) -> Option<usize> {
    let course = baseline.course;
    let mut trouble: Option<(usize, u32)> = None;
    for (from, to) in course.windows(from) {
        if !baseline.symptoms(from, to, Strictness::Lenient).any() {
            trouble = None;
            continue;
        }
        let (start, windows) = trouble.get_or_insert((from, 0));
        *windows += 1;
        let began = course.time(*start);
        if began < settled && *windows >= RELAPSE_WINDOWS && course.time(to) - began >= RELAPSE {
            return Some(*start);
        }
    }
    let (start, windows) = trouble?;
    let lately = course.stretch(course.index_between(start, course.last(), 0.5), course.last());
    let is_collapse = lately.abandoned > lately.ended / 2.0 || windows >= COLLAPSE_WINDOWS;
    (windows >= RELAPSE_WINDOWS && is_collapse).then_some(start)
}
