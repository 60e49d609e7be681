import java.util.ArrayList;
import java.util.List;

/**
 * With the argument "rise", keeps more after every collection, and starts over before the heap is full. With
 * "full", fills the heap and goes on allocating in what little is left.
 */
public class Leak {
    static class Entry {
        final byte[] payload = new byte[16 << 10];
    }

    static final List<Entry> kept = new ArrayList<>(1 << 16);
    static volatile Object garbage;

    public static void main(String[] args) throws InterruptedException {
        Tangle.start("leaker", args[0].equals("rise") ? Leak::rise : Leak::thrash);
        Idle.ready();
    }

    static void rise() {
        for (; ; java.util.concurrent.locks.LockSupport.parkNanos(100_000_000)) {
            if (kept.size() > 2_400) kept.subList(1, kept.size()).clear();
            for (int i = 0; i < 32; i++) kept.add(new Entry());
            System.gc();
        }
    }

    static void thrash() {
        long room = 2 << 20;
        for (Runtime heap = Runtime.getRuntime(); heap.maxMemory() - heap.totalMemory() + heap.freeMemory() > room; )
            kept.add(new Entry());
        while (true) garbage = new Entry();
    }
}
