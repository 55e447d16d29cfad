//! Two counts over the recent past, kept in ten slots so that memory does not grow with traffic.

use crate::time::Time;

const SLOTS: usize = 10;

/// Which tenth of a window's length it is now. All instances share one, which saves each a division.
#[derive(Clone)]
pub struct Ticker {
    width: Time,
    ends: Time,
    tick: u64,
    /// The slot for this tick. Older ones follow it, round the ring.
    newest: usize,
    /// For a window that has been idle for so many ticks: a mask for each age of slot, twice round the ring.
    survivors: Box<[[u64; 2 * SLOTS]; SLOTS + 1]>,
}

impl Ticker {
    pub fn new(length: Time) -> Self {
        let survivors = Box::new(std::array::from_fn(|idle| {
            std::array::from_fn(|age| if age % SLOTS >= idle { u64::MAX } else { 0 })
        }));
        Self {
            width: Time((length.0 / SLOTS as u64).max(1)),
            ends: Time::ZERO,
            tick: 0,
            newest: 0,
            survivors,
        }
    }

    #[inline]
    pub fn at(&mut self, now: Time) -> &Self {
        if now >= self.ends {
            (self.tick, self.ends) = (now.0 / self.width.0, now.next_multiple_of(self.width));
            self.newest = SLOTS - 1 - (self.tick % SLOTS as u64) as usize;
        }
        self
    }

    /// With many instances this is unpredictable, so nothing branches on it.
    #[inline(always)]
    fn idle_since(&self, tick: u64) -> u64 {
        (self.tick - tick).min(SLOTS as u64)
    }
}

/// Many instances mean few calls each, and a window small enough that they all stay in the processor's cache.
#[derive(Clone)]
pub enum Window {
    /// Each count is a row of six-bit slots, newest lowest, as of `tick`.
    Sparse {
        tick: u32,
        rows: [u64; 2],
    },
    Dense(Box<Ring>),
}

const SLOT_BITS: u64 = 6;
const FULL_SLOT: u64 = (1 << SLOT_BITS) - 1;

impl Default for Window {
    fn default() -> Self {
        Self::Sparse { tick: 0, rows: [0; 2] }
    }
}

impl Window {
    /// Adds `counts`, and gives the totals over the window's length, less up to a tenth of it.
    #[inline(always)]
    pub fn add(&mut self, now: &Ticker, counts: [bool; 2]) -> [u32; 2] {
        let (tick, rows) = match self {
            Self::Dense(ring) => return ring.add(now, counts),
            Self::Sparse { tick, rows } => (tick, rows),
        };
        let shift = now.idle_since((*tick).into()) * SLOT_BITS;
        *rows = rows.map(|row| (row << shift) & ((1 << (SLOTS as u64 * SLOT_BITS)) - 1));
        if rows.iter().any(|row| row & FULL_SLOT == FULL_SLOT) || now.tick > u32::MAX.into() {
            let rows = *rows;
            return self.outgrow(rows, now, counts);
        }
        *tick = now.tick as u32;
        *rows = [0, 1].map(|which| rows[which] + u64::from(counts[which]));
        rows.map(sum_of_slots)
    }

    #[cold]
    fn outgrow(&mut self, rows: [u64; 2], now: &Ticker, counts: [bool; 2]) -> [u32; 2] {
        let mut ring = Ring { tick: now.tick, slots: [0; SLOTS] };
        for age in 0..SLOTS {
            let [first, second] = rows.map(|row| row >> (age as u64 * SLOT_BITS) & FULL_SLOT);
            ring.slots[(now.newest + age) % SLOTS] = first | second << 32;
        }
        let totals = ring.add(now, counts);
        *self = Self::Dense(Box::new(ring));
        totals
    }

    pub fn totals(&mut self, now: &Ticker) -> [u32; 2] {
        self.add(now, [false; 2])
    }

    /// As `Budget::fetch`.
    pub fn fetch(&self) -> u64 {
        match self {
            Self::Sparse { rows, .. } => rows[1],
            Self::Dense(ring) => ring.tick ^ ring.slots[SLOTS - 1],
        }
    }
}

/// Adds neighbours into five fields of twelve bits, which one multiplication sums.
#[inline(always)]
fn sum_of_slots(row: u64) -> u32 {
    const FIELDS: u64 = 0x001_001_001_001_001;
    let pairs = (row & (FULL_SLOT * FIELDS)) + (row >> SLOT_BITS & (FULL_SLOT * FIELDS));
    (pairs.wrapping_mul(FIELDS) >> 48) as u32 & 0xfff
}

#[derive(Clone)]
pub struct Ring {
    /// When it was last brought up to date.
    tick: u64,
    /// One count in each half.
    slots: [u64; SLOTS],
}

impl Ring {
    #[inline(always)]
    fn add(&mut self, now: &Ticker, counts: [bool; 2]) -> [u32; 2] {
        let idle = now.idle_since(std::mem::replace(&mut self.tick, now.tick)) as usize;
        let masks = &now.survivors[idle][SLOTS - now.newest..][..SLOTS];
        self.slots.iter_mut().zip(masks).for_each(|(slot, mask)| *slot &= mask);
        let added = u64::from(counts[0]) | u64::from(counts[1]) << 32;
        let totals = self.slots.iter().sum::<u64>() + added;
        self.slots[now.newest] += added;
        [totals as u32, (totals >> 32) as u32]
    }
}

#[test]
fn totals_are_those_of_the_last_ten_ticks() {
    let mut random = crate::random::Random::new(1, "test", "");
    // A window turns dense when a slot fills, or when its tick no longer fits.
    for (start, has_bursts) in [(0, true), (100 * u64::from(u32::MAX - 500), false)] {
        let (mut ticker, mut window) = (Ticker::new(Time(1_000)), Window::default());
        let (mut now, mut added) = (start, Vec::new());
        for call in 0..3_000 {
            let is_in_burst = has_bursts && call % 500 < call / 20;
            let longest_gap = 1 << random.below(12);
            now += if is_in_burst { 0 } else { u64::from(random.below(longest_gap)) };
            let counts = [random.below(8) > 0, random.below(2) > 0];
            added.push((now / 100, counts));
            let recent = || added.iter().filter(|(tick, _)| tick + 10 > now / 100);
            let expected = [0, 1].map(|which| recent().filter(|(_, counts)| counts[which]).count() as u32);
            assert_eq!(window.add(ticker.at(Time(now)), counts), expected);
        }
        assert!(matches!(window, Window::Dense(_)));
    }
}
