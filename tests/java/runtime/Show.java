import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;

/** Prints what a piece of code gives or throws, for comparison with HotSpot. */
final class Show {
    interface Action {
        void run() throws Throwable;
    }

    static void value(String label, Callable<?> code) {
        try {
            String text = Arrays.deepToString(new Object[] { code.call() });
            System.out.println(label + ": " + text.substring(1, text.length() - 1));
        } catch (Throwable thrown) {
            Throwable cause = thrown.getCause();
            System.out.println(label + " threw " + thrown + (cause == null ? "" : " from " + cause));
        }
    }

    static void effect(String label, Action code) {
        try {
            code.run();
            System.out.println(label + ": done");
        } catch (Throwable thrown) {
            System.out.println(label + " threw " + thrown);
        }
    }

    static void await(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean())
            Thread.sleep(2);
    }
}
