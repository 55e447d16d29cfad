//! Builds, serves, tests and benchmarks the project, installing what each step needs.

mod bench;
mod packages;
mod setup;
mod test;
mod wasm;
mod web;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use xshell::{Shell, cmd};

const USAGE: &str = "\
cargo xtask lab [--port N]       build the site and serve it
cargo xtask build                the command line, the site in www/dist and the npm package in www
cargo xtask test [PART...]       every check, or only the named parts
cargo xtask bench [PART...]      speed, as ratios to a baseline
cargo xtask wasm [--dev|--embed] only the wasm; --dev is quick, and writes the TypeScript types
cargo xtask web [TARGET...]      only the bundles: site, embed, offline, package";

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?);
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["lab", ref flags @ ..] => {
            wasm::release(&shell)?;
            web::bundle(&shell, &web::SITE)?;
            // The builds are set to be quiet, which would hide the address.
            Ok(setup::node_tool(&shell, "vite")
                .args(["preview", "www", "--logLevel=info"])
                .args(flags)
                .run()?)
        }
        ["build"] => {
            let command_line =
                |shell: &Shell| Ok(cmd!(shell, "cargo build --release --locked -p retry-storm-lab").run()?);
            together(&shell, command_line, web::everything)
        }
        ["test", ref parts @ ..] => test::run(&shell, parts),
        ["bench", ref parts @ ..] => bench::run(&shell, parts),
        ["wasm", "--embed"] => wasm::embed(&shell),
        ["wasm"] => wasm::release(&shell),
        ["wasm", "--dev"] => wasm::development(&shell),
        ["web", ref targets @ ..] => web::bundle(&shell, targets),
        _ => bail!("usage:\n{USAGE}"),
    }
}

/// The named ones among `all`, in the order of `all`; every one if none is named.
fn chosen<'a>(all: &[&'a str], named: &[&str]) -> Result<Vec<&'a str>> {
    ensure!(named.iter().all(|name| all.contains(name)), "choose from: {}", all.join(", "));
    Ok(all.iter().copied().filter(|name| named.is_empty() || named.contains(name)).collect())
}

/// Runs two steps at once, since link-time optimisation keeps only one core busy.
fn together(shell: &Shell, first: fn(&Shell) -> Result<()>, second: fn(&Shell) -> Result<()>) -> Result<()> {
    let own = shell.clone();
    let thread = std::thread::spawn(move || first(&own));
    let result = second(shell);
    thread.join().expect("a step reports its failure").and(result)
}
