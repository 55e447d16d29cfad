//! The twin is the same run without its faults. Until the first of them the two are one run, so
//! when a twin is sure to be needed it starts from a copy made at that moment.

use super::shape::Shape;
use super::{Client, Sim, Simulation, control, start};
use crate::plan::{Effect, Plan};
use crate::time::Time;
use crate::{FaultRole, judge};

/// A copy doubles the memory in use, so it is made only of a run with fewer records than this.
const MOST_COPIED: usize = 500_000;

/// `NEVER` if the twin must start from the beginning, or may not be needed.
pub(super) fn parting_time(plan: &Plan) -> Time {
    let faults = || plan.faults.iter().filter(|fault| fault.role != FaultRole::Normal);
    // Arrivals are drawn ahead, with such faults already in them.
    let changes_load = faults().any(|fault| matches!(fault.effect, Effect::Load(_)));
    let can_share =
        judge::is_twin_certain(plan) && plan.trace.is_none() && !changes_load && !plan.is_extension();
    let first = faults().map(|fault| fault.start).min();
    first.filter(|start| can_share && *start > Time::ZERO).unwrap_or(Time::NEVER)
}

impl<S: Shape> Sim<S> {
    /// Call it at a control point, before anything is done there.
    pub(super) fn part_from_twin(&mut self) {
        self.controls.parting = Time::NEVER;
        if self.records() > MOST_COPIED {
            return;
        }
        let mut twin = Box::new(self.clone());
        twin.plan = self.plan.without_faults();
        twin.controls.fault_edges = control::fault_edges(&twin.plan, self.agenda.now);
        self.twin = Some(twin);
    }

    fn records(&self) -> usize {
        let guarded = self.plan.layers.iter().filter(|layer| layer.has_guards).map(|layer| layer.instances);
        let cached = self.plan.services.iter().filter_map(|service| service.settings.cache.as_ref()?.entries);
        let lasting: u32 = guarded.chain(cached).chain(self.clients.iter().map(Client::users)).sum();
        let parties = self.clients.len() + self.services.len() + self.layers.len();
        self.calls.most() + self.jobs.most() + lasting as usize + parties * self.controls.recorder.len()
    }

    /// Call it once the run is over. What only running needs is freed, since the twin may need as much.
    pub(super) fn take_twin(&mut self) -> Box<dyn Simulation> {
        self.release_memory();

        match self.twin.take() {
            Some(twin) => twin,
            None => start(self.plan.without_faults()),
        }
    }
}

#[cfg(all(test, not(feature = "small")))]
mod tests {
    use super::*;
    use crate::{Report, presets};

    fn finish(mut sim: Box<dyn Simulation>) -> Report {
        while !sim.advance(u64::MAX).unwrap() {}
        let verdicts = judge::judge(&sim.record(), None);
        sim.report(verdicts)
    }

    #[test]
    fn a_twin_copied_at_the_first_fault_is_the_twin_run_from_the_start() {
        let plans = presets::all().into_iter().map(|preset| {
            let client = preset.0["clients"].as_object().unwrap().keys().next().unwrap();
            // A late start makes the time before the fault untypical.
            preset.with(&format!("clients.{client}.start_s"), 9).unwrap().plan().unwrap()
        });
        let plans: Vec<Plan> = plans.filter(|plan| parting_time(plan) < Time::NEVER).collect();
        assert!(plans.len() >= 5);
        for plan in plans {
            let mut sim = start(plan.clone());
            while !sim.advance(u64::MAX).unwrap() {}
            let twin = sim.twin();
            assert!(twin.progress() > 0.0);
            assert!(finish(twin) == finish(start(plan.without_faults())));
        }
    }
}
