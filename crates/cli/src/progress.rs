//! A progress bar on stderr. It shows only on a terminal, and only once the work has proved slow.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use retry_storm_engine::{Input, PartialRun, Problems, Report, Run};

use crate::memory::TURNS;

/// Between one look at progress and memory and the next: about ten milliseconds.
pub const EVENTS_A_STEP: u64 = 200_000;
const STEPS: u64 = 1_000;
const PATIENCE: Duration = Duration::from_millis(300);

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("{bar:40} {percent}%  {eta} left").expect("a valid template");
        Self(ProgressBar::new(STEPS).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    /// `share` is from 0 to 1.
    pub fn show(&self, share: f64) {
        if self.0.elapsed() >= PATIENCE {
            self.0.set_position((share * STEPS as f64) as u64);
        }
    }
}

/// Fails if the run passes a limit of the engine. Several may be called at once.
pub fn simulate(input: impl Input) -> Result<Report, Problems> {
    let run = simulate_partial(input)?;
    run.stop.map_or(Ok(run.report), |stop| Err(stop.to_problems()))
}

/// Runs to the end, or to a limit of the engine.
pub fn simulate_partial(input: impl Input) -> Result<PartialRun, Problems> {
    let progress = Progress::new();
    let advance = |run: &mut Result<Run, Problems>| {
        let Ok(going) = run else { return true };
        progress.show(going.progress());
        going.advance_partial(EVENTS_A_STEP)
    };
    TURNS.run(|| input.start(), advance, |run| run.map(Run::finish_partial))
}
