//! A job after its own work: its calls to other services, its answer, or its cancellation.

use super::event::Kind;
use super::records::{Call, Job, Lineage, NO_KEY, REQUEST_KEY, Reply};
use super::shape::Shape;
use super::slab::Id;
use super::{Sim, Step};
use crate::policy::Failure;
use crate::time::Time;

impl<S: Shape> Sim<S> {
    /// Its own work, or one of its calls, is over.
    #[inline(always)]
    pub(super) fn work_done(&mut self, id: Id<Job>) -> Step {
        let job = &self.jobs[id];
        let has_calls_left = S::IS_GENERAL
            && usize::from(job.calls_started) < self.services[usize::from(job.service)].plan.calls.len();
        if has_calls_left && !job.has_failed_call { self.call_onwards(id) } else { self.complete(id) }
    }

    fn call_onwards(&mut self, id: Id<Job>) -> Step {
        let plan = &self.services[usize::from(self.jobs[id].service)].plan;
        if plan.settings.parallel_calls != Some(true) {
            return Step::Start(self.create_next_call(id));
        }
        for _ in 0..plan.calls.len() {
            let call = self.create_next_call(id);
            self.agenda.after_any(Time::ZERO, Kind::Start, self.calls.ticket(call));
        }
        Step::Done
    }

    fn create_next_call(&mut self, id: Id<Job>) -> Id<Call> {
        let job = &mut self.jobs[id];
        let plan = &self.services[usize::from(job.service)].plan;
        let next = plan.calls[usize::from(job.calls_started)];
        job.calls_started += 1;
        let lineage = job.lineage.further(next.place_offset);
        let expires = if plan.settings.propagate_deadline == Some(true) { job.expires } else { Time::NEVER };
        let (sibling, instance) = (job.child, job.replica.into());
        let call = self.create_call(next.outer_layer, lineage, id.0, sibling, instance, expires);
        self.jobs[id].child = call;
        call
    }

    pub(super) fn call_returned(&mut self, id: Id<Job>, call: Id<Call>, has_failed: bool) -> Step {
        let first = self.unlink(self.jobs[id].child, call);
        let job = &mut self.jobs[id];
        job.child = first;
        job.has_failed_call |= has_failed;
        if first == Id::NONE { Step::WorkDone(id) } else { Step::Done }
    }

    #[inline(always)]
    fn complete(&mut self, id: Id<Job>) -> Step {
        let job = &self.jobs[id];
        let (index, replica, caller, lineage) =
            (usize::from(job.service), job.replica, job.caller, job.lineage);
        let is_awaited = self.calls.is_current(caller);
        let service = &mut self.services[index];
        let mut reply = if S::IS_GENERAL && job.has_failed_call {
            Reply::failed(Failure::UNAVAILABLE)
        } else {
            Reply::SUCCESS
        };
        if S::HAS_OPTIONS && service.plan.settings.contention == Some(true) && reply.failure.is_none() {
            if job.version == service.version {
                service.version = service.version.wrapping_add(1);
            } else {
                service.meter.conflicts += 1;
                reply = Reply::failed(Failure::CONFLICT);
            }
        }
        service.meter.tally(lineage.is_counted()).completed[usize::from(is_awaited)] += 1;
        if reply.failure.is_none() {
            // It has taken effect even if a fault now spoils the reply, which is how double charges happen.
            if !service.failing.is_empty() {
                reply = service.fault_reply(replica, self.agenda.now, true).unwrap_or(reply);
            }
            let is_duplicate = self.apply(lineage);
            self.services[index].meter.duplicates += u64::from(is_duplicate & lineage.is_counted());
        }
        if is_awaited && reply.failure.is_some() {
            self.services[index].meter.tally(lineage.is_counted()).failed += 1;
        }
        if S::traces(lineage) {
            self.trace_job_end(id, if is_awaited { reply.word() } else { "wasted".into() });
        }
        self.free_job(id);
        self.dispatch(index, replica.into());
        if !is_awaited {
            return Step::Done;
        }
        self.calls[caller.id::<Call>()].is_delivery_noted = S::HAS_OPTIONS && self.services[index].has_extras;
        self.answer(index, caller, reply)
    }

    /// Notes that the request took effect at this place, and says whether it already had.
    #[inline(always)]
    fn apply(&mut self, lineage: Lineage) -> bool {
        if lineage.key == REQUEST_KEY {
            return false;
        }
        if lineage.key != NO_KEY && !self.is_first_application(lineage, lineage.key) {
            return false;
        }
        if S::IS_GENERAL && lineage.place() >= 64 {
            return !self.is_first_application(lineage, NO_KEY);
        }
        let applied = &mut self.requests[lineage.request()].applied;
        let before = *applied;
        *applied |= 1 << lineage.place();
        *applied == before
    }

    #[cold]
    fn is_first_application(&mut self, lineage: Lineage, key: u32) -> bool {
        self.applied.insert((lineage.request().0, lineage.place(), key))
    }

    /// A success that was worked for has reached its caller.
    pub(super) fn note_delivery(&mut self, id: Id<Call>) {
        let call = &self.calls[id];
        let request = &self.requests[call.lineage.request()];
        let service = &mut self.services[self.layers[usize::from(call.layer)].plan.target];
        if request.is_counted {
            service.meter.used.add(request.input_tokens, request.output_tokens);
        }
        if let Some(cache) = &mut service.cache {
            cache.refill(request.identity(), self.agenda.now);
        }
    }

    /// Stops a job and its calls with no reply, and passes its worker on.
    #[inline(never)]
    pub(super) fn cancel_job(&mut self, id: Id<Job>, why: &str) {
        let (service, replica) = (self.jobs[id].service, self.jobs[id].replica);
        self.drop_job(id, why);
        self.dispatch(service.into(), replica.into());
    }

    #[inline(never)]
    pub(super) fn drop_job(&mut self, id: Id<Job>, why: &str) {
        let job = &self.jobs[id];
        let (caller, lineage, mut next) = (job.caller, job.lineage, job.child);
        self.services[usize::from(job.service)].meter.tally(lineage.is_counted()).dropped += 1;
        if self.calls.is_current(caller) {
            self.calls[caller.id::<Call>()].child = u32::MAX;
        }
        while let Some(call) = next.get() {
            next = self.calls[call].older;
            self.cancel_call(call, None);
        }
        if S::traces(lineage) {
            self.trace_job_end(id, why.into());
        }
        self.free_job(id);
    }
}
