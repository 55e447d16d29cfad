//! Where a scenario tips: its outcome over a grid of any two numbers.

mod axes;
mod limits;
mod refine;
mod wording;

pub use axes::{AxisRequest, MOST_STEPS, MapAxis};
pub use limits::{SafeLimits, SafeRange};
use retry_storm_engine::{Document, Outcome, Problems, Scenario};

use crate::changes::{Set, allow_batch_time, applied, plain};
use crate::figures::Figures;
use crate::study::{Answer, Question, Runs, Trial, effort};

/// A map this small gains little from short cuts, so every cell is run.
const SMALL_MAP_CELLS: usize = 150;

answer! {
    /// Each grid is indexed `[row of y][column of x]`.
    pub struct StabilityMap {
        pub x: Vec<f64>,
        pub y: Vec<f64>,
        pub x_axis: MapAxis,
        pub y_axis: MapAxis,
        /// To open a cell as a run, apply this, then x, then y.
        #[cfg_attr(feature = "typescript", ts(type = "Record<string, unknown>"))]
        pub set: Set,
        /// Null while unknown, and for a run that was refused or livelocked. A collapse is `stuck` or `overloaded`.
        pub outcome: Vec<Vec<Option<Outcome>>>,
        /// False where the outcome comes from the simulated cells around; the figures there are null, as
        /// they are for a run that the engine stopped.
        pub simulated: Vec<Vec<bool>>,
        pub success_percent: Vec<Vec<Option<f64>>>,
        pub amplification_factor: Vec<Vec<Option<f64>>>,
        pub peak_amplification: Vec<Vec<Option<f64>>>,
        pub recovery_seconds: Vec<Vec<Option<f64>>>,
        /// Null until the map is done.
        pub limits: Option<SafeLimits>,
    }
}

impl StabilityMap {
    /// The row and column nearest to the scenario's own values, if those are on the map.
    pub fn here(&self) -> Option<(usize, usize)> {
        let nearest = |values: &[f64], here: f64| {
            let distance = |index: &usize| (values[*index] - here).abs();
            let index = (0..values.len()).min_by(|one, other| distance(one).total_cmp(&distance(other)));
            index.filter(|_| (values[0]..=values[values.len() - 1]).contains(&here))
        };
        Some((nearest(&self.y, self.y_axis.here?)?, nearest(&self.x, self.x_axis.here?)?))
    }

    /// For a key, best first.
    pub fn outcomes_shown(&self) -> Vec<Outcome> {
        Outcome::ALL
            .iter()
            .copied()
            .filter(|outcome| self.outcome.iter().any(|row| row.contains(&Some(*outcome))))
            .collect()
    }
}

pub(crate) struct MapQuestion {
    scenario: Scenario,
    trial: Trial,
    set: Set,
    x_axis: MapAxis,
    y_axis: MapAxis,
    x: Vec<f64>,
    y: Vec<f64>,
    runs_every_cell: bool,
}

impl MapQuestion {
    pub fn new(document: Document, x: AxisRequest, y: AxisRequest, full: bool) -> Result<Self, Problems> {
        let ([load, length], mut set) = axes::usual_paths(&document, &document.scenario()?);
        let x_path = x.path.clone().unwrap_or(if y.path.as_ref() == Some(&load) {
            length.clone()
        } else {
            load.clone()
        });
        let y_path = y.path.clone().unwrap_or(if x_path == length { load } else { length.clone() });
        if x_path == y_path {
            return Err(Problems::one("y", "must be another path than x"));
        }
        if x_path != length && y_path != length {
            set.clear();
        }
        let document = applied(&document, &set)?;
        let sketch = crate::sliders::sketch(&document, &[&x_path, &y_path]);
        let (x_axis, x) = axes::axis("x", &sketch, x_path, &x)?;
        let (y_axis, y) = axes::axis("y", &sketch, y_path, &y)?;
        let cells = x.len() * y.len();
        let middle = |axis: &MapAxis, values: &[f64]| (axis.path.clone(), plain(values[values.len() / 2]));
        let typical =
            applied(&document, &short_keys_first([middle(&x_axis, &x), middle(&y_axis, &y)].into()))?;
        effort::check(&typical.scenario()?, cells, "use fewer steps")?;
        let scenario = document.scenario()?;
        // A batch can succeed only in a narrow band, which a lattice would step over.
        let runs_every_cell = full || cells <= SMALL_MAP_CELLS || scenario.has_only_batches();
        let trial = Trial::of(document).complete_batches();
        Ok(Self { scenario, trial, set, x_axis, y_axis, x, y, runs_every_cell })
    }

    /// Without `x`, the scenario's own.
    fn cell(&self, x: Option<f64>, y: f64) -> Trial {
        let x = x.map(|x| (self.x_axis.path.clone(), plain(x)));
        self.trial.with_all(&short_keys_first(
            x.into_iter().chain([(self.y_axis.path.clone(), plain(y))]).collect(),
        ))
    }
}

/// A full path expands a short-form document, after which its short keys are gone.
fn short_keys_first(mut changes: Vec<(String, serde_json::Value)>) -> Set {
    changes.sort_by_key(|(path, _)| path.contains('.'));
    changes.into_iter().collect()
}

impl Question for MapQuestion {
    fn answer(&self, runs: &mut Runs) -> Result<Answer, Problems> {
        let mut refusal = None;
        let (grid, is_final) =
            refine::refine((self.y.len(), self.x.len()), self.runs_every_cell, |row, column| {
                let run = runs.get_judged_figures(&self.cell(Some(self.x[column]), self.y[row]))?;
                Some(run.map_err(|problems| refusal = Some(problems)).ok())
            });
        if let Some(problems) =
            refusal.filter(|_| is_final && grid.iter().flatten().all(|cell| cell.outcome.is_none()))
        {
            return Err(problems);
        }
        let figure = |read: fn(&Figures) -> Option<f64>| {
            grid.iter()
                .map(|row| {
                    row.iter()
                        .map(|cell| read(cell.run.as_ref()?.as_ref().filter(|run| run.stop.is_none())?))
                        .collect()
                })
                .collect()
        };
        let finished = grid.iter().flatten().filter_map(|cell| cell.run.as_ref()?.as_ref());
        let finish_s =
            finished.filter(|run| run.unfinished == 0).map(|run| run.finish_seconds).fold(0.0, f64::max);
        let mut set = self.set.clone();
        set.extend(allow_batch_time(&self.scenario, finish_s));
        let mut map = StabilityMap {
            x: self.x.clone(),
            y: self.y.clone(),
            x_axis: self.x_axis.clone(),
            y_axis: self.y_axis.clone(),
            set,
            outcome: grid.iter().map(|row| row.iter().map(|cell| cell.outcome).collect()).collect(),
            simulated: grid.iter().map(|row| row.iter().map(|cell| cell.run.is_some()).collect()).collect(),
            success_percent: figure(|run| Some(run.success_percent)),
            amplification_factor: figure(|run| Some(run.amplification_factor)),
            peak_amplification: figure(|run| Some(run.peak_amplification)),
            recovery_seconds: figure(|run| run.recovery_seconds),
            limits: None,
        };
        if is_final {
            map.limits = self.limits(&map, runs);
        }
        Ok(Answer::Map(Box::new(map)))
    }

    fn expected_runs(&self) -> usize {
        let (cells, along_edges) = (self.x.len() * self.y.len(), 6 * (self.x.len() + self.y.len()));
        3 * self.y.len()
            + 150
            + self.x.len() * 4
            + if self.runs_every_cell { cells } else { cells.min(along_edges) }
    }
}
