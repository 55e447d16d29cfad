//! A service's state during a run.

use std::collections::VecDeque;

use super::agenda::{Agenda, Delay};
use super::autoscaler::Autoscaler;
use super::cache::Cache;
use super::event::Kind;
use super::faults::by_replica;
use super::least_loaded::LeastLoaded;
use super::limiter::RateLimiter;
use super::records::Reply;
use super::shape::Shape;
use super::slab::Ticket;
use crate::metrics::ServiceMeter;
use crate::plan::{Effect, FaultPlan, Plan, ServicePlan};
use crate::random::{Draws, Random, Spread};
use crate::scenario::Balance;
use crate::time::Time;

#[derive(Clone)]
pub(super) struct Service<S: Shape> {
    pub plan: ServicePlan,
    pub meter: ServiceMeter,
    /// Those past `active` take no new attempts, but finish what they hold.
    pub replicas: S::Parties<Replica>,
    pub active: u32,
    next_in_turn: u32,
    least_loaded: Option<LeastLoaded>,
    /// The faults now active that fail attempts.
    pub failing: Vec<FaultPlan>,
    pub limiter: Option<RateLimiter>,
    pub cache: Option<Cache>,
    pub autoscaler: Option<Autoscaler>,
    pub reply: Delay,
    /// The usual work time, if it is fixed.
    pub fixed_work: Delay,
    /// Successes so far, for optimistic locking.
    pub version: u32,
    /// Something other than a full queue may answer an attempt on arrival, or there is a replica to choose.
    pub screens_arrivals: bool,
    pub has_extras: bool,
    pub cancels: bool,
    /// Attempts a second that its workers can serve now; infinite if they are no limit.
    pub worker_capacity: f64,
    /// Nanoseconds.
    pub work: Draws,
    chance_random: Random,
}

#[derive(Clone)]
pub(super) struct Replica {
    /// As faults leave them: 0 in a pause.
    pub workers: u32,
    pub busy: u32,
    pub slow_factor: f64,
    /// Tickets of cancelled jobs stay until they are reached, so `waiting` is the true length.
    pub queue: VecDeque<Ticket>,
    pub waiting: u32,
}

impl<S: Shape> Service<S> {
    pub fn new(plan: &Plan, index: usize, agenda: &mut Agenda) -> Self {
        let service = &plan.services[index];
        let settings = &service.settings;
        let replica = Replica {
            workers: service.workers,
            busy: 0,
            slow_factor: 1.0,
            queue: VecDeque::new(),
            waiting: 0,
        };
        let fixed_work = if let Spread::Fixed(ns) = service.work { Time::from_ns(ns) } else { Time::NEVER };
        let mut built = Self {
            meter: ServiceMeter::default(),
            replicas: std::iter::repeat_n(replica, service.most_replicas as usize).collect(),
            active: 0,
            next_in_turn: 0,
            least_loaded: (service.balance == Balance::LeastLoaded)
                .then(|| LeastLoaded::new(service.most_replicas)),
            failing: Vec::new(),
            limiter: settings.rate_limit.as_ref().map(RateLimiter::new),
            cache: Cache::new(service, plan.seed),
            autoscaler: Autoscaler::new(service),
            reply: agenda.delay(service.rtt, Kind::Reply),
            fixed_work: agenda.delay(fixed_work, Kind::WorkDone),
            version: 0,
            worker_capacity: 0.0,
            screens_arrivals: false,
            has_extras: service.has_extras(),
            cancels: settings.cancel_abandoned == Some(true),
            work: Draws::new(service.work, Random::new(plan.seed, "work", &service.name)),
            chance_random: Random::new(plan.seed, "chance", &service.name),
            plan: service.clone(),
        };
        built.set_failing(Vec::new());
        built.set_active(service.replicas);
        built
    }

    /// Call it after the faults have changed the replicas.
    pub fn set_failing(&mut self, faults: Vec<FaultPlan>) {
        self.screens_arrivals =
            !faults.is_empty() || self.limiter.is_some() || self.cache.is_some() || self.replicas.len() > 1;
        self.failing = faults;
        self.worker_capacity = self.add_up_workers();
    }

    #[inline]
    pub fn choose_replica(&mut self) -> u16 {
        if !S::IS_GENERAL || self.active == 1 {
            return 0;
        }
        let chosen = match &mut self.least_loaded {
            Some(tournament) => tournament.choose(),
            None if self.plan.balance == Balance::Random => self.chance_random.below(self.active),
            None => {
                let turn = if self.next_in_turn < self.active { self.next_in_turn } else { 0 };
                self.next_in_turn = turn + 1;
                turn
            }
        };
        chosen as u16
    }

    /// Call it when a replica gains or loses an attempt.
    #[inline(always)]
    pub fn note_load(&mut self, index: u32) {
        if S::IS_GENERAL
            && let Some(tournament) = &mut self.least_loaded
        {
            let replica = &self.replicas[index as usize];
            tournament
                .set_load(index, if index < self.active { replica.busy + replica.waiting } else { u32::MAX });
        }
    }

    pub fn set_active(&mut self, count: u32) {
        let before = std::mem::replace(&mut self.active, count);
        (before.min(count)..before.max(count)).for_each(|index| self.note_load(index));
        if count != before {
            self.worker_capacity = self.add_up_workers();
        }
    }

    /// The reply of the first active fault that fails this attempt, on arrival or after its work.
    #[inline(never)]
    pub fn fault_reply(&mut self, replica: u16, now: Time, is_after_work: bool) -> Option<Reply> {
        let mut hitting = self.failing.iter().filter(|fault| u32::from(replica) < fault.replicas);
        let (failure, hint) =
            hitting.find_map(|fault| fault.refusal(now, is_after_work, &mut self.chance_random))?;
        Some(Reply { failure: Some(failure), hint })
    }

    /// `worker_capacity` as if no fault refused an attempt, since a retry makes up for a refusal.
    pub fn get_unfailing_capacity(&self) -> f64 {
        self.sum_worker_capacity(&[])
    }

    fn add_up_workers(&self) -> f64 {
        self.sum_worker_capacity(&self.failing)
    }

    fn sum_worker_capacity(&self, failing: &[FaultPlan]) -> f64 {
        let shares_kept = by_replica(failing, 1.0, |kept, effect| match effect {
            Effect::Fail { share, .. } => kept * (1.0 - share),
            _ => 0.0,
        });
        let serve = |(replica, kept): (&Replica, f64)| {
            let holding_ns = self.plan.unloaded_ns + self.plan.work_ns * (replica.slow_factor - 1.0);
            match replica.workers {
                _ if kept == 0.0 => 0.0,
                0 => 0.0,
                u32::MAX => f64::INFINITY,
                workers => kept * f64::from(workers) * 1e9 / holding_ns,
            }
        };
        self.replicas.iter().zip(shares_kept).take(self.active as usize).map(serve).sum()
    }

    pub fn capacity(&self) -> Option<f64> {
        let limited = self
            .limiter
            .as_ref()
            .map_or(f64::INFINITY, |limiter| limiter.sustained_rps(self.plan.mean_tokens));
        Some(self.worker_capacity.min(limited)).filter(|rps| rps.is_finite())
    }
}
