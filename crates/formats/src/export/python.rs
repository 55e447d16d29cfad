//! The OpenAI and Anthropic SDKs, botocore, urllib3 and tenacity.

use retry_storm_analysis::support::codes::retry_on;
use retry_storm_engine::BackoffPolicy;
use retry_storm_engine::scenario::{Method, Policy, RetryAfter};

use super::{Lines, attempts, has, ms, seconds, statuses, tidy};

fn retries(policy: &Policy) -> String {
    attempts(policy).map_or("None".into(), |attempts| (attempts - 1).to_string())
}

fn timeout(policy: &Policy) -> String {
    ms(policy.timeout_ms).map_or("None".into(), |ms| seconds(ms).to_string())
}

pub(super) fn sdk(policy: &Policy, module: &str, class: &str) -> Lines {
    let mut lines = Lines::default();
    lines
        .add(format!("from {module} import {class}\n"))
        .add(format!("client = {class}("))
        .add(format!("    max_retries={},  # after the first attempt", retries(policy)))
        .add(format!("    timeout={},  # seconds, for each read or write of an attempt", timeout(policy)))
        .add(")");
    lines
}

pub(super) fn botocore(policy: &Policy) -> Lines {
    let is_legacy = policy.profile.as_ref().is_some_and(|name| name.starts_with("botocore-legacy"));
    let (mode, attempts) = (if is_legacy { "legacy" } else { "standard" }, attempts(policy).unwrap_or(1));
    let mut lines = Lines::default();
    lines
        .add("from botocore.config import Config\n")
        .add("# Pass it as boto3.client(..., config=config). Keep the client: it holds the retry quota.")
        .add("config = Config(")
        .add(format!("    retries={{\"mode\": \"{mode}\", \"total_max_attempts\": {attempts}}},"))
        .add(format!("    connect_timeout={0},\n    read_timeout={0},", timeout(policy)))
        .add(")");
    lines
}

pub(super) fn urllib3(policy: &Policy, method: Method) -> Lines {
    let words = retry_on(policy);
    let resends_post = method == Method::Post && !words.is_empty();
    let ignores_header = policy.retry_after == Some(RetryAfter::Ignore);
    let add_ms = policy.jitter_add_ms.filter(|add| *add > 0.0);
    let mut lines = Lines::default();
    lines
        .add("import urllib3\n")
        .add("# With requests: session.mount(\"https://\", HTTPAdapter(max_retries=retries)).")
        .add("retries = urllib3.Retry(")
        .add(format!("    total={},  # after the first attempt", retries(policy)))
        .maybe((!has(&words, "reset")).then_some("    connect=0,\n    read=0,"))
        .add(format!("    status_forcelist=[{}],", statuses(&words).join(", ")))
        .maybe(resends_post.then_some("    allowed_methods=None,  # POST too"))
        .add(format!("    backoff_factor={},", seconds(policy.base_ms.unwrap_or(0.0))))
        .maybe(ms(policy.cap_ms).map(|cap| format!("    backoff_max={},", seconds(cap))))
        .maybe(add_ms.map(|add| format!("    backoff_jitter={},", seconds(add))))
        .maybe(ignores_header.then_some("    respect_retry_after_header=False,"))
        .add(")")
        .add(format!(
            "http = urllib3.PoolManager(retries=retries, timeout=urllib3.Timeout(total={}))",
            timeout(policy)
        ));
    lines
}

pub(super) fn tenacity(policy: &Policy) -> Lines {
    let words = retry_on(policy);
    let reads_header = policy.retry_after != Some(RetryAfter::Ignore);
    let stops = [
        attempts(policy).map(|attempts| format!("tenacity.stop_after_attempt({attempts})")),
        ms(policy.deadline_ms).map(|deadline| format!("tenacity.stop_before_delay({})", seconds(deadline))),
    ];
    let stops: Vec<String> = stops.into_iter().flatten().collect();
    let is_jittered = reads_header && policy.retry_after_jitter_percent.is_some_and(|percent| percent > 0.0);
    let mut lines = Lines::default();
    lines.maybe(is_jittered.then_some("import random\n")).add("import tenacity\n");
    if let Some(timeout_ms) = ms(policy.timeout_ms) {
        lines.add("# tenacity cannot end an attempt: pass timeout=TIMEOUT_S to the client that it wraps.");
        lines.add(format!("TIMEOUT_S = {}", seconds(timeout_ms)));
    }
    lines.add(format!("backoff = {}\n\n", tenacity_backoff(policy)));
    if !has(&words, "any") {
        add_predicate(&mut lines, &words);
    }
    if reads_header {
        add_header_wait(&mut lines, policy, is_jittered);
    }
    lines
        .add("# Put @with_retries on a function that raises for a bad status, with its client's own retries off.")
        .add("with_retries = tenacity.retry(")
        .add(format!("    stop={},", if stops.is_empty() { "tenacity.stop_never".into() } else { stops.join(" | ") }))
        .add(format!("    wait={},", if reads_header { "wait" } else { "backoff" }))
        .maybe((!has(&words, "any")).then_some("    retry=tenacity.retry_if_exception(should_retry),"))
        .add("    reraise=True,\n)");
    lines
}

/// A draw between two multiples of the wait is the lower one plus a draw from zero to the gap.
fn tenacity_backoff(policy: &Policy) -> String {
    let (base, factor) = (policy.base_ms.unwrap_or(0.0), policy.factor.unwrap_or(2.0));
    let share = |percent: Option<f64>| percent.map_or(1.0, |percent| percent / 100.0);
    let (low, high) = match policy.backoff {
        Some(BackoffPolicy::FullJitter) => (0.0, 1.0),
        _ => (share(policy.jitter_low_percent), share(policy.jitter_high_percent)),
    };
    let growth = |share: f64| {
        let cap = ms(policy.cap_ms).map_or(String::new(), |cap| format!(", max={}", seconds(cap * share)));
        format!("{}, exp_base={factor}{cap}", seconds(base * share))
    };
    let add = policy.jitter_add_ms.filter(|add| *add > 0.0).map(seconds);
    if let Some(add) = add.filter(|_| policy.cap_after_jitter == Some(true)) {
        return format!("tenacity.wait_exponential_jitter(multiplier={}, jitter={add})", growth(1.0));
    }
    let from = policy.jitter_from_ms.map_or(String::new(), |from| format!(", min={}", seconds(from)));
    let parts = [
        (base * low > 0.0).then(|| match factor {
            1.0 => format!("wait_fixed({})", seconds(base * low)),
            _ => format!("wait_exponential(multiplier={})", growth(low)),
        }),
        (base > 0.0 && high > low)
            .then(|| format!("wait_random_exponential(multiplier={}{from})", growth(high - low))),
        add.map(|add| format!("wait_random(0, {add})")),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().map(|part| format!("tenacity.{part}")).collect();
    if parts.is_empty() { "tenacity.wait_none()".into() } else { parts.join(" + ") }
}

fn add_predicate(lines: &mut Lines, words: &[String]) {
    let named = statuses(words);
    let tests = [
        (!named.is_empty()).then(|| format!("status in {{{}}}", named.join(", "))),
        has(words, "4xx").then(|| "400 <= status < 500".into()),
        has(words, "5xx").then(|| "status >= 500".into()),
    ];
    let tests: Vec<String> = tests.into_iter().flatten().collect();
    let kinds = [
        has(words, "timeout").then_some(r#""Timeout""#),
        has(words, "reset")
            .then_some(r#""ConnectionError", "ConnectError", "ReadError", "RemoteProtocolError""#),
    ];
    let kinds: Vec<&str> = kinds.into_iter().flatten().collect();
    lines
        .add("def should_retry(error):")
        .add("    status = getattr(getattr(error, \"response\", None), \"status_code\", None)")
        .add("    if status is not None:")
        .add(format!("        return {}", if tests.is_empty() { "False".into() } else { tests.join(" or ") }))
        .add("    # By name, so that it suits requests, httpx and the LLM SDKs alike.")
        .add(format!("    kinds = [{}]", kinds.join(", ")))
        .add("    return any(kind in type(error).__name__ for kind in kinds)\n\n");
}

fn add_header_wait(lines: &mut Lines, policy: &Policy, is_jittered: bool) {
    let combined = match policy.retry_after {
        Some(RetryAfter::Exact) => "asked",
        Some(RetryAfter::Ceiling) => "min(asked, backoff(state))",
        _ => "max(asked, backoff(state))",
    };
    let stretch = tidy(1.0 + policy.retry_after_jitter_percent.unwrap_or(0.0) / 100.0);
    let jitter = if is_jittered { format!(" * random.uniform(1, {stretch})") } else { String::new() };
    lines
        .add("def wait(state):")
        .add("    response = getattr(state.outcome.exception(), \"response\", None)")
        .add("    header = getattr(response, \"headers\", {}).get(\"retry-after\", \"\")")
        .add("    if not header.replace(\".\", \"\", 1).isdecimal():  # absent, or a date")
        .add("        return backoff(state)")
        .add("    asked = float(header)")
        .add(format!("    return {combined}{jitter}\n\n"));
}
