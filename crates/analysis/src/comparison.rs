//! Variants side by side. It needs only reports, so the embed can use it without any study.

use retry_storm_engine::{Outcome, PartialRun, Report, Scenario};

use crate::chart::{self, Chart};
use crate::figures::Figures;
use crate::spread::Spread;
use crate::story::{self, outcome_verb};
use crate::words::{capitalised, dollars, list, number, percent, printable, quoted, seconds, times};

answer! {
    pub struct Comparison {
        pub rows: Vec<Row>,
        /// The same rows as text.
        pub table: chart::Table,
        /// How the variants differ.
        pub sentence: String,
        /// With several seeds: where they disagree, and which differences are within noise.
        pub caveats: Vec<String>,
    }

    /// One variant.
    pub struct Row {
        pub name: String,
        /// With the scenario's own seed.
        pub figures: Figures,
        /// What happened in that run.
        pub sentence: String,
        /// `NAME  amplification=N.NNx  peak=N rps  success=N.N%  recovery=Ns`
        pub line: String,
        /// Null with one seed, and where the engine stopped the run.
        pub spread: Option<Spread>,
        /// On the same axes as the other rows'.
        pub charts: Vec<Chart>,
        /// Whether a request applied twice matters.
        #[serde(skip)]
        pub has_writes: bool,
    }
}

impl Row {
    pub fn new(name: &str, scenario: &Scenario, report: &Report, charts: &[String]) -> Self {
        let charts = chart::charts(scenario, report, charts);
        Self { charts, ..Self::from_figures(name, scenario, Figures::new(scenario, report)) }
    }

    pub fn from_partial(name: &str, scenario: &Scenario, run: &PartialRun, charts: &[String]) -> Self {
        let charts = chart::charts(scenario, &run.report, charts);
        Self { charts, ..Self::from_figures(name, scenario, Figures::from_partial(scenario, run)) }
    }

    fn is_seed_dependent(&self) -> bool {
        self.spread.as_ref().is_some_and(Spread::is_seed_dependent)
    }

    pub(crate) fn from_figures(name: &str, scenario: &Scenario, figures: Figures) -> Self {
        Self {
            name: name.into(),
            sentence: story::sentence(scenario, &figures),
            line: format!(
                "{}  amplification={:.2}x  peak={} rps  success={:.1}%  recovery={}",
                printable(name),
                figures.amplification_factor,
                figures.peak_rps,
                figures.success_percent,
                recovery(&figures)
            ),
            figures,
            spread: None,
            charts: Vec::new(),
            has_writes: chart::has_writes(scenario),
        }
    }
}

/// The time, or why there is none.
pub fn recovery(run: &Figures) -> String {
    match (run.recovery_seconds, run.outcome) {
        _ if run.stop.is_some() => story::get_stop_label(run).into(),
        (Some(took), _) => format!("{}s", (took * 10.0).round() / 10.0),
        (None, Outcome::Stuck) => "never".into(),
        (None, Outcome::Undecided | Outcome::Overloaded | Outcome::FaultActive) => run.outcome.word().into(),
        (None, _) => "n/a".into(),
    }
}

impl Comparison {
    pub fn new(mut rows: Vec<Row>) -> Self {
        chart::share_axes(rows.iter_mut().flat_map(|row| &mut row.charts));
        Self { table: chart::Table::new(&rows), sentence: summarize_rows(&rows), rows, caveats: Vec::new() }
    }
}

/// Once the rows have a `spread`, it states an outcome only where every seed agrees.
pub(crate) fn summarize_rows(rows: &[Row]) -> String {
    match rows {
        [] => String::new(),
        [only] if !only.is_seed_dependent() => only.sentence.clone(),
        [_] => outcomes(rows),
        _ => {
            // Figures that end at a stop cannot be compared with those of a whole run.
            let finished: Vec<Row> = rows.iter().filter(|row| row.figures.stop.is_none()).cloned().collect();
            if finished.len() > 1 {
                format!("{} {}", outcomes(rows), contrast(&finished))
            } else {
                outcomes(rows)
            }
        }
    }
}

/// `"a" and "b" are stuck; "c" recovers in 3 s.`
fn outcomes(rows: &[Row]) -> String {
    let describe_disagreement = |row: &Row| {
        let spread = row.spread.as_ref().filter(|_| row.is_seed_dependent())?;
        Some(format!("{} depends on the seed ({} of {})", quoted(&row.name), spread.tally(), spread.seeds))
    };
    let mut clauses: Vec<String> = rows.iter().filter_map(describe_disagreement).collect();
    let (stopped, finished): (Vec<&Row>, Vec<&Row>) =
        rows.iter().filter(|row| !row.is_seed_dependent()).partition(|row| row.figures.stop.is_some());
    clauses.extend(stopped.iter().map(|row| format!("{} {}", quoted(&row.name), story::fate(&row.figures))));
    for outcome in Outcome::ALL.iter().rev() {
        let group: Vec<&Row> =
            finished.iter().copied().filter(|row| row.figures.outcome == *outcome).collect();
        let names = list(&group.iter().map(|row| quoted(&row.name)).collect::<Vec<_>>());
        clauses.push(match group.as_slice() {
            [] => continue,
            [only] => format!("{names} {}", story::fate(&only.figures)),
            all if all.len() == rows.len() => format!("every variant {}", outcome_verb(*outcome, false)),
            _ => format!("{names} {}", outcome_verb(*outcome, true)),
        });
    }
    format!("{}.", capitalised(&clauses.join("; ")))
}

/// The rows with the lowest and the highest value; the earlier of a tie.
fn extremes(rows: &[Row], figure: fn(&Figures) -> Option<f64>) -> Option<[(&Row, f64); 2]> {
    let values = || rows.iter().filter_map(|row| Some((row, figure(&row.figures)?)));
    let lowest = values().reduce(|best, next| if next.1 < best.1 { next } else { best })?;
    Some([lowest, values().reduce(|best, next| if next.1 > best.1 { next } else { best })?])
}

/// The two figures that most tell the variants apart.
fn contrast(rows: &[Row]) -> String {
    let mut clauses = Vec::new();
    let mut mention = |what: &str, figure, is_large: fn(f64, f64) -> bool, write: fn(f64) -> String| {
        if let Some([low, high]) = extremes(rows, figure).filter(|[low, high]| is_large(low.1, high.1)) {
            let end = |(row, value): (&Row, f64)| format!("{} ({})", write(value), quoted(&row.name));
            let verb = if clauses.is_empty() { " ranges" } else { "" };
            clauses.push(format!("{what}{verb} from {} to {}", end(low), end(high)));
        }
    };
    let wasted = |run: &Figures| Some(run.wasted_cost_usd);
    let is_slower: fn(f64, f64) -> bool = |low, high| high > 1.2 * low + 1.0;
    mention("success", |run| Some(run.success_percent), |low, high| high - low >= 0.5, percent);
    mention(
        "the count of writes applied twice",
        |run| Some(run.duplicate_writes as f64),
        |low, high| high > low,
        number,
    );
    mention("wasted spend", wasted, |low, high| high > 1.2 * low + 0.005, dollars);
    let worst = |run: &Figures| run.worst_client.as_ref().map(|(_, success)| *success);
    mention("the worst client's success", worst, |low, high| high - low >= 1.0, percent);
    mention("recovery", |run| run.recovery_seconds, is_slower, seconds);
    let finish = |run: &Figures| (run.outcome == Outcome::Completed).then_some(run.finish_seconds);
    mention("the time to finish", finish, |low, high| high > 1.1 * low, seconds);
    let load = if rows[0].figures.is_batch() { "amplification" } else { "peak amplification" };
    mention(load, |run| Some(run.load_factor()), |low, high| high > 1.05 * low, times);
    if rows.iter().all(|row| !chart::is_flattered_by_failures(&row.figures, rows)) {
        mention(
            "the p99 latency of successes",
            Figures::get_representative_p99_ms,
            is_slower,
            crate::words::milliseconds,
        );
    }
    clauses.truncate(2);
    if clauses.is_empty() {
        return "Success, amplification and latency hardly differ.".into();
    }
    format!("{}.", capitalised(&clauses.join(", and ")))
}
