//! Where a call meets its layer's budget, breaker, pacing and concurrency limit.

use std::collections::VecDeque;

use super::event::Kind;
use super::records::{Call, Reply, Stage};
use super::shape::Shape;
use super::slab::{Id, Ticket};
use super::{Sim, Step};
use crate::plan::LayerPlan;
use crate::policy::budget::Budget;
use crate::policy::{self, Answer, Failure};
use crate::report::{AbandonReason, SpanKind};
use crate::scenario::WhenFull;
use crate::time::Time;

#[derive(Clone)]
pub(super) struct Guards {
    kept: policy::Guards,
    /// One for each instance, or none without a concurrency limit.
    gates: Vec<Gate>,
    rejects_when_full: bool,
}

#[derive(Clone)]
struct Gate {
    places_left: u32,
    waiting: VecDeque<Ticket>,
}

impl Guards {
    pub fn new(layer: &LayerPlan) -> Self {
        let (settings, instances) = (&layer.settings, layer.instances as usize);
        let limit = settings.concurrency_limit.clone().unwrap_or_default();
        Self {
            kept: policy::Guards::new(settings, instances),
            gates: limit.max.map_or(Vec::new(), |max| {
                vec![Gate { places_left: max, waiting: VecDeque::new() }; instances]
            }),
            rejects_when_full: limit.when_full == Some(WhenFull::Reject),
        }
    }

    /// Whether a call must pass through `enter_guards` and `leave_guards`, or only its attempts matter.
    pub fn counts_calls(&self) -> bool {
        !self.gates.is_empty() || self.kept.budget.as_ref().is_some_and(Budget::counts_calls)
    }

    /// Reads these instances' state so that it is in the processor's cache, as `lookahead` does for calls.
    pub fn fetch(&self, instances: &[u32]) {
        let fetch = |instance: usize| {
            self.kept.budget.as_ref().map_or(0, |budget| budget.fetch(instance))
                ^ self.kept.breaker.as_ref().map_or(0, |breaker| breaker.fetch(instance))
        };
        std::hint::black_box(instances.iter().fold(0, |seen, instance| seen ^ fetch(*instance as usize)));
    }

    /// The percentage of budget left and of breakers open, over the first of `instances`.
    pub fn reading(&mut self, instances: u32, now: Time) -> [Option<f64>; 2] {
        let sample = instances.min(64) as usize;
        let percent = |sum: f64| 100.0 * sum / sample as f64;
        [
            self.kept
                .budget
                .as_mut()
                .map(|budget| percent((0..sample).map(|instance| budget.share_left(instance, now)).sum())),
            self.kept.breaker.as_ref().map(|breaker| {
                percent((0..sample).filter(|instance| !breaker.is_closed(*instance)).count() as f64)
            }),
        ]
    }
}

impl<S: Shape> Sim<S> {
    #[inline(never)]
    pub(super) fn enter_guards(&mut self, id: Id<Call>) -> Step {
        let ticket = self.calls.ticket(id);
        let call = &mut self.calls[id];
        let Some(guards) = self.layers[usize::from(call.layer)].guards.as_deref_mut() else {
            return Step::Attempt(id);
        };
        let instance = call.instance as usize;
        if let Some(budget) = &mut guards.kept.budget {
            budget.call_started(instance, self.agenda.now);
        }
        call.stage = Stage::Started;
        match guards.gates.get_mut(instance) {
            Some(gate) if gate.places_left > 0 => gate.places_left -= 1,
            Some(_) if guards.rejects_when_full => {
                return self.refuse_locally(id, AbandonReason::ConcurrencyLimit);
            }
            Some(gate) => {
                while gate.waiting.pop_front_if(|waiter| !self.calls.is_current(*waiter)).is_some() {}
                gate.waiting.push_back(ticket);
                return self.hold(id);
            }
            None => {}
        }
        call.stage = Stage::Admitted;
        Step::Attempt(id)
    }

    /// `None` if the attempt may go now.
    #[inline(always)]
    pub(super) fn guard_attempt(&mut self, id: Id<Call>) -> Option<Step> {
        let (call, now) = (&mut self.calls[id], self.agenda.now);
        let layer = &mut self.layers[usize::from(call.layer)];
        let (guards, instance) = (layer.guards.as_deref_mut()?, call.instance as usize);
        if let Some(pacer) = guards.kept.pacer.as_mut().filter(|_| call.stage != Stage::Paced) {
            let request = &self.requests[call.lineage.request()];
            let client = &self.clients[usize::from(request.client)].plan;
            let tokens = request.get_token_charge(client, layer.books_max_tokens);
            let turn = pacer.book(instance, now, tokens, call.expires);
            if turn != Some(now) {
                self.agenda.after_any(
                    turn.map_or(Time::NEVER, |turn| turn - now),
                    Kind::Paced,
                    self.calls.renew(id),
                );
                return Some(self.hold(id));
            }
        }
        call.stage = Stage::Admitted;
        if guards
            .kept
            .breaker
            .as_mut()
            .is_some_and(|breaker| !breaker.admit(instance, now, call.retry.attempts > 0))
        {
            return Some(self.refuse_locally(id, AbandonReason::BreakerOpen));
        }
        if layer.plan.is_innermost {
            call.stage = Stage::Sent;
        }
        None
    }

    pub(super) fn take_turn(&mut self, id: Id<Call>) -> Step {
        self.calls[id].stage = Stage::Paced;
        Step::Attempt(id)
    }

    pub(super) fn hold(&mut self, id: Id<Call>) -> Step {
        if S::traces(self.calls[id].lineage) {
            self.trace_pause(id, SpanKind::Held);
        }
        Step::Done
    }

    #[inline(never)]
    fn refuse_locally(&mut self, id: Id<Call>, reason: AbandonReason) -> Step {
        self.unsent += 1;
        self.calls[id].set_reply(Reply::failed(Failure::UNSENT));
        self.conclude(id, Some(reason))
    }

    /// Tells the budget and breaker how the attempt sent at `sent` ended.
    #[inline(never)]
    pub(super) fn record_answer(&mut self, id: Id<Call>, sent: Time, failure: Option<Failure>) {
        let call = &mut self.calls[id];
        let layer = &mut self.layers[usize::from(call.layer)];
        let Some(guards) = layer.guards.as_deref_mut() else { return };
        let instance = call.instance as usize;
        let is_retryable = failure.is_some_and(|failure| layer.plan.policy.retries(failure, call.hint));
        call.stage = Stage::Admitted;
        guards.kept.record(instance, self.agenda.now, Answer { sent, failure, is_retryable }, call.charge);
    }

    /// The attempt sent at `sent` was stopped unanswered: by a deadline, which is a failure, or as needless.
    pub(super) fn record_stop(&mut self, id: Id<Call>, sent: Time, failure: Option<Failure>) {
        let call = &self.calls[id];
        let guards = self.layers[usize::from(call.layer)].guards.as_deref_mut();
        match (guards, failure) {
            (Some(Guards { kept: policy::Guards { breaker: Some(breaker), .. }, .. }), None) => {
                breaker.forget(call.instance as usize, sent)
            }
            (Some(_), Some(_)) => self.record_answer(id, sent, failure),
            _ => {}
        }
    }

    pub(super) fn pay_for_retry(&mut self, id: Id<Call>, failure: Option<Failure>) -> bool {
        let call = &mut self.calls[id];
        let budget = self.layers[usize::from(call.layer)]
            .guards
            .as_mut()
            .and_then(|guards| guards.kept.budget.as_mut());
        budget.is_none_or(|budget| {
            budget.withdraw(call.instance as usize, self.agenda.now, failure, &mut call.charge)
        })
    }

    #[inline(never)]
    pub(super) fn leave_guards(&mut self, id: Id<Call>) {
        let call = &self.calls[id];
        let Some(guards) = self.layers[usize::from(call.layer)].guards.as_deref_mut() else { return };
        if let Some(budget) = &mut guards.kept.budget {
            budget.call_ended(call.instance as usize, call.charge);
        }
        let Some(gate) =
            guards.gates.get_mut(call.instance as usize).filter(|_| call.stage >= Stage::Admitted)
        else {
            return;
        };
        // One that expires at this very moment would otherwise send an attempt that nobody awaits.
        let is_waiting = |waiter: &Ticket| {
            self.calls.is_current(*waiter) && self.calls[waiter.id()].expires > self.agenda.now
        };
        match std::iter::from_fn(|| gate.waiting.pop_front()).find(is_waiting) {
            Some(next) => {
                self.calls[next.id()].stage = Stage::Admitted;
                self.agenda.after_any(Time::ZERO, Kind::Attempt, next);
            }
            None => gate.places_left += 1,
        }
    }
}
