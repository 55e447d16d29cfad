use std::process::{Command, Stdio};

use retry_storm_engine::{Document, presets, simulate};
use serde_json::json;

use crate::{json, lab, refusal, stdout};

#[test]
fn json_output_is_the_engines_report_whatever_the_presets_spelling() {
    let expected = json!(simulate(presets::find("Never recovers").unwrap()).unwrap());
    assert_eq!(json(&mut lab(&["--preset", "NEVER-recovers", "--json"])), expected);
}

#[test]
fn overrides_take_json_bare_words_and_null() {
    let args = [
        "-",
        "--json",
        "--seed",
        "7",
        "--set",
        "max_attempts=1",
        "--set",
        "policy=fixed",
        "--set",
        "duration_s=null",
    ];
    let report = json(lab(&args).write_stdin(r#"{"baseline_rps": 100, "duration_s": 5}"#));
    assert_eq!(
        (&report["seed"], &report["requests"], &report["attempts"]),
        (&json!(7), &json!(6000), &json!(6000))
    );
}

#[test]
fn bad_input_lists_the_same_problems_as_the_engine() {
    let scenario =
        r#"{"clients": {"app": {"target": "apy", "rps": -1}}, "services": {"api": {"wrokers": 2}}}"#;
    let problems = Document::from_json(scenario).unwrap().scenario().unwrap_err().0;
    let expected: String = problems.iter().map(|problem| format!("error: {problem}\n")).collect();
    assert_eq!(problems.len(), 3);
    assert_eq!(refusal(lab(&["-"]).write_stdin(scenario)), expected);
}

#[test]
fn a_mistyped_preset_or_missing_file_is_named() {
    assert!(refusal(&mut lab(&["--preset", "never recovrs"])).contains("never-recovers"));
    assert!(refusal(&mut lab(&["no-such-file.json"])).contains("cannot read no-such-file.json"));
}

#[test]
fn a_printed_preset_runs_as_a_file() {
    let printed = stdout(&mut lab(&["presets", "never recovers"]));
    assert_eq!(json(lab(&["-", "--json"]).write_stdin(printed))["outcome"], "stuck");
}

#[test]
fn the_schema_gives_each_keys_help_and_range() {
    let schema = json(&mut lab(&["schema"]));
    let percent = &schema["$defs"]["Fault"]["properties"]["fail_percent"];
    assert_eq!((percent["minimum"].as_f64(), percent["maximum"].as_f64()), (Some(0.0), Some(100.0)));
    assert!(percent["description"].as_str().unwrap().contains("Refuses"));
}

#[test]
fn a_repeated_key_in_an_override_is_refused() {
    let change = r#"clients.app.retry={"max_attempts": 1, "max_attempts": 9}"#;
    assert!(refusal(&mut lab(&["--preset", "Brief blip", "--set", change])).contains("duplicate key"));
}

#[test]
fn a_closed_pipe_ends_each_command_quietly() {
    let commands = [
        "SMALL",
        "SMALL --json",
        "SMALL --compare",
        "SMALL --csv",
        "SMALL --svg",
        "link SMALL",
        "verdict SMALL",
        "map SMALL --x clients.app.rps=1:2:2 --y duration_s=20:30:2",
        "llm SMALL --set services.api.rate_limit.rps=5",
        "check SMALL --expect requests>0",
        "presets",
        "policies",
        "explain ky",
        "export ky --to envoy",
        "import ../../examples/headers.txt",
        "audit ../formats/tests/data/drill.log",
        "schema",
        "proxy",
        "drill --time-scale 1000",
    ];
    for line in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let line = line.replace("SMALL", "--preset brief-blip --set clients.app.rps=1");
        let mut command = Command::new(env!("CARGO_BIN_EXE_retry-storm-lab"));
        let output = command.args(line.split(' ')).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !complaint.contains("pipe"), "{line}: {complaint}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn runs_that_pass_a_limit_are_refused_within_two_gigabytes() {
    // Each run takes over a gigabyte before it is stopped.
    let scenario = r#"{"clients": {"app": {"target": "api", "rps": 200000,
        "retry": {"base_ms": 1e6, "cap_ms": 1e6}}}, "services": {"api": {"rate_limit": {"rps": 1}}}}"#;
    let mut capped = assert_cmd::Command::new("sh");
    capped.args([
        "-c",
        r#"ulimit -v 2000000 && exec "$0" - --seeds 2"#,
        env!("CARGO_BIN_EXE_retry-storm-lab"),
    ]);
    assert!(
        refusal(capped.env("RAYON_NUM_THREADS", "8").write_stdin(scenario)).contains("in flight at once")
    );
}
