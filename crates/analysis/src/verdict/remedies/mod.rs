//! The changes worth trying on a run. None is assumed to work; the verdict simulates each.

mod capacity;
mod isolation;
mod policy;
mod queues;

use retry_storm_engine::Scenario;
use serde_json::Value;

use crate::changes::Set;
use crate::figures::Figures;
use crate::shape::{self, Caller, Layer};
use crate::words::{list, quoted};

pub(super) struct Idea {
    pub id: &'static str,
    /// The subject of a sentence.
    pub name: String,
    pub set: Set,
    /// What it costs that no run can show.
    pub standing_drawback: &'static str,
}

pub(super) const NO_RETRIES: &str = "no_retries";
pub(super) const CONCURRENCY: &str = "concurrency";
pub(super) const JITTER: &str = "jitter";

struct Ideas<'a> {
    scenario: &'a Scenario,
    run: &'a Figures,
    callers: Vec<Caller>,
    list: Vec<Idea>,
}

pub(super) fn ideas(scenario: &Scenario, run: &Figures) -> Vec<Idea> {
    let mut ideas = Ideas { scenario, run, callers: shape::callers(scenario), list: Vec::new() };
    ideas.fewer_retries();
    ideas.longer_waits();
    ideas.guards();
    for tier in ideas.find_backlog_tiers() {
        ideas.add_queue_changes(&tier);
        ideas.add_isolation(&tier);
    }
    ideas.add_breaker_everywhere();
    ideas.add_larger_pools();
    ideas.add_capacity();
    ideas.add_batch_throttling();
    ideas.add_lower_max_tokens();
    ideas.list
}

impl Ideas<'_> {
    fn add(&mut self, id: &'static str, name: impl Into<String>, set: Set, standing_drawback: &'static str) {
        if !set.is_empty() && self.list.iter().all(|idea| idea.set != set) {
            self.list.push(Idea { id, name: name.into(), set, standing_drawback });
        }
    }

    fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.callers.iter().flat_map(|caller| &caller.layers)
    }

    /// Changes keys in each layer that retries.
    fn each_retrying(&self, change: impl Fn(&Layer) -> Vec<(&'static str, Value)>) -> Set {
        let keyed = |layer: &Layer| {
            change(layer).into_iter().map(|(key, value)| (layer.key(key), value)).collect::<Vec<_>>()
        };
        self.layers().filter(|layer| layer.retries()).flat_map(keyed).collect()
    }

    /// Sets one key in each retrying layer for which there is a value.
    fn where_retrying(&self, key: &'static str, value: impl Fn(&Layer) -> Option<Value>) -> Set {
        self.each_retrying(|layer| value(layer).map(|value| (key, value)).into_iter().collect())
    }

    /// ` at "db"`, or nothing if there is only one service.
    fn describe_location<'a>(&self, services: impl IntoIterator<Item = &'a str>) -> String {
        let names: Vec<String> = services.into_iter().map(quoted).collect();
        if self.scenario.services.len() > 1 { format!(" at {}", list(&names)) } else { String::new() }
    }
}
