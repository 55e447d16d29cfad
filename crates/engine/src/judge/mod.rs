//! The outcome and the recovery time, judged from what each client's callers saw.
//!
//! Normal comes from before the first fault. When that stretch cannot be trusted, or harm or a
//! relapse could be noise, the host runs a *twin*: the same seed without the faults.

mod extension;
mod history;
mod normal;
mod recovery;
mod trend;

pub(crate) use extension::{find_required_duration, mark_unsettled, revise_verdicts};
use history::Course;
pub(crate) use history::{ClientSample, History, SteadyState, SystemSample, next_sample_time};
use normal::{Baseline, Strictness};

use crate::Outcome;
use crate::plan::{Disturbance, Load, Plan};
use crate::time::Time;

/// A finished run, as the judge sees it.
pub(crate) struct Record<'a> {
    pub plan: &'a Plan,
    pub history: &'a History,
    pub totals: Vec<Totals>,
}

/// A client's counted requests, at the end of the drain.
#[derive(Clone, Copy)]
pub(crate) struct Totals {
    pub requests: u64,
    pub succeeded: u64,
    pub abandoned: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Verdict {
    pub outcome: Outcome,
    pub recovery_seconds: Option<f64>,
}

pub(crate) struct Verdicts {
    pub overall: Verdict,
    pub clients: Vec<Verdict>,
}

/// More failures than this, with no fault, is an overload.
pub(crate) const TOLERABLE_FAILURES: f64 = 0.05;

impl From<Outcome> for Verdict {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, recovery_seconds: None }
    }
}

impl Totals {
    fn batch_outcome(self) -> Outcome {
        match self.succeeded {
            0 => Outcome::Failed,
            all if all == self.requests => Outcome::Completed,
            _ => Outcome::Partial,
        }
    }
}

impl Record<'_> {
    fn course(&self, client: usize) -> Course<'_> {
        self.history.course(client)
    }

    fn steady_clients(&self) -> impl Iterator<Item = usize> {
        (0..self.totals.len()).filter(|client| self.plan.clients[*client].batch_size().is_none())
    }

    fn fails_too_often(&self, client: usize) -> bool {
        let Totals { requests, succeeded, abandoned } = self.totals[client];
        // After a short drain, unfinished requests may only have been made late.
        // A batch's may not have been sent yet.
        let is_batch = self.plan.clients[client].batch_size().is_some();
        let had_time = self.plan.drain.0 >= self.plan.duration.0 / 2 && (!is_batch || succeeded == 0);
        let failed = if had_time { requests - succeeded } else { abandoned };
        failed as f64 > TOLERABLE_FAILURES * (succeeded + failed) as f64
    }

    /// For a run that has no faults.
    fn is_overloaded(&self, client: usize) -> bool {
        let course = self.course(client);
        let is_held_back =
            self.plan.layers.iter().any(|layer| layer.client == Some(client) && layer.has_guards);
        let has_slowdown = self.plan.services.iter().any(|service| service.settings.slowdown.is_some());
        self.fails_too_often(client)
            || trend::fails_too_often_lately(course, TOLERABLE_FAILURES)
            || trend::has_collapsed(course)
            || (trend::keeps_growing(course, course.last(), 2.0)
                && (course.is_congested() || is_held_back || has_slowdown))
            || (self.history.steady_state.is_overloaded && self.totals.len() == 1)
    }

    /// Whether the time before the first fault shows what the rest of the run would have been.
    fn is_prelude_enough(&self, client: usize, disturbance: Disturbance) -> bool {
        let course = self.course(client);
        let end = course.index_at(disturbance.start);
        let prelude = course.stretch(0, end);
        !is_twin_certain(self.plan)
            && prelude.seconds >= 5.0
            && prelude.requests >= 50.0
            && prelude.abandoned <= TOLERABLE_FAILURES / 2.0 * prelude.requests
            && !trend::keeps_growing(course, end, 0.5)
            && !self.history.steady_state.is_overloaded
    }
}

/// Whether the scenario alone shows that the time before its first fault is not typical.
pub(crate) fn is_twin_certain(plan: &Plan) -> bool {
    let Some(disturbance) = plan.disturbance.filter(|_| !plan.has_only_batches()) else { return false };
    let is_steady = plan.clients.iter().all(|client| {
        let is_constant = match &client.load {
            Load::Open { points, .. } => points.len() == 1,
            load => matches!(load, Load::Fleet { .. }),
        };
        is_constant && (client.start + client.start_spread).0 <= disturbance.start.0 / 4
    });
    !is_steady || plan.can_exhaust_budget() || !plan.services.iter().all(|service| service.settles_at_once())
}

pub(crate) fn needs_twin(run: &Record) -> bool {
    let Some(disturbance) = run.plan.disturbance else { return false };
    run.steady_clients().any(|client| {
        if !run.is_prelude_enough(client, disturbance) {
            return true;
        }
        let baseline = Baseline::before(run.course(client), disturbance.start);
        let shows = |strictness| recovery::shows_harm(&baseline, disturbance, strictness);
        (shows(Strictness::Normal) && !shows(Strictness::Lenient))
            || recovery::search(&baseline, disturbance).relapses > 0
    })
}

pub(crate) fn judge(run: &Record, twin: Option<&Record>) -> Verdicts {
    let clients: Vec<Verdict> = (0..run.totals.len()).map(|client| judge_client(run, twin, client)).collect();
    Verdicts { overall: combine_verdicts(run, twin, &clients), clients }
}

/// The whole run's verdict, from each client's.
pub(crate) fn combine_verdicts(run: &Record, twin: Option<&Record>, clients: &[Verdict]) -> Verdict {
    if run.plan.has_only_batches() {
        let sum = |count: fn(&Totals) -> u64| run.totals.iter().map(count).sum();
        let all = Totals {
            requests: sum(|totals| totals.requests),
            succeeded: sum(|totals| totals.succeeded),
            abandoned: 0,
        };
        return all.batch_outcome().into();
    }
    let calm = if run.plan.disturbance.is_some() { twin } else { Some(run) };
    let outcomes = clients.iter().enumerate().map(|(client, verdict)| match verdict.outcome {
        Outcome::Completed => Outcome::Healthy,
        Outcome::Partial | Outcome::Failed if calm.is_some_and(|calm| calm.fails_too_often(client)) => {
            Outcome::Overloaded
        }
        Outcome::Partial | Outcome::Failed
            if run.plan.disturbance.is_some() && run.totals[client].abandoned > 0 =>
        {
            Outcome::Recovered
        }
        Outcome::Partial | Outcome::Failed => Outcome::Healthy,
        outcome => outcome,
    });
    let outgrown =
        calm.is_some_and(|calm| calm.history.steady_state.is_overloaded).then_some(Outcome::Overloaded);
    let outcome = outcomes.chain(outgrown).max().unwrap_or_default();
    let slowest = run
        .steady_clients()
        .try_fold(0.0_f64, |slowest, client| Some(slowest.max(clients[client].recovery_seconds?)));
    Verdict { outcome, recovery_seconds: slowest.filter(|_| outcome <= Outcome::Draining) }
}

fn judge_client(run: &Record, twin: Option<&Record>, client: usize) -> Verdict {
    if run.plan.clients[client].batch_size().is_some() {
        return run.totals[client].batch_outcome().into();
    }
    let Some(disturbance) = run.plan.disturbance else {
        return if run.is_overloaded(client) { Outcome::Overloaded } else { Outcome::Healthy }.into();
    };
    if twin.is_some_and(|twin| twin.is_overloaded(client)) {
        return Outcome::Overloaded.into();
    }
    if disturbance.end >= run.plan.duration {
        return Outcome::FaultActive.into();
    }
    let course = run.course(client);
    let baseline = match twin {
        Some(twin) => Baseline::beside(course, twin.course(client)),
        None => Baseline::before(course, disturbance.start),
    };
    let search = recovery::search(&baseline, disturbance);
    let Some(back_at) = search.back_at else {
        return trend::outlook(&baseline, disturbance.get_last_change(), search.relapses).into();
    };
    let took: Time = back_at - disturbance.end;
    let was_harmed = took > Time::ZERO || recovery::shows_harm(&baseline, disturbance, Strictness::Normal);
    Verdict {
        outcome: if was_harmed { Outcome::Recovered } else { Outcome::Healthy },
        recovery_seconds: Some(took.seconds()),
    }
}
