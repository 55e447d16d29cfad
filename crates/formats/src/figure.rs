//! A figure: the variants and charts that its author chose, run and set side by side.

use retry_storm_analysis::chart::{self, ChartChoice};
use retry_storm_analysis::words::{list, quoted};
use retry_storm_analysis::{Comparison, Row};
use retry_storm_engine::{Document, Problems, Run, Scenario};

use crate::link::FigureSettings;

/// Variants times charts. Each is a canvas, and more would stall a page.
pub const MOST_PANELS: usize = 192;

/// What a figure will show, known without running it, so that a page can make room.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FigureOutline {
    pub title: String,
    pub caption: String,
    pub variants: Vec<String>,
    pub charts: Vec<ChartChoice>,
}

impl FigureOutline {
    pub fn chart_ids(&self) -> Vec<String> {
        self.charts.iter().map(|choice| choice.id.clone()).collect()
    }
}

/// A figure's variants, run one after another.
pub struct FigureRun {
    pub outline: FigureOutline,
    /// One for each of the outline's variants.
    pub scenarios: Vec<Scenario>,
    current: Option<Run>,
    rows: Vec<Row>,
}

impl FigureRun {
    pub fn start(document: &Document, settings: &FigureSettings) -> Result<Self, Problems> {
        let all = document.variants()?;
        let chosen = match settings.variants.as_deref() {
            None | Some([]) => all.iter().collect(),
            Some(names) => names
                .iter()
                .map(|name| find_variant_index(&all, name).map(|index| &all[index]))
                .collect::<Result<Vec<_>, _>>()?,
        };
        let wanted = settings.charts.clone().unwrap_or(vec!["load".into()]);
        let too_many =
            || Problems::one("charts", format!("variants times charts must be at most {MOST_PANELS}"));
        if chosen.len().max(wanted.len()) > MOST_PANELS {
            return Err(too_many());
        }
        let scenarios: Vec<Scenario> =
            chosen.iter().map(|(_, each)| each.scenario()).collect::<Result<_, _>>()?;
        let ids = chart::resolve(&scenarios, &wanted)?;
        if ids.len() * scenarios.len() > MOST_PANELS {
            return Err(too_many());
        }
        let offered: Vec<ChartChoice> = scenarios.iter().flat_map(chart::choices).collect();
        let text = |key| document.get(key).and_then(|text| text.as_str()).unwrap_or_default().into();
        let outline = FigureOutline {
            title: text("name"),
            caption: text("about"),
            variants: chosen.iter().map(|(name, _)| name.clone()).collect(),
            charts: ids
                .iter()
                .filter_map(|id| offered.iter().find(|choice| choice.id == *id).cloned())
                .collect(),
        };
        Ok(Self { outline, scenarios, current: None, rows: Vec::new() })
    }

    /// Does about `events` events' work and says whether every variant has run.
    pub fn advance(&mut self, events: u64) -> Result<bool, Problems> {
        let index = self.rows.len();
        let Some(scenario) = self.scenarios.get(index) else { return Ok(true) };
        let mut run = self.current.take().map_or_else(|| Run::start(scenario), Ok)?;
        if run.advance_partial(events) {
            let ids = self.outline.chart_ids();
            self.rows.push(Row::from_partial(
                &self.outline.variants[index],
                scenario,
                &run.finish_partial(),
                &ids,
            ));
        } else {
            self.current = Some(run);
        }
        Ok(self.rows.len() == self.scenarios.len())
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        (self.rows.len() as f64 + self.current.as_ref().map_or(0.0, Run::progress))
            / self.scenarios.len() as f64
    }

    pub fn finish(mut self) -> Result<Comparison, Problems> {
        while !self.advance(u64::MAX)? {}
        Ok(Comparison::new(self.rows))
    }
}

/// The index of `name` in `all`, which is the result of `Document::variants`.
pub fn find_variant_index(all: &[(String, Document)], name: &str) -> Result<usize, Problems> {
    all.iter().position(|(own, _)| own == name).ok_or_else(|| {
        let names = list(&all.iter().map(|(own, _)| quoted(own)).collect::<Vec<_>>());
        Problems::one("variants", format!("there is no variant {}; there are {names}", quoted(name)))
    })
}
