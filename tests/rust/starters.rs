//! The two starting forms give a comparison and a verdict for realistic entries.

use retry_storm_analysis::starters::{llm_scenario, outage_scenario};
use retry_storm_analysis::tiers::in_tiers;
use retry_storm_engine::Document;
use retry_storm_tests::claim_audit::run_study;
use serde_json::{Value, from_value, json};

fn build_outage(answers: Value, tier_count: u32) -> Document {
    in_tiers(&outage_scenario(&from_value(answers).unwrap()).unwrap(), tier_count).unwrap()
}

fn build_llm_batch(answers: Value) -> Document {
    llm_scenario(&from_value(answers).unwrap()).unwrap()
}

/// Checks that every variant has a result, and returns the rows.
fn compare_variants(document: &Document) -> Vec<Value> {
    let comparison = run_study("compare", document, json!({}));
    let rows = comparison["rows"].as_array().unwrap();
    assert_eq!(rows.len(), document.variants().unwrap().len());
    for row in rows {
        assert!(row["figures"]["requests"].as_u64() > Some(0), "{row}");
        assert_ne!(row["figures"]["stop"]["limit"], "livelock", "{row}");
    }
    rows.clone()
}

#[test]
fn every_outage_entry_gives_a_comparison() {
    for kind in ["errors", "stall", "slow", "surge"] {
        for (rps, outage_s, library, tier_count) in [
            (0.5, 600, Some("botocore"), 2),
            (20.0, 45, None, 4),
            (100.0, 10, Some("openai-python"), 3),
            (1200.0, 5, None, 1),
        ] {
            let answers = json!({"kind": kind, "rps": rps, "outage_s": outage_s, "library": library});
            compare_variants(&build_outage(answers, tier_count));
        }
    }
}

#[test]
fn every_llm_entry_gives_a_comparison() {
    for (prompts, concurrency) in [(1, 1), (500, 500), (3000, 20)] {
        for tokens_per_min in [None, Some(30_000), Some(2_000_000)] {
            for input_tokens in [100, 50_000] {
                compare_variants(&build_llm_batch(json!({
                    "prompts": prompts, "concurrency": concurrency,
                    "tokens_per_min": tokens_per_min, "input_tokens": input_tokens,
                })));
            }
        }
    }
}

#[test]
fn both_forms_give_a_verdict_with_a_remedy() {
    let outage = build_outage(json!({"kind": "stall", "rps": 20}), 2);
    for document in [outage, build_llm_batch(json!({}))] {
        let verdict = run_study("verdict", &document, json!({"seeds": 2}));
        assert!(verdict["best_count"].as_u64() > Some(0), "{}", verdict["text"]);
    }
}

fn build_collapsing_outage() -> Document {
    build_outage(json!({"kind": "slow", "rps": 1200, "outage_s": 45}), 3)
}

#[test]
fn a_collapse_on_three_tiers_leaves_the_other_variants() {
    let rows = compare_variants(&build_collapsing_outage());
    let sentence = rows[0]["sentence"].as_str().unwrap();
    assert!(sentence.contains("collapses: the backlog passes 8,000,000 calls in flight at "), "{sentence}");
    assert_eq!(rows[0]["figures"]["outcome"], "stuck");
    assert!(rows[1]["figures"]["stop"].is_null());
}

#[test]
#[ignore = "takes minutes"]
fn a_collapse_on_three_tiers_gets_a_remedy() {
    let verdict = run_study("verdict", &build_collapsing_outage(), json!({}));
    assert_eq!(verdict["remedies"][0]["effect"], "cures", "{}", verdict["text"]);
}

#[test]
fn the_retry_budget_applies_to_every_hop() {
    let rows = compare_variants(&build_outage(json!({"kind": "slow", "rps": 100, "outage_s": 45}), 3));
    let budget = rows.iter().find(|row| row["name"] == "10% retry budget").unwrap();
    assert!(budget["figures"]["amplification_factor"].as_f64().unwrap() < 1.5, "{}", budget["line"]);
}

#[test]
fn about_states_what_the_form_assumed() {
    let get_about = |document: Document| document.scenario().unwrap().about.unwrap();
    let about = get_about(build_outage(json!({"kind": "slow", "rps": 700}), 3));
    for expected in ["5x as long", "3 tiers", "a capacity of 1,000/s", "3 attempts", "a timeout of 1 s"] {
        assert!(about.contains(expected), "{expected}: {about}");
    }
    assert!(!about.contains("a load of"), "{about}");
    assert!(get_about(build_outage(json!({"kind": "surge"}), 1)).contains("3x the usual"));
    assert!(
        get_about(build_llm_batch(json!({"prompts": 5}))).contains("took 50 at a time, 800 input tokens")
    );
}

#[test]
fn an_entry_too_large_for_a_verdict_is_refused_at_its_field() {
    let problems = outage_scenario(&from_value(json!({"rps": 3e6})).unwrap()).unwrap_err();
    assert_eq!(problems.0[0].path, "rps");
}
