#!/usr/bin/env bash
# Reading memory, beside jhsdb, and the tool's own memory for a large heap. BALLAST_MB sets that heap's size.
# shellcheck source=tests/support/test.sh
source "$(dirname "$0")/../support/test.sh"
# shellcheck source=tests/support/bench.sh
source "$ROOT/tests/support/bench.sh"
use_jvm 17

printf '%-36s %9s %9s %8s  %s\n' "JDK 17, 200 threads" "ours, ms" "jhsdb, ms" ratio goal
start_jvm Crowd 200
bench_compare "cjmap -heap" 30 5 "cjmap -heap $PID" "$JDK/bin/jhsdb jmap --heap --pid $PID"
bench_compare "cjstack -F" 100 5 "cjstack -F $PID" "$JDK/bin/jhsdb jstack --pid $PID"
bench_compare "cjmap -F -histo" 100 5 "cjmap -F -histo $PID" "$JDK/bin/jhsdb jmap --histo --pid $PID" 2> >(grep -v "^Iterating\|^Heap traversal" >&2)
stop_process

megabytes=${BALLAST_MB:-4096}
start_jvm -XX:+UseSerialGC "-Xmx$((megabytes + 256))m" "-Xms$((megabytes + 256))m" -Xmn128m Ballast "$megabytes"
bench_reset
bench_once ours cjmap -F -histo "$PID" >histogram
printf '\nA histogram of %s objects in %s MB takes %s s and %s MB of memory (goal: under 100 MB for 4096).\n' \
    "$(awk '/^Total/ { print $2 }' histogram)" "$megabytes" "$(bench_ratio "${bench_wall[ours]}" 1000000)" \
    "$(bench_ratio "${bench_memory[ours]}" 1024)"
