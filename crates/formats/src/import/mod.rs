//! People's own files, as a runnable scenario: retry configs, traffic exports, header dumps and 429s.
//!
//! Only numbers and our own words pass from a file into the scenario, so a key or an organisation's
//! id in pasted text cannot reach a link or an export.

mod assumptions;
mod config;
mod finding;
mod merge;
mod rate_limit;
mod response;
mod traffic;

use finding::{Finding, Selector, Stop};
use retry_storm_engine::{Document, Problem, Problems};
use serde::{Deserialize, Serialize};

use crate::text::{self, MEGABYTE, excerpt};
use crate::{scenario_file, tree};

/// For all the files together. A host need read no more than one byte past this.
pub const LARGEST_BYTES: usize = 128 * MEGABYTE;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ImportOptions", optional_fields = nullable))]
pub struct Options {
    /// The scenario to add to. What an earlier import assumed gives way to what these files say.
    pub into: Option<Document>,
    /// Answers to earlier questions: each is one of a question's choices, or part of one.
    #[cfg_attr(feature = "typescript", ts(as = "Option<Vec<String>>"))]
    pub select: Vec<String>,
    /// Which client or call gets a config's policy, such as `services.api.calls.0`, or `all`.
    pub at: Option<String>,
    /// What a traffic export's numbers count. Default: what the file says, or else per second.
    pub unit: Option<Unit>,
    /// Where the traffic includes retries, its attempts for each request. Default 1.
    pub attempts_per_request: Option<f64>,
    /// Takes the traffic from this many seconds after its first row.
    pub from_s: Option<f64>,
    /// Takes this many seconds of it.
    pub for_s: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TrafficUnit"))]
pub enum Unit {
    PerSecond,
    PerMinute,
    PerHour,
    /// The requests between one row and the next.
    PerRow,
    /// A running total.
    Counter,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Imported {
    /// Null while there is a question.
    pub scenario: Option<Document>,
    /// Add the answer to `select` and import again.
    pub question: Option<Question>,
    /// One for each file read so far.
    pub readings: Vec<Reading>,
    /// What no file said and a run needs, as sentences.
    pub assumptions: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ImportQuestion"))]
pub struct Question {
    pub file: String,
    pub message: String,
    pub choices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ImportReading"))]
pub struct Reading {
    pub file: String,
    /// Such as "an Istio config".
    pub kind: String,
    /// How it was read.
    pub notes: Vec<String>,
    /// What it says that the scenario does not.
    pub untranslated: Vec<String>,
}

/// Reads each named file, whatever its kind, and merges them in order into one scenario.
pub fn import(files: &[(&str, &[u8])], options: &Options) -> Result<Imported, Problems> {
    let bytes = files.iter().map(|(_, bytes)| bytes.len()).sum();
    text::check_size("the files to import", bytes, LARGEST_BYTES)?;
    let mut imported =
        Imported { scenario: None, question: None, readings: Vec::new(), assumptions: Vec::new() };
    let mut selector = Selector::new(&options.select);
    let mut findings = Vec::new();
    for (name, bytes) in files {
        match read(bytes, options, &mut selector) {
            Ok(finding) => findings.push((*name, finding)),
            Err(stop) => return stopped(imported, name, stop),
        }
    }
    // A scenario is what the others add to, wherever it comes in the list.
    findings.sort_by_key(|(_, finding)| finding.scenario.is_none());
    let mut draft = merge::Draft::new(options.into.as_ref())?;
    for (name, mut finding) in findings {
        if let Err(stop) = draft.add(&mut finding, options.at.as_deref(), &mut selector) {
            return stopped(imported, name, stop);
        }
        let Finding { kind, notes, untranslated, .. } = finding;
        imported.readings.push(Reading { file: name.into(), kind: kind.into(), notes, untranslated });
    }
    if let Some(unused) = selector.unused() {
        return Err(Problems::one(
            "select",
            format!("\"{}\" matches nothing in these files", excerpt(unused)),
        ));
    }
    let (scenario, assumptions) = draft.finish()?;
    Ok(Imported { scenario: Some(scenario), assumptions, ..imported })
}

fn stopped(imported: Imported, file: &str, stop: Stop) -> Result<Imported, Problems> {
    match stop {
        Stop::Ask { message, choices } => {
            Ok(Imported { question: Some(Question { file: file.into(), message, choices }), ..imported })
        }
        Stop::Refuse(problems) => {
            let in_file = |problem: &Problem| Problem { path: file.into(), message: problem.to_string() };
            Err(Problems(problems.0.iter().map(in_file).collect()))
        }
    }
}

const UNKNOWN: &str = "this is not a kind of file that can be imported. Those are: a scenario; gRPC, Envoy, Istio or \
    resilience4j config; traffic as CSV with a time column, or as Prometheus or CloudWatch JSON; response headers; \
    and a 429 message that states its limit. For a client's log, use `audit`";

fn why_unread(text: &str) -> &'static str {
    let first = text.trim_start().lines().next().unwrap_or_default().to_lowercase();
    let has_heading = ["time", "date", "request"].iter().any(|word| first.contains(word));
    if text.contains("DestinationRule") {
        "a DestinationRule is read with its VirtualService; put both in one file, with --- between them"
    } else if has_heading && first.split(' ').count() < 6 {
        "no row has both a time and a number, and traffic needs a column of each"
    } else {
        UNKNOWN
    }
}

fn read(bytes: &[u8], options: &Options, selector: &mut Selector) -> Result<Finding, Stop> {
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\x1f\x8b") {
        return Err(Stop::refuse("this is a workbook or an archive; unpack it, or save the sheet as CSV"));
    }
    let decoded = text::decode(bytes);
    let text = text::unpasted(&decoded);
    if text.contains('\0') {
        return Err(Stop::refuse(
            "this is not UTF-8 text, nor UTF-16 with a byte-order mark; save it as UTF-8",
        ));
    }
    if text.trim().is_empty() {
        return Err(Stop::refuse("the file is empty"));
    }
    if let Some(table) = traffic::read(&text, selector)? {
        return traffic::finding(table, options, selector);
    }
    text::check_size("a file other than traffic", bytes.len(), scenario_file::LARGEST_BYTES)?;
    let documents = tree::read(&text);
    if let Ok(documents) = &documents {
        if documents
            .iter()
            .any(|value| ["baseline_rps", "clients"].iter().any(|key| value.get(key).is_some()))
        {
            return Ok(Finding { scenario: Some(scenario_file::read(bytes)?), ..Finding::new("a scenario") });
        }
        if let Some(finding) = config::read(documents, selector)? {
            return Ok(finding);
        }
    }
    if let Some(finding) = config::read_properties(&text, selector)? {
        return Ok(finding);
    }
    // A config with a slip in it must not pass for something else.
    let is_meant_as_config =
        ["methodConfig", "apiVersion:", "virtual_hosts", "resilience4j", "clients:", "\"clients\""]
            .iter()
            .any(|mark| text.contains(mark));
    match documents {
        Err(problems) if is_meant_as_config => Err(problems.into()),
        Err(problems) if tree::is_json(&text) => response::read(&text)?.ok_or(problems.into()),
        _ => response::read(&text)?.ok_or_else(|| Stop::refuse(why_unread(&text))),
    }
}
