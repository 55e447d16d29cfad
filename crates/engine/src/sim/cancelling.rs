//! Taking calls down: at a deadline, when a hedge has won, or when the job that made them is dropped.

use super::records::{Call, Reply, Stage};
use super::shape::Shape;
use super::slab::Id;
use super::{Sim, Step};
use crate::policy::Failure;
use crate::report::AbandonReason;

impl<S: Shape> Sim<S> {
    pub(super) fn pass_deadline(&mut self, id: Id<Call>) -> Step {
        self.calls[id].set_reply(Reply::failed(Failure::TIMEOUT));
        self.stop_attempts(id, Some(Failure::TIMEOUT));
        self.end_call(id, Some(AbandonReason::Deadline))
    }

    /// Takes `call` out of the list of siblings that starts at `first`, and gives the new start.
    pub(super) fn unlink(&mut self, first: Id<Call>, call: Id<Call>) -> Id<Call> {
        let Call { older, younger, .. } = self.calls[call];
        if let Some(older) = older.get() {
            self.calls[older].younger = younger;
        }
        let Some(younger) = younger.get() else { return older };
        self.calls[younger].older = older;
        first
    }

    #[inline(always)]
    pub(super) fn free_call(&mut self, id: Id<Call>) {
        let call = &mut self.calls[id];
        call.born = u32::MAX;
        if S::HAS_GUARDS && call.stage != Stage::Created && self.layers[usize::from(call.layer)].counts_calls
        {
            self.leave_guards(id);
        }
        self.calls.remove(id);
    }

    /// Stops whatever the call has out. With a `failure`, breakers and budgets count each attempt as that.
    pub(super) fn stop_attempts(&mut self, id: Id<Call>, failure: Option<Failure>) {
        let call = &mut self.calls[id];
        if !self.layers[usize::from(call.layer)].plan.is_innermost {
            let mut next = Id::<Call>::new(std::mem::replace(&mut call.child, u32::MAX));
            while let Some(inner) = next.get() {
                next = self.calls[inner].older;
                self.record_stop(id, self.calls[inner].started, failure);
                self.cancel_call(inner, failure);
            }
            return;
        }
        let (is_out, sent) = (call.stage == Stage::Sent, call.sent);
        if S::traces(call.lineage) {
            self.trace_answer(id, Some(if failure.is_some() { "timeout" } else { "cancelled" }));
        }
        if is_out {
            self.record_stop(id, sent, failure);
        }
        self.leave_job(id);
    }

    /// Ends a call, and those inside it, without telling its parent.
    pub(super) fn cancel_call(&mut self, id: Id<Call>, failure: Option<Failure>) {
        self.stop_attempts(id, failure);
        if S::traces(self.calls[id].lineage) {
            self.trace_end(id, "cancelled");
        }
        self.free_call(id);
    }
}
