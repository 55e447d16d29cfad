//! What a run gives back. A *request* is what a user asked for; an *attempt* is what reached a service.

use std::collections::BTreeMap;

choice! {
    /// How the run ended, judged by what callers see. Later ones are worse within each group.
    #[derive(Default)]
    pub enum Outcome {
        /// No harm.
        #[default]
        Healthy = "healthy",
        /// Harmed, and back to normal.
        Recovered = "recovered",
        /// Not back by the end of the run, but back later in a longer one.
        Draining = "draining",
        /// Even a longer run does not tell.
        Undecided = "undecided",
        /// The run ends inside a fault.
        FaultActive = "fault_active",
        /// The fault is gone and the storm feeds itself.
        Stuck = "stuck",
        /// In trouble even without any fault.
        Overloaded = "overloaded",
        /// Every batch item succeeded.
        Completed = "completed",
        /// Some did.
        Partial = "partial",
        /// None did.
        Failed = "failed",
    }
}

choice! {
    /// Why a request was given up.
    pub enum AbandonReason {
        /// Its attempts ran out.
        Exhausted = "attempts_exhausted",
        /// The policy does not retry that failure.
        NotRetryable = "not_retryable",
        Deadline = "deadline",
        Budget = "budget",
        BreakerOpen = "breaker_open",
        /// The library gives up on such a Retry-After.
        RetryAfter = "retry_after",
        ConcurrencyLimit = "concurrency_limit",
    }
}

choice! {
    /// A part of a rate limit.
    #[derive(Default)]
    pub enum LimitKind {
        #[default]
        Rps = "rps",
        RequestsPerMin = "requests_per_min",
        TokensPerMin = "tokens_per_min",
        RequestsPerDay = "requests_per_day",
        TokensPerDay = "tokens_per_day",
    }
}

choice! {
    #[derive(Default)]
    pub enum SpanKind {
        /// One run of a retry layer. Its children are inner calls or attempts, and waits.
        #[default]
        Call = "call",
        /// From sending to the reply or the timeout. Its children are what the service did.
        Attempt = "attempt",
        /// Backoff, or obeying a Retry-After.
        Wait = "wait",
        /// Held back by the client's own pacing or concurrency limit.
        Held = "held",
        /// In the service's queue. It can outlast its attempt.
        Queue = "queue",
        /// Holding a worker. It can outlast its attempt; its children are calls to deeper tiers.
        Work = "work",
    }
}

output! {
    pub struct Report {
        pub model_version: u32,
        pub seed: u32,
        /// With several clients, the worst.
        pub outcome: Outcome,
        /// From the end of the last fault until callers see normal service, which for `draining` is after
        /// `duration_s`. Null if they do not, or there is no fault.
        pub recovery_seconds: Option<f64>,
        /// How long the run was continued to settle its outcome; null if `duration_s` was enough.
        pub extended_duration_s: Option<f64>,
        pub requests: u64,
        pub succeeded: u64,
        pub abandoned: u64,
        pub unfinished: u64,
        /// 100 when there were no requests.
        pub success_percent: f64,
        /// Sent by clients.
        pub attempts: u64,
        /// The largest of the services'.
        pub amplification_factor: f64,
        pub peak_amplification: f64,
        pub peak_rps: u64,
        /// When the last request ended.
        pub finish_seconds: f64,
        pub latency_ms: Option<Latency>,
        pub abandon_latency_ms: Option<Latency>,
        pub cost_usd: f64,
        pub wasted_cost_usd: f64,
        pub services: BTreeMap<String, ServiceReport>,
        pub clients: BTreeMap<String, ClientReport>,
        pub timeline: Timeline,
        /// Empty unless the scenario has `trace`.
        pub trace: Vec<TracedRequest>,
    }

    /// Of whole requests, within 1%.
    #[derive(Copy)]
    pub struct Latency {
        pub mean: f64,
        pub p50: f64,
        pub p95: f64,
        pub p99: f64,
        pub max: f64,
    }

    pub struct ServiceReport {
        /// Those that the cache answered included.
        pub attempts: u64,
        /// Refused on arrival, by a fault, the rate limit or the queue.
        pub rejected: u64,
        /// Worked on to the end, whatever the answer.
        pub completed: u64,
        /// Completed after the caller left.
        pub wasted: u64,
        /// Completed while the caller waited, and answered with a failure.
        pub failed: u64,
        /// Skipped as expired, cancelled, or lost in a restart.
        pub dropped: u64,
        /// One request applied again.
        pub duplicates: u64,
        pub cache_hits: u64,
        pub peak_queue: u64,
        /// Attempts ÷ (requests sent × the call paths that lead here).
        pub amplification_factor: f64,
        /// The load over the worst three seconds, or as many more as hold thirty requests, ÷ the load without retries.
        pub peak_amplification: f64,
        /// Most attempts in one whole second of the timeline.
        pub peak_rps: u64,
        pub cost_usd: f64,
        pub wasted_cost_usd: f64,
        /// 429s, by the part of the rate limit that asked for the longest wait.
        pub rate_limited: BTreeMap<LimitKind, u64>,
        /// The part that refused most; null if none did.
        pub binding_limit: Option<LimitKind>,
        /// The part of its rate limit that steady traffic uses most of; null without one.
        pub limit_demand: Option<LimitDemand>,
    }

    /// First attempts from open traffic and fleets, against what a limit admits once its initial allowance is spent.
    #[derive(Copy)]
    pub struct LimitDemand {
        pub limit: LimitKind,
        pub demand_rps: f64,
        pub sustained_rps: f64,
    }

    pub struct ClientReport {
        pub outcome: Outcome,
        pub recovery_seconds: Option<f64>,
        pub requests: u64,
        pub succeeded: u64,
        pub abandoned: u64,
        pub unfinished: u64,
        pub success_percent: f64,
        pub attempts: u64,
        /// Its attempts ÷ its requests.
        pub amplification_factor: f64,
        pub finish_seconds: f64,
        pub latency_ms: Option<Latency>,
        pub abandon_latency_ms: Option<Latency>,
        pub abandon_reasons: BTreeMap<AbandonReason, u64>,
        /// Summed over the requests that were sent, once each.
        pub input_tokens: u64,
        pub output_tokens: u64,
    }

    /// Equal-length series, one value a bucket. Counts are per bucket, at the time that each thing happened.
    pub struct Timeline {
        pub bucket_ms: u64,
        /// Where the last bucket ends, which can cut it short.
        pub end_s: f64,
        pub requests: Vec<u64>,
        pub attempts: Vec<u64>,
        pub succeeded: Vec<u64>,
        pub abandoned: Vec<u64>,
        pub services: BTreeMap<String, ServiceTimeline>,
        pub clients: BTreeMap<String, ClientTimeline>,
    }

    pub struct ServiceTimeline {
        /// Attempts that no layer or tier repeated, less cache hits.
        pub first_attempts: Vec<u64>,
        /// The other attempts, hedges included, less cache hits.
        pub retries: Vec<u64>,
        pub cache_hits: Vec<u64>,
        pub rejected: Vec<u64>,
        /// Answered with a success while the caller still waited.
        pub useful: Vec<u64>,
        /// Worked on, and answered with a failure while the caller still waited.
        pub failed: Vec<u64>,
        pub wasted: Vec<u64>,
        pub dropped: Vec<u64>,
        /// Waiting, at the end of the bucket.
        pub queue: Vec<u64>,
        /// The longest wait that ended in the bucket, or of the attempt next in line.
        pub queue_wait_ms: Vec<f64>,
        /// Workers in use, at the end of the bucket.
        pub busy: Vec<u64>,
        pub replicas: Vec<u64>,
        /// Attempts a second that it could serve then, faults included; null where nothing limits it.
        /// It takes mean work and token counts, and the time that its calls take when all is well.
        pub capacity_rps: Vec<Option<f64>>,
        /// Each of its `calls` layers that has a budget or breaker.
        pub guards: Vec<GuardTimeline>,
    }

    pub struct ClientTimeline {
        pub requests: Vec<u64>,
        pub attempts: Vec<u64>,
        pub retries: Vec<u64>,
        pub succeeded: Vec<u64>,
        pub abandoned: Vec<u64>,
        /// Requests under way, at the end of the bucket.
        pub under_way: Vec<u64>,
        /// Of the requests that succeeded in the bucket; null if none did.
        pub latency_mean_ms: Vec<Option<f64>>,
        pub latency_max_ms: Vec<Option<f64>>,
        /// Each of its layers that has a budget or breaker.
        pub guards: Vec<GuardTimeline>,
    }

    /// Averaged over up to 64 instances, at the end of each bucket.
    pub struct GuardTimeline {
        /// The layer's dotted path.
        pub path: String,
        /// The share of the allowance for retries that is left.
        pub budget_percent: Option<Vec<f64>>,
        /// The share of instances whose breaker is open or half-open.
        pub breaker_open_percent: Option<Vec<f64>>,
    }

    pub struct TracedRequest {
        pub client: String,
        /// The first is the request itself. A parent comes before its children.
        pub spans: Vec<Span>,
        /// It had more spans than are kept.
        pub truncated: bool,
    }

    pub struct Span {
        pub kind: SpanKind,
        /// An index into the request's spans.
        pub parent: Option<u32>,
        /// The client or service that is calling.
        pub from: String,
        /// The service that it calls.
        pub to: String,
        /// The retry layer, from 0 for the outermost.
        pub layer: u32,
        pub start_ms: f64,
        /// Null if the run ended first.
        pub end_ms: Option<f64>,
        /// `ok`, a status, `quota`, `timeout`, `reset`, `cancelled`, `dropped` or `wasted`; for a call that
        /// was given up, the reason. Null for waits.
        pub result: Option<String>,
        /// The Retry-After that an attempt got.
        pub hint_ms: Option<f64>,
        /// Whether it repeats an earlier attempt of any layer or tier.
        pub retry: bool,
    }
}
