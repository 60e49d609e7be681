#!/usr/bin/env bash
# Starts a sick program on cjava and diagnoses it. Usage: demo.sh BUILD_DIRECTORY
set -euo pipefail

PATH=$1/bin:$PATH
scratch=$(mktemp -d)
pid=

finish() {
    [[ -z $pid ]] || { kill "$pid" && wait "$pid"; } 2>/dev/null || true
    rm -rf "$scratch"
}
trap finish EXIT

# show QUESTION COMMAND [SED_SCRIPT]: runs the command, and prints the lines that the script chooses.
show() {
    local words bold='' plain=''
    [[ ! -t 1 ]] || bold=$'\e[1m' plain=$'\e[0m'
    read -ra words <<<"$2"
    printf '\n%s# %s\n$ %s%s\n' "$bold" "$1" "$2" "$plain"
    "${words[@]}" | sed -n "${3:-p}"
}

"${CJVM_JDK:-/usr/lib/jvm/java-17-openjdk-amd64}/bin/javac" -g -d "$scratch" "$(dirname "$0")/Sick.java"
mkfifo "$scratch/output"
echo "$ cjava -Xms128m -Xmx128m Sick &"
cjava -Xms128m -Xmx128m -cp "$scratch" Sick >"$scratch/output" </dev/null &
pid=$!
exec 3<"$scratch/output"
read -r greeting <&3
echo "$greeting"

show 'Which JVMs are running?' 'cjps -l'
show 'Which thread burns the CPU, and where?' "cjstack --hot 1 $pid"
show 'Why do payments hang? (the end of the output)' "cjstack -l $pid" "/^Found one Java-level deadlock/,\$p"
show 'How full is the heap?' "cjmap -heap $pid"
show 'What fills it? (the first lines)' "cjmap -histo $pid" 1,7p
show 'All of it at a glance' "cjtop -b -n 1 $pid"
printf '\nRun %s/bin/cjtop with no arguments for the live view of any JVM.\n' "$1"
