//! `tune`: searches for a retry config and recommends one.

use std::process::ExitCode;

use anyhow::Result;
use retry_storm_analysis::changes::{applied, as_flags};
use retry_storm_analysis::tune::{Candidate, TuneOptions, Tuning};
use retry_storm_analysis::words::{milliseconds, percent, times};
use retry_storm_formats::export::{Target, export};
use retry_storm_formats::note::stress_table;

use crate::input::VariantInput;
use crate::prose::{say_bullets, say_paragraph, say_table, say_wrapped};
use crate::studies::ask;
use crate::terminal::{say, say_json};

const LISTED_CANDIDATES: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: VariantInput,
    #[command(flatten)]
    scope: Scope,
    /// Runs every candidate through every test, even after it has failed one
    #[arg(long)]
    full: bool,
    /// Prints `candidates`, best first, each with `set`, as JSON
    #[arg(long)]
    json: bool,
}

/// What the tuner may change.
#[derive(clap::Args)]
pub struct Scope {
    /// The client or calling service to tune [default: the main client]
    #[arg(long, value_name = "NAME")]
    caller: Option<String>,
    /// Keeps to what this library or proxy can express, and prints its config
    #[arg(long, value_name = "NAME")]
    library: Option<String>,
    /// Also tries the most loaded service's queue settings
    #[arg(long)]
    server: bool,
}

impl Scope {
    pub fn options(self) -> TuneOptions {
        TuneOptions { caller: self.caller, library: self.library, server: Some(self.server), full: None }
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (document, library) = (args.input.read_document()?, args.scope.library.clone());
    let options = Some(TuneOptions { full: Some(args.full), ..args.scope.options() });
    let tuning = ask!(Tune { document: document.clone(), options });
    if args.json {
        say_json(&tuning)?;
        return Ok(ExitCode::SUCCESS);
    }
    say_wrapped("", &tuning.sentence)?;
    say_bullets(&tuning.notes)?;
    if let Some(best) = tuning.candidates.first().filter(|best| tuning.recommended && !best.set.is_empty()) {
        say(format_args!("\n  {}", as_flags(&best.set)))?;
        if let Some(library) = library {
            let exported =
                export(&applied(&document, &best.set)?, Target::find(&library)?, Some(&tuning.layer))?;
            say(format_args!("\n{}", exported.text.trim_end()))?;
            if !exported.gaps.is_empty() {
                say_paragraph(
                    "These were simulated and are not in that config, so keep them in your own code:",
                )?;
                let gaps: Vec<String> =
                    exported.gaps.iter().map(|gap| format!("{}: {}", gap.key, gap.wanted)).collect();
                say_bullets(&gaps)?;
            }
        }
    }
    say_table(&stress_table(&tuning))?;
    say_trade_off(&tuning)?;
    Ok(ExitCode::SUCCESS)
}

fn say_trade_off(tuning: &Tuning) -> std::io::Result<()> {
    let row = |candidate: &Candidate| {
        let p99 = candidate.p99_ms.map_or("none".into(), milliseconds);
        vec![
            percent(candidate.success_percent),
            times(candidate.peak_amplification),
            p99,
            candidate.description.clone(),
        ]
    };
    let mut rows = vec![["success", "load", "p99 of successes", "settings"].map(String::from).into()];
    rows.extend(
        tuning
            .candidates
            .iter()
            .filter(|candidate| candidate.safe && candidate.on_frontier)
            .take(LISTED_CANDIDATES)
            .map(row),
    );
    if rows.len() == 1 {
        return Ok(());
    }
    say_paragraph(
        "The trade-off among safe settings (mean success, worst load and worst p99 over the tests):",
    )?;
    say_table(&rows)
}
