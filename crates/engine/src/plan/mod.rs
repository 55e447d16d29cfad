//! Validation: turns a scenario into a runnable plan, or finds every problem with it.
//!
//! Building goes on past a problem with a stand-in value, so the plan is used only if there was none.

mod clients;
mod demand;
mod faults;
mod graph;
mod layers;
mod rates;
mod services;
mod sizes;

pub(crate) use clients::{ClientPlan, Load};
pub(crate) use demand::Demand;
pub(crate) use faults::{Disturbance, Effect, FaultPlan};
pub(crate) use layers::{Caller, Keying, LayerPlan};
pub(crate) use rates::Segment;
pub(crate) use services::ServicePlan;

use crate::Problems;
use crate::random::Spread;
use crate::scenario::read::{Range, Reader};
use crate::scenario::{Distribution, Scenario};
use crate::suggestion::describe_unknown;
use crate::time::Time;

#[derive(Clone)]
pub(crate) struct Plan {
    pub seed: u32,
    pub duration: Time,
    pub drain: Time,
    /// The scenario's own duration, which is shorter than `duration` only in an extension.
    pub sampled_duration: Time,
    /// Service indices, each after those that it calls.
    callees_first: Vec<usize>,
    pub clients: Vec<ClientPlan>,
    pub services: Vec<ServicePlan>,
    pub layers: Vec<LayerPlan>,
    pub faults: Vec<FaultPlan>,
    pub disturbance: Option<Disturbance>,
    pub trace: Option<TracePlan>,
    has_only_batches: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct TracePlan {
    pub requests: u32,
    pub from: Time,
    pub to: Time,
}

/// What the parts of validation share.
struct Planner<'a> {
    scenario: &'a Scenario,
    reader: Reader,
    layers: Vec<LayerPlan>,
}

impl Plan {
    /// `reader` holds any problems found in reading the scenario.
    pub fn new(scenario: &Scenario, mut reader: Reader) -> Result<Self, Problems> {
        if !sizes::counts_fit(scenario, &mut reader) {
            return Err(reader.finish().err().unwrap_or_default());
        }
        reader.check("", scenario, Range(0.0, f64::MAX));
        let duration = Time::from_seconds(scenario.length_s());
        let mut planner = Planner { scenario, reader, layers: Vec::new() };
        let (clients, services) = (planner.clients(), planner.services());
        let faults = planner.faults();
        planner.controls();
        let Planner { mut reader, layers, .. } = planner;
        let mut plan = Self {
            seed: scenario.seed.unwrap_or(1),
            duration,
            sampled_duration: duration,
            callees_first: Vec::new(),
            drain: scenario.drain_s.map_or(duration, Time::from_seconds),
            disturbance: Disturbance::of(&faults, duration),
            trace: scenario.trace.as_ref().map(|trace| TracePlan {
                requests: trace.requests.unwrap_or(100),
                from: trace.from_s.map_or(Time::ZERO, Time::from_seconds),
                to: trace.to_s.map_or(duration, Time::from_seconds),
            }),
            has_only_batches: scenario.has_only_batches(),
            clients,
            services,
            layers,
            faults,
        };
        plan.count_open_requests();
        plan.link_services(&mut reader);
        plan.check_totals(&mut reader);
        reader.finish().map(|()| plan)
    }

    /// The same run with only the faults that are part of normal.
    pub fn without_faults(&self) -> Self {
        let mut calm = self.clone();
        calm.faults.retain(|fault| fault.role == crate::FaultRole::Normal);
        calm.trace = None;
        calm
    }

    /// The same run until `horizon`. Permanent faults last, and those that never started stay out.
    pub fn extend_to(&self, horizon: Time) -> Self {
        let mut extended = Self { duration: horizon, drain: Time::ZERO, trace: None, ..self.clone() };
        extended.faults.retain(|fault| fault.start < self.duration);
        for fault in extended.faults.iter_mut().filter(|fault| fault.role == crate::FaultRole::Normal) {
            fault.end = horizon;
        }
        extended
    }

    pub fn is_extension(&self) -> bool {
        self.duration > self.sampled_duration
    }

    /// Whether permanent failures would overload the system once a retry budget that starts full ran out.
    pub fn can_exhaust_budget(&self) -> bool {
        let permanent_faults = self.faults.iter().filter(|fault| fault.role == crate::FaultRole::Normal);
        let shares = permanent_faults
            .map(|fault| if let Effect::Fail { share, .. } = fault.effect { share } else { 0.0 });
        shares.sum::<f64>() >= crate::judge::TOLERABLE_FAILURES
            && self.layers.iter().any(LayerPlan::has_token_budget)
    }

    pub fn has_only_batches(&self) -> bool {
        self.has_only_batches
    }

    pub fn expected_requests(&self) -> f64 {
        (0..self.clients.len()).map(|client| self.expected_requests_of(client)).sum()
    }

    fn expected_requests_of(&self, index: usize) -> f64 {
        let client = &self.clients[index];
        match client.load {
            Load::Open { .. } => client.open_requests,
            Load::Batch { requests, .. } => requests.into(),
            Load::Fleet { users, think } => {
                let Some(service) = self.services.get(client.target) else { return 0.0 };
                // A cycle of no time is caught when the run stalls; here it must only not be infinite.
                let cycle_ns = (think.ns() + service.unloaded_ns + service.rtt.ns()).max(1e6);
                let users = users.min(service.workers.saturating_mul(service.most_replicas));
                f64::from(users) * (self.duration - client.start).ns() / cycle_ns
            }
        }
    }
}

impl Planner<'_> {
    fn refuse(&mut self, path: &str, key: &str, message: &str) {
        self.reader.at(path, |reader| reader.refuse(key, message));
    }

    /// Refuses each of `keys` that is set.
    fn refuse_set(&mut self, path: &str, keys: &[(&str, bool)], message: &str) {
        for (key, _) in keys.iter().filter(|(_, is_set)| *is_set) {
            self.refuse(path, key, message);
        }
    }

    /// Refuses the object at `path` for lacking all of `keys`, unless one was given but unreadable.
    fn refuse_lack(&mut self, path: &str, keys: &[&str], message: &str) {
        if !self.is_unread(path, keys) {
            self.refuse(path, "", message);
        }
    }

    fn is_unread(&mut self, path: &str, keys: &[&str]) -> bool {
        self.reader.at(path, |reader| reader.is_unread(keys))
    }

    fn require<T: Default>(&mut self, path: &str, key: &str, value: Option<T>, what: &str) -> T {
        if value.is_none() && !self.is_unread(path, &[""]) {
            self.refuse(path, key, &format!("is missing; give {what}"));
        }
        value.unwrap_or_default()
    }

    /// The index of the service that `path.target` names, or one past the last if there is none.
    fn target(&mut self, path: &str, target: Option<&str>) -> usize {
        let services = &self.scenario.services;
        let name = self.require(path, "target", target, "the name of a service");
        let found = services.keys().position(|known| known == name);
        if found.is_none() && target.is_some() && !services.is_empty() && !self.is_unread("services", &[name])
        {
            self.refuse(
                path,
                "target",
                &describe_unknown("service", name, services.keys().map(String::as_str)),
            );
        }
        found.unwrap_or(services.len())
    }

    /// `values` and `keys` are the mean, median and 99th percentile; the result is in `unit`s.
    fn spread(
        &mut self,
        path: &str,
        kind: Option<Distribution>,
        values: [Option<f64>; 3],
        keys: [&str; 3],
        unit: f64,
    ) -> Spread {
        let [mean, median, p99] = values;
        if kind == Some(Distribution::Lognormal) {
            self.refuse_set(
                path,
                &[(keys[0], mean.is_some())],
                "does not go with lognormal, which takes a median and a 99th percentile",
            );
            let low = self.require(path, keys[1], median, "the median");
            let high = self.require(path, keys[2], p99, "the 99th percentile");
            self.refuse_set(path, &[(keys[2], p99.is_some() && high < low)], "must be at least the median");
            return Spread::lognormal(low * unit, high * unit);
        }
        if !self.is_unread(path, &["dist"]) {
            self.refuse_set(
                path,
                &[(keys[1], median.is_some()), (keys[2], p99.is_some())],
                "needs \"dist\": \"lognormal\"",
            );
        }
        match kind {
            Some(Distribution::Exponential) => {
                Spread::Exponential { mean: self.require(path, keys[0], mean, "the mean") * unit }
            }
            _ => Spread::Fixed(mean.unwrap_or(0.0) * unit),
        }
    }

    fn controls(&mut self) {
        for (index, control) in self.scenario.controls.iter().enumerate() {
            let path = format!("controls.{index}");
            self.require(&path, "path", control.path.as_deref(), "the dotted path of a number");
            let is_reversed = control.min.zip(control.max).is_some_and(|(min, max)| min >= max);
            self.refuse_set(&path, &[("max", is_reversed)], "must be above `min`");
        }
    }
}
