/** Does nothing. Other targets end with {@link #ready}. */
public class Idle {
    public static void main(String[] args) throws InterruptedException {
        ready();
    }

    /** Tells the test that it may begin, and sleeps until it is killed. */
    static void ready() throws InterruptedException {
        System.out.println("ready " + System.getProperty("java.vm.name"));
        Thread.sleep(Long.MAX_VALUE);
    }
}
