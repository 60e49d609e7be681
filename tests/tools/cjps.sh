#!/usr/bin/env bash
# cjps beside jps, and on the JVMs that jps misses.
# variants: cjvm 17
# long-variants: 8 11 21 25
# shellcheck source=tests/support/test.sh
source "$(dirname "$0")/../support/test.sh"
use_jvm "$1"
# shellcheck source=tests/support/deploy.sh
source "$ROOT/tests/support/deploy.sh"
publish_files

test_prints_what_jps_prints() {
    echo 'Main-Class: Idle' >manifest
    "$JDK17/bin/jar" -J-Xint cfm app.jar manifest -C "$TARGETS" Idle.class
    start_jvm -Dcolour=red Idle one 'two words'
    start_process "$JAVA" -Xmx64m -jar "$PWD/app.jar"
    await_ready
    for flags in -q -m -lmv; do
        run cjps $flags
        assert_equal "$OUT" "$(stock jps $flags | sort -n)" "cjps $flags"
    done
    run cjps
    assert_line "$PID app.jar"
    run cjps --json
    assert_json '.[0] | .main == "Idle" and .arguments == "one two words" and (.vm_arguments | test("colour=red"))'
}

test_finds_a_jvm_without_counters() {
    printf '# options\r\n-Dfrom="a file"\r\n' >options
    local options=@options
    ((RELEASE > 8)) || options='-Dfrom=a file'
    start_jvm -XX:-UsePerfData "$options" Idle argument
    run cjps -mv
    assert_equal "$OUT" "$PID Idle argument -Xmx64m -XX:-UsePerfData -Dfrom=a file"
}

test_keeps_a_long_command_whole() {
    local long
    long=$(printf 'x%.0s' {1..5000})end
    start_jvm "-Dlong=$long" Idle "$long"
    run cjps -mv
    assert_equal "$OUT" "$PID Idle $long -Xmx64m -Dlong=$long"
}

test_escapes_control_characters() {
    start_jvm Idle $'\e[2J\n9 Fake'
    run cjps -m
    assert_equal "$OUT" "$PID Idle \\x1b[2J\\n9 Fake"
}

test_ignores_the_file_of_a_dead_jvm() {
    start_jvm Idle
    local file=/tmp/hsperfdata_root/$PID
    stop_process
    start_process sleep 600
    cp "$file" "/tmp/hsperfdata_root/$PID"
    run cjps
    assert_equal "$OUT" ""
}

test_lists_other_users_jvms() {
    needs_root
    start_jvm Idle mine
    local mine=$PID
    start_wrapped "${AS_NOBODY[@]}" -- Idle theirs
    run cjps -m
    assert_equal "$OUT" "$mine Idle mine"$'\n'"$PID Idle theirs"
    run "${AS_NOBODY[@]}" cjps --json
    assert_json 'map([.main, .arguments, .uid, .accessible]) == [["Idle", "mine", 0, false], ["Idle", "theirs", 65534, true]]'
}

run_tests
