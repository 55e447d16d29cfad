//! A retry layer's state during a run.

use super::agenda::{Agenda, Delay};
use super::event::Kind;
use super::guards::Guards;
use crate::plan::{Caller, Keying, LayerPlan, Load, Plan};
use crate::random::Random;
use crate::scenario::BackoffPolicy;
use crate::time::Time;

#[derive(Clone)]
pub(super) struct Layer {
    pub plan: LayerPlan,
    pub guards: Option<Box<Guards>>,
    pub timeout: Delay,
    pub cutoff: Delay,
    pub hedge: Option<Delay>,
    /// Its guards must hear when a call starts and ends.
    pub counts_calls: bool,
    /// Without that, a deadline or a key, a call can skip straight to its first attempt.
    pub starts_bare: bool,
    /// Its pacer books `max_tokens`, because a rate limit on the way charges that.
    pub books_max_tokens: bool,
    /// It sends the attempts of a fleet or batch that a `load_factor` can pause.
    pub is_pausable: bool,
    pub private_replies: PrivateReplies,
    /// The hedge delay of the layer just outside it.
    pub outer_hedge: Option<Time>,
    /// From a reply's sending to the retry that follows it with no wait.
    pub instant_retry: Delay,
    pub random: Random,
}

/// The replies whose arrival matters to nothing but their own request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PrivateReplies {
    None,
    Successes,
    All,
}

impl PrivateReplies {
    /// `hop` is a layer and those outside it.
    fn of(hop: &[LayerPlan], whole: &Plan) -> Self {
        let [outer @ .., layer] = hop else { return Self::None };
        let is_open =
            layer.client.is_some_and(|client| matches!(whole.clients[client].load, Load::Open { .. }));
        let is_shared =
            whole.services[layer.target].settings.cache.is_some() || hop.iter().any(|layer| layer.has_guards);
        let has_far_hedge = outer.iter().rev().skip(1).any(|layer| layer.hedge_delay.is_some());
        if !is_open || !layer.is_innermost || is_shared || has_far_hedge {
            Self::None
        } else if outer.is_empty() && layer.settings.sleep_after_last != Some(true) {
            Self::All
        } else {
            Self::Successes
        }
    }
}

impl Layer {
    pub fn new(whole: &Plan, index: usize, agenda: &mut Agenda) -> Self {
        let plan = &whole.layers[index];
        let (target, hop) =
            (&whole.services[plan.target], &whole.layers[index - plan.depth as usize..=index]);
        let guards = plan.has_guards.then(|| Box::new(Guards::new(plan)));
        let counts_calls = guards.as_ref().is_some_and(|guards| guards.counts_calls());
        let private_replies = PrivateReplies::of(hop, whole);
        let can_retry_at_once =
            private_replies == PrivateReplies::All && plan.settings.backoff == Some(BackoffPolicy::Immediate);
        // An outer layer's timeout is the next layer's cutoff.
        let timeout = if plan.is_innermost { plan.policy.timeout } else { Time::NEVER };
        Self {
            guards,
            timeout: agenda.delay(timeout, Kind::Timeout),
            cutoff: agenda.delay(plan.cutoff, Kind::Deadline),
            hedge: plan.hedge_delay.map(|delay| agenda.delay(delay, Kind::Hedge)),
            counts_calls,
            starts_bare: !counts_calls
                && plan.keying == Keying::None
                && plan.cutoff == Time::NEVER
                && plan.caller != Caller::Service,
            books_max_tokens: plan.settings.pacing.is_some() && whole.reaches_reserving_limit(plan.target),
            is_pausable: plan.is_innermost && plan.client.is_some_and(|client| whole.is_pausable(client)),
            private_replies,
            outer_hedge: hop.iter().rev().nth(1).and_then(|outer| outer.hedge_delay),
            instant_retry: if can_retry_at_once {
                agenda.delay(target.rtt, Kind::Attempt)
            } else {
                Delay::without_lane(target.rtt, Kind::Attempt)
            },
            random: Random::new(whole.seed, "backoff", &plan.stream_name),
            plan: plan.clone(),
        }
    }
}
