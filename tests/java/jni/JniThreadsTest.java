import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Threads that native code attaches, and critical regions while other threads collect. */
// flags: -Xmx32m
public class JniThreadsTest {
    static final Object lock = new Object();
    static final AtomicLong calls = new AtomicLong();
    static Thread attached;
    static volatile Object garbage;

    static native String runAttached(String name, ThreadGroup group, boolean daemon, int threads);
    static native int detachFromJava();
    static native void addUnderCritical(int[] from, int[] to);

    /** The attached thread has entered `lock`, and never leaves it by itself. */
    static void fromNative() {
        attached = Thread.currentThread();
        calls.addAndGet(new StringBuilder("x").append(attached.getStackTrace().length).length());
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("jni_threads");
        ThreadGroup group = new ThreadGroup("natives") {
            @Override public void uncaughtException(Thread thread, Throwable thrown) {
                System.out.println("uncaught in " + thread.getName() + ": " + thrown);
            }
        };
        Show.value("named", () -> runAttached("worker", group, false, 1));
        Show.value("thread", () -> List.of(attached.getName(), attached.isDaemon(), attached.getState()));
        Show.value("daemon", () -> runAttached(null, null, true, 1));
        Show.value("thread", () -> List.of(attached.getName(), attached.isDaemon(), attached.isAlive()));
        runAttached("one of many", null, true, 40);
        synchronized (lock) {
            Show.value("calls", () -> calls);
        }
        Show.value("detach with Java frames", () -> detachFromJava());

        AtomicBoolean done = new AtomicBoolean();
        Thread collector = new Thread(() -> {
            while (!done.get())
                garbage = new byte[200_000];
        });
        collector.start();
        long sum = 0;
        for (int round = 0; round < 300; round++) {
            int[] from = new int[20_000], to = new int[from.length];
            Arrays.fill(from, round);
            addUnderCritical(from, to);
            sum += to[0] + to[to.length / 2] + to[to.length - 1];
        }
        done.set(true);
        System.out.println("critical: " + sum);
    }
}
