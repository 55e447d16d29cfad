//! The command with no name: one run, many seeds, or a comparison.

use std::process::ExitCode;

use anyhow::Result;
use retry_storm_analysis::spread::{Interval, Spread};
use retry_storm_analysis::words::{milliseconds, number, percent, rate, seconds, times};
use retry_storm_analysis::{Comparison, Row, chart};
use retry_storm_engine::{Document, Report};
use retry_storm_formats::text_chart;

use super::verdict;
use crate::input::{Input, filter_variants, get_variant};
use crate::output::{Files, Outputs};
use crate::progress;
use crate::prose::{say_bullets, say_paragraph, say_table};
use crate::studies::ask;
use crate::terminal::{say, say_columns, say_json};

/// Up to this many requests, the verdict adds only a few seconds, and comes unasked.
const QUICK_REQUESTS: f64 = 200_000.0;
const USUAL_SEEDS: u32 = 5;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Runs each variant, or else no retries and four kinds of backoff
    #[arg(long)]
    compare: bool,
    /// Runs this many seeds, for intervals and how many agree on the outcome
    #[arg(long, value_name = "N")]
    seeds: Option<u32>,
    /// Prints the whole report as JSON, or the figures of a comparison or of many seeds
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    files: Files,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut outputs = args.files.resolve_outputs(&args.input, args.json)?;
    let document = if args.compare { args.input.read_with_controls() } else { args.input.document() }?;
    args.files.render(&mut outputs, &args.input, &document, args.compare)?;
    if outputs.takes_stdout() {
        outputs.save()?;
        return Ok(ExitCode::SUCCESS);
    }
    let (document, is_compared) = match args.files.choices.variants.as_slice() {
        [] => (document, args.compare),
        [name] if !args.compare => (get_variant(&document, name)?, false),
        names => (filter_variants(&document, names)?, true),
    };
    let is_quick = document.scenario()?.expected_requests()? <= QUICK_REQUESTS;
    match (is_compared, args.seeds) {
        (true, seeds) => compare(document, seeds.or(Some(USUAL_SEEDS)), outputs, &args)?,
        (false, Some(seeds)) => many_seeds(document, seeds, &outputs, args.json)?,
        (false, None) => {
            let report = outputs.report.take().map_or_else(|| progress::simulate(&document), Ok)?;
            outputs.save()?;
            once(document, &report, is_quick, &args)?
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn once(document: Document, report: &Report, is_quick: bool, args: &Args) -> Result<()> {
    if args.json {
        return Ok(say_json(report)?);
    }
    let scenario = document.scenario()?;
    let name = args.files.choices.variants.first().or(args.input.policy.as_ref()).or(scenario.name.as_ref());
    let name = name.map_or("scenario", String::as_str);
    let row = Row::new(name, &scenario, report, &[]);
    say(format_args!("{}\noutcome={}", row.line, report.outcome.word()))?;
    args.files.choices.say_charts(&scenario, report)?;
    if is_quick {
        return verdict::explain(document, None);
    }
    say_paragraph(&row.sentence)?;
    Ok(say_paragraph("That is one seed. The `verdict` command tries more, and simulates remedies.")?)
}

fn compare(document: Document, seeds: Option<u32>, mut outputs: Outputs, args: &Args) -> Result<()> {
    let charts = args.files.choices.settings(&args.input).charts.unwrap_or(vec!["load".into()]);
    chart::check_wanted(&document.scenario()?, &charts)?;
    let is_charted = !args.json || outputs.needs_comparison();
    let mut comparison: Comparison = ask!(Compare { document, seeds, charts: is_charted.then_some(charts) });
    outputs.render_comparison(&comparison)?;
    outputs.save()?;
    if args.json {
        comparison.rows.iter_mut().for_each(|row| row.charts.clear());
        return Ok(say_json(&comparison)?);
    }
    say_columns(&comparison.rows.iter().map(split_fields).collect::<Vec<_>>())?;
    say_paragraph(&comparison.sentence)?;
    say_bullets(&comparison.caveats)?;
    for row in &comparison.rows {
        say_paragraph(&format!("[{}] {}", row.name, row.sentence))?;
        match row.spread.as_ref().filter(|_| args.seeds.is_some()) {
            Some(spread) => say_spread(spread)?,
            None => row.charts.iter().try_for_each(|chart| say(text_chart::draw(chart).trim_end()))?,
        }
    }
    Ok(())
}

/// The fields of `row.line`. Two spaces separate them, and may also occur in the name.
fn split_fields(row: &Row) -> Vec<String> {
    let (name, figures) = row.line.split_at(row.line.rfind("  amplification=").unwrap_or(0));
    [name].into_iter().chain(figures.trim_start().split("  ")).map(String::from).collect()
}

fn many_seeds(document: Document, seeds: u32, outputs: &Outputs, is_json: bool) -> Result<()> {
    let answer = ask!(Seeds { document, seeds });
    outputs.save()?;
    match &answer.spread {
        Some(spread) if !is_json => say_spread(spread),
        _ => Ok(say_json(&answer)?),
    }
}

fn say_spread(spread: &Spread) -> Result<()> {
    let row = |name: &str, interval: Option<Interval>, write: fn(f64) -> String| {
        let (Interval { mean, low, high, min, max }, span) =
            (interval?, |from, to| format!("{} to {}", write(from), write(to)));
        let confidence = low.zip(high).map_or("needs 2 seeds".into(), |(low, high)| span(low, high));
        Some(vec![name.into(), write(mean), confidence, span(min, max)])
    };
    let is_batch = spread.outcome >= retry_storm_engine::Outcome::Completed;
    let rows = [
        Some(["", "mean", "95% interval", "lowest to highest"].map(String::from).into()),
        row("success", Some(spread.success_percent), percent),
        row("failed", Some(spread.abandoned), number),
        row("amplification", Some(spread.amplification_factor), times),
        row("peak amplification", Some(spread.peak_amplification), times),
        row("peak", Some(spread.peak_rps), rate),
        row("p99 of successes", spread.p99_ms, milliseconds),
        row(
            if spread.is_unanimous() { "recovery" } else { "recovery, where it came" },
            spread.recovery_seconds,
            seconds,
        ),
        row("finish", is_batch.then_some(spread.finish_seconds), seconds),
    ];
    say(&spread.sentence)?;
    Ok(say_table(&rows.into_iter().flatten().collect::<Vec<_>>())?)
}
