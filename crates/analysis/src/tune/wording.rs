//! The tuner's recommendation, in words.

use retry_storm_engine::scenario::{BreakerMode, BudgetKind, Limit, Policy};
use retry_storm_engine::{BackoffPolicy, Outcome};

use super::{Candidate, StressResult, TuneQuestion, Tuning};
use crate::shape::{self, Layer};
use crate::support::Target;
use crate::words::{count, list, milliseconds, number, percent, seconds, times};

fn stresses_where(candidate: &Candidate, is_meant: impl Fn(&StressResult) -> bool) -> Option<String> {
    let names: Vec<String> = candidate
        .results
        .iter()
        .filter(|result| is_meant(result))
        .map(|result| result.stress.clone())
        .collect();
    (!names.is_empty()).then(|| list(&names))
}

/// The stresses that it does not get through.
fn describe_failure(candidate: &Candidate) -> Option<String> {
    let on_fresh_seeds =
        candidate.failure.as_ref().map(|(stress, failure)| format!("{stress} ({})", failure.describe()));
    stresses_where(candidate, |result| !result.passed).or(on_fresh_seeds)
}

pub(super) fn sentence(question: &TuneQuestion, tuning: &Tuning) -> String {
    let (Some(best), Some(current)) = (tuning.candidates.first(), &tuning.current) else {
        return String::new();
    };
    if !shape::has_limits(&question.scenario) {
        return format!("{} Add `workers` or a `rate_limit`, then tune again.", shape::NO_LIMITS);
    }
    if !tuning.recommended {
        let tried = count(tuning.candidates.len() as u64, "setting");
        let flaw = describe_failure(best).unwrap_or_default();
        let next = match (question.allows_server, question.library) {
            _ if question.scenario.has_only_batches() => {
                "Send fewer at once, or give the batch more time or capacity"
            }
            (false, _) => "Allow server settings, or add capacity or reduce the load",
            (true, Some(_)) => "Try without keeping to the library, or add capacity or reduce the load",
            (true, None) => "Add capacity or reduce the load",
        };
        return format!(
            "Nothing is safe among the {tried} tried. The nearest, {}, is not shown to get through {flaw}. {next}.",
            best.description
        );
    }
    let is_batch = question.scenario.has_only_batches();
    let claim = match is_batch {
        true => "It finishes the scenario's batch in full".into(),
        false => format!(
            "It recovers from each of {} within {}",
            count(tuning.stresses.len() as u64, "test"),
            seconds(best.recovery_bound_seconds.unwrap_or(0.0))
        ),
    };
    let proof = format!(
        "{claim}, on at least {} that the search did not see and in runs five times as long.",
        count(best.confirmed_seed_count.into(), "seed")
    );
    if best.set.is_empty() {
        return format!("Keep what you have: {}. {proof}", best.description);
    }
    let now = describe_failure(current)
        .map_or(String::new(), |failed| format!(" What you have now does not get through {failed}."));
    format!(
        "Use {}. {proof}{now} Over the tests, mean success goes from {} to {} and the worst load from {} to {}.",
        best.description,
        percent(current.success_percent),
        percent(best.success_percent),
        times(current.peak_amplification),
        times(best.peak_amplification)
    )
}

pub(super) fn notes(question: &TuneQuestion, tuning: &Tuning) -> Vec<String> {
    let mut notes = Vec::new();
    if tuning.current.as_ref().is_some_and(|current| current.lacks_timeout) {
        notes.push("With no timeout, a hung server holds every caller for as long as it hangs, so that fails the hang test whatever its outcome.".into());
    }
    if let Some(budget) = &question.time_budget {
        let is_exceeded = tuning.current.as_ref().is_some_and(|current| current.exceeds_time_budget);
        let current =
            if is_exceeded { " What you have now does not, so it fails the hang test." } else { "" };
        notes.push(format!("Each candidate fits {}.{current}", budget.describe()));
    }
    let Some(best) = tuning.candidates.first().filter(|_| tuning.recommended) else { return notes };
    if question.library == Some(Target::Tenacity) {
        notes.push(
            "The timeout belongs on the client that tenacity wraps, and the result holds only with it."
                .into(),
        );
    }
    let retries = |candidate: &Candidate| candidate.max_attempts != Some(1);
    if !retries(best) {
        let other = match tuning.candidates.iter().find(|other| other.safe && retries(other)) {
            Some(other) => {
                format!("The best that retries, not confirmed on other seeds, is {}", other.description)
            }
            None => "No setting that retries was safe".into(),
        };
        notes.push(format!("With one attempt, every transient error reaches the caller. {other}."));
    }
    let ending = |outcomes: &[Outcome]| {
        stresses_where(best, |result| result.outcome.is_some_and(|outcome| outcomes.contains(&outcome)))
    };

    if ending(&[Outcome::FaultActive]).is_some() {
        notes
            .push("The scenario ends inside its own fault, so only the standard tests show recovery.".into());
    }
    if let Some(names) = ending(&[Outcome::Partial, Outcome::Failed]) {
        notes.push(format!("Items are still lost to {names}."));
    }
    let own_library = question.caller.main_layer().and_then(|layer| Target::of(&layer.policy));
    match (question.library.map(Target::word), own_library.map(Target::word)) {
        (Some(name), _) => notes.push(format!("Each candidate was simulated as {name} would run it.")),
        (_, Some(name)) => notes.push(format!(
            "The search was not kept to what {name} can express; name {name} as the library for that."
        )),
        _ => {}
    }
    if question.scenario.clients.values().any(shape::posts) {
        notes.push("A retried POST can take effect twice unless it has an idempotency key; the score leaves that out.".into());
    }
    notes
}

/// The parts of a resolved policy that the tuner can change, and its deadline.
pub(super) fn describe(policy: &Policy) -> Vec<String> {
    let attempts = policy.max_attempts.and_then(Limit::usual);
    let mut words =
        vec![attempts.map_or("unlimited attempts".into(), |attempts| count(attempts.into(), "attempt"))];
    if attempts != Some(1) {
        let base = milliseconds(policy.base_ms.unwrap_or(0.0));
        let has_jitter = Layer { path: String::new(), policy: policy.clone() }.has_jitter();
        words.push(match policy.backoff.unwrap_or(BackoffPolicy::FullJitter) {
            _ if policy.hedge.is_some() => "hedged".into(),
            BackoffPolicy::Immediate => "no backoff".into(),
            BackoffPolicy::Fixed => format!("a fixed wait of {base}"),
            BackoffPolicy::Exponential if has_jitter => format!("jittered exponential backoff from {base}"),
            BackoffPolicy::Exponential => format!("exponential backoff from {base}"),
            kind => format!("{} from {base}", kind.word().replace('_', " ")),
        });
        words.extend(policy.budget.as_ref().and_then(|budget| match (budget.kind?, budget.percent) {
            (BudgetKind::None, _) => None,
            (_, Some(percent)) => Some(format!("a {}% retry budget", number(percent))),
            (BudgetKind::Grpc, _) => Some("retry throttling".into()),
            _ => Some("a retry budget".into()),
        }));
    }
    words.extend(policy.pacing.as_ref().map(|_| "pacing".into()));
    let breaker = policy.breaker.as_ref().filter(|breaker| breaker.mode != Some(BreakerMode::Off));
    words.extend(
        breaker
            .and_then(|breaker| breaker.resolved().failure_percent)
            .map(|percent| format!("a breaker that opens at {}% failures", number(percent))),
    );
    let limits = [("timeout", policy.timeout_ms), ("deadline", policy.deadline_ms)];
    words.extend(
        limits
            .into_iter()
            .filter_map(|(name, limit)| Some(format!("a {name} of {}", milliseconds(limit?.usual()?)))),
    );
    words
}
