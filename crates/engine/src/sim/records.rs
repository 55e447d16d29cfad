//! What is kept for each request, call and job under way. Millions can exist, so they stay small.

use super::slab::{Id, Ticket};
use crate::plan::ClientPlan;
use crate::policy::budget::Charge;
use crate::policy::{Failure, Hint, RetryState};
use crate::report::AbandonReason;
use crate::time::Time;

/// It lasts until its call has ended and no service still holds an attempt of it.
#[derive(Clone)]
pub(super) struct Request {
    pub started: Time,
    /// A bit for each of the first 64 places in its call tree at which it has taken effect.
    pub applied: u64,
    pub holders: u32,
    /// Its number among its client's requests.
    pub serial: u32,
    /// The fleet's user or the batch's slot that sent it.
    pub user: u32,
    pub input_tokens: u32,
    pub output_tokens: u32,
    pub client: u16,
    pub is_counted: bool,
}

impl Request {
    /// The tokens that a rate limit charges for one of its attempts, and that a pacer must therefore book.
    pub fn get_token_charge(&self, client: &ClientPlan, reserves_max_tokens: bool) -> f64 {
        let reserved = client.tokens.and_then(|tokens| tokens.max_output).filter(|_| reserves_max_tokens);
        f64::from(self.input_tokens) + f64::from(reserved.unwrap_or(self.output_tokens))
    }
    pub fn identity(&self) -> u64 {
        u64::from(self.client) << 32 | u64::from(self.serial)
    }
}

/// What a call inherits from whoever started it, and passes on.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(super) struct Lineage {
    /// The request, the place and the flags. They are one word for the reason that a `Ticket` is.
    bits: u64,
    /// The idempotency key: `NO_KEY`, `REQUEST_KEY`, or one call's own.
    pub key: u32,
}

impl Lineage {
    const PLACE: u32 = 32;
    const COUNTED: u32 = 48;
    const TRACED: u32 = 49;
    const RETRY: u32 = 50;

    #[inline(always)]
    pub fn of(request: Id<Request>, is_counted: bool, is_traced: bool) -> Self {
        let flags = u64::from(is_counted) << Self::COUNTED | u64::from(is_traced) << Self::TRACED;
        Self { bits: flags | u64::from(request.0), key: NO_KEY }
    }

    /// For a call that stands `places` further on in the request's call tree.
    #[inline(always)]
    pub fn further(self, places: u16) -> Self {
        Self { bits: self.bits + (u64::from(places) << Self::PLACE), ..self }
    }

    #[inline(always)]
    pub fn mark_retry(&mut self, is_retry: bool) {
        self.bits |= u64::from(is_retry) << Self::RETRY;
    }

    #[inline(always)]
    pub fn request(self) -> Id<Request> {
        Id::new(self.bits as u32)
    }

    /// Its place in the request's call tree.
    #[inline(always)]
    pub fn place(self) -> u16 {
        (self.bits >> Self::PLACE) as u16
    }

    #[inline(always)]
    pub fn is_counted(self) -> bool {
        self.bits >> Self::COUNTED & 1 == 1
    }

    #[inline(always)]
    pub fn is_traced(self) -> bool {
        self.bits >> Self::TRACED & 1 == 1
    }

    /// Whether it repeats an earlier attempt of any layer or tier.
    #[inline(always)]
    pub fn is_retry(self) -> bool {
        self.bits >> Self::RETRY & 1 == 1
    }
}

pub(super) const NO_KEY: u32 = 0;
pub(super) const REQUEST_KEY: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Reply {
    /// `None` for success.
    pub failure: Option<Failure>,
    pub hint: Hint,
}

impl Reply {
    pub const SUCCESS: Self = Self { failure: None, hint: Hint::NONE };

    pub const fn failed(failure: Failure) -> Self {
        Self { failure: Some(failure), hint: Hint::NONE }
    }
}

/// One run of one retry layer. Its ticket is renewed at each attempt and each wait.
#[derive(Clone)]
pub(super) struct Call {
    pub started: Time,
    /// When its own deadline or an outer one ends it.
    pub expires: Time,
    /// When the attempt in hand was sent.
    pub sent: Time,
    /// With `failure`, the reply in hand; apart, they pack tighter.
    pub hint: Hint,
    pub failure: Option<Failure>,
    pub lineage: Lineage,
    pub retry: RetryState,
    /// The generation of its first ticket, while it has a deadline timer; otherwise `u32::MAX`.
    pub born: u32,
    /// The outer call or the job that started it, as its layer's `caller` says.
    pub parent: u32,
    /// Its neighbours in the list of calls with the same parent, which starts with the youngest.
    pub older: Id<Call>,
    pub younger: Id<Call>,
    /// Its first inner call, or for an innermost layer the job of the attempt in hand.
    pub child: u32,
    pub instance: u32,
    pub layer: u16,
    /// Why the inner call that just failed was given up.
    pub inner_reason: Option<AbandonReason>,
    pub charge: Charge,
    pub stage: Stage,
    /// The reply in hand was worked for, and its service bills or caches.
    pub is_delivery_noted: bool,
}

/// How far a call with guards has come, which says what it must give back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Created,
    /// Its budget knows of it.
    Started,
    /// It has its place under the concurrency limit.
    Admitted,
    /// Its next attempt has waited its turn.
    Paced,
    /// An attempt is at the service.
    Sent,
}

impl Call {
    #[inline(always)]
    pub fn set_reply(&mut self, reply: Reply) {
        (self.failure, self.hint) = (reply.failure, reply.hint);
    }

    #[inline(always)]
    pub fn reply(&self) -> Reply {
        Reply { failure: self.failure, hint: self.hint }
    }
}

/// An attempt that a service has admitted.
#[derive(Clone)]
pub(super) struct Job {
    /// Stale once the caller has left.
    pub caller: Ticket,
    pub arrived: Time,
    /// When the caller will leave at the latest.
    pub expires: Time,
    pub lineage: Lineage,
    /// The service's count of successes when work began, for optimistic locking.
    pub version: u32,
    /// Its first call under way.
    pub child: Id<Call>,
    pub service: u16,
    pub replica: u16,
    pub calls_started: u16,
    pub has_failed_call: bool,
    pub state: JobState,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum JobState {
    Queued,
    Running,
    Gone,
}
