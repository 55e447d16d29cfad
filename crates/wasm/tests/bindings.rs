//! The boundary itself: what JavaScript may pass, and what it gets back.
#![cfg(target_arch = "wasm32")]

use js_sys::{JSON, Reflect};
use retry_storm_engine::{Document, Problems, simulate};
use retry_storm_wasm::{documents, editor, runs};
use serde_json::{Value, json};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_test::wasm_bindgen_test;

fn js(literal: &str) -> JsValue {
    js_sys::eval(&format!("({literal})")).unwrap()
}

fn data(value: &JsValue) -> Value {
    serde_json::from_str(&String::from(JSON::stringify(value).unwrap())).unwrap()
}

fn get(object: &JsValue, key: &str) -> JsValue {
    Reflect::get(object, &key.into()).unwrap()
}

fn refusal(scenario: &str) -> Problems {
    let error = runs::simulate(js(scenario)).unwrap_err();
    assert_eq!(get(&error, "name"), "ScenarioError");
    let problems: Problems = serde_json::from_value(data(&get(&error, "problems"))).unwrap();
    assert_eq!(get(&error, "message"), problems.to_string());
    assert_eq!(data(&editor::validate(js(scenario)).unwrap()), json!(problems));
    problems
}

fn paths(problems: &Problems) -> Vec<&str> {
    problems.0.iter().map(|problem| problem.path.as_str()).collect()
}

#[wasm_bindgen_test]
fn a_run_in_steps_gives_the_engines_report() {
    let task = runs::simulate(js("{baseline_rps: 700}")).unwrap();
    let call =
        |name| get(&task, name).unchecked_into::<js_sys::Function>().call1(&task, &500.into()).unwrap();
    let mut shares = Vec::new();
    while call("advance") == false {
        shares.push(call("progress").as_f64().unwrap());
    }
    assert!(shares.len() > 3 && shares.is_sorted() && shares[0] < shares[3]);
    let expected = simulate(Document(json!({"baseline_rps": 700}))).unwrap();
    assert_eq!(serde_json::from_value(data(&call("finish"))).ok(), Some(expected));
}

#[wasm_bindgen_test]
fn problems_are_the_engines_own() {
    let text = r#"{"baseline_rps": -1, "max_atempts": 3}"#;
    assert_eq!(refusal(text), Document::from_json(text).unwrap().scenario().unwrap_err());
}

#[wasm_bindgen_test]
fn numbers_that_json_lacks_are_refused_at_their_path_with_the_other_problems() {
    let problems = refusal(
        "{clients: {web: {target: 'api', rps: NaN, retry: [{timeout_ms: Infinity}]}}, services: {api: {workers: -1}}}",
    );
    assert_eq!(
        paths(&problems),
        ["clients.web.rps", "clients.web.retry.0.timeout_ms", "services.api.workers"]
    );
    assert_eq!(problems.0[0].message, "must be a finite number, not NaN");
}

#[wasm_bindgen_test]
fn what_is_not_data_is_refused() {
    for value in ["() => 1", "10n", "Symbol()", "new Map()", "new Date()", "Promise.resolve(1)"] {
        let problems = refusal(&format!("{{baseline_rps: 1, seed: {value}}}"));
        assert_eq!(paths(&problems), ["seed"]);
        assert!(problems.0[0].message.contains("plain JSON"), "{value}");
    }
}

#[wasm_bindgen_test]
fn a_scenario_that_contains_itself_is_refused() {
    let problems = refusal("(() => { const it = {}; it.a = it.b = it; return it })()");
    assert!(problems.to_string().ends_with("contains itself"));
}

#[wasm_bindgen_test]
fn an_undefined_key_is_absent() {
    assert_eq!(data(&editor::validate(js("{baseline_rps: 1, seed: undefined}")).unwrap()), json!([]));
}

#[wasm_bindgen_test]
fn an_edit_gives_a_copy() {
    let scenario = js("{baseline_rps: 1}");
    let changed = documents::setValue(scenario.clone(), "seed".into(), 7.into()).unwrap();
    assert_eq!(data(&changed), json!({"baseline_rps": 1, "seed": 7}));
    assert_eq!(data(&scenario), json!({"baseline_rps": 1}));
    assert!(documents::setValue(scenario, "seed".into(), f64::NAN.into()).is_err());
}

#[wasm_bindgen_test]
fn an_unknown_name_is_an_error_unless_the_changes_build_it() {
    let scenario = js("{baseline_rps: 1}");
    assert!(documents::setValue(scenario.clone(), "services.db.workers".into(), 2.into()).is_err());
    assert!(documents::setValue(scenario.clone(), "faults.outag".into(), js("null")).is_err());
    let changes = js("[['services.db.workers', 2], ['clients.app.target', 'db']]");
    assert_eq!(
        data(&documents::setValues(scenario, changes).unwrap())["services"]["db"],
        json!({"workers": 2})
    );
}

#[wasm_bindgen_test]
fn any_name_survives_the_boundary() {
    let text = r#"{"services":{"__proto__":{"workers":1},"constructor":{}}}"#;
    let parsed = documents::parseScenario(text.into()).unwrap();
    assert_eq!(JSON::stringify(&parsed).unwrap(), text);
}

#[wasm_bindgen_test]
fn new_seeds_differ() {
    let seeds: Vec<_> = (0..4).map(|_| editor::newSeed().unwrap()).collect();
    assert!(seeds.iter().any(|seed| *seed != seeds[0]));
}
