//! What a client does wrong, counted and put into words.

use std::collections::BTreeMap;

use super::calls::{Call, CallCertainty, Calls};
use super::extremes;
use super::log::{Attempt, Ending};
use super::wording::plural;

answer! {
    pub struct AuditFinding {
        pub check: AuditCheck,
        pub result: AuditResult,
        /// The attempts or calls at fault.
        pub count: usize,
        pub title: String,
        pub text: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum AuditCheck {
        EarlyRetries,
        LockStep,
        StackedLayers,
        UnsafeRepeats,
        UselessSleep,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum AuditResult {
        Problem,
        Fine,
        /// The log does not show.
        Unknown,
    }
}

/// Timers and a log's rounding can make a wait look this much shorter than it was.
const CLOCK_SLACK_S: f64 = 0.02;

enum Found {
    Problem(usize, String),
    Fine(String),
    Unknown(&'static str),
}

pub(super) fn findings(calls: &Calls) -> Vec<AuditFinding> {
    let checks = [
        (AuditCheck::EarlyRetries, "Retry-After", Some(early_retries(calls))),
        (AuditCheck::LockStep, "Lock-step", Some(lock_step(calls))),
        (AuditCheck::StackedLayers, "Stacked layers", Some(stacked_layers(calls))),
        (AuditCheck::UnsafeRepeats, "Idempotency", Some(unsafe_repeats(calls))),
        (AuditCheck::UselessSleep, "Last sleep", useless_sleep(&calls.known)),
    ];
    let finding = |(check, title, found): (AuditCheck, &str, Option<Found>)| {
        let (result, count, text) = match found? {
            Found::Problem(count, text) => (AuditResult::Problem, count, text),
            _ if !calls.unsorted.is_empty() => (AuditResult::Unknown, 0, "calls cannot be told apart".into()),
            Found::Fine(text) => (AuditResult::Fine, 0, text),
            Found::Unknown(text) => (AuditResult::Unknown, 0, text.into()),
        };
        Some(AuditFinding { check, result, count, title: title.into(), text })
    };
    checks.into_iter().filter_map(finding).collect()
}

fn retries<'a>(calls: &Calls<'a>) -> impl Iterator<Item = (&'a Attempt, &'a Attempt)> {
    calls.known.iter().flat_map(Call::retries)
}

fn early_retries(calls: &Calls) -> Found {
    let hinted =
        retries(calls).filter_map(|(before, next)| Some((before.wait_s(next), before.retry_after_s?)));
    let hinted: Vec<(f64, f64)> = hinted.collect();
    let early = || hinted.iter().filter(|(wait_s, hint_s)| *wait_s < hint_s - CLOCK_SLACK_S);
    let at_least = if calls.certainty == CallCertainty::Counted { "at least " } else { "" };
    match early().max_by(|one, other| (one.1 - one.0).total_cmp(&(other.1 - other.0))) {
        Some((wait_s, hint_s)) => Found::Problem(
            early().count(),
            format!(
                "{at_least}{} of {} came before Retry-After allowed, one after {wait_s:.2} s of {hint_s:.2} s; \
                 treat the header as a floor",
                early().count(),
                plural(hinted.len(), "retry", "retries"),
            ),
        ),
        None if hinted.is_empty() => Found::Unknown("no retry followed a reply that had the header"),
        None => Found::Fine(format!("{} waited as long as asked", plural(hinted.len(), "retry", "retries"))),
    }
}

fn is_same_wait(one_s: f64, other_s: f64) -> bool {
    (one_s - other_s).abs() <= 0.025 + 0.005 * one_s
}

/// Waits with no jitter: the same across calls, or within one call a steady series or the header itself.
fn lock_step(calls: &Calls) -> Found {
    let mut by_number: BTreeMap<usize, Vec<(&Attempt, &Attempt)>> = BTreeMap::new();
    for (number, pair) in calls.known.iter().flat_map(|call| call.retries().enumerate()) {
        by_number.entry(number).or_default().push(pair);
    }
    let (mut judged, mut in_step) = (0, 0);
    for pairs in by_number.values().filter(|pairs| pairs.len() >= 4) {
        // Where retries were matched to calls by order, only their arriving together is evidence.
        let measure = |(before, next): &(&Attempt, &Attempt)| match calls.certainty {
            CallCertainty::Counted => next.at_s,
            _ => before.wait_s(next) - before.retry_after_s.unwrap_or(0.0),
        };
        let waits = || pairs.iter().map(|(before, next)| before.wait_s(next));
        // Jitter of a few milliseconds is real if the waits themselves are that short.
        let mean_s = waits().sum::<f64>() / pairs.len() as f64;
        let noise_s = (0.015 + 0.03 * mean_s).min(0.003 + 0.25 * mean_s).min(0.1);
        let is_same = |values: Vec<f64>| middle_spread(values) <= noise_s;
        if is_same(pairs.iter().map(measure).collect())
            || (calls.certainty != CallCertainty::Counted && is_same(waits().collect()))
        {
            in_step += pairs.len();
        }
        judged += pairs.len();
    }
    if judged == 0 {
        for call in calls.known.iter().filter(|call| call.retries().count() >= 2 || obeys_exactly(call)) {
            judged += call.retries().count();
            in_step += if obeys_exactly(call) || is_steady(call) { call.retries().count() } else { 0 };
        }
    }
    if in_step * 2 > judged {
        let retries = plural(in_step, "retry", "retries");
        let text =
            format!("{retries} had next to no jitter, so clients that fail together come back together");
        Found::Problem(in_step, text)
    } else if judged == 0 {
        Found::Unknown("too few retries to tell")
    } else if calls.certainty == CallCertainty::Counted {
        Found::Unknown("retries did not arrive together, but single waits cannot be measured")
    } else {
        Found::Fine("the waits are jittered".into())
    }
}

/// The width of the middle half, which a few late timers do not move.
fn middle_spread(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() * 3 / 4] - values[values.len() / 4]
}

fn obeys_exactly(call: &Call) -> bool {
    let is_exact = |(before, next): (&Attempt, &Attempt)| {
        before.retry_after_s.is_some_and(|hint_s| is_same_wait(hint_s, before.wait_s(next)))
    };
    call.retries().next().is_some() && call.retries().all(is_exact)
}

/// Each wait is a round number or the same as the one before, which a random draw seldom is.
fn is_steady(call: &Call) -> bool {
    let waits: Vec<f64> = call.retries().map(|(before, next)| before.wait_s(next)).collect();
    let is_round = |wait_s: f64| {
        let step_s = if wait_s < 0.95 { 0.1 } else { 0.25 };
        (wait_s + 0.002) % step_s <= 0.02
    };
    let grows_evenly = waits.len() >= 3
        && [1.0, 1.5, 2.0, 3.0]
            .iter()
            .any(|factor| waits.windows(2).all(|w| is_same_wait(w[1], w[0] * factor)));
    grows_evenly || waits.iter().all(|wait_s| is_round(*wait_s))
}

fn stacked_layers(calls: &Calls) -> Found {
    let stacked = || calls.known.iter().filter(|call| call.rounds.len() > 1);
    let Some(worst) = stacked().max_by_key(|call| call.attempts().count()) else {
        return match retries(calls).next() {
            _ if calls.may_hide_a_layer => Found::Unknown("the same request followed each failed call"),
            Some(_) => Found::Fine("no sign of a retry loop inside another".into()),
            None => Found::Unknown("nothing was retried"),
        };
    };
    let sign = if worst.first().retry_count.is_some() { "the retry counter" } else { "the backoff" };
    let text = format!(
        "in {}, {sign} started again after a failure: up to {} rounds of {}, {} attempts in all, as when one \
         retry loop wraps another; keep one",
        plural(stacked().count(), "call", "calls"),
        worst.rounds.len(),
        worst.rounds[0].len(),
        worst.attempts().count(),
    );
    Found::Problem(stacked().count(), text)
}

fn unsafe_repeats(calls: &Calls) -> Found {
    let writes = || retries(calls).filter(|(_, next)| next.is_write());
    let unkeyed = || {
        writes().filter(|(before, next)| {
            next.idempotency_key_hash.is_none() || next.idempotency_key_hash != before.idempotency_key_hash
        })
    };
    let count = unkeyed().count();
    if count > 0 {
        let renewed = unkeyed().all(|(_, next)| next.idempotency_key_hash.is_some());
        let how = if renewed { "with a new idempotency key" } else { "without an idempotency key" };
        let applied = unkeyed().filter(|(before, _)| before.result == Ending::FailedAfterForwarding).count();
        let harm = match applied {
            0 => "a write whose reply is lost would be applied twice".into(),
            _ => format!("{applied} followed an attempt that had already taken effect"),
        };
        let repeats = plural(count, "POST or PATCH was", "POSTs or PATCHes were");
        Found::Problem(count, format!("{repeats} repeated {how}; {harm}"))
    } else if writes().next().is_some() {
        Found::Fine("every repeated write kept its idempotency key".into())
    } else if calls.known.iter().all(|call| call.first().method.is_none()) {
        Found::Unknown("the log shows neither methods nor keys")
    } else {
        Found::Fine("no POST or PATCH was repeated".into())
    }
}

/// Only a client's own log can show this.
fn useless_sleep(calls: &[Call]) -> Option<Found> {
    let sleeps =
        || calls.iter().map(Call::last).filter(|last| !last.succeeded()).filter_map(|last| last.slept_s);
    let (count, longest_s) = (sleeps().count(), extremes(sleeps()).1);
    let who = plural(count, "call", "calls");
    let text = format!(
        "{who} slept {longest_s:.2} s after the last attempt, which is useless: it only delays the error"
    );
    (longest_s > 0.0).then_some(Found::Problem(count, text))
}
