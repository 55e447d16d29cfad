//! Installs what is missing, given only rustup and Node.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, cmd};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";

/// Tools live outside the checkout, since some take minutes to compile.
fn cache(shell: &Shell) -> Result<PathBuf> {
    let base = shell.var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let base = base.or(std::env::home_dir().map(|home| home.join(".cache")));
    Ok(base.context("no home directory to keep tools in")?.join("retry-storm-lab"))
}

pub fn target_directory(shell: &Shell) -> PathBuf {
    shell.current_dir().join(shell.var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

pub fn wasm_target(shell: &Shell) -> Result<()> {
    let libraries = cmd!(shell, "rustc --print target-libdir --target {WASM_TARGET}").read()?;
    if !shell.path_exists(libraries) {
        cmd!(shell, "rustup target add {WASM_TARGET}").run()?;
    }
    Ok(())
}

pub fn rust_sources(shell: &Shell) -> Result<()> {
    let sysroot = PathBuf::from(cmd!(shell, "rustc --print sysroot").read()?);
    if !sysroot.join("lib/rustlib/src/rust/library/Cargo.lock").exists() {
        cmd!(shell, "rustup component add rust-src").run()?;
    }
    Ok(())
}

/// The folder of the wasm-bindgen programs, whose version must be the crate's.
pub fn wasm_bindgen(shell: &Shell) -> Result<PathBuf> {
    let lock = shell.read_file("Cargo.lock")?;
    let mut lines = lock.lines().skip_while(|line| *line != "name = \"wasm-bindgen\"");
    let version = lines.nth(1).and_then(|line| line.split('"').nth(1));
    let version = version.context("Cargo.lock does not list wasm-bindgen")?;
    let root = cache(shell)?.join(format!("wasm-bindgen-{version}"));
    if !root.join("bin/wasm-bindgen").with_extension(std::env::consts::EXE_EXTENSION).exists() {
        // Optimising it fully would take minutes more, to save a second a build.
        cmd!(shell, "cargo install wasm-bindgen-cli --locked --version {version} --root {root}")
            .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "1")
            .run()?;
    }
    Ok(root.join("bin"))
}

/// On Windows npm and npx are scripts, which are not found without their extension.
pub fn script(name: &str) -> String {
    if cfg!(windows) { format!("{name}.cmd") } else { name.into() }
}

pub fn node_packages(shell: &Shell) -> Result<()> {
    const INSTALLED: &str = "node_modules/.installed-lock.json";
    let lock = shell.read_file("package-lock.json")?;
    if shell.read_file(INSTALLED).is_ok_and(|installed| installed == lock) {
        return Ok(());
    }
    let version = cmd!(shell, "node --version").read().context("Node 26 or later is required")?;
    let numbers: Vec<u32> = version.split(['v', '.']).filter_map(|part| part.parse().ok()).collect();
    ensure!(numbers >= vec![26], "Node 26 or later is required; found {version}");
    let npm = script("npm");
    cmd!(shell, "{npm} ci --prefer-offline --no-audit --no-fund").run()?;
    Ok(shell.write_file(INSTALLED, lock)?)
}

/// A program from the installed npm packages.
pub fn node_tool<'a>(shell: &'a Shell, name: &str) -> Cmd<'a> {
    shell.cmd(Path::new("node_modules/.bin").join(script(name)))
}

/// Uses a Chromium that is there; else Debian's, where it can be installed; else Playwright's.
pub fn chromium(shell: &Shell) -> Result<()> {
    node_packages(shell)?;
    let find = "import('./tests/browser/chromium.js').then((it) => console.log(it.findChromium() ?? ''))";
    if !cmd!(shell, "node --eval {find}").read()?.is_empty() {
        return Ok(());
    }
    if is_debian(shell) && debian_package(shell, "chromium").is_ok() {
        return Ok(());
    }
    Ok(node_tool(shell, "playwright").args(["install", "chromium"]).run()?)
}

/// Debian's, where it can be installed. Its tests are skipped without it.
pub fn firefox(shell: &Shell) {
    let is_there = |name: &str| cmd!(shell, "{name} --version").quiet().read().is_ok();
    if !is_there("firefox") && !is_there("firefox-esr") && is_debian(shell) {
        debian_package(shell, "firefox-esr").ok();
    }
}

/// Debian's, where it can be installed. The shortcode's test is skipped without it.
pub fn hugo(shell: &Shell) {
    if cmd!(shell, "hugo version").quiet().read().is_err() && is_debian(shell) {
        debian_package(shell, "hugo").ok();
    }
}

/// Not Ubuntu, whose browser packages are snaps, which do not start in a container.
fn is_debian(shell: &Shell) -> bool {
    shell.read_file("/etc/os-release").is_ok_and(|text| text.contains("\nID=debian"))
}

/// The tests of real clients make a virtual environment of their own.
pub fn python(shell: &Shell) -> Result<()> {
    if cmd!(shell, "python3 -c 'import ensurepip, venv'").quiet().run().is_ok() {
        return Ok(());
    }
    debian_package(shell, "python3-venv").context("the tests of real clients need python3 with venv")
}

/// Never asks for a password.
fn debian_package(shell: &Shell, name: &str) -> Result<()> {
    let is_root = cmd!(shell, "id -u").read()? == "0";
    for arguments in [&["update"][..], &["install", "--yes", "--no-install-recommends", name]] {
        let apt =
            if is_root { cmd!(shell, "apt-get") } else { cmd!(shell, "sudo --non-interactive apt-get") };
        apt.args(arguments).env("DEBIAN_FRONTEND", "noninteractive").run()?;
    }
    Ok(())
}

/// It is on neither crates.io nor npm, so it comes from conda-forge or Go where there is a client for one.
pub fn actionlint(shell: &Shell) -> Result<Option<PathBuf>> {
    let works = |program: &Path| cmd!(shell, "{program} --version").quiet().ignore_stderr().read().is_ok();
    let root = cache(shell)?.join("actionlint");
    let find = || [PathBuf::from("actionlint"), root.join("bin/actionlint")].into_iter().find(|it| works(it));
    let installers = [
        cmd!(shell, "micromamba create --yes --quiet --prefix {root} --channel conda-forge actionlint"),
        cmd!(shell, "go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12")
            .env("GOBIN", root.join("bin")),
    ];
    Ok(find().or_else(|| installers.iter().find_map(|installer| installer.run().ok().and_then(|()| find()))))
}
