//! Turns a one-service scenario into a chain, for people whose requests pass through several.

use retry_storm_engine::scenario::{Call, Service, Variant};
use retry_storm_engine::{Document, Problems};
use serde_json::json;

use crate::changes::Set;
use crate::shape::callers;

/// From the client inwards.
const FRONT_NAMES: [&str; 3] = ["edge", "middle", "inner"];

/// Puts tiers in front of the client's service until there are `tiers` in all. They have no limits and do no
/// work, and every hop retries as the client does, in each variant too. A variant that retries only at the last
/// hop is added, and an `about` gains these assumptions.
pub fn in_tiers(document: &Document, tiers: u32) -> Result<Document, Problems> {
    let Some(names) = (tiers as usize).checked_sub(1).and_then(|added| FRONT_NAMES.get(..added)) else {
        return Err(Problems::one("tiers", format!("must be from 1 to {}", FRONT_NAMES.len() + 1)));
    };
    if names.is_empty() {
        return Ok(document.clone());
    }
    let mut scenario = document.scenario()?;
    let is_simple = scenario.clients.len() == 1 && scenario.services.len() == 1;
    let is_free = names.iter().all(|name| !scenario.services.contains_key(*name));
    let Some((client_name, client)) = scenario.clients.iter_mut().next().filter(|_| is_simple && is_free)
    else {
        return Err(Problems::one(
            "tiers",
            "can be added only to a new scenario with one client and service",
        ));
    };
    for name in names.iter().rev() {
        let target = client.target.replace((*name).into());
        let calls = vec![Call { target, method: client.method, retry: client.retry.clone() }];
        scenario.services.insert((*name).into(), Service { calls, ..Service::default() });
    }
    let client_retry = format!("clients.{client_name}.retry");
    for set in scenario.variants.iter_mut().filter_map(|variant| variant.set.as_mut()) {
        for (path, value) in set.clone() {
            let Some(suffix) = path.strip_prefix(&client_retry) else { continue };
            set.extend(
                names.iter().map(|name| (format!("services.{name}.calls.0.retry{suffix}"), value.clone())),
            );
        }
    }
    if let Some(about) = &mut scenario.about {
        *about += &format!(
            " Requests pass through {tiers} tiers. Every hop has the same retry policy and timeout, and only the last tier does work or has limits."
        );
    }
    let outer = callers(&scenario).into_iter().filter(|caller| names.contains(&caller.target.as_str()));
    let set: Set =
        outer.flat_map(|caller| caller.layers).map(|layer| (layer.key("max_attempts"), json!(1))).collect();
    if scenario.variants.is_empty() {
        scenario.variants.push(Variant { name: Some("every hop retries".into()), ..Variant::default() });
    }
    scenario.variants.push(Variant {
        name: Some("only the last hop retries".into()),
        policy: None,
        set: Some(set),
    });
    Ok(Document::from(&scenario))
}

#[cfg(test)]
mod tests {
    use retry_storm_engine::simulate;

    use super::*;

    #[test]
    fn attempts_multiply_at_every_hop_unless_only_the_last_retries() {
        let down = Document(json!({
            "clients": {"app": {"target": "api", "requests": 1, "retry": {"max_attempts": 3}}},
            "services": {"api": {}},
            "faults": {"outage": {"target": "api", "at_s": 0, "for_s": 60, "fail_percent": 100}},
        }));
        let variants = in_tiers(&down, 3).unwrap().variants().unwrap();
        let attempts =
            variants.iter().map(|(_, variant)| simulate(variant).unwrap().services["api"].attempts);
        assert_eq!(attempts.collect::<Vec<_>>(), [27, 3]);
    }
}
