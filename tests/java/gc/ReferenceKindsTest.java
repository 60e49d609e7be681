// flags: -Xmx32m
// long-stress: 1
import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.WeakHashMap;
import java.util.concurrent.Semaphore;

public class ReferenceKindsTest {
    static final Semaphore finalized = new Semaphore(0);
    static Object kept;
    static Phoenix risen;

    static class Phoenix {
        final int[] payload = {4, 2};

        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            risen = this;
            finalized.release();
        }
    }

    static void weak() throws InterruptedException {
        var queue = new ReferenceQueue<Object>();
        kept = new Object();
        var reference = new WeakReference<>(kept, queue);
        System.gc();
        System.out.println("weak, held: " + reference.refersTo(kept) + " " + queue.poll());
        kept = null;
        System.gc();
        System.out.println("weak, dropped: " + reference.get() + " " + (queue.remove() == reference));
    }

    static void clearedByHandIsNotQueued() throws InterruptedException {
        var queue = new ReferenceQueue<Object>();
        kept = new Object();
        var cleared = new WeakReference<>(kept, queue);
        var witness = new WeakReference<>(kept, queue);
        cleared.clear();
        kept = null;
        System.gc();
        System.out.println("cleared by hand: " + (queue.remove() == witness) + " " + queue.poll());
        Reference.reachabilityFence(cleared);
    }

    static void soft() {
        var soft = new SoftReference<>(new byte[12 << 20]);
        var weak = new WeakReference<>(soft.get());
        System.gc();
        System.out.println("soft, with room: " + (soft.get() != null) + " " + (weak.get() != null));
        kept = new byte[16 << 20];
        System.out.println("soft, without: " + soft.get() + " " + weak.get());
        kept = null;
    }

    static void softCacheNeverOverflows() {
        List<SoftReference<byte[]>> cache = new ArrayList<>();
        for (int i = 0; i < 400; i++)
            cache.add(new SoftReference<>(new byte[256 << 10]));
        System.out.println("soft cache: " + cache.get(0).get() + " " + cache.get(399).get().length);
    }

    static void resurrection() throws InterruptedException {
        var queue = new ReferenceQueue<Object>();
        kept = new Phoenix();
        var weak = new WeakReference<>(kept);
        var phantom = new PhantomReference<>(kept, queue);
        kept = null;
        System.gc();
        finalized.acquire();
        System.gc();
        System.out.println("risen: " + risen.payload[1] + " " + weak.get() + " " + phantom.refersTo(risen));
        risen = null;
        Reference<?> queued;
        do
            System.gc();
        while ((queued = queue.remove(10)) == null);
        System.out.println("dead again: " + (queued == phantom) + " " + phantom.refersTo(null) + " " + risen);
    }

    static void cleaner() throws InterruptedException {
        var cleaned = new Semaphore(0);
        var cleaner = Cleaner.create();
        for (int i = 0; i < 1000; i++)
            cleaner.register(new Object(), cleaned::release);
        System.gc();
        cleaned.acquire(1000);
        System.out.println("cleaned, and no more: " + cleaned.availablePermits());
    }

    static void weakKeys() {
        var map = new WeakHashMap<Object, Integer>();
        var keys = new ArrayList<Object>();
        for (int i = 0; i < 5000; i++) {
            Object key = new Object();
            map.put(key, i);
            if (i % 50 == 0)
                keys.add(key);
        }
        System.gc();
        while (map.size() > keys.size())
            Thread.yield();
        System.out.println("weak keys: " + map.size() + " " + map.get(keys.get(99)));
    }

    public static void main(String[] args) throws InterruptedException {
        weak();
        clearedByHandIsNotQueued();
        soft();
        softCacheNeverOverflows();
        resurrection();
        cleaner();
        weakKeys();
    }
}
