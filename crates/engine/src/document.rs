//! A scenario as JSON, addressed by dotted paths. Overrides, variants, maps and sliders all edit one.

use serde_json::{Map, Value, json};

use crate::plan::Plan;
use crate::problem::excerpt;
use crate::scenario::read::{Range, Reader};
use crate::scenario::{Scenario, ShortForm};
use crate::{Problems, SCENARIO_VERSION};

/// A full or short-form scenario that may still be wrong; `scenario` validates it.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ScenarioDocument"))]
#[serde(transparent)]
pub struct Document(
    #[cfg_attr(feature = "typescript", ts(as = "crate::scenario::Either<Scenario, ShortForm>"))] pub Value,
);

const ANY: Range = Range(0.0, f64::MAX);
/// The top-level keys whose entries are keyed by name.
pub(crate) const NAMED_SECTIONS: [&str; 3] = ["clients", "services", "faults"];
/// The longest real path has 10 parts.
const PATH_PARTS: usize = 16;

impl Document {
    pub fn from_json(json: &str) -> Result<Self, Problems> {
        serde_json::from_str(json).map_err(|error| Problems::one("", format!("not valid JSON: {error}")))
    }

    pub fn is_short_form(&self) -> bool {
        self.0.get("baseline_rps").is_some()
    }

    /// The validated scenario, or every problem.
    pub fn scenario(&self) -> Result<Scenario, Problems> {
        let (scenario, reader) = self.read()?;
        Plan::new(&scenario, reader)?;
        Ok(scenario)
    }

    pub(crate) fn plan(&self) -> Result<Plan, Problems> {
        let (scenario, reader) = self.read()?;
        Plan::new(&scenario, reader)
    }

    fn read(&self) -> Result<(Scenario, Reader), Problems> {
        // Checked alone, since a newer document's keys would all be reported as unknown.
        if let Some(version) = self.0.get("version").and_then(Value::as_f64)
            && version > SCENARIO_VERSION.into()
        {
            let advice =
                format!("is newer than this build, which reads version {SCENARIO_VERSION}; update the lab");
            return Err(Problems::one("version", advice));
        }
        let mut reader = Reader::default();
        if self.is_short_form() {
            let short: ShortForm = reader.value("", &self.0, ANY).unwrap_or_default();
            return Ok((short.checked(reader)?, Reader::default()));
        }
        match reader.value("", &self.0, ANY) {
            Some(scenario) => Ok((scenario, reader)),
            None => Err(Problems::one(
                "",
                "a scenario must be an object with `clients` and `services`, or with `baseline_rps`",
            )),
        }
    }

    /// The full form of a short-form document, with the paths of its variants and controls to match.
    pub fn expanded(&self) -> Result<Self, Problems> {
        if !self.is_short_form() {
            return Ok(self.clone());
        }
        Ok(Self::from(&self.read()?.0))
    }

    pub fn get(&self, path: &str) -> Option<&Value> {
        let mut value = &self.0;
        for (depth, part) in path.split('.').enumerate() {
            value = match (value, part.parse::<usize>()) {
                (Value::Array(items), Ok(index)) => items.get(index)?,
                (Value::Array(items), Err(_)) if items.len() == 1 => items[0].get(part)?,
                (_, Ok(0)) if depth > 1 => value,
                _ => value.get(part)?,
            };
        }
        Some(value)
    }

    /// Splits `path` at its dots. A path into the full scenario expands a short-form document.
    pub(crate) fn resolve_path<'a>(&mut self, path: &'a str) -> Result<Vec<&'a str>, Problems> {
        let parts: Vec<&str> = path.split('.').collect();
        if parts.contains(&"") || parts.len() > PATH_PARTS {
            return Err(Problems::one(excerpt(path), "is not a path such as services.api.workers"));
        }
        if ["clients", "services", "faults", "drain_s", "trace"].contains(&parts[0]) {
            self.expand()?;
        }
        Ok(parts)
    }

    /// Writes `value` at `parts` and creates the missing objects above it; `None` removes. It checks no name.
    pub(crate) fn write_value(&mut self, parts: &[&str], value: Option<Value>) -> Result<(), Problems> {
        write(&mut self.0, parts, 0, value)
    }

    pub(crate) fn expand(&mut self) -> Result<(), Problems> {
        if self.is_short_form() {
            *self = self.expanded()?;
        }
        Ok(())
    }

    /// A copy with one value changed.
    pub fn with(&self, path: &str, value: impl Into<Value>) -> Result<Self, Problems> {
        let mut changed = self.clone();
        changed.set(path, value.into())?;
        Ok(changed)
    }
}

impl From<&Scenario> for Document {
    fn from(scenario: &Scenario) -> Self {
        let mut value = json!(scenario);
        drop_needless_decimals(&mut value);
        Self(value)
    }
}

/// People read these documents, and `800` reads better than `800.0`.
pub fn drop_needless_decimals(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_needless_decimals),
        Value::Object(entries) => entries.values_mut().for_each(drop_needless_decimals),
        _ => {
            if let Some(number) = value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 1e15)
            {
                *value = json!(number as i64);
            }
        }
    }
}

/// Writes `new` at `parts[depth..]` below `value`; `None` removes.
fn write(value: &mut Value, parts: &[&str], depth: usize, new: Option<Value>) -> Result<(), Problems> {
    let refuse = |message: String| Err(Problems::one(excerpt(&parts[..depth].join(".")), message));
    let (part, is_last) = (parts[depth], depth + 1 == parts.len());
    // Below `clients`, `services` and `faults` a number is a name.
    let is_named = depth == 1 && NAMED_SECTIONS.contains(&parts[0]);
    let index = part.parse::<usize>().ok().filter(|_| depth > 0 && !is_named);
    let holds_layers = depth > 2 && parts[depth.saturating_sub(2)..depth].contains(&"retry");
    match value {
        Value::Null if index.is_some() || (depth == 3 && parts[2] == "calls") => *value = json!([]),
        Value::Null => *value = Value::Object(Map::new()),
        Value::String(_) | Value::Object(_) if index.is_some() && holds_layers => {
            *value = json!([value.take()])
        }
        Value::String(profile) if holds_layers => *value = json!({ "profile": profile }),
        _ => {}
    }
    match (value, index) {
        (Value::Array(items), Some(index)) if index > items.len() => {
            refuse(format!("has {} items, so the index must be from 0 to {0}, not {index}", items.len()))
        }
        (Value::Array(items), Some(index)) => {
            items.resize(items.len().max(index + 1), Value::Null);
            match (is_last, new) {
                (true, None) => drop(items.remove(index)),
                (true, Some(new)) => items[index] = new,
                (false, new) => return write(&mut items[index], parts, depth + 1, new),
            }
            Ok(())
        }
        (Value::Array(items), None) if items.len() <= 1 => {
            items.resize(1, json!({}));
            write(&mut items[0], parts, depth, new)
        }
        (Value::Array(items), None) => {
            refuse(format!("has {} items; put an index from 0 before \"{}\"", items.len(), excerpt(part)))
        }
        (Value::Object(entries), _) => {
            match (is_last, new) {
                (true, None) => drop(entries.shift_remove(part)),
                (true, Some(new)) => drop(entries.insert(part.into(), new)),
                (false, new) => {
                    return write(entries.entry(part).or_insert(Value::Null), parts, depth + 1, new);
                }
            }
            Ok(())
        }
        _ => refuse(format!("is a single value, with no \"{}\" inside it", excerpt(part))),
    }
}
