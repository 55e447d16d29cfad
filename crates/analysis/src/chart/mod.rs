//! What a chart shows, decided once. The page, the SVG and the terminal only draw these descriptions.

mod axis;
mod choice;
mod client;
mod service;
mod spots;
mod steps;
mod summary;
mod table;

use std::ops::Range;

use retry_storm_engine::{FaultRole, Report, Scenario};

pub use axis::{share_axes, time_ticks};
pub use choice::{check_wanted, choices, resolve};
use steps::Steps;
pub(crate) use table::has_writes;
pub(crate) use table::{P99_LABEL, is_flattered_by_failures};
pub use table::{Table, TableCell, TableColumn, TableRow, Tone};

use crate::shape;

/// The colour of each [`ChartRole`] and of the page around it, as `{name: {light, dark}}`. The hues follow
/// Okabe and Ito's, and two that share a chart also differ in lightness. `ROLE-text` is for words
/// on the page, and `ROLE-on` for words on that colour.
pub const PALETTE_JSON: &str = include_str!("../../data/palette.json");

macro_rules! described {
    ($($item:item)*) => {
        $(
            #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
            #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
            #[serde(rename_all = "snake_case")]
            $item
        )*
    };
}

described! {
    /// Steps over time: a series' value `i` holds from `edges_s[i]` to `edges_s[i + 1]`.
    pub struct Chart {
        /// The kind and the service or client, such as `load.api`. The same in every variant.
        pub id: String,
        pub kind: ChartKind,
        pub title: String,
        /// What the vertical axis measures, in words.
        pub measure: String,
        pub unit: ChartUnit,
        pub edges_s: Vec<f64>,
        /// Where the time axis ends: past the last edge when another variant runs longer.
        pub end_s: f64,
        /// From zero to the top of the vertical axis.
        pub ticks: Vec<ChartTick>,
        /// Areas stack in this order.
        pub series: Vec<ChartSeries>,
        /// In order. One can run past the end, or lie beyond it.
        pub shading: Vec<ChartShade>,
        /// The highest point, limits aside. A lone burst can lie above the axis, and is then labelled.
        pub peak: ChartPeak,
        /// The text equivalent.
        pub summary: String,
    }

    #[derive(Copy, Eq)]
    pub enum ChartKind {
        /// First attempts and retries against capacity.
        Load,
        /// Useful, failed and wasted work.
        Work,
        /// Queue wait against the timeout.
        Queue,
        Success,
        Latency,
        /// Budget and breaker state.
        Guards,
    }

    #[derive(Copy, Eq)]
    pub enum ChartUnit {
        PerSecond,
        Milliseconds,
        Percent,
    }

    pub struct ChartSeries {
        pub label: String,
        pub role: ChartRole,
        pub shape: ChartShape,
        /// Its own values, not stacked; null where it has none.
        pub values: Vec<Option<f64>>,
        /// Where its label can go, widest first: inside an area, or just above a line.
        pub spots: Vec<ChartSpot>,
    }

    /// A rectangle that no edge or line crosses.
    #[derive(Copy)]
    pub struct ChartSpot {
        pub from_s: f64,
        pub to_s: f64,
        pub low: f64,
        pub high: f64,
    }

    /// What a colour means, and its name in the palette.
    #[derive(Copy, Eq)]
    pub enum ChartRole {
        /// What users asked for.
        First,
        Retry,
        Good,
        Bad,
        Delay,
        /// The worst of a delay.
        Tail,
        Limit,
        Fault,
        Remedy,
    }

    #[derive(Copy, Eq)]
    pub enum ChartShape {
        Area,
        Line,
        /// A dashed line that the others are read against. It may lie above the axis.
        Reference,
    }

    pub struct ChartShade {
        pub label: String,
        pub role: ChartRole,
        pub from_s: f64,
        pub to_s: f64,
    }

    pub struct ChartTick {
        pub value: f64,
        pub label: String,
    }

    pub struct ChartPeak {
        pub at_s: f64,
        pub for_s: f64,
        pub value: f64,
        pub label: String,
    }

    /// A chart that a scenario offers.
    pub struct ChartChoice {
        pub id: String,
        pub kind: ChartKind,
        /// The service or client.
        pub subject: String,
        pub title: String,
        /// Whether the kind's name alone selects it.
        pub is_main: bool,
    }
}

/// The charts that `wanted` names, in its order. `load` is that kind for the main service or client,
/// `load.db` for the one named, `load.*` for each, and `all` is everything. Others name nothing.
pub fn charts(scenario: &Scenario, report: &Report, wanted: &[String]) -> Vec<Chart> {
    if wanted.is_empty() {
        return Vec::new();
    }
    let timeline = &report.timeline;
    let shading = shading(scenario);
    let describe = |choice: ChartChoice| {
        let (name, steps) = (&choice.subject, Steps::new(timeline, &shading));
        let (service, client) = (timeline.services.get(name), timeline.clients.get(name));
        let plot = match choice.kind {
            ChartKind::Load => service::load(service?, steps),
            ChartKind::Work => service::work(service?, steps),
            ChartKind::Queue => service::queue(scenario, name, service?, steps),
            ChartKind::Success => client::success(client?, steps),
            ChartKind::Latency => client::latency(client?, steps),
            ChartKind::Guards => {
                let guards = [client.map(|client| &client.guards), service.map(|service| &service.guards)];
                client::guards(&guards.into_iter().flatten().flatten().collect::<Vec<_>>(), steps)
            }
        };
        Some(plot.into_chart(choice, shading.clone()))
    };
    choice::select(scenario, wanted).into_iter().filter_map(describe).collect()
}

/// What differs between the kinds of chart.
struct Plot {
    measure: &'static str,
    unit: ChartUnit,
    edges_s: Vec<f64>,
    series: Vec<ChartSeries>,
}

impl Plot {
    fn into_chart(self, choice: ChartChoice, shading: Vec<ChartShade>) -> Chart {
        let mut chart = Chart {
            id: choice.id,
            kind: choice.kind,
            title: choice.title,
            measure: self.measure.into(),
            unit: self.unit,
            end_s: self.edges_s.last().copied().unwrap_or_default(),
            edges_s: self.edges_s,
            ticks: Vec::new(),
            series: self.series,
            shading,
            peak: ChartPeak { at_s: 0.0, for_s: 0.0, value: 0.0, label: String::new() },
            summary: String::new(),
        };
        chart.lay_out();
        chart
    }
}

impl Chart {
    /// Sets everything that follows from the series.
    fn lay_out(&mut self) {
        axis::fit(self);
        self.summary = summary::summary(self);
        spots::find(self);
    }

    /// For a system `factor` times the size. The steps stay, since they were cut to suit the real counts' noise.
    pub(crate) fn scaled_up(&self, factor: f64) -> Self {
        let mut chart = self.clone();
        if chart.unit == ChartUnit::PerSecond {
            let values = chart.series.iter_mut().flat_map(|series| &mut series.values);
            values.flatten().for_each(|value| *value *= factor);
            chart.lay_out();
        }
        chart
    }

    /// The top of the vertical axis.
    pub fn top(&self) -> f64 {
        self.ticks.last().map_or(1.0, |tick| tick.value)
    }

    /// Each series' height as drawn: an area sits on the areas before it.
    pub fn stacked(&self) -> Vec<Vec<Option<f64>>> {
        let mut floor = vec![0.0; self.edges_s.len()];
        let stack = |series: &ChartSeries| match series.shape {
            ChartShape::Area => (series.values.iter().zip(&mut floor))
                .map(|(value, floor)| {
                    *floor += value.unwrap_or_default();
                    Some(*floor)
                })
                .collect(),
            _ => series.values.clone(),
        };
        self.series.iter().map(stack).collect()
    }
}

impl ChartSeries {
    fn new(label: &str, role: ChartRole, shape: ChartShape, values: Vec<Option<f64>>) -> Self {
        Self { label: label.into(), role, shape, values, spots: Vec::new() }
    }
}

/// A fault that is part of normal gets no shade, unless the run is of batches, which it is there to hinder.
fn shading(scenario: &Scenario) -> Vec<ChartShade> {
    let mut shading = Vec::new();
    for (name, fault) in &scenario.faults {
        let is_shaded = match scenario.role_of(fault) {
            FaultRole::Idle => false,
            FaultRole::Normal => scenario.has_only_batches(),
            FaultRole::Disturbing | FaultRole::Aside => true,
        };
        if is_shaded {
            let Range { start: from_s, end: to_s } = shape::span(fault);
            let role = if fault.remedy == Some(true) { ChartRole::Remedy } else { ChartRole::Fault };
            let place = shading.partition_point(|shade: &ChartShade| shade.from_s <= from_s);
            shading.insert(place, ChartShade { label: name.clone(), role, from_s, to_s });
        }
    }
    shading
}
