//! Damaged copies of real files: a reader may refuse one, but must not panic or give a scenario that cannot run.
//! `PROPTEST_CASES=100000` tries more than the quick default.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use retry_storm_analysis::explain::{Conditions, explain_scenario};
use retry_storm_analysis::{Answer, Request, Study};
use retry_storm_engine::Document;
use retry_storm_formats::export::{Target, export};
use retry_storm_formats::import::{Options, import};
use retry_storm_formats::{headers, scenario_file, start_study};
use serde_json::json;

const FILES: &[&[u8]] = &[
    include_bytes!("../data/envoy.yaml"),
    include_bytes!("../data/istio.yaml"),
    include_bytes!("../data/grpc-service-config.json"),
    include_bytes!("../data/error-429.txt"),
    include_bytes!("../data/headers-date.txt"),
    include_bytes!("../data/headers-seconds.txt"),
    include_bytes!("../data/traffic-plain.csv"),
    include_bytes!("../data/traffic-excel.csv"),
    include_bytes!("../data/traffic-sep-line.csv"),
    include_bytes!("../data/traffic-prometheus.json"),
    b"resilience4j:\n  retry.instances.a: {maxAttempts: 4, waitDuration: 2s, enableRandomizedWait: true}\n  ratelimiter.instances.a: {limitForPeriod: 5, limitRefreshPeriod: 1s}",
    b"resilience4j.circuitbreaker.instances.a.slidingWindowSize=10\nresilience4j.circuitbreaker.instances.a.failureRateThreshold=50\nresilience4j.bulkhead.instances.a.maxConcurrentCalls=5\nresilience4j.timelimiter.instances.a.timeoutDuration=2s",
    br#"{"MetricDataResults": [{"Id": "a", "Timestamps": ["2026-03-04T10:00:00Z", 1772618460], "Values": [60, 1.5]}]}"#,
    br#"{"Datapoints": [{"Timestamp": 60, "Sum": 5}, {"Timestamp": 120, "Sum": 7}]}"#,
    b"t,host,calls_total\n0,a,1\n0,b,2\n10,a,30\n10,b,40\n20,a,5\n20,b,60",
    b"HTTP/2 429\nx-ratelimit-limit-tokens: 300\nx-ratelimit-remaining-tokens: 0\nx-ratelimit-reset-tokens: 6m0s\nretry-after-ms: 20",
    b"Date,Time,a\n3/4/26,1:00 PM,1.2K\n3/4/26,1:01 PM,\"1,300\"\n3/5/26,1:02 PM,7",
    b"clients: {app: {target: api, rps: 5, retry: [ky, {max_attempts: 2, base_ms: 10, factor: 3}]}}\nservices: {api: {}}",
];
const SCENARIOS: &[&[u8]] = &[
    include_bytes!("../../../../tests/fixtures/version-1/scenario.json"),
    b"baseline_rps: 800\noutage_start_s: 20\nmax_attempts: 5\nvariants: [{set: {base_ms: 10}}]",
    b"clients:\n  a:\n    target: s\n    traffic: {shape: ramps, scale: 2, points: [{at_s: 0, rps: 5}, {at_s: 9, rps: 1}]}\n    retry: &r {budget: {kind: ratio, percent: 10}}\nservices:\n  s: {calls: [{target: t, retry: *r}]}\n  t: {work: {dist: lognormal, median_ms: 1, p99_ms: 9}}\nfaults: {f: {target: a, at_s: 1, for_s: 2, load_factor: 3}}",
];
const SCRAPS: &[&str] = &[
    "",
    "0",
    "9",
    "-1",
    "0.0000001",
    "1e308",
    "99999999999999999999",
    "NaN",
    ".inf",
    "null",
    "\n",
    "\r",
    ",",
    ";",
    ":",
    ".",
    " ",
    "\"",
    "{",
    "]",
    "*a",
    "é",
    "\u{a0}",
    "💥",
    "\u{1b}[2J",
    "s",
    "K",
];

fn damaged(originals: &'static [&'static [u8]]) -> impl Strategy<Value = Vec<u8>> {
    let edits = prop::collection::vec((any::<Index>(), 0..4usize, select(SCRAPS), any::<bool>()), 1..4);
    (select(originals), edits).prop_map(|(original, edits)| {
        let mut bytes = original.to_vec();
        for (place, length, scrap, at_digit) in edits {
            let start = place.index(bytes.len() + 1);
            // Damage to a number gets furthest into a reader.
            let start =
                start + bytes[start..].iter().position(u8::is_ascii_digit).filter(|_| at_digit).unwrap_or(0);
            bytes.splice(start..bytes.len().min(start + length), scrap.bytes());
        }
        bytes
    })
}

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(config(1000))]

    #[test]
    fn an_import_is_refused_or_runnable(bytes in damaged(FILES), target in select(&Target::ALL[..])) {
        _ = scenario_file::read(&bytes);
        if let Some(scenario) = import(&[("file", &bytes)], &Options::default()).ok().and_then(|found| found.scenario) {
            scenario.scenario().unwrap();
            _ = export(&scenario, target, None);
        }
    }

    #[test]
    fn a_condition_is_judged_or_refused_with_its_place(bytes in damaged(&[b"latency_ms.p99 <= 500", b"outcome=healthy|stuck", b"recovery_seconds!=null|0", b"services.api.attempts>1e3"])) {
        let document = Document(json!({"baseline_rps": 1, "duration_s": 1, "outage_duration_s": 0}));
        let expect = Some(vec![String::from_utf8_lossy(&bytes).into()]);
        match start_study(Request::Check { document, expect, seeds: Some(1), variants: None }).and_then(Study::finish) {
            Ok(answer) => prop_assert!(matches!(answer, Answer::Check(check) if check.expectations.len() == 1)),
            Err(problems) => prop_assert_eq!(&problems.0[0].path, "expect.0"),
        }
    }

    #[test]
    fn a_scenario_is_refused_or_reads_back_the_same(bytes in damaged(SCENARIOS)) {
        if let Ok(scenario) = scenario_file::read(&bytes).and_then(|document| document.scenario()) {
            prop_assert!(scenario.expected_requests().unwrap().is_finite());
            let written = Document::from(&scenario);
            prop_assert_eq!(Document::from(&written.scenario().unwrap()), written);
        }
    }

    #[test]
    fn a_wait_is_finite_and_never_negative(bytes in damaged(&[b"Saturday, 02-Jan-27 23:59:60 GMT", b"Sat Jan  2 12:00:30 2027", b"2027-01-02T12:00:30Z", b"6m0.5s", b"120"])) {
        let (value, now) = (String::from_utf8_lossy(&bytes), Some(1_798_891_200.0));
        let waits = [headers::retry_after(&value, now).map(|wait| wait.seconds), headers::reset(&value, now)];
        prop_assert!(waits.into_iter().flatten().all(|seconds| seconds.is_finite() && seconds >= 0.0));
    }
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn any_imported_policy_can_be_explained(bytes in damaged(FILES)) {
        if let Some(scenario) = import(&[("file", &bytes)], &Options::default()).ok().and_then(|found| found.scenario) {
            explain_scenario(&scenario, &Conditions::default()).unwrap();
        }
    }
}
