#!/usr/bin/env bash
# The tools beside the stock ones, under each collector.
# variants: cjvm 17
# long-variants: 8 11 21 25
# shellcheck source=tests/support/test.sh
source "$(dirname "$0")/../support/test.sh"
use_jvm "$1"

# Prints "TITLE=value" for each column of a jstat table.
cells() {
    awk 'NR == 1 { split($0, titles) } NR == 2 { for (i = 1; i in titles; i++) print titles[i] "=" $i }'
}

# read_both OURS THEIRS: sets those variables from the two functions. A concurrent collector may act in between,
# so this succeeds only if ours gives the same before and after.
read_both() {
    ours=$($1) theirs=$($2)
    [[ $($1) == "$ours" ]]
}

our_counters() { cjstat -gc "$PID" 2>/dev/null | cells; }
stock_counters() { stock jstat -gc "$PID" | cells; }

# Where cjstat has a figure, jstat has the same. Where it has none, jstat's is a stale zero, or the metaspace
# as it was at the start.
assert_same_counters() {
    local ours theirs
    wait_until read_both our_counters stock_counters
    assert_match '^OC=[0-9]' "$ours"
    assert_equal "$(paste <(echo "$ours") <(echo "$theirs") | awk '$1 != $2 && !($1 ~ /=-$/ && $2 ~ /=0\.0$|^(M|CCS)/)')" "" "jstat -gc"
}

# The kilobytes that jcmd GC.heap_info reports as used, summed over the generations.
stock_used_kilobytes() {
    stock jcmd "$PID" GC.heap_info | awk '
        /Metaspace|class space/ { next }
        match($0, /used [0-9]+[KM]/) { word = substr($0, RSTART + 5, RLENGTH - 5) }
        match($0, /[0-9]+K used/) { word = substr($0, RSTART, RLENGTH - 5) }
        word { total += word * (word ~ /M/ ? 1024 : 1); word = "" }
        END { print total }'
}

our_used_kilobytes() {
    "$ROUTE" cjmap -heap --json "$PID" 2>/dev/null | jq '[.spaces[] | select(.name | test("space") | not)] |
        (map(select(.name == "heap"))[0].used // (map(.used) | add)) / 1024 | floor'
}

# assert_heap COLLECTOR [WORD]: the word goes before cjmap.
assert_heap() {
    local ours theirs ROUTE=${2:-env}
    wait_until read_both our_used_kilobytes stock_used_kilobytes
    # Before JDK 17, G1's total leaves out two regions that it is filling, whereas its memory has them.
    local unreported=0
    [[ $1 != G1 || $ROUTE != env ]] || ((RELEASE >= 17)) || unreported=2048
    assert_between "$ours" $((theirs - 2)) $((theirs + 2 + unreported))
    assert_between "$ours" 7000 65536
    run "$ROUTE" cjmap -heap --json "$PID"
    assert_json '.configuration.MaxHeapSize == 64 * 1024 * 1024'
    assert_json '.spaces | all(.used != null and .capacity >= .used) and any(.name == "metaspace" and .used > 0)'
    assert_equal "$(jq -r .collector <<<"$OUT")" "$(sed 's/default/Serial/; s/ConcMarkSweep/CMS/; s/Z/ZGC/' <<<"$1")"
    if [[ $1 == G1 ]]; then
        assert_json '.region_size == 1048576 and (.spaces | map(select(.name == "eden" or .name == "from")) |
                     length == 2 and all(.regions * 1048576 >= .used and .regions * 1048576 <= .capacity))'
        [[ $ROUTE != env ]] || assert_json '.spaces[] | select(.name == "old") | .regions * 1048576 >= .used'
    fi
    run "$ROUTE" cjmap -heap "$PID"
    assert_line "Heap Configuration:"
    assert_line "Heap Usage:"
}

check_collector() {
    # shellcheck disable=SC2046
    start_jvm -Xint $(collector_flags "$1") Hoard
    run cjstack "$PID"
    assert_match 'at Hoard.main\(Hoard.java:'
    assert_heap "$1"
    assert_heap "$1" "$BUILD/tests/deny_ptrace" # by attach alone
    assert_same_counters

    run cjmap -histo "$PID"
    assert_equal "$(grep -F Hoard <<<"$OUT" | cut -d: -f2)" "$(stock jmap -histo "$PID" | grep -F Hoard | cut -d: -f2)"
    assert_match '^ +[0-9]+: +20000 +[0-9]+ +Hoard.Item'
    run cjmap -dump:file=heap.hprof --force "$PID"
    assert_between "$(stat -c %s heap.hprof)" 8000000 64000000
    run cjmap -clstats "$PID"
    assert_match 'AppClassLoader'
    run cjmap -finalizerinfo "$PID"
    assert_match 'finalization'
    run cjtop -b -n 1 -d 0.1 "$PID"
    assert_match ' main( |$)'

    run cjmap -histo:live "$PID"
    assert_heap "$1"
    assert_same_counters
    assert_unharmed
}

for collector in $(collectors); do
    eval "test_$collector() { check_collector $collector; }"
done

run_tests
