//! What happens by the clock and not by an event: faults' edges, autoscaling, measurements, the end.

use super::event::{Key, Kind};
use super::shape::Shape;
use super::{IS_SMALL, Sim, twin};
use crate::judge::{self, History, Totals};
use crate::metrics::{Frame, Peaks, Recorder, ServiceFrame};
use crate::plan::{Plan, ServicePlan};
use crate::scenario::QueueOrder;
use crate::time::Time;

#[derive(Clone)]
pub(super) struct Controls {
    /// Still to come, last first.
    pub fault_edges: Vec<Time>,
    /// When the twin is to be copied from this run.
    pub parting: Time,
    pub recorder: Recorder,
    pub history: History,
    pub peaks: Vec<Peaks>,
    next_sample: Time,
    second_ends: Time,
    is_recording: bool,
    /// No more requests will be counted, so the run ends with the last that was.
    pub is_waiting_for_stragglers: bool,
    /// The first moment after the drain.
    pub stop: Time,
}

/// Those from `now` on, last first.
pub(super) fn fault_edges(plan: &Plan, now: Time) -> Vec<Time> {
    let mut edges: Vec<Time> = plan.faults.iter().flat_map(|fault| [fault.start, fault.end]).collect();
    edges.retain(|edge| *edge >= now);
    edges.sort_unstable();
    edges.dedup();
    edges.reverse();
    edges
}

impl Controls {
    pub fn new(plan: &Plan) -> Self {
        let has_only_batches = plan.has_only_batches();
        Self {
            fault_edges: fault_edges(plan, Time::ZERO),
            parting: if IS_SMALL { Time::NEVER } else { twin::parting_time(plan) },
            recorder: Recorder::new((!has_only_batches).then_some(plan.duration)),
            history: History::new(plan.clients.len()),
            peaks: plan
                .services
                .iter()
                .map(|service| Peaks::new(plan.has_closed_loop_into(service)))
                .collect(),
            next_sample: if has_only_batches { Time::NEVER } else { Time::ZERO },
            second_ends: Time::SECOND,
            is_recording: !plan.is_extension(),
            is_waiting_for_stragglers: has_only_batches,
            stop: plan.duration + plan.drain + Time(1),
        }
    }
}

impl<S: Shape> Sim<S> {
    /// Has `control` look again once this instant is over.
    pub(super) fn review_soon(&mut self) {
        self.agenda.control = self.agenda.control.min(Key::new(self.agenda.now + Time(1), Kind::Control));
    }

    #[inline(never)]
    pub(super) fn control(&mut self) {
        let now = self.agenda.now;
        if !IS_SMALL && now == self.controls.parting {
            self.part_from_twin();
        }
        if now == self.controls.next_sample {
            self.take_sample();
        }
        let is_second_over = now >= self.controls.second_ends;
        if self.controls.is_recording {
            self.measure(is_second_over);
        }
        self.controls.is_waiting_for_stragglers |= now >= self.plan.duration;
        self.is_over =
            now >= self.controls.stop || (self.controls.is_waiting_for_stragglers && self.counted_left == 0);
        if self.controls.fault_edges.pop_if(|edge| *edge == now).is_some() {
            self.apply_faults();
        }
        let next_look = self.rest_traffic_if_idle();
        let controls = &mut self.controls;
        let mut next = next_look
            .min(controls.stop)
            .min(controls.next_sample)
            .min(controls.fault_edges.last().copied().unwrap_or(Time::NEVER));
        for service in self.services.iter_mut() {
            if let Some(autoscaler) = &mut service.autoscaler {
                let replicas = autoscaler.act(now, service.active);
                next = next.min(autoscaler.next_action());
                service.set_active(replicas);
            }
        }
        if controls.is_recording {
            // Idle seconds are skipped, so a run of months costs no more than its events.
            let busy_second_ends = if now == Time::ZERO { now } else { self.agenda.quiet_until() }
                .next_multiple_of(Time::SECOND);
            controls.second_ends =
                if is_second_over { busy_second_ends } else { controls.second_ends.min(busy_second_ends) };
            next = next.min(controls.second_ends).min(controls.recorder.next_edge());
        }
        self.agenda.control = Key::new(next, Kind::Control);
    }

    /// Once every counted request has ended, only its leftover attempts remain. Later traffic cannot
    /// touch those in a plain first-in-first-out queue, so it need not be simulated. Says when to look again.
    #[inline(never)]
    fn rest_traffic_if_idle(&mut self) -> Time {
        let now = self.agenda.now;
        let is_plain = |service: &ServicePlan| {
            service.queue_order == QueueOrder::Fifo && service.calls.is_empty() && !service.has_extras()
        };
        if now < self.plan.duration || !self.plan.services.iter().all(is_plain) {
            return Time::NEVER;
        }
        let has_ended = |totals: Totals| totals.succeeded + totals.abandoned == totals.requests;
        if !self.clients.iter().all(|client| has_ended(client.totals())) {
            return now + Time::SECOND.max(Time((now - self.plan.duration).0 / 4));
        }
        self.agenda.arrival = Key::LAST;
        Time::NEVER
    }

    fn measure(&mut self, is_second_over: bool) {
        let now = self.agenda.now;
        let is_last = if self.plan.has_only_batches() {
            let has_ended = |client: &super::Client| {
                client.plan.batch_size().map(u64::from) == Some(client.meter.total().ended())
            };
            now >= self.controls.stop || self.clients.iter().all(has_ended)
        } else {
            now >= self.plan.duration
        };
        if is_second_over || is_last {
            for (index, service) in self.services.iter().enumerate() {
                let tally = service.meter.total();
                let expected_first_attempts =
                    self.first_attempts(service, |client| client.meter.total().requests);
                self.controls.peaks[index].close_second(
                    now,
                    tally.attempts(),
                    tally.arrived[0],
                    expected_first_attempts,
                );
            }
        }
        if now == self.controls.recorder.next_edge() || is_last {
            let frame = self.frame();
            self.controls.recorder.push(frame);
        }
        self.controls.is_recording = !is_last;
    }

    #[inline(never)]
    pub(super) fn frame(&mut self) -> Frame {
        let now = self.agenda.now;
        let services = (0..self.services.len()).map(|index| {
            let in_line = self.longest_wait_in_line(index);
            let service = &mut self.services[index];
            ServiceFrame {
                tally: service.meter.total(),
                queued: service.meter.queued,
                longest_wait: std::mem::take(&mut service.meter.longest_wait).max(in_line),
                busy: service.replicas.iter().map(|replica| u64::from(replica.busy)).sum(),
                replicas: service.active,
                capacity: service.capacity(),
            }
        });
        Frame {
            services: services.collect(),
            clients: self.clients.iter_mut().map(|client| client.meter.frame()).collect(),
            guards: self
                .layers
                .iter_mut()
                .filter_map(|layer| Some(layer.guards.as_mut()?.reading(layer.plan.instances, now)))
                .collect(),
        }
    }

    #[inline(never)]
    fn take_sample(&mut self) {
        let now = self.agenda.now;
        let mut system =
            judge::SystemSample { time: now, held: self.jobs.len() as f64, ..Default::default() };
        for service in self.services.iter() {
            let tally = service.meter.total();
            system.is_scaling_up |=
                service.autoscaler.as_ref().is_some_and(|autoscaler| autoscaler.is_scaling_up());
            system.queued += service.meter.queued as f64;
            system.attempts += tally.attempts() as f64;
            system.shed += (tally.rejected + tally.dropped + service.meter.conflicts) as f64;
        }
        self.controls.history.push(system, self.clients.iter_mut().map(|client| client.meter.sample(now)));
        self.controls.next_sample = judge::next_sample_time(now, &self.plan);
        if now == self.plan.duration {
            self.controls.history.steady_state = self.assess_steady_state();
        }
    }
}
