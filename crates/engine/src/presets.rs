//! Ready-made scenarios. Each says in `about` what to notice, and a test holds it to that.

use crate::suggestion::describe_unknown;
use crate::{Document, Problems};

macro_rules! presets {
    ($($slug:literal,)*) => { &[$(($slug, include_str!(concat!("../data/presets/", $slug, ".json"))),)*] };
}

/// In the order of a gallery. A file is named for its scenario's `name`, as a slug.
const FILES: &[(&str, &str)] = presets![
    "never-recovers",
    "brief-blip",
    "rate-limit-spiral",
    "slow-recovery",
    "thundering-herd",
    "one-client-30-s-outage",
    "maintenance-window",
    "27x-across-three-tiers",
    "sdk-under-a-framework",
    "llm-batch-against-a-token-limit",
    "paying-for-timeouts",
    "retry-budget",
    "many-small-clients-defeat-a-budget",
    "breaker-too-eager",
    "hedging-backfires",
    "double-charge",
    "write-contention",
    "cold-cache",
    "autoscaler-arrives-late",
    "noisy-neighbour",
];

fn parse(json: &str) -> Document {
    Document::from_json(json).expect("tests read every preset")
}

pub fn all() -> Vec<Document> {
    FILES.iter().map(|(_, json)| parse(json)).collect()
}

/// Finds one by its name, whatever the case, spaces, hyphens and commas.
pub fn find(name: &str) -> Result<Document, Problems> {
    let letters = |text: &str| {
        text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase()
    };
    let found = FILES.iter().find(|(slug, _)| letters(slug) == letters(name));
    found.map(|(_, json)| parse(json)).ok_or_else(|| {
        Problems::one("preset", describe_unknown("preset", name, FILES.iter().map(|(slug, _)| *slug)))
    })
}
