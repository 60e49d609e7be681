// flags: -Xmx16m -XX:MaxDirectMemorySize=4m
// stress: 4999
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Each error has HotSpot's message, and the program goes on after it. */
public class MemoryErrorsTest {
    static final List<Object> hoard = new ArrayList<>();
    static Object[] chain;

    static void attempt(String what, Runnable action) {
        try {
            action.run();
            System.out.println(what + ": fine");
        } catch (OutOfMemoryError e) {
            chain = null;
            hoard.clear();
            System.out.println(what + ": " + e.getMessage().replaceAll("allocated: \\d+", "allocated: N"));
        }
    }

    static void fillWithSmallObjects() {
        while (true) {
            Object[] link = new Object[60];
            link[0] = chain;
            chain = link;
        }
    }

    static void theWholeHeapIsUsable() {
        Runtime runtime = Runtime.getRuntime();
        long max = runtime.maxMemory(), total = runtime.totalMemory(), free = runtime.freeMemory();
        try {
            fillWithSmallObjects();
        } catch (OutOfMemoryError e) {
            total = runtime.totalMemory();
            free = runtime.freeMemory();
            chain = null;
        }
        System.out.println("used nearly all: " + (total - free > max / 100 * 99));
    }

    public static void main(String[] args) {
        theWholeHeapIsUsable();
        for (int round = 0; round < 3; round++)
            attempt("small objects", MemoryErrorsTest::fillWithSmallObjects);
        attempt("large objects", () -> {
            while (true)
                hoard.add(new long[100_000]);
        });
        attempt("one huge array", () -> hoard.add(new long[Integer.MAX_VALUE - 8]));
        attempt("longest array", () -> hoard.add(new byte[Integer.MAX_VALUE]));
        attempt("many dimensions", () -> hoard.add(new int[3000][3000]));
        attempt("half the heap", () -> hoard.add(new byte[8 << 20]));
        attempt("direct, kept", () -> {
            while (true)
                hoard.add(ByteBuffer.allocateDirect(1 << 20));
        });
        attempt("direct, dropped", () -> {
            for (int i = 0; i < 20; i++)
                ByteBuffer.allocateDirect(1 << 20);
        });
    }
}
