//! What a hand-written retry loop prints, and `drill` too:
//!
//! ```text
//! attempt=1 status=429 latency=0.01s
//!   sleeping 1.42s
//! mode=backoff success=False total_time=32.23s
//! ```
//!
//! Such lines have no clock, so times are the sum of the latencies and sleeps.

use std::collections::BTreeMap;

use retry_storm_analysis::audit::{Attempt, Ending, LOG_VERSION};
use retry_storm_engine::Problems;

use super::{Runs, check_time, lines, refuse};
use crate::text::excerpt;

/// What a line says is at its start; past this is a body or a stack trace.
const LONGEST_LINE: usize = 1000;

/// A line's words, in lower case. `attempt=1`, `attempt: 1` and `"attempt": 1` all give two.
struct Words(Vec<String>);

impl Words {
    fn of(line: &str) -> Self {
        let line = line[..line.floor_char_boundary(LONGEST_LINE)].to_lowercase();
        let words = line.split(|letter: char| letter.is_whitespace() || "=:;|\"'()[]{}".contains(letter));
        let words = words.map(|word| word.trim_matches(',').trim_end_matches(['.', '…']));
        Self(words.filter(|word| !word.is_empty()).map(String::from).collect())
    }

    /// The words after the first of `keys` that has any.
    fn after(&self, keys: &[&str]) -> Option<&[String]> {
        let at = |key: &&str| self.0.iter().position(|word| word == key).map(|index| &self.0[index + 1..]);
        keys.iter().filter_map(at).find(|rest| !rest.is_empty())
    }

    fn value(&self, keys: &[&str]) -> Option<&str> {
        self.after(keys).map(|rest| rest[0].as_str())
    }

    /// `3` or `3/5`.
    fn attempt(&self) -> Option<u32> {
        self.value(&["status", "status_code", "error"])?;
        self.value(&["attempt"])?.trim_start_matches('#').split('/').next()?.parse().ok()
    }

    /// Seconds, unless the value or the next word is in `ms`. With one comma, it is the decimal point.
    fn seconds(&self, line: usize, keys: &[&str]) -> Result<Option<f64>, Problems> {
        let Some(rest) = self.after(keys) else { return Ok(None) };
        let rest =
            if rest.len() > 1 && ["for", "in"].contains(&rest[0].as_str()) { &rest[1..] } else { rest };
        if !rest[0].contains(|letter: char| letter.is_ascii_digit()) {
            return Ok(None);
        }
        let digits = rest[0].trim_end_matches(char::is_alphabetic);
        let unit = Some(&rest[0][digits.len()..]).filter(|unit| !unit.is_empty());
        let scale = match unit.or(rest.get(1).map(String::as_str)) {
            // `1,420ms` has a thousands mark.
            Some("ms" | "milliseconds") if digits.contains(',') => None,
            Some("ms" | "milliseconds") => Some(1e-3),
            Some("m" | "min" | "minutes") => Some(60.0),
            _ => unit.is_none_or(|unit| unit.starts_with('s')).then_some(1.0),
        };
        let seconds =
            digits.replace(',', ".").parse::<f64>().ok().zip(scale).map(|(number, scale)| number * scale);
        let advice = || {
            refuse(line, format!("cannot read \"{}\" as a time such as 1.42s or 250ms", excerpt(&rest[0])))
        };
        check_time(line, keys[0], seconds.ok_or_else(advice)?).map(Some)
    }
}

pub(super) fn is_attempt(line: &str) -> bool {
    Words::of(line).attempt().is_some() && line.contains("ttempt=")
}

#[derive(Default)]
struct Reader {
    /// Attempts since the last summary line, whose `mode` says which run they belong to.
    pending: Vec<Attempt>,
    /// Each call's latest attempt in `pending`. Lines that name no call share one entry.
    latest: BTreeMap<String, usize>,
    /// Where the last summary line left the clock.
    ended_s: f64,
    summaries: usize,
    mode: Option<String>,
}

pub(super) fn read(text: &str, runs: &mut Runs) -> Result<(), Problems> {
    let mut reader = Reader::default();
    for (number, line) in lines(text) {
        let words = Words::of(line);
        let call =
            words.value(&["call", "call_id"]).filter(|_| line.contains("call=") || line.contains("call_id"));
        if let Some(attempt) = words.attempt() {
            runs.count_attempt(number)?;
            reader.add_attempt(number, &words, attempt, call)?;
        }
        if let Some(index) = reader.latest.get(call.unwrap_or_default())
            && let Some(slept_s) = words.seconds(number, &["sleeping", "sleep", "waiting", "retrying"])?
        {
            let slept = reader.pending[*index].slept_s.get_or_insert(0.0);
            *slept = check_time(number, "the sleep", *slept + slept_s)?;
        }
        if words.value(&["total_time"]).is_some() {
            reader.close(words.value(&["mode"]), runs);
        }
    }
    let mode = reader.mode.clone();
    reader.close(mode.as_deref(), runs);
    Ok(())
}

fn next_start_s(attempt: &Attempt) -> f64 {
    attempt.at_s + attempt.latency_s + attempt.slept_s.unwrap_or(0.0)
}

impl Reader {
    fn add_attempt(
        &mut self,
        line: usize,
        words: &Words,
        number: u32,
        call: Option<&str>,
    ) -> Result<(), Problems> {
        let told = words.value(&["status", "status_code", "error"]).unwrap_or_default();
        let (status, result) = match told.parse::<u16>() {
            Ok(status @ 100..600) => (Some(status), Ending::Answered),
            Ok(0) => (None, Ending::Refused),
            _ if told.starts_with(|letter: char| !letter.is_alphabetic()) => {
                return Err(refuse(line, format!("\"{}\" is not an HTTP status", excerpt(told))));
            }
            _ if ["ok", "success"].contains(&told) => (Some(200), Ending::Answered),
            _ if told.contains("time") => (None, Ending::ClientLeft),
            _ => (None, Ending::Refused),
        };
        let before = self.latest.insert(call.unwrap_or_default().into(), self.pending.len());
        let summed_s = before.map_or(0.0, |index| next_start_s(&self.pending[index]));
        let stated_s = if words.value(&["at"]).is_some_and(|at| at.ends_with('s')) {
            words.seconds(line, &["at"])?
        } else {
            None
        };
        self.pending.push(Attempt {
            version: LOG_VERSION,
            at_s: check_time(line, "the time so far", stated_s.unwrap_or(summed_s))?,
            method: words.value(&["method"]).map(str::to_uppercase),
            status,
            result,
            latency_s: words.seconds(line, &["latency", "took"])?.unwrap_or(0.0),
            retry_after_s: words.seconds(line, &["retry_after", "retry-after"])?,
            request_hash: format!("{} {}", self.summaries, call.unwrap_or_default()),
            call_hash: call.map(|call| format!("{} {call}", self.summaries)),
            retry_count: Some(number),
            ..Attempt::default()
        });
        Ok(())
    }

    /// A summary line ends the calls before it. Another `mode` is another policy, so another run.
    fn close(&mut self, mode: Option<&str>, runs: &mut Runs) {
        if self.pending.is_empty() {
            return;
        }
        if mode != self.mode.as_deref() {
            runs.start_another();
            (self.mode, self.ended_s) = (mode.map(String::from), 0.0);
        }
        // Loops count from 0 or from 1.
        let first = u32::from(self.pending.iter().all(|attempt| attempt.retry_count > Some(0)));
        let started_s = self.ended_s;
        for mut attempt in self.pending.drain(..) {
            attempt.at_s += started_s;
            attempt.retry_count = attempt.retry_count.map(|number| number - first);
            self.ended_s = self.ended_s.max(next_start_s(&attempt));
            runs.current.attempts.push(attempt);
        }
        self.latest.clear();
        self.summaries += 1;
    }
}
