//! A stability map in characters. Each outcome has its own mark, so it needs no colour.

use retry_storm_analysis::map::StabilityMap;
use retry_storm_analysis::story::get_outcome_label;
use retry_storm_engine::Outcome;

/// Darker is worse.
fn mark(outcome: Option<Outcome>) -> char {
    match outcome {
        Some(Outcome::Healthy | Outcome::Completed) => '·',
        Some(Outcome::Recovered) => '░',
        Some(Outcome::Draining | Outcome::Partial) => '▒',
        Some(Outcome::Stuck | Outcome::Failed) => '█',
        Some(Outcome::Overloaded) => 'X',
        Some(Outcome::Undecided) => '?',
        Some(Outcome::FaultActive) => 'f',
        None => ' ',
    }
}

pub fn draw(map: &StabilityMap) -> String {
    let width = (64 / map.x.len()).clamp(1, 6);
    let labels: Vec<String> = map.y.iter().map(|y| map.y_axis.written(*y)).collect();
    let margin = labels.iter().map(String::len).max().unwrap_or(0);
    let mut lines = vec![map.y_axis.label.clone()];
    for (row, outcomes) in map.outcome.iter().enumerate().rev() {
        let cell = |(column, outcome): (usize, &Option<Outcome>)| {
            let first = if map.here() == Some((row, column)) { '@' } else { mark(*outcome) };
            [first].into_iter().chain(std::iter::repeat_n(mark(*outcome), width - 1))
        };
        lines.push(format!(
            "{:>margin$} │{}",
            labels[row],
            outcomes.iter().enumerate().flat_map(cell).collect::<String>()
        ));
    }
    lines.push(format!("{:margin$} └{}", "", "─".repeat(width * map.x.len())));
    let mut ticks = String::new();
    for (column, x) in map.x.iter().enumerate() {
        if column == 0 || ticks.len() + 2 <= column * width {
            ticks = format!("{ticks:0$}{1}", column * width, map.x_axis.written(*x));
        }
    }
    lines.push(format!("{:margin$}  {ticks}", ""));
    lines.push(format!("{:margin$}  {}", "", map.x_axis.label));
    let key = map
        .outcomes_shown()
        .into_iter()
        .map(|outcome| format!("{} {}", mark(Some(outcome)), get_outcome_label(outcome)));
    lines.push(key.chain(map.here().map(|_| "@ you are here".into())).collect::<Vec<_>>().join("   "));
    lines.join("\n")
}
