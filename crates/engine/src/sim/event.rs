//! What can happen, and in which order when two things fall on the same nanosecond.

use super::slab::Ticket;
use crate::time::Time;

/// Earlier kinds win a tie: a reply beats its timeout, and a worker is freed before the next arrival.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Faults' edges, the autoscaler and measurements.
    Control,
    WorkDone,
    Reply,
    Deadline,
    Timeout,
    /// One of a parallel fan-out's calls begins.
    Start,
    /// A call has its place under a concurrency limit, or its backoff is over.
    Attempt,
    /// An attempt's turn under pacing has come.
    Paced,
    Hedge,
    /// The sleep after the last attempt is over.
    GiveUp,
    /// A fleet's user or a batch's slot sends. The ticket holds the user and the client.
    User,
    /// Open traffic.
    Arrival,
}

const KIND_BITS: u32 = 4;

/// A time and a kind in one number that sorts by both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(u64);

impl Key {
    pub const LAST: Self = Self(u64::MAX);

    #[inline(always)]
    pub fn new(time: Time, kind: Kind) -> Self {
        Self(time.0 << KIND_BITS | kind as u64)
    }

    #[inline(always)]
    pub fn time(self) -> Time {
        Time(self.0 >> KIND_BITS)
    }

    #[inline(always)]
    pub fn is(self, kind: Kind) -> bool {
        self.0 as u32 % (1 << KIND_BITS) == kind as u32
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        use Kind::*;
        const KINDS: [Kind; 1 << KIND_BITS] = [
            Control, WorkDone, Reply, Deadline, Timeout, Start, Attempt, Paced, Hedge, GiveUp, User, Arrival,
            Arrival, Arrival, Arrival, Arrival,
        ];
        KINDS[self.0 as usize % KINDS.len()]
    }
}

#[derive(Clone, Copy)]
pub(super) struct Event {
    pub key: Key,
    pub ticket: Ticket,
}
