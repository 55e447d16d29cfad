//! Replays what a client was told through a policy, and scores how well that explains what it did.

use retry_storm_engine::policy::{Decision, Failure, Hint, RetryPolicy, RetryState};
use retry_storm_engine::profiles::{self, Profile};
use retry_storm_engine::scenario::{Method, Policy};
use retry_storm_engine::time::Time;

use super::calls::{Call, last_of};
use super::extremes;
use super::log::{Attempt, Ending};

/// Decisions that are replayed, which is plenty to tell policies apart however long the log.
const SAMPLE: usize = 300;
/// The cost of a decision that a policy cannot explain, in the units of a log-likelihood.
const MISS: f64 = 8.0;

/// A failure, and what the client did next.
pub(super) struct Step {
    /// Attempts so far in its loop.
    pub number: u32,
    failure: Failure,
    pub hint: Hint,
    elapsed: Time,
    pub wait_s: Option<f64>,
    pub retried: bool,
}

/// What one retry layer was seen to do.
pub(super) struct Behaviour {
    pub method: Method,
    pub steps: Vec<Step>,
    pub most_attempts: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Fit {
    /// Lower is better: a narrow range that holds the wait beats a wide one.
    pub cost: f64,
    explained: usize,
}

answer! {
    pub struct NearestProfile {
        pub name: String,
        /// It explains the waits and the giving up about as well as any policy could.
        pub fits: bool,
        /// Of the decisions to wait or give up that were replayed, those that it could have made.
        pub explained: usize,
        pub decisions: usize,
        /// Others that this log cannot tell from it.
        pub alike: Vec<String>,
    }
}

impl Behaviour {
    pub fn of_inner_layer(calls: &[Call]) -> Self {
        let rounds = calls.iter().flat_map(|call| &call.rounds);
        Self::of(rounds.map(|round| round.iter().map(|attempt| (*attempt, *attempt)).collect()))
    }

    pub fn of_outer_layer(calls: &[Call]) -> Self {
        Self::of(
            calls.iter().map(|call| call.rounds.iter().map(|round| (round[0], last_of(round))).collect()),
        )
    }

    /// Each loop is a list of tries, and each try is its first and last attempt.
    fn of<'a>(loops: impl Iterator<Item = Vec<(&'a Attempt, &'a Attempt)>>) -> Self {
        let mut seen = Self { method: Method::Get, steps: Vec::new(), most_attempts: 1 };
        for tries in loops {
            seen.most_attempts = seen.most_attempts.max(tries.len() as u32);
            for (index, (_, last)) in tries.iter().enumerate().take(SAMPLE - seen.steps.len()) {
                let Some(failure) = last.failure().filter(|_| last.result != Ending::Interrupted) else {
                    break;
                };
                let next = tries.get(index + 1).map(|(first, _)| first);
                if last.is_write() {
                    seen.method = Method::Post;
                }
                seen.steps.push(Step {
                    number: index as u32 + 1,
                    failure,
                    hint: last
                        .retry_after_s
                        .map_or(Hint::NONE, |wait| Hint::computed(Time::from_seconds(wait))),
                    elapsed: Time::from_seconds(last.end_s() - tries[0].0.at_s),
                    wait_s: next.map(|next| last.wait_s(next)).or(last.slept_s),
                    retried: next.is_some(),
                });
            }
        }
        seen
    }

    pub fn fit(&self, settings: &Policy) -> Fit {
        let policy = RetryPolicy::new(settings, self.method);
        let may_stop_early = settings.budget.is_some() || settings.breaker.is_some();
        let (mut fit, mut states) = (Fit { cost: 0.0, explained: 0 }, [RetryState::default(); 2]);
        for step in &self.steps {
            if step.number == 1 {
                states = Default::default();
            }
            let decisions = step.possible_decisions(&policy, &mut states);
            let waits = decisions.iter().filter_map(|decision| match (decision, step.retried) {
                (Decision::RetryAfter(wait), true) | (Decision::GiveUpAfter(wait), false) => {
                    Some(wait.seconds())
                }
                _ => None,
            });
            let (cost, is_explained) = match step.wait_s {
                Some(wait_s) => judge_wait(wait_s, extremes(waits)),
                None if decisions.iter().any(|decision| !matches!(decision, Decision::RetryAfter(_))) => {
                    (0.0, true)
                }
                // A budget runs out only once many retries have been made.
                None if may_stop_early && self.steps.len() > 30 => (1.0, true),
                None => (MISS, false),
            };
            fit.cost += cost;
            fit.explained += usize::from(is_explained);
        }
        fit
    }

    /// `best_cost` is that of the best policy found without the profiles.
    pub fn nearest_profile(&self, agent: Option<&str>, best_cost: f64) -> Option<NearestProfile> {
        let score =
            |profile: &'static Profile| (profile, self.fit(&profile.policy), is_named_by(profile, agent));
        let scored: Vec<_> = profiles::all().iter().map(score).collect();
        let rank =
            |(_, fit, is_named): &(&Profile, Fit, bool)| fit.cost - if *is_named { 0.75 * MISS } else { 0.0 };
        let nearest = scored.iter().min_by(|one, other| rank(one).total_cmp(&rank(other)))?;
        let (decisions, explained) = (self.steps.len(), nearest.1.explained);
        let is_alike = |other: &&(&Profile, Fit, bool)| {
            other.0.name != nearest.0.name && (rank(other) - rank(nearest)).abs() < 0.01
        };
        let alike: Vec<String> = scored.iter().filter(is_alike).map(|other| other.0.name.clone()).collect();
        // Many libraries obey a Retry-After until it succeeds, and so do many that have no profile.
        let is_telling = nearest.2 || alike.is_empty() || self.steps.iter().any(|step| !step.retried);
        let is_close = rank(nearest) <= best_cost + 3.0 + 0.3 * decisions as f64;
        Some(NearestProfile {
            name: nearest.0.name.clone(),
            fits: explained * 10 >= decisions * 9 && is_close && is_telling,
            explained,
            decisions,
            alike,
        })
    }
}

impl Step {
    /// The decisions after the lowest and highest draws, now and before. `states` move on by one attempt.
    fn possible_decisions(&self, policy: &RetryPolicy, states: &mut [RetryState; 2]) -> [Decision; 4] {
        let before = *states;
        [(0, 1), (1, 0), (0, 0), (1, 1)].map(|(history, draw)| {
            let state = &mut states[history];
            *state = before[history];
            state.attempts = self.number;
            policy.decide(state, self.failure, self.hint, self.elapsed, || f64::from(draw))
        })
    }
}

/// A real wait is never much shorter than the one asked for, and is longer by the time that sending takes.
fn judge_wait(wait_s: f64, (shortest, longest): (f64, f64)) -> (f64, bool) {
    if shortest > longest {
        return (MISS, false);
    }
    let (early, late) = ((shortest - wait_s - 0.006).max(0.0), (wait_s - longest).max(0.0));
    let slack_s = 0.04 + 0.005 * wait_s;
    let vagueness = libm::log(1.0 + (longest - shortest) / slack_s);
    ((vagueness + (5.0 * early + late) / slack_s).min(MISS), early < 0.25 * slack_s && late < 4.0 * slack_s)
}

/// Whether a User-Agent such as `OpenAI/Python` names the profile's library.
fn is_named_by(profile: &Profile, agent: Option<&str>) -> bool {
    let agent = agent.unwrap_or_default().to_lowercase().replace("/js", "/node").replace("boto3", "botocore");
    let family = profile.name.split('@').next().unwrap_or_default();
    let words = || agent.split(|letter: char| !letter.is_alphanumeric());
    family.split('-').filter(|part| *part != "legacy").all(|part| words().any(|word| word == part))
}
