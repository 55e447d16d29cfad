//! `verdict`: what happened, why, and which simulated remedies work.

use std::process::ExitCode;

use anyhow::Result;
use retry_storm_analysis::changes::as_flags;
use retry_storm_analysis::shape;
use retry_storm_analysis::words::count;
use retry_storm_engine::Document;

use crate::input::VariantInput;
use crate::prose::{say_bullets, say_paragraph, say_wrapped};
use crate::studies::ask;
use crate::terminal::{say, say_json};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: VariantInput,
    /// Seeds for the scenario and for each remedy [default: 5, or 3 for a large run]
    #[arg(long, value_name = "N")]
    seeds: Option<u32>,
    /// Prints the verdict and every remedy's figures as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let document = args.input.read_document()?;
    if args.json {
        say_json(&ask!(Verdict { document, seeds: args.seeds }))?;
    } else {
        explain(document, args.seeds)?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn explain(document: Document, seeds: Option<u32>) -> Result<()> {
    let verdict = ask!(Verdict { document: document.clone(), seeds });
    say_paragraph(&verdict.account())?;
    let best = &verdict.remedies[..verdict.best_count as usize];
    if !verdict.remedies.is_empty() {
        let seed = verdict.remedies[0].figures.seed;
        let changes = count(verdict.remedies.len() as u64, "change");
        say_paragraph(&match best {
            [] if verdict.remedies.len() == 1 => {
                "The one change that was simulated is not shown to help.".into()
            }
            [] => format!("Of {changes} that were simulated, none is shown to help."),
            _ => format!("The best of {changes}, with the figures of seed {seed}:"),
        })?;
    }
    for remedy in best {
        say_wrapped("- ", &remedy.sentence)?;
        if let Some(confirmation) =
            remedy.confirmation.as_ref().filter(|confirmation| confirmation.has_passed())
        {
            say_wrapped("  ", &format!("Confirmed {}.", confirmation.describe_conditions()))?;
        }
        say_wrapped("  Drawback: ", &remedy.price)?;
        say(format_args!("  {}", as_flags(&remedy.set)))?;
    }
    if !verdict.other_remedies.is_empty() {
        say_paragraph(&verdict.other_remedies)?;
    }
    if shape::uses_tokens(&document.scenario()?) {
        say_paragraph("Against the provider's limits:")?;
        say_bullets(ask!(Llm { document }).sentences.iter().skip(1))?;
    }
    Ok(())
}
