//! Retry policies in other tools' configuration.

mod envoy;
mod grpc;
mod istio;
mod node;
mod resilience4j;
mod spring;

use node::{Node, Read};
use retry_storm_analysis::explain::{facts, scenario_around};
use retry_storm_analysis::words::count;
use retry_storm_engine::scenario::{Limit, Method, Policy, Unlimited};
use serde_json::{Value, json};

use super::finding::{Finding, LONGEST_LABEL, Selector, Stop};
use crate::text::{excerpt, shortened};
use crate::tree;

/// A route, method or instance that has a policy.
struct Candidate<'a> {
    label: String,
    /// It sets retries itself, and does not merely take the tool's default.
    is_explicit: bool,
    /// Put off, since a file may have thousands, and a slip in one matters only if that one is chosen.
    translate: Box<dyn Fn() -> Read<Finding> + 'a>,
}

/// A route's name, from whichever of these exist.
fn route_label(parts: &[Node]) -> String {
    let texts = parts.iter().filter_map(|part| part.text());
    let texts: Vec<String> = texts.map(|text| shortened(&text, LONGEST_LABEL)).collect();
    if texts.is_empty() { "its route".into() } else { texts.join(" ") }
}

/// `None` if none of the documents is a config that we know.
pub(super) fn read(documents: &[Value], selector: &mut Selector) -> Result<Option<Finding>, Stop> {
    // Kubernetes keeps whole config files as text inside a ConfigMap.
    let maps = documents.iter().filter(|document| document["kind"] == "ConfigMap");
    let texts = maps.flat_map(|map| Node(&map["data"]).entries()).filter_map(|(_, file)| file.0.as_str());
    let embedded: Vec<Value> = texts.take(16).flat_map(|text| tree::read(text).unwrap_or_default()).collect();
    let nodes: Vec<Node> = documents.iter().chain(&embedded).map(Node).collect();
    let readers = [grpc::candidates, istio::candidates, resilience4j::candidates, envoy::candidates];
    let candidates = readers.iter().map(|reader| reader(&nodes)).find(|found| !found.is_empty());
    candidates.map(|candidates| choose(candidates, selector)).transpose()
}

/// Spring's application.properties.
pub(super) fn read_properties(text: &str, selector: &mut Selector) -> Result<Option<Finding>, Stop> {
    read(&[spring::properties(text)], selector)
}

fn choose(candidates: Vec<Candidate>, selector: &mut Selector) -> Result<Finding, Stop> {
    let labels: Vec<String> = candidates.iter().map(|candidate| candidate.label.clone()).collect();
    let has_explicit = candidates.iter().any(|candidate| candidate.is_explicit);
    let likely: Vec<usize> =
        (0..candidates.len()).filter(|index| candidates[*index].is_explicit == has_explicit).collect();
    let layers = |index: usize| (candidates[index].translate)().map(|finding| finding.layers);
    let first = layers(likely[0]);
    let index = match selector.preferred(&labels) {
        Some(index) => index,
        None if likely.iter().all(|index| layers(*index) == first) => likely[0],
        None => selector.choose("It holds several policies. Which one?", &labels)?,
    };
    let mut finding = (candidates[index].translate)()?;
    scenario_around(&json!(finding.layers))?;
    let others = match labels.len() as u64 - 1 {
        0 => String::new(),
        others => format!(" It holds {}; select one to read that.", count(others, "other")),
    };
    let told = finding.layers.iter().flat_map(|layer| {
        let facts = facts(layer, Method::Get).into_iter().filter(|fact| fact.text != "none");
        facts.map(|fact| format!("{}: {}", fact.key, fact.text))
    });
    let lead = format!("The policy is that of {}.{others}", excerpt(&labels[index]));
    finding.notes.splice(0..0, std::iter::once(lead).chain(told));
    finding.layers = finding.layers.iter().map(Policy::resolved).collect();
    Ok(finding)
}

/// In all of these tools, a timeout of 0 means none.
fn time_limit(ms: f64) -> Option<Limit<f64>> {
    Some(if ms > 0.0 { Limit::Usual(ms) } else { Limit::Other(Unlimited::Unlimited) })
}

/// From a count that leaves out the first attempt.
fn attempts_from_retries(retries: u32) -> Option<Limit<u32>> {
    Some(if retries < 1_000_000_000 { Limit::Usual(retries + 1) } else { Limit::Other(Unlimited::Unlimited) })
}

const PER_INSTANCE: &str =
    "Each running copy keeps its own retry limit, so set `instances` to the number that you run.";
