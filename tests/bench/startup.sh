#!/usr/bin/env bash
# Start-up time and peak memory of two tiny programs, beside default java with its class archive.
BENCH_ROUNDS=${BENCH_ROUNDS:-15}
# shellcheck source=tests/support/bench.sh
source "$(dirname "$0")/../support/bench.sh"

classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT
"$CJVM_JDK/bin/javac" -d "$classes" "$(dirname "$0")"/vm/Hello*.java

layout='%-12s %9s %9s %9s %10s %10s %13s\n'
# shellcheck disable=SC2034,SC2059 # the arrays are passed by name; the layout is shared by title and rows
{
    printf "$layout" program 'cjava ms' 'java ms' speed-up 'cjava MiB' 'java MiB' 'memory share'
    for program in Hello HelloLambda; do
        ours=("$CJVM_BUILD/bin/cjava" -cp "$classes" "$program")
        theirs=("$CJVM_JDK/bin/java" -cp "$classes" "$program")
        bench_interleave ours theirs
        printf "$layout" "$program" $((bench_wall[ours] / 1000)) $((bench_wall[theirs] / 1000)) \
            "$(bench_ratio "${bench_wall[theirs]}" "${bench_wall[ours]}")" \
            $((bench_memory[ours] / 1024)) $((bench_memory[theirs] / 1024)) \
            "$(bench_ratio "${bench_memory[ours]}" "${bench_memory[theirs]}")"
    done
}
