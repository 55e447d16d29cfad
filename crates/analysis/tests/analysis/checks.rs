use retry_storm_analysis::Study;
use retry_storm_analysis::changes::applied;
use retry_storm_engine::Document;
use serde_json::{Value, json};

use crate::{ask, items, metastable, refusal, rerun, start, text};

#[test]
fn each_sign_and_kind_of_value_is_judged() {
    let expectations = [
        ("outcome=stuck", true),
        ("outcome == healthy|recovered", false),
        ("outcome!=stuck", false),
        ("requests=4200", true),
        ("requests<4200", false),
        ("requests <= 4200", true),
        ("services.api.wasted>1000", true),
        ("peak_amplification>=3", false),
        ("recovery_seconds=null", true),
        // A run that never recovers must not pass for one that recovers quickly.
        ("recovery_seconds<=30", false),
        ("clients.app.abandon_reasons.budget=0", true),
    ];
    let check =
        ask("check", &metastable(), json!({"expect": expectations.map(|(text, _)| text), "seeds": 2}));
    for ((text, passes), judged) in expectations.iter().zip(items(&check["expectations"])) {
        assert_eq!(judged["passed"], *passes, "{text}");
    }
    assert_eq!(check["passed"], false);
}

#[test]
fn the_scenarios_own_expectations_are_the_default() {
    let document = metastable().with("expect", json!(["outcome=stuck"])).unwrap();
    assert_eq!(ask("check", &document, json!({}))["passed"], true);
    assert!(refusal("check", &metastable(), json!({})).contains("nothing to check"));
}

#[test]
fn a_mistyped_condition_is_refused_and_never_passes() {
    let mistakes = [
        ("peak_amplificaton<=2", "did you mean \"peak_amplification\""),
        ("services.db.wasted!=1", "services.api.wasted"),
        ("outcome!=stuk", "is not one of"),
        ("outcome<stuck", "use = or !="),
        ("success_percent>=99%", "not a number"),
        ("recovered", "needs a figure"),
    ];
    let message = refusal("check", &metastable(), json!({"expect": mistakes.map(|(text, _)| text)}));
    for ((_, advice), line) in mistakes.iter().zip(message.lines()) {
        assert!(line.contains(advice), "{line}");
    }
    assert_eq!(message.lines().count(), mistakes.len());
}

fn create_service_check(changes: Value) -> Document {
    let document = Document(json!({
        "clients": {"web": {"target": "api", "rps": 100}},
        "services": {"api": {"workers": 4, "work": {"mean_ms": 10}}},
        "expect": ["outcome=healthy|recovered", "success_percent>=99"]
    }));
    applied(&document, changes.as_object().unwrap()).unwrap()
}

fn get_check_error(document: &Document, request: Value) -> String {
    let finish = |study: Study| study.finish().map_err(|problems| problems.to_string());
    start("check", document, request).and_then(finish).err().unwrap()
}

#[test]
fn a_check_that_would_test_nothing_is_refused() {
    let create_fault = |target: &str, at_s: u32, for_s: u32| json!({"target": target, "at_s": at_s, "for_s": for_s, "pause": true});
    let cases = [
        (json!({"faults.late": create_fault("api", 60, 10)}), "faults.late.at_s"),
        (json!({"faults.empty": create_fault("api", 10, 0)}), "faults.empty: is switched off"),
        (
            json!({"services.db": {}, "faults.unused": create_fault("db", 10, 5)}),
            "faults.unused: meets no traffic",
        ),
        (
            json!({"clients.web.start_s": 30, "faults.early": create_fault("api", 10, 5)}),
            "faults.early: meets no traffic",
        ),
        (
            json!({"clients.web": {"target": "api", "requests": 5}, "faults.after": create_fault("api", 10, 5)}),
            "faults.after",
        ),
        (json!({"clients.web.start_s": 100}), "clients.web: sends nothing"),
        (json!({"clients.web.rps": 0}), "clients.web: sends nothing"),
        (
            json!({"variants": [{"name": "typo", "set": {"services.api.wrokers": 1}}]}),
            "did you mean \"workers\"",
        ),
        (json!({"controls": [{"path": "clients.web.rsp"}]}), "controls.0.path"),
    ];
    for (changes, expected) in cases {
        let message = get_check_error(&create_service_check(changes), json!({}));
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_check_says_which_variants_it_ran() {
    let variants = json!([{"name": "today"}, {"name": "peak", "set": {"clients.web.rps": 500}}]);
    let document = create_service_check(json!({ "variants": variants }));
    let as_written = ask("check", &document, json!({}));
    assert_eq!(
        (&as_written["passed"], &as_written["skipped_variants"]),
        (&json!(true), &json!(["today", "peak"]))
    );
    assert!(text(&as_written["runs"][0]["sentence"]).contains("with no fault, on 5 seeds"));
    for (selection, passes, run_count) in
        [(json!(["today"]), true, 1), (json!(["peak"]), false, 1), (json!(true), false, 2)]
    {
        let check = ask("check", &document, json!({ "variants": selection }));
        assert_eq!((&check["passed"], items(&check["runs"]).len()), (&json!(passes), run_count));
    }
    assert!(get_check_error(&document, json!({"variants": ["peek"]})).contains("unknown variant \"peek\""));
}

#[test]
fn a_condition_that_only_a_short_run_meets_fails() {
    let limits = [json!({"requests_per_min": 3600}), json!({"requests_per_day": 1_000_000})];
    for limit in limits {
        let document = create_service_check(json!({"services.api.rate_limit": limit}));
        assert_eq!(rerun(&document, &json!({})).success_percent, 100.0);
        for condition in
            ["success_percent>=99", "clients.web.success_percent>99", "abandoned=0", "outcome!=overloaded"]
        {
            assert_eq!(
                ask("check", &document, json!({"expect": [condition]}))["passed"],
                false,
                "{condition}, {limit}"
            );
        }
    }
    // The batch reaches the limit only after the run has cut it off.
    let batch = json!({"target": "api", "requests": 100_000, "concurrency": 1});
    let cut_off = create_service_check(
        json!({"clients.web": batch, "services.api.rate_limit": {"requests_per_day": 50_000}}),
    );
    let check = ask("check", &cut_off, json!({"expect": ["abandoned=0"]}));
    assert_eq!(check["passed"], false);
    assert!(rerun(&cut_off, &check["expectations"][0]["set"]).abandoned > 0);
}
