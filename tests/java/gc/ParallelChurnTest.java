// flags: -XX:+UseParallelGC -XX:ParallelGCThreads=4 -Xmx48m -Xmn4m
// stress: 19997
// long-stress: 499
import java.util.Random;
import java.util.TreeMap;

/** Threads change old trees while they hold locks and hashes in objects that keep moving. */
public class ParallelChurnTest {
    record Value(int[] numbers, int identity) {}

    static long churn(int seed) {
        Random random = new Random(seed);
        TreeMap<Integer, Value> tree = new TreeMap<>();
        long sum = 0;
        for (int i = 0; i < 40_000; i++) {
            int[] numbers = new int[1 + random.nextInt(i % 5000 == 0 ? 100_000 : 100)];
            numbers[numbers.length - 1] = i;
            synchronized (numbers) {
                Value old = tree.put(random.nextInt(8000), new Value(numbers, numbers.hashCode()));
                if (old != null && old.numbers.hashCode() == old.identity)
                    sum = sum * 31 + old.numbers[old.numbers.length - 1];
            }
            if (i % 15_000 == seed)
                System.gc();
        }
        return sum;
    }

    public static void main(String[] args) throws InterruptedException {
        long[] sums = new long[4];
        Thread[] threads = new Thread[sums.length];
        for (int i = 0; i < threads.length; i++) {
            int seed = i;
            threads[i] = new Thread(() -> sums[seed] = churn(seed));
            threads[i].start();
        }
        for (int i = 0; i < threads.length; i++) {
            threads[i].join();
            System.out.println(sums[i]);
        }
    }
}
