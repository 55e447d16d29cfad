//! A gate for CI: conditions on the report, which must hold for every seed and in the long run.

mod condition;
mod subject;

use condition::{Condition, build_template};
use retry_storm_engine::{Document, Problem, Problems};
use serde_json::Value;
use subject::Subject;

use crate::study::{Answer, Question, Runs, all_in, effort};
use crate::words::{list, quoted};

pub const USUAL_SEEDS: u32 = 5;

answer! {
    pub struct Check {
        /// False until every run is in.
        pub passed: bool,
        pub seeds: Vec<u32>,
        /// What was simulated: the scenario as written, or each chosen variant.
        pub runs: Vec<CheckedRun>,
        /// The scenario's variants that were validated and not run.
        pub skipped_variants: Vec<String>,
        /// Each condition, for each of `runs` in turn.
        pub expectations: Vec<Expectation>,
    }

    pub struct CheckedRun {
        /// Null for the scenario as written.
        pub variant: Option<String>,
        /// Its length, requests, faults and seeds.
        pub sentence: String,
    }

    pub struct Expectation {
        pub expect: String,
        /// Null for the scenario as written.
        pub variant: Option<String>,
        pub passed: bool,
        /// The seeds that break it; `--seed` reproduces each.
        pub failing_seeds: Vec<u32>,
        /// Set if it broke only in a longer run: the changes that reproduce that.
        #[cfg_attr(feature = "typescript", ts(type = "Record<string, unknown>"))]
        pub set: crate::changes::Set,
        /// The report's value for each seed.
        #[cfg_attr(feature = "typescript", ts(type = "Array<unknown>"))]
        pub values: Vec<Value>,
        pub sentence: String,
    }
}

message! {
    /// Which of the scenario's variants to check.
    #[serde(untagged)]
    pub enum VariantSelection {
        /// True for all of them.
        All(bool),
        Named(Vec<String>),
    }
}

pub(crate) struct CheckQuestion {
    subjects: Vec<Subject>,
    skipped_variants: Vec<String>,
}

fn parse_conditions(document: &Document, texts: &[String]) -> Result<Vec<Condition>, Problems> {
    if texts.is_empty() {
        return Err(Problems::one(
            "expect",
            "there is nothing to check; give a condition such as outcome=recovered",
        ));
    }
    let (template, mut conditions, mut problems) =
        (build_template(&document.scenario()?), Vec::new(), Vec::new());
    for (index, text) in texts.iter().enumerate() {
        match Condition::parse(text, &template) {
            Ok(condition) => conditions.push(condition),
            Err(cause) => problems.push(Problem {
                path: format!("expect.{index}"),
                message: format!("in {}, {cause}", quoted(text)),
            }),
        }
    }
    if problems.is_empty() { Ok(conditions) } else { Err(Problems(problems)) }
}

/// Whether each of `names` is selected.
fn select_variants(names: &[&String], selection: Option<VariantSelection>) -> Result<Vec<bool>, Problems> {
    let requested = match selection {
        Some(VariantSelection::All(true)) if names.is_empty() => {
            return Err(Problems::one("variants", "the scenario has none, so there are none to check"));
        }
        Some(VariantSelection::All(is_all)) => return Ok(vec![is_all; names.len()]),
        Some(VariantSelection::Named(requested)) => requested,
        None => Vec::new(),
    };
    if let Some(unknown) = requested.iter().find(|name| !names.contains(name)) {
        let expected = match names {
            [] => "the scenario has none".into(),
            _ => format!(
                "the scenario has {}",
                list(&names.iter().map(|name| quoted(name)).collect::<Vec<_>>())
            ),
        };
        return Err(Problems::one("variants", format!("unknown variant {}; {expected}", quoted(unknown))));
    }
    Ok(names.iter().map(|name| requested.contains(name)).collect())
}

impl CheckQuestion {
    pub fn new(
        document: Document,
        expect: Vec<String>,
        seeds: Option<u32>,
        selection: Option<VariantSelection>,
    ) -> Result<Self, Problems> {
        let scenario = document.scenario()?;
        crate::check_controls(&document)?;
        let variants = if scenario.variants.is_empty() { Vec::new() } else { document.variants()? };
        let is_selected =
            select_variants(&variants.iter().map(|(name, _)| name).collect::<Vec<_>>(), selection)?;
        let (mut selected, mut skipped_variants) = (Vec::new(), Vec::new());
        for ((name, variant), is_selected) in variants.into_iter().zip(is_selected) {
            if is_selected { selected.push((Some(name), variant)) } else { skipped_variants.push(name) }
        }
        if selected.is_empty() {
            selected.push((None, document));
        }
        let subject_count = selected.len();
        let create_subject = |(variant, document): (Option<String>, Document)| {
            let scenario = document.scenario()?;
            let conditions =
                parse_conditions(&document, if expect.is_empty() { &scenario.expect } else { &expect })?;
            let seeds = effort::seeds(&scenario, seeds.unwrap_or(USUAL_SEEDS))?;
            effort::check(&scenario, subject_count * (seeds.len() + 21), "use fewer seeds or variants")?;
            Subject::new(variant, document, scenario, conditions, seeds)
        };
        Ok(Self {
            subjects: selected.into_iter().map(create_subject).collect::<Result<_, _>>()?,
            skipped_variants,
        })
    }
}

impl Question for CheckQuestion {
    fn answer(&self, runs: &mut Runs) -> Result<Answer, Problems> {
        let results = all_in(self.subjects.iter().map(|subject| subject.evaluate(runs)));
        let mut check = Check {
            passed: results.is_some(),
            seeds: self.subjects[0].seeds.clone(),
            runs: Vec::new(),
            skipped_variants: self.skipped_variants.clone(),
            expectations: Vec::new(),
        };
        for result in results.into_iter().flatten() {
            let (run, expectations) = result?;
            check.passed &= expectations.iter().all(|expectation| expectation.passed);
            check.runs.push(run);
            check.expectations.extend(expectations);
        }
        Ok(Answer::Check(check))
    }

    fn expected_runs(&self) -> usize {
        self.subjects.iter().map(|subject| subject.seeds.len() + 16).sum()
    }
}
