name: test

on:
  push:
    branches: [main]
  pull_request:
  merge_group:
  workflow_call:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: cargo fmt --check
      - run: cargo clippy --locked --all-targets -- --deny warnings
      - name: Run the examples with the shell and tools that macOS comes with
        if: runner.os == 'macOS'
        run: |
          cargo build --locked
          export PATH=$PWD/target/debug:/usr/bin:/bin
          for example in examples/*/run.sh; do "$example"; done
      # The tests' own scripts use GNU options, and the shell reader is compared with a current bash.
      - name: Put bash 5 and the GNU tools first on the PATH
        if: runner.os == 'macOS'
        run: |
          brew install bash coreutils findutils gnu-sed grep
          for tool in coreutils findutils gnu-sed grep; do
            echo "$(brew --prefix "$tool")/libexec/gnubin"
          done >> "$GITHUB_PATH"
          echo "$(brew --prefix bash)/bin" >> "$GITHUB_PATH"
      - run: cargo test --locked

  # The real agent clients, each in a network namespace of its own.
  clients:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      # Ubuntu keeps a user who is not root from making namespaces.
      - run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      # The steps would install these themselves, but only as root.
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq iproute2 tmux zsh
      - run: .ci/run hosts work-skill confined
