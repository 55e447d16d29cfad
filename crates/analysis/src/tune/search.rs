//! Explores around the best candidate until nothing near it is better, then confirms it.

use super::candidate::{Candidate, passes};
use super::proposal::Proposal;
use super::space::{Settings, Space, get_tuned_layer};
use super::stresses::Stress;
use crate::changes::Set;
use crate::figures::Figures;
use crate::study::confirmation::confirm_claim;
use crate::study::{Runs, Trial, all_in};

/// A candidate must beat one that was already explored by this many points, or noise would lead the search on.
const MIN_GAIN_POINTS: f64 = 0.5;
const MAX_EXPLORATIONS: usize = 24;
/// With nothing safe, exploring around near misses soon stops paying.
const MAX_UNSAFE_EXPLORATIONS: usize = 2;

pub(super) struct Search<'a> {
    trial: &'a Trial,
    space: &'a Space<'a>,
    stresses: &'a [Stress],
    is_full: bool,
    /// Each distinct set of changes, in the order first met.
    entries: Vec<Entry>,
}

struct Entry {
    settings: Settings,
    proposal: Proposal,
    /// `None` until its runs are in.
    candidate: Option<Candidate>,
    is_explored: bool,
}

impl<'a> Search<'a> {
    pub fn new(trial: &'a Trial, space: &'a Space<'a>, stresses: &'a [Stress], is_full: bool) -> Self {
        Self { trial, space, stresses, is_full, entries: Vec::new() }
    }

    fn create_trial(&self, stress: &Stress, set: &Set) -> Trial {
        self.trial.with_all(&stress.set).with_all(set).complete_batches()
    }

    /// `None` while a run is awaited.
    pub fn evaluate(&self, proposal: &Proposal, stops_early: bool, runs: &mut Runs) -> Option<Candidate> {
        let mut results = Vec::new();
        for (index, stress) in self.stresses.iter().enumerate() {
            let result = runs.figures(&self.create_trial(stress, &proposal.set)).map(Result::ok);
            // Most that fail do so in the first two, so the rest are run together.
            let goes_on =
                !stops_early || index >= 2 || result.as_ref().is_some_and(|run| passes(stress, run.as_ref()));
            results.push(result);
            if !goes_on {
                break;
            }
        }
        let results: Vec<Option<Figures>> = results.into_iter().collect::<Option<_>>()?;
        Some(Candidate::new(proposal.clone(), self.stresses, &results, self.space.baseline))
    }

    /// Adds and evaluates those that could be recommended, and gives their indices.
    fn add(&mut self, all_settings: Vec<Settings>, runs: &mut Runs) -> Option<Vec<usize>> {
        let mut indices = Vec::new();
        for settings in all_settings {
            let proposal = self.space.create_proposal(&settings);
            let is_eligible =
                !(proposal.lacks_timeout || proposal.exceeds_time_budget) || self.entries.is_empty();
            // With one attempt, waits and budgets make no difference.
            let is_same = |known: &Proposal| {
                known.set == proposal.set
                    || (known.max_attempts == Some(1) && known.description == proposal.description)
            };
            match self.entries.iter().position(|entry| is_same(&entry.proposal)) {
                Some(index) => indices.push(index),
                None if is_eligible => {
                    indices.push(self.entries.len());
                    let candidate = self.evaluate(&proposal, !self.is_full, runs);
                    self.entries.push(Entry { settings, proposal, candidate, is_explored: false });
                }
                None => {}
            }
        }
        self.entries.iter().all(|entry| entry.candidate.is_some()).then_some(indices)
    }

    fn explore(&mut self, index: usize, runs: &mut Runs) -> Option<()> {
        self.entries[index].is_explored = true;
        let center = self.entries[index].settings.clone();
        let grid = self.add(self.space.list_grid(&center), runs);
        let neighbors = self.add(self.space.list_neighbors(&center), runs);
        let (grid, _) = (grid?, neighbors?);
        // One attempt is a plateau on which budgets and waits change nothing, so the best that retries is followed too.
        let retrying =
            grid.into_iter().filter_map(|index| Some((index, self.entries[index].candidate.as_ref()?)));
        let retrying =
            retrying.filter(|(_, candidate)| candidate.max_attempts != Some(1) && candidate.passes_search());
        if let Some((best, _)) =
            retrying.min_by(|left, right| left.1.base_score.total_cmp(&right.1.base_score))
        {
            self.add(self.space.list_neighbors(&self.entries[best].settings.clone()), runs)?;
        }
        Some(())
    }

    /// Indices of the evaluated entries, best first.
    fn rank(&self) -> Vec<usize> {
        let mut ranked: Vec<(usize, &Candidate)> = self
            .entries
            .iter()
            .enumerate()
            .filter_map(|(index, entry)| Some((index, entry.candidate.as_ref()?)))
            .collect();
        ranked.sort_by(|left, right| left.1.order(right.1));
        ranked.into_iter().map(|(index, _)| index).collect()
    }

    /// The best, unless one that was explored is nearly as good.
    fn choose_best(&self) -> Option<usize> {
        let ranked = self.rank();
        let best = self.entries[*ranked.first()?].candidate.as_ref()?;
        let is_close = |index: &usize| {
            let entry = &self.entries[*index];
            entry.is_explored
                && entry
                    .candidate
                    .as_ref()
                    .is_some_and(|own| own.safe && own.score <= best.score + MIN_GAIN_POINTS)
        };
        // The scenario's own setting comes first among those.
        Some(0).filter(is_close).or(ranked.iter().copied().find(is_close)).or(ranked.first().copied())
    }

    fn confirm(&mut self, index: usize, runs: &mut Runs) -> Option<bool> {
        let set = &self.entries[index].proposal.set;
        let confirm_stress = |stress: &Stress, runs: &mut Runs| {
            let trial = self.create_trial(stress, set);
            let pilot = runs.figures(&trial)?.ok()?;
            confirm_claim(
                &trial,
                &pilot,
                &|run| passes(stress, Some(run)) && run.outcome != retry_storm_engine::Outcome::Draining,
                runs,
            )
        };
        let mut confirmations = Vec::new();
        for group in self.stresses.chunks(self.stresses.len().div_ceil(2)) {
            confirmations.extend(all_in(group.iter().map(|stress| confirm_stress(stress, runs)))?);
            if confirmations.iter().any(|confirmation| !confirmation.has_passed()) {
                break;
            }
        }
        let candidate = self.entries[index].candidate.as_mut()?;
        candidate.record_confirmations(confirmations);
        Some(candidate.safe)
    }

    /// The index of the recommendation, if any is safe. `None` while a run is awaited.
    pub fn run(&mut self, can_confirm: bool, runs: &mut Runs) -> Option<Option<usize>> {
        let start = self.space.create_settings(get_tuned_layer(self.space.caller).policy, None);
        self.add(vec![start], runs);
        self.explore(0, runs)?;
        let mut unsafe_count = 0;
        for _ in 0..MAX_EXPLORATIONS {
            let mut best = self.choose_best()?;
            if !self.entries[best].candidate.as_ref()?.safe {
                // The nearest miss is known only from every stress.
                self.complete_evaluations(runs)?;
                (best, unsafe_count) = (self.choose_best()?, unsafe_count + 1);
                if self.entries[best].is_explored || unsafe_count > MAX_UNSAFE_EXPLORATIONS {
                    break;
                }
            }
            if !self.entries[best].is_explored {
                self.explore(best, runs)?;
            } else if !can_confirm {
                break;
            } else if self.confirm(best, runs)? {
                return Some(Some(best));
            }
        }
        Some(None)
    }

    fn complete_evaluations(&mut self, runs: &mut Runs) -> Option<()> {
        let partial = self
            .entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| entry.candidate.as_ref().is_some_and(|own| own.stopped_early));
        let completed = all_in(
            partial.map(|(index, entry)| Some((index, self.evaluate(&entry.proposal, false, runs)?))),
        )?;
        completed.into_iter().for_each(|(index, candidate)| self.entries[index].candidate = Some(candidate));
        Some(())
    }

    /// Best first, led by the recommendation.
    pub fn into_candidates(self, recommended: Option<usize>) -> Vec<Candidate> {
        let mut ranked = self.rank();
        ranked.sort_by_key(|index| Some(*index) != recommended);
        ranked.into_iter().filter_map(|index| self.entries[index].candidate.clone()).collect()
    }
}
