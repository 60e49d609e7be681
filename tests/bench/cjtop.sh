#!/usr/bin/env bash
# What watching and profiling cost: cjtop beside jstack and top -H, and the profiler's toll and accuracy.
# BENCH_JVMS chooses among the JVMs.
# shellcheck source=tests/support/test.sh
source "$(dirname "$0")/../support/test.sh"
export TERM=xterm-256color

now_us() {
    echo "${EPOCHREALTIME/[.,]/}"
}

median() {
    sort -g | awk '{ sorted[NR] = $1 } END { print (sorted[int((NR + 1) / 2)] + sorted[int(NR / 2) + 1]) / 2 }'
}

# Runs a command line on a terminal of 120 by 40, and leaves its id in PROGRAM.pid.
on_terminal() {
    SHELL=/bin/sh script -qfc "stty cols 120 rows 40; echo \$\$ >${1%% *}.pid; exec $1" /dev/null
}

# Prints the microseconds until cjtop has drawn a thread's Java state, and until it has drawn the CPU's share.
time_first_screen() {
    local start piece screen=0
    start=$(now_us)
    coproc on_terminal "cjtop $PID"
    while read -rd $'\e' piece; do
        [[ $screen != 0 || $piece != *WAITING* ]] || screen=$((${EPOCHREALTIME/[.,]/} - start))
        [[ ! $piece =~ [0-9]\.[0-9]% ]] || break
    done <&"${COPROC[0]}"
    echo "$screen $(($(now_us) - start))"
    printf q >&"${COPROC[1]}"
    cat <&"${COPROC[0]}" >/dev/null
    wait
}

bench_first_screen() {
    local round start screen figures jstack
    start_jvm Crowd 200
    for ((round = 0; round < 7; round++)); do
        start=$(now_us)
        "$JDK/bin/jstack" "$PID" >/dev/null
        echo "$(($(now_us) - start)) $(time_first_screen)"
    done >rounds
    jstack=$(cut -d' ' -f1 rounds | median) screen=$(cut -d' ' -f2 rounds | median) figures=$(cut -d' ' -f3 rounds | median)
    awk -v jstack="$jstack" -v screen="$screen" -v figures="$figures" 'BEGIN {
        printf "  first screen, 200 threads: %.0f ms, %.2f of the %.0f ms of jstack (goal 0.2); CPU figures at %.0f ms\n",
            screen / 1e3, screen / jstack, jstack / 1e3, figures / 1e3 }'
    stop_process
}

cpu_ns() {
    cat "/proc/$1"/task/*/schedstat | awk '{ total += $1 } END { printf "%.0f", total }'
}

safepoints() {
    cjcmd "$1" PerfCounter.print | sed -n 's/^sun.rt.safepoints=//p'
}

# bench_watching ADJECTIVE TARGET...: the two run at the same time, and their start-up counts.
bench_watching() {
    local jvm before ours theirs
    start_jvm -XX:+UnlockDiagnosticVMOptions -XX:GuaranteedSafepointInterval=0 "${@:2}"
    jvm=$PID before=$(safepoints "$jvm")
    sleep 16 | on_terminal "cjtop -d 1 $jvm" >/dev/null &
    sleep 16 | on_terminal "top -H -d 1 -p $jvm" >/dev/null &
    sleep 15
    ours=$(<cjtop.pid) theirs=$(<top.pid)
    awk -v kind="$1" -v ours="$(cpu_ns "$ours")" -v theirs="$(cpu_ns "$theirs")" -v safepoints=$(($(safepoints "$jvm") - before)) 'BEGIN {
        printf "  watching 1,000 %s threads for 15 s: %.0f ms of CPU, %.2f of the %.0f ms of top -H (goal 1); %d safepoints (goal 0)\n",
            kind, ours / 1e6, ours / theirs, theirs / 1e6, safepoints }'
    kill "$ours" "$theirs"
    wait
    stop_process "$jvm"
}

# Runs the command, and prints Split's pace meanwhile: by the clock, and without its waits for a processor. The
# two agree on an idle machine. On a busy one only the second is steady.
pace_during() {
    local first
    first=$(($(wc -l <"$LOG") + 1))
    "$@" >>stacks 2>/dev/null
    tail -n "+$first" "$LOG" | awk '
        NR == 1 { time = $1; turns = $2; waited = $4 }
        END { print ($2 - turns) / ($1 - time), ($2 - turns) / ($1 - time - ($4 - waited)) }'
}

bench_profiling() {
    local round flags=()
    [[ $JVM == cjvm ]] || flags=(-XX:+UseG1GC)
    start_jvm "${flags[@]}" Split report
    : >stacks
    for ((round = 0; round < 20; round++)); do
        echo "$(pace_during sleep 1) $(pace_during cjstack --profile 1 -o - "$PID")"
    done >paces
    awk -v slowdown="$(awk '{ print 100 * (1 - $3 / $1) }' paces | median)" \
        -v net="$(awk '{ print 100 * (1 - $4 / $2) }' paces | median)" '
        { all += $NF }
        /^\[not walked/ { lost += $NF }
        match($0, /Split\.(seventy|twenty|ten) /) { hits[substr($0, RSTART + 6, RLENGTH - 7)] += $NF }
        END {
            printf "  profiling a busy thread: %.1f%% slower (goal 2), %.1f%% without waits for a processor\n", slowdown, net
            printf "  %.1f%% of %d samples walked (goal 95); ", 100 - 100 * lost / all, all
            printf "70/20/10 found as %.1f/%.1f/%.1f (goal within 3)\n", 100 * hits["seventy"] / all, 100 * hits["twenty"] / all, 100 * hits["ten"] / all
        }' stacks
    stop_process
}

for jvm in ${BENCH_JVMS:-17 cjvm}; do
    use_jvm "$jvm"
    echo "${jvm/17/HotSpot 17}"
    bench_first_screen
    bench_watching idle Crowd 1000
    bench_watching waking Crowd 1000 stir
    bench_profiling
done
