//! An attempt reaches a service, and is refused, queued or started.

use super::layer::PrivateReplies;
use super::records::{Call, Job, JobState, Reply};
use super::shape::Shape;
use super::slab::{Id, Ticket};
use super::{Sim, Step};
use crate::policy::Failure;
use crate::report::SpanKind;
use crate::time::Time;

impl<S: Shape> Sim<S> {
    /// Sends the attempt of an innermost call.
    #[inline(always)]
    pub(super) fn send(&mut self, caller: Ticket) -> Step {
        let (id, now) = (caller.id::<Call>(), self.agenda.now);
        let call = &self.calls[id];
        let (lineage, layer) = (call.lineage, &self.layers[usize::from(call.layer)]);
        let (index, timeout, expires) = (layer.plan.target, layer.timeout, call.expires);
        if let Some(client) = if S::IS_GENERAL { layer.plan.client } else { Some(0) } {
            self.clients[client].meter.attempted(lineage.is_counted(), lineage.is_retry());
        }
        if S::traces(lineage) {
            self.trace_pause(id, SpanKind::Attempt);
        }
        let service = &mut self.services[index];
        service.meter.tally(lineage.is_counted()).arrived[usize::from(lineage.is_retry())] += 1;
        let screened = if service.screens_arrivals { self.screen(index, id) } else { Ok(0) };
        let service = &mut self.services[index];
        let admitted = screened.and_then(|replica_index| {
            let replica = &service.replicas[usize::from(replica_index)];
            let room =
                if lineage.is_retry() { service.plan.retry_queue_size } else { service.plan.queue_size };
            let has_worker = replica.busy < replica.workers;
            if has_worker || replica.waiting < room {
                Ok((replica_index, has_worker))
            } else {
                Err(Reply::failed(Failure::UNAVAILABLE))
            }
        });
        let (replica, has_worker) = match admitted {
            Ok(place) => place,
            Err(reply) => {
                service.meter.tally(lineage.is_counted()).rejected += u64::from(reply.failure.is_some());
                if service.reply.time > timeout.time {
                    self.agenda.after(timeout, caller);
                }
                return self.answer(index, caller, reply);
            }
        };
        let (rtt, makes_calls) = (service.reply.time, S::IS_GENERAL && !service.plan.calls.is_empty());
        let job = self.jobs.insert(|| Job {
            caller,
            arrived: now,
            expires: expires.min(now + timeout.time),
            lineage,
            version: 0,
            child: Id::NONE,
            service: index as u16,
            replica,
            calls_started: 0,
            has_failed_call: false,
            state: JobState::Queued,
        });
        self.requests[lineage.request()].holders += 1;
        if S::HAS_OPTIONS && self.services[index].cancels {
            self.calls[id].child = job.0;
        }
        if !has_worker {
            self.enqueue(job);
            if timeout.time < Time::NEVER {
                self.agenda.after(timeout, caller);
            }
            return Step::Done;
        }
        let work = self.take_worker(job);
        // A reply that is sure to be in time needs no timer.
        if timeout.time < Time::NEVER && (makes_calls || work + rtt > timeout.time) {
            self.agenda.after(timeout, caller);
        }
        if work == Time::ZERO {
            return Step::WorkDone(job);
        }
        self.schedule_work(job, work);
        Step::Done
    }

    /// The replica that takes the attempt, or the answer that the cache, a fault or the rate limit gives.
    #[inline(never)]
    fn screen(&mut self, index: usize, id: Id<Call>) -> Result<u16, Reply> {
        let (service, lineage, now) = (&mut self.services[index], self.calls[id].lineage, self.agenda.now);
        if S::HAS_OPTIONS
            && service
                .cache
                .as_mut()
                .is_some_and(|cache| cache.hits(self.requests[lineage.request()].identity(), now))
        {
            service.meter.tally(lineage.is_counted()).cache_hits[usize::from(lineage.is_retry())] += 1;
            return Err(Reply::SUCCESS);
        }
        let replica = service.choose_replica();
        if !service.failing.is_empty()
            && let Some(reply) = service.fault_reply(replica, now, false)
        {
            return Err(reply);
        }
        let Some(limiter) = &mut service.limiter else { return Ok(replica) };
        let mut tokens = 0.0;
        if service.plan.mean_tokens > 0.0 {
            let request = &self.requests[lineage.request()];
            let client = &self.clients[usize::from(request.client)].plan;
            tokens = request.get_token_charge(client, service.plan.reserves_max_tokens());
        }
        limiter.admit(now, tokens).map(|()| replica).map_err(|refusal| {
            service.meter.rate_limited[refusal.limit as usize] += u64::from(lineage.is_counted());
            Reply { failure: Some(refusal.failure), hint: refusal.hint }
        })
    }

    /// Sends a reply to a caller who is still waiting.
    #[inline(always)]
    pub(super) fn answer(&mut self, service: usize, caller: Ticket, reply: Reply) -> Step {
        let call = &mut self.calls[caller.id::<Call>()];
        call.set_reply(reply);
        call.child = u32::MAX;
        let delay = self.services[service].reply;
        if delay.time == Time::ZERO {
            return Step::Settle(caller.id());
        }
        if self.can_settle_ahead(service, caller) {
            return Step::SettleAhead(caller.id());
        }
        self.agenda.after(delay, caller);
        Step::Done
    }

    /// Whether a reply may be dealt with now, as of its arrival, which saves an event. Nothing but
    /// the call itself may depend on it, and no timeout or measurement may come in between.
    #[inline(always)]
    fn can_settle_ahead(&self, service: usize, caller: Ticket) -> bool {
        let (call, arrival) =
            (&self.calls[caller.id::<Call>()], self.agenda.now + self.services[service].reply.time);
        let layer = &self.layers[usize::from(call.layer)];
        let is_private = match layer.private_replies {
            PrivateReplies::All => true,
            PrivateReplies::Successes if S::HAS_OPTIONS && call.failure.is_none() => {
                let is_only_copy = || self.calls[Id::new(call.parent)].retry.attempts == 1;
                layer.outer_hedge.is_none_or(|delay| arrival < call.started + delay && is_only_copy())
            }
            _ => false,
        };
        is_private
            && arrival < self.agenda.control.time()
            && arrival < call.expires
            && arrival < call.sent + layer.timeout.time
    }

    /// Settles a reply as of its arrival, which with `is_ahead` is still to come.
    #[inline(always)]
    pub(super) fn settle_in_time(&mut self, id: Id<Call>, is_ahead: bool) -> Step {
        let now = self.agenda.now;
        if is_ahead {
            self.agenda.now = now + self.layers[usize::from(self.calls[id].layer)].instant_retry.time;
        }
        let mut call = id;
        let next = loop {
            match self.settle(call) {
                Step::Settle(outer) if S::HAS_OPTIONS && is_ahead => call = outer,
                next => break next,
            }
        };
        self.agenda.now = now;
        if is_ahead && let Step::Attempt(_) = next {
            self.agenda
                .after(self.layers[usize::from(self.calls[id].layer)].instant_retry, self.calls.renew(id));
            return Step::Done;
        }
        next
    }

    /// The caller has stopped waiting. Only a service that cancels abandoned work is told.
    #[inline(always)]
    pub(super) fn leave_job(&mut self, id: Id<Call>) {
        if S::HAS_OPTIONS
            && let Some(job) = Id::<Job>::new(self.calls[id].child).get()
        {
            self.cancel_job(job, "cancelled");
        }
    }
}
