//! One scenario or variant under check: that it tests something, and whether its conditions hold.

use retry_storm_engine::{Document, FaultRole, Problem, Problems, Scenario};
use serde_json::Value;

use super::condition::Condition;
use super::{CheckedRun, Expectation};
use crate::changes::{self, Set};
use crate::figures::Figures;
use crate::study::confirmation::{DURATION_FACTOR, choose_seed_count, is_collapse, list_fresh_seeds};
use crate::study::{JobResult, Runs, Trial, all_in};
use crate::words::{count, list, number, percent, quoted, rate, rounded, seconds};
use crate::{shape, story};

/// Near a tipping point a collapse can be rare and still matter, so the long run gets this many times the seeds.
const TIPPING_SEED_FACTOR: u32 = 10;

pub(super) struct Subject {
    variant: Option<String>,
    scenario: Scenario,
    trial: Trial,
    conditions: Vec<Condition>,
    pub seeds: Vec<u32>,
}

struct Sample {
    figures: Figures,
    result: JobResult,
}

impl Subject {
    pub fn new(
        variant: Option<String>,
        document: Document,
        scenario: Scenario,
        conditions: Vec<Condition>,
        seeds: Vec<u32>,
    ) -> Result<Self, Problems> {
        let paths = conditions.iter().map(|condition| condition.path.clone()).collect();
        // A variant may switch a fault off to show normal service, and the short form cannot leave its own out.
        let may_disable_faults = variant.is_some() || document.is_short_form();
        let subject =
            Self { variant, scenario, trial: Trial::of(document).reading(paths), conditions, seeds };
        subject.report_errors(subject.find_unstarted_faults(may_disable_faults))?;
        Ok(subject)
    }

    fn find_unstarted_faults(&self, may_disable_faults: bool) -> Vec<(String, String)> {
        let (scenario, duration_s) = (&self.scenario, self.scenario.length_s());
        let is_off = |fault| scenario.role_of(fault) == FaultRole::Idle;
        let has_only_disabled = !may_disable_faults && scenario.faults.values().all(is_off);
        let errors = scenario.faults.iter().filter_map(|(name, fault)| {
            let start_s = shape::span(fault).start;
            if is_off(fault) {
                let message =
                    "is switched off or has `for_s` 0, so the check would test no fault; enable or remove it";
                return has_only_disabled.then(|| (format!("faults.{name}"), message.into()));
            }
            let message = format!(
                "({}) must be below `duration_s` ({}), or the fault never starts",
                number(start_s),
                number(duration_s)
            );
            (start_s >= duration_s && !scenario.has_only_batches())
                .then(|| (format!("faults.{name}.at_s"), message))
        });
        errors.collect()
    }

    /// Clients and faults that took no part in any of the runs.
    fn find_idle_parts(&self, samples: &[Sample]) -> Vec<(String, String)> {
        let find_common = |get_names: fn(&JobResult) -> &Vec<String>| {
            let is_common =
                move |name: &&String| samples.iter().all(|sample| get_names(&sample.result).contains(name));
            get_names(&samples[0].result).iter().filter(is_common)
        };
        let message = format!(
            "sends nothing within `duration_s` ({}), so the check would not test it",
            number(self.scenario.length_s())
        );
        // A variant may silence one client of several.
        let is_intended = self.variant.is_some() && samples.iter().any(|sample| sample.figures.attempts > 0);
        let clients = find_common(|result| &result.idle_clients).filter(|_| !is_intended);
        let clients = clients.map(|name| (format!("clients.{name}"), message.clone()));
        let message = "meets no traffic between `at_s` and its end, so the check would not test it";
        clients
            .chain(
                find_common(|result| &result.idle_faults)
                    .map(|name| (format!("faults.{name}"), message.into())),
            )
            .collect()
    }

    fn report_errors(&self, errors: Vec<(String, String)>) -> Result<(), Problems> {
        let context =
            self.variant.as_ref().map_or(String::new(), |name| format!(" (in variant {})", quoted(name)));
        let problems =
            errors.into_iter().map(|(path, message)| Problem { path, message: message + &context });
        Some(Problems(problems.collect())).filter(|problems| !problems.0.is_empty()).map_or(Ok(()), Err)
    }

    fn run_seeds(trial: &Trial, seeds: &[u32], runs: &mut Runs) -> Option<Result<Vec<Sample>, Problems>> {
        let results = all_in(seeds.iter().map(|seed| runs.result(&trial.with("seed", *seed)).cloned()))?;
        let into_sample = |mut result: JobResult| match result.figures.take() {
            Some(figures) => Ok(Sample { figures, result }),
            None => Err(result.problems.unwrap_or_default()),
        };
        Some(results.into_iter().map(into_sample).collect())
    }

    /// Longer runs on fresh seeds; none if no condition that passed needs them.
    fn run_long(&self, samples: &[Sample], runs: &mut Runs) -> Option<Result<Vec<Sample>, Problems>> {
        let needs_long_run = self.conditions.iter().enumerate().any(|(index, condition)| {
            condition.is_long_run_claim(self.scenario.has_only_batches())
                && samples
                    .iter()
                    .all(|sample| condition.holds(&condition.value(&sample.result.values[index])))
        });
        if !needs_long_run {
            return Some(Ok(Vec::new()));
        }
        let pilot = &samples[0].figures;
        let seed_count = choose_seed_count(pilot);
        let at_margin = runs.over_seeds(&self.trial.add_margin(), &list_fresh_seeds(pilot, seed_count))?;
        let is_near_tipping =
            pilot.survives() && !at_margin.is_ok_and(|sample| !sample.iter().any(is_collapse));
        let seeds =
            list_fresh_seeds(pilot, seed_count * if is_near_tipping { TIPPING_SEED_FACTOR } else { 1 });
        Self::run_seeds(&self.trial.lengthen(), &seeds, runs)
    }

    /// `None` while a run is awaited.
    pub fn evaluate(&self, runs: &mut Runs) -> Option<Result<(CheckedRun, Vec<Expectation>), Problems>> {
        let samples = Self::run_seeds(&self.trial, &self.seeds, runs)?;
        let samples = match samples
            .and_then(|samples| self.report_errors(self.find_idle_parts(&samples)).map(|()| samples))
        {
            Ok(samples) => samples,
            Err(problems) => return Some(Err(problems)),
        };
        Some(self.run_long(&samples, runs)?.map(|long_samples| {
            let expectations =
                (0..self.conditions.len()).map(|index| self.judge(index, &samples, &long_samples));
            let sentence = self.describe(&samples[0].figures, long_samples.len());
            (CheckedRun { variant: self.variant.clone(), sentence }, expectations.collect())
        }))
    }

    fn describe(&self, run: &Figures, long_seed_count: usize) -> String {
        let name =
            self.variant.as_ref().map_or("the scenario".into(), |name| format!("variant {}", quoted(name)));
        let faults =
            self.scenario.faults.iter().filter(|(_, fault)| self.scenario.role_of(fault) != FaultRole::Idle);
        let describe_fault = |(name, fault)| {
            let name: &String = name;
            format!(
                "{} ({} at {})",
                quoted(name),
                story::fault_noun(fault),
                seconds(shape::span(fault).start)
            )
        };
        let faults: Vec<String> = faults.map(describe_fault).collect();
        let faults = if faults.is_empty() { "no fault".into() } else { list(&faults) };
        let long = match long_seed_count {
            0 => String::new(),
            seed_count => format!(", and five times as long on {}", count(seed_count as u64, "fresh seed")),
        };
        format!(
            "Ran {name}: {} in {} with {faults}, on {}{long}.",
            count(run.requests, "request"),
            seconds(self.scenario.length_s()),
            count(self.seeds.len() as u64, "seed")
        )
    }

    fn judge(&self, index: usize, samples: &[Sample], long_samples: &[Sample]) -> Expectation {
        let condition = &self.conditions[index];
        let get_value = |sample: &Sample| condition.value(&sample.result.values[index]);
        let is_long_run_claim = condition.is_long_run_claim(self.scenario.has_only_batches());
        let failures: Vec<&Sample> =
            samples.iter().filter(|sample| !condition.holds(&get_value(sample))).collect();
        let long_failures: Vec<&Sample> = long_samples
            .iter()
            .filter(|sample| is_long_run_claim && !condition.holds_in_long_run(&get_value(sample)))
            .collect();
        let describe_failures = |failures: &[&Sample], total: usize, context: &str| {
            let value = get_value(failures[0]);
            format!(
                "fails for {} of {}{context}: seed {} gives {}",
                failures.len(),
                count(total as u64, "seed"),
                failures[0].figures.seed,
                format_value(&value)
            )
        };
        let limit_failure =
            self.describe_limit_failure(condition, &samples[0].figures).filter(|_| is_long_run_claim);
        let (failing, set, result) = match (&failures[..], &long_failures[..], limit_failure) {
            ([_, ..], ..) => (failures.clone(), Set::new(), describe_failures(&failures, samples.len(), "")),
            (_, [first, ..], _) => {
                let mut set = changes::lengthened(&self.scenario, DURATION_FACTOR * self.scenario.length_s());
                if self.scenario.has_only_batches()
                    && first.figures.finish_seconds > DURATION_FACTOR * self.scenario.length_s()
                {
                    set = changes::allow_batch_time(&self.scenario, first.figures.finish_seconds);
                }
                (
                    long_failures.clone(),
                    set,
                    describe_failures(&long_failures, long_samples.len(), " in a longer run"),
                )
            }
            (.., Some(cause)) => (samples.iter().collect(), Set::new(), cause),
            _ => (Vec::new(), Set::new(), format!("holds for {}", count(samples.len() as u64, "seed"))),
        };
        Expectation {
            expect: condition.text.clone(),
            variant: self.variant.clone(),
            passed: failing.is_empty(),
            failing_seeds: failing.iter().map(|sample| sample.figures.seed).collect(),
            set,
            values: samples.iter().map(get_value).collect(),
            sentence: format!("{} {result}", condition.text),
        }
    }

    /// A daily quota can outlast even the longer run.
    fn describe_limit_failure(&self, condition: &Condition, run: &Figures) -> Option<String> {
        let (service, demand) = run.get_exceeded_limit().filter(|_| !run.survives())?;
        let run_rps = run.requests as f64 / self.scenario.length_s();
        // Only the requests that reach the limit can fail there.
        let max_success_percent =
            100.0 * (1.0 - (demand.demand_rps - demand.sustained_rps) / demand.demand_rps.max(run_rps));
        let only_client = self.scenario.clients.keys().next().filter(|_| self.scenario.clients.len() == 1);
        condition.is_broken_by_limit(service, only_client.map(String::as_str), max_success_percent).then(
            || {
                format!(
                    "fails in the long run: `{}` at {} sustains {} of {}, so at most {} succeed",
                    demand.limit.word(),
                    quoted(service),
                    rate(demand.sustained_rps),
                    rate(demand.demand_rps),
                    percent(max_success_percent)
                )
            },
        )
    }
}

fn format_value(value: &Value) -> String {
    match value {
        Value::String(word) => word.clone(),
        Value::Number(number) if number.is_f64() => {
            rounded(number.as_f64().unwrap_or_default(), 7).to_string()
        }
        _ => value.to_string(),
    }
}
