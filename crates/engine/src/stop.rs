//! Why the engine stopped a run early. For `simulate` that is an error; a comparison shows it as a result.

use crate::{Problems, Report};

choice! {
    /// A limit that is checked while running.
    #[derive(Default)]
    pub enum RunLimit {
        /// Calls and attempts in flight at once.
        #[default]
        InFlight = "in_flight",
        /// Attempts for each request.
        Amplification = "amplification",
        /// Attempts in the whole run.
        Attempts = "attempts",
        /// Requests and attempts at one instant.
        Livelock = "livelock",
    }
}

output! {
    /// The limit at which the engine stopped a run.
    pub struct Stop {
        pub limit: RunLimit,
        /// The value of the limit.
        pub threshold: u64,
        /// The simulated time of the stop, rounded down to whole seconds.
        pub at_s: f64,
        /// Whether queues or retries caused it. False for a livelock, and for a run that is only too large.
        pub is_collapse: bool,
        /// The retry layer of the call that had made most attempts.
        pub path: String,
    }
}

/// A run up to its end, or up to the limit that stopped it.
pub struct PartialRun {
    /// With a `stop`, it counts what happened until then, and requests in flight are `unfinished`.
    pub report: Report,
    pub stop: Option<Stop>,
}

impl Stop {
    /// The stop as an error, with advice.
    pub fn to_problems(&self) -> Problems {
        let threshold = self.threshold;
        let cause = match self.limit {
            RunLimit::Livelock => "time stands still, because retries or new requests follow each other with no wait and no round trip; set a backoff, `think_ms` or `rtt_ms`, or lower `max_attempts`".into(),
            RunLimit::InFlight => format!(
                "over {threshold} calls and attempts are in flight at once; bound the queue and the retries, or scale the load and the capacity down together"
            ),
            RunLimit::Amplification => format!(
                "retries have multiplied to over {threshold} attempts for each request; lower `max_attempts` in some layer or tier, or add a backoff or deadline"
            ),
            RunLimit::Attempts => format!(
                "it has passed the limit of {threshold} attempts; shorten it, or scale the load and the capacity down together"
            ),
        };
        Problems::one(&self.path, format!("the run was stopped at {} s: {cause}", self.at_s as u64))
    }
}
