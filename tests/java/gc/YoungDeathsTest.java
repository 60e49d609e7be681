// flags: -Xms64m -Xmx64m -Xmn8m -XX:SurvivorRatio=2
// stress: off
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.Semaphore;

/** What dies young needs no full collection to be noticed. */
public class YoungDeathsTest {
    static final Semaphore finalized = new Semaphore(0);
    static Object garbage;

    static class Mortal {
        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            finalized.release();
        }
    }

    static long count(String collector) {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
            .filter(bean -> bean.getName().equals(collector))
            .mapToLong(GarbageCollectorMXBean::getCollectionCount)
            .findAny()
            .getAsLong();
    }

    static void collectYoung() {
        for (long before = count("Copy"); count("Copy") == before;)
            garbage = new byte[64 << 10];
    }

    public static void main(String[] args) throws InterruptedException {
        collectYoung();
        var queue = new ReferenceQueue<Object>();
        var weak = new WeakReference<>(new Object());
        var phantom = new PhantomReference<>(new Object(), queue);
        var interned = new WeakReference<>(String.valueOf(1234567).intern());
        String survivor = String.valueOf(7654321).intern();
        new Mortal();
        collectYoung();
        finalized.acquire();
        System.out.println(weak.get() + " " + (queue.remove() == phantom) + " " + interned.get());
        String again = String.valueOf(1234567);
        System.out.println((again.intern() == again) + " " + (String.valueOf(7654321).intern() == survivor));
        System.out.println("full collections: " + count("MarkSweepCompact"));
    }
}
