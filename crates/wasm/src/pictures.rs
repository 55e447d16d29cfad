//! Charts to choose from, and a run as a file: SVG and CSV.

use retry_storm_analysis::chart::{self, ChartChoice};
use retry_storm_engine::{Document, Problems, Run};
use retry_storm_formats::figure::FigureRun;
use retry_storm_formats::link::FigureSettings;
use retry_storm_formats::svg::{self, Picture};
use retry_storm_formats::timeline_csv;
use wasm_bindgen::JsValue;

use crate::convert::answer;
use crate::figures::Running;
use crate::steps::{Steps, Work};

bindings! {
    /// Every chart that a scenario offers.
    fn chartChoices(scenario: Document) -> Vec<ChartChoice> {
        Ok(chart::choices(&scenario.scenario()?))
    }

    /// Runs a figure and draws it, as the command line's `--svg` does.
    fn drawFigure(scenario: Document, figure: FigureSettings) -> Steps<Picture> {
        let run = FigureRun::start(&scenario, &figure)?;
        let outline = run.outline.clone();
        Ok(Steps::new(Running(run, move |run| {
            answer(run.finish().map(|comparison| svg::draw(&outline, &comparison, &figure)))
        })))
    }

    /// Runs a scenario and gives its timeline as CSV, up to any limit that stops the run. `variant` is a name
    /// for a first column; it does not select a variant.
    fn timelineCsv(scenario: Document, variant: Option<String>) -> Steps<String> {
        Ok(Steps::new(TimelineExport { run: Run::start(scenario)?, variant }))
    }
}

struct TimelineExport {
    run: Run,
    variant: Option<String>,
}

impl Work for TimelineExport {
    fn advance(&mut self, events: u64) -> Result<bool, Problems> {
        Ok(self.run.advance_partial(events))
    }

    fn progress(&self) -> f64 {
        self.run.progress()
    }

    fn finish(self: Box<Self>) -> Result<JsValue, JsValue> {
        let report = self.run.finish_partial().report;
        answer(Ok(match &self.variant {
            Some(name) => timeline_csv::write_variants(&[(name, &report)]),
            None => timeline_csv::write(&report),
        }))
    }
}
