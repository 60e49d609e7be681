// stress: off
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** 5,000 threads are alive at once, keep their objects through a collection, and all wake from one notifyAll. */
public class ManyThreadsTest {
    static final Object gate = new Object();
    static final AtomicInteger intact = new AtomicInteger();
    static boolean open;

    static void await(int number) throws InterruptedException {
        String mine = Integer.toString(number);
        synchronized (gate) {
            while (!open)
                gate.wait();
        }
        if (Integer.parseInt(mine) == number)
            intact.incrementAndGet();
    }

    public static void main(String[] args) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 5000; i++) {
            int number = i;
            threads.add(MonitorsTest.start(() -> await(number)));
        }
        for (Thread thread : threads)
            MonitorsTest.awaitState(thread, Thread.State.WAITING);
        System.gc();
        System.out.println(Thread.activeCount() + " " + Thread.getAllStackTraces().keySet().containsAll(threads));
        synchronized (gate) {
            open = true;
            gate.notifyAll();
        }
        for (Thread thread : threads)
            thread.join();
        System.out.println(intact + " " + Thread.activeCount());
    }
}
