#!/usr/bin/env bash
# The tools as whole commands, beside the JDK's and jattach, and how their time grows with the target.
# shellcheck source=tests/support/test.sh
source "$(dirname "$0")/../support/test.sh"
# shellcheck source=tests/support/bench.sh
source "$ROOT/tests/support/bench.sh"
use_jvm 17

first_attach() {
    bench_reset
    for _ in {1..15}; do
        start_jvm Crowd 200
        bench_briefly ours cjstack "$PID"
        stop_process
        start_jvm Crowd 200
        bench_briefly theirs jattach "$PID" threaddump
        stop_process
    done
    bench_print_row "cjstack, jattach: first attach" "2"
}

# best_of COMMAND...: prints its best time in milliseconds.
best_of() {
    bench_reset
    for _ in 1 2 3 4 5 6 7; do bench_briefly it "$@"; done
    bench_ratio "${bench_wall[it]}" 1000
}

printf '%-36s %9s %9s %8s  %s\n' "JDK 17, 200 threads" "ours, ms" "other, ms" ratio goal
first_attach
start_jvm Crowd 200
bench_compare "cjps, jps" 30 7 cjps "$JDK/bin/jps"
bench_compare "cjstat, jstat" 30 7 "cjstat -gcutil $PID" "$JDK/bin/jstat -gcutil $PID"
bench_compare "cjstack, jstack" 15 7 "cjstack $PID" "$JDK/bin/jstack $PID"
bench_compare "cjstack, jattach: later" 0.67 300 "cjstack $PID" "jattach $PID threaddump"
stop_process

printf '\n%8s %12s %12s %12s %12s   (ms)\n' threads jattach cjstack --json --fold
for threads in 200 1000 5000; do
    start_jvm -Xss256k Crowd $threads
    printf '%8s %12s %12s %12s %12s\n' $threads "$(best_of jattach "$PID" threaddump)" "$(best_of cjstack "$PID")" \
        "$(best_of cjstack --json "$PID")" "$(best_of cjstack --fold "$PID")"
    stop_process
done

printf '\n%8s %12s %12s   (ms)\n' JVMs cjps jps
for ((count = 1; count <= 100; count++)); do
    start_jvm -Xint -XX:+UseSerialGC Idle
    ((count != 1 && count != 10 && count != 100)) ||
        printf '%8s %12s %12s\n' $count "$(best_of cjps -lmv)" "$(best_of "$JDK/bin/jps" -lmv)"
done
