//! Faults that had no effect on a run because no traffic met them.

use retry_storm_engine::scenario::Fault;
use retry_storm_engine::{FaultRole, Report, Scenario};

/// The names of the faults that were switched on and met no traffic.
pub(crate) fn find_idle_faults(scenario: &Scenario, report: &Report) -> Vec<String> {
    let faults = scenario.faults.iter().filter(|(_, fault)| scenario.role_of(fault) != FaultRole::Idle);
    faults
        .filter(|(_, fault)| !has_met_traffic(scenario, fault, report))
        .map(|(name, _)| name.clone())
        .collect()
}

fn has_met_traffic(scenario: &Scenario, fault: &Fault, report: &Report) -> bool {
    let (timeline, span) = (&report.timeline, super::span(fault));
    let target = fault.target.as_deref().unwrap_or_default();
    if span.start >= timeline.end_s {
        return false;
    }
    if fault.load_factor.is_some() {
        return scenario.clients.get(target).is_some_and(|client| client.start_s.unwrap_or(0.0) < span.end);
    }
    let Some(service) = timeline.services.get(target) else { return false };
    let get_bucket = |seconds: f64| seconds * 1e3 / timeline.bucket_ms as f64;
    // A flushed cache stays cold after the fault.
    let end_s = if fault.flush_cache == Some(true) { timeline.end_s } else { span.end };
    let buckets =
        get_bucket(span.start) as usize..(get_bucket(end_s).ceil() as usize).min(service.busy.len());
    [&service.first_attempts, &service.retries, &service.busy, &service.queue]
        .iter()
        .any(|series| series[buckets.clone()].iter().any(|count| *count > 0))
}
