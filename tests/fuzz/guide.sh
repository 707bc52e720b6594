#!/bin/bash
# Usage: guide.sh PROGRAM SEED...
# Runs a harness under libFuzzer. Its corpus and the inputs that fail are kept beside the program.
set -euo pipefail

program=$1
mkdir -p "$program.corpus"
cp "${@:2}" "$program.corpus"
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
# The sanitizers of clang 14 crash where addresses are very random.
exec setarch -R "$program" "$program.corpus" -artifact_prefix="$program." -close_fd_mask=3 \
    -max_total_time="${GFLOPS_FUZZ_SECONDS:-60}" -timeout=20 -verbosity=0 -print_final_stats=1
