#!/usr/bin/env bash
# What threads do on our VM that a comparison with HotSpot cannot show.
# shellcheck source=tests/support/test.sh
source "$(dirname "$0")/../support/test.sh"
use_jvm cjvm

export CLASSPATH=$BUILD/tests/java/classes

test_running_out_of_threads_is_an_error_to_recover_from() {
    ulimit -v $((8 * 1024 * 1024))
    run cjava -Xmx32m OutOfThreads
    assert_match '^java.lang.OutOfMemoryError: unable to create native thread'
    assert_line 'threads: 2'
}

test_a_suspended_waiter_does_not_hold_up_the_others() {
    run cjava -Dstate=WAITING StopAndSuspendTest
    assert_line 'WAITING: alive [true, false, true]'
}

run_tests
