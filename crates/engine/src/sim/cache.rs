//! A cache in front of a service. A request asks for the same entry on every attempt.

use crate::floats::lesser;
use crate::plan::ServicePlan;
use crate::random::{Random, scramble};
use crate::time::Time;

#[derive(Clone)]
pub(super) struct Cache {
    expiries: Vec<Time>,
    ttl: Time,
    cacheable_share: f64,
    salt: u64,
    is_held_empty: bool,
}

impl Cache {
    pub fn new(service: &ServicePlan, seed: u32) -> Option<Self> {
        let cache = service.settings.cache.as_ref()?;
        let mut random = Random::new(seed, "cache", &service.name);
        let ttl = cache.ttl_s.map_or(Time::NEVER, Time::from_seconds);
        // A cache that has run for a while holds entries of every age.
        let mut life_left = || if ttl == Time::NEVER { ttl } else { Time::from_ns(ttl.ns() * random.unit()) };
        let expiries = (0..cache.get_entry_count()).map(|_| life_left()).collect();
        let salt = scramble(random.below(u32::MAX).into());
        Some(Self { expiries, ttl, cacheable_share: 1.0 - service.miss_share(), salt, is_held_empty: false })
    }

    fn entry(&mut self, request_identity: u64) -> Option<&mut Time> {
        let position =
            scramble(request_identity ^ self.salt) as f64 / (1_u64 << 63) as f64 / self.cacheable_share;
        let index = (lesser(position, 1.0) * self.expiries.len() as f64) as usize;
        self.expiries.get_mut(index)
    }

    pub fn hits(&mut self, request_identity: u64, now: Time) -> bool {
        self.entry(request_identity).is_some_and(|expiry| now < *expiry)
    }

    pub fn refill(&mut self, request_identity: u64, now: Time) {
        let expiry = if self.is_held_empty { Time::ZERO } else { now + self.ttl };
        if let Some(entry) = self.entry(request_identity) {
            *entry = expiry;
        }
    }

    pub fn hold_empty(&mut self, is_held: bool) {
        if is_held && !self.is_held_empty {
            self.expiries.fill(Time::ZERO);
        }
        self.is_held_empty = is_held;
    }
}
