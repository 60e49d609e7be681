// flags: -XX:+IgnoreUnrecognizedVMOptions -XX:HotMethodThreshold=20
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Thread.stop and Thread.suspend, wherever they find a thread, leave its monitors usable. */
@SuppressWarnings({"deprecation", "removal"})
public class StopAndSuspendTest {
    static final Object monitor = new Object();
    static volatile long progress;
    static volatile String ending;
    static boolean released;

    static Thread start(MonitorsTest.Action action) {
        Thread thread = new Thread(() -> {
            try {
                action.run();
            } catch (Throwable e) {
                ending = e + ", holds the monitor: " + Thread.holdsLock(monitor);
            }
        });
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static Thread startUntil(Thread.State state, MonitorsTest.Action action) {
        Thread thread = start(action);
        MonitorsTest.awaitState(thread, state);
        return thread;
    }

    static void awaitProgress() {
        for (long goal = progress + 2000; progress < goal;)
            Thread.yield();
    }

    static void join(Thread thread) throws InterruptedException {
        thread.join(60_000);
        if (thread.isAlive())
            throw new AssertionError("stuck at " + List.of(thread.getStackTrace()));
    }

    static void stop(Thread thread) throws InterruptedException {
        thread.stop();
        join(thread);
        System.out.println(ending);
    }

    static void spin() {
        for (;;)
            progress++;
    }

    static void lockInALoop() {
        for (;;) {
            synchronized (monitor) {
                progress++;
            }
        }
    }

    static void loopInALock() {
        synchronized (monitor) {
            for (;;)
                progress++;
        }
    }

    static void waitForRelease() throws InterruptedException {
        synchronized (monitor) {
            while (!released)
                monitor.wait();
        }
    }

    static void stopsEverywhere() throws InterruptedException {
        for (MonitorsTest.Action loop : List.<MonitorsTest.Action>of(
                 StopAndSuspendTest::spin, StopAndSuspendTest::lockInALoop, StopAndSuspendTest::loopInALock)) {
            Thread thread = start(loop);
            awaitProgress();
            stop(thread);
        }
        stop(startUntil(Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE)));
        stop(startUntil(Thread.State.WAITING, StopAndSuspendTest::waitForRelease));
        stop(startUntil(Thread.State.WAITING, () -> {
            for (;;)
                LockSupport.park();
        }));
    }

    static void aSuspendedThreadStandsStill() throws InterruptedException {
        Thread thread = start(StopAndSuspendTest::spin);
        awaitProgress();
        thread.suspend();
        long before = progress;
        System.gc();
        System.out.println("moved by " + (progress - before));
        thread.resume();
        awaitProgress();
        thread.suspend();
        stop(thread);
    }

    /** Several are suspended, since the order in which threads get a monitor is open. */
    static void suspendedThreadsLetOthersPass(Thread.State state) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        released = state == Thread.State.BLOCKED;
        synchronized (released ? monitor : new Object()) {
            for (int i = 0; i < 3; i++)
                threads.add(startUntil(state, StopAndSuspendTest::waitForRelease));
            threads.get(0).suspend();
            threads.get(2).suspend();
        }
        synchronized (monitor) {
            released = true;
            monitor.notifyAll();
        }
        join(threads.get(1));
        System.out.println(state + ": alive " + threads.stream().map(Thread::isAlive).toList());
        threads.forEach(Thread::resume);
        for (Thread thread : threads)
            join(thread);
    }

    public static void main(String[] args) throws InterruptedException {
        stopsEverywhere();
        aSuspendedThreadStandsStill();
        // On HotSpot a suspended thread can hold up the others that a notifyAll woke, so WAITING is for our VM alone.
        suspendedThreadsLetOthersPass(Thread.State.valueOf(System.getProperty("state", "BLOCKED")));
    }
}
