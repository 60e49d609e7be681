import java.util.concurrent.Phaser;

/** Two threads, each initializing a class that needs the other's. Both look RUNNABLE for ever. */
public class Initializers {
    static final Phaser BOTH = new Phaser(2);

    static class Hen {
        static {
            BOTH.arriveAndAwaitAdvance();
            new Egg();
        }
    }

    static class Egg {
        static {
            BOTH.arriveAndAwaitAdvance();
            new Hen();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Tangle.start("hen", () -> new Hen());
        Tangle.start("egg", () -> new Egg());
        Idle.ready();
    }
}
