//! Describes a slider for any number in a scenario, and picks a few for a scenario that names none.

mod labels;
mod values;

pub use labels::{label, unit};
use retry_storm_engine::scenario::Control;
use retry_storm_engine::{Document, Problem, Problems, Scenario};
use serde_json::{Value, json};
pub use values::value_at;

use crate::shape;
use crate::words::round_up;

answer! {
    pub struct Slider {
        /// What to `set` on the document. A short-form key stays one unless other sliders expand the document.
        pub path: String,
        pub label: String,
        /// `/s`, `/min`, `s`, `ms`, `%`, `x`, or empty.
        pub unit: String,
        pub min: f64,
        pub max: f64,
        pub step: f64,
        /// The document's value, or else the default. Null means unlimited or not set.
        pub value: Option<f64>,
    }
}

const SHORT_FORM_PATHS: [&str; 5] =
    ["baseline_rps", "outage_failure_percent", "outage_duration_s", "max_attempts", "base_ms"];
const COUNTS: &str = "max_attempts workers replicas queue_size users requests concurrency instances seed min max \
    min_calls window_calls probes entries min_replicas max_replicas above_concurrency shed_retries_at_queue input \
    output max_tokens status";

fn is_among(words: &str, key: &str) -> bool {
    words.split(' ').any(|word| word == key)
}

fn last_key(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

/// Whether the path takes only whole numbers.
pub(crate) fn is_count(path: &str) -> bool {
    is_among(COUNTS, last_key(path))
}

/// Sliders for `paths`; with none, for the document's `controls`; with none of those, for about five usual ones.
/// A range that is not stated is made from the value, so ask when a document is opened and not on each move.
pub fn sliders(document: &Document, paths: &[String]) -> Result<Vec<Slider>, Problems> {
    let scenario = document.scenario()?;
    let stated = document.get("controls").and_then(Value::as_array).cloned().unwrap_or_default();
    let control = |path: &str| {
        stated.iter().find(|control| control["path"] == path).cloned().unwrap_or(json!({ "path": path }))
    };
    let controls: Vec<Value> = match (paths, stated.as_slice()) {
        ([], []) if document.is_short_form() => SHORT_FORM_PATHS.map(control).into(),
        ([], []) => usual_paths(&scenario).iter().map(|path| control(path)).collect(),
        ([], _) => stated.clone(),
        _ => paths.iter().map(|path| control(path)).collect(),
    };
    let paths: Vec<&str> = controls.iter().filter_map(|control| control["path"].as_str()).collect();
    let mut document = sketch(document, &paths).with("controls", controls.clone())?;
    // One full path expands the document when it is set, after which no short key works.
    if paths.iter().any(|path| path.contains('.')) {
        document = document.expanded()?;
    }
    let controls = document.get("controls").and_then(Value::as_array).into_iter().flatten();
    let read = |control: &Value| Control {
        path: control["path"].as_str().map(String::from),
        label: control["label"].as_str().map(String::from),
        min: control["min"].as_f64(),
        max: control["max"].as_f64(),
        step: control["step"].as_f64(),
    };
    controls.map(|control| complete(&document, &scenario, read(control))).collect()
}

/// Reports each of the document's `controls` whose path does not address a number. A run does not read controls,
/// so `Document::scenario` accepts them, and a stored scenario with a stale one still runs.
pub fn check_controls(document: &Document) -> Result<(), Problems> {
    document.scenario()?;
    let controls = document.get("controls").and_then(Value::as_array).into_iter().flatten();
    let paths = controls.enumerate().filter_map(|(index, control)| Some((index, control["path"].as_str()?)));
    let mut problems = Vec::new();
    for (index, path) in paths {
        let found = sliders(document, &[path.into()]).err().unwrap_or_default().0;
        problems.extend(
            found.iter().map(|problem| Problem {
                path: format!("controls.{index}.path"),
                message: problem.to_string(),
            }),
        );
    }
    if problems.is_empty() { Ok(()) } else { Err(Problems(problems)) }
}

/// A copy without the bulk of any recorded traffic, since finding a range validates it many times.
pub(crate) fn sketch(document: &Document, paths: &[&str]) -> Document {
    let mut sketch = document.clone();
    let is_needed = paths.iter().any(|path| path.contains(".points."));
    let clients = sketch.0.get_mut("clients").and_then(Value::as_object_mut).filter(|_| !is_needed);
    for client in clients.into_iter().flat_map(|clients| clients.values_mut()) {
        if let Some(Value::Array(points)) = client.get_mut("traffic").and_then(|it| it.get_mut("points")) {
            points.truncate(1);
        }
    }
    sketch
}

fn usual_paths(scenario: &Scenario) -> Vec<String> {
    let Some((name, client)) = shape::main_client(scenario) else { return Vec::new() };
    let mut paths = vec![format!("clients.{name}.{}", shape::load_key(client).0)];
    let fault = shape::main_fault(scenario);
    paths.extend(fault.map(|(name, _)| format!("faults.{name}.for_s")));
    let callers = shape::callers(scenario);
    if let Some(layer) =
        callers.iter().find(|caller| caller.name == *name).and_then(shape::Caller::main_layer)
    {
        paths.push(layer.key("max_attempts"));
        let waits = layer.policy.backoff != Some(retry_storm_engine::BackoffPolicy::Immediate);
        paths.extend(waits.then(|| layer.key("base_ms")));
        paths.extend(layer.timeout_ms().map(|_| layer.key("timeout_ms")));
    }
    for (name, service) in &scenario.services {
        let limit = service.rate_limit.clone().unwrap_or_default();
        let keys = [
            ("workers", service.workers.is_some()),
            ("rate_limit.rps", limit.rps.is_some()),
            ("rate_limit.tokens_per_min", limit.tokens_per_min.is_some()),
            ("rate_limit.requests_per_min", limit.requests_per_min.is_some()),
        ];
        paths.extend(keys.iter().filter(|key| key.1).map(|key| format!("services.{name}.{}", key.0)));
    }
    paths.extend(
        fault
            .filter(|fault| fault.1.fail_percent.is_some())
            .map(|fault| format!("faults.{}.fail_percent", fault.0)),
    );
    paths.truncate(5);
    paths
}

fn complete(document: &Document, scenario: &Scenario, control: Control) -> Result<Slider, Problems> {
    let path = control.path.unwrap_or_default();
    let (value, unit) = (value_at(document, scenario, &path), unit(&path));
    let typical = value.filter(|value| *value > 0.0).unwrap_or(if unit == "ms" { 1000.0 } else { 10.0 });
    let max = control.max.unwrap_or(match last_key(&path) {
        "max_attempts" => typical.max(10.0),
        _ if unit == "%" => typical.max(100.0),
        "rps" | "baseline_rps" | "scale" | "users" => round_up(1.25 * typical).min(2.0 * typical),
        _ => round_up(3.0 * typical),
    });
    let fine = round_up((max - control.min.unwrap_or(0.0)) / 200.0);
    let step =
        control.step.filter(|step| *step > 0.0).unwrap_or(if is_count(&path) { fine.max(1.0) } else { fine });
    let accepts = |number: f64| document.with(&path, number)?.scenario().map(drop);
    let lowest =
        [0.0, step, 1.0].into_iter().find(|low| accepts(*low).is_ok() && (*low > 0.0 || unit != "/s"));
    let min = control.min.or(lowest).or(value).unwrap_or(step);
    accepts(value.unwrap_or(max))?;
    let max = if control.max.is_some() || accepts(max).is_ok() { max } else { value.unwrap_or(min) };
    Ok(Slider {
        label: control.label.unwrap_or_else(|| label(scenario, &path)),
        unit: unit.into(),
        min: min.min(value.unwrap_or(min)),
        max: max.max(value.unwrap_or(max)).max(min),
        step,
        value,
        path,
    })
}
