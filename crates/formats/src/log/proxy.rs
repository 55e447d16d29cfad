//! The proxy's JSON lines. Its URL and summary may be among them, when its output was saved whole.

use retry_storm_analysis::audit::{Attempt, LOG_VERSION};
use retry_storm_engine::Problems;

use super::{Runs, check_time, lines, refuse};
use crate::text::shortened;

/// The first line of a run holds its faults, of which there may be a thousand.
const LONGEST_LINE: usize = 500_000;

pub(super) fn is_entry(line: &str) -> bool {
    line.starts_with('{') && line.contains("\"request_hash\"")
}

#[derive(serde::Deserialize)]
struct Versioned {
    version: u32,
}

pub(super) fn read(text: &str, runs: &mut Runs) -> Result<(), Problems> {
    let mut entries = lines(text).filter(|(_, line)| line.starts_with('{')).peekable();
    while let Some((number, line)) = entries.next() {
        if line.len() > LONGEST_LINE {
            return Err(refuse(
                number,
                format!("is over {LONGEST_LINE} bytes, so the proxy did not write it"),
            ));
        }
        let attempt = match serde_json::from_str::<Attempt>(line) {
            Ok(attempt) if attempt.version <= LOG_VERSION => attempt,
            Err(error) if error.is_eof() && entries.peek().is_none() => {
                runs.current.notes.push(format!("Line {number} is cut short, and was left out."));
                break;
            }
            Err(error) if !is_newer(line) => {
                let cause = shortened(error.to_string().split(" at line").next().unwrap_or_default(), 200);
                return Err(refuse(number, format!("is not a line of the proxy's log: {cause}")));
            }
            _ => return Err(refuse(number, "comes from a newer release; update the lab")),
        };
        check_time(number, "at_s", attempt.at_s)?;
        check_time(number, "latency_s", attempt.latency_s)?;
        if attempt.retry_after_s.is_some_and(|wait_s| wait_s < 0.0) {
            return Err(refuse(number, "retry_after_s cannot be negative"));
        }
        if attempt.setup.is_some() {
            runs.start_another();
        }
        runs.count_attempt(number)?;
        runs.current.attempts.push(attempt);
    }
    Ok(())
}

fn is_newer(line: &str) -> bool {
    serde_json::from_str::<Versioned>(line).is_ok_and(|line| line.version > LOG_VERSION)
}
