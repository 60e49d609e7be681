// status: 1

/** An exception that leaves main reaches the handler, other threads finish, and the hooks run. */
public class UncaughtTest {
    public static void main(String[] args) {
        System.setErr(System.out);
        Thread main = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        new Thread(() -> {
            try {
                main.join();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            System.out.println("main is " + main.getState());
        }).start();
        try {
            fail(3);
        } catch (ArithmeticException e) {
            throw new IllegalStateException("outer", e);
        }
    }

    static int fail(int depth) {
        return depth == 0 ? 1 / depth : fail(depth - 1) + 1;
    }
}
