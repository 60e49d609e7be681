// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// stress: 20011
package classfile;

import java.io.*;
import java.util.*;
import java.util.function.*;

/**
 * Changes one byte of a real class file, many times over. Both VMs must accept and refuse the same files.
 * Arguments: a seed and a count; and "run", to call what was accepted, which only a watched process should do.
 */
public class MutationTest {
    /** It has no loop, so that few mutations of it run for ever. */
    public static class Subject implements Supplier<Object>, Cloneable {
        static final long BIG = 1L << 40;
        static int[][] grid = new int[2][3];
        protected double ratio = 0.5;

        public static Object run() {
            Subject subject = new Subject();
            return subject.get() + subject.mix(3, 4L, "text", new float[2]) + choose(2) + choose(1000);
        }

        @Override
        public Object get() {
            List<Object> items = grid.length > 1 ? new ArrayList<>() : new LinkedList<>();
            synchronized (items) {
                items.add(new StringBuilder(ratio > 0 ? "up" : "down").append(ratio *= 2));
            }
            return items instanceof RandomAccess ? items.toString() : null;
        }

        String mix(int small, long big, Object any, float[] reals) throws IllegalStateException {
            try {
                reals[small & 1] += big++ << small;
                grid[1][small] = (short) ((String) any).length();
                return "fits";
            } catch (ArrayIndexOutOfBoundsException | ClassCastException e) {
                return e.getClass().getName();
            } finally {
                ratio = big % BIG + reals[1];
            }
        }

        static String choose(int key) {
            switch (key) {
                case 1: case 2: case 3: key = -key;
            }
            IntSupplier late = Subject::size;
            return switch (key) { case -2 -> "near"; case 1000 -> "far" + late.getAsInt(); default -> null; };
        }

        static int size() {
            return grid.length;
        }
    }

    static String verdict(byte[] bytes, boolean run) {
        try {
            Class<?> type = new Fixture().define(null, bytes);
            type.getDeclaredConstructors(); // links it
            if (run) {
                System.out.println(Fixture.outcome(() -> type.getMethod("run").invoke(null)));
            }
            return "accepted";
        } catch (LinkageError | SecurityException e) {
            return "refused";
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] original;
        try (InputStream in = Subject.class.getResourceAsStream("MutationTest$Subject.class")) {
            original = in.readAllBytes();
        }
        System.out.println(verdict(original, true));
        Random random = new Random(args.length > 0 ? Long.parseLong(args[0]) : 1);
        for (int round = args.length > 1 ? Integer.parseInt(args[1]) : 3000; round > 0; round--) {
            byte[] bytes = original.clone();
            int at = random.nextInt(bytes.length);
            bytes[at] = (byte) (random.nextBoolean() ? random.nextInt(256) : bytes[at] + random.nextInt(7) - 3);
            System.out.println(at + " " + (bytes[at] & 0xFF) + " " + verdict(bytes, args.length > 2));
        }
    }
}
