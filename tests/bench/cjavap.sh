#!/usr/bin/env bash
# cjavap -v -p beside javap, on one class and on those of java.util.
# shellcheck source=tests/support/bench.sh
source "$(dirname "$0")/../support/bench.sh"

mapfile -t all < <("$CJVM_JDK/bin/jimage" list "$CJVM_JDK/lib/modules" | sed -n 's|^ *\(java/util/.*\)\.class$|\1|p')

layout='%8s %10s %10s %9s\n'
# shellcheck disable=SC2034,SC2059 # the arrays are passed by name; the layout is shared by title and rows
{
    printf "$layout" classes 'cjavap ms' 'javap ms' speed-up
    for count in 1 "${#all[@]}"; do
        ours=("$CJVM_BUILD/bin/cjavap" -v -p "${all[@]:0:count}")
        theirs=("$CJVM_JDK/bin/javap" -v -p "${all[@]:0:count}")
        bench_interleave ours theirs
        printf "$layout" "$count" $((bench_wall[ours] / 1000)) $((bench_wall[theirs] / 1000)) \
            "$(bench_ratio "${bench_wall[theirs]}" "${bench_wall[ours]}")"
    done
}
