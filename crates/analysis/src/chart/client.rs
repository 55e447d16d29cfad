//! A caller's charts: how its requests end, how long they take, and the state of its guards.

use retry_storm_engine::report::{ClientTimeline, GuardTimeline};

use super::ChartShape::{Area, Line};
use super::{ChartRole, ChartSeries, ChartUnit, Plot, Steps};

/// Rates rather than a percentage, which would read 100 while every request hangs.
pub(super) fn success(client: &ClientTimeline, steps: Steps) -> Plot {
    let steps = steps.fitted(&[&client.succeeded, &client.abandoned]);
    let series = vec![
        ChartSeries::new("succeeded", ChartRole::Good, Area, steps.per_second(&client.succeeded)),
        ChartSeries::new("failed", ChartRole::Bad, Area, steps.per_second(&client.abandoned)),
    ];
    Plot { measure: "ended each second", unit: ChartUnit::PerSecond, edges_s: steps.edges_s(), series }
}

pub(super) fn latency(client: &ClientTimeline, steps: Steps) -> Plot {
    let steps = steps.fitted(&[&client.succeeded]);
    let mean = steps.each(&|step| {
        let count: u64 = client.succeeded[step.clone()].iter().sum();
        let total_ms = step.map(|bucket| {
            client.latency_mean_ms[bucket].unwrap_or_default() * client.succeeded[bucket] as f64
        });
        (count > 0).then(|| total_ms.sum::<f64>() / count as f64)
    });
    let series = vec![
        ChartSeries::new(
            "slowest",
            ChartRole::Tail,
            Line,
            steps.most(&|bucket| client.latency_max_ms[bucket]),
        ),
        ChartSeries::new("mean", ChartRole::Delay, Line, mean),
    ];
    Plot { measure: "time to succeed", unit: ChartUnit::Milliseconds, edges_s: steps.edges_s(), series }
}

/// With several guarded layers it shows the one nearest to refusing. With none it has no series.
pub(super) fn guards(guards: &[&GuardTimeline], steps: Steps) -> Plot {
    let steps = steps.even();
    let budgets: Vec<_> = guards.iter().flat_map(|guard| &guard.budget_percent).collect();
    let breakers: Vec<_> = guards.iter().flat_map(|guard| &guard.breaker_open_percent).collect();
    let mut series = Vec::new();
    if !breakers.is_empty() {
        let open = steps.mean(&|bucket| breakers.iter().map(|open| open[bucket]).reduce(f64::max));
        series.push(ChartSeries::new("breakers open", ChartRole::Bad, Area, open));
    }
    if !budgets.is_empty() {
        let left = steps.mean(&|bucket| budgets.iter().map(|left| left[bucket]).reduce(f64::min));
        series.push(ChartSeries::new("budget left", ChartRole::Retry, Line, left));
    }
    Plot { measure: "percent", unit: ChartUnit::Percent, edges_s: steps.edges_s(), series }
}
