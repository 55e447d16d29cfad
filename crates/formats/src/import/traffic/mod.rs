//! Traffic exports: CSV from any dashboard or spreadsheet, and Prometheus and CloudWatch JSON.

mod layout;
mod metrics;
mod number;
mod series;
mod steps;
mod table;
mod time;

use retry_storm_analysis::words::{count, number, rate, seconds};
use retry_storm_engine::limits;
use series::{Series, usual_step_s};
use steps::Steps;

use super::Options;
use super::finding::{Finding, Load, Selector, Stop};
use crate::text::excerpt;
use crate::tree;

const MOST_READINGS: usize = 5_000_000;
const MOST_SERIES: usize = 2_000;
/// Each value comes with a time and a label or two.
const MOST_CELLS: usize = 4 * MOST_READINGS;
/// About 2 KB in a link, and as fine as a chart can show.
const MOST_POINTS: usize = 240;
/// A run of this many requests takes seconds.
const QUICK_REQUESTS: f64 = 20e6;
/// Leaves room below the engine's limit for traffic that keeps coming while the run drains.
const MOST_REQUESTS: f64 = limits::REQUESTS as f64 / 2.0;

pub(super) struct Export {
    finding: Finding,
    series: Vec<Series>,
    /// The usual gap between a table's rows, the empty ones included.
    row_step_s: Option<f64>,
}

fn too_large() -> Stop {
    let (readings, series) = (number(MOST_READINGS as f64), number(MOST_SERIES as f64));
    Stop::refuse(format!(
        "traffic may have at most {readings} values and {series} series; export fewer, or a coarser step"
    ))
}

/// A parser takes memory for each cell or object, even an empty one, before we can count the values.
fn check_separators(text: &str, separator: u8, most: usize) -> Result<(), Stop> {
    if text.bytes().filter(|byte| *byte == separator).count() > most { Err(too_large()) } else { Ok(()) }
}

/// `None` if the text is not traffic.
pub(super) fn read(text: &str, selector: &mut Selector) -> Result<Option<Export>, Stop> {
    if tree::is_json(text) { metrics::read(text) } else { table::read(text, selector) }
}

pub(super) fn finding(export: Export, options: &Options, selector: &mut Selector) -> Result<Finding, Stop> {
    let Export { mut finding, mut series, row_step_s } = export;
    series.retain(|one| !one.points.is_empty());
    if series.len() > MOST_SERIES || series.iter().map(|one| one.points.len()).sum::<usize>() > MOST_READINGS
    {
        return Err(too_large());
    }
    let mut steps = summed(choose(series, selector, &mut finding)?, row_step_s, options, &mut finding)?;
    match options.attempts_per_request {
        None => finding.note("They were taken as first tries. If they include retries, as most exports do, give the attempts per request."),
        Some(attempts @ 1.0..=1e6) => {
            steps.0.iter_mut().for_each(|step| step.1 /= attempts);
            finding.note(format!("They were divided by {} attempts per request, to leave first tries.", number(attempts)));
        }
        Some(_) => return Err(Stop::refuse("the attempts per request must be a number from 1 to 1,000,000")),
    }
    finding.load = Some(load(stretch(&steps, options, &mut finding)?, &mut finding)?);
    Ok(finding)
}

fn choose(
    mut series: Vec<Series>,
    selector: &mut Selector,
    finding: &mut Finding,
) -> Result<Vec<Series>, Stop> {
    if series.is_empty() {
        return Err(Stop::refuse("it holds no values that are numbers of requests, 0 or more"));
    }
    let mut choices: Vec<String> = series.iter().map(|one| one.name.clone()).collect();
    choices.extend((series.len() > 1).then(|| "sum".into()));
    let likely: Vec<usize> = (0..series.len()).filter(|index| !series[*index].is_something_else()).collect();
    let index = match (selector.preferred(&choices), &likely[..]) {
        (Some(index), _) | (None, &[index]) => index,
        _ => selector.choose("It holds several series. Which is the load, or is it their sum?", &choices)?,
    };
    if index < series.len() {
        if series.len() > 1 {
            finding.note(format!(
                "Of its {} series, the load is \"{}\".",
                series.len(),
                excerpt(&choices[index])
            ));
        }
        return Ok(vec![series.swap_remove(index)]);
    }
    series.retain(|one| likely.is_empty() || !one.is_something_else());
    finding.note(format!("The load is the sum of {} of its {} series.", series.len(), choices.len() - 1));
    Ok(series)
}

fn summed(
    mut series: Vec<Series>,
    row_step_s: Option<f64>,
    options: &Options,
    finding: &mut Finding,
) -> Result<Steps, Stop> {
    series.iter_mut().try_for_each(Series::check)?;
    let own_steps = series.iter().filter_map(|one| usual_step_s(one.points.iter().map(|point| point.0)));
    let step_s = own_steps.chain(row_step_s).reduce(f64::min);
    let step_s = step_s.ok_or(Stop::refuse("there is only one time, so no duration; export a range"))?;
    let mut all_times: Vec<f64> = series.iter().flat_map(|one| &one.points).map(|point| point.0).collect();
    all_times.sort_by(f64::total_cmp);
    let mut parts = Vec::new();
    for one in series {
        let (steps, mut notes) = one.into_steps(options.unit, step_s, &all_times);
        notes.retain(|note| !finding.notes.contains(note) && finding.notes.len() < 12);
        finding.notes.extend(notes);
        parts.push(steps);
    }
    Ok(Steps::sum(parts))
}

/// The part that was asked for, or all of it if that can run.
fn stretch(all: &Steps, options: &Options, finding: &mut Finding) -> Result<Steps, Stop> {
    let (from_s, for_s) = (options.from_s.unwrap_or(0.0), options.for_s.unwrap_or(f64::MAX));
    let length_s = all.end_s() - all.start_s();
    if !(0.0..length_s).contains(&from_s) || for_s.is_nan() || for_s <= 0.0 {
        return Err(Stop::refuse(format!(
            "the stretch must start within its {}, and last more than 0 s",
            seconds(length_s)
        )));
    }
    let steps = all.between(all.start_s() + from_s, all.start_s() + from_s + for_s);
    let (requests, (peak_s, _, peak)) = (steps.requests(), steps.peak());
    if peak > limits::RPS {
        return Err(Stop::refuse(format!(
            "its peak of {} is over the limit of {}; check its unit",
            rate(peak),
            rate(limits::RPS)
        )));
    }
    if requests <= MOST_REQUESTS && steps.end_s() <= limits::SECONDS {
        if requests > QUICK_REQUESTS {
            finding.note(
                "A run this large is slow. To take a part, give where it starts and how long it lasts.",
            );
        }
        return Ok(steps);
    }
    let kept_s = (QUICK_REQUESTS / peak).clamp((MOST_REQUESTS / peak).min(120.0), limits::SECONDS).floor();
    let start_s = (peak_s - kept_s / 2.0).min(steps.end_s() - kept_s).max(0.0).floor();
    finding.leave_out(format!(
        "Most of its {}, which are too much for one run. The {} around the peak were kept, from {} s in.",
        seconds(steps.end_s()),
        seconds(kept_s),
        number(start_s)
    ));
    Ok(steps.between(start_s, start_s + kept_s))
}

fn load(steps: Steps, finding: &mut Finding) -> Result<Load, Stop> {
    let (requests, duration_s, peak, rows) = (steps.requests(), steps.end_s(), steps.peak().2, steps.0.len());
    if peak <= 0.0 || duration_s < 0.001 {
        return Err(Stop::refuse("it holds no requests: every value is 0"));
    }
    let mut steps = steps.thinned(MOST_POINTS).0;
    finding.note(format!(
        "That is {} in {}, with a peak of {}.",
        count(requests.round() as u64, "request"),
        seconds(duration_s),
        rate(peak)
    ));
    if steps.len() < rows {
        finding.note(format!(
            "It was thinned to {}, keeping that total and that peak.",
            count(steps.len() as u64 - 1, "step")
        ));
    }
    steps.pop();
    // Seven digits are more than any dashboard has, and keep a link short.
    let short = |rate: f64| format!("{rate:.6e}").parse().unwrap_or(rate);
    Ok(Load { steps: steps.into_iter().map(|(at_s, rate)| (at_s, short(rate))).collect(), duration_s })
}
