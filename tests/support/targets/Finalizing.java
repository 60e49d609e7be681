import java.util.concurrent.CountDownLatch;

/** Has a finalizer that never returns, and 9 more objects that wait for theirs. */
public class Finalizing {
    static final CountDownLatch stuck = new CountDownLatch(1);

    public static void main(String[] args) throws InterruptedException {
        new Finalizing();
        System.gc();
        stuck.await();
        for (int i = 0; i < 9; i++) new Finalizing();
        System.gc();
        Idle.ready();
    }

    @Override
    protected void finalize() {
        stuck.countDown();
        Tangle.parkForever();
    }
}
