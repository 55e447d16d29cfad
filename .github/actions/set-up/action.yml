name: Set up
description: Rust 1.100, Node 26 and caches. `cargo xtask` installs the rest.
runs:
  using: composite
  steps:
    - run: rustup toolchain install 1.100 --profile minimal --component clippy,rustfmt && rustup default 1.100
      shell: bash
    - uses: actions/setup-node@v7
      with:
        node-version: 26
        cache: npm
    - uses: Swatinem/rust-cache@v2
      with:
        cache-directories: ~/.cache/retry-storm-lab
