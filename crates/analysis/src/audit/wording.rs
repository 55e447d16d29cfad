//! An audit's totals and doubts, in words.

use super::calls::{CallCertainty, Calls};
use super::fit::NearestProfile;
use super::scenarios::Subject;

pub(super) fn summary(attempts: usize, succeeded: usize, calls: Option<usize>, end_s: f64) -> String {
    let seen = format!("{} in {end_s:.2} s, {succeeded} successful", plural(attempts, "attempt", "attempts"));
    match calls {
        Some(calls) => {
            let factor = attempts as f64 / calls as f64;
            format!("{seen}, for {}: amplification {factor:.2}x", plural(calls, "call", "calls"))
        }
        None => {
            let most = attempts as f64 / succeeded.max(1) as f64;
            format!("{seen}. Calls cannot be told apart, so amplification is anywhere from 1x to {most:.2}x")
        }
    }
}

pub(super) fn profile_summary(nearest: &NearestProfile) -> String {
    let NearestProfile { name, explained, decisions, .. } = nearest;
    let score = format!("explains {explained} of {}", plural(*decisions, "decision", "decisions"));
    match (nearest.fits, nearest.alike.join(", ")) {
        (false, _) if explained == decisions => {
            format!(
                "{name} ({score}), on too little evidence to adopt; the policy is fitted to the waits instead"
            )
        }
        (false, _) => {
            format!("{name}, but it is no match ({score}); the policy is fitted to the waits instead")
        }
        (true, alike) if alike.is_empty() => format!("{name} ({score})"),
        (true, alike) => format!("{name} ({score}); this log cannot tell it from {alike}"),
    }
}

pub(super) fn doubts(calls: &Calls, subject: &Subject, nearest: Option<&NearestProfile>) -> Vec<String> {
    const REMEDY: &str =
        "Send an id for each call in an X-Retry-Storm-Call header, or state the number of calls.";
    let rounds: usize = calls.known.iter().map(|call| call.rounds.len()).sum();
    let mut notes = Vec::from_iter(match calls.certainty {
        CallCertainty::Exact => None,
        CallCertainty::Counted => Some(
            "Identical calls overlapped and cannot be told apart. Their retry counters give the number of calls; \
             each retry was matched to the call that had waited longest."
                .into(),
        ),
        CallCertainty::Assumed if rounds > calls.known.len() => Some(format!(
            "A new call with the same request cannot be told apart from an outer layer's retry. If these were \
             {rounds} separate calls, amplification is {:.2}x. {REMEDY}",
            subject.attempts.len() as f64 / rounds as f64
        )),
        CallCertainty::Assumed if calls.may_hide_a_layer => Some(format!(
            "A new call with the same request cannot be told apart from an outer layer's retry. These were \
             taken for new calls; if they were retries, amplification is higher. {REMEDY}"
        )),
        CallCertainty::Assumed => Some(format!(
            "Identical calls cannot be told apart, so a request repeated after a failure was taken for a retry. {REMEDY}"
        )),
        CallCertainty::Unknown => Some(format!(
            "{} identical attempts may come from many callers, and carry no id, key or retry counter. {REMEDY}",
            calls.unsorted.len()
        )),
    });
    if calls.certainty == CallCertainty::Unknown {
        return notes;
    }
    if subject.layers.is_empty() {
        return vec!["Nothing failed, so the log shows no retry policy.".into()];
    }
    if !nearest.is_some_and(|profile| profile.fits) && calls.known.iter().all(|call| call.last().succeeded())
    {
        notes.push(
            "No call gave up, so the client may allow more attempts than the fitted policy does.".into(),
        );
    }
    if !subject.knows_the_server() {
        notes.push("The log does not state the outage, so the scenarios infer one from its failures.".into());
    }
    notes
}

pub(super) fn plural(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
