//! Who calls whom, and through which retry layers.

use retry_storm_engine::scenario::{DeadlineMode, Limit, Method, Policy, Retry};
use retry_storm_engine::{BackoffPolicy, Scenario};

/// One retry loop, with its profile and defaults filled in.
#[derive(Clone)]
pub struct Layer {
    pub path: String,
    pub policy: Policy,
}

impl Layer {
    pub fn retries(&self) -> bool {
        self.policy.max_attempts != Some(Limit::Usual(1))
    }

    /// Infinite if unlimited.
    pub fn attempts(&self) -> f64 {
        self.policy.max_attempts.and_then(Limit::usual).map_or(f64::INFINITY, f64::from)
    }

    pub fn has_jitter(&self) -> bool {
        let policy = &self.policy;
        let is_plain = matches!(
            policy.backoff,
            Some(BackoffPolicy::Immediate | BackoffPolicy::Fixed | BackoffPolicy::Exponential)
        );
        !is_plain
            || policy.jitter_low_percent != policy.jitter_high_percent
            || policy.jitter_add_ms.is_some_and(|most| most > 0.0)
    }

    pub fn key(&self, key: &str) -> String {
        format!("{}.{key}", self.path)
    }

    pub fn timeout_ms(&self) -> Option<f64> {
        self.policy.timeout_ms.and_then(Limit::usual)
    }
}

/// How long a resolved policy waits for an attempt that never answers. `None` is for ever.
pub fn patience_ms(policy: &Policy) -> Option<f64> {
    let deadline = policy.deadline_ms.filter(|_| policy.deadline_mode != Some(DeadlineMode::Skip));
    [policy.timeout_ms, deadline].into_iter().filter_map(|limit| limit?.usual()).reduce(f64::min)
}

/// One who calls a service: a client, or an entry in another service's `calls`.
pub struct Caller {
    /// The path of its `retry` key.
    pub path: String,
    pub name: String,
    pub target: String,
    pub is_client: bool,
    pub method: Method,
    /// Outermost first.
    pub layers: Vec<Layer>,
}

impl Caller {
    fn new(path: String, name: &str, target: Option<&String>, method: Method, retry: Option<&Retry>) -> Self {
        let layers = retry.map(|retry| retry.layers_at(&path)).unwrap_or_default();
        Self {
            name: name.into(),
            target: target.cloned().unwrap_or_default(),
            is_client: path.starts_with("clients."),
            method,
            layers: layers
                .into_iter()
                .map(|(path, policy)| Layer { path, policy: policy.resolved() })
                .collect(),
            path,
        }
    }

    /// The innermost layer that retries, or else the innermost.
    pub fn main_layer(&self) -> Option<&Layer> {
        self.layers.iter().rfind(|layer| layer.retries()).or(self.layers.last())
    }
}

/// Clients first.
pub fn callers(scenario: &Scenario) -> Vec<Caller> {
    let mut callers = Vec::new();
    for (name, client) in &scenario.clients {
        let path = format!("clients.{name}.retry");
        callers.push(Caller::new(
            path,
            name,
            client.target.as_ref(),
            client.sent_method(),
            client.retry.as_ref(),
        ));
    }
    for (name, service) in &scenario.services {
        for (index, call) in service.calls.iter().enumerate() {
            let path = format!("services.{name}.calls.{index}.retry");
            callers.push(Caller::new(
                path,
                name,
                call.target.as_ref(),
                call.method.unwrap_or(Method::Get),
                call.retry.as_ref(),
            ));
        }
    }
    callers
}

/// Those that `caller`'s requests pass through in deeper tiers.
pub fn callers_below<'a>(callers: &'a [Caller], caller: &'a Caller) -> Vec<&'a Caller> {
    let (mut below, mut services, mut visited) = (Vec::new(), vec![&caller.target], 0);
    while let Some(service) = services.get(visited).copied() {
        visited += 1;
        for next in callers.iter().filter(|next| !next.is_client && next.name == *service) {
            below.push(next);
            if !services.contains(&&next.target) {
                services.push(&next.target);
            }
        }
    }
    below
}

/// The path of a client's main layer, or of its `retry` key if it has none.
pub fn main_layer_path(scenario: &Scenario, client: &str) -> String {
    let path = format!("clients.{client}.retry");
    let caller = callers(scenario).into_iter().find(|caller| caller.path == path);
    caller.and_then(|caller| Some(caller.main_layer()?.path.clone())).unwrap_or(path)
}
