//! resilience4j's instances. Modules that share an instance's name are taken to decorate one call.

use std::rc::Rc;

use retry_storm_analysis::support::codes::{self, triggers};
use retry_storm_engine::scenario::{Breaker, ConcurrencyLimit, Limit, Pacing, Policy, Trigger, WhenFull};
use retry_storm_engine::{BackoffPolicy, Problems};
use serde_json::{Map, Value, json};

use super::node::{Node, Read};
use super::spring::overlay;
use super::{Candidate, Finding, time_limit};
use crate::import::finding::LONGEST_LABEL;
use crate::text::{excerpt, shortened};

const MODULES: [&str; 5] = ["retry", "circuitbreaker", "timelimiter", "ratelimiter", "bulkhead"];
const MOST_DOCUMENTS: usize = 100;
/// Keys are matched loosely, one by one, so their number is bounded.
const MOST_VALUES: usize = 10_000;

pub(super) fn candidates<'a>(documents: &[Node<'a>]) -> Vec<Candidate<'a>> {
    let documents: Vec<Value> = documents.iter().filter_map(own_part).collect();
    let mut values = 0;
    documents.iter().for_each(|document| Node(document).walk(&mut |_| values += 1));
    if documents.len() > MOST_DOCUMENTS || values > MOST_VALUES {
        let message = "resilience4j settings may have at most 10,000 values in 100 documents; import a part";
        let translate = Box::new(move || Err(Problems::one("", message)));
        return vec![Candidate { label: String::new(), is_explicit: true, translate }];
    }
    let (mut found, mut base) = (Vec::new(), Rc::default());
    for (index, document) in documents.iter().enumerate() {
        // A later document is a Spring profile, which overrides the first.
        let mut tree = Value::clone(&base);
        overlay(&mut tree, document);
        let tree = Rc::new(tree);
        let root = Node(&tree).at("resilience4j");
        for name in names(root) {
            let label = shortened(name, LONGEST_LABEL);
            let (tree, own_name) = (tree.clone(), name.to_string());
            found.push(Candidate {
                label: if index == 0 { label } else { format!("{label} in document {}", index + 1) },
                is_explicit: own_settings(root.at("retry"), name).is_some(),
                translate: Box::new(move || {
                    let root = Node(&tree).at("resilience4j");
                    translate(MODULES.map(|module| settings(root.at(module), &own_name)).each_ref().map(Node))
                }),
            });
        }
        if index == 0 {
            base = tree;
        }
    }
    found
}

/// Without the rest of an application's settings; `None` if that leaves nothing.
fn own_part(document: &Node) -> Option<Value> {
    let own = document.entries().filter(|(key, _)| key.starts_with("resilience4j"));
    let own: Map<String, Value> = own.map(|(key, value)| (key.into(), value.0.clone())).collect();
    (!own.is_empty()).then(|| own.into())
}

/// Its instances, or failing those its shared configs.
fn names(root: Node<'_>) -> Vec<&str> {
    let under = |groups: &[&'static str]| {
        let groups =
            MODULES.iter().flat_map(|module| groups.iter().map(move |group| root.at(module).at(group)));
        groups.flat_map(Node::entries).map(|(name, _)| name).collect::<std::collections::BTreeSet<_>>()
    };
    let instances = under(&["instances", "backends"]);
    if instances.is_empty() { under(&["configs"]) } else { instances }.into_iter().collect()
}

fn own_settings<'a>(module: Node<'a>, name: &str) -> Option<Node<'a>> {
    let mut all =
        ["instances", "backends", "configs"].into_iter().flat_map(|group| module.at(group).entries());
    all.find(|(key, _)| *key == name).map(|(_, own)| own)
}

/// An instance's settings over those of its `baseConfig`s and of `default`; null if the module lacks it.
fn settings(module: Node, name: &str) -> Value {
    let Some(own) = own_settings(module, name) else { return Value::Null };
    let base_of = |config: &Node| Some(module.at("configs").at(&config.at("baseConfig").text()?));
    let chain: Vec<Node> = std::iter::successors(Some(own), base_of).take(8).collect();
    let mut merged = json!({});
    for config in std::iter::once(module.at("configs.default")).chain(chain.into_iter().rev()) {
        overlay(&mut merged, config.0);
    }
    merged
}

/// Spring nests them with the retry outermost, then the breaker, rate limiter, time limiter and bulkhead.
fn translate([retry, breaker, time_limiter, rate_limiter, bulkhead]: [Node; 5]) -> Read<Finding> {
    let mut finding = Finding::new("a resilience4j config");
    let one_attempt = Policy {
        profile: Some("resilience4j".into()),
        max_attempts: Some(Limit::Usual(1)),
        ..Policy::default()
    };
    let mut guards = one_attempt.clone();
    if breaker.exists() {
        guards.breaker = Some(read_breaker(breaker, &mut finding)?);
    }
    if time_limiter.exists() {
        guards.timeout_ms =
            time_limit(time_limiter.spring_duration_ms("timeoutDuration")?.unwrap_or(1_000.0));
    }
    if rate_limiter.exists() {
        let permits = f64::from(rate_limiter.count("limitForPeriod")?.unwrap_or(50));
        let period_ms = rate_limiter.spring_duration_ms("limitRefreshPeriod")?.unwrap_or(0.0005);
        guards.pacing =
            Some(Pacing { rps: Some(permits * 1e3 / period_ms), burst: Some(permits), tokens_per_min: None });
        finding.leave_out(
            "The rate limiter's timeoutDuration: here an attempt waits for its turn however long that takes.",
        );
    }
    if bulkhead.exists() {
        let waits = bulkhead.spring_duration_ms("maxWaitDuration")?.is_some_and(|wait| wait > 0.0);
        let when_full = Some(if waits { WhenFull::Wait } else { WhenFull::Reject });
        guards.concurrency_limit =
            Some(ConcurrencyLimit { max: bulkhead.count("maxConcurrentCalls")?.or(Some(25)), when_full });
        finding.untranslated.extend(
            waits.then(|| "The bulkhead's maxWaitDuration: here an attempt waits without limit.".into()),
        );
    }
    let mut outer = if retry.exists() { read_retry(retry, &mut finding)? } else { one_attempt };
    let mentions_refusal =
        |key: &str| retry.at(key).words().iter().any(|class| class.ends_with("CallNotPermittedException"));
    let retries_any = outer.retry_on.is_none() && outer.max_attempts != Some(Limit::Usual(1));
    let retries_refusal = breaker.exists() && retries_any && !mentions_refusal("ignoreExceptions");
    if retries_refusal {
        finding.note("The retry wraps the breaker and retries its refusals too, so they are two layers.");
    }
    finding.layers = if retries_refusal || (bulkhead.exists() && retry.exists()) {
        vec![outer, guards]
    } else {
        outer.fill_from(&Policy { max_attempts: None, ..guards });
        vec![outer]
    };
    Ok(finding)
}

fn read_retry(retry: Node, finding: &mut Finding) -> Read<Policy> {
    let wait_ms = retry.spring_duration_ms("waitDuration")?;
    let (mut grows, mut is_jittered) =
        (retry.is_on("enableExponentialBackoff"), retry.is_on("enableRandomizedWait"));
    if wait_ms.is_none() && (grows || is_jittered) {
        finding.note("Without a waitDuration, resilience4j ignores the exponential and randomized settings.");
        (grows, is_jittered) = (false, false);
    }
    let spread = retry.number("randomizedWaitFactor")?.unwrap_or(0.5);
    let percent = |share: f64| is_jittered.then(|| (share * 1e6).round() / 1e4);
    let attempts = retry.count("maxAttempts")?.or(retry.count("maxRetryAttempts")?);
    let read = [
        "baseConfig",
        "maxAttempts",
        "maxRetryAttempts",
        "waitDuration",
        "enableExponentialBackoff",
        "exponentialBackoffMultiplier",
        "exponentialMaxWaitDuration",
        "enableRandomizedWait",
        "randomizedWaitFactor",
        "retryExceptions",
        "ignoreExceptions",
        "eventConsumerBufferSize",
        "failAfterMaxAttempts",
    ];
    finding.untranslated.extend(retry.unread("retry", &read));
    let retried = retry.at("retryExceptions").words();
    let ignored = failures(&retry.at("ignoreExceptions").words(), &[], finding);
    Ok(Policy {
        profile: Some("resilience4j".into()),
        max_attempts: attempts.map(|attempts| Limit::Usual(attempts.min(1_000_000_000))),
        backoff: Some(if grows { BackoffPolicy::Exponential } else { BackoffPolicy::Fixed }),
        base_ms: wait_ms,
        factor: retry.number("exponentialBackoffMultiplier")?.filter(|_| grows),
        cap_ms: retry.spring_duration_ms("exponentialMaxWaitDuration")?.filter(|_| grows).map(Limit::Usual),
        cap_after_jitter: grows.then_some(true),
        jitter_low_percent: percent(1.0 - spread),
        jitter_high_percent: percent(1.0 + spread),
        retry_on: (!retried.is_empty()).then(|| failures(&retried, &["5xx", "timeout", "reset"], finding)),
        never_retry_on: (!ignored.is_empty()).then_some(ignored),
        ..Policy::default()
    })
}

/// What exception classes stand for. One that we do not know is taken as `unknown`.
fn failures(classes: &[String], unknown: &[&str], finding: &mut Finding) -> Vec<Trigger> {
    let simple = |class: &'_ str| class.rsplit(['.', '$']).next().unwrap_or_default().to_string();
    let mut words: Vec<&str> = Vec::new();
    for class in classes {
        let name = simple(class);
        match (codes::JAVA.iter().find(|(known, _)| simple(known) == name), name.as_str()) {
            (Some((_, meant)), _) => words.extend(*meant),
            (_, "Exception" | "RuntimeException" | "Throwable") => words.push("any"),
            (_, "CallNotPermittedException") => {}
            (_, name) if name.contains("Timeout") => words.push("timeout"),
            (_, "ConnectException" | "SocketException" | "WebClientRequestException") => words.push("reset"),
            _ => {
                let taken =
                    if unknown.is_empty() { "no simulated failure".into() } else { unknown.join(", ") };
                finding.leave_out(format!("What {} means. It was taken as {taken}.", excerpt(&name)));
                words.extend(unknown);
            }
        }
    }
    triggers(words)
}

fn read_breaker(breaker: Node, finding: &mut Finding) -> Read<Breaker> {
    let size = breaker.count("slidingWindowSize")?.unwrap_or(100);
    let is_timed =
        breaker.at("slidingWindowType").text().is_some_and(|kind| kind.to_uppercase().starts_with("TIME"));
    let read = [
        "baseConfig",
        "slidingWindowType",
        "slidingWindowSize",
        "minimumNumberOfCalls",
        "failureRateThreshold",
        "waitDurationInOpenState",
        "permittedNumberOfCallsInHalfOpenState",
        "automaticTransitionFromOpenToHalfOpenEnabled",
        "registerHealthIndicator",
        "eventConsumerBufferSize",
    ];
    finding.untranslated.extend(breaker.unread("circuitbreaker", &read));
    Ok(Breaker {
        failure_percent: breaker.number("failureRateThreshold")?.or(Some(50.0)),
        min_calls: breaker.count("minimumNumberOfCalls")?.or(Some(100)),
        window_s: is_timed.then_some(size.into()),
        window_calls: (!is_timed).then_some(size),
        open_s: Some(breaker.spring_duration_ms("waitDurationInOpenState")?.unwrap_or(60_000.0) / 1e3),
        probes: breaker.count("permittedNumberOfCallsInHalfOpenState")?.or(Some(10)),
        mode: None,
    })
}
