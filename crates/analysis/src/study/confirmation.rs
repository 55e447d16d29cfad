//! The test that every stated limit, cure and recommendation must pass: fresh seeds, a longer run, and a margin.
//!
//! Seeds alone cannot show that a collapse is rare: one that happens in one run of twenty passes ten seeds
//! most of the time. Its probability rises steeply with load and fault length, so a claim must also hold
//! with a little more of both.

use retry_storm_engine::Outcome;

use super::{Adjustment, Runs, Trial, all_in, effort};
use crate::figures::Figures;
use crate::words::{count, percent, round_up_to};

pub const DURATION_FACTOR: f64 = 5.0;
pub const LOAD_MARGIN: f64 = 1.04;
pub const FAULT_LENGTH_MARGIN: f64 = 1.2;
const MARGIN_DURATION_FACTOR: f64 = 2.0;
/// Seeds are added until the long runs hold about this many attempts. Chance matters most in a small system.
const TARGET_ATTEMPTS: f64 = 1.5e6;
const MIN_SEEDS: u32 = 3;
/// A long run of this many attempts varies so little that the screening seeds are enough.
const LARGE_RUN_ATTEMPTS: f64 = 2e6;
const MAX_SEEDS: u32 = 12;
/// Tried first, so that a hopeless claim costs little.
const SCREENING_SEEDS: u32 = 2;
/// Where a margin is impossible, as at a rate limit, this many times the seeds stand in for it.
const NO_MARGIN_SEED_FACTOR: u32 = 4;

answer! {
    /// The result of testing a claim on seeds that did not produce it.
    pub struct Confirmation {
        pub seed_count: u32,
        /// Null if the claim held.
        pub failure: Option<ConfirmationFailure>,
        /// The time within which service is back after the faults, with room for other seeds. Null without one.
        pub recovery_bound_seconds: Option<f64>,
        /// The same for the end of a batch.
        pub finish_bound_seconds: Option<f64>,
    }

    #[derive(Copy)]
    pub struct ConfirmationFailure {
        pub seed: u32,
        /// Null if the engine stopped the run at one of its limits.
        pub outcome: Option<Outcome>,
        /// It failed only with more load and longer faults.
        pub is_at_margin: bool,
    }
}

impl Confirmation {
    pub fn has_passed(&self) -> bool {
        self.failure.is_none()
    }

    /// `on 5 fresh seeds, in runs five times as long`
    pub fn describe_conditions(&self) -> String {
        format!("on {}, in runs five times as long", count(self.seed_count.into(), "fresh seed"))
    }
}

impl ConfirmationFailure {
    /// `with seed 10002 and a run five times as long, it is stuck`
    pub fn describe(&self) -> String {
        let result = match self.outcome {
            None => "collapses",
            Some(Outcome::Draining) => "is still draining when the run ends",
            Some(outcome) => crate::story::outcome_verb(outcome, false),
        };
        match self.is_at_margin {
            true => format!("with {}, it {result}", describe_margin()),
            false => format!("with seed {} and a run five times as long, it {result}", self.seed),
        }
    }
}

/// `4% more load and faults 20% longer`
pub fn describe_margin() -> String {
    let [load, length] =
        [LOAD_MARGIN, FAULT_LENGTH_MARGIN].map(|factor| percent((100.0 * (factor - 1.0)).round()));
    format!("{load} more load and faults {length} longer")
}

/// How many long runs of a scenario like `pilot` are affordable.
pub(crate) fn choose_seed_count(pilot: &Figures) -> u32 {
    let duration_factor = if pilot.is_batch() { 1.0 } else { DURATION_FACTOR };
    let attempts = duration_factor * pilot.total_attempts.max(1) as f64;
    if attempts > LARGE_RUN_ATTEMPTS {
        return SCREENING_SEEDS;
    }
    ((TARGET_ATTEMPTS / attempts) as u32).clamp(MIN_SEEDS, MAX_SEEDS)
}

/// Beyond any seeds that a study can have used.
pub(crate) fn list_fresh_seeds(pilot: &Figures, seed_count: u32) -> Vec<u32> {
    (0..seed_count).map(|offset| pilot.seed.wrapping_add(effort::MOST_SEEDS + offset)).collect()
}

impl Trial {
    pub fn lengthen(&self) -> Self {
        self.adjust(Adjustment {
            duration_factor: Some(DURATION_FACTOR),
            completes_batches: true,
            ..Adjustment::default()
        })
    }

    pub fn add_margin(&self) -> Self {
        self.adjust(Adjustment {
            duration_factor: Some(MARGIN_DURATION_FACTOR),
            load_factor: Some(LOAD_MARGIN),
            fault_length_factor: Some(FAULT_LENGTH_MARGIN),
            completes_batches: true,
            max_in_flight: None,
        })
    }
}

/// A storm or an overload by chance, as against demand that arithmetic puts above a rate limit.
pub(crate) fn is_collapse(run: &Figures) -> bool {
    matches!(run.outcome, Outcome::Stuck | Outcome::Overloaded) && run.get_exceeded_limit().is_none()
}

/// Tests `trial`, of which `pilot` is an ordinary run. `None` while a run is awaited.
pub(crate) fn confirm_claim(
    trial: &Trial,
    pilot: &Figures,
    is_acceptable: &dyn Fn(&Figures) -> bool,
    runs: &mut Runs,
) -> Option<Confirmation> {
    let (long, harsh, planned_count) = (trial.lengthen(), trial.add_margin(), choose_seed_count(pilot));
    let mut run_seeds = |trial: &Trial, seed_count: u32| {
        let seeds = list_fresh_seeds(pilot, seed_count).into_iter();
        all_in(seeds.map(|seed| Some((seed, runs.figures(&trial.with("seed", seed))?.ok()))))
    };
    let find_failure = |sample: &[(u32, Option<Figures>)], is_at_margin: bool| {
        let fails = |run: &Figures| if is_at_margin { is_collapse(run) } else { !is_acceptable(run) };
        let (seed, run) = sample.iter().find(|(_, run)| run.as_ref().is_none_or(fails))?;
        Some(ConfirmationFailure { seed: *seed, outcome: run.as_ref().map(|run| run.outcome), is_at_margin })
    };
    let mut seed_count = SCREENING_SEEDS;
    loop {
        let (sample, at_margin) =
            (run_seeds(&long, seed_count), run_seeds(&harsh, seed_count.min(planned_count)));
        let (sample, at_margin) = (sample?, at_margin?);
        let failure = find_failure(&sample, false).or(find_failure(&at_margin, true));
        let has_margin =
            at_margin.iter().flat_map(|(_, run)| run).all(|run| is_acceptable(run) || run.is_recovering());
        let required_count = if has_margin { planned_count } else { NO_MARGIN_SEED_FACTOR * planned_count };
        if failure.is_some() || seed_count >= required_count {
            let figures = || sample.iter().flat_map(|(_, run)| run).chain([pilot]);
            return Some(Confirmation {
                seed_count,
                failure,
                recovery_bound_seconds: compute_bound(figures().filter_map(|run| run.recovery_seconds)),
                finish_bound_seconds: compute_bound(
                    figures().filter(|run| run.is_batch()).map(|run| run.finish_seconds),
                ),
            });
        }
        seed_count = if seed_count < planned_count { planned_count } else { required_count };
    }
}

/// A round time that another seed rarely exceeds. Such times are skewed, so it allows for far more than was seen.
pub(crate) fn compute_bound(times_s: impl Iterator<Item = f64>) -> Option<f64> {
    let times_s: Vec<f64> = times_s.collect();
    let (min, max) = (times_s.iter().copied().reduce(f64::min)?, times_s.iter().copied().reduce(f64::max)?);
    let bound = 1.1 * max + 4.0 * (max - min) / (times_s.len() as f64).sqrt() + 2.0;
    let unit_s = if bound > 7200.0 {
        3600.0
    } else if bound > 150.0 {
        60.0
    } else {
        1.0
    };
    Some(unit_s * round_up_to(&[1.0, 1.2, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0], bound / unit_s))
}
