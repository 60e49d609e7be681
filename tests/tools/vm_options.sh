#!/usr/bin/env bash
# The VM's command line, with HotSpot as the oracle wherever it has the same option.
# shellcheck source=tests/support/test.sh
source "$(dirname "$0")/../support/test.sh"
use_jvm cjvm

# same_as_hotspot ARGUMENT...
same_as_hotspot() {
    local expected
    run "$JDK/bin/java" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp "$TARGETS" "$@"
    expected=$OUT
    run cjava -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp "$TARGETS" "$@"
    assert_equal "$OUT" "$expected" "the output for $*"
}

# refused TEXT OPTION...
refused() {
    try cjava "${@:2}" -version
    assert_equal "$STATUS" 1 "the status for ${*:2}"
    assert_contains "$1" "$OUT$ERR"
}

test_sizes_divide_the_heap_as_on_hotspot() {
    local options
    while read -ra options; do
        same_as_hotspot "${options[@]}" Settings pools
    done <<'END'
-Xms20m -Xmx40m -Xmn10m
-Xms33m -Xmx1G -XX:NewRatio=5 -XX:SurvivorRatio=3
-Xms64m -Xmx64m
-Xms48m -Xmx200m -XX:NewSize=8m -XX:MaxNewSize=90m
-XX:MaxRAM=1g -XX:MaxRAMPercentage=60 -XX:InitialRAMPercentage=12.5
-XX:MaxRAM=200m -Xms12m
-XX:MaxRAM=900m -XX:MaxRAMFraction=2 -XX:InitialRAMFraction=10
END
}

# Covers each cgroup mount, in this sandbox alone, with limits of 1 GB and one processor.
pretend_to_be_in_a_container() {
    local point
    for point in "$@"; do
        mount -t tmpfs tmpfs "$point"
        echo 1073741824 | tee "$point/memory.max" >"$point/memory.limit_in_bytes"
        echo 100000 | tee "$point/cpu.cfs_quota_us" >"$point/cpu.cfs_period_us"
        echo '100000 100000' >"$point/cpu.max"
    done
}

test_defaults_follow_the_limits_of_the_cgroup() {
    local points
    mapfile -t points < <(findmnt -rn -t cgroup,cgroup2 -o TARGET)
    ((${#points[@]})) || skip "no cgroup is mounted"
    pretend_to_be_in_a_container "${points[@]}"
    run cjava -XX:+PrintCommandLineFlags -cp "$TARGETS" Settings processors
    assert_match '^-XX:InitialHeapSize=16777216 -XX:MaxHeapSize=268435456 '
    assert_line 1
    run cjava -XX:-UseContainerSupport -cp "$TARGETS" Settings processors
    assert_line "$(nproc)"
    umount "${points[@]}"
}

test_the_default_heap_fits_in_a_limited_address_space() {
    run prlimit --as=3000000000 cjava -cp "$TARGETS" Litter
    assert_match '^done cjvm'
    try prlimit --as=3000000000 cjava -Xmx4g -version
    assert_line 'Could not reserve enough space for 4194304KB object heap'
}

test_assertion_rules_apply_as_on_hotspot() {
    local options
    while read -ra options; do
        same_as_hotspot "${options[@]}" Settings assertions
    done <<'END'
-ea
-esa
-ea -da:Settings
-ea:... -ea:java.util... -da:java.util.zip...
-ea:java.util.Map -da:java... -enableassertions:java.util.zip.CRC32 -disableassertions:java.util.zip.CRC32
END
}

test_the_environment_surrounds_the_command_line() {
    export JAVA_TOOL_OPTIONS=" -Da=tool  -Db='two words' -Dc=tool" _JAVA_OPTIONS='-Dc="it'\''s"=last'
    same_as_hotspot -Da=line -Dc=line -Dempty -XX:ActiveProcessorCount=7 \
        --add-opens java.base/java.lang=ALL-UNNAMED Settings a b c empty arguments processors
    assert_stderr '^Picked up JAVA_TOOL_OPTIONS:  -Da=tool'
    JAVA_TOOL_OPTIONS='-Da="open' refused 'Unmatched quote in JAVA_TOOL_OPTIONS'
}

test_an_options_file_may_come_from_windows() {
    printf '\xef\xbb\xbf-Da=1\r\n-Db="2 3"\r\n' >options
    run cjava -XX:VMOptionsFile=options -cp "$TARGETS" Settings a b
    assert_equal "$OUT" $'a=1\nb=2 3'
    echo -XX:VMOptionsFile=options >options
    refused 'may not refer to a VM options file' -XX:VMOptionsFile=options
}

test_wrong_options_get_the_words_of_hotspot() {
    local options expected
    while read -ra options; do
        try "$JDK/bin/java" "${options[@]}" -version
        expected=$(grep -v '^Error\|^$' <<<"$OUT"$'\n'"$ERR" | sed -n 1p)
        refused "${expected:?}" "${options[@]}"
    done <<'END'
-XX:+Unknown
-Xunknown
-XX:+MaxHeapSize
-XX:UseSerialGC
-XX:NewRatio=x
-XX:NewRatio=-1
-XX:MaxTenuringThreshold=99
-XX:MinHeapFreeRatio=90
-XX:+UseSerialGC -XX:+UseParallelGC
-Xmx1k
-Xmx12q
-Xmx99999999999999999999
-Xmn
-Xss9g
-Xms64m -Xmx32m
END
    refused 'at most 32 GB' -Xmx33g
    refused 'too small' -Xss1k
}

test_missing_functions_are_refused_by_name() {
    local option
    for option in -javaagent:a.jar -agentlib:jdwp=server=y -Xrunjdwp -XX:StartFlightRecording=duration=1s \
        -XX:StartFlightRecording:name=a -XX:NativeMemoryTracking=summary -XX:OnOutOfMemoryError=true; do
        refused "cjvm does not support $option" "$option"
    done
}

test_tuning_of_what_is_absent_is_accepted_in_silence() {
    run cjava -Xint -Xshare:auto -XX:-TieredCompilation -XX:CICompilerCount=2 -XX:ReservedCodeCacheSize=64m \
        -XX:CompileCommand=quiet -XX:-UseBiasedLocking -XX:G1HeapRegionSize=4m -XX:-FlightRecorder \
        -XX:+Unknown -XX:+IgnoreUnrecognizedVMOptions -cp "$TARGETS" Settings java.vm.name
    assert_match cjvm
    assert_quiet
}

test_another_collector_is_replaced_in_one_line() {
    run cjava -XX:+UseG1GC -cp "$TARGETS" Settings pools
    assert_match '^PS Old Gen '
    assert_match 'UseG1GC is not available; the Parallel collector runs instead$' "$ERR"
    assert_equal "$(wc -l <<<"$ERR")" 1
}

test_flags_are_printed_as_on_hotspot() {
    local expected pattern=' (Max(Heap|New)Size|(Survivor|MinHeapFree)Ratio|HeapDumpPath|MaxRAMPercentage) '
    local options=(-XX:+UseSerialGC -Xmx63m -XX:SurvivorRatio=4 -XX:+PrintFlagsFinal
        -XX:+PrintCommandLineFlags -version)
    run "$JDK/bin/java" "${options[@]}"
    expected=$(sed 1d <<<"$OUT" | grep -E "$pattern")
    run cjava "${options[@]}"
    assert_equal "$(sed 1d <<<"$OUT" | grep -E "$pattern")" "$expected"
    assert_match '^-XX:InitialHeapSize=.* -XX:MaxHeapSize=67108864 .* -XX:\+UseSerialGC '
}

run_tests
