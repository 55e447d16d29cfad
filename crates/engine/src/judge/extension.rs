//! Whether a run was long enough for its outcome to stand, and what a longer run changes about it.

use super::history::Course;
use super::{Record, Verdict, Verdicts, recovery};
use crate::Outcome;
use crate::plan::{Disturbance, Plan};
use crate::time::Time;

/// A storm must last this long after the faults before it counts as permanent.
const MIN_STORM_DURATION_S: f64 = 30.0;
/// The same where a cache refills or a retry budget drains, either of which can end a storm late.
const MIN_STATEFUL_STORM_DURATION_S: f64 = 120.0;
const MAX_TIMER_STORM_DURATION_S: f64 = 300.0;

/// The time up to which the run must continue, or `None` if `verdicts` stand. `settling_time` is when the
/// system without faults has used up its initial reserves.
pub(crate) fn find_required_duration(run: &Record, verdicts: &Verdicts, settling_time: Time) -> Option<Time> {
    if run.plan.has_only_batches()
        || matches!(verdicts.overall.outcome, Outcome::Overloaded | Outcome::FaultActive)
    {
        return None;
    }
    let mut required_duration = None;
    for client in run.steady_clients() {
        let (course, verdict) = (run.course(client), verdicts.clients[client]);
        let end = course.time(course.last());
        let after_faults =
            run.plan.disturbance.and_then(|faults| find_duration_after_faults(run, client, verdict, faults));
        if verdict.outcome == Outcome::Stuck && after_faults.is_none() {
            return None;
        }
        // The second half of the run must lie in the steady state.
        let after_reserves =
            Some(settling_time + settling_time).filter(|time| *time > end + Time(end.0 / 20));
        required_duration = required_duration.max(after_faults).max(after_reserves);
    }
    required_duration
}

fn find_duration_after_faults(
    run: &Record,
    client: usize,
    verdict: Verdict,
    faults: Disturbance,
) -> Option<Time> {
    let course = run.course(client);
    let (start, end) = (faults.get_last_change(), course.time(course.last()));
    let elapsed = end - start;
    let doubled = start + (elapsed + elapsed).max(recovery::LULL);
    match verdict.outcome {
        Outcome::Draining | Outcome::Undecided => Some(doubled),
        Outcome::Stuck => {
            let min_duration = get_min_storm_duration(run.plan);
            let scaled_at =
                course.system.iter().rfind(|sample| sample.is_scaling_up).map(|sample| sample.time);
            // The last sample can lie just before the end of the run.
            let is_brief = elapsed + Time(elapsed.0 / 20) < min_duration
                || scaled_at.is_some_and(|time| (end - time).seconds() < MIN_STORM_DURATION_S);
            (is_brief || is_improving(course, start)).then_some(doubled)
        }
        Outcome::Recovered => {
            // A recovery that has held for less time than it took may be a lull.
            let recovery_time = Time::from_seconds(verdict.recovery_seconds?);
            let recovered_at = faults.end + recovery_time;
            (end - recovered_at < recovery_time.min(recovery::LULL)).then_some(end + recovery::LULL)
        }
        _ => None,
    }
}

/// Long enough for every slow mechanism in the scenario to have had its effect.
fn get_min_storm_duration(plan: &Plan) -> Time {
    let mut seconds = MIN_STORM_DURATION_S;
    for layer in &plan.layers {
        let open_s = layer.settings.breaker.as_ref().and_then(|breaker| breaker.resolved().open_s);
        let timers = [layer.policy.timeout, layer.cutoff].into_iter().filter(|time| *time < Time::NEVER);
        let longest_s = timers.map(Time::seconds).chain(open_s).fold(0.0, f64::max);
        seconds = seconds.max((3.0 * longest_s).min(MAX_TIMER_STORM_DURATION_S));
        if layer.has_token_budget() {
            seconds = seconds.max(MIN_STATEFUL_STORM_DURATION_S);
        }
    }
    for service in &plan.services {
        if service.settings.cache.is_some() {
            seconds = seconds.max(MIN_STATEFUL_STORM_DURATION_S);
        }
        let evaluation_interval_s =
            service.settings.autoscale.as_ref().and_then(|autoscale| autoscale.every_s);
        seconds = seconds.max(2.0 * evaluation_interval_s.unwrap_or(0.0));
    }
    Time::from_seconds(seconds)
}

/// Whether failures or retries were rarer in the last quarter of the time since `start` than in the one before.
fn is_improving(course: Course, start: Time) -> bool {
    let (from, to) = (course.index_at(start), course.last());
    let [middle, late] = [0.5, 0.75].map(|share| course.index_between(from, to, share));
    let (earlier, later) = (course.stretch(middle, late), course.stretch(late, to));
    let has_fallen = |before: f64, after: f64, min_fall: f64| {
        let (before, after) = (before / earlier.ended.max(1.0), after / later.ended.max(1.0));
        let noise = (before.max(after) / earlier.ended.min(later.ended).max(1.0)).sqrt();
        before - after > min_fall * before + 3.0 * noise
    };
    has_fallen(earlier.abandoned, later.abandoned, 0.005) || has_fallen(earlier.retries, later.retries, 0.05)
}

/// For a run that needed an extension and could not have one: only a storm that was seen still stands.
pub(crate) fn mark_unsettled(
    run: &Record,
    twin: Option<&Record>,
    verdicts: &mut Verdicts,
    settling_time: Time,
) {
    let has_reserves = settling_time + settling_time > run.plan.duration;
    for client in run.steady_clients() {
        let outcome = verdicts.clients[client].outcome;
        if outcome == Outcome::Draining || (has_reserves && outcome <= Outcome::Recovered) {
            verdicts.clients[client] = Outcome::Undecided.into();
        }
    }
    verdicts.overall = super::combine_verdicts(run, twin, &verdicts.clients);
}

/// The outcome at the end of `run`, given what the same seed came to in `extended`. `is_settled` is false
/// if the extension reached its limit first.
pub(crate) fn revise_verdicts(run: &Record, verdicts: &mut Verdicts, extended: &Verdicts, is_settled: bool) {
    let time_left = run.plan.disturbance.map_or(0.0, |faults| (run.plan.duration - faults.end).seconds());
    for client in run.steady_clients() {
        let (own, later) = (verdicts.clients[client], extended.clients[client]);
        verdicts.clients[client] = match later.outcome {
            Outcome::Overloaded => later,
            Outcome::Stuck if is_settled || own.outcome == Outcome::Stuck => later,
            Outcome::Healthy | Outcome::Recovered if later.recovery_seconds > Some(time_left) => {
                Verdict { outcome: Outcome::Draining, ..later }
            }
            Outcome::Healthy | Outcome::Recovered if own.outcome <= Outcome::Recovered => own,
            Outcome::Healthy | Outcome::Recovered => later,
            _ => Outcome::Undecided.into(),
        };
    }
}
