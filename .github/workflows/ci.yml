name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    name: .ci/run
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          # The wire format is checked against a release, which is taken from the history.
          fetch-depth: 0
      - run: rustup toolchain install 1.88 1.95 --profile minimal && rustup default 1.95
      - uses: mamba-org/setup-micromamba@v3
      - run: .ci/run
      - run: target/tools/bin/cargo-deny --workspace --locked check advisories

  tests:
    name: Tests on ${{ matrix.os }}, Rust ${{ matrix.rust }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, rust: stable }
          - { os: macos-latest, rust: stable }
          - { os: ubuntu-latest, rust: stable }
          - { os: ubuntu-latest, rust: "1.88" }
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install ${{ matrix.rust }} --profile minimal --no-self-update
      - run: cargo +${{ matrix.rust }} test --workspace --all-features --locked --no-fail-fast

  slow:
    # With these, `.ci/run` would take twenty minutes on two cores.
    name: The API and AddressSanitizer
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: scripts/check-api
      - run: scripts/sanitize address

  miri:
    name: Miri
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install nightly --profile minimal --component miri,rust-src
      - run: scripts/check-miri

  newest:
    # `#[traced]` knows where async-trait, tokio and tracing move a body, which any release may change.
    name: Beside the newest attributes
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
      - run: cargo update async-trait tokio tokio-macros tracing tracing-attributes
      - run: cargo test --package errframe --all-features --test traced
