# shellcheck shell=bash
# Sourced by the check scripts, which set `root`. They build in one directory with one profile,
# so that each dependency is compiled as few times as it can be.
CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}/checks
mkdir -p "$CARGO_TARGET_DIR"
CARGO_TARGET_DIR=$(cd "$CARGO_TARGET_DIR" && pwd)
export CARGO_TARGET_DIR CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}
