import java.util.concurrent.CountDownLatch;

/** The finalizer thread is stuck in one object, and four more wait behind it. */
public class Unfinalized {
    static final CountDownLatch stuck = new CountDownLatch(1);

    @Override
    protected void finalize() {
        stuck.countDown();
        Tangle.parkForever();
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < 5; i++) new Unfinalized();
        System.gc();
        stuck.await();
        Idle.ready();
    }
}
