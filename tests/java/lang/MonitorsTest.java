import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Threads in parallel: mutual exclusion, wait and notify, interrupts, and the state of a waiting thread. */
public class MonitorsTest {
    interface Action {
        void run() throws InterruptedException;
    }

    static final Object monitor = new Object();
    static final ReentrantLock lock = new ReentrantLock();
    static int underMonitor, underLock, turn;

    static Thread start(Action action) {
        Thread thread = new Thread(() -> {
            try {
                action.run();
            } catch (InterruptedException e) {
                System.out.println(e + ", flag " + Thread.currentThread().isInterrupted());
            }
        });
        thread.start();
        return thread;
    }

    static void awaitState(Thread thread, Thread.State state) {
        while (thread.getState() != state)
            Thread.yield();
    }

    static void interruptIn(Thread.State state, Action action) throws InterruptedException {
        Thread thread = start(action);
        awaitState(thread, state);
        thread.interrupt();
        thread.join();
    }

    static void count(int seat) throws InterruptedException {
        for (int i = 0; i < 20_000; i++) {
            synchronized (monitor) {
                synchronized (monitor) {
                    underMonitor += new int[i % 3].length;
                }
                if (i % 200 == 0) {
                    while (turn % 4 != seat)
                        monitor.wait();
                    turn++;
                    monitor.notifyAll();
                }
            }
            lock.lock();
            underLock++;
            lock.unlock();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        int hash = monitor.hashCode();
        List<Thread> threads = new ArrayList<>();
        for (int seat : new int[] {0, 1, 2, 3})
            threads.add(start(() -> count(seat)));
        for (Thread thread : threads)
            thread.join();
        System.out.println(underMonitor + " " + underLock + " " + turn + " " + (hash == monitor.hashCode()));

        interruptIn(Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        interruptIn(Thread.State.WAITING, () -> { synchronized (monitor) { monitor.wait(); } });
        interruptIn(Thread.State.WAITING, new CountDownLatch(1)::await);
        interruptIn(Thread.State.WAITING, new SynchronousQueue<>()::take);

        Thread blocked;
        synchronized (monitor) {
            blocked = start(() -> { synchronized (monitor) { System.out.println("entered"); } });
            awaitState(blocked, Thread.State.BLOCKED);
            System.out.println("leaving");
        }
        blocked.join();
        LockSupport.unpark(Thread.currentThread());
        LockSupport.park();
        System.out.println(blocked.getState());
    }
}
