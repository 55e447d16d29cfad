//! A map's safe limits, in words.

use retry_storm_engine::{Outcome, Scenario};

use super::{MapAxis, SafeRange, StabilityMap};
use crate::study::confirmation::describe_margin;
use crate::words::quoted;
use crate::{shape, words};

/// `"Load" from 10/s to 300/s`, `"Load" at 10/s`. A label can be any phrase, such as "Trips at" or "Attempts", so
/// it is quoted as a name and nothing has to agree with it.
fn describe_between(axis: &MapAxis, from: f64, to: f64) -> String {
    match from == to {
        true => format!("{} at {}", quoted(&axis.label), axis.written(from)),
        false => format!("{} from {} to {}", quoted(&axis.label), axis.written(from), axis.written(to)),
    }
}

/// `"Load" up to 150/s`, `"Workers" at 4 or more`, `"Workers" from 4 to 8`.
fn describe_range(axis: &MapAxis, values: &[f64], range: SafeRange) -> String {
    match (range.from <= values[0], range.to >= values[values.len() - 1]) {
        (true, false) => format!("{} up to {}", quoted(&axis.label), axis.written(range.to)),
        (false, true) => format!("{} at {} or more", quoted(&axis.label), axis.written(range.from)),
        _ => describe_between(axis, range.from, range.to),
    }
}

/// `every value of "Load" from 10/s to 300/s`, or for one value `"Load" at 10/s`.
fn describe_values(quantifier: &str, axis: &MapAxis, values: &[f64]) -> String {
    let range = describe_between(axis, values[0], values[values.len() - 1]);
    if values.len() == 1 { range } else { format!("{quantifier} value of {range}") }
}

fn describe_no_limit(axis: &MapAxis, values: &[f64]) -> String {
    let negation = if values.len() == 1 { " not" } else { "" };
    format!("{} is{negation} shown to be safe", describe_values("no", axis, values))
}

pub(super) fn describe_limits(
    map: &StabilityMap,
    scenario: &Scenario,
    columns: Option<SafeRange>,
    rows: Option<SafeRange>,
) -> String {
    let (x_axis, y_axis, is_batch) = (&map.x_axis, &map.y_axis, scenario.has_only_batches());
    let describe_claim = |range: SafeRange| match (range.within_seconds.map(words::seconds), is_batch) {
        (Some(time), true) => format!("the batch completes within {time}"),
        (Some(time), false) => format!("the service recovers within {time}"),
        (None, _) => "the service stays healthy".into(),
    };
    let every_y = describe_values("every", y_axis, &map.y);
    let general = match columns {
        None => format!("{} for {every_y}.", words::capitalised(&describe_no_limit(x_axis, &map.x))),
        Some(range) => format!(
            "With {}, {} for {every_y}.",
            describe_range(x_axis, &map.x, range),
            describe_claim(range)
        ),
    };
    let here = x_axis.here.map_or("As the scenario stands".into(), |here| {
        format!("With {} at your {}", quoted(&x_axis.label), x_axis.written(here))
    });
    let own = match rows {
        None => format!("{here}, {}.", describe_no_limit(y_axis, &map.y)),
        Some(range) => {
            format!("{here}, {} for {}.", describe_claim(range), describe_range(y_axis, &map.y, range))
        }
    };
    let warning = if shape::has_limits(scenario) { "" } else { shape::NO_LIMITS };
    format!("{general} {own} {warning}").trim_end().into()
}

pub(super) fn list_notes(map: &StabilityMap, scenario: &Scenario) -> Vec<String> {
    let has = |outcome: Option<Outcome>| map.outcome.iter().flatten().any(|cell| *cell == outcome);
    let method = format!(
        "The cells use one seed. Each stated limit also held on fresh seeds in runs five times as long, and did not collapse with {}.",
        describe_margin()
    );
    let notes = [
        (true, method.as_str()),
        (
            !scenario.has_only_batches(),
            "Safe means that the service recovers. Requests may still fail along the way.",
        ),
        (has(Some(Outcome::Draining)), "A draining cell recovers after the run ends."),
        (
            has(Some(Outcome::Undecided)) || has(Some(Outcome::FaultActive)),
            "Cells that are undecided or fault active do not count as safe.",
        ),
        (has(None), "Blank cells cannot be simulated, and do not count as safe."),
        (
            map.set.contains_key("faults.added_outage"),
            "The scenario has no transient fault, so the map adds a full outage of the client's target.",
        ),
    ];
    notes.into_iter().filter(|note| note.0).map(|note| note.1.into()).collect()
}
