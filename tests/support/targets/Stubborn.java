/** A thread in a compiled loop that never polls for a safepoint, under the serial collector and with -Xbatch. */
public class Stubborn {
    static volatile boolean grinding;
    static long result;

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < 20_000; i++) result += grind(3);
        Object prize = new Object();
        Tangle.start("stubborn", () -> {
            synchronized (prize) {
                grinding = true;
                result += grind(Integer.MAX_VALUE);
            }
        });
        while (!grinding) Thread.sleep(1);
        Idle.ready();
    }

    static long grind(int rounds) {
        long value = 1;
        for (int i = 0; i < rounds; i++) {
            for (int j = 0; j < rounds; j++) value = value * 31 + (i ^ j);
        }
        return value;
    }
}
