//! Everything that is due to happen. Events with a constant delay are already in order, so they
//! go in plain queues ("lanes"); only the rest need the calendar.

use std::collections::VecDeque;

use super::calendar::Calendar;
use super::event::{Event, Key, Kind};
use super::slab::Ticket;
use crate::time::Time;

/// Each pop looks at every lane, so further constant delays use the calendar.
const LANES: usize = 8;

/// A constant delay for one kind of event.
#[derive(Clone, Copy)]
pub(super) struct Delay {
    pub time: Time,
    kind: Kind,
    lane: u8,
}

impl Delay {
    /// For one that is too rare to be worth a lane.
    pub fn without_lane(time: Time, kind: Kind) -> Self {
        Self { time, kind, lane: u8::MAX }
    }
}

pub(super) enum Next {
    Arrival,
    Control,
    Event(Event),
    /// The calendar must turn a page before it can tell.
    Page,
}

#[derive(Clone)]
pub(super) struct Agenda {
    pub now: Time,
    /// Events with no delay, which go before anything else.
    instant: VecDeque<Event>,
    delays: Vec<Delay>,
    lanes: [VecDeque<Event>; LANES],
    lane_heads: [Key; LANES],
    first_lane: usize,
    /// The lane popped last.
    last_lane: usize,
    first_in_lanes: Key,
    pub calendar: Calendar,
    /// The next control point and the next open arrival are each one number, which their owners set.
    pub control: Key,
    pub arrival: Key,
    sweep_at: usize,
}

impl Agenda {
    pub fn new() -> Self {
        Self {
            now: Time::ZERO,
            instant: VecDeque::new(),
            delays: Vec::new(),
            lanes: Default::default(),
            lane_heads: [Key::LAST; LANES],
            first_lane: 0,
            last_lane: 0,
            first_in_lanes: Key::LAST,
            calendar: Calendar::new(),
            control: Key::new(Time::ZERO, Kind::Control),
            arrival: Key::LAST,
            sweep_at: 0,
        }
    }

    pub fn delay(&mut self, time: Time, kind: Kind) -> Delay {
        if let Some(shared) = self.delays.iter().find(|delay| delay.time == time && delay.kind == kind) {
            return *shared;
        }
        if time == Time::ZERO || time == Time::NEVER || self.delays.len() == LANES {
            return Delay::without_lane(time, kind);
        }
        let delay = Delay { time, kind, lane: self.delays.len() as u8 };
        self.delays.push(delay);
        delay
    }

    #[inline(always)]
    pub fn after(&mut self, delay: Delay, ticket: Ticket) {
        let lane = usize::from(delay.lane);
        if lane >= LANES {
            return self.after_any(delay.time, delay.kind, ticket);
        }
        let key = Key::new(self.now + delay.time, delay.kind);
        self.lanes[lane].push_back(Event { key, ticket });
        if key < self.lane_heads[lane] {
            self.lane_heads[lane] = key;
            if key < self.first_in_lanes {
                (self.first_in_lanes, self.first_lane) = (key, lane);
            }
        }
    }

    /// For a delay that varies.
    #[inline(never)]
    pub fn after_any(&mut self, delay: Time, kind: Kind, ticket: Ticket) {
        self.after_any_inlined(delay, kind, ticket);
    }

    /// For the commonest callers only, since the event loop is compiled faster the smaller it is.
    #[inline(always)]
    pub fn after_any_inlined(&mut self, delay: Time, kind: Kind, ticket: Ticket) {
        let due = self.now + delay;
        let event = Event { key: Key::new(due, kind), ticket };
        if delay == Time::ZERO {
            self.instant.push_back(event);
        } else if due < Time::NEVER {
            self.calendar.push(event);
        }
    }

    /// For the first events of a run. Those at time zero queue like any others, behind each other's effects.
    pub fn at_start(&mut self, time: Time, kind: Kind, ticket: Ticket) {
        self.calendar.push(Event { key: Key::new(time, kind), ticket });
    }

    /// Moves the clock to the next event.
    #[inline(always)]
    pub fn pop(&mut self) -> Next {
        if let Some(event) = self.instant.pop_front() {
            return Next::Event(event);
        }
        let timed = self.control.min(self.first_in_lanes);
        if self.arrival < timed.min(self.calendar.next) {
            self.now = self.arrival.time();
            return Next::Arrival;
        }
        let event = if self.calendar.next < timed {
            let Some(event) = self.calendar.pop() else { return Next::Page };
            event
        } else if self.control == timed {
            self.now = timed.time();
            return Next::Control;
        } else {
            self.last_lane = self.first_lane % LANES;
            let event = self.lanes[self.last_lane].pop_front().expect("a lane with a head has an event");
            self.note_new_head(self.last_lane);
            event
        };
        self.now = event.key.time();
        Next::Event(event)
    }

    /// Call it after a dead timer, which in a lane is usually followed by many more.
    pub fn skip_dead(&mut self, is_live: impl Fn(&Event) -> bool) {
        while self.lanes[self.last_lane].pop_front_if(|next| !is_live(next)).is_some() {}
        self.note_new_head(self.last_lane);
    }

    #[inline(always)]
    fn note_new_head(&mut self, lane: usize) {
        self.lane_heads[lane] = self.lanes[lane].front().map_or(Key::LAST, |next| next.key);
        self.find_first_lane();
    }

    #[inline(always)]
    fn find_first_lane(&mut self) {
        let earlier = |(first, key): (usize, Key), lane: usize| {
            if self.lane_heads[lane] < key { (lane, self.lane_heads[lane]) } else { (first, key) }
        };
        // Most runs have a lane for replies and one for timeouts, and no more.
        let mut best = earlier((0, self.lane_heads[0]), 1);
        if self.delays.len() > 2 {
            best = earlier(earlier(best, 2), 3);
            if self.delays.len() > 4 {
                best = (4..LANES).fold(best, earlier);
            }
        }
        let (first, key) = best;
        (self.first_lane, self.first_in_lanes) = (first, key);
    }

    /// No event but a control point comes before this.
    pub fn quiet_until(&self) -> Time {
        let next = self.arrival.min(self.first_in_lanes).min(self.calendar.next).time();
        if self.instant.is_empty() { next.clamp(self.now, Time::NEVER) } else { self.now }
    }

    /// Drops dead timers once they could outnumber live events, so that a ten-minute timeout on
    /// quick requests costs no memory. Lanes keep their heads, and so the order of events is unchanged.
    #[inline(never)]
    pub fn sweep(&mut self, is_live: impl Fn(&Event) -> bool) {
        if self.len() < self.sweep_at {
            return;
        }
        for lane in &mut self.lanes {
            let mut is_head = true;
            lane.retain(|event| std::mem::take(&mut is_head) || is_live(event));
        }
        self.calendar.retain(&is_live);
        self.sweep_at = 2 * self.len() + 20_000;
    }

    fn len(&self) -> usize {
        self.calendar.len() + self.lanes.iter().map(VecDeque::len).sum::<usize>()
    }
}
