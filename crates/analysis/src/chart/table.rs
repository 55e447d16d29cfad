//! The table under the charts, as text, so that the page and the SVG word it alike.

use retry_storm_engine::scenario::Method;
use retry_storm_engine::{Outcome, Scenario};

use crate::story::{format_stop_time, get_outcome_label, get_stop_label};
use crate::words::{dollars, milliseconds, number, percent, rate, seconds, times};
use crate::{Figures, Row};

answer! {
    pub struct Table {
        /// After the variant's name.
        pub columns: Vec<TableColumn>,
        pub rows: Vec<TableRow>,
    }

    pub struct TableColumn {
        pub label: String,
        pub help: String,
        /// A narrow figure can do without it.
        pub is_minor: bool,
    }

    pub struct TableRow {
        pub name: String,
        /// The outcome in a few words, to go beside the name on a chart.
        pub outcome: TableCell,
        pub cells: Vec<TableCell>,
    }

    pub struct TableCell {
        pub text: String,
        pub tone: Tone,
    }

    #[derive(Copy)]
    #[serde(rename_all = "snake_case")]
    pub enum Tone {
        Plain,
        Good,
        Unsure,
        Bad,
    }
}

pub(crate) const P99_LABEL: &str = "p99 of successes";

impl Table {
    pub fn new(rows: &[Row]) -> Self {
        let any = |has: fn(&Figures) -> bool| rows.iter().any(|row| has(&row.figures));
        let named =
            |row: &Row| TableRow { name: row.name.clone(), outcome: outcome(&row.figures), cells: vec![] };
        let mut table = Self { columns: Vec::new(), rows: rows.iter().map(named).collect() };
        let mut add = |label: &str, is_minor, help: &str, cell: &dyn Fn(&Figures) -> TableCell| {
            table.columns.push(TableColumn { label: label.into(), help: help.into(), is_minor });
            for (cells, Row { figures, .. }) in table.rows.iter_mut().zip(rows) {
                cells.cells.push(if figures.is_livelocked() { plain("n/a".into()) } else { cell(figures) });
            }
        };
        // Repeating a read does no harm.
        let has_duplicates = rows.iter().any(|row| row.has_writes && row.figures.duplicates > 0);
        let (has_waste, is_batch) =
            (any(|run| run.wasted_cost_usd > 0.0), any(|run| run.outcome >= Outcome::Completed));
        let has_more = has_duplicates || has_waste;
        add("Amplification", has_more, "Attempts for each request, at the busiest tier", &|run| {
            plain(times(run.amplification_factor))
        });
        if !is_batch {
            add("Peak amplification", true, "Amplification over the worst few seconds", &|run| {
                plain(times(run.peak_amplification))
            });
        }
        add("Peak (1 s)", true, "Most attempts in one whole second", &|run| plain(rate(run.peak_rps as f64)));
        add("Success", false, "The share of requests that succeeded", &|run| {
            let until = run.stop.as_ref().map(|stop| format!(" by {}", format_stop_time(stop)));
            plain(percent(run.success_percent) + &until.unwrap_or_default())
        });
        add("Failed", true, "Requests that ended without a success", &|run| {
            plain(number(run.abandoned as f64))
        });
        if any(|run| run.unfinished > 0) {
            add("Unfinished", true, "Requests still in flight at the end", &|run| {
                plain(number(run.unfinished as f64))
            });
        }
        let p99_help =
            "99 in 100 successful requests took no longer. Withheld where failures would make it look best";
        add(P99_LABEL, true, p99_help, &|run| match run.p99_ms {
            Some(_) if is_flattered_by_failures(run, rows) => {
                plain(format!("{} failed", percent(100.0 - run.success_percent)))
            }
            p99_ms => plain(p99_ms.map_or("none".into(), milliseconds)),
        });
        if has_duplicates {
            add("Duplicates", has_waste, "Requests that were applied again", &|run| {
                plain(number(run.duplicates as f64))
            });
        }
        if has_waste {
            add("Wasted", false, "Billed for replies that nobody used", &|run| {
                plain(dollars(run.wasted_cost_usd))
            });
        }
        if is_batch {
            add("Finish", false, "When the last request ended", &|run| {
                if run.stop.is_some() { outcome(run) } else { plain(seconds(run.finish_seconds)) }
            });
        } else {
            add(
                "Recovery",
                false,
                "From the end of the last fault until callers see normal service",
                &recovery,
            );
        }
        table
    }
}

/// Whether its p99 describes only a lucky minority, or beats that of a variant that fails clearly less.
pub(crate) fn is_flattered_by_failures(run: &Figures, rows: &[Row]) -> bool {
    let is_outdone = |other: &Figures| {
        other.stop.is_none()
            && other.success_percent > run.success_percent + 1.0
            && other.p99_ms.zip(run.p99_ms).is_some_and(|(other, own)| other > 1.1 * own)
    };
    run.success_percent < 50.0 || rows.iter().any(|row| is_outdone(&row.figures))
}

/// Whether a client or service says that it sends POSTs.
pub(crate) fn has_writes(scenario: &Scenario) -> bool {
    let calls = scenario.services.values().flat_map(|service| &service.calls).map(|call| call.method);
    scenario
        .clients
        .values()
        .map(|client| client.method)
        .chain(calls)
        .any(|method| method == Some(Method::Post))
}

fn plain(text: String) -> TableCell {
    TableCell { text, tone: Tone::Plain }
}

fn outcome(run: &Figures) -> TableCell {
    if let Some(stop) = &run.stop {
        let text = format!("{} at {}", get_stop_label(run).replace('_', " "), format_stop_time(stop));
        return TableCell { text, tone: if stop.is_collapse { Tone::Bad } else { Tone::Unsure } };
    }
    let tone = match run.outcome {
        Outcome::Healthy | Outcome::Recovered | Outcome::Completed => Tone::Good,
        Outcome::Undecided | Outcome::Draining | Outcome::FaultActive => Tone::Unsure,
        Outcome::Stuck | Outcome::Overloaded | Outcome::Partial | Outcome::Failed => Tone::Bad,
    };
    let label = get_outcome_label(run.outcome);
    let text = match (run.outcome, run.recovery_seconds) {
        (Outcome::Recovered, Some(0.0)) => format!("{label} at once"),
        (Outcome::Recovered, Some(took)) => format!("{label} in {}", seconds(took)),
        (Outcome::Draining, Some(took)) => format!("{label} for {}", seconds(took)),
        (Outcome::Partial | Outcome::Failed, _) if run.abandoned == 0 => format!("{label}: unfinished"),
        (Outcome::Partial, _) => format!("{label}: {} failed", percent(100.0 - run.success_percent)),
        _ => label,
    };
    TableCell { text, tone }
}

fn recovery(run: &Figures) -> TableCell {
    match (run.recovery_seconds, run.outcome) {
        _ if run.stop.is_some() => TableCell { text: get_stop_label(run).replace('_', " "), ..outcome(run) },
        (Some(took), _) => plain(seconds(took)),
        (None, Outcome::Healthy) => plain("no fault".into()),
        _ => outcome(run),
    }
}
