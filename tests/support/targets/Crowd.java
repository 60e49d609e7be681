import java.util.concurrent.locks.LockSupport;

/** As many parked threads as the argument says. With a second argument, each is woken twice a second. */
public class Crowd {
    public static void main(String[] args) throws InterruptedException {
        Thread[] threads = new Thread[Integer.parseInt(args[0])];
        for (int i = 0; i < threads.length; i++) threads[i] = Tangle.start("worker-" + i, Tangle::parkForever);
        for (Thread thread : threads) Tangle.awaitState(thread, Thread.State.WAITING);
        if (args.length > 1) Tangle.start("stirrer", () -> stir(threads));
        Idle.ready();
    }

    static void stir(Thread[] threads) {
        for (; ; LockSupport.parkNanos(500_000_000)) for (Thread thread : threads) LockSupport.unpark(thread);
    }
}
