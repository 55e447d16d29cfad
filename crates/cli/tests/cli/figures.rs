use std::fs;

use crate::{json, lab, refusal, stdout};

const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/version-1");

#[test]
fn the_version_1_file_and_link_still_open_and_agree() {
    let link = fs::read_to_string(format!("{VERSION_1}/link.txt")).unwrap();
    let report = json(&mut lab(&[&format!("{VERSION_1}/scenario.json"), "--json"]));
    assert_eq!(report, json(&mut lab(&[link.trim(), "--json"])));
    assert_eq!((&report["requests"], &report["outcome"]), (&(120 * 60).into(), &"stuck".into()));
    let svg = stdout(&mut lab(&[link.trim(), "--svg"]));
    assert!(svg.contains("skip expired") && svg.contains("Queue wait at db") && !svg.contains("no retries"));
}

#[test]
fn a_link_carries_overrides_there_and_back() {
    let site = "https://example.org/lab/";
    let link =
        stdout(&mut lab(&["link", "--preset", "Brief blip", "--set", "clients.app.rps=7", "--site", site]));
    assert!(link.starts_with("https://example.org/lab/#v1-"));
    let scenario = json(&mut lab(&["link", link.trim(), "--decode"]));
    assert_eq!((&scenario["clients"]["app"]["rps"], scenario.get("about")), (&7.into(), None));
    assert!(refusal(&mut lab(&[&link[..100]])).contains("cut short"));
}

#[test]
fn plain_output_has_a_chart() {
    let text = stdout(&mut lab(&["--preset", "Brief blip"]));
    assert!(text.contains("░ first attempts   █ retries   ╌ capacity   ^ blip"), "{text}");
    assert!(refusal(&mut lab(&["--preset", "Brief blip", "--chart", "lod"])).contains("no chart \"lod\""));
}

#[test]
fn csv_and_svg_go_to_standard_output_or_to_files() {
    let folder = tempfile::tempdir().unwrap();
    let args = ["--preset", "Brief blip", "--csv", "run.csv", "--svg", "run.svg", "--json"];
    let report = json(lab(&args).current_dir(&folder));
    assert_eq!(report, json(&mut lab(&["--preset", "Brief blip", "--json"])));
    for (flag, file) in [("--csv", "run.csv"), ("--svg", "run.svg")] {
        let printed = stdout(&mut lab(&["--preset", "Brief blip", flag]));
        assert_eq!(printed, fs::read_to_string(folder.path().join(file)).unwrap());
    }
    let compared = stdout(&mut lab(&["--preset", "Brief blip", "--compare", "--csv"]));
    assert!(compared.starts_with("variant,from_s,to_s,requests") && compared.contains("\nimmediate,0,0.1,"));
}

#[test]
fn a_comparison_and_its_picture_are_the_same_together_as_apart() {
    let folder = tempfile::tempdir().unwrap();
    for (charts, format) in [("load", &["--json"][..]), ("load,success", &[]), ("all", &[])] {
        let args =
            [&["--preset", "Brief blip", "--compare", "--seeds", "2", "--chart", charts], format].concat();
        let together = stdout(lab(&args).args(["--svg", "both.svg"]).current_dir(&folder));
        assert_eq!(together, stdout(&mut lab(&args)));
        let picture = stdout(lab(&args[..7]).arg("--svg"));
        assert_eq!(picture, fs::read_to_string(folder.path().join("both.svg")).unwrap());
    }
}
