//! A scenario as people save it: JSON or YAML, UTF-8 or UTF-16, with any line ending.

use retry_storm_engine::{Document, Problems};

use crate::text::{self, MEGABYTE};
pub use crate::tree::read_json;
use crate::{link, tree};

/// A host need read no more than one byte past this.
pub const LARGEST_BYTES: usize = 16 * MEGABYTE;

/// Reads the file without validating it, so that `--set` can still change it.
pub fn read(bytes: &[u8]) -> Result<Document, Problems> {
    text::check_size("a scenario file", bytes.len(), LARGEST_BYTES)?;
    let text = text::decode(bytes);
    if let Some(index) = text.lines().position(|line| line.contains(['\u{fffd}', '\0'])) {
        return Err(Problems::one("", format!("line {} is not UTF-8; save the file as UTF-8", index + 1)));
    }
    let mut documents = tree::read(&text::unpasted(&text))?;
    match documents.len() {
        0 => Err(Problems::one("", "the file is empty")),
        1 => Ok(Document(documents.remove(0))),
        count => Err(Problems::one("", format!("holds {count} YAML documents, and a scenario is one"))),
    }
}

/// One of these keys is in every scenario or policy, even if another is mistyped.
const IDENTIFYING_KEYS: [&str; 12] = [
    "clients",
    "services",
    "faults",
    "variants",
    "target",
    "duration_s",
    "baseline_rps",
    "server_capacity_rps",
    "outage_duration_s",
    "max_attempts",
    "backoff",
    "profile",
];

/// Whether a file holds a scenario, a policy or a link, and so must not be overwritten.
///
/// It scans for keys and does not parse, so it also recognises a scenario with a syntax error. The lab's own SVG,
/// CSV and proxy log are not scenarios, although they can quote a scenario's text.
pub fn contains_scenario(bytes: &[u8]) -> bool {
    let text = text::decode(bytes);
    if ["<svg", "<?xml", "from_s,to_s,", "variant,from_s,"].iter().any(|prefix| text.starts_with(prefix)) {
        return false;
    }
    let has_key = |line: &str| {
        line.match_indices(':').any(|(index, _)| {
            let before = line[..index].trim_end().trim_end_matches(['"', '\'', '”']);
            let key = before.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').next();
            key.is_some_and(|key| IDENTIFYING_KEYS.contains(&key))
        })
    };
    // A log line has the scenario under `setup`.
    let mut lines =
        text.lines().map(|line| line.split_once(r#","setup":{"#).map_or(line, |(before, _)| before));
    lines.any(|line| has_key(line) || link::is_link(line))
}
