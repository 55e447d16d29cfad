//! Retry budgets: the rule, and each instance's balance.

use super::Failure;
use super::window::{Ticker, Window};
use crate::floats::{greater, lesser};
use crate::scenario::{self, BudgetKind};
use crate::time::Time;

/// Ten credits of 0.1 must pay for a cost of 1, which in floating point they just fail to do.
const ROUNDING: f64 = 1e-9;

#[derive(Clone)]
pub enum Budget {
    Tokens { rule: TokenRule, levels: Vec<f64> },
    Ratio { share: f64, reserve: f64, ticker: Ticker, recent: Vec<Window> },
    Grpc { capacity: f64, success_credit: f64, levels: Vec<f64> },
    Concurrent { share: f64, reserve: f64, active: Vec<Active> },
}

#[derive(Clone)]
pub struct TokenRule {
    capacity: f64,
    retry_cost: f64,
    throttle_cost: f64,
    success_credit: f64,
    request_credit: f64,
    refunds: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Active {
    calls: u32,
    retrying: u32,
}

/// What a call last took from its budget.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Charge {
    #[default]
    Nothing,
    Retry,
    Throttled,
}

impl TokenRule {
    fn cost(&self, charge: Charge) -> f64 {
        if charge == Charge::Throttled { self.throttle_cost } else { self.retry_cost }
    }
}

impl Budget {
    pub fn new(budget: &scenario::Budget, instances: usize) -> Option<Self> {
        let budget = budget.resolved();
        let share = budget.percent.unwrap_or(0.0) / 100.0;
        Some(match budget.kind? {
            BudgetKind::None => return None,
            BudgetKind::Tokens => {
                let rule = TokenRule {
                    capacity: budget.capacity?,
                    retry_cost: budget.retry_cost?,
                    throttle_cost: budget.throttle_cost.or(budget.retry_cost)?,
                    success_credit: budget.success_credit.unwrap_or(0.0),
                    request_credit: budget.request_credit.unwrap_or(0.0),
                    refunds: budget.refund_on_success == Some(true),
                };
                Self::Tokens { levels: vec![rule.capacity; instances], rule }
            }
            BudgetKind::Ratio => {
                let window_s = budget.window_s?;
                let reserve = budget.min_per_s.unwrap_or(0.0) * window_s;
                Self::Ratio {
                    share,
                    reserve,
                    ticker: Ticker::new(Time::from_seconds(window_s)),
                    recent: vec![Window::default(); instances],
                }
            }
            BudgetKind::Grpc => {
                let capacity = budget.max_tokens?;
                Self::Grpc {
                    capacity,
                    success_credit: budget.token_ratio?,
                    levels: vec![capacity; instances],
                }
            }
            BudgetKind::Concurrent => Self::Concurrent {
                share,
                reserve: budget.min?.into(),
                active: vec![Active::default(); instances],
            },
        })
    }

    /// Whether `call_started` and `call_ended` have any effect.
    pub(crate) fn counts_calls(&self) -> bool {
        match self {
            Self::Tokens { rule, .. } => rule.request_credit > 0.0,
            Self::Ratio { .. } | Self::Concurrent { .. } => true,
            Self::Grpc { .. } => false,
        }
    }

    pub fn call_started(&mut self, instance: usize, now: Time) {
        match self {
            Self::Tokens { rule, levels } => {
                levels[instance] = lesser(levels[instance] + rule.request_credit, rule.capacity)
            }
            Self::Ratio { ticker, recent, .. } => drop(recent[instance].add(ticker.at(now), [true, false])),
            Self::Concurrent { active, .. } => active[instance].calls += 1,
            Self::Grpc { .. } => {}
        }
    }

    #[inline]
    pub fn attempt_succeeded(&mut self, instance: usize, charge: Charge) {
        let (level, credit, capacity) = match self {
            Self::Tokens { rule, levels } => {
                let is_refund = rule.refunds && charge != Charge::Nothing;
                (
                    &mut levels[instance],
                    if is_refund { rule.cost(charge) } else { rule.success_credit },
                    rule.capacity,
                )
            }
            Self::Grpc { capacity, success_credit, levels } => {
                (&mut levels[instance], *success_credit, *capacity)
            }
            _ => return,
        };
        *level = lesser(*level + credit, capacity);
    }

    /// For a failure of a kind that the policy retries, even on the last attempt.
    pub fn attempt_failed(&mut self, instance: usize) {
        if let Self::Grpc { levels, .. } = self {
            levels[instance] = greater(levels[instance] - 1.0, 0.0);
        }
    }

    /// Pays for a retry after `failure`, or for a hedge, if it can.
    pub fn withdraw(
        &mut self,
        instance: usize,
        now: Time,
        failure: Option<Failure>,
        held: &mut Charge,
    ) -> bool {
        let charge =
            if failure.is_some_and(Failure::is_throttle) { Charge::Throttled } else { Charge::Retry };
        let is_allowed = match self {
            Self::Tokens { rule, levels } => {
                let left = levels[instance] - rule.cost(charge);
                if left > -ROUNDING {
                    levels[instance] = greater(left, 0.0);
                }
                left > -ROUNDING
            }
            Self::Ratio { share, reserve, ticker, recent } => {
                let [calls, retries] = recent[instance].totals(ticker.at(now));
                let fits = f64::from(retries + 1) <= *share * f64::from(calls) + *reserve + ROUNDING;
                recent[instance].add(ticker.at(now), [false, fits]);
                fits
            }
            Self::Grpc { capacity, levels, .. } => levels[instance] > *capacity / 2.0 + ROUNDING,
            // A call keeps its place from its first retry to its end, waits included.
            Self::Concurrent { .. } if *held != Charge::Nothing => true,
            Self::Concurrent { share, reserve, active } => {
                let Active { calls, retrying } = &mut active[instance];
                let fits =
                    f64::from(*retrying + 1) <= greater(*share * f64::from(*calls), *reserve) + ROUNDING;
                *retrying += u32::from(fits);
                fits
            }
        };
        if is_allowed {
            *held = charge;
        }
        is_allowed
    }

    pub fn call_ended(&mut self, instance: usize, held: Charge) {
        if let Self::Concurrent { active, .. } = self {
            active[instance].calls -= 1;
            active[instance].retrying -= u32::from(held != Charge::Nothing);
        }
    }

    /// A meaningless number that takes reading the instance's memory to work out.
    pub(crate) fn fetch(&self, instance: usize) -> u64 {
        match self {
            Self::Tokens { levels, .. } | Self::Grpc { levels, .. } => levels[instance].to_bits(),
            Self::Ratio { recent, .. } => recent[instance].fetch(),
            Self::Concurrent { active, .. } => active[instance].calls.into(),
        }
    }

    /// From 0, when it allows no retry, to 1.
    pub fn share_left(&mut self, instance: usize, now: Time) -> f64 {
        let (left, full) = match self {
            Self::Tokens { rule, levels } => (levels[instance], rule.capacity),
            Self::Grpc { capacity, levels, .. } => (2.0 * levels[instance] - *capacity, *capacity),
            Self::Ratio { share, reserve, ticker, recent } => {
                let [calls, retries] = recent[instance].totals(ticker.at(now));
                let allowance = *share * f64::from(calls) + *reserve;
                (allowance - f64::from(retries), allowance)
            }
            Self::Concurrent { share, reserve, active } => {
                let allowance = reserve.max(*share * f64::from(active[instance].calls));
                (allowance - f64::from(active[instance].retrying), allowance)
            }
        };
        if full > 0.0 { (left / full).max(0.0) } else { 0.0 }
    }
}
