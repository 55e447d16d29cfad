use super::{Method, Retry};
use crate::limits::{MILLISECONDS, RPS, SECONDS};

section! {
    /// An attempt meets, in order: the cache, faults, the rate limit, a worker or the queue, work, then `calls`.
    pub struct Service {
        /// Attempts that each replica works on at once. Absent: unlimited.
        workers: Option<u32> [1, 1e9],
        /// How long an attempt takes. Absent: no time.
        work: Option<Work>,
        /// Attempts that may wait at each replica; one more gets 503. Absent: unlimited.
        queue_size: Option<u32>,
        /// Which waiting attempt goes next. Default `fifo`.
        queue_order: Option<QueueOrder>,
        /// `adaptive_lifo` serves the newest while the oldest has waited this long. Default 100.
        lifo_after_ms: Option<f64> [0, MILLISECONDS],
        /// Skips, at no cost, a queued attempt whose caller has left.
        drop_expired: Option<bool>,
        /// Also skips one whose caller will leave within this time. It implies `drop_expired`.
        min_time_left_ms: Option<f64> [0, MILLISECONDS],
        /// Stops an attempt, queued or running, the moment that its caller leaves.
        cancel_abandoned: Option<bool>,
        /// Refuses a retry with 503 when no worker is free and this many attempts wait.
        shed_retries_at_queue: Option<u32>,
        /// Work takes longer as more runs at once.
        slowdown: Option<Slowdown>,
        /// The time that every reply takes, refusals too. Default 1.
        rtt_ms: Option<f64> [0, MILLISECONDS],
        /// Copies, each with its own workers and queue. Default 1.
        replicas: Option<u32> [1, 10_000],
        /// How an attempt picks a replica. Default `round_robin`.
        balance: Option<Balance>,
        /// Adds and removes replicas as utilisation changes.
        autoscale: Option<Autoscale>,
        /// Refuses with 429. Shared by the replicas.
        rate_limit: Option<RateLimit>,
        /// Billed for each attempt worked on.
        price: Option<Price>,
        /// Optimistic locking: 409 if another attempt succeeded while this one worked.
        contention: Option<bool>,
        /// Answers some attempts before they reach the service.
        cache: Option<Cache>,
        /// What it calls after its own work, holding the worker. A failed call makes it answer 503.
        calls: Vec<Call>,
        /// Makes its calls all at once, and answers when the last has ended.
        parallel_calls: Option<bool>,
        /// Its calls end when its own caller's time is up.
        propagate_deadline: Option<bool>,
    }
}

section! {
    pub struct Work {
        /// Default `fixed`.
        dist: Option<Distribution>,
        /// For `fixed` and `exponential`.
        mean_ms: Option<f64> [0, MILLISECONDS],
        /// For `lognormal`.
        median_ms: Option<f64> [0.000_001, MILLISECONDS],
        /// For `lognormal`: the 99th percentile.
        p99_ms: Option<f64> [0.000_001, MILLISECONDS],
        /// Added for each output token of the request.
        per_output_token_ms: Option<f64> [0, 1e6],
    }
}

choice! {
    pub enum Distribution {
        Fixed = "fixed",
        Exponential = "exponential",
        Lognormal = "lognormal",
    }
}

choice! {
    pub enum QueueOrder {
        /// Oldest first.
        Fifo = "fifo",
        /// Newest first.
        Lifo = "lifo",
        /// Oldest first until a backlog forms, then newest first.
        AdaptiveLifo = "adaptive_lifo",
    }
}

choice! {
    pub enum Balance {
        RoundRobin = "round_robin",
        Random = "random",
        LeastLoaded = "least_loaded",
    }
}

section! {
    /// Fixed when an attempt's work starts, from the attempts then running on its replica.
    pub struct Slowdown {
        /// Attempts that run at full speed. Default 1.
        above_concurrency: Option<u32>,
        /// How much longer work takes for each attempt beyond that.
        percent_each: Option<f64> [0, 10_000],
    }
}

section! {
    /// Aims for replicas × utilisation ÷ target, rounded up, as Kubernetes does.
    pub struct Autoscale {
        /// Default `replicas`.
        min_replicas: Option<u32> [1, 10_000],
        /// The most that it may run.
        max_replicas: Option<u32> [1, 10_000],
        /// The share of workers that it wants busy. Default 70.
        target_percent: Option<f64> [1, 100],
        /// How often it looks. Default 15.
        every_s: Option<f64> [0.1, SECONDS],
        /// How long a new replica takes to start. Default 60.
        delay_s: Option<f64> [0, SECONDS],
        /// How long fewer must suffice before it removes any. Default `delay_s`.
        down_delay_s: Option<f64> [0, SECONDS],
    }
}

section! {
    /// An attempt must fit every limit that is set.
    pub struct RateLimit {
        /// Requests a second: a bucket, or with `window_ms` a fixed window.
        rps: Option<f64> [0, RPS],
        /// The size of that bucket. Default: one second's worth.
        burst: Option<f64> [1, 1e12],
        /// The length of a fixed window.
        window_ms: Option<f64> [0.001, MILLISECONDS],
        /// A bucket that holds one minute and refills smoothly.
        requests_per_min: Option<f64> [0, 1e12],
        /// The same for input plus output tokens.
        tokens_per_min: Option<f64> [0, 1e15],
        /// How much of `requests_per_min` is gone at the start. Default 0.
        requests_used: Option<f64> [0, 1e12],
        /// How much of `tokens_per_min` is gone at the start. Default 0.
        tokens_used: Option<f64> [0, 1e15],
        /// A quota that resets every 24 hours. Policies know its 429 as `quota`.
        requests_per_day: Option<f64> [0, 1e15],
        /// The same for tokens.
        tokens_per_day: Option<f64> [0, 1e15],
        /// Charges a request's `max_tokens` in place of its real output.
        reserve_max_tokens: Option<bool>,
        /// A refused attempt still uses up a request.
        count_refused: Option<bool>,
        /// Sends the exact wait until the attempt would fit.
        retry_after: Option<bool>,
    }
}

section! {
    pub struct Price {
        /// Dollars for a million input tokens. Default 0.
        input_per_mtok: Option<f64> [0, 1e9],
        /// Dollars for a million output tokens. Default 0.
        output_per_mtok: Option<f64> [0, 1e9],
    }
}

section! {
    /// It starts warm. Only a success that reaches its caller refills an entry.
    pub struct Cache {
        /// The share of requests that ask for something it can hold. Default 90.
        hit_percent: Option<f64> [0, 100],
        /// The different things they ask for, all equally popular. Default 10,000.
        entries: Option<u32> [1, 1e6],
        /// How long an entry lasts. Absent: for ever.
        ttl_s: Option<f64> [0.001, SECONDS],
    }
}

impl Cache {
    pub(crate) fn get_entry_count(&self) -> u32 {
        self.entries.unwrap_or(10_000)
    }
}

section! {
    pub struct Call {
        /// The service called.
        target: Option<String>,
        /// Some libraries do not retry a POST. Default `get`.
        method: Option<Method>,
        /// As for a client. Each replica keeps its own budgets and breakers.
        retry: Option<Retry>,
    }
}
