//! What the compiler may assume about a run. The event loop is written once and compiled for each
//! shape, so a mechanism that a scenario does not use costs it nothing. All shapes give the same report.

use std::ops::{Deref, DerefMut, Index, IndexMut};

use super::records::Lineage;
use super::{IS_SMALL, Sim, Simulation};
use crate::plan::Plan;

pub(super) trait Shape: Clone + 'static {
    /// Holds the clients, the services, and a service's replicas.
    type Parties<T: Clone + Send>: Table<T>;
    type Layers<T: Clone + Send>: Table<T>;
    const HAS_GUARDS: bool = true;
    /// Whether there can be inner layers, tokens, or a service's extras.
    const HAS_OPTIONS: bool;
    /// Whether there can be several clients, services or replicas.
    const IS_GENERAL: bool;
    const CAN_TRACE: bool = false;

    #[inline(always)]
    fn traces(lineage: Lineage) -> bool {
        Self::CAN_TRACE && lineage.is_traced()
    }
}

/// Anything, with or without a trace.
#[derive(Clone)]
pub(super) struct General<const CAN_TRACE: bool>;
/// One client of one service with one replica.
#[derive(Clone)]
pub(super) struct OneHop;
/// The same with one retry layer, and nothing optional but perhaps its guards.
#[derive(Clone)]
pub(super) struct OneLayer<const HAS_GUARDS: bool>;

impl<const CAN_TRACE: bool> Shape for General<CAN_TRACE> {
    type Parties<T: Clone + Send> = Vec<T>;
    type Layers<T: Clone + Send> = Vec<T>;
    const HAS_OPTIONS: bool = true;
    const IS_GENERAL: bool = true;
    const CAN_TRACE: bool = CAN_TRACE;
}

impl Shape for OneHop {
    type Parties<T: Clone + Send> = One<T>;
    type Layers<T: Clone + Send> = Vec<T>;
    const HAS_OPTIONS: bool = true;
    const IS_GENERAL: bool = false;
}

impl<const HAS_GUARDS: bool> Shape for OneLayer<HAS_GUARDS> {
    type Parties<T: Clone + Send> = One<T>;
    type Layers<T: Clone + Send> = One<T>;
    const HAS_GUARDS: bool = HAS_GUARDS;
    const HAS_OPTIONS: bool = false;
    const IS_GENERAL: bool = false;
}

/// Starts a run in the narrowest shape that fits its plan.
pub(crate) fn start(plan: Plan) -> Box<dyn Simulation> {
    if IS_SMALL || plan.trace.is_some() {
        return Box::new(Sim::<General<true>>::new(plan));
    }
    match (&plan.clients[..], &plan.services[..], &plan.layers[..]) {
        ([client], [service], layers) if service.most_replicas == 1 => {
            if layers.len() > 1 || service.has_extras() || client.tokens.is_some() || plan.is_pausable(0) {
                Box::new(Sim::<OneHop>::new(plan))
            } else if layers[0].has_guards {
                Box::new(Sim::<OneLayer<true>>::new(plan))
            } else {
                Box::new(Sim::<OneLayer<false>>::new(plan))
            }
        }
        _ => Box::new(Sim::<General<false>>::new(plan)),
    }
}

pub(super) trait Table<T>:
    IndexMut<usize, Output = T> + DerefMut<Target = [T]> + FromIterator<T> + Clone + Send
{
}

impl<T: Clone + Send> Table<T> for Vec<T> {}
impl<T: Clone + Send> Table<T> for One<T> {}

/// A table of one, which needs no pointer and no bounds check.
#[derive(Clone)]
pub(super) struct One<T>([T; 1]);

impl<T> FromIterator<T> for One<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self([items.into_iter().next().expect("the plan fits the shape")])
    }
}

impl<T> Deref for One<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for One<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T> Index<usize> for One<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, _: usize) -> &T {
        &self.0[0]
    }
}

impl<T> IndexMut<usize> for One<T> {
    #[inline(always)]
    fn index_mut(&mut self, _: usize) -> &mut T {
        &mut self.0[0]
    }
}
