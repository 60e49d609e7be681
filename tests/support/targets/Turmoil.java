import java.io.File;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Allocates, collects, compiles, contends, and starts threads and loads classes without end. It always keeps
 * 5,000 Markers, and prints a line if any result is wrong. It deletes a file named "check" once every
 * worker has done another round.
 */
public class Turmoil {
    static class Marker {}

    static final Marker[] markers = new Marker[5_000];
    static final Object lock = new Object();
    static final AtomicLong[] rounds = {new AtomicLong(), new AtomicLong(), new AtomicLong()};

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < markers.length; i++) markers[i] = new Marker();
        work(0, "mapper", Turmoil::fillMap);
        work(1, "thrower", Turmoil::catchNulls);
        work(2, "spawner", Turmoil::spawn);
        awaitRounds();
        System.out.println("ready " + System.getProperty("java.vm.name"));
        for (File request = new File("check"); ; Thread.sleep(20)) {
            if (!request.exists()) continue;
            awaitRounds();
            request.delete();
        }
    }

    static void work(int index, String name, Runnable round) {
        Tangle.start(name, () -> {
            for (; ; rounds[index].incrementAndGet()) round.run();
        });
    }

    static void awaitRounds() throws InterruptedException {
        for (AtomicLong counter : rounds) {
            for (long before = counter.get(); counter.get() < before + 2; ) Thread.sleep(1);
        }
    }

    static void fillMap() {
        Map<String, int[]> map = new HashMap<>();
        for (int i = 0; i < 5_000; i++) map.put("key" + i, new int[] {i});
        long sum = 0;
        synchronized (lock) {
            for (int[] value : map.values()) sum += value[0];
        }
        if (sum != 5_000L * 4_999 / 2) System.out.println("wrong sum " + sum);
    }

    /** Null checks are signals, which a tracer must pass on. */
    static void catchNulls() {
        int caught = 0;
        for (int i = 0; i < 1_000; i++) {
            try {
                synchronized (lock) {
                    (i % 100 == 0 ? null : markers[i]).toString();
                }
            } catch (NullPointerException e) {
                caught++;
            }
        }
        if (caught != 10) System.out.println("wrong count " + caught);
        LockSupport.parkNanos(2_000_000);
    }

    static void spawn() {
        try {
            Tangle.start("brief", () -> {
                ClassLoader loader = new URLClassLoader(new URL[0]);
                Proxy.newProxyInstance(loader, new Class<?>[] {Runnable.class}, (proxy, method, arguments) -> null);
            }).join();
            Thread.sleep(10);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
