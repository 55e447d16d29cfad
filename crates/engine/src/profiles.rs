//! Real libraries' defaults, as data over the one policy vocabulary.

use std::sync::LazyLock;

use serde_json::Value;

use crate::scenario::Policy;
use crate::scenario::read::{Range, Reader};

choice! {
    /// How a profile's facts were found.
    pub enum Evidence {
        /// By running the library against a server.
        Measured = "measured",
        /// From its source or documentation.
        Read = "read",
    }
}

#[derive(Clone, Debug, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Profile {
    /// What a scenario calls it. An older version's name includes `@version`.
    pub name: String,
    pub version: String,
    /// The library and set-up, in words.
    pub library: String,
    pub source: String,
    pub evidence: Evidence,
    /// What it does that the policy cannot say.
    pub notes: String,
    pub policy: Policy,
}

static PROFILES: LazyLock<Vec<Profile>> = LazyLock::new(|| {
    let entries: Value =
        serde_json::from_str(include_str!("../data/profiles.json")).expect("tests read profiles.json");
    entries
        .as_array()
        .into_iter()
        .flatten()
        .map(|entry| read(entry).expect("tests read each profile"))
        .collect()
});

fn read(entry: &Value) -> Option<Profile> {
    let text = |key: &str| entry.get(key)?.as_str().map(String::from);
    let mut reader = Reader::default();
    let policy = reader.value("", entry.get("policy")?, Range(0.0, f64::MAX))?;
    reader.finish().ok()?;
    Some(Profile {
        name: text("name")?,
        version: text("version")?,
        library: text("library")?,
        source: text("source")?,
        evidence: Evidence::from_word(&text("evidence")?)?,
        notes: text("notes").unwrap_or_default(),
        policy,
    })
}

impl Profile {
    fn family(&self) -> &str {
        self.name.split('@').next().unwrap_or_default()
    }

    /// `name@version`, which means the same in every release.
    pub fn pinned_name(&self) -> String {
        format!("{}@{}", self.family(), self.version)
    }
}

pub fn all() -> &'static [Profile] {
    &PROFILES
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    all().iter().map(|profile| profile.name.as_str())
}

/// Finds `name`, or `name@version` where the version may leave off its last parts.
pub fn find(name: &str) -> Option<&'static Profile> {
    let Some((family, version)) = name.split_once('@') else {
        return all().iter().find(|profile| profile.name == name);
    };
    all().iter().find(|profile| {
        let rest = profile.version.strip_prefix(version);
        profile.family() == family && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    })
}

/// The error for `name@version` where the library has a profile, but not for that version.
pub(crate) fn describe_unknown_version(name: &str) -> Option<String> {
    let (family, _) = name.split_once('@')?;
    let versions: Vec<String> =
        all().iter().filter(|profile| profile.family() == family).map(Profile::pinned_name).collect();
    let known: Vec<&str> = versions.iter().map(String::as_str).collect();
    (!known.is_empty()).then(|| {
        format!("unknown profile \"{}\"; expected {}", crate::excerpt(name), crate::problem::one_of(&known))
    })
}
