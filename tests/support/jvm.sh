# shellcheck shell=bash
# shellcheck disable=SC2034 # the variables set here are for the tests
# Choosing a JVM, and starting the programs of tests/support/targets on it.

JDK_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/cjvm
JDK17=/usr/lib/jvm/java-17-openjdk-amd64
TARGETS=$BUILD/tests/targets
STARTED=()

# Prints the home of JDK 8, 11, 17, 21 or 25, or fails if it is not installed.
jdk_home() {
    local home
    [[ $1 != 17 ]] || { echo "$JDK17" && return; }
    for home in "$JDK_CACHE/jdk-$1"{/lib/jvm,}; do
        [[ ! -x $home/bin/java ]] || { echo "$home" && return; }
    done
    return 1
}

# use_jvm cjvm|8|11|17|21|25: sets JVM to that word, JAVA to its launcher, JDK to the home of the stock tools
# that go with it, and RELEASE to the Java release. Skips the test if the JDK is not installed.
use_jvm() {
    JVM=$1 RELEASE=${1/cjvm/17}
    JDK=$(jdk_home "$RELEASE") || skip "JDK $RELEASE is not in $JDK_CACHE"
    JAVA=$JDK/bin/java
    [[ $JVM != cjvm ]] || JAVA=$BUILD/bin/cjava
}

# Prints the collectors of the chosen JVM, as words that collector_flags takes.
collectors() {
    case $JVM in
    cjvm) echo default ;;
    8) echo Serial Parallel ConcMarkSweep G1 ;;
    11) echo Serial Parallel ConcMarkSweep G1 Z ;;
    *) echo Serial Parallel G1 Z Shenandoah ;;
    esac
}

collector_flags() {
    [[ $1 == default ]] || echo "-XX:+UnlockExperimentalVMOptions -XX:+Use$1GC"
}

# stock TOOL ARGUMENT...: runs a tool of the chosen JDK, with flags that halve its start-up cost.
stock() {
    "$JDK/bin/$1" -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-Xshare:auto -J-XX:-UsePerfData "${@:2}"
}

# start_process COMMAND...: starts it in the background until the test ends. Sets PID, and LOG to the file
# that takes both its outputs.
start_process() {
    LOG=$(mktemp "$WORK/log.XXXXXX")
    "$@" >"$LOG" 2>&1 </dev/null &
    PID=$!
    disown "$PID"
    STARTED+=("$PID")
}

has_live_thread() { grep -qs '^State:\s[^ZX]' /proc/"$1"/task/*/status; }
# A first thread can start another and end between the listing and the reading; the second listing has the new one.
is_running() { has_live_thread "$1" || has_live_thread "$1"; }
has_ended() { ! is_running "$1"; }

says_ready() {
    grep -aq '^ready' "$LOG" || { is_running "$PID" || fail "it ended: $(<"$LOG")"; return 1; }
}

# A target prints "ready" and its java.vm.name once it is in the state that tests expect.
await_ready() {
    wait_until says_ready
    if [[ $JVM == cjvm ]]; then
        assert_match '^ready.*cjvm' "$(<"$LOG")"
    else
        assert_no_match '^ready.*cjvm' "$(<"$LOG")"
    fi
}

# start_jvm [FLAG...] CLASS [ARGUMENT...]: starts a target on the chosen JVM and waits until it is ready.
start_jvm() {
    start_process "$JAVA" -Xmx64m -cp "$TARGETS" "$@"
    await_ready
}

# stop_process [PID]
stop_process() {
    kill -KILL "${1:-$PID}" 2>/dev/null || true
    wait_until has_ended "${1:-$PID}"
}

stop_started() {
    local pid
    for pid in "${STARTED[@]}"; do stop_process "$pid"; done
}

# The target still runs, and has printed nothing since it was ready.
assert_unharmed() {
    is_running "$PID" || fail "process $PID has ended"
    assert_equal "$(sed '0,/^ready/d' "$LOG")" "" "the target's output"
}

# thread_id PID NAME: the id that top -H shows for the thread whose kernel name is NAME.
thread_id() {
    grep -lxF -- "$2" /proc/"$1"/task/*/comm | cut -d/ -f5
}
