//! How figures vary from seed to seed, and whether a difference is more than that.

use retry_storm_engine::Outcome;

use crate::figures::Figures;
use crate::story::get_outcome_label;
use crate::words::{count, list};

answer! {
    /// One figure over several seeds.
    #[derive(Copy)]
    pub struct Interval {
        pub mean: f64,
        /// The 95% confidence interval of the mean, cut only at values that the figure cannot take. Null for one seed.
        pub low: Option<f64>,
        pub high: Option<f64>,
        pub min: f64,
        pub max: f64,
    }

    pub struct OutcomeCount {
        pub outcome: Outcome,
        pub seeds: Vec<u32>,
    }

    /// One scenario over several seeds.
    pub struct Spread {
        pub seeds: u32,
        /// The commonest outcome, or the worse of a tie.
        pub outcome: Outcome,
        /// How many seeds gave it.
        pub agreeing: u32,
        /// Commonest first.
        pub outcomes: Vec<OutcomeCount>,
        pub success_percent: Interval,
        pub abandoned: Interval,
        pub amplification_factor: Interval,
        pub peak_amplification: Interval,
        pub peak_rps: Interval,
        pub finish_seconds: Interval,
        /// Over the seeds that have the figure.
        pub p99_ms: Option<Interval>,
        pub recovery_seconds: Option<Interval>,
        /// How far the seeds agree on the outcome.
        pub sentence: String,
    }
}

/// Student's t at 97.5%. Past the table, a series in 1/degrees is right to three digits.
fn student_t(degrees: usize) -> f64 {
    const TABLE: [f64; 9] = [0.0, 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306];
    let inverse = 1.0 / degrees.max(1) as f64;
    TABLE.get(degrees).copied().unwrap_or(1.96 + inverse * (2.372 + inverse * (2.823 + inverse * 2.556)))
}

/// The mean, and half the width of its 95% confidence interval.
fn mean_and_margin(values: &[f64]) -> (f64, f64) {
    let size = values.len() as f64;
    let mean = values.iter().sum::<f64>() / size;
    let variance =
        values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / (size - 1.0).max(1.0);
    (mean, student_t(values.len() - 1) * (variance / size).sqrt())
}

impl Interval {
    /// No value may be negative.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let values: Vec<f64> = values.into_iter().collect();
        let min = values.iter().copied().reduce(f64::min)?;
        let max = values.iter().copied().reduce(f64::max)?;
        let (mean, margin) = mean_and_margin(&values);
        let margin = (values.len() > 1).then_some(margin);
        let (low, high) = (margin.map(|margin| (mean - margin).max(0.0)), margin.map(|margin| mean + margin));
        Some(Self { mean: mean.clamp(min, max), low, high, min, max })
    }
}

/// Whether a figure differs by more than noise, which one seed cannot show. Runs pair up by seed, which
/// gives both the same arrivals.
pub fn differs(ours: &[Figures], theirs: &[Figures], figure: impl Fn(&Figures) -> f64) -> bool {
    let gaps: Vec<f64> = ours.iter().zip(theirs).map(|(our, their)| figure(our) - figure(their)).collect();
    gaps.len() > 1 && {
        let (mean, margin) = mean_and_margin(&gaps);
        mean.abs() > margin
    }
}

pub fn mean(runs: &[Figures], figure: impl Fn(&Figures) -> f64) -> f64 {
    runs.iter().map(figure).sum::<f64>() / runs.len().max(1) as f64
}

impl Spread {
    pub fn of(runs: &[Figures]) -> Option<Self> {
        let seeds_with = |outcome: &Outcome| OutcomeCount {
            outcome: *outcome,
            seeds: runs.iter().filter(|run| run.outcome == *outcome).map(|run| run.seed).collect(),
        };
        let mut outcomes: Vec<_> =
            Outcome::ALL.iter().rev().map(seeds_with).filter(|count| !count.seeds.is_empty()).collect();
        outcomes.sort_by_key(|count| std::cmp::Reverse(count.seeds.len()));
        let interval = |figure: fn(&Figures) -> f64| Interval::of(runs.iter().map(figure));
        Some(Self {
            seeds: runs.len() as u32,
            outcome: outcomes.first()?.outcome,
            agreeing: outcomes.first()?.seeds.len() as u32,
            success_percent: interval(|run| run.success_percent)
                .map(|success| Interval { high: success.high.map(|high| high.min(100.0)), ..success })?,
            abandoned: interval(|run| run.abandoned as f64)?,
            amplification_factor: interval(|run| run.amplification_factor)?,
            peak_amplification: interval(|run| run.peak_amplification)?,
            peak_rps: interval(|run| run.peak_rps as f64)?,
            finish_seconds: interval(|run| run.finish_seconds)?,
            p99_ms: Interval::of(runs.iter().filter_map(|run| run.p99_ms)),
            recovery_seconds: Interval::of(runs.iter().filter_map(|run| run.recovery_seconds)),
            sentence: agreement(&outcomes, runs.len()),
            outcomes,
        })
    }

    pub fn is_unanimous(&self) -> bool {
        self.agreeing == self.seeds
    }

    /// Whether the seeds disagree, and not only on how soon service is back.
    pub fn is_seed_dependent(&self) -> bool {
        !self.is_unanimous() && !self.outcomes.iter().all(|count| crate::figures::survives(count.outcome))
    }

    /// `stuck in 3 and recovered in 2`.
    pub fn tally(&self) -> String {
        tally(&self.outcomes)
    }
}

fn tally(outcomes: &[OutcomeCount]) -> String {
    let part =
        |count: &OutcomeCount| format!("{} in {}", get_outcome_label(count.outcome), count.seeds.len());
    list(&outcomes.iter().map(part).collect::<Vec<_>>())
}

fn agreement(outcomes: &[OutcomeCount], seeds: usize) -> String {
    let all = count(seeds as u64, "seed");
    match outcomes {
        [_] if seeds == 1 => "Only one seed was run, and near a tipping point one seed misleads.".into(),
        [only] if seeds == 2 => format!("Both seeds agree: {}.", get_outcome_label(only.outcome)),
        [only] => format!("All {all} agree: {}.", get_outcome_label(only.outcome)),
        _ if outcomes.iter().all(|count| crate::figures::survives(count.outcome)) => {
            format!("Service is back in all {all}: {}.", tally(outcomes))
        }
        [_, other, ..] => format!(
            "The {all} disagree, so chance decides: {}. Seed {} gives {}.",
            tally(outcomes),
            other.seeds[0],
            get_outcome_label(other.outcome)
        ),
        [] => String::new(),
    }
}
