//! Measures the estimate against the exact result, on short scenarios at the given requests a second.
//!
//! `cargo run --release -p retry-storm-analysis --example estimate_error -- 1000000`

use retry_storm_analysis::{Answer, Figures, Request, Study};
use retry_storm_engine::{Document, Problems};
use serde_json::{Value, json};

fn scenarios(rps: f64) -> Vec<(&'static str, Document)> {
    let scenario = |retry: &Value, service: Value, mut fault: Value| {
        (fault["target"], fault["at_s"]) = (json!("api"), json!(5));
        Document(json!({
            "duration_s": 17, "drain_s": 1, "variants": [{}],
            "clients": {"app": {"target": "api", "rps": rps, "retry": retry}},
            "services": {"api": service}, "faults": {"fault": fault}
        }))
    };
    let pool = |dist: &str, utilisation: f64| json!({"workers": (rps / 100.0 / utilisation).round(), "work": {"dist": dist, "mean_ms": 10}});
    let busy = |utilisation| pool("exponential", utilisation);
    let mut shedding = busy(0.8);
    shedding["queue_size"] = json!((rps / 20.0).round());
    let limited = json!({"rate_limit": {"rps": 1.25 * rps, "window_ms": 100}});
    let once = json!({"max_attempts": 1, "timeout_ms": 200});
    let twice = json!({"max_attempts": 2, "backoff": "immediate", "timeout_ms": 200});
    let patient = json!({"max_attempts": 4, "base_ms": 500, "timeout_ms": 1000});
    let budgeted = json!({"timeout_ms": 200, "budget": {"kind": "ratio", "percent": 10}});
    let stall = |for_s: f64| json!({"for_s": for_s, "pause": true});
    vec![
        ("an outage, then shedding", scenario(&patient, shedding, json!({"for_s": 1, "fail_percent": 100}))),
        ("a rate limit drops", scenario(&patient, limited, json!({"for_s": 2, "capacity_percent": 20}))),
        ("a slowdown, with a budget", scenario(&budgeted, busy(0.6), json!({"for_s": 1, "slow_factor": 3}))),
        (
            "fixed work, no retries",
            scenario(&once, pool("fixed", 0.8), json!({"for_s": 1, "fail_percent": 50})),
        ),
        ("a stall, no retries", scenario(&once, busy(0.7), stall(1.0))),
        // With one retry, a long stall tips it above half of capacity.
        ("a stall at 40% of capacity", scenario(&twice, busy(0.4), stall(1.0))),
        ("at 49%", scenario(&twice, busy(0.49), stall(1.0))),
        ("at 51%", scenario(&twice, busy(0.51), stall(1.0))),
        ("at 55%", scenario(&twice, busy(0.55), stall(1.0))),
        // Above that, a stall tips it if it is a little longer than the timeout.
        ("a stall of 0.18 s at 60%", scenario(&twice, busy(0.6), stall(0.18))),
        ("of 0.3 s", scenario(&twice, busy(0.6), stall(0.3))),
        ("of 0.6 s", scenario(&twice, busy(0.6), stall(0.6))),
    ]
}

fn errors(guess: &Figures, truth: &Figures) -> String {
    let off = |figure: fn(&Figures) -> Option<f64>| match figure(guess).zip(figure(truth)) {
        Some((guess, truth)) => format!("{:+.1}%", 100.0 * (guess / truth - 1.0)),
        None => "withheld".into(),
    };
    format!(
        "{}  success {:+.2} points  amplification {}  at worst {}  peak {}  p99 {}  recovery {:+.1} s",
        guess.outcome.word(),
        guess.success_percent - truth.success_percent,
        off(|run| Some(run.amplification_factor)),
        off(|run| Some(run.peak_amplification)),
        off(|run| Some(run.peak_rps as f64)),
        off(|run| run.p99_ms),
        guess.recovery_seconds.unwrap_or(0.0) - truth.recovery_seconds.unwrap_or(0.0),
    )
}

/// The figures of the only variant, if the study gives any.
fn figures(request: Request) -> Result<Option<Figures>, Problems> {
    let comparison = match Study::new(request, None)?.finish()? {
        Answer::Estimate(estimate) => estimate.comparison,
        Answer::Compare(comparison) => Some(comparison),
        _ => None,
    };
    Ok(comparison.map(|mut comparison| comparison.rows.remove(0).figures))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rps: f64 = std::env::args().nth(1).map_or(Ok(1e6), |rps| rps.parse())?;
    for (name, document) in scenarios(rps) {
        let Some(guess) = figures(Request::Estimate { document: document.clone(), charts: None })? else {
            println!("{name:28} no estimate");
            continue;
        };
        let truth = figures(Request::Compare { document, seeds: None, charts: None })?.unwrap_or_default();
        println!("{name:28} {} / {}", truth.outcome.word(), errors(&guess, &truth));
    }
    Ok(())
}
