//! Questions about a scenario that need no run.

mod callers;
mod idle;

use std::ops::Range;

pub use callers::{Caller, Layer, callers, callers_below, main_layer_path, patience_ms};
pub(crate) use idle::find_idle_faults;
use retry_storm_engine::scenario::{Client, Fault, Method, Pacing, Service};
use retry_storm_engine::{FaultRole, Scenario};

use crate::words::rounded;

pub fn span(fault: &Fault) -> Range<f64> {
    let start = fault.at_s.unwrap_or(0.0);
    start..start + fault.for_s.unwrap_or(0.0)
}

pub fn is_normal(scenario: &Scenario, fault: &Fault) -> bool {
    scenario.role_of(fault) == FaultRole::Normal
}

/// The faults that start the recovery clock.
pub fn disturbing_faults(scenario: &Scenario) -> impl Iterator<Item = (&String, &Fault)> {
    scenario.faults.iter().filter(|(_, fault)| scenario.role_of(fault) == FaultRole::Disturbing)
}

/// From the start of the first such fault to the end of the last, in seconds.
pub fn disturbance(scenario: &Scenario) -> Option<Range<f64>> {
    let spans = disturbing_faults(scenario).map(|(_, fault)| span(fault));
    spans.reduce(|all, next| all.start.min(next.start)..all.end.max(next.end))
}

/// The longest such fault.
pub fn main_fault(scenario: &Scenario) -> Option<(&String, &Fault)> {
    disturbing_faults(scenario).reduce(|main, next| if next.1.for_s > main.1.for_s { next } else { main })
}

pub fn uses_tokens(scenario: &Scenario) -> bool {
    scenario.clients.values().any(|client| client.tokens.is_some())
}

pub const NO_LIMITS: &str = "No service here has a limit on workers or rate, so load cannot hurt it and this cannot show that a policy is safe.";

/// Whether the client's requests change something, so that applying one twice does harm.
pub fn posts(client: &Client) -> bool {
    client.method == Some(Method::Post) && client.tokens.is_none()
}

/// Whether a client or another service sends it POSTs, so that applying a request twice does harm.
pub fn receives_writes(scenario: &Scenario, service: &str) -> bool {
    let is_target = |target: &Option<String>| target.as_deref() == Some(service);
    let mut calls = scenario.services.values().flat_map(|caller| &caller.calls);
    scenario.clients.values().any(|client| posts(client) && is_target(&client.target))
        || calls.any(|call| call.method == Some(Method::Post) && is_target(&call.target))
}

/// Whether more load can make any service slower or fail. If not, no policy can be called safe.
pub fn has_limits(scenario: &Scenario) -> bool {
    scenario.services.values().any(|service| {
        (service.workers.is_some() && (service.work.is_some() || !service.calls.is_empty()))
            || service.rate_limit.is_some()
            || service.slowdown.is_some()
            || service.contention == Some(true)
    })
}

/// The key that sets how much a client sends, and its value.
pub fn load_key(client: &Client) -> (&'static str, f64) {
    match (client.rps, &client.traffic, client.users, client.requests) {
        (Some(rps), ..) => ("rps", rps),
        (_, Some(traffic), ..) => ("traffic.scale", traffic.scale.unwrap_or(1.0)),
        (_, _, Some(users), _) => ("users", users.into()),
        (.., requests) => ("concurrency", client.concurrency.or(requests).unwrap_or(1).into()),
    }
}

/// The client that sends most, steady traffic before batches.
pub fn main_client(scenario: &Scenario) -> Option<(&String, &Client)> {
    let weight = |client: &Client| {
        let points = client.traffic.iter().flat_map(|traffic| &traffic.points);
        let peak_rps = points.filter_map(|point| point.rps).reduce(f64::max);
        (client.requests.is_none(), load_key(client).1 * peak_rps.unwrap_or(1.0))
    };
    scenario.clients.iter().reduce(|main, next| if weight(next.1) > weight(main.1) { next } else { main })
}

/// What keeps a client, over all its instances, just within `limit_share` of its target's rate limit.
pub(crate) fn pacing(scenario: &Scenario, name: &str, limit_share: f64) -> Option<Pacing> {
    let client = scenario.clients.get(name)?;
    let limit = scenario.services.get(client.target.as_ref()?)?.rate_limit.as_ref()?;
    let share = |allowance: f64| {
        rounded(0.99 * limit_share * allowance / f64::from(client.instances.unwrap_or(1)), 3)
    };
    let rps =
        [limit.rps, limit.requests_per_min.map(|limit| limit / 60.0)].into_iter().flatten().reduce(f64::min);
    let tokens_per_min = limit.tokens_per_min.filter(|_| client.tokens.is_some());
    rps.or(tokens_per_min).map(|_| Pacing {
        rps: rps.map(share),
        burst: None,
        tokens_per_min: tokens_per_min.map(share),
    })
}

/// The queue that one replica can work off in half the time that callers wait.
pub(crate) fn short_queue(service: &Service, capacity_rps: f64, patience_ms: f64) -> f64 {
    rounded(capacity_rps / f64::from(service.replicas.unwrap_or(1)) * patience_ms / 2e3, 2).floor()
}
