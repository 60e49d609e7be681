/**
 * One thread that spends 70, 20 and 10 % of its time in three methods, which are small enough to be inlined.
 * With the argument "report", prints the time in milliseconds and its turns so far, ten times a second.
 */
public class Split {
    static volatile long turns;
    static int unit = 2_000;
    static int state = 1;

    public static void main(String[] args) throws InterruptedException {
        Tangle.start("splitter", Split::work);
        while (turns < 10_000) Thread.sleep(10);
        if (args.length == 0) Idle.ready();
        System.out.println("ready " + System.getProperty("java.vm.name"));
        for (; ; Thread.sleep(100)) System.out.println(System.nanoTime() / 1_000_000 + " " + turns);
    }

    static void work() {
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
