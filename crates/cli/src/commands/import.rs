use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use retry_storm_engine::presets;
use retry_storm_formats::import::{Imported, LARGEST_BYTES, Options, Question, Unit, import};

use crate::input::read_bytes;
use crate::terminal::{note, say_pretty_json};

const LISTED_CHOICES: usize = 50;

#[derive(clap::Args)]
pub struct Args {
    /// Retry configs, traffic exports, header dumps, 429 messages or a scenario to add to; - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Adds the files to this ready-made scenario
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    /// Picks a route, method or series where a file has several, or answers another question
    #[arg(long, value_name = "CHOICE")]
    select: Vec<String>,
    /// Which client or call gets a config's policy, such as services.api.calls.0, or `all`
    #[arg(long, value_name = "PATH")]
    at: Option<String>,
    /// What the traffic's numbers count: per-second, per-minute, per-hour, per-row or counter
    #[arg(long, value_name = "UNIT", value_parser = parse_unit)]
    unit: Option<Unit>,
    /// The traffic includes retries: this many attempts for each request
    #[arg(long, value_name = "N")]
    attempts_per_request: Option<f64>,
    /// Takes the traffic from this long after its first row
    #[arg(long, value_name = "SECONDS")]
    from: Option<f64>,
    /// Takes this much of it
    #[arg(long = "for", value_name = "SECONDS")]
    length: Option<f64>,
}

fn parse_unit(word: &str) -> serde_json::Result<Unit> {
    serde_json::from_value(word.into())
}

pub fn run(args: Args) -> Result<ExitCode> {
    let options = Options {
        into: args.preset.as_deref().map(presets::find).transpose()?,
        select: args.select,
        at: args.at,
        unit: args.unit,
        attempts_per_request: args.attempts_per_request,
        from_s: args.from,
        for_s: args.length,
    };
    let (mut contents, mut room) = (Vec::new(), LARGEST_BYTES);
    for path in &args.files {
        let name: String = if path == "-" { "standard input".into() } else { path.display().to_string() };
        let bytes = read_bytes(path, room)?;
        room = room.saturating_sub(bytes.len());
        contents.push((name, bytes));
    }
    let files: Vec<(&str, &[u8])> =
        contents.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())).collect();
    let imported = import(&files, &options)?;
    if let Some(Question { file, message, choices }) = &imported.question {
        let mut lines: Vec<String> = choices.iter().map(|choice| format!("  {choice}")).collect();
        if lines.len() > LISTED_CHOICES {
            lines.splice(LISTED_CHOICES - 1..lines.len() - 1, ["  …".into()]);
        }
        bail!("{file}: {message} Give --select with one of these, or a word of it:\n{}", lines.join("\n"));
    }
    tell(&imported);
    say_pretty_json(&imported.scenario)?;
    Ok(ExitCode::SUCCESS)
}

fn tell(imported: &Imported) {
    let section = |heading: &str, sentences: &[String]| {
        note(heading);
        sentences.iter().for_each(|sentence| note(format_args!("  {sentence}")));
    };
    for reading in &imported.readings {
        section(&format!("Read {} as {}.", reading.file, reading.kind), &reading.notes);
        if !reading.untranslated.is_empty() {
            section("Not translated:", &reading.untranslated);
        }
    }
    if !imported.assumptions.is_empty() {
        section("Assumed, so check these in the scenario:", &imported.assumptions);
    }
}
