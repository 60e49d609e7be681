import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Three deadlocks (monitors, locks, one of each), two holders with a queue each, and threads in other states. */
public class Tangle {
    static class Account {}

    public static void main(String[] args) throws InterruptedException {
        deadlock("monitor", new Account(), new Account());
        deadlock("lock", new ReentrantLock(), new ReentrantLock());
        deadlock("mixed", new Account(), new ReentrantLock());
        queue("teller", new Account(), 5);
        queue("clerk", new ReentrantLock(), 3);
        awaitState(start("waiter", Tangle::waitOnClass), Thread.State.WAITING);
        Idle.ready();
    }

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void awaitState(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    static void awaitQueued(Thread thread, Object lock) throws InterruptedException {
        if (lock instanceof ReentrantLock) {
            while (!((ReentrantLock) lock).hasQueuedThread(thread)) Thread.sleep(1);
            awaitState(thread, Thread.State.WAITING);
        } else {
            awaitState(thread, Thread.State.BLOCKED);
        }
    }

    static void holding(Object lock, Runnable body) {
        if (lock instanceof ReentrantLock) {
            ((ReentrantLock) lock).lock();
            body.run();
        } else {
            synchronized (lock) {
                body.run();
            }
        }
    }

    static void deadlock(String name, Object first, Object second) throws InterruptedException {
        CountDownLatch both = new CountDownLatch(2);
        Thread a = start(name + "-a", () -> cross(first, second, both));
        Thread b = start(name + "-b", () -> cross(second, first, both));
        awaitQueued(a, second);
        awaitQueued(b, first);
    }

    static void cross(Object held, Object wanted, CountDownLatch both) {
        holding(held, () -> {
            both.countDown();
            while (both.getCount() > 0) Thread.yield();
            holding(wanted, () -> {});
        });
    }

    static void queue(String name, Object lock, int length) throws InterruptedException {
        awaitState(start(name, () -> holding(lock, Tangle::parkForever)), Thread.State.WAITING);
        for (int i = 0; i < length; i++) awaitQueued(start(name + "-queue-" + i, () -> holding(lock, () -> {})), lock);
    }

    static void parkForever() {
        while (true) LockSupport.park();
    }

    static synchronized void waitOnClass() {
        try {
            while (true) Tangle.class.wait();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
