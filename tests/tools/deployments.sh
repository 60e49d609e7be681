#!/usr/bin/env bash
# Every tool, on JVMs as they are really deployed.
# variants: cjvm 17
# long-variants: 8 11 21 25
# shellcheck source=tests/support/test.sh
source "$(dirname "$0")/../support/test.sh"
use_jvm "$1"
# shellcheck source=tests/support/deploy.sh
source "$ROOT/tests/support/deploy.sh"
publish_files

# check_tools [WORD...]: the words go before each tool. The JVM runs Idle.
check_tools() {
    run "$@" cjps
    assert_match "^$PID "
    run "$@" cjstack "$PID"
    assert_match 'at Idle.ready\('
    assert_quiet # so it was the JVM that answered
    run "$@" cjmap -heap --json "$PID"
    assert_json '[.spaces[] | select(.name != "metaspace") | .used] | add > 0'
    run "$@" cjinfo -flag MaxHeapSize "$PID"
    assert_line -XX:MaxHeapSize=67108864
    run "$@" cjtop --json -n 1 -d 50ms "$PID"
    assert_json 'any(.threads[]; .name == "main" and .state == "TIMED_WAITING" and (.top_frame | test("Thread.sleep")))'
    assert_equal "$(leftovers)" "" "files left behind"
    assert_unharmed
}

check_counters() {
    run "$@" cjstat -class --json "$PID"
    assert_json '.Loaded > 100'
}

check_dump() {
    run cjmap -dump:file=heap.hprof "$PID"
    assert_equal "$(head -c 12 heap.hprof) $(stat -c '%a %u' heap.hprof)" "JAVA PROFILE 600 0"
    assert_equal "$(leftovers)" "" "files left behind"
}

test_container() {
    start_container -- Idle
    check_tools
    check_counters
    check_dump
    run cjps --json
    assert_json '.[0].namespace_pid == 1'
}

test_container_thread_ids_are_mapped() {
    start_container -- -Xint Hot spinner
    local tid nid
    tid=$(thread_id "$PID" spinner)
    nid=$(awk '/^NSpid/ { print $NF }' "/proc/$tid/status")
    run cjstack --json "$tid"
    assert_json ".name == \"spinner\" and .tid == $tid and .nid == $nid and .tid != .nid"
    run cjstack --hot 1 --interval 200ms --json "$PID"
    assert_json ".threads[0] | .name == \"spinner\" and .tid == $tid and .nid == $nid"
}

test_private_tmp() {
    start_wrapped "${PRIVATE_TMP[@]}" -- Idle
    check_tools
    check_counters
}

test_chroot() {
    # shellcheck disable=SC2016 # the inner shell expands these
    start_wrapped unshare --mount bash -ec 'mkdir jail; mount --rbind / jail; mount -t tmpfs tmpfs jail/tmp
        mkdir jail/tmp/public; mount --rbind /tmp/public jail/tmp/public; exec /usr/sbin/chroot jail "$@"' - -- Idle
    check_tools
    check_counters
    check_dump
}

test_sidecar_that_shares_only_pids() {
    start_wrapped "${PRIVATE_TMP[@]}" -- Idle
    check_tools "${PRIVATE_TMP[@]}"
    check_counters "${PRIVATE_TMP[@]}"
}

test_root_on_another_users_jvm() {
    needs_root
    start_wrapped "${AS_NOBODY[@]}" -- Idle
    check_tools
    check_counters
    check_dump
}

# As after docker exec.
test_root_without_the_right_to_trace() {
    needs_root
    start_wrapped "${AS_NOBODY[@]}" -- Idle
    check_tools setpriv --bounding-set -sys_ptrace
    check_counters setpriv --bounding-set -sys_ptrace
}

test_the_owner_who_is_not_root() {
    needs_root
    start_wrapped "${AS_NOBODY[@]}" -- Idle
    check_tools "${AS_NOBODY[@]}"
    check_counters "${AS_NOBODY[@]}"
}

test_user_without_a_passwd_entry_in_a_container() {
    needs_root
    start_container setpriv --reuid 1000650000 --regid 0 --clear-groups -- Idle
    check_tools
    check_dump
}

test_rootless_container() {
    needs_root
    start_wrapped "${AS_NOBODY[@]}" unshare --map-root-user "${PRIVATE_TMP[@]}" -- Idle
    check_tools
    check_counters
    check_dump
}

test_without_counters() {
    start_jvm -XX:-UsePerfData Idle
    check_tools
    check_dump
}

test_counters_that_are_not_shared() {
    start_jvm -XX:+PerfDisableSharedMem Idle
    check_tools
}

test_reduced_signal_usage() {
    start_jvm -Xrs Idle
    check_tools
    check_counters
}

test_deleted_socket() {
    start_jvm Idle
    run cjcmd "$PID" VM.version
    rm "/tmp/.java_pid$PID"
    check_tools
}

test_just_started() {
    start_process "$JAVA" -Xmx64m -cp "$TARGETS" Idle
    run cjcmd --timeout 60 "$PID" VM.version
    await_ready
    assert_equal "$(wc -l <"$LOG")" 1 "lines printed by the JVM"
}

test_exiting() {
    start_jvm Exiting
    run cjstack "$PID"
    assert_match '^"slow-hook"'
    assert_unharmed
}

test_decimal_commas() {
    localedef -i de_DE -f ISO-8859-1 "$PWD/de_DE"
    local german=(env LOCPATH="$PWD" LC_ALL=de_DE)
    assert_equal "$("${german[@]}" printf %.1f 1)" 1,0
    start_wrapped "${german[@]}" -- Idle
    check_tools "${german[@]}"
    run "${german[@]}" cjstack --json "$PID"
    assert_json '.threads[] | select(.name == "main") | .cpu_ns > 1e6'
    ((RELEASE == 8)) || assert_json '.threads | any(.cpu_ns % 1e6 != 0)'
    run "${german[@]}" cjstat -gcutil "$PID"
    assert_no_match ,
}

test_embedded_in_another_program() {
    start_embedded Idle
    check_tools
    check_counters
    run cjps
    assert_match "^$PID embed$"
}

run_tests
