//! With a large backlog every event's records are far from the processor's cache. Reading those of
//! many coming events in one go lets the waits for memory overlap. Wasm has no prefetch instruction.

use std::hint::black_box;

use super::event::{Event, Kind};
use super::records::{Call, Job, Request};
use super::service::{Replica, Service};
use super::shape::Shape;
use super::slab::{Id, Slab};

/// Below this many calls, the records stay in the cache anyway.
const CACHED_CALLS: usize = 2_000;
/// The same for a service's replicas.
pub(super) const CACHED_REPLICAS: usize = 1_000;

#[inline(never)]
pub(super) fn fetch_records(requests: &Slab<Request>, calls: &Slab<Call>, jobs: &Slab<Job>, soon: &[Event]) {
    if calls.len() < CACHED_CALLS {
        return;
    }
    let is_job = |event: &&Event| event.key.kind() == Kind::WorkDone;
    let call_of = |event: &Event| -> Option<Id<Call>> {
        match event.key.kind() {
            Kind::User => None,
            Kind::WorkDone => Some(jobs[event.ticket.id()].caller.id()),
            _ => Some(event.ticket.id()),
        }
    };
    // One pass for each link in the chain from job to call to request, so that no read waits for another.
    let mut seen = soon
        .iter()
        .filter(is_job)
        .fold(0, |seen, event| seen ^ jobs.fetch(event.ticket.id()) ^ jobs[event.ticket.id()].caller.index());
    seen = soon.iter().filter_map(call_of).fold(seen, |seen, id| {
        seen ^ calls.fetch(id) ^ calls[id].lineage.request().0 ^ calls[id].started.0 as u32
    });
    black_box(
        soon.iter()
            .filter_map(call_of)
            .fold(seen, |seen, id| seen ^ requests[calls[id].lineage.request()].holders),
    );
}

/// The replicas that are about to free a worker, and the jobs that wait first in line there.
#[inline(never)]
pub(super) fn fetch_replicas<S: Shape>(services: &[Service<S>], jobs: &Slab<Job>, soon: &[Event]) {
    let replica_of = |event: &Event| -> &Replica {
        let job = &jobs[event.ticket.id()];
        &services[usize::from(job.service)].replicas[usize::from(job.replica)]
    };
    let replicas = || soon.iter().filter(|event| event.key.is(Kind::WorkDone)).map(replica_of);
    let mut seen = replicas().fold(0, |seen, replica| seen ^ replica.waiting ^ replica.queue.len() as u32);
    let first_in_line = || replicas().filter_map(|replica| replica.queue.front());
    seen = first_in_line().fold(seen, |seen, ticket| seen ^ ticket.index());
    black_box(
        first_in_line()
            .fold(seen, |seen, ticket| seen ^ jobs.fetch(ticket.id()) ^ jobs[ticket.id()].caller.index()),
    );
}
