//! Repeats a run with a longer duration, in stages, until its outcome is settled.

use crate::judge::{self, Verdicts};
use crate::plan::Plan;
use crate::sim::{self, Simulation};
use crate::time::Time;
use crate::{Stop, limits};

/// The horizon is this many run lengths, and at least `MIN_HORIZON_S`.
const HORIZON_RUN_LENGTHS: f64 = 64.0;
const MIN_HORIZON_S: f64 = 7_200.0;

pub(crate) struct Extension {
    sim: Box<dyn Simulation>,
    /// The same without transient faults, if the original run needed it.
    baseline: Option<Box<dyn Simulation>>,
    horizon: Time,
    max_attempts: f64,
    settling_time: Time,
    checkpoint: Time,
    stage_count: u32,
    /// At the last checkpoint that was reached.
    pub result: Option<ExtensionResult>,
    is_over: bool,
}

pub(crate) struct ExtensionResult {
    pub verdicts: Verdicts,
    pub duration: Time,
    pub is_settled: bool,
}

/// A small run may be extended far, and a large one by less.
fn get_max_attempts(run_attempts: f64) -> f64 {
    (24.0 * run_attempts).min(f64::max(4.0 * run_attempts, 50e6)).max(2e6)
}

impl Extension {
    /// `None` if reaching `checkpoint` would take too many attempts.
    pub fn start(
        plan: &Plan,
        run_attempts: f64,
        checkpoint: Time,
        settling_time: Time,
        needs_baseline: bool,
    ) -> Option<Self> {
        let horizon_s = (HORIZON_RUN_LENGTHS * plan.duration.seconds()).max(MIN_HORIZON_S);
        let horizon = Time::from_seconds(horizon_s.min(2.0 * limits::SECONDS));
        let max_attempts = get_max_attempts(run_attempts);
        if checkpoint >= horizon || run_attempts * checkpoint.ns() / plan.duration.ns() > max_attempts {
            return None;
        }
        let plan = plan.extend_to(horizon);
        let mut extension = Self {
            baseline: needs_baseline.then(|| sim::start(plan.without_faults())),
            sim: sim::start(plan),
            horizon,
            max_attempts,
            settling_time,
            checkpoint,
            stage_count: 0,
            result: None,
            is_over: false,
        };
        extension.set_checkpoint(checkpoint);
        Some(extension)
    }

    fn set_checkpoint(&mut self, checkpoint: Time) {
        self.checkpoint = checkpoint;
        self.baseline.iter_mut().chain([&mut self.sim]).for_each(|sim| sim.set_stop_time(checkpoint));
    }

    /// Says whether the extension is over. One that passes a limit of the engine ends unsettled.
    pub fn advance(&mut self, events: u64) -> bool {
        self.is_over = self.is_over || self.advance_stage(events).unwrap_or(true);
        self.is_over
    }

    fn advance_stage(&mut self, events: u64) -> Result<bool, Stop> {
        if !self.sim.advance(events)? {
            return Ok(false);
        }
        if self.baseline.is_none() && judge::needs_twin(&self.sim.record()) {
            self.baseline = Some(sim::start(self.sim.record().plan.without_faults()));
            self.set_checkpoint(self.checkpoint);
        }
        if let Some(baseline) = &mut self.baseline
            && !baseline.advance(events)?
        {
            return Ok(false);
        }
        let (run, baseline) = (self.sim.record(), self.baseline.as_ref().map(|baseline| baseline.record()));
        let verdicts = judge::judge(&run, baseline.as_ref());
        let required = judge::find_required_duration(&run, &verdicts, self.settling_time);
        let attempts_per_ns = run.history.get_attempt_count() / self.checkpoint.ns();
        let next = required.filter(|time| {
            (self.checkpoint + Time(1)..self.horizon).contains(time)
                && attempts_per_ns * time.ns() <= self.max_attempts
        });
        self.result =
            Some(ExtensionResult { verdicts, duration: self.checkpoint, is_settled: required.is_none() });
        self.stage_count += 1;
        next.inspect(|time| self.set_checkpoint(*time));
        Ok(next.is_none())
    }

    /// From 0 to 1. The number of stages is unknown, so each takes half of what is left.
    pub fn get_progress(&self) -> f64 {
        1.0 - 1.0 / (1_u64 << self.stage_count.min(60)) as f64
    }
}
