//! For work against a provider's limits: which binds, how soon it can end, and how many to send at once.

mod limits;
mod wording;

pub use limits::LimitUse;
use retry_storm_engine::report::LimitKind;
use retry_storm_engine::scenario::{Client, RateLimit};
use retry_storm_engine::{Document, Problems, Scenario};
use serde_json::Value;

use crate::changes::{self, Set, plain};
use crate::figures::Figures;
use crate::shape;
use crate::study::confirmation::{Confirmation, confirm_claim};
use crate::study::{Answer, Question, Runs, Trial, all_in, effort};
use crate::words::{round_up, rounded};

const SEEDS: u32 = 3;
/// Probes in each round of the search.
const PROBES: u64 = 4;
/// Ample for any batch, whose run ends with its last item.
const BATCH_DURATION_S: f64 = 1e7;
/// Long enough for a bucket near its limit to run out by chance. A certain excess is found by arithmetic.
const STEADY_DURATION_S: f64 = 1200.0;
/// Heavy traffic averages out sooner.
const MAX_STEADY_REQUESTS: f64 = 100_000.0;
/// The search for steady traffic goes no higher than this many times the scenario's load.
const MAX_LOAD_FACTOR: f64 = 20.0;
/// Each value that fails confirmation is followed by one this much lower.
const CONFIRMATION_STEP: f64 = 0.97;

answer! {
    #[derive(Default)]
    pub struct LlmPlan {
        pub client: String,
        /// The scenario as it stands: `finish_seconds`, `abandoned`, `wasted_cost_usd` and the rest. Null until run.
        pub figures: Option<Figures>,
        pub failed_items: u64,
        pub limits: Vec<LimitUse>,
        /// The limit that allows least, whether or not this run reached it.
        pub binding_limit: Option<LimitKind>,
        /// What the limit allows the batch, or its slowest call if that is longer. Null for steady traffic, and if it can never end.
        pub best_possible_seconds: Option<f64>,
        /// The highest concurrency (for steady traffic: users or rate) that the limit sustains, and that drew no 429 in any seed.
        pub safe_concurrency: Option<LlmOption>,
        /// The client paced to the limit.
        pub paced: Option<LlmOption>,
        pub sentences: Vec<String>,
    }

    /// A simulated way to send the work, without the scenario's passing faults.
    pub struct LlmOption {
        /// The concurrency, users or rate.
        pub value: f64,
        #[cfg_attr(feature = "typescript", ts(type = "Record<string, unknown>"))]
        pub set: Set,
        pub figures: Figures,
        /// The test on fresh seeds, which it passed.
        pub confirmation: Confirmation,
    }
}

pub(crate) struct LlmQuestion {
    scenario: Scenario,
    name: String,
    client: Client,
    limit: RateLimit,
    trial: Trial,
    /// Without passing faults, and with time to finish.
    calm: Trial,
    /// The same without the rate limit.
    free: Trial,
    seeds: Vec<u32>,
}

impl LlmQuestion {
    pub fn new(document: &Document) -> Result<Self, Problems> {
        let scenario = document.scenario()?;
        // Beside steady traffic, it is the batch whose concurrency can be chosen.
        let with_tokens = scenario.clients.iter().filter(|(_, client)| client.tokens.is_some());
        let with_tokens = with_tokens.min_by_key(|(_, client)| client.requests.is_none());
        let (name, client) = with_tokens
            .or(shape::main_client(&scenario))
            .ok_or_else(|| Problems::one("clients", "is empty"))?;
        let (name, client) = (name.clone(), client.clone());
        let target = client.target.clone().unwrap_or_default();
        let limit =
            scenario.services.get(&target).and_then(|service| service.rate_limit.clone()).unwrap_or_default();
        let is_limited = limit != RateLimit::default();
        let needed_s = if scenario.has_only_batches() {
            BATCH_DURATION_S
        } else if is_limited {
            STEADY_DURATION_S
                .min(MAX_STEADY_REQUESTS * scenario.length_s() / scenario.expected_requests()?.max(1.0))
        } else {
            0.0
        };
        let mut set = changes::calmed(&scenario);
        set.extend(changes::lengthened(&scenario, scenario.length_s().max(needed_s)));
        let mut longer = changes::applied(&document.expanded()?, &set)?;
        effort::check(&longer.scenario()?, 50, "try a smaller batch")?;
        let (trial, calm) = (Trial::of(document.expanded()?), Trial::of(longer.clone()).complete_batches());
        // A fault that scales the limit has nothing to act on once the limit is gone.
        for (fault, _) in scenario.faults.iter().filter(|(_, fault)| fault.capacity_percent.is_some()) {
            longer.set(&format!("faults.{fault}"), Value::Null)?;
        }
        longer.set(&format!("services.{target}.rate_limit"), Value::Null)?;
        let read = ["input_tokens", "output_tokens", "requests"].map(|key| format!("clients.{name}.{key}"));
        let free = Trial::of(longer).complete_batches().reading(read.into());
        // With no limit there is no search for other seeds to confirm.
        let seeds = effort::seeds(&scenario, if is_limited { SEEDS } else { 1 })?;
        Ok(Self { seeds, scenario, name, client, limit, trial, calm, free })
    }

    fn is_batch(&self) -> bool {
        self.client.requests.is_some()
    }

    /// The client's requests, and the tokens that the limit charges for each on average.
    fn demand(&self, runs: &mut Runs) -> Option<(f64, f64)> {
        let values = &runs.result(&self.free.with("seed", self.seeds[0]))?.values;
        let [input, output, requests] =
            [0, 1, 2].map(|index| values.get(index).and_then(Value::as_f64).unwrap_or(0.0));
        let max_tokens = self.client.tokens.as_ref().and_then(|tokens| tokens.max_tokens);
        let reserved = max_tokens.filter(|_| self.limit.reserve_max_tokens == Some(true)).map(f64::from);
        Some((requests, input / requests.max(1.0) + reserved.unwrap_or(output / requests.max(1.0))))
    }

    /// Whether the limit refuses nothing, now or in the long run, and no more fails than with no limit.
    fn is_clean(run: &Figures, free: &[Figures]) -> bool {
        let failure_share = 1.0 - free.iter().map(|run| run.success_percent).fold(100.0, f64::min) / 100.0;
        let expected_failures = failure_share * run.requests as f64;
        run.rate_limited == 0
            && run.get_exceeded_limit().is_none()
            && run.failed() as f64
                <= expected_failures + 4.0 * expected_failures.sqrt() + 3.0 * failure_share.ceil()
    }

    /// The first seed's run, or `Some(None)` if any seed's is not clean.
    fn screen(&self, set: &Set, free: &[Figures], runs: &mut Runs) -> Option<Option<Figures>> {
        let sample = runs.over_seeds(&self.calm.with_all(set), &self.seeds)?.ok();
        Some(
            sample
                .filter(|sample| sample.iter().all(|run| Self::is_clean(run, free)))
                .map(|sample| sample[0].clone()),
        )
    }

    /// `Some(None)` unless it is clean on the study's seeds and on fresh ones.
    fn confirm(
        &self,
        value: f64,
        mut set: Set,
        free: &[Figures],
        runs: &mut Runs,
    ) -> Option<Option<LlmOption>> {
        let Some(figures) = self.screen(&set, free, runs)? else { return Some(None) };
        let is_clean = |run: &Figures| Self::is_clean(run, free);
        let confirmation = confirm_claim(&self.calm.with_all(&set), &figures, &is_clean, runs)?;
        if self.is_batch() {
            set.extend(changes::allow_batch_time(&self.scenario, figures.finish_seconds));
        }
        Some(confirmation.has_passed().then_some(LlmOption { value, set, figures, confirmation }))
    }

    /// Narrows the gap between the highest clean value and the lowest that is not, then steps down until
    /// one is confirmed. `run` is the scenario as it stands.
    fn search(
        &self,
        sustained_rps: f64,
        run: &Figures,
        free: &[Figures],
        runs: &mut Runs,
    ) -> Option<Option<LlmOption>> {
        let (key, now) = shape::load_key(&self.client);
        let batch = f64::from(self.client.requests.unwrap_or(1).min(retry_storm_engine::limits::USERS));
        let headroom = run.tightest_limit.as_ref().map_or(1.0, |(_, demand)| 1.1 / demand.get_ratio());
        let max_load =
            now * if self.scenario.clients.len() == 1 { headroom.min(MAX_LOAD_FACTOR) } else { 4.0 };
        let (unit, max_value) = match key {
            // More at once than two minutes' allowance must be refused, and would be slow to simulate.
            "concurrency" if self.limit.requests_per_day.or(self.limit.tokens_per_day).is_none() => {
                (1.0, batch.min(now.max(120.0 * sustained_rps + self.limit.burst.unwrap_or(0.0))))
            }
            "concurrency" => (1.0, batch),
            "users" => (1.0, max_load.ceil().min(retry_storm_engine::limits::USERS.into())),
            _ => (round_up(max_load / 200.0), max_load),
        };
        let get_value = |steps: u64| rounded(steps as f64 * unit, 9);
        let get_set =
            |steps: u64| changes::one(format!("clients.{}.{key}", self.name), plain(get_value(steps)));
        let (mut clean, mut refused) = (0, (max_value / unit) as u64 + 1);
        while refused - clean > 1 + clean / 50 {
            let (from, to) = (clean.max(1) as f64, (refused - 1) as f64);
            let at =
                |probe: u64| (from * libm::pow(to / from, probe as f64 / (PROBES - 1) as f64)).round() as u64;
            let probes: Vec<u64> = (0..PROBES).map(|probe| at(probe).max(clean + 1)).collect();
            let results = all_in(probes.iter().map(|steps| self.screen(&get_set(*steps), free, runs)))?;
            for (steps, result) in probes.into_iter().zip(results) {
                if result.is_none() {
                    refused = steps;
                    break;
                }
                clean = steps;
            }
        }
        while clean > 0 {
            if let Some(option) = self.confirm(get_value(clean), get_set(clean), free, runs)? {
                return Some(Some(option));
            }
            clean = (clean as f64 * CONFIRMATION_STEP) as u64;
        }
        Some(None)
    }

    /// The longest single call, with nothing in its way.
    fn longest_call_s(&self, runs: &mut Runs) -> Option<f64> {
        let alone = self
            .free
            .with(&format!("clients.{}.retry", self.name), Value::Null)
            .with(&format!("clients.{}.concurrency", self.name), 1);
        let alone = alone.reading(vec![format!("clients.{}.latency_ms.max", self.name)]);
        Some(runs.result(&alone)?.values.first().and_then(Value::as_f64).unwrap_or(0.0) / 1e3)
    }
}

impl Question for LlmQuestion {
    fn answer(&self, runs: &mut Runs) -> Result<Answer, Problems> {
        let mut plan = LlmPlan { client: self.name.clone(), ..LlmPlan::default() };
        let (run, free) = (runs.figures(&self.trial), runs.over_seeds(&self.free, &self.seeds));
        let longest_call_s = if self.is_batch() { self.longest_call_s(runs) } else { Some(0.0) };
        let (Some(run), Some(free), Some((requests, tokens)), Some(longest_call_s)) =
            (run, free, self.demand(runs), longest_call_s)
        else {
            return Ok(Answer::Llm(Box::new(plan)));
        };
        let (run, free) = (run?, free?);
        if requests == 0.0 {
            return Err(Problems::one(
                format!("clients.{}", self.name),
                "sends nothing, so there is no work to plan",
            ));
        }
        plan.limits = limits::uses(&self.limit, requests, tokens);
        let tightest = limits::tightest(&plan.limits, self.is_batch()).cloned();
        plan.binding_limit = tightest.as_ref().map(|part| part.limit);
        let admitted_s = tightest.as_ref().map_or(Some(0.0), |part| part.least_seconds);
        plan.best_possible_seconds =
            admitted_s.filter(|_| self.is_batch()).map(|seconds| seconds.max(longest_call_s));
        plan.failed_items = run.failed();
        plan.sentences = wording::as_it_stands(self, &plan, &run, tightest.as_ref(), tokens);
        if let Some(tightest) = tightest.filter(|part| part.least_seconds.is_some()) {
            let pacing = changes::paced(
                &self.scenario,
                &self.name,
                if self.is_batch() { run.get_spare_limit_share() } else { 1.0 },
            );
            let now = shape::load_key(&self.client).1;
            let wants_pacing = run.rate_limited > 0
                && !pacing.is_empty()
                && self.client.rps.is_none()
                && self.client.traffic.is_none();
            plan.paced = wants_pacing.then(|| self.confirm(now, pacing, &free, runs)).flatten().flatten();
            if let Some(safe) = self.search(tightest.sustained_rps, &run, &free, runs) {
                plan.safe_concurrency = safe;
                plan.sentences.extend(wording::options(self, &plan));
            }
        }
        plan.figures = Some(run);
        Ok(Answer::Llm(Box::new(plan)))
    }

    fn expected_runs(&self) -> usize {
        (3 * PROBES as usize + 2) * self.seeds.len() + 60
    }
}
