//! Compares long-run demand with capacity at the end of a run. A full bucket, a daily quota, a warm cache
//! or a full retry budget can each outlast `duration_s` and hide an overload.

use super::Sim;
use super::shape::Shape;
use crate::judge::SteadyState;
use crate::plan::{Demand, Load};
use crate::time::Time;

/// Above this ratio of demand to capacity, rounding cannot explain the excess.
const MIN_OVERLOAD_RATIO: f64 = 1.0 + 1e-6;
/// A fleet slows down when it is refused, so an excess below this ratio cannot fail 5% of its requests.
const MIN_FLEET_OVERLOAD_RATIO: f64 = 1.03;
/// A cache or retry budget that takes more than this many run lengths to settle is not simulated until then.
const MAX_SETTLING_RUN_LENGTHS: f64 = 8.0;

/// Below this share of capacity, the steady state needs no run.
const MIN_BUSY_UTILIZATION: f64 = 0.6;

/// Each client's requests per second.
struct ClientRates {
    /// Open traffic only, at the end of the run.
    open: Vec<f64>,
    /// Open traffic only, averaged over the second half of the run.
    open_mean: Vec<f64>,
    /// Open traffic at the end of the run, and fleets.
    steady: Vec<f64>,
    /// The same, with changing traffic at no more than its mean, since a quota averages over a day.
    daily: Vec<f64>,
}

impl<S: Shape> Sim<S> {
    /// Call it at `duration_s`. Only the result for a run without transient faults is used.
    #[inline(never)]
    pub(super) fn assess_steady_state(&mut self) -> SteadyState {
        let rates = self.get_client_rates();
        let [open, open_mean, steady, daily] = [&rates.open, &rates.open_mean, &rates.steady, &rates.daily]
            .map(|client_rps| self.plan.compute_demand(client_rps));
        let has_unfinished_batch = self.clients.iter().any(|client| {
            client.plan.batch_size().is_some_and(|size| client.meter.total().ended() < size.into())
        });
        let settling_time = self.get_budget_exhaustion_time().max(self.get_cache_settling_time(&steady));
        let mut state = SteadyState { settling_time, ..Default::default() };
        for (index, service) in self.services.iter().enumerate() {
            let worker_rps = open[index].rps.max(open_mean[index].rps);
            state.is_overloaded |= service.meter.queued > 0
                && worker_rps > service.get_unfailing_capacity() * MIN_OVERLOAD_RATIO;

            let Some(limiter) = &service.limiter else {
                state.limit_demands.push(None);
                continue;
            };
            let quota = limiter.get_quota_demand(daily[index]);
            let exceeded = [limiter.get_rate_demand(open[index]), quota].into_iter().flatten();
            state.is_overloaded |= exceeded.into_iter().any(|limit| limit.get_ratio() > MIN_OVERLOAD_RATIO);
            let rate = limiter.get_rate_demand(steady[index]);
            if has_unfinished_batch || rate.is_some_and(|rate| rate.get_ratio() > MIN_FLEET_OVERLOAD_RATIO) {
                let time = limiter.get_exhaustion_time(steady[index], self.plan.duration);
                state.settling_time = state.settling_time.max(time.unwrap_or_default());
            }
            let demands = [rate, quota].into_iter().flatten();
            state
                .limit_demands
                .push(demands.max_by(|left, right| left.get_ratio().total_cmp(&right.get_ratio())));
        }
        state
    }

    fn get_client_rates(&mut self) -> ClientRates {
        let (end, last_instant) = (self.plan.duration, self.plan.duration - Time(1));
        let mut rates =
            ClientRates { open: Vec::new(), open_mean: Vec::new(), steady: Vec::new(), daily: Vec::new() };
        for (index, client) in self.clients.iter_mut().enumerate() {
            let segments = self.plan.rate_segments(index);
            let get_mean_rps = |from: Time| {
                let requests =
                    segments.iter().map(|part| part.requests_before(end) - part.requests_before(from));
                requests.sum::<f64>() / (end - from).seconds().max(1e-9)
            };
            let open_rps = segments
                .iter()
                .find(|part| (part.start..part.end).contains(&last_instant))
                .map_or(0.0, |part| part.start_rps + part.slope * (end - part.start).seconds());
            let fleet_rps = match client.plan.load {
                Load::Fleet { users, think } if client.plan.start < end => {
                    let service = &self.plan.services[client.plan.target];
                    let ended_count = client.meter.total().ended().max(1) as f64;
                    let observed_s = client.meter.under_way.clone().area_until(end) / ended_count;
                    let unloaded_s = (service.unloaded_ns * service.miss_share() + service.rtt.ns()) / 1e9;
                    let cycle_s = (think.seconds() + observed_s.max(unloaded_s)).max(1e-9);
                    f64::from(users) * self.plan.load_factor(index, last_instant) / cycle_s
                }
                _ => 0.0,
            };
            rates.open.push(open_rps);
            rates.open_mean.push(get_mean_rps(Time(end.0 / 2)));
            rates.steady.push(open_rps + fleet_rps);
            rates.daily.push(open_rps.min(get_mean_rps(client.plan.start)) + fleet_rps);
        }
        rates
    }

    /// The longest TTL whose expiries raise the load, if that leaves any service busy; otherwise zero.
    fn get_cache_settling_time(&self, demands: &[Demand]) -> Time {
        let services = || self.services.iter().zip(demands);
        let is_busy = services().any(|(service, demand)| {
            service.capacity().is_some_and(|capacity| demand.rps > MIN_BUSY_UTILIZATION * capacity)
        });
        let expiring = services()
            .filter(|(service, demand)| is_busy && demand.miss_share > 1.02 * service.plan.miss_share());
        let ttls =
            expiring.map(|(service, _)| service.plan.settings.cache.as_ref().and_then(|cache| cache.ttl_s));
        ttls.map(|ttl_s| self.limit_settling_time(ttl_s)).max().unwrap_or_default()
    }

    /// When the last retry budget that permanent failures are draining runs out, at the rate so far.
    fn get_budget_exhaustion_time(&mut self) -> Time {
        let end = self.plan.duration;
        if !self.plan.can_exhaust_budget() {
            return Time::ZERO;
        }
        let layers = self.layers.iter_mut().filter(|layer| layer.plan.has_token_budget());
        let percents_left: Vec<f64> = layers
            .filter_map(|layer| layer.guards.as_mut()?.reading(layer.plan.instances, end)[0])
            .filter(|percent| *percent > 1.0)
            .collect();
        let times = percents_left.into_iter().map(|percent| end.seconds() / (1.0 - percent / 100.0));
        times.map(|seconds| self.limit_settling_time(Some(seconds))).max().unwrap_or_default()
    }

    fn limit_settling_time(&self, seconds: Option<f64>) -> Time {
        let max_seconds = MAX_SETTLING_RUN_LENGTHS * self.plan.duration.seconds();
        seconds.filter(|seconds| *seconds <= max_seconds).map_or(Time::ZERO, Time::from_seconds)
    }
}
