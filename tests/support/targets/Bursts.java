/** One thread that works for a few milliseconds at a time, and sleeps in between. */
public class Bursts {
    static int state = 1;

    public static void main(String[] args) throws InterruptedException {
        Tangle.start("burster", Bursts::work);
        Idle.ready();
    }

    static void work() {
        try {
            for (; ; Thread.sleep(30)) {
                for (long end = System.nanoTime() + 3_000_000; System.nanoTime() < end; ) state = Split.ten(state, 2_000);
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
