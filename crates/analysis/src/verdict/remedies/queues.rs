//! Changes to the queues and workers of the tiers that hold the backlog.

use std::collections::BTreeMap;

use retry_storm_engine::scenario::{QueueOrder, Service};
use serde_json::{Value, json};

use super::Ideas;
use crate::backlog::ServiceBacklog;
use crate::changes::{Set, plain};
use crate::shape;
use crate::words::{list, number};

const MAX_TIERS: usize = 3;

/// The services at one depth that hold a backlog. Each has the same part in a storm, so they change together.
pub(super) type Tier<'a> = Vec<&'a ServiceBacklog>;

/// Enough concurrent attempts for `normal` on average, with room for bursts.
pub(super) fn get_generous_concurrency(normal: f64) -> f64 {
    (1.5 * normal + 3.0 * normal.sqrt() + 2.0).ceil()
}

impl<'a> Ideas<'a> {
    /// Largest backlog first.
    pub(super) fn find_backlog_tiers(&self) -> Vec<Tier<'a>> {
        let mut depths: BTreeMap<&str, usize> = BTreeMap::new();
        // There are no cycles, so each pass settles at least one more level.
        for _ in 0..self.scenario.services.len() {
            for caller in &self.callers {
                let depth = if caller.is_client {
                    0
                } else {
                    depths.get(caller.name.as_str()).map_or(0, |depth| depth + 1)
                };
                depths.entry(&caller.target).and_modify(|known| *known = depth.max(*known)).or_insert(depth);
            }
        }
        let mut tiers: Vec<Tier> = Vec::new();
        for backlog in &self.run.backlogs {
            let get_depth = |backlog: &ServiceBacklog| depths.get(backlog.service.as_str());
            match tiers.iter_mut().find(|tier| get_depth(tier[0]) == get_depth(backlog)) {
                Some(tier) => tier.push(backlog),
                None => tiers.push(vec![backlog]),
            }
        }
        tiers.truncate(MAX_TIERS);
        tiers
    }

    /// The changes to each queueing service of the tier, and where they apply.
    fn change_services(
        &self,
        tier: &Tier,
        change: impl Fn(&ServiceBacklog, &Service) -> Vec<(&'static str, Value)>,
    ) -> (Set, String) {
        let (mut set, mut names) = (Set::new(), Vec::new());
        for backlog in tier {
            let service = &self.scenario.services[&backlog.service];
            let changes = if service.workers.is_some() { change(backlog, service) } else { Vec::new() };
            names.extend((!changes.is_empty()).then_some(backlog.service.as_str()));
            set.extend(
                changes
                    .into_iter()
                    .map(|(key, value)| (format!("services.{}.{key}", backlog.service), value)),
            );
        }
        (set, self.describe_location(names))
    }

    /// The shortest time that a caller of the service waits, or failing that any caller.
    fn find_timeout_ms(&self, service: &str) -> Option<f64> {
        let get_timeout = |layer: &shape::Layer| shape::patience_ms(&layer.policy);
        let direct =
            self.callers.iter().filter(|caller| caller.target == service).flat_map(|caller| &caller.layers);
        direct
            .filter_map(get_timeout)
            .reduce(f64::min)
            .or(self.layers().filter_map(get_timeout).reduce(f64::min))
    }

    pub(super) fn add_queue_changes(&mut self, tier: &Tier) {
        let (set, location) = self.change_services(tier, |backlog, service| {
            let is_fifo = service.queue_order.is_none_or(|order| order == QueueOrder::Fifo);
            (is_fifo && backlog.peak_queue > 0).then(|| ("queue_order", json!("lifo"))).into_iter().collect()
        });
        self.add(
            "newest_first",
            format!("serving newest first{location}"),
            set,
            "under load the oldest requests starve",
        );

        let (set, location) = self.change_services(tier, |backlog, service| {
            let is_unset = service.drop_expired != Some(true) && service.min_time_left_ms.is_none();
            (is_unset && backlog.peak_queue > 0 && self.run.wasted > 0)
                .then(|| ("drop_expired", json!(true)))
                .into_iter()
                .collect()
        });
        let name = format!("skipping work whose caller has left{location}");
        self.add("drop_expired", name, set, "callers must send their deadline");

        let (set, location) = self.change_services(tier, |backlog, service| {
            let timeout_ms = self.find_timeout_ms(&backlog.service).filter(|_| self.run.wasted > 0);
            let size = backlog
                .normal_capacity_rps
                .zip(timeout_ms)
                .map(|(rps, ms)| shape::short_queue(service, rps, ms));
            let is_shorter = |size: &f64| {
                *size < backlog.peak_queue as f64
                    && service.queue_size.is_none_or(|now| *size < f64::from(now))
            };
            size.filter(is_shorter).map(|size| ("queue_size", plain(size))).into_iter().collect()
        });
        let name = format!("limiting the queue{location} to {}", list_values(&set, "queue_size"));
        self.add("short_queue", name, set, "a larger burst is refused");

        // Workers that wait for a slower tier are a queue too.
        let (set, location) = self.change_services(tier, |backlog, service| {
            let workers =
                get_generous_concurrency(backlog.normal_busy / f64::from(service.replicas.unwrap_or(1)));
            let queue_size = workers.min(service.queue_size.map_or(f64::MAX, f64::from));
            let has_excess = !service.calls.is_empty()
                && service.workers.is_some_and(|now| 2.0 * workers <= f64::from(now));
            if has_excess {
                vec![("workers", plain(workers)), ("queue_size", plain(queue_size))]
            } else {
                Vec::new()
            }
        });
        let name = format!(
            "cutting workers{location} to {}, with a queue no longer than that",
            list_values(&set, "workers")
        );
        self.add("fewer_workers", name, set, "a larger burst is refused");

        let (set, location) = self.change_services(tier, |_, service| {
            let is_unset = !service.calls.is_empty() && service.propagate_deadline != Some(true);
            (is_unset && self.run.wasted > 0)
                .then(|| ("propagate_deadline", json!(true)))
                .into_iter()
                .collect()
        });
        self.add(
            "propagate_deadline",
            format!("passing the caller's deadline on{location}"),
            set,
            "callers must send their deadline",
        );
    }
}

/// The values that `set` gives to `key`, once each if they are all the same.
pub(super) fn list_values(set: &Set, key: &str) -> String {
    let values = set.iter().filter(|(path, _)| path.ends_with(key)).filter_map(|(_, value)| value.as_f64());
    let mut values: Vec<String> = values.map(number).collect();
    if values.iter().all(|value| *value == values[0]) {
        values.truncate(1);
    }
    list(&values)
}
