//! `--csv` and `--svg`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use retry_storm_analysis::{Comparison, Row, chart};
use retry_storm_engine::{Document, Report};
use retry_storm_formats::figure::FigureRun;
use retry_storm_formats::link::FigureSettings;
use retry_storm_formats::{svg, timeline_csv};
use serde_json::{Value, json};

use crate::atomic_write::write_outputs;
use crate::destination::Destination;
use crate::figure::{Choices, captioned};
use crate::input::Input;
use crate::{memory, progress};

/// Every variant's timeline is held until the last has run.
const MOST_CSV_CELLS: usize = 50_000_000;

#[derive(clap::Args)]
pub struct Files {
    /// Writes the timeline as CSV, to FILE or else to standard output
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    csv: Option<PathBuf>,
    /// Draws the run, or with --compare the variants, as SVG, to FILE or else to standard output
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    pub choices: Choices,
}

/// The validated destinations of `--csv` and `--svg`, and their text. Nothing is written until `save`.
#[derive(Default)]
pub struct Outputs {
    csv: Option<Destination>,
    svg: Option<Destination>,
    csv_text: String,
    svg_text: String,
    /// The scenario's own run, if rendering made it.
    pub report: Option<Report>,
    /// An SVG that is not rendered yet, since the comparison is about to make the same runs.
    deferred_figure: Option<(FigureRun, FigureSettings)>,
}

impl Outputs {
    fn get_destinations(&self) -> impl Iterator<Item = &Destination> {
        self.csv.iter().chain(&self.svg)
    }

    /// Whether a file goes to standard output, which then has room for nothing else.
    pub fn takes_stdout(&self) -> bool {
        self.get_destinations().any(Destination::is_stdout)
    }

    pub fn needs_comparison(&self) -> bool {
        self.deferred_figure.is_some()
    }

    /// Renders a deferred SVG from the comparison's runs, or from its own where a word such as `guards` gave the
    /// comparison other charts.
    pub fn render_comparison(&mut self, comparison: &Comparison) -> Result<()> {
        let Some((figure, settings)) = self.deferred_figure.take() else { return Ok(()) };
        let ids = figure.outline.chart_ids();
        let own;
        let comparison =
            if comparison.rows.iter().all(|row| row.charts.iter().map(|chart| &chart.id).eq(&ids)) {
                comparison
            } else {
                own = Comparison::new(run_figure(&figure, false)?.0);
                &own
            };
        self.svg_text = svg::draw(&figure.outline, comparison, &settings).svg;
        Ok(())
    }

    /// Call it after every step that can reject the input, so that a failed command changes no file.
    pub fn save(&self) -> Result<()> {
        let csv = self.csv.iter().map(|destination| (destination, self.csv_text.as_str()));
        let svg = self.svg.iter().map(|destination| (destination, self.svg_text.as_str()));
        write_outputs(&csv.chain(svg).collect::<Vec<_>>())
    }
}

impl Files {
    /// Rejects outputs that would overwrite an input, a scenario or each other, before any work is done.
    pub fn resolve_outputs(&self, input: &Input, is_json: bool) -> Result<Outputs> {
        for path in self.csv.iter().chain(&self.svg) {
            ensure!(
                input.file.is_some() || input.preset.is_some() || path == "-",
                "{} was taken as the file to write; put the scenario before --csv and --svg",
                path.display()
            );
        }
        let resolve =
            |path: &Option<PathBuf>| path.as_deref().map(|path| Destination::resolve(path, &input.file));
        let (csv, svg) = (resolve(&self.csv).transpose()?, resolve(&self.svg).transpose()?);
        let is_shared = csv.as_ref().zip(svg.as_ref()).is_some_and(|(csv, svg)| csv.is_same_file(svg));
        let outputs = Outputs { csv, svg, ..Outputs::default() };
        ensure!(
            !(is_shared || is_json && outputs.takes_stdout()),
            "--csv, --svg and --json cannot share one output; give --csv and --svg a FILE each"
        );
        Ok(outputs)
    }

    /// Renders the text of `outputs`. `will_compare` is `--compare`.
    pub fn render(
        &self,
        outputs: &mut Outputs,
        input: &Input,
        document: &Document,
        will_compare: bool,
    ) -> Result<()> {
        if outputs.get_destinations().next().is_none() {
            chart::check_wanted(&document.scenario()?, &self.choices.charts)?;
            return Ok(());
        }
        let settings = self.choices.settings(input);
        // Only a link from the Share dialog lists sliders, and its figure is of the variants.
        let is_compared = will_compare || settings.variants.is_some() || settings.controls.is_some();
        let mut document = captioned(input, document)?;
        if !is_compared || !self.choices.variants.is_empty() {
            document.set("about", Value::Null)?;
        }
        if !is_compared {
            document.set("variants", json!([{ "name": input.policy.as_deref().unwrap_or("as is") }]))?;
        }
        let figure = FigureRun::start(&document, &settings)?;
        // A comparison keeps no timelines, and its axes are those of all the variants.
        if will_compare && self.csv.is_none() && settings.variants.is_none() && !outputs.takes_stdout() {
            outputs.deferred_figure = Some((figure, settings));
            return Ok(());
        }
        let (rows, mut reports) = run_figure(&figure, self.csv.is_some() || !is_compared)?;
        if let Some(stop) = rows[0].figures.stop.as_ref().filter(|_| !is_compared) {
            return Err(stop.to_problems().into());
        }
        if self.csv.is_some() {
            let variants: Vec<_> =
                rows.iter().zip(&reports).map(|(row, report)| (&*row.name, report)).collect();
            outputs.csv_text = match is_compared {
                true => timeline_csv::write_variants(&variants),
                false => timeline_csv::write(&reports[0]),
            };
        }
        if self.svg.is_some() {
            outputs.svg_text = svg::draw(&figure.outline, &Comparison::new(rows), &settings).svg;
        }
        outputs.report = reports.pop().filter(|_| !is_compared);
        Ok(())
    }
}

/// Each variant's row, and if they are to be kept their reports, which can be a hundred megabytes each.
fn run_figure(figure: &FigureRun, keeps_reports: bool) -> Result<(Vec<Row>, Vec<Report>)> {
    memory::watch();
    let (ids, cells) = (figure.outline.chart_ids(), AtomicUsize::new(0));
    let runs = figure.outline.variants.par_iter().zip(&figure.scenarios).map(|(name, scenario)| {
        let run = progress::simulate_partial(scenario)?;
        let own = if keeps_reports { timeline_csv::cells(&run.report) } else { 0 };
        ensure!(
            cells.fetch_add(own, Ordering::Relaxed) + own <= MOST_CSV_CELLS,
            "the CSV would have over 50,000,000 cells; pick fewer variants with --variant"
        );
        Ok((Row::from_partial(name, scenario, &run, &ids), keeps_reports.then_some(run.report)))
    });
    let (rows, reports): (Vec<_>, Vec<_>) = runs.collect::<Result<_>>()?;
    Ok((rows, reports.into_iter().flatten().collect()))
}
