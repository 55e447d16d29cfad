//! One layer in words. Two policies that behave alike read alike, so exports compare these.

use retry_storm_engine::policy::{Failure, Hint, RetryPolicy};
use retry_storm_engine::scenario::{
    Breaker, BreakerMode, Budget, BudgetKind, DeadlineMode, Either, HintResponse, Limit, Method, Policy,
    RetryAfter, Trigger, WhenFull,
};
use retry_storm_engine::time::Time;

use super::range_text;
use super::walk::{Layer, Server, extreme_walks};
use crate::words::{count, list, milliseconds, number, rate, seconds};

pub(super) const NONE: &str = "none";
/// Waits are compared this far, by when any real cap has been reached.
const COMPARED_ATTEMPTS: u32 = 24;
const LISTED_WAITS: usize = 5;
/// A limit on Retry-After past this is no limit in practice.
const LONG_WAIT_S: f64 = 4.0 * 3600.0;

answer! {
    pub struct Fact {
        /// The policy key that it is mainly about.
        pub key: String,
        pub text: String,
    }
}

/// Every aspect of the policy, `none` for those it lacks, and always in the same order.
pub fn facts(policy: &Policy, method: Method) -> Vec<Fact> {
    facts_over(policy, method, u32::MAX)
}

/// The same, with waits described only as far as `attempts`.
pub(crate) fn facts_over(policy: &Policy, method: Method, attempts: u32) -> Vec<Fact> {
    let Layer { settings, rules } = Layer::new(policy, method);
    let attempts = attempts.min(rules.max_attempts.unwrap_or(u32::MAX));
    let if_retrying = |text: String| (attempts > 1).then_some(text);
    let limit = |time: Time| (time < Time::NEVER).then(|| milliseconds(time.ms()));
    let deadline = match settings.deadline_mode {
        Some(DeadlineMode::Skip) => {
            limit(rules.last_start).map(|time| format!("{time}, checked only between attempts"))
        }
        _ => limit(rules.deadline),
    };
    let pacing = settings.pacing.as_ref().map(|pacing| {
        let requests = pacing
            .rps
            .map(|rps| format!("{} in bursts of {}", rate(rps), number(pacing.burst.unwrap_or(1.0))));
        let tokens = pacing.tokens_per_min.map(|tokens| format!("{} tokens a minute", number(tokens)));
        list(&requests.into_iter().chain(tokens).collect::<Vec<_>>())
    });
    let concurrency = settings.concurrency_limit.as_ref().map(|limit| {
        let more = if limit.when_full == Some(WhenFull::Reject) { "are refused" } else { "wait" };
        format!("{} at once; more {more}", count(limit.max.unwrap_or(0).into(), "call"))
    });
    let hedge = settings.hedge.as_ref().and_then(|hedge| hedge.delay_ms);
    [
        ("max_attempts", Some(rules.max_attempts.map_or("unlimited".into(), |most| number(most.into())))),
        ("retry_on", if_retrying(retry_on_text(&rules))),
        ("backoff", if_retrying(waits_text(&settings, attempts))),
        ("sleep_after_last", (settings.sleep_after_last == Some(true)).then(|| "one more wait".into())),
        ("retry_after", if_retrying(retry_after_text(&settings))),
        ("timeout_ms", limit(rules.timeout)),
        ("deadline_ms", deadline),
        ("budget", settings.budget.as_ref().and_then(budget_text).and_then(if_retrying)),
        ("breaker", settings.breaker.as_ref().and_then(breaker_text)),
        ("hedge", hedge.and_then(|delay| if_retrying(format!("another copy every {}", milliseconds(delay))))),
        ("pacing", pacing),
        ("concurrency_limit", concurrency),
        ("idempotency_key", has_key(&settings).then(|| "sent".into())),
    ]
    .map(|(key, text)| Fact { key: key.into(), text: text.unwrap_or(NONE.into()) })
    .into()
}

pub(super) fn has_key(policy: &Policy) -> bool {
    !matches!(policy.idempotency_key, None | Some(Either::Usual(false)))
}

/// Whether something limits its retries when many calls fail together.
pub(super) fn has_brake(policy: &Policy) -> bool {
    policy.budget.as_ref().and_then(budget_text).or(policy.breaker.as_ref().and_then(breaker_text)).is_some()
}

/// What it retries, in the fewest of `retry_on`'s words that say so.
pub(crate) fn retried(rules: &RetryPolicy, hint: Hint) -> Vec<String> {
    if rules.retries(Failure::UNSENT, hint) && (400..600).all(|status| is_retried(rules, status, hint)) {
        return vec!["any".into()];
    }
    let mut words = Vec::new();
    for class in [4, 5] {
        let statuses = (class * 100..class * 100 + 100).filter(|status| is_retried(rules, *status, hint));
        match statuses.map(|status| status.to_string()).collect::<Vec<_>>() {
            all if all.len() == 100 => words.push(format!("{class}xx")),
            some => words.extend(some),
        }
    }
    let unanswered =
        [Failure::TIMEOUT, Failure::RESET].into_iter().filter(|failure| rules.retries(*failure, hint));
    words.into_iter().chain(unanswered.map(|failure| failure.to_string())).collect()
}

fn is_retried(rules: &RetryPolicy, status: u32, hint: Hint) -> bool {
    Failure::from_status(status).is_some_and(|failure| rules.retries(failure, hint))
}

fn retry_on_text(rules: &RetryPolicy) -> String {
    let mut words = retried(rules, Hint::NONE);
    let mut if_hinted = retried(rules, Hint::stated(Time::SECOND));
    if_hinted.retain(|word| !words.contains(word));
    for class in [4, 5] {
        let is_member = |word: &String| word.parse::<u32>().is_ok_and(|status| status / 100 == class);
        if let Some(first) = words
            .iter()
            .position(is_member)
            .filter(|_| words.iter().filter(|word| is_member(word)).count() > 50)
        {
            let missing =
                (class * 100..class * 100 + 100).filter(|status| !is_retried(rules, *status, Hint::NONE));
            let missing: Vec<String> = missing.map(|status| status.to_string()).collect();
            words.retain(|word| !is_member(word));
            words.insert(first, format!("{class}xx but {}", missing.join("/")));
        }
    }
    if rules.retries(Failure::THROTTLED, Hint::NONE) && !rules.retries(Failure::QUOTA, Hint::NONE) {
        words.push("but not a daily quota".into());
    }
    let always = if words.is_empty() { "nothing".into() } else { words.join(", ") };
    if if_hinted.is_empty() { always } else { format!("{always}; {} with a Retry-After", list(&if_hinted)) }
}

fn waits_text(policy: &Policy, attempts: u32) -> String {
    let schedule_only = Policy {
        max_attempts: Some(Limit::Usual(attempts.min(COMPARED_ATTEMPTS))),
        retry_on: Some(vec![Trigger::Usual("any".into())]),
        never_retry_on: Some(Vec::new()),
        deadline_ms: None,
        timeout_ms: None,
        hedge: None,
        profile: None,
        ..policy.clone()
    };
    let layers = [Layer::new(&schedule_only, Method::Get)];
    let [usual, throttled] = [Failure::UNAVAILABLE, Failure::THROTTLED].map(|failure| {
        let walks = extreme_walks(&layers, Server { failure, hint: Hint::NONE, is_slow: false }, usize::MAX);
        let range = |index: usize| {
            let waits = walks.iter().filter_map(|walk| walk.attempts.get(index)).map(|attempt| attempt.wait);
            Some(range_text(waits.clone().min()?.seconds(), waits.max()?.seconds()))
        };
        let mut waits: Vec<String> = (1..).map_while(range).collect();
        let written = waits.len();
        while matches!(&waits[..], [.., before, last] if before == last) {
            waits.pop();
        }
        let tail = if waits.len() < written { " each time" } else { "" };
        if waits.len() > LISTED_WAITS {
            waits.splice(LISTED_WAITS - 2..waits.len() - 1, ["…".into()]);
        }
        format!("{}{tail}", waits.join(", "))
    });
    if usual == throttled { usual } else { format!("{usual}; after a 429, {throttled}") }
}

fn retry_after_text(policy: &Policy) -> String {
    let mut text = String::from(match policy.retry_after.unwrap_or(RetryAfter::Floor) {
        RetryAfter::Ignore => return "ignored".into(),
        RetryAfter::Floor => "the longer of it and the backoff",
        RetryAfter::Exact => "in place of the backoff",
        RetryAfter::Ceiling => "the shorter of it and the backoff",
    });
    if let Some(stretch) = policy.retry_after_jitter_percent.filter(|stretch| *stretch > 0.0) {
        text += &format!(", plus up to {}%", number(stretch));
    }
    if let Some(statuses) = &policy.retry_after_on {
        let word = |trigger: &Trigger| match trigger {
            Trigger::Usual(word) => word.clone(),
            Trigger::Other(status) => status.to_string(),
        };
        text += &format!(", on {} only", list(&statuses.iter().map(word).collect::<Vec<_>>()));
    }
    if let Some((longest_s, response)) = hint_limit(policy) {
        text += &format!("; above {}, it {response}", seconds(longest_s));
    }
    text
}

/// The longest Retry-After that is obeyed, if a server might pass it, and what happens then.
pub(super) fn hint_limit(policy: &Policy) -> Option<(f64, &'static str)> {
    let timeout_ms =
        policy.timeout_ms.and_then(Limit::usual).filter(|_| policy.retry_after_max_is_timeout == Some(true));
    let longest_s = timeout_ms.map(|ms| ms / 1e3).or(policy.retry_after_max_s.and_then(Limit::usual))?;
    let response = match policy.retry_after_above_max.unwrap_or(HintResponse::Obey) {
        HintResponse::Obey => "waits only that long",
        HintResponse::Backoff => "ignores it and backs off",
        HintResponse::Now => "retries at once",
        HintResponse::Stop => "gives up",
    };
    (longest_s < LONG_WAIT_S).then_some((longest_s, response))
}

fn budget_text(budget: &Budget) -> Option<String> {
    let budget = budget.resolved();
    let of = |value: Option<f64>| number(value.unwrap_or(0.0));
    let (percent, min) = (of(budget.percent), of(budget.min.map(f64::from)));
    Some(match budget.kind? {
        BudgetKind::None => return None,
        BudgetKind::Tokens => {
            let throttled = budget.throttle_cost.map(|cost| format!(" ({} after a 429)", number(cost)));
            let earned = budget.request_credit.filter(|credit| *credit > 0.0);
            format!(
                "{} tokens; a retry costs {}{}, a success earns {}{}",
                of(budget.capacity),
                of(budget.retry_cost),
                throttled.unwrap_or_default(),
                of(budget.success_credit),
                earned.map_or(String::new(), |credit| format!(" and a request {}", number(credit)))
            )
        }
        BudgetKind::Ratio => {
            format!(
                "{percent}% of requests plus {} a second, over {} s",
                of(budget.min_per_s),
                of(budget.window_s)
            )
        }
        BudgetKind::Grpc => {
            format!(
                "gRPC's throttle of {} tokens; a success earns {}",
                of(budget.max_tokens),
                of(budget.token_ratio)
            )
        }
        BudgetKind::Concurrent if budget.percent == Some(0.0) => format!("{min} retries at once"),
        BudgetKind::Concurrent => {
            format!("{percent}% of the calls in flight, and at least {min} retries at once")
        }
    })
}

fn breaker_text(breaker: &Breaker) -> Option<String> {
    let breaker = breaker.resolved();
    let stops = match breaker.mode? {
        BreakerMode::Off => return None,
        BreakerMode::All => "opens",
        BreakerMode::RetriesOnly => "stops retries",
    };
    let window = match breaker.window_calls {
        Some(calls) => count(calls.into(), "attempt"),
        None => seconds(breaker.window_s?),
    };
    Some(format!(
        "{stops} for {} when {}% of at least {} fail in the last {window}, then sends {}",
        seconds(breaker.open_s?),
        number(breaker.failure_percent?),
        number(breaker.min_calls?.into()),
        count(breaker.probes?.into(), "probe")
    ))
}
