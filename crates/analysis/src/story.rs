//! What happened in one run, in plain words. Every clause is read from the scenario or the figures.

use retry_storm_engine::report::LimitKind;
use retry_storm_engine::scenario::Fault;
use retry_storm_engine::{Outcome, RunLimit, Scenario, Stop};

use crate::figures::{Figures, Strain};
use crate::shape;
use crate::words::{capitalised, count, number, percent, quoted, rate, seconds, times};

/// What a fault is called: `stall`, `outage`.
pub fn fault_noun(fault: &Fault) -> &'static str {
    match fault {
        Fault { fail_percent: Some(100.0), replicas: None, .. } => "outage",
        Fault { fail_percent: Some(_), .. } => "partial outage",
        Fault { slow_factor: Some(_), .. } => "slowdown",
        Fault { pause: Some(true), .. } => "stall",
        Fault { restart: Some(true), .. } => "restart",
        Fault { capacity_percent: Some(..100.0), .. } => "loss of capacity",
        Fault { capacity_percent: Some(_), .. } => "change of capacity",
        Fault { flush_cache: Some(true), .. } => "cache flush",
        Fault { load_factor: Some(1.0..), .. } => "surge",
        Fault { load_factor: Some(0.0), .. } => "pause in traffic",
        _ => "drop in traffic",
    }
}

/// `the 10 s stall`, or `the faults`.
pub fn the_fault(scenario: &Scenario) -> String {
    let mut faults = shape::disturbing_faults(scenario);
    match (faults.next(), faults.next()) {
        (Some((_, fault)), None) => {
            format!("the {} {}", seconds(fault.for_s.unwrap_or(0.0)), fault_noun(fault))
        }
        _ => "the faults".into(),
    }
}

/// The harm that the outcome and the total success rate hide.
fn describe_hidden_harm(scenario: &Scenario, run: &Figures) -> Vec<String> {
    let duplicates = run.duplicating_service.as_ref().map(|service| {
        let tier = if scenario.services.len() > 1 {
            format!(", most at {}", quoted(service))
        } else {
            String::new()
        };
        format!("Retries made a POST take effect again {}{tier}.", count(run.duplicate_writes, "time"))
    });
    let starved = run.worst_client.iter().filter(|(name, success)| {
        let is_cut_off =
            run.unfinished > 0 && scenario.clients.get(name).is_some_and(|client| client.requests.is_some());
        *success < run.success_percent - 3.0 && !is_cut_off
    });
    let starved = starved.map(|(name, success)| {
        format!("Only {} of the requests from {} succeeded.", percent(*success), quoted(name))
    });
    let bystander =
        run.starved_client.iter().filter(|(_, success)| *success < 95.0).map(|(name, success)| {
            format!(
                "During the surge only {} of the requests from {}, whose traffic did not change, succeeded.",
                percent(*success),
                quoted(name)
            )
        });
    duplicates.into_iter().chain(bystander.chain(starved).take(1)).collect()
}

/// `collapsed`, `too_large` or `error`, for a run that the engine stopped.
pub fn get_stop_label(run: &Figures) -> &'static str {
    match (run.has_collapsed(), run.is_livelocked()) {
        (true, _) => "collapsed",
        (_, true) => "error",
        _ => "too_large",
    }
}

/// In seconds, as on a chart's axis.
pub fn format_stop_time(stop: &Stop) -> String {
    format!("{} s", number(stop.at_s))
}

/// `the backlog passes 8,000,000 calls in flight at 73 s`
pub(crate) fn describe_stop_cause(stop: &Stop) -> String {
    let (threshold, time) = (number(stop.threshold as f64), format_stop_time(stop));
    match stop.limit {
        RunLimit::Livelock => format!("time stands still at {time}"),
        RunLimit::InFlight if stop.is_collapse => {
            format!("the backlog passes {threshold} calls in flight at {time}")
        }
        RunLimit::InFlight => format!("it passes {threshold} calls in flight at {time}"),
        RunLimit::Amplification => format!("retries pass {threshold} attempts for each request at {time}"),
        RunLimit::Attempts => format!("it passes {threshold} attempts at {time}"),
    }
}

/// `collapses: the backlog passes ...`
fn describe_stop(stop: &Stop) -> String {
    let predicate = match stop.limit {
        RunLimit::Livelock => "cannot be simulated",
        _ if stop.is_collapse => "collapses",
        _ => "is too large to simulate",
    };
    format!("{predicate}: {}", describe_stop_cause(stop))
}

/// The outcome. Harm that a good outcome would hide comes before it.
pub fn what_happened(scenario: &Scenario, run: &Figures) -> String {
    match &run.stop {
        Some(stop) if run.is_livelocked() => return format!("Error: {}.", stop.to_problems()),
        Some(stop) => {
            let subject = if run.is_batch() { "The batch" } else { "The service" };
            return format!("{subject} {}. The run stops there, and so do its figures.", describe_stop(stop));
        }
        None => {}
    }
    if run.requests == 0 {
        return "No request was made, so this run shows nothing.".into();
    }
    let fault = the_fault(scenario);
    let faults = shape::disturbance(scenario);
    let end_s = run.extended_duration_s.unwrap_or(scenario.length_s());
    let since = seconds(end_s - faults.as_ref().map_or(0.0, |faults| faults.end));
    let has_batch = scenario.clients.values().any(|client| client.requests.is_some());
    let succeeded = match run.succeeded {
        0 => "no request succeeded".into(),
        _ if run.failed() == 0 => "every request succeeded".into(),
        _ if has_batch && run.abandoned == 0 => {
            format!("no request failed, and {} had not ended when the run did", number(run.unfinished as f64))
        }
        _ => format!("{} of requests succeeded", percent(run.success_percent)),
    };
    let load = match run.peak_amplification {
        1.05.. => format!(", with a peak amplification of {}", times(run.peak_amplification)),
        _ => String::new(),
    };
    let sentence = match run.outcome {
        Outcome::Healthy if faults.is_some() => {
            format!("the service stayed healthy through {fault}: {succeeded}{load}")
        }
        Outcome::Healthy => format!("the service stayed healthy: {succeeded}{load}"),
        Outcome::Recovered => match run.recovery_seconds {
            Some(took) if took > 0.0 => {
                format!("the service recovered {} after {fault} ended: {succeeded}{load}", seconds(took))
            }
            _ => format!("the service recovered as soon as {fault} ended: {succeeded}{load}"),
        },
        Outcome::Draining => format!(
            "the service is still draining when the run ends, and recovers {} after {fault} ended: {succeeded}{load}",
            seconds(run.recovery_seconds.unwrap_or(0.0))
        ),
        Outcome::Overloaded if run.extended_duration_s.is_some() && run.get_exceeded_limit().is_none() => {
            format!(
                "with no fault the service is overloaded within {}, although in this run {succeeded}{load}",
                seconds(end_s)
            )
        }
        Outcome::Overloaded
            if run.success_percent >= 95.0 && (faults.is_none() || run.get_exceeded_limit().is_some()) =>
        {
            format!("the service is overloaded in the long run, although in this run {succeeded}{load}")
        }
        Outcome::Stuck => format!("{fault} ended and the service stayed stuck: {succeeded}{load}"),
        Outcome::Overloaded if faults.is_some() => {
            format!("the service is overloaded even without {fault}: {succeeded}{load}")
        }
        Outcome::Overloaded if scenario.faults.is_empty() => {
            format!("the service is overloaded, with no fault at all: {succeeded}{load}")
        }
        Outcome::Overloaded => format!("the service is overloaded in its normal state: {succeeded}{load}"),
        Outcome::FaultActive => {
            format!("the run ends during {fault}, so it cannot show a recovery: {succeeded}{load}")
        }
        Outcome::Undecided if faults.is_none() => format!(
            "it is undecided whether the service keeps up once its initial allowance is spent: {succeeded}{load}"
        ),
        Outcome::Undecided => format!(
            "{since} after {fault} ended, it is undecided whether service returns for good: {succeeded}{load}"
        ),
        Outcome::Completed | Outcome::Partial | Outcome::Failed => batch(run),
    };
    let mut sentences = describe_hidden_harm(scenario, run);
    let outcome_index = if run.survives() { sentences.len() } else { 0 };
    sentences.insert(outcome_index, format!("{}.", capitalised(&sentence)));
    sentences.join(" ")
}

/// `Steady traffic of 100/s exceeds the limit on requests a minute, which sustains 60/s.`
fn describe_exceeded_limit(scenario: &Scenario, run: &Figures) -> Option<String> {
    let (service, demand) = run.get_exceeded_limit().filter(|_| run.outcome == Outcome::Overloaded)?;
    let limit = match demand.limit {
        LimitKind::Rps => "limit on requests a second",
        LimitKind::RequestsPerMin => "limit on requests a minute",
        LimitKind::TokensPerMin => "limit on tokens a minute",
        LimitKind::RequestsPerDay => "daily quota of requests",
        LimitKind::TokensPerDay => "daily quota of tokens",
    };
    let tier = if scenario.services.len() > 1 { format!(" at {}", quoted(service)) } else { String::new() };
    let allowance = if run.rate_limited == 0 { "; its initial allowance outlasts the run" } else { "" };
    Some(format!(
        "Steady traffic of {} exceeds the {limit}{tier}, which sustains {}{allowance}.",
        rate(demand.demand_rps),
        rate(demand.sustained_rps)
    ))
}

fn batch(run: &Figures) -> String {
    let (took, attempts) = (seconds(run.finish_seconds), count(run.attempts, "attempt"));
    let (items, done) = (count(run.requests, "item"), number(run.succeeded as f64));
    match (run.requests, run.succeeded, run.unfinished) {
        (1, 1, _) => format!("the request succeeded after {took} and {attempts}"),
        (1, _, 0) => format!("the request failed after {took} and {attempts}"),
        (1, ..) => format!("the request had not ended when the run did, after {attempts}"),
        _ if run.failed() == 0 => format!("all {items} succeeded, in {took} and {attempts}"),
        (.., 0) => format!(
            "{} of {items} failed; the batch ended after {took} and {attempts}",
            number(run.abandoned as f64)
        ),
        (.., unfinished) => format!(
            "{done} of {items} succeeded, {} failed and {} had not ended when the run did",
            number(run.abandoned as f64),
            number(unfinished as f64)
        ),
    }
}

/// What keeps the trouble going at the end of the run, where the figures show it.
pub fn what_sustains_it(scenario: &Scenario, run: &Figures) -> Option<String> {
    if !matches!(run.outcome, Outcome::Stuck | Outcome::Overloaded | Outcome::Draining) {
        return None;
    }
    if let Some(cause) = describe_exceeded_limit(scenario, run) {
        return Some(cause);
    }
    let strain = &run.ending;
    let on =
        if scenario.services.len() > 1 { format!(" on {}", quoted(&strain.service)) } else { String::new() };
    let (load, first) = (rate(strain.load_rps()), rate(strain.first_rps));
    let capacity = strain.capacity_rps?;
    let against = format!("against a capacity of {}", rate(capacity));
    let cause = if strain.first_rps > capacity * 1.01 {
        let more = if strain.retry_rps > 0.05 * strain.first_rps {
            format!(" ({load} with retries)")
        } else {
            String::new()
        };
        format!("First attempts alone put {first}{on}{more} {against}")
    } else if strain.load_rps() > capacity && strain.retry_rps > 0.05 * strain.first_rps {
        format!("Retries hold the load{on} at {load} {against}")
    } else if strain.queue > 0 && strain.queue_growth_rps < 0.0 && run.outcome == Outcome::Draining {
        format!(
            "The queue{on} still holds {} and shrinks by {}, with a load of {load} {against}",
            count(strain.queue, "attempt"),
            rate(-strain.queue_growth_rps)
        )
    } else if strain.queue_growth_rps > 0.05 * strain.load_rps() {
        format!("The load{on} is {load}, but only {} gets done", rate(strain.completed_rps))
    } else if let Some(backlog) = run.backlogs.iter().find(|backlog| backlog.peak_queue > strain.queue)
        && backlog.service != strain.service
        && strain.load_rps() > 0.95 * capacity
    {
        // A pool or a fixed number of workers upstream caps the load, so the excess waits there.
        format!(
            "The load{on} stays at {load}, {} of it retries, {against}, and the queue on {} reached {}",
            rate(strain.retry_rps),
            quoted(&backlog.service),
            count(backlog.peak_queue, "attempt")
        )
    } else {
        return None;
    };
    Some(format!("{cause}{}.", loss(strain)))
}

fn loss(strain: &Strain) -> String {
    match (strain.wasted_percent, strain.rejected_percent) {
        (100.0.., _) => ", and every answer arrives after its caller left".into(),
        (late @ 20.0.., _) => format!(", and {} of answers arrive after their caller left", percent(late)),
        (_, refused @ 5.0..) => format!(", and {} of attempts are refused", percent(refused)),
        _ => String::new(),
    }
}

/// What happened and what sustains it.
pub fn sentence(scenario: &Scenario, run: &Figures) -> String {
    let happened = what_happened(scenario, run);
    what_sustains_it(scenario, run).map_or(happened.clone(), |cause| format!("{happened} {cause}"))
}

/// The outcome as a predicate: `recovers in 3 s`, `is stuck`.
pub fn fate(run: &Figures) -> String {
    if let Some(stop) = &run.stop {
        return describe_stop(stop);
    }
    match (run.outcome, run.recovery_seconds) {
        (Outcome::Recovered | Outcome::Draining, Some(took)) if took > 0.0 => {
            format!("recovers in {}", seconds(took))
        }
        (Outcome::Recovered, _) => "recovers at once".into(),
        (Outcome::Completed, _) => format!("completes in {}", seconds(run.finish_seconds)),
        (Outcome::Partial, _) => format!("leaves {} undone", count(run.failed(), "item")),
        (outcome, _) => outcome_verb(outcome, false).into(),
    }
}

/// The report's word, as text: `stuck`, `fault active`.
pub fn get_outcome_label(outcome: Outcome) -> String {
    outcome.word().replace('_', " ")
}

pub fn outcome_verb(outcome: Outcome, is_plural: bool) -> &'static str {
    let (one, many) = match outcome {
        Outcome::Healthy => ("stays healthy", "stay healthy"),
        Outcome::Recovered => ("recovers", "recover"),
        Outcome::Undecided => ("is undecided", "are undecided"),
        Outcome::Draining => ("is still draining when the run ends", "are still draining when the run ends"),
        Outcome::FaultActive => ("ends inside the fault", "end inside the fault"),
        Outcome::Stuck => ("is stuck", "are stuck"),
        Outcome::Overloaded => ("is overloaded", "are overloaded"),
        Outcome::Completed => ("completes", "complete"),
        Outcome::Partial => ("completes only in part", "complete only in part"),
        Outcome::Failed => ("fails", "fail"),
    };
    if is_plural { many } else { one }
}
