//! The command line: the only shipped crate that reads files, prints, or opens a socket.

mod atomic_write;
mod commands;
mod destination;
mod figure;
mod input;
mod live;
mod memory;
mod output;
mod progress;
mod prose;
mod redaction;
mod studies;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Simulates retry storms, says what to set, and drills real clients.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, arg_required_else_help = true, after_help = EXAMPLES)]
struct Cli {
    #[command(flatten)]
    run: commands::run::Args,
    #[command(subcommand)]
    command: Option<Command>,
}

const EXAMPLES: &str = "Examples:
  retry-storm-lab --preset \"Rate-limit spiral\" --compare
  retry-storm-lab scenario.json --set services.api.workers=20 --json";

#[derive(Subcommand)]
enum Command {
    /// Prints a link that holds the whole scenario, or the scenario in a link
    Link(commands::link::Args),
    /// Says what happened and why, and simulates remedies
    Verdict(commands::verdict::Args),
    /// Shows where it tips, over any two numbers
    Map(commands::map::Args),
    /// Searches for a safe retry config and recommends one
    Tune(commands::tune::Args),
    /// For LLM work: the limit that binds, the best possible finish and the safe concurrency
    Llm(commands::llm::Args),
    /// A gate for CI: exits with 1 if a condition fails for any seed
    Check(commands::check::Args),
    /// Writes a design-review note in Markdown
    Note(commands::note::Args),
    /// Lists the ready-made scenarios, or prints one to start from
    Presets(commands::presets::Args),
    /// Lists real libraries' retry defaults, and the kinds of backoff
    Policies(commands::policies::Args),
    /// Prints a policy's schedule, the longest outage that it rides out, and its traps
    Explain(commands::explain::Args),
    /// Turns retry configs, traffic exports, headers and 429 messages into a scenario
    Import(commands::import::Args),
    /// Writes a policy as configuration for a library or proxy
    Export(commands::export::Args),
    /// Prints the JSON Schema of a scenario, with each key's help and range
    Schema,
    /// Refuses real requests during an outage, then answers or forwards them, and logs each attempt
    Proxy(commands::proxy::Args),
    /// Runs real clients, or your own program, through an outage
    Drill(Box<commands::drill::Args>),
    /// Sends one request, and shows how its Retry-After and rate-limit headers read
    Probe(commands::probe::Args),
    /// Says what a log of attempts shows about the client that made them
    Audit(commands::audit::Args),
}

/// For input that is wrong; clap uses the same for wrong arguments.
const BAD_INPUT: u8 = 2;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    let cli = Cli::try_parse_from(&arguments)
        .unwrap_or_else(|error| redaction::redact_error(error, &arguments).exit());
    let result = match cli.command {
        None => commands::run::run(cli.run),
        Some(Command::Link(args)) => commands::link::run(args),
        Some(Command::Verdict(args)) => commands::verdict::run(args),
        Some(Command::Map(args)) => commands::map::run(args),
        Some(Command::Tune(args)) => commands::tune::run(args),
        Some(Command::Llm(args)) => commands::llm::run(args),
        Some(Command::Check(args)) => commands::check::run(args),
        Some(Command::Note(args)) => commands::note::run(args),
        Some(Command::Presets(args)) => commands::presets::run(args),
        Some(Command::Policies(args)) => commands::policies::run(args),
        Some(Command::Explain(args)) => commands::explain::run(args),
        Some(Command::Import(args)) => commands::import::run(args),
        Some(Command::Export(args)) => commands::export::run(args),
        Some(Command::Schema) => commands::schema::run(),
        Some(Command::Proxy(args)) => commands::proxy::run(args),
        Some(Command::Drill(args)) => commands::drill::run(*args),
        Some(Command::Probe(args)) => commands::probe::run(args),
        Some(Command::Audit(args)) => commands::audit::run(args),
    };
    result.unwrap_or_else(|error| {
        if terminal::is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        format!("{error:#}").lines().for_each(|line| terminal::note(format_args!("error: {line}")));
        ExitCode::from(BAD_INPUT)
    })
}
