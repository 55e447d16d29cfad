//! Spring Boot's ways of writing one tree of settings: dotted keys, properties files and overriding documents.

use serde_json::{Map, Value};

use super::node::is_same_key;

/// Deeper than any setting, and shallow enough for the stack.
const DEEPEST: usize = 8;

/// The `resilience4j.` lines of a properties file, as one object with dotted keys.
pub(super) fn properties(text: &str) -> Value {
    let mut entries = Map::new();
    let lines = text.lines().map(str::trim).filter(|line| line.starts_with("resilience4j."));
    for (key, value) in lines.filter_map(|line| line.split_once(['=', ':'])) {
        match key.trim().strip_suffix(']').and_then(|key| key.rsplit_once('[')) {
            Some((list, _)) => {
                let items = entries.entry(list).or_insert(Value::Array(Vec::new())).as_array_mut();
                items.into_iter().for_each(|items| items.push(value.trim().into()));
            }
            None => drop(entries.insert(key.trim().into(), value.trim().into())),
        }
    }
    entries.into()
}

/// Writes `source` over `tree`, splitting its dotted keys.
pub(super) fn overlay(tree: &mut Value, source: &Value) {
    overlay_at(tree, &[], source, 0);
}

fn overlay_at(tree: &mut Value, path: &[&str], source: &Value, depth: usize) {
    match (path.split_first(), source) {
        _ if depth > DEEPEST => {}
        (Some((key, rest)), _) => {
            if !tree.is_object() {
                *tree = Map::new().into();
            }
            let Some(entries) = tree.as_object_mut() else { return };
            let key =
                entries.keys().find(|known| is_same_key(known, key)).cloned().unwrap_or(key.to_string());
            overlay_at(entries.entry(key).or_insert(Value::Null), rest, source, depth + 1);
        }
        (None, Value::Object(entries)) => {
            for (key, value) in entries {
                overlay_at(tree, &key.split('.').collect::<Vec<_>>(), value, depth);
            }
        }
        (None, Value::Null) => {}
        (None, value) => *tree = value.clone(),
    }
}
