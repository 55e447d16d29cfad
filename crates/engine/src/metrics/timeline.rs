//! The timeline: a frame at the end of each bucket, and wider buckets when there would be too many.

use super::meters::{ClientTally, ServiceTally};
use crate::plan::{LayerPlan, Plan};
use crate::report::{ClientTimeline, GuardTimeline, ServiceTimeline, Timeline};
use crate::time::Time;

const MOST_BUCKETS: u64 = 6_000;

/// Totals since the start, and readings over or at the end of one bucket.
#[derive(Clone)]
pub(crate) struct Frame {
    pub services: Vec<ServiceFrame>,
    pub clients: Vec<ClientFrame>,
    /// Budget left and breakers open, for each layer with guards.
    pub guards: Vec<[Option<f64>; 2]>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct ServiceFrame {
    pub tally: ServiceTally,
    pub queued: u64,
    pub longest_wait: Time,
    pub busy: u64,
    pub replicas: u32,
    pub capacity: Option<f64>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct ClientFrame {
    pub tally: ClientTally,
    pub latency_ns: f64,
    pub longest: Time,
}

impl Frame {
    fn absorb(&mut self, earlier: &Self) {
        for (service, earlier) in self.services.iter_mut().zip(&earlier.services) {
            service.longest_wait = service.longest_wait.max(earlier.longest_wait);
        }
        for (client, earlier) in self.clients.iter_mut().zip(&earlier.clients) {
            client.latency_ns += earlier.latency_ns;
            client.longest = client.longest.max(earlier.longest);
        }
    }
}

#[derive(Clone)]
pub(crate) struct Recorder {
    bucket_ms: u64,
    /// Unknown when the run has only batches.
    end: Option<Time>,
    frames: Vec<Frame>,
}

/// How many buckets merge into one next. Widths stay round: 0.1, 0.5, 1, 5, 10, 30, 60 s and so on.
fn widening(bucket_ms: u64) -> u64 {
    match bucket_ms {
        100 | 1_000 | 60_000 => 5,
        10_000 | 600_000 => 3,
        _ => 2,
    }
}

impl Recorder {
    pub fn new(end: Option<Time>) -> Self {
        let mut bucket_ms = 100;
        while end.is_some_and(|end| end.0 > MOST_BUCKETS * bucket_ms * 1_000_000) {
            bucket_ms *= widening(bucket_ms);
        }
        Self { bucket_ms, end, frames: Vec::new() }
    }

    fn edge(&self, buckets: usize) -> Time {
        Time(buckets as u64 * self.bucket_ms * 1_000_000).min(self.end.unwrap_or(Time::NEVER))
    }

    pub fn len(&self) -> usize {
        self.frames.len()
    }

    pub fn next_edge(&self) -> Time {
        self.edge(self.frames.len() + 1)
    }

    pub fn push(&mut self, frame: Frame) {
        self.frames.push(frame);
        if self.end.is_some() || (self.frames.len() as u64) < MOST_BUCKETS {
            return;
        }
        let group = widening(self.bucket_ms);
        self.bucket_ms *= group;
        for (index, mut frame) in std::mem::take(&mut self.frames).into_iter().enumerate() {
            if let Some(earlier) = self.frames.pop_if(|_| !(index as u64).is_multiple_of(group)) {
                frame.absorb(&earlier);
            }
            self.frames.push(frame);
        }
    }

    /// The only loop over frames, so that it is all that a JavaScript engine stops to optimise.
    #[inline(never)]
    fn series<T>(&self, read: &mut dyn FnMut(&Frame) -> T) -> Vec<T> {
        self.frames.iter().map(read).collect()
    }

    /// Each bucket's share of a running total.
    fn increases(&self, total: &dyn Fn(&Frame) -> u64) -> Vec<u64> {
        let mut before = 0;
        self.series(&mut |frame| {
            let now = total(frame);
            now - std::mem::replace(&mut before, now)
        })
    }

    pub fn timeline(&self, plan: &Plan) -> Timeline {
        let over_clients = |count: fn(&ClientTally) -> u64| {
            self.increases(&|frame| frame.clients.iter().map(|client| count(&client.tally)).sum())
        };
        let mut timeline = Timeline {
            bucket_ms: self.bucket_ms,
            end_s: self.edge(self.frames.len()).seconds(),
            requests: over_clients(|tally| tally.requests),
            attempts: over_clients(ClientTally::attempts),
            succeeded: over_clients(|tally| tally.succeeded),
            abandoned: over_clients(|tally| tally.abandoned),
            ..Timeline::default()
        };
        for (index, service) in plan.services.iter().enumerate() {
            let guards = self.guards(plan, &|layer| layer.client.is_none() && layer.owner == service.name);
            timeline.services.insert(service.name.clone(), self.service(index, guards));
        }
        for (index, client) in plan.clients.iter().enumerate() {
            let guards = self.guards(plan, &|layer| layer.client == Some(index));
            timeline.clients.insert(client.name.clone(), self.client(index, guards));
        }
        timeline
    }

    fn service(&self, index: usize, guards: Vec<GuardTimeline>) -> ServiceTimeline {
        let counts =
            |count: fn(&ServiceTally) -> u64| self.increases(&|frame| count(&frame.services[index].tally));
        ServiceTimeline {
            first_attempts: counts(|tally| tally.arrived[0] - tally.cache_hits[0]),
            retries: counts(|tally| tally.arrived[1] - tally.cache_hits[1]),
            cache_hits: counts(|tally| tally.cache_hits[0] + tally.cache_hits[1]),
            rejected: counts(|tally| tally.rejected),
            useful: counts(|tally| tally.completed[1] - tally.failed),
            failed: counts(|tally| tally.failed),
            wasted: counts(|tally| tally.completed[0]),
            dropped: counts(|tally| tally.dropped),
            queue: self.series(&mut |frame| frame.services[index].queued),
            queue_wait_ms: self.series(&mut |frame| frame.services[index].longest_wait.ms()),
            busy: self.series(&mut |frame| frame.services[index].busy),
            replicas: self.series(&mut |frame| frame.services[index].replicas.into()),
            capacity_rps: self.series(&mut |frame| frame.services[index].capacity),
            guards,
        }
    }

    fn client(&self, index: usize, guards: Vec<GuardTimeline>) -> ClientTimeline {
        let counts =
            |count: fn(&ClientTally) -> u64| self.increases(&|frame| count(&frame.clients[index].tally));
        let succeeded = counts(|tally| tally.succeeded);
        let per_success = |read: fn(&ClientFrame, f64) -> f64| {
            let mut counts = succeeded.iter();
            self.series(&mut |frame| {
                counts
                    .next()
                    .filter(|count| **count > 0)
                    .map(|count| read(&frame.clients[index], *count as f64))
            })
        };
        ClientTimeline {
            requests: counts(|tally| tally.requests),
            attempts: counts(ClientTally::attempts),
            retries: counts(|tally| tally.sent[1]),
            abandoned: counts(|tally| tally.abandoned),
            under_way: self.series(&mut |frame| {
                frame.clients[index].tally.requests - frame.clients[index].tally.ended()
            }),
            latency_mean_ms: per_success(|client, count| client.latency_ns / count / 1e6),
            latency_max_ms: per_success(|client, _| client.longest.ms()),
            succeeded,
            guards,
        }
    }

    fn guards(&self, plan: &Plan, belongs: &dyn Fn(&LayerPlan) -> bool) -> Vec<GuardTimeline> {
        let guarded = plan.layers.iter().filter(|layer| layer.has_guards).enumerate();
        let timelines = guarded.filter(|(_, layer)| belongs(layer)).map(|(index, layer)| {
            let readings =
                |which: usize| self.series(&mut |frame| frame.guards[index][which]).into_iter().collect();
            GuardTimeline {
                path: layer.path.clone(),
                budget_percent: readings(0),
                breaker_open_percent: readings(1),
            }
        });
        timelines
            .filter(|guard| guard.budget_percent.is_some() || guard.breaker_open_percent.is_some())
            .collect()
    }
}
