# shellcheck shell=bash
# Running JVMs and tools as other users, and in containers. Source it after test.sh and use_jvm.

PUBLIC=/tmp/public
# shellcheck disable=SC2034 # for the tests
AS_NOBODY=(setpriv --reuid 65534 --regid 65534 --clear-groups)

# Makes the build and the JDKs readable by any user, even if they lie in a private home folder.
publish_files() {
    mkdir -p $PUBLIC/build $PUBLIC/cache
    mount --bind "$BUILD" $PUBLIC/build
    [[ ! -d $JDK_CACHE ]] || mount --bind "$JDK_CACHE" $PUBLIC/cache
    BUILD=$PUBLIC/build JDK_CACHE=$PUBLIC/cache TARGETS=$PUBLIC/build/tests/targets PATH=$PUBLIC/build/bin:$PATH
    use_jvm "$JVM"
}

# The words before a command that give it a mount namespace with a /tmp of its own. $SETUP then runs in there.
export -f mount_private_tmp
# shellcheck disable=SC2016 # the inner shell expands these
PRIVATE_TMP=(unshare --mount bash -ec
    'mount_private_tmp /tmp/public/build /tmp/public/cache; cd /; eval "${SETUP:-}"; exec "$@"' -)

# start_wrapped WORD... -- [FLAG...] CLASS: like start_jvm, under a command that ends by running the JVM.
start_wrapped() {
    local wrapper=()
    while [[ $1 != -- ]]; do wrapper+=("$1") && shift; done
    start_process "${wrapper[@]}" "$JAVA" -Xmx64m -cp "$TARGETS" "${@:2}"
    await_ready
}

# The same, with the JVM as process 1 of its own pid and mount namespaces. PID is its pid as we see it.
start_container() {
    start_wrapped unshare --pid --mount-proc --kill-child "${PRIVATE_TMP[@]}" "$@"
    PID=$(pgrep -P "$PID")
    STARTED+=("$PID")
}

# Lists what the tools may have left in the places where a JVM can write.
leftovers() {
    local view
    view=$(dirname "$(find /proc/"$PID"/task/*/root/ -maxdepth 0 -print -quit 2>/dev/null)") # the first thread may be gone
    find "$view/root/tmp/" "$view/cwd/" . -maxdepth 1 \( -name '.attach_pid*' -o -name '.cjvm-*' \)
}

has_no_leftovers() { [[ -z $(leftovers) ]]; }

# hold_thread NAME: stops that thread of the JVM until release_thread.
hold_thread() {
    local jvm=$PID log=$LOG
    start_process "$BUILD/tests/support/hold_thread" "$(thread_id "$jvm" "$1")"
    wait_until says_ready
    HOLDER=$PID PID=$jvm LOG=$log
}

release_thread() { stop_process "$HOLDER"; }

# start_embedded CLASS [FLAG...]: like start_jvm, inside a C program that exits when it gets SIGQUIT.
start_embedded() {
    local library
    library=$(find -L "$JDK/lib" "$JDK/jre/lib" -path '*/server/libjvm.so' -print -quit 2>/dev/null) || true
    [[ $JVM != cjvm ]] || library=$BUILD/lib/cjvm/libjvm.so
    start_process "$BUILD/tests/support/embed" "$library" "$1" -Xmx64m "-Djava.class.path=$TARGETS" "${@:2}"
    await_ready
}
