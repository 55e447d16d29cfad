use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use retry_storm_analysis::audit::{Audit, AuditOptions, AuditResult, audit};
use retry_storm_formats::log;

use crate::atomic_write::write_outputs;
use crate::destination::{Destination, Kind};
use crate::input::read_bytes;
use crate::terminal::{note, say, say_json, say_pretty_json};

/// Attempts whose times fit on a line.
const MOST_LISTED: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    /// The proxy's log, a client's own, or - for standard input
    log: PathBuf,
    /// Which of several runs in the log, from 1 [default: the last]
    #[arg(long, value_name = "N")]
    run: Option<usize>,
    /// How many calls the program made, where the log cannot tell
    #[arg(long, value_name = "N")]
    calls: Option<usize>,
    /// Writes a scenario with this client as a fleet to a new file, or with - prints only that
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    /// The size of that fleet [default: 1000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    fleet: Option<u32>,
    /// Prints the whole audit as JSON, scenarios included
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let log = log::read(&read_bytes(&args.log, log::LARGEST_BYTES)?, args.run)?;
    let audit = audit(&log, AuditOptions { calls: args.calls, fleet: args.fleet })?;
    // A fleet's size with nowhere to write it asks for the scenario itself.
    if let Some(path) = args.scenario.or((args.fleet.is_some() && !args.json).then(|| "-".into())) {
        let fleet = audit
            .fleet
            .as_ref()
            .with_context(|| format!("no scenario can be made. {}", audit.notes.join(" ")))?;
        let destination = Destination::resolve(&path, [&args.log])?;
        if destination.is_stdout() {
            audit.notes.iter().for_each(note);
            say_pretty_json(fleet)?;
            return Ok(ExitCode::SUCCESS);
        }
        ensure!(
            destination.kind == Kind::Stream || !path.metadata().is_ok_and(|metadata| metadata.len() > 0),
            "cannot write {}: the file exists, and --scenario needs a new or empty one",
            path.display()
        );
        write_outputs(&[(&destination, &format!("{:#}\n", fleet.0))])?;
    }
    if args.json { say_json(&audit) } else { say(in_words(&audit)) }?;
    Ok(ExitCode::SUCCESS)
}

pub fn in_words(audit: &Audit) -> String {
    let mut lines = vec![format!("{}.", audit.summary)];
    let marks = &audit.observed.marks;
    if (1..=MOST_LISTED).contains(&marks.len()) {
        let times: Vec<String> =
            marks.iter().map(|mark| format!("{:.1} s ({})", mark.at_s, mark.result)).collect();
        lines.push(format!("Attempts at {}.", times.join(", ")));
    }
    lines.push(String::new());
    lines.extend(audit.findings.iter().map(|finding| {
        let result = match finding.result {
            AuditResult::Problem => "PROBLEM",
            AuditResult::Fine => "fine",
            AuditResult::Unknown => "unknown",
        };
        format!("{result:8} {:15} {}", finding.title, finding.text)
    }));
    lines.push(String::new());
    lines.extend(audit.profile_summary.iter().map(|summary| format!("Nearest profile: {summary}.")));
    let retry = audit.prediction.as_ref().and_then(|scenario| scenario.get("clients.app.retry"));
    lines.extend(retry.map(|retry| format!("As a policy: {retry}")));
    lines.extend(audit.notes.iter().map(|text| format!("Note: {text}")));
    lines.join("\n")
}
