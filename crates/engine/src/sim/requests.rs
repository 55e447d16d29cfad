//! Where requests come from (open traffic, fleets and batches), and what is noted when they end.

use super::arrivals::Arrivals;
use super::event::{Key, Kind};
use super::layer::Layer;
use super::records::{Lineage, Request};
use super::shape::Shape;
use super::slab::{Id, Ticket};
use super::tracer::Sampler;
use super::{Sim, Step};
use crate::ahead::{Ahead, Batch};
use crate::metrics::ClientMeter;
use crate::plan::{ClientPlan, Load, Plan};
use crate::random::Random;
use crate::report::AbandonReason;
use crate::time::Time;

#[derive(Clone)]
pub(super) struct Client {
    pub plan: ClientPlan,
    pub meter: ClientMeter,
    arrivals: Option<Arrivals>,

    sent: u32,
    /// Users whose start has come. They start in order.
    started_users: u32,
    /// Users from this one up must wait, by a `load_factor`.
    pub first_barred_user: u32,
    barred: Vec<u32>,
    /// The calls of those users whose next attempt is due, each with its user.
    pub paused_calls: Vec<(u32, Ticket)>,
    sampler: Sampler,
    think_random: Random,
    instance_random: Random,
    next_instances: Ahead<u32>,
    token_random: Random,
}

impl Client {
    pub fn new(plan: &Plan, index: usize) -> Self {
        let client = &plan.clients[index];
        let stream = |purpose| Random::new(plan.seed, purpose, &client.name);
        let arrivals = match client.load {
            Load::Open { is_even, .. } => {
                Some(Arrivals::new(plan.rate_segments(index), is_even, stream("arrivals")))
            }
            _ => None,
        };
        Self {
            plan: client.clone(),
            meter: ClientMeter::default(),

            arrivals,
            sent: 0,
            started_users: 0,
            first_barred_user: u32::MAX,
            barred: Vec::new(),
            paused_calls: Vec::new(),
            sampler: Sampler::new(plan.trace, client),
            think_random: stream("think"),
            instance_random: stream("instance"),
            next_instances: Ahead::new(),
            token_random: stream("tokens"),
        }
    }

    /// A fleet's users, or the slots in which a batch's items run.
    pub fn users(&self) -> u32 {
        match self.plan.load {
            Load::Open { .. } => 0,
            Load::Fleet { users, .. } => users,
            Load::Batch { concurrency, .. } => concurrency,
        }
    }

    fn think_time(&mut self) -> Time {
        match self.plan.load {
            Load::Fleet { think, .. } => Time::from_ns(think.ns() * self.think_random.exponential()),
            _ => Time::ZERO,
        }
    }

    #[inline(never)]
    fn draw_tokens(&mut self) -> (u32, u32) {
        let Some(tokens) = self.plan.tokens else { return (0, 0) };
        let input = (tokens.input.draw(&mut self.token_random) + 0.5) as u32;
        let output = ((tokens.output.draw(&mut self.token_random) + 0.5) as u32)
            .min(tokens.max_output.unwrap_or(u32::MAX));
        (input, output)
    }
}

/// Drawn ahead, their guards can be fetched from memory together.
#[inline(never)]
fn draw_instances(instances: &mut Batch<u32>, random: &mut Random, client: &ClientPlan, layers: &[Layer]) {
    instances.fill_with(|| random.below(client.instances));
    for layer in &layers[client.outer_layer.into()..] {
        layer.guards.iter().for_each(|guards| guards.fetch(instances));
        if layer.plan.is_innermost {
            break;
        }
    }
}

fn user_ticket(client: usize, user: u32) -> Ticket {
    Ticket::new(user, client as u32)
}

impl<S: Shape> Sim<S> {
    pub(super) fn start_clients(&mut self) {
        for (index, client) in self.clients.iter_mut().enumerate() {
            let users = client.users();
            for user in 0..users {
                let offset =
                    Time::from_ns(client.plan.start_spread.ns() * f64::from(user) / f64::from(users));
                self.agenda.at_start(
                    client.plan.start + offset + client.think_time(),
                    Kind::User,
                    user_ticket(index, user),
                );
            }
        }
        (0..self.clients.len()).for_each(|index| self.await_arrival(index));
    }

    #[inline(always)]
    fn await_arrival(&mut self, index: usize) {
        let time = self.clients[index].arrivals.as_mut().map_or(Time::NEVER, Arrivals::next);
        let mut first = (time.max(self.agenda.now), index);
        if self.clients.len() > 1 {
            self.arrival_times.set(index, first);
            first = self.arrival_times.least();
        }
        (self.agenda.arrival, self.next_to_arrive) = (Key::new(first.0, Kind::Arrival), first.1);
    }

    #[inline(always)]
    pub(super) fn arrive(&mut self) -> Step {
        let index = self.next_to_arrive;
        self.await_arrival(index);
        let has_instances = S::HAS_GUARDS && self.clients[index].plan.instances > 1;
        let instance = if has_instances { self.pick_instance(index) } else { 0 };
        let is_counted = self.agenda.now < self.plan.duration;
        self.counted_left += u64::from(is_counted);
        self.begin_request(index, 0, instance, is_counted)
    }

    #[inline(always)]
    fn pick_instance(&mut self, index: usize) -> u32 {
        let Client { next_instances, instance_random, plan, .. } = &mut self.clients[index];
        next_instances.next(|instances| draw_instances(instances, instance_random, plan, &self.layers))
    }

    pub(super) fn user_sends(&mut self, ticket: Ticket) -> Step {
        let (index, user) = (ticket.generation() as usize, ticket.index());
        let client = &mut self.clients[index];
        client.started_users = client.started_users.max(user + 1);
        if user >= client.first_barred_user {
            client.barred.push(user);
            return Step::Done;
        }
        let (number, is_counted) = match client.plan.batch_size() {
            // An item is kept for each slot yet to start, or early ones would undo `start_spread_s`.
            Some(size) if size - client.sent <= client.users() - client.started_users => return Step::Done,
            Some(_) => (client.sent, true),
            None => {
                self.counted_left += u64::from(self.agenda.now < self.plan.duration);
                (user, self.agenda.now < self.plan.duration)
            }
        };
        let instance = number % client.plan.instances;
        self.begin_request(index, user, instance, is_counted)
    }

    /// Lets `share` of a fleet or batch send. Those who were kept waiting send at once.
    pub(super) fn admit_users(&mut self, index: usize, share: f64) {
        let client = &mut self.clients[index];
        let first_barred = (share * f64::from(client.users()) - 1e-9).ceil() as u32;
        client.first_barred_user = first_barred;
        for user in client.barred.extract_if(.., |user| *user < first_barred) {
            self.agenda.after_any(Time::ZERO, Kind::User, user_ticket(index, user));
        }
        self.resume_paused_calls(index);
    }

    #[inline(always)]
    fn begin_request(&mut self, index: usize, user: u32, instance: u32, is_counted: bool) -> Step {
        let (client, now) = (&mut self.clients[index], self.agenda.now);
        let (input_tokens, output_tokens) =
            if S::HAS_OPTIONS && client.plan.tokens.is_some() { client.draw_tokens() } else { (0, 0) };
        let (serial, layer) = (client.sent, client.plan.outer_layer);
        client.sent = client.sent.wrapping_add(1);
        client.meter.request_began(now, is_counted, input_tokens, output_tokens);
        let is_traced = S::CAN_TRACE && client.sampler.takes(now, serial);
        let request = self.requests.insert(|| Request {
            started: now,
            applied: 0,
            holders: 1,
            serial,
            user,
            input_tokens,
            output_tokens,
            client: index as u16,
            is_counted,
        });
        let lineage = Lineage::of(request, is_counted, is_traced);
        Step::Start(self.create_call(layer, lineage, request.0, Id::NONE, instance, Time::NEVER))
    }

    #[inline(always)]
    pub(super) fn end_request(&mut self, id: Id<Request>, abandoned: Option<AbandonReason>) {
        let (request, now) = (&self.requests[id], self.agenda.now);
        let index = usize::from(request.client);
        let client = &mut self.clients[index];
        client.meter.request_ended(now, now - request.started, request.is_counted, abandoned);
        if client.arrivals.is_none() {
            let user = request.user;
            self.user_is_free(index, user);
        }
        self.release_request(id);
    }

    #[inline(never)]
    fn user_is_free(&mut self, index: usize, user: u32) {
        let client = &mut self.clients[index];
        if client.plan.batch_size() != Some(client.sent) {
            self.agenda.after_any(client.think_time(), Kind::User, user_ticket(index, user));
        } else if client.meter.under_way.level == 0 {
            self.review_soon();
        }
    }

    #[inline(always)]
    pub(super) fn release_request(&mut self, id: Id<Request>) {
        let request = &mut self.requests[id];
        request.holders -= 1;
        if request.holders > 0 {
            return;
        }
        let is_counted = request.is_counted;
        self.requests.remove(id);
        if !self.applied.is_empty() {
            self.forget_applications(id);
        }
        self.counted_left -= u64::from(is_counted);
        if self.controls.is_waiting_for_stragglers && self.counted_left == 0 {
            self.review_soon();
        }
    }

    #[cold]
    fn forget_applications(&mut self, id: Id<Request>) {
        while let Some(entry) = self.applied.range((id.0, 0, 0)..=(id.0, u16::MAX, u32::MAX)).next().copied()
        {
            self.applied.remove(&entry);
        }
    }
}
