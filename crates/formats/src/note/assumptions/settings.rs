//! Lists settings from their serialized form, so that a new scenario key appears in the note with no change here.

use retry_storm_engine::drop_needless_decimals;
use serde_json::Value;

/// Recorded traffic can have a million points. A longer list is summarised.
const MAX_LISTED_POINTS: usize = 24;

/// `Settings: key=value, inner.key=value.` for every value in `object` outside `excluded_keys`, which the caller
/// lists elsewhere. Empty if there is none.
pub(super) fn list_settings(mut object: Value, excluded_keys: &[&str]) -> String {
    drop_needless_decimals(&mut object);
    let mut settings = Vec::new();
    for (key, value) in object.as_object().into_iter().flatten() {
        if !excluded_keys.contains(&key.as_str()) {
            flatten_value(key, value, &mut settings);
        }
    }
    if settings.is_empty() { String::new() } else { format!(" Settings: {}.", settings.join(", ")) }
}

fn flatten_value(path: &str, value: &Value, settings: &mut Vec<String>) {
    match value {
        Value::Object(entries) if !entries.is_empty() => {
            entries.iter().for_each(|(key, value)| flatten_value(&format!("{path}.{key}"), value, settings));
        }
        Value::Array(points) if path.ends_with("traffic.points") && points.len() > MAX_LISTED_POINTS => {
            let (times, rates) = (format_range(points, "at_s"), format_range(points, "rps"));
            settings.push(format!("{path}=({} points with at_s {times} and rps {rates})", points.len()));
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            for (index, item) in items.iter().enumerate() {
                flatten_value(&format!("{path}.{index}"), item, settings);
            }
        }
        Value::String(text) => settings.push(format!("{path}={text}")),
        _ => settings.push(format!("{path}={value}")),
    }
}

fn format_range(points: &[Value], key: &str) -> String {
    let values = || points.iter().filter_map(|point| point[key].as_f64());
    format!("from {} to {}", values().fold(f64::INFINITY, f64::min), values().fold(0.0, f64::max))
}
