//! Istio VirtualServices, and the DestinationRules of the hosts that they route to.

use std::collections::BTreeMap;

use retry_storm_engine::scenario::{Budget, Limit, Policy};

use super::node::{Node, Read};
use super::{Candidate, Finding, PER_INSTANCE, attempts_from_retries, envoy, route_label, time_limit};

pub(super) fn candidates<'a>(documents: &[Node<'a>]) -> Vec<Candidate<'a>> {
    // `kubectl get` wraps resources in a List.
    let resources = || documents.iter().flat_map(|document| document.at("items").items().chain([*document]));
    let of_kind = |kind: &'static str| resources().filter(move |resource| resource.0["kind"] == kind);
    let rules: BTreeMap<_, _> = of_kind("DestinationRule")
        .map(|rule| (short_host(rule.at("spec.host")), rule.at("spec.trafficPolicy")))
        .collect();
    let is_fragment = |resource: &Node| !resource.at("kind").exists();
    let mut found = Vec::new();
    for service in of_kind("VirtualService").chain(resources().filter(is_fragment)) {
        let routes = service.at("spec.http").or(service.at("http")).items();
        let bare = service.at("retries.attempts").exists().then_some(service);
        for route in routes.filter(|route| route.at("route").or(route.at("retries")).exists()).chain(bare) {
            let host =
                route.at("route").items().next().and_then(|first| short_host(first.at("destination.host")));
            let uri = route.at("match").items().next().and_then(|first| first.at("uri").entries().next());
            let parts =
                [service.at("metadata.name"), route.at("name"), uri.map_or(Node::ABSENT, |(_, value)| value)];
            let traffic_policy = rules.get(&host).copied().unwrap_or(Node::ABSENT);
            found.push(Candidate {
                label: route_label(&parts),
                is_explicit: route.at("retries").or(route.at("timeout")).exists(),
                translate: Box::new(move || translate(route, traffic_policy)),
            });
        }
    }
    found
}

/// `orders` and `orders.shop.svc.cluster.local` are one host.
fn short_host(host: Node) -> Option<String> {
    let host = host.text()?;
    Some(if host.contains(".svc") { host.split('.').next()?.into() } else { host.into() })
}

fn translate(route: Node, traffic_policy: Node) -> Read<Finding> {
    let mut finding = Finding::new("an Istio config");
    let retries = route.at("retries");
    let base_ms = retries.duration_ms("backoff")?;
    let mut policy = Policy {
        profile: Some("istio".into()),
        base_ms,
        cap_ms: base_ms.map(|base_ms| Limit::Usual(10.0 * base_ms)),
        timeout_ms: retries.duration_ms("perTryTimeout")?.and_then(time_limit),
        deadline_ms: route.duration_ms("timeout")?.and_then(time_limit),
        budget: budget(traffic_policy)?,
        ..Policy::default()
    };
    if retries.exists() {
        // Present without `attempts`, the block turns retries off.
        let count = retries.count("attempts")?.unwrap_or(0);
        policy.max_attempts = attempts_from_retries(count);
        finding
            .note(format!("Istio's `attempts: {count}` counts retries, so the first attempt comes on top."));
    }
    match retries.at("retryOn").words() {
        conditions if !conditions.is_empty() => {
            policy.retry_on = Some(envoy::failures(&conditions, false, &mut finding))
        }
        _ => finding.note(
            "Without retryOn, Istio retries failed connections and gRPC's UNAVAILABLE, but not a plain 503.",
        ),
    }
    finding.notes.extend(policy.budget.as_ref().map(|_| PER_INSTANCE.into()));
    finding
        .untranslated
        .extend(retries.unread("retries", &["attempts", "perTryTimeout", "retryOn", "backoff"]));
    finding
        .untranslated
        .extend(traffic_policy.at("connectionPool.http").unread("connectionPool", &["maxRetries"]));
    let others = [
        ("outlierDetection", traffic_policy),
        ("connectionPool.tcp", traffic_policy),
        ("portLevelSettings", traffic_policy),
        ("fault", route),
        ("mirror", route),
    ];
    for (key, node) in others {
        finding.untranslated.extend(node.at(key).exists().then(|| format!("`{key}`.")));
    }
    finding.layers = vec![policy];
    Ok(finding)
}

fn budget(traffic_policy: Node) -> Read<Option<Budget>> {
    let budget = traffic_policy.at("retryBudget");
    if budget.exists() {
        let percent = budget.number("percent")?.unwrap_or(20.0);
        return Ok(Some(envoy::concurrent(percent, budget.count("minRetryConcurrency")?.unwrap_or(3))));
    }
    // Istio takes 0 as unset.
    Ok(traffic_policy
        .count("connectionPool.http.maxRetries")?
        .filter(|most| *most > 0)
        .map(envoy::retries_at_once))
}
