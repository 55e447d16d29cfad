//! The changes to the scenario that a setting stands for.

use retry_storm_engine::scenario::{Limit, Policy};
use serde_json::{Value, json};

use super::space::{ServerChange, Settings, Space, get_tuned_layer};
use super::wording::describe;
use crate::changes::{Set, one, plain};
use crate::shape::{self, Layer};
use crate::words::{list, number, round_up};

#[derive(Clone)]
pub(super) struct Proposal {
    pub set: Set,
    pub description: String,
    pub max_attempts: Option<u32>,
    /// Nothing would end an attempt at a hung server.
    pub lacks_timeout: bool,
    /// Its attempts and waits can outlast an upstream caller.
    pub exceeds_time_budget: bool,
    /// How many settings differ from the scenario's.
    pub change_count: usize,
}

/// Attempts, waits, timeout, budget, pacing and breaker each count once.
fn count_differences(left: &Policy, right: &Policy) -> usize {
    let get_waits =
        |policy: &Policy| (policy.backoff, policy.base_ms, policy.jitter_low_percent, policy.jitter_add_ms);
    let differences = [
        left.max_attempts != right.max_attempts,
        get_waits(left) != get_waits(right),
        (left.timeout_ms, left.deadline_ms) != (right.timeout_ms, right.deadline_ms),
        left.budget != right.budget,
        left.pacing != right.pacing,
        left.breaker != right.breaker,
    ];
    differences.into_iter().filter(|differs| *differs).count()
}

impl Space<'_> {
    pub fn create_proposal(&self, settings: &Settings) -> Proposal {
        let (layer, policy) = (get_tuned_layer(self.caller), &settings.policy);
        let (mut set, mut words) = (self.get_layer_changes(&layer, policy), describe(policy));
        let get_timeout_ms = |layer: &Layer| shape::patience_ms(&layer.policy);
        let mut own_others = self.caller.layers.iter().filter(|other| other.path != layer.path);
        let lacks_timeout =
            shape::patience_ms(policy).is_none() && own_others.all(|other| get_timeout_ms(other).is_none());
        words.extend(lacks_timeout.then(|| "no timeout".into()));
        let inner_layers = self.caller.layers.iter().skip_while(|other| other.path != layer.path).skip(1);
        let inner_timeout_ms = inner_layers.filter_map(get_timeout_ms).reduce(f64::min);
        let mut change_count =
            count_differences(&self.create_settings(layer.policy.clone(), None).policy, policy);
        if settings.retries_alone {
            let paths: Vec<String> = self.other_layers.iter().map(|other| other.path.clone()).collect();
            words.push(match paths.len() {
                ..=3 => format!("no retries at {}", list(&paths)),
                count => format!("no retries in the {count} other layers on its path"),
            });
            set.extend(self.other_layers.iter().map(|other| (other.key("max_attempts"), json!(1))));
            // Each is a change to somebody else's config.
            change_count += paths.len();
        }
        if let Some((key, value, said)) =
            settings.server_change.and_then(|change| self.get_server_change(change, policy))
        {
            set.insert(format!("services.{}.{key}", self.baseline.normal.service), value);
            words.push(said);
            change_count += 1;
        }
        Proposal {
            set,
            description: list(&words),
            max_attempts: policy.max_attempts.and_then(Limit::usual),
            lacks_timeout,
            exceeds_time_budget: self
                .time_budget
                .is_some_and(|budget| !budget.admits(policy, inner_timeout_ms)),
            change_count,
        }
    }

    /// Single keys where that gives the policy, and else the whole layer.
    fn get_layer_changes(&self, layer: &Layer, policy: &Policy) -> Set {
        if *policy == layer.policy {
            return Set::new();
        }
        if policy.profile == layer.policy.profile && !self.caller.layers.is_empty() && self.library.is_none()
        {
            return differences(&layer.policy, policy)
                .into_iter()
                .map(|(key, value)| (layer.key(&key), value))
                .collect();
        }
        let bare = Policy { profile: policy.profile.clone(), ..Policy::default() };
        let mut whole = keys(&Policy { max_attempts: policy.max_attempts, ..bare.clone() });
        whole.extend(differences(&bare.resolved(), policy).into_iter().filter(|(_, value)| !value.is_null()));
        one(&layer.path, whole)
    }

    fn get_server_change(
        &self,
        server: ServerChange,
        policy: &Policy,
    ) -> Option<(&'static str, Value, String)> {
        let service = self
            .scenario
            .services
            .get(&self.baseline.normal.service)
            .filter(|service| service.workers.is_some())?;
        let timeout_ms = policy.timeout_ms.and_then(Limit::usual);
        Some(match server {
            ServerChange::NewestFirst => {
                ("queue_order", json!("adaptive_lifo"), "a server that serves newest first under load".into())
            }
            ServerChange::SkipExpired => {
                let spare_ms = round_up(self.normal_p99_ms).min(timeout_ms? / 2.0);
                ("min_time_left_ms", plain(spare_ms), "a server that skips work that would be late".into())
            }
            ServerChange::ShortQueue => {
                let size = shape::short_queue(
                    service,
                    self.baseline.normal.capacity_rps?,
                    timeout_ms.unwrap_or(1000.0),
                );
                ("queue_size", plain(size), format!("a server queue of at most {}", number(size)))
            }
        })
    }
}

fn keys(policy: &Policy) -> Set {
    let mut value = json!(policy);
    retry_storm_engine::drop_needless_decimals(&mut value);
    value.as_object().cloned().unwrap_or_default()
}

/// The keys that turn one resolved policy into another.
fn differences(from: &Policy, to: &Policy) -> Set {
    let (from, to) = (keys(from), keys(to));
    let mut changed: Set =
        from.keys().filter(|key| !to.contains_key(*key)).map(|key| (key.clone(), Value::Null)).collect();
    // Naming a backoff drops a profile's jitter, so then both are stated in full.
    let states_backoff = !changed.is_empty() || from.get("backoff") != to.get("backoff");
    let is_restated = |key: &str| states_backoff && (key == "backoff" || Policy::JITTER_KEYS.contains(&key));
    changed.extend(to.into_iter().filter(|(key, value)| from.get(key) != Some(value) || is_restated(key)));
    changed
}
