// flags: -XX:+IgnoreUnrecognizedVMOptions -XX:HotMethodThreshold=20 -Xss256k
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;

/** What must stay true after a method has been translated again with a profile. */
public class TranslationTest {
    static class Base {
        int value() {
            return 1;
        }
    }

    static final MutableCallSite SITE = new MutableCallSite(MethodType.methodType(int.class));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();
    static volatile boolean stop;
    static int sink;
    static Object moved;

    static int sum(Base base) {
        int sum = 0;
        for (int i = 0; i < 1000; i++)
            sum += base.value();
        return sum;
    }

    static void aLaterSubclassIsCalled() {
        System.out.println(sum(new Base()) + " " + sum(new Base() {
            int value() {
                return 2;
            }
        }));
    }

    static void aCallSiteCanChange() throws Throwable {
        int sum = 0;
        for (int i = 0; i < 3000; i++) {
            if (i % 1000 == 0)
                SITE.setTarget(MethodHandles.constant(int.class, i));
            sum += (int) INVOKER.invokeExact();
        }
        System.out.println(sum);
    }

    static int inner(int[] array, int index) {
        return array[index];
    }

    static int outer(int[] array, int index) {
        return inner(array, index) + 1;
    }

    static void inlinedCallsAreInTheTrace() {
        int[] array = new int[1000];
        try {
            for (int i = 0;; i++)
                sink += outer(array, i);
        } catch (ArrayIndexOutOfBoundsException thrown) {
            System.out.println(Arrays.toString(thrown.getStackTrace()));
        }
    }

    static void aTightLoopStopsForTheCollector() throws InterruptedException {
        AtomicInteger started = new AtomicInteger();
        Thread spinner = new Thread(() -> {
            started.set(1);
            while (!stop) {
            }
        });
        spinner.start();
        while (started.get() == 0)
            Thread.yield();
        System.gc();
        stop = true;
        spinner.join();
        System.out.println("stopped");
    }

    static void dropArgument(Object argument) {
        WeakReference<Object> weak = new WeakReference<>(argument);
        argument = null;
        System.gc();
        System.out.println("the caller keeps no argument: " + (weak.get() == null));
    }

    static void overflowWhileLocking(ReentrantLock lock) {
        try {
            overflowWhileLocking(lock);
        } catch (StackOverflowError deepest) {
            sink += lock.tryLock() ? 1 : 0;
        }
    }

    static void anOverflowLeavesNoLockOwnerless() {
        ReentrantLock warm = new ReentrantLock(), lock = new ReentrantLock();
        warm.tryLock();
        overflowWhileLocking(lock);
        System.out.println("locked by us: " + (lock.isLocked() == lock.isHeldByCurrentThread()));
    }

    static long collect() {
        System.gc();
        return 1;
    }

    static void show(Object object, long number) {
        System.out.println((object == moved) + " " + number);
    }

    /** The long takes the slots of both earlier locals, while the object is still on the operand stack. */
    static void anOperandOutlivesItsLocal(int key) {
        show(switch (key) {
            default -> {
                int first = 0;
                Object second = moved = new Object();
                yield second;
            }
        }, switch (key) {
            default -> {
                long both = key;
                yield both + collect();
            }
        });
    }

    interface Sized {
        int size();
    }

    interface Named extends Sized {}

    static int sizeOf(Named named) {
        return named.size();
    }

    /** An explicit cast to an interface checks nothing, like the verifier. */
    static void aCallChecksTheInterfaceThatItNames() throws Throwable {
        MethodHandle sizeOf = MethodHandles.explicitCastArguments(
                MethodHandles.lookup().findStatic(TranslationTest.class, "sizeOf", MethodType.methodType(int.class, Named.class)),
                MethodType.methodType(int.class, Object.class));
        Named named = () -> 1;
        Sized onlySized = () -> 2;
        int refused = 0;
        for (int i = 0; i < 200; i++) {
            try {
                sink += (int) sizeOf.invokeExact((Object) (i % 10 == 0 ? onlySized : named));
            } catch (IncompatibleClassChangeError e) {
                refused++;
            }
        }
        System.out.println("refused " + refused);
    }

    public static void main(String[] args) throws Throwable {
        aLaterSubclassIsCalled();
        aCallSiteCanChange();
        inlinedCallsAreInTheTrace();
        aTightLoopStopsForTheCollector();
        dropArgument(new Object());
        anOverflowLeavesNoLockOwnerless();
        anOperandOutlivesItsLocal(args.length);
        aCallChecksTheInterfaceThatItNames();
        System.out.println(Arrays.toString(new long[] { 1, -2, 1L << 40, 0, 5, sum(new Base()), 7 }) + Arrays.toString(new char[] { 'a', 'b', '\u00e9', 'd' })
                + Arrays.toString(new boolean[] { true, false, true, true }) + Arrays.toString(new float[] { 0, 1, 2, 2.5f, -0f }));
    }
}
