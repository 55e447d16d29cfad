//! Values that are worked out many at a time, before they are needed. A tight loop overlaps their slow
//! steps (a logarithm, a division, a read from memory), where the event loop would wait for each in turn.

const BATCH: usize = 64;

pub(crate) type Batch<T> = [T; BATCH];

#[derive(Clone)]
pub(crate) struct Ahead<T> {
    values: Batch<T>,
    used: usize,
}

impl<T: Copy + Default> Ahead<T> {
    pub fn new() -> Self {
        Self { values: [T::default(); BATCH], used: BATCH }
    }

    /// `refill` should call a function that is not inlined, to keep the event loop small.
    #[inline(always)]
    pub fn next(&mut self, refill: impl FnOnce(&mut Batch<T>)) -> T {
        if self.used >= BATCH {
            std::hint::cold_path();
            refill(&mut self.values);
            self.used = 0;
        }
        self.used += 1;
        self.values[(self.used - 1) % BATCH]
    }
}
