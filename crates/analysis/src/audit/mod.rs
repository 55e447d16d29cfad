//! What a log of real attempts shows about the client that made them.

mod calls;
mod findings;
mod fit;
mod guess;
mod log;
mod observed;
mod scenarios;
mod wording;

use retry_storm_engine::scenario::{Either, Policy};
use retry_storm_engine::{Document, Problems};

pub use calls::CallCertainty;
use calls::Calls;
pub use findings::{AuditCheck, AuditFinding, AuditResult};
use fit::Behaviour;
pub use fit::NearestProfile;
pub use log::{Attempt, Ending, LOG_VERSION, Log};
pub use observed::{Observed, ObservedAttempt};
use scenarios::Subject;
use wording::{doubts, profile_summary, summary};

pub const DEFAULT_FLEET: u32 = 1000;

answer! {
    pub struct Audit {
        /// Attempts, calls and amplification, in a sentence.
        pub summary: String,
        pub attempts: usize,
        /// Attempts that got a status below 400.
        pub succeeded: usize,
        /// Null when calls cannot be told apart and their number was not given.
        pub calls: Option<usize>,
        pub amplification_factor: Option<f64>,
        pub certainty: CallCertainty,
        /// From the first attempt to the end of the last, or of the sleep after it.
        pub duration_s: f64,
        pub findings: Vec<AuditFinding>,
        /// Null if no retry could be followed.
        pub nearest_profile: Option<NearestProfile>,
        /// The nearest profile and how well it fits, in a sentence.
        pub profile_summary: Option<String>,
        /// The layers that best explain the log, outermost first. Empty if nothing failed or calls cannot be told apart.
        pub retry: Vec<Policy>,
        /// What was skipped or assumed.
        pub notes: Vec<String>,
        pub observed: Observed,
        /// The scenario whose run should look like the log. Null if `retry` is empty.
        #[cfg_attr(feature = "typescript", ts(as = "Option<retry_storm_engine::Scenario>"))]
        pub prediction: Option<Document>,
        /// The same client as a fleet, with variants to compare.
        #[cfg_attr(feature = "typescript", ts(as = "Option<retry_storm_engine::Scenario>"))]
        pub fleet: Option<Document>,
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct AuditOptions {
    /// How many calls the program made, where the user knows.
    pub calls: Option<usize>,
    /// Default [`DEFAULT_FLEET`].
    pub fleet: Option<u32>,
}

pub fn audit(log: &Log, options: AuditOptions) -> Result<Audit, Problems> {
    let mut attempts: Vec<&Attempt> = log.attempts.iter().collect();
    attempts.sort_by(|one, other| one.at_s.total_cmp(&other.at_s));
    if attempts.is_empty() {
        return Err(Problems::one("", "the log has no attempts"));
    }
    if options.calls.is_some_and(|calls| calls == 0 || calls > attempts.len()) {
        return Err(Problems::one(
            "calls",
            format!("must be from 1 to the {} attempts logged", attempts.len()),
        ));
    }
    let sorted = Calls::of(&attempts);
    let is_sorted = sorted.certainty != CallCertainty::Unknown;
    let calls = options.calls.or(is_sorted.then_some(sorted.known.len()));
    let end_s = extremes(attempts.iter().map(|attempt| attempt.end_s() + attempt.slept_s.unwrap_or(0.0))).1;
    let succeeded = attempts.iter().filter(|attempt| attempt.succeeded()).count();

    let shows_a_policy = is_sorted && succeeded < attempts.len();
    let inner = Behaviour::of_inner_layer(&sorted.known);
    let (layers, nearest_profile) =
        if shows_a_policy { explain(&sorted, &inner) } else { Default::default() };
    let subject = Subject { attempts: &attempts, calls: &sorted.known, layers, method: inner.method, end_s };
    let mut notes = log.notes.clone();
    notes.extend(doubts(&sorted, &subject, nearest_profile.as_ref()));
    Ok(Audit {
        summary: summary(attempts.len(), succeeded, calls, end_s),
        attempts: attempts.len(),
        succeeded,
        calls,
        amplification_factor: calls.map(|calls| attempts.len() as f64 / calls as f64),
        certainty: sorted.certainty,
        duration_s: end_s,
        findings: findings::findings(&sorted),
        profile_summary: nearest_profile.as_ref().map(profile_summary),
        nearest_profile,
        notes,
        observed: Observed::of(&attempts, &sorted.known, end_s),
        prediction: shows_a_policy.then(|| subject.prediction()).transpose()?,
        fleet: shows_a_policy.then(|| subject.fleet(options.fleet.unwrap_or(DEFAULT_FLEET))).transpose()?,
        retry: subject.layers,
    })
}

/// The layers, outermost first, and the profile nearest to the innermost.
fn explain(calls: &Calls, inner: &Behaviour) -> (Vec<Policy>, Option<NearestProfile>) {
    let (mut policy, cost) = guess::best_policy(inner);
    let agent = calls.known[0].first().agent.as_deref();
    let nearest = inner.nearest_profile(agent, cost).filter(|_| inner.most_attempts > 1);
    if let Some(profile) = nearest.as_ref().filter(|profile| profile.fits) {
        policy = Policy { profile: Some(profile.name.clone()), ..Policy::default() };
    } else if inner.most_attempts > 1 && calls.known.iter().all(|call| keeps_its_key(&call.rounds[0])) {
        policy.idempotency_key = Some(Either::Usual(true));
    }
    let outer = Behaviour::of_outer_layer(&calls.known);
    let outer = (outer.most_attempts > 1).then(|| guess::best_policy(&outer).0);
    (outer.into_iter().chain([policy]).collect(), nearest)
}

fn keeps_its_key(round: &[&Attempt]) -> bool {
    let key = &round[0].idempotency_key_hash;
    key.is_some() && round.iter().all(|attempt| attempt.idempotency_key_hash == *key)
}

/// The least and the greatest; with no values, the least is the greater.
fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)))
}
