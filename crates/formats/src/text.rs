//! Bytes to text, for every reader.

use std::borrow::Cow;

use retry_storm_engine::Problems;
pub(crate) use retry_storm_engine::{excerpt, shortened};

pub(crate) const MEGABYTE: usize = 1_000_000;

/// UTF-8, or UTF-16 with its byte-order mark. A byte that is neither becomes U+FFFD.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Without what copying from a web page or a chat adds: a code fence, and no-break spaces.
/// Lines keep their numbers.
pub(crate) fn unpasted(text: &str) -> Cow<'_, str> {
    let fenced = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let text = fenced.map_or(text, |inside| inside.trim_start_matches(char::is_alphanumeric));
    if text.contains('\u{a0}') { text.replace('\u{a0}', " ").into() } else { text.into() }
}

pub(crate) fn check_size(what: &str, bytes: usize, limit: usize) -> Result<(), Problems> {
    if bytes > limit {
        return Err(Problems::one("", format!("{what} may be at most {} MB", limit / MEGABYTE)));
    }
    Ok(())
}
