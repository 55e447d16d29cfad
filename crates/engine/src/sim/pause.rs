//! A `load_factor` on a fleet or batch holds back its users' retries as well as their new requests.

use super::event::Kind;
use super::records::Call;
use super::shape::Shape;
use super::slab::Id;
use super::{Sim, Step};
use crate::time::Time;

impl<S: Shape> Sim<S> {
    /// `None` if the call's user may send now.
    #[inline(never)]
    pub(super) fn hold_if_paused(&mut self, id: Id<Call>) -> Option<Step> {
        let request = &self.requests[self.calls[id].lineage.request()];
        let client = &mut self.clients[usize::from(request.client)];
        if request.user < client.first_barred_user {
            return None;
        }
        // A deadline or an outer timeout leaves a stale ticket behind.
        if client.paused_calls.len() == client.paused_calls.capacity() {
            client.paused_calls.retain(|(_, ticket)| self.calls.is_current(*ticket));
            client.paused_calls.reserve(client.paused_calls.len());
        }
        client.paused_calls.push((request.user, self.calls.renew(id)));
        Some(self.hold(id))
    }

    pub(super) fn resume_paused_calls(&mut self, client_index: usize) {
        let client = &mut self.clients[client_index];
        let first_barred_user = client.first_barred_user;
        for (_, ticket) in client.paused_calls.extract_if(.., |(user, _)| *user < first_barred_user) {
            self.agenda.after_any(Time::ZERO, Kind::Attempt, ticket);
        }
    }
}
