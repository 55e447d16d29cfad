//! The commands that run studies.

use serde_json::json;

use crate::{json, lab, refusal, stdout};

const SMALL: &str = r#"{
  "name": "<b>Small</b> | [x](y)", "duration_s": 100,
  "clients": {"app": {"target": "api", "rps": 22, "retry": {"max_attempts": 3, "backoff": "immediate", "timeout_ms": 1000}}},
  "services": {"api": {"workers": 1, "work": {"mean_ms": 33}}},
  "faults": {"stall": {"target": "api", "at_s": 20, "for_s": 10, "pause": true}}
}"#;

fn small(args: &[&str]) -> assert_cmd::Command {
    let mut command = lab(args);
    command.arg("-").write_stdin(SMALL);
    command
}

#[test]
fn a_comparison_starts_with_one_line_for_each_variant() {
    let printed = stdout(&mut small(&["--compare"]));
    for (line, name) in printed.lines().zip(["none", "immediate", "fixed", "exponential", "full_jitter"]) {
        let keys: Vec<&str> = line
            .split("  ")
            .map(str::trim)
            .filter(|field| !field.is_empty())
            .map(|part| part.split('=').next().unwrap())
            .collect();
        assert_eq!(keys, [name, "amplification", "peak", "success", "recovery"]);
    }
}

#[test]
fn plain_output_gives_the_verdict_with_remedies_to_paste() {
    let printed = stdout(&mut small(&[]));
    assert!(printed.contains("The 10 s stall ended and the service stayed stuck"));
    assert!(printed.contains("--set services.api.queue_order=lifo"));
}

#[test]
fn the_number_of_threads_changes_nothing() {
    for args in [
        &["--seeds", "6", "--json"][..],
        &["map", "--x", "clients.app.rps=2:28:14", "--json"],
        &["tune", "--json"],
    ] {
        let [one, five] = ["1", "5"].map(|threads| stdout(small(args).env("RAYON_NUM_THREADS", threads)));
        assert_eq!(one, five);
    }
}

#[test]
fn a_map_has_a_row_for_each_y_and_can_be_drawn() {
    let folder = tempfile::tempdir().unwrap();
    let picture = folder.path().join("map.svg");
    let axes = ["map", "--x", "clients.app.rps=5:25:3", "--y", "faults.stall.for_s=10:20:2"];
    let map = json(small(&axes).arg("--json").arg("--svg").arg(&picture));
    assert_eq!([&map["x"], &map["y"]], [&json!([5.0, 15.0, 25.0]), &json!([10.0, 20.0])]);
    assert_eq!(map["outcome"][1], json!(["recovered", "stuck", "stuck"]));
    let svg = std::fs::read_to_string(picture).unwrap();
    assert!(svg.contains("you are here") && !svg.contains("<b>"));
    // With three attempts the edge is a third of the capacity, which lies between two columns.
    let limit_rps = map["limits"]["x_for_every_y"]["to"].as_f64().unwrap();
    assert!((7.5..10.1).contains(&limit_rps), "{limit_rps}");
    assert!(stdout(&mut small(&axes)).contains(&format!("\"Load\" up to {limit_rps}/s")));
    assert!(refusal(&mut small(&["map", "--x", "clients.app.rps=1-5"])).contains("PATH=LOW:HIGH:STEPS"));
}

#[test]
fn a_comparison_runs_five_seeds_whatever_its_size() {
    let arguments = [
        "--preset",
        "Never recovers",
        "--set",
        "faults.stall.for_s=1.1",
        "--set",
        "duration_s=900",
        "--compare",
    ];
    assert!(stdout(&mut lab(&arguments)).contains("\"one retry\" depends on the seed"));
}

#[test]
fn a_check_names_the_variants_that_it_ran_and_skipped() {
    let gate =
        ["check", "--preset", "Never recovers", "--expect", "outcome=recovered", "--variant", "newest first"];
    let output = stdout(&mut lab(&gate));
    assert!(
        output.starts_with("Ran variant \"newest first\"")
            && output.contains("Variants not run: \"one retry\"")
    );
    let output = lab(&gate[..5]).arg("--all-variants").assert().code(1).get_output().stdout.clone();
    assert!(String::from_utf8(output).unwrap().contains("--seed 1 --variant 'one retry'"));
}

#[test]
fn a_named_variant_is_what_runs() {
    let preset = |args: &[&str]| lab(&[args, &["--preset", "Never recovers"]].concat());
    let report = json(&mut preset(&["--json", "--variant", "newest first"]));
    assert_eq!(report, json(&mut preset(&["--json", "--set", "services.api.queue_order=lifo"])));
    assert_eq!(report["outcome"], "recovered");
    let pair = json(&mut preset(&["--json", "--variant", "newest first", "--variant", "one retry"]));
    let names: Vec<_> = pair["rows"].as_array().unwrap().iter().map(|row| &row["name"]).collect();
    assert_eq!(names, ["newest first", "one retry"]);
    let verdict = json(&mut preset(&["verdict", "--json", "--seeds", "1", "--variant", "newest first"]));
    assert_eq!(verdict["spread"]["outcome"], "recovered");
    let defaults = json(&mut small(&["--json", "--compare", "--variant", "none"]));
    assert_eq!(defaults["rows"][0]["figures"]["amplification_factor"], 1.0);
    for command in [&[][..], &["--compare"], &["verdict"], &["map"], &["tune"], &["llm"]] {
        let error = refusal(preset(command).args(["--variant", "oldest first"]));
        assert!(error.contains("there is no variant \"oldest first\""), "{command:?}: {error}");
    }
}

#[test]
fn a_failed_check_repeats_the_overrides_that_it_was_given() {
    let mut gate = small(&["check", "--expect", "outcome=recovered", "--set", "clients.app.rps=23"]);
    let output = String::from_utf8(gate.assert().code(1).get_output().stdout.clone()).unwrap();
    assert!(output.contains("reproduce it with --seed 1 --set clients.app.rps=23"), "{output}");
}

#[test]
fn the_tuners_set_passes_the_gate_that_the_scenario_fails() {
    let gate = ["check", "--expect", "outcome=healthy|recovered"];
    let failure = small(&gate).assert().code(1).get_output().stdout.clone();
    assert!(String::from_utf8(failure).unwrap().contains("reproduce it with --seed 1"));
    let tuning = json(&mut small(&["tune", "--json"]));
    let set = tuning["candidates"][0]["set"].as_object().unwrap();
    small(&gate).args(set.iter().map(|(path, value)| format!("--set={path}={value}"))).assert().success();
}

#[test]
fn a_note_has_every_part_and_its_link_reproduces_the_run() {
    let note = stdout(&mut small(&["note", "--library", "envoy", "--site-url", "https://example.com/lab/"]));
    let headings: Vec<&str> = note.lines().filter_map(|line| line.strip_prefix("## ")).collect();
    assert_eq!(headings, ["Assumptions", "Comparison", "Verdict", "Safe limits", "Config", "Reproduce"]);
    assert!(note.starts_with(r"# Retry review: \<b\>Small\</b\> \| \[x\](y)"));
    assert!(note.contains("```yaml"));
    let link = note.split("(<").nth(1).unwrap().split('>').next().unwrap();
    assert_eq!(json(&mut lab(&[link, "--json"])), json(&mut small(&["--json"])));
}

#[test]
fn a_note_is_about_the_selected_variant_and_has_the_limits_of_its_map() {
    let herd = [
        "--preset",
        "Thundering herd",
        "--x",
        "clients.app.requests=500:2000:4",
        "--y",
        "clients.app.retry.max_attempts=4:8:2",
    ];
    let note = stdout(lab(&["note", "--variant", "fixed"]).args(herd));
    let (headline, rest) = note.split_once("## Assumptions").unwrap();
    assert!(headline.contains("the variant \"fixed\"") && headline.contains("3,002 of 5,000"), "{headline}");
    assert!(rest.contains("decorrelated jitter"), "{rest}");
    let map = json(lab(&["map", "--policy", "fixed", "--json"]).args(herd));
    assert!(rest.contains(map["limits"]["sentence"].as_str().unwrap()), "{rest}");
    assert!(refusal(lab(&["note", "--variant", "fxed"]).args(herd)).contains("there is no variant"));
}

#[test]
fn a_note_has_the_default_axes_of_the_map() {
    let map = json(&mut small(&["map", "--json"]));
    assert!(stdout(&mut small(&["note"])).contains(map["limits"]["sentence"].as_str().unwrap()));
}
