import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/**
 * One thread that spends 70, 20 and 10 % of its time in three methods, which are small enough to be inlined.
 * With the argument "report", prints ten times a second the time, the thread's turns so far and its schedstat.
 */
public class Split {
    static volatile long turns;
    static volatile Path schedstat;
    static int unit = 2_000;
    static int state = 1;

    public static void main(String[] args) throws InterruptedException, IOException {
        Tangle.start("splitter", Split::work);
        while (turns < 10_000) Thread.sleep(10);
        if (args.length == 0) Idle.ready();
        System.out.println("ready " + System.getProperty("java.vm.name"));
        for (; ; Thread.sleep(100))
            System.out.println(System.nanoTime() + " " + turns + " " + Files.readAllLines(schedstat).get(0));
    }

    static void work() {
        try {
            schedstat = Paths.get("/proc/thread-self/schedstat").toRealPath();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
        for (; ; turns++) turn();
    }

    static void turn() {
        state = ten(twenty(seventy(state, 7 * unit), 2 * unit), unit);
    }

    static int seventy(int x, int steps) {
        for (int i = 0; i < steps; i++) x = x * 31 ^ x >>> 3 ^ i;
        return x;
    }

    static int twenty(int x, int steps) {
        for (int i = 0; i < steps; i++) x = x * 31 ^ x >>> 3 ^ i;
        return x;
    }

    static int ten(int x, int steps) {
        for (int i = 0; i < steps; i++) x = x * 31 ^ x >>> 3 ^ i;
        return x;
    }
}
