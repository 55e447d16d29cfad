//! Paths and new values, as `--set` and a variant's `set` take them.

use retry_storm_engine::{Document, Problems, Scenario, drop_needless_decimals};
use serde_json::{Map, Value, json};

use crate::shape;

pub type Set = Map<String, Value>;

/// A copy with the changes made, in order.
pub fn applied(document: &Document, set: &Set) -> Result<Document, Problems> {
    let mut changed = document.clone();
    changed.set_all(set.iter().map(|(path, value)| (path.as_str(), value.clone())))?;
    Ok(changed)
}

/// A number as a person would type it: `800`, not `800.0`.
pub fn plain(number: f64) -> Value {
    let mut value = json!(number);
    drop_needless_decimals(&mut value);
    value
}

pub(crate) fn one(path: impl Into<String>, value: impl Into<Value>) -> Set {
    Set::from_iter([(path.into(), value.into())])
}

/// A longer run, in which the faults that were part of normal still are.
pub(crate) fn lengthened(scenario: &Scenario, duration_s: f64) -> Set {
    let duration_s = duration_s.min(retry_storm_engine::limits::SECONDS);
    let mut set = one("duration_s", plain(duration_s));
    for (name, fault) in &scenario.faults {
        if shape::is_normal(scenario, fault) && shape::span(fault).end < duration_s {
            set.insert(format!("faults.{name}.for_s"), plain(duration_s));
        }
    }
    set
}

/// Removes every fault that is not part of normal.
pub(crate) fn calmed(scenario: &Scenario) -> Set {
    let passing = scenario.faults.iter().filter(|(_, fault)| !shape::is_normal(scenario, fault));
    passing.map(|(name, _)| (format!("faults.{name}"), Value::Null)).collect()
}

/// Gives batches that end at `finish_s` the time to do so. Empty if the run is already long enough.
pub(crate) fn allow_batch_time(scenario: &Scenario, finish_s: f64) -> Set {
    let has_batch = scenario.clients.values().any(|client| client.requests.is_some());
    let required_s = crate::words::round_up(1.25 * finish_s);
    if !has_batch || 1.25 * finish_s <= scenario.length_s() + scenario.drain_s.unwrap_or(scenario.length_s())
    {
        return Set::new();
    }
    if scenario.has_only_batches() {
        return lengthened(scenario, required_s);
    }
    let mut set = lengthened(scenario, required_s + scenario.length_s());
    set.shift_remove("duration_s");
    set.insert("drain_s".into(), plain(required_s));
    set
}

/// Paces a client to `limit_share` of its target's rate limit. Empty if there is none to keep to.
pub(crate) fn paced(scenario: &Scenario, name: &str, limit_share: f64) -> Set {
    let Some(mut pacing) = shape::pacing(scenario, name, limit_share).map(|pacing| json!(pacing)) else {
        return Set::new();
    };
    drop_needless_decimals(&mut pacing);
    match scenario.clients[name].retry {
        None => one(format!("clients.{name}.retry"), json!({"max_attempts": 1, "pacing": pacing})),
        Some(_) => one(format!("{}.pacing", shape::main_layer_path(scenario, name)), pacing),
    }
}

/// Quotes a word for a POSIX shell, where it needs it.
pub fn shell_word(word: &str) -> String {
    let is_bare = |letter: char| letter.is_ascii_alphanumeric() || "._-=/:@%+".contains(letter);
    if !word.is_empty() && word.chars().all(is_bare) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// `--set a=1 --set 'b={"c":2}'`, safe to paste.
pub fn as_flags(set: &Set) -> String {
    let flag = |(path, value): (&String, &Value)| {
        // `--set` trims a bare word, and parses one that starts with a bracket as JSON.
        let is_plain = |word: &&str| word.trim() == *word && !word.starts_with(['{', '[']);
        let bare =
            value.as_str().filter(is_plain).filter(|word| serde_json::from_str::<Value>(word).is_err());
        format!("--set {}", shell_word(&format!("{path}={}", bare.map_or(value.to_string(), String::from))))
    };
    set.iter().map(flag).collect::<Vec<_>>().join(" ")
}
