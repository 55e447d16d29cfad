//! The two numbers that a map varies.

use retry_storm_engine::{Document, Problems, Scenario, excerpt};
use serde::de::{Deserialize, Deserializer, Error};
use serde_json::{Value, json};

use crate::changes::{Set, one, plain};
use crate::shape;
use crate::sliders::{is_count, sliders};
use crate::words::{self, rounded};

pub const MOST_STEPS: u32 = 200;
const USUAL_STEPS: u32 = 32;
const ROUND_STEPS: [f64; 9] = [1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0];

message! {
    /// Evenly spaced values, rounded where the spacing is not round, both ends included. What is left out comes from the path's slider.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    #[cfg_attr(feature = "typescript", ts(optional_fields))]
    pub struct AxisRequest {
        pub path: Option<String>,
        #[serde(default, deserialize_with = "deserialize_end")]
        pub low: Option<f64>,
        #[serde(default, deserialize_with = "deserialize_end")]
        pub high: Option<f64>,
        /// How many values. Default 32.
        #[serde(default, deserialize_with = "deserialize_steps")]
        pub steps: Option<u32>,
    }
}

fn deserialize_end<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    let value = Value::deserialize(deserializer)?;
    Option::deserialize(&value).map_err(|_| {
        D::Error::custom(format!(
            "each end of a map's range must be a number such as 1000, not {}",
            excerpt(&value.to_string())
        ))
    })
}

fn deserialize_steps<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    let value = Value::deserialize(deserializer)?;
    Option::deserialize(&value).map_err(|_| {
        D::Error::custom(format!(
            "a map's steps must be a whole number from 1 to {MOST_STEPS}, not {}",
            excerpt(&value.to_string())
        ))
    })
}

answer! {
    pub struct MapAxis {
        pub path: String,
        pub label: String,
        pub unit: String,
        /// The scenario's own value, for "you are here".
        pub here: Option<f64>,
    }
}

impl MapAxis {
    /// A value in full, with its unit.
    pub fn written(&self, value: f64) -> String {
        let gap = if matches!(self.unit.as_str(), "s" | "ms") { " " } else { "" };
        let exact = rounded(value, 9).to_string();
        let fraction = exact.find('.').map_or("", |index| &exact[index..]);
        format!("{}{fraction}{gap}{}", words::number(rounded(value, 9).trunc()), self.unit)
    }
}

/// Load against the length of the main fault, and the changes that a scenario without one needs.
pub(super) fn usual_paths(document: &Document, scenario: &Scenario) -> ([String; 2], Set) {
    if document.is_short_form() {
        return (["baseline_rps".into(), "outage_duration_s".into()], Set::new());
    }
    let Some((name, client)) = shape::main_client(scenario) else { return Default::default() };
    let load = format!("clients.{name}.{}", shape::load_key(client).0);
    if let Some((fault, _)) = shape::main_fault(scenario) {
        return ([load, format!("faults.{fault}.for_s")], Set::new());
    }
    if scenario.has_only_batches() {
        return ([load, format!("{}.max_attempts", shape::main_layer_path(scenario, name))], Set::new());
    }
    let tenth_s = plain(rounded(scenario.length_s() / 10.0, 2));
    let at_s = plain(rounded(scenario.length_s() / 6.0, 2));
    let outage = json!({"target": client.target, "at_s": at_s, "for_s": tenth_s, "fail_percent": 100});
    ([load, "faults.added_outage.for_s".into()], one("faults.added_outage", outage))
}

/// The number with the fewest significant digits that is within `tolerance` of `value`.
fn round_within(value: f64, tolerance: f64) -> f64 {
    (1..=9)
        .map(|digits| rounded(value, digits))
        .find(|near| (near - value).abs() <= tolerance)
        .unwrap_or(value)
}

/// `key` is `x` or `y`.
pub(super) fn axis(
    key: &str,
    document: &Document,
    path: String,
    request: &AxisRequest,
) -> Result<(MapAxis, Vec<f64>), Problems> {
    let steps = request.steps.unwrap_or(USUAL_STEPS);
    if !(1..=MOST_STEPS).contains(&steps) {
        return Err(Problems::one(key, format!("the steps must be from 1 to {MOST_STEPS}, not {steps}")));
    }
    let slider = sliders(document, std::slice::from_ref(&path))?.remove(0);
    let scenario = document.scenario()?;
    // Half of what is left of the run must stay clear, or no recovery could be seen.
    let fault = match path.split('.').collect::<Vec<_>>()[..] {
        ["faults", name, "for_s"] => scenario.faults.get(name),
        ["outage_duration_s"] => scenario.faults.values().next(),
        _ => None,
    };
    let room_s = fault.map_or(f64::MAX, |fault| (scenario.length_s() - shape::span(fault).start) / 2.0);
    let high = request.high.unwrap_or(slider.max.min(room_s.max(slider.value.unwrap_or(0.0))));
    let is_valid =
        |value: f64| document.with(&path, plain(value)).is_ok_and(|changed| changed.scenario().is_ok());
    // With no range given, multiples of a round step read best.
    let step = words::round_up_to(&ROUND_STEPS, high / f64::from(steps));
    let is_round = request.low.or(request.high).is_none()
        && !is_count(&path)
        && slider.min <= 4.0 * step
        && is_valid(step * f64::from(steps));
    let high = if is_round { step * f64::from(steps) } else { high };
    let low = request.low.or(is_round.then_some(step)).unwrap_or(if slider.min > 0.0 {
        slider.min.min(high)
    } else {
        high / f64::from(steps)
    });
    if !(low <= high && high.is_finite() && low.is_finite()) {
        return Err(Problems::one(
            key,
            format!("the low end, {low}, must be a number no higher than the high end, {high}"),
        ));
    }
    let digits = if request.low.or(request.high).is_some() || is_round { 9 } else { 3 };
    let tidy = |exact: f64| if is_count(&path) { exact.round() } else { rounded(exact, digits) };
    // The ends come first, since the steps between absurd ones would overflow.
    for end in [low, high].into_iter().take(steps as usize) {
        document.with(&path, plain(tidy(end)))?.scenario()?;
    }
    let spacing = rounded((high - low) / f64::from(steps - 1).max(1.0), 9);
    let is_spacing_round = rounded(spacing, 2) == spacing && rounded(low, 3) == low;
    let value = |index: u32| match low + spacing * f64::from(index) {
        _ if index == 0 => tidy(low),
        _ if index == steps - 1 => tidy(high),
        exact if is_spacing_round || is_count(&path) => tidy(exact),
        exact => round_within(exact, spacing / 5.0),
    };
    let mut values: Vec<f64> = (0..steps).map(value).collect();
    values.dedup();
    Ok((MapAxis { path, label: slider.label, unit: slider.unit, here: slider.value }, values))
}
