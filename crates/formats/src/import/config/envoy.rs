//! Envoy routes, in a bootstrap file, a config dump or a fragment, and their clusters' retry limits.

use std::collections::BTreeMap;

use retry_storm_analysis::support::codes::triggers;
use retry_storm_engine::scenario::{
    Budget, BudgetKind, Hedge, HintResponse, Limit, Policy, RetryAfter, Trigger,
};

use super::node::{Node, Read};
use super::{Candidate, Finding, PER_INSTANCE, attempts_from_retries, grpc, route_label, time_limit};
use crate::text::excerpt;

const BASE_MS: f64 = 25.0;
const ROUTE_TIMEOUT_MS: f64 = 15_000.0;

pub(super) fn candidates<'a>(documents: &[Node<'a>]) -> Vec<Candidate<'a>> {
    let (mut routes, mut fragments, mut clusters) = (Vec::new(), Vec::new(), BTreeMap::new());
    for document in documents {
        document.walk(&mut |node| {
            let forwarding = node.at("routes").items().filter(|route| is_action(route.at("route")));
            routes.extend(forwarding.map(|route| (node, route, route.at("route"))));
            if node.at("retry_policy.retry_on").exists() {
                fragments.push((Node::ABSENT, Node::ABSENT, node));
            }
            if node.at("circuit_breakers").or(node.at("load_assignment")).exists() {
                clusters.insert(node.at("name").text(), node);
            }
        });
    }
    let candidate = |(host, route, action): (Node<'a>, Node<'a>, Node<'a>)| {
        let name = action.at("cluster").text();
        let only = clusters.values().next().filter(|_| name.is_none() && clusters.len() == 1);
        let cluster = clusters.get(&name).or(only).copied().unwrap_or(Node::ABSENT);
        let matched = route.at("match");
        let mut parts = vec![
            host.at("name"),
            route.at("name"),
            matched.at("prefix").or(matched.at("path")),
            action.at("cluster"),
        ];
        parts.retain(|part| part.exists());
        parts.dedup_by_key(|part| part.text());
        Candidate {
            label: route_label(&parts),
            is_explicit: action.at("retry_policy").or(host.at("retry_policy")).exists(),
            translate: Box::new(move || translate(host, action, cluster, matched.at("grpc").exists())),
        }
    };
    if routes.is_empty() { fragments } else { routes }.into_iter().map(candidate).collect()
}

fn is_action(node: Node) -> bool {
    ["cluster", "weighted_clusters", "cluster_header", "retry_policy"].iter().any(|key| node.at(key).exists())
}

fn translate(host: Node, action: Node, cluster: Node, is_grpc: bool) -> Read<Finding> {
    let mut finding = Finding::new("an Envoy config");
    // A route's policy replaces its virtual host's whole.
    let retry = action.at("retry_policy").or(host.at("retry_policy"));
    let mut conditions = retry.at("retry_on").words();
    let statuses = retry.at("retriable_status_codes").words();
    if conditions.iter().any(|condition| condition == "retriable-status-codes") {
        conditions.extend(statuses);
    } else if !statuses.is_empty() {
        finding.note(
            "Envoy ignores its retriable_status_codes, since retry_on does not name retriable-status-codes.",
        );
    }
    let retries = if conditions.is_empty() { 0 } else { retry.count("num_retries")?.unwrap_or(1) };
    let base_ms = retry.duration_ms("retry_back_off.base_interval")?.unwrap_or(BASE_MS).max(1.0);
    let deadline_ms = action.duration_ms("timeout")?;
    if deadline_ms.is_none() {
        finding.note("It sets no timeout, so Envoy's 15 s covers all attempts together.");
    }
    let mut policy = Policy {
        profile: Some("envoy".into()),
        max_attempts: attempts_from_retries(retries),
        base_ms: Some(base_ms),
        cap_ms: Some(Limit::Usual(
            retry.duration_ms("retry_back_off.max_interval")?.unwrap_or(10.0 * base_ms),
        )),
        retry_on: Some(failures(&conditions, is_grpc, &mut finding)),
        timeout_ms: retry.duration_ms("per_try_timeout")?.and_then(time_limit),
        deadline_ms: time_limit(deadline_ms.unwrap_or(ROUTE_TIMEOUT_MS)),
        budget: cluster_budget(cluster, &mut finding)?,
        ..Policy::default()
    };
    if action.at("hedge_policy").or(host.at("hedge_policy")).is_on("hedge_on_per_try_timeout") {
        let delay_ms = policy.timeout_ms.take().and_then(Limit::usual);
        policy.hedge = delay_ms.map(|delay_ms| Hedge { delay_ms: Some(delay_ms) });
    }
    read_retry_after(retry.at("rate_limited_retry_back_off"), &mut policy)?;
    let read = [
        "retry_on",
        "num_retries",
        "per_try_timeout",
        "retry_back_off",
        "retriable_status_codes",
        "rate_limited_retry_back_off",
    ];
    finding.untranslated.extend(retry.unread("retry_policy", &read));
    for (key, node) in
        [("outlier_detection", cluster), ("request_mirror_policies", action), ("idle_timeout", action)]
    {
        finding.untranslated.extend(node.at(key).exists().then(|| format!("`{key}`.")));
    }
    finding.layers = vec![policy];
    Ok(finding)
}

fn read_retry_after(rule: Node, policy: &mut Policy) -> Read<()> {
    if rule.at("reset_headers").items().next().is_some() {
        policy.retry_after = Some(RetryAfter::Exact);
        policy.retry_after_jitter_percent = Some(50.0);
        policy.retry_after_max_s =
            Some(Limit::Usual(rule.duration_ms("max_interval")?.map_or(300.0, |ms| ms / 1e3)));
        policy.retry_after_above_max = Some(HintResponse::Backoff);
        policy.retry_after_fraction = Some(HintResponse::Backoff);
    }
    Ok(())
}

/// `None` leaves the profile's, which is Envoy's default.
fn cluster_budget(cluster: Node, finding: &mut Finding) -> Read<Option<Budget>> {
    let is_default = |limits: &Node| limits.at("priority").text().is_none_or(|priority| priority != "HIGH");
    let limits = cluster.at("circuit_breakers.thresholds").items().find(is_default).unwrap_or(Node::ABSENT);
    finding.untranslated.extend(
        limits.unread("circuit_breakers", &["priority", "max_retries", "retry_budget", "track_remaining"]),
    );
    let budget = limits.at("retry_budget");
    if budget.exists() {
        finding.note(PER_INSTANCE);
        let percent = budget.number("budget_percent.value")?.unwrap_or(20.0);
        return Ok(Some(concurrent(percent, budget.count("min_retry_concurrency")?.unwrap_or(3))));
    }
    let most = limits.count("max_retries")?;
    if most.is_none() {
        finding.note(
            "The file gives the cluster no max_retries, so Envoy's default applies: 3 retries at once.",
        );
    }
    let budget = most.map(retries_at_once);
    if budget.as_ref().is_none_or(|budget| budget.kind != Some(BudgetKind::None)) {
        finding.note(PER_INSTANCE);
    }
    Ok(budget)
}

pub(super) fn concurrent(percent: f64, min: u32) -> Budget {
    Budget { kind: Some(BudgetKind::Concurrent), percent: Some(percent), min: Some(min), ..Budget::default() }
}

/// A cluster's `max_retries`, which counts retries under way at once, not those of one request.
pub(super) fn retries_at_once(most: u32) -> Budget {
    if most >= i32::MAX as u32 {
        Budget { kind: Some(BudgetKind::None), ..Budget::default() }
    } else {
        concurrent(0.0, most)
    }
}

/// Envoy's `retry_on` conditions and plain statuses. It treats a per-try timeout as a reset.
pub(super) fn failures(conditions: &[String], is_grpc: bool, finding: &mut Finding) -> Vec<Trigger> {
    let grpc_code = |condition: &str| grpc::failures_of(&condition.replace('-', "_").to_uppercase());
    let is_grpc = is_grpc || conditions.iter().all(|condition| grpc_code(condition).is_some());
    let mut words: Vec<&str> = Vec::new();
    for condition in conditions {
        match condition.as_str() {
            "5xx" => words.extend(["5xx", "timeout", "reset"]),
            "gateway-error" => words.extend(["502", "503", "504", "timeout", "reset"]),
            "reset" => words.extend(["timeout", "reset"]),
            "connect-failure" | "refused-stream" | "reset-before-request" => words.push("reset"),
            "retriable-4xx" => words.push("409"),
            "retriable-status-codes" => {}
            status if status.parse::<u32>().is_ok_and(|status| (400..600).contains(&status)) => words.push(status),
            other => match grpc_code(other) {
                Some(meant) if is_grpc => words.push(meant[0]),
                Some(meant) => finding.leave_out(format!(
                    "The condition {other}, which matches only gRPC replies. For a gRPC service, add {} to `retry_on`.",
                    meant[0]
                )),
                None => finding.leave_out(format!("The condition \"{}\".", excerpt(other))),
            },
        }
    }
    triggers(words)
}
