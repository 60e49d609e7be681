# shellcheck shell=bash
# The library for tests/tools/NAME.sh. A script sources it, defines functions named test_*, and ends with
# run_tests:
#
#     # variants: cjvm 17               one ctest test for each word, which arrives as $1; "-" is no word
#     # long-variants: 8 11 21 25       the same under the label "long"
#     source "$(dirname "$0")/../support/test.sh"
#     use_jvm "$1"
#     test_lists_the_jvm() { start_jvm Idle; run cjps; assert_line "$PID Idle"; }
#     run_tests
#
# The script runs as the first process of a pid namespace with a private /tmp. The tools therefore see only
# the JVMs that it started, and nothing outlives it. Run one by hand with `bash tests/tools/NAME.sh 17`, and
# set ONLY to a regular expression to choose among its tests.

set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=${CJVM_BUILD:-$ROOT/build}

# shellcheck source=tests/support/sandbox.sh
source "$ROOT/tests/support/sandbox.sh"
# shellcheck source=tests/support/assert.sh
source "$ROOT/tests/support/assert.sh"
# shellcheck source=tests/support/jvm.sh
source "$ROOT/tests/support/jvm.sh"

enter_sandbox "$@"
export PATH=$BUILD/bin:$PATH LC_ALL=C.UTF-8
unset JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS

# Ends the script, or just the current test, as skipped.
skip() {
    echo "skipped: $*"
    exit 77
}

# Runs the test_* functions in the order written, each in a subshell and in a folder of its own. What a test
# started ends with it; what the script started before run_tests is shared by all.
run_tests() {
    local name status failed=0 names
    shopt -s extdebug
    names=$(compgen -A function test_ | while read -r name; do declare -F "$name"; done | sort -k2n | cut -d' ' -f1)
    shopt -u extdebug
    for name in $names; do
        [[ $name =~ ${ONLY:-} ]] || continue
        set +e
        (
            set -eE
            trap 'echo "${BASH_SOURCE[0]}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
            STARTED=()
            trap stop_started EXIT
            cd "$(new_folder)"
            "$name"
        )
        status=$?
        set -e
        case $status in
        0) echo "ok    $name" ;;
        77) echo "skip  $name" ;;
        *) echo "FAIL  $name" && failed=1 ;;
        esac
    done
    return "$failed"
}
