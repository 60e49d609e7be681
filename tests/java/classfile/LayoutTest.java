// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
package classfile;

import java.lang.reflect.*;
import java.util.*;
import jdk.internal.misc.Unsafe;

/** Instance fields lie where HotSpot puts them, so that object sizes agree. */
public class LayoutTest {
    static void print(Class<?> type) {
        StringBuilder line = new StringBuilder(type.getName());
        for (Field field : type.getDeclaredFields()) {
            if (!Modifier.isStatic(field.getModifiers())) {
                line.append(' ').append(field.getName()).append('@').append(Unsafe.getUnsafe().objectFieldOffset(field));
            }
        }
        System.out.println(line);
    }

    public static void main(String[] args) throws Exception {
        String[] types = {"Z", "B", "S", "C", "I", "F", "J", "D", "Ljava/lang/Object;", "[I"};
        Random random = new Random(2);
        for (int round = 0; round < 100; round++) {
            Assembler[] chain = new Assembler[4];
            for (int i = 0; i < chain.length; i++) {
                chain[i] = Assembler.type("C" + i + (i > 0 ? " : C" + (i - 1) : ""));
                for (int left = random.nextInt(5); left > 0; left--) {
                    String type = types[random.nextInt(types.length)];
                    chain[i].field(type.replaceAll("\\W", "").charAt(0) + "" + left + " " + type);
                }
            }
            for (Class<?> type = new Fixture(chain).loadClass("C3"); type != Object.class; type = type.getSuperclass()) {
                print(type);
            }
        }
        for (String name : List.of("java.lang.Thread", "java.util.TimerThread", "java.util.concurrent.ForkJoinPool",
                 "java.util.concurrent.ForkJoinWorkerThread", "java.util.concurrent.ForkJoinPool$WorkQueue",
                 "java.util.concurrent.ForkJoinWorkerThread$InnocuousForkJoinWorkerThread",
                 "java.util.concurrent.atomic.Striped64$Cell", "java.util.concurrent.Exchanger$Node",
                 "java.util.concurrent.SubmissionPublisher$BufferedSubscription", "java.net.URLClassLoader")) {
            print(Class.forName(name));
        }
    }
}
