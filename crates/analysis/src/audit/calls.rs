//! Sorts attempts into calls. A server sees only attempts, so this also says how sure it is.

use std::collections::{BTreeMap, VecDeque};

use super::log::Attempt;

/// The attempts of one pass through the innermost retry loop. Never empty.
pub(super) type Round<'a> = Vec<&'a Attempt>;

/// One thing that the program asked for. It has several rounds if an outer layer retried.
pub(super) struct Call<'a> {
    pub rounds: Vec<Round<'a>>,
}

answer! {
    /// How well calls could be told apart. Later ones are worse.
    #[derive(Copy, Eq, PartialOrd, Ord)]
    #[serde(rename_all = "snake_case")]
    pub enum CallCertainty {
        /// By an id, a key or a retry counter.
        Exact,
        /// Counters give the number of calls, but identical ones overlapped, so single waits are estimates.
        Counted,
        /// A request that was repeated after a failure is taken for a retry.
        Assumed,
        /// Identical requests from what may be many callers carried nothing to tell them apart.
        Unknown,
    }
}

pub(super) struct Calls<'a> {
    pub known: Vec<Call<'a>>,
    /// Attempts that belong to no known call.
    pub unsorted: Vec<&'a Attempt>,
    pub certainty: CallCertainty,
    /// Identical calls followed each other's failures, and were taken for separate ones.
    pub may_hide_a_layer: bool,
}

/// Closer together than this, two attempts may as well have been sent at once.
const AT_ONCE_S: f64 = 0.05;
/// The largest bounded default among the profiles.
const MOST_USUAL_ATTEMPTS: usize = 11;

impl<'a> Call<'a> {
    pub fn attempts(&self) -> impl Iterator<Item = &'a Attempt> {
        self.rounds.iter().flatten().copied()
    }

    /// Each retry, with the attempt before it.
    pub fn retries(&self) -> impl Iterator<Item = (&'a Attempt, &'a Attempt)> {
        self.attempts().zip(self.attempts().skip(1))
    }

    pub fn first(&self) -> &'a Attempt {
        self.rounds[0][0]
    }

    pub fn last(&self) -> &'a Attempt {
        last_of(&self.rounds[self.rounds.len() - 1])
    }
}

pub(super) fn last_of<'a>(round: &[&'a Attempt]) -> &'a Attempt {
    round[round.len() - 1]
}

fn label(attempt: &Attempt) -> Option<&str> {
    attempt.call_hash.as_deref().or(attempt.idempotency_key_hash.as_deref())
}

impl<'a> Calls<'a> {
    /// `attempts` are in order of arrival.
    pub fn of(attempts: &[&'a Attempt]) -> Self {
        let mut alike: BTreeMap<(bool, &str), Vec<&Attempt>> = BTreeMap::new();
        for attempt in attempts {
            let name = label(attempt).map_or((false, attempt.request_hash.as_str()), |label| (true, label));
            alike.entry(name).or_default().push(attempt);
        }
        let mut calls = Self {
            known: Vec::new(),
            unsorted: Vec::new(),
            certainty: CallCertainty::Exact,
            may_hide_a_layer: false,
        };
        let mut same_request: BTreeMap<&str, Vec<Round>> = BTreeMap::new();
        for round in alike.into_values().flat_map(|group| calls.rounds(group)) {
            same_request.entry(&round[0].request_hash).or_default().push(round);
        }
        same_request.into_values().for_each(|rounds| calls.chain(rounds));
        calls.known.sort_by(|one, other| one.first().at_s.total_cmp(&other.first().at_s));
        calls
    }

    fn doubt(&mut self, certainty: CallCertainty) {
        self.certainty = self.certainty.max(certainty);
    }

    fn rounds(&mut self, group: Vec<&'a Attempt>) -> Vec<Round<'a>> {
        if group.iter().all(|attempt| attempt.retry_count.is_some()) {
            return self.rounds_by_counter(&group);
        }
        let is_one_call = label(group[0]).is_some() && group.iter().rev().skip(1).all(|one| !one.succeeded());
        if !is_one_call && group.iter().rev().skip(1).any(|attempt| !attempt.succeeded()) {
            if may_be_many_callers(&group) {
                self.doubt(CallCertainty::Unknown);
                self.unsorted.extend(group);
                return Vec::new();
            }
            self.doubt(CallCertainty::Assumed);
        }
        group.split_inclusive(|attempt| attempt.succeeded()).map(<[_]>::to_vec).collect()
    }

    /// A retry goes to the call that has waited longest, which can only understate how early retries were.
    fn rounds_by_counter(&mut self, group: &[&'a Attempt]) -> Vec<Round<'a>> {
        let mut rounds: Vec<Round> = Vec::new();
        let mut waiting: BTreeMap<u32, VecDeque<usize>> = BTreeMap::new();
        for attempt in group {
            let count = attempt.retry_count.unwrap_or(0);
            let candidates = waiting.entry(count).or_default();
            if candidates.len() > 1 {
                self.doubt(CallCertainty::Counted);
            }
            let index = candidates.pop_front().unwrap_or(rounds.len());
            rounds.resize(rounds.len().max(index + 1), Vec::new());
            rounds[index].push(attempt);
            if !attempt.succeeded() {
                waiting.entry(count.saturating_add(1)).or_default().push_back(index);
            }
        }
        rounds
    }

    /// Rounds of one request are one call if each follows the failure of the last.
    fn chain(&mut self, mut rounds: Vec<Round<'a>>) {
        rounds.sort_by(|one, other| one[0].at_s.total_cmp(&other[0].at_s));
        let follows = |pair: &[Round]| {
            let before = last_of(&pair[0]);
            !before.succeeded() && before.at_s <= pair[1][0].at_s
        };
        // Calls that started together and were never retried follow each other too.
        let is_burst = rounds.len() > 1
            && rounds.iter().all(|round| round.len() == 1)
            && may_be_many_callers(&rounds.concat());
        let in_turn = !is_burst && rounds.windows(2).all(follows);
        // An outer layer's rounds are all alike, and it makes few unless it goes on until one succeeds.
        let last = &rounds[rounds.len() - 1];
        let is_like_a_layer = rounds[..rounds.len() - 1].iter().all(|round| round.len() == rounds[0].len())
            && (rounds.len() <= MOST_USUAL_ATTEMPTS || last_of(last).succeeded());
        if in_turn && !is_like_a_layer {
            self.may_hide_a_layer = true;
            self.doubt(CallCertainty::Assumed);
        }
        if !(in_turn && is_like_a_layer) {
            return self.known.extend(rounds.into_iter().map(|round| Call { rounds: split_sawtooth(round) }));
        }
        if rounds.windows(2).any(|pair| label(pair[0][0]).is_none() || label(pair[0][0]) != label(pair[1][0]))
        {
            self.doubt(CallCertainty::Assumed);
        }
        // One loop that makes a new key for each attempt is not two layers.
        let is_one_loop = rounds.len() == 1 || rounds.iter().all(|round| round.len() == 1);
        self.known.push(Call { rounds: if is_one_loop { split_sawtooth(rounds.concat()) } else { rounds } });
    }
}

/// Whether identical attempts with no label look like more than one caller's.
fn may_be_many_callers(group: &[&Attempt]) -> bool {
    if group.iter().all(|attempt| attempt.connection == group[0].connection) {
        return false;
    }
    let failed = group.windows(2).filter(|pair| !pair[0].succeeded());
    let gaps: Vec<f64> = failed.map(|pair| pair[1].at_s - pair[0].end_s()).collect();
    let (shortest, longest) = super::extremes(gaps.iter().copied());
    let returns_to_a_connection = group.windows(2).any(|pair| pair[1].connection < pair[0].connection);
    returns_to_a_connection
        || shortest < -AT_ONCE_S
        || gaps.iter().filter(|gap| **gap < AT_ONCE_S).count() > 1
        || group.iter().filter(|attempt| attempt.succeeded()).count() > 1
        // Few clients make this many attempts, and those that do keep a steady pace.
        || (gaps.len() > 20 && longest > 2.0 * shortest)
}

/// Waits that grow, drop back and grow alike again are an inner loop that an outer one restarts.
fn split_sawtooth(round: Round<'_>) -> Vec<Round<'_>> {
    let waits: Vec<f64> = round.windows(2).map(|pair| pair[0].wait_s(pair[1])).collect();
    let is_alike = |one: f64, other: f64| (one - other).abs() <= AT_ONCE_S.max(0.3 * one.max(other));
    let repeats_every = |size: &usize| {
        round.len() >= 2 * size
            && waits[size - 2] > (1.45 * waits[0]).max(waits[0] + AT_ONCE_S)
            && waits
                .chunks(*size)
                .all(|chunk| chunk.iter().zip(&waits[..size - 1]).all(|(a, b)| is_alike(*a, *b)))
    };
    match (3..=MOST_USUAL_ATTEMPTS).find(repeats_every).filter(|_| round[0].retry_count.is_none()) {
        Some(size) => round.chunks(size).map(<[_]>::to_vec).collect(),
        None => vec![round],
    }
}
