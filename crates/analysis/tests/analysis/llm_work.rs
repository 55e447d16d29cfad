use retry_storm_analysis::starters::{LlmAnswers, llm_scenario};
use retry_storm_engine::Document;
use serde_json::{Value, json};

use crate::{ask, number, rerun};

/// 200 prompts of 1,000 tokens at 30,000 a minute, each taking 10 s.
fn batch() -> Document {
    Document(json!({
        "duration_s": 600,
        "clients": {"app": {"target": "api", "requests": 200, "concurrency": 50, "tokens": {"input": 800, "output": 200},
            "retry": {"max_attempts": 2}}},
        "services": {"api": {"work": {"mean_ms": 10_000}, "rate_limit": {"tokens_per_min": 30_000, "requests_per_min": 500}}}
    }))
}

#[test]
fn the_limit_the_finish_and_the_concurrency_follow_from_arithmetic() {
    let plan = ask("llm", &batch(), json!({}));
    assert_eq!(plan["binding_limit"], "tokens_per_min");
    assert_eq!(plan["best_possible_seconds"], 340.0);
    // Five at a time keep pace with the refill. Six overdraw by a prompt a round for 33 rounds, and 24 are spare.
    assert_eq!(plan["safe_concurrency"]["value"], 5.0);
    for option in ["safe_concurrency", "paced"] {
        let report = rerun(&batch(), &plan[option]["set"]);
        assert_eq!((report.succeeded, report.attempts), (200, 200));
        assert!(report.finish_seconds >= 340.0);
    }
    assert!(rerun(&batch(), &json!({"clients.app.concurrency": 6})).attempts > 200);
}

#[test]
fn small_prompts_meet_the_request_limit_first() {
    let document = batch()
        .with("clients.app.tokens.input", 0)
        .unwrap()
        .with("services.api.rate_limit.requests_per_min", 20)
        .unwrap();
    let plan = ask("llm", &document, json!({}));
    assert_eq!(
        (&plan["binding_limit"], number(&plan["best_possible_seconds"])),
        (&json!("requests_per_min"), 540.0)
    );
}

#[test]
fn a_prompt_larger_than_the_limit_has_no_safe_concurrency() {
    let plan = ask("llm", &batch().with("clients.app.tokens.input", 40_000).unwrap(), json!({}));
    assert_eq!([&plan["best_possible_seconds"], &plan["safe_concurrency"]], [&Value::Null; 2]);
    assert!(plan["sentences"].to_string().contains("can never pass"));
}

#[test]
fn a_full_bucket_does_not_make_steady_overload_look_safe() {
    let client = json!({"target": "api", "rps": 0.8, "arrivals": "even", "tokens": {"input": 1000}});
    let document = batch().with("clients.app", client).unwrap().with("duration_s", 60).unwrap();
    let safe_rps = number(&ask("llm", &document, json!({}))["safe_concurrency"]["value"]);
    assert!((0.48..=0.5).contains(&safe_rps), "{safe_rps}");
}

#[test]
fn the_starting_scenario_shows_the_problem_and_a_way_out() {
    let rows = ask("compare", &llm_scenario(&LlmAnswers::default()).unwrap(), json!({}))["rows"].take();
    assert_eq!(
        [0, 1, 2, 3].map(|row| &rows[row]["figures"]["outcome"]),
        ["partial", "completed", "completed", "completed"]
    );
}

#[test]
fn no_work_gets_no_plan() {
    let idle = Document(json!({"baseline_rps": 0}));
    let refusal = crate::start("llm", &idle, json!({})).unwrap().finish().err().unwrap();
    assert!(refusal.to_string().contains("sends nothing"), "{refusal}");
}
