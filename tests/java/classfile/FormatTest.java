// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
package classfile;

import static classfile.Assembler.type;

import java.util.*;
import jdk.internal.org.objectweb.asm.*;

/** The format checks of JVMS 4.8, with HotSpot's messages. */
@SuppressWarnings("deprecation") // ASM still calls sealed classes experimental
public class FormatTest {
    static void define(String title, byte[] bytes) {
        System.out.println(title + ": " + Fixture.outcome(() -> new Fixture().define("T", bytes)));
    }

    static void define(String title, Assembler type) {
        define(title, type.bytes());
    }

    static byte[] patched(int at, int... values) {
        byte[] bytes = type("T").bytes();
        for (int value : values) {
            bytes[at++] = (byte) value;
        }
        return bytes;
    }

    static Attribute attribute(String name, int... content) {
        return new Attribute(name) {
            @Override
            protected ByteVector write(ClassWriter writer, byte[] code, int length, int stack, int locals) {
                ByteVector bytes = new ByteVector();
                Arrays.stream(content).forEach(bytes::putByte);
                return bytes;
            }
        };
    }

    public static void main(String[] args) {
        byte[] good = type("T").constructor().field("static f I", 1).bytes();
        Set<String> outcomes = new TreeSet<>();
        for (int length = 0; length < good.length; length++) {
            byte[] cut = Arrays.copyOf(good, length);
            outcomes.add(Fixture.outcome(() -> new Fixture().define("T", cut)));
        }
        System.out.println(outcomes);
        define("longer", Arrays.copyOf(good, good.length + 1));
        define("magic", patched(0, 0));
        for (int[] version : new int[][] {{44, 0}, {45, 3}, {55, 7}, {56, 1}, {60, 255}, {61, 255}, {62, 0}}) {
            define(Arrays.toString(version), patched(4, version[1] == 255 ? 255 : 0, version[1], 0, version[0]));
        }
        define("empty pool", patched(8, 0, 0));
        define("tag", patched(10, 2));
        define("NUL", patched(13, 0));
        define("lone lead byte", patched(13, 0xC3));
        names();
        flags();
        members();
        attributes();
    }

    static void names() {
        for (int version : new int[] {48, 61}) {
            for (String name : new String[] {"a.b", "a/b", "a//b", "a;", "[a", "<a>", "a-b", "9a", "a/9", "é"}) {
                define("field " + name, new Assembler(version, "T").field(name + " I"));
                define("method " + name, new Assembler(version, "T").method("native " + name + " ()V", null));
                define("class " + name, new Assembler(version, "T").with(w -> w.newClass(name)));
            }
        }
        for (String descriptor : new String[] {"V", "II", "[", "La", "()V", "[".repeat(256) + "I"}) {
            define("field type", type("T").field("f " + descriptor));
        }
        for (String descriptor : new String[] {"I", "(V)V", "()", "(I", "()VV", "(" + "J".repeat(127) + "I)V"}) {
            define("method type", type("T").method("native m " + descriptor, null));
        }
        define("constructor's result", type("T").method("<init> ()I", "return"));
        define("initializer's argument", type("T").method("static <clinit> (I)V", "return"));
        define("reference to <clinit>", type("T").with(w -> w.newMethod("T", "<clinit>", "()V", false)));
        define("field with a method's type", type("T").with(w -> w.newField("T", "f", "()V")));
        define("handle of a constructor", type("T").with(w -> w.newHandle(Opcodes.H_INVOKESTATIC, "T", "<init>", "()V", false)));
        define("method type too early", new Assembler(50, "T").with(w -> w.newMethodType("()V")));
        define("module constant", type("T").with(w -> w.newModule("m")));
    }

    /** Every pair of flags, on each kind of declaration. */
    static void flags() {
        for (int version : new int[] {48, 51, 52, 61}) {
            for (int place = 0; place < 6; place++) {
                StringBuilder accepted = new StringBuilder();
                for (int pair = 0; pair < 16 * 16; pair++) {
                    if (pair / 16 <= pair % 16) {
                        byte[] bytes = declare(version, place, 1 << pair / 16 | 1 << pair % 16);
                        accepted.append(Fixture.outcome(() -> new Fixture().define("T", bytes)).equals("class T") ? 1 : 0);
                    }
                }
                System.out.println(version + " " + place + " " + accepted);
            }
        }
        define("class flags", type("final abstract T"));
        define("module", type("module T"));
        define("field flags", type("T").field("final volatile f I"));
        define("method flags", type("T").method("private abstract m ()V", null));
        define("initializer flags", type("T").method("<clinit> ()V", "return"));
    }

    static byte[] declare(int version, int place, int flags) {
        Assembler type = new Assembler(version, place == 2 || place == 4 ? "interface T" : "T");
        return type.with(writer -> {
            if (place == 0) {
                writer.visit(version, flags, "T", null, "java/lang/Object", null);
            } else if (place <= 2) {
                writer.visitField(flags | (place == 2 ? Opcodes.ACC_STATIC | Opcodes.ACC_FINAL : 0), "f", "I", null, null);
            } else {
                MethodVisitor method = writer.visitMethod(flags, place == 5 ? "<init>" : "m", "()V", null, null);
                if ((flags & (Opcodes.ACC_NATIVE | Opcodes.ACC_ABSTRACT)) == 0) {
                    method.visitInsn(Opcodes.RETURN);
                    method.visitMaxs(0, 1);
                }
            }
        }).bytes();
    }

    static void members() {
        define("array superclass", type("T : [I"));
        define("interface's superclass", type("interface T : java/lang/Number"));
        define("interface twice", type("T : java/lang/Object java/lang/Cloneable java/lang/Cloneable"));
        define("field twice", type("T").field("f I").field("f J").field("static f I"));
        define("method twice", type("T").constructor().constructor());
        define("no code", type("T").method("m ()V", null));
        define("needless code", type("T").method("native m ()V", "return"));
        define("few locals", type("T").method("m (J)V", "maxs 0 2; return"));
        define("empty range", type("T").method("m ()V", "try a a a; a:; return"));
        define("handler past the end", type("T").method("m ()V", "try a b b; a:; return; b:"));
        define("interface constructor", type("interface T").method("public <init> ()V", "return"));
        define("constant of another type", type("T").field("static f I", 1L));
        define("constant object", type("T").field("static f Ljava/lang/Object;", "text"));
        define("constant of an instance", type("T").field("f I", 1L));
    }

    static void attributes() {
        for (String name : List.of("SourceFile", "Signature", "EnclosingMethod", "NestHost", "NestMembers", "Synthetic",
                                   "Deprecated", "PermittedSubclasses", "Unknown")) {
            define(name + " too long", type("T").with(w -> w.visitAttribute(attribute(name, 0, 0, 0, 0, 0, 0))));
        }
        for (String name : List.of("SourceFile", "Signature", "NestHost")) {
            define(name + " bad index", type("T").with(w -> w.visitAttribute(attribute(name, 0, 99))));
        }
        for (String name : List.of("InnerClasses", "NestMembers", "Record", "BootstrapMethods", "RuntimeVisibleAnnotations")) {
            define(name + " twice", type("T").with(w -> {
                w.visitAttribute(attribute(name, 0, 0));
                w.visitAttribute(attribute(name, 0, 0));
            }));
        }
        define("inner and outer", type("T").with(w -> w.visitInnerClass("T", "T", "T", 0)));
        define("final and sealed", type("final T").with(w -> w.visitPermittedSubclassExperimental("U")));
        define("ignored when old", new Assembler(54, "T").with(w -> w.visitAttribute(attribute("NestHost", 9))));
    }
}
