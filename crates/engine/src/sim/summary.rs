//! Turns a finished run into its report.

use super::shape::Shape;
use super::{Client, Service, Sim};
use crate::MODEL_VERSION;
use crate::judge::{Totals, Verdict, Verdicts};
use crate::metrics::{ClientMeter, Histogram, Peaks, TokenSum};
use crate::report::{AbandonReason, ClientReport, LimitKind, Report, ServiceReport};

fn ratio(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

fn success_percent(succeeded: u64, requests: u64) -> f64 {
    if requests == 0 { 100.0 } else { 100.0 * succeeded as f64 / requests as f64 }
}

impl Client {
    pub(super) fn totals(&self) -> Totals {
        let counted = self.meter.counted();
        let requests = self.plan.batch_size().map_or(counted.requests, u64::from);
        Totals { requests, succeeded: counted.succeeded, abandoned: counted.abandoned }
    }

    fn report(&self, verdict: Verdict) -> ClientReport {
        let (Totals { requests, succeeded, abandoned }, meter) = (self.totals(), &self.meter);
        let mut report = ClientReport {
            outcome: verdict.outcome,
            recovery_seconds: verdict.recovery_seconds,
            requests,
            succeeded,
            abandoned,
            unfinished: requests - succeeded - abandoned,
            success_percent: success_percent(succeeded, requests),
            attempts: meter.counted().attempts(),
            amplification_factor: ratio(meter.counted().attempts(), meter.counted().requests),
            finish_seconds: meter.last_end.seconds(),
            latency_ms: meter.success_latency.summary(),
            abandon_latency_ms: meter.abandon_latency.summary(),
            input_tokens: meter.tokens.input,
            output_tokens: meter.tokens.output,
            ..ClientReport::default()
        };
        for (reason, count) in
            AbandonReason::ALL.iter().zip(meter.abandon_reasons).filter(|(_, count)| *count > 0)
        {
            report.abandon_reasons.insert(*reason, count);
        }
        report
    }
}

impl<S: Shape> Sim<S> {
    /// The attempts that the service would get if nothing were ever retried.
    pub(super) fn first_attempts(&self, service: &Service<S>, requests: impl Fn(&Client) -> u64) -> u64 {
        self.clients.iter().zip(&service.plan.paths).map(|(client, paths)| requests(client) * paths).sum()
    }

    fn service_report(&self, service: &Service<S>, peaks: &Peaks) -> ServiceReport {
        let (meter, counted) = (&service.meter, service.meter.counted());
        let amplification_factor =
            ratio(counted.attempts(), self.first_attempts(service, |client| client.meter.counted().requests));
        let price = service.plan.settings.price.clone().unwrap_or_default();
        let dollars = |tokens: TokenSum| {
            (tokens.input as f64 * price.input_per_mtok.unwrap_or(0.0)
                + tokens.output as f64 * price.output_per_mtok.unwrap_or(0.0))
                / 1e6
        };
        let limits =
            || LimitKind::ALL.iter().copied().zip(meter.rate_limited).filter(|(_, count)| *count > 0);
        let mut report = ServiceReport {
            attempts: counted.attempts(),
            rejected: counted.rejected,
            completed: counted.completed.iter().sum(),
            wasted: counted.completed[0],
            failed: counted.failed,
            dropped: counted.dropped,
            duplicates: meter.duplicates,
            cache_hits: counted.cache_hits.iter().sum(),
            peak_queue: meter.peak_queue,
            amplification_factor,
            peak_amplification: peaks.get_amplification(amplification_factor),
            peak_rps: peaks.rps,
            cost_usd: dollars(meter.billed),
            wasted_cost_usd: dollars(TokenSum {
                input: meter.billed.input - meter.used.input,
                output: meter.billed.output - meter.used.output,
            }),
            binding_limit: limits().max_by_key(|(_, count)| *count).map(|(kind, _)| kind),
            ..ServiceReport::default()
        };
        report.rate_limited.extend(limits());
        report
    }

    pub(super) fn summarise(self, verdicts: Verdicts) -> Report {
        let mut report = Report {
            model_version: MODEL_VERSION,
            seed: self.plan.seed,
            outcome: verdicts.overall.outcome,
            recovery_seconds: verdicts.overall.recovery_seconds,
            latency_ms: self.merged_latency(|meter| &meter.success_latency).summary(),
            abandon_latency_ms: self.merged_latency(|meter| &meter.abandon_latency).summary(),
            timeline: self.controls.recorder.timeline(&self.plan),
            ..Report::default()
        };
        for (client, verdict) in self.clients.iter().zip(verdicts.clients) {
            let own = client.report(verdict);
            report.requests += own.requests;
            report.succeeded += own.succeeded;
            report.abandoned += own.abandoned;
            report.unfinished += own.unfinished;
            report.attempts += own.attempts;
            report.finish_seconds = report.finish_seconds.max(own.finish_seconds);
            report.clients.insert(client.plan.name.clone(), own);
        }
        for (service, peaks) in self.services.iter().zip(&self.controls.peaks) {
            let own = self.service_report(service, peaks);
            report.amplification_factor = report.amplification_factor.max(own.amplification_factor);
            report.peak_amplification = report.peak_amplification.max(own.peak_amplification);
            report.peak_rps = report.peak_rps.max(own.peak_rps);
            report.cost_usd += own.cost_usd;
            report.wasted_cost_usd += own.wasted_cost_usd;
            report.services.insert(service.plan.name.clone(), own);
        }
        report.success_percent = success_percent(report.succeeded, report.requests);
        report.trace = self.tracer.requests;
        report
    }

    fn merged_latency(&self, pick: fn(&ClientMeter) -> &Histogram) -> Histogram {
        let mut merged = Histogram::default();
        self.clients.iter().for_each(|client| merged.merge(pick(&client.meter)));
        merged
    }
}
