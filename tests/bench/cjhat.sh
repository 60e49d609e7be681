#!/usr/bin/env bash
# cjhat on dumps of a real program and of generated graphs: `top` beside VisualVM's heap library, a shallow
# histogram beside reading the file, and private memory. HEAPS lists SHAPE:MILLIONS; 100 million objects need
# 3 GB of memory and 5 GB of disk. The library gets the dumps of up to VISUALVM_MILLIONS, for VISUALVM_SECONDS.
# shellcheck source=tests/support/bench.sh
source "$(dirname "$0")/../support/bench.sh"

heaps=${HEAPS:-h2:5 shop:6 random:5 chain:10 array:10 shop:25 random:25 chain:100}
visualvm_millions=${VISUALVM_MILLIONS:-6} visualvm_seconds=${VISUALVM_SECONDS:-300}
library=/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar
cjhat=$CJVM_BUILD/bin/cjhat

work=$(mktemp -d -p "${TMPDIR:-/var/tmp}")
trap 'rm -rf "$work"' EXIT
"$CJVM_JDK/bin/javac" -cp "$library" -d "$work" "$(dirname "$0")"/{HeapGraphs,VisualVmTop}.java
dump=$work/heap.hprof

# Prints the command's peak of anonymous memory in KiB. Peak resident memory would count the mapped dump too.
peak_private() {
    local peak=0 status
    "$@" >/dev/null &
    while { status=$(<"/proc/$!/status"); } 2>/dev/null && [[ $status =~ RssAnon:[[:space:]]*([0-9]+) ]]; do
        ((BASH_REMATCH[1] <= peak)) || peak=${BASH_REMATCH[1]}
    done
    wait $!
    echo "$peak"
}

# Prints how many times longer the library takes, after ">" if it did not finish.
visualvm_ratio() {
    local start=${EPOCHREALTIME/[.,]/} status=0
    timeout "$visualvm_seconds" "$CJVM_JDK/bin/java" -Djava.io.tmpdir="$work" -cp "$library:$work" VisualVmTop "$dump" \
        >/dev/null || status=$?
    ((status == 0 || status == 124)) || return "$status"
    ((status == 0)) || printf '>'
    bench_ratio $((${EPOCHREALTIME/[.,]/} - start)) "${bench_wall[top]}"
    rm -rf "$dump".*cache
}

layout='%-7s %10s %6s %8s %10s %6s %9s %9s %8s %8s %11s\n'
# shellcheck disable=SC2034,SC2059 # the arrays are passed by name; the layout is shared by title and rows
{
    printf "$layout" heap objects MB 'top ms' 'CPU ns/obj' cores 'VisualVM' bytes/obj 'histo ms' 'read ms' histo/read
    top=("$cjhat" top "$dump") histo=("$cjhat" histo --shallow "$dump") reading=(cat "$dump")
    for heap in $heaps; do
        shape=${heap%:*} millions=${heap#*:}
        # Eden holds it all, as promoting a random graph piece by piece takes minutes.
        "$CJVM_JDK/bin/java" -XX:+UseSerialGC "-Xmn$((millions * 34 + 300))m" -XX:SurvivorRatio=100 \
            "-Xms$((millions * 34 + 700))m" "-Xmx$((millions * 34 + 700))m" \
            -cp "$work:/usr/share/java/h2.jar" HeapGraphs "$shape" $((millions * 1000000)) "$dump"
        sync "$dump"
        objects=$("${histo[@]}" | awk '/^Total instances/ { print $3 }')
        bench_interleave top histo reading
        private=$(peak_private "${top[@]}") versus=-
        ((millions > visualvm_millions)) || versus=$(visualvm_ratio)x
        printf "$layout" "$shape" "$objects" $(($(stat -c %s "$dump") / 1000000)) $((bench_wall[top] / 1000)) \
            $((bench_cpu[top] * 1000 / objects)) "$(bench_ratio "${bench_cpu[top]}" "${bench_wall[top]}")" "$versus" \
            "$(bench_ratio $((private * 1024)) "$objects")" $((bench_wall[histo] / 1000)) $((bench_wall[reading] / 1000)) \
            "$(bench_ratio "${bench_wall[histo]}" "${bench_wall[reading]}")"
        rm "$dump"
    done
}
