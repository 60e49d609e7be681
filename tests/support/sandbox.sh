# shellcheck shell=bash
# A pid namespace with a private /tmp, for scripts whose tools choose their own targets.

# Runs the calling script again inside the sandbox, and changes to an empty folder, $WORK. A user other than
# root is root only in a user namespace, and so cannot act as a second user; REAL_ROOT tells which it is.
enter_sandbox() {
    if [[ -z ${REAL_ROOT:-} || $$ != 1 ]]; then
        local user=()
        export REAL_ROOT=true
        ((EUID == 0)) || { REAL_ROOT=false && user=(--map-root-user); }
        exec setpriv --pdeathsig KILL unshare "${user[@]}" --pid --mount-proc --kill-child bash "$0" "$@"
    fi
    mount_private_tmp "$ROOT" "$BUILD" "$JDK_CACHE"
    WORK=$(new_folder)
    cd "$WORK" || exit
}

# Covers /tmp with an empty one, in which those of the given folders that lay under it stay visible.
mount_private_tmp() {
    local folder old_tmp
    exec {old_tmp}</tmp
    mount -t tmpfs -o mode=1777 tmpfs /tmp
    for folder in "$@"; do
        [[ $folder == /tmp/* && -d /proc/self/fd/$old_tmp/${folder#/tmp/} ]] || continue
        mkdir -p "$folder"
        mount --no-canonicalize --bind "/proc/self/fd/$old_tmp/${folder#/tmp/}" "$folder"
    done
    exec {old_tmp}<&-
}

new_folder() {
    local folder
    folder=$(mktemp -d /tmp/test.XXXXXX)
    chmod 755 "$folder"
    echo "$folder"
}

needs_root() {
    $REAL_ROOT || skip "acting as another user needs root"
}
