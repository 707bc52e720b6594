#!/bin/bash
# Usage: run.sh [SECONDS] [HARNESS...]
# Builds the harnesses with libFuzzer into build-fuzz/, and runs the named ones, or all, in turn.
set -euo pipefail

cd "$(dirname "$0")/../.."
export GFLOPS_FUZZ_SECONDS=${1:-60}
harnesses=("${@:2}")
if ((${#harnesses[@]} == 0)); then
    harnesses=(cache jit maps perf_map problems profile program settings)
fi

if [[ ! -f build-fuzz/build.ninja ]]; then
    tools/setup.sh ci
    CC=clang CXX=clang++ CFLAGS=-fsanitize=fuzzer-no-link meson setup build-fuzz \
        -Db_sanitize=address,undefined -Db_lundef=false -Dexamples=false
fi
for harness in "${harnesses[@]}"; do
    ninja -C build-fuzz "run-fuzz-$harness"
done
