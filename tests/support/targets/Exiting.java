/** Is ready in a shutdown hook that never ends. */
public class Exiting {
    public static void main(String[] args) {
        Runtime.getRuntime().addShutdownHook(new Thread(Exiting::linger, "slow-hook"));
        System.exit(0);
    }

    static void linger() {
        try {
            Idle.ready();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
