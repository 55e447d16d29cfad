//! What each fault is to a run, and what kind of run it is. The judge and the words about a run both go by this.

use crate::scenario::{Fault, Scenario};
use crate::time::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultRole {
    /// It is switched off, or lasts no time.
    Idle,
    /// It covers the whole run, and so is part of normal.
    Normal,
    /// Recovery is measured from the end of the last of these.
    Disturbing,
    /// A remedy, or a fault that starts after `duration_s`.
    Aside,
}

impl Scenario {
    /// `duration_s`, or its default.
    pub fn length_s(&self) -> f64 {
        self.duration_s.unwrap_or(Self::DEFAULT_DURATION_S)
    }

    /// Such a run ends with its last item.
    pub fn has_only_batches(&self) -> bool {
        self.clients.values().all(|client| client.requests.is_some())
    }

    pub fn role_of(&self, fault: &Fault) -> FaultRole {
        let [start, length] = [fault.at_s, fault.for_s].map(|time| Time::from_seconds(time.unwrap_or(0.0)));
        let duration = Time::from_seconds(self.length_s());
        let size = fault.fail_percent.or(fault.slow_factor).or(fault.capacity_percent).or(fault.load_factor);
        let is_on = size.is_some() || [fault.pause, fault.restart, fault.flush_cache].contains(&Some(true));
        if !is_on || length == Time::ZERO {
            FaultRole::Idle
        } else if start == Time::ZERO && length >= duration {
            FaultRole::Normal
        } else if start < duration && fault.remedy != Some(true) {
            FaultRole::Disturbing
        } else {
            FaultRole::Aside
        }
    }
}
