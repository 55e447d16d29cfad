//! The safe limits that a map shows. Each end of a limit is confirmed, and moved inwards until it holds.

use std::ops::Range;

use super::{MapQuestion, StabilityMap, wording};
use crate::figures::{Figures, survives};
use crate::sliders::is_count;
use crate::study::confirmation::{Confirmation, compute_bound, confirm_claim};
use crate::study::{Runs, all_in};
use crate::words;

/// A limit is refined between columns until the gap above it is at most this share of it.
const MAX_COLUMN_GAP: f64 = 0.075;
const MAX_BISECTIONS: usize = 3;

answer! {
    /// Both ends are included.
    #[derive(Copy)]
    pub struct SafeRange {
        pub from: f64,
        pub to: f64,
        /// Anywhere in the range, service is back this soon after the faults, or a batch is done by then.
        pub within_seconds: Option<f64>,
    }

    pub struct SafeLimits {
        /// The values of x that survive every y on the map.
        pub x_for_every_y: Option<SafeRange>,
        /// The values of y that the scenario's own x survives.
        pub y_here: Option<SafeRange>,
        /// `With "Load" up to 150/s, the service recovers within 60 s for every value of "Stall length" from ...`
        pub sentence: String,
        /// What the limits rest on, and what surviving leaves out.
        pub notes: Vec<String>,
    }
}

/// The result of confirming one end of a range.
#[derive(Clone, Copy)]
enum EndResult {
    Rejected,
    Confirmed { within_seconds: Option<f64> },
}

/// The longest run of safe indices; the first of a tie.
fn find_longest_run(is_safe: &[bool]) -> Range<usize> {
    let from_each = (0..is_safe.len())
        .map(|start| start..start + is_safe[start..].iter().take_while(|safe| **safe).count());
    from_each.rev().max_by_key(Range::len).unwrap_or(0..0)
}

fn get_longer(left: Option<f64>, right: Option<f64>) -> Option<f64> {
    left.into_iter().chain(right).reduce(f64::max)
}

/// Moves each end inwards until it is confirmed. `None` while a run is awaited.
fn confirm_range(
    mut range: Range<usize>,
    mut confirm_end: impl FnMut(usize) -> Option<EndResult>,
) -> Option<(Range<usize>, Option<f64>)> {
    while !range.is_empty() {
        let (low, high) = (confirm_end(range.start), confirm_end(range.end - 1));
        match (low?, high?) {
            (EndResult::Confirmed { within_seconds: low }, EndResult::Confirmed { within_seconds: high }) => {
                return Some((range, get_longer(low, high)));
            }
            (low, high) => {
                let step = |end| usize::from(matches!(end, EndResult::Rejected));
                range = range.start + step(low)..range.end - step(high);
            }
        }
    }
    Some((range, None))
}

fn get_completion_time(run: &Figures) -> Option<f64> {
    if run.is_batch() { Some(run.finish_seconds) } else { run.recovery_seconds }
}

impl MapQuestion {
    /// For each of `ys`, its run if that survives.
    fn run_column(&self, x: Option<f64>, ys: &[f64], runs: &mut Runs) -> Option<Vec<Option<Figures>>> {
        all_in(ys.iter().map(|y| Some(runs.figures(&self.cell(x, *y))?.ok().filter(Figures::survives))))
    }

    /// Those of `ys` that survive at the scenario's own x, which may lie between columns.
    fn find_own_safe_rows(&self, ys: &[f64], runs: &mut Runs) -> Option<Range<usize>> {
        let column = self.run_column(self.x_axis.here, ys, runs)?;
        Some(find_longest_run(&column.iter().map(Option::is_some).collect::<Vec<_>>()))
    }

    /// `ys`, with more values between the last of `safe` and the next. That limit is the one that people act on.
    fn subdivide_rows(&self, ys: &[f64], safe: Range<usize>) -> Vec<f64> {
        let mut ys = ys.to_vec();
        // A fault of no length is safe, so there is always a limit to find below the first row.
        let is_length = ["for_s", "outage_duration_s"].iter().any(|key| self.y_axis.path.ends_with(key));
        let (last, next_index) =
            if safe.is_empty() { (is_length.then_some(0.0), 0) } else { (Some(ys[safe.end - 1]), safe.end) };
        if let (Some(last), Some(&next), false) = (last, ys.get(next_index), is_count(&self.y_axis.path)) {
            let step = words::round_up((next - last) / 10.0);
            let between =
                (1..=10).map(|steps| words::rounded(((last / step).floor() + f64::from(steps)) * step, 9));
            ys.splice(next_index..next_index, between.filter(|y| last < *y && *y < next));
        }
        ys
    }

    fn confirm_cell(&self, x: Option<f64>, y: f64, runs: &mut Runs) -> Option<EndResult> {
        let Some(pilot) = runs.figures(&self.cell(x, y))?.ok().filter(Figures::survives) else {
            return Some(EndResult::Rejected);
        };
        Some(match confirm_claim(&self.cell(x, y), &pilot, &Figures::ended_well, runs)? {
            Confirmation { failure: Some(_), .. } => EndResult::Rejected,
            passed => EndResult::Confirmed {
                within_seconds: passed.finish_bound_seconds.or(passed.recovery_bound_seconds),
            },
        })
    }

    /// Runs every cell of the column, and confirms its last row, its first, and the one that takes longest.
    fn confirm_column(&self, x: f64, runs: &mut Runs) -> Option<EndResult> {
        // The hardest row is usually the last, and rejects a column for a few runs.
        let last_row = self.y.len() - 1;
        let EndResult::Confirmed { mut within_seconds } =
            self.confirm_cell(Some(x), self.y[last_row], runs)?
        else {
            return Some(EndResult::Rejected);
        };
        let column: Option<Vec<Figures>> = self.run_column(Some(x), &self.y, runs)?.into_iter().collect();
        let Some(column) = column else { return Some(EndResult::Rejected) };
        let get_time = |row: &usize| get_completion_time(&column[*row]).unwrap_or(0.0);
        let slowest_row = (0..column.len()).max_by(|left, right| get_time(left).total_cmp(&get_time(right)));
        let rows = [0, slowest_row.unwrap_or(0)].into_iter();
        for result in all_in(rows.map(|row| self.confirm_cell(Some(x), self.y[row], runs)))? {
            let EndResult::Confirmed { within_seconds: own } = result else {
                return Some(EndResult::Rejected);
            };
            within_seconds = get_longer(within_seconds, own);
        }
        Some(EndResult::Confirmed { within_seconds })
    }

    fn find_safe_columns(&self, map: &StabilityMap, runs: &mut Runs) -> Option<Option<SafeRange>> {
        let is_safe = |column: usize| map.outcome.iter().all(|row| row[column].is_some_and(survives));
        let candidates = find_longest_run(&(0..self.x.len()).map(is_safe).collect::<Vec<_>>());
        let (columns, within_seconds) =
            confirm_range(candidates, |column| self.confirm_column(self.x[column], runs))?;
        if columns.is_empty() {
            return Some(None);
        }
        let (to, last_seconds) = self.bisect_columns(columns.end - 1, runs)?;
        let inner_times =
            map.recovery_seconds.iter().flat_map(|row| &row[columns.clone()]).flatten().copied();
        let inner_seconds = compute_bound(inner_times.reduce(f64::max).into_iter());
        let within_seconds = get_longer(get_longer(within_seconds, last_seconds), inner_seconds);
        Some(Some(SafeRange { from: self.x[columns.start], to, within_seconds }))
    }

    /// The highest confirmed x from the last safe column up to the next, where those are far apart.
    fn bisect_columns(&self, last_safe: usize, runs: &mut Runs) -> Option<(f64, Option<f64>)> {
        let (mut safe, mut bound_s) = (self.x[last_safe], None);
        let mut rejected = self.x.get(last_safe + 1).copied().unwrap_or(safe);
        for _ in 0..MAX_BISECTIONS {
            let middle = (safe + rejected) / 2.0;
            let middle = if is_count(&self.x_axis.path) { middle.floor() } else { words::rounded(middle, 3) };
            if rejected - safe <= MAX_COLUMN_GAP * safe || middle <= safe {
                break;
            }
            match self.confirm_column(middle, runs)? {
                EndResult::Confirmed { within_seconds } => {
                    (safe, bound_s) = (middle, get_longer(bound_s, within_seconds))
                }
                EndResult::Rejected => rejected = middle,
            }
        }
        Some((safe, bound_s))
    }

    fn find_safe_rows(&self, runs: &mut Runs) -> Option<Option<SafeRange>> {
        let confirm_rows = |ys: &[f64], runs: &mut Runs| {
            confirm_range(self.find_own_safe_rows(ys, runs)?, |row| {
                self.confirm_cell(self.x_axis.here, ys[row], runs)
            })
        };
        let coarse_rows = confirm_rows(&self.y, runs)?.0;
        let first_rejected = if coarse_rows.is_empty() { 0 } else { coarse_rows.end };
        let ys = self.subdivide_rows(&self.y, coarse_rows);
        let (rows, within_seconds) = confirm_rows(&ys[..first_rejected + ys.len() - self.y.len()], runs)?;
        if rows.is_empty() {
            return Some(None);
        }
        let column = self.run_column(self.x_axis.here, &ys[rows.clone()], runs)?;
        let slowest = column.iter().flatten().filter_map(get_completion_time).reduce(f64::max);
        let within_seconds = get_longer(within_seconds, compute_bound(slowest.into_iter()));
        Some(Some(SafeRange { from: ys[rows.start], to: ys[rows.end - 1], within_seconds }))
    }

    pub(super) fn limits(&self, map: &StabilityMap, runs: &mut Runs) -> Option<SafeLimits> {
        let (columns, rows) = (self.find_safe_columns(map, runs), self.find_safe_rows(runs));
        let (x_for_every_y, y_here) = (columns?, rows?);
        Some(SafeLimits {
            sentence: wording::describe_limits(map, &self.scenario, x_for_every_y, y_here),
            notes: wording::list_notes(map, &self.scenario),
            x_for_every_y,
            y_here,
        })
    }
}
