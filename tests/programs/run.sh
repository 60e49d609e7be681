#!/usr/bin/env bash
# Large programs from Debian do real work on HotSpot and then on our VM, through their own launch scripts. They
# must print the same and write the same files. Usage: run.sh BUILD_DIRECTORY [NAME...]
# shellcheck disable=SC2317 # the program_* functions are called by name
set -euo pipefail

build=$(realpath "$1")
tests=$(realpath "$(dirname "$0")/..")
jars=/usr/share/java
export JAVA_HOME=${CJVM_JDK:-/usr/lib/jvm/java-17-openjdk-amd64} LC_ALL=C.UTF-8
export PATH=$JAVA_HOME/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Each runs in a fresh copy of inputs/.

program_ant() { ant -silent -f project/build.xml && java -cp project/classes shop.Till; }
program_antlr() { antlr4 -visitor Expression.g4; }
program_checkstyle() { checkstyle -c /google_checks.xml "$tests"/java/lang/ThrownByVmTest.java; }
program_clojure() { java -cp "$jars/clojure.jar" clojure.main words.clj; }
program_ecj() { ecj -17 -proc:none -nowarn -d classes "$tests"/bench/vm/*.java; }
program_groovy() { groovy words.groovy; }
program_h2() { java -cp "$jars/h2.jar" org.h2.tools.RunScript -url "jdbc:h2:$(mktemp -d -p "$scratch")/db" -script sales.sql -showResults; }
program_javadoc() { java -m jdk.javadoc/jdk.javadoc.internal.tool.Main -quiet -notimestamp -Xdoclint:none -d api project/src/main/java/shop/*.java; }
program_jruby() { jruby words.rb; }
program_jython() { jython -Dpython.cachedir.skip=true words.jy; }
program_rhino() { java -jar "$jars/js.jar" "$tests/bench/vm/script.js"; }
program_saxon() { java -cp "$jars/Saxon-HE.jar" net.sf.saxon.Query words.xq; }
program_scala() { scalac -nobootcp Words.scala && scala -nobootcp -nc Words; }

program_maven() {
    local repository
    repository=$(mktemp -d -p "$scratch")
    cp -as /usr/share/maven-repo/. "$repository"
    mvn --offline --quiet --batch-mode -Dmaven.repo.local="$repository" -f project/pom.xml \
        resources:resources compiler:compile jar:jar &&
        rm -r project/target/maven-status &&
        java -jar project/target/shop-1.jar
}

program_tomcat() {
    java -cp "/usr/share/tomcat10/lib/*:/usr/share/tomcat10/bin/tomcat-juli.jar:$jars/eclipse-jdt-core.jar" \
        WebShop.java "$(mktemp -d -p "$scratch")"
}

# attempt NAME LABEL: leaves the folder that it worked in as $scratch/LABEL, with its output inside.
attempt() {
    local status=0
    rm -rf "${scratch:?}/$2"
    cp -r "$tests/programs/inputs" "$scratch/work"
    (cd "$scratch/work" && JDK_JAVA_OPTIONS='-XshowSettings:properties -Xmx1g' "program_$1") \
        </dev/null >"$scratch/work/output" 2>"$scratch/errors" || status=$?
    ((status == 0)) || tail -n 20 "$scratch/work/output"
    mv "$scratch/work" "$scratch/$2"
    return "$status"
}

vm_names() { sed -n 's/^ *java.vm.name = //p' "$scratch/errors" | sort -u; }

check() {
    attempt "$1" hotspot &&
        JDK_ALTERNATE_VM=$build/lib/cjvm attempt "$1" cjvm &&
        [[ $(vm_names) == cjvm* && $(vm_names) != *Server* ]] &&
        diff -r "$scratch/hotspot" "$scratch/cjvm"
}

names=("${@:2}")
((${#names[@]})) || mapfile -t names < <(compgen -A function program_ | sed 's/^program_//')
failed=0
for name in "${names[@]}"; do
    declare -F "program_$name" >/dev/null || { echo "no such program: $name" >&2 && exit 2; }
    SECONDS=0
    if check "$name"; then
        echo "ok    $name ($SECONDS s)"
    else
        echo "FAIL  $name"
        sed '/^Property settings:/,/^$/d' "$scratch/errors" | tail -n 40
        failed=$((failed + 1))
    fi
done
echo "$((${#names[@]} - failed)) passed, $failed failed"
((failed == 0))
