//! A quick comparison for a run too large to answer at once, from the same system scaled down.

mod scale;
mod trust;

use retry_storm_engine::{Document, Problems, Scenario};
use trust::Copies;

use crate::chart::{Chart, ChartKind};
use crate::comparison::{Comparison, Row};
use crate::study::{Answer, Question, Runs, Trial, all_in};
use crate::words::{list, number, quoted, rounded};

/// A run of more requests than this is worth estimating first.
const LARGE_REQUESTS: f64 = 1e6;
/// The size aimed for in the copies that check the one shown.
const CHECK_REQUESTS: f64 = 50_000.0;
/// With thinner traffic, a second holds too few requests to judge.
const CHECK_RPS: f64 = 100.0;
const CHECK_LOADS: [f64; 2] = [0.97, 1.03];
/// The copy that is shown is this many times their size.
const SHOWN_SIZE: f64 = 4.0;
/// Below this, the copies together would take over half as long as the exact run.
const LEAST_FACTOR: f64 = 12.0;
const WITHHELD: &str = "…";

answer! {
    pub struct Estimate {
        /// Only the variants that can be estimated. Null while it is being made, and where none can.
        pub comparison: Option<Comparison>,
        /// To show with the figures, or in their place to say why there are none. Empty while being made, and
        /// for a run too small to need an estimate.
        pub label: String,
    }
}

struct SmallCopy {
    factor: f64,
    trial: Trial,
}

struct Variant {
    name: String,
    scenario: Scenario,
    /// The one to show, then its checks. `None` if the scenario does not scale.
    copies: Option<[SmallCopy; 3]>,
}

/// It has no variants if the run is small.
pub(crate) struct EstimateQuestion(Vec<Variant>);

fn copies(scenario: &Scenario, requests: f64, charts: &[String]) -> Option<[SmallCopy; 3]> {
    let aim = requests / CHECK_REQUESTS.max(CHECK_RPS * scenario.length_s());
    let mut factors = scale::factors(scenario, aim).into_iter().filter(|factor| *factor >= LEAST_FACTOR);
    let factor = factors.find(|factor| scale::scaled_down(scenario, *factor, 1.0).is_some())?;
    let copy = |factor: f64, load: f64, seeds_on: u32| {
        let seed = Some(scenario.seed.unwrap_or(1).wrapping_add(seeds_on));
        let small = Scenario { seed, ..scale::scaled_down(scenario, factor, load)? };
        Some(SmallCopy { factor, trial: Trial::of(Document::from(&small)) })
    };
    let mut shown = copy(factor / SHOWN_SIZE, 1.0, 0)?;
    shown.trial = shown.trial.charting(charts);
    Some([shown, copy(factor, CHECK_LOADS[0], 1)?, copy(factor, CHECK_LOADS[1], 2)?])
}

impl EstimateQuestion {
    pub fn new(document: &Document, charts: &[String]) -> Result<Self, Problems> {
        if document.scenario()?.expected_requests()? <= LARGE_REQUESTS {
            return Ok(Self(Vec::new()));
        }
        let variant = |(name, document): (String, Document)| {
            let scenario = document.scenario()?;
            let copies = copies(&scenario, scenario.expected_requests()?, charts);
            Ok(Variant { name, scenario, copies })
        };
        document.variants()?.into_iter().map(variant).collect::<Result<_, _>>().map(Self)
    }

    fn copies(&self) -> impl Iterator<Item = &SmallCopy> {
        self.0.iter().flat_map(|variant| variant.copies.iter().flatten())
    }
}

impl Variant {
    /// Its row and the columns to leave blank, if it can be estimated.
    fn row(&self, runs: &mut Runs) -> Option<(Row, Vec<&'static str>)> {
        let small = self.copies.as_ref()?;
        let [shown, less, more] = small
            .each_ref()
            .map(|copy| Some(scale::scaled_up(runs.figures(&copy.trial)?.ok()?, copy.factor)));
        let copies = Copies { shown: shown?, factor: small[0].factor, checks: [less?, more?] };
        if !copies.are_steady(&self.scenario) {
            return None;
        }
        let (doubtful, mut figures) = (copies.doubtful_columns(), copies.shown);
        if doubtful.contains(&trust::P99) {
            (figures.p50_ms, figures.p99_ms) = (None, None);
        }
        // These two draw the longest times, which grow with the number of requests.
        let is_scalable = |chart: &&Chart| !matches!(chart.kind, ChartKind::Queue | ChartKind::Latency);
        let charts = runs.result(&small[0].trial)?.charts.iter().filter(is_scalable);
        let charts = charts.map(|chart| chart.scaled_up(small[0].factor)).collect();
        let row = Row::from_figures(&self.name, &self.scenario, figures);
        let sentence = row.sentence.replace("every request", "every sampled request");
        Some((Row { charts, sentence, ..row }, doubtful))
    }
}

fn with_blanks(rows: Vec<Row>, blanks: &[Vec<&str>]) -> Comparison {
    let mut comparison = Comparison::new(rows);
    for (row, blanks) in comparison.table.rows.iter_mut().zip(blanks) {
        for (cell, column) in row.cells.iter_mut().zip(&comparison.table.columns) {
            if blanks.contains(&column.label.as_str()) {
                cell.text = WITHHELD.into();
            }
        }
    }
    comparison
}

impl Question for EstimateQuestion {
    fn answer(&self, runs: &mut Runs) -> Result<Answer, Problems> {
        let none = |label: &str| Ok(Answer::Estimate(Estimate { comparison: None, label: label.into() }));
        if self.0.is_empty() {
            return none("");
        }
        if all_in(self.copies().map(|copy| runs.result(&copy.trial).map(drop))).is_none() {
            return none("");
        }
        let (mut rows, mut blanks, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
        for variant in &self.0 {
            match variant.row(runs) {
                Some((row, doubtful)) => {
                    rows.push(row);
                    blanks.push(doubtful);
                }
                None => left_out.push(quoted(&variant.name)),
            }
        }
        let reason = format!("{} might not behave the same at a smaller size.", list(&left_out));
        if rows.is_empty() {
            return none(&format!("No estimate: {reason}"));
        }
        let factor = self.0.iter().filter_map(|variant| Some(variant.copies.as_ref()?[0].factor));
        let mut label = format!(
            "Estimate from a run about {} times smaller. Figures marked {WITHHELD}, and the queue and latency charts, wait for the exact run.",
            number(rounded(factor.fold(0.0, f64::max), 2))
        );
        let mut comparison = with_blanks(rows, &blanks);
        if !left_out.is_empty() {
            label += &format!(" Left out: {reason}");
            comparison.sentence = comparison.sentence.replacen("Every variant", "Every variant shown", 1);
        }
        Ok(Answer::Estimate(Estimate { comparison: Some(comparison), label }))
    }

    fn expected_runs(&self) -> usize {
        self.copies().count()
    }
}
