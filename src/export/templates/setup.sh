#!/usr/bin/env bash
# Run once, as root, when Gradescope builds the image: installs the toolchains and the judge.
set -euo pipefail
# Programs run as another user, who must be able to use what is installed here.
umask 022
source_folder=$(cd "$(dirname "$0")" && pwd)
judge=$source_folder/bin/judge
chmod 700 "$source_folder"

want_packages() {
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends -- "$@"
}

# want "COMMAND..." "PACKAGE...": installs the packages unless all the commands are there.
want() {
  local commands packages command
  read -ra commands <<<"$1"
  read -ra packages <<<"$2"
  for command in "${commands[@]}"; do
    if ! command -v "$command" >/dev/null; then
      want_packages "${packages[@]}"
      return
    fi
  done
}

# The image's build log then shows what it really has.
show_version() {
  "$@" 2>&1 | sed -n 1p || true
}

# want_rust VERSION: installs that release, unless it or a later one is there. Ubuntu's own Rust is
# too old for the 2024 edition, and a home folder is closed to programs.
want_rust() {
  want cc "gcc libc6-dev"
  if [[ -d /opt/rust ]]; then
    export RUSTUP_HOME=/opt/rust/rustup PATH=/opt/rust/cargo/bin:$PATH
  fi
  local version
  version=$(rustc --version 2>/dev/null | cut -d ' ' -f 2) || version=0
  if ! printf '%s\n' "$1" "$version" | sort --version-sort --check=quiet; then
    want "curl update-ca-certificates" "curl ca-certificates"
    export RUSTUP_HOME=/opt/rust/rustup PATH=/opt/rust/cargo/bin:$PATH
    curl --proto =https --fail --silent --show-error --location --retry 3 https://sh.rustup.rs |
      CARGO_HOME=/opt/rust/cargo sh -s -- -y --no-modify-path --profile minimal --default-toolchain "$1"
  fi
}

# want_node VERSION: installs that release, unless it or a later one is there.
want_node() {
  local version machine=x64
  version=$(node --version 2>/dev/null) || version=v0
  [[ $(uname -m) != aarch64 ]] || machine=arm64
  if ! printf '%s\n' "v$1" "$version" | sort --version-sort --check=quiet; then
    want "curl update-ca-certificates" "curl ca-certificates"
    curl --proto =https --fail --silent --show-error --location --retry 3 \
      "https://nodejs.org/dist/v$1/node-v$1-linux-$machine.tar.gz" |
      tar -xz --no-same-owner --strip-components=1 -C /usr/local
  fi
}

# try_framework NAME: fails unless the framework's example problem works here.
try_framework() {
  local trial=$source_folder/trial
  "$judge" new trial --tests "$1" --problems "$trial" >/dev/null
  if ! "$judge" run --reference --problems "$trial" --time-factor 10; then
    echo "$1 does not work in this image, so no student could earn the points of its tests." >&2
    exit 1
  fi
  rm -r "$trial"
}

# want_python INTERPRETER LIBRARY...: installs the libraries for the whole system, where programs
# find them.
want_python() {
  "$1" -m pip --version >/dev/null 2>&1 || want_packages python3-pip
  PIP_BREAK_SYSTEM_PACKAGES=1 "$1" -m pip install --quiet -- "${@:2}"
}

# A submission may come with a Makefile.
want make make
# @LANGUAGES@

# The binary in the zip may be for another processor, or for a newer C library.
chmod +x "$judge" 2>/dev/null || true
if ! "$judge" --version 2>/dev/null; then
  echo "The zip has no judge that runs on this system, so one is built from its sources."
  want_rust @RUST_VERSION@
  build=$(mktemp -d)
  tar -xzf "$source_folder/judge.tar.gz" -C "$build"
  cargo install --quiet --locked --force --no-track --path "$build/judge" --root "$source_folder"
  rm -r "$build"
fi

# Builds are offline, so they get the problems' crates from here.
if [[ -d $source_folder/crates ]]; then
  export CARGO_HOME=/opt/crates
  for manifest in "$source_folder"/crates/*/Cargo.toml; do
    cargo fetch --manifest-path "$manifest"
  done
  # A crate's files keep the modes that its author gave them.
  [[ ! -d $CARGO_HOME ]] || chmod -R a+rX "$CARGO_HOME"
fi

# A fault shows in the image's build log, not in the first student's result.
"$judge" list --problems "$source_folder/problems"
unmet=$("$judge" doctor --needs --problems "$source_folder/problems") || true
if [[ -n $unmet ]]; then
  printf 'Something that the problems need is still missing, or not on PATH:\n%s\n' "$unmet" >&2
  exit 1
fi
# @TRIALS@
