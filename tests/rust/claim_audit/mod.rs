//! Tests every claim of `verdict`, `map`, `tune`, `llm` and `check` by direct runs that are five times as
//! long, on seeds that no study uses.

mod claims;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use claims::{Claim, list_claims};
pub use claims::{apply_changes, run_study};
use rayon::prelude::*;
use retry_storm_engine::{Document, Outcome, simulate};
use serde_json::json;

use crate::generate_realistic_scenario;

const DURATION_FACTOR: f64 = 5.0;
const SEEDS: [u32; 3] = [700_001, 700_002, 700_003];
/// One scenario in this many is tuned for each of these in turn.
const LIBRARIES: [Option<&str>; 7] =
    [None, Some("envoy"), None, Some("tenacity"), Some("grpc"), Some("istio"), Some("polly")];

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub claim_count: u32,
    /// Claims that some seed did not meet, collapses included.
    pub miss_count: u32,
    /// Claims for which some seed was stuck or overloaded.
    pub collapse_count: u32,
}

#[derive(Default)]
pub struct AuditResult {
    pub by_study: BTreeMap<&'static str, Tally>,
    pub recommendation_count: u32,
    /// Recommendations that changed when the tuner was given its own result.
    pub unstable_recommendation_count: u32,
    /// What is needed to reproduce each miss.
    pub failures: Vec<String>,
}

impl Tally {
    fn add(&mut self, other: Self) {
        self.claim_count += other.claim_count;
        self.miss_count += other.miss_count;
        self.collapse_count += other.collapse_count;
    }
}

impl AuditResult {
    pub fn get_total(&self) -> Tally {
        let mut total = Tally::default();
        self.by_study.values().for_each(|tally| total.add(*tally));
        total
    }

    /// No claim collapsed, at most 2% missed, and every recommendation stood.
    pub fn has_passed(&self) -> bool {
        let total = self.get_total();
        total.collapse_count == 0
            && 50 * total.miss_count <= total.claim_count
            && self.unstable_recommendation_count == 0
    }

    fn merge(mut self, other: Self) -> Self {
        other
            .by_study
            .into_iter()
            .for_each(|(study, tally)| self.by_study.entry(study).or_default().add(tally));
        self.recommendation_count += other.recommendation_count;
        self.unstable_recommendation_count += other.unstable_recommendation_count;
        self.failures.extend(other.failures);
        self
    }

    fn test_claim(&mut self, scenario_index: u32, claim: &Claim) {
        let duration_s = claim.scenario.get("duration_s").and_then(|value| value.as_f64()).unwrap_or(60.0);
        let long = apply_changes(&claim.scenario, &json!({"duration_s": DURATION_FACTOR * duration_s}));
        let mut tally = Tally { claim_count: 1, ..Tally::default() };
        for seed in SEEDS {
            let scenario = apply_changes(&long, &json!({ "seed": seed }));
            let report = simulate(&scenario).expect("a scenario that is called safe runs");
            if !claim.is_met_by(&report) {
                tally.miss_count = 1;
                tally.collapse_count |=
                    u32::from(matches!(report.outcome, Outcome::Stuck | Outcome::Overloaded));
                self.failures.push(format!(
                    "scenario {scenario_index}, {}: {}, recovery {:?} s, bound {:?} s, success {:.2}%: {}",
                    claim.study,
                    report.outcome.word(),
                    report.recovery_seconds,
                    claim.within_seconds,
                    report.success_percent,
                    scenario.0
                ));
            }
        }
        self.by_study.entry(claim.study).or_default().add(tally);
    }
}

fn audit_scenario(index: u32) -> AuditResult {
    let (document, mut result) = (generate_realistic_scenario(index), AuditResult::default());
    let library = LIBRARIES[index as usize % LIBRARIES.len()];
    let tune = |document: &Document| run_study("tune", document, json!({"options": {"library": library}}));
    let tuning = tune(&document);
    list_claims(&document, &tuning).iter().for_each(|claim| result.test_claim(index, claim));
    if tuning["recommended"] == true {
        let tuned = apply_changes(&document, &tuning["candidates"][0]["set"]);
        let again = tune(&tuned);
        result.recommendation_count = 1;
        if again["recommended"] != true || again["candidates"][0]["set"] != json!({}) {
            result.unstable_recommendation_count = 1;
            result.failures.push(format!(
                "scenario {index}, tune for {library:?} then says {}: {}",
                again["sentence"], tuned.0
            ));
        }
    }
    result
}

pub fn audit_claims(scenario_indices: Range<u32>) -> AuditResult {
    scenario_indices
        .into_par_iter()
        .with_max_len(1)
        .map(audit_scenario)
        .reduce(AuditResult::default, AuditResult::merge)
}

impl fmt::Display for AuditResult {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.failures.iter().try_for_each(|failure| writeln!(out, "{failure}"))?;
        writeln!(out, "{:<8}{:>8}{:>8}{:>11}", "study", "claims", "missed", "collapsed")?;
        for (study, tally) in self.by_study.iter().chain([(&"all", &self.get_total())]) {
            writeln!(
                out,
                "{study:<8}{:>8}{:>8}{:>11}",
                tally.claim_count, tally.miss_count, tally.collapse_count
            )?;
        }
        write!(
            out,
            "{} of {} recommendations changed when tuned again",
            self.unstable_recommendation_count, self.recommendation_count
        )
    }
}
