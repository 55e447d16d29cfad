//! Finding, reading and changing scenarios. No binding changes its argument.

use retry_storm_engine::{Document, presets};
use serde_json::Value;

bindings! {
    /// Finds a preset by its name, whatever the case and hyphens.
    fn preset(name: String) -> Document {
        presets::find(&name)
    }

    /// Parses JSON text, without validating it.
    fn parseScenario(text: String) -> Document {
        Document::from_json(&text)
    }

    /// The value at a dotted path, or null.
    fn getValue(scenario: Document, path: String) -> Option<Value> {
        Ok(scenario.get(&path).cloned())
    }

    /// A copy with the value at a dotted path changed; null removes it.
    fn setValue(scenario: Document, path: String, value: Value) -> Document {
        let mut changed = scenario;
        changed.set_all([(path.as_str(), value)])?;
        Ok(changed)
    }

    /// A copy with several paths and values set in order, as repeated `--set` options are.
    fn setValues(scenario: Document, changes: Vec<(String, Value)>) -> Document {
        let mut changed = scenario;
        changed.set_all(changes.iter().map(|(path, value)| (path.as_str(), value.clone())))?;
        Ok(changed)
    }

    /// The name and validated scenario of each variant, or of each default one.
    fn variants(scenario: Document) -> Vec<(String, Document)> {
        scenario.variants()
    }

    /// The full form of a short-form scenario.
    fn expanded(scenario: Document) -> Document {
        scenario.expanded()
    }

    /// A copy to store or share: it states its version, and each profile's.
    fn pinned(scenario: Document) -> Document {
        Ok(scenario.pinned())
    }
}
