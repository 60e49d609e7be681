#!/usr/bin/env bash
# javac, running on our VM, compiles the Java tests to the same bytes as it did on HotSpot.
set -euo pipefail

here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mapfile -t sources < <(find "$here" -name '*.java' | LC_ALL=C sort)

JDK_ALTERNATE_VM=$CJVM_BUILD/lib/cjvm "$CJVM_JDK/bin/javac" -J-XshowSettings:properties "@$here/javac.options" \
    -d "$scratch/classes" "${sources[@]}" 2>"$scratch/errors" || {
    cat "$scratch/errors"
    exit 1
}
grep '^ *java.vm.name = .*cjvm' "$scratch/errors"
diff -r "$CJVM_BUILD/tests/java/classes" "$scratch/classes"
