//! What `probe` makes of a reply: its hints, and a schedule that respects them.

use std::time::Duration;

use hyper::{HeaderMap, StatusCode};
use retry_storm_analysis::words;
use retry_storm_engine::policy::{Decision, Failure, Hint, RetryPolicy, RetryState};
use retry_storm_engine::scenario::{Limit, Method, Policy, RetryAfter};
use retry_storm_engine::time::Time;
use retry_storm_formats::headers::{Allowance, Counted, Hints, date_unix};
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Serialize)]
pub struct Reading {
    status: u16,
    pub latency_s: f64,
    /// The header as it came.
    retry_after: Option<String>,
    /// `seconds`, `date` or `milliseconds`.
    retry_after_form: Option<&'static str>,
    retry_after_s: Option<f64>,
    limits: Vec<Value>,
    warnings: Vec<String>,
    /// Null, with an empty schedule, if there is nothing to retry.
    policy: Option<Policy>,
    schedule: Vec<Wait>,
}

#[derive(Serialize)]
struct Wait {
    attempt: u32,
    shortest_s: f64,
    longest_s: f64,
}

fn noun(counted: Counted) -> &'static str {
    match counted {
        Counted::Requests | Counted::Unnamed => "requests",
        Counted::Tokens => "tokens",
        Counted::InputTokens => "input tokens",
        Counted::OutputTokens => "output tokens",
    }
}

/// Retry-After, or failing that the latest reset of a limit that has nothing left.
fn floor_s(hints: &Hints) -> Option<f64> {
    let spent = hints.limits.values().filter(|limit| limit.remaining == Some(0.0));
    hints.retry_after_s.or(spent.filter_map(|limit| limit.reset_s).reduce(f64::max))
}

/// The server's wait is a floor, and jitter goes on top of it.
fn respectful_policy() -> Policy {
    Policy {
        max_attempts: Some(Limit::Usual(5)),
        base_ms: Some(1000.0),
        retry_after: Some(RetryAfter::Floor),
        retry_after_jitter_percent: Some(20.0),
        ..Policy::default()
    }
}

fn schedule(failure: Failure, floor_s: Option<f64>) -> Vec<Wait> {
    let policy = RetryPolicy::new(&respectful_policy(), Method::Get);
    let hint = floor_s.map_or(Hint::NONE, |wait_s| Hint::stated(Time::from_seconds(wait_s)));
    let wait_s = |attempts: u32, draw: f64| {
        let mut state = RetryState::default();
        state.attempts = attempts;
        match policy.decide(&mut state, failure, hint, Time::ZERO, || draw) {
            Decision::RetryAfter(wait) => Some(wait.seconds()),
            _ => None,
        }
    };
    (1..)
        .map_while(|made| {
            Some(Wait { attempt: made + 1, shortest_s: wait_s(made, 0.0)?, longest_s: wait_s(made, 1.0)? })
        })
        .collect()
}

impl Reading {
    pub fn new(status: StatusCode, headers: &HeaderMap, hints: &Hints, latency: Duration) -> Self {
        let text = |name: &str| {
            headers
                .get(name)
                .map(|value| String::from_utf8_lossy(value.as_bytes()).chars().take(60).collect::<String>())
        };
        let form = match text("retry-after") {
            _ if headers.contains_key("retry-after-ms") => "milliseconds",
            Some(value) if date_unix(&value).is_some() => "date",
            _ => "seconds",
        };
        let floor_s = floor_s(hints);
        // Some APIs throttle with 403, and a reply that names a wait invites a retry whatever its status.
        let failure = Failure::from_status(status.as_u16().into());
        let is_invited =
            hints.retry_after_s.is_some() || (status == StatusCode::FORBIDDEN && floor_s.is_some());
        let failure = failure.map(|failure| {
            if is_invited || status == StatusCode::REQUEST_TIMEOUT { Failure::THROTTLED } else { failure }
        });
        let schedule = failure.map_or(Vec::new(), |failure| schedule(failure, floor_s));
        let limit = |(counted, Allowance { limit, remaining, reset_s }): (&Counted, &Allowance)| json!({"counts": noun(*counted), "limit": limit, "remaining": remaining, "reset_s": reset_s});
        Self {
            status: status.as_u16(),
            latency_s: latency.as_secs_f64(),
            retry_after: text("retry-after"),
            retry_after_form: hints.retry_after_s.map(|_| form),
            retry_after_s: hints.retry_after_s,
            limits: hints.limits.iter().map(limit).collect(),
            warnings: hints.warnings.clone(),
            policy: (!schedule.is_empty()).then(respectful_policy),
            schedule,
        }
    }

    pub fn lines(&self, headers: &HeaderMap, hints: &Hints) -> Vec<String> {
        let seconds = |seconds: f64| format!("{} s", (seconds * 1e3).round() / 1e3);
        let given = self.retry_after.as_deref().unwrap_or("none");
        let mut lines = vec![match self.retry_after_form.zip(self.retry_after_s.map(seconds)) {
            Some(("date", wait)) => {
                let clock = if headers.contains_key("date") {
                    "the reply's own Date"
                } else {
                    "this machine's clock"
                };
                format!("Retry-After: {given}, a date: wait {wait}, measured from {clock}")
            }
            Some(("seconds", wait)) => format!("Retry-After: {given}, in seconds: wait {wait}"),
            Some((_, wait)) => {
                format!("Retry-After: {given}, and retry-after-ms, which is finer: wait {wait}")
            }
            None => format!("Retry-After: {given}"),
        }];
        for (counted, limit) in &hints.limits {
            let parts = [
                limit.limit.map(|limit| format!("{} allowed", words::number(limit))),
                limit.remaining.map(|remaining| format!("{} left", words::number(remaining))),
                limit.reset_s.map(|reset_s| format!("resets in {}", seconds(reset_s))),
            ];
            lines.push(format!(
                "Rate limit on {}: {}",
                noun(*counted),
                parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
            ));
        }
        lines.extend(self.warnings.iter().map(|warning| format!("Warning: {warning}")));
        lines.push(String::new());
        let floor = floor_s(hints).map(seconds);
        if self.schedule.is_empty() {
            lines.push(match (self.status, floor) {
                (400.., _) => "Do not retry: this status will not change by waiting.".into(),
                (300.., _) => {
                    "A redirect, which was not followed. Probe the address that it leads to.".into()
                }
                (_, Some(floor)) => format!("Nothing to retry, but wait {floor} before the next request."),
                _ => "Nothing to retry.".into(),
            });
            return lines;
        }
        lines.push(match floor {
            Some(floor) => format!("A schedule that respects this, if each reply asks for {floor} again:"),
            None => "The reply names no wait, so back off with full jitter:".into(),
        });
        let row = |wait: &Wait| {
            format!(
                "  attempt {}: wait {} to {}",
                wait.attempt,
                seconds(wait.shortest_s),
                seconds(wait.longest_s)
            )
        };
        lines.extend(self.schedule.iter().map(row));
        lines.push(format!("As a policy: {}", json!(self.policy).to_string().replace(".0", "")));
        lines
    }
}
