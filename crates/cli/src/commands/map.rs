//! `map`: the outcome over a grid of two numbers.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail, ensure};
use retry_storm_analysis::map::AxisRequest;
use retry_storm_analysis::words::quoted;
use retry_storm_formats::link::Theme;
use retry_storm_formats::{svg, text_map};

use crate::atomic_write::write_outputs;
use crate::destination::Destination;
use crate::input::{VariantInput, split_assignment};
use crate::prose::{say_bullets, say_paragraph};
use crate::studies::ask;
use crate::terminal::{say, say_json};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: VariantInput,
    /// The number that runs across; the range is optional [default: load]
    #[arg(long, value_name = "PATH=LOW:HIGH:STEPS", value_parser = parse_axis)]
    x: Option<AxisRequest>,
    /// The number that runs up [default: the length of the main fault]
    #[arg(long, value_name = "PATH=LOW:HIGH:STEPS", value_parser = parse_axis)]
    y: Option<AxisRequest>,
    /// Runs every cell of a large map, not only those along an edge
    #[arg(long)]
    full: bool,
    /// Also writes the map as a picture
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Prints x, y, outcome[row of y][column of x] and the figures as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn parse_axis(text: &str) -> Result<AxisRequest> {
    const FORM: &str = "expected PATH=LOW:HIGH:STEPS, such as clients.app.rps=50:300:26";
    let (path, range) = split_assignment(text).unwrap_or((text, ""));
    let (low, high, steps) = match range.split(':').map(str::trim).collect::<Vec<_>>()[..] {
        [""] => (None, None, None),
        [low, high] => (Some(low), Some(high), None),
        [low, high, steps] => (Some(low), Some(high), Some(steps)),
        _ => bail!(FORM),
    };
    let parse_end = |text: &str| {
        text.parse().map_err(|_| anyhow!("{} is not a number such as 1000; {FORM}", quoted(text)))
    };
    let parse_steps = |text: &str| {
        text.parse().map_err(|_| anyhow!("{} is not a whole number of steps; {FORM}", quoted(text)))
    };
    Ok(AxisRequest {
        path: Some(path.trim().into()),
        low: low.map(parse_end).transpose()?,
        high: high.map(parse_end).transpose()?,
        steps: steps.map(parse_steps).transpose()?,
    })
}

pub fn run(args: Args) -> Result<ExitCode> {
    let destination =
        args.svg.map(|path| Destination::resolve(&path, &args.input.source.file)).transpose()?;
    let takes_stdout = destination.as_ref().is_some_and(Destination::is_stdout);
    ensure!(!(takes_stdout && args.json), "--svg and --json cannot share one output; give --svg a FILE");
    let document = args.input.read_document()?;
    let title = document.scenario()?.name.unwrap_or("Stability map".into());
    let map = ask!(Map { document, x: args.x, y: args.y, full: Some(args.full) });
    if let Some(destination) = &destination {
        write_outputs(&[(destination, &svg::map::draw(&map, &title, Theme::default()).svg)])?;
    }
    if args.json {
        say_json(&map)?;
    } else if let Some(limits) = map.limits.as_ref().filter(|_| !takes_stdout) {
        say(text_map::draw(&map))?;
        say_paragraph(&limits.sentence)?;
        say_bullets(&limits.notes)?;
    }
    Ok(ExitCode::SUCCESS)
}
