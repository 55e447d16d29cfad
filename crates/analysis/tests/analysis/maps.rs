use retry_storm_engine::Document;
use serde_json::{Value, json};

use crate::{ask, items, metastable, number, preset, refusal, rerun, text};

fn axes(steps: u32) -> Value {
    json!({
        "x": {"path": "clients.app.rps", "low": 2, "high": 28, "steps": steps},
        "y": {"path": "faults.fault.for_s", "low": 0.5, "high": 40, "steps": steps}
    })
}

#[test]
fn with_one_retry_the_edge_for_long_outages_is_half_of_capacity() {
    let case: Value =
        serde_json::from_str(include_str!("../../../../tests/cases/core/metastable-stuck.json")).unwrap();
    let request = json!({
        "x": {"path": "clients.app.rps", "low": 100, "high": 200, "steps": 11},
        "y": {"path": "faults.fault.for_s", "low": 20, "high": 40, "steps": 2}
    });
    let map = ask("map", &Document(case["scenario"].clone()), request);
    assert!((140.0..=150.0).contains(&number(&map["limits"]["x_for_every_y"]["to"])));
    assert_eq!(map["outcome"][1][6], "stuck");
    assert!(map["limits"]["y_here"]["to"].as_f64().is_none_or(|longest_s| longest_s <= 2.0));
}

#[test]
fn refining_along_the_edges_agrees_with_running_every_cell() {
    let quick = ask("map", &metastable(), axes(27));
    let mut every_cell = axes(27);
    every_cell["full"] = json!(true);
    let full = ask("map", &metastable(), every_cell);
    assert_eq!(quick["outcome"], full["outcome"]);
    assert_eq!(quick["limits"], full["limits"]);
    let simulated = items(&quick["simulated"]).iter().flat_map(items).filter(|cell| **cell == true).count();
    assert!(simulated < 27 * 27 / 2, "{simulated}");
}

#[test]
fn a_cell_opens_as_the_run_that_it_shows() {
    let without_fault = metastable().with("faults", Value::Null).unwrap();
    for document in [
        without_fault,
        Document(json!({"baseline_rps": 50, "server_capacity_rps": 60})),
        preset("Write contention"),
    ] {
        let map = ask("map", &document, json!({"x": {"steps": 3}, "y": {"steps": 2}}));
        let mut set = map["set"].clone();
        set[text(&map["x_axis"]["path"])] = map["x"][2].clone();
        set[text(&map["y_axis"]["path"])] = map["y"][1].clone();
        let report = rerun(&document, &set);
        assert_eq!(
            json!([report.outcome, report.success_percent]),
            json!([map["outcome"][1][2], map["success_percent"][1][2]])
        );
    }
}

#[test]
fn the_safe_side_can_be_the_high_one() {
    let request =
        json!({"x": {"path": "services.api.workers", "low": 1, "high": 4}, "y": {"high": 20, "steps": 3}});
    let map = ask("map", &metastable(), request);
    assert_eq!(map["x"], json!([1.0, 2.0, 3.0, 4.0]));
    assert!(text(&map["limits"]["sentence"]).contains(r#""Workers" at 2 or more"#), "{}", map["limits"]);
    // Two workers need about 840 s after a 60 s stall, which is past the 750 s that a limit is confirmed over.
    let request =
        json!({"x": {"path": "services.api.workers", "low": 1, "high": 4}, "y": {"high": 60, "steps": 3}});
    assert_eq!(ask("map", &metastable(), request)["limits"]["x_for_every_y"]["from"], 3.0);
}

#[test]
fn a_wrong_axis_is_refused_before_any_run() {
    let refused = |axis| refusal("map", &metastable(), json!({ "x": axis }));
    assert!(refused(json!({"path": "clients.app.rpss"})).contains("did you mean \"rps\""));
    assert!(
        refused(json!({"path": "services.api.workers", "low": 0, "high": 4}))
            .contains("services.api.workers")
    );
    assert!(refused(json!({"low": 5, "high": 1})).contains("no higher"));
    assert!(refused(json!({"low": 0, "high": 1e308, "steps": 3})).contains("clients.app.rps: must be"));
}

#[test]
fn a_range_that_is_not_a_number_is_explained() {
    let message = refusal("map", &metastable(), json!({"x": {"high": "1,000"}}));
    assert_eq!(message, r#"each end of a map's range must be a number such as 1000, not "1,000""#);
    assert!(
        refusal("map", &metastable(), json!({"x": {"steps": 2.5}})).contains("a whole number from 1 to 200")
    );
}

#[test]
fn axis_values_are_round_and_keep_the_stated_ends() {
    let list_values = |axis: Value| {
        let mut study = crate::start("map", &metastable(), json!({ "x": axis })).unwrap();
        items(&json!(study.answer().unwrap())["x"]).iter().map(number).collect::<Vec<_>>()
    };
    let values = list_values(json!({"low": 20, "high": 301}));
    assert_eq!((values.len(), values[0], values[31]), (32, 20.0, 301.0));
    assert!(values.iter().all(|value| value.fract() == 0.0) && values.is_sorted(), "{values:?}");
    assert_eq!(list_values(json!({"low": 1, "high": 2, "steps": 5})), [1.0, 1.25, 1.5, 1.75, 2.0]);
}

#[test]
fn limits_are_grammatical_for_a_count_and_for_one_value() {
    let describe = |attempts: [u32; 2]| {
        let request = json!({
            "x": {"path": "clients.app.retry.max_attempts", "low": attempts[0], "high": attempts[1]},
            "y": {"low": 10, "high": 10}
        });
        text(&ask("map", &metastable(), request)["limits"]["sentence"]).to_string()
    };
    let none_safe = describe([2, 3]);
    assert!(
        none_safe.starts_with(r#"No value of "Attempts" from 2 to 3 is shown to be safe for "Stall length" at 10 s. With "Attempts" at your 2, "#),
        "{none_safe}"
    );
    assert!(
        describe([3, 3])
            .starts_with(r#""Attempts" at 3 is not shown to be safe for "Stall length" at 10 s."#)
    );
}
