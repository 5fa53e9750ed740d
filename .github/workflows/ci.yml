name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - name: Allow user namespaces, so that every sandbox level is tested
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      # blake3's C code would need Apple's compiler.
      - name: Type-check for macOS
        run: |
          rustup target add aarch64-apple-darwin
          cargo check --locked --all-targets --target aarch64-apple-darwin --features blake3/pure
      - name: Check with the oldest Rust that Cargo.toml allows
        run: |
          oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$oldest" --profile minimal
          cargo "+$oldest" check --locked
      - name: Build the crate from its package alone
        run: cargo package --locked

  action:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: ./
        with:
          path: submissions/ada
          time-factor: 2
