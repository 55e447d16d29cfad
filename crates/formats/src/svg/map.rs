//! A stability map as an SVG picture.

use plotters::prelude::{Circle, Color};
use plotters::style::text_anchor::HPos;
use retry_storm_analysis::map::{MapAxis, StabilityMap};
use retry_storm_analysis::story::get_outcome_label;
use retry_storm_engine::Outcome;

use super::pen::{Drawn, Pen, Type, units};
use super::{INNER, LINE, MARGIN, Picture, TITLE, WIDTH};
use crate::link::Theme;

const PLOT_LEFT: f64 = MARGIN + 64.0;
const PLOT: (f64, f64) = (WIDTH - MARGIN - PLOT_LEFT, 384.0);
const MOST_TICKS: usize = 8;

fn ink(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Healthy => "remedy",
        Outcome::Recovered | Outcome::Completed => "good",
        Outcome::Draining | Outcome::Partial => "retry",
        Outcome::Stuck | Outcome::Failed => "bad",
        Outcome::Overloaded => "delay",
        Outcome::Undecided => "rule",
        Outcome::FaultActive => "tail",
    }
}

pub fn draw(map: &StabilityMap, title: &str, theme: Theme) -> Picture {
    let limits = map.limits.as_ref();
    let sentence = limits.map_or("", |limits| &limits.sentence);
    let caption = Type::BODY.wrapped(sentence, INNER);
    let caption_top = MARGIN + TITLE.measure_extra_height(title, INNER);
    let top = caption_top + LINE * (caption.len() as f64 + 3.0) + measure_extra_label_height(&map.y_axis);
    let height = top + PLOT.1 + 3.5 * LINE + measure_extra_label_height(&map.x_axis) + MARGIN;
    let mut drawing = String::new();
    let mut paint = || {
        let pen = Pen::new(&mut drawing, WIDTH, height, theme);
        pen.fill((0.0, 0.0), (WIDTH, height), "paper")?;
        pen.draw_wrapped(title, INNER, (MARGIN, MARGIN + LINE / 2.0), TITLE, HPos::Left)?;
        for (index, line) in caption.iter().enumerate() {
            pen.text(line, (MARGIN, caption_top + LINE * (index as f64 + 1.8)), Type::BODY, HPos::Left)?;
        }
        draw_plot(&pen, map, top)?;
        draw_key(&pen, map, height - MARGIN - LINE / 2.0)?;
        pen.canvas.present()
    };
    paint().expect("drawing into a string cannot fail");
    let alt = format!("{title}. The outcome by {} and {}. {sentence}", map.x_axis.label, map.y_axis.label);
    Picture::new(&drawing, height, &alt, &limits.map(|limits| limits.notes.join(" ")).unwrap_or_default())
}

fn measure_extra_label_height(axis: &MapAxis) -> f64 {
    Type::STRONG.measure_extra_height(&axis.label, PLOT.0)
}

fn draw_plot(pen: &Pen, map: &StabilityMap, top: f64) -> Drawn {
    let (width, height) = (PLOT.0 / map.x.len() as f64, PLOT.1 / map.y.len() as f64);
    let (left_of, top_of) =
        (|column: f64| PLOT_LEFT + column * width, |row: f64| top + PLOT.1 - (row + 1.0) * height);
    for (row, outcomes) in map.outcome.iter().enumerate() {
        let mut column = 0;
        for run in outcomes.chunk_by(PartialEq::eq) {
            // Each overlaps the row below, or smoothing would show seams.
            let size = (width * run.len() as f64, height + if row > 0 { 0.5 } else { 0.0 });
            pen.fill((left_of(column as f64), top_of(row as f64)), size, run[0].map_or("paper", ink))?;
            column += run.len();
        }
    }
    for (column, x) in map.x.iter().enumerate().step_by(map.x.len().div_ceil(MOST_TICKS)) {
        pen.text(
            &map.x_axis.written(*x),
            (left_of(column as f64 + 0.5), top + PLOT.1 + 12.0),
            Type::SMALL,
            HPos::Center,
        )?;
    }
    for (row, y) in map.y.iter().enumerate().step_by(map.y.len().div_ceil(MOST_TICKS)) {
        pen.text(
            &map.y_axis.written(*y),
            (PLOT_LEFT - 6.0, top_of(row as f64 - 0.5)),
            Type::SMALL,
            HPos::Right,
        )?;
    }
    let label_y = top - 12.0 - measure_extra_label_height(&map.y_axis);
    pen.draw_wrapped(&map.y_axis.label, PLOT.0, (MARGIN, label_y), Type::STRONG, HPos::Left)?;
    pen.draw_wrapped(
        &map.x_axis.label,
        PLOT.0,
        (PLOT_LEFT + PLOT.0 / 2.0, top + PLOT.1 + 32.0),
        Type::STRONG,
        HPos::Center,
    )?;
    map.here().map_or(Ok(()), |(row, column)| {
        draw_here(pen, (left_of(column as f64 + 0.5), top_of(row as f64 - 0.5)))
    })
}

fn draw_here(pen: &Pen, (x, y): (f64, f64)) -> Drawn {
    let disc = |(radius, ink)| {
        pen.canvas.draw(&Circle::new((units(x), units(y)), units(radius), pen.colour(ink).filled()))
    };
    [(6.5, "ink"), (4.5, "paper")].into_iter().try_for_each(disc)
}

fn draw_key(pen: &Pen, map: &StabilityMap, y: f64) -> Drawn {
    let mut x = MARGIN;
    for outcome in map.outcomes_shown() {
        let word = get_outcome_label(outcome);
        pen.fill((x, y - 5.5), (11.0, 11.0), ink(outcome))?;
        pen.text(&word, (x + 15.0, y), Type::SMALL, HPos::Left)?;
        x += 28.0 + Type::SMALL.width(&word);
    }
    if map.here().is_some() {
        draw_here(pen, (x + 5.5, y))?;
        pen.text("you are here", (x + 16.0, y), Type::SMALL, HPos::Left)?;
    }
    Ok(())
}
