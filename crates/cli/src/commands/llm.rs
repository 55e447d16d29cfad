//! `llm`: which limit binds, the best possible finish, and the safe concurrency.

use std::process::ExitCode;

use anyhow::Result;
use retry_storm_analysis::changes::as_flags;

use crate::input::VariantInput;
use crate::prose::say_wrapped;
use crate::studies::ask;
use crate::terminal::{say, say_json};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: VariantInput,
    /// Prints the plan as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let plan = ask!(Llm { document: args.input.read_document()? });
    if args.json {
        say_json(&plan)?;
    } else {
        plan.sentences.iter().try_for_each(|sentence| say_wrapped("", sentence))?;
        plan.safe_concurrency
            .iter()
            .chain(&plan.paced)
            .try_for_each(|option| say(format_args!("  {}", as_flags(&option.set))))?;
    }
    Ok(ExitCode::SUCCESS)
}
