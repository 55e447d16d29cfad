//! A priority queue for events whose delays vary.
//!
//! The next few sit in a short sorted list. The rest wait unsorted in pages, by the highest base-64
//! digit in which their time differs from the present, and a page is split when its turn comes. That
//! needs no tuning to the event rate, and an event moves only a few times however long the queue is.

use super::event::{Event, Key, Kind};
use crate::time::Time;

const DIGIT_BITS: u32 = 6;
const LEVELS: usize = 10;
/// A page with no more events than this is sorted whole.
const SORTABLE: usize = 24;
const LONGEST_LIST: usize = 48;
/// The records of this many events fit in the processor's cache.
const LOOK_AHEAD: usize = 1_024;

#[derive(Clone)]
pub(super) struct Calendar {
    /// Sorted with the next event last; every event before `horizon` is here.
    soon: Vec<Event>,
    horizon: Time,
    /// The start of the page turned last. No event is earlier.
    floor: Time,
    pages: Vec<Vec<Event>>,
    /// For each level, a bit for each page with events.
    filled: [u64; LEVELS],
    filed: usize,
    /// Pages that start before this have been shown to the look-ahead, as part of a larger one.
    shown_until: Time,
    /// The next event's key, or the start of the next page when that has yet to be turned.
    pub next: Key,
}

impl Calendar {
    pub fn new() -> Self {
        let pages = vec![Vec::new(); LEVELS << DIGIT_BITS];
        Self {
            soon: Vec::new(),
            horizon: Time::ZERO,
            floor: Time::ZERO,
            pages,
            filled: [0; LEVELS],
            filed: 0,
            shown_until: Time::ZERO,
            next: Key::LAST,
        }
    }

    pub fn len(&self) -> usize {
        self.soon.len() + self.filed
    }

    /// The event must be later than every one popped so far.
    #[inline(always)]
    pub fn push(&mut self, event: Event) {
        if event.key.time() < self.horizon && self.soon.len() < LONGEST_LIST {
            self.next = self.next.min(event.key);
            insert_sorted(&mut self.soon, event);
        } else {
            self.push_later(event);
        }
    }

    #[inline(never)]
    fn push_later(&mut self, event: Event) {
        if event.key.time() < self.horizon {
            self.spill();
        }
        let page_start = self.file(event);
        self.next = self.next.min(Key::new(page_start, Kind::Control));
    }

    /// The list has grown too long to keep sorted, so it goes back into finer pages.
    #[cold]
    fn spill(&mut self) {
        while let Some(event) = self.soon.pop() {
            self.file(event);
        }
        self.horizon = self.floor;
        self.find_next_page();
    }

    #[inline(always)]
    fn file(&mut self, event: Event) -> Time {
        let time = event.key.time().0;
        let level = ((time ^ self.floor.0) | 1).ilog2() / DIGIT_BITS;
        let leading = time >> (level * DIGIT_BITS);
        self.pages[(level << DIGIT_BITS) as usize + (leading & 63) as usize].push(event);
        self.filled[level as usize] |= 1 << (leading & 63);
        self.filed += 1;
        Time(leading << (level * DIGIT_BITS))
    }

    /// Call it only when `next` is the earliest thing in the run. `None` means that a page must be
    /// turned, after which something else may come first.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<Event> {
        let event = self.soon.pop()?;
        self.find_next();
        Some(event)
    }

    #[inline(always)]
    fn find_next(&mut self) {
        match self.soon.last() {
            Some(event) => self.next = event.key,
            None if self.filed == 0 => self.next = Key::LAST,
            None => self.find_next_page(),
        }
    }

    /// The level, digit and start of the earliest page with events.
    fn first_page(&self) -> Option<(u32, u32, Time)> {
        let level = self.filled.iter().position(|pages| *pages != 0)? as u32;
        let (digit, shift) = (self.filled[level as usize].trailing_zeros(), level * DIGIT_BITS);
        Some((level, digit, Time((self.floor.0 >> shift & !63 | u64::from(digit)) << shift)))
    }

    #[inline(never)]
    fn find_next_page(&mut self) {
        self.next = self.first_page().map_or(Key::LAST, |(_, _, start)| Key::new(start, Kind::Control));
    }

    /// The events of the page that is turned next, unless they are too many or were given before.
    pub fn unseen_page(&mut self) -> &[Event] {
        let Some((level, digit, start)) = self.first_page() else { return &[] };
        let page = &self.pages[((level << DIGIT_BITS) + digit) as usize];
        if start < self.shown_until || page.len() > LOOK_AHEAD {
            return &[];
        }
        self.shown_until = Time(start.0 + (1 << (level * DIGIT_BITS)));
        page
    }

    #[inline(never)]
    pub fn turn_page(&mut self) {
        let Some((level, digit, start)) = self.first_page() else { return };
        let (row, width) = ((level << DIGIT_BITS) as usize, 1 << (level * DIGIT_BITS));
        let page = &self.pages[row + digit as usize];
        (self.floor, self.horizon) = (start, Time(start.0 + width));
        if page.len() <= SORTABLE {
            let last_digit = self.sort_small_pages(level as usize);
            self.horizon = Time(start.0 + width * u64::from(last_digit - digit + 1));
            return self.find_next();
        }
        let mut page = std::mem::take(&mut self.pages[row + digit as usize]);
        self.filled[level as usize] &= !(1 << digit);
        self.filed -= page.len();
        if level == 0 {
            // All are at one instant, and differ only in kind.
            while let Some(last) = page.iter().map(|event| event.key).max() {
                self.soon.extend(page.iter().rev().filter(|event| event.key == last));
                page.retain(|event| event.key != last);
            }
        } else {
            self.horizon = start;
            page.iter().for_each(|event| _ = self.file(*event));
        }
        // Each large page in turn can hold the whole backlog, so keeping them would multiply memory.
        if page.capacity() <= 4096 {
            page.clear();
            self.pages[row + digit as usize] = page;
        }
        self.find_next();
    }

    /// Moves as many of a level's first pages into the list as it can take, and gives the last one's digit.
    fn sort_small_pages(&mut self, level: usize) -> u32 {
        let pages = &mut self.pages[level << DIGIT_BITS..][..64];
        let (mut left, mut count) = (self.filled[level], 0);
        while let Some(page) =
            pages.get(left.trailing_zeros() as usize).filter(|page| count + page.len() <= SORTABLE)
        {
            (left, count) = (left & (left - 1), count + page.len());
        }
        let mut taken = std::mem::replace(&mut self.filled[level], left) & !left;
        let last_digit = taken.ilog2();
        self.filed -= count;
        // Latest first, so that no page's events move past another's.
        while let Some(digit) = taken.checked_ilog2() {
            pages[digit as usize].iter().for_each(|event| insert_sorted(&mut self.soon, *event));
            pages[digit as usize].clear();
            taken ^= 1 << digit;
        }
        last_digit
    }

    pub fn retain(&mut self, keep: &impl Fn(&Event) -> bool) {
        self.pages.iter_mut().for_each(|page| page.retain(keep));
        self.filed = self.pages.iter().map(Vec::len).sum();
    }
}

/// Among equal keys the earlier insertion stays nearer the end, and so comes out first.
#[inline(always)]
fn insert_sorted(list: &mut Vec<Event>, event: Event) {
    list.push(event);
    let list = list.as_mut_slice();
    let mut place = list.len() - 1;
    while place > 0 && list[place - 1].key <= event.key {
        list[place] = list[place - 1];
        place -= 1;
    }
    list[place] = event;
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::collections::BinaryHeap;

    use super::*;
    use crate::random::Random;
    use crate::sim::slab::Ticket;

    #[test]
    fn pops_in_the_same_order_as_a_heap_with_ties_by_insertion() {
        for (seed, widest_bits) in [(1, 2), (2, 8), (3, 20), (4, 31)] {
            let mut random = Random::new(seed, "test", "");
            let (mut calendar, mut heap, mut now) = (Calendar::new(), BinaryHeap::new(), Time::ZERO);
            for index in 0..200_000 {
                let push_share = if index / 20_000 % 2 == 0 { 0.6 } else { 0.35 };
                if heap.is_empty() || random.unit() < push_share {
                    let bits = random.below(widest_bits + 1);
                    let kind = [Kind::Reply, Kind::Timeout][random.below(2) as usize];
                    let key = Key::new(now + Time(1 + u64::from(random.below(1 << bits))), kind);
                    calendar.push(Event { key, ticket: Ticket::new(index, 0) });
                    heap.push(Reverse((key, index)));
                } else {
                    let event = loop {
                        match calendar.pop() {
                            Some(event) => break event,
                            None => calendar.turn_page(),
                        }
                    };
                    assert_eq!(Some(Reverse((event.key, event.ticket.index()))), heap.pop());
                    now = event.key.time();
                }
            }
        }
    }
}
