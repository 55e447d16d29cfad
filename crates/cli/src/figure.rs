//! What a figure shows: the options that choose it, and its charts in the terminal.

use std::path::Path;

use anyhow::Result;
use retry_storm_analysis::chart;
use retry_storm_engine::{Document, Report, Scenario};
use retry_storm_formats::link::{self, FigureSettings, Theme};
use retry_storm_formats::text_chart;
use serde_json::Value;

use crate::input::Input;
use crate::terminal::say;

#[derive(clap::Args)]
#[command(next_help_heading = "Figure")]
pub struct Choices {
    /// load (default), work, queue, success, latency, guards or all; load.db names a tier, load.* each
    #[arg(long = "chart", value_name = "CHART", value_delimiter = ',')]
    pub charts: Vec<String>,
    /// Runs and shows only this variant; repeat it to compare several
    #[arg(long = "variant", value_name = "NAME")]
    pub variants: Vec<String>,
    /// The figure's colours
    #[arg(long, value_parser = ["light", "dark"])]
    theme: Option<String>,
}

impl Choices {
    /// These choices, over those in the link that was given as input.
    pub fn settings(&self, input: &Input) -> FigureSettings {
        let link = input.file.as_deref().and_then(Path::to_str).and_then(|text| link::decode(text).ok());
        let linked = link.map(|link| link.figure).unwrap_or_default();
        let given = |list: &Vec<String>| Some(list.clone()).filter(|list| !list.is_empty());
        let theme = self.theme.as_ref().map(|theme| if theme == "dark" { Theme::Dark } else { Theme::Light });
        FigureSettings {
            charts: given(&self.charts).or(linked.charts),
            variants: given(&self.variants).or(linked.variants),
            theme: theme.or(linked.theme),
            ..linked
        }
    }

    /// Prints one run's charts in characters.
    pub fn say_charts(&self, scenario: &Scenario, report: &Report) -> Result<()> {
        let wanted = if self.charts.is_empty() { &["load".into()][..] } else { &self.charts };

        for chart in chart::charts(scenario, report, wanted) {
            say(format_args!("\n{}", text_chart::draw(&chart)))?;
        }
        Ok(())
    }
}

/// A scenario's `about` need not be true of it once it is changed.
pub fn captioned(input: &Input, document: &Document) -> Result<Document> {
    let is_changed = input.policy.is_some() || !input.set.is_empty();
    let is_stale = is_changed && input.set.iter().all(|(path, _)| path != "about");
    Ok(if is_stale { document.with("about", Value::Null)? } else { document.clone() })
}
