//! The nearest policy that each client library's options can give.

use retry_storm_engine::BackoffPolicy;
use retry_storm_engine::scenario::{
    Breaker, DeadlineMode, HintResponse, Limit, Method, Pacing, Policy, RetryAfter,
};

use super::codes::{self, triggers};
use super::wanted::{DAY_MS, Wanted, limit};

/// The OpenAI, Anthropic and AWS SDKs take a count and a timeout; the rest is built in.
pub(super) fn sdk(wanted: &Wanted, profile: &str) -> Policy {
    Policy {
        profile: wanted.own_profile.clone().or(Some(profile.into())),
        max_attempts: wanted.attempts_up_to(u32::MAX),
        // Lifting an SDK's own timeout would only do harm.
        timeout_ms: wanted.timeout_ms.usual().map(Limit::Usual),
        ..Policy::default()
    }
}

/// Its waits add up, and the exported function reads Retry-After. It cannot interrupt an attempt, so the
/// timeout is that of the client that it wraps.
pub(super) fn tenacity(wanted: &Wanted) -> Policy {
    let own = &wanted.policy;
    let is_plain_jitter = wanted.scale == (0.0, 1.0);
    let caps_last = own.cap_after_jitter == Some(true) && wanted.scale == (1.0, 1.0);
    Policy {
        profile: Some("tenacity".into()),
        max_attempts: own.max_attempts,
        backoff: Some(if is_plain_jitter { BackoffPolicy::FullJitter } else { BackoffPolicy::Exponential }),
        base_ms: Some(wanted.base_ms),
        factor: Some(wanted.factor),
        cap_ms: limit(wanted.cap_ms),
        jitter_low_percent: (!is_plain_jitter).then_some(wanted.scale.0 * 100.0),
        jitter_high_percent: (!is_plain_jitter).then_some(wanted.scale.1 * 100.0),
        jitter_from_ms: own.jitter_from_ms.filter(|_| is_plain_jitter),
        jitter_add_ms: own.jitter_add_ms,
        cap_after_jitter: Some(caps_last),
        retry_on: Some(triggers(&wanted.words)),
        retry_after: own.retry_after,
        retry_after_jitter_percent: own.retry_after_jitter_percent,
        timeout_ms: Some(wanted.timeout_ms),
        deadline_ms: Some(wanted.deadline_ms),
        deadline_mode: Some(DeadlineMode::Skip),
        ..Policy::default()
    }
}

/// The first retry never waits; later ones double, with added jitter under the cap.
pub(super) fn urllib3(wanted: &Wanted) -> Policy {
    let add_ms = wanted.add_ms + wanted.base_ms * (wanted.scale.1 - wanted.scale.0);
    let is_capped_last = wanted.policy.cap_after_jitter == Some(true) && wanted.factor > 1.0;
    // Read errors are one option, covering both.
    let unanswered =
        ["timeout", "reset"].iter().any(|word| wanted.retries(word)).then_some(["timeout", "reset"]);
    let retry_on =
        triggers(wanted.statuses().iter().map(String::as_str).chain(unanswered.into_iter().flatten()));
    let resends_post = wanted.method == Method::Post && !retry_on.is_empty();
    let is_hinted = wanted.reads_retry_after() && wanted.policy.max_attempts.and_then(Limit::usual).is_some();
    Policy {
        profile: Some("urllib3".into()),
        max_attempts: wanted.policy.max_attempts,
        base_ms: Some(wanted.base_ms),
        cap_ms: Some(Limit::Usual(wanted.stated_cap_ms() + if is_capped_last { 0.0 } else { add_ms })),
        jitter_add_ms: Some(add_ms),
        retry_on_post: resends_post.then(|| retry_on.clone()),
        retry_on: Some(retry_on),
        retry_if_hinted: (!is_hinted).then(Vec::new),
        retry_after: (!wanted.reads_retry_after()).then_some(RetryAfter::Ignore),
        timeout_ms: Some(wanted.timeout_ms),
        ..Policy::default()
    }
}

/// The bounds here are the ones that Polly's options validate.
pub(super) fn polly(wanted: &Wanted) -> Policy {
    let own = &wanted.policy;
    let hedge = own.hedge.clone();
    let is_constant_jitter = wanted.factor == 1.0 && wanted.has_jitter() && hedge.is_none();
    let reads_header = wanted.reads_retry_after() && hedge.is_none();
    let timeout = |ms: Limit<f64>| limit(ms.usual().map(|ms| ms.clamp(10.0, DAY_MS)));
    let words = wanted.words.iter().flat_map(|word| match word.as_str() {
        "any" => vec!["4xx", "5xx", "timeout", "reset"],
        word => vec![word],
    });
    Policy {
        max_attempts: if hedge.is_some() { wanted.attempts_up_to(11) } else { own.max_attempts },
        backoff: Some(match (wanted.factor > 1.0, wanted.has_jitter()) {
            _ if hedge.is_some() => BackoffPolicy::Immediate,
            (false, _) => BackoffPolicy::Fixed,
            (true, false) => BackoffPolicy::Exponential,
            (true, true) => BackoffPolicy::PollyJitter,
        }),
        base_ms: Some(wanted.base_ms.min(DAY_MS)),
        cap_ms: limit(wanted.cap_ms.filter(|_| wanted.factor > 1.0).map(|cap| cap.min(DAY_MS))),
        jitter_low_percent: is_constant_jitter.then_some(75.0),
        jitter_high_percent: is_constant_jitter.then_some(125.0),
        retry_on: Some(triggers(words)),
        retry_after: Some(if reads_header { RetryAfter::Exact } else { RetryAfter::Ignore }),
        retry_after_fraction: Some(HintResponse::Backoff),
        timeout_ms: timeout(wanted.timeout_ms),
        deadline_ms: timeout(wanted.deadline_ms),
        breaker: wanted.breaker().map(|breaker| Breaker {
            min_calls: breaker.min_calls.map(|calls| calls.max(2)),
            window_s: Some(breaker.window_s.unwrap_or(30.0).clamp(0.5, DAY_MS / 1e3)),
            window_calls: None,
            open_s: breaker.open_s.map(|open_s| open_s.clamp(0.5, DAY_MS / 1e3)),
            probes: Some(1),
            ..breaker
        }),
        hedge,
        pacing: request_pacing(wanted),
        concurrency_limit: own.concurrency_limit.clone(),
        ..Policy::default()
    }
}

/// Its jitter is symmetric about the wait, by less than the whole of it, and its cap comes last.
pub(super) fn resilience4j(wanted: &Wanted) -> Policy {
    let (low, high) = wanted.scale;
    let grows = wanted.factor > 1.0 && wanted.base_ms > 0.0;
    let spread = (high - low + wanted.add_ms / wanted.base_ms.max(1.0)) / 2.0;
    let spread_percent = (100.0 * spread / (low + spread).max(1e-9)).round().min(99.0);
    let middle_ms = (wanted.base_ms * (low + high) / 2.0 + wanted.add_ms / 2.0).round();
    let is_jittered = spread_percent > 0.0 && middle_ms >= 1.0;
    let named = codes::JAVA.iter().flat_map(|(_, words)| words.iter()).filter(|word| wanted.retries(word));
    let is_covered =
        |word: &&&str| word.parse::<u32>().is_ok() && wanted.retries(&format!("{}xx", &word[..1]));
    let retry_on = (wanted.words != ["any"]).then(|| triggers(named.filter(|word| !is_covered(word))));
    Policy {
        profile: Some("resilience4j".into()),
        // An empty list of exceptions would mean all of them.
        max_attempts: wanted.attempts_up_to(if retry_on == Some(Vec::new()) { 1 } else { u32::MAX }),
        backoff: Some(if grows { BackoffPolicy::Exponential } else { BackoffPolicy::Fixed }),
        base_ms: Some(if grows { middle_ms.max(1.0) } else { middle_ms }),
        factor: Some(wanted.factor),
        cap_ms: limit(wanted.cap_ms.filter(|_| grows).map(|cap| cap.round().max(1.0))),
        cap_after_jitter: Some(true),
        jitter_low_percent: is_jittered.then_some(100.0 - spread_percent),
        jitter_high_percent: is_jittered.then_some(100.0 + spread_percent),
        retry_on,
        timeout_ms: limit(wanted.timeout_ms.usual().map(f64::ceil)),
        breaker: wanted
            .breaker()
            .map(|breaker| Breaker { window_s: breaker.window_s.map(f64::ceil), ..breaker }),
        pacing: request_pacing(wanted),
        ..Policy::default()
    }
}

fn request_pacing(wanted: &Wanted) -> Option<Pacing> {
    let pacing = wanted.policy.pacing.as_ref()?;
    Some(Pacing {
        rps: Some(pacing.rps?),
        burst: Some(pacing.burst.unwrap_or(1.0).floor()),
        tokens_per_min: None,
    })
}
