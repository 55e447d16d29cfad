use super::Planner;
use crate::FaultRole;
use crate::policy::{Failure, Hint};
use crate::random::Random;
use crate::scenario::{Either, Fault};
use crate::suggestion::describe_unknown;
use crate::time::Time;

#[derive(Clone, Copy)]
pub(crate) struct FaultPlan {
    /// A client for `Effect::Load`, otherwise a service.
    pub target: usize,
    pub start: Time,
    pub end: Time,
    /// It hits the first this many.
    pub replicas: u32,
    pub effect: Effect,
    pub role: FaultRole,
}

#[derive(Clone, Copy)]
pub(crate) enum Effect {
    Fail { share: f64, failure: Failure, hint: Option<StatedHint>, after_work: bool },
    Slow(f64),
    Pause,
    Restart,
    Capacity(f64),
    FlushCache,
    Load(f64),
}

#[derive(Clone, Copy)]
pub(crate) enum StatedHint {
    Fixed(Time),
    UntilEnd,
}

/// From the start of the first fault to the end of the last.
#[derive(Clone, Copy)]
pub(crate) struct Disturbance {
    pub start: Time,
    pub end: Time,
    /// The last time within the run that a remedy starts or ends, which can bring a storm back.
    pub remedies_end: Time,
}

impl FaultPlan {
    pub fn is_active(&self, time: Time) -> bool {
        (self.start..self.end).contains(&time)
    }

    /// How it fails an attempt while it is active, on arrival or after the attempt's work.
    #[inline]
    pub fn refusal(&self, now: Time, is_after_work: bool, random: &mut Random) -> Option<(Failure, Hint)> {
        match self.effect {
            Effect::Restart => Some((Failure::RESET, Hint::NONE)),
            Effect::Fail { share, failure, hint, after_work }
                if after_work == is_after_work && random.unit() < share =>
            {
                let hint = match hint {
                    None => Hint::NONE,
                    Some(StatedHint::Fixed(wait)) => Hint::stated(wait),
                    Some(StatedHint::UntilEnd) => Hint::computed(self.end - now),
                };
                Some((failure, hint))
            }
            _ => None,
        }
    }

    pub fn hits_service(&self, service: usize) -> bool {
        self.target == service && !matches!(self.effect, Effect::Load(_))
    }
}

impl Disturbance {
    /// The end of the last fault, or the last edge of a remedy if that is later.
    pub fn get_last_change(&self) -> Time {
        self.end.max(self.remedies_end)
    }
    pub(super) fn of(faults: &[FaultPlan], duration: Time) -> Option<Self> {
        let disturbing = || faults.iter().filter(|fault| fault.role == FaultRole::Disturbing);
        Some(Self {
            start: disturbing().map(|fault| fault.start).min()?,
            end: disturbing().map(|fault| fault.end).max()?,
            remedies_end: faults
                .iter()
                .flat_map(|fault| [fault.start, fault.end])
                .filter(|edge| *edge < duration)
                .max()?,
        })
    }
}

const EFFECTS: [&str; 7] =
    ["fail_percent", "slow_factor", "pause", "restart", "capacity_percent", "flush_cache", "load_factor"];

impl Planner<'_> {
    pub(super) fn faults(&mut self) -> Vec<FaultPlan> {
        let faults = self.scenario.faults.iter();
        faults.filter_map(|(name, fault)| self.fault(&format!("faults.{name}"), fault)).collect()
    }

    /// `None` also for a fault that lasts no time or is switched off.
    fn fault(&mut self, path: &str, fault: &Fault) -> Option<FaultPlan> {
        let start = Time::from_seconds(self.require(path, "at_s", fault.at_s, "the time at which it starts"));
        let end = start + Time::from_seconds(self.require(path, "for_s", fault.for_s, "how long it lasts"));
        let effect = self.effect(path, fault);
        let target = match effect {
            Some(Effect::Load(factor)) => self.client_target(path, fault, factor),
            Some(effect) => self.service_target(path, fault, effect),
            None => return None,
        };
        let (replicas, role) = (fault.replicas.unwrap_or(u32::MAX), self.scenario.role_of(fault));
        (role != FaultRole::Idle).then_some(FaultPlan { target, start, end, replicas, effect: effect?, role })
    }

    fn effect(&mut self, path: &str, fault: &Fault) -> Option<Effect> {
        let switch = |is_on: Option<bool>, effect| (is_on == Some(true)).then_some(effect);
        let effects = [
            fault.fail_percent.map(|percent| self.failure_effect(path, fault, percent)),
            fault.slow_factor.map(Effect::Slow),
            switch(fault.pause, Effect::Pause),
            switch(fault.restart, Effect::Restart),
            fault.capacity_percent.map(|percent| Effect::Capacity(percent / 100.0)),
            switch(fault.flush_cache, Effect::FlushCache),
            fault.load_factor.map(Effect::Load),
        ];
        if fault.fail_percent.is_none() && !self.is_unread(path, &["fail_percent"]) {
            let strays = [
                ("status", fault.status.is_some()),
                ("retry_after_s", fault.retry_after_s.is_some()),
                ("after_work", fault.after_work == Some(true)),
            ];
            self.refuse_set(path, &strays, "needs `fail_percent`");
        }
        let mut given = EFFECTS.into_iter().zip(effects).filter_map(|(key, effect)| Some((key, effect?)));
        let Some((first, effect)) = given.next() else {
            if fault.pause.or(fault.restart).or(fault.flush_cache).is_none() {
                self.refuse_lack(path, &EFFECTS, &format!("needs one effect: {}", EFFECTS.join(", ")));
            }
            return None;
        };
        for (key, _) in given {
            self.refuse(
                path,
                key,
                &format!("does not go with `{first}`; a fault has one effect, so add a second fault"),
            );
        }
        Some(effect)
    }

    fn failure_effect(&mut self, path: &str, fault: &Fault, percent: f64) -> Effect {
        let failure = match &fault.status {
            None => Some(Failure::UNAVAILABLE),
            Some(Either::Usual(status)) => Failure::from_status(*status),
            Some(Either::Other(word)) if word == "reset" => Some(Failure::RESET),
            Some(Either::Other(word)) => word.parse().ok().and_then(Failure::from_status),
        };
        self.refuse_set(
            path,
            &[("status", failure.is_none())],
            r#"must be a status from 400 to 599, or "reset""#,
        );
        let is_mute = failure == Some(Failure::RESET) && fault.retry_after_s.is_some();
        self.refuse_set(path, &[("retry_after_s", is_mute)], "cannot go with a reset, which has no headers");
        Effect::Fail {
            share: percent / 100.0,
            failure: failure.unwrap_or(Failure::UNAVAILABLE),
            hint: fault.retry_after_s.map(|hint| {
                hint.usual().map_or(StatedHint::UntilEnd, |wait| StatedHint::Fixed(Time::from_seconds(wait)))
            }),
            after_work: fault.after_work == Some(true),
        }
    }

    fn client_target(&mut self, path: &str, fault: &Fault, factor: f64) -> usize {
        let clients = &self.scenario.clients;
        let name = self.require(path, "target", fault.target.as_deref(), "the name of a client");
        match clients.get(name) {
            Some(client) if client.users.or(client.requests).is_some() && factor > 1.0 => {
                self.refuse(
                    path,
                    "load_factor",
                    "must be at most 1 for a fleet or batch, where it is the share that may send",
                );
            }
            None if fault.target.is_some() => {
                let message = describe_unknown("client", name, clients.keys().map(String::as_str));
                self.refuse(path, "target", &format!("`load_factor` acts on a client: {message}"));
            }
            _ => {}
        }
        self.refuse_set(path, &[("replicas", fault.replicas.is_some())], "has no meaning for a client");
        clients.keys().position(|known| known == name).unwrap_or(usize::MAX)
    }

    fn service_target(&mut self, path: &str, fault: &Fault, effect: Effect) -> usize {
        let target = self.target(path, fault.target.as_deref());
        let Some(service) = self.scenario.services.values().nth(target) else { return target };
        let service_path = format!("services.{}", fault.target.as_deref().unwrap_or_default());
        if self.is_unread(&service_path, &["workers", "rate_limit", "cache", "replicas"]) {
            return target;
        }
        let scales_nothing = matches!(effect, Effect::Capacity(_))
            && service.workers.is_none()
            && service.rate_limit.is_none();
        self.refuse_set(
            path,
            &[("capacity_percent", scales_nothing)],
            "needs a service with `workers` or a `rate_limit` to scale",
        );
        let flushes_nothing = matches!(effect, Effect::FlushCache) && service.cache.is_none();
        self.refuse_set(path, &[("flush_cache", flushes_nothing)], "needs a service with a `cache`");
        let most = service
            .autoscale
            .as_ref()
            .and_then(|autoscale| autoscale.max_replicas)
            .or(service.replicas)
            .unwrap_or(1);
        let is_too_many = fault.replicas.is_some_and(|replicas| replicas > most);
        self.refuse_set(
            path,
            &[("replicas", is_too_many)],
            &format!("must be at most the {most} that the service has"),
        );
        target
    }
}
