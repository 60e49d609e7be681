#!/usr/bin/env bash
# Whole Java programs on cjava, beside HotSpot with the same collector and heap. Each cell is HotSpot's time
# divided by ours, so higher is better. Every run must print what the first printed.
#
#   WORKLOADS='javac h2'   runs only those        BENCH_CLOCK=cpu    compares CPU time, for a busy machine
#   BASELINES='xint17'     runs only those        BENCH_ROUNDS=1     runs each once
#   UNDER='perf record -o F'   runs cjava under that command; BASELINES='' runs nothing else
# shellcheck source=tests/support/bench.sh
source "$(dirname "$0")/../support/bench.sh"

here=$(realpath "$(dirname "$0")")
jars=/usr/share/java
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
printf '%s\n' "$here"/vm/*.java >"$scratch/sources"
compile="-proc:none -nowarn -cp $scratch/out -d $scratch/out @$scratch/sources"
mkdir "$scratch/out"

# Held-out workloads must never guide an optimisation, so that they show how well the others generalise.
#   name        set       jars, main class and arguments
workloads="
    javac       tuned     - Tool javac 4 $compile
    ecj         held-out  eclipse-jdt-core Ecj 4 -17 $compile
    javap       tuned     - Tool javap 1 -p -v java.util.concurrent.ConcurrentHashMap java.lang.String java.lang.Character
    h2          tuned     h2 Database
    rhino       tuned     js org.mozilla.javascript.tools.shell.Main -opt -1 $here/vm/script.js 4
    rhino-jit   held-out  js org.mozilla.javascript.tools.shell.Main -opt 9 $here/vm/script.js 6
    clojure     tuned     clojure clojure.main $here/vm/script.clj
    groovy      tuned     groovy-all groovy.ui.GroovyMain $here/vm/script.groovy
    scalac      held-out  scala-compiler,scala-library,scala-reflect scala.tools.nsc.Main -usejavacp -Ystop-after:typer -d $scratch/out $here/../programs/inputs/Words.scala
    xslt        held-out  xalan2,serializer Xslt
    http        held-out  - Http
    collections tuned     - Containers
    text        tuned     - Text
    streams     tuned     - Streams
    nbody       tuned     - Bodies
    bigint      held-out  - BigNumbers
    exceptions  tuned     - Exceptions
    reflection  tuned     - Reflection
    allocation  tuned     - Trees
    locks       held-out  - Locks
    loops       tuned     - Loops"

heap=(-XX:+UseSerialGC -Xms256m -Xmx256m)
jdk25=${XDG_CACHE_HOME:-$HOME/.cache}/cjvm/jdk-25
declare -A launchers=([cjava]=$CJVM_BUILD/bin/cjava [xint17]=$CJVM_JDK/bin/java [xint25]=$jdk25/bin/java
    [default17]=$CJVM_JDK/bin/java)
read -ra baselines <<<"${BASELINES-xint17 $([[ ! -x ${launchers[xint25]} ]] || echo xint25) default17}"
declare -n clock=bench_${BENCH_CLOCK:-wall}
read -ra under <<<"${UNDER:-}"

# measure ARGUMENT...
measure() {
    local round vm java
    bench_reset
    rm -f "$scratch/expected"
    for ((round = 0; round < BENCH_ROUNDS; round++)); do
        for vm in "${baselines[@]}" cjava; do
            case $vm in
            xint*) java=("${launchers[$vm]}" -Xint) ;;
            cjava) java=("${under[@]}" "${launchers[$vm]}") ;;
            *) java=("${launchers[$vm]}") ;;
            esac
            bench_once "$vm" "${java[@]}" "${heap[@]}" -cp "$class_path" "$@" >"$scratch/output"
            [[ -e $scratch/expected ]] || cp "$scratch/output" "$scratch/expected"
            diff "$scratch/expected" "$scratch/output"
        done
    done
}

row() {
    printf '%-24s %9s' "$1" "$2"
    printf ' %10s' "${@:3}"
    echo
}

# summarise TITLE FUNCTION SET
summarise() {
    local vm cells=() values
    for vm in "${baselines[@]}"; do
        read -ra values <<<"${ratios[$vm $3]:-}"
        ((${#values[@]})) || return 0
        cells+=("$("$2" "${values[@]}")")
    done
    row "$1" '' "${cells[@]}"
}

"$CJVM_JDK/bin/javac" -d "$scratch/classes" "$here"/vm/*.java
declare -A ratios
row workload 'cjava ms' "${baselines[@]}"
while read -r name set libraries arguments; do
    [[ -n $name && " ${WORKLOADS:-$name} " == *" $name "* ]] || continue
    read -ra words <<<"$arguments"
    class_path=$scratch/classes
    [[ $libraries == - ]] || class_path+=:$jars/${libraries//,/.jar:$jars/}.jar
    measure "${words[@]}"
    cells=()
    for vm in "${baselines[@]}"; do
        cells+=("$(bench_ratio "${clock[$vm]}" "${clock[cjava]}")")
        ratios[$vm all]+=" ${cells[-1]}"
        ratios[$vm $set]+=" ${cells[-1]}"
    done
    row "$name ($set)" $((clock[cjava] / 1000)) "${cells[@]}"
done <<<"$workloads"
summarise 'geometric mean' bench_mean all
summarise 'worst' bench_worst all
summarise 'held out: geometric mean' bench_mean held-out
summarise 'held out: worst' bench_worst held-out
