import java.util.Map;
import java.util.TreeMap;

/** One short-lived thread after another, each of which allocates and calls into the class library. */
public class Churn {
    static volatile Object result;

    public static void main(String[] args) throws InterruptedException {
        Tangle.start("starter", () -> {
            try {
                for (int number = 0; ; number++) Tangle.start("job-" + number, Churn::work).join();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        });
        Idle.ready();
    }

    static void work() {
        for (long end = System.nanoTime() + 400_000_000; System.nanoTime() < end; ) {
            Map<String, Integer> words = new TreeMap<>();
            for (int i = 0; i < 100; i++) words.merge(String.format("%x", i % 37), 1, Integer::sum);
            result = words.toString();
        }
    }
}
