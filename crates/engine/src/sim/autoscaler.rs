//! Follows utilisation: up after a start-up delay, down once fewer replicas have sufficed for a while.

use std::collections::VecDeque;

use crate::metrics::Gauge;
use crate::plan::ServicePlan;
use crate::time::Time;

#[derive(Clone)]
pub(super) struct Autoscaler {
    /// Busy workers over all replicas.
    pub busy: Gauge,
    area_at_last_look: f64,
    busy_per_replica: f64,
    least: u32,
    most: u32,
    every: Time,
    up_delay: Time,
    down_delay: Time,
    next_look: Time,
    /// When each order is ready, and the replicas that there will then be.
    ordered: VecDeque<(Time, u32)>,
    /// Recent wishes that no later one has matched, so the first is the largest.
    wishes: VecDeque<(Time, u32)>,
}

impl Autoscaler {
    /// Whether it has ordered replicas that are not yet running.
    pub fn is_scaling_up(&self) -> bool {
        !self.ordered.is_empty()
    }
    pub fn new(service: &ServicePlan) -> Option<Self> {
        let settings = service.settings.autoscale.as_ref()?;
        let every = Time::from_seconds(settings.every_s.unwrap_or(15.0));
        let up_delay = Time::from_seconds(settings.delay_s.unwrap_or(60.0));
        Some(Self {
            busy: Gauge::default(),
            area_at_last_look: 0.0,
            busy_per_replica: f64::from(service.workers) * settings.target_percent.unwrap_or(70.0) / 100.0,
            least: settings.min_replicas.unwrap_or(service.replicas),
            most: service.most_replicas,
            every,
            up_delay,
            down_delay: settings.down_delay_s.map_or(up_delay, Time::from_seconds),
            next_look: every,
            ordered: VecDeque::new(),
            wishes: VecDeque::from([(Time::ZERO, service.replicas)]),
        })
    }

    pub fn next_action(&self) -> Time {
        self.ordered.front().map_or(self.next_look, |(ready, _)| self.next_look.min(*ready))
    }

    /// The replicas that there should be now.
    pub fn act(&mut self, now: Time, mut replicas: u32) -> u32 {
        if now >= self.next_look {
            self.next_look = now + self.every;
            let area = self.busy.area_until(now);
            let mean_busy =
                (area - std::mem::replace(&mut self.area_at_last_look, area)) / self.every.seconds();
            let wish =
                ((mean_busy / self.busy_per_replica - 1e-6).ceil() as u32).clamp(self.least, self.most);
            if wish > self.ordered.back().map_or(replicas, |(_, count)| *count) {
                self.ordered.push_back((now + self.up_delay, wish));
            }
            self.wishes.retain(|(at, earlier)| *earlier > wish && *at + self.down_delay > now);
            self.wishes.push_back((now, wish));
            replicas = replicas.min(self.wishes[0].1);
        }
        while let Some((_, count)) = self.ordered.pop_front_if(|(ready, _)| *ready <= now) {
            replicas = count;
        }
        replicas
    }
}
