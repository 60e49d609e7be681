#!/usr/bin/env bash
# Runs the commands of docs/experiments.md, and compares their output with the page.
# shellcheck source=tests/support/test.sh
source "$(dirname "$0")/../support/test.sh"
use_jvm cjvm

# check COMMAND EXPECTED: an N that begins no word stands for a number.
check() {
    local words pattern
    read -ra words <<<"$1"
    run "${words[@]}"
    pattern=$(sed -E 's/[][().*+?^$|\\{}]/\\&/g; s/\bN(M|ms)?\b/[0-9.]+\1/g' <<<"$2")
    [[ $OUT =~ ^$pattern$ ]] || assert_equal "$OUT" "$2" "the output"
}

test_the_page_shows_what_happens() {
    local line command='' expected checked=0
    stock javac -d . "$ROOT"/docs/experiments/*.java
    while IFS= read -r -u 3 line; do
        if [[ -n $command && ($line == '$ '* || $line == '```') ]]; then
            check "$command" "${expected%$'\n'}"
            command='' checked=$((checked + 1))
        fi
        expected+=$line$'\n'
        [[ $line != '$ '* ]] || command=${line#'$ '} expected=''
    done 3<"$ROOT/docs/experiments.md"
    assert_equal "$checked" "$(grep -c '^\$ cjava' "$ROOT/docs/experiments.md")" "the number of commands"
}

run_tests
