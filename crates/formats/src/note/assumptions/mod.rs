//! A scenario for a reviewer who will not read its JSON: each part in words, followed by all of its settings.

mod settings;

use retry_storm_analysis::explain::facts;
use retry_storm_analysis::words::{capitalised, count, list, milliseconds, number, quoted, rate, seconds};
use retry_storm_analysis::{shape, story};
use retry_storm_engine::scenario::{Client, Distribution, Fault, Service};
use retry_storm_engine::{Document, FaultRole, Scenario};
use serde_json::json;
use settings::list_settings;

pub(super) fn assumptions(scenario: &Scenario) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, entry) in &scenario.clients {
        lines.push(client(name, entry) + &list_settings(json!(entry), &["retry"]));
    }
    for (name, entry) in &scenario.services {
        lines.push(service(name, entry) + &list_settings(json!(entry), &["calls"]));
    }
    let document = Document::from(scenario);
    for caller in shape::callers(scenario) {
        // A service's call is listed here whole. Of a client, only `retry` is left to list.
        let settings = match caller.is_client {
            true => document.get(&caller.path).map(|retry| json!({ "retry": retry })),
            false => caller.path.strip_suffix(".retry").and_then(|path| document.get(path)).cloned(),
        };
        lines.push(describe_caller(&caller) + &list_settings(settings.unwrap_or_default(), &[]));
    }
    for (name, entry) in &scenario.faults {
        lines.push(fault(scenario, name, entry) + &list_settings(json!(entry), &[]));
    }
    for (index, variant) in scenario.variants.iter().enumerate() {
        let name = variant.name.as_ref().or(variant.policy.as_ref());
        let name = name.map_or((index + 1).to_string(), |name| quoted(name));
        lines
            .push(format!("The comparison runs variant {name}.{}", list_settings(json!(variant), &["name"])));
    }
    // The first four are listed above, and the others are labels and sliders, which no run reads.
    let excluded_keys = ["clients", "services", "faults", "variants", "name", "about", "controls"];
    lines.push(describe_counting(scenario) + &list_settings(document.0, &excluded_keys));
    lines.push("Every setting that is not listed has its default, or the value in its profile.".into());
    lines
}

fn describe_counting(scenario: &Scenario) -> String {
    let duration = seconds(scenario.length_s());
    if scenario.has_only_batches() {
        "Every item of a batch is counted.".into()
    } else if scenario.clients.values().any(|client| client.requests.is_some()) {
        format!("Requests made in the first {duration} are counted, and so is every item of a batch.")
    } else {
        format!("Requests made in the first {duration} are counted.")
    }
}

fn describe_caller(caller: &shape::Caller) -> String {
    let route = format!("From {} to {}", quoted(&caller.name), quoted(&caller.target));
    if caller.layers.is_empty() {
        return format!("{route}: one attempt, with no timeout of its own.");
    }
    let layers = caller.layers.iter().enumerate().map(|(index, layer)| {
        let position = if caller.layers.len() > 1 { format!(", layer {}", index + 1) } else { String::new() };
        let profile = layer.policy.profile.as_ref().map_or(String::new(), |profile| format!(" ({profile})"));
        let stated = facts(&layer.policy, caller.method).into_iter().filter(|fact| fact.text != "none");
        let stated: Vec<String> = stated
            .map(|fact| format!("{}: {}", fact.key.trim_end_matches("_ms").replace('_', " "), fact.text))
            .collect();
        format!("{route}{position}{profile}. {}.", capitalised(&stated.join("; ")))
    });
    layers.collect::<Vec<_>>().join(" ")
}

fn client(name: &str, client: &Client) -> String {
    let (key, value) = shape::load_key(client);
    let load = match key {
        "rps" => format!("sends {}, whatever becomes of earlier requests", rate(value)),
        "users" => format!("has {} who each wait for an answer", count(value as u64, "user")),
        "concurrency" => format!(
            "sends a batch of {}, {} at a time",
            number(client.requests.unwrap_or(0).into()),
            number(value)
        ),
        _ => "follows a traffic curve".into(),
    };
    format!(
        "Client {} {load}, from {}.",
        quoted(name),
        count(client.instances.unwrap_or(1).into(), "instance")
    )
}

fn service(name: &str, service: &Service) -> String {
    let mut parts =
        vec![service.workers.map_or("no limit on workers".into(), |workers| count(workers.into(), "worker"))];
    if let Some(replicas @ 2..) = service.replicas {
        parts[0] += &format!(" on each of {replicas} replicas");
    } else if service.autoscale.is_some() {
        parts[0] += " on each replica";
    }
    parts.extend(service.work.as_ref().map(|work| {
        let per_token = work
            .per_output_token_ms
            .map_or(String::new(), |ms| format!(" plus {} an output token", milliseconds(ms)));
        let time = milliseconds(work.mean_ms.or(work.median_ms).unwrap_or(0.0));
        match work.dist.unwrap_or(Distribution::Fixed) {
            Distribution::Fixed => format!("fixed work of {time}{per_token}"),
            Distribution::Exponential => format!("exponential work with a mean of {time}{per_token}"),
            Distribution::Lognormal => format!("lognormal work with a median of {time}{per_token}"),
        }
    }));
    if service.workers.is_some() {
        let order = service.queue_order.map_or("fifo", |order| order.word()).replace('_', " ").to_uppercase();
        parts.push(service.queue_size.map_or(format!("an unlimited {order} queue"), |size| {
            format!("a queue of {} ({order})", number(size.into()))
        }));
    }
    let limit = service.rate_limit.clone().unwrap_or_default();
    let limits = [
        (limit.rps, "requests a second"),
        (limit.requests_per_min, "requests a minute"),
        (limit.tokens_per_min, "tokens a minute"),
        (limit.requests_per_day, "requests a day"),
        (limit.tokens_per_day, "tokens a day"),
    ];
    parts.extend(
        limits.into_iter().filter_map(|(size, unit)| Some(format!("a limit of {} {unit}", number(size?)))),
    );
    parts.extend(service.cache.as_ref().map(|_| "a cache".into()));
    parts.extend(service.autoscale.as_ref().map(|_| "an autoscaler".into()));
    format!("Service {} has {}.", quoted(name), list(&parts))
}

fn fault(scenario: &Scenario, name: &str, fault: &Fault) -> String {
    let (name, span) = (quoted(name), shape::span(fault));
    let period = match scenario.role_of(fault) {
        FaultRole::Idle => return format!("Fault {name} has no effect."),
        FaultRole::Normal => "throughout".into(),
        _ => format!("from {} for {}", seconds(span.start), seconds(span.end - span.start)),
    };
    // `fault_noun` calls every `load_factor` below 1 a pause.
    let is_reduction = fault.load_factor.is_some_and(|factor| factor > 0.0 && factor < 1.0);
    let noun = if is_reduction { "reduction in traffic" } else { story::fault_noun(fault) };
    let kind = if fault.remedy == Some(true) { "Remedy" } else { "Fault" };
    format!("{kind} {name}: {noun} at {}, {period}.", quoted(fault.target.as_deref().unwrap_or_default()))
}

#[cfg(test)]
mod tests;
