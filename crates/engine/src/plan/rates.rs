//! An open client's rate over time, with its `load_factor` faults applied.

use super::{Effect, Load, Plan};
use crate::time::Time;

/// A stretch over which the rate is constant or changes evenly.
#[derive(Clone, Copy)]
pub(crate) struct Segment {
    pub start: Time,
    pub end: Time,
    pub start_rps: f64,
    /// Change in the rate each second.
    pub slope: f64,
}

impl Segment {
    pub fn requests_before(&self, time: Time) -> f64 {
        let seconds = (time.min(self.end) - self.start).seconds();
        (self.start_rps + self.slope * seconds / 2.0) * seconds
    }
}

impl Plan {
    /// Done once, since every service that a client reaches asks, and its points may be many.
    pub(super) fn count_open_requests(&mut self) {
        for client in 0..self.clients.len() {
            self.clients[client].open_requests =
                self.rate_segments(client).iter().map(|segment| segment.requests_before(self.duration)).sum();
        }
    }

    /// Consecutive segments from the client's start to the end of time; none unless its traffic is open.
    pub fn rate_segments(&self, client: usize) -> Vec<Segment> {
        let Load::Open { points, ramps, .. } = &self.clients[client].load else { return Vec::new() };
        let start = self.clients[client].start;
        let faults = self
            .faults
            .iter()
            .filter(|fault| fault.target == client && matches!(fault.effect, Effect::Load(_)));
        let mut fault_edges: Vec<Time> =
            faults.flat_map(|fault| [fault.start, fault.end]).chain([Time::ZERO]).collect();
        fault_edges.sort_unstable();
        let factors: Vec<f64> = fault_edges.iter().map(|edge| self.load_factor(client, *edge)).collect();
        let mut edges: Vec<Time> = points
            .iter()
            .map(|point| point.0)
            .chain(fault_edges.clone())
            .chain([start, Time::NEVER])
            .collect();
        edges.retain(|edge| *edge >= start);
        edges.sort_unstable();
        edges.dedup();
        let segment = |edge: &[Time]| {
            let (start, end) = (edge[0], edge[1]);
            let passed = points.partition_point(|point| point.0 <= start);
            let (from, rps) = points[passed.saturating_sub(1)];
            let next = points.get(passed).filter(|_| *ramps && passed > 0);
            let slope = next.map_or(0.0, |(to, next_rps)| (next_rps - rps) / (*to - from).seconds());
            let factor = factors[fault_edges.partition_point(|edge| *edge <= start) - 1];
            Segment {
                start,
                end,
                start_rps: factor * (rps + slope * (start - from).seconds()),
                slope: factor * slope,
            }
        };
        edges.windows(2).map(segment).collect()
    }

    /// Whether a `load_factor` holds back some of this fleet or batch at any time.
    pub fn is_pausable(&self, client: usize) -> bool {
        !matches!(self.clients[client].load, Load::Open { .. })
            && self
                .faults
                .iter()
                .any(|fault| fault.target == client && matches!(fault.effect, Effect::Load(_)))
    }

    pub fn load_factor(&self, client: usize, time: Time) -> f64 {
        let active = self.faults.iter().filter(|fault| fault.target == client && fault.is_active(time));
        active.fold(1.0, |product, fault| {
            if let Effect::Load(factor) = fault.effect { (product * factor).min(1e12) } else { product }
        })
    }
}
