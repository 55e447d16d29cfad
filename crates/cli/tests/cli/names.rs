//! Names in paths and arguments: unknown ones, and unusual ones.

use retry_storm_analysis::changes::as_flags;
use serde_json::json;

use crate::{json, lab, refusal, stdout};

#[test]
fn an_unknown_name_is_an_error_in_every_option() {
    for (arguments, expected) in [
        (&["--set", "faults.stal=null"][..], r#"unknown fault "stal"; did you mean "stall"?"#),
        (&["--set", "services.apii.workers=2"], r#"unknown service "apii""#),
        (&["map", "--x", "services.apii.workers=1:4:4"], r#"unknown service "apii""#),
        (&["link", "--control", "services.apii.workers"], r#"unknown service "apii""#),
        (&["tune", "--caller", "ap"], r#"no caller "ap""#),
        (&["drill", "--service", "apii"], r#"no "apii""#),
    ] {
        let message = refusal(lab(arguments).args(["--preset", "Never recovers"]));
        assert!(message.contains(expected), "{arguments:?}: {message}");
    }
}

#[test]
fn an_invalid_variant_or_control_is_an_error_only_where_it_is_used() {
    for (key, value, expected) in [
        ("variants", json!([{"set": {"services.apii.workers": 2}}]), "variants.0: "),
        ("controls", json!([{"path": "clients.web.rsp"}]), "controls.0.path: clients.web.rsp: unknown key"),
        (
            "controls",
            json!([{"path": "services.apii.workers"}]),
            "controls.0.path: services.apii: unknown service",
        ),
    ] {
        let scenario =
            json!({"clients": {"web": {"target": "api", "rps": 1}}, "services": {"api": {}}, key: value});
        assert_eq!(json(lab(&["-", "--json"]).write_stdin(scenario.to_string()))["outcome"], "healthy");
        for arguments in [["-", "--compare"], ["link", "-"]] {
            let message = refusal(lab(&arguments).write_stdin(scenario.to_string()));
            assert!(message.contains(expected), "{message}");
        }
    }
}

#[test]
fn removing_the_fault_of_a_control_does_not_prevent_a_comparison() {
    let scenario = r#"{"baseline_rps": 1, "controls": [{"path": "outage_duration_s"}]}"#;
    let comparison =
        json(lab(&["-", "--compare", "--json", "--set", "faults.outage=null"]).write_stdin(scenario));
    assert_eq!(comparison["rows"][0]["figures"]["outcome"], "healthy");
}

#[test]
fn printed_set_options_are_parsed_back_whatever_the_names() {
    let scenario = json!({
        "clients": {"a=b": {"target": "x=1", "rps": 1}},
        "services": {"x=1": {}, "[y=z]": {}},
        "faults": {"f=null": {"target": "x=1", "at_s": 1, "for_s": 1, "pause": true}},
    });
    let changes = json!({
        "clients.a=b.rps": 1.5, "clients.a=b.target": "[y=z]", "services.x=1.workers": 2,
        "faults.f=null": null, "clients.c=d": {"target": "x=1", "rps": 2.5}, "name": "p=q",
    });
    let flags = as_flags(changes.as_object().unwrap());
    let words = flags.split(' ').map(|word| word.trim_matches('\''));
    let parsed = json(lab(&["link", "-", "--decode"]).args(words).write_stdin(scenario.to_string()));
    let expected = json!({
        "clients": {"a=b": {"target": "[y=z]", "rps": 1.5}, "c=d": {"target": "x=1", "rps": 2.5}},
        "services": {"x=1": {"workers": 2}, "[y=z]": {}}, "faults": {}, "name": "p=q",
    });
    assert_eq!(parsed, expected);

    let axes = ["map", "-", "--json", "--x", "clients.a=b.rps=1:2:2", "--y", "faults.f=null.for_s=1:2:2"];
    assert_eq!(json(lab(&axes).write_stdin(scenario.to_string()))["x_axis"]["path"], "clients.a=b.rps");
}

#[test]
fn an_unknown_version_of_a_profile_is_not_taken_for_a_file() {
    for policy in ["istio@1.20", "tenacity,istio@1.20"] {
        let message = refusal(&mut lab(&["explain", policy]));
        assert!(message.contains(r#"unknown profile "istio@1.20"; expected "istio@"#), "{message}");
    }
    assert!(refusal(&mut lab(&["explain", "istio@prod.yaml"])).contains("cannot read istio@prod.yaml"));
}

#[test]
fn the_fields_of_a_comparison_are_aligned() {
    let text = stdout(&mut lab(&["--preset", "Never recovers", "--compare", "--seeds", "1"]));
    let lines: Vec<&str> = text.lines().filter(|line| line.contains("amplification=")).collect();
    assert!(lines.len() > 1);
    for field in ["  amplification=", "  peak=", "  success=", "  recovery="] {
        let column = lines[0].find(field).unwrap();
        assert!(lines.iter().all(|line| line.find(field) == Some(column)), "{text}");
    }
}
