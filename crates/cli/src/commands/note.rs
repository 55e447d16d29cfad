//! `note`: a design-review note in Markdown.

use std::process::ExitCode;

use anyhow::Result;
use retry_storm_analysis::map::AxisRequest;
use retry_storm_formats::figure::find_variant_index;

use super::map::parse_axis;
use super::tune::Scope;
use crate::input::Input;
use crate::studies::ask;
use crate::terminal::say;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    scope: Scope,
    /// The variant that the note is about [default: the scenario as written]
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// The number that runs across the map, as for `map`
    #[arg(long, value_name = "PATH=LOW:HIGH:STEPS", value_parser = parse_axis)]
    x: Option<AxisRequest>,
    /// The number that runs up the map
    #[arg(long, value_name = "PATH=LOW:HIGH:STEPS", value_parser = parse_axis)]
    y: Option<AxisRequest>,
    /// Where the lab is hosted, for a link that opens the scenario there
    #[arg(long, value_name = "URL")]
    site_url: Option<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let site_url = args.site_url.or(option_env!("RETRY_STORM_SITE_URL").map(String::from));
    let document = args.input.document()?;
    let variant = match &args.variant {
        Some(name) => Some(find_variant_index(&document.variants()?, name)? as u32),
        None => None,
    };
    let options = Some(args.scope.options());
    let note = ask!(Note { document, variant, x: args.x, y: args.y, options, site_url });
    say(note.markdown.unwrap_or_default().trim_end())?;
    Ok(ExitCode::SUCCESS)
}
