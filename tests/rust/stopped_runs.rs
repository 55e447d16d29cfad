//! A run that reaches a limit of the engine is a result, and leaves the other variants as they are.

use retry_storm_engine::{Document, simulate};
use retry_storm_formats::figure::FigureRun;
use retry_storm_formats::link::FigureSettings;
use retry_storm_formats::svg;
use retry_storm_tests::claim_audit::run_study;
use serde_json::json;

/// The first variant reaches the limit on amplification, which takes little memory. The second livelocks.
fn build_document() -> Document {
    Document(json!({
        "duration_s": 60,
        "clients": {"app": {"target": "api", "rps": 1, "arrivals": "even",
            "retry": {"max_attempts": "unlimited", "backoff": "immediate"}}},
        "services": {"api": {"rtt_ms": 0.001}},
        "faults": {"outage": {"target": "api", "at_s": 1, "for_s": 30, "fail_percent": 100}},
        "variants": [
            {"name": "storm"},
            {"name": "livelock", "set": {"services.api.rtt_ms": 0}},
            {"name": "no retries", "policy": "none"},
        ],
    }))
}

#[test]
fn a_comparison_and_a_figure_have_a_row_for_every_variant() {
    let comparison = run_study("compare", &build_document(), json!({"seeds": 2, "charts": ["load"]}));
    let [storm, livelock, finished] = [0, 1, 2].map(|index| &comparison["rows"][index]);
    assert_eq!(storm["figures"]["stop"]["limit"], "amplification");
    assert!(storm["sentence"].as_str().unwrap().starts_with("The service collapses: retries pass 1,000,000"));
    assert!(storm["charts"][0]["peak"]["value"].as_f64().unwrap() > 1e5);
    assert_eq!(livelock["figures"]["stop"]["limit"], "livelock");
    assert!(livelock["sentence"].as_str().unwrap().contains("time stands still"));
    assert_eq!(comparison["table"]["rows"][1]["cells"][0]["text"], "n/a");
    let expected = simulate(&build_document().variants().unwrap()[2].1).unwrap();
    assert_eq!(finished["figures"]["success_percent"], expected.success_percent);
    assert_eq!(finished["spread"]["seeds"], 2);

    let settings = FigureSettings { charts: Some(vec!["all".into()]), ..FigureSettings::default() };
    let figure = FigureRun::start(&build_document(), &settings).unwrap();
    let (outline, drawn) = (figure.outline.clone(), figure.finish().unwrap());
    assert_eq!(json!(drawn.table), comparison["table"]);
    let picture = svg::draw(&outline, &drawn, &settings).svg;
    assert!(picture.contains("collapsed at") && !picture.contains("NaN"));
}

#[test]
fn the_verdict_on_a_collapse_finds_a_cure() {
    let verdict = run_study("verdict", &build_document(), json!({"seeds": 2}));
    assert!(verdict["happened"].as_str().unwrap().starts_with("The service collapses"), "{verdict}");
    assert_eq!(verdict["remedies"][0]["effect"], "cures");
}

#[test]
fn simulate_still_fails_at_a_limit() {
    let livelocked = &build_document().variants().unwrap()[1].1;
    assert!(simulate(livelocked).unwrap_err().to_string().contains("the run was stopped at 1 s"));
}

#[test]
fn a_note_is_written_when_its_variant_collapses() {
    let request = json!({
        "study": "note", "document": build_document(), "variant": 0,
        "x": {"low": 1, "high": 1}, "y": {"low": 30, "high": 30},
    });
    let study = retry_storm_formats::start_study(serde_json::from_value(request).unwrap()).unwrap();
    let note = json!(study.finish().unwrap())["markdown"].as_str().unwrap().to_string();
    assert!(note.contains("The service collapses") && note.contains("cannot be simulated"), "{note}");
}
