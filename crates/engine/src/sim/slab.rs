//! Reusable slots, so that nothing is allocated per event and no timer ever needs cancelling.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A slot in a `Slab<T>`.
pub(crate) struct Id<T>(pub u32, PhantomData<T>);

impl<T> Id<T> {
    pub const NONE: Self = Self::new(u32::MAX);

    pub const fn new(index: u32) -> Self {
        Self(index, PhantomData)
    }

    #[inline]
    pub fn get(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

/// Refers to a slot only until the slot is renewed or freed.
/// It is one word, since a processor stalls when it reads in one piece what it has just written in two.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ticket(u64);

impl Ticket {
    #[inline(always)]
    pub fn new(index: u32, generation: u32) -> Self {
        Self(u64::from(generation) << 32 | u64::from(index))
    }

    #[inline(always)]
    pub fn index(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    pub fn generation(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline(always)]
    pub fn id<T>(self) -> Id<T> {
        Id::new(self.index())
    }
}

#[derive(Clone)]
struct Slot<T> {
    generation: u32,
    /// While it is free, the slot freed before it.
    next_free: u32,
    value: T,
}

#[derive(Clone)]
pub(crate) struct Slab<T> {
    slots: Vec<Slot<T>>,
    first_free: u32,
    len: usize,
}

impl<T> Slab<T> {
    pub fn new() -> Self {
        Self { slots: Vec::new(), first_free: u32::MAX, len: 0 }
    }

    /// `make` runs once the slot is known, so that the value is built in place.
    #[inline(always)]
    pub fn insert(&mut self, make: impl Fn() -> T) -> Id<T> {
        self.len += 1;
        let index = self.first_free;
        let Some(slot) = self.slots.get_mut(index as usize) else { return self.append(make()) };
        self.first_free = slot.next_free;
        slot.value = make();
        Id::new(index)
    }

    #[inline(never)]
    fn append(&mut self, value: T) -> Id<T> {
        self.slots.push(Slot { generation: 0, next_free: u32::MAX, value });
        Id::new(self.slots.len() as u32 - 1)
    }

    /// The value stays readable until the next `insert`.
    #[inline(always)]
    pub fn remove(&mut self, id: Id<T>) {
        let slot = &mut self.slots[id.0 as usize];
        slot.generation = slot.generation.wrapping_add(1);
        slot.next_free = std::mem::replace(&mut self.first_free, id.0);
        self.len -= 1;
    }

    /// Reads the part of the slot that lies outside its value.
    pub fn fetch(&self, id: Id<T>) -> u32 {
        self.slots[id.0 as usize].generation
    }

    /// Makes every earlier ticket stale.
    #[inline(always)]
    pub fn renew(&mut self, id: Id<T>) -> Ticket {
        let slot = &mut self.slots[id.0 as usize];
        slot.generation = slot.generation.wrapping_add(1);
        Ticket::new(id.0, slot.generation)
    }

    #[inline(always)]
    pub fn ticket(&self, id: Id<T>) -> Ticket {
        Ticket::new(id.0, self.slots[id.0 as usize].generation)
    }

    #[inline(always)]
    pub fn is_current(&self, ticket: Ticket) -> bool {
        self.slots[ticket.index() as usize].generation == ticket.generation()
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The most that it has held at once.
    pub fn most(&self) -> usize {
        self.slots.len()
    }

    /// Every slot, free ones included.
    pub fn ids(&self) -> impl Iterator<Item = Id<T>> + use<T> {
        (0..self.slots.len() as u32).map(Id::new)
    }
}

impl<T> Index<Id<T>> for Slab<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: Id<T>) -> &T {
        &self.slots[id.0 as usize].value
    }
}

impl<T> IndexMut<Id<T>> for Slab<T> {
    #[inline(always)]
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        &mut self.slots[id.0 as usize].value
    }
}
