import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** No wake-up is lost among timeouts, interrupts and collections. A lost one hangs the test. */
public class ContentionTest {
    static final int PAIRS = 8, ITEMS = Integer.getInteger("items", 400);

    interface Put {
        void put(int item) throws InterruptedException;
    }

    interface Take {
        /** A timeout of 0 is none. Gives null when the time is up. */
        Integer take(long millis) throws InterruptedException;
    }

    /** It wakes one thread for each item, so an interrupt or a timeout must not swallow a notification. */
    static class Counter {
        private int available;

        synchronized void release(int item) {
            available++;
            notify();
        }

        synchronized Integer acquire(long millis) throws InterruptedException {
            while (available == 0)
                wait(millis);
            available--;
            return 1;
        }
    }

    static class Slot {
        private Integer item;

        synchronized void put(int next) throws InterruptedException {
            while (item != null)
                wait();
            item = next;
            notifyAll();
        }

        synchronized Integer take(long millis) throws InterruptedException {
            while (item == null)
                wait(millis);
            Integer taken = item;
            item = null;
            notifyAll();
            return taken;
        }
    }

    static void consume(Take take, long millis, AtomicLong sum) {
        for (int taken = 0; taken < ITEMS;) {
            try {
                Integer item = take.take(millis);
                if (item != null) {
                    sum.addAndGet(item);
                    taken++;
                }
            } catch (InterruptedException expected) {
                continue;
            }
        }
    }

    static void exchange(String name, Put put, Take take) throws InterruptedException {
        AtomicLong sum = new AtomicLong();
        List<Thread> threads = new ArrayList<>();
        for (int pair = 0; pair < PAIRS; pair++) {
            long millis = pair % 2;
            Thread consumer = MonitorsTest.start(() -> consume(take, millis, sum));
            threads.add(consumer);
            threads.add(MonitorsTest.start(() -> {
                for (int item = 0; item < ITEMS; item++) {
                    if (item % 7 == 0)
                        consumer.interrupt();
                    put.put(item);
                }
            }));
        }
        System.gc();
        for (Thread thread : threads)
            thread.join();
        System.out.println(name + " " + sum);
    }

    public static void main(String[] args) throws InterruptedException {
        Counter counter = new Counter();
        exchange("notify", counter::release, counter::acquire);
        Slot slot = new Slot();
        exchange("notifyAll", slot::put, slot::take);
        for (BlockingQueue<Integer> queue : List.<BlockingQueue<Integer>>of(
                 new ArrayBlockingQueue<>(2, true), new LinkedBlockingQueue<>(2), new SynchronousQueue<>(),
                 new LinkedTransferQueue<>()))
            exchange(queue.getClass().getSimpleName(), queue::put,
                     millis -> millis == 0 ? queue.take() : queue.poll(millis, TimeUnit.MILLISECONDS));
    }
}
