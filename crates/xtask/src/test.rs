//! Every check, in parts that can be run alone. A part that fails does not stop the others.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, cmd};

use crate::setup::{self, WASM_TARGET};
use crate::{chosen, packages, web};

/// `web`, `node`, `browser` and `npm` use what `build` made.
const PARTS: [&str; 10] =
    ["lint", "rust", "bindings", "build", "web", "node", "browser", "npm", "crates", "workflows"];

pub fn run(shell: &Shell, named: &[&str]) -> Result<()> {
    let mut tally = Tally::default();
    let mut summary = Vec::new();
    for part in chosen(&PARTS, named)? {
        println!("\n== {part}");
        let (started, failed_before) = (Instant::now(), tally.failed);
        let outcome = run_part(shell, part, &mut tally).unwrap_or_else(|error| {
            // A part that broke before any test could fail counts as one failure.
            tally.failed = tally.failed.max(failed_before + 1);
            format!("FAILED: {error:#}")
        });
        summary.push(format!("{part:<10}{:>5} s  {outcome}", started.elapsed().as_secs()));
    }
    println!("\n{}\n{} passed, {} failed", summary.join("\n"), tally.passed, tally.failed);
    if tally.failed > 0 {
        std::process::exit(1);
    }
    Ok(())
}

fn run_part(shell: &Shell, part: &str, tally: &mut Tally) -> Result<String> {
    let tool = |name| setup::node_packages(shell).map(|()| setup::node_tool(shell, name));
    match part {
        "lint" => {
            cmd!(shell, "cargo fmt --all --check").run()?;
            cmd!(shell, "cargo clippy --locked --workspace --all-targets --all-features -- -D warnings")
                .run()?;
        }
        "rust" => {
            setup::python(shell)?;
            tally.count(cmd!(shell, "cargo test --workspace --exclude retry-storm-wasm --no-fail-fast"))?;
        }
        "bindings" => {
            setup::wasm_target(shell)?;
            let runner = setup::wasm_bindgen(shell)?.join("wasm-bindgen-test-runner");
            let test = cmd!(shell, "cargo test -p retry-storm-wasm --test bindings --features typescript")
                .args(["--target", WASM_TARGET, "--profile", "wasm-dev"]);
            tally.count(test.env("CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER", runner))?;
        }
        "build" => web::everything(shell)?,
        "web" => {
            tool("biome")?.args(["ci", "--error-on-warnings"]).run()?;
            tool("tsc")?.run()?;
        }
        "node" => tally.count(tool("vitest")?.args(["run", "--exclude", "tests/package"]))?,
        "browser" => {
            setup::firefox(shell);
            setup::hugo(shell);
            setup::chromium(shell)?;
            tally.count(tool("playwright")?.arg("test"))?;
        }
        "npm" => {
            setup::chromium(shell)?;
            tool("publint")?.args(["www", "--strict"]).run()?;
            tally.count(tool("vitest")?.args(["run", "tests/package"]))?;
        }
        "crates" => packages::check(shell)?,
        _ => match setup::actionlint(shell)? {
            Some(actionlint) => shell.cmd(actionlint).run()?,
            None => return Ok("skipped: actionlint is not on PATH, nor is micromamba or go".into()),
        },
    }
    Ok("ok".into())
}

/// Tests, as their runners count them.
#[derive(Debug, Default, PartialEq)]
struct Tally {
    passed: u32,
    failed: u32,
}

impl Tally {
    /// Runs a test runner, and shows and reads what it prints.
    fn count(&mut self, runner: Cmd) -> Result<()> {
        let shown = runner.to_string();
        eprintln!("$ {shown}");
        let mut child = Command::from(runner).env("NO_COLOR", "1").stdout(Stdio::piped()).spawn()?;
        for line in BufReader::new(child.stdout.take().context("no output")?).split(b'\n') {
            let line = String::from_utf8_lossy(&line?).into_owned();
            println!("{line}");
            self.read(&line);
        }
        ensure!(child.wait()?.success(), "{shown}");
        Ok(())
    }

    /// Takes the totals of cargo, Vitest and Playwright, and no other line.
    fn read(&mut self, line: &str) {
        let words: Vec<&str> = line.split([' ', ';']).filter(|word| !word.is_empty()).collect();
        if !matches!(words[..], ["test", "result:", ..] | ["Tests", ..] | [_, "passed" | "failed", ..]) {
            return;
        }
        for pair in words.windows(2) {
            match (pair[0].parse::<u32>(), pair[1]) {
                (Ok(count), "passed") => self.passed += count,
                (Ok(count), "failed") => self.failed += count,
                _ => {}
            }
        }
    }
}

#[test]
fn tests_are_counted_once_and_files_never() {
    let mut tally = Tally::default();
    let printed = "test result: FAILED. 10 passed; 1 failed; 2 ignored\ntest says 5 passed ... ok\n \
        Test Files  1 failed | 3 passed (4)\n      Tests  2 failed | 200 passed (202)\n  4 failed\n  3000 passed (9s)";
    printed.lines().for_each(|line| tally.read(line));
    assert_eq!(tally, Tally { passed: 3210, failed: 7 });
}
