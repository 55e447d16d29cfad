use retry_storm_analysis::chart::{self, Chart, ChartRole, ChartShape, PALETTE_JSON};
use retry_storm_analysis::story;
use retry_storm_engine::{Document, Report, presets, simulate};
use serde_json::{Value, json};

fn drawn(document: &Document, wanted: &str) -> (Vec<Chart>, Report) {
    let report = simulate(document).unwrap();
    (chart::charts(&document.scenario().unwrap(), &report, &[wanted.into()]), report)
}

fn steady(rps: f64, duration_s: f64) -> Document {
    Document(json!({
        "duration_s": duration_s, "clients": {"app": {"target": "api", "rps": rps}}, "services": {"api": {}}
    }))
}

fn area(chart: &Chart, series: usize) -> f64 {
    let steps = chart.edges_s.windows(2).zip(&chart.series[series].values);
    steps.map(|(edges, value)| (edges[1] - edges[0]) * value.unwrap()).sum()
}

#[test]
fn the_area_under_a_rate_is_the_count() {
    for name in ["Never recovers", "Thundering herd", "Maintenance window", "One client, 30 s outage"] {
        let (charts, report) = drawn(&presets::find(name).unwrap(), "load");
        let timeline = report.timeline.services.values().next().unwrap();
        for (series, counts) in [&timeline.first_attempts, &timeline.retries].into_iter().enumerate() {
            assert!((area(&charts[0], series) - counts.iter().sum::<u64>() as f64).abs() < 0.5, "{name}");
        }
        assert!(charts[0].edges_s.len() <= 482, "{name}");
    }
}

#[test]
fn five_requests_a_second_look_steady() {
    // A 100 ms bucket holds 0, 1 or 2 of them, and would swing from 0 to 30 a second.
    for seed in 1..=10 {
        let (charts, _) = drawn(&steady(5.0, 300.0).with("seed", seed).unwrap(), "load");
        let values = &charts[0].series[0].values;
        assert!(
            values.len() >= 10 && values.iter().all(|value| (3.0..7.0).contains(&value.unwrap())),
            "{values:?}"
        );
    }
}

#[test]
fn a_burst_of_a_tenth_of_a_second_survives_thinning() {
    let surge = json!({"target": "app", "at_s": 301.3, "for_s": 0.1, "load_factor": 5});
    let mut document = steady(500.0, 600.0).with("faults.surge", surge).unwrap();
    document.set("clients.app.arrivals", "even".into()).unwrap();
    // Without the fault in the scenario, only the counts can reveal it.
    let report = simulate(&document).unwrap();
    let charts = chart::charts(&steady(500.0, 600.0).scenario().unwrap(), &report, &["load".into()]);
    assert_eq!(charts[0].peak.at_s, 301.3);
    assert!((charts[0].peak.value - 2500.0).abs() <= 20.0);
}

#[test]
fn variants_share_their_axes() {
    let [mut low, mut high, mut idle] = [(0.2, 30.0), (0.4, 60.0), (0.0, 10.0)]
        .map(|(rps, duration_s)| drawn(&steady(rps, duration_s), "load").0);
    let tallest = low[0].top().max(high[0].top());
    chart::share_axes(idle.iter_mut().chain(&mut low).chain(&mut high));
    assert!([low, high, idle].iter().all(|charts| (charts[0].top(), charts[0].end_s) == (tallest, 60.0)));
}

#[test]
fn each_tier_has_charts_and_the_one_in_trouble_is_the_main_one() {
    let tiers = presets::find("27x across three tiers").unwrap();
    let ids = |wanted| drawn(&tiers, wanted).0.into_iter().map(|chart| chart.id).collect::<Vec<_>>();
    assert_eq!(ids("load"), ["load.db"]);
    assert_eq!(ids("load.*"), ["load.edge", "load.api", "load.db"]);
}

#[test]
fn a_chart_has_its_limit_its_fault_and_its_words() {
    let document = presets::find("Retry budget").unwrap();
    let queue = drawn(&document, "queue").0.remove(0);
    assert_eq!((queue.series[1].role, queue.series[1].values[0]), (ChartRole::Limit, Some(500.0)));
    // The errors that last the whole run are part of normal.
    assert_eq!(
        queue.shading.iter().map(|shade| (shade.from_s, shade.to_s)).collect::<Vec<_>>(),
        [(30.0, 40.0)]
    );
    assert!(queue.summary.contains("During slowdown (30 to 40 s): queue wait"), "{}", queue.summary);
}

#[test]
fn the_stragglers_of_a_newest_first_queue_do_not_look_like_a_storm() {
    let document = presets::find("Never recovers").unwrap().with("services.api.queue_order", "lifo").unwrap();
    let queue = drawn(&document, "queue").0.remove(0);
    assert_eq!(queue.series[0].shape, ChartShape::Line);
    assert!(queue.summary.contains("At the end: stragglers only"), "{}", queue.summary);
}

#[test]
fn a_fault_is_shaded_only_if_it_is_switched_on() {
    let fault = json!({"target": "api", "at_s": 2, "for_s": 1, "pause": false});
    let off = steady(50.0, 10.0).with("faults.stall", fault).unwrap();
    assert_eq!(drawn(&off, "load").0[0].shading, []);
    let on = off.with("faults.stall.restart", true).unwrap();
    assert_eq!(drawn(&on, "load").0[0].shading.len(), 1);
    assert_eq!(story::the_fault(&on.scenario().unwrap()), "the 1 s restart");
}

/// WCAG's relative luminance.
fn luminance(hex: &Value) -> f64 {
    let [_, red, green, blue] = u32::from_str_radix(&hex.as_str().unwrap()[1..], 16).unwrap().to_be_bytes();
    let linear = |byte| match f64::from(byte) / 255.0 {
        share @ ..=0.04045 => share / 12.92,
        share => libm::pow((share + 0.055) / 1.055, 2.4),
    };
    0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue)
}

#[test]
fn every_word_in_the_palette_has_enough_contrast() {
    let palette: serde_json::Map<String, Value> = serde_json::from_str(PALETTE_JSON).unwrap();
    let on_paper = palette
        .keys()
        .filter(|name| name.ends_with("-text") || ["ink", "muted", "accent"].contains(&name.as_str()));
    let on_colour = palette.keys().filter_map(|name| Some((name, name.strip_suffix("-on")?)));
    for (ink, ground) in on_paper.map(|name| (name, "paper")).chain(on_colour) {
        for scheme in ["light", "dark"] {
            let [one, other] = [ink, ground].map(|name| luminance(&palette[name][scheme]) + 0.05);
            assert!(one.max(other) / one.min(other) >= 4.5, "{ink} on {ground}, {scheme}");
        }
    }
}

#[test]
fn single_attempts_are_drawn_equally_high() {
    let document = presets::find("One client, 30 s outage").unwrap();
    for outage_s in [30.0, 3.2] {
        for (name, variant) in document.with("faults.outage.for_s", outage_s).unwrap().variants().unwrap() {
            let (charts, report) = drawn(&variant, "load");
            let values = charts[0].series.iter().flat_map(|series| &series.values).flatten();
            let heights: Vec<f64> = values.copied().filter(|value| *value > 0.0).collect();
            assert_eq!(heights, vec![2.0; report.attempts as usize], "{name}");
        }
    }
}
