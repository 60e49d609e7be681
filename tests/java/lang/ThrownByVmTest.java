import java.io.IOException;

/** The exceptions that bytecodes raise: their classes, messages and stack traces. */
public class ThrownByVmTest {
    int field;

    static void attempt(Runnable action) {
        try {
            action.run();
            System.out.println("nothing thrown");
        } catch (Throwable e) {
            e.printStackTrace(System.out);
        }
    }

    static int zero() {
        return 0;
    }

    int read() {
        return field;
    }

    static int readThrough(ThrownByVmTest holder) {
        return holder.read();
    }

    static int at(int[] values, int index) {
        return values[index];
    }

    static synchronized void failLocked() {
        throw new IllegalStateException("locked");
    }

    static void suppress() {
        try (AutoCloseable resource = () -> { throw new IOException("closing"); }) {
            throw new IOException("working");
        } catch (Exception e) {
            throw new RuntimeException(e);
        }
    }

    static int recurse(int depth) {
        return recurse(depth + 1) + 1;
    }

    public static void main(String[] args) {
        Object text = "text";
        Object[] numbers = new Integer[1];
        attempt(() -> System.out.println(1 / zero()));
        attempt(() -> System.out.println(1L % zero()));
        attempt(() -> at(new int[2], 2));
        attempt(() -> at(new int[2], -1));
        attempt(() -> at(null, 0));
        attempt(() -> readThrough(null));
        attempt(() -> System.out.println(new int[zero() - 1].length));
        attempt(() -> System.out.println(new int[0][zero() - 2].length));
        attempt(() -> System.out.println((Integer) text));
        attempt(() -> System.out.println((ThrownByVmTest) text));
        attempt(() -> numbers[0] = text);
        attempt(() -> { throw null; });
        attempt(() -> { synchronized (numbers[0]) { zero(); } });
        attempt(text::notify);
        attempt(() -> System.arraycopy(numbers, 1, numbers, 0, 1));
        attempt(() -> System.arraycopy(new int[1], 0, new long[1], 0, 1));
        attempt(ThrownByVmTest::failLocked);
        System.out.println(Thread.holdsLock(ThrownByVmTest.class));
        attempt(ThrownByVmTest::suppress);
        for (int i = 0; i < 2; i++) {
            try {
                recurse(0);
            } catch (StackOverflowError e) {
                System.out.println(e + " " + e.getStackTrace().length + " " + e.getStackTrace()[1]);
            }
        }
    }
}
