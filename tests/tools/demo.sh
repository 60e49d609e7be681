#!/usr/bin/env bash
# ./dev demo finds each ailment, and leaves nothing behind.
# shellcheck source=tests/support/test.sh
source "$(dirname "$0")/../support/test.sh"
use_jvm cjvm

test_finds_each_ailment() {
    run "$ROOT/tests/demo/demo.sh" "$BUILD"
    assert_match '^ready, on cjvm'
    assert_match '^[0-9]+ Sick$'
    assert_match 'at Sick\.settlePrice\(Sick\.java:[0-9]+\)'
    assert_line 'Found 1 deadlock.'
    assert_match '^[0-9]{5,6} interned Strings occupying'
    assert_match ' Sick.Order$'
    assert_match 'price-calculator-for-the-spring-sale.*Sick\.'
    run cjps -q
    assert_equal "$OUT$(ls /tmp/hsperfdata_*)$(find /tmp -name '.java_pid*')" ""
}

run_tests
