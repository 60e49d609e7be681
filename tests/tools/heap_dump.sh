#!/usr/bin/env bash
# cjmap -dump: the file arrives whole, or not at all, and nothing stays behind.
# variants: cjvm 17
# long-variants: 8 11 21 25
# shellcheck source=tests/support/test.sh
source "$(dirname "$0")/../support/test.sh"
use_jvm "$1"
# shellcheck source=tests/support/deploy.sh
source "$ROOT/tests/support/deploy.sh"
publish_files

assert_dump() {
    assert_equal "$(head -c 12 "$1")" "JAVA PROFILE"
    assert_equal "$(tail -c 9 "$1" | od -An -tx1 | tr -d ' ')" 2c0000000000000000 "the closing record"
    assert_equal "$(stat -c %a "$1")" 600
}

test_goes_to_a_path_relative_to_the_caller() {
    start_wrapped env -C / -- Hoard
    run cjmap -dump:live,format=b,file='my heap.hprof' "$PID"
    assert_match "^Heap dump file created \[$(stat -c %s 'my heap.hprof') bytes in "
    assert_dump 'my heap.hprof'
    echo precious >kept
    run_fails 1 'kept already exists.*--force' cjmap -dump:file=kept "$PID"
    ln -s /proc/self/fd/1 stdout
    run_fails 1 'does not name a regular file' cjmap -dump:file=stdout --force "$PID"
    rm stdout
    assert_equal "$(<kept)" precious
    run cjmap -dump:file=kept --force --stage-dir "$PWD" --json "$PID"
    assert_json ".bytes == $(stat -c %s kept)"
    assert_dump kept
    run_fails 1 'cannot create absent/heap: No such file' cjmap -dump:file=absent/heap "$PID"
    run cjmap -dump:gz=1,file=heap.gz "$PID"
    gunzip heap.gz
    assert_dump heap
    assert_equal "$(ls -A)" $'heap\nkept\nmy heap.hprof'
    assert_unharmed
}

test_checks_the_free_space_first() {
    mkdir small
    mount -t tmpfs -o size=6m tmpfs small
    start_jvm Hoard
    run_fails 1 'small/heap needs about [0-9.]+M, and its filesystem has 6.00M free' cjmap -dump:file=small/heap "$PID"
    run_fails 1 'small has 6.00M free.*--stage-dir' cjmap -dump:file=heap --stage-dir "$PWD/small" "$PID"
    assert_equal "$(find . -mindepth 1)" ./small
}

# Shows the tools a control group with this many megabytes left, in version 1 and 2 alike.
with_memory_room() {
    # shellcheck disable=SC2016 # the inner shell expands these
    unshare --mount bash -ec '
        for mount in $(findmnt -n -t cgroup,cgroup2 -o TARGET); do
            mount -t tmpfs tmpfs "$mount"
            echo $(($0 + 100 << 20)) | tee "$mount/memory.max" >"$mount/memory.limit_in_bytes"
            echo $((100 << 20)) | tee "$mount/memory.current" >"$mount/memory.usage_in_bytes"
        done
        exec "$@"' "$@"
}

test_never_stages_in_memory_that_could_pass_the_limit() {
    SETUP='mount -t tmpfs tmpfs /var/tmp; cd /tmp' start_container -- Hoard
    run_fails 1 '/tmp is in memory, where the JVM has 20.0M left.*--stage-dir' with_memory_room 20 cjmap -dump:file=heap "$PID"
    run_fails 1 'is in memory' with_memory_room 20 cjmap -dump:file=heap --stage-dir /tmp "$PID"
    run with_memory_room 200 cjmap -dump:file=heap "$PID"
    assert_dump heap
    assert_equal "$(leftovers)" ""
}

# Starts a JVM and a dump that it cannot begin yet, and sets TOOL.
start_held_dump() {
    start_jvm -Xint Hot spinner
    run cjcmd "$PID" VM.version
    hold_thread spinner
    cjmap -dump:file=heap --stage-dir "$1" --timeout 60 "$PID" 2>errors &
    TOOL=$!
    wait_until compgen -G "$1/.cjvm-*" >/dev/null
}

test_a_dump_that_fails_exits_1() {
    mkdir stage
    mount -t tmpfs -o size=64m tmpfs stage
    start_held_dump "$PWD/stage"
    fallocate -l 65500K stage/filler
    release_thread
    local status=0
    wait $TOOL || status=$?
    assert_equal $status 1
    assert_match 'No space left' "$(<errors)"
    assert_equal "$(find . -mindepth 1 | sort | xargs)" "./errors ./stage ./stage/filler"
}

test_a_killed_tool_leaves_nothing() {
    start_held_dump "$PWD"
    disown $TOOL && stop_process $TOOL
    release_thread
    wait_until has_no_leftovers
    assert_equal "$(ls -A)" errors
    run cjcmd "$PID" VM.version
    assert_unharmed
}

test_a_jvm_that_dies_leaves_nothing() {
    start_held_dump "$PWD"
    kill -KILL "$PID"
    release_thread
    local status=0
    wait $TOOL || status=$?
    assert_equal $status 1
    assert_match "exited before it had answered" "$(<errors)"
    assert_equal "$(ls -A)" errors
}

run_tests
