//! Applies the faults that are active, each time one starts or ends. Overlapping factors multiply.

use super::records::{JobState, Reply};
use super::shape::Shape;
use super::{Sim, Step};
use crate::plan::{Effect, FaultPlan};
use crate::policy::Failure;

/// The combined effects on each replica in turn. A fault hits the first so many, so neighbours mostly agree.
pub(super) fn by_replica<T: Copy>(
    faults: &[FaultPlan],
    unharmed: T,
    combine: fn(T, Effect) -> T,
) -> impl Iterator<Item = T> {
    let (mut combined, mut holds_until) = (unharmed, 0);
    (0..).map(move |replica| {
        if replica >= holds_until {
            (combined, holds_until) = (unharmed, u32::MAX);
            for fault in faults.iter().filter(|fault| replica < fault.replicas) {
                (combined, holds_until) = (combine(combined, fault.effect), holds_until.min(fault.replicas));
            }
        }
        combined
    })
}

impl<S: Shape> Sim<S> {
    #[inline(never)]
    pub(super) fn apply_faults(&mut self) {
        let now = self.agenda.now;
        let changing = self.plan.faults.iter().filter(|fault| fault.start == now || fault.end == now);
        let changing: Vec<FaultPlan> = changing.copied().collect();
        for client in 0..self.clients.len() {
            if changing.iter().any(|fault| fault.target == client && matches!(fault.effect, Effect::Load(_)))
            {
                self.admit_users(client, self.plan.load_factor(client, now));
            }
        }
        let services =
            (0..self.services.len()).filter(|index| changing.iter().any(|fault| fault.hits_service(*index)));
        let services: Vec<usize> = services.collect();
        services.iter().for_each(|index| self.set_conditions(*index));
        for fault in
            changing.iter().filter(|fault| fault.start == now && matches!(fault.effect, Effect::Restart))
        {
            self.restart(fault);
        }
        for index in services {
            (0..self.services[index].replicas.len()).for_each(|replica| self.dispatch(index, replica));
        }
    }

    fn set_conditions(&mut self, index: usize) {
        let (service, now) = (&mut self.services[index], self.agenda.now);
        let active =
            self.plan.faults.iter().filter(|fault| fault.hits_service(index) && fault.is_active(now));
        let active: Vec<FaultPlan> = active.copied().collect();
        let combine = |(capacity, slow_factor, is_stopped): (f64, f64, bool), effect| match effect {
            Effect::Capacity(share) => ((capacity * share).min(1e12), slow_factor, is_stopped),
            Effect::Slow(factor) => (capacity, (slow_factor * factor).min(1e18), is_stopped),
            Effect::Pause | Effect::Restart => (capacity, slow_factor, true),
            _ => (capacity, slow_factor, is_stopped),
        };
        let conditions = by_replica(&active, (1.0, 1.0, false), combine);
        let mut capacity_sum = 0.0;
        for (position, (replica, conditions)) in service.replicas.iter_mut().zip(conditions).enumerate() {
            let (capacity, mut slow_factor, is_stopped) = conditions;
            capacity_sum += if position < service.active as usize { capacity } else { 0.0 };
            replica.workers = service.plan.workers;
            if service.plan.workers != u32::MAX {
                // Half of one worker is one worker at half speed.
                let exact = f64::from(service.plan.workers) * capacity;
                replica.workers = (exact - 1e-9).ceil() as u32;
                slow_factor *= if replica.workers > 0 { f64::from(replica.workers) / exact } else { 1.0 };
            }
            replica.slow_factor = slow_factor;
            if is_stopped {
                replica.workers = 0;
            }
        }
        if let Some(limiter) = &mut service.limiter {
            limiter.set_scale(now, capacity_sum / f64::from(service.active));
        }
        if let Some(cache) = &mut service.cache {
            cache.hold_empty(active.iter().any(|fault| matches!(fault.effect, Effect::FlushCache)));
        }
        service.set_failing(
            active
                .into_iter()
                .filter(|fault| matches!(fault.effect, Effect::Fail { .. } | Effect::Restart))
                .collect(),
        );
    }

    fn restart(&mut self, fault: &FaultPlan) {
        for id in self.jobs.ids() {
            let job = &self.jobs[id];
            if job.state == JobState::Gone
                || usize::from(job.service) != fault.target
                || u32::from(job.replica) >= fault.replicas
            {
                continue;
            }
            let caller = job.caller;
            self.drop_job(id, "reset");
            if self.calls.is_current(caller)
                && let Step::Settle(_) | Step::SettleAhead(_) =
                    self.answer(fault.target, caller, Reply::failed(Failure::RESET))
            {
                self.agenda.after(self.services[fault.target].reply, caller);
            }
        }
    }
}
