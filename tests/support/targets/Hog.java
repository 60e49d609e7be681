import java.util.concurrent.locks.LockSupport;

/** A thread that spins inside a monitor, one that waits for the monitor, and one that is woken all the time. */
public class Hog {
    public static void main(String[] args) throws InterruptedException {
        Object lock = new Object();
        Tangle.start("hog", () -> Tangle.holding(lock, Hot::spin));
        while (Hot.turns == 0) Thread.sleep(1);
        Tangle.awaitQueued(Tangle.start("starved", () -> Tangle.holding(lock, () -> {})), lock);
        Thread restless = Tangle.start("restless", Tangle::parkForever);
        Tangle.start("waker", () -> {
            for (; ; LockSupport.parkNanos(20_000_000)) LockSupport.unpark(restless);
        });
        Idle.ready();
    }
}
