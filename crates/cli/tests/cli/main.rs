//! The built program, run as a user would run it.

mod answers;
mod basics;
mod clients;
mod docs;
mod figures;
#[cfg(unix)]
mod live;
mod names;
#[cfg(unix)]
mod outputs;
mod python;

use assert_cmd::Command;

fn lab(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_retry-storm-lab"));
    command.args(args).timeout(std::time::Duration::from_secs(120));
    command
}

fn stdout(command: &mut Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

fn json(command: &mut Command) -> serde_json::Value {
    serde_json::from_str(&stdout(command)).unwrap()
}

/// What it says of bad input, having checked the exit code and that stdout is empty.
fn refusal(command: &mut Command) -> String {
    String::from_utf8(command.assert().code(2).stdout("").get_output().stderr.clone()).unwrap()
}
