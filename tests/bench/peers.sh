#!/usr/bin/env bash
# Installs the peers that the benchmark compares with, from npm and PyPI.
set -euo pipefail
peers="$(dirname "$0")/../../target/tmp/peers"
# The install script of lefthook would put its hooks and its config into this repository.
npm install --silent --ignore-scripts --prefix "$peers" cc-safety-net@2.4.5 lefthook@2.3.3
python3 -m pip install --quiet --upgrade --target "$peers" prek==0.6.2
