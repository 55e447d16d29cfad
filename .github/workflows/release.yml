name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  web:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/set-up
      - run: cargo xtask build
        env:
          RETRY_STORM_SITE_URL: ${{ vars.RETRY_STORM_SITE_URL }}
      - run: |
          mkdir release
          cp www/dist/retry-storm-lab.html www/dist/embed.js release
          npm pack ./www --pack-destination release
      - uses: actions/upload-artifact@v7
        with:
          name: web
          path: release

  command-line:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: macos-latest, target: x86_64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc, extension: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: retry-storm-lab${{ matrix.extension }}
    steps:
      - uses: actions/checkout@v7
      - shell: bash
        run: |
          rustup toolchain install 1.100 --profile minimal --target "$TARGET"
          cargo +1.100 build --release --locked --package retry-storm-lab --target "$TARGET"
          mkdir release
          cp "target/$TARGET/release/$PROGRAM" .
          tar -czf "release/retry-storm-lab-$TARGET.tar.gz" "$PROGRAM" LICENSE
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: release

  publish:
    needs: [web, command-line]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: release
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" release/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
