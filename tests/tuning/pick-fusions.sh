#!/usr/bin/env bash
# Rewrites vm/interp/fusions.def from the instructions that the tuned benchmark workloads run. Run it after a change
# to the instruction set or to what the translator emits, and then build again.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
counts=$(mktemp -d)
trap 'rm -rf "$counts"' EXIT

while read -r workload; do
    WORKLOADS=$workload BASELINES='' BENCH_ROUNDS=1 \
        UNDER="env JDK_JAVA_OPTIONS=-XX:InstructionCountFile=$counts/$workload.txt" bash "$root/tests/bench/vm.sh" </dev/null
done < <(awk '$2 == "tuned" { print $1 }' "$root/tests/bench/vm.sh")

java "$root/tests/tuning/PickFusions.java" 1500 "$counts"/*.txt >"$counts/fusions.def"
cp "$counts/fusions.def" "$root/vm/interp/fusions.def"
