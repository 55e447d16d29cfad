//! The runs that a study has asked for, and the results that have come back.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use retry_storm_engine::{Document, Problems};
use serde_json::{Map, Value, json};

use super::adjustment::Adjustment;
use super::job::{Job, JobResult};
use crate::figures::Figures;

/// A run that a study may want: a document that it holds, with changes.
#[derive(Clone)]
pub(crate) struct Trial(Job);

impl Trial {
    pub fn of(document: Document) -> Self {
        Self(Job {
            id: 0,
            document: Arc::new(document),
            changes: Vec::new(),
            adjustment: Adjustment::default(),
            read: Vec::new(),
            charts: Vec::new(),
        })
    }

    pub fn with(&self, path: &str, value: impl Into<Value>) -> Self {
        let mut changed = self.clone();
        changed.0.changes.push((path.into(), value.into()));
        changed
    }

    pub fn with_all(&self, set: &Map<String, Value>) -> Self {
        let mut changed = self.clone();
        changed.0.changes.extend(set.clone());
        changed
    }

    pub fn adjust(&self, adjustment: Adjustment) -> Self {
        Self(Job { adjustment, ..self.0.clone() })
    }

    /// The same, run for as long as its batches take.
    pub fn complete_batches(&self) -> Self {
        self.adjust(Adjustment { completes_batches: true, ..self.0.adjustment })
    }

    pub fn charting(mut self, charts: &[String]) -> Self {
        self.0.charts = charts.into();
        self
    }

    pub fn reading(mut self, paths: Vec<String>) -> Self {
        self.0.read = paths;
        self
    }

    /// The study keeps its documents alive, so an address tells them apart.
    fn key(&self) -> (usize, String) {
        (Arc::as_ptr(&self.0.document).addr(), json!((&self.0.changes, self.0.adjustment)).to_string())
    }
}

/// Every result, once all are in. It does not stop at a missing one, so that one round lists them all.
pub(crate) fn all_in<T>(results: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}

#[derive(Default)]
pub(crate) struct Runs {
    ids: BTreeMap<(usize, String), usize>,
    results: Vec<Option<JobResult>>,
    unsent: VecDeque<Job>,
    finished: usize,
    /// Only between rounds is a missing run listed, so that the list never depends on timing.
    pub(super) is_listing: bool,
}

impl Runs {
    /// The result, or `None` until a later round.
    pub fn result(&mut self, trial: &Trial) -> Option<&JobResult> {
        let key = trial.key();
        if let Some(id) = self.ids.get(&key) {
            return self.results[*id].as_ref();
        }
        if self.is_listing {
            self.ids.insert(key, self.results.len());
            self.unsent.push_back(Job { id: self.results.len() as u32, ..trial.0.clone() });
            self.results.push(None);
        }
        None
    }

    pub fn figures(&mut self, trial: &Trial) -> Option<Result<Figures, Problems>> {
        let result = self.result(trial)?;
        Some(result.figures.clone().ok_or_else(|| result.problems.clone().unwrap_or_default()))
    }

    /// As [`figures`](Self::figures), but a run that the engine stopped gives its figures until then.
    pub fn get_partial_figures(&mut self, trial: &Trial) -> Option<Result<Figures, Problems>> {
        let partial_figures = self.result(trial)?.partial_figures.clone();
        partial_figures.map(Ok).or_else(|| self.figures(trial))
    }

    /// As [`get_partial_figures`](Self::get_partial_figures), but a livelock is an error.
    pub fn get_judged_figures(&mut self, trial: &Trial) -> Option<Result<Figures, Problems>> {
        match self.get_partial_figures(trial)? {
            Ok(run) if run.is_livelocked() => self.figures(trial),
            result => Some(result),
        }
    }

    /// The figures for every seed, stopped runs included. A run that reaches a limit takes seconds and about a
    /// gigabyte, so the first seed runs alone, and is the whole sample if it is stopped.
    pub fn sample_seeds(&mut self, trial: &Trial, seeds: &[u32]) -> Option<Result<Vec<Figures>, Problems>> {
        let first = self.get_partial_figures(&trial.with("seed", seeds[0]))?;
        let seed_count = if first.is_ok_and(|run| run.stop.is_none()) { seeds.len() } else { 1 };
        let sample =
            seeds[..seed_count].iter().map(|seed| self.get_partial_figures(&trial.with("seed", *seed)));
        Some(all_in(sample)?.into_iter().collect())
    }

    /// The figures for every seed, once all are in.
    pub fn over_seeds(&mut self, trial: &Trial, seeds: &[u32]) -> Option<Result<Vec<Figures>, Problems>> {
        let runs = all_in(seeds.iter().map(|seed| self.figures(&trial.with("seed", *seed))))?;
        Some(runs.into_iter().collect())
    }

    pub(super) fn next_job(&mut self) -> Option<Job> {
        self.unsent.pop_front()
    }

    /// Ignores a result that was not asked for or is already in.
    pub(super) fn accept(&mut self, result: JobResult) {
        if let Some(slot @ None) = self.results.get_mut(result.id as usize) {
            *slot = Some(result);
            self.finished += 1;
        }
    }

    /// Whether every run that was listed has its result.
    pub fn are_all_in(&self) -> bool {
        self.finished == self.results.len()
    }

    pub(super) fn finished(&self) -> usize {
        self.finished
    }

    pub(super) fn listed(&self) -> usize {
        self.results.len()
    }
}
