//! Reads the proxy's log, or the lines that a client prints, into attempts to audit.

mod client;
mod proxy;

use retry_storm_analysis::audit::Log;
use retry_storm_engine::Problems;

use crate::text::{MEGABYTE, check_size, decode};

pub const LARGEST_BYTES: usize = 150 * MEGABYTE;
pub const MOST_ATTEMPTS: usize = 500_000;
/// About eleven days.
const LONGEST_S: f64 = 1e6;

/// A file can hold several runs of the proxy, or several modes of a client. `run` counts from 1,
/// and the default is the last.
pub fn read(bytes: &[u8], run: Option<usize>) -> Result<Log, Problems> {
    check_size("a log", bytes.len(), LARGEST_BYTES)?;
    let text = decode(bytes);
    let mut runs = Runs { wanted: run, ..Runs::default() };
    if lines(&text).any(|(_, line)| proxy::is_entry(line)) {
        proxy::read(&text, &mut runs)?;
    } else {
        client::read(&text, &mut runs)?;
    }
    runs.finish()
}

/// Whether a file is a log rather than a scenario or a config, judged by its start.
pub fn is_log(bytes: &[u8]) -> bool {
    let start = decode(&bytes[..bytes.len().min(20_000)]);
    lines(&start).any(|(_, line)| proxy::is_entry(line) || client::is_attempt(line))
}

/// Each line that is not blank, with its number. A lone CR ends a line too.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    // Joining files leaves a byte-order mark in the middle.
    let trimmed =
        lines.map(|line| line.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}'));
    (1..).zip(trimmed).filter(|(_, line)| !line.is_empty())
}

fn refuse(line: usize, message: impl std::fmt::Display) -> Problems {
    Problems::one(format!("line {line}"), message.to_string())
}

fn check_time(line: usize, what: &str, seconds: f64) -> Result<f64, Problems> {
    if !(0.0..=LONGEST_S).contains(&seconds) {
        return Err(refuse(line, format!("{what} must be from 0 to {LONGEST_S} seconds")));
    }
    Ok(seconds)
}

/// Only the run that is wanted is kept, since each run's setup can be large.
#[derive(Default)]
struct Runs {
    wanted: Option<usize>,
    ended: usize,
    kept: Log,
    current: Log,
    attempts: usize,
}

impl Runs {
    fn start_another(&mut self) {
        if self.current.attempts.is_empty() {
            return;
        }
        self.ended += 1;
        let log = std::mem::take(&mut self.current);
        if self.wanted.is_none_or(|wanted| wanted == self.ended) {
            self.kept = log;
        }
    }

    fn count_attempt(&mut self, line: usize) -> Result<(), Problems> {
        self.attempts += 1;
        if self.attempts > MOST_ATTEMPTS {
            return Err(refuse(
                line,
                format!("a log may hold at most {MOST_ATTEMPTS} attempts; audit a part of it"),
            ));
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Log, Problems> {
        self.start_another();
        let (count, chosen) = (self.ended, self.wanted.unwrap_or(self.ended));
        if count == 0 {
            return Err(Problems::one(
                "",
                "found no attempts; expected the proxy's JSON lines, or lines such as \
                 `attempt=1 status=429 latency=0.01s` and `sleeping 1.42s`",
            ));
        }
        if !(1..=count).contains(&chosen) {
            return Err(Problems::one("run", format!("must be from 1 to the {count} that the log holds")));
        }
        let mut log = self.kept;
        if count > 1 {
            log.notes.push(format!("The log holds {count} runs, and this is run {chosen}."));
        }
        // The end of a longer log starts at 0 too, but then no longer lines up with the proxy's faults.
        let first_s = log.attempts.iter().map(|attempt| attempt.at_s).fold(f64::INFINITY, f64::min);
        if log.attempts.iter().any(|attempt| attempt.at_s - first_s > LONGEST_S) {
            return Err(Problems::one("", format!("a run may last at most {LONGEST_S} seconds")));
        }
        for attempt in log.attempts.iter_mut().filter(|_| first_s > 0.0) {
            (attempt.at_s, attempt.setup) =
                (attempt.at_s - first_s, attempt.setup.take().filter(|_| first_s < 0.1));
        }
        Ok(log)
    }
}
