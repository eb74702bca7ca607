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

# Puts on the path a compiler that has the source of its standard library, for `-Zbuild-std`.
use_rust_with_source() {
    [[ ! -d $(rustc --print sysroot)/lib/rustlib/src/rust ]] || return 0
    command -v micromamba > /dev/null || fail "install micromamba, or run: rustup component add rust-src"
    local version tools
    version=$(rustc --version | cut -d ' ' -f 2)
    tools=$root/target/rust-src-$version
    [[ -x $tools/bin/cargo ]] ||
        micromamba create --quiet -y -p "$tools" -c conda-forge "rust=$version" "rust-src=$version" > /dev/null
    PATH=$tools/bin:$PATH
}
