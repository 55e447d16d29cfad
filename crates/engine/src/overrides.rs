//! Applies paths and values to a document, and rejects a path through a name or index that does not exist.
//!
//! Several changes may build a new client, service or fault key by key, so a new name is checked after the last.

use serde_json::{Map, Value};

use crate::document::NAMED_SECTIONS;
use crate::suggestion::describe_unknown;
use crate::{Document, Problem, Problems, excerpt};

impl Document {
    /// Sets one value as `set_all` does, except that removal is idempotent: a program may remove a client, service
    /// or fault that is already absent. Pass a user's paths to `set_all`, which reports that as an unknown name.
    pub fn set(&mut self, path: &str, value: Value) -> Result<(), Problems> {
        if let [section, name] = self.resolve_path(path)?[..]
            && value.is_null()
            && NAMED_SECTIONS.contains(&section)
            && self.0[section].get(name).is_none()
        {
            return Ok(());
        }
        self.set_all([(path, value)])
    }

    /// Sets values in order, so each path refers to the result of the changes before it. `null` removes a key.
    /// A path into the full scenario expands a short-form document first.
    ///
    /// A path through an unknown name is an error, unless the changes together build a valid client or fault,
    /// or a service that is a `target`. After an error the document may be partly changed.
    pub fn set_all<'a>(
        &mut self,
        changes: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Result<(), Problems> {
        let mut new_entries = Vec::new();
        for (path, value) in changes {
            let parts = self.resolve_path(path)?;
            if let [section, name, keys @ ..] = &parts[..]
                && NAMED_SECTIONS.contains(section)
                && self.0[section].get(name).is_none()
            {
                if value.is_null() {
                    return Err(self.report_unknown_name(section, name, &new_entries));
                } else if !keys.is_empty() {
                    new_entries.push((*section, *name));
                }
            }
            if value.is_null() && self.get(path).is_none() {
                self.check_absent_removal(&parts)?;
            } else {
                self.write_value(&parts, Some(value).filter(|value| !value.is_null()))?;
            }
        }
        self.check_new_entries(&new_entries)
    }

    /// Applies a variant's `set`. Key order has no effect, and each index refers to the list before any removal.
    pub(crate) fn set_unordered(&mut self, changes: &Map<String, Value>) -> Result<(), Problems> {
        let mut sorted: Vec<_> = changes.iter().map(|change| (parse_segments(change.0), change)).collect();
        // This order puts an object before the keys inside it, and index 9 before index 10.
        sorted.sort_unstable_by(|left, right| left.0.cmp(&right.0));
        let (mut removals, others): (Vec<_>, Vec<_>) =
            sorted.into_iter().partition(|(segments, (_, value))| {
                value.is_null() && matches!(segments[..], [.., Segment::Index(_)])
            });
        removals.dedup_by(|left, right| left.0 == right.0);
        let ordered = others.into_iter().chain(removals.into_iter().rev());
        self.set_all(ordered.map(|(_, (path, value))| (path.as_str(), value.clone())))
    }

    /// Removing an absent key has no effect. It is an error if the key is unknown or an index does not exist.
    fn check_absent_removal(&self, parts: &[&str]) -> Result<(), Problems> {
        for (depth, segment) in parse_segments(&parts.join(".")).into_iter().enumerate() {
            // `retry.0` is another spelling of `retry`, which may be absent.
            if let Segment::Index(index) = segment
                && (parts[depth - 1], index) != ("retry", 0)
                && self.get(&parts[..=depth].join(".")).is_none()
            {
                let message = format!("has no item at index {index}; indices start at 0");
                return Err(Problems::one(excerpt(&parts[..depth].join(".")), message));
            }
        }
        let mut probe = self.clone();
        probe.write_value(parts, Some(Value::Null))?;
        let known = self.plan().err().unwrap_or_default().0;
        let mut found = probe.plan().err().unwrap_or_default();
        found.0.retain(|problem| problem.message.starts_with("unknown key") && !known.contains(problem));
        if found.0.is_empty() { Ok(()) } else { Err(found) }
    }

    /// `new_entries` are the sections and names that a path created on the way to a key.
    fn check_new_entries(&self, new_entries: &[(&str, &str)]) -> Result<(), Problems> {
        if new_entries.is_empty() {
            return Ok(());
        }
        let problems = self.plan().err().unwrap_or_default().0;
        for &(section, name) in new_entries {
            let Some(entry) = self.0[section].get(name) else { continue };
            let prefix = format!("{section}.{name}.");
            let is_in_entry = |problem: &&Problem| format!("{}.", problem.path).starts_with(&prefix);
            let (is_declared, entry_problems) = match section {
                "services" => (self.is_target(name), Vec::new()),
                _ => (entry.get("target").is_some(), problems.iter().filter(is_in_entry).cloned().collect()),
            };
            if !is_declared || !entry_problems.is_empty() {
                let mut error = self.report_unknown_name(section, name, new_entries);
                error.0.extend(entry_problems.into_iter().filter(|_| is_declared));
                return Err(error);
            }
        }
        Ok(())
    }

    /// Whether a client, a call or a fault has `service` as its `target`.
    fn is_target(&self, service: &str) -> bool {
        let get_entries = |section: &str| self.0[section].as_object().into_iter().flat_map(Map::values);
        let calls = get_entries("services").filter_map(|entry| entry["calls"].as_array()).flatten();
        get_entries("clients")
            .chain(calls)
            .chain(get_entries("faults"))
            .any(|entry| entry["target"] == service)
    }

    fn report_unknown_name(&self, section: &str, name: &str, new_entries: &[(&str, &str)]) -> Problems {
        let names = self.0[section].as_object().into_iter().flat_map(Map::keys).map(String::as_str);
        let known = names.filter(|known| !new_entries.contains(&(section, known)));
        let message = describe_unknown(section.trim_end_matches('s'), name, known);
        Problems::one(format!("{section}.{}", excerpt(name)), message)
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Segment<'a> {
    Index(usize),
    Key(&'a str),
}

/// A number is an index, except as a top-level key or as the name of a client, service or fault.
fn parse_segments(path: &str) -> Vec<Segment<'_>> {
    let is_named = path.split('.').next().is_some_and(|section| NAMED_SECTIONS.contains(&section));
    let segments = path.split('.').enumerate().map(|(depth, part)| match part.parse() {
        Ok(index) if depth > usize::from(is_named) => Segment::Index(index),
        _ => Segment::Key(part),
    });
    segments.collect()
}
