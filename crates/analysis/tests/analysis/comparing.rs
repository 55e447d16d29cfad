use retry_storm_analysis::spread::Interval;
use retry_storm_analysis::words;
use retry_storm_engine::{Document, simulate};
use serde_json::json;

use crate::{ask, items, metastable, number, preset, text};

#[test]
fn each_row_is_its_variants_own_run() {
    let document = preset("Never recovers");
    let comparison = ask("compare", &document, json!({}));
    for (row, (name, variant)) in items(&comparison["rows"]).iter().zip(document.variants().unwrap()) {
        let report = simulate(variant).unwrap();
        let start = format!(
            "{name}  amplification={:.2}x  peak={} rps  success={:.1}%  recovery=",
            report.amplification_factor, report.peak_rps, report.success_percent
        );
        assert!(text(&row["line"]).starts_with(&start));
    }
    assert!(text(&comparison["sentence"]).starts_with(r#""one retry" and "with jitter" are stuck;"#));
}

#[test]
fn an_interval_is_students() {
    // Mean 5.5 and deviation 3.0277; t at nine degrees is 2.262.
    let interval = Interval::of((1..=10).map(f64::from)).unwrap();
    assert!((interval.high.unwrap() - 7.666).abs() < 0.002 && (interval.low.unwrap() - 3.334).abs() < 0.002);
    assert_eq!(Interval::of([3.0]).unwrap().low, None);
}

#[test]
fn an_interval_covers_the_true_mean_95_times_in_100() {
    // Each of 2,000 requests fails with probability 0.5, so the true mean is 50%.
    let document = coin().with("clients.app.requests", 2000).unwrap();
    let runs = ask("seeds", &document, json!({"seeds": 3000}))["runs"].take();
    let successes: Vec<f64> = items(&runs).iter().map(|run| number(&run["success_percent"])).collect();
    for seed_count in [2, 3, 5] {
        let intervals =
            successes.chunks(seed_count).map(|sample| Interval::of(sample.iter().copied()).unwrap());
        let covering =
            intervals.filter(|interval| interval.low <= Some(50.0) && Some(50.0) <= interval.high).count();
        let coverage = covering as f64 / (3000 / seed_count) as f64;
        assert!((0.925..0.975).contains(&coverage), "{seed_count} seeds: {coverage}");
    }
}

/// One request that fails half the time.
fn coin() -> Document {
    Document(json!({
        "clients": {"app": {"target": "api", "requests": 1}},
        "services": {"api": {}},
        "faults": {"coin": {"target": "api", "at_s": 0, "for_s": 60, "fail_percent": 50}}
    }))
}

#[test]
fn seeds_that_disagree_are_counted_and_named() {
    let spread = &ask("seeds", &coin(), json!({"seeds": 40}))["spread"];
    assert!((20.0..32.0).contains(&number(&spread["agreeing"])));
    assert!(text(&spread["sentence"]).contains("disagree"));
    let rarer = &spread["outcomes"][1];
    let rerun = simulate(coin().with("seed", rarer["seeds"][0].clone()).unwrap()).unwrap();
    assert_eq!(json!(rerun.outcome), rarer["outcome"]);
    assert!(text(&ask("verdict", &coin(), json!({"seeds": 10}))["text"]).contains("disagree"));
    assert_eq!(
        ask("seeds", &metastable(), json!({"seeds": 3}))["spread"]["sentence"],
        "All 3 seeds agree: stuck."
    );
}

#[test]
fn a_difference_within_noise_is_called_so() {
    // Against independent failures the wait changes nothing, and the number of attempts does.
    let variants = json!([
        {"name": "soon", "set": {"clients.app.retry": {"max_attempts": 2, "base_ms": 100}}},
        {"name": "later", "set": {"clients.app.retry": {"max_attempts": 2, "base_ms": 3000}}},
        {"name": "once"}
    ]);
    let document = coin().with("clients.app", json!({"target": "api", "rps": 20})).unwrap();
    let document = document.with("faults.coin.for_s", 999).unwrap().with("variants", variants).unwrap();
    let comparison = ask("compare", &document, json!({"seeds": 8}));
    let tie =
        items(&comparison["caveats"]).iter().map(text).find(|caveat| caveat.contains("success")).unwrap();
    assert!(tie.contains("soon") && tie.contains("later") && !tie.contains("once"), "{tie}");
}

#[test]
fn rounding_never_turns_nearly_all_into_all() {
    assert_eq!(
        [99.96, 99.999, 100.0, 0.04, 0.0].map(words::percent),
        ["99.96%", "over 99.99%", "100%", "0.04%", "0%"]
    );
    assert_eq!([1234567.0, 12.34, 0.25, 100.0].map(words::number), ["1,234,567", "12.3", "0.25", "100"]);
}
