#!/usr/bin/env bash
# cjstat beside jstat.
# variants: cjvm 17
# long-variants: 8 11 21 25
# shellcheck source=tests/support/test.sh
source "$(dirname "$0")/../support/test.sh"
use_jvm "$1"

serial=-XX:+UseSerialGC
[[ $JVM != cjvm ]] || serial=
start_jvm $serial Hoard gc

test_has_the_views_of_jstat() {
    run cjstat -options
    assert_equal "$OUT" "$(stock jstat -options)"
}

# The layout is JDK 17's, so other releases are compared without their spacing. A stopped JVM keeps its
# counters still.
test_prints_what_jstat_prints() {
    local view
    kill -STOP "$PID"
    for view in $(cjstat -options); do
        run cjstat "$view" "$PID"
        if ((RELEASE >= 25)); then # its eden counter stays at zero
            OUT=$(awk 'NR == 1 { split($0, t) } NR == 2 { for (i in t) if ($i == "-" && t[i] ~ /^EU?$/) $i = t[i] == "E" ? "0.00" : "0.0" } 1' <<<"$OUT")
        fi
        local theirs
        theirs=$(stock jstat "$view" "$PID")
        ((RELEASE == 17)) || { OUT=$(awk '{ $1 = $1 } 1' <<<"$OUT") && theirs=$(awk '{ $1 = $1 } 1' <<<"$theirs"); }
        assert_equal "$OUT" "$theirs" "$view"
    done
    kill -CONT "$PID"
}

test_repeats_with_headers_and_timestamps() {
    run cjstat -class -t -h2 "$PID" 50ms 5
    assert_equal "$(awk '{ printf "%s", $1 == "Timestamp" ? "H" : "r" }' <<<"$OUT")" HrrHrrHr
    run cjstat -class -t --json "$PID" 100 3
    assert_json --slurp 'length == 3 and .[2].Timestamp - .[0].Timestamp >= 0.19 and .[0].Loaded > 100 and .[0].UnloadedBytes == 0'
}

test_shows_no_counter_that_was_never_written() {
    [[ $JVM != cjvm ]] || skip "cjvm keeps its counters current"
    start_jvm -XX:+UseSerialGC -Xmn32m Hoard
    run cjstat -gc --json "$PID"
    assert_json '.YGC == 0 and .MU == null and .EC > 0'
    ((RELEASE < 25)) || assert_json '.EU == null'
}

test_ends_when_the_jvm_does() {
    start_jvm Idle
    cjstat -class "$PID" 20 >rows 2>errors &
    local tool=$!
    wait_until test -s rows
    stop_process
    wait $tool
    assert_match "process $PID has exited" "$(<errors)"
}

test_reads_counters_whose_file_was_deleted() {
    start_jvm Idle
    rm "/tmp/hsperfdata_root/$PID"
    run cjstat -class --json "$PID"
    assert_json '.Loaded > 100'
}

test_reads_counters_that_are_not_shared() {
    start_jvm -XX:+PerfDisableSharedMem Idle
    run cjstat -class --json "$PID"
    assert_json '.Loaded > 100'
}

test_names_the_cause_when_there_are_no_counters() {
    [[ $JVM != cjvm ]] || skip "cjvm always counts, and its memory is read"
    start_jvm -XX:-UsePerfData Idle
    run_fails 1 'shares no counters.*-XX:-UsePerfData' cjstat -gc "$PID"
}

run_tests
