//! A gRPC service config, as proposal A6 defines its retries.

use retry_storm_analysis::support::codes::{self, triggers};
use retry_storm_engine::Problems;
use retry_storm_engine::scenario::{Budget, BudgetKind, Hedge, Limit, Policy, Trigger};

use super::node::{Node, Read};
use super::{Candidate, Finding, PER_INSTANCE, time_limit};
use crate::text::excerpt;

const MOST_ATTEMPTS: u32 = 5;
/// A config may give a code by its number, which is its index here.
const CODE_NAMES: &str = "OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS \
    PERMISSION_DENIED RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED INTERNAL \
    UNAVAILABLE DATA_LOSS UNAUTHENTICATED";

pub(super) fn candidates<'a>(documents: &[Node<'a>]) -> Vec<Candidate<'a>> {
    let mut found = Vec::new();
    for document in documents {
        document.walk(&mut |config| {
            let throttle = config.at("retryThrottling");
            found.extend(config.at("methodConfig").items().map(|method| Candidate {
                label: label(method),
                is_explicit: method.at("retryPolicy").or(method.at("hedgingPolicy")).exists(),
                translate: Box::new(move || translate(method, throttle)),
            }));
        });
    }
    found
}

fn label(method: Node) -> String {
    let name = |name: Node| {
        let parts = ["service", "method"]
            .iter()
            .filter_map(|key| name.at(key).text())
            .filter(|part| !part.is_empty());
        parts.collect::<Vec<_>>().join("/")
    };
    let names: Vec<String> = method.at("name").items().map(name).filter(|name| !name.is_empty()).collect();
    if names.is_empty() { "every method".into() } else { names.join(" ") }
}

fn translate(method: Node, throttle: Node) -> Read<Finding> {
    let mut finding = Finding::new("a gRPC service config");
    let (retry, hedging) = (method.at("retryPolicy"), method.at("hedgingPolicy"));
    let mut policy = Policy {
        profile: Some("grpc".into()),
        max_attempts: Some(Limit::Usual(1)),
        deadline_ms: method.duration_ms("timeout")?.and_then(time_limit),
        ..Policy::default()
    };
    if retry.exists() && hedging.exists() {
        return Err(Problems::one("hedgingPolicy", "gRPC does not allow it beside a retryPolicy"));
    }
    if retry.or(hedging).exists() {
        let attempts = required("maxAttempts", retry.or(hedging).count("maxAttempts")?)?;
        if attempts > MOST_ATTEMPTS {
            finding.note(format!("It asks for {attempts} attempts, but gRPC makes at most {MOST_ATTEMPTS}."));
        }
        policy.max_attempts = Some(Limit::Usual(attempts.clamp(1, MOST_ATTEMPTS)));
        let codes = retry.at("retryableStatusCodes").or(hedging.at("nonFatalStatusCodes"));
        policy.retry_on = Some(failures(&codes.words(), &mut finding)?);
        finding.note("A 503 or a reset stands for UNAVAILABLE, and Retry-After for gRPC's pushback.");
    }
    if retry.exists() {
        policy.base_ms = Some(required("initialBackoff", retry.duration_ms("initialBackoff")?)?);
        policy.cap_ms = Some(Limit::Usual(required("maxBackoff", retry.duration_ms("maxBackoff")?)?));
        let factor = required("backoffMultiplier", retry.number("backoffMultiplier")?)?;
        if factor < 1.0 {
            finding.leave_out("A backoffMultiplier below 1, which shrinks the waits; they are kept level.");
        }
        policy.factor = Some(factor.max(1.0));
        policy.timeout_ms = retry.duration_ms("perAttemptRecvTimeout")?.and_then(time_limit);
        if policy.timeout_ms.is_some() {
            policy.retry_on.get_or_insert_default().extend(triggers(["timeout"]));
        }
    } else if hedging.exists() {
        policy.hedge = Some(Hedge { delay_ms: Some(hedging.duration_ms("hedgingDelay")?.unwrap_or(0.0)) });
        policy.backoff = Some(retry_storm_engine::BackoffPolicy::Immediate);
    }
    if throttle.exists() {
        policy.budget = Some(Budget {
            kind: Some(BudgetKind::Grpc),
            max_tokens: Some(required("maxTokens", throttle.number("maxTokens")?)?),
            token_ratio: Some(required("tokenRatio", throttle.number("tokenRatio")?)?),
            ..Budget::default()
        });
        finding.note(PER_INSTANCE);
    }
    let read = [
        "maxAttempts",
        "initialBackoff",
        "maxBackoff",
        "backoffMultiplier",
        "retryableStatusCodes",
        "perAttemptRecvTimeout",
    ];
    finding.untranslated.extend(retry.unread("retryPolicy", &read));
    finding
        .untranslated
        .extend(hedging.unread("hedgingPolicy", &["maxAttempts", "hedgingDelay", "nonFatalStatusCodes"]));
    finding
        .untranslated
        .extend(method.unread("methodConfig", &["name", "timeout", "retryPolicy", "hedgingPolicy"]));
    finding.layers = vec![policy];
    Ok(finding)
}

fn required<T>(key: &str, value: Option<T>) -> Read<T> {
    value.ok_or_else(|| Problems::one(key, "is missing, and gRPC rejects a config without it"))
}

fn failures(codes: &[String], finding: &mut Finding) -> Read<Vec<Trigger>> {
    let mut words: Vec<&str> = Vec::new();
    for code in codes {
        let mut names = CODE_NAMES.split_whitespace().enumerate();
        let Some((_, name)) =
            names.find(|(number, name)| name.eq_ignore_ascii_case(code) || number.to_string() == *code)
        else {
            return Err(Problems::one("", format!("\"{}\" is not a gRPC status code", excerpt(code))));
        };
        match failures_of(name) {
            Some(meant) => words.extend(meant),
            None => {
                finding.leave_out(format!("The status code {name}, which no simulated failure stands for."))
            }
        }
    }
    Ok(triggers(words))
}

pub(super) fn failures_of(code: &str) -> Option<&'static [&'static str]> {
    codes::GRPC.iter().find(|(name, _)| *name == code).map(|(_, meant)| *meant)
}
