import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Four threads share a monitor, an atomic, a map and a queue. */
public class Locks {
    static final int THREADS = 4, STEPS = 200_000;
    static final AtomicLong atomic = new AtomicLong();
    static final Map<Integer, Integer> counts = new ConcurrentHashMap<>();
    static final BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(1024);
    static long guarded;

    static synchronized void add(int amount) {
        guarded += amount;
    }

    static void work() {
        try {
            for (int i = 0; i < STEPS; i++) {
                add(i);
                atomic.addAndGet(i);
                counts.merge(i & 1023, 1, Integer::sum);
                if (i % 4 == 0)
                    queue.put(i);
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread[] workers = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++)
            (workers[i] = new Thread(Locks::work)).start();
        long taken = 0;
        for (int i = 0; i < THREADS * STEPS / 4; i++)
            taken += queue.take();
        for (Thread worker : workers)
            worker.join();
        System.out.println(guarded + " " + atomic + " " + counts.hashCode() + " " + taken);
    }
}
