//! Long-run demand on each service, by arithmetic, for what a short run cannot show.

use super::{Load, Plan, ServicePlan};

/// First attempts that get past a service's cache, and the tokens that its rate limit charges for them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Demand {
    pub rps: f64,
    pub tokens_per_s: f64,
    /// The share of arrivals that this is.
    pub miss_share: f64,
}

impl ServicePlan {
    /// A cache starts with every entry valid. With a TTL, an entry then misses once after each expiry.
    pub fn get_steady_miss_share(&self, arrival_rps: f64) -> f64 {
        let Some((cache, ttl_s)) = self.settings.cache.as_ref().and_then(|cache| Some((cache, cache.ttl_s?)))
        else {
            return self.miss_share();
        };
        let cacheable_share = 1.0 - self.miss_share();
        let hits_per_ttl = arrival_rps * cacheable_share * ttl_s / f64::from(cache.get_entry_count());
        1.0 - cacheable_share * hits_per_ttl / (1.0 + hits_per_ttl)
    }
}

impl Plan {
    /// The demand on each service, given each client's requests per second.
    pub fn compute_demand(&self, client_rps: &[f64]) -> Vec<Demand> {
        let mut arrivals = vec![vec![0.0; self.clients.len()]; self.services.len()];
        for (index, client) in self.clients.iter().enumerate() {
            arrivals[client.target][index] = client_rps[index];
        }
        let mut demands = vec![Demand::default(); self.services.len()];
        for &index in self.callees_first.iter().rev() {
            let (service, rates) = (&self.services[index], std::mem::take(&mut arrivals[index]));
            let miss_share = service.get_steady_miss_share(rates.iter().sum());
            demands[index].miss_share = miss_share;
            for (client_index, rps) in rates.into_iter().map(|rps| rps * miss_share).enumerate() {
                let tokens = self.clients[client_index].tokens;
                demands[index].rps += rps;
                demands[index].tokens_per_s +=
                    rps * tokens.map_or(0.0, |tokens| tokens.get_mean_charge(service.reserves_max_tokens()));
                service.calls.iter().for_each(|call| arrivals[call.target][client_index] += rps);
            }
        }
        demands
    }

    /// Whether a fleet or batch reaches the service. Such a client sends less while its requests are slow.
    pub fn has_closed_loop_into(&self, service: &ServicePlan) -> bool {
        let mut clients = self.clients.iter().zip(&service.paths);
        clients.any(|(client, path_count)| *path_count > 0 && !matches!(client.load, Load::Open { .. }))
    }

    /// Whether the rate limit of this service, or of one that it calls, charges `max_tokens`.
    pub fn reaches_reserving_limit(&self, service: usize) -> bool {
        let mut is_reserving = vec![false; self.services.len()];
        for &index in &self.callees_first {
            let service = &self.services[index];
            is_reserving[index] =
                service.reserves_max_tokens() || service.calls.iter().any(|call| is_reserving[call.target]);
        }
        is_reserving[service]
    }
}
