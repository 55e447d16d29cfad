//! What a study keeps of a run: the report's totals, and a few readings of its timeline.

use std::ops::Range;

use retry_storm_engine::report::{AbandonReason, LimitDemand, LimitKind, ServiceTimeline, Timeline};
use retry_storm_engine::{Outcome, PartialRun, Report, RunLimit, Scenario, Stop};

use crate::backlog::{ServiceBacklog, find_backlogs};
use crate::shape;

message! {
    /// A run's totals. The names and meanings are the report's.
    #[derive(Default)]
    pub struct Figures {
        pub seed: u32,
        pub outcome: Outcome,
        /// The limit at which the engine stopped the run, or null. The other figures are then up to that time.
        pub stop: Option<Stop>,
        pub recovery_seconds: Option<f64>,
        pub extended_duration_s: Option<f64>,
        pub requests: u64,
        pub succeeded: u64,
        pub abandoned: u64,
        pub unfinished: u64,
        pub success_percent: f64,
        pub attempts: u64,
        /// Over all services.
        pub total_attempts: u64,
        pub amplification_factor: f64,
        pub peak_amplification: f64,
        pub peak_rps: u64,
        pub finish_seconds: f64,
        /// Of the requests that succeeded; null if none did.
        pub p50_ms: Option<f64>,
        pub p99_ms: Option<f64>,
        pub cost_usd: f64,
        pub wasted_cost_usd: f64,
        /// Requests applied again by the services that receive POSTs, in any tier.
        pub duplicate_writes: u64,
        /// The service that applied most of those.
        pub duplicating_service: Option<String>,
        /// The same over all services and methods.
        pub duplicates: u64,
        /// Attempts completed after their caller left, over all services.
        pub wasted: u64,
        /// The largest of the services'.
        pub peak_queue: u64,
        /// Attempts that a rate limit refused, over all services.
        pub rate_limited: u64,
        /// The part of a rate limit that refused most.
        pub binding_limit: Option<LimitKind>,
        /// The service whose rate limit steady traffic uses most of, and that part of the limit.
        pub tightest_limit: Option<(String, LimitDemand)>,
        /// The services that held more attempts than normal, most first.
        pub backlogs: Vec<ServiceBacklog>,
        /// Why most abandoned requests were given up.
        pub abandon_reason: Option<AbandonReason>,
        /// With several clients, the one with the lowest success, and that percentage.
        pub worst_client: Option<(String, f64)>,
        /// During a surge, the client with the lowest success among those whose traffic did not change, and
        /// that percentage.
        pub starved_client: Option<(String, f64)>,
        /// The most loaded service before the first fault, or over the whole run if there is no such time.
        pub normal: Strain,
        /// The most loaded service in the last quarter of the time since the faults.
        pub ending: Strain,
    }

    /// The load on one service over a stretch of a run.
    #[derive(Default)]
    pub struct Strain {
        pub service: String,
        pub first_rps: f64,
        pub retry_rps: f64,
        /// Null if nothing limits it.
        pub capacity_rps: Option<f64>,
        /// Work completed a second, whether or not its caller still waited.
        pub completed_rps: f64,
        /// The share of completed work whose caller had left.
        pub wasted_percent: f64,
        /// The share of attempts refused on arrival.
        pub rejected_percent: f64,
        /// Attempts waiting at the end of the stretch.
        pub queue: u64,
        /// How much that queue grew each second.
        pub queue_growth_rps: f64,
    }
}

impl Figures {
    pub fn new(scenario: &Scenario, report: &Report) -> Self {
        let (timeline, services) = (&report.timeline, || report.services.values());
        let end_s = timeline.end_s;
        let faults = shape::disturbance(scenario);
        let calm_until_s = faults.as_ref().map(|faults| faults.start).filter(|start| *start >= 1.0);
        let since_s = faults.map_or(0.0, |faults| if faults.end < end_s { faults.end } else { faults.start });
        let refusals = |limit: &LimitKind| -> u64 {
            services().filter_map(|service| service.rate_limited.get(limit)).sum()
        };
        let given_up = |reason: &AbandonReason| -> u64 {
            report.clients.values().filter_map(|client| client.abandon_reasons.get(reason)).sum()
        };
        let duplicate_writes = || {
            let written = report.services.iter().filter(|(name, _)| shape::receives_writes(scenario, name));
            written.map(|(name, service)| (name, service.duplicates)).filter(|(_, count)| *count > 0)
        };
        let limits =
            report.services.iter().filter_map(|(name, service)| Some((name.clone(), service.limit_demand?)));
        Self {
            seed: report.seed,
            outcome: report.outcome,
            stop: None,
            recovery_seconds: report.recovery_seconds,
            extended_duration_s: report.extended_duration_s,
            total_attempts: services().map(|service| service.attempts).sum(),
            tightest_limit: limits.max_by(|left, right| left.1.get_ratio().total_cmp(&right.1.get_ratio())),
            backlogs: find_backlogs(timeline, calm_until_s.unwrap_or(0.0)),
            requests: report.requests,
            succeeded: report.succeeded,
            abandoned: report.abandoned,
            unfinished: report.unfinished,
            success_percent: report.success_percent,
            attempts: report.attempts,
            amplification_factor: report.amplification_factor,
            peak_amplification: report.peak_amplification,
            peak_rps: report.peak_rps,
            finish_seconds: report.finish_seconds,
            p50_ms: report.latency_ms.map(|latency| latency.p50),
            p99_ms: report.latency_ms.map(|latency| latency.p99),
            cost_usd: report.cost_usd,
            wasted_cost_usd: report.wasted_cost_usd,
            duplicate_writes: duplicate_writes().map(|(_, count)| count).sum(),
            duplicating_service: duplicate_writes()
                .max_by_key(|(_, count)| *count)
                .map(|(name, _)| name.clone()),
            duplicates: services().map(|service| service.duplicates).sum(),
            wasted: services().map(|service| service.wasted).sum(),
            peak_queue: services().map(|service| service.peak_queue).max().unwrap_or(0),
            rate_limited: LimitKind::ALL.iter().map(refusals).sum(),
            binding_limit: commonest(LimitKind::ALL, refusals),
            abandon_reason: commonest(AbandonReason::ALL, given_up),
            worst_client: report
                .clients
                .iter()
                .filter(|_| report.clients.len() > 1)
                .map(|(name, client)| (name.clone(), client.success_percent))
                .min_by(|one, other| one.1.total_cmp(&other.1)),
            starved_client: find_starved_client(scenario, timeline),
            normal: Strain::worst(timeline, 0.0..calm_until_s.unwrap_or(end_s)),
            ending: Strain::worst(timeline, since_s + 0.75 * (end_s - since_s)..end_s),
        }
    }

    pub fn from_partial(scenario: &Scenario, run: &PartialRun) -> Self {
        Self { stop: run.stop.clone(), ..Self::new(scenario, &run.report) }
    }

    /// Whether queues or retries grew until the engine stopped the run.
    pub fn has_collapsed(&self) -> bool {
        self.stop.as_ref().is_some_and(|stop| stop.is_collapse)
    }

    /// Whether simulated time stood still, which is an error in the scenario and no result.
    pub fn is_livelocked(&self) -> bool {
        self.stop.as_ref().is_some_and(|stop| stop.limit == RunLimit::Livelock)
    }

    /// Whether callers had normal service by the end, or a batch was done in full.
    pub fn ended_well(&self) -> bool {
        ends_well(self.outcome)
    }

    pub fn survives(&self) -> bool {
        survives(self.outcome)
    }

    /// Whether it is not yet back to normal, with no sign of a lasting storm.
    pub(crate) fn is_recovering(&self) -> bool {
        matches!(self.outcome, Outcome::Draining | Outcome::Undecided | Outcome::FaultActive)
    }

    /// The rate limit or quota that steady traffic exceeds, and its service.
    pub fn get_exceeded_limit(&self) -> Option<&(String, LimitDemand)> {
        self.tightest_limit.as_ref().filter(|(_, demand)| demand.get_ratio() > 1.0 + 1e-6)
    }

    /// The share of the rate limit that steady traffic leaves to a batch, less room for its bursts.
    pub(crate) fn get_spare_limit_share(&self) -> f64 {
        self.tightest_limit.as_ref().map_or(1.0, |(_, demand)| (0.9 * (1.0 - demand.get_ratio())).max(0.01))
    }

    /// The p99, unless so many requests failed that it describes only the survivors.
    pub fn get_representative_p99_ms(&self) -> Option<f64> {
        self.p99_ms.filter(|_| self.survives() && self.success_percent >= 50.0)
    }

    pub fn is_batch(&self) -> bool {
        self.outcome >= Outcome::Completed
    }

    /// The peak, or for a batch the total: its items wait their turn, so its worst seconds say little.
    pub fn load_factor(&self) -> f64 {
        if self.is_batch() { self.amplification_factor } else { self.peak_amplification }
    }

    pub fn failed(&self) -> u64 {
        self.abandoned + self.unfinished
    }
}

pub fn ends_well(outcome: Outcome) -> bool {
    matches!(outcome, Outcome::Healthy | Outcome::Recovered | Outcome::Completed)
}

/// Whether service comes back: within the run, or for `draining` in its extension.
pub fn survives(outcome: Outcome) -> bool {
    ends_well(outcome) || outcome == Outcome::Draining
}

fn find_starved_client(scenario: &Scenario, timeline: &Timeline) -> Option<(String, f64)> {
    let (_, surge) = shape::disturbing_faults(scenario).find(|(_, fault)| fault.load_factor > Some(1.0))?;
    let span = shape::span(surge);
    let [from, to] =
        [span.start, span.end].map(|seconds| (seconds * 1e3 / timeline.bucket_ms as f64) as usize);
    let sum = |counts: &[u64]| counts.iter().take(to).skip(from).sum::<u64>() as f64;
    let bystanders = timeline.clients.iter().filter(|(name, _)| Some(*name) != surge.target.as_ref());
    let successes = bystanders.filter_map(|(name, client)| {
        let (succeeded, abandoned) = (sum(&client.succeeded), sum(&client.abandoned));
        (abandoned > 0.0).then(|| (name.clone(), 100.0 * succeeded / (succeeded + abandoned)))
    });
    successes.min_by(|left, right| left.1.total_cmp(&right.1))
}

fn commonest<T: Copy>(kinds: &[T], count: impl Fn(&T) -> u64) -> Option<T> {
    kinds.iter().copied().filter(|kind| count(kind) > 0).max_by_key(&count)
}

impl Strain {
    fn worst(timeline: &Timeline, seconds: Range<f64>) -> Self {
        let (bucket_s, buckets) = (timeline.bucket_ms as f64 / 1e3, timeline.requests.len());
        if buckets == 0 {
            return Self::default();
        }
        let from = ((seconds.start / bucket_s) as usize).min(buckets - 1);
        let to = ((seconds.end / bucket_s).round() as usize).clamp(from + 1, buckets);
        let length_s = ((to as f64 * bucket_s).min(timeline.end_s) - from as f64 * bucket_s).max(1e-9);
        let strains =
            timeline.services.iter().map(|(name, series)| Self::of(name, series, from..to, length_s));
        let pressure = |strain: &Self| (strain.utilisation().unwrap_or(0.0), strain.load_rps());
        strains
            .reduce(|worst, next| if pressure(&next) > pressure(&worst) { next } else { worst })
            .unwrap_or_default()
    }

    fn of(name: &str, series: &ServiceTimeline, buckets: Range<usize>, length_s: f64) -> Self {
        let per_second = |counts: &[u64]| counts[buckets.clone()].iter().sum::<u64>() as f64 / length_s;
        let percent = |part: f64, whole: f64| {
            if whole > 0.0 { (1e8 * part / whole).round().min(1e8) / 1e6 } else { 0.0 }
        };
        let (first_rps, retry_rps) = (per_second(&series.first_attempts), per_second(&series.retries));
        let completed_rps =
            [&series.useful, &series.failed, &series.wasted].map(|counts| per_second(counts)).iter().sum();
        let capacity: Option<f64> = series.capacity_rps[buckets.clone()].iter().copied().sum();
        let queue = series.queue[buckets.end - 1];
        let queue_before = buckets.start.checked_sub(1).map_or(0, |bucket| series.queue[bucket]);
        Self {
            service: name.into(),
            first_rps,
            retry_rps,
            capacity_rps: capacity.map(|sum| sum / buckets.len() as f64),
            completed_rps,
            wasted_percent: percent(per_second(&series.wasted), completed_rps),
            rejected_percent: percent(per_second(&series.rejected), first_rps + retry_rps),
            queue,
            queue_growth_rps: (queue as f64 - queue_before as f64) / length_s,
        }
    }

    pub fn load_rps(&self) -> f64 {
        self.first_rps + self.retry_rps
    }

    /// Load over capacity.
    pub fn utilisation(&self) -> Option<f64> {
        self.capacity_rps.map(|capacity| self.load_rps() / capacity.max(1e-9))
    }
}
