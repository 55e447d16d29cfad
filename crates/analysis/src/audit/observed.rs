//! A log's attempts over time, in the shape of a report's timeline, to draw over the prediction.

use super::calls::Call;
use super::log::Attempt;

const MOST_BUCKETS: f64 = 3000.0;
const MOST_MARKS: usize = 500;

answer! {
    pub struct Observed {
        /// 100, wider for a long log.
        pub bucket_ms: u32,
        /// Counts for each bucket, from the first request.
        pub attempts: Vec<u32>,
        /// Those attempts that are known to repeat an earlier one.
        pub retries: Vec<u32>,
        pub succeeded: Vec<u32>,
        /// Every attempt, if there are few enough to draw one by one; otherwise empty.
        pub marks: Vec<ObservedAttempt>,
    }

    pub struct ObservedAttempt {
        pub at_s: f64,
        /// `ok`, a status, `timeout` or `reset`.
        pub result: String,
    }
}

impl Observed {
    pub(super) fn of(attempts: &[&Attempt], calls: &[Call], end_s: f64) -> Self {
        let mut widths = (0..7).flat_map(|power| [100, 200, 500].map(|ms| ms * 10_u32.pow(power)));
        let bucket_ms = widths.find(|ms| end_s * 1e3 / f64::from(*ms) < MOST_BUCKETS).unwrap_or(u32::MAX);
        let bucket = |at_s: f64| (at_s * 1e3 / f64::from(bucket_ms)) as usize;
        let count = |some: &mut dyn Iterator<Item = &Attempt>| {
            let mut counts = vec![0; bucket(end_s) + 1];
            some.for_each(|attempt| counts[bucket(attempt.at_s)] += 1);
            counts
        };
        let mark = |attempt: &&Attempt| ObservedAttempt {
            at_s: attempt.at_s,
            result: attempt.failure().map_or("ok".into(), |failure| failure.to_string()),
        };
        Self {
            bucket_ms,
            attempts: count(&mut attempts.iter().copied()),
            retries: count(&mut calls.iter().flat_map(Call::retries).map(|(_, retry)| retry)),
            succeeded: count(&mut attempts.iter().copied().filter(|attempt| attempt.succeeded())),
            marks: if attempts.len() <= MOST_MARKS {
                attempts.iter().map(mark).collect()
            } else {
                Vec::new()
            },
        }
    }
}
