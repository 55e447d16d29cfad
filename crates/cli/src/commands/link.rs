//! `link`: a scenario as a link, or the scenario inside one.

use std::process::ExitCode;

use anyhow::Result;
use retry_storm_formats::figure::FigureRun;
use retry_storm_formats::link::{self, FigureSettings};

use crate::figure::{Choices, captioned};
use crate::input::Input;
use crate::terminal::{say, say_pretty_json};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The address of a hosted lab. Without it, only the part from # is printed
    #[arg(long, value_name = "URL")]
    site: Option<String>,
    /// Prints the scenario as JSON instead, as when FILE is a link
    #[arg(long, conflicts_with = "site")]
    decode: bool,
    /// Gives the figure a slider for this path; repeat it for more
    #[arg(long = "control", value_name = "PATH")]
    controls: Vec<String>,
    #[command(flatten)]
    choices: Choices,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let uses_own_controls = !args.decode && args.controls.is_empty();
    let document = if uses_own_controls { args.input.read_with_controls() } else { args.input.document() }?;
    let document = captioned(&args.input, &document)?;
    if args.decode {
        say_pretty_json(&document)?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut settings = args.choices.settings(&args.input);
    if !args.controls.is_empty() {
        retry_storm_analysis::sliders(&document, &args.controls)?;
        settings.controls = Some(args.controls);
    }
    if settings != FigureSettings::default() {
        FigureRun::start(&document, &settings)?;
    } else if document.get("variants").is_some() {
        document.variants()?;
    }
    let site = args.site.as_deref().and_then(|site| site.split('#').next()).unwrap_or_default();
    say(format_args!("{site}#{}", link::encode(&document, Some(&settings))?))?;
    Ok(ExitCode::SUCCESS)
}
