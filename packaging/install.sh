#!/bin/sh
# Installs the firegate binary of one release, once it has passed its checksum.
#
#   FIREGATE_INSTALL_DIR   where to put it; the default is ~/.local/bin
#   FIREGATE_RELEASE_URL   where the release's files are; the default is the release that this came with
#
# It exits with 3 if the release cannot be had for this machine, and with 1 on any other failure.
set -eu

fail() {
  printf 'firegate was not installed: %s\n' "$2" >&2
  exit "$1"
}

platform() {
  case $(uname -m) in
    x86_64 | amd64) cpu=x86_64 ;;
    aarch64 | arm64) cpu=aarch64 ;;
    *) fail 3 "there is no binary for $(uname -m): build it with cargo" ;;
  esac
  case $(uname -s) in
    Linux) echo "$cpu-linux" ;;
    Darwin) echo "$cpu-macos" ;;
    *) fail 3 "it runs on Linux and macOS, and this is $(uname -s)" ;;
  esac
}

fetch() {
  curl --fail --silent --show-error --location --proto-redir =https --retry 2 \
    --output "$work/$1" --url "$release/$1" || fail 3 "cannot download $release/$1"
}

digest() {
  if command -v sha256sum > /dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# All the work is in a function, so that a download of this script that is cut short does nothing.
main() {
  release=${FIREGATE_RELEASE_URL:-@RELEASE_URL@}
  dir=${FIREGATE_INSTALL_DIR:-$HOME/.local/bin}
  case $release in
    @*) fail 1 "this copy belongs to no release: set FIREGATE_RELEASE_URL" ;;
  esac
  platform=$(platform)
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT

  fetch SHA256SUMS
  line=$(grep -E -m 1 "^[0-9a-f]{64}  firegate-[^/ ]+-$platform\\.tar\\.gz\$" "$work/SHA256SUMS") ||
    fail 3 "the release has no binary for $platform"
  archive=${line##* }
  fetch "$archive"
  [ "$(digest < "$work/$archive")" = "${line%% *}" ] || fail 1 "$archive does not match its checksum"
  tar -xzf "$work/$archive" -C "$work" firegate

  # It is renamed into place, since a hook may start the old binary at any moment.
  new=$dir/.firegate-$$
  trap 'rm -rf "$work" "$new"' EXIT
  { mkdir -p "$dir" && cp "$work/firegate" "$new" && chmod 755 "$new"; } ||
    fail 1 "cannot write to $dir: set FIREGATE_INSTALL_DIR"
  version=$("$new" --version) || fail 3 "the binary does not run on this machine"
  mv -f "$new" "$dir/firegate"

  printf 'Installed %s in %s.\n' "$version" "$dir"
  case :$PATH: in
    *:"$dir":*) ;;
    *) printf 'Add that directory to your PATH, where hooks look for firegate.\n' ;;
  esac
}

main
