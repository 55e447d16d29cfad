//! Which services held a run's backlog. It often builds up in front of the faulty tier and not in it.

use retry_storm_engine::report::{ServiceTimeline, Timeline};

/// A service with less than this share of the largest backlog is left out.
const MIN_BACKLOG_SHARE: f64 = 0.02;
const MAX_SERVICES: usize = 8;

message! {
    pub struct ServiceBacklog {
        pub service: String,
        /// Attempts that it held beyond `normal_busy`, summed over time, in attempt-seconds.
        pub excess_attempt_seconds: f64,
        pub peak_queue: u64,
        /// Its workers in use before the first fault.
        pub normal_busy: f64,
        /// Null if nothing limits it.
        pub normal_capacity_rps: Option<f64>,
    }
}

/// Largest first. `normal_until_s` is the end of the time before the first fault.
pub(crate) fn find_backlogs(timeline: &Timeline, normal_until_s: f64) -> Vec<ServiceBacklog> {
    let bucket_s = timeline.bucket_ms as f64 / 1e3;
    let normal_count = ((normal_until_s / bucket_s) as usize).max(1);
    let measure = |(name, series): (&String, &ServiceTimeline)| {
        let normal = series.busy.get(..normal_count).unwrap_or(&series.busy);
        let normal_busy = normal.iter().sum::<u64>() as f64 / normal.len().max(1) as f64;
        let held = series.queue.iter().chain(&series.busy).sum::<u64>() as f64;
        ServiceBacklog {
            service: name.clone(),
            excess_attempt_seconds: (held - normal_busy * series.busy.len() as f64) * bucket_s,
            peak_queue: series.queue.iter().copied().max().unwrap_or(0),
            normal_busy,
            normal_capacity_rps: series.capacity_rps.first().copied().flatten(),
        }
    };
    let mut backlogs: Vec<ServiceBacklog> = timeline.services.iter().map(measure).collect();
    backlogs.sort_by(|left, right| right.excess_attempt_seconds.total_cmp(&left.excess_attempt_seconds));
    let largest = backlogs.first().map_or(0.0, |backlog| backlog.excess_attempt_seconds);
    backlogs.retain(|backlog| backlog.excess_attempt_seconds > (MIN_BACKLOG_SHARE * largest).max(0.0));
    backlogs.truncate(MAX_SERVICES);
    backlogs
}
