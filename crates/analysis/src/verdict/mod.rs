//! What happened, what sustains it, and what to do, with every claim taken from a run.

mod effect;
mod remedies;

pub use effect::{Remedy, RemedyEffect};
use remedies::Idea;
use retry_storm_engine::report::AbandonReason;
use retry_storm_engine::{Document, Outcome, Problems, Scenario};

use crate::changes::Set;
use crate::figures::Figures;
use crate::spread::Spread;
use crate::study::confirmation::{Confirmation, confirm_claim};
use crate::study::{Adjustment, Answer, Question, Runs, Trial, all_in, effort};
use crate::words::{count, dollars, list, number, rounded};
use crate::{changes, shape, story};

answer! {
    #[derive(Default)]
    pub struct Verdict {
        /// With the scenario's own seed. Null until that run has ended.
        pub figures: Option<Figures>,
        /// Led by `warning`, if there is one.
        pub happened: String,
        /// That other seeds, a longer run or a little more load give another outcome.
        pub warning: Option<String>,
        pub sustained_by: Option<String>,
        /// What else the runs show, such as whether retries helped.
        pub findings: Vec<String>,
        /// Why to be careful: seeds that disagree, or a model without limits.
        pub caveats: Vec<String>,
        /// Every change that was simulated, best first, those that do not help included.
        pub remedies: Vec<Remedy>,
        /// How many of the first `remedies` to show: the best three that are of use.
        pub best_count: u32,
        /// The others in one line; empty if there are none.
        pub other_remedies: String,
        pub spread: Option<Spread>,
        /// Where every seed ends well: the same test on fresh seeds, in a longer run.
        pub confirmation: Option<Confirmation>,
        /// All of it in one paragraph, with only the best remedy.
        pub text: String,
    }
}

/// About as many as `remedies::ideas` gives.
const USUAL_REMEDIES: usize = 14;
const LARGE_STORM_ATTEMPTS: u64 = 300_000;
/// A backlog is a collapse once it passes this, and twice the requests of the whole run.
const MIN_COLLAPSE_IN_FLIGHT: f64 = 500_000.0;
const MAX_BEST_REMEDIES: usize = 3;
/// Runs to confirm one claim, at most.
const CONFIRMATION_RUNS: usize = 24;
/// How much longer a run that ends inside a fault is tried.
const LONGER: f64 = 4.0;

pub(crate) struct VerdictQuestion {
    scenario: Scenario,
    trial: Trial,
    seeds: Vec<u32>,
    /// After a collapse, a change that still lets the backlog pass this is stopped there.
    max_remedy_in_flight: u32,
}

impl VerdictQuestion {
    pub fn new(document: &Document, seeds: Option<u32>) -> Result<Self, Problems> {
        let scenario = document.scenario()?;
        let affordable = if scenario.expected_requests()? > 200_000.0 { 3 } else { 5 };
        let seeds = effort::seeds(&scenario, seeds.unwrap_or(affordable))?;
        effort::check(&scenario, seeds.len() * (USUAL_REMEDIES + 1), "use fewer seeds")?;
        let max_remedy_in_flight =
            rounded(2.0 * scenario.expected_requests()?, 1).max(MIN_COLLAPSE_IN_FLIGHT) as u32;
        Ok(Self { trial: Trial::of(document.expanded()?), scenario, seeds, max_remedy_in_flight })
    }

    /// What a run that ends inside a fault or a batch comes to when it is given more time.
    fn sequel(&self, run: &Figures, runs: &mut Runs) -> Option<String> {
        if run.stop.is_some() {
            return None;
        }
        let faults = shape::disturbance(&self.scenario);
        if run.is_batch() && run.unfinished > 0 {
            let complete = runs.figures(&self.trial.complete_batches().with("seed", self.seeds[0]))?.ok()?;
            return (complete.unfinished == 0)
                .then(|| format!("Given time, the batch {}.", story::fate(&complete)));
        }
        let duration_s = LONGER * self.scenario.length_s();
        faults.filter(|faults| run.outcome == Outcome::FaultActive && faults.end < duration_s)?;
        let longer =
            runs.figures(&self.trial.with_all(&changes::lengthened(&self.scenario, duration_s)))?.ok()?;
        Some(format!("With `duration_s` at {}, the service {}.", number(duration_s), story::fate(&longer)))
    }

    /// Every seed's run, with time for any batch to end.
    fn run_seeds(&self, set: &Set, runs: &mut Runs) -> Option<Result<Vec<Figures>, Problems>> {
        runs.sample_seeds(&self.trial.with_all(set).complete_batches(), &self.seeds)
    }

    /// A large storm is costly to simulate, so a change that leaves it as it was gets only the first seed.
    fn run_idea(
        &self,
        idea: &Idea,
        before: &[Figures],
        runs: &mut Runs,
    ) -> Option<Result<Vec<Figures>, Problems>> {
        let max_in_flight = before[0].has_collapsed().then_some(self.max_remedy_in_flight);
        let adjustment = Adjustment { completes_batches: true, max_in_flight, ..Adjustment::default() };
        let trial = self.trial.with_all(&idea.set).adjust(adjustment);
        let is_storm =
            |run: &Figures| run.outcome == Outcome::Stuck && run.total_attempts > LARGE_STORM_ATTEMPTS;
        if before.iter().all(is_storm) && idea.id != remedies::NO_RETRIES {
            let first = runs.sample_seeds(&trial, &self.seeds[..1])?;
            let is_unchanged = |run: &Figures| {
                let has_gained =
                    before[0].stop.is_none() && run.success_percent >= before[0].success_percent + 1.0;
                run.outcome == Outcome::Stuck && !has_gained
            };
            if first.as_ref().is_ok_and(|first| is_unchanged(&first[0])) {
                return Some(first);
            }
        }
        runs.sample_seeds(&trial, &self.seeds)
    }

    fn confirm(&self, set: &Set, pilot: &Figures, runs: &mut Runs) -> Option<Confirmation> {
        confirm_claim(&self.trial.with_all(set), pilot, &Figures::ended_well, runs)
    }

    /// Simulates each idea, and confirms every cure and the best of the rest. `None` while a run is awaited.
    fn evaluate_remedies(
        &self,
        before: &[Figures],
        is_fragile: bool,
        runs: &mut Runs,
    ) -> Option<(Vec<Remedy>, Option<String>)> {
        // Ideas come from the worst seed, since that is the one to put right.
        let ideas = remedies::ideas(&self.scenario, before.iter().rev().max_by_key(|run| run.outcome)?);
        let samples = all_in(ideas.iter().map(|idea| self.run_idea(idea, before, runs)))?;
        // A change that the engine refuses, or that causes a livelock, is no remedy.
        let mut trials: Vec<_> =
            ideas.iter().zip(samples).filter_map(|(idea, after)| Some((idea, after.ok()?))).collect();
        trials.retain(|(_, after)| !after.iter().any(Figures::is_livelocked));
        let without_retries = trials.iter().find(|(idea, _)| idea.id == remedies::NO_RETRIES);
        let finding = without_retries.and_then(|(_, after)| effect::worth_of_retries(before, after));
        let mut confirmations = vec![None; trials.len()];
        loop {
            let judge = |index: usize| {
                let (idea, after) = &trials[index];
                Some((index, Remedy::judge(idea, before, after, is_fragile, confirmations[index].clone())?))
            };
            let mut ranked: Vec<(usize, Remedy)> = (0..trials.len()).filter_map(judge).collect();
            ranked.sort_by(|left, right| {
                left.1.rank().partial_cmp(&right.1.rank()).unwrap_or(std::cmp::Ordering::Equal)
            });
            // Of several values for one batch's concurrency, only the best is worth a line.
            let mut throttled_paths = std::collections::BTreeSet::new();
            ranked.retain(|(_, remedy)| {
                remedy.id != remedies::CONCURRENCY
                    || throttled_paths.insert(remedy.set.keys().next().cloned())
            });
            let pending = ranked.iter().enumerate().filter(|(rank, (index, remedy))| {
                let is_recommended =
                    remedy.effect == RemedyEffect::Cures || (*rank < MAX_BEST_REMEDIES && remedy.is_useful());
                is_recommended
                    && remedy.confirmation.is_none()
                    && trials[*index].1.iter().all(Figures::survives)
            });
            let pending: Vec<usize> = pending.map(|(_, (index, _))| *index).collect();
            if pending.is_empty() {
                let add_time = |(_, mut remedy): (usize, Remedy)| {
                    if remedy.figures.unfinished == 0 {
                        remedy.set.extend(changes::allow_batch_time(
                            &self.scenario,
                            remedy.spread.finish_seconds.max,
                        ));
                    }
                    remedy
                };
                return Some((ranked.into_iter().map(add_time).collect(), finding));
            }
            let results = all_in(
                pending.iter().map(|index| self.confirm(&trials[*index].0.set, &trials[*index].1[0], runs)),
            )?;
            pending.into_iter().zip(results).for_each(|(index, result)| confirmations[index] = Some(result));
        }
    }

    fn caveats(&self, spread: Option<&Spread>) -> Vec<String> {
        let mut caveats = Vec::new();
        caveats.extend(
            spread
                .filter(|spread| spread.is_seed_dependent() || spread.seeds == 1)
                .map(|spread| spread.sentence.clone()),
        );
        if !shape::has_limits(&self.scenario) {
            caveats.push(shape::NO_LIMITS.into());
        } else if shape::disturbance(&self.scenario).is_none()
            && spread.is_some_and(|spread| spread.outcome == Outcome::Healthy)
        {
            caveats.push(
                "No fault starts or ends in this run, so it does not show how the policy behaves after one."
                    .into(),
            );
        }
        caveats
    }
}

/// Why a batch's items failed.
fn cause_of_failures(run: &Figures) -> Option<String> {
    let reason = match run.abandon_reason.filter(|_| run.is_batch() && run.stop.is_none())? {
        AbandonReason::Exhausted => "attempts running out",
        AbandonReason::NotRetryable => "a failure that the policy does not retry",
        AbandonReason::Deadline => "the deadline",
        AbandonReason::Budget => "a spent retry budget",
        AbandonReason::BreakerOpen => "an open circuit breaker",
        AbandonReason::RetryAfter => "a Retry-After that the library will not wait for",
        AbandonReason::ConcurrencyLimit => "the client's own concurrency limit",
    };
    let signs =
        [(run.rate_limited, "refused by a rate limit"), (run.wasted, "answered after the caller had left")];
    let sign = signs
        .into_iter()
        .filter(|sign| sign.0 > 0)
        .max()
        .map(|(attempts, fate)| format!(", with {} {fate}", count(attempts, "attempt")));
    Some(format!("The main cause of failure was {reason}{}.", sign.unwrap_or_default()))
}

fn describe_wasted_spend(run: &Figures) -> Option<String> {
    let (wasted, billed) = (dollars(run.wasted_cost_usd), dollars(run.cost_usd));
    (run.wasted_cost_usd > 0.0)
        .then(|| format!("{wasted} of the {billed} billed bought replies that nobody used."))
}

/// `Also tried: a and b help; c does not.`
fn summarize_remedies(remedies: &[Remedy]) -> String {
    let groups = [
        (RemedyEffect::Cures, "cures it", "cure it"),
        (RemedyEffect::Helps, "helps", "help"),
        (RemedyEffect::TradeOff, "is a trade-off", "are trade-offs"),
        (RemedyEffect::NoHelp, "is not shown to help", "are not shown to help"),
        (RemedyEffect::Worse, "makes it worse", "make it worse"),
    ];
    let clauses = groups.into_iter().filter_map(|(effect, singular, plural)| {
        let members = remedies.iter().filter(|remedy| remedy.effect == effect);
        let names: Vec<String> =
            members.map(|remedy| remedy.name[..1].to_lowercase() + &remedy.name[1..]).collect();
        match names.len() {
            0 => None,
            1 => Some(format!("{} {singular}", names[0])),
            2 => Some(format!("{} {plural}", list(&names))),
            total => Some(format!("{} changes {plural}, such as {}", total, names[0])),
        }
    });
    let clauses: Vec<String> = clauses.collect();
    if clauses.is_empty() { String::new() } else { format!("Also tried: {}.", clauses.join("; ")) }
}

fn is_flawless(run: &Figures) -> bool {
    run.ended_well()
        && run.outcome != Outcome::Recovered
        && run.failed() == 0
        && run.peak_amplification < 1.05
        && run.duplicate_writes == 0
}

impl Question for VerdictQuestion {
    fn answer(&self, runs: &mut Runs) -> Result<Answer, Problems> {
        let sample = self.run_seeds(&Set::new(), runs).transpose()?;
        // Without a batch the two are one run.
        let has_batch = self.scenario.clients.values().any(|client| client.requests.is_some());
        let shown = if has_batch { self.trial.clone() } else { self.trial.complete_batches() };
        let Some(run) = runs.get_judged_figures(&shown.with("seed", self.seeds[0])).transpose()? else {
            return Ok(Answer::Verdict(Box::default()));
        };
        let spread = sample.as_deref().and_then(Spread::of);
        let mut verdict = Verdict {
            happened: story::what_happened(&self.scenario, &run),
            sustained_by: story::what_sustains_it(&self.scenario, &run).or(cause_of_failures(&run)),
            findings: self.sequel(&run, runs).into_iter().chain(describe_wasted_spend(&run)).collect(),
            caveats: self.caveats(spread.as_ref().filter(|_| run.stop.is_none())),
            spread,
            ..Verdict::default()
        };
        if let Some(spread) = verdict.spread.as_ref().filter(|spread| spread.is_seed_dependent()) {
            let all = count(spread.seeds.into(), "seed");
            verdict.warning = Some(format!(
                "Chance decides the outcome: {} of {all}. With seed {}:",
                spread.tally(),
                run.seed
            ));
        }
        let is_well = sample.as_ref().is_some_and(|sample| sample.iter().all(Figures::survives));
        verdict.confirmation = sample
            .as_ref()
            .filter(|_| is_well)
            .and_then(|sample| self.confirm(&Set::new(), &sample[0], runs));
        // A recovery that is slower than even the longer run is already stated, and is no collapse.
        let failure = verdict.confirmation.as_ref().and_then(|confirmation| confirmation.failure);
        let failure = failure.filter(|failure| failure.outcome != Some(Outcome::Draining));
        if let Some(failure) = failure {
            verdict.warning =
                Some(format!("This is near a tipping point: {}. In this run:", failure.describe()));
        }
        if let Some(warning) = &verdict.warning {
            verdict.happened = format!("{warning} {}", verdict.happened);
        }
        let is_settled = !is_well || verdict.confirmation.is_some();
        if let Some(before) =
            sample.filter(|before| is_settled && (failure.is_some() || !before.iter().all(is_flawless)))
            && let Some((remedies, finding)) = self.evaluate_remedies(&before, failure.is_some(), runs)
        {
            let best_count =
                remedies.iter().take(MAX_BEST_REMEDIES).filter(|remedy| remedy.is_useful()).count();
            verdict.findings.extend(finding);
            verdict.other_remedies = summarize_remedies(&remedies[best_count..]);
            (verdict.remedies, verdict.best_count) = (remedies, best_count as u32);
        }
        verdict.figures = Some(run);
        verdict.text = verdict.paragraph();
        Ok(Answer::Verdict(Box::new(verdict)))
    }

    fn expected_runs(&self) -> usize {
        self.seeds.len() * (USUAL_REMEDIES + 1) + (MAX_BEST_REMEDIES + 1) * CONFIRMATION_RUNS
    }
}

impl Remedy {
    /// Lower is better. A point of success is worth 1x of load, a doubling of the recovery time, or a
    /// duplicate in 500 requests. Of those with the same effect, unreliable ones and then buying capacity come last.
    fn rank(&self) -> (RemedyEffect, bool, bool, f64, f64) {
        let (spread, run) = (&self.spread, &self.figures);
        let delay_s = spread.recovery_seconds.map_or(spread.finish_seconds.mean, |took| took.mean);
        let worst_success =
            run.worst_client.as_ref().map_or(spread.success_percent.mean, |(_, success)| *success);
        let cost = run.load_factor() - (spread.success_percent.mean + worst_success) / 2.0
            + libm::log2(1.0 + delay_s)
            + 500.0 * run.duplicate_writes as f64 / run.requests.max(1) as f64;
        let is_unreliable = self.confirmation.as_ref().is_some_and(|confirmation| !confirmation.has_passed());
        (self.effect, is_unreliable, self.id == "capacity", cost.round(), delay_s)
    }

    pub fn is_useful(&self) -> bool {
        self.effect <= RemedyEffect::TradeOff
    }
}

impl Verdict {
    /// Everything but the remedies.
    pub fn account(&self) -> String {
        let agreement = self.spread.iter().filter(|spread| !spread.is_seed_dependent() && spread.seeds > 1);
        let confirmed = self.confirmation.iter().filter(|confirmation| confirmation.has_passed());
        let confirmed = confirmed
            .map(|confirmation| format!("It also ends well {}.", confirmation.describe_conditions()));
        let agreement: Vec<String> =
            agreement.map(|spread| spread.sentence.clone()).chain(confirmed).collect();
        let sentences = [&self.happened]
            .into_iter()
            .chain(&self.sustained_by)
            .chain(&agreement)
            .chain(&self.findings)
            .chain(&self.caveats);
        sentences.cloned().collect::<Vec<_>>().join(" ")
    }

    fn paragraph(&self) -> String {
        let best = self.remedies.first().filter(|best| best.effect <= RemedyEffect::Helps);
        let vain_jitter =
            self.remedies.iter().find(|remedy| remedy.id == remedies::JITTER && !remedy.is_useful());
        let mut sentences = vec![self.happened.clone()];
        sentences.extend(self.sustained_by.iter().chain(&self.findings).cloned());
        sentences.extend(vain_jitter.into_iter().chain(best).map(|remedy| remedy.sentence.clone()));
        sentences.extend(
            best.map(|best| format!("Drawback: {}{}", best.price[..1].to_lowercase(), &best.price[1..])),
        );
        sentences.extend(self.caveats.iter().cloned());
        sentences.join(" ")
    }
}
