//! Finds room for each series' label on the chart itself, so that nobody has to look up a colour.

use super::{Chart, ChartShape, ChartSpot};

/// Labels are tried across these numbers of the chart's columns.
const WIDTHS: [usize; 4] = [20, 13, 9, 6];
const COLUMNS: usize = 50;
/// Above every axis.
const OPEN: f64 = 1e18;

/// The lowest and highest that a series is drawn at; `None` across a gap.
type Extent = Option<(f64, f64)>;

pub(super) fn find(chart: &mut Chart) {
    let column_s = chart.end_s / COLUMNS as f64;
    let columns: Vec<Vec<Extent>> = chart.stacked().iter().map(|heights| by_column(chart, heights)).collect();
    let shapes: Vec<ChartShape> = chart.series.iter().map(|series| series.shape).collect();
    let top = chart.top();
    for (index, series) in chart.series.iter_mut().enumerate() {
        series.spots.clear();
        for width in WIDTHS {
            let mut best: Option<(f64, ChartSpot)> = None;
            for start in 0..=COLUMNS - width {
                let across =
                    |columns: &Vec<Extent>| columns[start..start + width].iter().copied().reduce(join)?;
                let extents: Vec<Extent> = columns.iter().map(across).collect();
                let Some((low, high, merit)) = room(index, &shapes, &extents, top) else { continue };
                // Of spots much alike, a line takes the last and an area the one nearest the middle.
                let is_area = series.shape == ChartShape::Area;
                let place = if is_area { COLUMNS - (2 * start + width).abs_diff(COLUMNS) } else { start };
                let merit = merit + 0.001 * top * place as f64;
                if best.is_none_or(|(best, _)| merit > best) {
                    let (from_s, to_s) = (start as f64 * column_s, (start + width) as f64 * column_s);
                    best = Some((merit, ChartSpot { from_s, to_s, low, high }));
                }
            }
            series.spots.extend(best.map(|(_, spot)| spot));
        }
    }
}

fn join(one: Extent, other: Extent) -> Extent {
    one.zip(other).map(|(one, other)| (one.0.min(other.0), one.1.max(other.1)))
}

fn by_column(chart: &Chart, heights: &[Option<f64>]) -> Vec<Extent> {
    let step_at = |column: f64| {
        let time_s = chart.end_s * column / COLUMNS as f64;
        chart.edges_s.partition_point(|edge_s| *edge_s <= time_s).saturating_sub(1)
    };
    let extent = |column: usize| {
        let steps = heights.get(step_at(column as f64 + 0.001)..=step_at(column as f64 + 0.999))?;
        steps.iter().map(|height| height.map(|height| (height, height))).reduce(join)?
    };
    (0..COLUMNS).map(extent).collect()
}

/// The free band for one series over one stretch, and how good it is.
fn room(index: usize, shapes: &[ChartShape], extents: &[Extent], top: f64) -> Option<(f64, f64, f64)> {
    let (lowest, highest) = extents[index]?;
    let others = (0..shapes.len()).filter(|other| *other != index);
    let others = others.filter_map(|other| Some((other, shapes[other] == ChartShape::Area, extents[other]?)));
    if shapes[index] == ChartShape::Area {
        let beneath = others.clone().filter(|(other, is_area, _)| *is_area && *other < index);
        let (mut low, mut high) = (beneath.map(|(.., extent)| extent.1).fold(0.0, f64::max), lowest.min(top));
        for (.., (from, to)) in others.filter(|(_, is_area, _)| !is_area) {
            if from.min(high) - low > high - to.max(low) {
                high = high.min(from);
            } else {
                low = low.max(to);
            }
        }
        return (high > low).then_some((low, high, high - low));
    }
    let is_level = highest - lowest <= 0.1 * top;
    let above = others.filter(|(.., extent)| extent.1 > highest + 0.03 * top);
    let high = above.map(|(.., extent)| extent.0).fold(OPEN, f64::min);
    let is_covered = shapes.iter().zip(extents).any(|(shape, extent)| {
        *shape == ChartShape::Area && extent.is_some_and(|extent| extent.1 > highest + 0.03 * top)
    });
    let merit = lowest - highest + (high - highest).min(0.3 * top);
    (is_level && !is_covered && high > highest).then_some((highest, high, merit))
}
