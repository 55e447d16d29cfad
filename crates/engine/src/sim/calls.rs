//! The retry loop: one call of one layer, from its start to its end.

use super::event::Kind;
use super::records::{Call, Lineage, NO_KEY, REQUEST_KEY, Reply, Stage};
use super::shape::Shape;
use super::slab::Id;
use super::{Sim, Step};
use crate::plan::{Caller, Keying};
use crate::policy::budget::Charge;
use crate::policy::{Decision, Failure, Hint, RetryState};
use crate::report::{AbandonReason, SpanKind};
use crate::time::Time;

impl<S: Shape> Sim<S> {
    #[inline(always)]
    pub(super) fn create_call(
        &mut self,
        layer: u16,
        lineage: Lineage,
        parent: u32,
        sibling: Id<Call>,
        instance: u32,
        expires: Time,
    ) -> Id<Call> {
        let id = self.calls.insert(|| Call {
            started: self.agenda.now,
            expires,
            sent: self.agenda.now,
            hint: Hint::NONE,
            failure: None,
            lineage,
            retry: RetryState::default(),
            born: u32::MAX,
            parent,
            older: sibling,
            younger: Id::NONE,
            child: u32::MAX,
            instance,
            layer,
            inner_reason: None,
            charge: Charge::Nothing,
            stage: Stage::Created,
            is_delivery_noted: false,
        });
        if let Some(sibling) = sibling.get() {
            self.calls[sibling].younger = id;
        }
        if S::traces(lineage) {
            self.trace_call(id);
        }
        id
    }

    #[inline(always)]
    pub(super) fn start_call(&mut self, id: Id<Call>) -> Step {
        if self.layers[usize::from(self.calls[id].layer)].starts_bare {
            Step::Attempt(id)
        } else {
            self.equip_call(id)
        }
    }

    #[inline(always)]
    fn equip_call(&mut self, id: Id<Call>) -> Step {
        let (ticket, now) = (self.calls.ticket(id), self.agenda.now);
        let call = &mut self.calls[id];
        let layer = &self.layers[usize::from(call.layer)];
        if call.expires <= now {
            return self.pass_deadline(id);
        }
        if now + layer.cutoff.time < call.expires {
            (call.expires, call.born) = (now + layer.cutoff.time, ticket.generation());
            self.agenda.after(layer.cutoff, ticket);
        } else if layer.plan.caller == Caller::Service && call.expires < Time::NEVER {
            // The deadline came down from another tier, whose own timer does not reach this call.
            call.born = ticket.generation();
            self.agenda.after_any(call.expires - now, Kind::Deadline, ticket);
        }
        match layer.plan.keying {
            Keying::PerRequest => call.lineage.key = REQUEST_KEY,
            Keying::PerCall if call.lineage.key == NO_KEY => {
                self.last_key = self.last_key % (REQUEST_KEY - 1) + 1;
                call.lineage.key = self.last_key;
            }
            _ => {}
        }
        if S::HAS_GUARDS && layer.counts_calls { self.enter_guards(id) } else { Step::Attempt(id) }
    }

    #[inline(always)]
    pub(super) fn attempt(&mut self, id: Id<Call>) -> Step {
        let layer_index = self.calls[id].layer;
        if S::HAS_OPTIONS
            && self.layers[usize::from(layer_index)].is_pausable
            && let Some(step) = self.hold_if_paused(id)
        {
            return step;
        }
        if S::HAS_GUARDS
            && self.layers[usize::from(layer_index)].guards.is_some()
            && let Some(instead) = self.guard_attempt(id)
        {
            return instead;
        }
        let ticket = self.calls.renew(id);
        let (call, layer) = (&mut self.calls[id], &self.layers[usize::from(layer_index)]);
        call.lineage.mark_retry(call.retry.attempts > 0);
        call.retry.attempts = call.retry.attempts.saturating_add(1);
        call.sent = self.agenda.now;
        if !S::HAS_OPTIONS || layer.plan.is_innermost {
            return self.send(ticket);
        }
        if let Some(delay) = layer.hedge.filter(|_| layer.plan.policy.has_attempts_left(&call.retry)) {
            self.agenda.after(delay, ticket);
        }
        let (lineage, sibling, instance, expires) =
            (call.lineage, Id::new(call.child), call.instance, call.expires);
        let inner = self.create_call(layer_index + 1, lineage, id.0, sibling, instance, expires);
        self.calls[id].child = inner.0;
        Step::Start(inner)
    }

    pub(super) fn hedge(&mut self, id: Id<Call>) -> Step {
        if self.layers[usize::from(self.calls[id].layer)].guards.is_none() || self.pay_for_retry(id, None) {
            Step::Attempt(id)
        } else {
            Step::Done
        }
    }

    #[inline(always)]
    pub(super) fn time_out(&mut self, id: Id<Call>) -> Step {
        self.calls[id].set_reply(Reply::failed(Failure::TIMEOUT));
        self.leave_job(id);
        Step::Settle(id)
    }

    /// An attempt has its answer: the call ends, waits or tries again.
    #[inline(always)]
    pub(super) fn settle(&mut self, id: Id<Call>) -> Step {
        let call = &self.calls[id];
        let layer_index = usize::from(call.layer);
        let has_guards = S::HAS_GUARDS && self.layers[layer_index].guards.is_some();
        let (sent, failure) = (call.sent, call.failure);
        if S::HAS_OPTIONS && S::traces(call.lineage) | call.is_delivery_noted {
            self.note_answer(id);
        }
        if has_guards {
            self.record_answer(id, sent, failure);
        }
        let (call, layer, now) = (&mut self.calls[id], &mut self.layers[layer_index], self.agenda.now);
        let abandoned = match call.failure {
            None => None,
            Some(failure) => match layer.plan.policy.decide(
                &mut call.retry,
                failure,
                call.hint,
                now - call.started,
                || layer.random.unit(),
            ) {
                Decision::RetryAfter(wait) if !has_guards || self.pay_for_retry(id, Some(failure)) => {
                    return self.wait(id, wait, Kind::Attempt);
                }
                Decision::RetryAfter(_) => Some(AbandonReason::Budget),
                Decision::GiveUp(reason) => Some(reason),
                Decision::GiveUpAfter(wait) => return self.sleep_after_last(id, wait),
            },
        };
        self.conclude(id, abandoned)
    }

    #[inline(never)]
    fn note_answer(&mut self, id: Id<Call>) {
        let call = &mut self.calls[id];
        let (failure, is_traced) = (call.failure, S::traces(call.lineage));
        if std::mem::take(&mut call.is_delivery_noted) && failure.is_none() {
            self.note_delivery(id);
        }
        if is_traced {
            self.trace_answer(id, None);
        }
    }

    #[inline(always)]
    fn wait(&mut self, id: Id<Call>, wait: Time, then: Kind) -> Step {
        let call = &self.calls[id];
        let is_in_time = self.agenda.now + wait < call.expires;
        if wait == Time::ZERO && is_in_time && then == Kind::Attempt {
            return Step::Attempt(id);
        }
        if S::traces(call.lineage) {
            self.trace_pause(id, SpanKind::Wait);
        }
        // If the deadline comes first, its timer is all that the call needs.
        let ticket = self.calls.renew(id);
        if is_in_time {
            self.agenda.after_any(wait, then, ticket);
        }
        Step::Done
    }

    #[cold]
    fn sleep_after_last(&mut self, id: Id<Call>, wait: Time) -> Step {
        if self.has_copies_out(id) { Step::Done } else { self.wait(id, wait, Kind::GiveUp) }
    }

    #[inline(always)]
    fn has_copies_out(&self, id: Id<Call>) -> bool {
        let call = &self.calls[id];
        S::HAS_OPTIONS && self.layers[usize::from(call.layer)].hedge.is_some() && call.child != u32::MAX
    }

    /// Ends the call, unless it is giving up while a hedged copy may yet succeed.
    #[inline(always)]
    pub(super) fn conclude(&mut self, id: Id<Call>, abandoned: Option<AbandonReason>) -> Step {
        if self.has_copies_out(id) {
            if abandoned.is_some_and(|reason| reason != AbandonReason::NotRetryable) {
                return Step::Done;
            }
            self.stop_attempts(id, None);
        }
        self.end_call(id, abandoned)
    }

    /// The call must have no attempt out.
    #[inline(always)]
    pub(super) fn end_call(&mut self, id: Id<Call>, abandoned: Option<AbandonReason>) -> Step {
        let call = &self.calls[id];
        let layer = &self.layers[usize::from(call.layer)].plan;
        let (caller, parent) = (if S::HAS_OPTIONS { layer.caller } else { Caller::Client }, call.parent);
        // A layer that could not have retried only passes on why the one inside gave up.
        let abandoned = match (abandoned, call.inner_reason.filter(|_| S::HAS_OPTIONS)) {
            (Some(AbandonReason::Exhausted | AbandonReason::NotRetryable), Some(inner))
                if layer.policy.max_attempts == Some(1) || call.failure == Some(Failure::UNSENT) =>
            {
                Some(inner)
            }
            _ => abandoned,
        };
        if S::traces(call.lineage) {
            self.trace_end(id, abandoned.map_or("ok", AbandonReason::word));
        }
        self.free_call(id);
        match caller {
            Caller::Client => {
                self.end_request(Id::new(parent), abandoned);
                Step::Done
            }
            Caller::OuterLayer => self.answer_outer(Id::new(parent), id, abandoned),
            Caller::Service => self.call_returned(Id::new(parent), id, abandoned.is_some()),
        }
    }

    #[inline(always)]
    fn answer_outer(&mut self, outer: Id<Call>, inner: Id<Call>, abandoned: Option<AbandonReason>) -> Step {
        let (reply, sent) = (self.calls[inner].reply(), self.calls[inner].started);
        let first = self.unlink(Id::new(self.calls[outer].child), inner);
        let call = &mut self.calls[outer];
        call.set_reply(reply);
        (call.child, call.sent, call.inner_reason) = (first.0, sent, abandoned);
        Step::Settle(outer)
    }
}
