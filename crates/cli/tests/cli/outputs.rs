//! An output never replaces an input, a scenario or another output, and a failure changes no file.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

const SCENARIO: &str = r#"{"baseline_rps": 5, "duration_s": 30, "name": "clients: a test"}"#;

/// A directory with the scenario `a.json`.
struct Workspace(TempDir);

impl Workspace {
    fn new() -> Self {
        let workspace = Self(TempDir::new().unwrap());
        workspace.write_file("a.json", SCENARIO);
        workspace
    }

    fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.get_path(name), contents).unwrap();
    }

    fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.get_path(name)).unwrap()
    }

    fn read_all_files(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let paths = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
    }

    /// Runs a shell script in which `lab` is the program.
    fn run_script(&self, script: &str) -> Output {
        let script = format!("lab() {{ \"$0\" \"$@\"; }}; {script}");
        let mut command = Command::new("sh");
        command
            .args(["-c", &script, env!("CARGO_BIN_EXE_retry-storm-lab")])
            .current_dir(&self.0)
            .output()
            .unwrap()
    }

    #[track_caller]
    fn assert_succeeds(&self, script: &str) -> String {
        let output = self.run_script(script);
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn assert_rejected(&self, script: &str, expected_message: &str) {
        let files_before = self.read_all_files();
        let output = self.run_script(script);
        assert_eq!(output.status.code(), Some(2), "{script}: {output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(expected_message), "{script}: {output:?}");
        assert!(self.read_all_files() == files_before, "{script} changed a file");
    }
}

#[test]
fn an_input_is_never_an_output() {
    let workspace = Workspace::new();
    fs::hard_link(workspace.get_path("a.json"), workspace.get_path("hard")).unwrap();
    symlink("a.json", workspace.get_path("soft")).unwrap();
    workspace.write_file("program.sh", "exit 0");
    for script in [
        "lab a.json --svg ./a.json",
        "lab a.json --csv hard",
        "lab a.json --csv soft",
        "lab - --csv a.json < a.json",
        "lab map a.json --svg hard",
        "lab drill a.json --clients 1 --max-seconds 1 --log a.json",
        "lab drill --log program.sh -- sh program.sh",
        // With an invalid --upstream, the proxy would exit even if it accepted the log.
        "lab proxy a.json --log soft --upstream invalid",
    ] {
        workspace.assert_rejected(script, "is an input of this command");
    }
    workspace.assert_rejected("lab --csv a.json", "put the scenario before");
}

#[test]
fn another_scenario_is_never_overwritten() {
    let workspace = Workspace::new();
    let link = workspace.assert_succeeds("lab link a.json");
    let utf16 = format!("\u{feff}{SCENARIO}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        SCENARIO,
        "# Checkout\nclients:\n  web: {target: api, rps: 5}\nservices:\n  api: {}\n",
        r#"{"clinets": {"web": {"rps": 5},}, "services" : {"#,
        r#"{"max_attempts": 3}"#,
        &link,
    ];
    for contents in texts.map(Vec::from).into_iter().chain([utf16]) {
        workspace.write_file("other", contents);
        for script in [
            "lab --csv other a.json",
            "lab a.json --compare --svg other",
            "lab map a.json --svg other",
            "lab drill --max-seconds 1 --log other",
        ] {
            workspace.assert_rejected(script, "holds a scenario");
        }
    }
}

#[test]
fn two_outputs_cannot_share_a_file() {
    let workspace = Workspace::new();
    workspace.write_file("old", "previous output");
    fs::hard_link(workspace.get_path("old"), workspace.get_path("hard")).unwrap();
    symlink("new", workspace.get_path("dangling")).unwrap();
    for options in [
        "--csv new --svg ./new",
        "--csv new --svg dangling",
        "--csv old --svg hard",
        "--csv --svg /dev/stdout",
        "--csv old --json >> old",
    ] {
        workspace.assert_rejected(&format!("lab a.json {options}"), "cannot share one output");
    }
}

#[test]
fn a_failed_command_changes_no_file() {
    let workspace = Workspace::new();
    workspace.write_file("old", "previous output");
    for (script, expected_message) in [
        ("lab a.json --csv old --seeds 0", "seeds"),
        ("lab a.json --csv old --svg new --compare --seeds 0", "seeds"),
        ("lab a.json --csv old --svg missing/new", "cannot write missing/new"),
        ("lab a.json --csv old --svg .", "is a directory"),
        ("lab a.json --csv old --svg new/", "is not a file name"),
        ("lab drill --log new --set clients.app.requests=5000", "a drill makes"),
        ("ulimit -f 1; lab a.json --csv old", "cannot write old"),
    ] {
        workspace.assert_rejected(script, expected_message);
    }
}

#[test]
fn an_earlier_output_is_replaced_through_a_symlink_and_keeps_its_mode() {
    let workspace = Workspace::new();
    symlink("run.csv", workspace.get_path("link.csv")).unwrap();
    let get_mode = || workspace.get_path("run.csv").metadata().unwrap().permissions().mode() & 0o777;
    workspace.assert_succeeds("umask 022; lab a.json --json --compare --csv link.csv --svg run.svg");
    assert_eq!(get_mode(), 0o644);
    workspace.assert_succeeds("chmod 640 run.csv; lab a.json --json --csv link.csv --svg run.svg");
    assert_eq!(get_mode(), 0o640);
    assert!(
        workspace.get_path("link.csv").is_symlink() && workspace.read_file("run.csv").starts_with("from_s,")
    );
    assert_eq!(workspace.read_all_files().len(), 4);
}

#[test]
fn a_log_is_appended_to_although_it_quotes_its_scenario() {
    let workspace = Workspace::new();
    for run_count in 1..=2 {
        workspace.assert_succeeds("lab drill --fail-window 0 --policy none --log attempts.log");
        assert_eq!(workspace.read_file("attempts.log").matches("\"clients\":").count(), run_count);
    }
}

#[test]
fn devices_and_fifos_are_written_directly() {
    let workspace = Workspace::new();
    let expected = workspace.assert_succeeds("lab a.json --csv");
    assert_eq!(workspace.assert_succeeds("lab a.json --csv /dev/stdout"), expected);
    assert!(workspace.assert_succeeds("lab a.json --json --csv /dev/null --svg /dev/null").starts_with('{'));
    workspace.assert_succeeds("lab a.json --csv /dev/stdout > redirected; mkfifo fifo");
    assert_eq!(workspace.read_file("redirected"), expected);

    let fifo = workspace.get_path("fifo");
    let reader = std::thread::spawn(|| std::io::read_to_string(File::open(fifo).unwrap()).unwrap());
    workspace.assert_succeeds("lab a.json --json --csv fifo && test -p fifo");
    assert_eq!(reader.join().unwrap(), expected);
}
