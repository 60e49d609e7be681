#!/usr/bin/env bash
# A JVM that compiles, collects, unloads classes and starts threads is read rightly, and is left healthy by tools
# that finish and by tools that are killed. The variant "17-soak" has the full counts.
# variants: cjvm 17
# long-variants: 8 11 21 25 17-soak
# shellcheck source=tests/support/test.sh
source "$(dirname "$0")/../support/test.sh"
# shellcheck source=tests/support/forced.sh
source "$ROOT/tests/support/forced.sh"
use_jvm "${1%-soak}"
DUMPS=60 HISTOGRAMS=5 KILLS=30
[[ $1 != *-soak ]] || DUMPS=1000 HISTOGRAMS=20 KILLS=200

is_absent() { [[ ! -e $1 ]]; }

assert_healthy() {
    wait_until is_not_stopped
    touch check
    wait_until is_absent check
    assert_unharmed
}

test_stacks_are_whole() {
    start_jvm Turmoil
    for ((i = 0; i < DUMPS; i++)); do
        cjstack -F --json "$PID" 2>>notes
    done >dumps
    OUT=$(jq -c 'select(.gap == null) | .threads[] | select(.name == "mapper")
                 | {stack_gap, work: [.frames[] | select(.class == "Turmoil" or .class == "java.lang.Thread").method]}' dumps | jq -s .)
    assert_json "length > $DUMPS * 0.9 and (map(select(.stack_gap)) | length) < $DUMPS * 0.02 + 1"
    # shellcheck disable=SC2016 # the dollar signs are Java's
    assert_json 'map(select(.stack_gap == null).work | join(" ") | test("^(fillMap )?lambda[$]work[$][0-9] (runWith )?run$")) | all'
    assert_healthy
}

test_histograms_are_right_between_collections() {
    local collector
    for collector in $(collectors); do
        [[ $collector != Z && $collector != Shenandoah ]] || continue
        # shellcheck disable=SC2046
        start_jvm $(collector_flags "$collector") Turmoil
        for ((i = 0; i < HISTOGRAMS; i++)); do
            run cjmap -F -histo --timeout 1m "$PID"
            [[ $ERR == *'left out'* ]] || assert_match ' 5000 +80000 +Turmoil[$]Marker$'
        done
        assert_healthy
        stop_process
    done
}

test_threads_are_found_while_objects_move_concurrently() {
    local flags variants=()
    [[ $JVM == cjvm ]] || ((RELEASE < 17)) || variants=(-XX:+UseZGC -XX:+UseShenandoahGC)
    ((RELEASE != 21)) || variants+=("-XX:+UseZGC -XX:+ZGenerational")
    ((${#variants[@]} > 0)) || skip "no such collector"
    for flags in "${variants[@]}"; do
        # shellcheck disable=SC2086
        start_jvm $flags Turmoil
        OUT=$(for ((i = 0; i < 20; i++)); do cjstack -F --json "$PID" 2>>notes; done | jq -s 'map(select(.gap == null))')
        assert_json 'length > 10 and all(any(.threads[]; .name == "Reference Handler" and .id != null))'
        assert_healthy
        stop_process
    done
}

test_killed_tools_leave_it_running() {
    start_jvm Turmoil
    RANDOM=6
    local tools=("cjstack -F" "cjstack -F -l" "cjmap -F -histo" "cjmap -F -dump:file=heap --force") tool
    for ((i = 0; i < KILLS; i++)); do
        ${tools[i % 4]} "$PID" &>/dev/null &
        tool=$!
        sleep "$(printf '0.%04d' $((RANDOM % 150)))"
        kill -KILL $tool 2>/dev/null || true
        wait $tool 2>/dev/null || true
    done
    assert_healthy
}

caught_collecting() {
    kill -CONT "$PID"
    sleep 0.01
    stop_jvm_by_signal
    try cjmap -F -histo "$PID"
    ((STATUS != 0))
}

test_a_collection_in_progress_is_never_misread() {
    start_jvm -XX:+UseSerialGC Hot collect
    wait_until caught_collecting
    assert_stderr 'stopped in the middle of a collection'
    run cjstack -F "$PID"
    assert_stderr 'in the middle of a collection'
    assert_match '^	at Hot.collect\('
}

run_tests
