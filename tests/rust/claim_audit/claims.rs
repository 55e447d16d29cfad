//! Reads what each study claims from its JSON answer, as a user's script would.

use retry_storm_analysis::{Request, Study};
use retry_storm_engine::{Document, Outcome, Report};
use serde_json::{Value, json};

/// A statement that `scenario` ends well, on these further terms.
#[derive(Clone)]
pub struct Claim {
    pub study: &'static str,
    pub scenario: Document,
    /// The recovery time, or a batch's finish time, is at most this.
    pub within_seconds: Option<f64>,
    pub min_success_percent: Option<f64>,
    pub forbids_rate_limiting: bool,
    /// The tuner lets a standard fault cost a batch some items.
    pub allows_lost_items: bool,
}

impl Claim {
    fn new(study: &'static str, scenario: Document) -> Self {
        Self {
            study,
            scenario,
            within_seconds: None,
            min_success_percent: None,
            forbids_rate_limiting: false,
            allows_lost_items: false,
        }
    }

    pub fn is_met_by(&self, report: &Report) -> bool {
        let is_batch = report.outcome >= Outcome::Completed;
        let time_s = if is_batch { Some(report.finish_seconds) } else { report.recovery_seconds };
        let ends_well = matches!(report.outcome, Outcome::Healthy | Outcome::Recovered | Outcome::Completed);
        (ends_well || (self.allows_lost_items && is_batch && report.unfinished == 0))
            && self.within_seconds.zip(time_s).is_none_or(|(bound_s, time_s)| time_s <= bound_s)
            && self.min_success_percent.is_none_or(|percent| report.success_percent >= percent)
            && !(self.forbids_rate_limiting
                && report.services.values().any(|service| service.binding_limit.is_some()))
    }
}

pub fn run_study(study: &str, document: &Document, mut request: Value) -> Value {
    (request["study"], request["document"]) = (json!(study), json!(document));
    let request: Request = serde_json::from_value(request).expect("the request is well formed");
    let answer = Study::new(request, None).and_then(Study::finish);
    json!(answer.unwrap_or_else(|problems| panic!("{study} refused {}: {problems}", document.0)))
}

pub fn apply_changes(document: &Document, set: &Value) -> Document {
    let set = set.as_object().expect("a study's changes are an object");
    retry_storm_analysis::changes::applied(document, set).expect("a study's changes apply")
}

fn list_items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// That the scenario ends well as it stands, each cure, and each other remedy that is called confirmed.
fn list_verdict_claims(document: &Document) -> Vec<Claim> {
    let verdict = run_study("verdict", document, json!({}));
    let is_confirmed =
        |subject: &Value| subject["confirmation"].is_object() && subject["confirmation"]["failure"].is_null();
    let remedies =
        list_items(&verdict["remedies"]).filter(|remedy| remedy["effect"] == "cures" || is_confirmed(remedy));
    // A batch that is cut off is claimed to finish only given time.
    let as_it_stands =
        (is_confirmed(&verdict) && verdict["figures"]["unfinished"] == 0).then(|| document.clone());
    let scenarios =
        as_it_stands.into_iter().chain(remedies.map(|remedy| apply_changes(document, &remedy["set"])));
    scenarios.map(|scenario| Claim::new("verdict", scenario)).collect()
}

/// The corners of each stated limit, and a point inside it.
fn list_map_claims(document: &Document) -> Vec<Claim> {
    let map = run_study("map", document, json!({"x": {"steps": 16}, "y": {"steps": 12}}));
    let [xs, ys] = ["x", "y"].map(|axis| list_items(&map[axis]).collect::<Vec<_>>());
    let (columns, rows) = (&map["limits"]["x_for_every_y"], &map["limits"]["y_here"]);
    let mut points = Vec::new();
    if columns.is_object() {
        let is_inside =
            |x: &&&Value| columns["from"].as_f64() <= x.as_f64() && x.as_f64() <= columns["to"].as_f64();
        let inside: Vec<&&Value> = xs.iter().filter(is_inside).collect();
        let last_y = ys[ys.len() - 1];
        points.extend(
            [(&columns["to"], last_y), (&columns["to"], ys[0]), (&columns["from"], last_y)]
                .map(|point| (point, columns)),
        );
        points.push(((inside[inside.len() * 3 / 4], ys[ys.len() * 2 / 3]), columns));
    }
    if rows.is_object() {
        points.push(((&map["x_axis"]["here"], &rows["to"]), rows));
    }
    let create_claim = |((x, y), range): ((&Value, &Value), &Value)| {
        let mut set = map["set"].clone();
        for (axis, value) in [("x_axis", x), ("y_axis", y)] {
            set[map[axis]["path"].as_str().unwrap_or_default()] = value.clone();
        }
        Claim {
            within_seconds: range["within_seconds"].as_f64(),
            ..Claim::new("map", apply_changes(document, &set))
        }
    };
    points.into_iter().map(create_claim).collect()
}

/// That the recommendation gets through each stress.
fn list_tune_claims(document: &Document, tuning: &Value) -> Vec<Claim> {
    let best = &tuning["candidates"][0];
    let stresses = list_items(&tuning["stresses"]).enumerate().filter(|_| tuning["recommended"] == true);
    let create_claim = |(index, stress): (usize, &Value)| Claim {
        within_seconds: best["recovery_bound_seconds"].as_f64(),
        allows_lost_items: index > 0,
        ..Claim::new("tune", apply_changes(&apply_changes(document, &stress["set"]), &best["set"]))
    };
    stresses.map(create_claim).collect()
}

fn list_llm_claims(document: &Document) -> Vec<Claim> {
    if document.get("services.llm").is_none() {
        return Vec::new();
    }
    let plan = run_study("llm", document, json!({}));
    let options = [&plan["safe_concurrency"], &plan["paced"]].into_iter().filter(|option| option.is_object());
    options
        .map(|option| Claim {
            forbids_rate_limiting: true,
            ..Claim::new("llm", apply_changes(document, &option["set"]))
        })
        .collect()
}

/// Each of two typical gates that passes.
fn list_check_claims(document: &Document) -> Vec<Claim> {
    let passes = |percent: &f64| {
        let expect = ["outcome=healthy|recovered|completed".into(), format!("success_percent>={percent}")];
        run_study("check", document, json!({ "expect": expect }))["passed"] == true
    };
    let thresholds = [70.0, 99.0].into_iter().filter(passes);
    thresholds
        .map(|percent| Claim { min_success_percent: Some(percent), ..Claim::new("check", document.clone()) })
        .collect()
}

pub fn list_claims(document: &Document, tuning: &Value) -> Vec<Claim> {
    let lists = [
        list_verdict_claims(document),
        list_map_claims(document),
        list_tune_claims(document, tuning),
        list_llm_claims(document),
        list_check_claims(document),
    ];
    lists.concat()
}
