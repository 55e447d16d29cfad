//! What the number at a path is called, and its unit.

use retry_storm_engine::Scenario;

use super::{is_among, last_key};
use crate::story::fault_noun;
use crate::words::{capitalised, printable};

pub fn unit(path: &str) -> &'static str {
    const ENDINGS: [(&str, &str); 9] = [
        ("rps", "/s"),
        ("per_s", "/s"),
        ("per_min", "/min"),
        ("_ms", "ms"),
        ("_s", "s"),
        ("percent", "%"),
        ("percent_each", "%"),
        ("factor", "x"),
        (".scale", "x"),
    ];
    ENDINGS.iter().find(|(ending, _)| path.ends_with(ending)).map_or("", |(_, unit)| unit)
}

pub fn label(scenario: &Scenario, path: &str) -> String {
    let parts: Vec<&str> = path.split('.').collect();
    let (key, owner) = (last_key(path), parts.get(1).copied().unwrap_or_default());
    let section = if parts.len() > 3 { parts[parts.len() - 2] } else { "" };
    let fault = scenario.faults.get(owner).map_or("fault", fault_noun);
    let words = match (section, key) {
        ("", "rps" | "baseline_rps") | ("traffic", "scale") => "load".into(),
        ("rate_limit", "rps") => "rate limit".into(),
        ("work", "mean_ms" | "median_ms") => "work time".into(),
        (_, "server_capacity_rps") => "capacity".into(),
        (_, "outage_failure_percent") => "capacity lost".into(),
        (_, "capacity_percent") => "capacity left".into(),
        (_, "fail_percent") => "errors".into(),
        (_, "outage_duration_s") => "outage length".into(),
        (_, "for_s") => format!("{fault} length"),
        (_, "at_s") => format!("{fault} start"),
        (_, "max_attempts") => "attempts".into(),
        (_, "base_ms") => "first wait".into(),
        (_, "cap_ms") => "longest wait".into(),
        (_, "rtt_ms") => "round trip".into(),
        ("tokens", "input" | "output") => format!("{key} tokens"),
        _ => {
            let bare = ["_ms", "_s", "_percent", "_per_min"].iter().find_map(|unit| key.strip_suffix(unit));
            let is_part = is_among("budget breaker hedge pacing cache concurrency_limit", section);
            format!("{} {}", if is_part { section } else { "" }, bare.unwrap_or(key)).trim().replace('_', " ")
        }
    };
    let peers = match parts[0] {
        "clients" => scenario.clients.len(),
        "services" => scenario.services.len(),
        "faults" => scenario.faults.len(),
        _ => 1,
    };
    printable(&capitalised(&if peers > 1 { format!("{words} ({owner})") } else { words }))
}
