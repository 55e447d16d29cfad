//! Edits that change a document's policies: `--policy`, the variants of a comparison, and pinning.

use serde_json::{Value, json};

use crate::problem::excerpt;
use crate::scenario::{BackoffPolicy, Limit, Policy, Retry, Scenario, Variant};
use crate::suggestion::describe_unknown;
use crate::{Document, Problem, Problems, SCENARIO_VERSION, limits, profiles};

/// What a comparison runs when the scenario has no `variants`.
pub const DEFAULT_VARIANTS: [&str; 5] = ["none", "immediate", "fixed", "exponential", "full_jitter"];

impl Document {
    /// Applies `none`, a backoff kind, or a profile, which replaces each client's innermost retrying layer.
    pub fn set_policy(&mut self, name: &str) -> Result<(), Problems> {
        self.expand()?;
        let scenario = self.scenario()?;
        if name == "none" {
            return layers(&scenario)
                .try_for_each(|(path, _)| self.set(&format!("{path}.max_attempts"), json!(1)));
        }
        let backoff = BackoffPolicy::from_word(name);
        if backoff.is_none() && profiles::find(name).is_none() {
            let kinds = BackoffPolicy::ALL.iter().map(|kind| kind.word()).chain(["none"]);
            let message = profiles::describe_unknown_version(name)
                .unwrap_or_else(|| describe_unknown("policy", name, kinds.chain(profiles::names())));
            return Err(Problems::one("policy", message));
        }
        for (client, entry) in &scenario.clients {
            let own = layers_of(format!("clients.{client}.retry"), entry.retry.as_ref());
            let retrying =
                own.iter().rfind(|(_, layer)| layer.resolved().max_attempts != Some(Limit::Usual(1)));
            let path =
                retrying.or(own.last()).map_or(format!("clients.{client}.retry"), |(path, _)| path.clone());
            if backoff.is_none() {
                self.set(&path, json!(name))?;
                continue;
            }
            self.set(&format!("{path}.backoff"), json!(name))?;
            if retrying.is_none() {
                self.set(&format!("{path}.max_attempts"), json!(Policy::default().resolved().max_attempts))?;
            }
            for key in Policy::JITTER_KEYS.map(|key| format!("{path}.{key}")) {
                if self.get(&key).is_some() {
                    self.set(&key, Value::Null)?;
                }
            }
        }
        Ok(())
    }

    /// The name and validated document of each variant, or of each default one. Names are unique: a second
    /// "a" becomes "a (2)".
    pub fn variants(&self) -> Result<Vec<(String, Document)>, Problems> {
        let mut base = self.expanded()?;
        let mut variants = base.scenario()?.variants;
        if variants.is_empty() {
            variants.extend(
                DEFAULT_VARIANTS.map(|name| Variant { policy: Some(name.into()), ..Variant::default() }),
            );
        } else {
            base.set("variants", Value::Null)?;
        }
        if variants.len() > limits::COMPARED_BYTES / base.0.to_string().len() {
            let advice = "are too many for a scenario this large; compare fewer, or thin its traffic";
            return Err(Problems::one("variants", advice));
        }
        let (mut documents, mut problems) = (Vec::new(), Vec::new());
        for (index, (variant, name)) in variants.iter().zip(list_unique_names(&variants)).enumerate() {
            match base.with_variant(variant) {
                Ok(document) => documents.push((name, document)),
                Err(found) => problems.extend(found.0.iter().map(|problem| Problem {
                    path: format!("variants.{index}"),
                    message: format!("in \"{}\", {problem}", excerpt(&name)),
                })),
            }
        }
        if problems.is_empty() { Ok(documents) } else { Err(Problems(problems)) }
    }

    /// A validated copy with one variant's changes.
    pub fn with_variant(&self, variant: &Variant) -> Result<Self, Problems> {
        let mut changed = self.clone();
        if let Some(policy) = &variant.policy {
            changed.set_policy(policy)?;
        }
        if let Some(changes) = &variant.set {
            changed.set_unordered(changes)?;
        }
        changed.plan()?;
        Ok(changed)
    }

    /// A copy to store or share: it states its `version`, and each profile's.
    pub fn pinned(&self) -> Self {
        let mut pinned = self.clone();
        if let Some(entries) = pinned.0.as_object_mut() {
            if entries.get("version").is_none_or(Value::is_null) {
                entries.shift_insert(0, "version".into(), json!(SCENARIO_VERSION));
            }
            entries.iter_mut().for_each(|(key, value)| pin(key, value));
        }
        pinned
    }
}

/// A name that is stated once is never changed, so a suffix skips the numbers that other variants use.
fn list_unique_names(variants: &[Variant]) -> Vec<String> {
    // Tables are as wide as a name, and a CSV repeats it on every row.
    let append = |name: &str, suffix: &str| {
        format!("{}{suffix}", &name[..name.floor_char_boundary(limits::NAME_BYTES - suffix.len())])
    };
    let get_name = |(index, variant): (usize, &Variant)| {
        let name = variant.name.clone().or(variant.policy.clone());
        append(&name.unwrap_or(format!("variant {}", index + 1)), "")
    };
    let mut names: Vec<String> = variants.iter().enumerate().map(get_name).collect();
    for index in 0..names.len() {
        if names[..index].contains(&names[index]) {
            let mut candidates = (2..).map(|number| append(&names[index], &format!(" ({number})")));
            names[index] = candidates.find(|name| !names.contains(name)).unwrap_or_default();
        }
    }
    names
}

/// `key` may be a dotted path from a variant's `set`.
fn pin(key: &str, value: &mut Value) {
    match value {
        Value::Object(entries) => entries.iter_mut().for_each(|(key, value)| pin(key, value)),
        Value::Array(items) => items.iter_mut().for_each(|item| pin(key, item)),
        Value::String(name) => {
            let last = key.rsplit('.').find(|part| part.parse::<usize>().is_err());
            if let (Some("retry" | "profile" | "policy"), Some(profile)) = (last, profiles::find(name)) {
                *name = profile.pinned_name();
            }
        }
        _ => {}
    }
}

fn layers_of(path: String, retry: Option<&Retry>) -> Vec<(String, Policy)> {
    retry.map_or(Vec::new(), |retry| retry.layers_at(&path))
}

impl Retry {
    /// Each layer with its dotted path, given the path of the `retry` key.
    pub fn layers_at(&self, path: &str) -> Vec<(String, Policy)> {
        let is_list = matches!(self, Self::Other(_));
        let path = |index| if is_list { format!("{path}.{index}") } else { path.into() };
        self.layers().into_iter().enumerate().map(|(index, layer)| (path(index), layer)).collect()
    }
}

/// Every layer of every client and call, with its path.
fn layers(scenario: &Scenario) -> impl Iterator<Item = (String, Policy)> {
    let clients =
        scenario.clients.iter().map(|(name, client)| (format!("clients.{name}.retry"), &client.retry));
    let calls = scenario.services.iter().flat_map(|(name, service)| {
        let numbered = service.calls.iter().enumerate();
        numbered.map(move |(index, call)| (format!("services.{name}.calls.{index}.retry"), &call.retry))
    });
    clients.chain(calls).flat_map(|(path, retry)| layers_of(path, retry.as_ref()))
}
