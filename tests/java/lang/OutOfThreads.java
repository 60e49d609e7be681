import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;

/** Starts threads with large stacks until the system refuses one, and then shows that the VM has recovered. */
public class OutOfThreads {
    static Thread start(Runnable action) {
        Thread thread = new Thread(null, action, "large", 128 << 20);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws InterruptedException {
        Semaphore end = new Semaphore(0);
        List<Thread> threads = new ArrayList<>();
        try {
            while (threads.size() < 100)
                threads.add(start(end::acquireUninterruptibly));
        } catch (OutOfMemoryError e) {
            System.out.println(e);
        }
        end.release(threads.size());
        for (Thread thread : threads)
            thread.join();
        start(() -> System.out.println("threads: " + Thread.activeCount())).join();
    }
}
