//! The event loop.
//!
//! A *request* starts a *call* of its client's outermost retry layer. Each attempt of a layer is a
//! call of the next, until the innermost sends to a service, where an admitted attempt is a *job*.
//! A job may start calls of its own. Handlers return the next `Step` in place of calling each other,
//! so the stack stays flat however many layers, tiers and instant retries there are.

mod admission;
mod agenda;
mod arrivals;
mod autoscaler;
mod cache;
mod calendar;
mod calls;
mod cancelling;
mod control;
mod event;
mod faults;
mod guards;
mod jobs;
mod layer;
mod least_loaded;
pub(crate) mod limiter;
mod lookahead;
mod pause;
mod queues;
mod records;
mod requests;
mod runaway;
mod service;
mod shape;
mod slab;
mod steady_state;
mod summary;
mod tournament;
mod tracer;
mod twin;

use std::collections::BTreeSet;

use agenda::{Agenda, Next};

use control::Controls;
use event::{Event, Kind};
use layer::Layer;
use records::{Call, Job, Request};
use requests::Client;
use runaway::Watchdog;
use service::Service;
use shape::Shape;
pub(crate) use shape::start;
use slab::{Id, Slab};
use tournament::Tournament;
use tracer::Tracer;

use crate::judge::{Record, Verdicts};
use crate::plan::Plan;
use crate::report::AbandonReason;
use crate::time::Time;
use crate::{Report, Stop, limits};

/// A build that leaves out what only saves time.
const IS_SMALL: bool = cfg!(feature = "small");
/// Limits are checked between slices of this many events, so where a host pauses changes nothing.
const SLICE: u32 = 8_192;
/// Rounds of instant steps in a row before the rest go through the agenda, where limits can stop them.
const INSTANT_ROUNDS: u32 = 64;

/// A run of any shape.
pub(crate) trait Simulation: Send {
    /// Does about this many events, and says whether the run is over.
    fn advance(&mut self, events: u64) -> Result<bool, Stop>;
    /// From 0 to 1.
    fn progress(&self) -> f64;
    fn record(&self) -> Record<'_>;
    /// The same run without its faults.
    fn twin(&mut self) -> Box<dyn Simulation>;
    /// Ends the run at `time`, or resumes one that ended earlier. Only for an extension.
    fn set_stop_time(&mut self, time: Time);
    /// Lowers the limit on calls and attempts in flight.
    fn limit_in_flight(&mut self, max_in_flight: usize);
    /// Frees what only running needs. Call it once the run is over.
    fn release_memory(&mut self);
    fn report(self: Box<Self>, verdicts: Verdicts) -> Report;
    /// The report up to `stop`. `is_without_faults` says that the stop was in the twin.
    fn report_stopped(self: Box<Self>, stop: &Stop, is_without_faults: bool) -> Report;
}

#[derive(Clone)]
struct Sim<S: Shape> {
    plan: Plan,
    agenda: Agenda,
    controls: Controls,
    clients: S::Parties<Client>,
    layers: S::Layers<Layer>,
    services: S::Parties<Service<S>>,
    requests: Slab<Request>,
    calls: Slab<Call>,
    jobs: Slab<Job>,
    /// The client whose open arrival is next.
    next_to_arrive: usize,
    /// With several clients: when each one's next open arrival is.
    arrival_times: Tournament<(Time, usize)>,
    /// Counted requests that are unsent, under way, or still being worked on somewhere.
    counted_left: u64,
    /// Request, place and key of each application that a request's own bits cannot hold.
    applied: BTreeSet<(u32, u16, u32)>,
    last_key: u32,
    /// Attempts that a breaker or concurrency limit stopped before they were sent.
    unsent: u64,
    tracer: Tracer,
    watchdog: Watchdog,
    max_in_flight: usize,
    twin: Option<Box<Self>>,
    has_many_replicas: bool,
    is_over: bool,
}

/// What must happen next, at the same instant.
#[derive(Clone, Copy)]
enum Step {
    Done,
    Start(Id<Call>),
    Attempt(Id<Call>),
    /// The call's `reply` has come.
    Settle(Id<Call>),
    /// It is on its way, and nothing can happen before it comes that would matter.
    SettleAhead(Id<Call>),
    WorkDone(Id<Job>),
}

impl<S: Shape> Sim<S> {
    fn new(plan: Plan) -> Self {
        let mut agenda = Agenda::new();
        let mut sim = Self {
            services: (0..plan.services.len()).map(|index| Service::new(&plan, index, &mut agenda)).collect(),
            layers: (0..plan.layers.len()).map(|index| Layer::new(&plan, index, &mut agenda)).collect(),
            clients: (0..plan.clients.len()).map(|index| Client::new(&plan, index)).collect(),
            controls: Controls::new(&plan),
            requests: Slab::new(),
            calls: Slab::new(),
            jobs: Slab::new(),
            next_to_arrive: 0,
            arrival_times: Tournament::new(plan.clients.len(), (Time::NEVER, 0)),
            counted_left: plan.clients.iter().filter_map(|client| client.batch_size()).map(u64::from).sum(),
            applied: BTreeSet::new(),
            last_key: 0,
            unsent: 0,
            tracer: Tracer::default(),
            watchdog: Watchdog::default(),
            max_in_flight: limits::UNDER_WAY,
            twin: None,
            has_many_replicas: plan
                .services
                .iter()
                .any(|service| service.most_replicas as usize > lookahead::CACHED_REPLICAS),
            is_over: false,
            agenda,
            plan,
        };
        // Faults and the first measurement at time zero come before any request.
        sim.control();
        sim.start_clients();
        sim
    }

    fn run_slice(&mut self) {
        let mut events_left = SLICE;
        while !self.is_over
            && let Some(left) = self.run_to_control_point(events_left)
        {
            self.control();
            events_left = left;
        }
    }

    /// The steps stand in the order in which they usually follow each other, so that they run straight through.
    #[inline(never)]
    fn run_to_control_point(&mut self, mut events_left: u32) -> Option<u32> {
        let (mut step, mut round) = (Step::Done, 0);
        loop {
            if let Step::Done = step {
                (events_left, round) = (events_left.checked_sub(1)?, 0);
                step = match self.agenda.pop() {
                    Next::Arrival => self.arrive(),
                    Next::Event(event) => self.handle(event),
                    Next::Page => {
                        self.turn_page();
                        events_left += 1;
                        continue;
                    }
                    Next::Control => return Some(events_left),
                };
            }
            if let Step::Start(call) = step {
                step = self.start_call(call);
            }
            if let Step::Attempt(call) = step {
                step = self.attempt(call);
            }
            if let Step::WorkDone(job) = step {
                step = self.work_done(job);
            }
            if let Step::Settle(call) | Step::SettleAhead(call) = step {
                step = self.settle_in_time(call, matches!(step, Step::SettleAhead(_)));
                if let (Step::Attempt(call), INSTANT_ROUNDS..) = (step, round) {
                    step = self.defer_attempt(call);
                }
            }
            round += 1;
        }
    }

    #[inline(never)]
    fn turn_page(&mut self) {
        let soon = self.agenda.calendar.unseen_page();
        lookahead::fetch_records(&self.requests, &self.calls, &self.jobs, soon);
        if !IS_SMALL && S::IS_GENERAL && self.has_many_replicas {
            lookahead::fetch_replicas(&self.services, &self.jobs, soon);
        }
        self.agenda.calendar.turn_page();
    }

    #[inline(always)]
    fn handle(&mut self, event: Event) -> Step {
        let Event { key, ticket } = event;
        if key.is(Kind::WorkDone) && self.jobs.is_current(ticket) {
            return Step::WorkDone(ticket.id());
        }
        if key.is(Kind::Reply) && self.calls.is_current(ticket) {
            return Step::Settle(ticket.id());
        }
        if key.is(Kind::Attempt) && self.calls.is_current(ticket) {
            return Step::Attempt(ticket.id());
        }
        if key.is(Kind::Timeout) && self.calls.is_current(ticket) {
            return self.time_out(ticket.id());
        }
        self.handle_rare(event)
    }

    #[inline(never)]
    fn handle_rare(&mut self, event: Event) -> Step {
        if !is_live(&self.calls, &self.jobs, &event) {
            self.agenda.skip_dead(|event| is_live(&self.calls, &self.jobs, event));
            return Step::Done;
        }
        let call = event.ticket.id();
        match event.key.kind() {
            Kind::User => self.user_sends(event.ticket),
            Kind::Deadline => self.pass_deadline(call),
            Kind::Start => Step::Start(call),
            Kind::Paced => self.take_turn(call),
            Kind::Hedge => self.hedge(call),
            Kind::GiveUp => self.end_call(call, Some(AbandonReason::Exhausted)),
            _ => unreachable!("`handle` takes the common kinds"),
        }
    }

    #[cold]
    fn defer_attempt(&mut self, call: Id<Call>) -> Step {
        self.agenda.after_any(Time::ZERO, Kind::Attempt, self.calls.renew(call));
        Step::Done
    }
}

impl<S: Shape> Simulation for Sim<S> {
    fn advance(&mut self, events: u64) -> Result<bool, Stop> {
        for _ in 0..events.div_ceil(SLICE.into()) {
            if self.is_over {
                break;
            }
            self.run_slice();
            self.check_limits()?;
            self.agenda.sweep(|event| is_live(&self.calls, &self.jobs, event));
        }
        Ok(self.is_over)
    }

    fn record(&self) -> Record<'_> {
        Record {
            plan: &self.plan,
            history: &self.controls.history,
            totals: self.clients.iter().map(Client::totals).collect(),
        }
    }

    fn twin(&mut self) -> Box<dyn Simulation> {
        self.take_twin()
    }

    fn set_stop_time(&mut self, time: Time) {
        self.controls.stop = time;
        self.is_over = self.agenda.now >= time;
        self.review_soon();
    }

    fn limit_in_flight(&mut self, max_in_flight: usize) {
        self.max_in_flight = self.max_in_flight.min(max_in_flight);
    }

    fn release_memory(&mut self) {
        (self.requests, self.calls, self.jobs) = (Slab::new(), Slab::new(), Slab::new());
        self.agenda = Agenda::new();
        self.layers.iter_mut().for_each(|layer| layer.guards = None);
    }

    fn report(self: Box<Self>, verdicts: Verdicts) -> Report {
        self.summarise(verdicts)
    }

    fn report_stopped(self: Box<Self>, stop: &Stop, is_without_faults: bool) -> Report {
        self.summarize_stopped(stop, is_without_faults)
    }

    fn progress(&self) -> f64 {
        let by_time = self.agenda.now.ns() / self.plan.duration.ns();
        let drained = (self.agenda.now - self.plan.duration).ns() / self.plan.drain.ns().max(1.0);
        let sizes = self.plan.clients.iter().filter_map(|client| client.batch_size());
        let by_items = 1.0 - self.counted_left as f64 / sizes.map(f64::from).sum::<f64>();
        match (self.is_over, self.plan.has_only_batches()) {
            (true, _) => 1.0,
            (false, true) => by_items.max((by_time.min(1.0) + drained) / 2.0),
            (false, false) => 0.9 * by_time.min(1.0) + 0.1 * drained,
        }
    }
}

#[inline(always)]
fn is_live(calls: &Slab<Call>, jobs: &Slab<Job>, event: &Event) -> bool {
    match event.key.kind() {
        Kind::User => true,
        Kind::WorkDone => jobs.is_current(event.ticket),
        // A deadline outlasts the tickets of its call's attempts.
        Kind::Deadline => calls[event.ticket.id()].born == event.ticket.generation(),
        _ => calls.is_current(event.ticket),
    }
}
