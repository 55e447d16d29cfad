//! The same system at a fraction of its size, and its figures scaled back up.

use retry_storm_engine::Scenario;
use retry_storm_engine::scenario::{Arrivals, Budget, BudgetKind, Retry, Service};

use crate::figures::Figures;

/// Fewer workers than this queue differently from many.
const FEWEST_WORKERS: u32 = 8;
const FEWEST_USERS: u32 = 200;
/// How far below the aim a factor may be, where counts do not divide.
const LEEWAY: f64 = 8.0;
const FACTORS_PER_COUNT: usize = 24;
const FACTORS_TRIED: usize = 100;

/// Factors up to `aim` that are worth trying, largest first: mostly those that divide one of the counts.
pub(super) fn factors(scenario: &Scenario, aim: f64) -> Vec<f64> {
    let pools = scenario.services.values().flat_map(|service| [service.workers, service.replicas]);
    let counts = pools.chain(scenario.clients.values().map(|client| client.instances)).flatten();
    let mut factors = vec![aim, aim / 2.0, aim / 4.0, aim / LEEWAY];
    for count in counts.map(f64::from) {
        let parts = ((count / aim).ceil() as u64..).take(FACTORS_PER_COUNT);
        factors.extend(parts.map(|parts| count / parts as f64).filter(|factor| *factor >= aim / LEEWAY));
    }
    factors.sort_by(|one, other| other.total_cmp(one));
    factors.dedup();
    factors.truncate(FACTORS_TRIED);
    factors
}

/// A count divided by `factor`, if that comes out nearly whole and at least `fewest`.
fn shrunk(count: u32, factor: f64, fewest: u32) -> Option<u32> {
    let exact = f64::from(count) / factor;
    let whole = exact.round();
    (whole >= fewest.into() && (whole - exact).abs() <= 0.003 * exact).then_some(whole as u32)
}

/// Scales a count if it is set. A queue or cache need not come out exact.
fn loosely(count: &mut Option<u32>, factor: f64) -> Option<()> {
    if let Some(count) = count.as_mut().filter(|count| **count > 0) {
        *count = Some((f64::from(*count) / factor).round() as u32).filter(|smaller| *smaller >= 10)?;
    }
    Some(())
}

/// Whether each instance holds an allowance or a count that does not follow its traffic.
fn has_fixed_guards(retry: Option<&Retry>) -> bool {
    let is_fixed = |budget: &Budget| {
        !matches!(budget.kind, Some(BudgetKind::Ratio | BudgetKind::None))
            || budget.min_per_s.is_some_and(|least| least > 0.0)
    };
    retry.into_iter().flat_map(Retry::layers).map(|layer| layer.resolved()).any(|layer| {
        layer.budget.as_ref().is_some_and(is_fixed)
            || layer.breaker.is_some()
            || layer.pacing.is_some()
            || layer.concurrency_limit.is_some()
    })
}

fn has_budget(retry: Option<&Retry>) -> bool {
    retry.into_iter().flat_map(Retry::layers).any(|layer| layer.resolved().budget.is_some())
}

/// `None` where something depends on absolute size. `load` nudges the traffic.
pub(super) fn scaled_down(scenario: &Scenario, factor: f64, load: f64) -> Option<Scenario> {
    let mut small = Scenario { trace: None, ..scenario.clone() };
    for client in small.clients.values_mut() {
        // One lost item changes a batch's outcome, and a copy would miss a rare loss.
        if client.requests.is_some() {
            return None;
        }
        client.rps = client.rps.map(|rps| rps * load / factor);
        if let Some(traffic) = &mut client.traffic {
            traffic.scale = Some(traffic.scale.unwrap_or(1.0) * load / factor);
        }
        if let Some(users) = &mut client.users {
            *users = shrunk(*users, factor / load, FEWEST_USERS)?;
        }
        let (instances, retry) = (client.instances.unwrap_or(1), client.retry.as_ref());
        client.instances = match shrunk(instances, factor, 1) {
            Some(fewer) => Some(fewer),
            None if has_fixed_guards(retry) => return None,
            // A share of traffic is the same share in one instance, provided that each had plenty.
            None if has_budget(retry) && f64::from(instances) > factor => return None,
            None => Some(1),
        };
    }
    let is_even = scenario.clients.values().any(|client| client.arrivals == Some(Arrivals::Even));
    for (name, service) in &mut small.services {
        let hits_some = scenario
            .faults
            .values()
            .any(|fault| fault.target.as_ref() == Some(name) && fault.replicas.is_some());
        // Even arrivals fall into step with a bucket, and not in the same way at every size.
        if is_even && service.rate_limit.as_ref().is_some_and(|limit| limit.window_ms.is_none()) {
            return None;
        }
        shrink_service(service, factor, hits_some)?;
    }
    Some(small)
}

fn shrink_service(service: &mut Service, factor: f64, keeps_replicas: bool) -> Option<()> {
    if service.contention == Some(true) || service.autoscale.is_some() {
        return None;
    }
    let fewer_replicas = shrunk(service.replicas.unwrap_or(1), factor, 2).filter(|_| !keeps_replicas);
    if fewer_replicas.is_some() {
        service.replicas = fewer_replicas;
    } else if service.slowdown.is_some()
        || service.calls.iter().any(|call| has_fixed_guards(call.retry.as_ref()))
    {
        return None;
    } else {
        if let Some(workers) = &mut service.workers {
            *workers = shrunk(*workers, factor, FEWEST_WORKERS)?;
        }
        loosely(&mut service.queue_size, factor)?;
        loosely(&mut service.shed_retries_at_queue, factor)?;
    }
    if let Some(cache) = &mut service.cache {
        loosely(&mut cache.entries, factor).filter(|()| cache.entries.is_some())?;
    }
    let Some(limit) = &mut service.rate_limit else { return Some(()) };
    let minutes = [
        &mut limit.requests_per_min,
        &mut limit.tokens_per_min,
        &mut limit.requests_used,
        &mut limit.tokens_used,
    ];
    let others = [&mut limit.rps, &mut limit.burst, &mut limit.requests_per_day, &mut limit.tokens_per_day];
    minutes.into_iter().chain(others).flatten().for_each(|allowance| *allowance /= factor);
    let at_once = limit.burst.or(limit.rps.map(|rps| rps * limit.window_ms.unwrap_or(1e3) / 1e3));
    at_once.is_none_or(|requests| requests >= 20.0).then_some(())
}

/// Multiplies every count, rate and cost. Times and shares stay.
pub(super) fn scaled_up(mut run: Figures, factor: f64) -> Figures {
    let grow = |count: &mut u64| *count = (*count as f64 * factor).round() as u64;
    let ends = [&mut run.succeeded, &mut run.abandoned, &mut run.unfinished];
    let load = [
        &mut run.attempts,
        &mut run.total_attempts,
        &mut run.peak_rps,
        &mut run.peak_queue,
        &mut run.rate_limited,
    ];
    let waste = [&mut run.wasted, &mut run.duplicates, &mut run.duplicate_writes];
    ends.into_iter().chain(load).chain(waste).for_each(grow);
    run.requests = run.succeeded + run.failed();
    run.backlogs.clear();
    if let Some((_, limit)) = &mut run.tightest_limit {
        (limit.demand_rps, limit.sustained_rps) = (limit.demand_rps * factor, limit.sustained_rps * factor);
    }
    run.cost_usd *= factor;
    run.wasted_cost_usd *= factor;
    for strain in [&mut run.normal, &mut run.ending] {
        grow(&mut strain.queue);
        let arriving = [&mut strain.first_rps, &mut strain.retry_rps, &mut strain.queue_growth_rps];
        let rates = arriving.into_iter().chain([&mut strain.completed_rps]).chain(&mut strain.capacity_rps);
        rates.for_each(|rate| *rate *= factor);
    }
    run
}
