//! A service's charts: what reaches it, what comes of its work, and how long its queue is.

use retry_storm_engine::Scenario;
use retry_storm_engine::report::ServiceTimeline;
use retry_storm_engine::scenario::{QueueOrder, Retry};

use super::ChartShape::{Area, Line, Reference};
use super::{ChartRole, ChartSeries, ChartUnit, Plot, Steps};
use crate::shape::patience_ms;

pub(super) fn load(service: &ServiceTimeline, steps: Steps) -> Plot {
    let steps = steps.fitted(&[&service.first_attempts, &service.retries]);
    let mut series = vec![
        ChartSeries::new("first attempts", ChartRole::First, Area, steps.per_second(&service.first_attempts)),
        ChartSeries::new("retries", ChartRole::Retry, Area, steps.per_second(&service.retries)),
    ];
    series.extend(capacity(service, &steps));
    Plot { measure: "attempts a second", unit: ChartUnit::PerSecond, edges_s: steps.edges_s(), series }
}

pub(super) fn work(service: &ServiceTimeline, steps: Steps) -> Plot {
    let steps = steps.fitted(&[&service.useful, &service.failed, &service.wasted]);
    let mut series =
        vec![ChartSeries::new("useful", ChartRole::Good, Area, steps.per_second(&service.useful))];
    if service.failed.iter().any(|count| *count > 0) {
        series.push(ChartSeries::new("failed", ChartRole::Delay, Area, steps.per_second(&service.failed)));
    }
    series.push(ChartSeries::new("wasted", ChartRole::Bad, Area, steps.per_second(&service.wasted)));
    series.extend(capacity(service, &steps));
    Plot { measure: "attempts a second", unit: ChartUnit::PerSecond, edges_s: steps.edges_s(), series }
}

fn capacity(service: &ServiceTimeline, steps: &Steps) -> Option<ChartSeries> {
    let values = steps.mean(&|bucket| service.capacity_rps[bucket]);
    let is_limited = values.iter().any(Option::is_some);
    is_limited.then(|| ChartSeries::new("capacity", ChartRole::Limit, Reference, values))
}

pub(super) fn queue(scenario: &Scenario, name: &str, service: &ServiceTimeline, steps: Steps) -> Plot {
    let (steps, timeout_ms) = (steps.even(), timeout_ms(scenario, name));
    let waits = steps.most(&|bucket| Some(service.queue_wait_ms[bucket]));
    // Newest first, old attempts wait ever longer while callers are served at once. An area would read as a storm.
    let (label, role, shape) = match scenario.services.get(name).and_then(|service| service.queue_order) {
        None | Some(QueueOrder::Fifo) => ("queue wait", ChartRole::Delay, Area),
        Some(_) => ("stragglers only: newest go first", ChartRole::Tail, Line),
    };
    let mut series = vec![ChartSeries::new(label, role, shape, waits)];
    if timeout_ms.is_some() {
        series.push(ChartSeries::new("timeout", ChartRole::Limit, Reference, steps.each(&|_| timeout_ms)));
    }
    Plot { measure: "longest wait", unit: ChartUnit::Milliseconds, edges_s: steps.edges_s(), series }
}

/// How long the least patient of its direct callers waits for one attempt.
fn timeout_ms(scenario: &Scenario, service: &str) -> Option<f64> {
    let clients = scenario.clients.values().map(|client| (&client.target, &client.retry));
    let calls = scenario.services.values().flat_map(|caller| &caller.calls);
    let callers = clients.chain(calls.map(|call| (&call.target, &call.retry)));
    let retries =
        callers.filter(|(target, _)| target.as_deref() == Some(service)).flat_map(|(_, retry)| retry);
    retries.flat_map(Retry::layers).filter_map(|layer| patience_ms(&layer.resolved())).reduce(f64::min)
}
