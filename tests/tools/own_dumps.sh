#!/usr/bin/env bash
# Dumps from our HPROF writer, judged by VisualVM's heap library and by cjhat on the JVM's own dump.
# variants: cjvm 17
# long-variants: 8 25
# shellcheck disable=SC2016 # jq and Java have dollars of their own
# shellcheck source=tests/support/test.sh
source "$(dirname "$0")/../support/test.sh"
use_jvm "$1"
export TMPDIR=/tmp
library=/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar

start_jvm Exhibits
cjmap "-dump:file=$WORK/asked.hprof" "$PID" >/dev/null

# What must not depend on the route. `cjhat waste` reads every string and array, and `histo` every reference.
facts() {
    cjhat histo --json --limit 0 "$@" | jq -c '.rows[] | select(.name | startswith("Exhibits$"))'
    cjhat show --json "$@" Exhibits.PRIMITIVES | jq -c '.fields | sort'
    cjhat find --json "$@" '*$Person' --fields name | jq -c '[.objects[][".name"]] | sort'
    cjhat waste --json "$@" | jq -c '.duplicate_strings[0], .duplicate_arrays[0] | del(.id)'
    cjhat threads --json "$@" | jq -c '.threads[] | select(.name | startswith("</script>")) | [.stack[].method | values]'
}

test_memory_and_a_core_give_what_the_jvms_dump_does() {
    local expected
    expected=$(facts "$WORK/asked.hprof")
    assert_contains 'Exhibits.main(Exhibits.java:' "$expected"
    assert_equal "$(facts -F "$PID")" "$expected" "-F"
    assert_unharmed
    start_jvm -XX:+UseSerialGC -XX:ReservedCodeCacheSize=8m -XX:CompressedClassSpaceSize=8m Exhibits
    run gcore -o core "$PID"
    run cjhat leaks --json --core "core.$PID"
    assert_json '.suspects[0].holder == "the static field Exhibits.WASTE"'
    rm "core.$PID"
}

test_visualvm_reads_counts_roots_and_stacks() {
    local dump dumps=(forced.hprof)
    [[ $JVM != cjvm ]] || dumps+=("$WORK/asked.hprof")
    run cjmap -F -dump:file=forced.hprof "$PID"
    for dump in "${dumps[@]}"; do
        run "$JDK17/bin/java" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp "$library" "$ROOT/tests/support/VisualVmFacts.java" "$dump"
        assert_line 'instances Exhibits$Link 1001'
        assert_line 'instances Exhibits$Person 3'
        assert_line 'property file.separator /'
        assert_match '^frame Exhibits.main\(Exhibits.java:[0-9]+\)$'
        assert_match '^local long\[\] 8000[0-9][0-9]$'
        assert_line "objects $(cjhat summary --json "$dump" | jq '.totals[3].objects - .classes')"
    done
}

run_tests
