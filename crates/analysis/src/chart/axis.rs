//! The axes: how high the vertical one reaches, its ticks, and sharing both across variants.

use super::summary::amount;
use super::{Chart, ChartPeak, ChartShape, ChartTick, ChartUnit};
use crate::words::{number, round_up_to};

/// A burst this many times above the limit and the usual level would flatten everything else.
const OFF_SCALE: f64 = 8.0;
/// A limit this many times above the data is left off the top.
const FAR_LIMIT: f64 = 5.0;

/// Sets the peak and the ticks.
pub(super) fn fit(chart: &mut Chart) {
    let (mut heights, mut limit) = (vec![0.0_f64; chart.edges_s.len().saturating_sub(1)], 0.0_f64);
    for (series, values) in chart.series.iter().zip(chart.stacked()) {
        for (height, value) in heights.iter_mut().zip(values) {
            let highest = if series.shape == ChartShape::Reference { &mut limit } else { height };
            *highest = highest.max(value.unwrap_or_default());
        }
    }
    for (step, &value) in heights.iter().enumerate() {
        if value > chart.peak.value {
            let (at_s, for_s) = (chart.edges_s[step], chart.edges_s[step + 1] - chart.edges_s[step]);
            chart.peak = ChartPeak { at_s, for_s, value, label: String::new() };
        }
    }
    let peak = chart.peak.value;
    chart.peak.label = format!("{} for {} s", amount(peak, chart.unit), number(chart.peak.for_s));

    let seconds_above = |level: f64| -> f64 {
        let steps = heights.iter().zip(chart.edges_s.windows(2));
        steps.filter(|(height, _)| **height > level).map(|(_, edges)| edges[1] - edges[0]).sum()
    };
    let mut top = if limit <= peak * FAR_LIMIT || peak == 0.0 { peak.max(limit) } else { peak };
    if chart.unit == ChartUnit::PerSecond {
        let brief_s = chart.end_s / 50.0;
        let lasting = |height: &f64| seconds_above(*height) <= brief_s;
        let usual = heights.iter().copied().filter(lasting).fold(peak, f64::min).max(limit);
        if usual > 0.0 && peak > usual * OFF_SCALE {
            top = usual * 2.5;
        }
    }
    chart.ticks = ticks(if chart.unit == ChartUnit::Percent { 100.0 } else { top }, chart.unit);
}

/// Labels have six decimals at most.
fn round_step(least: f64) -> f64 {
    round_up_to(&[1.0, 2.0, 2.5, 5.0], least.max(1e-6))
}

fn ticks(top: f64, unit: ChartUnit) -> Vec<ChartTick> {
    let top = if top > 0.0 { top } else { 1.0 };
    let step = round_step(top / if unit == ChartUnit::Percent { 2.001 } else { 5.001 });
    let label = |value: f64| match unit {
        _ if value == 0.0 => "0".into(),
        ChartUnit::PerSecond if top > 8e5 => format!("{}M", number(value / 1e6)),
        ChartUnit::PerSecond if top > 8000.0 => format!("{}k", number(value / 1e3)),
        ChartUnit::PerSecond => number(value),
        ChartUnit::Milliseconds if top > 800.0 => format!("{} s", number(value / 1e3)),
        ChartUnit::Milliseconds => format!("{} ms", number(value)),
        ChartUnit::Percent => format!("{}%", number(value)),
    };
    let values = (0..=libm::ceil(top / step - 1e-9).max(1.0) as u32).map(|index| f64::from(index) * step);
    values.map(|value| ChartTick { value, label: label(value) }).collect()
}

/// At most `most` round times from 0 to `end_s`, for a drawing that cannot be zoomed.
pub fn time_ticks(end_s: f64, most: usize) -> Vec<ChartTick> {
    let (unit_s, name) = match end_s {
        ..=600.0 => (1.0, "s"),
        ..=18_000.0 => (60.0, "min"),
        _ => (3600.0, "h"),
    };
    let least = end_s / unit_s / (most.max(2) - 1) as f64;
    let step = if (20.0..=30.0).contains(&(least - 1e-9)) { 30.0 } else { round_step(least - 1e-9) };
    let counts =
        (0..most).map(|index| index as f64 * step).take_while(|count| count * unit_s <= end_s * 1.000_001);
    counts
        .map(|count| ChartTick { value: count * unit_s, label: format!("{} {name}", number(count)) })
        .collect()
}

/// Gives all charts one time axis, and those with the same id one vertical axis, so that heights compare.
pub fn share_axes<'a>(charts: impl IntoIterator<Item = &'a mut Chart>) {
    let mut charts: Vec<&mut Chart> = charts.into_iter().collect();
    let end_s = charts.iter().map(|chart| chart.end_s).fold(0.0, f64::max);
    let mut tallest: Vec<(String, f64, Vec<ChartTick>)> = Vec::new();
    for chart in &charts {
        let own = (chart.id.clone(), chart.top(), chart.ticks.clone());
        match tallest.iter_mut().find(|(id, ..)| *id == chart.id) {
            // A chart of nothing has a made-up axis, which must not outrank a real one.
            Some(entry) if chart.peak.value > 0.0 && own.1 > entry.1 => *entry = own,
            Some(_) => {}
            None => tallest.push(if chart.peak.value > 0.0 { own } else { (own.0, 0.0, own.2) }),
        }
    }
    for chart in &mut charts {
        chart.end_s = end_s;
        if let Some((_, _, ticks)) = tallest.iter().find(|(id, ..)| *id == chart.id) {
            chart.ticks.clone_from(ticks);
        }
    }
}
