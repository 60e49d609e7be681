#!/usr/bin/env bash
# JVMs that cannot answer are read from their memory, and reading does a busy JVM no harm.
# variants: cjvm 17
# long-variants: 8 11 21 25
# shellcheck source=tests/support/test.sh
source "$(dirname "$0")/../support/test.sh"
# shellcheck source=tests/support/forced.sh
source "$ROOT/tests/support/forced.sh"
use_jvm "$1"
# shellcheck source=tests/support/deploy.sh
source "$ROOT/tests/support/deploy.sh"
publish_files

test_a_stopped_jvm_is_read_at_once_and_stays_stopped() {
    start_jvm -XX:MaxHeapFreeRatio=81 Tangle
    stop_jvm_by_signal
    run cjstack --timeout 10m "$PID"
    assert_stderr 'reading its memory instead: .*stopped'
    assert_line "Found 3 deadlocks."
    run cjmap -heap --timeout 10m "$PID"
    assert_line "   MaxHeapFreeRatio         = 81"
    run cjinfo --timeout 10m "$PID"
    assert_line "sun.java.command=Tangle"
    run cjmap -histo "$PID"
    assert_match ' 4 +64 +Tangle[$]Account$'
    run cjhat histo --limit 0 "$PID"
    assert_match ' 4 +64 .* Tangle[$]Account$'
    run_fails 1 'resumes it$' cjmap -histo:live "$PID"
    wait_until all_are_stopped
    kill -CONT "$PID"
    run cjcmd "$PID" VM.version
    assert_unharmed
}

test_hot_threads_of_a_stopped_jvm() {
    start_jvm Idle
    stop_jvm_by_signal
    run cjstack --hot 100 --interval 10ms "$PID"
    assert_match '^	at Idle.ready\('
    assert_line "   this is not a Java thread"
}

test_attach_disabled_and_no_counters() {
    echo +DisableAttachMechanism >flags
    local hidden=-XX:Flags=flags
    [[ $JVM != cjvm ]] || hidden=-XX:+DisableAttachMechanism
    start_jvm $hidden -XX:-UsePerfData Tangle
    run cjstack --timeout 10m --blockers "$PID"
    assert_stderr 'reading its memory instead'
    assert_match '"clerk" blocks 3 threads'
    run cjinfo -flag DisableAttachMechanism "$PID"
    assert_equal "$OUT" -XX:+DisableAttachMechanism
    run_fails 1 '-F reads the heap from outside' cjmap -histo "$PID"
    assert_unharmed
}

test_counters_that_are_not_shared() {
    start_jvm -XX:+PerfDisableSharedMem -XX:+UseSerialGC Hoard gc
    run cjstat -gcutil --json "$PID"
    assert_json '.. | .FGC? | select(. != null) == 1'
}

names_a_latecomer() { run cjstack -F "$PID" && [[ $OUT == *'reach a safepoint:'* ]]; }

test_names_the_thread_that_holds_up_a_safepoint() {
    [[ $JVM != cjvm ]] || skip "cjvm polls in every loop"
    start_jvm -Xbatch -XX:+UseSerialGC -XX:-TieredCompilation -XX:LoopUnrollLimit=0 -XX:+UnlockDiagnosticVMOptions \
        -XX:GuaranteedSafepointInterval=0 -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,Stubborn::grind Stubborn
    run cjstack --timeout 1s "$PID"
    assert_stderr 'reading its memory instead: .*did not answer'
    wait_until names_a_latecomer
    assert_match '^  "stubborn" at Stubborn.grind\(Stubborn.java:[0-9]+\)$'
    run cjstack -F --json "$PID"
    assert_json '[.threads[] | select(.delays_safepoint)] | length == 1 and
        (.[0] | .stack_gap == null and .frames[-1].method == "run" and .locks[0].kind == "locked")'
}

test_a_thread_that_a_debugger_holds() {
    start_jvm -Xint Hot spinner
    hold_thread spinner
    run cjstack --timeout 1s "$PID"
    assert_stderr 'reading its memory instead: .*did not answer'
    wait_until names_a_latecomer
    assert_match '^  "spinner"'
    assert_match '^	at Hot.main\('
}

test_missing_rights_name_the_remedy() {
    start_jvm Idle
    run_fails 1 'permission denied; run .*(CAP_SYS_PTRACE|root)' "$BUILD/tests/deny_ptrace" cjstack -F "$PID"
    stop_jvm_by_signal
    run_fails 1 'stopped.*permission denied' "$BUILD/tests/deny_ptrace" cjstack "$PID"
}

test_the_owner_and_root_may_read_and_others_may_not() {
    needs_root
    start_wrapped "${AS_NOBODY[@]}" -- Tangle
    run cjstack -F "$PID"
    assert_line "Found 3 deadlocks."
    run_fails 1 'run as that user or as root' setpriv --reuid 4321 --regid 4321 --clear-groups cjstack -F "$PID"
    try "${AS_NOBODY[@]}" cjstack -F "$PID"
    [[ $ERR == *yama.ptrace_scope* ]] || assert_line "Found 3 deadlocks."
}

test_in_a_container_running_threads_are_found() {
    start_container -- Hot spinner
    run cjstack -F --json "$(thread_id "$PID" spinner 2>/dev/null || echo "$PID")"
    assert_json '(.threads // [.])[] | select(.name == "spinner") | .tid != .nid and .frames[0].method == "spin" and .stack_gap == null'
}

test_a_library_replaced_under_the_jvm() {
    local library
    library=$(start_jvm Idle && awk '/libjvm.so$/ { print $NF; exit }' "/proc/$PID/maps" && stop_process)
    mkdir upgraded
    cp "$(dirname "$library")"/*.so upgraded
    mount --bind upgraded "$(dirname "$library")"
    start_jvm Tangle
    rm upgraded/libjvm.so
    cp "$BUILD/bin/cjstack" upgraded/libjvm.so
    run cjstack -F "$PID"
    stop_process
    umount -l "$(dirname "$library")"
    assert_line "Found 3 deadlocks."
}

test_the_jvm_runs_while_output_blocks() {
    start_jvm Crowd 400
    mkfifo pipe
    cjstack -F "$PID" >pipe &
    local tool=$!
    exec 3<pipe
    read -r -u 3
    is_not_stopped || fail "the JVM is paused while the tool waits to write"
    is_running $tool || fail "the output was too short to block"
    cat <&3 >/dev/null
    wait $tool
}

test_a_jvm_with_a_full_heap_still_gives_its_properties() {
    [[ $JVM == cjvm ]] || skip "HotSpot may find the room by collecting"
    start_jvm -Xmx16m Glutton wait
    run cjinfo -sysprops "$PID"
    assert_stderr 'reading its memory instead: .*OutOfMemoryError'
    assert_line "sun.java.command=Glutton wait"
}

run_tests
