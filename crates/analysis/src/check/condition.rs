//! One condition on a report: a dotted path, a sign and a value.

use retry_storm_engine::report::{
    AbandonReason, ClientReport, Latency, LimitDemand, LimitKind, ServiceReport,
};
use retry_storm_engine::{Document, Outcome, Report, Scenario};
use serde_json::{Value, json};

use crate::figures::survives;
use crate::words::quoted;

/// Longer signs first, so that `<=` is not read as `<`.
const SIGNS: [&str; 7] = ["<=", ">=", "!=", "==", "=", "<", ">"];
/// Figures that do not grow with a run's length, and for which less is better.
const BOUNDED_FIGURES: [&str; 7] =
    ["recovery_seconds", "amplification_factor", "mean", "p50", "p95", "p99", "demand_rps"];

pub(super) struct Condition {
    pub text: String,
    pub path: String,
    sign: &'static str,
    /// With `=` and `!=`, any of these.
    expected: Vec<Value>,
}

/// A report with every path that this scenario's can have.
pub(super) fn build_template(scenario: &Scenario) -> Document {
    let latency = Some(Latency::default());
    let client = ClientReport {
        latency_ms: latency,
        abandon_latency_ms: latency,
        recovery_seconds: Some(0.0),
        abandon_reasons: AbandonReason::ALL.iter().map(|reason| (*reason, 0)).collect(),
        ..ClientReport::default()
    };
    let service = ServiceReport {
        rate_limited: LimitKind::ALL.iter().map(|limit| (*limit, 0)).collect(),
        binding_limit: Some(LimitKind::Rps),
        limit_demand: Some(LimitDemand::default()),
        ..ServiceReport::default()
    };
    Document(json!(Report {
        latency_ms: latency,
        abandon_latency_ms: latency,
        recovery_seconds: Some(0.0),
        extended_duration_s: Some(0.0),
        clients: scenario.clients.keys().map(|name| (name.clone(), client.clone())).collect(),
        services: scenario.services.keys().map(|name| (name.clone(), service.clone())).collect(),
        ..Report::default()
    }))
}

fn leaves(path: String, value: &Value, found: &mut Vec<String>) {
    match value {
        Value::Object(entries) => {
            entries.iter().for_each(|(key, value)| leaves(format!("{path}.{key}"), value, found))
        }
        Value::Array(_) => {}
        _ => found.push(path[1..].into()),
    }
}

impl Condition {
    pub fn parse(text: &str, template: &Document) -> Result<Self, String> {
        let at = text.find(['<', '>', '=', '!']).unwrap_or(0);
        let sign = SIGNS.into_iter().find(|sign| text[at..].starts_with(sign));
        let sign = sign.ok_or("needs a figure, a sign and a value, such as peak_amplification<=1.5")?;
        let (path, expected) = (text[..at].trim(), text[at + sign.len()..].trim());
        let mut known = Vec::new();
        leaves(String::new(), &template.0, &mut known);
        if !known.iter().any(|known| known == path) {
            let get_ends =
                |path: &str| Some((path.split_once('.')?.0.to_owned(), path.rsplit_once('.')?.1.to_owned()));
            let known = || known.iter().map(String::as_str);
            let same_figure =
                || known().find(|name| get_ends(name).is_some() && get_ends(name) == get_ends(path));
            let suggestion = retry_storm_engine::suggest_name(path, known()).or_else(same_figure);
            let hint = suggestion.map_or(String::new(), |name| format!("; did you mean {}?", quoted(name)));
            return Err(format!("the report has no figure {}{hint}", quoted(path)));
        }
        let words: Vec<&str> = match path.rsplit('.').next() {
            Some("outcome") => Outcome::ALL.iter().map(|outcome| outcome.word()).collect(),
            Some("binding_limit" | "limit") => LimitKind::ALL.iter().map(|limit| limit.word()).collect(),
            _ => Vec::new(),
        };
        let is_ordering = sign.starts_with(['<', '>']);
        if is_ordering && (!words.is_empty() || expected.contains('|') || expected == "null") {
            return Err(format!("{sign} compares a figure with one number; use = or != here"));
        }
        let read = |word: &str| match word.trim().trim_matches('"') {
            "null" if !path.ends_with("outcome") => Ok(Value::Null),
            word if words.contains(&word) => Ok(json!(word)),
            word if words.is_empty() => {
                let number = word.parse::<f64>().ok().filter(|number| number.is_finite());
                number
                    .map(|number| json!(number))
                    .ok_or(format!("{} is not a number; leave off any unit", quoted(word)))
            }
            word => Err(format!("{} is not one of {}", quoted(word), words.join(", "))),
        };
        Ok(Self {
            text: text.trim().into(),
            path: path.into(),
            sign,
            expected: expected.split('|').map(read).collect::<Result<_, _>>()?,
        })
    }

    /// A report leaves out the counts that are zero.
    pub fn value(&self, read: &Value) -> Value {
        let is_tally = self.path.contains(".abandon_reasons.") || self.path.contains(".rate_limited.");
        if read.is_null() && is_tally { json!(0) } else { read.clone() }
    }

    /// A null, such as the recovery time of a run that never recovers, fails every ordering.
    pub fn holds(&self, value: &Value) -> bool {
        let numbers = |expected: &Value| value.as_f64().zip(expected.as_f64());
        let is_equal = self
            .expected
            .iter()
            .any(|expected| numbers(expected).map_or(value == expected, |(got, expected)| got == expected));
        match (self.sign, numbers(&self.expected[0])) {
            ("=" | "==", _) => is_equal,
            ("!=", _) => !is_equal,
            (_, None) => false,
            ("<=", Some((got, most))) => got <= most,
            ("<", Some((got, bound))) => got < bound,
            (">=", Some((got, least))) => got >= least,
            (_, Some((got, bound))) => got > bound,
        }
    }

    fn get_key(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    /// Whether it claims that the system is well, in terms that must then hold in a longer run too.
    /// A count or a maximum grows with the run, unless it is zero or the run has only batches.
    pub fn is_long_run_claim(&self, has_only_batches: bool) -> bool {
        let is_upper_bound = self.sign.starts_with('<');
        let bound = self.expected[0].as_f64();
        let is_zero =
            bound == Some(0.0) && matches!(self.sign, "=" | "==" | "<=") && self.expected.len() == 1;
        match self.get_key() {
            "outcome" => {
                let accepts = |outcome: &&Outcome| self.holds(&json!(outcome));
                Outcome::ALL.iter().filter(accepts).any(|outcome| survives(*outcome))
            }
            "success_percent" => {
                self.sign.starts_with('>') || (bound == Some(100.0) && self.sign.starts_with('='))
            }
            "requests" | "succeeded" => false,
            key => is_zero || (is_upper_bound && (has_only_batches || BOUNDED_FIGURES.contains(&key))),
        }
    }

    /// `holds`, for a value from a longer run. An outcome that only the run's length changes is no failure.
    pub fn holds_in_long_run(&self, value: &Value) -> bool {
        let outcome = value.as_str().and_then(Outcome::from_word).filter(|_| self.get_key() == "outcome");
        self.holds(value)
            || (outcome.is_some_and(survives)
                && [Outcome::Draining, Outcome::Recovered]
                    .iter()
                    .any(|shorter| outcome < Some(*shorter) && self.holds(&json!(shorter))))
    }

    /// Whether an exceeded rate limit at `service` breaks it, once at most `max_success_percent` of the requests
    /// get through. `client` is the only client, if there is just one.
    pub fn is_broken_by_limit(&self, service: &str, client: Option<&str>, max_success_percent: f64) -> bool {
        let own_path = client.and_then(|client| self.path.strip_prefix(&format!("clients.{client}.")));
        match own_path.unwrap_or(&self.path) {
            "success_percent" => !self.holds(&json!(max_success_percent)),
            path => {
                (path == "abandoned" || path == format!("services.{service}.rejected"))
                    && !self.holds(&json!(1))
            }
        }
    }
}
