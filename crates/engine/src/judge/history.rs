//! The samples that the judge reads. They are apart from the timeline, whose buckets can be too wide.

use crate::plan::Plan;
use crate::report::LimitDemand;
use crate::time::Time;

const FINEST: Time = Time(Time::SECOND.0 / 10);
/// A window is at least one second and this many requests.
const WINDOW_REQUESTS: f64 = 20.0;

/// Over all services. `attempts` and `shed` are running totals.
#[derive(Clone, Copy, Default)]
pub(crate) struct SystemSample {
    pub time: Time,
    pub queued: f64,
    /// Queued or being worked on.
    pub held: f64,
    pub attempts: f64,
    /// Refused, dropped, or lost to a conflict.
    pub shed: f64,
    /// An autoscaler is waiting for new replicas.
    pub is_scaling_up: bool,
}

/// Running totals.
#[derive(Clone, Copy)]
pub(crate) struct ClientSample {
    pub requests: f64,
    pub ended: f64,
    pub abandoned: f64,
    pub retries: f64,
    pub under_way_area: f64,
}

#[derive(Clone)]
pub(crate) struct History {
    system: Vec<SystemSample>,
    clients: Vec<Vec<ClientSample>>,
    pub steady_state: SteadyState,
}

/// What arithmetic says about the time after the run.
#[derive(Clone, Default)]
pub(crate) struct SteadyState {
    /// First attempts exceed some service's workers, rate limit or daily quota, whatever the samples show.
    pub is_overloaded: bool,
    /// When the reserves that the run started with are used up; zero if they never are.
    pub settling_time: Time,
    /// One for each service.
    pub limit_demands: Vec<Option<LimitDemand>>,
}

/// About 3,000 samples over a run, and finer ones just after the faults start and end.
pub(crate) fn next_sample_time(now: Time, plan: &Plan) -> Time {
    if now >= plan.duration {
        return Time::NEVER;
    }
    let (mut step, mut latest) = (plan.sampled_duration.0 / 3_000, plan.duration);
    if now > plan.sampled_duration {
        step = now.0 / 1_000;
    }
    for edge in plan.disturbance.iter().flat_map(|disturbance| [disturbance.start, disturbance.end]) {
        if edge > now {
            latest = latest.min(edge);
        } else {
            step = step.min((now - edge).0 / 200);
        }
    }
    (now + Time((step / FINEST.0).max(1) * FINEST.0)).min(latest)
}

impl History {
    pub fn new(clients: usize) -> Self {
        Self { system: Vec::new(), clients: vec![Vec::new(); clients], steady_state: SteadyState::default() }
    }

    /// Over all services, up to the last sample.
    pub fn get_attempt_count(&self) -> f64 {
        self.system.last().map_or(0.0, |sample| sample.attempts)
    }

    pub fn push(&mut self, system: SystemSample, clients: impl Iterator<Item = ClientSample>) {
        self.system.push(system);
        self.clients.iter_mut().zip(clients).for_each(|(samples, sample)| samples.push(sample));
    }

    pub(super) fn course(&self, client: usize) -> Course<'_> {
        Course { system: &self.system, own: &self.clients[client] }
    }
}

/// One client's samples, with the system's.
#[derive(Clone, Copy)]
pub(super) struct Course<'a> {
    pub system: &'a [SystemSample],
    own: &'a [ClientSample],
}

/// What happened between two samples.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub seconds: f64,
    pub requests: f64,
    pub ended: f64,
    pub abandoned: f64,
    pub retries: f64,
    /// Averaged over time. By Little's law it follows latency, and it counts requests that never end.
    pub under_way: f64,
    pub attempts: f64,
    pub shed: f64,
}

impl Course<'_> {
    pub fn last(&self) -> usize {
        self.system.len() - 1
    }

    pub fn time(&self, index: usize) -> Time {
        self.system[index].time
    }

    /// The first sample at or after `time`, or the last one.
    pub fn index_at(&self, time: Time) -> usize {
        self.system.partition_point(|sample| sample.time < time).min(self.last())
    }

    /// The sample that lies `share` of the way in time from one to another.
    pub fn index_between(&self, from: usize, to: usize, share: f64) -> usize {
        self.index_at(self.time(from) + Time::from_ns((self.time(to) - self.time(from)).ns() * share))
    }

    pub fn stretch(&self, from: usize, to: usize) -> Stretch {
        let (first, last) = (self.own[from], self.own[to]);
        let seconds = (self.time(to) - self.time(from)).seconds().max(1e-9);
        Stretch {
            seconds,
            requests: last.requests - first.requests,
            ended: last.ended - first.ended,
            abandoned: last.abandoned - first.abandoned,
            retries: last.retries - first.retries,
            under_way: (last.under_way_area - first.under_way_area) / seconds,
            attempts: self.system[to].attempts - self.system[from].attempts,
            shed: self.system[to].shed - self.system[from].shed,
        }
    }

    /// The end of the window that starts at `from`; `None` if the run ends first.
    pub fn window_end(&self, from: usize) -> Option<usize> {
        let by_time = self.system.partition_point(|sample| sample.time < self.time(from) + Time::SECOND);
        let by_requests =
            self.own.partition_point(|sample| sample.requests < self.own[from].requests + WINDOW_REQUESTS);
        Some(by_time.max(by_requests)).filter(|end| *end <= self.last())
    }

    /// Consecutive windows from `from` on.
    pub fn windows(&self, from: usize) -> impl Iterator<Item = (usize, usize)> {
        std::iter::successors(Some((from, from)), |(_, start)| Some((*start, self.window_end(*start)?)))
            .skip(1)
    }

    /// Its requests under way, plus the attempts that services hold.
    pub fn backlog(&self, index: usize) -> f64 {
        self.own[index].requests - self.own[index].ended + self.system[index].held
    }

    /// Whether anything was waiting at the end, as against only taking its time.
    pub fn is_congested(&self) -> bool {
        let late = self.stretch(self.index_between(0, self.last(), 0.75), self.last());
        self.system[self.last()].queued > 0.0 || late.retries > 0.0 || late.shed > 0.0
    }
}
