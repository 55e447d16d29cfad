//! Where a scenario comes from, and the overrides that every command takes.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use retry_storm_analysis::check_controls;
use retry_storm_analysis::explain::scenario_around;
use retry_storm_engine::{Document, presets, profiles};
use retry_storm_formats::figure::find_variant_index;
use retry_storm_formats::{link, scenario_file};
use serde_json::{Value, json};

use crate::terminal;

#[derive(clap::Args, Default)]
pub struct Input {
    /// A scenario file in JSON or YAML, a link to a scenario, or - for standard input
    #[arg(value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// A ready-made scenario; `presets` lists them
    #[arg(long, value_name = "NAME", conflicts_with = "file")]
    pub preset: Option<String>,
    /// `none`, a backoff kind or a library's profile, for every client
    #[arg(long, value_name = "NAME")]
    pub policy: Option<String>,
    /// Changes one value, such as services.api.workers=20; null removes a key
    #[arg(long, value_name = "PATH=VALUE", value_parser = parse_change)]
    pub set: Vec<(String, Value)>,
    /// Replaces the scenario's seed
    #[arg(long, value_name = "N")]
    pub seed: Option<u32>,
}

/// An input of a command that studies one scenario.
#[derive(clap::Args)]
pub struct VariantInput {
    #[command(flatten)]
    pub source: Input,
    /// The variant to study [default: the scenario as written]
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
}

impl VariantInput {
    pub fn read_document(&self) -> Result<Document> {
        let document = self.source.document()?;
        self.variant.as_ref().map_or(Ok(document.clone()), |name| get_variant(&document, name))
    }
}

/// The scenario with that variant's changes.
pub fn get_variant(document: &Document, name: &str) -> Result<Document> {
    let variants = document.variants()?;
    Ok(variants[find_variant_index(&variants, name)?].1.clone())
}

/// The scenario with only the variants in `names`, in that order.
pub fn filter_variants(document: &Document, names: &[String]) -> Result<Document> {
    let (variants, entries) = (document.variants()?, document.scenario()?.variants);
    let get_entry = |name: &String| {
        // Each default variant is named after its policy.
        let entry = entries.get(find_variant_index(&variants, name)?);
        let mut entry = entry.map_or(json!({ "policy": name }), |entry| json!(entry));
        entry["name"] = json!(name);
        Ok(entry)
    };
    Ok(document.with("variants", Value::Array(names.iter().map(get_entry).collect::<Result<_>>()?))?)
}

/// Splits `PATH=VALUE`. The name of a client, service or fault may contain `=`, and a key never does.
pub fn split_assignment(text: &str) -> Option<(&str, &str)> {
    let mut splits = text.match_indices('=').map(|(index, _)| (&text[..index], &text[index + 1..]));
    let is_key = |key: &&str| key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    splits.find(|(path, value)| match &path.trim().split('.').collect::<Vec<_>>()[..] {
        // A whole entry is an object, or `null` to remove it.
        ["clients" | "services" | "faults", _] => {
            value.trim() == "null" || value.trim_start().starts_with('{')
        }
        ["clients" | "services" | "faults", _, keys @ ..] => keys.iter().all(is_key),
        _ => true,
    })
}

/// A value is JSON, or failing that a bare word such as `lifo`.
fn parse_change(change: &str) -> Result<(String, Value)> {
    let (path, value) = split_assignment(change)
        .or(change.split_once('='))
        .context("expected PATH=VALUE, such as services.api.workers=20")?;
    let value = match scenario_file::read_json(value) {
        Ok(value) => value,
        Err(problems) if value.trim_start().starts_with(['{', '[']) => bail!("the value is {problems}"),
        Err(_) => value.trim().into(),
    };
    Ok((path.trim().into(), value))
}

/// Reads a file, or standard input for `-`. It stops one byte past `limit`, so that an endless one is refused.
pub fn read_bytes(path: &Path, limit: usize) -> Result<Vec<u8>> {
    // The URL is not repeated, since its path or query may hold a credential.
    ensure!(
        path.exists() || !path.to_string_lossy().contains("://"),
        "FILE is a URL, and not a file or a link that holds a scenario"
    );
    let read = || {
        let source: Box<dyn Read> =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut bytes = Vec::new();
        source.take(limit as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// For commands whose FILE may also be a policy; see `Input::policy_document`.
pub fn as_policy_argument(argument: clap::Arg) -> clap::Arg {
    argument.value_name("POLICY").help(
        "A profile or backoff kind, several joined by commas (outermost first), inline JSON, or a scenario file",
    )
}

/// Whether `text` has the form `name` or `name@version`, and not that of a file path.
fn is_policy_name(text: &str) -> bool {
    let (name, version) = text.split_once('@').unwrap_or((text, ""));
    let has_extension = [".json", ".yaml", ".yml"].iter().any(|extension| version.ends_with(extension));
    profiles::find(text).is_some()
        || !(name.contains('.') || has_extension || text.contains(['/', '\\', '#']))
}

fn read_document(path: &Path) -> Result<Document> {
    if let Some(text) = path.to_str().filter(|text| link::is_link(text) && !path.exists()) {
        let link = link::decode(text)?;
        link.notice.into_iter().for_each(terminal::note);
        return Ok(link.scenario);
    }
    Ok(scenario_file::read(&read_bytes(path, scenario_file::LARGEST_BYTES)?)?)
}

impl Input {
    /// The validated scenario, after `--policy`, then `--set`, then `--seed`.
    pub fn document(&self) -> Result<Document> {
        self.changed(self.read_original()?)
    }

    /// As `document`, for a command that uses or checks `controls`. A control that only `--policy` or `--set`
    /// made stale, such as one on a removed fault, is not an error in the scenario.
    pub fn read_with_controls(&self) -> Result<Document> {
        let original = self.read_original()?;
        let document = self.changed(original.clone())?;
        if let Err(problems) = check_controls(&document) {
            ensure!(check_controls(&original).is_ok(), problems);
        }
        Ok(document)
    }

    /// Whether FILE is given, and is not `-`, a link or an existing path.
    pub fn is_file_missing(&self) -> bool {
        self.file
            .as_ref()
            .is_some_and(|path| path != "-" && !path.exists() && !link::is_link(&path.to_string_lossy()))
    }

    fn read_original(&self) -> Result<Document> {
        match (&self.file, &self.preset) {
            (Some(path), _) => read_document(path),
            (None, Some(name)) => Ok(presets::find(name)?),
            (None, None) => bail!("give a scenario file, - for standard input, or --preset NAME"),
        }
    }

    /// As `document`, where FILE may instead name or hold a policy, which becomes that of a client `app`.
    pub fn policy_document(&self) -> Result<Document> {
        let Some(path) = &self.file else {
            ensure!(
                self.preset.is_some(),
                "give a policy such as openai-python, a scenario file, or --preset NAME"
            );
            return self.document();
        };
        let text = path.to_string_lossy();
        let names: Vec<&str> = text.split(',').map(str::trim).collect();
        let read = if text.trim_start().starts_with(['{', '[', '"']) {
            scenario_file::read(text.as_bytes())?
        } else if path == "-"
            || path.is_file()
            || link::is_link(&text)
            || !names.iter().copied().all(is_policy_name)
        {
            read_document(path)?
        } else {
            Document(if let [name] = names[..] { name.into() } else { names.into() })
        };
        let is_scenario = read.is_short_form() || read.get("clients").or(read.get("services")).is_some();
        self.changed(if is_scenario { read } else { scenario_around(&read.0)? })
    }

    fn changed(&self, mut document: Document) -> Result<Document> {
        if let Some(policy) = &self.policy {
            document.set_policy(policy)?;
        }
        document.set_all(self.set.iter().map(|(path, value)| (path.as_str(), value.clone())))?;
        if let Some(seed) = self.seed {
            document.set("seed", seed.into())?;
        }
        document.scenario()?;
        Ok(document)
    }
}
