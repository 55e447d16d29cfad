use retry_storm_engine::Document;
use retry_storm_formats::import::{Options, Unit};
use retry_storm_formats::link;

use crate::import::{imported, refusal, scenario, selecting};

/// Its steps, and its duration.
fn load(document: &Document) -> (Vec<(f64, f64)>, f64) {
    let scenario = document.scenario().unwrap();
    let points = &scenario.clients["app"].traffic.as_ref().unwrap().points;
    (
        points.iter().map(|point| (point.at_s.unwrap(), point.rps.unwrap())).collect(),
        scenario.duration_s.unwrap(),
    )
}

fn load_with(text: &str, options: &Options) -> (Vec<(f64, f64)>, f64) {
    load(&imported(&[text.as_bytes()], options).scenario.unwrap())
}

#[test]
fn four_tools_exports_of_one_load_read_the_same() {
    let plain = scenario(include_bytes!("../data/traffic-plain.csv"));
    assert_eq!(plain.scenario().unwrap().expected_requests(), Ok(66_000.0));
    assert_eq!(load(&plain).1, 360.0);
    assert_eq!(scenario(include_bytes!("../data/traffic-excel.csv")), plain);
    assert_eq!(scenario(include_bytes!("../data/traffic-sep-line.csv")), plain);
    assert_eq!(scenario(include_bytes!("../data/traffic-prometheus.json")), plain);
}

#[test]
fn every_spelling_of_one_load_reads_the_same() {
    let spellings = [
        "Time,rps\n2026-03-04T10:00:00Z,100\n2026-03-04T11:01:00+01:00,1200\n2026-03-04T10:02:00.000Z,50.5",
        "Checkout traffic\nExported,2026-03-05,60\n\nTime,api\n2026-03-04 10:02,50.5 req/s\n2026-03-04 10:01,1.2K req/s\n2026-03-04 10:00,100 req/s\n,\nTotal,9",
        "Zeit;Anfragen\r04.03.2026 10:00;100\r04.03.2026 10:01;1.200\r04.03.2026 10:02;50,5\r",
        "Date,Time,load,note\n3/4/26,12:59:00 PM,100,ok\n3/4/26,1:00:00 PM,\"1,200\",sale\n3/4/26,1:01:00 PM,50.5,",
        "time\tload\tp99 latency\n23:59:00\t100\t3\n00:00:00\t1 200\t4\n00:01:00\t50.5\t5",
        ",timestamp,value\n0,\"Mar 4, 2026 @ 10:00:00.000\",100\n1,\"Mar 4, 2026 @ 10:01:00.000\",1.2e3\n2,\"Mar 4, 2026 @ 10:02:00.000\",50.5",
        "Time,requests\n46085.416666667,100\n46085.417361111,1200\n46085.418055556,50.5",
        "minute,requests per minute\n0,6000\n1,72000\n2,3030",
        "1772618400,100\n1772618460,1200\n1772618520,50.5",
        "Id,m1\nStatusCode,Complete\nLabel,RequestCount\n2026/03/04 10:00:00,6000\n2026/03/04 10:01:00,72000\n2026/03/04 10:02:00,3030",
        r#"{"MetricDataResults": [{"Id": "m", "Timestamps": ["2026-03-04T10:02:00+00:00", "2026-03-04T10:01:00+00:00", "2026-03-04T10:00:00+00:00"], "Values": [3030, 72000, 6000]}]}"#,
        r#"{"data": {"resultType": "matrix", "result": [{"metric": {"__name__": "http_requests_total"}, "values": [[0, "5"], [60, "6005"], [120, "78005"], [180, "3030"]]}]}}"#,
    ];
    for text in spellings {
        assert_eq!(
            load(&scenario(text)),
            (vec![(0.0, 100.0), (60.0, 1200.0), (120.0, 50.5)], 180.0),
            "{text}"
        );
    }
}

#[test]
fn a_gap_keeps_a_rate_and_is_zero_for_a_count() {
    let text = "t,load\n0,60\n60,60\n120,\n180,120";
    assert_eq!(load(&scenario(text)), (vec![(0.0, 60.0), (60.0, 60.0), (180.0, 120.0)], 240.0));
    let counted = load_with(text, &Options { unit: Some(Unit::PerRow), ..Options::default() });
    assert_eq!(counted.0, [(0.0, 1.0), (60.0, 1.0), (120.0, 0.0), (180.0, 2.0)]);
}

#[test]
fn in_a_sum_a_series_is_idle_where_only_it_has_no_value() {
    let summed = load_with("t,ok,errors\n0,10,1\n5,10,\n10,10,\n15,10,2\n20,,\n25,10,3", &selecting("sum"));
    assert_eq!(summed, (vec![(0.0, 11.0), (5.0, 10.0), (10.0, 10.0), (15.0, 12.0), (25.0, 13.0)], 30.0));
}

#[test]
fn what_is_ambiguous_is_asked() {
    let cases = [
        ("t,a,b\n0,1,10\n5,2,20", "sum", [(0.0, 11.0), (5.0, 22.0)]),
        ("Series;t;Value\na;0;1\na;5;2\nb;0;10\nb;5;20", "b", [(0.0, 10.0), (5.0, 20.0)]),
        ("t;load\n0;1,200\n5;1,300", "decimal-comma", [(0.0, 1.2), (5.0, 1.3)]),
        ("day,load\n01/02/2026,1\n02/02/2026,2", "day-first", [(0.0, 1.0), (86_400.0, 2.0)]),
    ];
    for (text, answer, steps) in cases {
        let question = imported(&[text.as_bytes()], &Options::default()).question.expect(text);
        assert!(question.choices.iter().any(|choice| choice.starts_with(answer)), "{question:?}");
        assert_eq!(load_with(text, &selecting(answer)).0, steps);
    }
}

#[test]
fn what_is_wrong_is_named() {
    let cases = [
        ("t,load\r\n0,1\r\n1,2\r\n2,lots", "line 4: \"lots\" is not a number"),
        ("t,load\n0,1\n1,-2\n2,3", "line 3: \"-2\""),
        ("t,load\n0,1\n1,1e999\n2,3", "line 3"),
        ("t,load\n0,1\n1,1,200", "line 3: it has more cells"),
        ("Time,load\n2026-03-04 10:00,1\n2026-03-34 10:01,1", "line 3"),
        ("Time,load\n1.77262E+12,1\n1.77262E+12,2", "the same time"),
        ("Time,load\n", "no row has both"),
        ("t,load\n0,1", "only one time"),
        ("t,load\n0,0\n1,0", "every value is 0"),
        ("t,load\n0,1e30\n1,0", "over the limit"),
    ];
    for (text, cause) in cases {
        assert!(refusal(text).contains(cause), "{text}: {}", refusal(text));
    }
}

#[test]
fn retries_are_divided_out_and_a_stretch_is_taken() {
    let options = Options {
        attempts_per_request: Some(2.0),
        from_s: Some(15.0),
        for_s: Some(10.0),
        ..Options::default()
    };
    assert_eq!(load_with("t,load\n0,10\n10,20\n20,30", &options), (vec![(0.0, 10.0), (5.0, 15.0)], 10.0));
}

#[test]
fn a_long_export_is_thinned_to_fit_a_link_with_its_total_and_peak() {
    let rate = |second: u64| if second == 12_345 { 900 } else { 50 + second * 7919 % 100 };
    let rows: String =
        (0..50_000).map(|second| format!("{},{}\n", 1_772_618_400 + second, rate(second))).collect();
    let document = scenario(rows);
    let (steps, duration_s) = load(&document);
    let requests = document.scenario().unwrap().expected_requests().unwrap();
    assert!((requests / (0..50_000).map(rate).sum::<u64>() as f64 - 1.0).abs() < 1e-6);
    assert!(steps.contains(&(12_345.0, 900.0)) && steps.len() <= 240 && duration_s == 50_000.0);
    assert!(link::encode(&document, None).unwrap().len() < 4_000);
}

#[test]
fn more_than_can_run_is_cut_to_the_stretch_around_the_peak() {
    let found = imported(&[b"hour,rps\n0,50000\n24,50000\n48,100000\n72,50000"], &Options::default());
    assert!(found.readings[0].untranslated[0].contains("around the peak"));
    assert_eq!(load(&found.scenario.unwrap()), (vec![(0.0, 50_000.0), (100.0, 100_000.0)], 200.0));
}

#[test]
fn too_many_series_or_labels_are_refused() {
    let rows: String = (0..100).map(|host| format!("{},h{host}{}\n", host / 50, ",1".repeat(30))).collect();
    assert!(refusal(format!("t,host{}\n{rows}", ",load".repeat(30))).contains("2,000 series"));
    let labels = r#""a":"","#.repeat(1_000_000);
    let reply =
        format!(r#"{{"resultType":"matrix","result":[{{"metric":{{{labels}"b":""}},"values":[]}}]}}"#);
    assert!(refusal(reply).contains("2,000 series"));
}
