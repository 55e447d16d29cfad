//! The trouble that a candidate must get through: the scenario's own, and a standard set.

use retry_storm_engine::Scenario;
use retry_storm_engine::scenario::Client;
use serde_json::{Value, json};

use crate::changes::{self, Set, plain};
use crate::figures::Figures;
use crate::shape::{self, Caller};
use crate::story::the_fault;
use crate::words::{round_up, seconds};

answer! {
    pub struct Stress {
        /// `a 2 s blip`
        pub name: String,
        /// What turns the scenario into this test.
        #[cfg_attr(feature = "typescript", ts(type = "Record<string, unknown>"))]
        pub set: Set,
        /// The share of the run's requests that meet the fault.
        #[serde(skip)]
        pub exposure: f64,
        /// The time that the run gives for recovery.
        #[serde(skip)]
        pub after_s: f64,
        #[serde(skip)]
        pub weight: f64,
        /// A run's callers hold no threads or sockets, so waiting out a hang is free there, as it is not in life.
        #[serde(skip)]
        pub needs_timeout: bool,
        /// It is the scenario's own run.
        #[serde(skip)]
        pub is_own: bool,
    }
}

/// Before and after a standard fault, in units of the scenario's own pace.
const BEFORE: f64 = 10.0;
const AFTER: f64 = 60.0;
const MAX_HANG_LENGTH: f64 = 40.0;
/// A loss with no fault, or in a batch, counts as if a tenth of the run had been exposed.
const STANDING_EXPOSURE: f64 = 0.1;

/// `calm` is a run with no transient fault and no retries. Those that most often tip a policy come first.
pub(super) fn stresses(
    scenario: &Scenario,
    caller: &Caller,
    calm: &Figures,
    max_timeout_ms: f64,
) -> Vec<Stress> {
    let (duration_s, is_batch) = (scenario.length_s(), scenario.has_only_batches());
    let faults = shape::disturbance(scenario);
    // A run that ends inside its fault is given time to recover, unless the fault is meant to be permanent.
    let cut_off_end_s = faults
        .as_ref()
        .map(|faults| faults.end)
        .filter(|end_s| (duration_s..4.0 * duration_s).contains(end_s) && !is_batch);
    let duration_s = cut_off_end_s.map_or(duration_s, |end_s| end_s + AFTER);
    let own = Stress {
        is_own: true,
        name: if faults.is_some() {
            format!("{} of the scenario", the_fault(scenario))
        } else {
            "the scenario's own run".into()
        },
        set: cut_off_end_s.map_or(Set::new(), |_| changes::lengthened(scenario, duration_s)),
        exposure: faults
            .as_ref()
            .filter(|_| !is_batch)
            .map_or(STANDING_EXPOSURE, |faults| (faults.end.min(duration_s) - faults.start) / duration_s),
        after_s: faults.map_or(duration_s, |faults| (duration_s - faults.end).max(1.0)),
        weight: 3.0,
        needs_timeout: false,
    };
    // Slow calls and thin traffic need longer faults and runs to show anything.
    let unit_s = [1.0, calm.p50_ms.unwrap_or(0.0) / 1e3, 10.0 * duration_s / calm.requests.max(1) as f64];
    let unit_s = if is_batch { 1.0 } else { round_up(unit_s.into_iter().fold(0.0, f64::max)).min(1e4) };
    let target = target(scenario, caller, calm);
    let service = &scenario.services[&target];
    let slowdown = match (&service.work, &service.rate_limit) {
        (Some(_), _) => Some(("threefold slowdown", "slow_factor", json!(3))),
        (_, Some(_)) => Some(("loss of two thirds of capacity", "capacity_percent", json!(33))),
        _ => None,
    };
    let surging =
        shape::main_client(scenario).filter(|(_, client)| client.rps.is_some() || client.traffic.is_some());
    // A hang that a timeout outlasts would never make it retry.
    let hang_length = (2.0 * max_timeout_ms / 1e3 / unit_s).clamp(10.0, MAX_HANG_LENGTH);
    // Transient errors are by far the commonest of these, and what retries are for.
    let standard = [
        slowdown.map(|(name, effect, size)| (name, &target, effect, size, 10.0, 1.0)),
        surging.map(|(client, _)| ("doubling of traffic", client, "load_factor", json!(2), 10.0, 1.0)),
        // It has no weight, since a score would favour a timeout that just outlasts it.
        Some(("hang", &target, "pause", json!(true), hang_length, 0.0)),
        Some(("outage", &target, "fail_percent", json!(100), 30.0, 1.0)),
        Some(("blip", &target, "fail_percent", json!(100), 1.0, 1.0)),
        Some(("spell of 10% errors", &target, "fail_percent", json!(10), 20.0, 5.0)),
    ];
    let stress = |(name, target, effect, size, length, weight): (&str, &String, &str, Value, f64, f64)| {
        let (for_s, mut set) = (length * unit_s, changes::calmed(scenario));
        let (at_s, total_s) = if is_batch {
            (0.0, duration_s + 2.0 * for_s)
        } else {
            (BEFORE * unit_s, (BEFORE + length + AFTER) * unit_s)
        };
        set.extend(changes::lengthened(scenario, total_s));
        if !is_batch {
            set.extend(scenario.drain_s.map(|_| ("drain_s".into(), Value::Null)));
            set.extend(scenario.clients.iter().flat_map(|(name, client)| at_its_busiest(name, client)));
        }
        set.insert(
            "faults.stress".into(),
            json!({"target": target, "at_s": plain(at_s), "for_s": plain(for_s), effect: size}),
        );
        let exposure = if is_batch { 1.0 } else { for_s / total_s };
        Stress {
            name: format!("a {} {name}", seconds(for_s)),
            set,
            exposure,
            after_s: AFTER * unit_s,
            weight,
            needs_timeout: effect == "pause",
            is_own: false,
        }
    };
    [own].into_iter().chain(standard.into_iter().flatten().map(stress)).collect()
}

/// The most loaded service if the caller's requests reach it, and otherwise the one that it calls.
fn target(scenario: &Scenario, caller: &Caller, calm: &Figures) -> String {
    let callers = shape::callers(scenario);
    let is_reached =
        shape::callers_below(&callers, caller).iter().any(|below| below.target == calm.normal.service);
    if is_reached { calm.normal.service.clone() } else { caller.target.clone() }
}

/// A standard fault meets a client from the start, at the peak of its recorded traffic.
fn at_its_busiest(name: &str, client: &Client) -> Set {
    let mut set = Set::new();
    let key = |key: &str| format!("clients.{name}.{key}");
    if let Some(traffic) = &client.traffic {
        let peak_rps = traffic.points.iter().filter_map(|point| point.rps).fold(0.0, f64::max);
        set.extend([
            (key("traffic"), Value::Null),
            (key("rps"), plain(peak_rps * traffic.scale.unwrap_or(1.0))),
        ]);
    }
    set.extend(client.start_s.filter(|_| client.requests.is_none()).map(|_| (key("start_s"), Value::Null)));
    set
}
