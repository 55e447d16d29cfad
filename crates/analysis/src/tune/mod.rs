//! Searches for a retry config that gets through every stress at the least cost in failures, load and latency.
//!
//! A candidate is dropped at the first stress that it fails, which cannot change the winner while any is safe.

mod candidate;
mod proposal;
mod search;
mod space;
mod stresses;
mod time_budget;
mod wording;

pub use candidate::{Candidate, StressResult};
use retry_storm_engine::{Document, Problems, Scenario};
use search::Search;
use serde_json::{Value, json};
use space::{Settings, Space, find_other_layers, get_tuned_layer};
pub use stresses::Stress;
use time_budget::TimeBudget;

use crate::changes;
use crate::shape::{self, Caller, Layer};
use crate::study::{Answer, Question, Runs, Trial, effort};
use crate::support::Target;
use crate::words::quoted;

const USUAL_RUNS: usize = 600;
/// Sent one at a time, to measure a call between services.
const PROBE_REQUESTS: u32 = 500;

message! {
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    #[cfg_attr(feature = "typescript", ts(optional_fields))]
    pub struct TuneOptions {
        /// The client or calling service to tune, or the path of its `retry`. Default: the main client.
        pub caller: Option<String>,
        /// Keeps to what this library or proxy can express.
        pub library: Option<String>,
        /// Also tries the queue settings of the most loaded service.
        pub server: Option<bool>,
        /// Runs every candidate through every stress, even after it has failed one.
        pub full: Option<bool>,
    }
}

answer! {
    #[derive(Default)]
    pub struct Tuning {
        /// The dotted path of the layer that was tuned.
        pub layer: String,
        pub stresses: Vec<Stress>,
        /// Best first.
        pub candidates: Vec<Candidate>,
        /// The scenario as it stands.
        pub current: Option<Candidate>,
        /// Whether the first candidate is safe and confirmed.
        pub recommended: bool,
        /// Empty until the search is done.
        pub sentence: String,
        pub notes: Vec<String>,
    }
}

pub(crate) struct TuneQuestion {
    scenario: Scenario,
    trial: Trial,
    caller: Caller,
    library: Option<Target>,
    time_budget: Option<TimeBudget>,
    other_layers: Vec<Layer>,
    allows_server: bool,
    is_full: bool,
}

pub(crate) fn choose_caller(scenario: &Scenario, name: Option<&str>) -> Result<Caller, Problems> {
    let mut callers = shape::callers(scenario);
    let main = shape::main_client(scenario).map(|(name, _)| format!("clients.{name}.retry"));
    let fitness =
        |caller: &Caller| (caller.layers.iter().any(Layer::retries), Some(&caller.path) == main.as_ref());
    let found = match name {
        Some(name) => callers.iter().position(|caller| {
            caller.name == name || format!("{name}.").starts_with(&format!("{}.", caller.path))
        }),
        None => (0..callers.len()).rev().max_by_key(|index| fitness(&callers[*index])),
    };
    let paths: Vec<&str> = callers.iter().map(|caller| caller.path.as_str()).collect();
    let unknown = Problems::one(
        "caller",
        format!("there is no caller {}; choose from {}", quoted(name.unwrap_or_default()), paths.join(", ")),
    );
    Ok(callers.swap_remove(found.ok_or(unknown)?))
}

impl TuneQuestion {
    pub fn new(document: &Document, options: &TuneOptions) -> Result<Self, Problems> {
        let scenario = document.scenario()?;
        effort::check(&scenario, USUAL_RUNS, "shorten the run")?;
        let caller = choose_caller(&scenario, options.caller.as_deref())?;
        let library = options.library.as_deref().map(Target::find).transpose()?;
        Ok(Self {
            trial: Trial::of(document.expanded()?),
            time_budget: TimeBudget::find(&scenario, &caller),
            other_layers: find_other_layers(&scenario, &caller),
            caller,
            library,
            allows_server: options.server == Some(true),
            is_full: options.full == Some(true),

            scenario,
        })
    }

    /// No transient fault, retry or timeout: what the service does when left alone.
    fn calm(&self) -> Trial {
        let mut set = changes::calmed(&self.scenario);
        let with_policies =
            shape::callers(&self.scenario).into_iter().filter(|caller| !caller.layers.is_empty());
        set.extend(with_policies.map(|caller| (caller.path, Value::Null)));
        self.trial.with_all(&set).complete_batches()
    }

    /// The p99 of the tuned call when nothing fails. `None` while the run is awaited.
    fn measure_normal_p99_ms(&self, runs: &mut Runs) -> Option<f64> {
        let (trial, client) = match shape::main_client(&self.scenario).filter(|_| !self.caller.is_client) {
            None => (self.calm().with("name", "latency"), self.caller.name.as_str()),
            Some((_, main)) => {
                let probe = json!({"target": self.caller.target, "requests": PROBE_REQUESTS, "concurrency": 1, "tokens": main.tokens});
                let trial = self.calm().with("faults", Value::Null).with("controls", Value::Null);
                (trial.with("clients", json!({ "probe": probe })), "probe")
            }
        };
        let result = runs.result(&trial.reading(vec![format!("clients.{client}.latency_ms.p99")]))?;
        Some(result.values.first().and_then(Value::as_f64).unwrap_or(0.0))
    }
}

impl Question for TuneQuestion {
    fn answer(&self, runs: &mut Runs) -> Result<Answer, Problems> {
        let (baseline, normal_p99_ms) =
            (runs.get_judged_figures(&self.calm()).transpose()?, self.measure_normal_p99_ms(runs));
        let (Some(baseline), Some(normal_p99_ms)) = (baseline, normal_p99_ms) else {
            return Ok(Answer::Tune(Box::default()));
        };

        let space = Space {
            scenario: &self.scenario,
            caller: &self.caller,
            baseline: &baseline,
            normal_p99_ms,
            library: self.library,
            allows_server: self.allows_server,
            time_budget: self.time_budget.as_ref(),
            other_layers: &self.other_layers,
        };
        let stresses =
            stresses::stresses(&self.scenario, &self.caller, &baseline, space.get_max_timeout_ms());
        let layer = get_tuned_layer(&self.caller);
        let unchanged = Settings { policy: layer.policy, retries_alone: false, server_change: None };
        let unchanged = Space { library: None, ..space }.create_proposal(&unchanged);
        let mut search = Search::new(&self.trial, &space, &stresses, self.is_full);
        let (current, result) =
            (search.evaluate(&unchanged, false, runs), search.run(shape::has_limits(&self.scenario), runs));
        let mut candidates = search.into_candidates(result.flatten());
        // The search may have rejected the current setting on fresh seeds.
        let rejected =
            candidates.iter().find(|candidate| candidate.set.is_empty() && candidate.confirmed.is_some());
        let current = rejected.cloned().or(current);
        for candidate in candidates.iter_mut().filter(|candidate| !candidate.set.is_empty()) {
            candidate.set.extend(changes::allow_batch_time(&self.scenario, candidate.finish_seconds));
        }
        let mut tuning = Tuning {
            layer: layer.path,
            candidates,
            current,
            recommended: result.flatten().is_some(),
            stresses,
            ..Tuning::default()
        };
        candidate::mark_frontier(&mut tuning.candidates);
        if !shape::has_limits(&self.scenario) {
            tuning
                .candidates
                .iter_mut()
                .chain(&mut tuning.current)
                .for_each(|candidate| candidate.safe = false);
        }
        if result.is_some() {
            (tuning.sentence, tuning.notes) =
                (wording::sentence(self, &tuning), wording::notes(self, &tuning));
        }
        Ok(Answer::Tune(Box::new(tuning)))
    }

    fn expected_runs(&self) -> usize {
        USUAL_RUNS
    }
}
