#!/usr/bin/env bash
# Where the boot loader looks for classes, and the flags that change loading, beside HotSpot.
# shellcheck source=tests/support/test.sh
source "$(dirname "$0")/../support/test.sh"
use_jvm 17
files=$(mktemp -d)
mkdir -p "$files"/{app,extra,patch,source/java/util}

cat >"$files/Where.java" <<'END'
public class Where {
    public static void main(String[] names) {
        for (String name : names) {
            try {
                Class<?> type = Class.forName(name);
                System.out.println(name + " " + type.getModule().getName() + " " + (type.getClassLoader() == null) + " "
                                   + type.getPackage());
            } catch (ClassNotFoundException | LinkageError e) {
                System.out.println(e.getClass().getName());
            }
        }
    }
}
class Unverifiable { static Object name(String text) { return text.isEmpty() ? text : 0; } }
END
echo 'package extra; public class Extra {}' >"$files/Extra.java"
echo 'package java.util; public class Added {}' >"$files/source/java/util/Added.java"
stock javac -d "$files/app" "$files/Where.java"
stock javac -d "$files/extra" "$files/Extra.java"
stock javac --patch-module java.base="$files/source" -d "$files/patch" "$files/source/java/util/Added.java"
stock jar -cf "$files/extra.jar" -C "$files/extra" .
LC_ALL=C sed -i 's/StackMapTable/UnknownTable_/' "$files/app/Unverifiable.class"

# same_as_hotspot EXPECTED-LINE ARGUMENT...
same_as_hotspot() {
    run cjava -cp "$files/app" "${@:2}"
    assert_line "$1"
    assert_equal "$OUT" "$("$JDK/bin/java" -Xshare:off -cp "$files/app" "${@:2}" 2>/dev/null)"
}

test_appends_folders_and_jars() {
    local entry
    for entry in extra extra.jar; do
        same_as_hotspot 'extra.Extra null true package extra' -Xbootclasspath/a:"absent:$files/$entry:$files/patch" \
            Where extra.Extra java.util.Added
    done
}

test_patches_a_boot_module() {
    same_as_hotspot 'java.util.Added java.base true package java.util' --patch-module java.base="$files/patch" \
        Where java.util.Added java.util.Timer
}

test_hides_modules_that_are_left_out() {
    same_as_hotspot java.lang.ClassNotFoundException --limit-modules java.base Where java.util.logging.Level
}

test_verifies_unless_told_not_to() {
    same_as_hotspot java.lang.VerifyError Where Unverifiable
    same_as_hotspot 'Unverifiable null false package ' -Xverify:none Where Unverifiable
}

test_a_method_too_large_to_translate_is_refused_in_little_memory() {
    local name
    ulimit -d $((2 * 1024 * 1024))
    run cjava -Xmx64m -XX:-BytecodeVerificationRemote --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED \
        -cp "$BUILD/tests/java/classes" classfile.Oversized
    assert_line 'Blocks ran'
    for name in Handlers Stack Maps; do
        assert_match "classfile.$name.<clinit>\(\) is too large to translate"
    done
}

test_the_verifier_accepts_the_jdk() {
    run cjava -Xverify:all -m jdk.compiler/com.sun.tools.javac.Main -d . "$files/Where.java"
    cmp Where.class "$files/app/Where.class"
}

test_logs_each_class_with_its_source() {
    run cjava -verbose:class -cp "$files/app" Where
    assert_match '\[class,load *\] java.lang.Object source: jrt:/java.base$'
    assert_match "\\] Where source: file:$files/app/\$"
}

run_tests
