//! A replica's queue and workers.

use super::event::Kind;
use super::records::{Job, JobState};
use super::shape::Shape;
use super::slab::{Id, Slab, Ticket};
use super::{Sim, service::Replica};
use crate::report::SpanKind;
use crate::scenario::QueueOrder;
use crate::time::Time;

impl<S: Shape> Sim<S> {
    #[inline(always)]
    pub(super) fn enqueue(&mut self, id: Id<Job>) {
        let job = &self.jobs[id];
        let service = &mut self.services[usize::from(job.service)];
        let replica = &mut service.replicas[usize::from(job.replica)];
        replica.queue.push_back(self.jobs.ticket(id));
        replica.waiting += 1;
        service.note_load(job.replica.into());
        service.meter.queued += 1;
        if job.lineage.is_counted() {
            service.meter.peak_queue = service.meter.peak_queue.max(service.meter.queued);
        }
        if S::traces(job.lineage) {
            self.trace_job(id, SpanKind::Queue);
        }
    }

    /// Whether the replica serves its newest attempt next.
    #[inline(always)]
    fn serves_newest(&self, service: usize, replica: &Replica) -> bool {
        let plan = &self.services[service].plan;
        match plan.queue_order {
            QueueOrder::Fifo => false,
            QueueOrder::Lifo => true,
            QueueOrder::AdaptiveLifo => replica.queue.front().is_some_and(|oldest| {
                self.jobs.is_current(*oldest)
                    && self.agenda.now - self.jobs[oldest.id()].arrived >= plan.lifo_after
            }),
        }
    }

    /// How long the attempt next in line has waited, at the replica where that is longest.
    pub(super) fn longest_wait_in_line(&self, service: usize) -> Time {
        if self.services[service].meter.queued == 0 {
            return Time::ZERO;
        }
        let waits = self.services[service].replicas.iter().filter_map(|replica| {
            let mut live = replica.queue.iter().filter(|ticket| self.jobs.is_current(**ticket));
            let next: &Ticket =
                if self.serves_newest(service, replica) { live.next_back() } else { live.next() }?;
            Some(self.agenda.now - self.jobs[next.id()].arrived)
        });
        waits.max().unwrap_or_default()
    }

    /// Gives free workers to waiting attempts.
    #[inline(always)]
    pub(super) fn dispatch(&mut self, index: usize, replica_index: usize) {
        loop {
            let replica = &self.services[index].replicas[replica_index];
            if replica.waiting == 0 || replica.busy >= replica.workers {
                return;
            }
            let is_newest_next = self.serves_newest(index, replica);
            let service = &mut self.services[index];
            let replica = &mut service.replicas[replica_index];
            let Some(ticket) =
                (if is_newest_next { replica.queue.pop_back() } else { replica.queue.pop_front() })
            else {
                return;
            };
            if !self.jobs.is_current(ticket) {
                continue;
            }
            let (id, now) = (ticket.id::<Job>(), self.agenda.now);
            let job = &self.jobs[id];
            if service
                .plan
                .min_time_left
                .is_some_and(|least| job.expires <= now + least || !self.calls.is_current(job.caller))
            {
                self.drop_job(id, "dropped");
                continue;
            }
            replica.waiting -= 1;
            service.meter.queued -= 1;
            service.meter.longest_wait = service.meter.longest_wait.max(now - job.arrived);
            let work = self.take_worker(id);
            self.schedule_work(id, work);
        }
    }

    /// Starts the job's own work, and says how long it will take.
    #[inline(always)]
    pub(super) fn take_worker(&mut self, id: Id<Job>) -> Time {
        let job = &mut self.jobs[id];
        job.state = JobState::Running;
        let service = &mut self.services[usize::from(job.service)];
        let replica = &mut service.replicas[usize::from(job.replica)];
        replica.busy += 1;
        let (mut ns, slow_factor) = (service.work.next(), replica.slow_factor);
        service.note_load(job.replica.into());
        if S::HAS_OPTIONS && service.has_extras | S::traces(job.lineage) {
            ns = self.note_work_start(id, ns);
        }
        Time::from_ns(ns * slow_factor)
    }

    /// Gives the work time with what tokens and crowding add to it.
    #[inline(never)]
    fn note_work_start(&mut self, id: Id<Job>, ns: f64) -> f64 {
        if S::traces(self.jobs[id].lineage) {
            self.trace_job(id, SpanKind::Work);
        }
        let job = &mut self.jobs[id];
        let (service, request) =
            (&mut self.services[usize::from(job.service)], &self.requests[job.lineage.request()]);
        job.version = service.version;
        if request.is_counted {
            service.meter.billed.add(request.input_tokens, request.output_tokens);
        }
        if let Some(autoscaler) = &mut service.autoscaler {
            autoscaler.busy.raise(self.agenda.now);
        }
        let crowding = service.plan.settings.slowdown.as_ref().map_or(0.0, |slowdown| {
            let beyond = service.replicas[usize::from(job.replica)]
                .busy
                .saturating_sub(slowdown.above_concurrency.unwrap_or(1));
            f64::from(beyond) * slowdown.percent_each.unwrap_or(0.0) / 100.0
        });
        (ns + service.plan.ns_per_output_token * f64::from(request.output_tokens)) * (1.0 + crowding)
    }

    #[inline(always)]
    pub(super) fn schedule_work(&mut self, id: Id<Job>, work: Time) {
        let (usual, ticket) =
            (self.services[usize::from(self.jobs[id].service)].fixed_work, self.jobs.ticket(id));
        if work == usual.time {
            self.agenda.after(usual, ticket)
        } else {
            self.agenda.after_any_inlined(work, Kind::WorkDone, ticket)
        }
    }

    /// Frees the job's worker or its place in the queue, and its slot.
    #[inline(always)]
    pub(super) fn free_job(&mut self, id: Id<Job>) {
        let job = &mut self.jobs[id];
        let (service, request) = (&mut self.services[usize::from(job.service)], job.lineage.request());
        let replica_index = job.replica;
        let replica = &mut service.replicas[usize::from(replica_index)];
        let was_running = std::mem::replace(&mut job.state, JobState::Gone) == JobState::Running;
        self.jobs.remove(id);
        if was_running {
            replica.busy -= 1;
            if S::HAS_OPTIONS
                && let Some(autoscaler) = &mut service.autoscaler
            {
                autoscaler.busy.lower(self.agenda.now);
            }
        } else {
            service.meter.queued -= 1;
            replica.lose_waiter(&self.jobs);
        }
        service.note_load(replica_index.into());
        self.release_request(request);
    }
}

impl Replica {
    #[inline(never)]
    fn lose_waiter(&mut self, jobs: &Slab<Job>) {
        self.waiting -= 1;
        if self.queue.len() > 2 * self.waiting as usize + 64 {
            self.queue.retain(|ticket| jobs.is_current(*ticket));
        }
    }
}
