//! Stops a run that has passed a stated limit, and names the cause.

use super::Sim;
use super::shape::Shape;
use crate::judge::{Verdict, Verdicts};
use crate::time::Time;
use crate::{Outcome, Report, RunLimit, Stop, limits};

/// Requests and attempts at one instant, beyond what the users in the run account for.
const AT_ONE_INSTANT: u64 = 2_000_000;

/// This many notes of where a request took effect take the memory of one call.
const APPLICATIONS_A_CALL: usize = 4;

#[derive(Clone, Default)]
pub(super) struct Watchdog {
    instant: Time,
    activity_before: u64,
}

impl<S: Shape> Sim<S> {
    #[inline(never)]
    pub(super) fn check_limits(&mut self) -> Result<(), Stop> {
        let attempts: u64 = self.services.iter().map(|service| service.meter.total().attempts()).sum();
        let requests: u64 = self.clients.iter().map(|client| client.meter.total().requests).sum();
        if self.agenda.now != self.watchdog.instant {
            self.watchdog =
                Watchdog { instant: self.agenda.now, activity_before: attempts + requests + self.unsent };
        }
        let at_this_instant = attempts + requests + self.unsent - self.watchdog.activity_before;
        let senders = || {
            self.clients
                .iter()
                .map(|client| u64::from(client.plan.batch_size().unwrap_or(client.users())))
                .sum::<u64>()
        };
        let first_attempts = || {
            self.services
                .iter()
                .map(|service| self.first_attempts(service, |client| client.meter.total().requests))
                .sum::<u64>()
        };
        let (limit, threshold) =
            if at_this_instant > AT_ONE_INSTANT && at_this_instant > AT_ONE_INSTANT + 32 * senders() {
                (RunLimit::Livelock, AT_ONE_INSTANT + 32 * senders())
            } else if self.calls.len() + self.jobs.len() + self.applied.len() / APPLICATIONS_A_CALL
                > self.max_in_flight
            {
                (RunLimit::InFlight, self.max_in_flight as u64)
            } else if let Some((_, most)) = limits::AMPLIFICATION
                .iter()
                .find(|(made, most)| attempts > *made && attempts / first_attempts().max(1) > *most)
            {
                (RunLimit::Amplification, *most)
            } else if attempts + self.unsent > limits::ATTEMPTS || requests > 4 * limits::REQUESTS {
                (RunLimit::Attempts, limits::ATTEMPTS)
            } else {
                return Ok(());
            };
        let is_collapse = match limit {
            RunLimit::InFlight => self.count_delayed_attempts() > threshold / 100,
            RunLimit::Amplification => true,
            RunLimit::Attempts | RunLimit::Livelock => false,
        };
        let at_s = (self.agenda.now.0 / Time::SECOND.0) as f64;
        Err(Stop { limit, threshold, at_s, is_collapse, path: self.busiest_retry_path() })
    }

    /// Attempts that are queued, or were retries, or failed. A large healthy run has almost none.
    fn count_delayed_attempts(&self) -> u64 {
        let counts = self.services.iter().map(|service| {
            let tally = service.meter.total();
            service.meter.queued + tally.arrived[1] + tally.rejected + tally.failed
        });
        counts.sum()
    }

    /// The report up to `stop`. `is_without_faults` says that the stop was in the twin.
    pub(super) fn summarize_stopped(mut self, stop: &Stop, is_without_faults: bool) -> Report {
        let now = self.agenda.now;
        let faults = self.plan.disturbance.filter(|faults| !is_without_faults && faults.start <= now);
        // During a fault the capacity is not the normal one, so it cannot show an overload.
        let follows_fault =
            faults.is_some_and(|faults| now < faults.end || !self.assess_steady_state().is_overloaded);
        let has_successes = self.clients.iter().any(|client| client.totals().succeeded > 0);
        let outcome = match self.plan.has_only_batches() {
            true if has_successes => Outcome::Partial,
            true => Outcome::Failed,
            false if !stop.is_collapse => Outcome::Undecided,
            false if follows_fault => Outcome::Stuck,
            false => Outcome::Overloaded,
        };
        if self.controls.recorder.len() == 0 {
            let frame = self.frame();
            self.controls.recorder.push(frame);
        }
        let verdict = Verdict::from(outcome);
        let clients = vec![verdict; self.clients.len()];
        self.summarise(Verdicts { overall: verdict, clients })
    }

    /// The layer of the call that has made most attempts, among a sample of those under way.
    fn busiest_retry_path(&self) -> String {
        let busiest =
            self.calls.ids().take(100_000).map(|id| &self.calls[id]).max_by_key(|call| call.retry.attempts);
        busiest.map_or(String::new(), |call| self.layers[usize::from(call.layer)].plan.path.clone())
    }
}
