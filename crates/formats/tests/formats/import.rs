//! Configs, headers and 429s, and how several files make one scenario.

use retry_storm_engine::{Document, Outcome, presets, simulate};
use retry_storm_formats::import::{Imported, LARGEST_BYTES, Options, import};
use serde_json::{Value, json};

pub fn imported(files: &[&[u8]], options: &Options) -> Imported {
    import(&files.iter().map(|bytes| ("file", *bytes)).collect::<Vec<_>>(), options).unwrap()
}

pub fn selecting(answer: &str) -> Options {
    Options { select: vec![answer.into()], ..Options::default() }
}

pub fn scenario(bytes: impl AsRef<[u8]>) -> Document {
    let imported = imported(&[bytes.as_ref()], &Options::default());
    imported.scenario.clone().unwrap_or_else(|| panic!("{imported:?}"))
}

pub fn refusal(text: impl AsRef<[u8]>) -> String {
    import(&[("file", text.as_ref())], &Options::default()).unwrap_err().to_string()
}

fn assert_holds(document: &Document, base: &str, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(
            document.get(&format!("{base}.{key}")).unwrap_or(&Value::Null),
            value,
            "{key} in {}",
            document.0
        );
    }
}

const ISTIO: &[u8] = include_bytes!("../data/istio.yaml");
const GRPC: &[u8] = include_bytes!("../data/grpc-service-config.json");
const TRAFFIC: &[u8] = include_bytes!("../data/traffic-plain.csv");
const LIMIT: &[u8] = include_bytes!("../data/error-429.txt");
const HEADERS: &[u8] = include_bytes!("../data/headers-seconds.txt");
const RETRY: &str = "clients.app.retry";

#[test]
fn each_tools_way_of_counting_attempts_is_known() {
    let throttle = json!({"kind": "grpc", "max_tokens": 10, "token_ratio": 0.1});
    assert_holds(
        &scenario(GRPC),
        RETRY,
        json!({"max_attempts": 5, "deadline_ms": 2000, "budget": throttle, "jitter_low_percent": 80}),
    );
    assert_holds(
        &scenario(ISTIO),
        RETRY,
        json!({"max_attempts": 4, "timeout_ms": 2000, "deadline_ms": 10000}),
    );
    assert_holds(
        &scenario(include_bytes!("../data/envoy.yaml")),
        RETRY,
        json!({"max_attempts": 3, "timeout_ms": 500, "deadline_ms": 5000, "backoff": "full_jitter", "base_ms": 50, "cap_ms": 500}),
    );
}

#[test]
fn a_config_alone_runs_with_an_assumed_capacity_and_outage() {
    let found = imported(&[ISTIO], &Options::default());
    assert!(found.assumptions.join(" ").contains("500/s (peak load 400/s ÷ 0.8)"));
    let report = simulate(found.scenario.unwrap()).unwrap();
    assert_eq!(
        (report.outcome, report.timeline.services["api"].capacity_rps[0]),
        (Outcome::Recovered, Some(500.0))
    );
    assert!(report.peak_amplification > 3.9);
}

#[test]
fn an_envoy_clusters_max_retries_is_a_budget() {
    let config = "
        virtualHosts:
          - retryPolicy: {retryOn: 'gateway-error,retriable-status-codes', retriableStatusCodes: [429], retryPriority: {}}
            routes: [{route: {cluster: a}}]
        clusters: [{name: a, circuitBreakers: {thresholds: [{priority: HIGH, maxRetries: 1}, {maxRetries: 50}]}}]";
    let found = imported(&[config.as_bytes()], &Options::default());
    assert_eq!(found.readings[0].untranslated, ["`retryPriority` in retry_policy."]);
    let expected = json!({"max_attempts": 2, "budget.min": 50, "deadline_ms": 15000, "retry_on": ["502", "503", "504", "timeout", "reset", "429"]});
    assert_holds(&found.scenario.unwrap(), RETRY, expected);
}

#[test]
fn several_policies_are_listed_and_one_is_selected() {
    let file: &[u8] = include_bytes!("../../../../examples/resilience4j.yaml");
    assert_eq!(imported(&[file], &Options::default()).question.unwrap().choices, ["payments", "search"]);
    let expected = json!({"0.max_attempts": 4, "0.base_ms": 200, "0.factor": 2, "1.timeout_ms": 2000, "1.breaker.window_calls": 50, "1.breaker.open_s": 10});
    assert_holds(&imported(&[file], &selecting("pay")).scenario.unwrap(), RETRY, expected);
    assert!(
        import(&[("file", ISTIO)], &selecting("billing"))
            .unwrap_err()
            .to_string()
            .contains("matches nothing")
    );
}

#[test]
fn springs_spellings_read_the_same() {
    let nested = scenario("resilience4j: {retry: {instances: {a: {maxAttempts: 5, waitDuration: 1s}}}}");
    assert_holds(&nested, RETRY, json!({"max_attempts": 5, "base_ms": 1000, "backoff": "fixed"}));
    for text in [
        "resilience4j.retry:\n  configs:\n    slow: {wait-duration: PT1S}\n  instances:\n    a: {base-config: slow, max-attempts: '${TRIES:5}'}",
        "# mine\nresilience4j.retry.instances.a.max-attempts=5\nresilience4j.retry.instances.a.waitDuration = 1000\n",
    ] {
        assert_eq!(scenario(text), nested, "{text}");
    }
}

#[test]
fn a_slip_in_a_config_is_named() {
    let istio = String::from_utf8_lossy(ISTIO);
    assert!(refusal(istio.replace("2s", "2")).contains("perTryTimeout: must be a duration"));
    assert!(refusal(istio.replace("attempts: 3", "attempts: 3, attempts: 4")).contains("line 13"));
    assert!(
        refusal(String::from_utf8_lossy(GRPC).replace("UNAVAILABLE", "DOWN"))
            .contains("\"DOWN\" is not a gRPC status")
    );
    assert!(refusal("hello").contains("not a kind of file"));
}

#[test]
fn a_header_dump_gives_a_fault() {
    assert_holds(&scenario(HEADERS), "faults.outage", json!({"status": 503, "retry_after_s": 45}));
    assert_holds(
        &scenario(include_bytes!("../data/headers-date.txt")),
        "faults.outage",
        json!({"status": 503, "retry_after_s": 90}),
    );
    assert_holds(
        &scenario("HTTP/1.1 429 Slow\nRetry-After: 0x10"),
        "faults.outage",
        json!({"status": 429, "retry_after_s": null}),
    );
    assert_holds(
        &scenario("HTTP/1.1 503\nRetry-After: 99999999999999999999"),
        "faults.outage",
        json!({"retry_after_s": 1_000_000_000}),
    );
    assert_eq!(scenario("HTTP/2\u{a0}503\n\u{1b}[1mretry-after\u{1b}[0m: 45"), scenario(HEADERS));
    assert!(refusal("HTTP/2 200\nserver: x").contains("is a 200"));
}

#[test]
fn each_providers_429_gives_its_limit() {
    let cases = [
        (String::from_utf8_lossy(LIMIT).into(), json!({"tokens_per_min": 10000, "tokens_used": 8554})),
        ("on requests per min (RPM): Limit 3, Used 3,\nRequested 1.".to_string(), json!({"requests_per_min": 3})),
        ("on tokens per day (TPD): Limit 500,000, Used 499,000, Requested ~2,000".into(), json!({"tokens_per_day": 500_000})),
        (r#"{"error":{"type":"rate_limit_error","message":"would exceed the rate limit of 30,000 input tokens per minute"}}"#.into(), json!({"tokens_per_min": 30000})),
        (r#"{"quotaId": "GenerateRequestsPerMinutePerProjectPerModel-FreeTier", "quotaValue": "15"}"#.into(), json!({"requests_per_min": 15})),
        ("HTTP/2 200\nx-ratelimit-limit-requests: 500\nx-ratelimit-limit-tokens: 30000\nx-ratelimit-reset-tokens: 6m0s".into(), json!({"requests_per_min": 500, "tokens_per_min": 30000})),
    ];
    let logged = format!("2026-03-04 10:00:00,123 WARNING {}", String::from_utf8_lossy(LIMIT));
    assert_eq!(scenario(logged), scenario(LIMIT));
    for (text, limit) in cases {
        let document = scenario(&text);
        assert_holds(&document, "services.api.rate_limit", limit);
        let report = simulate(document).unwrap();
        assert!(report.services["api"].rejected > 0 && report.unfinished == 0, "{text}");
    }
    assert_holds(&scenario(LIMIT), "clients.app", json!({"tokens.input": 3082}));
    assert!(refusal("429: insufficient_quota").contains("no retry will clear it"));
}

#[test]
fn no_pasted_text_reaches_the_scenario() {
    let dump = "> Authorization: Bearer sk-SECRET\n< HTTP/2 429\n< openai-organization: org-SECRET\n< retry-after: SECRET\n\norg-SECRET on tokens per min (TPM): Limit 100, Requested 10";
    let named = [ISTIO, TRAFFIC, GRPC]
        .map(|file| String::from_utf8_lossy(file).replace("rders", "SECRET").replace("requests", "SECRET"));
    let files: Vec<&[u8]> = named.iter().map(String::as_bytes).chain([dump.as_bytes()]).collect();
    assert!(
        !imported(&files, &Options::default())
            .scenario
            .unwrap()
            .0
            .to_string()
            .to_uppercase()
            .contains("SECRET")
    );
}

#[test]
fn files_merge_the_same_together_one_by_one_and_in_either_order() {
    for pair in [
        [ISTIO, TRAFFIC],
        [HEADERS, TRAFFIC],
        [ISTIO, HEADERS],
        [GRPC, ISTIO],
        [LIMIT, TRAFFIC],
        [LIMIT, HEADERS],
    ] {
        let together = imported(&pair, &Options::default()).scenario;
        for [first, second] in [pair, [pair[1], pair[0]]] {
            let options = Options { into: Some(scenario(first)), ..Options::default() };
            assert_eq!(
                imported(&[second], &options).scenario,
                together,
                "{}",
                String::from_utf8_lossy(second)
            );
        }
    }
    assert_holds(
        &imported(&[ISTIO, GRPC], &Options::default()).scenario.unwrap(),
        RETRY,
        json!({"0.max_attempts": 5, "1.max_attempts": 4}),
    );
}

#[test]
fn what_the_user_changed_survives_a_later_import() {
    let edited =
        scenario(ISTIO).with("services.api.workers", 77).unwrap().with("faults.outage.for_s", 3).unwrap();
    let merged =
        imported(&[TRAFFIC], &Options { into: Some(edited), ..Options::default() }).scenario.unwrap();
    assert_holds(&merged, "services", json!({"api.workers": 77}));
    assert_holds(&merged, "faults", json!({"outage.for_s": 3}));
}

#[test]
fn any_preset_takes_a_config_and_traffic() {
    for preset in presets::all() {
        let clients = preset.scenario().unwrap().clients;
        let options = Options { into: Some(preset), ..selecting(clients.keys().next().unwrap()) };
        imported(&[ISTIO, TRAFFIC], &options).scenario.unwrap().variants().unwrap();
    }
}

fn resilience4j_instances(count: usize) -> String {
    let line = |index| format!("resilience4j.retry.instances.a{index}.maxAttempts={}\n", index + 1);
    (0..count).map(line).collect()
}

#[test]
fn no_resilience4j_setting_is_dropped_for_being_one_of_many() {
    let last = imported(&[resilience4j_instances(1_200).as_bytes()], &selecting("a1199"));
    assert_holds(&last.scenario.unwrap(), RETRY, json!({"max_attempts": 1_200}));
    let others: String = (0..1_200).map(|index| format!("key{index}: 1\n")).collect();
    let application = scenario(format!("{others}resilience4j.retry.instances.a.maxAttempts: 7"));
    assert_holds(&application, RETRY, json!({"max_attempts": 7}));
    assert!(refusal(resilience4j_instances(10_001)).contains("at most 10,000 values"));
}

#[test]
fn a_huge_name_is_cut_in_each_routes_label() {
    let routes = json!([{"retries": {"attempts": 1}}, {"retries": {"attempts": 2}}]);
    let service = json!({"kind": "VirtualService", "metadata": {"name": "n".repeat(100_000)}, "spec": {"http": routes}});
    let choices = imported(&[service.to_string().as_bytes()], &Options::default()).question.unwrap().choices;
    assert!(choices.len() == 2 && choices.iter().all(|choice| choice.len() < 250));
}

#[test]
fn the_limit_on_size_is_for_all_files_together() {
    let half = vec![0; LARGEST_BYTES / 2 + 1];
    let problems = import(&[("one", &half), ("other", &half)], &Options::default()).unwrap_err();
    assert_eq!(problems.to_string(), "the files to import may be at most 128 MB");
}
