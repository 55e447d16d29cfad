//! Cuts a scenario down to what the proxy and the drill act out, and says what was cut.
//! The prediction is made from what is left, so that it describes the same experiment.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use retry_storm_engine::Scenario;
use retry_storm_engine::scenario::{Client, Fault, Layer, Policy, Retry, Service};
use serde_json::json;

pub const CLIENT: &str = "app";
pub const SERVICE: &str = "api";
/// Calls in one drill, all of which may be under way at once.
pub const MOST_CALLS: u32 = 2000;

/// One client, `app`, that makes a batch of calls to one service, `api`.
pub struct Staged {
    pub scenario: Scenario,
    /// Dotted paths in the original.
    left_out: Vec<String>,
}

pub fn service_name(scenario: &Scenario, wanted: Option<&str>) -> Result<String> {
    let name =
        wanted.or(scenario.clients.values().find_map(|client| client.target.as_deref())).unwrap_or_default();
    let known: Vec<&str> = scenario.services.keys().map(String::as_str).collect();
    ensure!(known.contains(&name), "--service: the scenario has no \"{name}\", only {}", known.join(", "));
    Ok(name.into())
}

impl Staged {
    /// The server's side alone.
    pub fn for_proxy(whole: &Scenario, service: Option<&str>) -> Result<Self> {
        let name = service_name(whole, service)?;
        let service = &whole.services[&name];
        let kept = Service {
            rate_limit: service.rate_limit.clone(),
            work: service.work.clone(),
            rtt_ms: service.rtt_ms,
            ..Service::default()
        };
        let (given, acted) = (json!(service), json!(kept));
        let keys =
            given.as_object().into_iter().flat_map(|keys| keys.keys()).filter(|key| acted.get(key).is_none());
        let mut left_out: Vec<String> = keys.map(|key| format!("services.{name}.{key}")).collect();
        left_out.extend(
            whole.services.keys().filter(|other| **other != name).map(|other| format!("services.{other}")),
        );
        let mut faults = BTreeMap::new();
        for (fault_name, fault) in &whole.faults {
            if fault.target.as_ref() == Some(&name) && can_act_out(fault, &kept) {
                faults.insert(fault_name.clone(), Fault { target: Some(SERVICE.into()), ..fault.clone() });
            } else {
                left_out.push(format!("faults.{fault_name}"));
            }
        }
        let tokens = caller_of(whole, &name).and_then(|(_, client)| client.tokens.clone());
        let client = Client { target: Some(SERVICE.into()), requests: Some(1), tokens, ..Client::default() };
        let scenario = Scenario {
            seed: whole.seed,
            duration_s: whole.duration_s,
            clients: [(CLIENT.into(), client)].into(),
            services: [(SERVICE.into(), kept)].into(),
            faults,
            ..Scenario::default()
        };
        Ok(Self { scenario, left_out })
    }

    /// With the first client that calls the service. `calls` replaces its load.
    pub fn for_drill(whole: &Scenario, service: Option<&str>, calls: Option<u32>) -> Result<Self> {
        let mut staged = Self::for_proxy(whole, service)?;
        let (name, client) =
            caller_of(whole, &service_name(whole, service)?).context("no client calls that service")?;
        let others = whole.clients.keys().filter(|other| *other != name);
        staged.left_out.extend(others.map(|other| format!("clients.{other}")));
        let path = format!("clients.{name}");
        let duration_s = whole.length_s();
        let is_open = client.rps.is_some() || client.traffic.is_some();
        let own_calls =
            client.requests.or(client.users).or(client.rps.map(|rps| (rps * duration_s).ceil() as u32));
        let requests = calls.or(own_calls).filter(|requests| (1..=MOST_CALLS).contains(requests));
        let requests = requests.with_context(|| {
            format!("{path}: a drill makes 1 to {MOST_CALLS} calls, and this load is not that; say how many with --clients N")
        })?;
        let changed = [
            (is_open, format!("{path}'s arrivals ({requests} calls are spread evenly instead)")),
            (client.users.is_some(), format!("{path}.users (each makes one call)")),
            (client.start_s.is_some_and(|start| start > 0.0), format!("{path}.start_s")),
        ];
        staged
            .left_out
            .extend(changed.into_iter().filter_map(|(is_changed, what)| is_changed.then_some(what)));
        let layers = client.retry.iter().flat_map(|retry| retry.layers_at(&format!("{path}.retry")));
        let layers: Vec<Layer> =
            layers.map(|(path, policy)| Layer::Usual(staged.layer(&path, &policy, requests))).collect();
        let client = Client {
            target: Some(SERVICE.into()),
            requests: Some(requests),
            concurrency: client.concurrency,
            start_spread_s: if is_open { Some(duration_s) } else { client.start_spread_s },
            method: client.method,
            instances: client.instances.or(calls).map(|instances| instances.min(requests)),
            tokens: client.tokens.clone(),
            retry: (!layers.is_empty()).then_some(Retry::Other(layers)),
            ..Client::default()
        };
        staged.scenario.clients.insert(CLIENT.into(), client);
        Ok(staged)
    }

    fn layer(&mut self, path: &str, policy: &Policy, requests: u32) -> Policy {
        let mut policy = Policy { profile: None, ..policy.resolved() };
        if policy.hedge.take().is_some() {
            self.left_out.push(format!("{path}.hedge"));
        }
        if policy.concurrency_limit.take().is_some_and(|limit| limit.max < Some(requests)) {
            self.left_out.push(format!("{path}.concurrency_limit"));
        }
        policy
    }

    /// What the user must know of the difference from the scenario that they gave.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.left_out.is_empty() {
            notes.push(format!("Not acted out: {}.", self.left_out.join(", ")));
        }
        let limit = self.scenario.services[SERVICE].rate_limit.as_ref();
        if limit.is_some_and(|limit| limit.tokens_per_min.or(limit.tokens_per_day).is_some()) {
            notes.push("Each attempt is charged the scenario's mean tokens, whatever its body holds.".into());
        }
        notes
    }
}

fn caller_of<'a>(scenario: &'a Scenario, service: &str) -> Option<(&'a String, &'a Client)> {
    scenario.clients.iter().find(|(_, client)| client.target.as_deref() == Some(service))
}

fn can_act_out(fault: &Fault, service: &Service) -> bool {
    fault.replicas.is_none()
        && fault.load_factor.is_none()
        && fault.flush_cache.is_none()
        && (fault.capacity_percent.is_none() || service.rate_limit.is_some())
}
