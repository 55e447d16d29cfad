//! `simulate`, and the same in steps for a host that shows progress or may stop early.

use crate::extension::Extension;
use crate::judge::{self, Verdicts};
use crate::plan::Plan;
use crate::scenario::read::Reader;
use crate::scenario::{Scenario, ShortForm, SimulationConfig};
use crate::sim::{self, Simulation};
use crate::{Document, PartialRun, Problems, Report, Stop};

/// Anything that describes a run.
pub trait Input {
    fn start(&self) -> Result<Run, Problems>;
}

impl Input for Scenario {
    fn start(&self) -> Result<Run, Problems> {
        Plan::new(self, Reader::default()).map(Run::of)
    }
}

impl Input for SimulationConfig {
    fn start(&self) -> Result<Run, Problems> {
        ShortForm::from(self).checked(Reader::default())?.start()
    }
}

impl Input for Document {
    fn start(&self) -> Result<Run, Problems> {
        self.plan().map(Run::of)
    }
}

impl<T: Input> Input for &T {
    fn start(&self) -> Result<Run, Problems> {
        T::start(self)
    }
}

/// Runs a [`Scenario`], [`SimulationConfig`] or [`Document`] to its end.
pub fn simulate(input: impl Input) -> Result<Report, Problems> {
    Run::start(input)?.finish()
}

/// A simulation under way. How it is cut into steps never changes its report.
pub struct Run {
    sim: Box<dyn Simulation>,
    /// The same run without its faults, made only when the outcome cannot be judged without it.
    twin: Option<Box<dyn Simulation>>,
    /// Set once the run and its twin are over.
    verdicts: Option<Verdicts>,
    /// The same run for longer, made only when `duration_s` is too short to settle the outcome.
    extension: Option<Box<Extension>>,
    /// Set once the run or its twin has passed a limit.
    stop: Option<Stop>,
}

impl Run {
    pub fn start(input: impl Input) -> Result<Self, Problems> {
        input.start()
    }

    fn of(plan: Plan) -> Self {
        Self { sim: sim::start(plan), twin: None, verdicts: None, extension: None, stop: None }
    }

    /// Lowers the limit on calls and attempts in flight, so that a storm is stopped sooner. Call it before advancing.
    pub fn limit_in_flight(&mut self, max_in_flight: usize) {
        self.sim.limit_in_flight(max_in_flight);
    }

    /// Does about `events` events' work (some 20 million take a second) and says whether the run is over.
    /// It fails when the run passes a stated limit.
    pub fn advance(&mut self, events: u64) -> Result<bool, Problems> {
        let is_over = self.advance_partial(events);
        self.stop.as_ref().map_or(Ok(is_over), |stop| Err(stop.to_problems()))
    }

    /// As [`advance`](Self::advance), but a run that passes a limit is over, and does not fail.
    pub fn advance_partial(&mut self, events: u64) -> bool {
        self.stop.is_some()
            || self.try_advance(events).unwrap_or_else(|stop| {
                self.stop = Some(stop);
                true
            })
    }

    fn try_advance(&mut self, events: u64) -> Result<bool, Stop> {
        if self.verdicts.is_some() {
            return Ok(self.extension.as_mut().is_none_or(|extension| extension.advance(events)));
        }
        if !self.twin.as_mut().unwrap_or(&mut self.sim).advance(events)? {
            return Ok(false);
        }
        if self.twin.is_none() && judge::needs_twin(&self.sim.record()) {
            self.twin = Some(self.sim.twin());
            return Ok(false);
        }
        self.classify_outcome();
        Ok(self.extension.is_none())
    }

    /// Judges the run, and starts an extension if it was too short.
    fn classify_outcome(&mut self) {
        self.sim.release_memory();
        self.twin.iter_mut().for_each(|twin| twin.release_memory());
        let (run, twin) = (self.sim.record(), self.twin.as_ref().map(|twin| twin.record()));
        let mut verdicts = judge::judge(&run, twin.as_ref());
        let settling_time = twin.as_ref().unwrap_or(&run).history.steady_state.settling_time;
        if let Some(checkpoint) = judge::find_required_duration(&run, &verdicts, settling_time) {
            let attempts = run.history.get_attempt_count();
            self.extension =
                Extension::start(run.plan, attempts, checkpoint, settling_time, twin.is_some()).map(Box::new);
            if self.extension.is_none() {
                judge::mark_unsettled(&run, twin.as_ref(), &mut verdicts, settling_time);
            }
        }
        self.verdicts = Some(verdicts);
    }

    /// From 0 to 1, never falling.
    pub fn progress(&self) -> f64 {
        // Most runs need neither a twin nor an extension, so those get only the end of the bar.
        let twin = self.twin.as_ref().map_or(0.0, |twin| twin.progress());
        let extension = self.extension.as_ref().map_or(0.0, |extension| extension.get_progress());
        0.85 * self.sim.progress() + 0.1 * twin + 0.05 * extension
    }

    /// Runs whatever is left, and reports.
    pub fn finish(mut self) -> Result<Report, Problems> {
        while !self.advance(u64::MAX)? {}
        Ok(self.build_report())
    }

    /// As [`finish`](Self::finish), but a run that passes a limit reports what happened until then.
    pub fn finish_partial(mut self) -> PartialRun {
        while !self.advance_partial(u64::MAX) {}
        match self.stop.take() {
            Some(stop) => {
                PartialRun { report: self.sim.report_stopped(&stop, self.twin.is_some()), stop: Some(stop) }
            }
            None => PartialRun { report: self.build_report(), stop: None },
        }
    }

    fn build_report(self) -> Report {
        let (run, twin) = (self.sim.record(), self.twin.as_ref().map(|twin| twin.record()));
        let steady_state = twin.as_ref().unwrap_or(&run).history.steady_state.clone();
        let mut verdicts = self.verdicts.expect("a run that is over has been judged");
        let mut extended_duration_s = None;
        match self.extension.map(|extension| extension.result) {
            Some(Some(result)) => {
                judge::revise_verdicts(&run, &mut verdicts, &result.verdicts, result.is_settled);
                verdicts.overall = judge::combine_verdicts(&run, twin.as_ref(), &verdicts.clients);
                extended_duration_s = Some(result.duration.seconds());
            }
            Some(None) => {
                judge::mark_unsettled(&run, twin.as_ref(), &mut verdicts, steady_state.settling_time)
            }
            None => {}
        }
        let mut report = Report { extended_duration_s, ..self.sim.report(verdicts) };
        // Both are in the order of the services' names.
        for (service, demand) in report.services.values_mut().zip(steady_state.limit_demands) {
            service.limit_demand = demand;
        }
        report
    }
}
