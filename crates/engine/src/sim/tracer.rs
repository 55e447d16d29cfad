//! Records sampled requests span by span. Untraced ones pay for it with one flag.

use std::collections::BTreeMap;

use super::Sim;
use super::records::{Call, Job, Reply};
use super::shape::Shape;
use super::slab::Id;
use crate::plan::{Caller, ClientPlan, TracePlan};
use crate::report::{Span, SpanKind, TracedRequest};
use crate::time::Time;

const SPANS_PER_REQUEST: usize = 400;
const SPANS_PER_RUN: usize = 200_000;

/// Picks a client's requests evenly: by time, or by number in a batch that is traced whole.
#[derive(Clone)]
pub(super) struct Sampler {
    from: Time,
    to: Time,
    gap: Time,
    stride: u32,
    left: u32,
}

impl Sampler {
    pub fn new(trace: Option<TracePlan>, client: &ClientPlan) -> Self {
        let Some(TracePlan { requests, from, to }) = trace else {
            return Self { from: Time::NEVER, to: Time::NEVER, gap: Time::ZERO, stride: 1, left: 0 };
        };
        match client.batch_size() {
            Some(size) => Self { from, to, gap: Time::ZERO, stride: size.div_ceil(requests), left: requests },
            None => {
                Self { from, to, gap: Time((to - from).0 / u64::from(requests)), stride: 1, left: requests }
            }
        }
    }

    #[inline(always)]
    pub fn takes(&mut self, now: Time, serial: u32) -> bool {
        let is_taken =
            now >= self.from && now < self.to && self.left > 0 && serial.is_multiple_of(self.stride);
        if is_taken {
            (self.from, self.left) = (self.from + self.gap, self.left - 1);
        }
        is_taken
    }
}

/// A request's index and a span's index within it.
type Place = (usize, u32);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Call(u32),
    /// A call's attempt or wait.
    Step(u32),
    Job(u32),
}

#[derive(Clone, Default)]
pub(super) struct Tracer {
    pub requests: Vec<TracedRequest>,
    open: BTreeMap<Owner, Place>,
    spans: usize,
}

impl Tracer {
    fn span(&mut self, (request, index): Place) -> &mut Span {
        &mut self.requests[request].spans[index as usize]
    }

    fn add(&mut self, owner: Owner, request: usize, span: Span) {
        let traced = &mut self.requests[request];
        if span.parent.is_some() && (traced.spans.len() >= SPANS_PER_REQUEST || self.spans >= SPANS_PER_RUN) {
            traced.truncated = true;
            return;
        }
        self.open.insert(owner, (request, traced.spans.len() as u32));
        traced.spans.push(span);
        self.spans += 1;
    }

    /// Opens a span between the same two parties as its parent.
    fn add_below(&mut self, owner: Owner, parent: Option<Place>, kind: SpanKind, now: Time, retry: bool) {
        let Some(parent) = parent else { return };
        let like = self.span(parent).clone();
        let span = Span {
            kind,
            parent: Some(parent.1),
            start_ms: now.ms(),
            end_ms: None,
            result: None,
            hint_ms: None,
            retry,
            ..like
        };
        self.add(owner, parent.0, span);
    }

    fn close(&mut self, owner: Owner, now: Time) -> Option<(&mut Span, usize)> {
        let place = self.open.remove(&owner)?;
        let span = self.span(place);
        span.end_ms = Some(now.ms());
        Some((span, place.0))
    }

    fn place(&self, owner: Owner) -> Option<Place> {
        self.open.get(&owner).copied()
    }
}

impl Reply {
    pub(super) fn word(self) -> String {
        self.failure.map_or("ok".into(), |failure| failure.to_string())
    }
}

impl<S: Shape> Sim<S> {
    #[cold]
    pub(super) fn trace_call(&mut self, id: Id<Call>) {
        let (call, now) = (&self.calls[id], self.agenda.now);
        let layer = &self.layers[usize::from(call.layer)].plan;
        let (request, parent) = match layer.caller {
            Caller::Client => {
                self.tracer
                    .requests
                    .push(TracedRequest { client: layer.owner.clone(), ..TracedRequest::default() });
                (self.tracer.requests.len() - 1, None)
            }
            caller => {
                let owner = if caller == Caller::Service {
                    Owner::Job(call.parent)
                } else {
                    Owner::Call(call.parent)
                };
                if caller == Caller::OuterLayer {
                    self.tracer.close(Owner::Step(call.parent), now);
                }
                let Some((request, parent)) = self.tracer.place(owner) else { return };
                (request, Some(parent))
            }
        };
        let (from, to) = (layer.owner.clone(), self.plan.services[layer.target].name.clone());
        let span = Span {
            parent,
            from,
            to,
            layer: layer.depth,
            start_ms: now.ms(),
            retry: call.lineage.is_retry(),
            ..Span::default()
        };
        self.tracer.add(Owner::Call(id.0), request, span);
    }

    /// Ends whatever the call was doing, and starts a span of `kind`.
    #[cold]
    pub(super) fn trace_pause(&mut self, id: Id<Call>, kind: SpanKind) {
        let (now, parent) = (self.agenda.now, self.tracer.place(Owner::Call(id.0)));
        self.tracer.close(Owner::Step(id.0), now);
        self.tracer.add_below(Owner::Step(id.0), parent, kind, now, self.calls[id].lineage.is_retry());
    }

    /// The call's attempt has its reply, or was `stopped`.
    #[cold]
    pub(super) fn trace_answer(&mut self, id: Id<Call>, stopped: Option<&str>) {
        let reply = self.calls[id].reply();
        if let Some((span, _)) = self
            .tracer
            .close(Owner::Step(id.0), self.agenda.now)
            .filter(|(span, _)| span.kind == SpanKind::Attempt)
        {
            span.result = Some(stopped.map_or(reply.word(), String::from));
            span.hint_ms = reply.hint.wait().filter(|_| stopped.is_none()).map(Time::ms);
        }
    }

    #[cold]
    pub(super) fn trace_end(&mut self, id: Id<Call>, result: &str) {
        self.tracer.close(Owner::Step(id.0), self.agenda.now);
        if let Some((span, _)) = self.tracer.close(Owner::Call(id.0), self.agenda.now) {
            span.result = Some(result.into());
        }
    }

    #[cold]
    pub(super) fn trace_job(&mut self, id: Id<Job>, kind: SpanKind) {
        let (job, now) = (&self.jobs[id], self.agenda.now);
        let attempt = match self.tracer.close(Owner::Job(id.0), now) {
            Some((queued, request)) => queued.parent.map(|attempt| (request, attempt)),
            None => self
                .tracer
                .place(Owner::Step(job.caller.index()))
                .filter(|_| self.calls.is_current(job.caller)),
        };
        self.tracer.add_below(Owner::Job(id.0), attempt, kind, now, job.lineage.is_retry());
    }

    #[cold]
    pub(super) fn trace_job_end(&mut self, id: Id<Job>, result: String) {
        if let Some((span, _)) = self.tracer.close(Owner::Job(id.0), self.agenda.now) {
            span.result = Some(result);
        }
    }
}
