//! Builds what each benchmark needs and runs it. The benchmarks are in `bench/`.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{chosen, setup, wasm, web};

const PARTS: [&str; 6] = ["native", "wasm", "scaling", "studies", "page", "proxy"];

/// A word that names no part picks scenarios in `bench/` by their file name.
pub fn run(shell: &Shell, words: &[&str]) -> Result<()> {
    let (named, shapes): (Vec<&str>, Vec<&str>) = words.iter().partition(|word| PARTS.contains(word));
    let parts = chosen(if shapes.is_empty() || !named.is_empty() { &PARTS } else { &PARTS[..2] }, &named)?;
    let has = |part| parts.contains(&part);
    let release = setup::target_directory(shell).join("release");
    if has("native") {
        cmd!(shell, "cargo build --release -p retry-storm-tests --example time_run").run()?;
    }
    if has("studies") || has("proxy") {
        cmd!(shell, "cargo build --release -p retry-storm-lab").run()?;
    }
    if has("wasm") || has("scaling") || has("studies") || has("page") {
        setup::node_packages(shell)?;
        wasm::full(shell)?;
        web::node_package(shell)?;
    }
    if has("page") {
        setup::chromium(shell)?;
        wasm::embed(shell)?;
        web::bundle(shell, &web::SITE)?;
        web::vite(shell, "browser")?;
    }
    if has("native") || has("wasm") {
        let native = has("native").then(|| format!("--native={}/examples/time_run", release.display()));
        let wasm = has("wasm").then_some("--wasm");
        cmd!(shell, "node bench/engine.js {native...} {wasm...} {shapes...}").run()?;
    }
    if has("scaling") {
        cmd!(shell, "node bench/scaling.js").run()?;
    }
    if has("studies") {
        cmd!(shell, "node bench/studies.js {release}/retry-storm-lab").run()?;
        cmd!(shell, "node bench/import.js {release}/retry-storm-lab").run()?;
    }
    if has("page") {
        cmd!(shell, "node bench/page.js").run()?;
    }
    if has("proxy") {
        cmd!(shell, "node bench/proxy.js {release}/retry-storm-lab").run()?;
    }
    Ok(())
}
