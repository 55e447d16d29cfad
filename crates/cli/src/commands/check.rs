//! `check`: a gate for CI.

use std::process::ExitCode;

use anyhow::Result;
use retry_storm_analysis::changes::{Set, as_flags, shell_word};
use retry_storm_analysis::check::{Check, Expectation, VariantSelection};
use retry_storm_analysis::words::{list, quoted};

use crate::input::Input;
use crate::studies::ask;
use crate::terminal::{say, say_json};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Such as 'outcome=healthy|recovered' or 'latency_ms.p99<=500' [default: the scenario's `expect`]
    #[arg(long, value_name = "CONDITION")]
    expect: Vec<String>,
    /// How many seeds each condition must hold for [default: 5]
    #[arg(long, value_name = "N")]
    seeds: Option<u32>,
    /// Checks this variant in place of the scenario as written; repeatable
    #[arg(long, value_name = "NAME", conflicts_with = "all_variants")]
    variant: Vec<String>,
    /// Checks every variant
    #[arg(long)]
    all_variants: bool,
    /// Prints each condition's values and failing seeds as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let variants = Some(if args.all_variants {
        VariantSelection::All(true)
    } else {
        VariantSelection::Named(args.variant)
    });
    let check = ask!(Check {
        document: args.input.document()?,
        expect: Some(args.expect),
        seeds: args.seeds,
        variants
    });
    let printed = if args.json { say_json(&check) } else { report(&check, &args.input) };
    // A failed gate stays failed even if nobody reads why.
    if !check.passed {
        return Ok(ExitCode::FAILURE);
    }
    printed?;
    Ok(ExitCode::SUCCESS)
}

fn report(check: &Check, input: &Input) -> std::io::Result<()> {
    let mut expectations = check.expectations.as_slice();
    for run in &check.runs {
        say(&run.sentence)?;
        let own_count =
            expectations.iter().take_while(|expectation| expectation.variant == run.variant).count();
        for expectation in expectations.split_off(..own_count).unwrap_or_default() {
            print_expectation(expectation, input)?;
        }
    }
    if check.skipped_variants.is_empty() {
        return Ok(());
    }
    let names: Vec<String> = check.skipped_variants.iter().map(|name| quoted(name)).collect();
    say(format_args!("Variants not run: {}. --variant NAME or --all-variants runs them.", list(&names)))
}

fn print_expectation(expectation: &Expectation, input: &Input) -> std::io::Result<()> {
    let Some(seed) = expectation.failing_seeds.first() else {
        return say(format_args!("pass  {}", expectation.sentence));
    };
    let variant = expectation.variant.as_ref().map(|name| format!("--variant {}", shell_word(name)));
    let policy = input.policy.as_ref().map(|name| format!("--policy {}", shell_word(name)));
    let set: Set = input.set.iter().cloned().chain(expectation.set.clone()).collect();
    let changes = (!set.is_empty()).then(|| as_flags(&set));
    let options: Vec<String> =
        [Some(format!("--seed {seed}")), policy, changes, variant].into_iter().flatten().collect();
    say(format_args!("FAIL  {}; reproduce it with {}", expectation.sentence, options.join(" ")))
}
