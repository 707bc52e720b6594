#!/bin/bash
# Builds gflops with its tests and runs them.
set -euo pipefail

usage="usage: tests/run.sh [FOLDER] [MESON-SETUP-OPTION...] [-- MESON-TEST-ARGUMENT...]
FOLDER is the build folder; the default is build/ at the top of the source tree."

root=$(dirname "$(dirname "$(readlink -f "$0")")")
folder=$root/build
case ${1-} in
-h | --help)
    echo "$usage"
    exit 0
    ;;
"" | -*) ;;
*)
    folder=$1
    shift
    ;;
esac

# meson 1.0 forgets the project's default C++ standard when a reconfiguration first enables C++.
setup_options=(-Dtests=true -Dtest_dependencies=enabled -Dcpp_std=gnu++17)
while (($# > 0)) && [[ $1 != -- ]]; do
    setup_options+=("$1")
    shift
done
test_arguments=("${@:2}")

# Prints how each failed test of a meson log ended, and the totals. Fails if a test failed or none
# passed.
summarize() {
    python3 - "$1" <<'PYTHON'
import json
import sys

with open(sys.argv[1], "rb") as log:
    tests = [json.loads(line) for line in log]
for test in tests:
    if test["result"] not in ("OK", "EXPECTEDFAIL", "SKIP"):
        output = test.get("stderr") or test.get("stdout", "")
        print(f"\n{test['result']}: {test['name']}", *output.splitlines()[-30:], sep="\n  ")
results = [test["result"] for test in tests]
passed = results.count("OK") + results.count("EXPECTEDFAIL")
skipped = results.count("SKIP")
failed = len(results) - passed - skipped
if passed + failed == 0:
    print("No test ran.", file=sys.stderr)
print(f"{passed} passed, {failed} failed, {skipped} skipped")
sys.exit(failed > 0 or passed == 0)
PYTHON
}

"$root/tools/setup.sh" test

if [[ -f $folder/build.ninja ]]; then
    setup_options+=(--reconfigure)
fi
meson setup "${setup_options[@]}" "$folder" "$root"
meson compile -C "$folder"

# meson leaves the last run's log in place when it has no test to run.
log=$folder/meson-logs/testlog.json
: >"$log"
status=0
meson test -C "$folder" --print-errorlogs "${test_arguments[@]}" || status=$?
summarize "$log"
exit "$status"
