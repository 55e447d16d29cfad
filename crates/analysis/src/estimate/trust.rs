//! Which figures of a small copy can stand for the whole.
//!
//! Chance weighs more in a small system, and its effects shrink at least as the square root of the size.
//! So a figure's error is about its distance from the same figure in a copy a quarter of the size.

use retry_storm_engine::scenario::Service;
use retry_storm_engine::{Outcome, Scenario};

use crate::figures::{Figures, survives};
use crate::shape;

/// All scaled back up.
pub(super) struct Copies {
    pub shown: Figures,
    /// How much smaller than the whole it was.
    pub factor: f64,
    /// A quarter of its size, one with a little less load and one with a little more.
    pub checks: [Figures; 2],
}

type Figure = fn(&Figures) -> f64;

/// What the sentences rest on, and how far off each may be: a share of it, plus an amount.
const NEEDED: [(Figure, f64, f64); 8] = [
    (|run| run.success_percent, 0.0, 1.5),
    (|run| run.worst_client.as_ref().map_or(0.0, |worst| worst.1), 0.0, 1.5),
    (|run| run.amplification_factor, 0.03, 0.0),
    (|run| run.peak_amplification, 0.07, 0.0),
    (|run| run.peak_rps as f64, 0.07, 0.0),
    (|run| run.recovery_seconds.unwrap_or(0.0), 0.1, 0.5),
    (|run| run.duplicate_writes as f64, 0.1, 0.0),
    (|run| run.wasted_cost_usd, 0.1, 0.0),
];

pub(super) const P99: &str = crate::chart::P99_LABEL;
/// With `P99`, the columns of the table that a row can do without.
const COUNTS: [(&str, Figure); 3] = [
    ("Failed", |run| run.abandoned as f64),
    ("Unfinished", |run| run.unfinished as f64),
    ("Duplicates", |run| run.duplicates as f64),
];
const OPTIONAL_SHARE: f64 = 0.1;
/// Chance alone moves a smaller count by over 5%, and none seen does not mean none.
const FEWEST_EVENTS: f64 = 400.0;

impl Copies {
    /// A figure may follow the load steeply at any size. It must only lie midway between the checks.
    fn agree(&self, figure: Figure, share: f64, amount: f64) -> bool {
        let (shown, midway) = (figure(&self.shown), self.checks.iter().map(figure).sum::<f64>() / 2.0);
        (shown - midway).abs() <= share * shown + amount
    }

    /// A storm that a capped queue keeps weak can end by chance in every copy, and never in the whole.
    fn may_have_escaped(&self, scenario: &Scenario) -> bool {
        let run = &self.shown;
        let is_capped = |service: &Service| {
            let room = service.queue_size.into_iter().chain(service.shed_retries_at_queue).min();
            let room = room.map(|size| u64::from(size) * u64::from(service.replicas.unwrap_or(1)));
            room.is_some_and(|room| run.peak_queue >= room / 2)
                || [service.drop_expired, service.cancel_abandoned].contains(&Some(true))
                || service.min_time_left_ms.is_some()
        };
        let could_last = run.peak_amplification > 1.05
            && run.normal.capacity_rps.is_some_and(|capacity| run.peak_rps as f64 > 0.95 * capacity);
        survives(run.outcome) && could_last && run.wasted > 0 && scenario.services.values().any(is_capped)
    }

    pub fn are_steady(&self, scenario: &Scenario) -> bool {
        let run = &self.shown;
        // The judge allows for noise, so in a copy it can misread slight harm or a slow trend.
        let is_subtle = match run.outcome {
            Outcome::Healthy => shape::disturbance(scenario).is_some(),
            Outcome::Recovered => {
                run.recovery_seconds == Some(0.0) && run.failed() == 0 && run.peak_amplification < 1.05
            }
            outcome => outcome == Outcome::Undecided,
        };
        !is_subtle
            && !self.may_have_escaped(scenario)
            && self.checks.iter().all(|check| check.outcome == run.outcome)
            && NEEDED.into_iter().all(|(figure, share, amount)| self.agree(figure, share, amount))
    }

    /// The labels of the columns whose figure depends on size.
    pub fn doubtful_columns(&self) -> Vec<&'static str> {
        let holds = |figure| self.agree(figure, OPTIONAL_SHARE, 0.0);
        let is_plenty = |count: Figure| count(&self.shown) >= FEWEST_EVENTS * self.factor;
        let counts = COUNTS.into_iter().filter(|(_, count)| !(is_plenty(*count) && holds(*count)));
        // A percentile can jump, so each check must be near it, and not only their mean.
        let p99_ms = |run: &Figures| run.p99_ms.unwrap_or(0.0);
        let is_far =
            |check| (p99_ms(check) - p99_ms(&self.shown)).abs() > OPTIONAL_SHARE * p99_ms(&self.shown);
        let p99 = self.checks.iter().any(is_far).then_some(P99);
        counts.map(|(label, _)| label).chain(p99).collect()
    }
}
