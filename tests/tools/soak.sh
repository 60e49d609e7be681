#!/usr/bin/env bash
# A service allocates, loads classes and starts threads while every tool looks at it. Its heap must verify
# after each collection, and its resident memory must stay flat. SOAK_SECONDS=600 gives the full soak.
# long-variants: Serial Parallel
# shellcheck source=tests/support/test.sh
source "$(dirname "$0")/../support/test.sh"
use_jvm cjvm
collector=$1
duration=${SOAK_SECONDS:-20}

look_with_every_tool() {
    run cjps -l
    run cjstack -l "$PID"
    run cjstack -F "$PID"
    run cjstat -gcutil "$PID"
    run cjinfo "$PID"
    run cjtop -b -n 1 "$PID"
    run cjcmd "$PID" VM.classloader_stats
    run cjmap -heap "$PID"
    run cjmap -stringtable "$PID"
    run cjmap -histo "$PID"
    run cjmap -dump:format=b,file=heap.hprof "$PID"
    run cjhat leaks heap.hprof
    rm heap.hprof*
    run cjcmd "$PID" GC.run
}

resident_kib() { awk '/^VmRSS/ { print $2 }' "/proc/$PID/status"; }

has_filled_its_cache() { (($(grep -c 'Pause Young' gc.log || true) >= 5)); }

test_the_heap_verifies_and_memory_stays_flat() {
    local samples=() end quarter
    start_jvm "-XX:+Use${collector}GC" -Xms64m -Xmn8m -XX:+AlwaysPreTouch -XX:+VerifyAfterGC \
        -Xlog:gc,gc+verify:gc.log::filecount=0 Soak
    wait_until has_filled_its_cache
    for ((end = SECONDS + duration; SECONDS < end || ${#samples[@]} < 8; )); do
        look_with_every_tool
        samples+=("$(resident_kib)")
    done
    assert_unharmed
    assert_match 'Verified [0-9]{6,} objects after GC' "$(<gc.log)"
    echo "resident KiB: ${samples[*]}"
    # The first quarter is warm-up. A steady leak lifts all of the last quarter above all of the second.
    quarter=$((${#samples[@]} / 4))
    assert_between "$(printf '%s\n' "${samples[@]: -quarter}" | sort -n | sed -n 1p)" 0 \
        $(($(printf '%s\n' "${samples[@]:quarter:quarter}" | sort -n | tail -n 1) + 2048))
}

run_tests
