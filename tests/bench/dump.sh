#!/usr/bin/env bash
# How long a heap dump pauses the program, and how soon it is complete. LIVE_MB sets the live heap.
# shellcheck source=tests/support/bench.sh
source "$(dirname "$0")/../support/bench.sh"

live=${LIVE_MB:-2048}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$CJVM_JDK/bin/javac" -d "$scratch" "$(dirname "$0")/vm/DumpPause.java"

declare -A pause total
for ((round = 0; round < BENCH_ROUNDS; round++)); do
    for java in "$CJVM_JDK/bin/java" "$CJVM_BUILD/bin/cjava"; do
        figures=$("$java" -XX:+UseSerialGC -Xms$((live + 512))m -Xmx$((live + 512))m -Xmn256m -cp "$scratch" \
            DumpPause "$live" "$scratch/heap.hprof")
        rm "$scratch/heap.hprof"
        read -r stall elapsed _ <<<"$figures"
        bench_keep_least pause "${java##*/}" "$stall"
        bench_keep_least total "${java##*/}" "$elapsed"
    done
done
printf '%-22s %9s %9s %9s\n' "dump of $live MB" 'cjava ms' 'java ms' ratio \
    pause $((pause[cjava] / 1000)) $((pause[java] / 1000)) "$(bench_ratio "${pause[java]}" "${pause[cjava]}")" \
    complete $((total[cjava] / 1000)) $((total[java] / 1000)) "$(bench_ratio "${total[java]}" "${total[cjava]}")"
