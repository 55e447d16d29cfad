use retry_storm_analysis::changes::applied;
use retry_storm_analysis::figures::survives;
use retry_storm_analysis::shape::{callers, patience_ms};
use retry_storm_analysis::support::Target;
use serde_json::{Value, json};

use crate::{ask, items, metastable, rerun, text};

fn tipping() -> retry_storm_engine::Document {
    metastable().with("clients.app.rps", 22).unwrap()
}

#[test]
fn the_recommendation_gets_through_every_stress_on_a_seed_it_never_saw() {
    let tuning = ask("tune", &tipping(), json!({}));
    let best = &tuning["candidates"][0];
    assert_eq!([&tuning["recommended"], &best["confirmed"], &tuning["current"]["safe"]], [true, true, false]);
    assert_eq!(items(&tuning["stresses"]).len(), 7);
    for stress in items(&tuning["stresses"]) {
        let stressed =
            applied(&tipping().with("seed", 99).unwrap(), stress["set"].as_object().unwrap()).unwrap();
        assert!(survives(rerun(&stressed, &best["set"]).outcome), "{stress}");
    }
}

#[test]
fn it_recommends_a_timeout_for_every_library() {
    let document = tipping().with("clients.app.rps", 10).unwrap().with("duration_s", 60).unwrap();
    let document = document.with("clients.app.retry.timeout_ms", Value::Null).unwrap();
    for library in Target::ALL.map(Some).into_iter().chain([None]) {
        let tuning = ask("tune", &document, json!({"options": {"library": library}}));
        assert_eq!(tuning["recommended"], true, "{library:?}");
        let tuned = applied(&document, tuning["candidates"][0]["set"].as_object().unwrap()).unwrap();
        let policy = callers(&tuned.scenario().unwrap()).remove(0).layers.remove(0).policy;
        assert!(patience_ms(&policy).is_some(), "{library:?}");
        let is_wrapper = library == Some(Target::Tenacity);
        assert_eq!(tuning["notes"].to_string().contains("on the client that tenacity wraps"), is_wrapper);
        assert!(text(&tuning["sentence"]).contains("s hang."), "{}", tuning["sentence"]);
    }
}

#[test]
fn a_timeout_in_another_layer_is_enough() {
    let layers = json!([{"max_attempts": 2}, {"max_attempts": 1, "timeout_ms": 5000}]);
    let document = tipping().with("clients.app.rps", 10).unwrap().with("clients.app.retry", layers).unwrap();
    assert_eq!(ask("tune", &document, json!({}))["current"]["safe"], true);
}

#[test]
fn stopping_hopeless_candidates_early_changes_no_safe_one() {
    let [quick, full] = [false, true].map(|full| ask("tune", &tipping(), json!({"options": {"full": full}})));
    let safe = |tuning: &Value| -> Vec<Value> {
        items(&tuning["candidates"]).iter().filter(|candidate| candidate["safe"] == true).cloned().collect()
    };
    assert_eq!(safe(&quick), safe(&full));
    assert!(items(&quick["candidates"]).iter().any(|candidate| candidate["stopped_early"] == true));
    assert!(items(&full["candidates"]).iter().all(|candidate| candidate["stopped_early"] == false));
}

#[test]
fn it_says_so_when_nothing_is_safe() {
    let overloaded =
        ask("tune", &metastable().with("clients.app.rps", 40).unwrap(), json!({"options": {"server": true}}));
    assert!(text(&overloaded["sentence"]).starts_with("Nothing is safe"));
    let limitless = ask("tune", &tipping().with("services.api.workers", Value::Null).unwrap(), json!({}));
    for tuning in [overloaded, limitless] {
        assert_eq!(tuning["recommended"], false);
        assert!(items(&tuning["candidates"]).iter().all(|candidate| candidate["safe"] == false));
    }
}

#[test]
fn server_settings_change_only_when_allowed() {
    let touches_server = |server: bool| {
        let tuning = ask("tune", &tipping(), json!({"options": {"server": server}}));
        items(&tuning["candidates"])
            .iter()
            .any(|candidate| candidate["set"].to_string().contains("services."))
    };
    assert_eq!([false, true].map(touches_server), [false, true]);
}

#[test]
fn every_candidate_is_one_that_the_named_library_can_express() {
    let document = tipping().with("clients.app.rps", 10).unwrap().with("duration_s", 60).unwrap();
    for library in Target::ALL {
        let tuning = ask("tune", &document, json!({"options": {"library": library.word()}}));
        for candidate in items(&tuning["candidates"]) {
            let scenario =
                applied(&document, candidate["set"].as_object().unwrap()).unwrap().scenario().unwrap();
            let caller = callers(&scenario).remove(0);
            assert_eq!(library.gaps(&caller.layers[0].policy, caller.method), [], "{library:?} {candidate}");
        }
    }
}
