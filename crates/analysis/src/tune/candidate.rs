//! How one set of changes did under every stress, and the score that ranks it.

use retry_storm_engine::Outcome;

use super::proposal::Proposal;
use super::stresses::Stress;
use crate::changes::Set;
use crate::figures::{Figures, survives};
use crate::study::confirmation::{Confirmation, ConfirmationFailure};

/// Times the square root of the percentage lost of the requests that meet a fault. Losing 10% in place of 1%
/// makes an incident of an everyday error, while 160% in place of 150% is the same incident.
const POINTS_PER_ROOT_OF_LOSS: f64 = 10.0;
const POINTS_PER_EXTRA_LOAD: f64 = 10.0;
/// Up to this amplification, which is about what a retry budget allows, load costs nothing.
const FREE_AMPLIFICATION: f64 = 1.25;
const POINTS_PER_DOUBLED_LATENCY: f64 = 2.0;
/// For a recovery that takes all the time that the test gives it, and up to three times as many for a slower one.
const POINTS_FOR_SLOW_RECOVERY: f64 = 30.0;
const MAX_RECOVERY_SHARE: f64 = 3.0;
/// Of two that do as well, the smaller change wins.
const POINTS_PER_CHANGE: f64 = 0.5;

answer! {
    pub struct Candidate {
        /// Paths and values, as `--set` takes them. Empty for the scenario as it stands.
        #[cfg_attr(feature = "typescript", ts(type = "Record<string, unknown>"))]
        pub set: Set,
        /// `2 attempts, full jitter from 500 ms, a 10% retry budget and a timeout of 1 s`
        pub description: String,
        /// Of the tuned layer; null if unlimited.
        pub max_attempts: Option<u32>,
        /// It recovered from every stress in every seed that was run, it has a timeout that fits its caller's,
        /// and some service has a limit.
        pub safe: bool,
        /// Whether that held on seeds that the search did not see; null if it was not tried.
        pub confirmed: Option<bool>,
        /// Once confirmed: the time within which it recovers from every stress.
        pub recovery_bound_seconds: Option<f64>,
        /// It was dropped at the first stress that it failed, so its figures cover only `results`.
        pub stopped_early: bool,
        /// No other safe candidate is at least as good on success, load and latency, and better on one.
        pub on_frontier: bool,
        /// The mean over the stresses.
        pub success_percent: f64,
        /// The worst over the stresses. For a batch, the amplification of the whole run.
        pub peak_amplification: f64,
        /// Of the requests that succeeded, in the worst stress.
        pub p99_ms: Option<f64>,
        /// Lower is better.
        pub score: f64,
        /// In the order of `stresses`.
        pub results: Vec<StressResult>,
        #[serde(skip)]
        pub lacks_timeout: bool,
        #[serde(skip)]
        pub exceeds_time_budget: bool,
        /// The score without the points for changed settings.
        #[serde(skip)]
        pub base_score: f64,
        /// When the last request of the scenario's own run ended; zero if some did not.
        #[serde(skip)]
        pub finish_seconds: f64,
        /// The fewest fresh seeds that any stress was confirmed on.
        #[serde(skip)]
        pub confirmed_seed_count: u32,
        /// The stress that it failed on fresh seeds, and how.
        #[serde(skip)]
        pub failure: Option<(String, ConfirmationFailure)>,
    }

    pub struct StressResult {
        pub stress: String,
        pub passed: bool,
        /// Null if the engine stopped the run because its retries ran away.
        pub outcome: Option<Outcome>,
        pub success_percent: f64,
        pub peak_amplification: f64,
        pub p99_ms: Option<f64>,
        pub recovery_seconds: Option<f64>,
    }
}

/// A batch must finish the scenario's own run. That a standard fault costs it items lowers only its score.
pub(super) fn passes(stress: &Stress, run: Option<&Figures>) -> bool {
    run.is_some_and(|run| match run.outcome {
        Outcome::Partial | Outcome::Failed => !stress.is_own && run.unfinished == 0,
        outcome => survives(outcome) || (stress.is_own && outcome == Outcome::FaultActive),
    })
}

fn points(stress: &Stress, run: &Figures, calm: &Figures) -> f64 {
    let lost = (100.0 - run.success_percent) / stress.exposure.max(0.05);
    let slower = (run.p99_ms.unwrap_or(0.0) / calm.p99_ms.unwrap_or(0.0).max(10.0)).max(1.0);
    let unrecovered = match run.outcome {
        Outcome::Undecided | Outcome::Stuck | Outcome::Overloaded => MAX_RECOVERY_SHARE,
        _ => (run.recovery_seconds.unwrap_or(0.0) / stress.after_s).min(MAX_RECOVERY_SHARE),
    };
    POINTS_PER_ROOT_OF_LOSS * lost.sqrt()
        + POINTS_PER_EXTRA_LOAD * (run.load_factor() - FREE_AMPLIFICATION).max(0.0)
        + POINTS_PER_DOUBLED_LATENCY * libm::log2(slower)
        + POINTS_FOR_SLOW_RECOVERY * unrecovered
}

impl Candidate {
    /// `runs` may stop short of `stresses`.
    pub(super) fn new(
        Proposal { set, description, max_attempts, lacks_timeout, exceeds_time_budget, change_count }: Proposal,
        stresses: &[Stress],
        runs: &[Option<Figures>],
        calm: &Figures,
    ) -> Self {
        let tried = || stresses.iter().zip(runs);
        let result = |(stress, run): (&Stress, &Option<Figures>)| StressResult {
            stress: stress.name.clone(),
            passed: passes(stress, run.as_ref())
                && !(stress.needs_timeout && (lacks_timeout || exceeds_time_budget)),
            outcome: run.as_ref().map(|run| run.outcome),
            success_percent: run.as_ref().map_or(0.0, |run| run.success_percent),
            peak_amplification: run
                .as_ref()
                .map_or(retry_storm_engine::limits::AMPLIFICATION[1].1 as f64, Figures::load_factor),
            p99_ms: run.as_ref().and_then(|run| run.p99_ms),
            recovery_seconds: run.as_ref().and_then(|run| run.recovery_seconds),
        };
        let results: Vec<StressResult> = tried().map(result).collect();
        let total: f64 = tried()
            .map(|(stress, run)| stress.weight * run.as_ref().map_or(1e6, |run| points(stress, run, calm)))
            .sum();
        let base_score = total / tried().map(|(stress, _)| stress.weight).sum::<f64>();
        let own_run = runs.first().and_then(Option::as_ref).filter(|run| run.unfinished == 0);
        Self {
            base_score,
            exceeds_time_budget,
            finish_seconds: own_run.map_or(0.0, |run| run.finish_seconds),
            recovery_bound_seconds: None,
            confirmed_seed_count: 0,
            failure: None,
            safe: results.iter().all(|result| result.passed),
            confirmed: None,
            stopped_early: runs.len() < stresses.len(),
            on_frontier: false,
            success_percent: results.iter().map(|result| result.success_percent).sum::<f64>()
                / results.len() as f64,
            peak_amplification: results.iter().map(|result| result.peak_amplification).fold(0.0, f64::max),
            p99_ms: results.iter().filter_map(|result| result.p99_ms).reduce(f64::max),
            score: base_score + POINTS_PER_CHANGE * change_count as f64,
            set,
            description,
            max_attempts,
            results,
            lacks_timeout,
        }
    }

    /// Whether it was safe on the search's own seed.
    pub(super) fn passes_search(&self) -> bool {
        self.safe || self.confirmed.is_some()
    }

    /// `confirmations` are in the order of the stresses, and may stop after one that failed.
    pub(super) fn record_confirmations(&mut self, confirmations: Vec<Confirmation>) {
        let mut named = self.results.iter().zip(&confirmations);
        self.failure =
            named.find_map(|(result, confirmation)| Some((result.stress.clone(), confirmation.failure?)));
        self.safe = self.failure.is_none();
        self.confirmed = Some(self.safe);
        self.confirmed_seed_count =
            confirmations.iter().map(|confirmation| confirmation.seed_count).min().unwrap_or(0);
        let bounds = confirmations.iter().filter_map(|confirmation| confirmation.recovery_bound_seconds);
        self.recovery_bound_seconds = bounds.reduce(f64::max).filter(|_| self.safe);
    }

    pub(super) fn order(&self, other: &Self) -> std::cmp::Ordering {
        let class = |candidate: &Self| {
            (
                !candidate.safe,
                candidate.stopped_early,
                candidate.results.iter().filter(|result| !result.passed).count(),
            )
        };
        class(self).cmp(&class(other)).then(self.score.total_cmp(&other.score))
    }

    fn beats(&self, other: &Self) -> bool {
        let costs = |candidate: &Self| {
            [-candidate.success_percent, candidate.peak_amplification, candidate.p99_ms.unwrap_or(f64::MAX)]
        };
        costs(self) != costs(other)
            && costs(self).iter().zip(costs(other)).all(|(ours, theirs)| *ours <= theirs)
    }
}

pub(super) fn mark_frontier(candidates: &mut [Candidate]) {
    for index in 0..candidates.len() {
        let own = &candidates[index];
        candidates[index].on_frontier =
            own.safe && !candidates.iter().any(|other| other.safe && other.beats(own));
    }
}
