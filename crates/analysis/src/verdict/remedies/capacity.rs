//! Changes to supply and demand: more capacity, a slower batch, a smaller token reservation.

use retry_storm_engine::scenario::{Distribution, TokenCount};

use super::Ideas;
use super::queues::list_values;
use crate::changes::{Set, one, paced, plain};
use crate::shape;
use crate::words::{number, quoted, round_up, round_up_to, rounded};

/// An output length that few replies exceed.
fn get_long_output(output: Option<&TokenCount>) -> f64 {
    match output {
        None => 0.0,
        Some(TokenCount::Usual(count)) => (*count).into(),
        Some(TokenCount::Other(spread)) => match spread.dist {
            Some(Distribution::Lognormal) => spread.p99.unwrap_or(0.0),
            // The 99th percentile of an exponential is ln 100 times its mean.
            Some(Distribution::Exponential) => 4.6 * spread.mean.unwrap_or(0.0),
            _ => spread.mean.unwrap_or(0.0),
        },
    }
}

impl Ideas<'_> {
    pub(super) fn add_capacity(&mut self) {
        let cost = "the capacity is paid for all day";
        let exceeded = self.run.get_exceeded_limit();
        let strain = if self.run.ended_well() { &self.run.normal } else { &self.run.ending };
        let name = exceeded.map_or(&strain.service, |(service, _)| service);
        let Some(service) = self.scenario.services.get(name) else { return };
        // Enough for first attempts with room to spare, and at least half again.
        let normal = &self.run.normal;
        let utilization =
            normal.capacity_rps.filter(|rps| *rps > 0.0).map_or(0.0, |rps| normal.first_rps / rps);
        let utilization = exceeded.map_or(utilization, |(_, demand)| demand.get_ratio());
        let factor = if self.scenario.has_only_batches() { 1.5 } else { (1.25 * utilization).max(1.5) };
        let limit_kind = exceeded.map(|(_, demand)| demand.limit).or(self.run.binding_limit);
        let limit = limit_kind.and_then(|kind| {
            let value = serde_json::json!(service.rate_limit)[kind.word()].as_f64()?;
            Some((format!("rate_limit.{}", kind.word()), value))
        });
        let (key, noun, now) = match (limit, service.replicas, service.workers) {
            (Some((key, value)), ..) => (key, "the rate limit", value),
            (_, Some(replicas @ 2..), Some(_)) => ("replicas".into(), "replicas", replicas.into()),
            (.., Some(workers)) => ("workers".into(), "workers", workers.into()),
            _ => return,
        };
        let more =
            rounded((if now > 0.0 { now * factor } else { 1.25 * normal.first_rps }).ceil().max(1.0), 3);
        let location = self.describe_location([name.as_str()]);
        let set = one(format!("services.{name}.{key}"), plain(more));
        self.add(
            "capacity",
            format!("raising {noun}{location} from {} to {}", number(now), number(more)),
            set,
            cost,
        );
    }

    /// Lower concurrency or pacing for each batch, and pacing for a lone steady client.
    pub(super) fn add_batch_throttling(&mut self) {
        let (scenario, run) = (self.scenario, self.run);
        for (name, client) in &scenario.clients {
            let is_batch = client.requests.is_some();
            let subject = if scenario.clients.len() > 1 { quoted(name) } else { "the client".into() };
            if is_batch && (run.attempts > run.requests || run.abandoned > 0) {
                let now = shape::load_key(client).1;
                for fewer in [round_up(now / 10.0), rounded(now / 3.0, 1)].map(|count| count.floor().max(1.0))
                {
                    let set = if fewer < now {
                        one(format!("clients.{name}.concurrency"), plain(fewer))
                    } else {
                        Set::new()
                    };
                    let source =
                        if scenario.clients.len() > 1 { format!(" from {subject}") } else { String::new() };
                    self.add(
                        super::CONCURRENCY,
                        format!("sending {} at a time{source}", number(fewer)),
                        set,
                        "",
                    );
                }
            }
            if run.rate_limited > 0 && (is_batch || scenario.clients.len() == 1) {
                let batch_count =
                    scenario.clients.values().filter(|client| client.requests.is_some()).count();
                let share = if is_batch { run.get_spare_limit_share() / batch_count as f64 } else { 1.0 };
                let target = if share < 1.0 { "its share of the limit" } else { "the limit" };
                let set = paced(scenario, name, share);
                self.add(
                    "pacing",
                    format!("pacing {subject} to {target}"),
                    set,
                    "the client must know the limit",
                );
            }
        }
    }

    /// For a limit that charges `max_tokens` in place of the real output.
    pub(super) fn add_lower_max_tokens(&mut self) {
        let mut limits = self.scenario.services.values().filter_map(|service| service.rate_limit.as_ref());
        let is_limited = self.run.rate_limited > 0 || self.run.get_exceeded_limit().is_some();
        if !is_limited || !limits.any(|limit| limit.reserve_max_tokens == Some(true)) {
            return;
        }
        let lower = self.scenario.clients.iter().filter_map(|(name, client)| {
            let tokens = client.tokens.as_ref()?;
            let enough =
                round_up_to(&[1.0, 1.5, 2.0, 3.0, 5.0, 8.0], 1.5 * get_long_output(tokens.output.as_ref()))
                    .max(16.0);
            (enough < f64::from(tokens.max_tokens?))
                .then(|| (format!("clients.{name}.tokens.max_tokens"), plain(enough)))
        });
        let set: Set = lower.collect();
        let name = format!("lowering max_tokens to {}", list_values(&set, "max_tokens"));
        self.add("max_tokens", name, set, "a longer reply is cut off");
    }
}
