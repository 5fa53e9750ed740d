#!/bin/sh
# Builds the dependencies of an empty library and an empty test. Cargo starts rustc through this
# same script, which so learns the options by which those two find their crates.
if [ $# -eq 0 ]; then
    chmod +x "$0"
    RUSTC_WORKSPACE_WRAPPER="$PWD/$0" exec cargo test --offline --quiet --no-run --jobs=2 \
        --target-dir=target --test=judge_tests --features="$FEATURES"
fi
case "$CARGO_CRATE_NAME" in
    judge_code | judge_tests) printf '%s\n' "$@" OUT_DIR "$OUT_DIR" > "$CARGO_CRATE_NAME.txt" ;;
esac
exec "$@"
