#!/usr/bin/env bash
# Pauses, as each VM's own log gives them, beside HotSpot with the same collector and heap flags.
# Usage: gc.sh [garbage|graph|cache|scale]...    "scale" needs 5 GB, or a smaller LIVE_MB.
# shellcheck source=tests/support/bench.sh
source "$(dirname "$0")/../support/bench.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$CJVM_JDK/bin/javac" -d "$work" "$(dirname "$0")/gc/Pauses.java"
declare -A launcher=([hotspot]=$CJVM_JDK/bin/java [cjvm]=$CJVM_BUILD/bin/cjava)
declare -A vm_name=([hotspot]='Server VM' [cjvm]=cjvm)
declare -A best

# logged VM ARGUMENT...: runs a workload, and leaves "Young|Full MICROSECONDS" for each pause in $work/pauses.
# Fixed sizes and one pause for each System.gc() give both VMs the same work. Touching the heap first keeps
# the kernel's and the hypervisor's page faults out of the pauses.
logged() {
    "${launcher[$1]}" -Xlog:gc -XX:-UseAdaptiveSizePolicy -XX:-ScavengeBeforeFullGC -XX:SurvivorRatio=8 \
        -XX:+AlwaysPreTouch -cp "$work" "${@:2}" >"$work/log"
    tail -n 1 "$work/log" | grep -q "${vm_name[$1]}"
    awk '/ Pause / { printf "%s %d\n", $4, $NF * 1000 }' "$work/log" >"$work/pauses"
}

# measure VM COLLECTOR WORKLOAD
measure() {
    local kind total worst
    logged "$1" "-XX:+Use$2GC" -Xms1500m -Xmx1500m -Xmn160m Pauses "$3"
    for kind in Young Full; do
        read -r total worst < <(awk -v kind=$kind '
            $1 == kind { total += $2; if ($2 > worst) worst = $2 } END { print total, worst }' "$work/pauses")
        bench_keep_least best "$1 $kind total" "$total"
        bench_keep_least best "$1 $kind worst" "$worst"
    done
}

compare() {
    local collector round figure ours theirs
    for collector in Serial Parallel; do
        best=()
        for ((round = 0; round < BENCH_ROUNDS; round++)); do
            measure hotspot $collector "$1"
            measure cjvm $collector "$1"
        done
        for figure in {Young,Full}\ {total,worst}; do
            ours=${best[cjvm $figure]} theirs=${best[hotspot $figure]}
            printf '%-8s %-9s %-12s HotSpot %9s ms   cjvm %9s ms   %6sx shorter\n' \
                "$1" $collector "$figure" \
                "$(bench_ratio "$theirs" 1000)" "$(bench_ratio "$ours" 1000)" "$(bench_ratio "$theirs" "$ours")"
        done
    done
}

scale() {
    local large=${LIVE_MB:-4000} shape megabytes round
    local small=$((large / 10)) heap=$((large * 9 / 8 + 200))m
    for shape in tree list array; do
        best=()
        for ((round = 0; round < BENCH_ROUNDS; round++)); do
            for megabytes in $small $large; do
                logged cjvm "-Xms$heap" "-Xmx$heap" -Xmn160m Pauses $shape "$megabytes"
                bench_keep_least best "$megabytes" "$(awk 'END { print $2 }' "$work/pauses")"
            done
        done
        printf '%-8s full pause with %d MB live %9s ms, with %d MB %9s ms: %sx longer\n' $shape \
            $small "$(bench_ratio "${best[$small]}" 1000)" "$large" "$(bench_ratio "${best[$large]}" 1000)" \
            "$(bench_ratio "${best[$large]}" "${best[$small]}")"
    done
}

(($#)) || set -- garbage graph cache scale
for workload; do
    if [[ $workload == scale ]]; then scale; else compare "$workload"; fi
done
