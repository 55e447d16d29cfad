//! Changes that a job makes to its scenario so that the run's length or a lucky load does not decide a claim.

use retry_storm_engine::{FaultRole, Report, Scenario, limits};

/// A batch is rerun for longer at most this many times.
const MAX_BATCH_EXTENSIONS: u32 = 4;
const MAX_BATCH_DURATION_S: f64 = 1e7;
/// A longer run may have about this many attempts, or four times as many as before.
const MAX_EXTENDED_ATTEMPTS: f64 = 5e6;

message! {
    #[derive(Copy, Default)]
    pub struct Adjustment {
        /// Multiplies `duration_s`.
        pub duration_factor: Option<f64>,
        /// Multiplies every client's load.
        pub load_factor: Option<f64>,
        /// Multiplies the length of every transient fault.
        pub fault_length_factor: Option<f64>,
        /// Reruns for longer while the end of the run cuts off a batch.
        pub completes_batches: bool,
        /// Stops the run at this many calls in flight, if that is below the engine's limit.
        pub max_in_flight: Option<u32>,
    }
}

impl Adjustment {
    pub(super) fn apply(&self, scenario: &mut Scenario) {
        if let Some(factor) = self.load_factor {
            scale_load(scenario, factor);
        }
        if let Some(factor) = self.fault_length_factor {
            for name in list_faults(scenario, FaultRole::Disturbing) {
                scenario
                    .faults
                    .entry(name)
                    .and_modify(|fault| fault.for_s = fault.for_s.map(|s| (s * factor).min(limits::SECONDS)));
            }
        }
        if let Some(factor) = self.duration_factor {
            let duration_s = scenario.length_s();
            if !scenario.has_only_batches() {
                scenario.faults.retain(|_, fault| fault.at_s.unwrap_or(0.0) < duration_s);
                scenario.drain_s = scenario.drain_s.or(Some(duration_s));
            }
            set_duration(scenario, duration_s * factor);
        }
    }
}

fn list_faults(scenario: &Scenario, role: FaultRole) -> Vec<String> {
    let faults = scenario.faults.iter().filter(|(_, fault)| scenario.role_of(fault) == role);
    faults.map(|(name, _)| name.clone()).collect()
}

fn scale_load(scenario: &mut Scenario, factor: f64) {
    let scale_count = |count: u32| (f64::from(count) * factor).round() as u32;
    for client in scenario.clients.values_mut() {
        client.rps = client.rps.map(|rps| rps * factor);
        client
            .traffic
            .iter_mut()
            .for_each(|traffic| traffic.scale = Some(traffic.scale.unwrap_or(1.0) * factor));
        for count in [&mut client.users, &mut client.requests, &mut client.concurrency] {
            *count = count.map(scale_count);
        }
    }
}

/// Makes permanent faults last at least until `end_s`.
fn extend_permanent_faults(scenario: &mut Scenario, end_s: f64) {
    for name in list_faults(scenario, FaultRole::Normal) {
        let end_s = end_s.min(limits::SECONDS);
        scenario
            .faults
            .entry(name)
            .and_modify(|fault| fault.for_s = fault.for_s.map(|for_s| for_s.max(end_s)));
    }
}

fn set_duration(scenario: &mut Scenario, duration_s: f64) {
    extend_permanent_faults(scenario, duration_s);
    scenario.duration_s = Some(duration_s.min(limits::SECONDS));
}

/// Tracks the reruns of a scenario whose batch was cut off.
#[derive(Default)]
pub(super) struct BatchCompletion {
    extension_count: u32,
    previous_ended_count: u64,
    previous_attempts: u64,
}

impl BatchCompletion {
    /// Lengthens `scenario` and returns true if another run could finish more of its batches.
    pub fn extend(&mut self, scenario: &mut Scenario, report: &Report) -> bool {
        let batches = || {
            let names = scenario.clients.iter().filter(|(_, client)| client.requests.is_some());
            names.map(|(name, _)| &report.clients[name])
        };
        let ended_count: u64 = batches().map(|batch| batch.requests - batch.unfinished).sum();
        let attempts: u64 = batches().map(|batch| batch.attempts).sum();
        let slowest = batches().filter(|batch| batch.unfinished > 0).map(|batch| {
            batch.requests as f64
                / (batch.requests - batch.unfinished).max(batch.requests.div_ceil(100)) as f64
        });
        let Some(size_ratio) = slowest.reduce(f64::max) else { return false };
        // More attempts with no more items ended is a batch that spins; waiting without attempts is cheap.
        let is_spinning = self.extension_count > 0
            && ended_count == self.previous_ended_count
            && attempts > self.previous_attempts;
        let total_s = scenario.length_s() + scenario.drain_s.unwrap_or(scenario.length_s());
        if is_spinning || self.extension_count == MAX_BATCH_EXTENSIONS || total_s >= MAX_BATCH_DURATION_S {
            return false;
        }
        let attempt_count = if scenario.has_only_batches() { attempts } else { report.attempts };
        let max_factor = (MAX_EXTENDED_ATTEMPTS / attempt_count.max(1) as f64).max(4.0);
        if self.extension_count > 0
            && attempt_count as f64 > MAX_EXTENDED_ATTEMPTS
            && !scenario.has_only_batches()
        {
            return false;
        }
        let end_s = (total_s * (2.0 * size_ratio).clamp(4.0, max_factor)).min(MAX_BATCH_DURATION_S);
        if scenario.has_only_batches() {
            set_duration(scenario, end_s);
        } else {
            // Steady requests are counted over `duration_s`, which must stay the same for figures to compare.
            extend_permanent_faults(scenario, end_s + scenario.length_s());
            scenario.drain_s = Some(end_s);
        }
        *self = Self {
            extension_count: self.extension_count + 1,
            previous_ended_count: ended_count,
            previous_attempts: attempts,
        };
        true
    }
}
