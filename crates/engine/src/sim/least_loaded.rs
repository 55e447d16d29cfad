//! Finds the least loaded of thousands of replicas. Ties go round in turn.

use super::tournament::Tournament;

/// Enough to count the attempts of any run.
const TURN_BITS: u32 = 31;

#[derive(Clone)]
pub(super) struct LeastLoaded {
    /// One number for each replica, which sorts by its load, then its last turn, then its index.
    ranks: Tournament<u64>,
    index_bits: u32,
    loads: Vec<u32>,
    last_turns: Vec<u32>,
    turns: u32,
    /// The replica whose rank is out of date. Changes come in twos and threes, and one replay serves them.
    changed: usize,
}

impl LeastLoaded {
    pub fn new(replicas: u32) -> Self {
        let count = replicas as usize;
        Self {
            ranks: Tournament::new(count, u64::MAX),
            index_bits: replicas.next_power_of_two().ilog2(),
            loads: vec![u32::MAX; count],
            last_turns: vec![0; count],
            turns: 0,
            changed: 0,
        }
    }

    /// `u32::MAX` takes a replica out of the running.
    #[inline(never)]
    pub fn set_load(&mut self, replica: u32, load: u32) {
        if self.changed != replica as usize {
            self.rerank();
        }
        (self.changed, self.loads[replica as usize]) = (replica as usize, load);
    }

    pub fn choose(&mut self) -> u32 {
        self.rerank();
        self.changed = (self.ranks.least() & ((1 << self.index_bits) - 1)) as usize;
        self.turns += 1;
        self.last_turns[self.changed] = self.turns;
        self.changed as u32
    }

    fn rerank(&mut self) {
        let (replica, most) = (self.changed, (u64::MAX >> (TURN_BITS + self.index_bits)) - 1);
        let load = u64::from(self.loads[replica]).min(most);
        let rank =
            (load << TURN_BITS | u64::from(self.last_turns[replica])) << self.index_bits | replica as u64;
        self.ranks.set(replica, if self.loads[replica] == u32::MAX { u64::MAX } else { rank });
    }
}
