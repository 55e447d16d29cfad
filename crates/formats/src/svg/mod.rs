//! A figure as one SVG picture, for places that run no scripts.

pub mod map;
mod marks;
mod panel;
mod pen;
mod table;

use plotters::style::text_anchor::HPos;
use retry_storm_analysis::Comparison;
use retry_storm_analysis::chart::{Chart, ChartSeries, ChartShape, Table, TableCell, TableRow, Tone};
use retry_storm_analysis::words::list;

use crate::figure::FigureOutline;
use crate::link::FigureSettings;
use pen::{Drawn, Pen, Type, units, xml_text};
use table::TableLayout;

const WIDTH: f64 = 720.0;
const MARGIN: f64 = 20.0;
const INNER: f64 = WIDTH - 2.0 * MARGIN;
const GAP: f64 = 12.0;
const LINE: f64 = 20.0;
const PANEL_PADDING: f64 = 14.0;
/// Between the labels of two entries in a key, which holds the second one's mark.
const KEY_SPACING: f64 = 27.0;
const TITLE: Type = Type { size: 17.0, is_bold: true, ink: "ink" };

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Picture {
    pub svg: String,
    /// What it shows, for an image's `alt`.
    pub alt: String,
    /// In CSS pixels.
    pub width: u32,
    pub height: u32,
}

/// A band across the page.
enum Band<'a> {
    Text(String, Type<'static>),
    Space(f64),
    Key(Vec<&'a Chart>),
    /// One chart for each of up to `columns` variants, with the variant's place.
    Panels {
        charts: Vec<(usize, &'a Chart)>,
        columns: usize,
    },
    Table,
}

/// The `auto` theme is drawn light.
pub fn draw(outline: &FigureOutline, comparison: &Comparison, settings: &FigureSettings) -> Picture {
    let bands = bands(outline, comparison, settings.table != Some(false));
    let height = 2.0 * MARGIN + bands.iter().map(|band| band.height(&comparison.table)).sum::<f64>();
    let mut drawing = String::new();
    let mut paint = || {
        let pen = Pen::new(&mut drawing, WIDTH, height, settings.theme.unwrap_or_default());
        pen.fill((0.0, 0.0), (WIDTH, height), "paper")?;
        let mut y = MARGIN;
        for band in &bands {
            band.draw(&pen, &comparison.table, y)?;
            y += band.height(&comparison.table);
        }
        pen.canvas.present()
    };
    paint().expect("drawing into a string cannot fail");

    let alt = alt_text(outline, comparison);
    let summaries = comparison
        .rows
        .iter()
        .flat_map(|row| row.charts.iter().map(move |chart| format!("{}. {}", row.name, chart.summary)));
    Picture::new(&drawing, height, &alt, &summaries.collect::<Vec<_>>().join(" "))
}

impl Picture {
    fn new(drawing: &str, height: f64, alt: &str, description: &str) -> Self {
        let escaped =
            |text: &str| xml_text(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        // plotters' own opening tag has no title, and takes its units for pixels.
        let svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 0 {} {}\" \
         role=\"img\">\n<title>{}</title>\n<desc>{}</desc>{}",
            units(WIDTH),
            units(height),
            escaped(alt),
            escaped(description),
            drawing.split_once('>').unwrap_or_default().1
        );
        Self { svg, alt: alt.into(), width: WIDTH as u32, height: height as u32 }
    }
}

fn alt_text(outline: &FigureOutline, comparison: &Comparison) -> String {
    let title = if outline.title.is_empty() { String::new() } else { format!("{}. ", outline.title) };
    let charts: Vec<String> =
        outline.charts.iter().map(|chart| chart.title[..1].to_lowercase() + &chart.title[1..]).collect();
    let shown = if charts.is_empty() {
        "A table of results".into()
    } else {
        format!("Charts over time of {}", list(&charts))
    };
    xml_text(&format!("{title}{shown}. {}", comparison.sentence))
}

fn bands<'a>(outline: &FigureOutline, comparison: &'a Comparison, has_table: bool) -> Vec<Band<'a>> {
    let mut bands = Vec::new();
    for (text, kind) in [(&outline.title, TITLE), (&outline.caption, Type::BODY)] {
        let lines = kind.wrapped(text, INNER).into_iter();
        bands.extend(lines.map(|line| Band::Text(line, kind)));
    }
    let columns = match comparison.rows.len() {
        4 => 2,
        count => count.clamp(1, 3),
    };
    for choice in &outline.charts {
        let rows = comparison.rows.iter().enumerate();
        let charts: Vec<_> = rows
            .filter_map(|(place, row)| Some((place, row.charts.iter().find(|chart| chart.id == choice.id)?)))
            .collect();
        bands.extend([Band::Space(GAP), Band::Key(charts.iter().map(|(_, chart)| *chart).collect())]);
        bands.extend(charts.chunks(columns).map(|charts| Band::Panels { charts: charts.into(), columns }));
    }
    bands.extend(has_table.then_some([Band::Space(GAP / 2.0), Band::Table]).into_iter().flatten());
    let seed = comparison.rows.first().map_or(1, |row| row.figures.seed);
    bands.extend([
        Band::Space(GAP),
        Band::Text(format!("Simulated by Retry Storm Lab, seed {seed}"), Type::SMALL),
    ]);
    bands
}

impl Band<'_> {
    fn height(&self, table: &Table) -> f64 {
        match self {
            Self::Text(_, kind) => (kind.size * 1.5).round(),
            Self::Space(height) => *height,
            Self::Key(charts) => {
                let (title, max_width) = get_key_title(charts);
                LINE + GAP + Type::BODY.measure_extra_height(&title, max_width)
            }
            Self::Panels { charts, columns } => {
                measure_head_height(table, charts, *columns) + if *columns == 1 { 206.0 } else { 166.0 }
            }
            Self::Table => TableLayout::new(table).measure_height(),
        }
    }

    fn draw(&self, pen: &Pen, table: &Table, y: f64) -> Drawn {
        let height = self.height(table);
        match self {
            Self::Text(text, kind) => pen.text(text, (MARGIN, y + height / 2.0), *kind, HPos::Left),
            Self::Space(_) => Ok(()),
            Self::Key(charts) => draw_key(pen, charts, y),
            Self::Table => TableLayout::new(table).draw(pen, y),
            Self::Panels { charts, columns } => {
                let (width, head) = (get_panel_width(*columns), measure_head_height(table, charts, *columns));
                charts.iter().enumerate().try_for_each(|(column, (index, chart))| {
                    let (x, row) = (MARGIN + column as f64 * (width + GAP), &table.rows[*index]);
                    let (position, align) = match has_outcome_below(*columns) {
                        true => ((x, y + head - 8.0), HPos::Left),
                        false => ((x + width - PANEL_PADDING, y + LINE / 2.0), HPos::Right),
                    };
                    pen.draw_wrapped(
                        &row.name,
                        get_max_name_width(row, *columns),
                        (x, y + LINE / 2.0),
                        Type::STRONG,
                        HPos::Left,
                    )?;
                    pen.text(&row.outcome.text, position, toned(Type::SMALL, &row.outcome), align)?;
                    panel::draw(pen, chart, (x, y + head), (width, height - head - 6.0))
                })
            }
        }
    }
}

fn get_panel_width(columns: usize) -> f64 {
    (INNER + GAP) / columns as f64 - GAP
}

/// In a narrow column the outcome goes under the name.
fn has_outcome_below(columns: usize) -> bool {
    columns > 2
}

fn get_max_name_width(row: &TableRow, columns: usize) -> f64 {
    let outcome_width =
        if has_outcome_below(columns) { 0.0 } else { Type::SMALL.width(&row.outcome.text) + 4.0 };
    get_panel_width(columns) - PANEL_PADDING - outcome_width
}

/// The height of the names and outcomes above one band of panels.
fn measure_head_height(table: &Table, charts: &[(usize, &Chart)], columns: usize) -> f64 {
    let rows = charts.iter().map(|(index, _)| &table.rows[*index]);
    let extra =
        rows.map(|row| Type::STRONG.measure_extra_height(&row.name, get_max_name_width(row, columns)));
    LINE + extra.fold(0.0, f64::max) + if has_outcome_below(columns) { 16.0 } else { 0.0 }
}

fn toned(kind: Type<'static>, cell: &TableCell) -> Type<'static> {
    kind.inked(match cell.tone {
        Tone::Plain => "ink",
        Tone::Good => "good-text",
        Tone::Unsure => "retry-text",
        Tone::Bad => "bad-text",
    })
}

fn list_key_entries<'a>(charts: &[&'a Chart]) -> Vec<&'a ChartSeries> {
    let mut entries: Vec<&ChartSeries> = Vec::new();
    for series in charts.iter().flat_map(|chart| &chart.series) {
        if entries.iter().all(|entry| entry.label != series.label) {
            entries.push(series);
        }
    }
    entries
}

/// The charts' title, and the width that the key's entries leave for it.
fn get_key_title(charts: &[&Chart]) -> (String, f64) {
    let entries = list_key_entries(charts);
    let entries_width: f64 = entries.iter().map(|series| Type::BODY.width(&series.label) + KEY_SPACING).sum();
    let title = charts.first().map(|chart| format!("{}, {}", chart.title, chart.measure));
    (title.unwrap_or_default(), INNER - entries_width)
}

fn draw_key(pen: &Pen, charts: &[&Chart], y: f64) -> Drawn {
    pen.fill((MARGIN, y), (INNER, 1.0), "rule")?;
    let (mut x, middle) = (WIDTH - MARGIN, y + 6.0 + LINE / 2.0);
    for series in list_key_entries(charts).into_iter().rev() {
        x -= Type::BODY.width(&series.label);
        pen.text(&series.label, (x, middle), Type::BODY, HPos::Left)?;
        let marks: &[(f64, f64, f64)] = match series.shape {
            ChartShape::Area => &[(13.0, 9.0, 9.0)],
            ChartShape::Line => &[(17.0, 13.0, 2.0)],
            ChartShape::Reference => &[(17.0, 5.0, 1.5), (9.0, 5.0, 1.5)],
        };
        for (before, width, height) in marks {
            pen.fill((x - before, middle - height / 2.0), (*width, *height), &panel::role_name(series.role))?;
        }
        x -= KEY_SPACING;
    }
    let (title, max_width) = get_key_title(charts);
    pen.draw_wrapped(&title, max_width, (MARGIN, middle), Type::BODY.inked("ink"), HPos::Left)
}
