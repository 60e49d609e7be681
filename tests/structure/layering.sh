#!/usr/bin/env bash
# A folder includes only from the folders below it. Usage: layering.sh SOURCE_DIRECTORY
set -euo pipefail

agent_layers='base format target model readers analysis report'
vm_layers='platform model safepoint gc runtime loader translate interp jni service jdk boot'

# Prints each include in the tree $1 that reaches upwards or sideways, and each folder with no place.
violations() {
    (cd "$1" && grep -rnE '^\s*#\s*include\s*"' --include='*.[ch]' --include='*.def' --include='*.inc' agent vm tools) |
        awk -F'"' -v agent="$agent_layers" -v vm="$vm_layers" '
            function folder(path,    parts) {
                split(path, parts, "/")
                return parts[1] "/" parts[2]
            }
            function place(top, names,    layers, count, i) {
                count = split(names, layers, " ")
                for (i = 1; i <= count; i++)
                    rank[top "/" layers[i]] = ++height
            }
            function allowed(from, to) {
                if (from == to)
                    return 1
                if (from ~ /^tools\//)
                    return to == "tools/common" || (to ~ /^agent\// && to in rank)
                return from in rank && to in rank && rank[to] < rank[from]
            }
            BEGIN { place("agent", agent); place("vm", vm) }
            { split($1, at, ":"); from = folder(at[1]) }
            from !~ /^tools\// && !(from in rank) { print at[1] ": " from " has no place in the order"; next }
            !allowed(from, folder($2)) { print at[1] ":" at[2] ": " from " may not include " $2 }'
}

# The check must be able to fail: of these includes, all but the last two are wrong.
sample=$(mktemp -d)
trap 'rm -rf "$sample"' EXIT
while read -r file header; do
    mkdir -p "$sample/${file%/*}"
    echo "#include \"$header\"" >"$sample/$file"
done <<'END'
agent/base/up.c agent/format/a.h
agent/report/vm.c vm/platform/a.h
vm/gc/up.c vm/runtime/a.h
vm/elsewhere/new.c vm/elsewhere/new.h
tools/cjps/sideways.c tools/cjtop/a.h
tools/cjps/vm.c vm/model/a.h
vm/boot/down.c agent/report/a.h
tools/cjps/down.c tools/common/a.h
END
found=$(violations "$sample")
if [[ $(wc -l <<<"$found") != 6 || $found == *down.c* ]]; then
    printf 'the check misjudges its sample:\n%s\n' "$found"
    exit 1
fi

found=$(violations "$1")
echo "${found:-every include points downwards}"
[[ -z $found ]]
