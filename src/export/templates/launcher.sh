#!/usr/bin/env -S sh #
# shellcheck shell=sh
# @MARK@. Try: sh judge run
#
# Windows may have changed this file's line ends. A final # makes a comment of a carriage return, in
# the first line too. `end` gets one, and then the script starts again without them.
end=
[ -z "$end" ] || exec sh -c "$(tr -d '\r' <"$0")" "$0" "$@" #

set -u
# A link to this file may be on PATH, where the search for an installed judge finds it.
[ -z "${JUDGE_LAUNCHER-}" ] || exit 2
export JUDGE_LAUNCHER="$0"

real=$(readlink -f -- "$0" 2>/dev/null) || real=$0
parts=$(CDPATH='' cd -- "$(dirname -- "$real")" && pwd)/.github
# A binary is kept outside the clone, which may be on Windows' slow disk, or allow no programs.
caches=${XDG_CACHE_HOME:-${HOME:+$HOME/.cache}}
kept=${caches:-$parts/judge}/judge-bin
system=$(uname -s) machine=$(uname -m)

# The size and the SHA-256 digest of each binary, once it is unpacked.
case $system-$machine in
  # @BINARIES@
  *) size='' digest='' ;;
esac

tell() {
  printf 'judge: %s\n' "$@" >&2
}

starts() {
  { [ "$("$1" --version </dev/null)" = 'judge @VERSION@' ]; } 2>/dev/null
}

# unpack FOLDER: makes $judge the handout's binary there, or else says why not in $why.
unpack() {
  judge=$1/$digest/judge
  if [ -f "$judge" ] && [ $(($(wc -c <"$judge"))) = "$size" ] && starts "$judge"; then
    return 0
  fi
  packed=$parts/judge-$machine.gz new=$judge.$$
  if [ ! -f "$packed" ]; then
    why="$packed is missing"
  elif ! { mkdir -p "$1/$digest" && gzip -dc <"$packed" >"$new" && chmod 755 "$new"; } 2>/dev/null; then
    why="$packed is damaged"
    ! gzip -t <"$packed" 2>/dev/null || why="there is no room or no right to write in $1"
  elif [ "$(sha256sum <"$new")" != "$digest  -" ]; then
    why="$packed is not the file that was handed out with this script"
  elif ! starts "$new"; then
    why="the handout's binary does not start on this system"
  else
    # A second run at the same time sees the whole file or none.
    mv -f "$new" "$judge" && return 0
  fi
  rm -f "$new" 2>/dev/null
  return 1
}

# build FOLDER: Cargo works elsewhere, so that it obeys no settings of the student's.
build() (
  work=$(mktemp -d) || exit
  trap 'rm -rf "$work"' EXIT
  trap exit HUP INT TERM
  tar -xzf "$parts/judge.tar.gz" -C "$work" && cd "$work" &&
    cargo install --locked --force --path judge --root "$1" </dev/null >&2
)

why="the handout has no binary for $system on $machine"
if [ -n "$digest" ] && { unpack "$kept" || unpack "$parts/judge/bin"; }; then
  [ "${1-}" = --print-binary ] || exec "$judge" "$@"
  printf '%s\n' "$judge"
  exit
fi

# A workflow builds the sources itself, to keep the result in its cache.
if [ "${1-}" = --print-binary ]; then
  tell "$why."
  exit 1
fi

case $system in
  MINGW* | MSYS* | CYGWIN*)
    tell "it does not run on Windows itself." "Install WSL with 'wsl --install', and run this there."
    exit 2
    ;;
esac

built=$kept/@SOURCES@-$system-$machine
for judge in "$built/bin/judge" judge; do
  ! starts "$judge" || exec "$judge" "$@"
done
if command -v cargo >/dev/null; then
  tell "$why, so it is built from its sources. This takes some minutes, once."
  build "$built"
  ! starts "$built/bin/judge" || exec "$built/bin/judge" "$@"
fi
tell "$why."
[ -z "$digest" ] || tell "A fresh copy of the handout may mend that."
tell "To build it from its sources, install Rust @RUST_VERSION@ or later from https://rustup.rs and a C compiler, and run this again."
exit 2
