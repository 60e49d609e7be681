#!/usr/bin/env bash
# The JDK's own tools, and jattach, work on our VM.
# shellcheck source=tests/support/test.sh
source "$(dirname "$0")/../support/test.sh"
use_jvm cjvm

start_jvm -Xms64m -Dshop=open Hoard gc
hoard=$PID

# Each thread of Tangle with its state, frames and locks, and the deadlocks; without what differs between runs.
# For a thread that is blocked, HotSpot's interpreter gives the line after `synchronized`.
tangle_dump() {
    start_jvm Tangle
    run "$JDK/bin/jstack" -J-XX:TieredStopAtLevel=1 -l "$PID"
    awk '/^"/ && / #[0-9]/ { wanted = /^"(main|monitor|lock|mixed|teller|clerk|waiter)/ }
         /^Found one/ { wanted = 1 } /^"[^#]* os_prio/ || /^JNI global/ { wanted = 0 } wanted' <<<"$OUT" |
        sed -E 's/#[0-9]+ //; s/ cpu=.* nid=0x[0-9a-f]+//; s/0x[0-9a-f]+/ADDRESS/g; s/Lambda\$[0-9]+/Lambda/; /^$/d' |
        sed -zE 's/:[0-9]+\)(\n\t- waiting to lock)/)\1/g'
}

test_jps() {
    run stock jps -lmv
    assert_line "$hoard Hoard gc -Xmx64m -Xms64m -Dshop=open"
}

test_jstack_prints_what_it_does_for_hotspot() {
    local ours
    ours=$(tangle_dump)
    assert_line 'Found 3 deadlocks.' "$ours"
    assert_equal "$ours" "$(use_jvm 17 && tangle_dump)"
}

# column NAME: its value in jstat's output.
column() {
    awk -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i } NR == 2 { print $at }' <<<"$OUT"
}

test_jstat_fills_every_column_that_applies() {
    local view unknown
    for view in class gccapacity gccause gcmetacapacity gcnew gcnewcapacity gcold gcoldcapacity gcutil gc; do
        run stock jstat "-$view" -t "$hoard"
        assert_between "$(column Timestamp)" 0 600
        unknown=$(awk 'NR == 1 { split($0, names) } NR == 2 { for (i = 1; i <= NF; i++) if ($i == "-") print names[i] }' <<<"$OUT")
        # There is neither a class space nor a concurrent collector.
        assert_equal "$(sed -E '/^(CCS|CGC)/d' <<<"$unknown")" "" "what -$view lacks"
    done
    assert_between "$(column OU)" 8192 16384
    assert_between "$(column FGC)" 1 1
    assert_between "$(awk -v sum="$(column S0C) $(column S1C) $(column EC) $(column OC)" \
        'BEGIN { split(sum, n); print n[1] + n[2] + n[3] + n[4] }')" 65536 65536
}

test_jinfo() {
    run stock jinfo "$hoard"
    assert_line 'shop=open'
    assert_match '-XX:MaxHeapSize=67108864'
    assert_line 'java_command: Hoard gc'
    run stock jinfo -flag +HeapDumpOnOutOfMemoryError "$hoard"
    run stock jinfo -flag HeapDumpOnOutOfMemoryError "$hoard"
    assert_equal "$OUT" '-XX:+HeapDumpOnOutOfMemoryError'
}

test_jmap() {
    run stock jmap -histo "$hoard"
    assert_match '^ +[0-9]+: +20000 +480000 +Hoard.Item$'
    run stock jmap -histo:live,file=histogram "$hoard"
    assert_match ' 20000 +480000 +Hoard.Item$' "$(<histogram)"
    run stock jmap -dump:live,gz=1,file=heap.gz "$hoard"
    assert_equal "$(gzip -dc heap.gz | head -c 18 || true)" 'JAVA PROFILE 1.0.2'
    run stock jmap -clstats "$hoard"
    assert_match 'AppClassLoader$'
}

test_jcmd() {
    run stock jcmd Hoard VM.version
    assert_match '^cjvm.* version 17'
    run stock jcmd "$hoard" PerfCounter.print
    assert_line 'sun.rt.javaCommand="Hoard gc"'
    assert_match '^java.cls.loadedClasses=[0-9]{3}$'
}

test_every_diagnostic_command() {
    local line pattern tried=()
    while IFS='|' read -r line pattern; do
        run jattach "$hoard" jcmd "$line"
        assert_match "$pattern"
        tried+=("${line%% *}")
    done <<'END'
GC.class_histogram -all|20000 +480000 +Hoard.Item$
GC.finalizer_info|^No instances waiting
GC.heap_dump -overwrite "/tmp/a dump"|^Heap dump file created \[[0-9]{7,8} bytes in
GC.heap_info|^  eden space [0-9]+K
GC.run|response code = 0
GC.run_finalization|response code = 0
ManagementAgent.start_local|response code = 0
Thread.print -e -l=false|^"main" #1 .* cpu=[0-9.]+ms elapsed=[0-9.]+s allocated=[0-9]+K
VM.classloader_stats| [0-9]{3,4} +[0-9]+ +[0-9]+ +<boot class loader>$
VM.command_line|^jvm_args: -Xmx64m -Xms64m -Dshop=open $
VM.flags -all|MaxHeapSize += 67108864
VM.metaspace|[0-9]{3} KB used
VM.set_flag HeapDumpPath /tmp/here|response code = 0
VM.stringtable|^Number of entries +: +[0-9]{4} =
VM.symboltable|^Number of entries +: +[0-9]{4,5} =
VM.system_properties|^shop=open$
VM.uptime -date|^20[0-9-]+T[0-9:.]+[-+][0-9]{4}: [0-9]+\.[0-9]{3} s$
VM.version|^JDK 17\.[0-9.]+$
help GC.heap_dump|^Syntax : GC.heap_dump \[options\] <filename>$
END
    run jattach "$hoard" jcmd help
    assert_equal "$(grep -E '^([A-Z][A-Za-z]+\.[a-z_]+|help)$' <<<"$OUT")" "$(printf '%s\n' "${tried[@]}")"
    run jattach "$hoard" printflag HeapDumpPath
    assert_line '-XX:HeapDumpPath=/tmp/here'
    run jattach "$hoard" agentProperties
    assert_match '^com.sun.management.jmxremote.localConnectorAddress=service'
}

test_wrong_commands_are_refused() {
    local line message
    while IFS='|' read -r line message; do
        try jattach "$hoard" jcmd "$line"
        assert_match 'response code = -1'
        assert_contains "$message"
    done <<'END'
JFR.start|Unknown diagnostic command
Thread.print -z|Unknown argument '-z'
Thread.print -l=3|Boolean parsing error
Thread.print -l -l|Duplicates
VM.version now|should be empty
VM.set_flag|'flag name' is mandatory
VM.set_flag Absent 1|flag Absent does not exist
VM.set_flag MaxHeapSize 1|MaxHeapSize
GC.heap_dump -live|Unknown argument '-live'
GC.heap_dump -gz=10 x|out of range
GC.heap_dump -gz=one x|Integer parsing error
GC.heap_dump "x|Format error
END
    try jattach "$hoard" load instrument false agent.jar
    assert_contains 'cannot load agents'
}

finalizers_queued() {
    run jattach "$PID" jcmd GC.finalizer_info
    grep -q '^ *4  Unfinalized$' <<<"$OUT"
}

test_finalizer_info() {
    start_jvm Unfinalized
    wait_until finalizers_queued
}

run_tests
