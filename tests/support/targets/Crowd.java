/** As many parked threads as the argument says. */
public class Crowd {
    public static void main(String[] args) throws InterruptedException {
        Thread[] threads = new Thread[Integer.parseInt(args[0])];
        for (int i = 0; i < threads.length; i++) threads[i] = Tangle.start("worker-" + i, Tangle::parkForever);
        for (Thread thread : threads) Tangle.awaitState(thread, Thread.State.WAITING);
        Idle.ready();
    }
}
