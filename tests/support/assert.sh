# shellcheck shell=bash
# Running a command and judging what it printed. Patterns are extended regular expressions.

# Ends the test, showing where it was and what the last command printed.
fail() {
    local frame=0
    echo "FAILED: $*" >&2
    while caller $((frame++)) >&2; do :; done
    [[ -z ${COMMAND:-} ]] || printf '$ %s\n%s\n[stderr] %s\n' "$COMMAND" "${OUT:0:6000}" "${ERR:0:2000}" >&2
    exit 1
}

# Runs a command into OUT, ERR and STATUS, whatever its status.
try() {
    local errors=$WORK/stderr.$BASHPID
    COMMAND=$* STATUS=0
    OUT=$("$@" 2>"$errors") || STATUS=$?
    ERR=$(<"$errors")
}

# The same for a command that must succeed.
run() {
    try "$@"
    ((STATUS == 0)) || fail "exit status $STATUS"
}

# run_fails STATUS PATTERN COMMAND...: the command ends with that status and one line on standard error.
run_fails() {
    try "${@:3}"
    assert_equal "$STATUS" "$1" "exit status"
    [[ $ERR != *$'\n'* ]] || fail "more than one line on standard error"
    assert_stderr "$2"
}

# assert_equal ACTUAL EXPECTED [WHAT]
assert_equal() {
    [[ $1 == "$2" ]] || fail "${3:-value} differs (< expected, > actual):"$'\n'"$(diff <(echo "$2") <(echo "$1") | head -40 || true)"
}

# assert_between NUMBER LOW HIGH
assert_between() {
    awk -v n="$1" -v low="$2" -v high="$3" 'BEGIN { exit !(n ~ /^-?[0-9]/ && n >= low && n <= high) }' ||
        fail "'$1' is not between $2 and $3"
}

# These look at OUT, or at a second argument.
assert_match() { grep -aqE -- "$1" <<<"${2-$OUT}" || fail "no line matches: $1"; }
assert_no_match() { ! grep -aqE -- "$1" <<<"${2-$OUT}" || fail "a line matches: $1"; }
assert_contains() { [[ ${2-$OUT} == *"$1"* ]] || fail "missing text: $1"; }
assert_line() { grep -aqxF -- "$1" <<<"${2-$OUT}" || fail "missing line: $1"; }

assert_stderr() { assert_match "$1" "$ERR"; }
assert_quiet() { assert_equal "$ERR" "" "standard error"; }

# assert_json [JQ-OPTION...] FILTER: the filter is true of OUT.
assert_json() { jq -e "$@" <<<"$OUT" >/dev/null || fail "not true of the JSON: $*"; }

# Repeats a command until it succeeds. The limit, PATIENCE seconds, only keeps a broken test from hanging.
wait_until() {
    local limit=$((SECONDS + ${PATIENCE:-120}))
    until "$@"; do
        ((SECONDS < limit)) || fail "never happened: $*"
        sleep 0.05
    done
}
